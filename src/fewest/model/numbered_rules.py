"""The rules of a table game with too many secrets to list. They are known by their numbers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.model.extras import PlaysUnlisted
from fewest.model.game import Guess, Reply, Secret
from fewest.model.limits import check_count
from fewest.model.table_rules import Candidates, TableRules
from fewest.util.deadline import check_deadline

MAX_UNPACKED = 4096  # candidates
ROWS_AT_ONCE = 1 << 18


class PackedIndices(Sequence[int]):
    """Stands in for a long tuple of numbers, in a tenth of the memory."""

    def __init__(self, numbers: NDArray[Any]) -> None:
        self._bytes = numbers.astype(np.uint32, copy=False).tobytes()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(np.frombuffer(self._bytes, np.uint32), dtype, copy=copy)

    def __len__(self) -> int:
        return len(self._bytes) // 4

    def __getitem__(self, place: Any) -> Any:
        return np.asarray(self)[place].tolist()

    def __iter__(self) -> Iterator[int]:
        return iter(memoryview(self._bytes).cast("I"))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PackedIndices) and self._bytes == other._bytes

    def __hash__(self) -> int:
        return hash(self._bytes)


class _Secrets(Sequence[Secret]):
    """Those with some numbers, each made when it is asked for."""

    def __init__(self, game: PlaysUnlisted, numbers: Sequence[int]) -> None:
        self._game, self._numbers = game, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self._game.make_secret(number) for number in self._numbers[place]]
        return self._game.make_secret(self._numbers[place])

    def __iter__(self) -> Iterator[Secret]:
        return map(self._game.make_secret, self._numbers)


class _Numbers(Mapping[Secret, int]):
    def __init__(self, game: PlaysUnlisted) -> None:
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


class NumberedRules(TableRules):
    """Its secrets are its guesses, and each has the weight 1."""

    game: PlaysUnlisted
    is_listed = False

    def start(self) -> Candidates:
        return self._start

    def candidates(self, position: Candidates) -> Sequence[Secret]:
        return _Secrets(self.game, position.indices)

    def guesses(self, position: Candidates) -> Sequence[Guess]:
        return self.candidates(position) if self.rule == "consistent" else self.all_guesses

    def weight(self, position: Candidates) -> int:
        return len(position.indices)

    def _list_items(self) -> None:
        count, _ = self.game.size()
        check_count(count, "secrets")
        self.secrets = self.all_guesses = _Secrets(self.game, range(count))
        self.secret_index = self.guess_index = _Numbers(self.game)
        self._start = Candidates(_pack(np.arange(count, dtype=np.uint32)))

    def _group_by_reply(self, indices: Sequence[int], guess: Guess) -> dict[Reply, Sequence[int]]:
        if len(indices) <= MAX_UNPACKED:
            return super()._group_by_reply(indices, guess)
        rows, column = np.asarray(indices), np.array([self.guess_index[guess]])
        pieces: dict[int, list[NDArray[Any]]] = {}
        for first in range(0, len(rows), ROWS_AT_ONCE):
            check_deadline(f"splitting {len(rows):,} candidates")
            chunk = rows[first : first + ROWS_AT_ONCE]
            cells = self.game.tabulate_numbers(column, chunk).ravel()
            in_order = chunk[cells.argsort(kind="stable")]
            for cell, piece in enumerate(np.split(in_order, np.bincount(cells).cumsum()[:-1])):
                if len(piece):
                    pieces.setdefault(cell, []).append(piece)
        groups = [_pack(np.concatenate(each)) for each in pieces.values()]
        return {self.game.reply(guess, self.secrets[group[0]]): group for group in groups}


def _pack(numbers: NDArray[Any]) -> Sequence[int]:
    """The length alone decides the form, so equal sets always compare equal."""
    return PackedIndices(numbers) if len(numbers) > MAX_UNPACKED else tuple(numbers.tolist())
