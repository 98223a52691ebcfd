"""Tells the taxonomic formats apart. A format's reader is loaded only when it is used."""

from pathlib import Path

from fewest.games.table.spreadsheet.grid import Grid
from fewest.games.table.table_names import (
    DELTA_FILES,
    NEXUS_SUFFIXES,
    find_file,
    find_folder,
    is_delta,
)
from fewest.games.table.taxonomy.dataset import make_grid
from fewest.util.arguments import PathLike


def list_files(path: PathLike) -> list[PathLike]:
    if is_delta(path):
        return list(filter(None, (find_file(find_folder(path), name) for name in DELTA_FILES)))
    return [path]


def read_taxonomic(path: PathLike, encoding: str | None) -> Grid:
    if is_delta(path):
        from fewest.games.table.taxonomy.delta import read_delta as read
    elif Path(path).suffix.lower() in NEXUS_SUFFIXES:
        from fewest.games.table.taxonomy.nexus import read_nexus as read
    else:
        from fewest.games.table.taxonomy.sdd import read_sdd as read
    return make_grid(read(path, encoding))
