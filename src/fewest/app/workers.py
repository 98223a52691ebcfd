"""Child processes that do the work, so that Stop is prompt and their memory comes back."""

import math
import multiprocessing
import os
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from fewest.search.anytime import bounds_listener
from fewest.util.deadline import sending_progress_to
from fewest.util.errors import FewestError, FewestWarning
from fewest.util.numbers import INFINITY, Value
from fewest.util.resources import capping_memory, find_usable_memory

MAX_MEMORY = 4 * 10**9  # for each worker, or else a quarter of what is free
TICK = 0.1  # seconds
Message = dict[str, Any]


class Task(NamedTuple):
    work: Callable[..., Message]
    arguments: tuple[Any, ...]
    folder: Path  # to work in


class Worker:
    """It takes one task at a time. Each ends with a message that has `result` or `error`."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.memory = min(MAX_MEMORY, find_usable_memory() // 4)
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self.memory), daemon=True)
        self._process.start()
        theirs.close()
        self._has_begun = self._is_stopping = False
        self._end = math.inf

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run(
        self, task: Task, seconds: float, hear: Callable[[Message], None] = lambda news: None
    ) -> Message:
        """The worker is killed if it takes longer, or far more memory than a search is told that it has."""
        self._end = time.monotonic() + seconds
        try:
            self._pipe.send(task)
            while not (fault := self._find_fault()):
                if self._pipe.poll(TICK):
                    message: Message = self._pipe.recv()
                    if "result" in message or "error" in message:
                        return message
                    self._has_begun = True
                    hear(message)
                if self._is_stopping and self._has_begun:
                    self._is_stopping = False
                    os.kill(self._process.pid or 0, signal.SIGINT)
        except (EOFError, OSError, psutil.Error):
            fault = "the work ended without a result"
        self.kill()
        return {"error": fault}

    def _find_fault(self) -> str | None:
        if time.monotonic() > self._end:
            return "that took too long, and was given up"
        is_greedy = psutil.Process(self._process.pid).memory_info().rss > 1.5 * self.memory
        return (
            f"that needs over {self.memory / 10**9:.1f} GB of memory: use the command line"
            if is_greedy
            else None
        )

    def stop(self, seconds: float) -> None:
        """As Ctrl-C does. It has so long to hand over the best so far."""
        self._is_stopping, self._end = True, time.monotonic() + seconds

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection, memory: int) -> None:
    with suppress(AttributeError):
        os.setsid()  # a terminal's Ctrl-C is for the server
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError, KeyboardInterrupt), capping_memory(memory):
        while True:
            pipe.send(_do(pipe.recv(), pipe))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _do(task: Task, pipe: Connection) -> Message:
    started, due, latest = time.monotonic(), 0.0, None

    def tell_progress(activity: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + 3 * TICK
            pipe.send({"activity": activity})

    def tell_bounds(lower: Value, upper: Value) -> None:
        nonlocal latest
        if (lower, upper) != latest:
            latest = lower, upper
            bounds = [None if each == INFINITY else float(each) for each in latest]
            pipe.send({"point": [time.monotonic() - started, *bounds]})

    bounds_listener.set(tell_bounds)
    try:
        os.chdir(task.folder)
        with sending_progress_to(tell_progress), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", FewestWarning)
            result = task.work(*task.arguments)
        return {
            "result": result
            | {"warnings": list(dict.fromkeys(str(each.message) for each in caught))}
        }
    except FewestError as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": "out of memory"}
    except KeyboardInterrupt:
        return {"error": "it was stopped"}
    except Exception as error:  # a fault of ours, which must not end the server
        traceback.print_exc()
        return {
            "error": f"something went wrong ({type(error).__name__}); the terminal has the details"
        }
