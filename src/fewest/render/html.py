"""A strategy as one page that needs no network."""

from html import escape

from fewest.core.game import Game
from fewest.games.registry import GAMES
from fewest.render.words import bars, describe_problem, describe_tally, has_costs
from fewest.strategy import Strategy


def page(strategy: Strategy, depth: int | None = None) -> list[str]:
    """The tree starts open down to `depth`; the whole strategy is always there."""
    from jinja2 import Environment, PackageLoader

    pages = Environment(loader=PackageLoader("fewest.render", "page"), autoescape=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    spec, costs = strategy._spec, has_costs(strategy)
    nodes = [
        [node.count, node.guess, list(node.replies.items())]
        if node.guess is not None
        else [node.count, node.answer, int(node.won)]
        for node in strategy._nodes
    ]
    title, _, conditions = describe_problem(spec).partition(": ")
    data = {
        "look": GAMES.get(spec.game["name"], Game)._look,
        "depth": depth or 1,
        "before": spec.moves,
        "nodes": nodes,
    }
    return [
        pages.get_template("page.html").render(
            title=title,
            conditions=conditions,
            summary=describe_tally(strategy._tally, costs),
            unit="cost" if costs else "guesses",
            bars=bars(strategy._tally),
            data=data,
        )
    ]


def framed(strategy: Strategy) -> str:
    """For a notebook, in a frame that keeps its script and styles to itself."""
    return (
        '<iframe sandbox="allow-scripts" title="strategy" style="width:100%;height:34em;border:0" '
        f'srcdoc="{escape(page(strategy)[0])}"></iframe>'
    )
