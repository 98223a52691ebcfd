"""Numbers a table game for the kernel, and checks what the kernel will take for granted."""

import math
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from fewest.model.errors import InputError, quote
from fewest.model.game import Guess
from fewest.model.numbers import Exact
from fewest.model.problem import Problem, check_table_fits
from fewest.model.table import (
    Indices,
    broken_cell,
    declared_symmetries,
    retyped,
    row_chunks,
    tabulate,
)
from fewest.model.table_arena import TableArena
from fewest.search import _core

MOST_NARROW_REPLIES = 255
MOST_REPLIES = 65_535


class KernelGame:
    """The candidates and the legal guesses at a problem's position, as rows and columns."""

    def __init__(self, problem: Problem, arena: TableArena, memory: int) -> None:
        self.problem, self.arena = problem, arena
        self.secrets = arena.candidates(problem.position)
        self.row_of = {index: row for row, index in enumerate(problem.position.indices)}
        named = self.secrets if arena.game.confirm or arena.rule == "consistent" else []
        self.guesses: list[Guess] = list(dict.fromkeys([*named, *arena.guesses(problem.position)]))
        self.column_of = {guess: column for column, guess in enumerate(self.guesses)}
        check_table_fits(len(self.secrets), len(self.guesses), memory)
        self.table = tabulate(arena.game, self.guesses, self.secrets)

        self.game = game = _core.Game()
        game.secrets, game.guesses = len(self.secrets), len(self.guesses)
        game.average, game.confirm = problem.average, arena.game.confirm
        game.rule = _core.Rule[arena.rule]
        self._price()
        self.targets = _numbered(
            self.secrets if game.confirm else map(arena.game.target, self.secrets)
        )
        game.targets = self.targets
        if game.confirm:
            self._check_wins()
        elif arena.rule == "any":
            self._check_separable()
        if arena.rule == "hard":
            game.traits = self._traits()
        else:
            game.symmetries = self._symmetries()
        self._shrink_cells()

    def _price(self) -> None:
        """The kernel counts in whole numbers, each worth 1 / scale."""
        arena, indices = self.arena, self.problem.position.indices
        weights = [arena.weights[index] if self.problem.average else 1 for index in indices]
        self.weights, weight_scale = _whole_multiples(weights)
        self.costs, cost_scale = _whole_multiples([arena.cost(guess) for guess in self.guesses])
        self.scale = weight_scale * cost_scale
        self.unit_costs = cost_scale == 1 and set(self.costs) <= {1}
        heaviest = sum(self.weights) if self.problem.average else 1
        longest = min(len(self.secrets), len(self.guesses) + 1)
        if max(heaviest, 1) * max([1, *self.costs]) * longest >= _core.NEVER:
            raise InputError(
                "the weights and costs have too many digits to add up exactly; round them"
            )
        self.game.weights, self.game.costs = self.weights, self.costs

    def _check_wins(self) -> None:
        count = len(self.secrets)
        winning = self.table.diagonal()[:count].copy()
        for rows in row_chunks(count, count):
            wins = self.table[rows, :count] == winning
            if np.count_nonzero(wins) > len(wins):
                row, column = next((r, c) for r, c in np.argwhere(wins) if r + rows.start != c)
                raise self.arena.false_win(self.guesses[column], self.secrets[rows.start + row])

    def _check_separable(self) -> None:
        alike: dict[bytes, list[int]] = {}
        for row, replies in enumerate(self.table):
            alike.setdefault(replies.tobytes(), []).append(row)
        for rows in alike.values():
            if len({self.targets[row] for row in rows}) > 1:
                raise self.arena.inseparable(self.secrets[row] for row in rows)

    def _traits(self) -> list[list[int]]:
        numbers: dict[Hashable, int] = {}
        return [
            sorted([numbers.setdefault(trait, len(numbers)) for trait in self.arena.traits(guess)])
            for guess in self.guesses
        ]

    def _symmetries(self) -> list[list[int]]:
        """The declared symmetries that fix the moves, each checked against the table."""
        arena = self.arena
        offset = len(arena.all_guesses)  # secrets are numbered after guesses
        group = [
            [*guesses.tolist(), *(secrets + offset).tolist()]
            for guesses, secrets in declared_symmetries(arena)
        ]
        for move in self.problem.moves:
            group = _core.stabilizer(group, arena.guess_index[move.guess])
        if not group:
            return []
        columns = np.array([arena.guess_index[guess] for guess in self.guesses], np.intp)
        rows = np.array(self.problem.position.indices, np.intp) + offset
        place = np.full(len(group[0]), -1, np.intp)
        place[columns], place[rows] = np.arange(len(columns)), np.arange(len(rows))
        symmetries = [(place[image[columns]], place[image[rows]]) for image in np.array(group)]
        for number, (on_columns, on_rows) in enumerate(symmetries, 1):
            if fault := self._fault(on_columns, on_rows):
                which = "a symmetry" if self.problem.moves else f"symmetry {number}"
                raise InputError(f"{which} is false: {fault}")
        return [on_columns.tolist() for on_columns, _ in symmetries]

    def _fault(self, columns: Indices, rows: Indices) -> str | None:
        game = self.arena.game
        if (rows < 0).any() or (columns < 0).any():
            return "it keeps the moves, but not their candidates"
        if (game.confirm or self.arena.rule == "consistent") and (
            columns[: len(rows)] != rows
        ).any():
            return "it moves a code one way as a guess and another as a secret"
        for kind, values, images, items in (
            ("cost", self.costs, columns, self.guesses),
            ("weight", self.weights, rows, self.secrets),
        ):
            for changed in np.flatnonzero(np.array(values)[images] != values):
                return f"it changes the {kind} of {quote(game.label(items[changed]))}"
        targets = np.array(self.targets)
        if len(set(zip(self.targets, targets[rows].tolist(), strict=True))) != len(
            set(self.targets)
        ):
            return "it parts secrets that have the same target"
        if cell := broken_cell(self.table, columns, rows):
            pairs = [(cell[1], cell[0]), (columns[cell[1]], rows[cell[0]])]
            before, after = (
                f"{quote(game.label(guess))} on {quote(game.label(secret))} gets "
                f"{quote(game.reply_label(game.reply(guess, secret)))}"
                for guess, secret in ((self.guesses[c], self.secrets[r]) for c, r in pairs)
            )
            return f"{before}, but its image {after}"
        return None

    def _shrink_cells(self) -> None:
        replies = _core.relabel(self.table)
        if replies > MOST_REPLIES:
            raise InputError(f"a guess has {replies:,} replies; the limit is {MOST_REPLIES:,}")
        dtype = np.uint8 if replies <= MOST_NARROW_REPLIES else np.uint16
        if self.table.dtype != dtype:
            self.table = retyped(self.table, dtype)
        self.game.replies = replies


def _whole_multiples(numbers: Sequence[Exact]) -> tuple[list[int], int]:
    scale = math.lcm(*{number.denominator for number in numbers})
    return [int(number * scale) for number in numbers], scale


def _numbered(items: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(item, len(numbers)) for item in items]
