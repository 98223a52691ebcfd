"""Solves games in which a secret may fit several replies, on the C++ kernel.

Divided weights are fractions, and the kernel rounds them down when they outgrow its whole numbers.
Its value is then a lower bound, a hair below the truth, and `_settle` closes the gap exactly.
"""

import math
import operator
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, cast

from fewest.model.game import Guess, Position
from fewest.model.greedy import EXPECTED_SIZE, rate_guess
from fewest.model.overlaps import Overlaps
from fewest.model.problem import NO_CAP, Problem, State
from fewest.model.solver import (
    UNKNOWN,
    Bounds,
    Goal,
    GuessList,
    ProofWriter,
    Solver,
    find_value_after,
)
from fewest.search import _core
from fewest.search.engine import MIN_CACHE_BYTES, CompiledSolver
from fewest.search.graph import Records
from fewest.search.provers import MoveProver, SetProver, Unrefuted
from fewest.util.deadline import check_deadline, stop_at
from fewest.util.errors import NoStrategyError, TooLargeError
from fewest.util.numbers import INFINITY, Exact, Value
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.resources import find_usable_memory, limit_threads

MAX_VALUE = 1 << 58
MAX_PATH_COST = 1 << 31  # so that weights keep their precision
POLISHING_BITS = 16  # of room, for doubts and the price of steps
MAX_DEPTH = 2000  # as in cpp/overlaps/context.hpp
MAX_CACHE_BYTES = 1 << 29
# A row's weight is divided by the numbers of replies that it fits. These are the likeliest
# factors of their product, in order.
FACTORS = (2, 3, 2, 2, 3, 5, 2, 2, 3, 7, 2, 5, 3, 2) * 5


def _scale_costs(game: Overlaps) -> tuple[int, int]:
    """What makes every cost whole, and the most that one path can cost in those units."""
    prices = {question.test: question.cost for question in game.questions}
    costs = (
        prices | {due: cost for each in game.questions for due, cost in each.list_dues().items()}
    ).values()
    scale = math.lcm(*(cost.denominator for cost in costs))
    return scale, int(sum(costs) * scale)


MAGIC = b"overlaps"  # begins a dumped cache
MAX_PERFECTED = 64  # candidates


class Polishing(NamedTuple):
    """As cpp/overlaps/sheet.hpp describes it."""

    step_charge: Exact
    doubts: Mapping[int, float]  # by test; none is below 1


def suits_overlap_solver(problem: Problem) -> bool:
    rules = problem.rules
    if not rules.overlaps or problem.objective.name not in _core.Objective.__members__:
        return False
    _, path_cost = _scale_costs(rules.overlaps)
    return path_cost <= (MAX_PATH_COST if problem.objective.is_weighted else MAX_PATH_COST << 26)


