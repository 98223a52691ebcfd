"""A strategy as one page that needs no network."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from html import escape
from pkgutil import resolve_name

import msgspec

from fewest.games.registry import GAMES, TABLE, format_title, rebuild_game
from fewest.model.extras import Look, Vocabulary, get_extras
from fewest.model.game import Game, get_origin, is_built_in
from fewest.model.objective import LOSSES, SIZE
from fewest.model.problem import GameSpec
from fewest.model.strategy_file import save_tree
from fewest.model.tree import Lottery, Node, Tree
from fewest.model.variants.game import describe_oracle, get_base
from fewest.render.words import (
    describe_lottery,
    describe_recipes,
    describe_spending,
    group_odds,
    measure_bars,
)
from fewest.util.arguments import PathLike
from fewest.util.files import writing
from fewest.util.numbers import format_percent, format_short
from fewest.util.wording import capitalize, pluralize

PAGE_SUFFIXES = (".html", ".htm")
OWN_PAGES = {"table": "fewest.keys.html:show_page"}  # by the game's name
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
    spec = tree.spec.game
    if spec.name in OWN_PAGES and not spec.is_variant and not tree.lottery:
        remarks = [*filter(None, [verdict]), *(sentences or describe_recipes(tree))]
        return list(resolve_name(OWN_PAGES[spec.name])(tree, None, game, remarks))
    look, exceptions = find_look(spec, game), tree.distilled and tree.distilled.exceptions
    page = render_template(
        "game.html",
        title=look.title,
        rules=look.rules,
        figures=" ".join([*_describe_figures(tree), verdict]).strip(),
        sentences=sentences or list(_describe_distilled(tree)),
        fixed=tree.fixed_guesses,
        chart=_chart_odds(tree.lottery) if tree.lottery else _chart_lengths(tree),
        is_lottery=tree.lottery is not None,
        data={
            "look": msgspec.to_builtins(look),
            "depth": depth or 1,
            "has_tests": spec.name == TABLE,
            "before": tree.spec.moves,
            "cap": tree.spec.max_guesses if tree.spec.objective == LOSSES.name else None,
            "exceptions": [[reply for _, reply in each.moves] for each in exceptions or ()],
            **(_pack_lottery(tree.lottery) if tree.lottery else {"nodes": _pack_nodes(tree.nodes)}),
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
    if tree.lottery:
        yield f"Drawn afresh for each game, a strategy takes {describe_lottery(tree)}."
    else:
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


def _chart_lengths(tree: Tree) -> dict[str, object]:
    heights, bars = measure_bars(tree.tally), []
    tallest, can_lose = max(heights.values()), tree.chance is not None and not tree.has_costs
    for label, count in heights.items():
        is_lost = can_lose and int(label.partition("-")[0]) > tree.left
        percent = round((70 if can_lose else 100) * count / tallest, 1)  # with room for a word
        bars.append(
            {"label": label, "amount": f"{count:,}", "percent": percent, "is_lost": is_lost}
        )
    counted = "secrets" if sum(heights.values()) == tree.nodes[0].count else "endings"
    unit = "cost" if tree.has_costs else "guesses"
    return {"title": "How long it takes", "headings": (unit, counted), "bars": bars}


def _chart_odds(lottery: Lottery) -> dict[str, object]:
    highest = max(lottery.odds.values())
    bars = [
        {"label": names, "amount": f"{float(chance):.3%}", "percent": float(100 * chance / highest)}
        for names, chance in group_odds(lottery.odds)
    ]
    return {"title": "The oracle's odds", "headings": ("secrets", "each"), "bars": bars}


def _pack_lottery(lottery: Lottery) -> dict[str, object]:
    """As lottery.js reads it."""
    return {
        "tickets": [(float(each.chance), _pack_nodes(each.nodes)) for each in lottery.tickets],
        "symmetries": [
            [list(each.guesses.items()), list(each.answers.items())] for each in lottery.symmetries
        ],
    }


def _pack_nodes(nodes: Sequence[Node]) -> list[list[object]]:
    """As nodes.js reads them."""
    return [
        [node.count, node.answer, int(node.won)]
        if node.guess is None
        else [node.count, node.guess, list(node.replies.items())]
        for node in nodes
    ]


NO_RULES = "Each guess gets a reply, which narrows the secret down."
WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])")


def find_look(spec: GameSpec, game: Game | None = None) -> Look:
    """A game written in Python has its docstring, if it is at hand: files run no code."""
    if spec.is_variant:
        return _vary_look(find_look(spec.get_base(), game and get_base(game)), spec)
    if game is None and spec.name in GAMES:
        game = rebuild_game(spec)
    if game and is_built_in(game) and (look := get_extras(game).describe_look()):
        return look
    if spec.class_name is None:
        return Look(capitalize(format_title(spec)), "")
    name, *parameters = format_title(spec).split(" ", 1)
    title = WORD_START.sub(" ", name) + "".join(f" ({each})" for each in parameters)
    return Look(title, (_read_docstrings(game) if game else "") or NO_RULES)


def _vary_look(look: Look, spec: GameSpec) -> Look:
    title = f"{look.title}, with {describe_oracle(spec.lies, spec.boards)}"
    rule = f"Each of the {spec.boards} boards has a secret, and every guess goes to them all."
    if spec.lies:
        rule = f"Up to {pluralize(spec.lies, 'reply')} in a game may be false."
    return msgspec.structs.replace(
        look, title=title, rules=f"{look.rules} {rule}", boards=spec.boards
    )


def _read_docstrings(game: Game) -> str:
    """That of a file that was named as the game, and then the class's."""
    kind = type(game)
    module = sys.modules.get(kind.__module__) if get_origin(game).files else None
    docstrings = [module and module.__doc__, kind.__doc__]
    return " ".join(" ".join(each.split()) for each in docstrings if isinstance(each, str))


def render_template(name: str, package: str = "fewest.render", /, **values: object) -> str:
    """Another package's page may use the parts that are here."""
    from jinja2 import ChoiceLoader, Environment, PackageLoader

    folders = [PackageLoader(each, "page") for each in (package, "fewest.render")]
    pages = Environment(loader=ChoiceLoader(folders), autoescape=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return pages.get_template(name).render(**values)


def frame_page(page: str) -> str:
    """For a notebook, in a frame that keeps its script and styles to itself."""
    return (
        '<iframe sandbox="allow-scripts allow-forms" title="strategy" '
        f'style="width:100%;height:34em;border:0" srcdoc="{escape(page)}"></iframe>'
    )
