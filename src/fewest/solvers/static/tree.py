"""A fixed list of guesses as an ordinary strategy."""

from collections.abc import Sequence
from functools import lru_cache

from fewest.core.game import Guess, Position
from fewest.core.notation import index_by_label
from fewest.core.problem import Problem
from fewest.core.tree import Node, Tree, make_ending
from fewest.games.registry import make_spec
from fewest.solvers.planner.plan import disagreement_error
from fewest.util.deadline import watch_items


def write_static_tree(problem: Problem, guesses: Sequence[Guess]) -> Tree:
    """It asks the list in order until the answer is settled, and then names a secret that must be."""
    rules, game = problem.rules, problem.game
    label_reply = lru_cache(maxsize=None, typed=True)(game.reply_label)
    nodes: list[Node] = []
    weights_add_up = True
    level, depth = {problem.position: 0}, 0  # the positions after so many guesses, and their nodes
    while level:
        following: dict[Position, int] = {}
        end = len(nodes) + len(level)
        for position in watch_items(level, "writing out the strategy"):
            if rules.has_ended(position):
                nodes.append(make_ending(rules, position))
                continue
            guess = _choose_guess(problem, position, guesses, depth)
            parts = rules.parts(position, guess)
            weights_add_up &= rules.divides_weight(position, parts.values())
            replies = {
                label: following.setdefault(parts[reply], end + len(following))
                for label, reply in index_by_label(parts, label_reply, "replies").items()
            }
            nodes.append(Node(rules.count(position), game.label(guess), replies, rules.cost(guess)))
        level, depth = following, depth + 1
    return Tree(make_spec(problem), tuple(nodes), weights_add_up)


def _choose_guess(
    problem: Problem, position: Position, guesses: Sequence[Guess], depth: int
) -> Guess:
    rules = problem.rules
    if depth == 0 and problem.has_first:
        return problem.first
    if rules.must_guess_secret and rules.count(position) == 1:
        return rules.candidates(position)[0]
    if depth >= len(guesses):
        raise disagreement_error()
    return guesses[depth]
