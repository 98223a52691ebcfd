"""A strategy for one position, as the planner holds it, and how it becomes a Tree."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from fewest.games.registry import make_spec
from fewest.matrix.tabulate import Indices
from fewest.model.game import Guess, Position, Reply
from fewest.model.notation import index_by_label
from fewest.model.problem import ANY_GUESS, Problem
from fewest.model.rules import Parts
from fewest.model.state import State
from fewest.model.table_rules import Candidates, TableRules
from fewest.model.tree import Node, Sequel, Tree, make_ending, renumber
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Value
from fewest.util.recursion import Recursion, run_recursion


@dataclass(frozen=True, slots=True, eq=False)
class Plan:
    """It never changes, and refers only to plans that were made before it, so it has no cycle.

    It has a guess and a plan for each reply; or else `steps`, from the kernel; or else the game has
    ended, or the guesses have run out.
    """

    value: Value
    guess: Guess = ANY_GUESS
    parts: Mapping[Reply, "Plan"] | None = None
    # A row for each position: its depth, and the numbers of its first candidate and of its guess.
    steps: Indices | None = None


NO_PLAN = Plan(INFINITY)


def write_tree(problem: Problem, plan: Plan, sequel: Sequel | None = None) -> Tree:
    """The tree is played through the game's rules, so this catches a `table` that is at fault."""
    writer = _TreeWriter(problem, sequel)
    writer.add_all(problem.state, plan)
    tree = Tree(make_spec(problem), tuple(writer.nodes), writer.weights_add_up)
    if tree.value != plan.value:
        raise disagreement_error()
    return tree


def write_nodes(problem: Problem, position: Position, plan: Plan) -> list[Node]:
    """Of a plan for one of the problem's positions, with no cap."""
    writer = _TreeWriter(problem, None)
    writer.add_all(State(position), plan)
    return writer.nodes


class _TreeWriter:
    def __init__(self, problem: Problem, sequel: Sequel | None) -> None:
        self.rules, self.game, self._sequel = problem.rules, problem.game, sequel
        self._is_weighted = problem.objective.is_weighted
        self.nodes: list[Node] = []
        self.weights_add_up = True
        self._reply_labels = lru_cache(maxsize=None, typed=True)(self.game.reply_label)

    def add_all(self, start: State, root: Plan) -> None:
        states = {root: start}
        numbers: dict[Plan, int] = {}
        links: list[tuple[dict[str, int], str, Plan]] = []
        for plan in _sort_parents_first(root):
            numbers[plan], state = len(self.nodes), states.pop(plan)
            if plan.steps is not None:
                self._add_steps(state, plan.steps)
            elif self.rules.has_ended(state.position):
                self.nodes.append(make_ending(self.rules, state.position))
            elif plan.parts is None:
                self._play_on(state.position)
            else:
                replies, parts = self._add_guess(state.position, plan.guess)
                if parts.keys() != plan.parts.keys():
                    raise disagreement_error()
                for label, reply in zip(replies, parts, strict=True):
                    states[plan.parts[reply]] = state.after(parts[reply])
                    links.append((replies, label, plan.parts[reply]))
        for replies, label, plan in links:
            replies[label] = numbers[plan]

    def _play_on(self, position: Position) -> None:
        if self._sequel is None:
            raise disagreement_error()
        offset = len(self.nodes)
        self.nodes += renumber(self._sequel(position), lambda number: offset + number)

    def _add_steps(self, root: State, steps: Indices) -> None:
        rules, nodes = cast("TableRules", self.rules), self.nodes
        guesses = {(depth, first): guess for depth, first, guess in steps.tolist()}
        stack: list[tuple[Candidates, int, dict[str, int], str]] = [(root.position, 0, {}, "")]
        while stack:
            position, depth, siblings, label = stack.pop()
            siblings[label] = len(nodes)
            if rules.has_ended(position):
                nodes.append(make_ending(rules, position))
                continue
            if len(position.indices) == 1:
                self._add_sure_guess(position)
                continue
            if depth == root.left:
                self._play_on(position)
                continue
            number = guesses.get((depth, position.indices[0]))
            if number is not None:
                guess = rules.all_guesses[number]
            elif rules.must_guess_secret:
                heaviest = max(position.indices, key=rules.weights.__getitem__)
                guess = rules.secrets[heaviest if self._is_weighted else position.indices[0]]
            else:
                raise disagreement_error()
            replies, parts = self._add_guess(position, guess)
            branches = zip(reversed(replies), reversed(list(parts.values())), strict=True)
            stack += [(part, depth + 1, replies, label) for label, part in branches]

    def _add_sure_guess(self, position: Candidates) -> None:
        """Most of a tree is made of these, so they take a short cut."""
        rules, [index] = cast("TableRules", self.rules), position.indices
        secret, weight = rules.secrets[index], rules.weights[index]
        label, win = self.game.label(secret), self._reply_labels(rules.game.reply(secret, secret))
        self.nodes.append(Node(1, label, {win: len(self.nodes) + 1}, rules.cost(secret)))
        self.nodes.append(Node(1, answer=label, won=True, weight=None if weight == 1 else weight))

    def _add_guess(self, position: Position, guess: Guess) -> tuple[dict[str, int], Parts]:
        """Returns the new node's replies, whose nodes are still to be filled in, and the parts."""
        rules = self.rules
        parts = rules.parts(position, guess)
        replies = dict.fromkeys(map(self._reply_labels, parts), 0)
        if len(parts) > 1:
            if len(replies) < len(parts):
                index_by_label(parts, self.game.reply_label, "replies")  # it raises
            check_deadline(f"writing out the strategy: {len(self.nodes):,} positions")
        self.weights_add_up &= rules.divides_weight(position, parts.values())
        label = self.game.label(guess)
        self.nodes.append(Node(rules.count(position), label, replies, rules.cost(guess)))
        return replies, parts


def _sort_parents_first(root: Plan) -> list[Plan]:
    finished: dict[Plan, None] = {}

    def visit(plan: Plan) -> Recursion[None]:
        for part in reversed(list((plan.parts or {}).values())):
            if part not in finished:
                yield visit(part)
        finished[plan] = None

    run_recursion(visit(root))
    return list(reversed(finished))


def disagreement_error() -> InputError:
    return InputError(
        "replaying a strategy gave another result than the search: the game's table() and reply() "
        "must agree, and its methods must always give the same results"
    )
