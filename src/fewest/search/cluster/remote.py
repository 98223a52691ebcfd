"""What runs in a cluster's worker process, once its `fewest` is known to be the coordinator's."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fewest.search.cluster.worker import DifferentGameError, Done, Worker
from fewest.solvers.select import MAX_THREADS, make_solver
from fewest.util.errors import FewestError, TooLargeError, shorten
from fewest.util.resources import capping_memory
from fewest.util.user_errors import reporting_user_errors


class Unfit(NamedTuple):
    """This worker cannot take part, though others may."""

    cause: str


class Restarted(NamedTuple):
    """The process that was sent the game has been replaced by another at its address."""


Reply: TypeAlias = Done | Unfit | Restarted | FewestError | None


@dataclass
class _Job:
    memory: int | None
    worker: Worker | None = None


_jobs: dict[tuple[str, str], _Job] = {}  # by search and address: threaded workers share a process


def prepare(search: str, address: str, problem: bytes, threads: int, memory: int | None) -> bytes:
    """Builds the table. Like `perform`, it returns a pickled Reply."""
    job = _jobs[search, address] = _Job(memory)

    def build() -> Reply:
        try:
            posed = pickle.loads(problem)
        except (ImportError, AttributeError) as error:
            return Unfit(f"the game cannot be loaded there ({shorten(str(error), 200)})")
        job.worker = Worker(make_solver(posed, min(threads, MAX_THREADS)))
        return None

    return _attempt(job, build)


def perform(search: str, address: str, task: bytes) -> bytes:
    job = _jobs.get((search, address))
    if job is None or job.worker is None:
        return pickle.dumps(Restarted())
    worker = job.worker
    return _attempt(job, lambda: worker.do(pickle.loads(task)))


def forget(search: str) -> None:
    for key in list(_jobs):
        if key[0] == search:
            _jobs.pop(key, None)


def _attempt(job: _Job, work: Callable[[], Reply]) -> bytes:
    try:
        with capping_memory(job.memory):
            reply = reporting_user_errors(work)()
    except MemoryError:
        reply = Unfit("it ran out of memory")
    except TooLargeError as error:
        reply = Unfit(f"it is short of memory ({error})")
    except DifferentGameError:
        reply = Unfit("its table of replies differs from this machine's; check the game's files")
    except FewestError as error:
        reply = error
    if isinstance(reply, Unfit):
        job.worker = None
    return pickle.dumps(reply)
