"""Branch and bound with a memo, for games given as positions.

Positions may repeat along a line of play. That needs no special care: each guess uses up some of
a finite limit, so a line always ends, and what is remembered never depends on the line taken.
"""

import hashlib
import inspect
import json
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, cast

from fewest.model.claims import Goal, evident_bound
from fewest.model.errors import InputError, quote
from fewest.model.game import Guess, Position, is_built_in
from fewest.model.machine import usable_memory
from fewest.model.nested import Nested, run_nested
from fewest.model.numbers import NEVER, Exact, Value, exact
from fewest.model.problem import Problem, one_fewer
from fewest.model.progress import report
from fewest.model.solver import UNKNOWN, Bounds, Solver
from fewest.search.position_prover import PositionProver

SORTED_AT_ONCE = 4096  # guesses; a position may have more than can ever be listed
BYTES_AN_ITEM = 500  # a position, or a move
MOST_MOVES_KEPT = 2_000_000


class Spot:
    """A position with some guesses left, and what is known of it."""

    __slots__ = (
        "count",
        "left",
        "limit",
        "lower",
        "moves",
        "position",
        "searched",
        "upper",
        "weight",
    )

    def __init__(self, position: Position, left: int | None, count: int, weight: Exact) -> None:
        self.position, self.left, self.count, self.weight = position, left, count, weight
        self.lower: Value = 0
        self.upper: Value = NEVER
        self.limit: Value | None = None  # while it is being searched
        self.searched = False
        self.moves: list[Move] | None = None


class Move(NamedTuple):
    guess: Guess
    charge: Exact
    parts: tuple[Spot, ...]  # largest first


