#!/usr/bin/env python3
"""Replays a strategy. ABOUT says which."""

from __future__ import annotations

import sys

from .solution_data import REPEATS, STEPS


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


def main() -> None:
    read_line()  # the header
    line, next_steps = parse_step(0)
    for _ in range(REPEATS):
        write_line(line)
        read_line()
    while next_steps:
        write_line(line)
        line, next_steps = parse_step(next_steps[read_line()])
    if line:
        write_line(line)


if __name__ == "__main__":
    main()
