"""A strategy as text: a tree to play from, or one game a line."""

from collections.abc import Iterator

from fewest.render.words import describe_problem, describe_tally, has_costs
from fewest.strategy import Node, Strategy
from fewest.util.errors import InputError, make_printable
from fewest.util.numbers import format_count, pluralize

WIDTH = 79
MAX_LINES = 5_000_000
KEY_COLUMN = 44


def tree(strategy: Strategy, depth: int | None = None) -> Iterator[str]:
    """Each line is a reply and the guess that follows it. Endings share their guess's line."""
    nodes = _not_endless(strategy, depth)
    yield describe_problem(strategy._spec)
    yield f"This strategy takes {describe_tally(strategy._tally, has_costs(strategy))}."
    ending = "'!' marks a guess that must be right" if nodes[-1].won else "'=' gives the answer"
    yield f"Read 'reply → next guess'; {ending}."
    yield ""
    stack = [("", "", nodes[0], 1)]
    while stack:
        lead, indent, node, level = stack.pop()
        line = lead + _name(node, nodes)
        branches = [
            (make_printable(reply), nodes[child])
            for reply, child in node.replies.items()
            if not nodes[child].won
        ]
        if branches and depth is not None and level >= depth:
            yield f"{line}  ... {pluralize(node.count, 'candidate')}"
            continue
        endings = [f"{r} → {_name(child, nodes)}" for r, child in branches if _ends(child, nodes)]
        if endings and len(joined := f"{line}   ({', '.join(endings)})") <= WIDTH:
            line = joined
            branches = [(reply, child) for reply, child in branches if not _ends(child, nodes)]
        yield line
        for place, (reply, child) in enumerate(reversed(branches)):
            fork, rail = ("└─ ", "   ") if place == 0 else ("├─ ", "│  ")
            stack.append((f"{indent}{fork}{reply} → ", indent + rail, child, level + 1))


def paths(strategy: Strategy, depth: int | None = None) -> Iterator[str]:
    nodes = _not_endless(strategy, depth)
    stack: list[tuple[tuple[str, ...], Node]] = [((), nodes[0])]
    while stack:
        moves, node = stack.pop()
        if node.guess is None:
            yield make_printable(
                " ".join(moves if moves and node.won else (*moves, f"-> {node.answer}"))
            )
        elif depth is not None and len(moves) >= depth:
            yield make_printable(" ".join((*moves, "...")))
        else:
            for reply, index in reversed(node.replies.items()):
                stack.append(((*moves, f"{node.guess}={reply}"), nodes[index]))


def _is_sure(node: Node, nodes: tuple[Node, ...]) -> bool:
    return [nodes[child].won for child in node.replies.values()] == [True]


def _ends(node: Node, nodes: tuple[Node, ...]) -> bool:
    return node.guess is None or _is_sure(node, nodes)


def _name(node: Node, nodes: tuple[Node, ...]) -> str:
    if node.guess is None:
        return make_printable(f"= {node.answer}")
    return make_printable(node.guess) + ("!" if _is_sure(node, nodes) else "")


def key(strategy: Strategy, depth: int | None = None) -> Iterator[str]:
    """Numbered steps, as a field guide prints them. Replies that lead to one place share a line."""
    nodes = strategy._nodes
    levels = {0: 1}  # of the nodes that are steps
    for index, node in enumerate(nodes):
        if index in levels and (depth is None or levels[index] < depth):
            for child in node.replies.values():
                if not _ends(nodes[child], nodes):
                    levels.setdefault(child, levels[index] + 1)
    numbers = {index: number for number, index in enumerate(sorted(levels), 1)}
    margin = len(str(len(numbers)))
    yield describe_problem(strategy._spec)
    for index, number in numbers.items():
        node = nodes[index]
        yield ""
        yield f"{number:{margin}}. {_name(node, nodes)}"
        leads: dict[str, list[str]] = {}
        for reply, child in node.replies.items():
            end = nodes[child]
            if child in numbers:
                place = f"go to {numbers[child]}"
            elif _ends(end, nodes):
                place = end.guess or end.answer or ""
            else:
                place = pluralize(end.count, "candidate")
            leads.setdefault(place, []).append(reply)
        for place, replies in leads.items():
            lead = f"{'':{margin}}  - {make_printable(' or '.join(replies))} "
            yield f"{lead:.<{KEY_COLUMN}}.. {make_printable(place)}"


def _not_endless(strategy: Strategy, depth: int | None) -> tuple[Node, ...]:
    """Shared positions are written out each time that they are reached, which may be very often."""
    nodes = strategy._nodes
    lines: dict[int, int] = {}
    for index in reversed(range(len(nodes))):
        lines[index] = 1 + sum(lines[child] for child in nodes[index].replies.values())
    if depth is None and lines[0] > MAX_LINES:
        raise InputError(
            f"that would be {format_count(lines[0])} lines: give --depth K, or --format key"
        )
    return nodes
