"""Runs the coordinator's tasks on Dask workers. Nothing here waits for long, whatever they do."""

import asyncio
import logging
import pickle
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty

from fewest.model.game import is_built_in
from fewest.model.problem import Problem
from fewest.search.cluster.roster import describe_causes
from fewest.search.cluster.worker import Task, TaskResult
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, warn
from fewest.util.resources import find_usable_memory

try:
    import cloudpickle
    import dask
    import distributed
except ImportError:
    raise InputError("--cluster needs Dask: install fewest with its extra, '.[cluster]'") from None

from fewest.search.cluster.dask_link import DaskLink
from fewest.search.cluster.local import QUIET, LocalWorkers

WAIT_SECONDS, MAX_CLOSING_SECONDS = 0.05, 0.8


@contextmanager
def opening_pool(
    address: str, problem: Problem, local_workers: int, memory: int | None
) -> Iterator["DaskPool"]:
    module = sys.modules.get(type(problem.game).__module__)
    if module and module.__name__ != "__main__" and not is_built_in(problem.game):
        cloudpickle.register_pickle_by_value(module)  # the workers need not have the user's file
    try:
        pickled = cloudpickle.dumps(problem)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"the game cannot be sent to the workers: {error}") from None
    check_deadline("joining the cluster")
    with ExitStack() as stack:
        local = None
        if address == "local":
            memory = memory or find_usable_memory() // (local_workers + 1)
            stack.enter_context(dask.config.set(QUIET))
            local = LocalWorkers(local_workers)
        pool = DaskPool(DaskLink(address, local, pickled, memory))
        stack.callback(pool.close)
        pool.open()
        yield pool


class DaskPool:
    def __init__(self, link: DaskLink) -> None:
        self.link, self.roster = link, link.roster
        self.loop = asyncio.new_event_loop()
        self.loop.set_exception_handler(lambda *_: None)  # of Dask's tasks that are dropped
        self.thread = threading.Thread(target=self._serve, name="fewest-dask", daemon=True)
        self.log_levels: dict[logging.Logger, int] = {}

    def open(self) -> None:
        """Waits only to see that the address is right, so the search can make a first strategy."""
        self.log_levels = _silence_dask()
        self.thread.start()
        while not self.link.reached:
            self._raise_any_failure()
            check_deadline("joining the cluster")
            time.sleep(WAIT_SECONDS)

    def close(self) -> None:
        if self.link.local:
            self.link.local.close()
        self.loop.call_soon_threadsafe(self.link.stop.set)
        if self.thread.is_alive():
            self.thread.join(MAX_CLOSING_SECONDS)
        if not self.thread.is_alive():
            for logger, level in self.log_levels.items():
                logger.setLevel(level)
        if self.link.failure is None:
            self._warn_of_those_left_out()

    def list_workers(self) -> list[str]:
        self._raise_any_failure()
        return self.roster.ready()

    def start(self, worker: str, task: Task) -> None:
        pickled = cloudpickle.dumps(task)
        self.loop.call_soon_threadsafe(self.roster.assign, worker, pickled, task.seconds)

    def collect(self) -> list[tuple[str, TaskResult | None]]:
        ended = []
        with suppress(Empty):
            ended.append(self.roster.outcomes.get(timeout=WAIT_SECONDS))
        while not self.roster.outcomes.empty():
            ended.append(self.roster.outcomes.get())
        if any(result for _, result in ended):  # if no worker is usable, the error says it all
            self._warn_of_those_left_out()
        return ended

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            asyncio.set_event_loop(self.loop)
            runner.run(self.link.serve())

    def _raise_any_failure(self) -> None:
        if self.link.failure:
            raise self.link.failure

    def _warn_of_those_left_out(self) -> None:
        untold = [self.roster.untold.get() for _ in range(self.roster.untold.qsize())]
        for message in describe_causes(untold):
            warn(message)


def _silence_dask() -> dict[logging.Logger, int]:
    """Dask logs a traceback for each lost connection. Returns the levels that its loggers had."""
    warnings.filterwarnings("ignore", category=distributed.versions.VersionMismatchWarning)
    warnings.filterwarnings("ignore", message="Sending large graph")
    names = [name for name in list(logging.root.manager.loggerDict) if _belongs_to_dask(name)]
    levels = {logger: logger.level for logger in map(logging.getLogger, names)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    return levels


def _belongs_to_dask(logger: str) -> bool:
    return logger.partition(".")[0] in ("distributed", "tornado")
