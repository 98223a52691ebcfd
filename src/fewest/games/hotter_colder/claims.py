"""Writes the claims of a proof for the worst case. They rest on each other by dominance."""

from collections.abc import Callable

import numpy as np

from fewest.games.hotter_colder.interval import Interval
from fewest.games.hotter_colder.reach import Reach
from fewest.util.deadline import check_deadline


def write_claims(reach: Reach, position: Interval, write: Callable[[str], None]) -> None:
    calls = reach.value(position)
    layers = [[position]]
    for needed in range(calls - 1, 1, -1):  # that a position needs one call is evident
        layers.append(_supports(reach, layers[-1], needed))
    for layer, lower in reversed(list(zip(layers, range(calls, 0, -1), strict=False))):
        write("".join(f'{{"interval":[{a},{b},{p}],"lower":{lower}}}\n' for a, b, p in layer))


def _supports(reach: Reach, claims: list[Interval], needed: int) -> list[Interval]:
    """Few intervals that need `needed` calls, such that every guess at every claim leaves one whole.

    Each is as short as can be, and lies at the outer end of its part, where many parts agree.
    """
    n, guess = reach.n, reach.numbers
    level = reach.level(needed - 1)  # an interval that reaches past this is hard enough
    earliest = np.stack([row[1:].searchsorted(np.arange(n + 1)) + 1 for row in level])
    nearest = np.full((n + 2, n + 1), n + 1, np.int16)  # by low end and guess: the least high end
    chosen: list[Interval] = []
    for done, (low, high, last) in enumerate(sorted(claims, key=lambda claim: claim[1] - claim[0])):
        below, above = reach.ends((low, high, last))
        lacking = (nearest[low, 1:] > below) & (nearest[above, guess] > high)
        for g in guess[lacking].tolist():
            if level[g, low] < below[g - 1]:
                start, end = low, int(level[g, low]) + 1
            else:
                start, end = int(earliest[g, high]) - 1, high
            nearest[: start + 1, g] = np.minimum(nearest[: start + 1, g], end)
            chosen.append((start, end, g))
        if done % 1024 == 0:
            check_deadline(f"proving: {done:,} of {len(claims):,} claims of {needed + 1} calls")
    return chosen
