"""Branch and bound with a memo, in Python, for games given as positions.

Positions may repeat along a line of play. That needs no special care: each guess uses up some of
a finite limit, so a line always ends, and what is remembered never depends on the line taken.
"""

import hashlib
import heapq
import itertools
import json
import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple, TypeAlias

from fewest.model.bounds import EndingFinder, find_evident_bound
from fewest.model.game import Guess
from fewest.model.greedy import EXPECTED_SIZE, rate_for_cost
from fewest.model.objective import WORST
from fewest.model.problem import Problem, State, encode_cap
from fewest.model.rules import overlap_error
from fewest.model.solver import UNKNOWN, Bounds, Goal, GuessList, ProofWriter, Solver, find_value
from fewest.search.provers import MemoProver
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.resources import find_usable_memory
from fewest.util.wording import quote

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


SORTED_AT_ONCE = 4096  # guesses; a position may have more than can ever be listed
MAX_COUNTED = 64  # guesses; with more, no part looks too large
MAX_SHARED_OUT = 100_000  # guesses, among the workers of a cluster


class MemoSolver(Solver):
    is_divisible = True

    def __init__(self, problem: Problem, beam_width: int = 0) -> None:
        self.problem, self.rules, self.objective = problem, problem.rules, problem.objective
        self.beam_width, self._max_moves = beam_width, beam_width or None
        self.unit_costs = self.rules.unit_costs or not self.objective.uses_costs
        self.memo = Memo(problem)
        self._endings = EndingFinder(self.rules)
        self._nodes = 0
        self._most_parts = 1  # of any guess so far

    @property
    def nodes(self) -> int:
        return self._nodes

    def search(self, state: State, limit: Value) -> Value:
        """Iterative deepening, where one search up to the limit would be wasteful or endless."""
        entry = self.memo.look_up(state)
        deepens = self.objective.is_additive or limit == INFINITY
        trial_limit = min(limit, entry.lower) if deepens else limit
        while True:
            found = run_recursion(self._search(entry, trial_limit))
            if found == INFINITY or self._is_endless(entry):
                entry.lower = INFINITY
                return INFINITY
            if found <= trial_limit or found > limit:
                return found
            trial_limit = min(limit, found + found // 4)

    def choose(self, state: State, limit: Value) -> Guess:
        for move in self.list_moves(self.memo.look_up(state)):
            if run_recursion(self._search_move(move, limit)) <= limit:
                return move.guess
        raise InputError(
            f"the values at {quote(state.position)} do not add up: the game's lower_bound() is too "
            "high there or after it, or its methods do not always give the same results"
        )

    def prove(self, goals: list[Goal], write: ProofWriter) -> None:

        prover = MemoProver(self, write)
        for goal in goals:
            run_recursion(prover.prove(goal))

    def dump(self, max_records: int) -> bytes:
        return self.memo.dump(max_records)

    def load(self, dumped: bytes) -> None:
        self.memo.load(dumped)

    def start_journal(self) -> None:
        self.memo.journal = set()

    def dump_changes(self, max_records: int) -> bytes:
        return self.memo.dump_changes(max_records)

    def with_beam(self, width: int) -> "MemoSolver":
        return MemoSolver(self.problem, width)

    def list_guesses(self, state: State, limit: Value) -> GuessList | None:
        too_many = list(
            islice(self.rules.guesses(state.position), MAX_SHARED_OUT, MAX_SHARED_OUT + 1)
        )
        if too_many:
            return None
        moves = self.list_moves(self.memo.look_up(state))
        return GuessList([(move.guess, self.bound_move(move)) for move in moves], INFINITY)

    def learn(self, state: State, bounds: Bounds = UNKNOWN) -> Bounds:
        entry = self.memo.look_up(state)
        self.memo.apply_loaded(entry)
        if bounds != UNKNOWN:
            self.memo.tighten(entry, *bounds)
            self.memo.mark_searched(entry)
        return Bounds(entry.lower, entry.upper)

    def list_moves(self, entry: MemoEntry) -> Iterator[MemoMove]:
        """The guesses that change something, the more promising first within each batch."""
        if entry.moves is not None:
            yield from entry.moves
            return
        guesses = iter(self.rules.guesses(entry.state.position))
        for number in itertools.count():
            batch = list(islice(guesses, SORTED_AT_ONCE))
            if not batch:
                return
            moves = self._make_moves(entry, batch)
            is_last = self._max_moves is not None or len(batch) < SORTED_AT_ONCE
            if is_last and number == 0:
                self.memo.keep_moves(entry, moves)
            self._check_deadline()
            yield from moves
            if is_last:
                return

    def bound_move(self, move: MemoMove) -> Value:
        """The least that the move can cost, by what is known of its parts."""
        return move.charge + self.objective.combine([part.lower for part in move.parts])

    def _search(self, entry: MemoEntry, limit: Value) -> Recursion[Value]:
        self.memo.apply_loaded(entry)
        if entry.lower > limit or entry.lower == INFINITY:
            return entry.lower
        if entry.upper <= (entry.lower if self.objective.is_additive else limit):
            return entry.upper
        if entry.state.left == 0:
            return self._settle_past_cap(entry)
        if entry.active_limit == limit:
            position = quote(entry.state.position)
            raise InputError(f"guesses that cost nothing go round from {position}")
        self._nodes += 1
        self.memo.mark_searched(entry)
        self._check_deadline()
        if limit < 2 and self.objective == WORST and self.unit_costs and entry.moves is None:
            return self._search_last_guess(entry)
        outer_limit, entry.active_limit = entry.active_limit, limit
        try:
            return (yield from self._search_moves(entry, limit))
        finally:
            entry.active_limit = outer_limit

    def _search_last_guess(self, entry: MemoEntry) -> Value:
        """Most positions are met with one guess left, and their parts need no entries."""
        position = entry.state.position
        guesses = watch_items(self.rules.guesses(position), self._describe_progress())
        if any(map(partial(self.rules.ends_game, position), guesses)):
            entry.upper = 1
            return 1
        self.memo.tighten(entry, 2, INFINITY)
        return 2

    def _settle_past_cap(self, entry: MemoEntry) -> Value:
        """The position is lost, but a strategy must still be able to play on to the end."""
        can_end = self._endings.can_end(entry.state.position)
        entry.lower = entry.upper = entry.lower if can_end else INFINITY
        return entry.lower

    def _search_moves(self, entry: MemoEntry, limit: Value) -> Recursion[Value]:
        least: Value = INFINITY
        for move in self.list_moves(entry):
            allowed = min(limit, entry.upper)
            found: Value = self.bound_move(move)
            if found <= allowed and found < entry.upper:
                found = yield from self._search_move(move, allowed)
                if found <= allowed:
                    entry.upper = min(entry.upper, found)
                    if not self.objective.is_additive or found <= entry.lower:
                        return found
            least = min(least, found)
        entry.lower = max(entry.lower, min(least, entry.upper))
        return entry.lower

    def _search_move(self, move: MemoMove, limit: Value) -> Recursion[Value]:
        if self.objective.is_additive:
            return self._search_sum(move, limit)
        return self._search_largest(move, limit)

    def _search_largest(self, move: MemoMove, limit: Value) -> Recursion[Value]:
        worst: Value = 0
        for part in self._order_parts(move, limit - move.charge):
            found = yield self._search(part, limit - move.charge)
            worst = max(worst, found)
            if move.charge + worst > limit:
                break
        return move.charge + worst

    def _order_parts(self, move: MemoMove, limit: Value) -> Sequence[MemoEntry]:
        """Any part that fails will do, and a small one is quick to refute. So the smallest of those
        that look too large goes first. Otherwise the largest is the likeliest to fail."""
        if not self.unit_costs or limit > MAX_COUNTED:
            return move.parts
        room = self._most_parts ** int(limit)
        too_large = [part for part in move.parts if part.count > room]
        return [*reversed(too_large), *move.parts[len(too_large) :]]

    def _search_sum(self, move: MemoMove, limit: Value) -> Recursion[Value]:
        for part in reversed(move.parts):
            bound = self.bound_move(move)
            if bound > limit:
                return bound
            if part.lower < part.upper:
                yield self._search(part, part.lower + limit - bound)
        return self.bound_move(move)

    def _is_endless(self, entry: MemoEntry) -> bool:
        """An oracle that outlasts every position seen so far can go round among them for ever."""
        memo = self.memo
        if not self.objective.has_strict_cap:
            return False
        if entry.lower <= memo.largest_charge * memo.entries_made + memo.largest_given_bound:
            return False
        if self.objective == WORST:
            return True
        return find_value(self._worst_case_solver, entry.state) == INFINITY

    @cached_property
    def _worst_case_solver(self) -> "MemoSolver":
        return MemoSolver(replace(self.problem, objective=WORST), self.beam_width)

    def _make_moves(self, entry: MemoEntry, guesses: list[Guess]) -> list[MemoMove]:
        """Of guesses with the same charge and parts, only the first is kept."""
        position = entry.state.position
        distinct: dict[object, MemoMove] = {}
        for guess in guesses:
            move = self._make_move(entry, guess)
            if all(part.state.position != position for part in move.parts):
                distinct.setdefault((move.charge, move.parts), move)
        moves = sorted(distinct.values(), key=partial(self._rate_move, entry))
        return moves[: self._max_moves]

    def _make_move(self, entry: MemoEntry, guess: Guess) -> MemoMove:
        state = entry.state
        positions = self.rules.parts(state.position, guess).values()
        parts = [self.memo.look_up(state.after(position)) for position in positions]
        if self.objective.is_weighted and sum(part.weight for part in parts) != entry.weight:
            raise overlap_error(self.rules, state.position, guess)
        if self.objective.uses_costs:  # the entry has its weight at hand, which may be slow to find
            charge = entry.weight if self.unit_costs else entry.weight * self.rules.cost(guess)
        else:
            charge = self.problem.charge(state.position, guess)
        self.memo.largest_charge = max(self.memo.largest_charge, charge)
        self._most_parts = max(self._most_parts, len(parts))
        parts.sort(key=lambda part: -part.count)
        return MemoMove(guess, charge, tuple(parts))

    def _rate_move(self, entry: MemoEntry, move: MemoMove) -> float:
        """As `rate_guess`, with the sizes that the entries have at hand."""
        rating = EXPECTED_SIZE.rate(part.count for part in move.parts)
        if self.unit_costs:
            return rating
        cost = float(self.rules.cost(move.guess))
        return float(rate_for_cost(rating, EXPECTED_SIZE.score(entry.count), cost))

    def _check_deadline(self) -> None:
        check_deadline(self._describe_progress())

    def _describe_progress(self) -> str:
        return f"searching: {len(self.memo.entries):,} positions"
