"""The counting rule: a tree with at most b branches at a node has only so much room.

A secret that must be guessed takes a node of the tree. A target that need only be known takes a leaf.
"""

import heapq
from collections.abc import Sequence

from fewest.model.state import NO_CAP, Cap
from fewest.util.numbers import INFINITY, Value


def list_rooms(count: int, branches: int, must_guess: bool, left: Cap = NO_CAP) -> list[int]:
    """How many targets fit within 0, 1, 2... guesses, until all do or no more can."""
    own_node = 1 if must_guess else 0
    rooms = [1 - own_node]
    while rooms[-1] < count and len(rooms) <= left and own_node + rooms[-1] * branches > rooms[-1]:
        rooms.append(own_node + rooms[-1] * branches)
    return rooms


def count_floor(
    objective: str, weights: Sequence[int], branches: int, must_guess: bool, left: Cap
) -> Value:
    """What targets of these weights cost at least, if each guess costs 1."""
    count, lightest_first = len(weights), sorted(weights)
    *shallower, room = list_rooms(count, branches, must_guess, left)
    if objective == "losses":
        won = room if must_guess or room >= count else room - 1  # lost targets need a leaf too
        return sum(lightest_first[: max(count - won, 0)])
    if room < count:
        return INFINITY
    if objective == "worst":
        return len(shallower)
    if objective == "size":  # a step wins one secret, or adds b - 1 leaves
        return count if must_guess else count - 1 and (count - 2) // (branches - 1) + 1
    if must_guess:  # those that do not fit so far pay for one more guess
        return sum(sum(lightest_first[: count - each]) for each in shallower)
    return _find_huffman_total(lightest_first, branches)


def _find_huffman_total(heap: list[int], branches: int) -> int:
    total = 0
    while len(heap) > 1:
        merged = sum(heapq.heappop(heap) for _ in range((len(heap) - 2) % (branches - 1) + 2))
        heapq.heappush(heap, merged)
        total += merged
    return total
