"""What the search of a position game has learnt, and its form in checkpoints and messages."""

import hashlib
import heapq
import json
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fewest.model.evident_bounds import find_evident_bound
from fewest.model.game import Guess
from fewest.model.problem import Problem
from fewest.model.state import State, encode_cap
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.resources import find_usable_memory

BYTES_PER_ITEM = 500  # an entry, or a move
MAX_MOVES_KEPT = 2_000_000

# By a digest of each state: its lower and upper bounds, as text. Nothing in it is evaluated.
Records: TypeAlias = dict[str, list[str]]


@dataclass(slots=True, eq=False)
class MemoEntry:
    """A state, and what is known of it."""

    state: State
    count: int
    weight: Exact
    lower: Value = 0
    upper: Value = INFINITY
    active_limit: Value | None = None  # while it is being searched
    was_searched: bool = False
    moves: "list[MemoMove] | None" = None
    loads_seen: int = 0  # how many of the memo's loads it has taken in


class MemoMove(NamedTuple):
    guess: Guess
    charge: Exact
    parts: tuple[MemoEntry, ...]  # largest first


class Memo:
    """When it is full it starts again, which costs time but never changes a value."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.entries: dict[State, MemoEntry] = {}
        self.capacity = max(find_usable_memory() // 3 // BYTES_PER_ITEM, 1000)
        self.entries_made = 0
        self.largest_charge: Value = 0
        self.largest_given_bound: Value = 0  # of those that this search did not find itself
        self.loaded: Records = {}
        self.journal: set[MemoEntry] | None = None
        self._loads = 0
        self._moves_kept = 0

    def look_up(self, state: State) -> MemoEntry:
        """The state's entry, which is made if there is none."""
        entry = self.entries.get(state)
        if entry:
            return entry
        if len(self.entries) >= self.capacity:
            self._forget_all()
        problem, position = self.problem, state.position
        entry = MemoEntry(state, problem.rules.count(position), problem.weigh(position))
        self.entries[state] = entry
        self.entries_made += 1
        upper = 0 if problem.rules.has_ended(position) else INFINITY
        self.tighten(entry, find_evident_bound(problem, state), upper)
        self.apply_loaded(entry)
        return entry

    def tighten(self, entry: MemoEntry, lower: Value, upper: Value) -> None:
        entry.lower, entry.upper = max(entry.lower, lower), min(entry.upper, upper)
        if lower != INFINITY:
            self.largest_given_bound = max(self.largest_given_bound, lower)

    def apply_loaded(self, entry: MemoEntry) -> None:
        """Takes in what other processes have found."""
        if entry.loads_seen < self._loads:
            entry.loads_seen = self._loads
            bounds = self.find_loaded(entry.state)
            if bounds:
                self.tighten(entry, *bounds)

    def find_loaded(self, state: State) -> list[Value]:
        """Its lower and upper bounds, or nothing."""
        return list(map(_read_bound, self.loaded.get(_digest(state), ())))

    def mark_searched(self, entry: MemoEntry) -> None:
        entry.was_searched = True
        if self.journal is not None:
            self.journal.add(entry)

    def keep_moves(self, entry: MemoEntry, moves: list[MemoMove]) -> None:
        if self._moves_kept < min(MAX_MOVES_KEPT, self.capacity):
            entry.moves = moves
            self._moves_kept += len(moves)

    def dump(self, max_records: int) -> bytes:
        searched = (entry for entry in self.entries.values() if entry.was_searched)
        records = self._make_records(searched, max_records)
        if len(self.loaded) + len(records) <= max_records:
            records = self.loaded | records
        return json.dumps(records).encode()

    def dump_changes(self, max_records: int) -> bytes:
        return json.dumps(self._make_records(self.journal or (), max_records)).encode()

    def load(self, dumped: bytes) -> None:
        if len(self.loaded) >= self.capacity:
            self.loaded = {}
        for digest, (lower, upper) in json.loads(dumped or b"{}").items():
            old_lower, old_upper = self.loaded.get(digest, (lower, upper))
            self.loaded[digest] = [
                max(old_lower, lower, key=_read_bound),
                min(old_upper, upper, key=_read_bound),
            ]
        if self.loaded:
            self._loads += 1

    def _forget_all(self) -> None:
        for entry in self.entries.values():
            entry.moves = None
        self.entries, self._moves_kept = {}, 0

    def _make_records(self, entries: Iterable[MemoEntry], max_records: int) -> Records:
        records = {}
        for entry in heapq.nlargest(max_records, entries, key=operator.attrgetter("count")):
            self.apply_loaded(entry)
            digest = _digest(entry.state)
            if digest:
                records[digest] = [str(entry.lower), str(entry.upper)]
        return records


def _read_bound(text: str) -> Value:
    return INFINITY if text == "inf" else make_exact(text)


def _digest(state: State) -> str:
    """Empty unless the position is plain data, whose repr says all that there is to it."""
    if not _is_plain(state.position):
        return ""
    text = repr((state.position, encode_cap(state.left)))  # as checkpoints have it
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_plain, value))
    return value is None or type(value) in (int, str, bool, float, bytes)
