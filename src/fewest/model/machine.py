"""How much of this machine the process may use."""

import os
from contextlib import suppress
from pathlib import Path

CONTAINER_MEMORY = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_memory() -> int:
    """Three quarters of the machine's memory, or of its container's, in bytes."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in CONTAINER_MEMORY:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits) * 3 // 4
