"""Where a strategy departs from a greedy rule."""

from fewest.greedy.player import GreedyPlayer
from fewest.model.game import Guess, Position
from fewest.model.notation import index_by_label, read_guess
from fewest.model.objective import Objective
from fewest.model.rules import Rules
from fewest.model.tree import Departure, Tree
from fewest.util.deadline import check_deadline
from fewest.util.numbers import Exact
from fewest.util.recursion import Recursion, run_recursion


class Exceptions(Objective):
    """The number of guesses that are not the rule's."""

    name, description = "exceptions", "fewest exceptions"

    def __init__(self, player: GreedyPlayer) -> None:
        self.player = player

    def charge(self, rules: Rules, position: Position, guess: Guess) -> Exact:
        return 0 if guess == self.player.find_guess(position) else 1


def list_exceptions(tree: Tree, player: GreedyPlayer) -> list[Departure]:
    """In the order of play. The tree must be a valid strategy for the player's problem."""
    rules = player.rules
    exceptions: list[Departure] = []
    without_any: set[tuple[int, Position]] = set()  # a shared node may be reached very often
    moves: list[tuple[str, str]] = []

    def visit(index: int, position: Position) -> Recursion[None]:
        node, count = tree.nodes[index], len(exceptions)
        if node.guess is None or (index, position) in without_any:
            return
        check_deadline("comparing the strategy with its rule")
        guess = read_guess(rules, position, node.guess)
        if guess != player.find_guess(position):
            exceptions.append(Departure(tuple(moves), node.guess))
        parts = rules.parts(position, guess)
        for label, reply in index_by_label(parts, rules.game.reply_label, "replies").items():
            moves.append((node.guess, label))
            yield visit(node.replies[label], parts[reply])
            moves.pop()
        if len(exceptions) == count:
            without_any.add((index, position))

    run_recursion(visit(0, player.problem.position))
    return exceptions
