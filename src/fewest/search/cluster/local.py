"""The worker processes of `--cluster local`.

Dask's LocalCluster waits for every worker as it starts and as it closes. These can be killed at once.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import threading
import time

import dask

from fewest.search.cluster.roster import DYING, LONG_LIFE, MAX_DEATHS, MAX_SILENCE, Roster

POLL_SECONDS, MAX_SPAWN_SECONDS = 0.2, 0.5
LOOPBACK = "127.0.0.1"
# Each of these wakes every process many times a second, for a dashboard that nobody sees.
QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.scheduler.work-stealing": False,
}


class LocalWorkers:
    def __init__(self, count: int) -> None:
        self.names = [f"local-{number + 1}" for number in range(count)]
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.folder = tempfile.TemporaryDirectory(prefix="fewest-", ignore_cleanup_errors=True)
        self.lock, self.closed = threading.Lock(), False

    async def keep_running(self, name: str, scheduler: str, roster: Roster) -> None:
        """Counts deaths itself, since the roster misses those before a worker has joined."""
        deaths = 0
        while deaths < MAX_DEATHS and name not in roster.left_out:
            started = time.monotonic()
            with self.lock:
                if self.closed:
                    return
                process = self.processes[name] = self._spawn(name, scheduler)
            roster.expect(name, MAX_SILENCE)
            while process.poll() is None:
                if name in roster.left_out:
                    process.kill()  # the others can use its memory
                await asyncio.sleep(POLL_SECONDS)
            deaths = 1 if time.monotonic() - started > LONG_LIFE else deaths + 1
        roster.leave_out(name, DYING)

    def close(self) -> None:
        self.closed = True
        # A start that is under way holds the lock, and for good if the child froze before its exec.
        if self.lock.acquire(timeout=MAX_SPAWN_SECONDS):
            self.lock.release()
        processes = list(self.processes.values())
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()
        self.folder.cleanup()

    def _spawn(self, name: str, scheduler: str) -> subprocess.Popen[bytes]:
        options = {
            "name": name,
            "nthreads": 1,
            "memory-limit": 0,
            "host": LOOPBACK,
            "dashboard-address": f"{LOOPBACK}:0",
            "local-directory": self.folder.name,
            "death-timeout": MAX_SILENCE,  # in case this process is killed before they join
        }
        command = [sys.executable, "-P", "-m", "distributed.cli.dask_worker", scheduler]
        command += ["--no-nanny", "--no-dashboard"]
        command += [f"--{option}={value}" for option, value in options.items()]
        variables = {
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "OPENBLAS_NUM_THREADS": "1",
            "DASK_INTERNAL_INHERIT_CONFIG": dask.config.serialize(dask.config.config),
        }
        return subprocess.Popen(
            command,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # or a terminal's Ctrl-C would reach them too
        )
