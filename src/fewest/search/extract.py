"""Writes out a strategy once its value is known. It is the same however the search went."""

from collections.abc import Sequence

from fewest.games.registry import make_spec
from fewest.model.evident_bounds import list_trusted_bounds
from fewest.model.game import Guess
from fewest.model.notation import index_by_label
from fewest.model.objective import AVERAGE
from fewest.model.problem import ANY_GUESS, Problem
from fewest.model.solver import Chooser, Solver
from fewest.model.state import NO_CAP, Cap, State
from fewest.model.tree import Node, Sequel, Tree, make_ending, renumber
from fewest.solvers.kernel.solver import KernelSolver
from fewest.solvers.planner.plan import Plan, write_tree
from fewest.solvers.values import find_value
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Value, format_exact, make_exact
from fewest.util.recursion import Recursion, run_recursion


def extract_tree(
    solver: Chooser, value: Value, sequel: Sequel | None = None, cap: Cap = NO_CAP
) -> Tree:
    """A strategy for the solver's problem that keeps within `value`.

    A beam search may not find its way again, so its tree can turn out worse. Where the problem's
    cap is not strict, `sequel` plays on past it. `cap` leaves fewer guesses than the problem does.
    """
    problem, builder = solver.problem, _TreeBuilder(solver, sequel)
    state = State(problem.position, min(problem.state.left, cap))
    root = run_recursion(builder.add(state, value, problem.first))
    for node in builder.nodes:  # a Tree has parents first
        for label, number in node.replies.items():
            node.replies[label] = root - number
    return Tree(make_spec(problem), tuple(reversed(builder.nodes)), builder.weights_add_up)


def extract_optimal_tree(solver: Solver, optimum: Value, sequel: Sequel | None = None) -> Tree:
    """The tree is played through the game's own `reply`, so this catches a game that is at fault."""
    problem = solver.problem
    if isinstance(solver, KernelSolver) and problem.objective == AVERAGE:
        tree = write_tree(problem, _plan_in_kernel(solver, problem.state, problem.first))
    else:
        tree = extract_tree(solver, optimum, sequel)
    if tree.value == optimum:
        return tree
    raise false_bound_error(solver.problem, optimum, tree.value)


def _plan_in_kernel(solver: KernelSolver, state: State, first: Guess = ANY_GUESS) -> Plan:
    """One trip to the kernel, instead of two for every position."""
    problem = solver.problem
    if problem.rules.has_ended(state.position):
        return Plan(0)
    if first is ANY_GUESS:
        value, steps = solver.extract(state, INFINITY)
        return Plan(value, steps=steps)
    parts = problem.rules.parts(state.position, first)
    plans = {reply: _plan_in_kernel(solver, state.after(part)) for reply, part in parts.items()}
    value = problem.charge(state.position, first) + sum(plan.value for plan in plans.values())
    return Plan(value, first, plans)


def false_bound_error(problem: Problem, bound: Value, replayed: Value) -> InputError:
    if list_trusted_bounds(problem):
        return InputError("the game's lower_bound() is too high: a strategy does better")
    return InputError(
        f"the search found {format_exact(make_exact(bound))}, but replaying it gives "
        f"{format_exact(make_exact(replayed))}: the game's table() and reply() must agree, "
        "and always give the same replies"
    )


class _TreeBuilder:
    def __init__(self, chooser: Chooser, sequel: Sequel | None) -> None:
        self.chooser, self.rules, self.sequel = chooser, chooser.problem.rules, sequel
        self.solver = chooser if isinstance(chooser, Solver) else None
        self.nodes: list[Node] = []  # children first
        self.numbers: dict[tuple[State, Value | None], int] = {}
        self.weights_add_up = True

    def add(self, state: State, limit: Value | None, guess: Guess = ANY_GUESS) -> Recursion[int]:
        """Returns the node's number. It keeps within `limit`, or without one plays best."""
        number = self.numbers.get((state, limit))
        if number is not None and guess is ANY_GUESS:
            return number
        if self.rules.has_ended(state.position):
            node = make_ending(self.rules, state.position)
        elif state.left <= 0 and guess is ANY_GUESS and self.sequel:
            node = self._add_sequel(self.sequel(state.position))
        else:
            allowed = self._find_value(state) if limit is None else limit
            if guess is ANY_GUESS:
                guess = self.chooser.choose(state, allowed)
            node = yield from self._add_parts(state, guess, allowed)
        self.numbers[state, limit] = len(self.nodes)
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _find_value(self, state: State) -> Value:
        assert self.solver
        return find_value(self.solver, state)

    def _add_sequel(self, nodes: Sequence[Node]) -> Node:
        """Adds all but the first, and returns that."""
        last = len(self.nodes) + len(nodes) - 1
        first, *others = renumber(nodes, lambda number: last - number)
        self.nodes += reversed(others)
        return first

    def _add_parts(self, state: State, guess: Guess, limit: Value) -> Recursion[Node]:
        rules, game, position = self.rules, self.rules.game, state.position
        cost, parts = rules.cost(guess), rules.parts(position, guess)
        self.weights_add_up &= rules.divides_weight(position, parts.values())
        replies = index_by_label(parts, game.reply_label, "replies")
        children = dict.fromkeys(replies, 0)
        for label, reply in reversed(replies.items()):
            part = parts[reply]
            plays_best = self.solver and self.solver.is_worth_perfecting(part)
            part_limit = None if plays_best else limit - cost
            children[label] = yield self.add(state.after(part), part_limit)
        if len(children) > 1:
            check_deadline(f"writing out the strategy: {len(self.nodes):,} positions")
        return Node(rules.count(position), game.label(guess), children, cost)
