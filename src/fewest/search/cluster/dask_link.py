"""Makes every call into Dask, on an event loop that the search never has to wait for.

The scheduler sees only the standard library's functions and bytes, so it does not need `fewest`. Each
call is pinned to its worker, so that none reaches a worker that has not been checked.
"""

import asyncio
import pickle
import pkgutil
import time
import uuid
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

import distributed
from distributed.comm import get_address_host_port

from fewest.search.cluster.local import LOOPBACK, LocalWorkers
from fewest.search.cluster.roster import MAX_SILENCE, Member, Roster
from fewest.search.cluster.worker import (
    BUILD,
    Response,
    Restarted,
    TaskResult,
    Unfit,
    digest_file,
    forget,
    perform,
    prepare,
)
from fewest.util.errors import ClusterError, FewestError
from fewest.util.wording import quote, shorten

CONNECT_SECONDS, CLOSE_SECONDS, TICK_SECONDS = 3, 0.3, 0.25
# A worker that is killed as soon as it joins shows only in frequent roll calls.
QUICK_ROLL_CALL, USUAL_ROLL_CALL, SETTLING_SECONDS = 0.05, 1.0, 10.0
SHARE_OF_A_LIMIT = 0.7  # Dask pauses a worker at 0.8 of its memory limit
GONE = (OSError, distributed.client.FutureCancelledError)
DIFFERENT = "its fewest differs from this machine's; install the same one everywhere"


