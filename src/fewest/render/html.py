"""A strategy as one page that needs no network."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pkgutil import resolve_name

from fewest.files.strategy import save_tree
from fewest.files.writing import writing
from fewest.model.game import Game
from fewest.model.objective import LOSSES, SIZE
from fewest.model.tree import Node, Tree
from fewest.model.vocabulary import Vocabulary
from fewest.render.looks import find_look
from fewest.render.templates import frame_page, render_template
from fewest.render.words import describe_recipes, describe_spending, measure_bars
from fewest.util.arguments import PathLike
from fewest.util.numbers import format_percent, format_short
from fewest.util.wording import pluralize

PAGE_SUFFIXES = (".html", ".htm")
OWN_PAGES = {"table": "fewest.keys.writers:show_page"}  # by the game's name
RULES = {
    "consistent": "Each of its guesses could be the secret.",
    "hard": "It keeps to hard mode.",
}


def names_page(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(PAGE_SUFFIXES)


def save_strategy(
    tree: Tree, path: PathLike, game: Game | None, verdict: str = "", sentences: Sequence[str] = ()
) -> None:
    """As a page if the name ends so, and otherwise as a strategy file."""
    if not names_page(path):
        save_tree(tree, path)
        return
    with writing(path) as file:
        [page] = render_page(tree, None, game, verdict, sentences)
        file.write(page.encode())


def render_page(
    tree: Tree,
    depth: int | None = None,
    game: Game | None = None,
    verdict: str = "",
    sentences: Sequence[str] = (),
) -> list[str]:
    """The tree starts open down to `depth`. `sentences` tell a distilled strategy."""
    if tree.spec.game.name in OWN_PAGES:
        remarks = [*filter(None, [verdict]), *(sentences or describe_recipes(tree))]
        return list(resolve_name(OWN_PAGES[tree.spec.game.name])(tree, None, game, remarks))
    look, exceptions = find_look(tree.spec.game, game), tree.distilled and tree.distilled.exceptions
    tally = tree.tally
    page = render_template(
        "game.html",
        title=look.title,
        rules=look.rules,
        figures=" ".join([*_describe_figures(tree), verdict]).strip(),
        sentences=sentences or list(_describe_distilled(tree)),
        fixed=tree.fixed_guesses,
        unit="cost" if tree.has_costs else "guesses",
        counted="secrets" if sum(tally.histogram.values()) == tree.nodes[0].count else "endings",
        bars=list(_list_bars(tree)),
        data={
            "look": asdict(look),
            "depth": depth or 1,
            "before": tree.spec.moves,
            "cap": tree.spec.max_guesses if tree.spec.objective == LOSSES.name else None,
            "exceptions": [[reply for _, reply in each.moves] for each in exceptions or ()],
            "nodes": [_pack_node(node) for node in tree.nodes],
        },
    )
    return [page]


def render_frame(tree: Tree, game: Game | None) -> str:
    return frame_page(*render_page(tree, game=game))


def _describe_figures(tree: Tree) -> Iterator[str]:
    spec, tally = tree.spec, tree.tally
    worst = describe_spending(tally.worst, tree.has_costs, Vocabulary())
    average = "" if tally.average is None else f", and {format_short(tally.average)} on average"
    subject = "From the moves so far, this strategy" if spec.moves else "This strategy"
    if tree.chance is not None:
        cap = pluralize(int(tree.left), "guess")
        yield f"{subject} wins within {cap} {format_percent(tree.chance)} of the time."
        subject = "It"
    yield f"{subject} takes at most {worst}{average}."
    if spec.objective == SIZE.name:
        yield f"It has {pluralize(tree.steps, 'step')} in all."
    if spec.rule in RULES:
        yield RULES[spec.rule]


def _describe_distilled(tree: Tree) -> Iterator[str]:
    """Without the game, which has better words."""
    if tree.distilled:
        yield f"Follow the greedy rule {tree.distilled.strategy}."
        for moves, guess in ((each.moves, each.guess) for each in tree.distilled.exceptions):
            condition = " and ".join(f"{made} gets {reply}" for made, reply in moves)
            yield f"But if {condition}, play {guess}." if moves else f"But start with {guess}."


def _list_bars(tree: Tree) -> Iterator[dict[str, object]]:
    heights = measure_bars(tree.tally)
    tallest, can_lose = max(heights.values()), tree.chance is not None and not tree.has_costs
    for label, count in heights.items():
        is_lost = can_lose and int(label.partition("-")[0]) > tree.left
        percent = round((70 if can_lose else 100) * count / tallest, 1)  # with room for a word
        yield {"label": label, "count": count, "percent": percent, "is_lost": is_lost}


def _pack_node(node: Node) -> list[object]:
    """As nodes.js reads it."""
    if node.guess is None:
        return [node.count, node.answer, int(node.won)]
    return [node.count, node.guess, list(node.replies.items())]
