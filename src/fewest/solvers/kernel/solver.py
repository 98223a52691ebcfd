"""Solves table games on the compiled search."""

import copy
import math
import os
from collections.abc import Callable, Iterable
from fractions import Fraction

import numpy as np

from fewest.core.evident import Goal, proof_line
from fewest.core.game import Guess
from fewest.core.problem import BYTES_PER_SECRET, COPIED_PART, Problem, one_fewer
from fewest.core.solver import UNKNOWN, Bounds, Listing, Solver
from fewest.core.table_rules import Candidates, TableRules
from fewest.solvers.kernel import _core
from fewest.solvers.kernel.game import KernelGame
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, join_names, quote
from fewest.util.numbers import INFINITY, Value, make_exact
from fewest.util.resources import check_memory, find_usable_memory, limit_threads

MIN_CACHE_BYTES, MAX_CACHE_BYTES = 1 << 18, 1 << 40
MAX_CELLS_COPIED = 1 << 24
MAX_CELLS_PERFECTED = 400_000


def choose_instruction_set() -> str:
    available = _core.instruction_sets()
    name = os.environ.get("FEWEST_SIMD") or available[0]
    if name not in available:
        raise InputError(f"FEWEST_SIMD={quote(name)}, but this machine has {join_names(available)}")
    return name


