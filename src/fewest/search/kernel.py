"""Solves table games on the C++ kernel."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from fewest.model.game import Guess, Reply
from fewest.model.limits import BYTES_PER_SECRET, CELLS_PER_COPIED_CELL
from fewest.model.objective import AVERAGE
from fewest.model.problem import NO_CAP, Problem, State
from fewest.model.replies import Indices, ReplySource
from fewest.model.solver import (
    UNKNOWN,
    Bounds,
    Goal,
    GuessList,
    ProofWriter,
    Share,
    encode_record,
    find_value,
)
from fewest.model.table_rules import Candidates, TableRules
from fewest.model.tree import Policy, disagreement_error
from fewest.search import _core
from fewest.search.engine import MIN_CACHE_BYTES, CompiledSolver, choose_instruction_set
from fewest.search.matrix import KernelGame
from fewest.util.numbers import INFINITY, Value
from fewest.util.resources import check_memory, find_usable_memory, limit_threads

MAX_CACHE_BYTES = 1 << 40
MAX_CELLS_PERFECTED = 400_000


class _Asked(NamedTuple):
    state: State
    beam_width: int
    query: _core.Query


class KernelSolver(CompiledSolver):
    engine: _core.Engine8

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
        without = set(without)
        self.matrix = matrix = matrix or KernelGame(
            problem, ReplySource(self.rules), seeks_symmetries="symmetry" not in without
        )
        self.shortlist_length = 0  # of a beam; see cpp/search/move_picker.hpp
        self.unit_costs, self.scale = matrix.unit_costs, matrix.scale
        self._latest: _Asked | None = None  # questions come in runs about one state
        for rule in without:
            setattr(matrix.game.pruning, rule, False)
        threads = limit_threads(threads)
        if cache_bytes is None:
            cache_bytes, threads = self._share_out_memory(threads)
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
        return min(max(spare // 2, MIN_CACHE_BYTES), MAX_CACHE_BYTES), threads

    def start_engine(self, cache_bytes: int, threads: int) -> None:
        """Begins with an empty cache."""
        matrix = self.matrix
        engine = _core.Engine8 if matrix.table.dtype == np.uint8 else _core.Engine16
        self.engine = engine(
            matrix.game, matrix.table, choose_instruction_set(), cache_bytes, threads
        )
        self.cache_bytes = cache_bytes

    def search(self, state: State, limit: Value) -> Value:
        if state.position.won:
            return 0
        if self._needs_only_naming(state):
            return self.problem.charge(state.position, self.rules.candidates(state.position)[0])
        ceiling = self._ceiling(state)
        budget = self.to_budget(min(limit, ceiling))
        return self.to_value(self.engine.search(self._query(state), budget, self.watch), ceiling)

    def search_after(self, state: State, guess: Guess, limit: Value) -> Value:
        if state.left == 0 or state.position.won:
            return super().search_after(state, guess, limit)
        ceiling = 1 + self._ceiling(state.after(state.position))  # the guess may teach nothing
        budget, column = self.to_budget(min(limit, ceiling)), self.matrix.find_column(guess)
        found = self.engine.search_after(self._query(state), column, budget, self.watch)
        return self.to_value(found, ceiling)

    def choose(self, state: State, limit: Value) -> Guess:
        if self._needs_only_naming(state):
            return self.rules.candidates(state.position)[0]
        query = self._query(state)
        column = self.engine.choose(query, self.to_budget(limit), self.watch)
        if column == _core.NONE:  # a beam search may not find its way again
            column = self.engine.choose(query, _core.NEVER, self.watch)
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
        proof = _core.Proof(
            numbers.tolist(), str(matrix.scale), matrix.cost_scale, len(matrix.symmetries)
        )
        for goal in goals:
            target = _core.NEVER if goal.value == INFINITY else self.to_budget(goal.value) - 1
            self.engine.prove(self._query(goal.state), target, proof, lambda: write(proof.take()))
            write(proof.take())

    def is_worth_perfecting(self, position: Candidates) -> bool:
        if self.problem.objective.is_additive:
            return True
        # Proving that a large part cannot save a guess can cost far more than the optimum did.
        cells = len(position.indices) * len(self.matrix.columns)
        return cells <= MAX_CELLS_PERFECTED and not self.beam_width

    def list_within(self, state: State, limit: Value, count: int) -> list[Guess]:
        ranked = self._rank(state, 0, count, limit, one_per_orbit=False)
        return [self.matrix.get_guess(column) for column, _ in ranked]

    def rank(self, state: State, count: int) -> list[tuple[list[Guess], Value]]:
        ranked = self._rank(state, find_value(self, state), count, INFINITY, one_per_orbit=True)
        orbit_of = self.engine.find_orbits(self._query(state))
        members: dict[int, list[Guess]] = {orbit_of[column]: [] for column, _ in ranked}
        for column in self.matrix.columns.argsort().tolist():
            if orbit_of[column] in members:
                members[orbit_of[column]].append(self.matrix.get_guess(column))
        return [(members[orbit_of[column]], self.to_value(found)) for column, found in ranked]

    def _rank(
        self, state: State, least: Value, count: int, limit: Value, *, one_per_orbit: bool
    ) -> list[tuple[int, int]]:
        floor, budget = (
            self.to_budget(least) - 1,
            self.to_budget(min(limit, self._ceiling(state))),
        )
        return self.engine.rank(self._query(state), count, one_per_orbit, floor, budget, self.watch)

    def fingerprint(self) -> int:
        return self.matrix.fingerprint()

    def play_best(self, optimum: Value) -> Policy:
        problem = self.problem
        if problem.objective != AVERAGE or problem.has_first or not optimum:
            return super().play_best(optimum)
        return self.play_best_from(problem.state)

    def play_within(self, value: Value) -> Policy:
        """The exact search would go on to the optimum before it wrote a whole strategy out."""
        return self.play_best(value) if self.beam_width else super().play_within(value)

    def play_best_from(self, state: State) -> Policy:
        if self.problem.objective != AVERAGE:
            return super().play_best_from(state)
        value, policy = self.extract(state, INFINITY)
        if value == INFINITY:  # a beam search may not find its way again
            raise self.problem.no_strategy_error()
        return policy

    def extract(self, state: State, limit: Value) -> tuple[Value, Policy]:
        """A strategy within the limit and its cost: one trip to the kernel, not two a position."""
        value, packed = self.engine.extract(self._query(state), self.to_budget(limit), self.watch)
        depths, rows, columns = np.frombuffer(packed, np.uint32).reshape(-1, 3).T
        moves = np.stack([depths, self.matrix.rows[rows], self.matrix.columns[columns]], axis=1)
        return self.to_value(value, self._ceiling(state)), _Extracted(self.problem, moves)

    def list_guesses(self, state: State, limit: Value) -> GuessList:
        ceiling = self._ceiling(state)
        budget = self.to_budget(min(limit, ceiling))
        moves, others = self.engine.list_moves(self._query(state), budget, self.watch)
        bounds = [(self.matrix.get_guess(column), self.to_value(bound)) for column, bound in moves]
        return GuessList(bounds, self.to_value(others, ceiling))

    def learn(self, state: State, bounds: Bounds = UNKNOWN) -> Bounds:
        if state.position.won:
            return Bounds(0, 0)
        ceiling = self._ceiling(state)
        if bounds.lower == INFINITY:  # where the cap is not in the key, only "more than the cap"
            lower = self.to_budget(ceiling)
        else:
            lower = math.ceil(bounds.lower * self.scale)
        upper = _core.NEVER if bounds.upper == INFINITY else self.to_budget(bounds.upper) - 1
        lower, upper = self.engine.learn(self._query(state), lower, upper)
        return Bounds(self.to_value(lower, ceiling), self.to_value(upper, ceiling))

    def list_shares(
        self, state: State, guess: Guess, parts: list[State], limit: Value
    ) -> list[Share]:
        column, budget = self.matrix.find_column(guess), self.to_budget(limit)
        found = {}
        for row, *values in self.engine.list_shares(self._query(state), column, budget, self.watch):
            lower, upper, rise = map(self.to_value, values)
            found[self.matrix.rows[row]] = Share(Bounds(lower, upper), rise)
        return [found.get(part.position.indices[0]) or Share(self.learn(part)) for part in parts]

    def estimate(self, state: State) -> Value:
        return self.with_beam(1).search(state, INFINITY)

    def _needs_only_naming(self, state: State) -> bool:
        """Most of a strategy's positions have one candidate, and need no trip to the kernel."""
        return len(state.position.indices) == 1 and self.rules.must_guess_secret and state.left != 0

    def _ceiling(self, state: State) -> Value:
        """No finite value is higher. A useful guess rules out a candidate, so their number counts."""
        if not self.value_counts_guesses:
            return INFINITY
        return min(len(state.position.indices), state.left)

    def _query(self, state: State) -> _core.Query:
        latest, position = self._latest, state.position
        if (
            latest
            and latest.state.position is position  # an equal one may have another history
            and (latest.state.left, latest.beam_width) == (state.left, self.beam_width)
        ):
            return latest.query
        guesses_since_root = position.history[len(self.problem.position.history) :]
        left = NO_CAP if self.value_counts_guesses else state.left
        query = _core.Query(
            [self.matrix.row_of[index] for index in position.indices],
            [self.matrix.find_column(guess) for guess in guesses_since_root],
            int(min(left, _core.UNLIMITED)),
            self.beam_width,
            self.shortlist_length,
        )
        self._latest = _Asked(state, self.beam_width, query)
        return query


