# A test case has a line for each game: `secret NUMBER` for a fixed secret, or `adversary SEED`.
# Where sizes vary, the size follows. A first line `subtask NUMBER` sets that subtask's limits.

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

from .problem_data import LIMITS, MAX_GAMES, SECRET_COUNTS, SIZES

MAX_SEED = 1_000_000
LEAST_SIZE, GREATEST_SIZE = SIZES[0]
SIZES_VARY = LEAST_SIZE < GREATEST_SIZE
GAME_LINE = "(adversary|secret) ([1-9][0-9]{0,17})" + (
    " (0|[1-9][0-9]{0,17})" if SIZES_VARY else "()"
)


class Game(NamedTuple):
    secret: int | None  # counted from 0; None for the adversary
    size: int
    limit: int


def count_secrets(size: int) -> int:
    return SECRET_COUNTS[size - LEAST_SIZE] if SECRET_COUNTS else size


def check_size(size: int, subtask: int = 0) -> int:
    least, greatest = SIZES[subtask]
    if not least <= size <= greatest:
        raise ValueError(f"the size {size} is not from {least} to {greatest}")
    return size


def make_game(mode: str, number: int, size: int, subtask: int = 0) -> Game:
    check_size(size, subtask)
    most = count_secrets(size) if mode == "secret" else MAX_SEED
    if not 1 <= number <= most:
        raise ValueError(f"{mode} {number} is not from 1 to {most}")
    limit = LIMITS[subtask][2 * bisect_right(LIMITS[subtask][::2], size) - 1]
    return Game(number - 1 if mode == "secret" else None, size, limit)


def read_case(lines: list[str]) -> list[Game]:
    """Raises ValueError if they are no test case."""
    subtask = 0
    if lines and lines[0] in [f"subtask {number}" for number in range(1, len(SIZES))]:
        subtask, lines = int(lines[0].split()[1]), lines[1:]
    games = []
    for line in lines:
        found = re.fullmatch(GAME_LINE, line)
        if not found:
            form = "secret NUMBER SIZE" if SIZES_VARY else "secret NUMBER"
            raise ValueError(f"{line[:40]!r} is no line of a test case, such as `{form}`")
        games.append(make_game(found[1], int(found[2]), int(found[3] or LEAST_SIZE), subtask))
    if not 1 <= len(games) <= MAX_GAMES:
        raise ValueError(f"a test case has 1 to {MAX_GAMES} games")
    return games
