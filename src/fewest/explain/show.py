"""A saved file, drawn in a format of the user's choice."""

import os
from collections.abc import Iterable

from fewest.core.game import Game
from fewest.core.tree import Tree
from fewest.files.saved import open_saved
from fewest.render.graphviz import render_dot, render_svg
from fewest.render.html import render_page
from fewest.render.text import render_key, render_paths, render_tree
from fewest.strategy import Strategy, get_tree, require_strategy_or_path
from fewest.util.arguments import PathLike, require_choice, require_int
from fewest.util.errors import InputError, naming_rejected
from fewest.util.user_errors import reporting_user_errors
from fewest.util.wording import quote

FORMATS = {
    "tree": render_tree,
    "paths": render_paths,
    "key": render_key,
    "dot": render_dot,
    "svg": render_svg,
    "html": render_page,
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
    return "".join(f"{line}\n" for line in render_lines(source, format, depth, game))


@reporting_user_errors
def render_lines(
    source: Strategy | PathLike, format: str, depth: int | None, game: Game | str | None
) -> Iterable[str]:
    require_choice("format", format, FORMATS)
    if depth is not None:
        require_int("depth", depth, 1)
    source = require_strategy_or_path(source)
    if isinstance(source, Strategy):
        return FORMATS[format](get_tree(source), depth)
    with naming_rejected(repr(os.fspath(source))):
        saved = open_saved(source)
        if isinstance(saved, Tree):
            return FORMATS[format](saved, depth)
        if format != "tree":
            raise InputError(f"a proof is told in words, and has no format {quote(format)}")
        from fewest.explain.proof import explain_proof  # it loads the checker, and NumPy with it

        return list(explain_proof(saved, game))
