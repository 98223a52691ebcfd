"""Solves games with overlaps on the C++ kernel.

Divided weights are fractions, and the kernel rounds them down when they outgrow its whole numbers.
Its value is then a lower bound, a hair below the truth, and `_settle` closes the gap exactly.
"""

import copy
import math

from fewest.model.game import Guess, Position
from fewest.model.objective import WORST
from fewest.model.position_rules import OverlapRules
from fewest.model.problem import Problem
from fewest.model.solver import Goal, ProofWriter
from fewest.model.state import NO_CAP, State
from fewest.solvers.base import UNKNOWN, Bounds, Divisible, GuessList
from fewest.solvers.kernel import _core
from fewest.solvers.memo.prover import MemoProver
from fewest.solvers.overlaps.migration import take_memo
from fewest.solvers.overlaps.prover import SetProver
from fewest.solvers.overlaps.sheet import MAX_PATH_COST, Kernel, scale_costs
from fewest.util.deadline import check_deadline
from fewest.util.errors import NoStrategyError
from fewest.util.numbers import INFINITY, Value
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.resources import limit_threads

MAGIC = b"overlaps"  # begins a dumped cache
CACHE_BYTES_PER_DUMPED_RECORD = 128
MAX_PERFECTED = 64  # candidates


def suits_overlap_solver(problem: Problem) -> bool:
    rules = problem.rules
    if not isinstance(rules, OverlapRules):
        return False
    _, path_cost = scale_costs(rules.overlaps)
    return path_cost <= (MAX_PATH_COST if problem.objective.is_weighted else MAX_PATH_COST << 26)


