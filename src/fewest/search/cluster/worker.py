"""What a worker of a cluster is asked, and how it answers."""

import hashlib
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from fewest.model.game import Guess, is_built_in
from fewest.model.problem import ANY_GUESS, Problem, State
from fewest.model.solver import GuessList, Share, Solver, search_from
from fewest.model.table_rules import TableRules
from fewest.search import _core
from fewest.search.solvers import make_solver
from fewest.util.arguments import PathLike, reporting_user_errors
from fewest.util.deadline import stop_at
from fewest.util.errors import FewestError, TooLargeError
from fewest.util.files import recording_reads
from fewest.util.numbers import INFINITY, Value
from fewest.util.resources import MAX_THREADS, capping_memory
from fewest.util.wording import shorten

PACKAGE = Path(__file__).parents[2]


def digest_build() -> str:
    """The same for the same Python and C++ source, whatever the machine and its compiler."""
    digest = hashlib.sha256(_identify_kernel())
    for module in sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py")):
        if all(name.isidentifier() for name in module.with_suffix("").parts):  # no editor's copy
            digest.update(repr((module.parts, (PACKAGE / module).read_text("utf-8"))).encode())
    return digest.hexdigest()


def _identify_kernel() -> bytes:
    """CMake installs a digest of the kernel's source. Without it, only the same binary matches."""
    binary = Path(_core.__file__)
    of_source = binary.with_name("_core.sha256")
    return (of_source if of_source.exists() else binary).read_bytes()


# Taken on import: a worker that outlives an upgrade still runs the code that it loaded.
BUILD = digest_build()


class Question(NamedTuple):
    """Does the state keep within the limit, starting with this guess or with ANY_GUESS?"""

    state: State
    guess: Guess
    limit: Value
    may_split: bool = True  # if it runs out of time


class StateSplit(NamedTuple):
    """The costly steps in splitting a state, as far as a worker can spare the coordinator them."""

    guesses: GuessList | None = None
    upper: Value = INFINITY  # that some strategy meets


class GuessSplit(NamedTuple):
    """The same for a guess. There are such steps only if its parts add up."""

    limit: Value = INFINITY  # that the shares are for
    shares: tuple[Share, ...] = ()  # of its parts
    estimates: tuple[Value, ...] = ()  # of those parts' values


Split: TypeAlias = StateSplit | GuessSplit


def list_parts(problem: Problem, state: State, guess: Guess) -> list[State]:
    """The smallest first."""
    parts = problem.rules.parts(state.position, guess).values() if state.left != 0 else ()
    return [state.after(part) for part in sorted(parts, key=problem.rules.count)]


def prepare_split(solver: Solver, question: Question) -> Split:
    (state, guess, limit, _), problem = question, solver.problem
    if guess is ANY_GUESS:
        return _prepare_state(solver, state, limit)
    if not problem.objective.is_additive or limit == INFINITY:
        return GuessSplit()
    parts = list_parts(problem, state, guess)
    shares = tuple(solver.list_shares(state, guess, parts, limit)) if parts else ()
    estimates = (
        known.upper if known.lower == known.upper else solver.estimate(part)
        for part, (known, _) in zip(parts, shares, strict=True)
    )
    return GuessSplit(limit, shares, tuple(estimates))


def _prepare_state(solver: Solver, state: State, limit: Value) -> StateSplit:
    upper = solver.learn(state).upper
    if solver.problem.objective.is_additive and limit == upper == INFINITY:
        limit = upper = solver.estimate(state)  # or each of its guesses would be solved exactly
    if not is_built_in(solver.problem.game):  # its guesses' classes are only copies here
        return StateSplit(None, upper)
    return StateSplit(solver.list_guesses(state, limit), upper)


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
    has_overrun: bool  # the next one ran out of time
    split: Split | None  # of that one, if it was wanted
    seconds: float
    nodes: int
    reported: bytes  # the cache records that changed, for the coordinator
    shared: bytes | None  # the costliest of those, if not all
    files: tuple[tuple[str, str], ...] = ()  # that the game has read since the last, with digests


