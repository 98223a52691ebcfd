"""Hands the questions of a search to workers as tasks, and shares cache records between them.

A question that does not finish in its time goes on where it began, or is split if the workers lack work.
All that is found also goes into the local solver, which writes checkpoints, strategies and proofs.
"""

import itertools
import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

from fewest.model.game import Guess
from fewest.model.solver import Solver, search_from
from fewest.search.cluster.agenda import OpenNode, list_open
from fewest.search.cluster.work_tree import WorkNode, WorkTree
from fewest.search.cluster.worker import CacheUpdate, Question, Task, TaskResult
from fewest.util.deadline import check_deadline
from fewest.util.numbers import Value
from fewest.util.wording import pluralize

# A task's seconds grow with the search, so that messages cost ever less of it.
SHORTEST_TASK = 0.06
USUAL_TASK = 0.3
LONGEST_TASK = 5.0
HUNGRY_TASK = 1.0  # at most, while workers wait for questions
TASK_PORTION = 1 / 32  # of the time so far; at the end, the others wait for the last task
MAX_OVERRUNS = 3  # of a guess, before it is split whatever else there is; each doubles its time
MAX_SURE_RISK = 1.2  # of a guess that is split to give the others work
MAX_USEFUL_RISK = 1.4  # of the work that they had better do instead
SURPLUS = 3  # times the questions that should fit a task
RISK_MARGIN = 1.25  # times the risk at which there are questions enough, for some more
QUICKEST_QUESTION = 0.0001
TASKS_A_SECOND = 120  # that one scheduler and coordinator keep up with
RECORDS_A_SECOND = 500_000  # of the cache, that the coordinator takes in, and as many sent out
MAX_REPORTED = 1 << 15  # records from one task
MAX_INITIAL_RECORDS = 1 << 17  # from a checkpoint, to each worker


class Pool(Protocol):
    def list_workers(self) -> Sequence[str]: ...

    def start(self, worker: str, task: Task) -> None: ...

    def collect(self) -> list[tuple[str, TaskResult | None]]:
        """Waits briefly for tasks to end. None stands for one that was lost."""


class Assignment(NamedTuple):
    """What one worker is busy with."""

    tree: WorkTree
    questions: list[OpenNode]


class Pace(NamedTuple):
    """Of the tasks that are handed out together."""

    seconds: float
    patience: int  # overruns before a sure guess is split; more if the workers have other work
    workers: int


