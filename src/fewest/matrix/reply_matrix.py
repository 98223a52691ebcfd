"""A table game from one position on, with its secrets as rows and its guesses as columns."""

from collections.abc import Hashable, Sequence

import numpy as np

from fewest.core.game import Guess
from fewest.core.problem import Problem, check_table_fits
from fewest.core.table_rules import TableRules
from fewest.matrix.tabulate import Indices, chunk_rows, find_broken_cell, tabulate
from fewest.util.errors import quote


class ReplyMatrix:
    def __init__(
        self,
        problem: Problem,
        rules: TableRules,
        guesses: Sequence[Guess],
        fast: bool = True,
    ) -> None:
        game, indices = rules.game, problem.position.indices
        self.problem, self.rules, self.guesses = problem, rules, guesses
        self.secrets = rules.candidates(problem.position)
        check_table_fits(len(self.secrets), len(guesses), rules.rule)
        self.row_of = {index: row for row, index in enumerate(indices)}
        self.column_of = {guess: column for column, guess in enumerate(guesses)}
        self.own: Indices = np.array([self.column_of.get(secret, -1) for secret in self.secrets])
        self.weights = [rules.weights[index] if problem.average else 1 for index in indices]
        self.costs = [1] * len(guesses) if rules.unit_costs else list(map(rules.cost, guesses))
        numbers: dict[Hashable, int] = {}
        targets = self.secrets if game.confirm else map(game.target, self.secrets)
        self.targets = [numbers.setdefault(target, len(numbers)) for target in targets]
        self.table = tabulate(game, guesses, self.secrets, fast)
        if game.confirm:
            self._check_wins()

    def _check_wins(self) -> None:
        """A winning reply must be one that no other secret gives."""
        count, width = len(self.secrets), len(self.guesses)
        winning, named = np.zeros(width, self.table.dtype), np.zeros(width, bool)
        winning[self.own], named[self.own] = self.table[np.arange(count), self.own], True
        end = int(self.own.max()) + 1
        for rows in chunk_rows(count, end):
            wins = (self.table[rows, :end] == winning[:end]) & named[:end]
            if np.count_nonzero(wins) > len(wins):
                row, column = next(c for c in np.argwhere(wins) if self.own[rows][c[0]] != c[1])
                raise self.rules.false_win(self.guesses[column], self.secrets[rows.start + row])

    def asymmetry(self, columns: Indices, rows: Indices, every: int = 1) -> str | None:
        """What these permutations change, if they change anything that matters."""
        game = self.rules.game
        names_secrets = game.confirm or self.rules.rule == "consistent"
        if names_secrets and (columns[self.own] != self.own[rows]).any():
            return "it moves something one way as a guess and another as a secret"
        for kind, values, images, items in (
            ("cost", self.costs, columns, self.guesses),
            ("weight", self.weights, rows, self.secrets),
        ):
            for item, value, image in zip(items, values, images.tolist(), strict=True):
                if values[image] != value:
                    return f"it changes the {kind} of {quote(game.label(item))}"
        moved = (self.targets[row] for row in rows.tolist())
        if len(set(zip(self.targets, moved, strict=True))) != len(set(self.targets)):
            return "it parts secrets that have the same target"
        if cell := find_broken_cell(self.table, columns, rows, every):
            pairs = [(cell[1], cell[0]), (columns[cell[1]], rows[cell[0]])]
            before, after = (
                f"{quote(game.label(guess))} on {quote(game.label(secret))} gets "
                f"{quote(game.reply_label(game.reply(guess, secret)))}"
                for guess, secret in ((self.guesses[c], self.secrets[r]) for c, r in pairs)
            )
            return f"{before}, but its image {after}"
        return None
