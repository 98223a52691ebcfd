"""A strategy as text: a tree to play from, one game a line, or a key."""

from collections.abc import Iterator
from typing import NamedTuple

from fewest.core.tree import Node, Tree
from fewest.render.words import (
    describe_problem,
    describe_recipes,
    describe_strategy,
)
from fewest.util.errors import InputError
from fewest.util.wording import format_count, make_printable, pluralize

WIDTH = 79
MAX_LINES = 5_000_000
KEY_COLUMN = 44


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
    ending = "'!' marks a guess that must be right" if nodes[-1].won else "'=' gives the answer"
    yield f"Read 'reply → next guess'; {ending}."
    yield ""
    stack = [_Row("", "", nodes[0], 1)]
    while stack:
        lead, indent, node, level = stack.pop()
        line = lead + _name_node(tree, node)
        branches = [
            (make_printable(reply), nodes[child])
            for reply, child in node.replies.items()
            if not nodes[child].won
        ]
        if branches and depth is not None and level >= depth:
            yield f"{line}  ... {pluralize(node.count, 'candidate')}"
            continue
        endings = [
            f"{reply} → {_name_node(tree, child)}"
            for reply, child in branches
            if _is_last(tree, child)
        ]
        with_endings = f"{line}   ({', '.join(endings)})"
        if endings and len(with_endings) <= WIDTH:
            line = with_endings
            branches = [(reply, child) for reply, child in branches if not _is_last(tree, child)]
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


def render_key(tree: Tree, depth: int | None = None) -> Iterator[str]:
    """Numbered steps, as a field guide prints them. Replies that lead to one place share a line."""
    step_numbers = _number_steps(tree, depth)
    margin = len(str(len(step_numbers)))
    yield describe_problem(tree.spec)
    for index, number in step_numbers.items():
        node = tree.nodes[index]
        yield ""
        yield f"{number:{margin}}. {_name_node(tree, node)}"
        leads: dict[str, list[str]] = {}
        for reply, child in node.replies.items():
            leads.setdefault(_name_destination(tree, child, step_numbers), []).append(reply)
        for destination, replies in leads.items():
            lead = f"{'':{margin}}  - {make_printable(' or '.join(replies))} "
            yield f"{lead:.<{KEY_COLUMN}}.. {make_printable(destination)}"


def _number_steps(tree: Tree, depth: int | None) -> dict[int, int]:
    """The key's number for each node that is one of its steps."""
    levels = {0: 1}
    for index, node in enumerate(tree.nodes):
        if index in levels and (depth is None or levels[index] < depth):
            for child in node.replies.values():
                if not _is_last(tree, tree.nodes[child]):
                    levels.setdefault(child, levels[index] + 1)
    return {index: number for number, index in enumerate(sorted(levels), 1)}


def _name_destination(tree: Tree, index: int, step_numbers: dict[int, int]) -> str:
    node = tree.nodes[index]
    if index in step_numbers:
        return f"go to {step_numbers[index]}"
    if _is_last(tree, node):
        return node.guess or node.answer or ""
    return pluralize(node.count, "candidate")


def _name_node(tree: Tree, node: Node) -> str:
    if node.guess is None:
        return make_printable(f"= {node.answer}")
    guess = make_printable(node.guess)
    return f"{guess}!" if _is_sure_win(tree, node) else guess


def _is_sure_win(tree: Tree, node: Node) -> bool:
    return [tree.nodes[child].won for child in node.replies.values()] == [True]


def _is_last(tree: Tree, node: Node) -> bool:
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