class Worker:
    def __init__(self, solver: Solver) -> None:
        self._solver, self._fingerprint = solver, solver.fingerprint()
        self.needs_same_files = not isinstance(solver.problem.rules, TableRules)
        self._with_beam = lru_cache(maxsize=2)(solver.with_beam)

    def has_same_game(self, task: Task) -> bool:
        """If not, neither this worker nor the coordinator can use what the other learns."""
        return task.fingerprint in (None, self._fingerprint)

    def run(self, task: Task) -> TaskResult:
        for update in task.updates:
            self.get_solver(update.beam_width).load(update.records)
        solver = self.get_solver(task.beam_width)
        solver.start_journal()
        answers: list[Answer] = []
        nodes_before, started, stuck = solver.nodes, time.monotonic(), None
        for question in task.questions:
            asked, value = time.monotonic(), None
            with stop_at(asked + task.seconds):
                value = search_from(solver, question.state, question.guess, question.limit)
            if value is None:
                stuck = question
                break
            answers.append(Answer(value, time.monotonic() - asked))
            # A guess that keeps within the limit lowers the limit for the others, or ends them.
            improves = question.guess is not ANY_GUESS and value <= question.limit
            if improves or time.monotonic() > started + task.seconds:
                break
        split = prepare_split(solver, stuck) if stuck and stuck.may_split else None
        reported = solver.dump_changes(task.max_reported)
        shared = solver.dump_changes(task.max_shared)
        return TaskResult(
            answers,
            stuck is not None,
            split,
            time.monotonic() - started,
            solver.nodes - nodes_before,
            reported,
            shared if len(shared) < len(reported) else None,
        )

    def get_solver(self, beam_width: int) -> Solver:
        return self._with_beam(beam_width) if beam_width else self._solver


class Unfit(NamedTuple):
    """This worker cannot take part, though others may."""

    cause: str


class Restarted(NamedTuple):
    """The process that was sent the game has been replaced by another at its address."""


Response: TypeAlias = TaskResult | Unfit | Restarted | FewestError | None


@dataclass
class _Job:
    memory: int | None
    worker: Worker | None = None
    files: dict[str, str] = field(default_factory=dict)  # that the game has read, with digests
    reported: int = 0  # of those


_jobs: dict[tuple[str, str], _Job] = {}  # by search and address: threaded workers share a process


def prepare(search: str, address: str, problem: bytes, threads: int, memory: int | None) -> bytes:
    """Makes the solver. Like `perform`, it returns a pickled Response."""
    job = _jobs[search, address] = _Job(memory)

    def build() -> Response:
        try:
            posed = pickle.loads(problem)
        except (ImportError, AttributeError) as error:
            return Unfit(f"the game cannot be loaded there ({shorten(str(error), 200)})")
        solver = make_solver(posed, min(threads, MAX_THREADS))
        if solver.is_divisible:  # otherwise there will be no tasks
            job.worker = Worker(solver)
        return None

    return _attempt(job, build)


def perform(search: str, address: str, task: bytes) -> bytes:
    job = _jobs.get((search, address))
    if job is None or job.worker is None:
        return pickle.dumps(Restarted())
    worker = job.worker

    def run() -> Response:
        unpickled = pickle.loads(task)
        if not worker.has_same_game(unpickled):
            return Unfit("its table of replies differs from this machine's; check the game's files")
        return worker.run(unpickled)

    return _attempt(job, run)


def forget(search: str) -> None:
    for key in list(_jobs):
        if key[0] == search:
            _jobs.pop(key, None)


def _attempt(job: _Job, work: Callable[[], Response]) -> bytes:
    try:
        with capping_memory(job.memory), recording_reads() as paths:
            response = reporting_user_errors(work)()
        _note_files(job, paths)
    except MemoryError:
        response = Unfit("it ran out of memory")
    except TooLargeError as error:
        response = Unfit(f"it is short of memory ({error})")
    except FewestError as error:
        response = error
    if isinstance(response, Unfit):
        job.worker = None
    if isinstance(response, TaskResult):
        response = response._replace(files=tuple(job.files.items())[job.reported :])
        job.reported = len(job.files)
    return pickle.dumps(response)


def _note_files(job: _Job, paths: list[PathLike]) -> None:
    """A position game has no table to compare, so its data files stand in for one."""
    if job.worker is None or not job.worker.needs_same_files:
        return
    installed = [sys.prefix, sys.base_prefix, str(PACKAGE), "/proc", "/sys", "/dev"]
    for path in {Path(each) for each in paths}:
        if path.suffix not in (".py", ".pyc") and not any(map(path.is_relative_to, installed)):
            name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
            if name not in job.files:
                job.files[name] = digest_file(name)


def digest_file(name: str) -> str:
    """Empty if it cannot be read."""
    with suppress(OSError), Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