class _Call:
    """Unpickling it makes the call, so only the worker imports the function."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self.function, self.arguments = function, arguments

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self.function, self.arguments


class DaskLink:
    def __init__(
        self, address: str, local: LocalWorkers | None, problem: bytes, memory: int | None
    ) -> None:
        self.address, self.local, self.problem, self.memory = address, local, problem, memory
        self.search, self.roster = uuid.uuid4().hex, Roster()
        self.reached = local is not None  # whether anything listens at the address
        self.failure: Exception | None = None
        self.stop = asyncio.Event()
        self.client: Any = None
        self.scheduler: Any = None  # of a local cluster
        self.prepared: set[str] = set()  # the workers that hold the game
        self.tasks: set[asyncio.Task[None]] = set()
        self.employments: dict[Member, asyncio.Task[None]] = {}

    async def serve(self) -> None:
        self._spawn(self._watch())
        await self.stop.wait()
        for task in self.tasks:
            task.cancel()
        await self._close()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, Exception) and self.failure is None:
            self.failure = error

    async def _watch(self) -> None:
        await self._connect()
        roster, before = self.roster, time.monotonic()
        while True:
            try:
                identity = await self._await_scheduler(self.client.scheduler.identity())
            except GONE:
                raise ClusterError(
                    f"the Dask scheduler at {quote(self.address)} has gone"
                ) from None
            now = time.monotonic()
            roster.clock += min(now - before, 2 * USUAL_ROLL_CALL)
            before = now
            self._call_the_roll(identity["workers"])
            settled = roster.members and roster.clock > SETTLING_SECONDS
            crowded = len(roster.members) * QUICK_ROLL_CALL > USUAL_ROLL_CALL
            await asyncio.sleep(USUAL_ROLL_CALL if settled or crowded else QUICK_ROLL_CALL)

    async def _connect(self) -> None:
        address = await self._start_locally(self.local) if self.local else self.address
        self.reached = self.reached or await _is_listening(address)
        try:
            self.client = distributed.Client(
                address,
                timeout=MAX_SILENCE if self.reached else CONNECT_SECONDS,
                asynchronous=True,
                set_as_default=False,
            )
            await self._await_scheduler(self.client)
        except Exception as error:  # what listens there may be anything
            cause = shorten(str(error) or type(error).__name__, 200)
            raise ClusterError(f"no Dask scheduler answers at {quote(address)} ({cause})") from None
        self.reached = True

    async def _start_locally(self, local: LocalWorkers) -> str:
        self.scheduler = distributed.Scheduler(
            host=LOOPBACK, port=0, dashboard=False, dashboard_address=f"{LOOPBACK}:0"
        )
        await self.scheduler
        address: str = self.scheduler.address
        for name in local.names:
            self._spawn(local.keep_running(name, address, self.roster))
        return address

    async def _await_scheduler(self, answer: Awaitable[Any]) -> Any:
        """Counts ticks, so that time for which this process is suspended is not held against it."""
        waiting, connected = asyncio.ensure_future(answer), answer is not self.client
        try:
            for _ in range(int(MAX_SILENCE / TICK_SECONDS)):
                await asyncio.wait([waiting], timeout=TICK_SECONDS)
                if connected and self.client.status != "running":
                    raise ConnectionError
                if waiting.done():
                    return waiting.result()
        finally:
            waiting.cancel()
        raise TimeoutError(f"silent for {MAX_SILENCE:.0f} s")

    def _call_the_roll(self, present: dict[str, dict[str, Any]]) -> None:
        roster = self.roster
        self.prepared.intersection_update(present)
        for member in list(roster.members.values()):
            if member.address not in present:
                roster.record_death(member)
        for address, facts in present.items():
            name = facts["name"]
            if name == address:  # it was given none, and a restart changes its address
                name = facts["nanny"] or address
            name = str(name)
            if address in roster.members:
                paused = facts["status"] == "paused"
                roster.check(roster.members[address], facts["last_seen"], paused)
            elif name not in roster.left_out:
                member = roster.admit(address, name)
                self.employments[member] = self._spawn(self._employ(member, facts))
        for member in list(self.employments):
            if roster.members.get(member.address) is not member:
                self.employments.pop(member).cancel()
        roster.require_workers()

    async def _employ(self, member: Member, facts: dict[str, Any]) -> None:
        try:
            cause = await self._compare_builds(member)
            ending = Unfit(cause) if cause else await self._run_tasks(member, facts)
        except (distributed.KilledWorker, *GONE):
            ending = Restarted()
        except MemoryError:
            ending = Unfit("it ran out of memory")
        if isinstance(ending, FewestError):
            raise ending
        if isinstance(ending, Unfit):
            self.roster.leave_out(member.name, ending.cause)
        else:
            self.roster.record_death(member)

    async def _compare_builds(self, member: Member) -> str | None:
        """Why the worker's `fewest` will not do, if it will not."""
        try:
            build = await self._submit(
                member, pkgutil.resolve_name, "fewest.search.cluster.worker:BUILD"
            )
        except AttributeError:
            return DIFFERENT
        except (ImportError, SyntaxError) as error:
            if str(error) == "No module named 'fewest'":
                return "fewest is not installed there"
            return f"fewest cannot be imported there ({shorten(str(error), 200)})"
        return None if build == BUILD else DIFFERENT

    async def _run_tasks(
        self, member: Member, facts: dict[str, Any]
    ) -> Unfit | Restarted | FewestError:
        limit = int((facts["memory_limit"] or 0) * SHARE_OF_A_LIMIT)
        memory = min(filter(None, [self.memory, limit]), default=None)
        self.prepared.add(member.address)
        response = await self._call(member, prepare, self.problem, facts["nthreads"], memory)
        while response is None or isinstance(response, TaskResult):
            for name, digest in response.files if response else ():
                if digest != digest_file(name):
                    return Unfit(f"its file {name!r} differs from this machine's")
            member.ready = True
            self.roster.settle(member, response)
            response = await self._call(member, perform, await member.inbox.get())
        return response

    async def _call(
        self, member: Member, function: Callable[..., bytes], *arguments: object
    ) -> Response:
        call = pickle.dumps(_Call(function, self.search, member.address, *arguments))
        response: Response = pickle.loads(await self._submit(member, pickle.loads, call))
        return response

    async def _submit(
        self, member: Member, function: Callable[[Any], Any], argument: object
    ) -> Any:
        if self.client.status != "running":
            raise ConnectionError
        key = f"fewest-{uuid.uuid4().hex}"
        future = self.client.submit(function, argument, key=key, workers=[member.address])
        try:
            return await future
        finally:
            future.release()

    async def _close(self) -> None:
        if self.client:
            if self.prepared and not self.local and self.client.status == "running":
                call, workers = pickle.dumps(_Call(forget, self.search)), list(self.prepared)
                await _try_briefly(self.client.run(pickle.loads, call, workers=workers))
            await _try_briefly(self.client.close())
            self.client.status = "closed"  # or it tries again, and blocks, when it is collected
        if self.scheduler:
            await _try_briefly(self.scheduler.close())


async def _is_listening(address: str) -> bool:
    """A frozen scheduler still accepts connections, which tells it from a wrong address."""
    with suppress(OSError, ValueError, NotImplementedError, OverflowError):
        connecting = asyncio.open_connection(*get_address_host_port(address))
        _, writer = await asyncio.wait_for(connecting, 1)
        writer.close()
        return True
    return False


async def _try_briefly(work: Awaitable[object]) -> None:
    await asyncio.wait([asyncio.ensure_future(work)], timeout=CLOSE_SECONDS)
