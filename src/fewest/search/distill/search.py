"""Looks for ever fewer exceptions, and proves that no fewer will do."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

from fewest.greedy.exceptions import Exceptions
from fewest.model.game import Guess
from fewest.model.limits import MAX_ITEMS
from fewest.model.notation import index_by_label, read_guess
from fewest.model.problem import ANY_GUESS, Problem
from fewest.model.solver import Solver
from fewest.model.state import State
from fewest.model.tree import Tree
from fewest.search.distill.target import Place, Target, is_within
from fewest.search.distill.target_rules import TargetExceptions, TargetRules
from fewest.solvers.kernel.solver import KernelSolver
from fewest.solvers.memo.solver import MemoSolver
from fewest.solvers.planner.plan import NO_PLAN, Plan
from fewest.solvers.values import find_value, list_guesses_within, search_from
from fewest.util.deadline import check_deadline, stop_at
from fewest.util.errors import NoStrategyError
from fewest.util.numbers import INFINITY, Value
from fewest.util.recursion import Recursion, run_recursion

FIRST_TURN = 0.5  # seconds
TURN_GROWTH = 1.3
MAX_BEAM_WIDTH = 1 << 12
MIN_SHORTENING = 2.0  # seconds

# The guess to make at a place, or ANY_GUESS if the rule takes over there.
Pick: TypeAlias = Callable[[Place], Guess]


class Found(NamedTuple):
    plan: Plan = NO_PLAN
    exceptions: Value = INFINITY
    moves: Value = 0  # that lead to the exceptions, in all: the fewer, the easier to remember


class Counting(NamedTuple):
    """A solver that counts exceptions, and the state that it knows a place as."""

    solver: Solver
    get_state: Callable[[Place], State]


# Makes the exact solver for a width of 0, and for any other width one that finds no lower bound.
MakeCounting: TypeAlias = Callable[[int], Counting]


def count_in_kernel(target: Target, threads: int) -> MakeCounting:
    """For a table game whose target is a number of guesses."""
    solver = KernelSolver(replace(target.problem, objective=Exceptions(target.player)), threads)

    def get_state(place: Place) -> State:
        return State(place.state.position, int(place.allowance))

    return lambda width: Counting(solver.with_beam(width), get_state)


def count_in_memo(target: Target, solver: Solver) -> MakeCounting:
    """For any game and target. The solver says which guesses keep to the target."""

    def make(width: int) -> Counting:
        rules = TargetRules(target, solver, width or MAX_ITEMS)
        problem = Problem(rules, target.start, TargetExceptions(target.player))
        return Counting(MemoSolver(problem), State)

    return make


class ExceptionSearch:
    """`lower` and `best` hold at every moment."""

    def __init__(self, target: Target) -> None:
        self.target, self.problem = target, target.problem
        self.lower: Value = 0
        self.best = Found()

    def take_rule(self) -> None:
        """The rule alone, after any fixed first guess, if that is within the allowance."""
        found = self._follow(lambda place: ANY_GUESS)
        if is_within(found.plan, self.target.start.allowance):
            self.best, self.lower = found, found.exceptions

    def take_tree(self, tree: Tree) -> None:
        """Follows a strategy, except where the rule does as well."""
        rules, guesses = self.target.rules, {}
        places = {0: {self.target.start}}
        for index, node in enumerate(tree.nodes):
            for place in places.pop(index) if node.guess is not None else ():
                guesses[place] = guess = read_guess(rules, place.state.position, node.guess)
                parts = self.target.split(place, guess)
                for label, reply in index_by_label(
                    parts, rules.game.reply_label, "replies"
                ).items():
                    places.setdefault(node.replies[label], set()).add(parts[reply])
                check_deadline("comparing the strategy with the rule")
        self._take(guesses.__getitem__)

    def improve(self, make_counting: MakeCounting) -> None:
        """Refutations and ever wider beam searches take turns, until the bounds meet."""
        exact, beam = make_counting(0), make_counting(1)
        width, seconds, started = 1, FIRST_TURN, time.monotonic()
        while self.lower < self.best.exceptions:
            with stop_at(time.monotonic() + seconds, self._describe()):
                while self.lower < self.best.exceptions:
                    self.lower = min(self._search(exact, self.lower), self.best.exceptions)
            with stop_at(time.monotonic() + seconds, self._describe()):
                while self.lower < self.best.exceptions and width <= MAX_BEAM_WIDTH:
                    with suppress(NoStrategyError):  # a beam may not find its way again
                        self._search(beam, self.best.exceptions - 1)
                    width *= 2
                    beam = make_counting(width)
            seconds *= TURN_GROWTH
        now = time.monotonic()
        with stop_at(now + max(now - started, MIN_SHORTENING), "shortening the exceptions; "):
            self._take(partial(self._pick_early, exact))

    def _pick_early(self, counting: Counting, place: Place) -> Guess:
        """Makes an exception here if that costs none more in all, with the first guess that will do."""
        solver, state = counting.solver, counting.get_state(place)
        value = find_value(solver, state)
        if not value:
            return ANY_GUESS
        rules, position = self.target.rules, place.state.position
        own = self.target.player.find_guess(position)
        others = set(list_guesses_within(solver, state, value, MAX_ITEMS)) - {own}
        return next(filter(others.__contains__, rules.guesses(position))) if others else own

    def _search(self, counting: Counting, limit: Value) -> Value:
        solver, get_state = counting

        def pick(place: Place) -> Guess:
            value = find_value(solver, get_state(place))
            return solver.choose(get_state(place), value) if value else ANY_GUESS

        found = search_from(solver, get_state(self.target.start), self.problem.first, limit)
        if found <= limit:
            self._take(pick)
        return found

    def _take(self, pick: Pick) -> None:
        found = self._follow(pick)
        is_better = (found.exceptions, found.moves) <= (self.best.exceptions, self.best.moves)
        if found.plan is not NO_PLAN and is_better:
            self.best = found

    def _follow(self, pick: Pick) -> Found:
        builder = _Builder(self.target, pick)
        if self.problem.has_first:
            return run_recursion(builder.add_guess(self.target.start, self.problem.first))
        return run_recursion(builder.add(self.target.start))

    def _describe(self) -> str:
        return f"from {self.lower} to {self.best.exceptions} exceptions; "


class _Builder:
    def __init__(self, target: Target, pick: Pick) -> None:
        self._target, self._pick = target, pick
        self._is_additive = target.problem.objective.is_additive
        self._found: dict[Place, Found] = {}

    def add(self, place: Place) -> Recursion[Found]:
        if place in self._found:
            return self._found[place]
        by_rule = self._target.follow_rule(place.state)
        is_enough = is_within(by_rule, 0 if self._is_additive else place.allowance)
        guess = ANY_GUESS if is_enough else self._pick(place)
        found = Found(by_rule, 0)
        if guess is not ANY_GUESS:
            by_pick = yield from self.add_guess(place, guess)
            if not (self._is_additive and is_within(by_rule, by_pick.plan.value)):
                found = by_pick
        self._found[place] = found
        return found

    def add_guess(self, place: Place, guess: Guess) -> Recursion[Found]:
        target, plans = self._target, {}
        exceptions: Value = 0 if guess == target.player.find_guess(place.state.position) else 1
        moves: Value = 0
        for reply, part in target.split(place, guess).items():
            found = yield self.add(part)
            plans[reply] = found.plan
            exceptions += found.exceptions
            moves += found.moves + found.exceptions
        return Found(target.join(place.state, guess, plans), exceptions, moves)
