"""The cheapest list of guesses whose replies settle the game.

A greedy list comes first. Then a local search, which lowers the upper bound, takes turns with an
exact search, which raises the lower one.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import cast

import numpy as np

from fewest.model.game import Guess, Reply
from fewest.model.problem import NO_CAP, Cap, Problem, State
from fewest.model.table_rules import TableRules
from fewest.model.tree import Policy, Tree, disagreement_error, write_tree
from fewest.search import _core
from fewest.search.anytime import PATIENCE, Anytime, Need, SimpleStep
from fewest.search.conflicts import Conflicts, OverlapConflicts, PairConflicts, Sheet
from fewest.search.counting import make_counting_bound
from fewest.util.deadline import check_deadline, get_seconds_left, stop_at
from fewest.util.errors import InputError, NoStrategyError, TooLargeError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.wording import pluralize, quote

TURNS_PER_SAMPLE = 200
HEAD_START = 4  # turns of the local search, which show the exact search the hard conflicts
MIN_CELLS_FOR_HEAD_START = 1 << 16
TURNS_FOR_EARLY_GUESSES = 10
MAX_EARLY_GUESSES = 64
SHARE_FOR_MATRIX = 0.2  # of the time that is left
WRITING_GRACE = 0.5  # seconds past the deadline, or past Ctrl-C
SECONDS_PER_SECRET = 40e-6  # to write a strategy out
CLOSE = Fraction(7, 8)  # bounds with this ratio are not worth bisecting


class StaticSearch(Anytime):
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
        if not isinstance(rules, TableRules) and not problem.rules.overlaps:
            raise InputError(
                "guesses cannot be fixed beforehand in a position game: "
                "its replies or legal guesses may depend on earlier guesses"
            )
        if rules.overlaps and any(each.setup for each in rules.overlaps.questions):
            raise InputError("--static cannot be used where tests share a setup")
        super().__init__(problem)
        self._first = [problem.first] if problem.has_first else []
        self._first_cost: Exact = sum(map(rules.cost, self._first))
        self.lower = self._first_cost
        self.guesses: list[Guess] | None = None
        self._nodes = 0
        self._has_counted = False
        self._pairs: PairConflicts | None = (
            None  # of a game so large that samples leave guesses out
        )

    @property
    def nodes(self) -> int:
        return self._nodes

    @property
    def has_begun(self) -> bool:
        return self.guesses is not None

    def run(self, deadline: float = math.inf) -> None:
        """Until the bounds meet. If the reply matrix cannot fit, it may leave them apart."""
        problem, rules, self.deadline = self.problem, self.problem.rules, deadline
        if rules.has_ended(problem.position):
            self.upper, self.guesses = 0, []
            return
        writing = SECONDS_PER_SECRET * rules.count(problem.position)
        allowed = (deadline - time.monotonic()) / 2
        if writing > allowed:
            writing = allowed if self.is_to_be_saved else 0
        end = deadline - max(writing - WRITING_GRACE, 0)
        with stop_at(end):
            overlaps = problem.rules.overlaps
            if overlaps:
                self._start(OverlapConflicts(problem, overlaps))
            else:
                pairs = PairConflicts(problem, cast("TableRules", rules))
                self._start(pairs)
                self._pairs = pairs if pairs.is_large else None
            if overlaps or self._pairs:
                self._count(0)
            self._sampling = SimpleStep(self._get_need_to_sample, self._sample)
            self.steps = [self._sampling, SimpleStep(self._get_need_to_cover, self._cover)]
            super().run(end)
        self.deadline = deadline

    def _get_need_to_sample(self) -> Need:
        spent = self._sampling.spent
        if not (self._pairs and self._is_open()) or (spent > PATIENCE and not self.has_deadline):
            return Need.NONE
        return Need.USUAL if spent else Need.URGENT

    def _sample(self) -> None:
        """Improves the list on a sample of the guesses. The second turn also counts in earnest."""
        assert self._pairs
        if self._sampling.spent and not self._has_counted:
            self._has_counted = True
            self._count(SHARE_FOR_MATRIX * min(get_seconds_left(), 5 * PATIENCE))
        if self._is_open():
            self._load(self._pairs.sample_sheet(self._best))
            self._improve(TURNS_PER_SAMPLE)

    def _get_need_to_cover(self) -> Need:
        seconds = self._pairs.source.estimate_seconds(self.problem.position) if self._pairs else 0
        has_time = seconds <= SHARE_FOR_MATRIX * get_seconds_left() or not self._pairs
        return Need.URGENT if has_time and self._is_open() and self.obstacle is None else Need.NONE

    def _cover(self) -> None:
        """The two searches alternate by their work and not by the clock, so a run can be repeated."""
        try:
            sheet = self._conflicts.make_sheet()
        except TooLargeError as error:
            self.obstacle = str(error).removeprefix("too large: ")
            return
        self._search(sheet)
        if self._conflicts.sheets_are_whole:
            self._prefer_early_guesses(sheet)

    def wrap_up(self, *, was_stopped: bool) -> None:
        """The list is the answer. Its strategy is written out if there is time, or a file for it."""
        if self.guesses is None:
            return
        end = (time.monotonic() if was_stopped else self.deadline) + WRITING_GRACE
        with stop_at(math.inf if self.is_to_be_saved else end), self.writing_out():
            self.take_tree(write_static_tree(self.problem, self.guesses))

    def measure(self, tree: Tree) -> Value:
        if tree.fixed_guesses is None:
            return INFINITY
        costs = {node.guess: node.cost for node in tree.nodes}
        return make_exact(sum(costs.get(guess, 0) for guess in tree.fixed_guesses))

    def list_fixed_guesses(self) -> list[str] | None:
        if self.tree:
            return list(self.tree.fixed_guesses or ())
        return None if self.guesses is None else list(map(self.problem.game.label, self.guesses))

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
            self._nodes = earlier_nodes + exact.nodes
            self._raise_floor(exact.floor)
            self._improve(1)
            return is_wanted()

        def is_wanted() -> bool:
            return not self._is_stale and self._is_open() and budget < self._ceiling

        self._improve(HEAD_START if sheet.table.size >= MIN_CELLS_FOR_HEAD_START else 0)
        while self._is_open() and not self._is_stale:
            budget = self._choose_budget()
            found = exact.search(budget, go_on)
            self._nodes = earlier_nodes + exact.nodes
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
        bounds = self.describe_progress()
        check_deadline(f"{bounds}searching for a fixed list: {self.nodes:,} nodes")

    def _cap_error(self) -> NoStrategyError:
        cap = pluralize(int(self.problem.max_guesses), "guess")
        start = " that start so" if self.problem.moves or self._first else ""
        win = ", counting the winning guess" if self.problem.rules.must_guess_secret else ""
        return NoStrategyError(f"no fixed guesses{start} always end the game within {cap}{win}")


def write_static_tree(problem: Problem, guesses: Sequence[Guess]) -> Tree:
    """It asks the list in order until the answer is settled, and then wins if the game must be won.

    It records the list as far as some game needs it.
    """
    asked = {0} if problem.has_first else set()
    tree = write_tree(problem, _Asking(guesses, 0, asked))
    needed = guesses[: max(asked, default=-1) + 1]
    return replace(tree, fixed_guesses=tuple(map(problem.game.label, needed)))


@dataclass(frozen=True)
class _Asking(Policy):
    guesses: Sequence[Guess] = field(compare=False)
    place: int
    asked: set[int] = field(compare=False)  # the places that some game has come to

    def choose(self, state: State) -> Guess:
        if self.place >= len(self.guesses):
            raise disagreement_error()
        self.asked.add(self.place)
        return self.guesses[self.place]

    def after(self, guess: Guess, reply: Reply, state: State) -> Policy:
        return _Asking(self.guesses, self.place + 1, self.asked)
