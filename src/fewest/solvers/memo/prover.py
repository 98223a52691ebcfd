"""Writes the claims of a proof for a position game, each after those that it rests on."""

from collections.abc import Callable

from fewest.core.evident import Goal, find_evident_bound, proof_line
from fewest.core.game import Guess, Position, Reply
from fewest.core.problem import one_fewer
from fewest.core.solver import Solver
from fewest.util.numbers import Value, encode_number, make_exact
from fewest.util.recursion import Recursion


class MemoProver:
    def __init__(self, solver: Solver, write: Callable[[str], None]) -> None:
        self.solver, self.problem, self.write = solver, solver.problem, write
        self.proved: dict[tuple[Position, int | None], Value] = {}

    def known(self, position: Position, left: int | None) -> Value:
        return self.proved.get((position, left)) or find_evident_bound(self.problem, position, left)

    def claim(self, goal: Goal) -> Recursion[None]:
        """A claim may lead back to its own position, but only ever with a lower value."""
        position, left, value, moves = goal
        if self.known(position, left) >= value:
            return
        game = self.problem.game
        for guess in self.problem.rules.guesses(position):
            for reply, part, wanted in self._needs(position, guess, one_fewer(left), value):
                move = game.label(guess), game.reply_label(reply)
                yield self.claim(Goal(part, one_fewer(left), wanted, (*moves, move)))
        self.proved[position, left] = value
        self.write(proof_line(moves=moves, left=left, lower=encode_number(make_exact(value))))

    def _needs(
        self, position: Position, guess: Guess, left: int | None, value: Value
    ) -> list[tuple[Reply, Position, Value]]:
        """Bounds on the guess's parts that are true, and enough to show that it costs `value`."""
        problem, rules = self.problem, self.problem.rules
        parts = rules.parts(position, guess)
        if position in parts.values():
            return []
        rest = value - problem.charge(position, guess)
        known = {reply: self.known(part, left) for reply, part in parts.items()}
        lacking = rest - problem.combine(known.values())
        needs = []
        for reply in sorted(
            parts, key=lambda r: rules.count(parts[r]), reverse=not problem.average
        ):
            if lacking <= 0:
                break
            wanted = known[reply] + lacking if problem.average else rest
            found = self._bound(parts[reply], left, wanted)
            if problem.average or found == wanted:
                needs.append((reply, parts[reply], found))
                lacking = wanted - found
        return needs

    def _bound(self, part: Position, left: int | None, wanted: Value) -> Value:
        """`wanted` if the part costs that much; for the average, otherwise what it does cost."""
        solver = self.solver
        if self.problem.average:
            return min(solver.search(part, left, wanted), wanted)
        if solver.unit_costs:
            return min(solver.search(part, left, wanted - 1), wanted)
        return min(solver.value(part, left), wanted)
