"""A proof's symmetries. Each is checked against the table, or is a product of some that were."""

import numpy as np

from fewest.files.proof import ProofRecord
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.tabulate import Indices
from fewest.util.errors import InputError
from fewest.util.numbers import format_bytes

MAX_BYTES = 10**9
MAX_WRITTEN_OUT = 1000  # each takes a pass over the table


class Symmetries:
    def __init__(self, game: ReplyMatrix) -> None:
        self.game, self.offset = game, len(game.guesses)
        self.points = self.offset + len(game.secrets)
        self.maps: list[Indices] = []  # of the guesses, and after them the secrets
        self.written_out = 0

    def add(self, line: ProofRecord) -> None:
        if (len(self.maps) + 1) * (4 * self.points + 200) > MAX_BYTES:
            raise InputError(
                f"the symmetries take more than the limit of {format_bytes(MAX_BYTES)}"
            )
        if line.guesses is None or line.secrets is None:
            undone = np.empty(self.points, np.intp)
            undone[self._product(line.undo or [])] = np.arange(self.points)
            found = undone[self._product(line.apply or [])]
        else:
            found = self._checked(line.guesses, line.secrets)
        self.maps.append(found.astype(np.min_scalar_type(self.points)))

    def leaders(self, numbers: list[int], rows: Indices) -> Indices:
        """The lowest guess in each guess's orbit, under symmetries that keep these candidates."""
        maps = [self._numbered(number) for number in set(numbers)]
        if any((np.sort(each[rows + self.offset]) != rows + self.offset).any() for each in maps):
            raise InputError("one of its symmetries does not keep its candidates")
        lowest = np.arange(self.offset)
        while True:
            before = lowest
            for each in maps:
                lowest = np.minimum(lowest, lowest[each[: self.offset]])
            lowest = lowest[lowest]
            if (lowest == before).all():
                return lowest

    def _checked(self, guesses: list[int], secrets: list[int]) -> Indices:
        self.written_out += 1
        if self.written_out > MAX_WRITTEN_OUT:
            raise InputError(f"the limit is {MAX_WRITTEN_OUT:,} symmetries written out in full")
        for images, count in ((guesses, self.offset), (secrets, len(self.game.secrets))):
            if sorted(images) != list(range(count)):
                raise InputError(
                    "a symmetry must be a permutation of the guesses and of the secrets"
                )
        on_guesses, on_secrets = np.array(guesses, np.intp), np.array(secrets, np.intp)
        if fault := self.game.asymmetry(on_guesses, on_secrets):
            raise InputError(f"the symmetry is false: {fault}")
        return np.concatenate([on_guesses, on_secrets + self.offset])

    def _numbered(self, number: int) -> Indices:
        if number >= len(self.maps):
            raise InputError(f"symmetry {number} has not been given")
        return self.maps[number]

    def _product(self, numbers: list[int]) -> Indices:
        product = np.arange(self.points)
        for number in numbers:
            product = self._numbered(number).take(product)
        return product
