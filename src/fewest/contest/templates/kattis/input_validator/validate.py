#!/usr/bin/env python3
"""A test case is one line: `adversary SEED`, or `secret NUMBER` for a fixed secret."""

import re
import sys

from .validate_data import SECRET_COUNT

VALID, INVALID = 42, 43
MAX_SEED = 1_000_000


def is_valid(case: bytes) -> bool:
    match = re.fullmatch(rb"(adversary|secret) ([1-9][0-9]{0,17})\n", case)
    if not match:
        return False
    mode, number = match.groups()
    return int(number) <= (MAX_SEED if mode == b"adversary" else SECRET_COUNT)


def main() -> int:
    if is_valid(sys.stdin.buffer.read()):
        return VALID
    print("expected `adversary SEED` or `secret NUMBER`, within range", file=sys.stderr)
    return INVALID


if __name__ == "__main__":
    sys.exit(main())
