"""Reads a DELTA data set from its folder."""

import os
import re
import warnings
from pathlib import Path

from fewest.files.reading import CODE_PAGES
from fewest.games.table.delta_folder import FILE_NAMES, find_files, find_folder
from fewest.games.table.spreadsheet.grid import Grid
from fewest.games.table.taxonomy.dataset import Dataset, describe_text_characters, make_grid
from fewest.games.table.taxonomy.delta.directives import Directives
from fewest.games.table.taxonomy.delta.items import ItemReader
from fewest.games.table.taxonomy.delta.markup import read_label
from fewest.games.table.taxonomy.delta.specs import read_dependencies, read_specs
from fewest.games.table.taxonomy.source import Source
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError, warn
from fewest.util.wording import join_names

FILE_KIND = re.compile(r"\b(specifications?|specs)\b", re.IGNORECASE)
TIME_STAMP = re.compile(r"#(DATE|TIME)")
BOILERPLATE = ("dataset", "data set", "data", "delta")
PADDING = " ~-–—:.,"


def read_delta(path: PathLike, encoding: str | None) -> Grid:
    files = find_files(path)
    missing = [name for name in FILE_NAMES if name not in files]
    if missing:
        raise InputError(
            f"{os.fspath(find_folder(path))!r} is a folder, but not a DELTA data set, which has the "
            f"files specs, chars and items: it lacks {join_names(missing)}"
        )
    sources = _read_sources(files, encoding)
    directives = Directives()
    directives.add_file(sources["specs"])
    directives.add_file(sources["chars"], "CHARACTER LIST")
    if not directives.descriptions:
        raise InputError(f"{sources['chars'].name} has no CHARACTER LIST")
    directives.add_file(sources["items"], "ITEM DESCRIPTIONS")
    specs = read_specs(directives)
    dataset = Dataset(
        sources["items"].name,
        specs.features,
        ItemReader(directives, specs).read_taxa(),
        read_dependencies(directives, specs),
        _find_title(directives),
        describe_text_characters(len(specs.types) - len(specs.features)),
    )
    return make_grid(dataset)


def _read_sources(files: dict[str, Path], encoding: str | None) -> dict[str, Source]:
    """Warns once of each guessed encoding, rather than once for each file."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        sources = {name: Source.read(path, encoding) for name, path in files.items()}
    by_guess: dict[str, str] = {}
    for message in (str(each.message) for each in caught or ()):
        guess = next((page for page in CODE_PAGES if f"read as {page}" in message), message)
        by_guess.setdefault(guess, message)
    for message in by_guess.values():
        warn(message)
    return sources


def _find_title(directives: Directives) -> str:
    """The heading, or else the start of a line such as *SHOW Grasses - specifications."""
    for heading in directives.by_phrase.get("HEADING", []):
        return TIME_STAMP.sub("", read_label(*heading).text).strip(PADDING)
    for show in directives.by_phrase.get("SHOW", []):
        before, *rest = FILE_KIND.split(read_label(*show).text, maxsplit=1)
        title = before.strip(PADDING)
        if rest and title.casefold() not in BOILERPLATE:
            return title
    return ""
