"""An oracle that holds no secret, and gives the reply that is worst for the player."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

from fewest.core.game import Guess, Position, Reply
from fewest.core.problem import Move, Problem, one_fewer
from fewest.core.rules import Rules
from fewest.core.solver import OutOfReachError, Solver
from fewest.play.oracles import Parts, PositionOracle
from fewest.solvers.select import make_solver
from fewest.util.deadline import make_deadline, stop_at
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Value

MAX_REMEMBERED = 256  # splits of a position by a guess


def split(rules: Rules, position: Position, guess: Guess) -> Parts:
    """`rules.parts`, but a guess that changes nothing stays out of the position's history.

    A player who repeats a guess then costs the same at every turn.
    """
    parts = rules.parts(position, guess)
    return {reply: position if part == position else part for reply, part in parts.items()}


class Adversary(PositionOracle):
    """Where the search does not finish within `seconds`, it keeps the most candidates instead."""

    def __init__(self, problem: Problem, seconds: float | None, threads: int | None = None) -> None:
        parts = lru_cache(MAX_REMEMBERED)(partial(split, problem.rules))
        super().__init__(problem, self._worst_reply, parts)
        self.problem, self.seconds, self.threads = problem, seconds, threads
        self.moves = list(problem.moves)  # since then, only those that changed the position
        self.left = problem.left
        self.solver: Solver | None = None
        self.searchable = True
        self.estimated = False  # whether any reply was chosen without exact values

    def _worst_reply(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        rules, replies = self.rules, list(parts)
        if len(replies) > 1:
            exact = None
            with suppress(TooLargeError), stop_at(make_deadline(self.seconds)):
                if solver := self._open_solver(position):
                    exact = self._hardest(solver, position, guess, parts)
            self.estimated |= exact is None
            replies = exact or replies
        reply = max(replies, key=lambda r: (not rules.ended(parts[r]), rules.count(parts[r])))
        if parts[reply] != position:
            self.moves.append(Move(position, guess, reply, parts[reply]))
        self.left = one_fewer(self.left)
        return reply

    def _open_solver(self, position: Position) -> Solver | None:
        """A table that is too large now may fit later. A game that is out of reach stays so."""
        if self.solver is None and self.searchable:
            # Each question gives the guesses left, and a lost game still has values.
            now = replace(
                self.problem, max_guesses=None, moves=tuple(self.moves), position=position
            )
            try:
                self.solver = make_solver(now, self.threads)
            except OutOfReachError:
                self.searchable = False
        return self.solver

    def _hardest(
        self, solver: Solver, position: Position, guess: Guess, parts: Parts
    ) -> list[Reply]:
        if not self.problem.average and (self.left is None or solver.unit_costs):
            # Where the value is the number of guesses, the highest breaks any cap that one breaks.
            return solver.worst_replies(position, guess, None)
        values = self._value_each(solver, parts, one_fewer(self.left))
        lost = {reply: parts[reply] for reply, value in values.items() if value == INFINITY}
        if lost and self.left is not None:
            values = self._value_each(solver, lost, None)
        highest = max(values.values())
        return [reply for reply, value in values.items() if value == highest]

    def _value_each(self, solver: Solver, parts: Parts, left: int | None) -> dict[Reply, Value]:
        """For the average, a part's mean."""
        values = {}
        for reply, part in parts.items():
            value = solver.value(part, left)
            if self.problem.average and value != INFINITY:
                value = Fraction(value) / (self.rules.weight(part) or 1)
            values[reply] = value
        return values
