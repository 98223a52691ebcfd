"""One warm solver for a whole game. Sampling, reviews, hints, the adversary and the judge ask it."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from fewest.model import solver as values
from fewest.model.bounds import limit_to_proved
from fewest.model.game import Guess, Position, Reply
from fewest.model.limits import MAX_SOLVED
from fewest.model.objective import Objective
from fewest.model.problem import Problem, State
from fewest.model.solver import Analysis, OwnMethods, Solver
from fewest.model.variants.rules import VariantRules
from fewest.search.planner import make_scout
from fewest.search.rating import Sighting
from fewest.search.result import GuessGroup, make_ranking
from fewest.search.solvers import analyse_without_search, make_solver, measure_problem
from fewest.search.steps import Search
from fewest.util.deadline import get_seconds_left, stop_at
from fewest.util.errors import TooLargeError
from fewest.util.numbers import Value
from fewest.util.resources import count_threads
from fewest.util.wording import format_count, quote

T = TypeVar("T")
PLANNING_SECONDS_PER_CANDIDATE = 10e-6  # for a table game's first strategy, on a fast machine
VARIANT_SECONDS_PER_CANDIDATE = 100e-6
MIN_GLANCE_SECONDS = 0.03


class Analyst:
    """Any question may raise TooLargeError, and stops at the deadline of a `stop_at` around it."""

    def __init__(self, problem: Problem, threads: int | None) -> None:
        self.rules, self.objective = problem.rules, problem.objective
        if self.objective.is_weighted:  # it may be asked about any position
            self.rules.expect_totals(self.rules.start())
        self._threads = count_threads(threads)
        self._solver: Solver | None = None
        self._others: dict[Objective, Analyst] = {}

    def with_objective(self, objective: Objective) -> "Analyst":
        """An analyst of the same game, with a solver of its own."""
        if objective == self.objective:
            return self
        if objective not in self._others:
            problem = Problem(self.rules, self.rules.start(), objective)
            self._others[objective] = Analyst(problem, self._threads)
        return self._others[objective]

    def rank(self, state: State, count: int) -> list[GuessGroup]:
        return make_ranking(self.open_solver(state.position), state, count)

    def open_solver(self, position: Position) -> Solver:
        """The first position asked about decides how much is tabulated. Later ones reuse that."""
        if self._solver and self._has_solver_for(position):
            return self._solver
        problem = Problem(self.rules, position, self.objective)
        size = measure_problem(problem)
        if not size.opens_promptly and size.seconds_to_open > 2 * get_seconds_left():
            raise TooLargeError("there is no time to tabulate the replies")
        self._solver = None  # so that its memory is free for the next
        self._solver = make_solver(problem, self._threads)
        return self._solver

    def find_value(self, state: State) -> Value:
        """What best play costs."""
        if self.rules.has_ended(state.position):
            return 0
        return values.find_value(self.open_solver(state.position), state)

    def find_value_after(self, state: State, guess: Guess) -> Value:
        """What best play costs if it starts with `guess`, which counts even if the game has ended."""
        return values.find_value_after(self.open_solver(state.position), state, guess)

    def bound_after(self, state: State, guess: Guess, limit: Value) -> Value:
        """Quicker than the value, and within `limit` exactly when the value is."""
        return self.open_solver(state.position).search_after(state, guess, limit)

    def choose(self, state: State, value: Value) -> Guess:
        """A best guess at a state that has this value."""
        return self.open_solver(state.position).choose(state, value)

    def find_worst_replies(self, state: State, guess: Guess) -> list[Reply]:
        """The replies after which the worst case is highest."""
        return values.find_worst_replies(self.open_solver(state.position), state, guess)

    def can_plan(self, problem: Problem, seconds: float) -> bool:
        """Whether a whole strategy may be found in so much time."""
        count = self.rules.count(problem.position)
        if isinstance(self.rules, VariantRules):
            return count <= MAX_SOLVED and count * VARIANT_SECONDS_PER_CANDIDATE <= max(
                seconds, 0.1
            )
        if not measure_problem(problem).is_table:
            return True
        return count <= MAX_SOLVED and count * PLANNING_SECONDS_PER_CANDIDATE <= max(seconds, 0.1)

    def analyse(self, problem: Problem, deadline: float) -> Analysis:
        """The bounds and the best guess that can be found in time. It may raise NoStrategyError."""
        known = analyse_without_search(problem)
        if known:
            return known
        if not self.can_plan(problem, deadline - time.monotonic()):
            return Analysis()
        open_solver = partial(self.open_solver, problem.position)
        anytime = Search(problem, self._threads, wants_tree=False, open_solver=open_solver)
        if self._has_solver_for(problem.position):
            anytime.open()
        with suppress(TooLargeError):
            anytime.run(deadline)
        return Analysis(limit_to_proved(problem, anytime.lower), anytime.upper, anytime.guess)

    def _has_solver_for(self, position: Position) -> bool:
        solver = self._solver
        return solver is not None and self.rules.can_search_from(solver.problem.position, position)


def attempt(deadline: float, work: Callable[[], T]) -> T | None:
    """None if the work is not done by the deadline, or its position is too large to search."""
    with suppress(TooLargeError), stop_at(deadline):
        return work()
    return None


class Glance(NamedTuple):
    """A guess that is judged by its parts alone, for when there is no time for a strategy."""

    guess: Guess
    basis: str  # how far it looked


def glance(problem: Problem, seconds: float) -> Glance:
    """It takes about so many seconds, and is never cut short: advice is always evaluated."""
    game = problem.game
    if isinstance(game, OwnMethods) and game.strategy_names and not problem.rules.must_guess_secret:
        name = game.strategy_names[-1]
        guess = game.make_player(name).suggest(problem.played)
        return Glance(guess, f"It follows the strategy {quote(name)}.")
    sighting = make_scout(problem).advise(problem.state, max(seconds, MIN_GLANCE_SECONDS))
    if not sighting.guesses:
        raise problem.no_strategy_error()
    return Glance(
        sighting.guesses[0], _describe_sighting(sighting, problem.rules.count(problem.position))
    )


def _describe_sighting(sighting: Sighting, candidates: int) -> str:
    if sighting.by_symmetry:
        guesses = "every guess, up to symmetry,"
    elif sighting.tried == sighting.legal:
        guesses = "every guess"
    elif sighting.legal is None:
        guesses = f"{sighting.tried:,} of the guesses"
    else:
        guesses = f"{sighting.tried:,} of the {format_count(sighting.legal)} guesses"
    if sighting.sampled is None:
        against = "every candidate"
    else:
        against = f"a sample of {sighting.sampled:,} of the {candidates:,} candidates"
    return f"It looked one guess ahead, and tried {guesses} on {against}."
