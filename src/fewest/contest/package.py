"""Writes a contest problem into a new folder, whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fewest.contest.families import make_family
from fewest.contest.formats import LAYOUTS
from fewest.contest.ioi import make_ioi_files
from fewest.contest.plan import Cases, Plan, check_counts
from fewest.contest.sizes import MAX_GUESSES, GivenSizes, read_sizes
from fewest.contest.task import Task, Wishes
from fewest.model.game import Game
from fewest.model.rules import RuleName
from fewest.util.arguments import PathLike, reporting_user_errors, require_int
from fewest.util.deadline import finishing
from fewest.util.errors import InputError
from fewest.util.files import drafting, file_error
from fewest.util.wording import quote, unknown_name_error

FORMATS = (*LAYOUTS, "ioi")
TIME_LIMITS = {"polygon": (0.25, 15.0)}  # seconds, where a system has its own range
USUAL_TIME_LIMITS = (0.1, 3600.0)


class Package(list[str]):
    """The names of its files. `cases` and `games` count the hidden ones.

    `complete` says whether every secret is played. The format "ioi" generates its own tests, so it
    has None for each of these.
    """

    def __init__(self, files: Iterable[str], plan: Plan | None) -> None:
        super().__init__(sorted(files))
        self.cases = len(plan.cases) - 1 if plan else None
        self.games = plan.games if plan else None
        self.games_per_case = plan.max_games if plan else None
        self.complete = plan.is_complete if plan else None
        self.message = plan.describe() if plan else None


@reporting_user_errors
def package(
    game: Game,
    folder: PathLike,
    *,
    format: str = "kattis",
    rule: RuleName = "any",
    max_guesses: int | None = None,
    threads: int | None = None,
    cases: Cases = None,
    games: int | None = None,
    sizes: GivenSizes = None,
    subtasks: Sequence[str] = (),
    time_limit: float | None = None,
) -> Package:
    """Writes an interactive problem. A folder that is not empty is never touched.

    The limit on guesses defaults to each size's optimum. `cases` is the number of test cases, and
    `games` that in each; by default they are enough for every secret. With `sizes={"n": range(1,
    501)}` a parameter varies from game to game. `subtasks` are such as "25:n=1..20,guesses=18".
    """
    if format not in FORMATS:
        raise unknown_name_error("format", format, FORMATS)
    target = Path(folder).resolve()
    try:
        _check_target(target, os.fspath(folder))
    except OSError as error:
        raise file_error("write", folder, error) from None
    files: Mapping[str, str | Path]
    plan = None
    if format == "ioi":
        given = {"--cases": cases, "--games": games, "--time-limit": time_limit}
        for name, value in (given | {"--subtask": subtasks or None, "a range": sizes}).items():
            if value is not None:
                raise InputError(f"the ioi format has its own tests, so it cannot take {name}")
        files = make_ioi_files(game, rule, max_guesses)
    else:
        _check_time_limit(time_limit, format)
        if max_guesses is not None:
            max_guesses = require_int("max_guesses", max_guesses, 0, MAX_GUESSES)
        cases, games = check_counts(cases, games)
        subtasks = [subtasks] if isinstance(subtasks, str) else subtasks
        wishes = Wishes(target.name, format, rule, max_guesses, cases, games, subtasks, time_limit)
        task = Task(make_family(read_sizes(game, sizes), rule, threads), wishes)
        files, plan = LAYOUTS[format](task), task.plan
    try:
        with finishing("saving the package"), drafting(target, Path.mkdir) as draft:
            _write_files(files, draft)
            _move_folder(draft, target)
    except OSError as error:
        raise file_error("write", folder, error) from None
    return Package(files, plan)


def _check_time_limit(seconds: float | None, format: str) -> None:
    least, most = TIME_LIMITS.get(format, USUAL_TIME_LIMITS)
    if seconds is not None and not (isinstance(seconds, int | float) and least <= seconds <= most):
        raise InputError(
            f"the time limit {quote(seconds)} must be from {least:g} to {most:g} seconds"
        )


def _check_target(target: Path, given_name: str) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{given_name!r} exists and is not an empty folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {given_name!r}: the folder above it does not exist")
    with drafting(target, Path.mkdir):  # only trying shows that the folder takes it
        pass


def _move_folder(draft: Path, target: Path) -> None:
    if target.exists():  # keep it: it may be someone's working directory
        for entry in draft.iterdir():
            entry.rename(target / entry.name)
    else:
        draft.rename(target)


def _write_files(files: Mapping[str, str | Path], folder: Path) -> None:
    """A Path stands for a link to it. Where the file system has no links, it is copied."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(text, str):
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
            if text.startswith("#!"):
                (folder / name).chmod(0o755)
    for name, original in files.items():
        if isinstance(original, Path):
            try:
                (folder / name).symlink_to(original)
            except OSError:
                shutil.copyfile((folder / name).parent / original, folder / name)
