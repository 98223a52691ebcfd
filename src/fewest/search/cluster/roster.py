"""Which of a cluster's workers can be used, and why the others cannot."""

import asyncio
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from queue import SimpleQueue

from fewest.search.cluster.worker import TaskResult
from fewest.util.errors import ClusterError
from fewest.util.wording import join_names

# All in seconds, on the roster's clock.
MAX_LATENESS = 10.0  # of a task, before the others are given it
MAX_SILENCE = 60.0  # of a worker or the scheduler
MAX_PAUSE = 3.0  # for which Dask holds a worker back for want of memory
MAX_RESTART = 30.0  # for a dead worker to come back, when there is no other
MAX_STAGGER = 2.0  # for a good worker to join after a bad one, when there is no other
LONG_LIFE = 600.0  # after which a worker's earlier deaths are forgotten

MAX_DEATHS = 3
MAX_LISTED = 3  # workers or causes in one message
DYING = "it keeps dying, and may be short of memory"


@dataclass(eq=False)
class Member:
    """One process of a worker."""

    address: str
    name: str  # which a restart keeps
    joined: float
    heard: float  # when its heartbeat last changed
    running: float  # when it was last seen not to be paused
    heartbeat: object = None
    ready: bool = False
    due: float | None = None  # while the coordinator waits for its task
    patience: int = 1
    inbox: asyncio.Queue[bytes] = field(default_factory=asyncio.Queue)


class Roster:
    """The event loop keeps it. The coordinator's thread reads `ready` and the two queues."""

    def __init__(self) -> None:
        self.clock = 0.0  # stands still while this process or the scheduler is suspended
        self.members: dict[str, Member] = {}
        self.left_out: dict[str, str] = {}  # causes, by name
        self.deaths: Counter[str] = Counter()
        self.awaited: dict[
            str, float
        ] = {}  # until when a worker of this name, or another, may join
        self.outcomes: SimpleQueue[tuple[str, TaskResult | None]] = SimpleQueue()
        self.untold: SimpleQueue[tuple[str, str]] = SimpleQueue()  # of those left out

    def ready(self) -> list[str]:
        return [address for address, member in self.members.copy().items() if member.ready]

    def expect(self, name: str, seconds: float) -> None:
        self.awaited[name] = self.clock + seconds

    def admit(self, address: str, name: str) -> Member:
        self.members[address] = Member(address, name, self.clock, self.clock, self.clock)
        return self.members[address]

    def assign(self, address: str, task: bytes, seconds: float) -> None:
        member = self.members.get(address)
        if member is None or not member.ready:
            self.outcomes.put((address, None))
            return
        member.due = self.clock + (4 * seconds + MAX_LATENESS) * member.patience
        member.inbox.put_nowait(task)

    def settle(self, member: Member, result: TaskResult | None) -> None:
        """Each task has one outcome, so an answer that comes after it was given up is dropped."""
        if member.due is not None:
            member.due = None
            self.outcomes.put((member.address, result))

    def check(self, member: Member, heartbeat: object, paused: bool) -> None:
        if heartbeat != member.heartbeat:
            member.heartbeat, member.heard = heartbeat, self.clock
        if not paused:
            member.running = self.clock
        if self.clock - member.running > MAX_PAUSE:
            self.leave_out(member.name, "it is short of memory, and Dask has paused it")
        elif self.clock - member.heard > MAX_SILENCE:
            self.leave_out(member.name, "it has stopped answering")
        elif member.due is not None and self.clock > member.due:
            member.ready = False  # until it answers
            member.patience *= 2  # the game may have a step that is this slow everywhere
            self.settle(member, None)

    def record_death(self, member: Member) -> None:
        if self.members.get(member.address) is not member:
            return
        self._dismiss(member)
        if self.clock - member.joined > LONG_LIFE:
            self.deaths[member.name] = 0
        self.deaths[member.name] += 1
        self.expect(member.name, MAX_RESTART)
        if self.deaths[member.name] >= MAX_DEATHS:
            self.leave_out(member.name, DYING)

    def leave_out(self, name: str, cause: str) -> None:
        for member in list(self.members.values()):
            if member.name == name:
                self._dismiss(member)
        self.expect(name, MAX_STAGGER)
        if name not in self.left_out:
            self.left_out[name] = cause
            self.untold.put((name, cause))

    def require_workers(self) -> None:
        """A cluster that is merely empty is waited for, since workers may join at any time."""
        hopeless = self.clock > max(self.awaited.values(), default=math.inf)
        if self.left_out and not self.members and hopeless:
            causes = describe_causes(self.left_out.items())[:MAX_LISTED]
            raise ClusterError(f"the cluster has no usable worker; {'; '.join(causes)}")

    def _dismiss(self, member: Member) -> None:
        member.ready = False
        self.members.pop(member.address, None)
        self.settle(member, None)


def describe_causes(left_out: Iterable[tuple[str, str]]) -> list[str]:
    """One phrase for each cause, however many workers it applies to."""
    names = defaultdict(list)
    for name, cause in left_out:
        names[cause].append(name)
    return [
        f"left out {'worker' if len(each) == 1 else 'workers'} {join_names(each, MAX_LISTED)}: {cause}"
        for cause, each in names.items()
    ]
