"""A saved file, drawn in a format of the user's choice."""

from collections.abc import Iterable

from fewest.core.game import Game
from fewest.core.problem import require_int
from fewest.files.proof import is_proof
from fewest.files.reading import PathLike
from fewest.files.strategy import load
from fewest.render import graphviz, html, text
from fewest.search.result import strategy_or_path
from fewest.strategy import Strategy
from fewest.util.errors import InputError, quote, unknown_name_error
from fewest.util.user_errors import reporting_user_errors

FORMATS = {
    "tree": text.tree,
    "paths": text.paths,
    "key": text.key,
    "dot": graphviz.dot,
    "svg": graphviz.svg,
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


@reporting_user_errors
def drawing(
    source: Strategy | PathLike, format: str, depth: int | None, game: Game | str | None
) -> Iterable[str]:
    if format not in FORMATS:
        raise unknown_name_error("format", format, FORMATS)
    if depth is not None:
        require_int("depth", depth, 1)
    source = strategy_or_path(source)
    if isinstance(source, Strategy):
        return FORMATS[format](source, depth)
    if not is_proof(source):
        return FORMATS[format](load(source), depth)
    if format != "tree":
        raise InputError(f"a proof is told in words, and has no format {quote(format)}")
    from fewest.explain.proof import explain_proof  # it loads the checker, and NumPy with it

    return list(explain_proof(source, game))
