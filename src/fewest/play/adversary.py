"""An oracle that holds no secret, and gives the reply that is worst for the player."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

from fewest.model.arena import Arena
from fewest.model.errors import TooLargeError
from fewest.model.game import Guess, Position, Reply
from fewest.model.numbers import NEVER, Value
from fewest.model.problem import Move, Problem, one_fewer
from fewest.model.progress import deadline_in, until
from fewest.model.solver import OutOfReachError, Solver
from fewest.play.oracles import ArenaOracle, Parts
from fewest.search.solvers import solver_for

MAX_REMEMBERED = 256  # splits of a position by a guess


def split(arena: Arena, position: Position, guess: Guess) -> Parts:
    """`arena.parts`, but a guess that changes nothing stays out of the position's history.

    A player who repeats a guess then costs the same at every turn.
    """
    parts = arena.parts(position, guess)
    return {reply: position if part == position else part for reply, part in parts.items()}


class Adversary(ArenaOracle):
    """Where the search does not finish within `seconds`, it keeps the most candidates instead."""

    def __init__(self, problem: Problem, seconds: float | None, threads: int | None = None) -> None:
        parts = lru_cache(MAX_REMEMBERED)(partial(split, problem.arena))
        super().__init__(problem, self._worst_reply, parts)
        self.problem, self.seconds, self.threads = problem, seconds, threads
        self.moves = list(problem.moves)  # since then, only those that changed the position
        self.left = problem.left
        self.solver: Solver | None = None
        self.searchable = True
        self.estimated = False  # whether any reply was chosen without exact values

    def _worst_reply(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        arena, replies = self.arena, list(parts)
        if len(replies) > 1:
            exact = None
            with suppress(TooLargeError), until(deadline_in(self.seconds)):
                if solver := self._open_solver(position):
                    exact = self._hardest(solver, position, guess, parts)
            self.estimated |= exact is None
            replies = exact or replies
        reply = max(replies, key=lambda r: (not arena.ended(parts[r]), arena.count(parts[r])))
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
                self.solver = solver_for(now, self.threads)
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
        lost = {reply: parts[reply] for reply, value in values.items() if value == NEVER}
        if lost and self.left is not None:
            values = self._value_each(solver, lost, None)
        highest = max(values.values())
        return [reply for reply, value in values.items() if value == highest]

    def _value_each(self, solver: Solver, parts: Parts, left: int | None) -> dict[Reply, Value]:
        """For the average, a part's mean."""
        values = {}
        for reply, part in parts.items():
            value = solver.value(part, left)
            if self.problem.average and value != NEVER:
                value = Fraction(value) / (self.arena.weight(part) or 1)
            values[reply] = value
        return values
