#!/usr/bin/env python3
"""Plays Hotter Colder as if it were a binary search."""

from __future__ import annotations

from .intervals import play_games


def choose_middle(n: int, low: int, high: int, last: int, made: int) -> int:
    middle = (low + high + 1) // 2
    return middle - 1 if middle == last else middle


if __name__ == "__main__":
    play_games(choose_middle)
