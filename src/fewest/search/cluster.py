"""Runs the coordinator's tasks on Dask workers."""

import asyncio
import logging
import pickle
import sys
import threading
import uuid
from contextlib import ExitStack, suppress
from typing import Any, Self

from fewest.model.blame import blaming_the_author
from fewest.model.errors import InputError, quote
from fewest.model.machine import memory_capped, usable_cores
from fewest.model.problem import Problem, whole
from fewest.model.solver import Solver
from fewest.search.coordinator import Done, Task, work
from fewest.search.solve import MOST_THREADS, solver_for

try:
    import cloudpickle
    import distributed
except ImportError:
    raise InputError("--cluster needs Dask: install fewest with its extra, '.[cluster]'") from None

CONNECT_SECONDS = 3
MOST_TRIES = 3  # on top of Dask's own, for a task whose workers die


class _Game(distributed.WorkerPlugin):  # type: ignore[misc]
    """Goes once to each worker, also to one that joins or restarts later."""

    def __init__(self, problem: bytes, memory: int | None) -> None:
        self.problem, self.memory = problem, memory

    def setup(self, worker: Any) -> None:
        self.threads, self.lock = worker.state.nthreads, threading.Lock()
        self.solver: Solver | None = None

    @blaming_the_author
    def run(self, task: bytes) -> Done:
        with self.lock, memory_capped(self.memory):  # one search uses all of the worker's threads
            self.solver = self.solver or solver_for(cloudpickle.loads(self.problem), self.threads)
            return work(self.solver, cloudpickle.loads(task))


def _on_worker(name: str, task: bytes) -> Done:
    return distributed.get_worker().plugins[name].run(task)  # type: ignore[no-any-return]


class DaskPool:
    def __init__(
        self, address: str, problem: Problem, workers: int | None, memory: int | None
    ) -> None:
        self.address, self.problem, self.memory = address, problem, memory
        self.workers = (
            usable_cores() if workers is None else whole("threads", workers, 1, MOST_THREADS)
        )
        self.name = f"fewest-{uuid.uuid4().hex}"
        self.stack = ExitStack()

    def __enter__(self) -> Self:
        module = sys.modules.get(type(self.problem.game).__module__)
        if module and not module.__name__.startswith(("fewest.", "__main__")):
            cloudpickle.register_pickle_by_value(
                module
            )  # the workers need not have the user's file
        try:
            plugin = _Game(cloudpickle.dumps(self.problem), self.memory)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"the game cannot be sent to the workers: {error}") from None
        with ExitStack() as stack:
            self.client = stack.enter_context(self._connect(stack))
            self.client.register_plugin(plugin, name=self.name)
            stack.callback(self._withdraw)
            self.size, self.counted = 1, 0.0
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    def _connect(self, stack: ExitStack) -> Any:
        if self.address == "local":
            for library in ("distributed", "asyncio", "tornado"):  # Ctrl-C reaches the workers too
                logging.getLogger(library).setLevel(logging.CRITICAL)
            local = distributed.LocalCluster(
                n_workers=self.workers, threads_per_worker=1, host="127.0.0.1", memory_limit=0,
                dashboard_address="127.0.0.1:0", silence_logs=logging.CRITICAL,
            )  # fmt: skip
            return distributed.Client(stack.enter_context(local), set_as_default=False)
        try:
            return distributed.Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"no Dask scheduler answers at {quote(self.address)} ({error})"
            ) from None

    def _withdraw(self) -> None:
        if self.client.status == "running":
            with suppress(Exception):
                self.client.unregister_worker_plugin(self.name)

    async def run(self, task: Task) -> Done:
        loop = asyncio.get_running_loop()
        for _ in range(MOST_TRIES):
            try:
                if loop.time() > self.counted + 2:
                    self.size, self.counted = max(len(self.client.nthreads()), 1), loop.time()
                future = self.client.submit(
                    _on_worker, self.name, cloudpickle.dumps(task), pure=False
                )
                waiting = asyncio.run_coroutine_threadsafe(
                    _result(future), self.client.loop.asyncio_loop
                )
                return await asyncio.wrap_future(waiting)
            except distributed.KilledWorker:
                continue
            except (
                OSError,
                distributed.client.FutureCancelledError,
                distributed.client.ClosedClientError,
            ):
                raise InputError(f"the Dask scheduler at {quote(self.address)} has gone") from None
        raise InputError("the workers keep dying on one task; they may be short of memory")


async def _result(future: Any) -> Done:
    return await future  # type: ignore[no-any-return]
