"""How much of this machine the process may use."""

import math
import os
import re
import resource
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from fewest.util.errors import InputError, TooLargeError
from fewest.util.wording import format_bytes, quote

PROCESS = Path("/proc/self")
CGROUPS = Path("/sys/fs/cgroup")
# The files that limit a control group's memory, in versions 2 and 1.
MEMORY_LIMITS = ("memory.max", "memory.high", "memory.limit_in_bytes")
# What `ulimit -v` and `ulimit -d` limit, and the column of /proc/self/statm that measures it.
ULIMITS = {resource.RLIMIT_AS: 0, resource.RLIMIT_DATA: 5}
RESIDENT = 1  # a column of statm
BYTES_PER_THREAD = 72 << 20  # of address space: a stack, and a heap of its own
DRIFT = 3 * 10**6  # bytes by which one run differs from another

_cap: ContextVar[int | None] = ContextVar("memory cap", default=None)


def find_usable_memory() -> int:
    """The bytes that may still be taken: within the cap, or else three quarters of the machine's."""
    cap = _cap.get()
    if cap is None:
        cap = _machine_memory() * 3 // 4
    return min([cap - memory_in_use(), *_room_under_ulimits()])


def _machine_memory() -> int:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for group in _control_groups("memory"):
        for name in MEMORY_LIMITS:
            with suppress(OSError, ValueError):  # absent, or "max"
                limits.append(int((group / name).read_text()))
    return min(limits)


def _room_under_ulimits() -> Iterator[int]:
    """These count address space, of which libraries and threads reserve much more than they use."""
    for kind, column in ULIMITS.items():
        limit, _ = resource.getrlimit(kind)
        if limit != resource.RLIM_INFINITY:
            yield (limit - memory_in_use(column)) * 3 // 4


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's groups and of all above them: Slurm and systemd nest them."""
    try:
        memberships = (PROCESS / "cgroup").read_text().splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, path = membership.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 names none
            group = Path(path.lstrip("/"))
            yield from (CGROUPS / controllers / each for each in (group, *group.parents))


def memory_in_use(column: int = RESIDENT) -> int:
    try:
        return int((PROCESS / "statm").read_text().split()[column]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:  # macOS has only the peak, in bytes
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def check_memory(needed: int, what: str, later: int = 0) -> None:
    """The figure in a refusal must be enough, so it allows for what is taken `later`, and for drift."""
    if needed <= find_usable_memory():
        return
    needed += later + DRIFT
    for (kind, column), flag in zip(ULIMITS.items(), "vd", strict=True):
        limit, _ = resource.getrlimit(kind)
        enough = memory_in_use(column) + needed * 4 // 3
        if limit != resource.RLIM_INFINITY and limit < enough:
            raise _too_large(what, enough, f"`ulimit -{flag}` allows {format_bytes(limit)}")
    used = memory_in_use()
    raise _too_large(
        what, used + needed, f"the limit is {format_bytes(used + find_usable_memory())}"
    )


def _too_large(what: str, needed: int, limit: str) -> TooLargeError:
    enough = needed * 101 // 100  # in case it is rounded down
    return TooLargeError(
        f"too large: {what} would need {format_bytes(enough)} of memory, and {limit}"
    )


def parse_memory(given: int | str | None) -> int | None:
    """As 2GB, 512MiB or a number of bytes."""
    if given is None:
        return None
    size = re.fullmatch(
        r"(\d{1,15}(?:\.\d{1,9})?) ?(?:([kmgt])(i?))?b?", str(given).strip().lower()
    )
    if not size:
        raise InputError(f"bad amount of memory {quote(given)}: write it as 2GB or 500MB")
    return int(float(size[1]) * (1024 if size[3] else 1000) ** " kmgt".index(size[2] or " "))


@contextmanager
def capping_memory(cap: int | None) -> Iterator[None]:
    token = _cap.set(cap)
    try:
        yield
    finally:
        _cap.reset(token)


def limit_threads(wanted: int) -> int:
    """Under a ulimit, only as many as leave most of the room for the search."""
    return max(1, min([wanted, *(room // 2 // BYTES_PER_THREAD for room in _room_under_ulimits())]))


def count_usable_cores() -> int:
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for group in _control_groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # absent, or "max"
                words = " ".join((group / name).read_text() for name in names).split()
                quota, period = map(int, words)
                if quota > 0:
                    cores = min(cores, math.ceil(quota / period))
    return cores
