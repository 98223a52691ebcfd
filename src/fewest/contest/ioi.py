"""Hotter Colder as IOI 2010 set it: a strategy's points on the four subtasks, and the package."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from fewest.games.hotter_colder.constructions import CONSTRUCTIONS, GAMES_AT_ONCE, Numbers, play_all
from fewest.games.hotter_colder.game import HotterColder
from fewest.model.game import Game
from fewest.model.problem import make_problem
from fewest.model.rules import RuleName
from fewest.play.oracles import SecretOracle
from fewest.play.players import GivenStrategy, make_player
from fewest.play.score import play_game
from fewest.util.arguments import reporting_user_errors
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.wording import unknown_name_error

POINTS = 25  # for each subtask
SMALL_N = 500
SMALL_LIMITS = (500, 18, 16)  # the calls allowed in subtasks 1 to 3
LARGE_N = 500_000_000
LARGE_GAMES = 1_000_000
# Listed, because an installer leaves bytecode among the templates.
FILE_NAMES = (
    "statement.md",
    "grader.c",
    "grader.h",
    "hottercolder.h",
    "generate.py",
    "grade.py",
    "data/sample.txt",
    "solutions/linear.cpp",
    "solutions/binary.cpp",
    "solutions/ternary.cpp",
    "solutions/wall.cpp",
)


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
    subtasks = [*_grade_small_subtasks(strategy), _grade_large_subtask(strategy, seed or 0)]
    games = sum(subtask.games for subtask in subtasks)
    total = sum(subtask.total for subtask in subtasks)
    return ContestScore(
        subtasks,
        points=sum((subtask.points for subtask in subtasks), Fraction()),
        games=games,
        wrong=sum(subtask.wrong for subtask in subtasks),
        worst=max(subtask.worst for subtask in subtasks),
        total=total,
        average=Fraction(total, games),
    )


def _grade_small_subtasks(strategy: GivenStrategy) -> Iterator[Subtask]:
    """Subtasks 1 to 3 have the same games, so those are played once."""
    n, secrets = list_all_games(SMALL_N)
    calls, won = _play_games(strategy, n, secrets, np.full_like(n, max(SMALL_LIMITS)))
    for number, allowed in enumerate(SMALL_LIMITS, 1):
        passed = won & (calls <= allowed)
        share = Fraction(1 if passed.all() else 0)
        yield _summarize_subtask(number, calls, passed, allowed, share)


def _grade_large_subtask(strategy: GivenStrategy, seed: int) -> Subtask:
    """The worst game decides. C calls earn 2 - C/W of the points, and at most all of them."""
    n, secrets = draw_large_games(seed)
    bounds = compute_contest_bound(n)
    calls, won = _play_games(strategy, n, secrets, 2 * bounds)
    share = Fraction(0)
    if won.all():
        worst = np.argmax(calls / bounds)
        share = min(2 - Fraction(int(calls[worst]), int(bounds[worst])), Fraction(1))
    return _summarize_subtask(4, calls, won, None, share)


def compute_contest_bound(n: Numbers) -> Numbers:
    """W = floor(log2(3N))."""
    powers_of_two = 1 << np.arange(63)
    return powers_of_two.searchsorted(3 * n, "right") - 1


def list_all_games(max_n: int) -> tuple[Numbers, Numbers]:
    """Each game's N, and each game's secret."""
    n, secrets = np.tril_indices(max_n)
    return n + 1, secrets + 1


def draw_large_games(seed: int) -> tuple[Numbers, Numbers]:
    """The awkward games, then random ones: half of full size, and half of every magnitude."""
    awkward_n, awkward_secrets = np.array(sorted(set(list_awkward_games()))).T
    chance = np.random.default_rng(abs(seed))
    count = LARGE_GAMES - len(awkward_n)
    halvings = chance.integers(0, 28, count)
    halvings[chance.integers(0, 2, count) == 0] = 0
    n = chance.integers(2, np.maximum(LARGE_N >> halvings, 2), endpoint=True)
    secrets = chance.integers(1, n, endpoint=True)
    return np.concatenate([awkward_n, n]), np.concatenate([awkward_secrets, secrets])


def list_awkward_games() -> Iterator[tuple[int, int]]:
    """Every game below N=100, and sizes at which W or the optimum steps. Some come twice."""
    for n in range(1, 100):
        yield from ((n, secret) for secret in range(1, n + 1))
    steps = [size for k in range(32) for size in (2**k // 3, 2**k, 3 * 2**k)]
    for n in {size + gap for size in [*steps, LARGE_N] for gap in range(-2, 3)}:
        if n <= LARGE_N:
            yield from ((n, secret) for secret in list_awkward_secrets(n))


def list_awkward_secrets(n: int) -> list[int]:
    """Those near the walls, and near where strategies cut."""
    marks = [n * eighths // 8 for eighths in range(9)] + [n // 3, 2 * n // 3]
    return [mark + gap for mark in marks for gap in range(-4, 5) if 1 <= mark + gap <= n]


def _summarize_subtask(
    number: int, calls: Numbers, passed: NDArray[np.bool_], allowed: int | None, share: Fraction
) -> Subtask:
    return Subtask(
        number=number,
        games=len(calls),
        wrong=int((~passed).sum()),
        worst=int(calls.max()),
        total=int(calls.sum()),
        allowed=allowed,
        points=POINTS * share,
    )


def _play_games(
    strategy: GivenStrategy, n: Numbers, secrets: Numbers, max_calls: Numbers
) -> tuple[Numbers, NDArray[np.bool_]]:
    """The calls that each game took, and whether it was won. Named strategies play in batches."""
    calls, won = np.zeros_like(n), np.zeros(len(n), bool)
    batch_size = GAMES_AT_ONCE if isinstance(strategy, str) else 1
    for first in range(0, len(n), batch_size):
        batch = slice(first, first + batch_size)
        if isinstance(strategy, str):
            calls[batch], won[batch] = play_all(
                CONSTRUCTIONS[strategy], n[batch], secrets[batch], max_calls[batch]
            )
        else:
            game = HotterColder(int(n[first]))
            oracle = SecretOracle(make_problem(game), int(secrets[first]))
            outcome = play_game(make_player(strategy, game), oracle, int(max_calls[first]))
            calls[batch], won[batch] = outcome.guesses, outcome.fault is None
        check_deadline(f"playing: {first:,} of {len(n):,} games")
    return calls, won


def check_contest_options(game: object, options: dict[str, object]) -> None:
    if type(game) is not HotterColder:
        raise InputError("--ioi grades strategies for hotter-colder only")
    for name, value in options.items():
        if value not in (None, (), {"rule": "any", "lies": 0, "boards": 1}.get(name)):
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


def make_ioi_files(game: Game, rule: RuleName, max_guesses: int | None) -> dict[str, str]:
    """The text of each file of its package, by path. The subtasks fix the sizes, so n is unused."""
    if type(game) is not HotterColder:
        raise InputError("the ioi format is for hotter-colder only; kattis takes other games")
    if rule != "any":
        raise InputError("the ioi format allows any guess from 1 to N, so it cannot take --rule")
    if max_guesses is not None:
        raise InputError("the ioi format has its subtasks' limits, so it cannot take --max-guesses")
    folder = resources.files("fewest.contest") / "templates" / "ioi"
    texts = {name: folder.joinpath(name).read_text(encoding="utf-8") for name in FILE_NAMES}
    return texts | {"grader.cpp": texts["grader.c"]}
