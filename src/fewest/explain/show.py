"""A saved file, drawn in a format of the user's choice."""

import os
from collections.abc import Callable, Iterable
from pkgutil import resolve_name

from fewest.games.registry import GAMES, rebuild_game, rebuild_problem
from fewest.model.game import Game
from fewest.model.greedy import GREEDY_RULES
from fewest.model.saved import open_saved
from fewest.model.tree import Tree
from fewest.render.html import render_page
from fewest.render.strategy import Strategy, get_game, get_tree, require_strategy_or_path
from fewest.util.arguments import PathLike, reporting_user_errors, require_choice, require_int
from fewest.util.errors import InputError, naming_rejected, warn
from fewest.util.wording import quote

# Each takes a tree and a depth, and gives lines. Only the one that is asked for is imported.
FORMATS = {
    "tree": "fewest.render.text:render_tree",
    "paths": "fewest.render.text:render_paths",
    "key": "fewest.keys.writers:show_text",
    "md": "fewest.keys.writers:show_markdown",
    "key-html": "fewest.keys.html:show_page",
    "dot": "fewest.render.graphviz:render_dot",
    "svg": "fewest.render.graphviz:render_svg",
    "html": "fewest.render.html:render_page",
}


def show(
    source: Strategy | PathLike,
    *,
    format: str = "tree",
    depth: int | None = None,
    game: Game | str | None = None,
    seed: int | None = None,
) -> str:
    """Draws a strategy, or a saved one, down to `depth` guesses; or tells a small saved proof.

    A game written in Python must be given as `game` for a proof, and for a page to tell its rules.
    `seed` draws one strategy from a lottery.
    """
    return "".join(f"{line}\n" for line in render_lines(source, format, depth, game, seed))


@reporting_user_errors
def render_lines(
    source: Strategy | PathLike,
    format: str,
    depth: int | None,
    game: Game | str | None,
    seed: int | None = None,
) -> Iterable[str]:
    require_choice("format", format, FORMATS)
    if depth is not None:
        require_int("depth", depth, 1)
    source = require_strategy_or_path(source)
    if isinstance(source, Strategy):
        return _draw(
            _choose(get_tree(source), format, seed), format, depth, game or get_game(source)
        )
    with naming_rejected(repr(os.fspath(source))):
        saved = open_saved(source)
        if isinstance(saved, Tree):
            return _draw(_choose(saved, format, seed), format, depth, game)
        if format != "tree":
            raise InputError(f"a proof is told in words, and has no format {quote(format)}")
        from fewest.explain.proof import explain_proof  # it loads the checker, and NumPy with it

        return list(explain_proof(saved, game))


def _choose(tree: Tree, format: str, seed: int | None) -> Tree:
    if seed is not None:
        return get_tree(Strategy(tree).draw(seed))
    if tree.lottery is None or format in ("tree", "html"):
        return tree
    warn("This is only the likeliest strategy of a lottery: --seed draws one by lot.")
    return tree.tickets[0][1]


def _draw(tree: Tree, format: str, depth: int | None, game: Game | str | None) -> Iterable[str]:
    if format != "html" or (game is None and tree.spec.game.name not in GAMES):
        draw: Callable[[Tree, int | None], Iterable[str]] = resolve_name(FORMATS[format])
        return draw(tree, depth)
    made, sentences = rebuild_game(tree.spec.game, game), []
    if tree.distilled and tree.distilled.strategy in GREEDY_RULES and tree.steps:
        from fewest.search.distill import write_sentences

        rules = rebuild_problem(tree.spec, made).rules
        sentences = write_sentences(rules, tree.distilled.strategy, list(tree.distilled.exceptions))
    return render_page(tree, depth, made, sentences=sentences)
