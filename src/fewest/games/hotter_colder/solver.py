"""The worst case of Hotter Colder: by search while that is in reach, and by bounds past it."""

from functools import lru_cache

import numpy as np

from fewest.core.objective import WORST
from fewest.core.problem import Problem
from fewest.core.solver import Analysis, Goal, ProofWriter, Solver
from fewest.core.state import State
from fewest.games.hotter_colder.claims import write_claims
from fewest.games.hotter_colder.constructions import CONSTRUCTIONS, count_calls_of_best
from fewest.games.hotter_colder.interval import Interval
from fewest.games.hotter_colder.playing import find_next_guess, play_all
from fewest.games.hotter_colder.reach import Reach
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Value
from fewest.util.resources import check_memory

MAX_SEARCHED_N = 4000  # a level takes 2 n² bytes
MAX_AVERAGED_N = 100
MAX_PLAYED_OUT = 20_000  # candidates
MAX_CALLS = 10**4  # against an endless game

_get_reach = lru_cache(maxsize=1)(Reach)  # a game is often solved again after each move


def make_interval_solver(problem: Problem, n: int) -> Solver | None:
    if problem.objective != WORST:
        if n > MAX_AVERAGED_N:
            raise TooLargeError(
                f"too large: the average has about n³/2 positions to search, and the limit is "
                f"n={MAX_AVERAGED_N}; `fewest score` gives a strategy's average for any n"
            )
        return None
    if n > MAX_SEARCHED_N:
        raise TooLargeError(_describe_limit())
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
    """The counting bound below, and a construction above."""
    if problem.objective != WORST or n <= MAX_SEARCHED_N:
        return None
    position, left = problem.state
    if problem.rules.has_ended(position):
        return Analysis(0, 0, remark=f"{_describe_limit()}: the secret is known")
    guess = problem.first
    if problem.has_first:
        lower = 1 + max(map(_count_calls, problem.rules.parts(position, guess).values()))
    else:
        lower = _count_calls(position)
        guess = find_next_guess(CONSTRUCTIONS["best"], n, position, len(problem.moves))
    if lower > left:
        raise problem.no_strategy_error()
    upper, method = _bound_by_construction(problem, n, guess)
    remark = f"{_describe_limit()}: the lower bound is by counting"
    if upper > left:
        return Analysis(lower, remark=remark)
    return Analysis(lower, upper, guess, f"{remark}, and the upper by {method}")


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
        return count_calls_of_best(n) - made, "the strategy `best`"
    return 1 + max(2 * _count_calls(part) for part in parts), "playing on as `ternary` does"


def _count_calls(position: Interval) -> int:
    """Only one candidate can reply 'same', so k calls that compare settle 2^(k+1) - 1 at most."""
    low, high, last = position
    comparing = (high - low + 1).bit_length() - 1
    needs_opening_call = last == 0 and low < high
    return comparing + 1 if needs_opening_call else comparing


def _play_out(n: int, position: Interval, made: int) -> int:
    low, high, _ = position
    secrets = np.arange(low, high + 1)
    sizes = np.full_like(secrets, n)
    calls, _ = play_all(CONSTRUCTIONS["best"], sizes, secrets, MAX_CALLS, position, made)
    return int(calls.max())
