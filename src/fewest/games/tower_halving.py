"""A tower of n pieces in O(n log n) guesses, by binary search among cyclic shifts.

After El Ouali and Sauerland, "Improved approximation algorithm for the number of queries necessary
to identify a permutation" (2013, arXiv 1303.5862). docs/strategies.md derives this version's bound.

Shift j puts piece (i + j) mod n at place i, so each place is right in exactly one shift.
"""

from collections.abc import Callable, Generator
from operator import eq
from typing import TypeAlias, TypeVar

from fewest.games.codes import Code
from fewest.util.errors import ContradictionError

T = TypeVar("T")
Asking: TypeAlias = Generator[Code, int, T]  # yields guesses, and is sent how many are placed


def halving(pieces: int, placed: Callable[[int], int]) -> Asking[None]:
    """`placed` turns a reply into the number of pieces placed."""
    plan = _Search(pieces).run()
    guess = next(plan)
    while True:
        reply = yield guess
        try:
            guess = plan.send(placed(reply))
        except (ValueError, StopIteration, RuntimeError, IndexError):
            guess = ()
        if len(set(guess) - {-1}) != pieces:
            raise ContradictionError("the replies contradict each other: no order fits them all")


class _Search:
    def __init__(self, n: int) -> None:
        self.n = n
        self.circle = tuple(range(n)) * 2
        self.known = [-1] * n  # the piece at each place

    def run(self) -> Asking[None]:
        n = self.n
        unknown = []  # by shift: its right places that are not yet known
        for shift in range(n - 1):
            unknown.append((yield self.shifted(shift)))
        unknown.append(n - sum(unknown))
        if unknown[-1] == n:
            yield self.shifted(n - 1)
        place, pivot = yield from self.first_piece(unknown)
        self.known[place] = pivot
        unknown[(pivot - place) % n] -= 1
        spent = unknown.index(0)
        for shift in ((spent + step) % n for step in range(1, n)):
            start = (pivot - shift + 1) % n
            places = [p for p in self.circle[start : start + n] if self.known[p] < 0]
            for found in (yield from self.locate(shift, start, places, 0, unknown[shift])):
                self.known[found] = (found + shift) % n
        yield tuple(self.known)

    def shifted(self, shift: int) -> Code:
        return self.circle[shift % self.n : shift % self.n + self.n]

    def spliced(self, shift: int, start: int, end: int) -> Code:
        """The shift from `start` round to `end`, the shift before it after that, and at `end` the
        one piece left over: the earlier shift's at `start`."""
        spare, *others = self.shifted(start + shift - 1)
        others.insert((end - start) % self.n, spare)
        return tuple(others[-start:] + others[:-start]) if start else tuple(others)

    def locate(
        self, shift: int, start: int, places: list[int], earlier: int, count: int
    ) -> Asking[list[int]]:
        """Which `count` of the places are right in the shift; `earlier` right ones precede them.

        The shift before has no unknown right place and the spare piece is known, so a splice
        counts only this shift's.
        """
        if not 0 <= count <= len(places):
            raise ValueError(count)
        if count in (0, len(places)):
            return places[:count]
        half = len(places) // 2
        guess = self.spliced(shift, start, places[half])
        first = (yield guess) - sum(map(eq, guess, self.known)) - earlier
        low = yield from self.locate(shift, start, places[:half], earlier, first)
        high = yield from self.locate(shift, start, places[half:], earlier + first, count - first)
        return low + high

    def first_piece(self, counts: list[int]) -> Asking[tuple[int, int]]:
        """Finds an all-wrong order that one swap of neighbours improves, then which of them did."""
        n = self.n
        if 0 in counts:
            shift = next(j for j in range(n) if counts[j] and not counts[j - 1])
            at, improved = 0, n - 1
            while improved - at > 1:
                middle = (at + improved) // 2
                placed = yield self.spliced(shift, 0, middle)
                at, improved = (at, middle) if placed else (middle, improved)
            wrong = list(self.spliced(shift, 0, at))
        else:  # every shift has one right place, which needs n to be odd
            for at in range(0, n - 1, 2):
                wrong = [*range(at), at + 1, at, *range(at + 2, n)]
                if not (yield tuple(wrong)):
                    break
            else:
                return n - 1, n - 1
        # If the left piece belongs on the right, nothing in this three-way exchange is placed.
        left, right, third = wrong[at], wrong[at + 1], wrong[at - 1]
        wrong[at], wrong[at + 1], wrong[at - 1] = right, third, left
        return (at, right) if (yield tuple(wrong)) else (at + 1, left)
