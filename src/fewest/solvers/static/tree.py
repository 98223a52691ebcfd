"""A fixed list of guesses as an ordinary strategy."""

from collections.abc import Sequence
from functools import lru_cache

from fewest.games.registry import make_spec
from fewest.model.game import Guess, Position
from fewest.model.notation import index_by_label
from fewest.model.problem import Problem
from fewest.model.tree import Node, Tree, make_ending
from fewest.solvers.planner.plan import disagreement_error
from fewest.util.deadline import watch_items


def write_static_tree(problem: Problem, guesses: Sequence[Guess]) -> Tree:
    """It asks the list in order until the answer is settled, and then wins if the game must be won.

    It records the list as far as some game needs it.
    """
    rules, game = problem.rules, problem.game
    label_reply = lru_cache(maxsize=None, typed=True)(game.reply_label)
    nodes: list[Node] = []
    weights_add_up, needed = True, int(problem.has_first and bool(guesses))
    level, depth = {problem.position: 0}, 0  # the positions after so many guesses, and their nodes
    while level:
        following: dict[Position, int] = {}
        end = len(nodes) + len(level)
        for position in watch_items(level, "writing out the strategy"):
            if rules.has_ended(position):
                nodes.append(make_ending(rules, position))
                continue
            guess = _choose_guess(problem, position, guesses, depth)
            if not _wins_next(problem, position):
                needed = depth + 1
            parts = rules.parts(position, guess)
            weights_add_up &= rules.divides_weight(position, parts.values())
            replies = {
                label: following.setdefault(parts[reply], end + len(following))
                for label, reply in index_by_label(parts, label_reply, "replies").items()
            }
            nodes.append(Node(rules.count(position), game.label(guess), replies, rules.cost(guess)))
        level, depth = following, depth + 1
    fixed = tuple(map(game.label, guesses[:needed]))
    return Tree(make_spec(problem), tuple(nodes), weights_add_up, fixed_guesses=fixed)


def _wins_next(problem: Problem, position: Position) -> bool:
    return problem.rules.must_guess_secret and problem.rules.count(position) == 1


def _choose_guess(
    problem: Problem, position: Position, guesses: Sequence[Guess], depth: int
) -> Guess:
    rules = problem.rules
    if depth == 0 and problem.has_first:
        return problem.first
    if _wins_next(problem, position):
        return rules.candidates(position)[0]
    if depth >= len(guesses):
        raise disagreement_error()
    return guesses[depth]
