"""Once a key's worst case is as low as it will get, lowers its average."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

from fewest.games.registry import rebuild_problem
from fewest.games.table.identify import as_overlapping
from fewest.model.game import Game, Guess, Reply
from fewest.model.notation import read_guess
from fewest.model.objective import AVERAGE
from fewest.model.overlaps import Overlaps
from fewest.model.problem import State
from fewest.model.solver import Solver
from fewest.model.tree import Policy, Tree, write_tree
from fewest.search import _core
from fewest.search.anytime import Anytime, Beams, Need
from fewest.search.overlaps import OverlapSolver, suits_overlap_solver
from fewest.util.deadline import stop_at, watch_items
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Exact, Value

# What one more step to print is worth, as a share of the cheapest test on the rarest row. On real
# matrices it shortens keys by a third, and adds under 2% to their averages.
STEP_CHARGE = Fraction(1, 10)
# A wider beam is begun only below this, so that an easy table gets the same key on every machine.
MAX_NODES = 300_000
MAX_WIDTH = 1 << 10


class Polish(Anytime):
    """Its one step is ever wider beams, which keep to the worst case and choose for a low average."""

    tree: Tree

    def __init__(self, tree: Tree, game: Game) -> None:
        super().__init__(rebuild_problem(tree.spec, as_overlapping(game)))
        self.tree = tree

    def run(self, deadline: float = math.inf) -> None:
        with suppress(TooLargeError), stop_at(deadline, self.describe_progress()):
            if suits_overlap_solver(self.problem) and self.tree.steps:
                self.steps = [_Polishing(self)]
                super().run(deadline)

    def describe_progress(self) -> str:
        return "lowering the average; "


class _Polishing(Beams):
    anytime: Polish

    def __init__(self, polish: Polish) -> None:
        super().__init__(polish)
        problem, game = polish.problem, cast("Overlaps", polish.problem.game)
        cheapest = min(question.cost for question in game.questions)
        self._step_charge = STEP_CHARGE * min(game.row_weights) * cheapest
        solver = OverlapSolver(replace(problem, objective=AVERAGE), step_charge=self._step_charge)
        self._worst, self._is_proved = polish.tree.tally.worst, False
        self._least: Value = INFINITY
        _learn_safe_moves(solver, polish.tree)
        polish.solver = solver

    def get_need(self) -> Need:
        is_over = self._is_proved or self.anytime.nodes >= MAX_NODES or self.width > MAX_WIDTH
        return Need.NONE if is_over else Need.URGENT

    def work(self, seconds: float) -> None:
        super().work(math.inf)

    def search(self, beam: Solver) -> Value:
        """A figure that falls with the average."""
        assert isinstance(beam, OverlapSolver)
        query = beam.make_query(beam.problem.position, self._worst * beam.cost_scale)
        found, self._is_proved = beam.ask_engine(query, _core.NEVER)
        return found

    def take(self, beam: Solver, found: Value) -> None:
        assert isinstance(beam, OverlapSolver)
        if found < self._least:
            self._least, polish = found, self.anytime
            tree = write_tree(polish.problem, _KeepingWorst(beam, self._worst))
            if tree.depth <= tree.left:
                polish.tree = min(tree, polish.tree, key=self._rate)

    def _rate(self, tree: Tree) -> tuple[Exact, Exact, int]:
        assert tree.tally.total is not None
        return tree.tally.worst, tree.tally.total + self._step_charge * tree.steps, tree.steps


@dataclass(frozen=True)
class _KeepingWorst(Policy):
    beam: OverlapSolver
    worst: Exact

    def choose(self, state: State) -> Guess:
        query = self.beam.make_query(state.position, self.worst * self.beam.cost_scale)
        guess = self.beam.pick(state.position, query, _core.NEVER, may_recall=True)
        if guess is NotImplemented:
            raise self.beam.problem.no_strategy_error()
        return guess

    def after(self, guess: Guess, reply: Reply, state: State) -> Policy:
        return _KeepingWorst(self.beam, self.worst - self.beam.rules.cost(guess))


def _learn_safe_moves(solver: OverlapSolver, tree: Tree) -> None:
    """The tree shows how to keep the worst case, where a beam would not find a way."""
    rules, game = solver.rules, solver.game
    worst: list[Exact] = [0] * len(tree.nodes)
    for index, node in reversed(list(enumerate(tree.nodes))):
        if node.replies:
            worst[index] = node.cost + max(worst[child] for child in node.replies.values())
    positions = {0: solver.problem.position}
    for index, node in enumerate(watch_items(tree.nodes, "reading the key")):
        position = positions.pop(index)
        if node.guess is None:
            continue
        guess, upper = read_guess(rules, position, node.guess), worst[index] * solver.cost_scale
        solver.engine.learn_safe_move(
            solver.make_query(position, 0), *game.locate(guess), int(upper)
        )
        for reply, part in rules.parts(position, guess).items():
            positions[node.replies[rules.game.reply_label(reply)]] = part
