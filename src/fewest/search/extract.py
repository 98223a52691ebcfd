"""Writes out a strategy once its value is known. It is the same however the search went."""

from fewest.core.evident import list_assumptions
from fewest.core.game import Guess, Position
from fewest.core.problem import one_fewer
from fewest.core.solver import Solver
from fewest.core.table_rules import index_by_label
from fewest.games.registry import make_spec
from fewest.strategy import Node, Strategy
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import Value, format_exact, make_exact
from fewest.util.recursion import Recursion, run_recursion


def extract_strategy(solver: Solver, optimum: Value, proved: bool = True) -> Strategy:
    """Unless the value is `proved`, the strategy may turn out better, or if narrow, worse."""
    problem = solver.problem
    nodes, weights_add_up = _nodes(solver, optimum)
    strategy = Strategy(make_spec(problem), nodes, problem.game, weights_add_up)
    if strategy._value != optimum and proved:  # the table and `reply` disagree
        if list_assumptions(problem):
            raise InputError("the game's lower_bound() is too high: a strategy does better")
        raise InputError(
            f"the search found {format_exact(make_exact(optimum))}, but replaying it gives "
            f"{format_exact(strategy._value)}: the game's table() and reply() must agree, "
            "and always give the same replies"
        )
    return strategy


def _nodes(solver: Solver, optimum: Value) -> tuple[tuple[Node, ...], bool]:
    """The nodes, and whether the weights of each one's parts add up to its own."""
    problem = solver.problem
    rules, game = problem.rules, problem.game
    nodes: list[Node] = []  # children first
    places: dict[object, int] = {}
    weights_add_up = True

    def visit(
        position: Position, left: int | None, limit: Value | None, forced: tuple[Guess, ...] = ()
    ) -> Recursion[int]:
        """Keeps within `limit`, or without one plays best."""
        nonlocal weights_add_up
        key = position, left, limit
        if not forced and (place := places.get(key)) is not None:
            return place
        if rules.ended(position):
            node = Node.ending(rules, position)
        else:
            allowed = solver.value(position, left) if limit is None else limit
            guess = forced[0] if forced else solver.choose(position, left, allowed)
            cost, parts = rules.cost(guess), rules.parts(position, guess)
            weights_add_up &= rules.divides_weight(position, parts.values())
            labels = index_by_label(parts, game.reply_label, "replies")
            replies = dict.fromkeys(labels, 0)
            for label, reply in reversed(labels.items()):
                rest = None if solver.worth_perfecting(parts[reply]) else allowed - cost
                replies[label] = yield visit(parts[reply], one_fewer(left), rest)
            node = Node(rules.count(position), game.label(guess), replies, cost)
            if len(replies) > 1:
                check_deadline(f"writing out the strategy: {len(nodes):,} positions")
        places[key] = len(nodes)
        nodes.append(node)
        return len(nodes) - 1

    last = run_recursion(visit(problem.position, problem.left, optimum, problem.first))
    for node in nodes:
        for label, place in node.replies.items():
            node.replies[label] = last - place
    return tuple(reversed(nodes)), weights_add_up
