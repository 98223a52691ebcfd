"""How much of this machine the process may use."""

import os
from contextlib import suppress
from pathlib import Path

CONTAINER_CORES = "/sys/fs/cgroup/cpu.max"
CONTAINER_MEMORY = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_memory() -> int:
    """Three quarters of the machine's memory, or of its container's, in bytes."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in CONTAINER_MEMORY:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits) * 3 // 4


def usable_cores() -> int:
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with suppress(OSError, ValueError):
        quota, period = map(int, Path(CONTAINER_CORES).read_text().split())
        cores = min(cores, -(-quota // period))
    return cores
