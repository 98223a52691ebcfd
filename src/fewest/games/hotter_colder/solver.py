"""The worst case of Hotter Colder: by search while that is in reach, and by a theorem past it."""

from functools import lru_cache

import numpy as np

from fewest.games.hotter_colder.bounds import (
    Interval,
    bound_by_counting,
    bound_by_theorem,
    compute_optimum,
)
from fewest.games.hotter_colder.constructions import CONSTRUCTIONS, find_next_guess, play_all
from fewest.games.hotter_colder.reach import Reach, write_claims
from fewest.model.objective import WORST
from fewest.model.problem import Problem, State
from fewest.model.solver import Analysis, Goal, ProofWriter, Solver
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Value
from fewest.util.resources import check_memory

MAX_SEARCHED_N = 4000  # a level takes 2 n² bytes
MAX_AVERAGED_N = 100
MAX_PLAYED_OUT = 20_000  # candidates
MAX_CALLS = 10**4  # against an endless game
THEOREM = "the Hotter Colder theorem"
RESTS_ON_THEOREM = (
    f"this rests on {THEOREM}: from k = 5 on, k guesses settle at most 3 * 2^(k-2) - 1 numbers, "
    "and the strategy `best` settles that many"
)

_get_reach = lru_cache(maxsize=1)(Reach)  # a game is often solved again after each move


def make_interval_solver(problem: Problem, n: int) -> Solver | None:
    if problem.objective != WORST:
        if n > MAX_AVERAGED_N:
            raise TooLargeError(
                f"too large: the objective {problem.objective.name!r} has about n³/2 positions to "
                f"search, and the limit is n={MAX_AVERAGED_N}; `fewest score` shows how a strategy "
                "does for any n"
            )
        return None
    if n > MAX_SEARCHED_N:
        raise TooLargeError(
            f"too large: this needs a search, and the limit for that is n={MAX_SEARCHED_N:,}; "
            f"plain `fewest solve` gives the optimum for any n, by {THEOREM}"
        )
    check_memory(2 * n * n * (n.bit_length() + 6), f"the search for n={n:,}")
    return IntervalSolver(problem, n)


class IntervalSolver(Solver):
    def __init__(self, problem: Problem, n: int) -> None:
        self.problem, self.reach = problem, _get_reach(n)

    @property
    def nodes(self) -> int:
        return (len(self.reach.levels) - 1) * self.reach.n**2

    def search(self, state: State, limit: Value) -> Value:
        value = self.reach.count_calls(state.position)
        return value if value <= state.left else INFINITY

    def choose(self, state: State, limit: Value) -> int:
        return self.reach.choose_guess(state.position, self.reach.count_calls(state.position))

    def prove(self, goals: list[Goal], write: ProofWriter) -> None:
        for goal in goals:  # the worst case has one
            write_claims(self.reach, goal.state.position, write)


def bound_beyond_search(problem: Problem, n: int) -> Analysis | None:
    """The theorem below, and a construction above. They meet at the start of every game."""
    if problem.objective != WORST or n <= MAX_SEARCHED_N:
        return None
    position, left = problem.state
    if problem.rules.has_ended(position):
        return Analysis(0, 0, remark=f"{_describe_limit()}: the secret is known")
    lower, source = _bound_below(problem, n)
    if lower > left:
        raise problem.no_strategy_error()
    guess = problem.first
    if not problem.has_first:
        guess = find_next_guess(CONSTRUCTIONS["best"], n, position, len(problem.moves))
    upper, method = _bound_by_construction(problem, n, guess)
    if not problem.moves and lower == upper:
        return Analysis(lower, upper, guess, RESTS_ON_THEOREM)
    remark = f"{_describe_limit()}: the lower bound is by {source}"
    if upper > left:
        return Analysis(lower, remark=remark)
    return Analysis(lower, upper, guess, f"{remark}, and the upper by {method}")


def _bound_below(problem: Problem, n: int) -> tuple[int, str]:
    """The calls that are needed from here, and what shows it."""
    spent, ahead = 0, [problem.position]
    if problem.has_first:
        spent, ahead = 1, list(problem.rules.parts(problem.position, problem.first).values())
    calls = max(bound_by_theorem(n, position) for position in ahead)
    is_evident = calls == max(map(bound_by_counting, ahead))
    return spent + calls, "counting" if is_evident else THEOREM


def _describe_limit() -> str:
    return f"exact values are searched only up to n={MAX_SEARCHED_N:,}"


def _bound_by_construction(problem: Problem, n: int, guess: int) -> tuple[int, str]:
    """The calls that are enough from here, starting with `guess`, and whose they are."""
    position, made = problem.position, len(problem.moves)
    parts = problem.rules.parts(position, guess).values()
    if problem.rules.count(position) <= MAX_PLAYED_OUT:
        return 1 + max(_play_out(n, part, made + 1) for part in parts), "the strategy `best`"
    guesses = [*((move.before, move.guess) for move in problem.moves), (position, guess)]
    if all(
        each == find_next_guess(CONSTRUCTIONS["best"], n, before, calls)
        for calls, (before, each) in enumerate(guesses)
    ):
        return compute_optimum(n) - made, "the strategy `best`"
    return 1 + max(2 * bound_by_counting(part) for part in parts), "playing on as `ternary` does"


def _play_out(n: int, position: Interval, made: int) -> int:
    low, high, _ = position
    secrets = np.arange(low, high + 1)
    sizes = np.full_like(secrets, n)
    calls, _ = play_all(CONSTRUCTIONS["best"], sizes, secrets, MAX_CALLS, position, made)
    return int(calls.max())
