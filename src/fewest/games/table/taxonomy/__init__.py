"""Reads the taxonomists' formats: DELTA, NEXUS and SDD. A reader is loaded only when it is used."""

from pathlib import Path

from fewest.games.table.grid import Grid
from fewest.games.table.sources import NEXUS_SUFFIXES
from fewest.games.table.taxonomy.dataset import is_delta, make_grid
from fewest.util.arguments import PathLike


def read_taxonomic(path: PathLike, encoding: str | None) -> tuple[Grid, list[PathLike]]:
    """The data set, and the files that it was read from."""
    if is_delta(path):
        from fewest.games.table.taxonomy.delta import read_delta as read
    elif Path(path).suffix.lower() in NEXUS_SUFFIXES:
        from fewest.games.table.taxonomy.nexus import read_nexus as read
    else:
        from fewest.games.table.taxonomy.sdd import read_sdd as read
    dataset = read(path, encoding)
    return make_grid(dataset), dataset.files
