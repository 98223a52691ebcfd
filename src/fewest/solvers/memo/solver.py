"""Branch and bound with a memo, for games given as positions.

Positions may repeat along a line of play. That needs no special care: each guess uses up some of
a finite limit, so a line always ends, and what is remembered never depends on the line taken.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice

from fewest.model.endings import EndingFinder
from fewest.model.game import Guess
from fewest.model.objective import WORST
from fewest.model.problem import Problem
from fewest.model.rules import overlap_error
from fewest.model.solver import Goal, ProofWriter
from fewest.model.state import State
from fewest.solvers.base import UNKNOWN, Bounds, Divisible, GuessList
from fewest.solvers.memo.memo import Memo, MemoEntry, MemoMove
from fewest.solvers.memo.prover import MemoProver
from fewest.solvers.values import find_value
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Value
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.wording import quote

SORTED_AT_ONCE = 4096  # guesses; a position may have more than can ever be listed
MAX_COUNTED = 64  # guesses; with more, no part looks too large
MAX_SHARED_OUT = 100_000  # guesses, among the workers of a cluster


class MemoSolver(Divisible):
    def __init__(self, problem: Problem, beam_width: int = 0) -> None:
        self.problem, self.rules, self.objective = problem, problem.rules, problem.objective
        self.beam_width = beam_width
        self.unit_costs = self.rules.unit_costs or not self.objective.uses_costs
        self.memo = Memo(problem)
        self._endings = EndingFinder(self.rules)
        self._nodes = 0
        self._most_parts = 1  # of any guess so far

    @property
    def nodes(self) -> int:
        return self._nodes

    def search(self, state: State, limit: Value) -> Value:
        """Iterative deepening, where one search up to the limit would be wasteful or endless."""
        entry = self.memo.look_up(state)
        deepens = self.objective.is_additive or limit == INFINITY
        trial_limit = min(limit, entry.lower) if deepens else limit
        while True:
            found = run_recursion(self._search(entry, trial_limit))
            if found == INFINITY or self._is_endless(entry):
                entry.lower = INFINITY
                return INFINITY
            if found <= trial_limit or found > limit:
                return found
            trial_limit = min(limit, found + found // 4)

    def choose(self, state: State, limit: Value) -> Guess:
        for move in self.list_moves(self.memo.look_up(state)):
            if run_recursion(self._search_move(move, limit)) <= limit:
                return move.guess
        raise InputError(
            f"the values at {quote(state.position)} do not add up: the game's lower_bound() is too "
            "high there or after it, or its methods do not always give the same results"
        )

    def prove(self, goals: list[Goal], write: ProofWriter) -> None:
        prover = MemoProver(self, write)
        for goal in goals:
            run_recursion(prover.prove(goal))

    def fingerprint(self) -> int:
        return 0  # the positions cannot all be listed, so a saved cache is checked instead

    def dump(self, max_records: int) -> bytes:
        return self.memo.dump(max_records)

    def load(self, dumped: bytes) -> None:
        self.memo.load(dumped)

    def start_journal(self) -> None:
        self.memo.journal = set()

    def dump_changes(self, max_records: int) -> bytes:
        return self.memo.dump_changes(max_records)

    def with_beam(self, width: int) -> "MemoSolver":
        return MemoSolver(self.problem, width)

    def list_guesses(self, state: State, limit: Value) -> GuessList | None:
        too_many = list(
            islice(self.rules.guesses(state.position), MAX_SHARED_OUT, MAX_SHARED_OUT + 1)
        )
        if too_many:
            return None
        moves = self.list_moves(self.memo.look_up(state))
        return GuessList([(move.guess, self.bound_move(move)) for move in moves], INFINITY)

    def learn(self, state: State, bounds: Bounds = UNKNOWN) -> Bounds:
        entry = self.memo.look_up(state)
        self.memo.apply_loaded(entry)
        if bounds != UNKNOWN:
            self.memo.tighten(entry, *bounds)
            self.memo.mark_searched(entry)
        return Bounds(entry.lower, entry.upper)

    def list_moves(self, entry: MemoEntry) -> Iterator[MemoMove]:
        """The guesses that change something, the more promising first within each batch."""
        if entry.moves is not None:
            yield from entry.moves
            return
        guesses = iter(self.rules.guesses(entry.state.position))
        for number in itertools.count():
            batch = list(islice(guesses, SORTED_AT_ONCE))
            if not batch:
                return
            moves = self._make_moves(entry, batch)
            is_last = self.beam_width > 0 or len(batch) < SORTED_AT_ONCE
            if is_last and number == 0:
                self.memo.keep_moves(entry, moves)
            self._check_deadline()
            yield from moves
            if is_last:
                return

    def bound_move(self, move: MemoMove) -> Value:
        """The least that the move can cost, by what is known of its parts."""
        return move.charge + self.objective.combine([part.lower for part in move.parts])

    def _search(self, entry: MemoEntry, limit: Value) -> Recursion[Value]:
        self.memo.apply_loaded(entry)
        if entry.lower > limit or entry.lower == INFINITY:
            return entry.lower
        if entry.upper <= (entry.lower if self.objective.is_additive else limit):
            return entry.upper
        if entry.state.left == 0:
            return self._settle_past_cap(entry)
        if entry.active_limit == limit:
            position = quote(entry.state.position)
            raise InputError(f"guesses that cost nothing go round from {position}")
        self._nodes += 1
        self.memo.mark_searched(entry)
        self._check_deadline()
        if limit < 2 and self.objective == WORST and self.unit_costs and entry.moves is None:
            return self._search_last_guess(entry)
        outer_limit, entry.active_limit = entry.active_limit, limit
        try:
            return (yield from self._search_moves(entry, limit))
        finally:
            entry.active_limit = outer_limit

    def _search_last_guess(self, entry: MemoEntry) -> Value:
        """Most positions are met with one guess left, and their parts need no entries."""
        position = entry.state.position
        guesses = watch_items(self.rules.guesses(position), self._describe_progress())
        if any(map(partial(self.rules.ends_game, position), guesses)):
            entry.upper = 1
            return 1
        self.memo.tighten(entry, 2, INFINITY)
        return 2

    def _settle_past_cap(self, entry: MemoEntry) -> Value:
        """The position is lost, but a strategy must still be able to play on to the end."""
        can_end = self._endings.can_end(entry.state.position)
        entry.lower = entry.upper = entry.lower if can_end else INFINITY
        return entry.lower

    def _search_moves(self, entry: MemoEntry, limit: Value) -> Recursion[Value]:
        least: Value = INFINITY
        for move in self.list_moves(entry):
            allowed = min(limit, entry.upper)
            found: Value = self.bound_move(move)
            if found <= allowed and found < entry.upper:
                found = yield from self._search_move(move, allowed)
                if found <= allowed:
                    entry.upper = min(entry.upper, found)
                    if not self.objective.is_additive or found <= entry.lower:
                        return found
            least = min(least, found)
        entry.lower = max(entry.lower, min(least, entry.upper))
        return entry.lower

    def _search_move(self, move: MemoMove, limit: Value) -> Recursion[Value]:
        if self.objective.is_additive:
            return self._search_sum(move, limit)
        return self._search_largest(move, limit)

    def _search_largest(self, move: MemoMove, limit: Value) -> Recursion[Value]:
        worst: Value = 0
        for part in self._order_parts(move, limit - move.charge):
            found = yield self._search(part, limit - move.charge)
            worst = max(worst, found)
            if move.charge + worst > limit:
                break
        return move.charge + worst

    def _order_parts(self, move: MemoMove, limit: Value) -> Sequence[MemoEntry]:
        """Any part that fails will do, and a small one is quick to refute. So the smallest of those
        that look too large goes first. Otherwise the largest is the likeliest to fail."""
        if not self.unit_costs or limit > MAX_COUNTED:
            return move.parts
        room = self._most_parts ** int(limit)
        too_large = [part for part in move.parts if part.count > room]
        return [*reversed(too_large), *move.parts[len(too_large) :]]

    def _search_sum(self, move: MemoMove, limit: Value) -> Recursion[Value]:
        for part in reversed(move.parts):
            bound = self.bound_move(move)
            if bound > limit:
                return bound
            if part.lower < part.upper:
                yield self._search(part, part.lower + limit - bound)
        return self.bound_move(move)

    def _is_endless(self, entry: MemoEntry) -> bool:
        """An oracle that outlasts every position seen so far can go round among them for ever."""
        memo = self.memo
        if not self.objective.has_strict_cap:
            return False
        if entry.lower <= memo.largest_charge * memo.entries_made + memo.largest_given_bound:
            return False
        if self.objective == WORST:
            return True
        return find_value(self._worst_case_solver, entry.state) == INFINITY

    @cached_property
    def _worst_case_solver(self) -> "MemoSolver":
        return MemoSolver(replace(self.problem, objective=WORST), self.beam_width)

    def _make_moves(self, entry: MemoEntry, guesses: list[Guess]) -> list[MemoMove]:
        """Of guesses with the same charge and parts, only the first is kept."""
        position = entry.state.position
        distinct: dict[object, MemoMove] = {}
        for guess in guesses:
            move = self._make_move(entry, guess)
            if all(part.state.position != position for part in move.parts):
                distinct.setdefault((move.charge, move.parts), move)
        moves = sorted(distinct.values(), key=partial(self._rate_move, entry))
        return moves[: self.beam_width] if self.beam_width else moves

    def _make_move(self, entry: MemoEntry, guess: Guess) -> MemoMove:
        state = entry.state
        positions = self.rules.parts(state.position, guess).values()
        parts = [self.memo.look_up(state.after(position)) for position in positions]
        if self.objective.is_weighted and sum(part.weight for part in parts) != entry.weight:
            raise overlap_error(self.rules, state.position, guess)
        if self.objective.uses_costs:  # the entry has its weight at hand, which may be slow to find
            charge = entry.weight if self.unit_costs else entry.weight * self.rules.cost(guess)
        else:
            charge = self.problem.charge(state.position, guess)
        self.memo.largest_charge = max(self.memo.largest_charge, charge)
        self._most_parts = max(self._most_parts, len(parts))
        parts.sort(key=lambda part: -part.count)
        return MemoMove(guess, charge, tuple(parts))

    def _rate_move(self, entry: MemoEntry, move: MemoMove) -> tuple[float, int]:
        """Lower is better: the cost of each bit that the reply tells, then the parts' unevenness."""
        squares = sum(part.count**2 for part in move.parts)
        if self.unit_costs or not squares:
            return 0, squares
        bits = math.log2(entry.count * sum(part.count for part in move.parts)) - math.log2(squares)
        if bits <= 0:
            return math.inf, squares
        return float(self.rules.cost(move.guess)) / bits, squares

    def _check_deadline(self) -> None:
        check_deadline(self._describe_progress())

    def _describe_progress(self) -> str:
        return f"searching: {len(self.memo.entries):,} positions"
