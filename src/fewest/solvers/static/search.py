"""The cheapest list of guesses whose replies settle the game.

A greedy list comes first. Then a local search, which lowers the upper bound, takes turns with an
exact search, which raises the lower one.
"""

import math
import time
from dataclasses import replace
from fractions import Fraction

import numpy as np

from fewest.model.extras import get_extra
from fewest.model.game import Guess
from fewest.model.overlaps import HasOverlaps
from fewest.model.problem import Problem
from fewest.model.state import NO_CAP, Cap
from fewest.model.table_rules import TableRules
from fewest.render.words import describe_bounds
from fewest.solvers.counting_bound import make_counting_bound
from fewest.solvers.kernel import _core
from fewest.solvers.static.conflicts import Conflicts, Sheet
from fewest.solvers.static.overlaps import OverlapConflicts
from fewest.solvers.static.pairs import PairConflicts
from fewest.util.deadline import check_deadline, get_seconds_left, stop_at
from fewest.util.errors import InputError, NoStrategyError, TooLargeError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.wording import pluralize, quote

SECONDS_WITHOUT_PROOF = 10
TURNS_PER_SAMPLE = 200
HEAD_START = 4  # turns of the local search, which show the exact search the hard conflicts
MIN_CELLS_FOR_HEAD_START = 1 << 16
TURNS_FOR_EARLY_GUESSES = 10
MAX_EARLY_GUESSES = 64
SHARE_FOR_MATRIX = 0.2  # of the time that is left
CLOSE = Fraction(7, 8)  # bounds with this ratio are not worth bisecting


