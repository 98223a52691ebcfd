from __future__ import annotations

import sys
from collections.abc import Iterator

from .solution_data import MAX_GAMES, REPEATS, STEPS


def write_line(line: bytes) -> None:
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


def read_line() -> bytes:
    line = sys.stdin.buffer.readline()
    if not line:
        sys.exit()
    return line.strip()


def parse_step(number: int) -> tuple[bytes, dict[bytes, int]]:
    """The line to write, which is empty once the game is won, and the step after each reply."""
    fields = iter(STEPS[number].split(b"\t"))
    line = next(fields)
    next_steps = {}
    for reply in fields:
        next_steps[reply] = int(next(fields))
    return line, next_steps


_, FIRST_STEPS = parse_step(0)


def read_headers() -> Iterator[bytes]:
    for _ in range(int(read_line()) if MAX_GAMES > 1 else 1):
        yield read_line()


def replay(header: bytes) -> None:
    line, next_steps = parse_step(FIRST_STEPS[header])
    for _ in range(REPEATS if next_steps else 0):
        write_line(line)
        if not STEPS[next_steps[read_line()]]:
            return
    while next_steps:
        write_line(line)
        line, next_steps = parse_step(next_steps[read_line()])
    if line:
        write_line(line)
