"""A table game from one position on, as the kernel takes it; and checks of what that takes for granted."""

import math
import zlib
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from fewest.model.game import Guess, is_built_in
from fewest.model.greedy import ROUNDING, Exceptions, GreedyRule
from fewest.model.problem import Problem
from fewest.model.replies import (
    CELLS_AT_ONCE,
    Indices,
    Matrix,
    ReplySource,
    chunk_rows,
    list_rows,
    select,
)
from fewest.search import _core
from fewest.search.engine import has_rare_replies, number_replies, shrink_cells
from fewest.search.symmetry import Symmetry, inherits_symmetries, list_symmetries
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.wording import quote

MAX_CELLS_CHECKED = 1 << 17
MIN_SECRETS_SOUGHT, MAX_CELLS_SOUGHT = 100, 1 << 27  # in a game whose symmetries are looked for


class KernelGame:
    """Candidates are rows and guesses columns.

    Where secrets are guesses too, the kernel wants column i to be the guess of row i.
    """

    table: Matrix

    def __init__(
        self,
        problem: Problem,
        source: ReplySource,
        sample: Indices | None = None,
        *,
        seeks_symmetries: bool = False,
    ) -> None:
        """With a `sample` of the legal guesses, it is good for strategies and for no lower bound."""
        rules, position = source.rules, problem.position
        if sample is None:
            source.check_fits(position)
        columns = source.list_legal(position) if sample is None else sample
        if rules.secrets_are_guesses:
            own = source.find_own_columns(list_rows(position))
            columns = np.concatenate([own, columns[~np.isin(columns, own)]])
        self._tabulate(problem, source, columns)
        if sample is None:
            source.check_whole(position, columns, self.table)
        if not rules.secrets_are_guesses and len(columns) == source.count_legal(position):
            self._check_separable()
        objective = problem.objective
        uses_symmetries = sample is None and rules.is_listed and rules.rule != "hard"
        uses_symmetries &= not isinstance(objective, Exceptions)  # a rule breaks ties by order
        self.symmetries = self._find_symmetries() if uses_symmetries else []
        if uses_symmetries and seeks_symmetries and not is_built_in(rules.game):
            self.symmetries += self._seek_symmetries()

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

    def _tabulate(self, problem: Problem, source: ReplySource, columns: Indices) -> None:
        """`columns` are the guesses' numbers. Where the secret must be guessed, no candidate's is missing."""
        self.problem, self.rules, self.columns = problem, source.rules, columns
        rules, indices = self.rules, problem.position.indices
        self.rows = list_rows(problem.position)
        self.secrets = rules.candidates(problem.position)
        self.row_of = {index: row for row, index in enumerate(indices)}
        self._sorter = columns.argsort(kind="stable")
        self._sorted_columns = columns[self._sorter]
        # For each row, the column that guesses its secret, or -1.
        self.own_columns = self.find_columns(source.find_own_columns(self.rows))
        is_weighted = problem.objective.is_weighted
        self.weights = (
            [rules.weights[index] for index in indices] if is_weighted else [1] * len(indices)
        )
        has_costs = problem.objective.uses_costs and not rules.unit_costs
        self.costs = list(map(rules.cost, self.guesses)) if has_costs else [1] * len(columns)
        self.targets = rules.number_targets(problem.position)
        self.table = source.take(self.rows, columns)
        if rules.must_guess_secret and not is_built_in(rules.game):
            self._check_wins()

    @cached_property
    def guesses(self) -> list[Guess]:
        return select(self.rules.all_guesses, self.columns)

    def get_guess(self, column: int) -> Guess:
        return self.rules.all_guesses[int(self.columns[column])]

    def find_column(self, guess: Guess) -> int:
        return int(self._sorter[self._sorted_columns.searchsorted(self.rules.guess_index[guess])])

    def find_columns(self, numbers: Indices) -> Indices:
        """The columns of the guesses with these numbers, and -1 for any that has none."""
        if not len(self.columns):
            return np.full_like(numbers, -1)
        places = self._sorted_columns.searchsorted(numbers).clip(max=len(self.columns) - 1)
        return np.where(self._sorted_columns[places] == numbers, self._sorter[places], -1)

    def _check_wins(self) -> None:
        """A winning reply must be one that no other secret gives."""
        count, own = len(self.secrets), self.own_columns
        end = int(own.max()) + 1
        winning_reply, can_win = np.zeros(end, self.table.dtype), np.zeros(end, bool)
        winning_reply[own] = self.table[np.arange(count), own]
        can_win[own] = True
        for rows in chunk_rows(count, end):
            wins = (self.table[rows, :end] == winning_reply) & can_win
            if np.count_nonzero(wins) > len(wins):
                row, column = next((r, c) for r, c in np.argwhere(wins) if own[rows][r] != c)
                secret = self.secrets[rows.start + row]
                raise self.rules.false_win_error(self.get_guess(column), secret)
            check_deadline("checking the replies")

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

    def reweigh(self, weights: list[int]) -> None:
        """The symmetries must keep them."""
        self.weights = list(weights)
        self._scale_amounts()

    def _scale_amounts(self) -> None:
        """The kernel counts in whole numbers, each worth 1 / scale."""
        weights, weight_scale = _scale_to_whole(self.weights)
        costs, self.cost_scale = _scale_to_whole(self.costs)
        self.scale = weight_scale * self.cost_scale
        self.unit_costs = self.costs.count(1) == len(self.costs)
        heaviest = max(sum(weights), 1) if self.problem.objective.is_weighted else 1
        longest_game = min(len(self.rows), len(self.columns) + 1)
        if heaviest * (1 if self.unit_costs else max(1, *costs)) * longest_game >= _core.NEVER:
            raise InputError(
                "the costs have too many digits to add up exactly; round them, or any weights"
            )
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

    def _seek_symmetries(self) -> list[Symmetry]:
        """Those that the table shows, whether or not the game declares them."""
        height, width = len(self.rows), len(self.columns)
        if height < MIN_SECRETS_SOUGHT or not 0 < height * width <= MAX_CELLS_SOUGHT:
            return []
        from fewest.search.automorphisms import SymmetryFinder

        every = max(1, self.table.size // MAX_CELLS_CHECKED)
        own = self.own_columns if self.rules.secrets_are_guesses else None
        finder = SymmetryFinder(
            self.table[:, :width], own, lambda each: not _find_asymmetry(self, each, every)
        )
        found = finder.find([*self.costs, *self.weights])
        return [symmetry for symmetry in found if not _find_asymmetry(self, symmetry)]

    def _find_fault(self, symmetry: Symmetry) -> str | None:
        if (symmetry.on_guesses < 0).any() or (symmetry.on_secrets < 0).any():
            return "it keeps the moves, but not their candidates"
        # A built-in game's symmetries are the same at every size, and are tested at small ones.
        every = max(1, self.table.size // MAX_CELLS_CHECKED) if is_built_in(self.rules.game) else 1
        return _find_asymmetry(self, symmetry, every)


def _scale_to_whole(numbers: list[Any]) -> tuple[list[int], int]:
    if numbers.count(1) == len(numbers):
        return [1] * len(numbers), 1
    scale = math.lcm(*{number.denominator for number in numbers})
    return [int(number * scale) for number in numbers], scale


def _find_asymmetry(matrix: KernelGame, symmetry: Symmetry, every: int = 1) -> str | None:
    """What the symmetry changes, if anything that matters. It looks at one in `every` blocks of rows."""
    game, own = matrix.rules.game, matrix.own_columns
    on_guesses, on_secrets = symmetry
    if matrix.rules.secrets_are_guesses and (on_guesses[own] != own[on_secrets]).any():
        return "it moves something one way as a guess and another as a secret"
    for kind, amounts, images, items in (
        ("cost", matrix.costs, on_guesses, matrix.guesses),
        ("weight", matrix.weights, on_secrets, matrix.secrets),
    ):
        if amounts.count(1) == len(amounts):
            continue
        for item, amount, image in zip(items, amounts, images.tolist(), strict=True):
            if amounts[image] != amount:
                return f"it changes the {kind} of {quote(game.label(item))}"
    moved_targets = (matrix.targets[row] for row in on_secrets.tolist())
    if len(set(zip(matrix.targets, moved_targets, strict=True))) != len(set(matrix.targets)):
        return "it parts secrets that have the same target"
    cell = _find_changed_cell(matrix.table, symmetry, every)
    if cell is None:
        return None
    row, column = cell
    image = _describe_cell(matrix, on_secrets[row], on_guesses[column])
    return f"{_describe_cell(matrix, row, column)}, but its image {image}"


def _find_changed_cell(table: Matrix, symmetry: Symmetry, every: int) -> tuple[int, int] | None:
    columns, rows = symmetry
    for chunk in islice(chunk_rows(len(rows), len(columns), CELLS_AT_ONCE // 32), 0, None, every):
        differs = table[rows[chunk]].take(columns, axis=1) != table[chunk, : len(columns)]
        if differs.any():
            row, column = np.argwhere(differs)[0]
            return chunk.start + int(row), int(column)
        check_deadline("checking symmetries")
    return None


def _describe_cell(matrix: KernelGame, row: int, column: int) -> str:
    game, guess, secret = matrix.rules.game, matrix.guesses[column], matrix.secrets[row]
    reply = game.reply_label(game.reply(guess, secret))
    return f"{quote(game.label(guess))} on {quote(game.label(secret))} gets {quote(reply)}"
