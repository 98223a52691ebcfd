"""Writes out a strategy once its value is known. It is the same however the search went."""

from fewest.games.registry import setting_of
from fewest.model.claims import assumptions
from fewest.model.errors import InputError
from fewest.model.game import Guess, Position
from fewest.model.nested import Nested, run_nested
from fewest.model.numbers import Value, exact, spell
from fewest.model.problem import one_fewer
from fewest.model.progress import report
from fewest.model.solver import Solver
from fewest.model.strategy import Node, Strategy
from fewest.model.table_arena import labelled


def strategy_within(solver: Solver, optimum: Value, proved: bool = True) -> Strategy:
    """Unless the value is `proved`, the strategy may turn out better, or if narrow, worse."""
    problem = solver.problem
    nodes, weights_add_up = _nodes(solver, optimum)
    strategy = Strategy(setting_of(problem), nodes, problem.game, weights_add_up)
    if strategy._value != optimum and proved:  # the table and `reply` disagree
        if assumptions(problem):
            raise InputError("the game's lower_bound() is too high: a strategy does better")
        raise InputError(
            f"the search found {spell(exact(optimum))}, but replaying it gives "
            f"{spell(strategy._value)}: the game's table() and reply() must agree, "
            "and always give the same replies"
        )
    return strategy


def _nodes(solver: Solver, optimum: Value) -> tuple[tuple[Node, ...], bool]:
    """The nodes, and whether the weights of each one's parts add up to its own."""
    problem = solver.problem
    arena, game = problem.arena, problem.game
    nodes: list[Node] = []  # children first
    places: dict[object, int] = {}
    weights_add_up = True

    def visit(
        position: Position, left: int | None, limit: Value | None, forced: tuple[Guess, ...] = ()
    ) -> Nested[int]:
        """Keeps within `limit`, or without one plays best."""
        nonlocal weights_add_up
        key = position, left, limit
        if not forced and (place := places.get(key)) is not None:
            return place
        if arena.ended(position):
            node = Node.ending(arena, position)
        else:
            allowed = solver.value(position, left) if limit is None else limit
            guess = forced[0] if forced else solver.choose(position, left, allowed)
            cost, parts = arena.cost(guess), arena.parts(position, guess)
            weights_add_up &= arena.divides_weight(position, parts.values())
            labels = labelled(parts, game.reply_label, "replies")
            replies = dict.fromkeys(labels, 0)
            for label, reply in reversed(labels.items()):
                rest = None if solver.worth_perfecting(parts[reply]) else allowed - cost
                replies[label] = yield visit(parts[reply], one_fewer(left), rest)
            node = Node(arena.count(position), game.label(guess), replies, cost)
            if len(replies) > 1:
                report(f"writing out the strategy: {len(nodes):,} positions")
        places[key] = len(nodes)
        nodes.append(node)
        return len(nodes) - 1

    last = run_nested(visit(problem.position, problem.left, optimum, problem.first))
    for node in nodes:
        for label, place in node.replies.items():
            node.replies[label] = last - place
    return tuple(reversed(nodes)), weights_add_up
