"""A table game from one position on, with its candidates as rows and some guesses as columns."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np

from fewest.matrix.reply_source import ReplySource, list_rows, select
from fewest.matrix.tabulate import Indices, Matrix, chunk_rows
from fewest.model.extras import is_built_in
from fewest.model.game import Guess
from fewest.model.game_checks import require_hashable
from fewest.model.problem import Problem
from fewest.util.deadline import check_deadline


class ReplyMatrix:
    def __init__(self, problem: Problem, source: ReplySource, columns: Indices) -> None:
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
        self.targets = self._number_targets()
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

    def take(self, rows: Indices, columns: Indices) -> Matrix:
        """Those cells. The columns must be in rising order."""
        span = self.table[rows, columns[0] : columns[-1] + 1]
        return span if span.shape[1] == len(columns) else span[:, columns - columns[0]]

    def _number_targets(self) -> list[int]:
        if self.rules.must_guess_secret:
            return list(range(len(self.rows)))
        targets = list(map(self.rules.game.target, self.secrets))
        require_hashable(targets, "target")
        numbers: dict[Hashable, int] = {}
        return [numbers.setdefault(target, len(numbers)) for target in targets]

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
