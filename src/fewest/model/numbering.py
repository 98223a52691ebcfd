"""Table games with too many secrets to list, which are known by their numbers instead."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from fewest.model.extras import get_structure
from fewest.model.game import Game, Guess, Reply, Secret, TableGame
from fewest.util.deadline import check_deadline

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_LISTED = 100_000  # secrets
MAX_UNPACKED = 4096  # candidates
ROWS_AT_ONCE = 1 << 18


class Numbered(TableGame):
    """A table game that can be played without a list of its secrets, and so at any size.

    Its guesses are its secrets, and they are numbered from 0 in the order of `secrets`. Each has
    the weight 1.
    """

    is_numbered = True  # some variants of a game are not

    @abstractmethod
    def size(self) -> tuple[int, int]: ...

    @abstractmethod
    def is_guess(self, guess: Guess) -> bool: ...

    @abstractmethod
    def make_secret(self, number: int) -> Secret: ...

    @abstractmethod
    def make_secrets(self, numbers: Sequence[int]) -> Iterator[Secret]:
        """The same, quickly for many."""

    @abstractmethod
    def find_number(self, secret: Secret) -> int: ...

    @abstractmethod
    def tabulate_numbers(self, guesses: "NDArray[Any]", secrets: "NDArray[Any]") -> "NDArray[Any]":
        """`table`, for the guesses and secrets with these numbers."""

    @abstractmethod
    def list_openings(self) -> list[Guess]:
        """The first guess of each orbit under the game's symmetries."""

    @abstractmethod
    def draw_secret(self, chance: Random) -> Secret: ...

    @abstractmethod
    def has_fitting_secret(self, moves: Sequence[tuple[Guess, Reply]]) -> bool | None:
        """Whether some secret gives these replies; None if that is too hard to tell."""


def get_numbered(game: Game) -> Numbered | None:
    numbered = get_structure(game, Numbered)
    return numbered if numbered and numbered.is_numbered else None


def get_huge_game(game: Game) -> Numbered | None:
    """The game, if it is better played without a list of its secrets, and can be."""
    numbered = get_numbered(game)
    return numbered if numbered and max(numbered.size()) > MAX_LISTED else None


class PackedIndices(Sequence[int]):
    """Stands in for a long tuple of numbers, in a tenth of the memory."""

    def __init__(self, numbers: "NDArray[Any]") -> None:
        self._bytes = numbers.astype("uint32", copy=False).tobytes()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> "NDArray[Any]":
        import numpy as np

        return np.array(np.frombuffer(self._bytes, np.uint32), dtype, copy=copy)

    def __len__(self) -> int:
        return len(self._bytes) // 4

    def __getitem__(self, place: Any) -> Any:
        return self.__array__()[place].tolist()

    def __iter__(self) -> Iterator[int]:
        return iter(memoryview(self._bytes).cast("I"))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PackedIndices) and self._bytes == other._bytes

    def __hash__(self) -> int:
        return hash(self._bytes)


class NumberedSecrets(Sequence[Secret]):
    """Those with some numbers, each made when it is asked for."""

    def __init__(self, game: Numbered, numbers: Sequence[int]) -> None:
        self._game, self._numbers = game, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self._game.make_secret(number) for number in self._numbers[place]]
        return self._game.make_secret(self._numbers[place])

    def __iter__(self) -> Iterator[Secret]:
        return self._game.make_secrets(self._numbers)


class SecretNumbers(Mapping[Secret, int]):
    def __init__(self, game: Numbered) -> None:
        self._game = game

    def __getitem__(self, secret: Secret) -> int:
        if not self._game.is_guess(secret):
            raise KeyError(secret)
        return self._game.find_number(secret)

    def __iter__(self) -> Iterator[Secret]:
        return iter(self._game.secrets())

    def __len__(self) -> int:
        count, _ = self._game.size()
        return count


def list_numbers(count: int) -> Sequence[int]:
    import numpy as np

    return _pack(np.arange(count, dtype=np.uint32))


def group_numbers(
    game: Numbered, numbers: PackedIndices, guess: Guess
) -> dict[Reply, Sequence[int]]:
    """By their replies."""
    import numpy as np

    rows, column = np.asarray(numbers), np.array([game.find_number(guess)])
    pieces: dict[int, list[NDArray[Any]]] = {}
    for first in range(0, len(rows), ROWS_AT_ONCE):
        check_deadline(f"splitting {len(rows):,} candidates")
        chunk = rows[first : first + ROWS_AT_ONCE]
        cells = game.tabulate_numbers(column, chunk).ravel()
        in_order = chunk[cells.argsort(kind="stable")]
        for cell, piece in enumerate(np.split(in_order, np.bincount(cells).cumsum()[:-1])):
            if len(piece):
                pieces.setdefault(cell, []).append(piece)
    groups = [_pack(np.concatenate(each)) for each in pieces.values()]
    return {game.reply(guess, game.make_secret(group[0])): group for group in groups}


def _pack(numbers: "NDArray[Any]") -> Sequence[int]:
    """The length alone decides the form, so equal sets always compare equal."""
    return PackedIndices(numbers) if len(numbers) > MAX_UNPACKED else tuple(numbers.tolist())