class KernelSolver(Solver):
    # Questions come in runs about one position.
    _latest: tuple[tuple[Candidates, int | None, int], _core.Query] | None = None

    def __init__(
        self,
        problem: Problem,
        threads: int = 1,
        *,
        without: Iterable[str] = (),
        cache_bytes: int | None = None,
    ) -> None:
        """`without` names pruning rules to switch off."""
        assert isinstance(problem.rules, TableRules)
        self.problem, self.rules = problem, problem.rules
        self.kernel = kernel = KernelGame(problem, self.rules)
        self.unit_costs = kernel.unit_costs
        for rule in without:
            setattr(kernel.game.pruning, rule, False)
        threads = limit_threads(threads)
        spare = find_usable_memory() - BYTES_PER_SECRET * len(kernel.secrets)
        if self.rules.rule != "any":  # each thread copies the legal columns of large parts
            copies = kernel.table.nbytes // COPIED_PART
            check_memory(copies, "the search under this rule")
            threads = max(1, min(threads, spare // 2 // copies))
            spare -= copies * threads
        kernel.game.most_cells_copied = min(MAX_CELLS_COPIED, max(spare, 0) // 16 // threads)
        if cache_bytes is None:
            cache_bytes = min(max(spare // 2, MIN_CACHE_BYTES), MAX_CACHE_BYTES)
        self._start_engine(cache_bytes, threads)

    def afresh(self, cache_bytes: int) -> "KernelSolver":
        """Another solver on the same table, with one thread and an empty cache."""
        other = copy.copy(self)
        other._start_engine(cache_bytes, 1)
        return other

    def _start_engine(self, cache_bytes: int, threads: int) -> None:
        kernel, self.most_records = self.kernel, cache_bytes // 128
        engine = _core.NarrowEngine if kernel.table.dtype == np.uint8 else _core.WideEngine
        self.engine = engine(
            kernel.game, kernel.table, choose_instruction_set(), cache_bytes, threads
        )

    @property
    def nodes(self) -> int:
        return self.engine.nodes

    def search(self, position: Candidates, left: int | None, limit: Value) -> Value:
        if position.won:
            return 0
        if self._only_to_be_named(position, left):
            return self.problem.charge(position, self.rules.candidates(position)[0])
        most = self._most(position, left)
        budget = self._budget(min(limit, most))
        found = self.engine.search(self._query(position, left), budget, self._watch)
        return self._unscaled(found, most)

    def search_after(
        self, position: Candidates, guess: Guess, left: int | None, limit: Value
    ) -> Value:
        if left == 0 or position.won:
            return super().search_after(position, guess, left, limit)
        most = 1 + self._most(position, one_fewer(left))  # this guess may teach nothing
        query, column = self._query(position, left), self.kernel.column_of[guess]
        found = self.engine.search_after(query, column, self._budget(min(limit, most)), self._watch)
        return self._unscaled(found, most)

    def top(self, count: int) -> list[tuple[Guess, Value]]:
        position, left = self.problem.position, self.problem.left
        least, most = self.optimum(), self._most(position, left)
        query = self._query(position, left)
        ranked = self.engine.rank(
            query, count, self._budget(least) - 1, self._budget(most), self._watch
        )
        return [(self.kernel.guesses[column], self._unscaled(value)) for column, value in ranked]

    def choose(self, position: Candidates, left: int | None, limit: Value) -> Guess:
        if self._only_to_be_named(position, left):
            return self.rules.candidates(position)[0]
        column = self.engine.choose(self._query(position, left), self._budget(limit), self._watch)
        if column == _core.NONE:  # a narrow search may not find its way again
            column = self.engine.choose(self._query(position, left), _core.NEVER, self._watch)
        if column == _core.NONE:
            raise self.problem.unsolvable()
        return self.kernel.guesses[column]

    def moves(self, position: Candidates, left: int | None, limit: Value) -> Listing:
        most = self._most(position, left)
        query, budget = self._query(position, left), self._budget(min(limit, most))
        floors, others = self.engine.moves(query, budget, self._watch)
        return Listing(
            [(self.kernel.guesses[column], self._unscaled(floor)) for column, floor in floors],
            self._unscaled(others, most),
        )

    def learn(self, position: Candidates, left: int | None, news: Bounds = UNKNOWN) -> Bounds:
        if position.won:
            return 0, 0
        most = self._most(position, left)
        # Where the cap is not in the key, "never" means only "more than the cap".
        lower = (
            self._budget(most) if news[0] == INFINITY else math.ceil(news[0] * self.kernel.scale)
        )
        upper = _core.NEVER if news[1] == INFINITY else self._budget(news[1]) - 1
        lower, upper = self.engine.learn(self._query(position, left), lower, upper)
        return self._unscaled(lower, most), self._unscaled(upper, most)

    def estimate(self, position: Candidates, left: int | None) -> Value:
        return self.narrowed(1).search(position, left, INFINITY)

    def below(self, value: Value) -> Value:
        return value - self._unscaled(1)

    def fingerprint(self) -> int:
        return self.kernel.fingerprint()

    def memory(self, most: int) -> bytes:
        return self.engine.memory(min(most, self.most_records))

    def restart_journal(self) -> None:
        self.engine.restart_journal()

    def journal(self, most: int) -> bytes:
        return self.engine.journal(most)

    def restore(self, memory: bytes) -> None:
        self.engine.restore(np.frombuffer(memory, "<u8"))

    def narrowed(self, beam_width: int) -> Solver:
        narrow = copy.copy(self)
        narrow.beam_width = beam_width
        return narrow

    def claims(self, goals: list[Goal], write: Callable[[str], None]) -> None:
        kernel = self.kernel
        legal = {guess: n for n, guess in enumerate(self.rules.guesses(self.problem.position))}
        numbers = np.array([legal[guess] for guess in kernel.guesses], np.intp)
        for on_columns, on_rows in kernel.symmetries:
            on_guesses = numbers[on_columns][numbers.argsort()]
            write(proof_line(guesses=on_guesses.tolist(), secrets=on_rows.tolist()))
        proof = _core.Proof(numbers.tolist(), str(kernel.scale), len(kernel.symmetries))
        for position, left, value, _ in goals:
            query, target = self._query(position, left), self._budget(value) - 1
            self.engine.prove(query, target, proof, lambda: write(proof.take()))
            write(proof.take())

    def worth_perfecting(self, position: Candidates) -> bool:
        # Proving that a large part cannot save a guess can cost far more than the optimum did.
        cells = len(position.indices) * len(self.kernel.guesses)
        return self.problem.average or (cells <= MAX_CELLS_PERFECTED and not self.beam_width)

    def _only_to_be_named(self, position: Candidates, left: int | None) -> bool:
        """Most of a strategy's positions are such, and need no trip to the kernel."""
        return len(position.indices) == 1 and self.rules.game.confirm and left != 0

    @property
    def _cap_is_a_limit(self) -> bool:
        """Whether the cap bounds the value itself, so the kernel need not count guesses as well."""
        return self.unit_costs and not self.problem.average

    def _most(self, position: Candidates, left: int | None) -> Value:
        """A useful guess rules out a candidate, so their number is a cap too."""
        if not self._cap_is_a_limit:
            return INFINITY
        return min(len(position.indices), INFINITY if left is None else left)

    def _unscaled(self, value: int, most: Value = INFINITY) -> Value:
        if value >= _core.NEVER or value > most:
            return INFINITY
        return value if self.kernel.scale == 1 else make_exact(Fraction(value, self.kernel.scale))

    def _query(self, position: Candidates, left: int | None) -> _core.Query:
        asked = position, left, self.beam_width
        if self._latest and self._latest[0][0] is position and self._latest[0] == asked:
            return self._latest[1]
        kernel = self.kernel
        since = position.history[len(self.problem.moves) :]
        if left is None or self._cap_is_a_limit:
            left = _core.UNLIMITED
        query = _core.Query(
            [kernel.row_of[index] for index in position.indices],
            [kernel.column_of[guess] for guess in since],
            min(left, _core.UNLIMITED),
            self.beam_width,
        )
        self._latest = asked, query
        return query

    def _budget(self, limit: Value) -> int:
        if limit == INFINITY:
            return _core.NEVER
        return min(math.floor(limit * self.kernel.scale) + 1, _core.NEVER)

    def _watch(self) -> None:
        tried, moves = self.engine.progress
        among = f", guess {tried + 1:,} of {moves:,}" if tried < moves else ""
        check_deadline(f"searching: {self.nodes:,} nodes{among}")
