"""Solves table games on the C++ kernel.

The kernel counts in whole numbers, and asks whether a value is below a budget. So a limit becomes a
budget on the way in, and a whole number becomes a value on the way out.
"""

import copy
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fewest.files.proof import encode_record
from fewest.matrix.reply_source import ReplySource
from fewest.matrix.tabulate import Indices
from fewest.model.game import Guess
from fewest.model.limits import BYTES_PER_SECRET, CELLS_PER_COPIED_CELL
from fewest.model.objective import WORST
from fewest.model.problem import Problem
from fewest.model.solver import Goal, ProofWriter
from fewest.model.state import NO_CAP, State
from fewest.model.table_rules import Candidates, TableRules
from fewest.solvers.base import UNKNOWN, Bounds, Divisible, GuessList, RanksGuesses
from fewest.solvers.kernel import _core
from fewest.solvers.kernel.cells import choose_instruction_set
from fewest.solvers.kernel.game import KernelGame
from fewest.util.deadline import check_deadline
from fewest.util.numbers import INFINITY, Value, make_exact
from fewest.util.resources import check_memory, find_usable_memory, limit_threads

MIN_CACHE_BYTES = 1 << 18
MAX_CACHE_BYTES = 1 << 40
CACHE_BYTES_PER_DUMPED_RECORD = 128
MAX_CELLS_COPIED = 1 << 24
MAX_CELLS_PERFECTED = 400_000


class _Asked(NamedTuple):
    state: State
    beam_width: int
    query: _core.Query


