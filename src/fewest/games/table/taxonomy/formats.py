"""Tells the taxonomic formats apart. A format's reader is loaded only when it is used."""

from pathlib import Path

from fewest.games.table.delta_folder import find_files, is_delta
from fewest.games.table.spreadsheet.grid import Grid
from fewest.games.table.table_names import NEXUS_SUFFIXES
from fewest.util.arguments import PathLike


def list_files(path: PathLike) -> list[PathLike]:
    """The files that `read_taxonomic` reads."""
    if is_delta(path):
        return list(find_files(path).values())
    return [path]


def read_taxonomic(path: PathLike, encoding: str | None) -> Grid:
    """The names are in the first column, and each other column is a character."""
    if is_delta(path):
        from fewest.games.table.taxonomy.delta.reader import read_delta

        return read_delta(path, encoding)
    if Path(path).suffix.lower() in NEXUS_SUFFIXES:
        from fewest.games.table.taxonomy.nexus.reader import read_nexus

        return read_nexus(path, encoding)
    from fewest.games.table.taxonomy.sdd import read_sdd

    return read_sdd(path, encoding)
