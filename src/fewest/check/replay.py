"""Plays a strategy against every secret, through the game's own rules."""

from fewest.core.game import Position
from fewest.core.problem import Problem, one_fewer
from fewest.core.table_rules import index_by_label
from fewest.strategy import Node, Strategy
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, RejectedError, quote
from fewest.util.numbers import pluralize


def check_strategy(strategy: Strategy, problem: Problem) -> None:
    """Passes only if every figure that follows from the nodes is true of the game."""
    nodes = strategy._nodes
    seen = set()
    stack: list[tuple[int, Position, int | None, str]] = [(0, problem.position, problem.left, "")]
    while stack:
        index, position, left, moves = stack.pop()
        if (index, position, left) in seen:
            continue
        seen.add((index, position, left))
        node = nodes[index]
        try:
            parts = _check_node(problem, node, position, left, first=index == 0)
        except InputError as error:
            place = f"after {_shortened(moves)}" if moves else "at the start"
            raise RejectedError(f"node {index}, {place}: {error}") from None
        for reply, part in reversed(parts.items()):
            so_far = f"{moves[-200:]} {node.guess}={reply}"
            stack.append((node.replies[reply], part, one_fewer(left), so_far))
        check_deadline(f"replaying the strategy: {len(seen):,} positions")


def _check_node(
    problem: Problem, node: Node, position: Position, left: int | None, first: bool
) -> dict[str, Position]:
    rules, game = problem.rules, problem.game
    count = rules.count(position)
    if node.guess is None:
        if not rules.ended(position):
            raise InputError(f"it stops with {pluralize(count, 'candidate')} and the game not over")
        if node.answer != (answer := rules.answer(position)):
            raise InputError(f"it answers {quote(node.answer)}, but the answer is {quote(answer)}")
        if node != Node.ending(rules, position):
            raise InputError("its count, weight or mark of a win is not the game's")
        return {}
    if rules.ended(position):
        raise InputError("it guesses again after the game has ended")
    if left == 0:
        raise InputError(f"it needs more than the {problem.max_guesses} guesses allowed")
    guess = rules.read_guess(position, node.guess)
    if first and problem.first and guess != problem.first[0]:
        raise InputError(f"it must start with {quote(game.label(problem.first[0]))}")
    parts = rules.parts(position, guess)
    replies = index_by_label(parts, game.reply_label, "replies")
    for reply in replies:
        if reply not in node.replies:
            raise InputError(f"it has no move for the reply {quote(reply)} to {quote(node.guess)}")
    for reply in node.replies:
        if reply not in replies:
            raise InputError(f"{quote(node.guess)} cannot get the reply {quote(reply)}")
    if node.count != count:
        raise InputError(f"it counts {pluralize(node.count, 'candidate')}, but there are {count:,}")
    if node.cost != rules.cost(guess):
        raise InputError(f"its cost for {quote(node.guess)} is not the game's")
    return {label: parts[reply] for label, reply in replies.items()}


def _shortened(moves: str) -> str:
    return repr(moves.strip() if len(moves) < 200 else f"...{moves[-200:]}")