class OverlapSolver(CompiledSolver):
    engine: _core.SheetEngine

    def __init__(
        self,
        problem: Problem,
        threads: int = 1,
        polishing: Polishing | None = None,
        *,
        without: Collection[str] = (),
    ) -> None:
        """`without` names rules to switch off."""
        assert problem.rules.overlaps
        self.problem, self.rules, self.objective = problem, problem.rules, problem.objective
        self.game = game = problem.rules.overlaps
        self.unit_costs = self.rules.unit_costs or not self.objective.uses_costs
        self._settled: dict[State, tuple[Value, Guess]] = {}
        self._set_bytes = -(-len(game.targets) // 64) * 8
        self.cost_scale, path_cost = (1, MAX_DEPTH) if self.unit_costs else _scale_costs(game)
        self.scale = self.cost_scale
        self._rounded: set[str] = set()  # what was rounded down on its way in; beams share this
        sheet = _core.Sheet()
        sheet.targets, sheet.ends_by_pairs = list(game.targets), game.ends_by_pairs
        sheet.objective = _core.Objective[self.objective.name]
        sheet.unit_costs = self.unit_costs
        sheet.uses_isolation = "isolation" not in without
        sheet.uses_shares = "shares" not in without
        if self.objective.is_weighted:
            sheet.weights = self._scale_weights(
                MAX_VALUE // max(path_cost, 1) >> POLISHING_BITS * bool(polishing)
            )
        if polishing:
            sheet.is_polishing = True
            sheet.step_charge = max(int(polishing.step_charge * self.scale), 1)
        self._add_questions(sheet, polishing.doubts if polishing else {})
        self.cache_bytes = min(max(find_usable_memory() // 4, MIN_CACHE_BYTES), MAX_CACHE_BYTES)
        self.engine = _core.SheetEngine(sheet, self.cache_bytes, limit_threads(threads))

    def _scale_weights(self, room: int) -> list[int]:
        weights = self.game.row_weights
        total = sum(weights) or 1
        scale: Exact = math.lcm(*(weight.denominator for weight in weights))
        if scale * total > room:
            scale = Fraction(room) / total
            self._rounded.add("weights")
        for factor in FACTORS:
            if scale * factor * total <= room:
                scale *= factor
        self.scale *= scale
        return [math.floor(weight * scale) for weight in weights]

    def _add_questions(self, sheet: _core.Sheet, doubts: Mapping[int, float]) -> None:
        for question in self.game.questions:
            ranges = question.ranges
            sheet.add_question(
                question.test,
                1 if self.unit_costs else int(question.cost * self.cost_scale),
                question.is_whole,
                self._encode(question.blocked) if question.blocked else b"",
                list(map(self._encode, question.leads)),
                ranges.lows.tolist() if ranges else [],
                ranges.highs.tolist() if ranges else [],
                _core.NONE if self.unit_costs or question.setup is None else question.setup,
                int(question.setup_cost * self.cost_scale),
                doubts.get(question.test, 1),
            )

    def _encode(self, secrets: int) -> bytes:
        return secrets.to_bytes(self._set_bytes, "little")

    @property
    def has_rounded(self) -> bool:
        """If so, the engine's values may be a little too low."""
        return bool(self._rounded) or self.engine.has_rounded

    def search(self, state: State, limit: Value) -> Value:
        found = self._bound(state, limit)
        if found > limit or found == INFINITY or not self.has_rounded:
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
        budget = self.to_budget(min(limit, ceiling))
        found, _ = self.ask_engine(self._make_query(state), budget)
        return self.to_value(found, ceiling)

    def choose(self, state: State, limit: Value) -> Guess:
        if not self.beam_width and self.has_rounded:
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
            budget = self.to_budget(allowed)
            guess = self.pick(position, query, budget, may_recall=may_recall)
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
        is_sum = self.objective.is_additive
        prover = MoveProver(self, write, self._isolate) if is_sum else SetProver(self, write)
        for goal in goals:
            run_recursion(prover.prove(goal))

    def _isolate(self, state: State, value: Value) -> Unrefuted:
        guesses = self.rules.guesses(state.position)
        target = _core.NEVER if value == INFINITY else math.ceil(value * self.scale)
        moves = list(map(self.game.locate, guesses))
        by_guess = self.engine.isolate_parts(self._make_query(state), moves, target)
        return [
            (guess, list(map(self.to_value, bounds)))
            for guess, bounds in zip(guesses, by_guess, strict=True)
            if bounds is not None
        ]

    def dump(self, max_records: int) -> bytes:
        return MAGIC + super().dump(max_records)

    def load(self, dumped: bytes) -> None:
        if dumped.startswith(MAGIC):
            self.engine.load(dumped.removeprefix(MAGIC))
        elif dumped:
            _take_memo(self, dumped)

    def dump_changes(self, max_records: int) -> bytes:
        return MAGIC + super().dump_changes(max_records)

    def list_guesses(self, state: State, limit: Value) -> GuessList | None:
        if self.beam_width:  # a beam is not worth sharing out
            return None
        position, rated = state.position, []
        for guess in self.rules.guesses(position):
            parts = self.rules.parts(position, guess).values()
            if position not in parts:
                rest = self.objective.combine(self._bound(state.after(part), 0) for part in parts)
                rating = rate_guess(self.problem, EXPECTED_SIZE, position, guess, parts)
                rated.append((rating, guess, self.problem.charge(position, guess) + rest))
        rated.sort(key=operator.itemgetter(0))
        return GuessList([(guess, bound) for _, guess, bound in rated], INFINITY)

    def learn(self, state: State, bounds: Bounds = UNKNOWN) -> Bounds:
        if state.left <= 0 or self.rules.has_ended(state.position):
            value = self._bound(state, INFINITY)
            return Bounds(value, value)
        ceiling = self._get_ceiling(state)
        # Where the cap is not in the key, "no strategy" only means "more than the cap".
        lower, upper = map(self._round_down, (min(bounds.lower, ceiling + 1), bounds.upper))
        lower, upper = self.engine.learn(self._make_query(state), lower, upper)
        least, most = self.to_value(lower, ceiling), self.to_value(upper, ceiling)
        if self.objective.is_additive and (lower < upper or self.has_rounded):
            most = INFINITY  # only a beam could write that strategy out
        return Bounds(max(least, bounds.lower), min(most, bounds.upper))

    def _round_down(self, value: Value) -> int:
        if value == INFINITY:
            return _core.NEVER
        scaled = value * self.scale
        if self.objective.is_weighted and scaled != math.floor(scaled):
            self._rounded.add("bounds")
        return math.floor(scaled)

    def below(self, value: Value) -> Value:
        return value if self.objective.is_weighted else super().below(value)

    def _get_ceiling(self, state: State) -> Value:
        return state.left if self.value_counts_guesses else INFINITY

    def _make_query(self, state: State) -> _core.SheetQuery:
        return self.make_query(state.position, NO_CAP if self.value_counts_guesses else state.left)

    def make_query(self, position: Position, left: Value) -> _core.SheetQuery:
        asked, paid, halvings = self.game.get_history(position)
        return _core.SheetQuery(
            self._encode(self.game.get_candidates(position)),
            asked,
            [] if self.unit_costs else paid,
            list(map(self._encode, halvings)),
            int(min(left, _core.NEVER)),
            self.beam_width,
        )

    def ask_engine(self, query: _core.SheetQuery, budget: int) -> tuple[int, bool]:
        """The value or a bound, and whether that is proved."""
        with _limiting_depth():
            return self.engine.search(query, budget, self.watch)

    def suggest(self, position: Position) -> Guess:
        """A greedy guess, or NotImplemented if the game has ended."""
        number, gap = self.engine.suggest(self.make_query(position, NO_CAP))
        return (
            NotImplemented if number == _core.NONE else self.game.make_guess(position, number, gap)
        )

    def pick(
        self, position: Position, query: _core.SheetQuery, budget: int, *, may_recall: bool
    ) -> Guess:
        """NotImplemented if the engine finds no guess that keeps below the budget."""
        with _limiting_depth():
            number, gap = self.engine.choose(query, budget, may_recall, self.watch)
        return (
            NotImplemented if number == _core.NONE else self.game.make_guess(position, number, gap)
        )


MAX_TAKEN = 2000  # positions; the kernel finds the bounds of deeper ones sooner than they are read


@contextmanager
def _limiting_depth() -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise TooLargeError(f"a path would have over {MAX_DEPTH:,} steps") from None


def _take_memo(solver: Solver, dumped: bytes) -> None:
    """Up to version 3, a checkpoint has the memo of the search in Python.

    The memo knows its positions only by digests, so they are met again from the start.
    """
    problem, memo = solver.problem, Records()
    memo.load(dumped)
    waiting, seen = deque([problem.state]), {problem.state}
    for _ in range(MAX_TAKEN):
        if not waiting:
            return
        check_deadline("reading the checkpoint")
        state = waiting.popleft()
        solver.learn(state, memo.find(state))
        if problem.rules.has_ended(state.position):
            continue
        for guess in problem.rules.guesses(state.position):
            parts = problem.rules.parts(state.position, guess).values()
            unseen = set(map(state.after, parts)) - seen
            waiting += (each for each in unseen if memo.find(each) != UNKNOWN)
            seen |= unseen


def choose_opening(
    problem: Problem, test: str, open_solver: Callable[[], Solver], deadline: float
) -> Problem:
    """For a first test that can be asked in several ways: the best found in a third of the time."""
    ways = cast("Overlaps", problem.game).list_ways(problem.position, test)
    if len(ways) < 2 or problem.state.left <= 0:
        return problem
    solver, state, best, now = open_solver(), problem.state, ways[len(ways) // 2], time.monotonic()
    with stop_at(now + (deadline - now) / 3, f"choosing how to ask {test}; "):
        for search in (solver.with_beam(1), solver):
            least = find_value_after(search, state, best)
            for way in ways:
                limit = search.below(least)
                if least == INFINITY or search.search_after(state, way, limit) <= limit:
                    value = find_value_after(search, state, way)
                    if value < least:
                        best, least = way, value
    return replace(problem, first=best)
