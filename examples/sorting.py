"""Sort some items by comparing two at a time. Five items take 7 comparisons, and ten take 22."""

from collections import Counter
from itertools import combinations

import fewest


class Sorting(fewest.PositionGame):
    """A position is a partial order: for each item, a bit for each one that is known to be less."""

    replies = ("less", "more")

    def __init__(self, items: int = 5):
        self.items = items

    def start(self):
        return (0,) * self.items

    def guesses(self, less):
        return ((a, b) for a, b in combinations(range(len(less)), 2) if not less[b] >> a & 1)

    def parts(self, less, pair):
        return {"less": renumber(learn(less, *pair)), "more": renumber(learn(less, *pair[::-1]))}

    def count(self, less):
        ways = {0: 1}  # to put each set of items first
        for _ in less:
            ways, before = Counter(), ways
            for item, lower in enumerate(less):
                for first in (first for first in before if first & (lower | 1 << item) == lower):
                    ways[first | 1 << item] += before[first]
        return sum(ways.values())

    def answer(self, less):
        return None if any(self.guesses(less)) else "sorted"

    def label(self, item):
        return item if isinstance(item, str) else f"{item[0] + 1}:{item[1] + 1}"


def learn(less, a, b):
    """Adds that a < b."""
    return [x | less[a] | 1 << a if i == b or x >> b & 1 else x for i, x in enumerate(less)]


def renumber(less):
    """Numbers the items by their place in the order, so that like orders mostly come out equal."""
    items = range(len(less))
    down = [[j for j in items if lower >> j & 1] for lower in less]
    up = [[j for j in items if less[j] >> i & 1] for i in items]
    shape = [(len(down[i]), len(up[i])) for i in items]
    order = sorted(items, key=lambda i: (shape[i], sorted(shape[j] for j in down[i] + up[i])))
    return tuple(sum(1 << order.index(j) for j in down[i]) for i in order)
