"""What a worker of a cluster is asked, and how it answers."""

import time
from functools import lru_cache
from typing import NamedTuple

from fewest.core.game import Guess, Position
from fewest.core.solver import Solver
from fewest.search.cluster.build_digest import digest_build
from fewest.util.deadline import stop_at
from fewest.util.errors import FewestError
from fewest.util.numbers import Value

# Taken on import: a worker that outlives an upgrade still runs the code that it loaded.
BUILD = digest_build()


class DifferentGameError(FewestError):
    """The worker's table is not the coordinator's, so neither can use what the other learns."""


class Question(NamedTuple):
    """Does the position, or the guess there if there is one, keep within the limit?"""

    position: Position
    left: int | None
    guess: tuple[Guess, ...]
    limit: Value


class CacheUpdate(NamedTuple):
    beam_width: int
    memory: bytes


class Task(NamedTuple):
    questions: list[Question]
    beam_width: int
    seconds: float  # for any one question; none is begun after this time either
    news: list[CacheUpdate]  # from the other workers
    most_reported: int  # cache records, for the coordinator
    most_shared: int  # and for the other workers
    fingerprint: int | None = None  # of the coordinator's game


class Done(NamedTuple):
    answers: list[tuple[Value, float]]  # to the first questions, with their seconds
    stuck: bool  # whether the next question ran out of time
    seconds: float
    nodes: int
    reported: bytes  # what it learnt, for the coordinator
    shared: bytes | None  # the costliest of that, if not all


class Worker:
    def __init__(self, solver: Solver) -> None:
        self.solver, self.fingerprint = solver, solver.fingerprint()
        self._narrowed = lru_cache(maxsize=2)(solver.narrowed)

    def do(self, task: Task) -> Done:
        if task.fingerprint not in (None, self.fingerprint):
            raise DifferentGameError
        for beam_width, memory in task.news:
            self._solver(beam_width).restore(memory)
        solver = self._solver(task.beam_width)
        solver.restart_journal()
        answers: list[tuple[Value, float]] = []
        nodes, started, stuck = solver.nodes, time.monotonic(), False
        for question in task.questions:
            asked, value = time.monotonic(), None
            with stop_at(asked + task.seconds):
                value = solver.answer(*question)
            if value is None:
                stuck = True
                break
            answers.append((value, time.monotonic() - asked))
            # A guess that keeps within the limit lowers the limit for the others, or ends them.
            improves = question.guess and value <= question.limit
            if improves or time.monotonic() > started + task.seconds:
                break
        reported, shared = solver.journal(task.most_reported), solver.journal(task.most_shared)
        return Done(
            answers,
            stuck,
            time.monotonic() - started,
            solver.nodes - nodes,
            reported,
            shared if len(shared) < len(reported) else None,
        )

    def _solver(self, beam_width: int) -> Solver:
        return (self._narrowed(beam_width) if beam_width else None) or self.solver