class _Extracted(Policy):
    """A strategy as the kernel hands it over. It leaves out positions where any candidate will do."""

    def __init__(self, problem: Problem, moves: Indices, depth: int = 0) -> None:
        """A move is a position's depth, and the numbers of its first candidate and of its guess."""
        self._problem, self._moves, self._depth = problem, moves, depth

    def choose(self, state: State) -> Guess:
        rules, indices = cast("TableRules", self._problem.rules), state.position.indices
        if indices[0] in self._guesses:
            return rules.all_guesses[self._guesses[indices[0]]]
        if not rules.must_guess_secret or state.left == 0:
            raise disagreement_error()
        if self._problem.objective.is_weighted:
            return rules.secrets[max(indices, key=rules.weights.__getitem__)]
        return rules.secrets[indices[0]]

    def after(self, guess: Guess, reply: Reply, state: State) -> Policy:
        return self._next

    @cached_property
    def _guesses(self) -> dict[int, int]:
        """At this depth, by the first candidate."""
        return dict(self._moves[self._moves[:, 0] == self._depth, 1:].tolist())

    @cached_property
    def _next(self) -> "_Extracted":
        return _Extracted(self._problem, self._moves, self._depth + 1)


def suits_kernel(problem: Problem) -> bool:
    """The kernel takes it for granted that play can go on to the end from past the cap."""
    rules = problem.rules
    can_play_on = problem.objective.has_strict_cap or not rules.has_dead_ends
    is_compiled = problem.objective.name in _core.Objective.__members__
    return isinstance(rules, TableRules) and can_play_on and is_compiled
