"""Numbers a table game for the kernel, and checks what the kernel will take for granted."""

import math
import zlib
from collections.abc import Sequence

import numpy as np

from fewest.core.game import is_built_in
from fewest.core.problem import Problem
from fewest.core.table_rules import TableRules
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.tabulate import (
    Indices,
    chunk_rows,
    convert_cells,
    list_symmetries,
)
from fewest.solvers.kernel import _core
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import Exact

MAX_NARROW_REPLIES = 255
MAX_CELLS_CHECKED = 1 << 26
MAX_REPLIES = 65_535


class KernelGame(ReplyMatrix):
    """Where secrets are guesses too, the kernel wants column i to name row i."""

    def __init__(self, problem: Problem, rules: TableRules) -> None:
        names_secrets = rules.game.confirm or rules.rule == "consistent"
        named = rules.candidates(problem.position) if names_secrets else []
        guesses = list(dict.fromkeys([*named, *rules.guesses(problem.position)]))
        super().__init__(problem, rules, guesses)
        if not names_secrets:
            self._check_separable()
        self.symmetries = [] if rules.rule == "hard" else self._symmetries()

        self.game = game = _core.Game()
        game.secrets, game.guesses = len(self.secrets), len(self.guesses)
        game.average, game.confirm = problem.average, rules.game.confirm
        game.rule = _core.Rule[rules.rule]
        game.targets = self.targets
        game.symmetries = [on_columns.tolist() for on_columns, _ in self.symmetries]
        game.traits = self._traits() if rules.rule == "hard" else []
        self._price()
        self._shrink_cells()

    def _price(self) -> None:
        """The kernel counts in whole numbers, each worth 1 / scale."""
        weights, weight_scale = _whole_multiples(self.weights)
        costs, cost_scale = _whole_multiples(self.costs)
        self.scale = weight_scale * cost_scale
        self.unit_costs = set(self.costs) <= {1}
        heaviest = sum(weights) if self.problem.average else 1
        longest = min(len(self.secrets), len(self.guesses) + 1)
        if max(heaviest, 1) * max([1, *costs]) * longest >= _core.NEVER:
            raise InputError(
                "the weights and costs have too many digits to add up exactly; round them"
            )
        self.game.weights, self.game.costs = weights, costs

    def fingerprint(self) -> int:
        """Of everything that the cache's values depend on."""
        rest = self.weights, self.costs, self.targets, self.game.confirm, self.game.traits
        total = zlib.crc32(repr(rest).encode())
        for rows in chunk_rows(*self.table.shape):
            total = zlib.crc32(self.table[rows].data, total)
            check_deadline("comparing the game with the checkpoint")
        return total

    def _check_separable(self) -> None:
        alike: dict[bytes, list[int]] = {}
        for row, replies in enumerate(self.table):
            alike.setdefault(replies.tobytes(), []).append(row)
        for rows in alike.values():
            if len({self.targets[row] for row in rows}) > 1:
                raise self.rules.inseparable(self.secrets[row] for row in rows)

    def _traits(self) -> list[list[int]]:
        """Numbered alike in every process, as the cache's keys depend on the numbers."""
        traits = [self.rules.traits(guess) for guess in self.guesses]
        numbers = {trait: n for n, trait in enumerate(sorted(frozenset().union(*traits), key=repr))}
        return [sorted(map(numbers.__getitem__, each)) for each in traits]

    def _symmetries(self) -> list[tuple[Indices, Indices]]:
        """The declared symmetries that fix the moves, each checked against the table."""
        rules = self.rules
        offset = len(rules.all_guesses)  # secrets are numbered after guesses
        group = [
            [*guesses.tolist(), *(secrets + offset).tolist()]
            for guesses, secrets in list_symmetries(rules)
        ]
        for move in self.problem.moves:
            group = _core.stabilizer(group, rules.guess_index[move.guess])
        if not group:
            return []
        columns = np.array([rules.guess_index[guess] for guess in self.guesses], np.intp)
        rows = np.array(self.problem.position.indices, np.intp) + offset
        place = np.full(len(group[0]), -1, np.intp)
        place[columns], place[rows] = np.arange(len(columns)), np.arange(len(rows))
        symmetries = [(place[image[columns]], place[image[rows]]) for image in np.array(group)]
        # A built-in game's symmetries are the same at every size, and are tested at small ones.
        every = max(1, self.table.size // MAX_CELLS_CHECKED) if is_built_in(rules.game) else 1
        for number, (on_columns, on_rows) in enumerate(symmetries, 1):
            strays = (on_rows < 0).any() or (on_columns < 0).any()
            if (
                fault := "it keeps the moves, but not their candidates"
                if strays
                else self.asymmetry(on_columns, on_rows, every)
            ):
                which = "a symmetry" if self.problem.moves else f"symmetry {number}"
                raise InputError(f"{which} is false: {fault}")
        return symmetries

    def _shrink_cells(self) -> None:
        replies = _core.relabel(self.table)
        if replies > MAX_REPLIES:
            raise InputError(f"a guess has {replies:,} replies; the limit is {MAX_REPLIES:,}")
        dtype = np.uint8 if replies <= MAX_NARROW_REPLIES else np.uint16
        if self.table.dtype != dtype:
            self.table = convert_cells(self.table, dtype)
        self.game.replies = replies


def _whole_multiples(numbers: Sequence[Exact]) -> tuple[list[int], int]:
    scale = math.lcm(*{number.denominator for number in numbers})
    return [int(number * scale) for number in numbers], scale
