"""Claims about a table game. The table comes from the game, never from the proof."""

from array import array
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from fewest.check.claims import Claims
from fewest.check.counting import least_depth, least_total
from fewest.check.symmetries import Symmetries
from fewest.core.game import is_built_in
from fewest.core.problem import Problem, one_fewer
from fewest.core.table_rules import Candidates, TableRules
from fewest.files.proof import ProofRecord
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.tabulate import Indices, chunk_rows
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Exact, Value, decode_number

Required = frozenset[Hashable]
HUGE = 1 << 40  # a bound is never taken as more, so that 64 bits hold any sum of them


class TableClaims(Claims):
    rules: TableRules

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        guesses = self.rules.guesses(problem.position)
        self.game = game = ReplyMatrix(problem, self.rules, guesses, is_built_in(self.rules.game))
        self.symmetries = Symmetries(game)
        self.confirm = self.rules.game.confirm
        self.cheapest = min(game.costs, default=0)
        distinct = len(set(game.targets)) == len(game.targets)
        self.by_size = distinct and set(game.weights) | set(game.costs) == {1}
        self.floors: dict[tuple[int, int | None], list[int]] = {}
        self.legal_with: dict[Hashable, Any] = {}

    def known(self, position: Candidates, left: int | None) -> Value:
        rows = np.array([self.game.row_of[index] for index in position.indices], np.uint32)
        if position.won:
            return 0
        return self.recall(self.key(rows.tobytes(), position.required), left)

    def key(self, rows: bytes, required: Required) -> Hashable:
        """Traits that were required from the start narrow nothing further."""
        required -= self.problem.position.required
        return (rows, required) if required else rows

    def add(self, line: ProofRecord) -> None:
        if line.keys() in ({"guesses", "secrets"}, {"apply", "undo"}):
            self.symmetries.add(line)
            return
        extras = {"left", "after" if self.rules.rule == "hard" else "symmetries"}
        if (
            not line.candidates
            or line.lower is None
            or line.keys() - extras != {"candidates", "lower"}
        ):
            raise InputError("it is neither a symmetry nor a claim about this game")
        rows, required = self.position(line)
        if not self.confirm and len({self.game.targets[row] for row in rows}) == 1:
            raise InputError("the game has ended there")
        lower = decode_number(line.lower)
        if line.left != 0:
            self._check(rows, self.to_try(line, rows, required), one_fewer(line.left), lower)
        self.record(self.key(rows.astype(np.uint32).tobytes(), required), line.left, lower)

    def position(self, line: ProofRecord) -> tuple[Indices, Required]:
        listed = line.candidates or []
        if listed != sorted(set(listed)) or listed[-1] >= len(self.game.secrets):
            raise InputError("its candidates must be numbers of secrets, in rising order")
        if line.after is not None and line.after >= len(self.game.guesses):
            raise InputError(f"there is no guess {line.after}")
        return np.array(listed), self.required(line.after, listed[0])

    def required(self, column: int | None, row: int) -> Required:
        if column is None or self.rules.rule != "hard":
            return frozenset()
        traits = self.rules.traits
        return traits(self.game.guesses[column]) & traits(self.game.secrets[row])

    def to_try(self, line: ProofRecord, rows: Indices, required: Required) -> Indices:
        """The legal guesses, or the first of each orbit."""
        legal = np.ones(len(self.game.guesses), bool)
        if self.rules.rule == "consistent":
            legal[:] = False
            legal[self.game.own[rows]] = True
        for trait in required:
            if trait not in self.legal_with:
                has = [trait in self.rules.traits(guess) for guess in self.game.guesses]
                self.legal_with[trait] = np.array(has)
            legal &= self.legal_with[trait]
        if line.symmetries:
            legal &= self.symmetries.leaders(line.symmetries, rows) == np.arange(len(legal))
        return np.flatnonzero(legal)

    def _check(self, rows: Indices, columns: Indices, left: int | None, lower: Exact) -> None:
        """Every guess that teaches something must cost `lower`."""
        chunks = [columns[chunk] for chunk in chunk_rows(len(columns), len(rows))]
        splits = [_Split(self, rows, chunk) for chunk in chunks[:1]]
        rest = (_Split(self, rows, chunk) for chunk in chunks[1:])
        branches = max([split.branches for split in splits] + [s.branches for s in rest], default=0)
        weight = sum(self.game.weights[row] for row in rows.tolist()) if self.problem.average else 1
        for index, chunk in enumerate(chunks):
            split = splits[0] if index == 0 else _Split(self, rows, chunk)
            doubtful = chunk[split.useful]
            if self.by_size:
                counted = split.combined(self._floors(len(rows), branches, left))
                doubtful = chunk[split.useful & (counted + weight < min(-(-lower // 1), 1 << 62))]
            self._look_up(rows, doubtful, branches, left, weight, lower)

    def _look_up(
        self,
        rows: Indices,
        columns: Indices,
        branches: int,
        left: int | None,
        weight: Exact,
        lower: Exact,
    ) -> None:
        replies = self.game.table[np.ix_(rows, columns)].T.tolist()
        members = rows.tolist()
        for column, cells in zip(columns.tolist(), replies, strict=True):
            parts: dict[int, list[int]] = {}
            for row, reply in zip(members, cells, strict=True):
                parts.setdefault(reply, []).append(row)
            shown = self.game.costs[column] * weight + self.problem.combine(
                [self.part_bound(part, column, branches, left) for part in parts.values()]
            )
            if shown < lower:
                raise self.unrefuted(self.game.guesses[column], shown, lower)

    def part_bound(self, part: list[int], column: int, branches: int, left: int | None) -> Value:
        if self.confirm and self.game.own[part[0]] == column:
            return 0
        key = self.key(array("I", part).tobytes(), self.required(column, part[0]))
        if self.by_size:
            floor: Value = self._floors(len(part), branches, left)[len(part)]
        else:
            floor = self.floor(part, branches, left)
        return max(floor, self.recall(key, left))

    def floor(self, part: Iterable[int], branches: int, left: int | None) -> Value:
        """The counting rule, for a part of a set that no legal guess splits more ways."""
        weights: dict[int, Exact] = {}
        for row in part:
            target = self.game.targets[row]
            weights[target] = weights.get(target, 0) + self.game.weights[row]
        depth = least_depth(len(weights), branches, self.confirm)
        if depth == INFINITY or (left is not None and depth > left):
            return INFINITY
        if self.confirm and len(weights) == 1:
            return self.game.costs[int(self.game.own[row])] * self.game.weights[row]
        if not self.problem.average:
            return depth * self.cheapest
        return least_total(list(weights.values()), branches, self.confirm) * self.cheapest

    def _floors(self, largest: int, branches: int, left: int | None) -> list[int]:
        """By size, where nothing else matters."""
        known = self.floors.setdefault((branches, left), [0])
        for size in range(len(known), largest + 1):
            known.append(int(min(self.floor(range(size), branches, left), HUGE)))
        return known


class _Split:
    """The sizes of the parts that some guesses make, found by sorting their replies."""

    def __init__(self, claims: TableClaims, rows: Indices, columns: Indices) -> None:
        game, self.average = claims.game, claims.problem.average
        cells = game.table[rows, columns[0] : columns[-1] + 1]
        if cells.shape[1] != len(columns):
            cells = cells[:, columns - columns[0]]
        replies = np.sort(cells.T.astype(np.uint32, order="C"))
        fresh = np.ones(replies.shape, bool)
        fresh[:, 1:] = replies[:, 1:] != replies[:, :-1]
        self.sizes = np.diff(np.flatnonzero(fresh), append=fresh.size)
        self.counts = fresh.sum(axis=1)
        wins = np.zeros(len(game.guesses), bool)
        wins[game.own[rows] if claims.confirm else []] = True
        self.wins = wins[columns]
        self.useful = self.wins | (self.counts > 1)
        self.branches = int((self.counts - self.wins).max())

    def combined(self, floors: list[int]) -> Any:
        """For each guess, the sum or the largest of its parts' floors. A win's part costs nothing."""
        starts, each = np.cumsum(self.counts) - self.counts, np.array(floors)[self.sizes]
        if self.average:
            return np.add.reduceat(each, starts) - self.wins * floors[1]
        return np.maximum.reduceat(each, starts) * (self.counts > self.wins)
