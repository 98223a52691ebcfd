"""The conflicts of a game in which a secret may fit several replies.

Pairs are not enough here. The states a/b, b/c and a/c overlap in pairs, yet their test splits the
three rows, and so the game goes on until something does.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.matrix.tabulate import Indices
from fewest.model.overlaps import HasOverlaps
from fewest.model.problem import Problem
from fewest.solvers.static.conflicts import Conflicts, Sheet
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError

MAX_FOUND = 256  # conflicts at a time
HALVINGS_PER_BIT = 8  # a random half keeps a given pair one time in four


class OverlapConflicts(Conflicts):
    """A conflict is known by the guesses that split it: a byte for each guess."""

    sheets_are_whole = False

    def __init__(self, problem: Problem, game: HasOverlaps) -> None:
        super().__init__(problem, list(problem.rules.guesses(problem.position)))
        self._game, self._random = game, Random(0)
        if not all(question.is_whole and not question.blocked for question in game.questions):
            raise InputError(
                "tests cannot be fixed beforehand in a table with measurements, couplets or "
                "inapplicable cells: what is asked there depends on the replies"
            )
        self._fitting = [game.questions[game.locate(guess)[0]].leads for guess in self.guesses]
        self._first = [self.guesses.index(problem.first)] if problem.has_first else []
        self._known: dict[bytes, None] = {}

    def find(self, chosen: list[int]) -> Sequence[Any]:
        parts = list(islice(self._list_unsettled(self._first + chosen), MAX_FOUND))
        draws = min(sum(part.bit_count() for part in parts), MAX_FOUND)
        cores = dict.fromkeys(map(self._shrink, islice(cycle(parts), draws)))
        found = dict.fromkeys(map(self._mark_splitting, cores))
        self._known |= found
        return list(found)

    def mark(self, conflicts: Sequence[Any], numbers: Indices) -> NDArray[np.bool_]:
        return np.frombuffer(b"".join(conflicts), bool).reshape(len(conflicts), -1)[:, numbers]

    def rate(self, conflicts: Sequence[Any]) -> tuple[Indices, Indices]:
        numbers = np.arange(len(self.guesses))
        return numbers, self.mark(conflicts, numbers).sum(axis=0)

    def make_sheet(self) -> Sheet:
        """Each conflict so far becomes a part of two rows, which differ where a guess splits it."""
        columns = np.arange(len(self.guesses))
        rows = np.arange(2 * len(self._known))
        table = np.zeros((len(rows), len(columns)), np.uint8)
        table[::2] = self.mark(list(self._known), columns)
        return Sheet(table, 2, columns, (rows // 2).tolist(), (rows % 2).tolist())

    def _list_unsettled(self, chosen: list[int]) -> Iterator[int]:
        """Sets of candidates that fit the same replies to all the guesses, and do not end the game."""
        stack, seen = [self._game.get_candidates(self.problem.position)], set()
        while stack:
            check_deadline("checking a list of guesses")
            secrets = stack.pop()
            if secrets in seen or self._game.is_settled(secrets):
                continue
            seen.add(secrets)
            number = next((each for each in chosen if self._splits(each, secrets)), None)
            if number is None:
                yield secrets
            else:
                stack += [secrets & fit for fit in self._fitting[number] if secrets & fit]

    def _shrink(self, secrets: int) -> int:
        """A random subset that does not end the game either, and has no secret to spare."""
        check_deadline("checking a list of guesses")
        for _ in range(HALVINGS_PER_BIT * secrets.bit_count().bit_length()):
            half = secrets & self._random.getrandbits(secrets.bit_length())
            if half and not self._game.is_settled(half):
                secrets = half
        untried = secrets
        while untried:
            secret = untried & -untried
            untried ^= secret
            if not self._game.is_settled(secrets ^ secret):
                secrets ^= secret
        return secrets

    def _mark_splitting(self, secrets: int) -> bytes:
        check_deadline("checking a list of guesses")
        return bytes(self._splits(number, secrets) for number in range(len(self.guesses)))

    def _splits(self, number: int, secrets: int) -> bool:
        return all(secrets & fit != secrets for fit in self._fitting[number])
