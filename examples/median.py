"""Find the median, or any other rank, by comparisons. Five items take 6. It needs sorting.py."""

from sorting import Sorting, learn, renumber

import fewest


class Median(fewest.PositionGame):
    """A position is a partial order of the items that may be the one, and how many of them are less."""

    label = Sorting.label

    def __init__(self, items: int = 5, rank: int | None = None):
        self.items, self.rank = items, rank or (items + 1) // 2

    def start(self):
        return (0,) * self.items, self.rank - 1

    def guesses(self, position):
        return Sorting().guesses(position[0])

    def parts(self, position, pair):
        (less, below), (a, b) = position, pair
        return {"less": drop(learn(less, a, b), below), "more": drop(learn(less, b, a), below)}

    def count(self, position):
        return len(position[0])

    def answer(self, position):
        return "found" if len(position[0]) == 1 else None


def drop(less, below):
    """Leaves out the items that are known to be too small or too large."""
    for i, lower in enumerate(less):
        is_small = sum(other >> i & 1 for other in less) >= len(less) - below
        if is_small or lower.bit_count() > below:
            rest = [x >> i + 1 << i | x % (1 << i) for x in less[:i] + less[i + 1 :]]
            return drop(rest, below - is_small)
    return renumber(less), below
