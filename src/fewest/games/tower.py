"""The Riddler's tower."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import permutations
from operator import eq
from string import ascii_uppercase
from typing import Any, TypeAlias, TypeVar

from fewest.games.code_notation import Code, Notation
from fewest.games.codes import CodeGame, count_in_place
from fewest.model.extras import Look, Vocabulary
from fewest.model.game import Mapper, built_in
from fewest.model.player import FunctionPlayer, Player
from fewest.model.solver import OwnMethods
from fewest.util.arguments import require_int
from fewest.util.errors import ContradictionError
from fewest.util.wording import pluralize, unknown_name_error

MAX_PIECES = 10_000
COUNTS = ("placed", "misplaced")


@built_in("tower")
class Tower(CodeGame, OwnMethods):
    """Find the order of the pieces. The reply counts those placed, or those misplaced."""

    vocabulary = Vocabulary(verb="offer", noun="order")
    strategy_names = ("halving",)

    def __init__(self, pieces: int = 4, count: str = "placed") -> None:
        self.pieces = require_int("pieces", pieces, 1, MAX_PIECES)
        if count not in COUNTS:
            raise unknown_name_error("count", count, COUNTS)
        self.count = count
        self._notation = Notation(
            self.pieces, self.pieces, first=1, noun="piece", repeats=False, letters=ascii_uppercase
        )

    def secrets(self) -> Iterator[Code]:
        return permutations(range(self.pieces))

    def reply(self, guess: Code, secret: Code) -> int:
        return self._recount(count_in_place(guess, secret))

    def _recount(self, number: int) -> int:
        """From the number placed to the reply, and back."""
        return number if self.count == "placed" else self.pieces - number

    def _count_placed(self, reply: int) -> int:
        return self._recount(reply)

    def size(self) -> tuple[int, int]:
        orders = math.factorial(self.pieces)
        return orders, orders

    def table(self, guesses: Sequence[Code], secrets: Sequence[Code]) -> Any:
        return self._tabulate(guesses, secrets)

    def symmetries(self) -> list[Mapper]:
        return [*super().symmetries(), _invert]

    def parse_reply(self, text: str) -> int:
        if not text.isdecimal() or int(text) > self.pieces:
            raise ValueError(f"it counts the pieces {self.count}, from 0 to {self.pieces}")
        if self._recount(int(text)) == self.pieces - 1:
            raise ValueError(
                f"{text} {self.count} of {self.pieces} is impossible, "
                "since one piece cannot be out of place alone"
            )
        return int(text)

    def describe_look(self) -> Look:
        pieces, where = (
            pluralize(self.pieces, "piece"),
            "in" if self.count == "placed" else "out of",
        )
        counts = (
            self._recount(placed) for placed in range(self.pieces + 1) if placed != self.pieces - 1
        )
        return Look(
            f"The tower of {pieces}",
            f"The secret is an order of {pieces}. You offer an order, and the reply is how many "
            f"pieces are {where} their right place.",
            "blocks",
            self.pieces,
            tuple((str(count), f"{count} {where} place") for count in sorted(counts)),
        )

    def header(self) -> str:
        return str(self.pieces)

    def make_player(self, name: str) -> Player:
        return FunctionPlayer(lambda: play_halving(self.pieces, self._count_placed))


def _invert(order: Code) -> Code:
    return tuple(sorted(range(len(order)), key=order.__getitem__))


T = TypeVar("T")
Asking: TypeAlias = Generator[Code, int, T]  # yields guesses, and is sent the replies
UNKNOWN = -1  # in place of a piece


def play_halving(pieces: int, count_placed: Callable[[int], int]) -> Asking[None]:
    """O(n log n) guesses, by binary search among cyclic shifts. `count_placed` reads a reply.

    Shift j puts piece (i + j) mod n at place i, so each place is right in exactly one shift. After
    El Ouali and Sauerland, "Improved approximation algorithm for the number of queries necessary to
    identify a permutation" (2013, arXiv 1303.5862). The manual derives this version's bound.
    """
    return _Halving(pieces, count_placed).play()


def _contradiction_error() -> ContradictionError:
    return ContradictionError("the replies contradict each other: no order fits them all")


class _Halving:
    def __init__(self, n: int, count_placed: Callable[[int], int]) -> None:
        self.n = n
        self.count_placed = count_placed
        self.circle = tuple(range(n)) * 2
        self.known = [UNKNOWN] * n  # the piece at each place

    def play(self) -> Asking[None]:
        n = self.n
        unknown = yield from self.count_by_shift()  # by shift: its right places not yet known
        if 0 in unknown:
            place, pivot = yield from self.find_piece_between_shifts(unknown)
        else:
            place, pivot = yield from self.find_piece_by_swaps()
        self.known[place] = pivot
        unknown[(pivot - place) % n] -= 1
        if 0 not in unknown:
            raise _contradiction_error()
        finished = unknown.index(0)
        for step in range(1, n):
            shift = (finished + step) % n
            yield from self.find_right_places(shift, pivot, unknown[shift])
        if sorted(self.known) == list(range(n)):
            yield tuple(self.known)
        raise _contradiction_error()  # true replies would have ended the game by now

    def ask(self, guess: Code) -> Asking[int]:
        """How many of the guess's pieces are placed."""
        reply = yield guess
        return self.count_placed(reply)

    def count_by_shift(self) -> Asking[list[int]]:
        """The last shift has the right places that the others lack."""
        counts = []
        for shift in range(self.n - 1):
            count = yield from self.ask(self.make_shift(shift))
            counts.append(count)
        counts.append(self.n - sum(counts))
        if counts[-1] == self.n:
            yield self.make_shift(self.n - 1)
        return counts

    def make_shift(self, shift: int) -> Code:
        first = shift % self.n
        return self.circle[first : first + self.n]

    def splice(self, shift: int, start: int, end: int) -> Code:
        """The shift from `start` round to `end`, the shift before it after that, and at `end` the
        one piece left over: the earlier shift's at `start`."""
        spare, *pieces = self.make_shift(start + shift - 1)
        pieces.insert((end - start) % self.n, spare)
        return tuple(pieces[-start:] + pieces[:-start])

    def find_piece_between_shifts(self, counts: list[int]) -> Asking[tuple[int, int]]:
        """A place and its piece, by binary search from an all-wrong shift to the shift after it."""
        shift = next(j for j in range(self.n) if counts[j] != 0 and counts[j - 1] == 0)
        all_wrong, improved = 0, self.n - 1  # where a splice ends
        while improved - all_wrong > 1:
            middle = (all_wrong + improved) // 2
            placed = yield from self.ask(self.splice(shift, 0, middle))
            if placed:
                improved = middle
            else:
                all_wrong = middle
        return (yield from self.find_piece_in_pair(self.splice(shift, 0, all_wrong), all_wrong))

    def find_piece_by_swaps(self) -> Asking[tuple[int, int]]:
        """A place and its piece, if every shift has one right place. That needs n to be odd."""
        n = self.n
        for at in range(0, n - 1, 2):
            swapped = (*range(at), at + 1, at, *range(at + 2, n))
            placed = yield from self.ask(swapped)
            if placed == 0:
                return (yield from self.find_piece_in_pair(swapped, at))
        return n - 1, n - 1

    def find_piece_in_pair(self, all_wrong: Code, at: int) -> Asking[tuple[int, int]]:
        """Swapping the pieces at `at` and `at + 1` would place one of them. Finds which."""
        left, right, third = all_wrong[at], all_wrong[at + 1], all_wrong[at - 1]
        guess = list(all_wrong)
        # If the left piece belongs on the right, nothing in this three-way exchange is placed.
        guess[at], guess[at + 1], guess[at - 1] = right, third, left
        placed = yield from self.ask(tuple(guess))
        return (at, right) if placed else (at + 1, left)

    def find_right_places(self, shift: int, pivot: int, count: int) -> Asking[None]:
        """Splices start where the shift before has the pivot, so that the pivot is the spare piece."""
        start = (pivot - shift + 1) % self.n
        in_order = self.circle[start : start + self.n]
        open_places = [place for place in in_order if self.known[place] == UNKNOWN]
        right_places = yield from self.bisect(shift, start, open_places, 0, count)
        for place in right_places:
            self.known[place] = (place + shift) % self.n

    def bisect(
        self, shift: int, start: int, places: list[int], earlier: int, count: int
    ) -> Asking[list[int]]:
        """Which `count` of the places are right in the shift; `earlier` right ones precede them.

        The shift before has no unknown right place and the spare piece is known, so a splice
        counts only this shift's.
        """
        if not 0 <= count <= len(places):
            raise _contradiction_error()
        if count in (0, len(places)):
            return places[:count]
        half = len(places) // 2
        guess = self.splice(shift, start, places[half])
        placed = yield from self.ask(guess)
        first = placed - sum(map(eq, guess, self.known)) - earlier
        low = yield from self.bisect(shift, start, places[:half], earlier, first)
        high = yield from self.bisect(shift, start, places[half:], earlier + first, count - first)
        return low + high
