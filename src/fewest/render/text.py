"""A strategy as text: a tree to play from, or one game a line."""

from collections.abc import Iterator
from typing import NamedTuple

from fewest.games.registry import get_saved_vocabulary
from fewest.model.tree import Node, Tree
from fewest.render.words import (
    describe_problem,
    describe_recipes,
    describe_strategy,
)
from fewest.util.errors import InputError
from fewest.util.numbers import format_percent
from fewest.util.wording import format_count, make_printable, pluralize

WIDTH = 79
MAX_LINES = 5_000_000


class _Row(NamedTuple):
    """A line of the tree that is still to be written."""

    lead: str  # what stands before the guess
    indent: str  # of the lines below it
    node: Node
    level: int


def render_tree(tree: Tree, depth: int | None = None) -> Iterator[str]:
    """Each line is a reply and the guess that follows it. Endings share their guess's line."""
    _check_length(tree, depth)
    nodes = tree.nodes
    yield describe_problem(tree.spec)
    yield from describe_strategy(tree)
    yield from describe_recipes(tree)
    if tree.lottery:
        yield f"Below is the likeliest, with a chance of {format_percent(tree.tickets[0][0])}."
    ending = "'!' marks a guess that must be right" if nodes[-1].won else "'=' gives the answer"
    words = get_saved_vocabulary(tree.spec.game)
    yield f"Read 'reply → next {words.move}'; {ending}."
    yield ""
    stack = [_Row("", "", nodes[0], 1)]
    while stack:
        lead, indent, node, level = stack.pop()
        line = lead + name_node(tree, node)
        branches = [
            (make_printable(reply), nodes[child])
            for reply, child in node.replies.items()
            if not nodes[child].won
        ]
        if branches and depth is not None and level >= depth:
            yield f"{line}  ... {pluralize(node.count, words.candidate)}"
            continue
        endings = [
            f"{reply} → {name_node(tree, child)}"
            for reply, child in branches
            if is_last(tree, child)
        ]
        with_endings = f"{line}   ({', '.join(endings)})"
        if endings and len(with_endings) <= WIDTH:
            line = with_endings
            branches = [(reply, child) for reply, child in branches if not is_last(tree, child)]
        yield line
        for place, (reply, child) in enumerate(reversed(branches)):
            fork, rail = ("└─ ", "   ") if place == 0 else ("├─ ", "│  ")
            stack.append(_Row(f"{indent}{fork}{reply} → ", indent + rail, child, level + 1))


def render_paths(tree: Tree, depth: int | None = None) -> Iterator[str]:
    _check_length(tree, depth)
    stack: list[tuple[tuple[str, ...], Node]] = [((), tree.nodes[0])]
    while stack:
        moves, node = stack.pop()
        if node.guess is None:
            words = moves if moves and node.won else (*moves, f"-> {node.answer}")
            yield make_printable(" ".join(words))
        elif depth is not None and len(moves) >= depth:
            yield make_printable(" ".join((*moves, "...")))
        else:
            for reply, child in reversed(node.replies.items()):
                stack.append(((*moves, f"{node.guess}={reply}"), tree.nodes[child]))


def name_node(tree: Tree, node: Node) -> str:
    if node.guess is None:
        return make_printable(f"= {node.answer}")
    guess = make_printable(node.guess)
    return f"{guess}!" if _is_sure_win(tree, node) else guess


def _is_sure_win(tree: Tree, node: Node) -> bool:
    return [tree.nodes[child].won for child in node.replies.values()] == [True]


def is_last(tree: Tree, node: Node) -> bool:
    return node.guess is None or _is_sure_win(tree, node)


def _check_length(tree: Tree, depth: int | None) -> None:
    """Shared positions are written out each time that they are reached, which may be very often."""
    if depth is not None:
        return
    lines: dict[int, int] = {}
    for index in reversed(range(len(tree.nodes))):
        lines[index] = 1 + sum(lines[child] for child in tree.nodes[index].replies.values())
    if lines[0] > MAX_LINES:
        raise InputError(
            f"that would be {format_count(lines[0])} lines: give --depth K, or --format key"
        )
