"""A strategy as one page that needs no network."""

from html import escape

from fewest.core.tree import Node, Tree
from fewest.games.registry import get_look
from fewest.render.words import describe_problem, describe_tally, measure_bars


def render_page(tree: Tree, depth: int | None = None) -> list[str]:
    """The tree starts open down to `depth`; the whole strategy is always there."""
    from jinja2 import Environment, PackageLoader

    pages = Environment(loader=PackageLoader("fewest.render", "page"), autoescape=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    title, _, conditions = describe_problem(tree.spec).partition(": ")
    page = pages.get_template("page.html").render(
        title=title,
        conditions=conditions,
        summary=describe_tally(tree.tally, tree.has_costs),
        unit="cost" if tree.has_costs else "guesses",
        bars=measure_bars(tree.tally),
        data={
            "look": get_look(tree.spec.game),
            "depth": depth or 1,
            "before": tree.spec.moves,
            "nodes": [_pack_node(node) for node in tree.nodes],
        },
    )
    return [page]


def render_frame(tree: Tree) -> str:
    """For a notebook, in a frame that keeps its script and styles to itself."""
    [page] = render_page(tree)
    return (
        '<iframe sandbox="allow-scripts" title="strategy" style="width:100%;height:34em;border:0" '
        f'srcdoc="{escape(page)}"></iframe>'
    )


def _pack_node(node: Node) -> list[object]:
    """As page.js reads it."""
    if node.guess is None:
        return [node.count, node.answer, int(node.won)]
    return [node.count, node.guess, list(node.replies.items())]
