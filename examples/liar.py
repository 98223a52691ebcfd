"""Ulam's game with every question listed. 16 numbers and two lies take 10 questions."""

from itertools import product

import fewest


class Liar(fewest.PositionGame):
    """A position counts the numbers that no answer denies, that one denies, and so on.

    A question takes some of each kind, and asks whether the secret is among them.
    """

    replies = ("yes", "no")

    def __init__(self, n: int = 16, lies: int = 2):
        self.n, self.lies = n, lies

    def start(self):
        return (self.n,) + (0,) * self.lies

    def guesses(self, position):
        return product(*(range(count + 1) for count in position))

    def parts(self, position, asked):
        others = tuple(count - some for count, some in zip(position, asked, strict=True))
        return {"yes": deny(others, asked), "no": deny(asked, others)}

    def count(self, position):
        return sum(position)

    def answer(self, position):
        return "known" if sum(position) == 1 else None

    def label(self, item):
        return item if isinstance(item, str) else "+".join(map(str, item))


def deny(denied, kept):
    return tuple(a + b for a, b in zip(kept, (0, *denied), strict=False))
