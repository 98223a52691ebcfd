"""The counting rule: a tree with at most b branches at a node has only so much room."""

import heapq
from collections.abc import Sequence
from functools import lru_cache

from fewest.util.numbers import INFINITY, Exact, Value


@lru_cache(maxsize=1 << 16)
def least_depth(count: int, branches: int, confirm: bool) -> Value:
    """A secret that must be guessed takes a node of the tree; a target to be known, a leaf."""
    depth, room = (0, 0) if confirm else (0, 1)
    while room < count:
        grown = room * branches + confirm
        if grown <= room:
            return INFINITY
        depth, room = depth + 1, grown
    return depth


def least_total(weights: Sequence[Exact], branches: int, confirm: bool) -> Exact:
    """The least weighted sum of depths, where `least_depth` is finite."""
    total: Exact = 0
    if confirm:  # every secret not yet placed pays for one more level
        waiting, level = sorted(weights), 1
        while waiting:
            total += sum(waiting)
            del waiting[-level:]
            level *= branches
        return total
    heap = sorted(weights)  # Huffman's code
    while len(heap) > 1:
        lightest = (len(heap) - 2) % (branches - 1) + 2
        merged = sum(heapq.heappop(heap) for _ in range(lightest))
        heapq.heappush(heap, merged)
        total += merged
    return total
