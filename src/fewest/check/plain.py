"""The plain checker for table games: the rules of docs/internals/proofs.md, written to be read."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from fewest.check.claims import count_floor
from fewest.check.splits import MAX_FLOOR, Splits
from fewest.check.table import Symmetries, Table, TableClaims
from fewest.model.objective import AVERAGE, LOSSES
from fewest.model.problem import Cap, Problem
from fewest.model.proof_file import ProofRecord
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Value

MAX_SUM = 1 << 62
ROUNDING = 1e-12  # relative; far more than floating point can lose in the rule of information
MOST_GUESSES_COUNTED = 5  # for which the room is found from the parts' sizes


class Claim(NamedTuple):
    rows: list[int]
    required: list[int]  # traits, under the hard rule
    left: Cap
    lower: Value
    looks_ahead: bool


class Counting(NamedTuple):
    """What holds of every strategy for a set, and for its subsets."""

    branches: int  # the most parts that a guess makes, a win aside
    rooms: tuple[int, ...] = ()  # the most secrets that 2, 3... guesses find


class PlainClaims(TableClaims):
    def __init__(self, problem: Problem, table: Table) -> None:
        super().__init__(problem, table)
        self._claims: list[Claim] = []
        self._symmetries = Symmetries(len(table.guesses) + len(table.secrets))
        self._cheapest = min(table.costs, default=0)
        is_total = self.rules.must_guess_secret and problem.objective == AVERAGE
        self._has_members_rule = is_total and set(table.costs) == {1}
        self._floor_by_size = cache(lambda size, *rest: self._count(range(size), *rest))

    def add_symmetry(self, permutation: list[int]) -> None:
        self._symmetries.add_checked(permutation)

    def add_product(self, apply: list[int], undo: list[int]) -> None:
        self._symmetries.add_product(apply, undo)

    def recall_rows(self, rows: list[int], required: list[int], left: Cap) -> Value:
        return self.recall((*rows, None, *required), left)

    def add_claim(self, record: ProofRecord, left: Cap, lower: Value) -> None:
        claim = Claim(*self.read_position(record), left, lower, bool(record.ahead))
        key = (*claim.rows, None, *claim.required)
        self._symmetries.find_depth(
            [*(record.symmetries or ()), *(record.apply or ()), *(record.undo or ())]
        )
        cited = [self._get_subset(number, claim) for number in record.cites or ()]
        if self.problem.objective == LOSSES and lower > self._weigh(claim.rows):
            raise InputError("it claims more than its candidates weigh")
        self.require_news(key, left, lower)
        if record.apply is not None:
            self._check_image(claim, record.apply, record.undo or [])
        elif left != 0:
            columns, known = self.list_columns_to_refute(record), self.bound_by_information(record)
            self._check_guesses(claim, columns, cited, {c for c in known if known[c] >= lower})
        self.remember(key, left, lower)
        self._claims.append(claim)

    def read_position(self, record: ProofRecord) -> tuple[list[int], list[int]]:
        """The candidates, and the traits that a legal guess has."""
        table, rows = self.table, record.candidates or []
        if not rows or rows != sorted(set(rows)) or rows[-1] >= len(table.secrets):
            raise InputError("its candidates must be numbers of secrets, in rising order")
        if record.after is not None and record.after >= len(table.guesses):
            raise InputError("there is no such guess as its `after`")
        if not self.rules.must_guess_secret and len({table.targets[row] for row in rows}) == 1:
            raise InputError("the game has ended there")
        return rows, [] if record.after is None else self._list_shared_traits(record.after, rows[0])

    def list_columns_to_refute(self, record: ProofRecord) -> list[int]:
        """The legal guesses, or the lowest of each orbit."""
        table, (rows, required) = self.table, self.read_position(record)
        columns = self._list_legal(rows, required)
        if not record.symmetries:
            return columns
        if any(self.move(rows, [number], []) != rows for number in record.symmetries):
            raise InputError("one of its symmetries does not keep its candidates")
        leaders = self._symmetries.find_orbit_leaders(
            record.symmetries, len(table.guesses)
        ).tolist()
        return [column for column in columns if leaders[column] == column]

    def _list_legal(self, rows: list[int], required: list[int]) -> list[int]:
        table = self.table
        columns = list(range(len(table.guesses)))
        if self.rules.rule == "consistent":
            columns = sorted(table.own_columns[row] for row in rows)
        for trait in required:
            columns = [column for column in columns if trait in table.traits[column]]
        return columns

    def find_counting(self, splits: Splits) -> Counting:
        rooms = [1]
        while self.is_classic and len(rooms) < MOST_GUESSES_COUNTED and rooms[-1] < splits.size:
            rooms.append(splits.find_room(rooms[-1]))
        return Counting(splits.branches, tuple(rooms[1:]))

    def look_ahead(
        self, part: list[int], required: list[int], counting: Counting, left: Cap
    ) -> Value:
        """The least that counting gives for any guess that is legal under those traits."""
        if len(part) <= 2 or left == 0:  # counting is exact
            return 0
        splits = Splits(self.table, part, self._list_legal(part, required))
        floors = splits.list_floors(
            lambda size: self._floor_by_size(size, counting, left - 1), self.problem.objective
        )
        least = min(int(each.min()) for _, each in floors)
        return INFINITY if least >= MAX_FLOOR else self._charge(0, len(part)) + least

    def find_floor(self, part: Sequence[int], counting: Counting, left: Cap) -> Value:
        """What is known without a claim, of a part of the set that was counted."""
        floor: Value
        if self.only_size_matters:
            floor = self._floor_by_size(len(part), counting, left)
        else:
            floor = self._count(part, counting, left)
        if self._has_members_rule and floor < 2 * self._weigh(part):
            return max(floor, self._bound_by_members(part))
        return floor

    def bound_by_information(self, record: ProofRecord) -> dict[int, Value]:
        """For each legal guess, if the claim puts a price on a bit."""
        table, price = self.table, self.read_bit_price(record)
        if not price:
            return {}
        rows, required = self.read_position(record)
        weight, profits, bits = self._weigh(rows), {}, {}
        for column in self._list_legal(rows, required):
            parts = self._weigh_groups(rows, [table.cells.item(row, column) for row in rows])
            profits[column] = _limit_profit(parts, table.costs[column], price)
            bits[column] = _count_bits(parts)
        needed = _count_bits(self._weigh_groups(rows, [table.targets[row] for row in rows]))
        margin = ROUNDING * weight * price * (len(table.guesses) + 64)
        whole = price * needed - math.fsum(profits.values()) - margin
        bounds = {
            column: whole
            + profit
            - price * bits[column]
            + self._charge(column, weight) * (1 - ROUNDING)
            for column, profit in profits.items()
        }
        return {column: math.ceil(each) for column, each in bounds.items() if math.isfinite(each)}

    def _weigh_groups(self, rows: list[int], groups: list[int]) -> list[int]:
        """In rising order, without those of no weight."""
        weights: Counter[int] = Counter()
        for row, group in zip(rows, groups, strict=True):
            weights[group] += self.table.weights[row]
        return sorted(filter(None, weights.values()))

    def move(self, rows: list[int], apply: list[int], undo: list[int]) -> list[int]:
        offset = len(self.table.guesses)
        images = self._symmetries.multiply(apply, undo)[np.array(rows) + offset] - offset
        return sorted(images.tolist())

    def _count(self, part: Sequence[int], counting: Counting, left: Cap) -> Value:
        table, must_guess = self.table, self.rules.must_guess_secret
        if must_guess and len(part) == 1 and left > 0:
            return self._charge(table.own_columns[part[0]], table.weights[part[0]])
        weights: dict[int, int] = {}
        for row in part:
            weights[table.targets[row]] = weights.get(table.targets[row], 0) + table.weights[row]
        name = self.problem.objective.name
        floor = count_floor(
            name, list(weights.values()), counting.branches, must_guess, left, counting.rooms
        )
        return floor if floor == INFINITY else floor * self._cheapest

    def _bound_by_members(self, part: Sequence[int]) -> int:
        """Only the heaviest of each reply can be found with the second guess."""
        table = self.table
        least = twice = 2 * self._weigh(part)
        for member in part:
            heaviest: dict[int, int] = {}
            for row in part:
                reply = table.cells.item(row, table.own_columns[member])
                heaviest[reply] = max(heaviest.get(reply, 0), table.weights[row])
            later = self._weigh(part) - sum(heaviest.values())
            least = min(least, twice - table.weights[member] + later)
        return least

    def _check_image(self, claim: Claim, apply: list[int], undo: list[int]) -> None:
        if self.recall_rows(self.move(claim.rows, apply, undo), [], claim.left) < claim.lower:
            raise InputError("no earlier claim says as much of its image")

    def _check_guesses(
        self, claim: Claim, columns: list[int], cited: list[Claim], refuted: set[int]
    ) -> None:
        """Every guess that makes progress must cost as much as is claimed."""
        table, objective, left = self.table, self.problem.objective, claim.left - 1
        splits, weight = Splits(table, claim.rows, columns), self._weigh(claim.rows)
        counting = self.find_counting(splits)
        if self.only_size_matters:  # this only saves time
            needed = min(claim.lower - self._charge(0, weight), MAX_SUM)
            floors = splits.list_floors(
                lambda size: self._floor_by_size(size, counting, left), objective
            )
            columns = [column for some, each in floors for column in some[each < needed].tolist()]
        look_ahead = cache(
            lambda *part: self.look_ahead(list(part), claim.required, counting, left)
        )
        for column in columns:
            parts: dict[int, list[int]] = {}
            for row in claim.rows:
                if not (self.rules.must_guess_secret and table.own_columns[row] == column):
                    parts.setdefault(table.cells.item(row, column), []).append(row)
            if claim.rows in parts.values() or column in refuted:
                continue
            by_size = sorted(parts.values(), key=len, reverse=True)
            charge = self._charge(column, weight)
            known = [self._bound_part(part, column, counting, left, cited) for part in by_size]
            for place, part in enumerate(by_size):
                if claim.looks_ahead and charge + objective.combine(known) < claim.lower:
                    known[place] = max(known[place], look_ahead(*part))
            shown = charge + objective.combine(known)
            if shown < claim.lower:
                amounts = map(table.from_units, (shown, claim.lower))
                raise self.unrefuted_error(table.guesses[column], *amounts)

    def _bound_part(
        self, part: list[int], column: int, counting: Counting, left: Cap, cited: list[Claim]
    ) -> Value:
        required = self._list_shared_traits(column, part[0]) if self.rules.rule == "hard" else []
        subsets = [each for each in cited if each.left >= left and set(each.rows) <= set(part)]
        return max(
            self.find_floor(part, counting, left),
            self.recall_rows(part, required, left),
            *(subset.lower for subset in subsets),
        )

    def _get_subset(self, number: int, claim: Claim) -> Claim:
        if number >= len(self._claims):
            raise InputError("it cites a claim that does not come before it")
        if not set(self._claims[number].rows) <= set(claim.rows):
            raise InputError("it cites a claim that is not about some of its candidates")
        return self._claims[number]

    def _list_shared_traits(self, column: int, row: int) -> list[int]:
        traits = self.table.traits
        return [trait for trait in traits[column] if trait in traits[self.table.own_columns[row]]]

    def _weigh(self, rows: Sequence[int]) -> int:
        return sum(self.table.weights[row] for row in rows)

    def _charge(self, column: int, weight: int) -> int:
        if self.problem.objective == LOSSES:
            return 0
        return self.table.costs[column] * (weight if self.problem.objective == AVERAGE else 1)


def _count_bits(weights: list[int]) -> float:
    """Their entropy, times their sum."""
    total = sum(weights)
    return math.fsum(weight * math.log2(total / weight) for weight in weights)


def _limit_profit(weights: list[int], cost: int, price: float) -> float:
    """The most by which a guess's bits can be worth more than it costs, all over the tree."""
    free_share, shares, light = 2 ** (-cost / price), 1.0, list(weights)
    while light and shares * light[-1] >= free_share * sum(light):
        shares -= free_share
        light.pop()
    if light and shares <= 0:
        return math.inf
    total = sum(light)
    return math.fsum(w * max(price * math.log2(total / (shares * w)) - cost, 0) for w in light)
