#!/usr/bin/env python3
"""The validator of test cases."""

from __future__ import annotations

import sys

from .cases import read_case

VALID, INVALID = 42, 43


def main() -> int:
    try:
        *lines, rest = sys.stdin.buffer.read().decode().split("\n")
        if rest:
            raise ValueError("the last line has no end")
        read_case(lines)
    except ValueError as error:
        print(error, file=sys.stderr)
        return INVALID
    return VALID


if __name__ == "__main__":
    sys.exit(main())
