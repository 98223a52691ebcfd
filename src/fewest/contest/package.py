"""Writes a contest problem into a new folder, whole or not at all."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from fewest.contest.cases import Cases
from fewest.contest.ioi import make_ioi_files
from fewest.contest.kattis import make_kattis_files
from fewest.model.game import Game
from fewest.model.rules import RuleName
from fewest.util.arguments import PathLike, reporting_user_errors
from fewest.util.deadline import finishing
from fewest.util.errors import InputError
from fewest.util.files import drafting, file_error
from fewest.util.wording import unknown_name_error

FORMATS = ("kattis", "kattis-2025", "ioi")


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
) -> list[str]:
    """Writes an interactive problem, and returns the names of its files.

    The limit on guesses defaults to the optimum. `cases` is the number of fixed secrets, or "all";
    by default it is all, up to 150. A folder that is not empty is never touched.
    """
    if format not in FORMATS:
        raise unknown_name_error("format", format, FORMATS)
    target = Path(folder).resolve()
    try:
        _check_target(target, os.fspath(folder))
    except OSError as error:
        raise file_error("write", folder, error) from None
    files: Mapping[str, str | Path]
    if format == "ioi":
        if cases is not None:
            raise InputError("the ioi format generates its own tests, so it cannot take --cases")
        files = make_ioi_files(game, rule, max_guesses)
    else:
        files = make_kattis_files(
            game, rule, max_guesses, threads, target.name, legacy=format == "kattis", cases=cases
        )
    try:
        with finishing("saving the package"), drafting(target, Path.mkdir) as draft:
            _write_files(files, draft)
            _move_folder(draft, target)
    except OSError as error:
        raise file_error("write", folder, error) from None
    return sorted(files)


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
            (folder / name).write_text(text, encoding="utf-8")
            if text.startswith("#!"):
                (folder / name).chmod(0o755)
    for name, original in files.items():
        if isinstance(original, Path):
            try:
                (folder / name).symlink_to(original)
            except OSError:
                shutil.copyfile((folder / name).parent / original, folder / name)
