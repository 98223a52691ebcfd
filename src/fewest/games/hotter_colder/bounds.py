"""Positions, and lower bounds on their worst case for any n, as the manual's theorem has them."""

from typing import TypeAlias

# The lowest and highest candidates, and the last guess, which is 0 before the first.
Interval: TypeAlias = tuple[int, int, int]
HOTTER, SAME, COLDER = 1, 0, -1


MIN_N_OF_THEOREM = 24  # the least that five calls cannot settle


def compute_optimum(n: int) -> int:
    """The least k with n < 3 * 2^(k-2), which is the optimum from MIN_N_OF_THEOREM on."""
    return (n // 3).bit_length() + 2


def bound_by_counting(position: Interval) -> int:
    """Only one candidate can reply 'same', so k calls that compare settle 2^(k+1) - 1 at most."""
    low, high, last = position
    comparing = (high - low + 1).bit_length() - 1
    needs_opening_call = last == 0 and low < high
    return comparing + 1 if needs_opening_call else comparing


def bound_by_theorem(n: int, position: Interval) -> int:
    """The counting bound, and one call more where the theorem or its wall lemma applies."""
    low, high, last = position
    calls = bound_by_counting(position)
    if (low, high) == (1, n) and n >= MIN_N_OF_THEOREM:
        # Whatever the last guess was, the game could have opened with it.
        return compute_optimum(n) if last == 0 else compute_optimum(n) - 1
    if calls >= 3:
        too_far = 3 * 2 ** (calls - 1) + 1  # from the wall, which counts as 1
        if (low == 1 and last >= too_far) or (high == n and n + 1 - last >= too_far):
            return calls + 1
    return calls
