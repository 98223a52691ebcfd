#!/usr/bin/env python3
"""Replays a strategy. ABOUT says which."""

from __future__ import annotations

from .replay import read_headers, replay

if __name__ == "__main__":
    for header in read_headers():
        replay(header)
