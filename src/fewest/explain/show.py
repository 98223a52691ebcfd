"""A saved file, drawn in a format of the user's choice."""

import os
from collections.abc import Callable, Iterable

from fewest.files.saved import open_saved
from fewest.games.registry import GAMES, rebuild_game, rebuild_problem
from fewest.greedy.rules import GREEDY_RULES
from fewest.model.game import Game
from fewest.model.tree import Tree
from fewest.render.graphviz import render_dot, render_svg
from fewest.render.html import render_page
from fewest.render.keys.build import make_outline
from fewest.render.keys.page import write_page
from fewest.render.keys.writers import write_markdown, write_text
from fewest.render.text import render_paths, render_tree
from fewest.strategy import Strategy, get_game, get_tree, require_strategy_or_path
from fewest.util.arguments import PathLike, require_choice, require_int
from fewest.util.errors import InputError, naming_rejected
from fewest.util.user_errors import reporting_user_errors
from fewest.util.wording import quote

FORMATS: dict[str, Callable[[Tree, int | None], Iterable[str]]] = {
    "tree": render_tree,
    "paths": render_paths,
    "key": lambda tree, depth: write_text(make_outline(tree, depth)),
    "md": lambda tree, depth: write_markdown(make_outline(tree, depth)),
    "key-html": lambda tree, depth: write_page(make_outline(tree, depth)),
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

    A game written in Python must be given as `game` for a proof, and for a page to tell its rules.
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
        return _draw(get_tree(source), format, depth, game or get_game(source))
    with naming_rejected(repr(os.fspath(source))):
        saved = open_saved(source)
        if isinstance(saved, Tree):
            return _draw(saved, format, depth, game)
        if format != "tree":
            raise InputError(f"a proof is told in words, and has no format {quote(format)}")
        from fewest.explain.proof import explain_proof  # it loads the checker, and NumPy with it

        return list(explain_proof(saved, game))


def _draw(tree: Tree, format: str, depth: int | None, game: Game | str | None) -> Iterable[str]:
    if format != "html" or (game is None and tree.spec.game.name not in GAMES):
        return FORMATS[format](tree, depth)
    made, sentences = rebuild_game(tree.spec.game, game), []
    if tree.distilled and tree.distilled.strategy in GREEDY_RULES and tree.steps:
        from fewest.search.distill.result import write_sentences

        rules = rebuild_problem(tree.spec, made).rules
        sentences = write_sentences(rules, tree.distilled.strategy, list(tree.distilled.exceptions))
    return render_page(tree, depth, made, sentences=sentences)
