from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

from numpy.typing import NDArray

from fewest.util.numbers import Value

NEVER: int
NONE: int
UNLIMITED: int

def instruction_sets() -> list[str]: ...
def relabel(table: NDArray[Any], common_first: bool, watch: Callable[[], None], /) -> int: ...
def rate_by_weight(
    table: NDArray[Any], chances: NDArray[Any], replies: int, ratings: NDArray[Any], /
) -> None: ...
def rate_columns(
    table: NDArray[Any],
    rows: NDArray[Any],
    replies: int,
    scores: NDArray[Any],
    take_largest: bool,
    simd: str,
    ratings: NDArray[Any],
    /,
) -> None: ...
def stabilizer(group: Sequence[Sequence[int]], point: int, /) -> list[list[int]]: ...

class Rule(Enum):
    any = 0
    consistent = 1
    hard = 2

class Objective(Enum):
    worst = 0
    average = 1
    size = 2
    losses = 3
    exceptions = 4

class GreedyRule:
    def __init__(
        self,
        scores: Sequence[float],
        takes_largest: bool,
        rounding: float,
        places: Sequence[int],
        own_guesses: Sequence[int],
        /,
    ) -> None: ...

class Pruning: ...

class Game:
    secrets: int
    guesses: int
    replies: int
    objective: Objective
    greedy: GreedyRule
    confirm: bool
    rule: Rule
    weights: Sequence[int]
    costs: Sequence[int]
    targets: Sequence[int]
    traits: Sequence[Sequence[int]]
    symmetries: Sequence[Sequence[int]]
    pruning: Pruning

class Query:
    def __init__(
        self,
        candidates: Sequence[int],
        history: Sequence[int],
        left: int,
        beam_width: int,
        shortlist_length: int,
        /,
    ) -> None: ...

class Proof:
    def __init__(
        self, guess_numbers: Sequence[int], scale: str, cost_scale: float, symmetries: int, /
    ) -> None: ...
    def take(self) -> str: ...

class Shell:
    """What every engine has. cpp/shell/shell.hpp describes each method."""

    def dump(self, max_records: int, /) -> bytes: ...
    def load(self, dumped: bytes, /) -> None: ...
    def start_journal(self) -> None: ...
    def dump_changes(self, max_records: int, /) -> bytes: ...
    @property
    def nodes(self) -> int: ...
    @property
    def progress(self) -> tuple[int, int]: ...
    @property
    def cache_growths(self) -> int: ...

class Engine8(Shell):
    """For a matrix of one-byte cells. cpp/search/engine.hpp describes each method."""

    def __init__(
        self, game: Game, table: NDArray[Any], simd: str, cache_bytes: int, threads: int, /
    ) -> None: ...
    def search(self, query: Query, budget: int, watch: Callable[[], None], /) -> int: ...
    def search_after(
        self, query: Query, guess: int, budget: int, watch: Callable[[], None], /
    ) -> int: ...
    def choose(self, query: Query, budget: int, watch: Callable[[], None], /) -> int: ...
    def extract(
        self, query: Query, budget: int, watch: Callable[[], None], /
    ) -> tuple[int, bytes]: ...
    def rank(
        self,
        query: Query,
        keep: int,
        one_per_orbit: bool,
        least: int,
        budget: int,
        watch: Callable[[], None],
        /,
    ) -> list[tuple[int, int]]: ...
    def find_orbits(self, query: Query, /) -> list[int]: ...
    def prove(
        self, query: Query, target: int, proof: Proof, watch: Callable[[], None], /
    ) -> None: ...
    def list_moves(
        self, query: Query, budget: int, watch: Callable[[], None], /
    ) -> tuple[Sequence[tuple[int, int]], int]: ...
    def list_shares(
        self, query: Query, guess: int, budget: int, watch: Callable[[], None], /
    ) -> list[list[int]]: ...
    def learn(self, query: Query, lower: int, upper: int, /) -> tuple[int, int]: ...
    @property
    def counters(self) -> dict[str, int]: ...

class Engine16(Engine8):
    """For two-byte cells."""

class Cover:
    """For static strategies. cpp/static/ describes this class and the next two."""

    def __init__(
        self,
        table: NDArray[Any],
        replies: int,
        parts: Sequence[int],
        targets: Sequence[int],
        costs: Sequence[int],
        cap: int,
        /,
    ) -> None: ...

class LocalSearch:
    def __init__(self, cover: Cover, start: Sequence[int], /) -> None: ...
    def improve(self, to_beat: int, watch: Callable[[], None], /) -> list[int] | None: ...

class ExactSearch:
    def __init__(self, cover: Cover, symmetries: Sequence[Sequence[int]], /) -> None: ...
    def search(self, budget: int, go_on: Callable[[], bool], /) -> list[int] | None: ...
    @property
    def nodes(self) -> int: ...
    @property
    def floor(self) -> int: ...

