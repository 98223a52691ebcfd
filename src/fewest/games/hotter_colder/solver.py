"""The worst case of Hotter Colder: by search while that is in reach, and by bounds past it."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from fewest.core.evident import Goal
from fewest.core.problem import Problem
from fewest.core.solver import OutOfReachError, Solver
from fewest.games.hotter_colder.claims import write_claims
from fewest.games.hotter_colder.constructions import CONSTRUCTIONS, calls_by_best
from fewest.games.hotter_colder.game import Interval
from fewest.games.hotter_colder.playing import next_guess, play_all
from fewest.games.hotter_colder.reach import Reach
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Value
from fewest.util.resources import check_memory

LARGEST_SEARCHED = 4000  # a level takes 2 n² bytes
LARGEST_AVERAGED = 100
MAX_PLAYED_OUT = 20_000

_reach = lru_cache(maxsize=1)(Reach)  # a game is solved again after each move


def interval_solver(problem: Problem, n: int) -> Solver | None:
    if problem.average and n > LARGEST_AVERAGED:
        raise TooLargeError(
            f"too large: the average has about n³/2 positions to search, and the limit is "
            f"n={LARGEST_AVERAGED}; `fewest score` gives a strategy's average for any n"
        )
    if problem.average:
        return None
    if n > LARGEST_SEARCHED:
        raise _bounds(problem, n)
    check_memory(2 * n * n * (n.bit_length() + 6), f"the search for n={n:,}")
    return IntervalSolver(problem, n)


class IntervalSolver(Solver):
    def __init__(self, problem: Problem, n: int) -> None:
        self.problem, self.reach = problem, _reach(n)

    @property
    def nodes(self) -> int:
        return (len(self.reach.levels) - 1) * self.reach.n**2

    def search(self, position: Interval, left: int | None, limit: Value) -> Value:
        value = self.reach.value(position)
        return value if left is None or value <= left else INFINITY

    def value(self, position: Interval, left: int | None, at_least: Value = 0) -> Value:
        return self.search(position, left, INFINITY)

    def choose(self, position: Interval, left: int | None, limit: Value) -> int:
        return self.reach.best(position, self.reach.value(position))

    def claims(self, goals: list[Goal], write: Callable[[str], None]) -> None:
        for goal in goals:  # the worst case has one
            write_claims(self.reach, goal.position, write)


def _bounds(problem: Problem, n: int) -> OutOfReachError:
    beyond = partial(
        OutOfReachError, f"exact values are searched only up to n={LARGEST_SEARCHED:,}"
    )
    made = len(problem.moves)
    on_course = all(
        move.guess == next_guess(CONSTRUCTIONS["best"], n, move.before, calls)
        for calls, move in enumerate(problem.moves)
    )
    position = problem.position
    if problem.rules.ended(position):
        return beyond("the secret is known", 0, 0, None)
    own = next_guess(CONSTRUCTIONS["best"], n, position, made)
    (guess,) = problem.first or (own,)
    parts = problem.rules.parts(position, guess).values()
    lower = 1 + max(map(_counting_bound, parts)) if problem.first else _counting_bound(position)
    if problem.left is not None and lower > problem.left:
        raise problem.unsolvable()

    how = "the strategy `best`"
    if position[1] - position[0] < MAX_PLAYED_OUT:
        upper = 1 + max(_played_out(n, part, made + 1) for part in parts)
    elif on_course and guess == own:
        upper = calls_by_best(n) - made
    else:
        upper = 1 + max(2 * _counting_bound(part) for part in parts)
        how = "playing on as `ternary` does"
    remark = "the lower bound is by counting"
    if problem.left is not None and upper > problem.left:
        return beyond(remark, lower, None, None)
    return beyond(f"{remark}, and the upper by {how}", lower, upper, guess)


def _counting_bound(position: Interval) -> int:
    """Only one candidate can reply 'same', so k calls that compare settle 2^(k+1) - 1 at most."""
    low, high, last = position
    return (high - low + 1).bit_length() - 1 + (last == 0 and low < high)


def _played_out(n: int, position: Interval, made: int) -> int:
    secrets = np.arange(position[0], position[1] + 1)
    calls, _ = play_all(
        CONSTRUCTIONS["best"], np.full_like(secrets, n), secrets, 10**4, position, made
    )
    return int(calls.max())
