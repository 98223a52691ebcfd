"""A saved file, drawn in a format of the user's choice."""

from collections.abc import Iterable

from fewest.formats import text
from fewest.formats.strategy_file import load
from fewest.model.errors import unknown
from fewest.model.problem import whole
from fewest.model.reading import PathLike
from fewest.model.strategy import Strategy

FORMATS = {"tree": text.tree, "paths": text.paths}


def show(strategy: Strategy | PathLike, *, format: str = "tree", depth: int | None = None) -> str:
    """Draws a strategy, or a saved one, down to `depth` guesses."""
    return "".join(f"{line}\n" for line in drawing(strategy, format, depth))


def drawing(source: Strategy | PathLike, format: str, depth: int | None) -> Iterable[str]:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if depth is not None:
        whole("depth", depth, 1)
    return FORMATS[format](source if isinstance(source, Strategy) else load(source), depth)
