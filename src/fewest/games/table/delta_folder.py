"""Finds the three files of a DELTA data set."""

import os
from pathlib import Path

from fewest.util.arguments import PathLike

FILE_NAMES = ("specs", "chars", "items")


def is_delta(path: PathLike) -> bool:
    """Any folder is, so that the reader can say what it lacks."""
    if os.path.isdir(_expand(path)):  # noqa: PTH112 (Path.is_dir raises on a long name)
        return True
    return Path(path).name.lower() in FILE_NAMES and len(find_files(path)) == len(FILE_NAMES)


def find_folder(path: PathLike) -> Path:
    """The path may be the folder, or one of its files."""
    return Path(path) if os.path.isdir(_expand(path)) else Path(path).parent  # noqa: PTH112


def find_files(path: PathLike) -> dict[str, Path]:
    """Those that are there, by their names in lower case."""
    folder = find_folder(path)
    try:
        spellings = {each.name.lower(): each.name for each in sorted(_expand(folder).iterdir())}
    except (OSError, ValueError):
        return {}
    return {name: folder / spellings[name] for name in FILE_NAMES if name in spellings}


def _expand(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on ~nobody)