class PositionSolver(Solver):
    def __init__(self, problem: Problem) -> None:
        self.problem, self.arena = problem, problem.arena
        self.unit_costs = self.arena.unit_costs
        self.spots: dict[tuple[Position, int | None], Spot] = {}
        self.dearest: Value = 0  # of all charges and first bounds
        self.moves_kept = self._nodes = self.seen = 0
        self.most_spots = max(usable_memory() // 3 // BYTES_AN_ITEM, 1000)
        self.told: dict[object, Bounds] = {}  # about guesses, by others
        self.restored: dict[str, tuple[str, str]] = {}

    @property
    def nodes(self) -> int:
        return self._nodes

    def search(self, position: Position, left: int | None, limit: Value) -> Value:
        spot = self._spot(position, left)
        step = min(limit, spot.lower) if self.problem.average or limit == NEVER else limit
        while True:
            found = run_nested(self._search(spot, step))
            if found == NEVER or self._is_endless(spot):
                spot.lower = NEVER
                return NEVER
            if found <= step or found > limit:
                return found
            step = min(limit, found + found // 4)

    def choose(self, position: Position, left: int | None, limit: Value) -> Guess:
        for move in self._moves(self._spot(position, left)):
            if run_nested(self._try(move, limit)) <= limit:
                return move.guess
        raise InputError(
            f"the values at {quote(position)} do not add up: the game's lower_bound() is too high "
            "there or after it, or its methods do not always give the same results"
        )

    def claims(self, goals: list[Goal], write: Callable[[str], None]) -> None:
        prover = PositionProver(self, write)
        for goal in goals:
            run_nested(prover.claim(goal))

    def moves(self, position: Position, left: int | None, limit: Value) -> list[Guess]:
        moves = self._moves(self._spot(position, left))
        return [move.guess for move in moves if self._floor(move) <= limit]

    def learn(
        self, position: Position, left: int | None, guess: tuple[Guess, ...], news: Bounds = UNKNOWN
    ) -> Bounds:
        spot = self._spot(position, left)
        if guess:
            key = position, left, guess
            lower, upper = self.told.get(key, UNKNOWN)
            self.told[key] = known = max(lower, news[0]), min(upper, news[1])
            return known
        spot.lower, spot.upper = max(spot.lower, news[0]), min(spot.upper, news[1])
        spot.searched = True
        self.dearest = max(self.dearest, 0 if news[0] == NEVER else news[0])
        return spot.lower, spot.upper

    def lower_after(self, position: Position, left: int | None, limit: Value) -> Value:
        bounds = (
            max(self._floor(move), self.told.get((position, left, (move.guess,)), UNKNOWN)[0])
            for move in self._moves(self._spot(position, left))
        )
        return min(bounds, default=NEVER)

    def fingerprint(self) -> int:
        """The game's source, if it has one: its positions cannot all be listed."""
        try:
            built_in = is_built_in(self.problem.game)
            return (
                0
                if built_in
                else zlib.crc32(Path(inspect.getfile(type(self.problem.game))).read_bytes())
            )
        except (OSError, TypeError):
            return 0

    def memory(self) -> bytes:
        """Positions are named by a digest of their repr, so that nothing in a file is evaluated."""
        known = self.restored | {
            _digest(key): (str(spot.lower), str(spot.upper))
            for key, spot in self.spots.items()
            if spot.searched
        }
        return json.dumps({name: bounds for name, bounds in known.items() if name}).encode()

    def restore(self, memory: bytes) -> None:
        self.restored = json.loads(memory or b"{}")

    def narrowed(self, breadth: int) -> Solver:
        narrow = PositionSolver(self.problem)
        narrow.breadth = breadth
        return narrow

    def _is_endless(self, spot: Spot) -> bool:
        """An oracle that outlasts every position seen so far can go round among them for ever."""
        if spot.lower <= self.dearest * (self.seen + 1):
            return False
        return not self.problem.average or self._worst.value(spot.position, spot.left) == NEVER

    @cached_property
    def _worst(self) -> Solver:
        return PositionSolver(replace(self.problem, objective="worst")).narrowed(self.breadth)

    def _spot(self, position: Position, left: int | None) -> Spot:
        if spot := self.spots.get((position, left)):
            return spot
        if len(self.spots) >= self.most_spots:  # forgetting costs time, never truth
            for old in self.spots.values():
                old.moves = None
            self.spots, self.moves_kept = {}, 0
        self.seen += 1
        arena = self.arena
        weight = arena.weight(position) if self.problem.average else 1
        self.spots[position, left] = spot = Spot(position, left, arena.count(position), weight)
        spot.lower = evident_bound(self.problem, position, left)
        if self.restored and (saved := self.restored.get(_digest((position, left)))):
            spot.lower, spot.upper = (NEVER if each == "inf" else exact(each) for each in saved)
        if arena.ended(position):
            spot.upper = 0
        elif spot.lower != NEVER:
            self.dearest = max(self.dearest, spot.lower)
        return spot

    def _search(self, spot: Spot, limit: Value) -> Nested[Value]:
        average = self.problem.average
        if spot.lower > limit or spot.lower == NEVER:
            return spot.lower
        if spot.upper <= (spot.lower if average else limit):
            return spot.upper
        if spot.limit == limit:
            raise InputError(f"guesses that cost nothing go round from {quote(spot.position)}")
        self._nodes += 1
        spot.searched = True
        report(f"searching: {len(self.spots):,} positions")
        outer_limit, spot.limit = spot.limit, limit
        least: Value = NEVER
        try:
            for move in self._moves(spot):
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

    def _try(self, move: Move, limit: Value) -> Nested[Value]:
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

    def _moves(self, spot: Spot) -> Iterator[Move]:
        """In the game's order, but the more even splits first."""
        if spot.moves is not None:
            yield from spot.moves
            return
        guesses, first = iter(self.arena.guesses(spot.position)), True
        while batch := list(islice(guesses, SORTED_AT_ONCE)):
            distinct: dict[object, Move] = {}
            for guess in batch:
                move = self._move(spot, guess)
                if all(part.position != spot.position for part in move.parts):
                    distinct.setdefault(move[1:], move)
            moves = sorted(distinct.values(), key=lambda m: sum(p.count**2 for p in m.parts))
            if self.breadth:
                moves, guesses = moves[: self.breadth], iter(())
            whole = first and (self.breadth or len(batch) < SORTED_AT_ONCE)
            if whole and self.moves_kept < min(MOST_MOVES_KEPT, self.most_spots):
                spot.moves = moves
                self.moves_kept += len(moves)
            first = False
            report(f"searching: {len(self.spots):,} positions")
            yield from moves

    def _move(self, spot: Spot, guess: Guess) -> Move:
        left = one_fewer(spot.left)
        parts = [self._spot(part, left) for part in self.arena.parts(spot.position, guess).values()]
        if self.problem.average and sum(part.weight for part in parts) != spot.weight:
            raise InputError(
                f"for the average, the parts of {quote(spot.position)} must add up to its count "
                f"or weight, and after {quote(self.problem.game.label(guess))} they do not"
            )
        charge = spot.weight if self.unit_costs else spot.weight * self.arena.cost(guess)
        self.dearest = max(self.dearest, charge)
        parts.sort(key=lambda part: -part.count)
        return Move(guess, charge, tuple(parts))


def _digest(key: object) -> str:
    """Empty if the position is not plain data, whose repr says all that there is to it."""
    return hashlib.blake2b(repr(key).encode(), digest_size=16).hexdigest() if _is_plain(key) else ""


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_plain, value))
    return value is None or type(value) in (int, str, bool, float, bytes)
