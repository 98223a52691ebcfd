"""Hands a table game's smaller positions to the kernel, each with a reply matrix of its own."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context

import numpy as np

from fewest.matrix.reply_source import ReplySource
from fewest.model.extras import is_built_in
from fewest.model.problem import Problem
from fewest.model.state import State
from fewest.model.table_rules import Candidates
from fewest.solvers.kernel.game import KernelGame
from fewest.solvers.kernel.solver import KernelSolver
from fewest.solvers.planner.plan import NO_PLAN, Plan
from fewest.util.deadline import DeadlinePassed, check_deadline, sending_progress_to
from fewest.util.numbers import INFINITY, Value
from fewest.util.resources import find_usable_memory, limit_threads

CANDIDATES_PER_WIDTH = 3  # the largest position, in the guesses that a scout tries
BEAM_WIDTH = 4  # like the next two, at the least effort
COLUMNS_PER_WIDTH = 2
SHORTLIST = 256  # guesses; see cpp/search/shortlist.hpp
MAX_CACHE_BYTES = 1 << 28


class Finisher:
    """Each step of effort doubles the beam's width, and the guesses that it chooses from."""

    def __init__(self, problem: Problem, source: ReplySource, width: int, threads: int) -> None:
        self.nodes = 0
        self._problem, self._source, self._width = problem, source, width
        self._threads = limit_threads(threads)
        self._room = max(find_usable_memory(), 0) // 4 // self._threads  # bytes for one matrix
        self._max_candidates = min(CANDIDATES_PER_WIDTH * width, math.isqrt(self._room // 4))

    def takes(self, position: Candidates) -> bool:
        return 2 < len(position.indices) <= self._max_candidates

    def finish(self, state: State, effort: int, to_beat: Value, threads: int) -> Plan:
        """NO_PLAN unless the beam search finds one that beats `to_beat`."""
        position = state.position
        wanted, shortlist = COLUMNS_PER_WIDTH * self._width << effort, SHORTLIST << effort
        if to_beat == INFINITY and effort:  # a tight cap may need a rare guess
            wanted = shortlist = wanted * 8
        size = min(wanted, self._room // len(position.indices))
        columns = self._source.sample_legal(position, size, np.random.default_rng(effort))
        problem = Problem(self._problem.rules, position, self._problem.objective, state.left)
        matrix = KernelGame(problem, self._source, columns)
        solver = KernelSolver(
            problem, threads, matrix=matrix, cache_bytes=min(self._room, MAX_CACHE_BYTES)
        )
        beam = solver.with_beam(BEAM_WIDTH << effort, shortlist)
        limit = beam.below(to_beat)
        try:
            found = beam.search(state, limit)
            if found > limit or found == INFINITY:
                return NO_PLAN
            value, steps = beam.extract(state, found)
        finally:
            self.nodes += solver.nodes
        return Plan(value, steps=steps)

    def run_all(self, jobs: Sequence[Callable[[int], None]]) -> None:
        """Each job is told its number of threads. Only this thread runs a user's game."""
        if len(jobs) < 2 or self._threads == 1 or not is_built_in(self._problem.game):
            for job in jobs:
                job(self._threads)
            return
        is_over = threading.Event()

        def stop_if_over(activity: str) -> None:
            if is_over.is_set():
                raise DeadlinePassed

        def run(job: Callable[[int], None]) -> None:
            with sending_progress_to(stop_if_over):
                check_deadline("")
                job(1)

        with ThreadPoolExecutor(self._threads) as pool:
            try:
                futures = [pool.submit(copy_context().run, run, job) for job in jobs]
                while wait(futures, timeout=0.05).not_done:
                    check_deadline(f"improving the strategy: {self.nodes:,} nodes")
            finally:
                is_over.set()
        for future in futures:
            future.result()
