"""Writes the claims of a proof for a position game, each after those that it rests on."""

from fewest.files.proof import encode_bound, encode_record
from fewest.model.evident_bounds import find_evident_bound
from fewest.model.game import Guess
from fewest.model.notation import label_move
from fewest.model.solver import Goal, ProofWriter, Solver
from fewest.model.state import State, encode_cap
from fewest.solvers.values import find_value
from fewest.util.errors import WriteError
from fewest.util.numbers import INFINITY, Value
from fewest.util.recursion import Recursion


class MemoProver:
    def __init__(self, solver: Solver, write: ProofWriter) -> None:
        self.solver, self.problem, self.write = solver, solver.problem, write
        self.proved: dict[State, Value] = {}

    def prove(self, goal: Goal) -> Recursion[None]:
        """A claim may lead back to its own position, but only ever with a lower value."""
        state = goal.state
        if self._get_known(state) >= goal.value:
            return
        if goal.value > self.problem.forfeit(state.position):
            raise WriteError("no proof is written for losses in a game where play can get stuck")
        for guess in self.problem.rules.guesses(state.position):
            for subgoal in self._list_subgoals(goal, guess):
                yield self.prove(subgoal)
        self.proved[state] = goal.value
        lower = encode_bound(goal.value)
        self.write(encode_record(moves=goal.moves, left=encode_cap(state.left), lower=lower))

    def _get_known(self, state: State) -> Value:
        return self.proved.get(state) or find_evident_bound(self.problem, state)

    def _list_subgoals(self, goal: Goal, guess: Guess) -> list[Goal]:
        """Bounds on the guess's parts that are true, and enough to show that it meets the goal."""
        problem, rules, state = self.problem, self.problem.rules, goal.state
        is_additive = problem.objective.is_additive
        parts = rules.parts(state.position, guess)
        if state.position in parts.values():
            return []
        rest = goal.value - problem.charge(state.position, guess)
        known = {reply: self._get_known(state.after(part)) for reply, part in parts.items()}
        if INFINITY in known.values():
            return []
        lacking = rest - problem.objective.combine(known.values())
        subgoals = []
        for reply in sorted(parts, key=lambda r: rules.count(parts[r]), reverse=not is_additive):
            if lacking <= 0:
                break
            after = state.after(parts[reply])
            wanted = known[reply] + lacking if is_additive else rest
            found = self._find_bound(after, wanted)
            if found == wanted or (is_additive and wanted != INFINITY):
                moves = (*goal.moves, label_move(problem.game, guess, reply))
                subgoals.append(Goal(after, found, moves))
                lacking = 0 if found == wanted else wanted - found
        return subgoals

    def _find_bound(self, state: State, wanted: Value) -> Value:
        """`wanted` if the state costs that much. Otherwise less; in a sum, just what it costs."""
        solver = self.solver
        if self.problem.objective.is_additive:
            return min(solver.search(state, wanted), wanted)
        if solver.unit_costs:
            return min(solver.search(state, wanted - 1), wanted)
        return min(find_value(solver, state), wanted)
