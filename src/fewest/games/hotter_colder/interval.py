"""Hotter Colder's positions and replies."""

from typing import TypeAlias

# The lowest and highest candidates, and the last guess, which is 0 before the first.
Interval: TypeAlias = tuple[int, int, int]
HOTTER, SAME, COLDER = 1, 0, -1
