from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, TypeAlias

from numpy.typing import NDArray

INFINITE: int
NONE: int
_List: TypeAlias = Sequence[int]

class Objective(Enum):
    worst = 0
    average = 1
    size = 2
    losses = 3

class Rule(Enum):
    any = 0
    consistent = 1
    hard = 2

class Game:
    def __init__(
        self,
        objective: Objective,
        rule: Rule,
        must_guess: bool,
        weights: _List,
        costs: _List,
        targets: _List,
        own_guesses: _List,
        traits: Sequence[_List],
        /,
    ) -> None: ...

class Fault:
    claim: int
    cause: str
    guess: int
    shown: int

class Checker8:
    """For a table of one-byte cells. cpp/check/checker.hpp describes each method."""

    def __init__(
        self,
        game: Game,
        cells: NDArray[Any],
        largest: int,
        threads: int,
        watch: Callable[[], None],
        /,
    ) -> None: ...
    def add_symmetry(self, images: _List, /) -> None: ...
    def add_product(self, apply: _List, undo: _List, /) -> None: ...
    def add_claim(
        self,
        secrets: _List,
        after: int,
        left: int,
        lower: int,
        symmetries: _List,
        cites: _List,
        bit_price: float,
        looks_ahead: bool,
        /,
    ) -> None: ...
    def add_image(
        self, secrets: _List, left: int, lower: int, apply: _List, undo: _List, /
    ) -> None: ...
    def check(self, watch: Callable[[], None], /) -> Fault | None: ...
    def recall(self, secrets: _List, required: _List, left: int, /) -> int: ...

class Checker16(Checker8): ...
class Checker32(Checker8): ...

class PositionChecker:
    def __init__(self, game: object, /) -> None: ...
    def refutes_all(
        self,
        position: Any,
        left: float,
        lower: object,
        get_bound: Callable[[Any, float], object],
        watch: Callable[[], None],
        /,
    ) -> bool: ...
    def forget_bounds(self, position: Any, /) -> None: ...

class Isolation:
    def __init__(self, rivals: _List, ways: Sequence[Sequence[_List]], /) -> None: ...
    def count_steps(self, row: int, rivals: int, ahead: int, /) -> int: ...
    def begin(self, rows: int, weights: _List, /) -> None: ...
    def reaches(self, leads: _List, needed: int, /) -> bool: ...

class Cuts:
    def __init__(
        self, lows: NDArray[Any], highs: NDArray[Any], states: NDArray[Any], /
    ) -> None: ...

class IntervalChecker:
    def __init__(self, least_highs: NDArray[Any], earlier: NDArray[Any] | None, /) -> None: ...
    def add(self, low: int, high: int, state: int, cuts: Cuts, /) -> bool: ...
