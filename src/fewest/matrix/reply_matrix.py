"""A table game from one position on, with its candidates as rows and its guesses as columns."""

from collections.abc import Hashable, Sequence

import numpy as np

from fewest.core.game import Guess
from fewest.core.game_checks import require_hashable
from fewest.core.limits import check_matrix_fits
from fewest.core.problem import Problem
from fewest.core.table_rules import TableRules
from fewest.matrix.tabulate import Indices, Matrix, chunk_rows, tabulate


class ReplyMatrix:
    def __init__(
        self, problem: Problem, rules: TableRules, guesses: Sequence[Guess], *, fast: bool = True
    ) -> None:
        """Without `fast`, every cell comes from the game's `reply`, and its `table` is not used."""
        game, indices = rules.game, problem.position.indices
        self.problem, self.rules, self.guesses = problem, rules, guesses
        self.secrets = rules.candidates(problem.position)
        check_matrix_fits(len(self.secrets), len(guesses), rules.rule)
        self.row_of = {index: row for row, index in enumerate(indices)}
        self.column_of = {guess: column for column, guess in enumerate(guesses)}
        # For each row, the column that guesses its secret, or -1.
        self.own_columns: Indices = np.array([self.column_of.get(s, -1) for s in self.secrets])
        is_weighted = problem.objective.is_weighted
        self.weights = [rules.weights[index] if is_weighted else 1 for index in indices]
        self.costs = [1] * len(guesses) if rules.unit_costs else list(map(rules.cost, guesses))
        self.targets = self._number_targets()
        self.table = tabulate(game, guesses, self.secrets, fast=fast)
        if game.confirm:
            self._check_wins()

    def take(self, rows: Indices, columns: Indices) -> Matrix:
        """Those cells. The columns must be in rising order."""
        span = self.table[rows, columns[0] : columns[-1] + 1]
        return span if span.shape[1] == len(columns) else span[:, columns - columns[0]]

    def _number_targets(self) -> list[int]:
        game = self.rules.game
        targets = self.secrets if game.confirm else list(map(game.target, self.secrets))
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
                raise self.rules.false_win_error(self.guesses[column], secret)