class StaticSearch:
    """`lower` and `upper` bound the list's cost at every moment, without a final winning guess.

    `guesses` is the best list so far. The search runs on one thread.
    """

    def __init__(self, problem: Problem) -> None:
        rules = problem.rules
        if rules.rule != "any":
            raise InputError(
                f"guesses cannot be fixed beforehand under the rule {quote(rules.rule)}: "
                "which are legal depends on the replies"
            )
        if not isinstance(rules, TableRules) and not get_extra(problem.game, HasOverlaps):
            raise InputError(
                "guesses cannot be fixed beforehand in a position game: "
                "its replies or legal guesses may depend on earlier guesses"
            )
        self.problem = problem
        self._first = [problem.first] if problem.has_first else []
        self._first_cost: Exact = sum(map(rules.cost, self._first))
        self.lower: Value = self._first_cost
        self.upper: Value = INFINITY
        self.guesses: list[Guess] | None = None
        self.nodes = 0
        self.obstacle: str | None = None  # why the exact search has no room

    def run(self) -> None:
        """Until the bounds meet. If the reply matrix cannot fit, it may leave them apart."""
        problem, rules = self.problem, self.problem.rules
        if rules.has_ended(problem.position):
            self.upper, self.guesses = 0, []
            return
        overlaps = get_extra(problem.game, HasOverlaps)
        if overlaps:
            self._start(OverlapConflicts(problem, overlaps))
            self._count(0)
        else:
            assert isinstance(rules, TableRules)
            pairs = PairConflicts(problem, rules)
            self._start(pairs)
            if pairs.is_large and not self._open_large_game(pairs):
                return
        try:
            while self._is_open():
                sheet = self._conflicts.make_sheet()
                self._search(sheet)
                if self._conflicts.sheets_are_whole:
                    self._prefer_early_guesses(sheet)
        except TooLargeError as error:
            self._note_obstacle(error)

    def _note_obstacle(self, error: TooLargeError) -> None:
        self.obstacle = str(error).removeprefix("too large: ")

    # Below, lists and their costs leave out a fixed first guess, and costs are whole numbers.

    def _start(self, conflicts: Conflicts) -> None:
        self._conflicts, costs = conflicts, conflicts.costs
        needs_guess = bool(conflicts.find([]))
        cap = self._count_allowed()
        self._cap = int(min(cap, len(costs)))
        self._best = self._complete([])  # it may break the cap, until a list is found that does not
        if cap < 0 or (needs_guess and cap == 0):
            raise self._cap_error()
        self._floor = 0
        self._ceiling = int(np.sort(costs)[::-1][: self._cap].sum()) + 1  # more than any list costs
        self._record(self._best)
        if needs_guess:
            self._raise_floor(int(costs.min()))

    def _count_allowed(self) -> Cap:
        """A list's last guess splits some two candidates, so one of them is named after it."""
        problem, rules = self.problem, self.problem.rules
        left = problem.state.left - len(self._first)
        wins_at_once = (
            rules.count(problem.position) == 1
            and list(rules.candidates(problem.position)) == self._first
        )
        return left - 1 if rules.must_guess_secret and not wins_at_once else left

    def _complete(self, chosen: list[int]) -> list[int]:
        """Greedily adds the guess that splits most conflicts for its cost."""
        conflicts = self._conflicts
        while found := conflicts.find(chosen):
            numbers, gains = conflicts.rate(found)
            merits = gains / (conflicts.costs[numbers] + 0.01)  # a guess may be free
            chosen = [*chosen, int(numbers[merits.argmax()])]
        return chosen

    def _record(self, chosen: list[int]) -> None:
        """Keeps a list that settles the game, if it is within the cap and the best so far."""
        conflicts, cost = self._conflicts, int(self._conflicts.costs[chosen].sum())
        if cost >= self._ceiling:
            return
        # The searches have no reason to drop a free guess that is not needed.
        for free in [number for number in chosen if conflicts.costs[number] == 0]:
            others = [number for number in chosen if number != free]
            if not conflicts.find(others):
                chosen = others
        if len(chosen) > self._cap:
            return
        self._keep(sorted(chosen))

    def _keep(self, chosen: list[int]) -> None:
        conflicts, cost = self._conflicts, int(self._conflicts.costs[chosen].sum())
        guesses = self._first + [conflicts.guesses[number] for number in chosen]
        upper = self._unscale(cost)
        self._best, self._ceiling, self.guesses, self.upper = chosen, cost, guesses, upper

    def _raise_floor(self, floor: int) -> None:
        self._floor = max(self._floor, floor)
        if self.guesses is None and not self._is_open():
            raise self._cap_error()
        self.lower = max(self.lower, self._unscale(self._floor))

    def _is_open(self) -> bool:
        return self._floor < self._ceiling

    def _unscale(self, cost: int) -> Exact:
        return make_exact(self._first_cost + Fraction(cost, self._conflicts.scale))

    def _count(self, max_seconds: float) -> None:
        """What bounds every strategy bounds a static one. It charges a winning guess the least cost."""
        if not self._is_open():
            return
        conflicts = self._conflicts
        counting = make_counting_bound(replace(self.problem, max_guesses=NO_CAP))
        counting.work(max_seconds)
        win = int(conflicts.costs.min()) if self.problem.rules.must_guess_secret else 0
        self._raise_floor(math.ceil((counting.lower - self._first_cost) * conflicts.scale) - win)

    def _open_large_game(self, pairs: PairConflicts) -> bool:
        """Improves the list on samples of the guesses. Returns whether the exact search can follow."""
        source, position = pairs.source, self.problem.position
        self._count(0)
        self._improve_on_sample(pairs)
        try:
            source.check_fits(position)
            if source.estimate_seconds(position) <= SHARE_FOR_MATRIX * get_seconds_left():
                return True
        except TooLargeError as error:
            self._note_obstacle(error)
        has_deadline = get_seconds_left() < INFINITY
        with stop_at(INFINITY if has_deadline else time.monotonic() + SECONDS_WITHOUT_PROOF):
            self._count(SHARE_FOR_MATRIX * get_seconds_left())
            while self._is_open():
                self._improve_on_sample(pairs)
        return False

    def _improve_on_sample(self, pairs: PairConflicts) -> None:
        if self._is_open():
            self._load(pairs.sample_sheet(self._best))
            self._improve(TURNS_PER_SAMPLE)

    def _load(self, sheet: Sheet) -> _core.Cover:
        costs = self._conflicts.costs[sheet.columns].tolist()
        cover = _core.Cover(
            sheet.table, sheet.replies, sheet.parts, sheet.targets, costs, self._cap
        )
        start = np.flatnonzero(np.isin(sheet.columns, self._best)).tolist()
        self._local, self._columns = _core.LocalSearch(cover, start), sheet.columns
        self._is_stale = False  # whether the sheet is known to lack conflicts
        return cover

    def _improve(self, turns: int) -> None:
        for _ in range(turns):
            self._watch()
            if self._is_stale or not self._is_open():
                return
            self._offer(self._local.improve(self._ceiling, self._watch))

    def _offer(self, columns: list[int] | None) -> None:
        """Takes what a search found in the sheet, if it found anything."""
        if columns is not None:
            chosen = self._columns[columns].tolist()
            completed = chosen if self._conflicts.sheets_are_whole else self._complete(chosen)
            self._is_stale |= completed != chosen
            self._record(completed)

    def _search(self, sheet: Sheet) -> None:
        """Until the bounds meet, or the sheet is stale. Even then, what it refuted stays refuted."""
        exact = _core.ExactSearch(self._load(sheet), sheet.symmetries)
        earlier_nodes = self.nodes

        def go_on() -> bool:
            self.nodes = earlier_nodes + exact.nodes
            self._raise_floor(exact.floor)
            self._improve(1)
            return is_wanted()

        def is_wanted() -> bool:
            return not self._is_stale and self._is_open() and budget < self._ceiling

        self._improve(HEAD_START if sheet.table.size >= MIN_CELLS_FOR_HEAD_START else 0)
        while self._is_open() and not self._is_stale:
            budget = self._choose_budget()
            found = exact.search(budget, go_on)
            self.nodes = earlier_nodes + exact.nodes
            if found is None and is_wanted():
                self._raise_floor(max(budget + 1, exact.floor))
            self._offer(found)
            self._watch()

    def _prefer_early_guesses(self, sheet: Sheet) -> None:
        """Briefly looks for as good a list among the first few guesses. It is easier to remember."""
        turns = iter(range(TURNS_FOR_EARLY_GUESSES, 0, -1))
        costs = self._conflicts.costs[sheet.columns].tolist()
        count = len(self._best) + len(self._first)
        while count < min(len(costs), MAX_EARLY_GUESSES) and sheet.columns[count] <= self._best[-1]:
            cover = _core.Cover(
                sheet.table, sheet.replies, sheet.parts, sheet.targets, costs[:count], self._cap
            )
            found = _core.ExactSearch(cover, []).search(self._ceiling, lambda: bool(next(turns, 0)))
            if found is not None and len(found) <= len(self._best):
                self._keep(sorted(sheet.columns[found].tolist()))
            count *= 2

    def _choose_budget(self) -> int:
        """Asking for too little fails fast, so whole guesses are counted up. Costs are bisected."""
        if self._conflicts.costs.max() <= 1:
            return self._floor
        if self._floor >= CLOSE * self._ceiling:
            return self._ceiling - 1
        return (self._floor + self._ceiling - 1) // 2

    def _watch(self) -> None:
        bounds = describe_bounds(self.lower, self.upper)
        check_deadline(f"{bounds}searching for a fixed list: {self.nodes:,} nodes")

    def _cap_error(self) -> NoStrategyError:
        cap = pluralize(int(self.problem.max_guesses), "guess")
        start = " that start so" if self.problem.moves or self._first else ""
        win = ", counting the winning guess" if self.problem.rules.must_guess_secret else ""
        return NoStrategyError(f"no fixed guesses{start} always end the game within {cap}{win}")
