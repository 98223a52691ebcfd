"""Quick questions share one worker, which keeps its game. Each search has a worker of its own."""

import shutil
import threading
import time
from pathlib import Path
from secrets import token_hex

from fewest.app.workers import Message, Task, Worker
from fewest.util.errors import InputError

QUICK_SECONDS = 30
MAX_RUNNING, MAX_KEPT = 2, 20  # searches
MAX_SECONDS, MAX_UNWATCHED = 3600, 120  # after which a search is stopped
STOP_GRACE, LEFT_AFTER = 30, 1.5
MAX_POINTS = 2000


class Desk:
    def __init__(self) -> None:
        self._lock, self._worker = threading.Lock(), Worker()

    def ask(self, task: Task) -> Message:
        with self._lock:
            if not self._worker.is_alive:
                self._worker = Worker()
            return self._worker.run(task, QUICK_SECONDS)

    def close(self) -> None:
        self._worker.kill()


class Job:
    def __init__(self, task: Task, folder: Path) -> None:
        self.folder, self._worker = folder, Worker()
        self._started = self._watched = time.monotonic()
        self._state: Message = {"activity": "starting", "points": []}
        self.is_running, self.is_stopped = True, False
        threading.Thread(target=self._run, args=(task,), daemon=True).start()

    def _run(self, task: Task) -> None:
        ending = self._worker.run(task, MAX_SECONDS + STOP_GRACE, self._hear)
        self._worker.kill()
        self._state |= ending | {"seconds": time.monotonic() - self._started}
        self.is_running = False

    def _hear(self, news: Message) -> None:
        if "point" in news:
            points = self._state["points"]
            self._state["points"] = [*points[:: 1 + (len(points) > MAX_POINTS)], news["point"]]
        else:
            self._state |= news
        now = time.monotonic()
        if now > min(self._started + MAX_SECONDS, self._watched + MAX_UNWATCHED):
            self.stop()

    def describe(self) -> Message:
        self._watched = time.monotonic()
        return {"seconds": self._watched - self._started} | self._state

    def stop(self) -> None:
        if not self.is_stopped:  # a second signal would lose the result
            self.is_stopped = True
            self._worker.stop(STOP_GRACE)

    def give_way(self) -> None:
        """To a newer search, if its own page has been left."""
        if time.monotonic() > self._watched + LEFT_AFTER:
            self.stop()

    def close(self) -> None:
        self._worker.kill()

    def find_file(self, name: str) -> Path:
        if name not in self._state.get("result", {}).get("files", ()):
            raise InputError("that search has no such file")
        return self.folder / name


class Jobs:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock, self._jobs = folder, threading.Lock(), dict[str, Job]()

    def find(self, token: str) -> Job:
        if token not in self._jobs:
            raise InputError("the server no longer has that search: start it again")
        return self._jobs[token]

    def start(self, task: Task) -> str:
        """The task gets one more argument: a folder for its files."""
        with self._lock:
            ended = [token for token, job in self._jobs.items() if not job.is_running]
            running = [job for job in self._jobs.values() if job.is_running]
            for job in running if len(running) >= MAX_RUNNING else ():
                job.give_way()
            if (
                sum(not job.is_stopped for job in running) >= MAX_RUNNING
                or len(running) > MAX_RUNNING
            ):
                raise InputError(
                    f"{MAX_RUNNING} searches are running in other tabs: stop one, or wait for it"
                )
            for token in ended[: 1 - MAX_KEPT]:
                shutil.rmtree(self._jobs.pop(token).folder)
            folder = self._folder / (token := token_hex(12))
            folder.mkdir()
            self._jobs[token] = Job(task._replace(arguments=(*task.arguments, folder)), folder)
            return token

    def close(self) -> None:
        for job in self._jobs.values():
            job.close()
