"""Branch and bound with a memo, for games given as positions.

Positions may repeat along a line of play. That needs no special care: each guess uses up some of
a finite limit, so a line always ends, and what is remembered never depends on the line taken.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import cast

from fewest.core.evident import Goal
from fewest.core.game import Guess, Position
from fewest.core.problem import Problem, one_fewer
from fewest.core.solver import UNKNOWN, Bounds, Listing, Solver
from fewest.solvers.memo.memo import Memo, MemoEntry, Move
from fewest.solvers.memo.prover import MemoProver
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, quote
from fewest.util.numbers import INFINITY, Value
from fewest.util.recursion import Recursion, run_recursion

SORTED_AT_ONCE = 4096  # guesses; a position may have more than can ever be listed
MAX_SHARED_OUT = 100_000  # guesses, among the workers of a cluster


class MemoSolver(Solver):
    def __init__(self, problem: Problem) -> None:
        self.problem, self.rules = problem, problem.rules
        self.unit_costs = self.rules.unit_costs
        self.memo = Memo(problem)
        self._nodes = 0

    @property
    def nodes(self) -> int:
        return self._nodes

    def search(self, position: Position, left: int | None, limit: Value) -> Value:
        spot = self.memo.spot(position, left)
        step = min(limit, spot.lower) if self.problem.average or limit == INFINITY else limit
        while True:
            found = run_recursion(self._search(spot, step))
            if found == INFINITY or self._is_endless(spot):
                spot.lower = INFINITY
                return INFINITY
            if found <= step or found > limit:
                return found
            step = min(limit, found + found // 4)

    def choose(self, position: Position, left: int | None, limit: Value) -> Guess:
        for move in self.list_moves(self.memo.spot(position, left)):
            if run_recursion(self._try(move, limit)) <= limit:
                return move.guess
        raise InputError(
            f"the values at {quote(position)} do not add up: the game's lower_bound() is too high "
            "there or after it, or its methods do not always give the same results"
        )

    def claims(self, goals: list[Goal], write: Callable[[str], None]) -> None:
        prover = MemoProver(self, write)
        for goal in goals:
            run_recursion(prover.claim(goal))

    def moves(self, position: Position, left: int | None, limit: Value) -> Listing | None:
        guesses = islice(self.rules.guesses(position), MAX_SHARED_OUT, None)
        if any(True for _ in guesses):
            return None
        floors = [
            (m.guess, self._floor(m)) for m in self.list_moves(self.memo.spot(position, left))
        ]
        return Listing(floors, INFINITY)

    def learn(self, position: Position, left: int | None, news: Bounds = UNKNOWN) -> Bounds:
        self.memo.recall(spot := self.memo.spot(position, left))
        if news != UNKNOWN:
            self.memo.tighten(spot, *news)
            self.memo.note(spot)
        return spot.lower, spot.upper

    def memory(self, most: int) -> bytes:
        return self.memo.memory(most)

    def restore(self, memory: bytes) -> None:
        self.memo.restore(memory)

    def restart_journal(self) -> None:
        self.memo.journal = set()

    def journal(self, most: int) -> bytes:
        return self.memo.recent(most)

    def narrowed(self, beam_width: int) -> Solver:
        narrow = MemoSolver(self.problem)
        narrow.beam_width = beam_width
        return narrow

    def _is_endless(self, spot: MemoEntry) -> bool:
        """An oracle that outlasts every position seen so far can go round among them for ever."""
        if spot.lower <= self.memo.dearest * self.memo.seen + self.memo.highest:
            return False
        return not self.problem.average or self._worst.value(spot.position, spot.left) == INFINITY

    @cached_property
    def _worst(self) -> Solver:
        return MemoSolver(replace(self.problem, objective="worst")).narrowed(self.beam_width)

    def _search(self, spot: MemoEntry, limit: Value) -> Recursion[Value]:
        average = self.problem.average
        self.memo.recall(spot)
        if spot.lower > limit or spot.lower == INFINITY:
            return spot.lower
        if spot.upper <= (spot.lower if average else limit):
            return spot.upper
        if spot.limit == limit:
            raise InputError(f"guesses that cost nothing go round from {quote(spot.position)}")
        self._nodes += 1
        self.memo.note(spot)
        check_deadline(f"searching: {len(self.memo.spots):,} positions")
        outer_limit, spot.limit = spot.limit, limit
        least: Value = INFINITY
        try:
            for move in self.list_moves(spot):
                allowed = min(limit, spot.upper)
                found: Value = self._floor(move)
                if found <= allowed and found < spot.upper:
                    found = cast("Value", (yield self._try(move, allowed)))
                    if found <= allowed:
                        spot.upper = min(spot.upper, found)
                        if not average or found <= spot.lower:
                            return found
                least = min(least, found)
        finally:
            spot.limit = outer_limit
        spot.lower = max(spot.lower, min(least, spot.upper))
        return spot.lower

    def _floor(self, move: Move) -> Value:
        return move.charge + self.problem.combine([part.lower for part in move.parts])

    def _try(self, move: Move, limit: Value) -> Recursion[Value]:
        if not self.problem.average:
            worst: Value = 0
            for part in move.parts:
                worst = max(worst, (yield self._search(part, limit - move.charge)))
                if move.charge + worst > limit:
                    break
            return move.charge + worst
        for part in reversed(move.parts):
            if (floor := self._floor(move)) > limit:
                return floor
            if part.lower < part.upper:
                yield self._search(part, part.lower + limit - floor)
        return self._floor(move)

    def list_moves(self, spot: MemoEntry) -> Iterator[Move]:
        """In the game's order, but the more promising first."""
        if spot.moves is not None:
            yield from spot.moves
            return
        guesses, first = iter(self.rules.guesses(spot.position)), True
        while batch := list(islice(guesses, SORTED_AT_ONCE)):
            distinct: dict[object, Move] = {}
            for guess in batch:
                move = self._move(spot, guess)
                if all(part.position != spot.position for part in move.parts):
                    distinct.setdefault(move[1:], move)
            moves = sorted(distinct.values(), key=partial(self._promise, spot))
            if self.beam_width:
                moves, guesses = moves[: self.beam_width], iter(())
            if first and (self.beam_width or len(batch) < SORTED_AT_ONCE):
                self.memo.keep_moves(spot, moves)
            first = False
            check_deadline(f"searching: {len(self.memo.spots):,} positions")
            yield from moves

    def _promise(self, spot: MemoEntry, move: Move) -> tuple[float, int]:
        """The least comes first: the cost of each bit that the reply tells, then the unevenness."""
        squares = sum(part.count**2 for part in move.parts)
        if self.unit_costs or not squares:
            return 0, squares
        bits = math.log2(spot.count * sum(part.count for part in move.parts)) - math.log2(squares)
        return float(self.rules.cost(move.guess)) / bits if bits > 0 else math.inf, squares

    def _move(self, spot: MemoEntry, guess: Guess) -> Move:
        left = one_fewer(spot.left)
        parts = [
            self.memo.spot(part, left) for part in self.rules.parts(spot.position, guess).values()
        ]
        if self.problem.average and sum(part.weight for part in parts) != spot.weight:
            raise InputError(
                f"for the average, the parts of {quote(spot.position)} must add up to its count "
                f"or weight, and after {quote(self.problem.game.label(guess))} they do not"
            )
        charge = spot.weight if self.unit_costs else spot.weight * self.rules.cost(guess)
        self.memo.dearest = max(self.memo.dearest, charge)
        parts.sort(key=lambda part: -part.count)
        return Move(guess, charge, tuple(parts))
