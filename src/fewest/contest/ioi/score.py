"""Grades a Hotter Colder strategy on the four subtasks of IOI 2010."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from fewest.core.problem import make_problem
from fewest.games.hotter_colder.constructions import CONSTRUCTIONS, Numbers
from fewest.games.hotter_colder.game import HotterColder
from fewest.games.hotter_colder.playing import GAMES_AT_ONCE, play_all
from fewest.play.oracles import IntervalOracle
from fewest.play.players import GivenStrategy, make_player
from fewest.play.score import play_game
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.user_errors import reporting_user_errors
from fewest.util.wording import unknown_name_error

POINTS = 25
SMALL_N, SMALL_LIMITS = 500, (500, 18, 16)
LARGE_N, LARGE_GAMES = 500_000_000, 1_000_000


@dataclass(frozen=True)
class Subtask:
    """A game is stopped, and counts as wrong, once it can score nothing."""

    number: int
    games: int
    wrong: int
    worst: int  # calls
    total: int
    allowed: int | None  # calls; in subtask 4 they depend on N
    points: Fraction


@dataclass(frozen=True)
class ContestScore:
    """The subtasks, and their sums."""

    subtasks: list[Subtask]
    points: Fraction
    games: int
    wrong: int
    worst: int
    total: int
    average: Fraction


@reporting_user_errors
def score_ioi(strategy: GivenStrategy, *, seed: int | None = None) -> ContestScore:
    """Grades a named strategy, or a generator function as `score` takes, out of 100 points."""
    if isinstance(strategy, str) and strategy not in CONSTRUCTIONS:
        raise unknown_name_error("strategy for every N", strategy, CONSTRUCTIONS)
    if not isinstance(strategy, str) and not callable(strategy):
        raise InputError("a saved strategy plays one N, and the contest needs them all")
    subtasks = []
    n, secrets = every_game(SMALL_N)
    calls, won = _play(strategy, n, secrets, np.full_like(n, max(SMALL_LIMITS)))
    for number, allowed in enumerate(SMALL_LIMITS, 1):
        within = won & (calls <= allowed)
        subtasks.append(_subtask(number, calls, within, allowed, Fraction(int(within.all()))))
    n, secrets = large_games(seed or 0)
    calls, won = _play(strategy, n, secrets, 2 * contest_bound(n))
    pairs = np.unique(calls * 64 + contest_bound(n))
    alpha = min(2 - Fraction(*divmod(int(pair), 64)) for pair in pairs) if won.all() else Fraction()
    subtasks.append(_subtask(4, calls, won, None, min(alpha, Fraction(1))))
    games, total = sum(s.games for s in subtasks), sum(s.total for s in subtasks)
    return ContestScore(
        subtasks,
        points=sum((s.points for s in subtasks), Fraction()),
        games=games,
        wrong=sum(s.wrong for s in subtasks),
        worst=max(s.worst for s in subtasks),
        total=total,
        average=Fraction(total, games),
    )


def contest_bound(n: Numbers) -> Numbers:
    """W = floor(log2(3N))."""
    return (1 << np.arange(63)).searchsorted(3 * n, "right") - 1


def every_game(largest: int) -> tuple[Numbers, Numbers]:
    n, secrets = np.tril_indices(largest)
    return n + 1, secrets + 1


def large_games(seed: int) -> tuple[Numbers, Numbers]:
    """The awkward sizes and secrets, then random ones of every magnitude."""
    awkward = np.array(sorted(set(list_awkward_games())))
    chance = np.random.default_rng(abs(seed))
    count = LARGE_GAMES - len(awkward)
    ceilings = np.maximum(
        LARGE_N >> chance.integers(0, 28, count) * chance.integers(0, 2, count), 2
    )
    n = chance.integers(2, ceilings, endpoint=True)
    secrets = chance.integers(1, n, endpoint=True)
    return np.concatenate([awkward[:, 0], n]), np.concatenate([awkward[:, 1], secrets])


def list_awkward_games() -> Iterator[tuple[int, int]]:
    steps = [size for k in range(32) for size in (2**k // 3, 2**k, 3 * 2**k)]
    for n in {*range(1, 100), *(size + gap for size in [*steps, LARGE_N] for gap in range(-2, 3))}:
        marks = [n * eighths // 8 for eighths in range(9)] + [n // 3, 2 * n // 3]
        near = (
            range(1, n + 1) if n < 100 else (mark + gap for mark in marks for gap in range(-4, 5))
        )
        yield from ((n, secret) for secret in near if 1 <= secret <= n <= LARGE_N)


def _subtask(
    number: int, calls: Numbers, won: NDArray[np.bool_], allowed: int | None, share: Fraction
) -> Subtask:
    wrong = int((~won).sum())
    return Subtask(
        number, len(calls), wrong, int(calls.max()), int(calls.sum()), allowed, POINTS * share
    )


def _play(
    strategy: GivenStrategy, n: Numbers, secrets: Numbers, most: Numbers
) -> tuple[Numbers, NDArray[np.bool_]]:
    calls, won = np.zeros_like(n), np.zeros(len(n), bool)
    step = GAMES_AT_ONCE if isinstance(strategy, str) else 1
    for first in range(0, len(n), step):
        at = slice(first, first + step)
        if isinstance(strategy, str):
            calls[at], won[at] = play_all(CONSTRUCTIONS[strategy], n[at], secrets[at], most[at])
        else:
            game = HotterColder(int(n[first]))
            oracle = IntervalOracle(make_problem(game), int(secrets[first]))
            outcome = play_game(make_player(strategy, game), oracle, int(most[first]))
            calls[at], won[at] = outcome.guesses, outcome.fault is None
        check_deadline(f"playing: {first:,} of {len(n):,} games")
    return calls, won


def check_contest_options(game: object, options: dict[str, object]) -> None:
    if type(game) is not HotterColder:
        raise InputError("--ioi grades strategies for hotter-colder only")
    for name, value in options.items():
        if value not in (None, (), "any"):
            flag = name.replace("_", "-").replace("moves", "move")
            raise InputError(f"--ioi plays the contest's own games, so it cannot take --{flag}")


def describe_contest(graded: ContestScore) -> Iterator[str]:
    yield "subtask      N up to      games  allowed  worst calls  points"
    for task in graded.subtasks:
        largest = SMALL_N if task.allowed else LARGE_N
        worst = f"{task.worst}, stopped" if task.wrong and not task.allowed else task.worst
        yield (
            f"{task.number:7}  {largest:11,}  {task.games:9,}  {task.allowed or 'W':>7}  "
            f"{worst:>11}  {float(task.points):6.4g}"
        )
    yield f"{float(graded.points):.4g} points of 100. W is floor(log2(3N))."
