"""Writes the claims of a proof for the worst case. They rest on each other by dominance."""

from collections.abc import Callable

import numpy as np

from fewest.games.hotter_colder.interval import Interval
from fewest.games.hotter_colder.reach import Reach, invert_level
from fewest.util.deadline import check_deadline

CLAIMS_PER_CHECK = 1024  # of the deadline


def write_claims(reach: Reach, position: Interval, write: Callable[[str], None]) -> None:
    calls = reach.count_calls(position)
    if calls == 0:
        return
    claims = {calls: [position]}  # by the calls that they need
    for needed in range(calls - 1, 1, -1):  # that a position needs one call is evident
        claims[needed] = _find_supports(reach, claims[needed + 1], needed)
    for needed in sorted(claims):
        write("".join(_format_claim(interval, needed) for interval in claims[needed]))


def _format_claim(interval: Interval, lower: int) -> str:
    low, high, last = interval
    return f'{{"interval":[{low},{high},{last}],"lower":{lower}}}\n'


def _find_supports(reach: Reach, claims: list[Interval], needed: int) -> list[Interval]:
    """Few intervals that need `needed` calls, such that every guess at every claim leaves one whole.

    Each is as short as can be, and lies at the outer end of its part, where many parts agree.
    """
    n, guesses = reach.n, reach.numbers
    level = reach.find_level(needed - 1)  # an interval that reaches past this is hard enough
    earliest = invert_level(level)
    nearest = np.full((n + 2, n + 1), n + 1, np.int16)  # by low end and guess: the least high end
    chosen: list[Interval] = []
    shortest_first = sorted(claims, key=lambda claim: claim[1] - claim[0])
    for done, (low, high, last) in enumerate(shortest_first):
        below, above = reach.find_part_ends((low, high, last))
        lacking = (nearest[low, 1:] > below) & (nearest[above, guesses] > high)
        for guess in guesses[lacking].tolist():
            if level[guess, low] < below[guess - 1]:
                start, end = low, int(level[guess, low]) + 1
            else:
                start, end = int(earliest[high, guess]) - 1, high
            nearest[: start + 1, guess] = np.minimum(nearest[: start + 1, guess], end)
            chosen.append((start, end, guess))
        if done % CLAIMS_PER_CHECK == 0:
            check_deadline(f"proving: {done:,} of {len(claims):,} claims of {needed + 1} calls")
    return chosen
