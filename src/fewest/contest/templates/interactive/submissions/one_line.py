#!/usr/bin/env python3
"""Writes one wrong line. ABOUT says what is wrong with it."""

import sys

from .one_line_data import LINE

if __name__ == "__main__":
    sys.stdin.buffer.readline()  # the first line
    sys.stdout.buffer.write(LINE.encode() + b"\n")
    sys.stdout.buffer.flush()
