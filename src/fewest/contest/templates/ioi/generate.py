#!/usr/bin/env python3
"""Prints the games of one subtask, one "N J" a line."""

import argparse
import random
import sys

SMALL_N = 500
LARGE_N, LARGE_GAMES = 500_000_000, 1_000_000


def list_all_games(max_n: int) -> list[tuple[int, int]]:
    return [(n, secret) for n in range(1, max_n + 1) for secret in range(1, n + 1)]


def list_awkward_games() -> list[tuple[int, int]]:
    """Sizes at which W or the optimum steps, with secrets at the walls and where strategies cut."""
    games = set(list_all_games(99))
    steps = [size for k in range(32) for size in (2**k // 3, 2**k, 3 * 2**k)]
    for n in {size + gap for size in [*steps, LARGE_N] for gap in range(-2, 3)}:
        marks = [n * eighths // 8 for eighths in range(9)] + [n // 3, 2 * n // 3]
        near = (mark + gap for mark in marks for gap in range(-4, 5))
        games.update((n, secret) for secret in near if 1 <= secret <= n <= LARGE_N)
    return sorted(games)


def draw_large_games(chance: random.Random) -> list[tuple[int, int]]:
    games = list_awkward_games()
    while len(games) < LARGE_GAMES:
        # Half are of full size, and the others of every magnitude.
        ceiling = LARGE_N >> int(28 * chance.random()) if len(games) % 2 else LARGE_N
        n = 2 + int((ceiling - 1) * chance.random())
        games.append((n, 1 + int(n * chance.random())))
    return games


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subtask", type=int, choices=range(1, 5))
    parser.add_argument("--seed", type=int, default=0, help="for the order and the random games")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    games = draw_large_games(chance) if options.subtask == 4 else list_all_games(SMALL_N)
    chance.shuffle(games)  # or one game's secret would give away the next
    sys.stdout.write("".join(f"{n} {secret}\n" for n, secret in games))


if __name__ == "__main__":
    main()
