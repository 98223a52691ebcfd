"""A proof's symmetries. Each is checked against the matrix, or is a product of some that were."""

import numpy as np

from fewest.files.proof import ProofRecord
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.symmetry import Symmetry, find_asymmetry
from fewest.matrix.tabulate import Indices
from fewest.util.errors import InputError
from fewest.util.wording import format_bytes

MAX_BYTES = 10**9
MAX_WRITTEN_OUT = 1000  # each takes a pass over the matrix


class Symmetries:
    """Each is one permutation of points: the guesses, and after them the secrets."""

    def __init__(self, matrix: ReplyMatrix) -> None:
        self._matrix, self._guess_count = matrix, len(matrix.guesses)
        self._point_count = self._guess_count + len(matrix.secrets)
        self._permutations: list[Indices] = []
        self._written_out = 0

    def add(self, record: ProofRecord) -> None:
        if (len(self._permutations) + 1) * (4 * self._point_count + 200) > MAX_BYTES:
            raise InputError(
                f"the symmetries take more than the limit of {format_bytes(MAX_BYTES)}"
            )
        if record.guesses is None or record.secrets is None:
            inverse = np.empty(self._point_count, np.intp)
            inverse[self._multiply(record.undo or [])] = np.arange(self._point_count)
            permutation = inverse[self._multiply(record.apply or [])]
        else:
            permutation = self._check(record.guesses, record.secrets)
        self._permutations.append(permutation.astype(np.min_scalar_type(self._point_count)))

    def find_orbit_leaders(self, numbers: list[int], rows: Indices) -> Indices:
        """The lowest guess in each guess's orbit, under symmetries that keep these candidates."""
        generators = [self._get(number) for number in set(numbers)]
        points = rows + self._guess_count
        if any((np.sort(generator[points]) != points).any() for generator in generators):
            raise InputError("one of its symmetries does not keep its candidates")
        lowest = np.arange(self._guess_count)
        while True:
            before = lowest
            for generator in generators:
                lowest = np.minimum(lowest, lowest[generator[: self._guess_count]])
            lowest = lowest[lowest]
            if (lowest == before).all():
                return lowest

    def _check(self, guesses: list[int], secrets: list[int]) -> Indices:
        self._written_out += 1
        if self._written_out > MAX_WRITTEN_OUT:
            raise InputError(f"the limit is {MAX_WRITTEN_OUT:,} symmetries written out in full")
        for images, items in ((guesses, self._matrix.guesses), (secrets, self._matrix.secrets)):
            if sorted(images) != list(range(len(items))):
                raise InputError(
                    "a symmetry must be a permutation of the guesses and of the secrets"
                )
        symmetry = Symmetry(np.array(guesses, np.intp), np.array(secrets, np.intp))
        fault = find_asymmetry(self._matrix, symmetry)
        if fault:
            raise InputError(f"the symmetry is false: {fault}")
        return np.concatenate([symmetry.on_guesses, symmetry.on_secrets + self._guess_count])

    def _get(self, number: int) -> Indices:
        if number >= len(self._permutations):
            raise InputError(f"symmetry {number} has not been given")
        return self._permutations[number]

    def _multiply(self, numbers: list[int]) -> Indices:
        result = np.arange(self._point_count)
        for number in numbers:
            result = self._get(number).take(result)
        return result
