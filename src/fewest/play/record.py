"""Writes down what any player would do, as a strategy that can be saved, shown and verified."""

from collections.abc import Iterable

from fewest.games.registry import make_spec
from fewest.model.game import Game, Guess, Position, Reply
from fewest.model.limits import check_strategy_fits
from fewest.model.notation import GivenMove, index_by_label, list_given_moves
from fewest.model.objective import ObjectiveName
from fewest.model.player import Player
from fewest.model.problem import ANY_GUESS, Problem, make_problem
from fewest.model.rules import Parts, RuleName, Rules, overlap_error
from fewest.model.state import NO_CAP
from fewest.model.tree import Node, Tree, make_ending
from fewest.play.branches import Branch
from fewest.play.oracles import PositionOracle
from fewest.play.players import GivenStrategy, make_player, prepare_game
from fewest.play.score import count_endless, play_game
from fewest.strategy import Strategy
from fewest.util.deadline import check_deadline
from fewest.util.errors import FewestError, InputError, warn
from fewest.util.user_errors import reporting_user_errors


@reporting_user_errors
def record(
    game: Game,
    strategy: GivenStrategy,
    *,
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
) -> Strategy:
    """Any strategy that `score` takes, played down every line of replies. It must win them all.

    `objective` is what `verify` will measure it by.
    """
    given = list_given_moves(moves)
    game = prepare_game(game, strategy, given, first)
    player = make_player(strategy, game, rule, first, given)
    problem = make_problem(game, objective, rule, max_guesses, first, player.opening)
    check_strategy_fits(problem.rules.count(problem.position))
    root = _play_every_line(player, problem)
    return Strategy(_make_tree(root, problem), game)


def _play_every_line(player: Player, problem: Problem) -> Branch:
    rules, root = problem.rules, Branch(problem.position)
    cap = problem.state.left if problem.objective.has_strict_cap else NO_CAP
    if cap == NO_CAP:
        cap = count_endless(rules.count(problem.position))
    plays_on = False
    for number, branch in enumerate(root.walk()):
        if branch.guess is ANY_GUESS:
            guide = _Guide(rules, root, branch)
            oracle = PositionOracle(problem, guide.pick, guide.find_parts)
            fault = play_game(player, oracle, int(cap)).fault
            if fault:
                raise FewestError(f"the strategy failed: {fault}")
            plays_on |= guide.plays_on
            check_deadline(f"writing out the strategy: {number:,} positions")
    if plays_on:
        warn("The strategy guesses on when the answer is known. What is saved stops there.")
    return root


class _Guide:
    """Leads one game to a branch, and on from there by each guess's first reply."""

    def __init__(self, rules: Rules, root: Branch, goal: Branch) -> None:
        self._rules, self._branch = rules, root
        self._replies = [reply for _, reply in reversed(goal.list_moves())]
        self.plays_on = False

    def find_parts(self, position: Position, guess: Guess) -> Parts:
        rules, branch = self._rules, self._branch
        if rules.has_ended(branch.position):
            self.plays_on = True
            return rules.parts(position, guess)
        if branch.guess is ANY_GUESS:
            branch.grow(rules, guess)
        elif branch.guess != guess:
            raise InputError(
                f"the strategy does not always make the same guess {branch.describe_place(rules)}, "
                "so it cannot be saved"
            )
        return {reply: child.position for reply, child in branch.children.items()}

    def pick(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        reply = self._replies.pop() if self._replies else next(iter(parts))
        self._branch = self._branch.children.get(reply, self._branch)
        return reply


def _make_tree(root: Branch, problem: Problem) -> Tree:
    rules, game = problem.rules, problem.game
    numbers = {branch: number for number, branch in enumerate(root.walk())}
    nodes, weights_add_up = [], True
    for branch in numbers:
        position, children = branch.position, branch.children
        if not children:
            nodes.append(make_ending(rules, position))
            continue
        if not rules.divides_weight(position, (child.position for child in children.values())):
            if problem.objective.is_weighted:
                raise overlap_error(rules, position, branch.guess)
            weights_add_up = False
        labelled = index_by_label(children, game.reply_label, "replies")
        replies = {label: numbers[children[reply]] for label, reply in labelled.items()}
        guess = branch.guess
        nodes.append(Node(rules.count(position), game.label(guess), replies, rules.cost(guess)))
    return Tree(make_spec(problem), tuple(nodes), weights_add_up)
