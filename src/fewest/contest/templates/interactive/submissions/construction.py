#!/usr/bin/env python3
"""Plays Hotter Colder: by replay for small n, and else by formula. ABOUT says how well.

Three guesses cut the numbers into three stretches, each with room on either side. From there, each
guess mirrors the last one in the centre of a block of 2^(j+1) - 1 numbers, which halves it.
"""

from __future__ import annotations

from .intervals import play_games


def swing(calls: int) -> int:
    """How far so many halvings can carry the guesses."""
    return 2 * ((2 << calls) // 3)


def choose_best(n: int, low: int, high: int, last: int, made: int) -> int:
    if made < 3:
        allowed = (n // 3).bit_length() + 2
        first, second = swing(allowed - 4) - 2 + n % 4, n - swing(allowed - 2)
        third = 1 + swing(allowed - 3) if 2 * high < first + second else n - swing(allowed - 3)
        return (first, second, third)[made]
    j = (high - low + 1).bit_length() - 1
    while swing(j) < last + 1 - 2 * low:
        j += 1
    return 2 * (low + (1 << j) - 1) - last


if __name__ == "__main__":
    play_games(choose_best)
