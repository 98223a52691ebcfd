"""What a worker of a cluster is asked, and how it answers."""

import time
from functools import lru_cache
from typing import NamedTuple

from fewest.model.game import Guess
from fewest.model.problem import ANY_GUESS
from fewest.model.state import State
from fewest.search.cluster.build_digest import digest_build
from fewest.solvers.base import Divisible
from fewest.solvers.values import search_from
from fewest.util.deadline import stop_at
from fewest.util.numbers import Value

# Taken on import: a worker that outlives an upgrade still runs the code that it loaded.
BUILD = digest_build()


class Question(NamedTuple):
    """Does the state keep within the limit, starting with this guess or with ANY_GUESS?"""

    state: State
    guess: Guess
    limit: Value


class Answer(NamedTuple):
    value: Value
    seconds: float


class CacheUpdate(NamedTuple):
    beam_width: int
    records: bytes


class Task(NamedTuple):
    questions: list[Question]
    beam_width: int
    seconds: float  # for any one question; none is begun after this time either
    updates: list[CacheUpdate]  # from the other workers
    max_reported: int  # cache records, for the coordinator
    max_shared: int  # and for the other workers
    fingerprint: int | None = None  # of the coordinator's game


class TaskResult(NamedTuple):
    answers: list[Answer]  # to the first questions
    timed_out: bool  # on the next question
    seconds: float
    nodes: int
    reported: bytes  # the cache records that changed, for the coordinator
    shared: bytes | None  # the costliest of those, if not all


class Worker:
    def __init__(self, solver: Divisible) -> None:
        self._solver, self._fingerprint = solver, solver.fingerprint()
        self._with_beam = lru_cache(maxsize=2)(solver.with_beam)

    def has_same_game(self, task: Task) -> bool:
        """If not, neither this worker nor the coordinator can use what the other learns."""
        return task.fingerprint in (None, self._fingerprint)

    def run(self, task: Task) -> TaskResult:
        for update in task.updates:
            self._get_solver(update.beam_width).load(update.records)
        solver = self._get_solver(task.beam_width)
        solver.start_journal()
        answers: list[Answer] = []
        nodes_before, started, timed_out = solver.nodes, time.monotonic(), False
        for question in task.questions:
            asked, value = time.monotonic(), None
            with stop_at(asked + task.seconds):
                value = search_from(solver, *question)
            if value is None:
                timed_out = True
                break
            answers.append(Answer(value, time.monotonic() - asked))
            # A guess that keeps within the limit lowers the limit for the others, or ends them.
            improves = question.guess is not ANY_GUESS and value <= question.limit
            if improves or time.monotonic() > started + task.seconds:
                break
        reported = solver.dump_changes(task.max_reported)
        shared = solver.dump_changes(task.max_shared)
        return TaskResult(
            answers,
            timed_out,
            time.monotonic() - started,
            solver.nodes - nodes_before,
            reported,
            shared if len(shared) < len(reported) else None,
        )

    def _get_solver(self, beam_width: int) -> Divisible:
        return self._with_beam(beam_width) if beam_width else self._solver
