"""Lowers a strategy's average, by ever wider beams, while its worst case stays as it is."""

from fractions import Fraction

from fewest.model.game import Guess, Position
from fewest.model.notation import read_guess
from fewest.model.objective import AVERAGE
from fewest.model.position_rules import OverlapRules
from fewest.model.problem import Problem
from fewest.model.solver import Chooser
from fewest.model.state import State
from fewest.model.tree import Tree
from fewest.solvers.kernel import _core
from fewest.solvers.overlaps.sheet import Kernel
from fewest.util.deadline import watch_items
from fewest.util.numbers import Exact, Value

# What one more step to print is worth, as a share of the cheapest test on the rarest row. On real
# matrices it shortens keys by a third, and adds under 2% to their averages.
STEP_CHARGE = Fraction(1, 10)


class Polisher(Chooser):
    """Its limits are worst cases. Of the guesses that keep one, it chooses for a low average."""

    def __init__(self, problem: Problem, tree: Tree) -> None:
        """The tree shows how to keep the worst case, where a beam would not find a way."""
        assert isinstance(problem.rules, OverlapRules)
        self.problem, self._game = problem, problem.rules.overlaps
        self.width = 1
        cheapest = min(question.cost for question in self._game.questions)
        self._step_charge = STEP_CHARGE * min(self._game.row_weights) * cheapest
        self._kernel = Kernel(
            self._game,
            AVERAGE,
            1,
            unit_costs=problem.rules.unit_costs,
            step_charge=self._step_charge,
        )
        self._worst = tree.tally.worst
        self._learn_tree(tree)

    def _learn_tree(self, tree: Tree) -> None:
        rules, kernel = self.problem.rules, self._kernel
        worst: list[Exact] = [0] * len(tree.nodes)
        for index, node in reversed(list(enumerate(tree.nodes))):
            if node.replies:
                worst[index] = node.cost + max(worst[child] for child in node.replies.values())
        positions = {0: self.problem.position}
        for index, node in enumerate(watch_items(tree.nodes, "reading the key")):
            position = positions.pop(index)
            if node.guess is None:
                continue
            guess = read_guess(rules, position, node.guess)
            query, upper = self._make_query(position, 0), int(worst[index] * kernel.cost_scale)
            kernel.engine.learn_safe_move(query, *self._game.locate(guess), upper)
            for reply, part in rules.parts(position, guess).items():
                positions[node.replies[self.problem.game.reply_label(reply)]] = part

    @property
    def nodes(self) -> int:
        return self._kernel.engine.nodes

    def rate(self, tree: Tree) -> tuple[Exact, Exact, int]:
        """Less is better."""
        assert tree.tally.total is not None
        return tree.tally.worst, tree.tally.total + self._step_charge * tree.steps, tree.steps

    def run_beam(self) -> tuple[int, bool]:
        """A figure that falls with the average, and whether no strategy has a lower one."""
        query = self._make_query(self.problem.position, self._worst)
        return self._kernel.search(query, _core.NEVER)

    def choose(self, state: State, limit: Value) -> Guess:
        query = self._make_query(state.position, limit)
        guess = self._kernel.choose(state.position, query, _core.NEVER, may_recall=True)
        if guess is NotImplemented:
            raise self.problem.no_strategy_error()
        return guess

    def _make_query(self, position: Position, worst: Value) -> _core.SheetQuery:
        return self._kernel.make_query(position, worst * self._kernel.cost_scale, self.width)
