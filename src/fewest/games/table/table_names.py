"""The kinds of file that hold a table, by their names. Their readers are slow to load."""

import os
from pathlib import Path

from fewest.util.arguments import PathLike

DELTA_FILES = ("specs", "chars", "items")
DELIMITED_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
NEXUS_SUFFIXES = (".nex", ".nexus", ".nxs")
SDD_SUFFIXES = (".xml", ".sdd")
SUFFIXES = DELIMITED_SUFFIXES + WORKBOOK_SUFFIXES + JSON_SUFFIXES + NEXUS_SUFFIXES + SDD_SUFFIXES


def names_table(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or (bool(name) and is_delta(name))


def is_taxonomic(path: PathLike) -> bool:
    return is_delta(path) or Path(path).suffix.lower() in NEXUS_SUFFIXES + SDD_SUFFIXES


def is_delta(path: PathLike) -> bool:
    """Any folder is, so that the reader can say what it lacks."""
    if _is_folder(path):
        return True
    file = Path(path)
    return file.name.lower() in DELTA_FILES and all(find_file(file.parent, n) for n in DELTA_FILES)


def find_folder(path: PathLike) -> Path:
    """The path may be a data set's folder, or one of its files."""
    return Path(path) if _is_folder(path) else Path(path).parent


def find_file(folder: Path, name: str) -> Path | None:
    """Case does not matter, since many data sets come from DOS."""
    try:
        names = sorted(each.name for each in folder.expanduser().iterdir())
    except (OSError, ValueError, RuntimeError):
        return None
    spellings = {each.lower(): each for each in names}
    return folder / spellings[name.lower()] if name.lower() in spellings else None


def _is_folder(path: PathLike) -> bool:
    """Path's own methods raise on a long name, and on ~nobody."""
    return os.path.isdir(os.path.expanduser(path))  # noqa: PTH111, PTH112
