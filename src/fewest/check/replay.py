"""Plays a strategy against every secret, through the game's own rules."""

from collections.abc import Collection

from fewest.model.game import Position
from fewest.model.notation import index_by_label, read_guess
from fewest.model.problem import Problem, State
from fewest.model.rules import Rules
from fewest.model.tree import Node, Tree, make_ending, make_stop
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, RejectedError
from fewest.util.wording import pluralize, quote

MAX_PATH_LENGTH = 200  # characters of the moves that a message quotes


def check_tree(tree: Tree, problem: Problem) -> None:
    """Passes only if every figure that follows from the nodes is true of the game."""
    seen = set()
    stack: list[tuple[int, State, str]] = [(0, problem.state, "")]
    while stack:
        index, state, path = stack.pop()
        if (index, state) in seen:
            continue
        seen.add((index, state))
        node = tree.nodes[index]
        try:
            parts = _check_node(problem, node, state, index == 0, tree.is_unfinished)
        except InputError as error:
            raise RejectedError(f"node {index}, {_describe_path(path)}: {error}") from None
        for reply, part in reversed(parts.items()):
            longer_path = f"{path[-MAX_PATH_LENGTH:]} {node.guess}={reply}"
            stack.append((node.replies[reply], state.after(part), longer_path))
        check_deadline(f"replaying the strategy: {len(seen):,} positions")


def _check_node(
    problem: Problem, node: Node, state: State, is_root: bool, may_stop: bool
) -> dict[str, Position]:
    """Returns the node's parts, by the labels of their replies."""
    rules, position = problem.rules, state.position
    if node.guess is None:
        _check_ending(rules, node, position, may_stop)
        return {}
    if not rules.overlaps and rules.has_ended(position):  # a key may still help some specimens
        raise InputError("it guesses again after the game has ended")
    if state.left == 0 and problem.objective.has_strict_cap:
        raise InputError(f"it needs more than the {problem.max_guesses} guesses allowed")
    guess = read_guess(rules, position, node.guess)
    if is_root and problem.has_first and guess != problem.first:
        raise InputError(f"it must start with {quote(rules.game.label(problem.first))}")
    parts = rules.parts(position, guess)
    replies = index_by_label(parts, rules.game.reply_label, "replies")
    _check_replies(node, replies)
    count = rules.count(position)
    if node.count != count:
        raise InputError(f"it counts {pluralize(node.count, 'candidate')}, but there are {count:,}")
    if node.won or node.weight is not None:
        raise InputError("it has a guess, so it cannot have a weight or the mark of a win")
    if node.cost != rules.cost(guess):
        raise InputError(f"its cost for {quote(node.guess)} is not the game's")
    return {label: parts[reply] for label, reply in replies.items()}


def _check_ending(rules: Rules, node: Node, position: Position, may_stop: bool) -> None:
    if not may_stop and not rules.has_ended(position):
        left = pluralize(rules.count(position), "candidate")
        raise InputError(f"it stops with {left} and the game not over")
    true = (make_stop if may_stop else make_ending)(rules, position)
    if node.answer != true.answer:
        raise InputError(f"it answers {quote(node.answer)}, but the answer is {quote(true.answer)}")
    if node != true:
        raise InputError("its count, weight or mark of a win is not the game's")


def _check_replies(node: Node, possible: Collection[str]) -> None:
    for reply in possible:
        if reply not in node.replies:
            raise InputError(f"it has no move for the reply {quote(reply)} to {quote(node.guess)}")
    for reply in node.replies:
        if reply not in possible:
            raise InputError(f"{quote(node.guess)} cannot get the reply {quote(reply)}")


def _describe_path(path: str) -> str:
    if not path:
        return "at the start"
    moves = path.strip() if len(path) < MAX_PATH_LENGTH else f"...{path[-MAX_PATH_LENGTH:]}"
    return f"after {moves!r}"
