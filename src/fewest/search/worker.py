"""What a worker of a cluster is asked, and how it answers."""

import time
from functools import lru_cache
from typing import NamedTuple

from fewest.model.errors import FewestError
from fewest.model.game import Guess, Position
from fewest.model.numbers import Value
from fewest.model.progress import until
from fewest.model.solver import Solver
from fewest.search.build_digest import digest_build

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


class News(NamedTuple):
    breadth: int
    memory: bytes


class Task(NamedTuple):
    questions: list[Question]
    breadth: int
    seconds: float  # for any one question; none is begun after this time either
    news: list[News]  # from the other workers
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
        for breadth, memory in task.news:
            self._solver(breadth).restore(memory)
        solver = self._solver(task.breadth)
        solver.restart_journal()
        answers: list[tuple[Value, float]] = []
        nodes, started, stuck = solver.nodes, time.monotonic(), False
        for question in task.questions:
            asked, value = time.monotonic(), None
            with until(asked + task.seconds):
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

    def _solver(self, breadth: int) -> Solver:
        return (self._narrowed(breadth) if breadth else None) or self.solver
