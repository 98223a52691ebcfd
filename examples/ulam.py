"""Ulam's game: yes-or-no questions, and one answer may be a lie. A million numbers take 25."""

from itertools import count

import fewest


class Ulam(fewest.PositionGame):
    """A position counts the numbers that fit every answer, and those that fit all but one.

    A question takes some of each, and asks whether the secret is among them.
    """

    partial = True  # `guesses` leaves most questions out

    def __init__(self, n: int = 1_000_000):
        self.n = n

    def start(self):
        return self.n, 0

    def lower_bound(self, position):
        """With q questions left, a number of the first kind has q + 1 ways for the answers to go,
        and one of the second has one. They must all differ, and there are only 2^q."""
        true, lied = position
        return 0 if true + lied == 1 else next(q for q in count() if true * (q + 1) + lied <= 2**q)

    def guesses(self, position):
        """Far too many to list, so only those that about halve the ways. The bound holds for any
        question at all, so a strategy that meets it with these is optimal among all. For some odd
        n none does, and the bounds stay 1 apart."""
        true, lied = position
        later = self.lower_bound(position) - 1
        for asked in sorted({true // 2, (true + 1) // 2}):
            even = min(max((lied + (true - 2 * asked) * later) // 2, 0), lied)
            yield from ((asked, more) for more in (even, even + 1, even - 1) if 0 <= more <= lied)

    def parts(self, position, question):
        (true, lied), (asked, more) = position, question
        return {"yes": (asked, more + true - asked), "no": (true - asked, lied - more + asked)}

    def count(self, position):
        return sum(position)

    def answer(self, position):
        return "known" if sum(position) == 1 else None

    def label(self, item):
        return item if isinstance(item, str) else f"{item[0]}+{item[1]}"
