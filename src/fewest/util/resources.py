"""How much of this machine the process may use."""

import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fewest.util.arguments import require_int
from fewest.util.errors import InputError, TooLargeError
from fewest.util.numbers import parse_number
from fewest.util.wording import format_bytes, quote

MAX_THREADS = 1024
PROCESS = Path("/proc/self")
CGROUPS = Path("/sys/fs/cgroup")
# The files that limit a control group's memory, in versions 2 and 1.
MEMORY_LIMITS = ("memory.max", "memory.high", "memory.limit_in_bytes")
# The files that hold its quota of processor time and the quota's period, in versions 2 and 1.
CPU_LIMITS = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))
RESIDENT = 1  # a column of /proc/self/statm
USABLE_SHARE = Fraction(3, 4)  # of the machine's memory, or of the room under a ulimit
BYTES_PER_THREAD = 72 << 20  # of address space: a stack, and a heap of its own
DRIFT = 3 * 10**6  # bytes by which one run differs from another
AMOUNT_OF_MEMORY = r"(?P<number>[\d.]+) ?(?P<prefix>[kmgt]i?|)b?"
BYTES_BY_PREFIX = {
    "": 1,
    "k": 10**3,
    "m": 10**6,
    "g": 10**9,
    "t": 10**12,
    "ki": 2**10,
    "mi": 2**20,
    "gi": 2**30,
    "ti": 2**40,
}


class Ulimit(NamedTuple):
    flag: str
    kind: str  # as the module `resource` names it
    column: int  # of /proc/self/statm, which measures what it limits


ULIMITS = (Ulimit("-v", "RLIMIT_AS", 0), Ulimit("-d", "RLIMIT_DATA", 5))

_cap: ContextVar[int | None] = ContextVar("memory cap", default=None)


def find_usable_memory() -> int:
    """The bytes that may still be taken: within the cap, or else three quarters of the machine's."""
    cap = _cap.get()
    if cap is None:
        cap = int(_find_machine_memory() * USABLE_SHARE)
    return min([cap - _measure_memory(), *_find_room_under_ulimits()])


@cache  # it takes a dozen files to find, which is longer than a small search
def _find_machine_memory() -> int:
    if sys.platform != "linux":
        import psutil

        return psutil.virtual_memory().total
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for group in _list_control_groups("memory"):
        for name in MEMORY_LIMITS:
            with suppress(OSError, ValueError):  # absent, or "max"
                limits.append(int((group / name).read_text()))
    return min(limits)


def _find_room_under_ulimits() -> Iterator[int]:
    """These count address space, of which libraries and threads reserve much more than they use."""
    for ulimit, limit in _list_ulimits():
        yield math.floor((limit - _measure_memory(ulimit.column)) * USABLE_SHARE)


def _list_ulimits() -> Iterator[tuple[Ulimit, int]]:
    """Those that are set, each with its bytes. Only Linux enforces them."""
    if sys.platform != "linux":
        return
    import resource

    for ulimit in ULIMITS:
        limit, _ = resource.getrlimit(getattr(resource, ulimit.kind))
        if limit != resource.RLIM_INFINITY:
            yield ulimit, limit


def _list_control_groups(controller: str) -> Iterator[Path]:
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


def _measure_memory(column: int = RESIDENT) -> int:
    if sys.platform == "linux":  # where this saves loading a library
        with suppress(OSError):
            return int((PROCESS / "statm").read_text().split()[column]) * os.sysconf("SC_PAGE_SIZE")
    import psutil

    return psutil.Process().memory_info().rss


def check_memory(needed: int, what: str, later: int = 0) -> None:
    """The figure in a refusal must be enough, so it allows for what is taken `later`, and for drift."""
    if needed <= find_usable_memory():
        return
    needed += later + DRIFT
    for ulimit, limit in _list_ulimits():
        enough = _measure_memory(ulimit.column) + needed // USABLE_SHARE
        if limit < enough:
            allowance = f"`ulimit {ulimit.flag}` allows {format_bytes(limit)}"
            raise _too_large_error(what, enough, allowance)
    used = _measure_memory()
    allowance = f"the limit is {format_bytes(used + find_usable_memory())}"
    raise _too_large_error(what, used + needed, allowance)


def _too_large_error(what: str, needed: int, limit: str) -> TooLargeError:
    enough = needed * 101 // 100  # in case it is rounded down
    return TooLargeError(
        f"too large: {what} would need {format_bytes(enough)} of memory, and {limit}"
    )


def parse_memory(given: int | str | None) -> int | None:
    """As 2GB, 512MiB or a number of bytes."""
    if given is None:
        return None
    amount = re.fullmatch(AMOUNT_OF_MEMORY, str(given).strip().lower())
    number = parse_number(amount["number"]) if amount else None
    if amount is None or number is None:
        raise InputError(f"bad amount of memory {quote(given)}: write it as 2GB or 500MB")
    return int(number * BYTES_BY_PREFIX[amount["prefix"]])


@contextmanager
def capping_memory(cap: int | None) -> Iterator[None]:
    token = _cap.set(cap)
    try:
        yield
    finally:
        _cap.reset(token)


def limit_threads(wanted: int) -> int:
    """Under a ulimit, only as many as leave most of the room for the search."""
    fitting = [room // 2 // BYTES_PER_THREAD for room in _find_room_under_ulimits()]
    return max(1, min([wanted, *fitting]))


def count_usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min([cores, *_list_core_quotas()])


@cache
def _list_core_quotas() -> list[int]:
    quotas = []
    for group in _list_control_groups("cpu"):
        for names in CPU_LIMITS:
            try:
                words = " ".join((group / name).read_text() for name in names).split()
                quota, period = map(int, words)
            except (OSError, ValueError):  # absent, or "max"
                continue
            if quota > 0:
                quotas.append(math.ceil(quota / period))
    return quotas


def count_threads(given: int | None) -> int:
    return count_usable_cores() if given is None else require_int("threads", given, 1, MAX_THREADS)
