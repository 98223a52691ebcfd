"""The conflicts of a table game: pairs of candidates whose targets differ."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.matrix.reply_source import ReplySource, draw, list_rows
from fewest.matrix.tabulate import Indices
from fewest.model.extras import has_own_table
from fewest.model.game_checks import require_hashable
from fewest.model.problem import Problem
from fewest.model.table_rules import TableRules
from fewest.solvers.kernel import _core
from fewest.solvers.kernel.cells import shrink_cells
from fewest.solvers.kernel.game import KernelGame
from fewest.solvers.static.conflicts import Conflicts, Sheet
from fewest.util.deadline import watch_items
from fewest.util.errors import FewestError, NoStrategyError
from fewest.util.resources import find_usable_memory
from fewest.util.wording import quote

# The cells of a sample, with a game's own `table` and without.
FAST_CELLS, SLOW_CELLS = 1 << 26, 1 << 20
MIN_SAMPLED = 64  # guesses
MAX_FOUND = 1024  # conflicts at a time
RATINGS_PER_SAMPLE = 16  # a greedy step takes that much less than a sample


class PairConflicts(Conflicts):
    """A conflict is two places in the list of candidates."""

    def __init__(self, problem: Problem, rules: TableRules) -> None:
        super().__init__(problem, rules.all_guesses)
        self.rules, self.source = rules, ReplySource(rules)
        self._rows = list_rows(problem.position)
        self._targets = self._number_targets()
        self._cells = FAST_CELLS if has_own_table(rules.game) else SLOW_CELLS
        self._first = [rules.guess_index[problem.first]] if problem.has_first else []
        self._start = np.zeros(len(self._rows), np.intp)
        for number in self._first:
            self._start = self._split(self._start, number)
        # The last list and its parts, since the next is often the same with one more guess.
        self._latest: tuple[list[int], Indices] = [], self._start

    @property
    def is_large(self) -> bool:
        """Whether a sample leaves guesses out."""
        return self._count_sampled() < len(self.guesses)

    def find(self, chosen: list[int]) -> Sequence[Any]:
        made, parts = self._latest
        if chosen[: len(made)] != made:
            made, parts = [], self._start
        for number in chosen[len(made) :]:
            parts = self._split(parts, number)
        self._latest = chosen.copy(), parts
        # In any order, a part with two targets has neighbours whose targets differ.
        order = self.chance.permutation(np.flatnonzero(np.bincount(parts)[parts] > 1))
        order = order[parts[order].argsort(kind="stable")]
        are_conflicts = (np.diff(parts[order]) == 0) & (np.diff(self._targets[order]) != 0)
        places = draw(np.flatnonzero(are_conflicts), MAX_FOUND, self.chance)
        return list(zip(order[places].tolist(), order[places + 1].tolist(), strict=True))

    def mark(self, conflicts: Sequence[Any], numbers: Indices) -> NDArray[np.bool_]:
        places, pairs = np.unique(np.ravel(conflicts), return_inverse=True)
        table = self.source.take(self._rows[places], numbers)[:, : len(numbers)]
        return np.asarray(table[pairs[::2]] != table[pairs[1::2]])

    def rate(self, conflicts: Sequence[Any]) -> tuple[Indices, Indices]:
        count = self._cells // RATINGS_PER_SAMPLE // (2 * len(conflicts))
        numbers = self._draw_guesses(max(count, MIN_SAMPLED))
        gains = self.mark(conflicts, numbers).sum(axis=0)
        if not gains.any():
            numbers = np.arange(len(self.guesses))
            gains = self.mark(conflicts[:1], numbers).sum(axis=0)
        if not gains.any():
            raise self._inseparable_error(conflicts[0])
        return numbers, gains

    def make_sheet(self) -> Sheet:
        game = KernelGame(self.problem, self.source)
        group = [symmetry.on_guesses.tolist() for symmetry in game.symmetries]
        if self._first:
            group = _core.stabilizer(group, game.find_column(self.problem.first))
        parts = self._start.tolist()
        return Sheet(game.table, game.game.replies, game.columns, parts, game.targets, group)

    def sample_sheet(self, chosen: list[int]) -> Sheet:
        """It has these guesses and some others, so it is good for lists and for no lower bound."""
        columns = np.union1d(self._draw_guesses(self._count_sampled()), np.array(chosen, np.intp))
        table, replies = shrink_cells(self.source.take(self._rows, columns))
        return Sheet(table, replies, columns, self._start.tolist(), self._targets.tolist())

    def _count_sampled(self) -> int:
        return max(min(self._cells, find_usable_memory() // 8) // len(self._rows), MIN_SAMPLED)

    def _draw_guesses(self, count: int) -> Indices:
        total = len(self.guesses)
        return np.sort(self.chance.choice(total, min(count, total), replace=False))

    def _split(self, parts: Indices, number: int) -> Indices:
        """Parts are numbered from 0. A candidate that is alone in its part needs no reply."""
        shared = np.flatnonzero(np.bincount(parts)[parts] > 1)
        replies = np.zeros_like(parts)
        if len(shared):
            replies[shared] = self.source.take(self._rows[shared], np.array([number]))[:, 0]
        return np.unique(parts * (replies.max() + 1) + replies, return_inverse=True)[1]

    def _number_targets(self) -> Indices:
        if self.rules.must_guess_secret:
            return np.arange(len(self._rows))
        secrets = watch_items(self.rules.candidates(self.problem.position), "listing the targets")
        targets = list(map(self.rules.game.target, secrets))
        require_hashable(targets, "target")
        numbers: dict[Hashable, int] = {}
        return np.array([numbers.setdefault(target, len(numbers)) for target in targets])

    def _inseparable_error(self, conflict: tuple[int, int]) -> FewestError:
        rules = self.rules
        secrets = [rules.secrets[self._rows[place]] for place in sorted(conflict)]
        if rules.must_guess_secret:
            return rules.false_win_error(*secrets)
        names = " and ".join(quote(rules.game.label(secret)) for secret in secrets)
        return NoStrategyError(
            f"no fixed guesses settle the game: every guess gets the same reply from {names}"
        )
