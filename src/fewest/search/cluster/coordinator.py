"""Deals the questions of a search out to workers, and passes what each learns on to the others.

A question that does not finish in its time is split, so tasks come from as deep as the work is large.
All that is found also goes into the local solver, which writes checkpoints, strategies and proofs.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

from fewest.core.solver import Solver
from fewest.search.cluster.cache_exchange import CacheExchange
from fewest.search.cluster.work_tree import WorkNode, WorkTree
from fewest.search.cluster.worker import CacheUpdate, Done, Question, Task
from fewest.util.deadline import check_deadline
from fewest.util.numbers import Value, pluralize

# A task's seconds grow with the search, so that messages cost ever less of it.
SHORTEST_TASK, USUAL_TASK, LONGEST_TASK = 0.06, 0.3, 1.0
TASKS_A_SECOND = 150  # that one scheduler and coordinator keep up with
RECORDS_A_SECOND = 500_000  # of the cache, that the coordinator takes in, and as many sent out
MAX_REPORTED = 1 << 15  # records from one task
MAX_RECORDS_AT_FIRST = 1 << 17  # from a checkpoint, to each worker
QUICKEST_QUESTION = 0.0002  # seconds


class Pool(Protocol):
    def workers(self) -> Sequence[str]: ...

    def start(self, worker: str, task: Task) -> None: ...

    def finished(self) -> list[tuple[str, Done | None]]:
        """Waits briefly for tasks to end. None stands for one that was lost."""


class Errand(NamedTuple):
    tree: WorkTree
    asked: list[tuple[WorkNode, Value]]


class Coordinator:
    def __init__(self, solver: Solver, pool: Pool) -> None:
        self.pool, self.fingerprint = pool, solver.fingerprint()
        self.newsstand = CacheExchange(CacheUpdate(0, solver.memory(MAX_RECORDS_AT_FIRST)))
        self.trees: dict[bool, WorkTree] = {}  # the exact search's, and the latest narrow one's
        self.errands: dict[str, Errand] = {}
        self.paces: dict[object, float] = {}  # seconds for a question, by its kind
        self.nodes = self.tasks = 0
        self.seconds = 0.0  # that the workers have worked

    def search(self, solver: Solver, limit: Value) -> Value:
        """`solver.from_the_start`. When time is up the tasks go on, and a later call takes them in."""
        if solver.beam_width == 1:  # the first strategy must not wait for workers
            return solver.from_the_start(limit)
        tree = self.trees.get(narrow := bool(solver.beam_width))
        if not tree or tree.solver is not solver:
            tree = self.trees[narrow] = WorkTree(solver)
        while True:
            workers = self.pool.workers()[: self._most_workers()]
            self._deal(tree, limit, workers)
            if (value := tree.value(tree.root, limit)) is not None:
                return value
            check_deadline(
                f"searching on {pluralize(len(workers), 'worker')}: {self.nodes:,} nodes"
                if workers
                else "waiting for workers to join the cluster"
            )
            for worker, done in self.pool.finished():
                self._take_in(worker, done)

    def _most_workers(self) -> int:
        """More workers need longer tasks, and those suit only a search that has proved long."""
        return int(max(USUAL_TASK * TASKS_A_SECOND, math.sqrt(self.seconds * TASKS_A_SECOND / 8)))

    def _deal(self, tree: WorkTree, limit: Value, workers: Sequence[str]) -> None:
        if not (idle := [worker for worker in workers if worker not in self.errands]):
            return
        seconds = min(max(self.seconds / len(workers) / 24, USUAL_TASK), LONGEST_TASK)
        seconds = max(seconds, len(workers) / TASKS_A_SECOND)
        lots = self._lots(tree, limit, len(idle), seconds)
        if len(lots) < len(idle):  # the sooner a question is split, the sooner the rest have work
            seconds = max(SHORTEST_TASK, len(lots) / TASKS_A_SECOND)
        # Each worker hears from all the others, and the coordinator from them all.
        most_reported = min(int(RECORDS_A_SECOND * seconds) // len(workers) + 1, MAX_REPORTED)
        most_shared = most_reported // len(workers) + 1
        for worker, lot in zip(idle, lots, strict=False):
            questions = [Question(n.position, n.left, n.guess, allowed) for n, allowed in lot]
            patience = 2 ** max(node.timeouts for node, _ in lot)  # for one that cannot be split
            news = self.newsstand.unread(worker)
            task = Task(
                questions,
                tree.solver.beam_width,
                seconds * patience,
                news,
                most_reported,
                most_shared,
                self.fingerprint,
            )
            self.pool.start(worker, task)
            self.errands[worker] = Errand(tree, lot)
            for node, _ in lot:
                node.busy = True

    def _lots(
        self, tree: WorkTree, limit: Value, most: int, seconds: float
    ) -> list[list[tuple[WorkNode, Value]]]:
        """The first open questions, in lots that should take about as long as each other."""
        timed, total = [], 0.0
        for node, allowed in tree.open(tree.root, limit):
            expected = min(self.paces.get(self._kind(tree, node), seconds), seconds)
            timed.append((node, allowed, expected))
            if (total := total + expected) >= most * seconds:
                break
        most = min(most, math.ceil(math.sqrt(total * TASKS_A_SECOND)))  # or dealing outlasts doing
        lots: list[list[tuple[WorkNode, Value]]] = []
        room = 0.0
        for node, allowed, expected in timed:
            if room < expected / 2 and len(lots) < most:
                room = total / (most - len(lots))
                lots.append([])
            lots[-1].append((node, allowed))
            room, total = room - expected, total - expected
        return lots

    def _kind(self, tree: WorkTree, node: WorkNode) -> tuple[int, bool, int]:
        """Questions of one kind, asked close together, take about as long as each other."""
        size = node.count if node.guess else node.count.bit_length()
        return tree.solver.beam_width, bool(node.guess), size

    def _take_in(self, worker: str, done: Done | None) -> None:
        tree, asked = self.errands.pop(worker)
        for node, _ in asked:
            node.busy = False
        if done is None:
            return
        self.tasks, self.nodes = self.tasks + 1, self.nodes + done.nodes
        self.seconds += done.seconds
        tree.solver.restore(done.reported)
        shared = done.reported if done.shared is None else done.shared
        self.newsstand.post(worker, CacheUpdate(tree.solver.beam_width, shared))
        times = defaultdict(list)
        for (node, limit), (value, seconds) in zip(asked, done.answers, strict=False):
            tree.answer(node, limit, value)
            times[self._kind(tree, node)].append(seconds)
        self.paces |= {kind: max(fmean(each), QUICKEST_QUESTION) for kind, each in times.items()}
        if done.stuck:
            node = asked[len(done.answers)][0]
            node.timeouts += 1
            self.paces.pop(self._kind(tree, node), None)
        for parent in dict.fromkeys(node.parent for node, _ in asked[: len(done.answers)]):
            tree.update(parent)