class Sheet:
    """For overlapping replies. cpp/overlaps/ describes this class and the next two."""

    targets: Sequence[int]
    weights: Sequence[int]
    objective: Objective
    unit_costs: bool
    ends_by_pairs: bool
    is_polishing: bool
    step_charge: int
    uses_isolation: bool
    uses_shares: bool
    def add_question(
        self,
        test: int,
        cost: int,
        is_whole: bool,
        blocked: bytes,
        leads: Sequence[bytes],
        lows: Sequence[int],
        highs: Sequence[int],
        setup: int,
        setup_cost: int,
        doubt: float,
        /,
    ) -> None: ...

class SheetQuery:
    def __init__(
        self,
        rows: bytes,
        asked: Sequence[int],
        paid: Sequence[int],
        halvings: Sequence[bytes],
        left: int,
        width: int,
        /,
    ) -> None: ...

class SheetEngine(Shell):
    def __init__(self, sheet: Sheet, cache_bytes: int, threads: int, /) -> None: ...
    def search(
        self, query: SheetQuery, budget: int, watch: Callable[[], None], /
    ) -> tuple[int, bool]: ...
    def choose(
        self, query: SheetQuery, budget: int, may_recall: bool, watch: Callable[[], None], /
    ) -> tuple[int, int]: ...
    def suggest(self, query: SheetQuery, /) -> tuple[int, int]: ...
    def isolate_parts(
        self, query: SheetQuery, moves: Sequence[tuple[int, int]], target: int, /
    ) -> list[list[int] | None]: ...
    def learn(self, query: SheetQuery, lower: int, upper: int, /) -> tuple[int, int]: ...
    def learn_safe_move(
        self, query: SheetQuery, question: int, gap: int, upper: int, /
    ) -> None: ...
    @property
    def has_rounded(self) -> bool: ...

NO_CAP: int

class AllowanceSpentError(Exception): ...

class Graph:
    allowance: int
    def __init__(self, game: object, max_bytes: int, width: int, /) -> None: ...
    @property
    def asks(self) -> int: ...
    @property
    def bytes(self) -> int: ...
    def find(self, position: Any, /) -> int: ...
    def get_position(self, number: int, /) -> Any: ...

class GraphSearch:
    loads: int
    def __init__(
        self,
        graph: Graph,
        floor: Callable[[Any, Any, int], Value],
        recall: Callable[[Any, Any], tuple[Value, Value]],
        can_end: Callable[[Any], bool],
        refuse_free_cycle: Callable[[Any], None],
        counts_guesses: bool,
        /,
    ) -> None: ...
    @property
    def nodes(self) -> int: ...
    def search(
        self, number: int, left: int, limit: Value, is_inclusive: bool, deepens: bool, /
    ) -> Value: ...
    def choose(self, number: int, left: int, limit: Value, /) -> int | None: ...
    def learn(
        self, number: int, left: int, lower: Value, upper: Value, /
    ) -> tuple[Value, Value]: ...
    def list_moves(self, number: int, left: int, /) -> list[tuple[int, Value]]: ...
    def list_searched(self, only_changed: bool, /) -> list[tuple[float, int, int]]: ...
    def start_journal(self) -> None: ...

class GraphProver:
    def __init__(
        self,
        search: GraphSearch,
        believer: GraphSearch,
        claim: Callable[[int, int, Value], None],
        has_strict_cap: bool,
        /,
    ) -> None: ...
    def prove(self, number: int, left: int, value: Value, /) -> bool: ...
    def get_route(self, number: int, /) -> tuple[int, int]: ...

class VariantTable:
    def __init__(
        self, own_guesses: list[int], targets: list[int], weights: list[int], costs: list[int], /
    ) -> None: ...
    def fill(self, matrix: NDArray[Any], order: list[int], /) -> None: ...
    def set_group(self, group: NDArray[Any], /) -> None: ...

class _Kind:
    def meet(self, position: Any, /) -> tuple[int, Value, float, float, bool]: ...
    def floor(self, position: Any, left: float, count: int, /) -> Value: ...
    def parts(self, position: Any, guess: int, /) -> dict[Any, Any]: ...
    def survey(
        self, position: Any, least: Value, most: Value, /
    ) -> tuple[list[tuple[int, Value]], Value]: ...
    def rank(self, position: Any, count: int, /) -> list[int]: ...
    def rate(self, position: Any, guess: int, /) -> float: ...

class Lies(_Kind):
    def __init__(self, table: VariantTable, /) -> None: ...

class Boards(_Kind):
    def __init__(self, table: VariantTable, is_weighted: bool, has_strict_cap: bool, /) -> None: ...
