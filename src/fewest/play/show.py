"""A saved file, drawn in a format of the user's choice."""

from collections.abc import Iterable

from fewest.formats import graph, html, text
from fewest.formats.proof_file import is_proof
from fewest.formats.strategy_file import load
from fewest.model.blame import blaming_the_author
from fewest.model.errors import InputError, quote, unknown
from fewest.model.game import Game
from fewest.model.problem import whole
from fewest.model.reading import PathLike
from fewest.model.result import strategy_or_path
from fewest.model.strategy import Strategy

FORMATS = {
    "tree": text.tree,
    "paths": text.paths,
    "key": text.key,
    "dot": graph.dot,
    "svg": graph.svg,
    "html": html.page,
}


def show(
    source: Strategy | PathLike,
    *,
    format: str = "tree",
    depth: int | None = None,
    game: Game | str | None = None,
) -> str:
    """Draws a strategy, or a saved one, down to `depth` guesses; or tells a small saved proof.

    Only a proof about a game written in Python needs `game`.
    """
    return "".join(f"{line}\n" for line in drawing(source, format, depth, game))


@blaming_the_author
def drawing(
    source: Strategy | PathLike, format: str, depth: int | None, game: Game | str | None
) -> Iterable[str]:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if depth is not None:
        whole("depth", depth, 1)
    source = strategy_or_path(source)
    if isinstance(source, Strategy):
        return FORMATS[format](source, depth)
    if not is_proof(source):
        return FORMATS[format](load(source), depth)
    if format != "tree":
        raise InputError(f"a proof is told in words, and has no format {quote(format)}")
    from fewest.play.story import story  # it loads the checker, and NumPy with it

    return list(story(source, game))
