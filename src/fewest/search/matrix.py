"""Numbers a table game for the kernel, and checks what the kernel will take for granted."""

import math
import zlib
from typing import Any

import numpy as np

from fewest.greedy.exceptions import Exceptions
from fewest.greedy.rules import ROUNDING, GreedyRule
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.reply_source import ReplySource, list_rows
from fewest.matrix.symmetry import Symmetry, find_asymmetry, inherits_symmetries, list_symmetries
from fewest.matrix.tabulate import Indices, chunk_rows
from fewest.model.extras import is_built_in
from fewest.model.problem import Problem
from fewest.search import _core
from fewest.search.engine import has_rare_replies, number_replies, shrink_cells
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError

MAX_CELLS_CHECKED = 1 << 20


class KernelGame(ReplyMatrix):
    """Where secrets are guesses too, the kernel wants column i to be the guess of row i."""

    def __init__(
        self, problem: Problem, source: ReplySource, sample: Indices | None = None
    ) -> None:
        """With a `sample` of the legal guesses, it is good for strategies and for no lower bound."""
        rules, position = source.rules, problem.position
        if sample is None:
            source.check_fits(position)
        columns = source.list_legal(position) if sample is None else sample
        if rules.secrets_are_guesses:
            own = source.find_own_columns(list_rows(position))
            columns = np.concatenate([own, columns[~np.isin(columns, own)]])
        super().__init__(problem, source, columns)
        if sample is None:
            source.check_whole(position, columns, self.table)
        if not rules.secrets_are_guesses and len(columns) == source.count_legal(position):
            self._check_separable()
        objective = problem.objective
        uses_symmetries = sample is None and rules.is_listed and rules.rule != "hard"
        uses_symmetries &= not isinstance(objective, Exceptions)  # a rule breaks ties by order
        self.symmetries = self._find_symmetries() if uses_symmetries else []

        self.game = game = _core.Game()
        game.secrets, game.guesses = len(self.rows), len(self.columns)
        game.objective = _core.Objective[objective.name]
        if isinstance(objective, Exceptions):
            game.greedy = self._number_rule(objective.player.rule)
        game.confirm = rules.must_guess_secret
        game.rule = _core.Rule[rules.rule]
        game.targets = self.targets
        game.symmetries = [symmetry.on_guesses.tolist() for symmetry in self.symmetries]
        game.traits = self._number_traits() if rules.rule == "hard" else []
        self._scale_amounts()
        self._common_first = has_rare_replies(self.table)
        self.table, game.replies = shrink_cells(self.table, self._common_first)

    def fingerprint(self) -> int:
        """Of everything that the cache's values depend on. No search may be running."""
        if not self._common_first:
            return self._take_checksum()
        number_replies(self.table, common_first=False)  # checkpoints are made with these numbers
        checksum = self._take_checksum()
        number_replies(self.table, common_first=True)
        return checksum

    def _take_checksum(self) -> int:
        rest = self.weights, self.costs, self.targets, self.game.confirm, self.game.traits
        checksum = zlib.crc32(repr(rest).encode())
        for rows in chunk_rows(*self.table.shape):
            checksum = zlib.crc32(self.table[rows].data, checksum)
            check_deadline("taking the game's fingerprint")
        return checksum

    def _scale_amounts(self) -> None:
        """The kernel counts in whole numbers, each worth 1 / scale."""
        weights, weight_scale = _scale_to_whole(self.weights)
        costs, cost_scale = _scale_to_whole(self.costs)
        self.scale = weight_scale * cost_scale
        self.unit_costs = self.costs.count(1) == len(self.costs)
        heaviest = max(sum(weights), 1) if self.problem.objective.is_weighted else 1
        longest_game = min(len(self.rows), len(self.columns) + 1)
        if heaviest * (1 if self.unit_costs else max(1, *costs)) * longest_game >= _core.NEVER:
            raise InputError("the costs have too many digits to add up exactly; round them")
        self.game.weights, self.game.costs = weights, costs

    def _number_rule(self, rule: GreedyRule) -> _core.GreedyRule:
        scores = [0, *map(rule.score, range(1, len(self.rows) + 1))]
        own = [_core.NONE if column < 0 else column for column in self.own_columns.tolist()]
        return _core.GreedyRule(scores, rule.takes_largest, ROUNDING, self.columns.tolist(), own)

    def _check_separable(self) -> None:
        alike: dict[bytes, list[int]] = {}
        for row, replies in enumerate(self.table):
            alike.setdefault(replies.tobytes(), []).append(row)
        for rows in alike.values():
            if len({self.targets[row] for row in rows}) > 1:
                raise self.rules.inseparable_error(self.secrets[row] for row in rows)

    def _number_traits(self) -> list[list[int]]:
        """Alike in every process, as the cache's keys depend on the numbers."""
        traits = [self.rules.traits(guess) for guess in self.guesses]
        every = sorted(frozenset().union(*traits), key=repr)
        numbers = {trait: number for number, trait in enumerate(every)}
        return [sorted(map(numbers.__getitem__, each)) for each in traits]

    def _find_symmetries(self) -> list[Symmetry]:
        """The declared symmetries that fix the guesses so far, on this matrix's columns and rows."""
        rules, position = self.rules, self.problem.position
        offset = len(rules.all_guesses)  # secrets are numbered after guesses
        group = [
            [*symmetry.on_guesses.tolist(), *(symmetry.on_secrets + offset).tolist()]
            for symmetry in list_symmetries(rules, self.problem.objective)
        ]
        for guess in position.history:
            group = _core.stabilizer(group, rules.guess_index[guess])
            check_deadline("finding the symmetries that are left")
        if not group:
            return []
        columns, rows = self.columns, self.rows + offset
        place = np.full(len(group[0]), -1, np.intp)
        place[columns], place[rows] = np.arange(len(columns)), np.arange(len(rows))
        symmetries = [
            Symmetry(place[image[columns]], place[image[rows]]) for image in np.array(group)
        ]
        if inherits_symmetries(rules.game):
            return [symmetry for symmetry in symmetries if not self._find_fault(symmetry)]
        for number, symmetry in enumerate(symmetries, 1):
            if fault := self._find_fault(symmetry):
                name = "a symmetry" if position.history else f"symmetry {number}"
                raise InputError(f"{name} is false: {fault}")
        return symmetries

    def _find_fault(self, symmetry: Symmetry) -> str | None:
        if (symmetry.on_guesses < 0).any() or (symmetry.on_secrets < 0).any():
            return "it keeps the moves, but not their candidates"
        # A built-in game's symmetries are the same at every size, and are tested at small ones.
        every = max(1, self.table.size // MAX_CELLS_CHECKED) if is_built_in(self.rules.game) else 1
        return find_asymmetry(self, symmetry, every)


def _scale_to_whole(numbers: list[Any]) -> tuple[list[int], int]:
    if numbers.count(1) == len(numbers):
        return [1] * len(numbers), 1
    scale = math.lcm(*{number.denominator for number in numbers})
    return [int(number * scale) for number in numbers], scale