class KernelSolver(Divisible, RanksGuesses):
    def __init__(
        self,
        problem: Problem,
        threads: int = 1,
        *,
        without: Iterable[str] = (),
        cache_bytes: int | None = None,
        matrix: KernelGame | None = None,
    ) -> None:
        """`without` names pruning rules to switch off."""
        assert isinstance(problem.rules, TableRules)
        self.problem, self.rules = problem, problem.rules
        self.matrix = matrix = matrix or KernelGame(problem, ReplySource(self.rules))
        self._shortlist_length = 0
        self.unit_costs = matrix.unit_costs
        self._latest: _Asked | None = None  # questions come in runs about one state
        for rule in without:
            setattr(matrix.game.pruning, rule, False)
        threads = limit_threads(threads)
        if cache_bytes is None:
            cache_bytes, threads = self._share_out_memory(threads)
        else:
            matrix.game.max_cells_copied = MAX_CELLS_COPIED
        self.start_engine(cache_bytes, threads)

    def _share_out_memory(self, threads: int) -> tuple[int, int]:
        """Returns the bytes for the cache, and the threads that there is room for."""
        matrix = self.matrix
        spare = find_usable_memory() - BYTES_PER_SECRET * len(matrix.rows)
        if self.rules.rule != "any":  # each thread copies the legal columns of large parts
            copy_bytes = matrix.table.nbytes // CELLS_PER_COPIED_CELL
            check_memory(copy_bytes, "the search under this rule")
            threads = max(1, min(threads, spare // 2 // copy_bytes))
            spare -= copy_bytes * threads
        matrix.game.max_cells_copied = min(MAX_CELLS_COPIED, max(spare, 0) // 16 // threads)
        return min(max(spare // 2, MIN_CACHE_BYTES), MAX_CACHE_BYTES), threads

    def start_engine(self, cache_bytes: int, threads: int) -> None:
        """Begins with an empty cache."""
        matrix = self.matrix
        engine = _core.Engine8 if matrix.table.dtype == np.uint8 else _core.Engine16
        self.engine = engine(
            matrix.game, matrix.table, choose_instruction_set(), cache_bytes, threads
        )
        self._max_dumped = cache_bytes // CACHE_BYTES_PER_DUMPED_RECORD

    @property
    def nodes(self) -> int:
        return self.engine.nodes

    def search(self, state: State, limit: Value) -> Value:
        if state.position.won:
            return 0
        if self._needs_only_naming(state):
            return self.problem.charge(state.position, self.rules.candidates(state.position)[0])
        ceiling = self._ceiling(state)
        budget = self._to_budget(min(limit, ceiling))
        return self._to_value(self.engine.search(self._query(state), budget, self._watch), ceiling)

    def search_after(self, state: State, guess: Guess, limit: Value) -> Value:
        if state.left == 0 or state.position.won:
            return super().search_after(state, guess, limit)
        ceiling = 1 + self._ceiling(state.after(state.position))  # the guess may teach nothing
        budget, column = self._to_budget(min(limit, ceiling)), self.matrix.find_column(guess)
        found = self.engine.search_after(self._query(state), column, budget, self._watch)
        return self._to_value(found, ceiling)

    def choose(self, state: State, limit: Value) -> Guess:
        if self._needs_only_naming(state):
            return self.rules.candidates(state.position)[0]
        query = self._query(state)
        column = self.engine.choose(query, self._to_budget(limit), self._watch)
        if column == _core.NONE:  # a beam search may not find its way again
            column = self.engine.choose(query, _core.NEVER, self._watch)
        if column == _core.NONE:
            raise self.problem.no_strategy_error()
        return self.matrix.get_guess(column)

    def prove(self, goals: list[Goal], write: ProofWriter) -> None:
        matrix = self.matrix
        # A proof numbers the guesses in the game's order, which the kernel's columns are not in.
        legal = self.rules.guesses(self.problem.position)
        number_of = {guess: number for number, guess in enumerate(legal)}
        numbers = np.array([number_of[guess] for guess in matrix.guesses], np.intp)
        for symmetry in matrix.symmetries:
            on_guesses = numbers[symmetry.on_guesses][numbers.argsort()]
            write(encode_record(guesses=on_guesses.tolist(), secrets=symmetry.on_secrets.tolist()))
        proof = _core.Proof(numbers.tolist(), str(matrix.scale), len(matrix.symmetries))
        for goal in goals:
            target = _core.NEVER if goal.value == INFINITY else self._to_budget(goal.value) - 1
            self.engine.prove(self._query(goal.state), target, proof, lambda: write(proof.take()))
            write(proof.take())

    def is_worth_perfecting(self, position: Candidates) -> bool:
        if self.problem.objective.is_additive:
            return True
        # Proving that a large part cannot save a guess can cost far more than the optimum did.
        cells = len(position.indices) * len(self.matrix.columns)
        return cells <= MAX_CELLS_PERFECTED and not self.beam_width

    def rank_guesses(
        self, state: State, least: Value, count: int, limit: Value = INFINITY
    ) -> list[tuple[Guess, Value]]:
        ranked = self._rank(state, least, count, limit, one_per_orbit=False)
        return [(self.matrix.get_guess(column), self._to_value(found)) for column, found in ranked]

    def rank_orbits(
        self, state: State, least: Value, count: int
    ) -> list[tuple[list[Guess], Value]]:
        ranked = self._rank(state, least, count, INFINITY, one_per_orbit=True)
        orbit_of = self.engine.find_orbits(self._query(state))
        members: dict[int, list[Guess]] = {orbit_of[column]: [] for column, _ in ranked}
        for column in self.matrix.columns.argsort().tolist():
            if orbit_of[column] in members:
                members[orbit_of[column]].append(self.matrix.get_guess(column))
        return [(members[orbit_of[column]], self._to_value(found)) for column, found in ranked]

    def _rank(
        self, state: State, least: Value, count: int, limit: Value, *, one_per_orbit: bool
    ) -> list[tuple[int, int]]:
        floor, budget = (
            self._to_budget(least) - 1,
            self._to_budget(min(limit, self._ceiling(state))),
        )
        return self.engine.rank(
            self._query(state), count, one_per_orbit, floor, budget, self._watch
        )

    def fingerprint(self) -> int:
        return self.matrix.fingerprint()

    def dump(self, max_records: int) -> bytes:
        return self.engine.dump(min(max_records, self._max_dumped))

    def load(self, dumped: bytes) -> None:
        self.engine.load(np.frombuffer(dumped, "<u8"))

    def start_journal(self) -> None:
        self.engine.start_journal()

    def dump_changes(self, max_records: int) -> bytes:
        return self.engine.dump_changes(max_records)

    def with_beam(self, width: int, shortlist_length: int = 0) -> "KernelSolver":
        """It shares this solver's engine, whose cache keeps each width's records apart."""
        other = copy.copy(self)
        other.beam_width, other._shortlist_length = width, shortlist_length  # noqa: SLF001
        return other

    def extract(self, state: State, limit: Value) -> tuple[Value, Indices]:
        """What a strategy that `search` has found costs, and its steps as a Plan has them."""
        value, packed = self.engine.extract(self._query(state), self._to_budget(limit), self._watch)
        depths, rows, columns = np.frombuffer(packed, np.uint32).reshape(-1, 3).T
        steps = np.stack([depths, self.matrix.rows[rows], self.matrix.columns[columns]], axis=1)
        return self._to_value(value, self._ceiling(state)), steps

    def list_guesses(self, state: State, limit: Value) -> GuessList:
        ceiling = self._ceiling(state)
        budget = self._to_budget(min(limit, ceiling))
        moves, others = self.engine.list_moves(self._query(state), budget, self._watch)
        bounds = [(self.matrix.get_guess(column), self._to_value(bound)) for column, bound in moves]
        return GuessList(bounds, self._to_value(others, ceiling))

    def learn(self, state: State, bounds: Bounds = UNKNOWN) -> Bounds:
        if state.position.won:
            return Bounds(0, 0)
        ceiling = self._ceiling(state)
        if bounds.lower == INFINITY:  # where the cap is not in the key, only "more than the cap"
            lower = self._to_budget(ceiling)
        else:
            lower = math.ceil(bounds.lower * self.matrix.scale)
        upper = _core.NEVER if bounds.upper == INFINITY else self._to_budget(bounds.upper) - 1
        lower, upper = self.engine.learn(self._query(state), lower, upper)
        return Bounds(self._to_value(lower, ceiling), self._to_value(upper, ceiling))

    def estimate(self, state: State) -> Value:
        return self.with_beam(1).search(state, INFINITY)

    def below(self, value: Value) -> Value:
        return value - self._to_value(1)

    def _needs_only_naming(self, state: State) -> bool:
        """Most of a strategy's positions have one candidate, and need no trip to the kernel."""
        return len(state.position.indices) == 1 and self.rules.must_guess_secret and state.left != 0

    @property
    def _value_counts_guesses(self) -> bool:
        """If so, the cap bounds the value itself, and the kernel need not know the cap."""
        return self.unit_costs and self.problem.objective == WORST

    def _ceiling(self, state: State) -> Value:
        """No finite value is higher. A useful guess rules out a candidate, so their number counts."""
        if not self._value_counts_guesses:
            return INFINITY
        return min(len(state.position.indices), state.left)

    def _to_budget(self, limit: Value) -> int:
        if limit == INFINITY:
            return _core.NEVER
        return min(math.floor(limit * self.matrix.scale) + 1, _core.NEVER)

    def _to_value(self, found: int, ceiling: Value = INFINITY) -> Value:
        if found >= _core.NEVER or found > ceiling:
            return INFINITY
        return found if self.matrix.scale == 1 else make_exact(Fraction(found, self.matrix.scale))

    def _query(self, state: State) -> _core.Query:
        latest, position = self._latest, state.position
        if (
            latest
            and latest.state.position is position  # an equal one may have another history
            and (latest.state.left, latest.beam_width) == (state.left, self.beam_width)
        ):
            return latest.query
        guesses_since_root = position.history[len(self.problem.position.history) :]
        left = NO_CAP if self._value_counts_guesses else state.left
        query = _core.Query(
            [self.matrix.row_of[index] for index in position.indices],
            [self.matrix.find_column(guess) for guess in guesses_since_root],
            int(min(left, _core.UNLIMITED)),
            self.beam_width,
            self._shortlist_length,
        )
        self._latest = _Asked(state, self.beam_width, query)
        return query

    def _watch(self) -> None:
        """The kernel calls it a few times a second, while the search runs on other threads."""
        tried, total = self.engine.progress
        among = f", guess {tried + 1:,} of {total:,}" if tried < total else ""
        check_deadline(f"searching: {self.nodes:,} nodes{among}")