class OverlapSolver(Divisible):
    def __init__(self, problem: Problem, threads: int = 1) -> None:
        assert isinstance(problem.rules, OverlapRules)
        self.problem, self.rules, self.objective = problem, problem.rules, problem.objective
        self.unit_costs = self.rules.unit_costs or not self.objective.uses_costs
        self.kernel = Kernel(
            self.rules.overlaps, self.objective, limit_threads(threads), unit_costs=self.unit_costs
        )
        self._settled: dict[State, tuple[Value, Guess]] = {}

    @property
    def nodes(self) -> int:
        return self.kernel.engine.nodes

    def search(self, state: State, limit: Value) -> Value:
        found = self._bound(state, limit)
        if found > limit or found == INFINITY or not self.kernel.has_rounded:
            return found
        if not self.beam_width:
            return run_recursion(self._settle(state))
        try:
            return run_recursion(self._replay(state, {}))
        except NoStrategyError:  # under a cap, a beam may lose its way
            return INFINITY

    def _bound(self, state: State, limit: Value) -> Value:
        """`search`, but for rounding."""
        if self.rules.has_ended(state.position):
            return 0
        if state.left <= 0:
            return self.problem.forfeit(state.position)
        if limit < 0:
            return 0
        ceiling = self._get_ceiling(state)
        budget = self.kernel.to_budget(min(limit, ceiling))
        found, _ = self.kernel.search(self._make_query(state), budget)
        return INFINITY if found > ceiling else self.kernel.to_value(found)

    def choose(self, state: State, limit: Value) -> Guess:
        if not self.beam_width and self.kernel.has_rounded:
            run_recursion(self._settle(state))
            _, guess = self._settled[state]
            return guess
        return self._choose_in_kernel(state, limit)

    def _choose_in_kernel(self, state: State, limit: Value) -> Guess:
        position, query, ceiling = state.position, self._make_query(state), self._get_ceiling(state)
        if self.beam_width and self.objective.is_additive:
            limit = INFINITY
        # The first guess in a fixed order can cost far more to find than the optimum did.
        may_recall = self.beam_width > 0 or self.rules.count(position) > MAX_PERFECTED
        for allowed in (min(limit, ceiling), ceiling):  # a beam may not find its way again
            budget = self.kernel.to_budget(allowed)
            guess = self.kernel.choose(position, query, budget, may_recall=may_recall)
            if guess is not NotImplemented:
                return guess
        raise self.problem.no_strategy_error()

    def _settle(self, state: State) -> Recursion[Value]:
        """The exact value. Only a guess that ties with the kernel's choice can beat it."""
        if state in self._settled:
            return self._settled[state][0]
        floor = self._bound(state, INFINITY)
        if floor == INFINITY or state.left <= 0 or self.rules.has_ended(state.position):
            return floor
        check_deadline(f"making the total exact: {len(self._settled):,} positions")
        best_guess = self._choose_in_kernel(state, floor)
        best = yield from self._settle_after(state, best_guess, INFINITY)
        for guess in self.rules.guesses(state.position):
            if best == floor:
                break
            value = yield from self._settle_after(state, guess, best)
            if value < best:
                best, best_guess = value, guess
        self._settled[state] = best, best_guess
        return best

    def _settle_after(self, state: State, guess: Guess, to_beat: Value) -> Recursion[Value]:
        """The exact value after the guess, or else a lower bound that does not beat `to_beat`."""
        parts = sorted(self.rules.parts(state.position, guess).values(), key=self.rules.count)
        if state.position in parts:
            return INFINITY
        charge, states = self.problem.charge(state.position, guess), list(map(state.after, parts))
        bounds = [self._bound(each, 0) for each in states]
        for is_exact in (False, True):
            for index, each in enumerate(states):
                total = charge + sum(bounds)
                if total >= to_beat:
                    return total
                if is_exact:
                    bounds[index] = yield self._settle(each)
                else:
                    bounds[index] = self._bound(each, to_beat - total + bounds[index])
        return charge + sum(bounds)

    def _replay(self, state: State, known: dict[State, Value]) -> Recursion[Value]:
        """Just what the beam's strategy costs."""
        if self.rules.has_ended(state.position):
            return 0
        if state.left <= 0:
            return self.problem.forfeit(state.position)
        if state not in known:
            check_deadline(f"adding up the strategy: {len(known):,} positions")
            guess = self.choose(state, INFINITY)
            total: Value = self.problem.charge(state.position, guess)
            for part in self.rules.parts(state.position, guess).values():
                total += yield self._replay(state.after(part), known)
            known[state] = total
        return known[state]

    def is_worth_perfecting(self, position: Position) -> bool:
        if self.beam_width:
            return False
        return self.objective.is_additive or self.rules.count(position) <= MAX_PERFECTED

    def prove(self, goals: list[Goal], write: ProofWriter) -> None:
        prover = (SetProver if self.objective == WORST else MemoProver)(self, write)
        for goal in goals:
            run_recursion(prover.prove(goal))

    def fingerprint(self) -> int:
        return 0  # only built-in games have overlaps, and a file's header says all about those

    def dump(self, max_records: int) -> bytes:
        room = self.kernel.cache_bytes // CACHE_BYTES_PER_DUMPED_RECORD
        return MAGIC + self.kernel.engine.dump(min(max_records, room))

    def load(self, dumped: bytes) -> None:
        if dumped.startswith(MAGIC):
            self.kernel.engine.load(dumped.removeprefix(MAGIC))
        elif dumped:
            take_memo(self, dumped)

    def start_journal(self) -> None:
        self.kernel.engine.start_journal()

    def dump_changes(self, max_records: int) -> bytes:
        return MAGIC + self.kernel.engine.dump_changes(max_records)

    def with_beam(self, width: int) -> "OverlapSolver":
        """It shares this solver's engine, whose cache keeps each width's failures apart."""
        other = copy.copy(self)
        other.beam_width = width
        return other

    def list_guesses(self, state: State, limit: Value) -> GuessList | None:
        if self.beam_width:  # a beam is not worth sharing out
            return None
        position, count = state.position, self.rules.count
        rated: list[tuple[int, int, Guess, Value]] = []
        for guess in self.rules.guesses(position):
            parts = self.rules.parts(position, guess).values()
            if position not in parts:
                rest = self.objective.combine(self._bound(state.after(part), 0) for part in parts)
                bound = self.problem.charge(position, guess) + rest
                rated.append((sum(count(part) ** 3 for part in parts), len(rated), guess, bound))
        return GuessList([(guess, bound) for _, _, guess, bound in sorted(rated)], INFINITY)

    def learn(self, state: State, bounds: Bounds = UNKNOWN) -> Bounds:
        if state.left <= 0 or self.rules.has_ended(state.position):
            value = self._bound(state, INFINITY)
            return Bounds(value, value)
        kernel, ceiling = self.kernel, self._get_ceiling(state)
        # Where the cap is not in the key, "no strategy" only means "more than the cap".
        lower, upper = map(self._round_down, (min(bounds.lower, ceiling + 1), bounds.upper))
        lower, upper = kernel.engine.learn(self._make_query(state), lower, upper)
        least, most = (INFINITY if v > ceiling else v for v in map(kernel.to_value, (lower, upper)))
        if self.objective.is_additive and (lower < upper or kernel.has_rounded):
            most = INFINITY  # only a beam could write that strategy out
        return Bounds(max(least, bounds.lower), min(most, bounds.upper))

    def _round_down(self, value: Value) -> int:
        if value == INFINITY:
            return _core.NEVER
        scaled = value * self.kernel.scale
        if self.objective.is_weighted and scaled != math.floor(scaled):
            self.kernel.is_approximate = True
        return math.floor(scaled)

    def below(self, value: Value) -> Value:
        return value if self.objective.is_weighted else value - self.kernel.to_value(1)

    @property
    def _value_counts_guesses(self) -> bool:
        """If so, the cap bounds the value itself, and the kernel need not know the cap."""
        return self.unit_costs and self.objective == WORST

    def _get_ceiling(self, state: State) -> Value:
        return state.left if self._value_counts_guesses else INFINITY

    def _make_query(self, state: State) -> _core.SheetQuery:
        left = NO_CAP if self._value_counts_guesses else state.left
        return self.kernel.make_query(state.position, left, self.beam_width)
