"""What the search of a position game has learnt, and its form in checkpoints and messages."""

import hashlib
import heapq
import json
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from fewest.core.evident import find_evident_bound
from fewest.core.game import Guess, Position
from fewest.core.problem import Problem
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.resources import find_usable_memory

BYTES_PER_ITEM = 500  # a position, or a move
MAX_MOVES_KEPT = 2_000_000


@dataclass(slots=True, eq=False)
class MemoEntry:
    """A position with some guesses left, and what is known of it."""

    position: Position
    left: int | None
    count: int
    weight: Exact
    lower: Value
    upper: Value = INFINITY
    limit: Value | None = None  # while it is being searched
    searched: bool = False
    moves: "list[Move] | None" = None
    heard: int = 0  # how many restored memories it has taken in


class Move(NamedTuple):
    guess: Guess
    charge: Exact
    parts: tuple[MemoEntry, ...]  # largest first


class Memo:
    """Forgetting costs time, never truth."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.spots: dict[tuple[Position, int | None], MemoEntry] = {}
        self.most_spots = max(find_usable_memory() // 3 // BYTES_PER_ITEM, 1000)
        self.dearest: Value = 0  # of all charges
        self.highest: Value = 0  # of the lower bounds that this search did not find itself
        self.moves_kept = self.seen = self.heard = 0
        self.restored: dict[str, list[str]] = {}
        self.journal: set[MemoEntry] | None = None

    def spot(self, position: Position, left: int | None) -> MemoEntry:
        if spot := self.spots.get((position, left)):
            return spot
        if len(self.spots) >= self.most_spots:
            for old in self.spots.values():
                old.moves = None
            self.spots, self.moves_kept = {}, 0
        self.seen += 1
        problem, rules = self.problem, self.problem.rules
        weight = rules.weight(position) if problem.average else 1
        self.spots[position, left] = spot = MemoEntry(
            position, left, rules.count(position), weight, 0
        )
        upper = 0 if rules.ended(position) else INFINITY
        self.tighten(spot, find_evident_bound(problem, position, left), upper)
        self.recall(spot)
        return spot

    def tighten(self, spot: MemoEntry, lower: Value, upper: Value) -> None:
        spot.lower, spot.upper = max(spot.lower, lower), min(spot.upper, upper)
        if lower != INFINITY:
            self.highest = max(self.highest, lower)

    def recall(self, spot: MemoEntry) -> None:
        """Takes in what other processes have found."""
        if spot.heard < self.heard:
            spot.heard = self.heard
            if saved := self.restored.get(_digest(spot)):
                self.tighten(spot, *map(_read, saved))

    def note(self, spot: MemoEntry) -> None:
        spot.searched = True
        if self.journal is not None:
            self.journal.add(spot)

    def keep_moves(self, spot: MemoEntry, moves: list[Move]) -> None:
        if self.moves_kept < min(MAX_MOVES_KEPT, self.most_spots):
            spot.moves = moves
            self.moves_kept += len(moves)

    def memory(self, most: int) -> bytes:
        own = self._named((spot for spot in self.spots.values() if spot.searched), most)
        earlier = self.restored if len(self.restored) + len(own) <= most else {}
        return json.dumps(earlier | own).encode()

    def recent(self, most: int) -> bytes:
        return json.dumps(self._named(self.journal or (), most)).encode()

    def restore(self, memory: bytes) -> None:
        if len(self.restored) >= self.most_spots:
            self.restored = {}
        for name, bounds in json.loads(memory or b"{}").items():
            if old := self.restored.get(name):
                bounds = [max(old[0], bounds[0], key=_read), min(old[1], bounds[1], key=_read)]
            self.restored[name] = bounds
        self.heard += bool(self.restored)

    def _named(self, spots: Iterable[MemoEntry], most: int) -> dict[str, list[str]]:
        """Positions are named by a digest of their repr, so that nothing in a file is evaluated."""
        named = {}
        for spot in heapq.nlargest(most, spots, key=attrgetter("count")):
            self.recall(spot)
            if name := _digest(spot):
                named[name] = [str(spot.lower), str(spot.upper)]
        return named


def _read(bound: str) -> Value:
    return INFINITY if bound == "inf" else make_exact(bound)


def _digest(spot: MemoEntry) -> str:
    """Empty if the position is not plain data, whose repr says all that there is to it."""
    key = spot.position, spot.left
    return hashlib.blake2b(repr(key).encode(), digest_size=16).hexdigest() if _is_plain(key) else ""


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_plain, value))
    return value is None or type(value) in (int, str, bool, float, bytes)