class Coordinator:
    def __init__(self, solver: Solver, pool: Pool) -> None:
        self.pool, self.fingerprint = pool, solver.fingerprint()
        self.exchange = CacheExchange(CacheUpdate(0, solver.dump(MAX_INITIAL_RECORDS)))
        self.trees: dict[bool, WorkTree] = {}  # the exact search's, and the latest beam search's
        self.assignments: dict[str, Assignment] = {}
        self.seconds_by_kind: dict[object, float] = {}  # that a question takes
        self.nodes = self.tasks = 0
        self.task_seconds = SHORTEST_TASK
        self.seconds = 0.0  # that the workers have worked

    def search(self, solver: Solver, limit: Value, first: Guess) -> Value:
        """`search_from` the problem's state. At a deadline the tasks go on, for a later call to take in."""
        if solver.beam_width == 1:  # the first strategy must not wait for workers
            return search_from(solver, solver.problem.state, first, limit)
        tree = self._get_tree(solver)
        node = tree.root if first is solver.problem.first else tree.put_first(first, limit)
        while True:
            workers = self.pool.list_workers()
            self._hand_out(tree, list_open(tree, limit, node), workers)
            value = tree.get_value(node, limit)
            if value is not None:
                return value
            if workers:
                check_deadline(
                    f"searching on {pluralize(len(workers), 'worker')}: {self.nodes:,} nodes"
                )
            else:
                check_deadline("waiting for workers to join the cluster")
            for worker, result in self.pool.collect():
                self._take_in(worker, result)

    def _get_tree(self, solver: Solver) -> WorkTree:
        key = solver.beam_width > 0
        if key not in self.trees or self.trees[key].solver is not solver:
            self.trees[key] = WorkTree(solver)
        return self.trees[key]

    def _hand_out(self, tree: WorkTree, found: Iterator[OpenNode], workers: Sequence[str]) -> None:
        idle = [worker for worker in workers if worker not in self.assignments]
        if not idle:
            return
        least = self._lengthen_tasks(len(idle), len(workers))
        seconds = max(self.task_seconds, least)
        questions, total = self._gather_questions(tree, found, len(idle), least, seconds)
        batches = _deal(questions, total, idle)
        if len(questions) < len(idle):
            pace = Pace(self._shorten_tasks(len(batches), len(workers)), 0, len(workers))
        else:
            is_useful = questions[len(idle) - 1].risk <= MAX_USEFUL_RISK
            pace = Pace(seconds, MAX_OVERRUNS if is_useful else 1, len(workers))
        for worker, batch in batches.items():
            self.pool.start(worker, self._make_task(worker, tree, batch, pace))
            self.assignments[worker] = Assignment(tree, batch)
            for each in batch:
                each.node.is_busy = True

    def _lengthen_tasks(self, idle: int, workers: int) -> float:
        """They double with each round of the workers. Returns the least that a batch should take."""
        longest = min(max(self.seconds / workers * TASK_PORTION, USUAL_TASK), LONGEST_TASK)
        self.task_seconds = min(self.task_seconds * 2 ** (idle / workers), longest)
        return max(self.task_seconds / 2, workers / TASKS_A_SECOND)

    def _shorten_tasks(self, tasks: int, workers: int) -> float:
        """While workers lack questions: the sooner one is split, the sooner all have work."""
        grown = min(self.seconds / workers * TASK_PORTION, HUNGRY_TASK)
        self.task_seconds = max(SHORTEST_TASK, grown, tasks / TASKS_A_SECOND)
        return self.task_seconds

    def _make_task(self, worker: str, tree: WorkTree, batch: list[OpenNode], pace: Pace) -> Task:
        seconds, patience, workers = pace
        first = batch[0]  # a question that is taken up again has a task to itself
        doublings = min(first.node.overruns, _allow_overruns(tree, first, patience))
        doublings += max(each.node.failed_splits for each in batch)
        # Each worker hears from all the others, and the coordinator from them all.
        max_reported = min(int(RECORDS_A_SECOND * seconds) // workers + 1, MAX_REPORTED)
        return Task(
            questions=[_make_question(tree, each, patience) for each in batch],
            beam_width=tree.solver.beam_width,
            seconds=seconds * 2**doublings,
            updates=self.exchange.take_unread(worker),
            max_reported=max_reported,
            max_shared=max_reported // workers + 1,
            fingerprint=self.fingerprint,
        )

    def _gather_questions(
        self, tree: WorkTree, listed: Iterator[OpenNode], workers: int, least: float, seconds: float
    ) -> tuple[list[OpenNode], float]:
        """The surest that keep the workers busy for `least` seconds, and how long they should take.

        It takes more than should fit, and up to `seconds` if they are as sure. Later questions tend
        to be quicker than those that were timed, and a worker hands back what it does not get to.
        """
        found: list[OpenNode] = []
        total, max_risk = 0.0, math.inf
        for each in listed:
            if each.risk > max_risk or total >= workers * seconds * SURPLUS:
                break
            found.append(each)
            total += min(self.seconds_by_kind.get(_classify(tree, each.node), seconds), seconds)
            if len(found) >= workers and total >= workers * least * SURPLUS:
                max_risk = min(max_risk, each.risk * RISK_MARGIN)
        return found, total

    def _take_in(self, worker: str, result: TaskResult | None) -> None:
        tree, questions = self.assignments.pop(worker)
        for each in questions:
            each.node.is_busy = False
        if result is None:
            return
        self.tasks += 1
        self.nodes += result.nodes
        self.seconds += result.seconds
        tree.solver.load(result.reported)
        shared = result.reported if result.shared is None else result.shared
        self.exchange.post(worker, CacheUpdate(tree.solver.beam_width, shared))
        answered = questions[: len(result.answers)]
        times = defaultdict(list)
        for (node, limit, _), answer in zip(answered, result.answers, strict=True):
            tree.record_answer(node, limit, answer.value)
            times[_classify(tree, node)].append(answer.seconds)
        for kind, seconds in times.items():
            self.seconds_by_kind[kind] = max(fmean(seconds), QUICKEST_QUESTION)
        for parent in dict.fromkeys(each.node.parent for each in answered):
            tree.update(parent)
        if result.has_overrun:
            stuck = questions[len(answered)].node
            stuck.due_split, stuck.worker = result.split, worker
            stuck.overruns += 1
            self.seconds_by_kind.pop(_classify(tree, stuck), None)


def _make_question(tree: WorkTree, question: OpenNode, patience: int) -> Question:
    node = question.node
    may_split = not node.is_guess or node.overruns >= _allow_overruns(tree, question, patience)
    return Question(node.state, node.guess, question.limit, may_split)


def _allow_overruns(tree: WorkTree, question: OpenNode, patience: int) -> int:
    """Before a guess is split."""
    if question.node.parent is tree.root:  # it is slow to take up again, and its parts share well
        return 0
    return patience if question.risk <= MAX_SURE_RISK else MAX_OVERRUNS  # its parts are as risky


def _deal(questions: list[OpenNode], seconds: float, idle: list[str]) -> dict[str, list[OpenNode]]:
    """A worker goes on with what it left unfinished. The rest go round like cards, the longest first."""
    batches, rest, free = {}, [], dict.fromkeys(idle)
    for each in questions:
        if each.node.worker in free:
            batches[each.node.worker] = [each]
            del free[each.node.worker]
        else:
            rest.append(each)
    # With more batches than this, handing them out would take longer than running them.
    worthwhile = math.ceil(math.sqrt(seconds * TASKS_A_SECOND / SURPLUS))
    count = min(len(free), len(rest), worthwhile)
    return batches | {worker: rest[at::count] for at, worker in enumerate(list(free)[:count])}


def _classify(tree: WorkTree, node: WorkNode) -> tuple[int, bool, int]:
    """Questions of one kind, asked close together, take about as long as each other."""
    size = node.count if node.is_guess else node.count.bit_length()
    return tree.solver.beam_width, node.is_guess, size


MAX_BYTES = 1 << 24


class _Post(NamedTuple):
    number: int
    author: str
    update: CacheUpdate


class CacheExchange:
    """Keeps the latest updates until each worker is next sent a task."""

    def __init__(self, initial: CacheUpdate) -> None:
        self._initial = initial
        self._posts: deque[_Post] = deque()  # newest first
        self._numbers = itertools.count()
        self._bytes = 0
        self._last_read: dict[str, int] = {}

    def post(self, author: str, update: CacheUpdate) -> None:
        self._posts.appendleft(_Post(next(self._numbers), author, update))
        self._bytes += len(update.records)
        while self._bytes > MAX_BYTES:
            self._bytes -= len(self._posts.pop().update.records)

    def take_unread(self, reader: str) -> list[CacheUpdate]:
        unread = [] if reader in self._last_read else [self._initial]
        since = self._last_read.get(reader, -1)
        self._last_read[reader] = next(self._numbers)
        for post in self._posts:
            if post.number < since:
                break
            if post.author != reader:
                unread.append(post.update)
        return unread
