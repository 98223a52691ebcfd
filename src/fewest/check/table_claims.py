"""Claims about a table game. The reply matrix comes from the game, never from the proof."""

import math
from array import array
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.check.claims import Claims
from fewest.check.counting import find_least_depth, find_least_total
from fewest.check.splits import Splits
from fewest.check.symmetries import Symmetries
from fewest.core.extras import is_built_in
from fewest.core.problem import Problem
from fewest.core.state import Cap, State, decode_cap
from fewest.core.table_rules import TableRules
from fewest.files.proof import ProofRecord
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.reply_source import ReplySource
from fewest.matrix.tabulate import Indices, chunk_rows
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact

Required: TypeAlias = frozenset[Hashable]  # traits, under the hard rule
MAX_FLOOR = 1 << 40  # a floor is never taken as more, so that 64 bits hold any sum of them
MAX_COMPARED = 1 << 62


class _Claim(NamedTuple):
    """What each guess must be held against."""

    rows: Indices
    lower: Exact
    weight: Exact  # how many times a guess is charged
    branches: int  # the most that any legal guess makes
    left_after: Cap  # the guess


class TableClaims(Claims):
    rules: TableRules

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        source = ReplySource(self.rules, fast=is_built_in(problem.game))
        source.check_fits(problem.position)
        self.matrix = matrix = ReplyMatrix(problem, source, source.list_legal(problem.position))
        self._symmetries = Symmetries(matrix)
        self._cheapest = min(matrix.costs, default=0)
        targets_differ = len(set(matrix.targets)) == len(matrix.targets)
        self._only_size_matters = targets_differ and {*matrix.weights, *matrix.costs} == {1}
        self._floors: dict[tuple[int, Cap], list[int]] = {}
        self._has_trait: dict[Hashable, NDArray[np.bool_]] = {}

    def get_bound(self, state: State) -> Value:
        position = state.position
        if position.won:
            return 0
        rows = [self.matrix.row_of[index] for index in position.indices]
        return self.recall(self._make_key(rows, position.required), state.left)

    def add(self, record: ProofRecord) -> None:
        if record.keys() in ({"guesses", "secrets"}, {"apply", "undo"}):
            self._symmetries.add(record)
            return
        optional = {"left", "after" if self.rules.rule == "hard" else "symmetries"}
        if not record.candidates or record.keys() - optional != {"candidates", "lower"}:
            raise InputError("it is neither a symmetry nor a claim about this game")
        rows, required = self.read_position(record)
        targets = self.matrix.targets
        if not self.rules.must_guess_secret and len({targets[row] for row in rows}) == 1:
            raise InputError("the game has ended there")
        lower, left = make_exact(record.lower or 0), decode_cap(record.left)
        if left != 0:
            self._check(rows, self.list_columns_to_refute(record, rows, required), left, lower)
        self.remember(self._make_key(record.candidates, required), left, lower)

    def read_position(self, record: ProofRecord) -> tuple[Indices, Required]:
        listed = record.candidates or []
        if listed != sorted(set(listed)) or listed[-1] >= len(self.matrix.secrets):
            raise InputError("its candidates must be numbers of secrets, in rising order")
        if record.after is not None and record.after >= len(self.matrix.guesses):
            raise InputError(f"there is no guess {record.after}")
        return np.array(listed), self._find_required(record.after, listed[0])

    def list_columns_to_refute(
        self, record: ProofRecord, rows: Indices, required: Required
    ) -> Indices:
        """The legal guesses, or the first of each orbit."""
        matrix = self.matrix
        is_legal = np.ones(len(matrix.guesses), bool)
        if self.rules.rule == "consistent":
            is_legal[:] = False
            is_legal[matrix.own_columns[rows]] = True
        for trait in required:
            if trait not in self._has_trait:
                has_trait = [trait in self.rules.traits(guess) for guess in matrix.guesses]
                self._has_trait[trait] = np.array(has_trait)
            is_legal &= self._has_trait[trait]
        if record.symmetries:
            leaders = self._symmetries.find_orbit_leaders(record.symmetries, rows)
            is_legal &= leaders == np.arange(len(is_legal))
        return np.flatnonzero(is_legal)

    def find_floor(self, part: Sequence[int], branches: int, left: Cap) -> Value:
        """The counting rule, for a part of a set that no legal guess splits more ways."""
        matrix, must_guess = self.matrix, self.rules.must_guess_secret
        weights: dict[int, Exact] = {}
        for row in part:
            target = matrix.targets[row]
            weights[target] = weights.get(target, 0) + matrix.weights[row]
        depth = find_least_depth(len(weights), branches, must_guess)
        if depth == INFINITY or depth > left:
            return INFINITY
        if must_guess and len(part) == 1:
            return matrix.costs[int(matrix.own_columns[part[0]])] * matrix.weights[part[0]]
        if self.problem.objective.is_additive:
            return find_least_total(list(weights.values()), branches, must_guess) * self._cheapest
        return depth * self._cheapest

    def _make_key(self, rows: list[int], required: Required) -> Hashable:
        """Traits that were required from the start narrow nothing further."""
        packed = array("I", rows).tobytes()
        required -= self.problem.position.required
        return (packed, required) if required else packed

    def _find_required(self, column: int | None, row: int) -> Required:
        if column is None or self.rules.rule != "hard":
            return frozenset()
        traits = self.rules.traits
        return traits(self.matrix.guesses[column]) & traits(self.matrix.secrets[row])

    def _check(self, rows: Indices, columns: Indices, left: Cap, lower: Exact) -> None:
        """Every guess that teaches something must cost `lower`."""
        if not len(columns):
            return
        # To save memory, all chunks but the first are split twice: `branches` is needed first.
        first_chunk, *chunks = (columns[each] for each in chunk_rows(len(columns), len(rows)))
        split = partial(Splits, self.matrix, rows)
        first_splits = split(first_chunk)
        branches = max(splits.branches for splits in chain([first_splits], map(split, chunks)))
        weight: Exact = 1
        if self.problem.objective.is_weighted:
            weight = sum(self.matrix.weights[row] for row in rows.tolist())
        claim = _Claim(rows, lower, weight, branches, left - 1)
        for splits in chain([first_splits], map(split, chunks)):
            self._check_one_by_one(claim, self._list_doubtful(claim, splits))

    def _list_doubtful(self, claim: _Claim, splits: Splits) -> Indices:
        """The useful guesses that their parts' sizes alone do not refute."""
        if not self._only_size_matters:
            return np.compress(splits.is_useful, splits.columns)
        floors = self._list_floors(len(claim.rows), claim.branches, claim.left_after)
        shown = splits.combine(floors, self.problem.objective) + claim.weight
        falls_short = shown < min(math.ceil(claim.lower), MAX_COMPARED)
        return np.compress(splits.is_useful & falls_short, splits.columns)

    def _check_one_by_one(self, claim: _Claim, columns: Indices) -> None:
        matrix, rows = self.matrix, claim.rows.tolist()
        replies_by_column = matrix.table[np.ix_(claim.rows, columns)].T.tolist()
        for column, replies in zip(columns.tolist(), replies_by_column, strict=True):
            parts: dict[int, list[int]] = {}
            for row, reply in zip(rows, replies, strict=True):
                parts.setdefault(reply, []).append(row)
            bounds = [self._bound_part(claim, part, column) for part in parts.values()]
            shown = matrix.costs[column] * claim.weight + self.problem.objective.combine(bounds)
            if shown < claim.lower:
                raise self.unrefuted_error(matrix.guesses[column], shown, claim.lower)

    def _bound_part(self, claim: _Claim, part: list[int], column: int) -> Value:
        if self.rules.must_guess_secret and self.matrix.own_columns[part[0]] == column:
            return 0
        branches, left = claim.branches, claim.left_after
        floor: Value
        if self._only_size_matters:
            floor = self._list_floors(len(part), branches, left)[len(part)]
        else:
            floor = self.find_floor(part, branches, left)
        key = self._make_key(part, self._find_required(column, part[0]))
        return max(floor, self.recall(key, left))

    def _list_floors(self, largest: int, branches: int, left: Cap) -> list[int]:
        """By size, where nothing else matters."""
        floors = self._floors.setdefault((branches, left), [0])
        for size in range(len(floors), largest + 1):
            floors.append(int(min(self.find_floor(range(size), branches, left), MAX_FLOOR)))
        return floors
