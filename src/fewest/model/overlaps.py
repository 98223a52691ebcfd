"""Position games in which a secret may fit several replies, whatever was guessed before.

A set of secrets is a whole number with a bit for each. A guess splits a set if no reply fits the
whole of it. The compiled search, set claims in proofs and static strategies all work on such sets.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from fewest.model.game import Guess, Position
from fewest.util.bits import list_bits, pack_bits
from fewest.util.numbers import Exact

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Ranges:
    """Each secret's range on a scale, by the ranks of its two ends.

    The cut in gap g lies between the ranks g and g + 1. A range that spans it fits both sides.
    """

    def __init__(self, lows: Sequence[int], highs: Sequence[int]) -> None:
        import numpy as np

        self.lows: NDArray[Any] = np.array(lows, np.int32)
        self.highs: NDArray[Any] = np.array(highs, np.int32)

    def make_sides(self, gap: int) -> tuple[int, int]:
        return pack_bits(self.lows <= gap), pack_bits(self.highs > gap)

    def find_overlapping(self, secret: int) -> int:
        return pack_bits((self.lows <= self.highs[secret]) & (self.highs >= self.lows[secret]))

    def find_gap_above(self, starting: int, ending: int) -> int:
        """The first gap by which the ranges of some secrets have started, and those of others ended."""
        ranks = [*self.lows[list_bits(starting)], *self.highs[list_bits(ending)]]
        return int(max(ranks))

    def list_ends(self, secrets: int) -> list[int]:
        """The ranks at which their ranges end, in order, from the first high end to the last low one.

        So a cut splits them just if it lies between two of these.
        """
        members = list_bits(secrets)
        lows, highs = self.lows[members].tolist(), self.highs[members].tolist()
        first, last = min(highs), max(lows)
        return sorted(end for end in {*lows, *highs} if first <= end <= last)


class Question(msgspec.Struct, frozen=True, eq=False):
    """A test as a whole, two groups of its replies, or all the cuts of a measurement."""

    test: int
    cost: Exact
    is_whole: bool  # otherwise its test may be asked again, and is paid for only once
    blocked: int  # it cannot be asked while one of these secrets is a candidate
    leads: tuple[int, ...] = ()  # for each reply, the secrets that fit it
    ranges: Ranges | None = None  # in place of leads
    setup: int | None = None  # numbered after the tests, and paid for once by any that share it
    setup_cost: Exact = 0

    def list_dues(self) -> dict[int, Exact]:
        """What a path pays for only once, by the number of the test or setup."""
        dues = {} if self.is_whole else {self.test: self.cost}
        return dues if self.setup is None else dues | {self.setup: self.setup_cost}

    def pay(self, paid: frozenset[int]) -> tuple[Exact, frozenset[int]]:
        """What it costs in a game with costs, and what has then been paid for."""
        dues = self.list_dues()
        owed = sum(dues[each] for each in dues.keys() - paid)
        return owed + self.cost * self.is_whole, paid.union(dues)

    def get_leads(self, gap: int) -> tuple[int, ...]:
        return self.ranges.make_sides(gap) if self.ranges else self.leads

    def count_replies(self, secrets: int) -> int:
        return 2 if self.ranges else sum(bool(secrets & lead) for lead in self.leads)

    def splits(self, secrets: int) -> bool:
        """For a measurement, whether some cut does."""
        return next(self.list_splitting_gaps(secrets), None) is not None

    def list_splitting_gaps(self, secrets: int) -> Iterator[int]:
        """One gap for each way in which it splits the secrets. Without ranges, the only gap is 0."""
        if self.ranges:
            yield from self.ranges.list_ends(secrets)[:-1]
        elif all(secrets & lead != secrets for lead in self.leads):
            yield 0

    def find_overlapping(self, secret: int) -> int:
        """The secrets that always share some reply with this one."""
        if self.ranges:
            return self.ranges.find_overlapping(secret)
        overlapping, bit = 0, 1 << secret
        for lead in self.leads:
            if lead & bit:
                overlapping |= lead
        return overlapping


class History(NamedTuple):
    """What a position remembers besides its candidates."""

    asked: list[int]  # the questions that are whole tests, and have divided some candidate's weight
    paid: list[int]  # the tests and setups that have been paid for
    halvings: Sequence[int]  # the candidates whose weight was halved once or more, twice or more...


class Overlaps(ABC):
    """A whole test is legal once on a path. Any other guess is legal wherever it splits.

    The game ends when one target is left, or no question that may be asked splits the candidates.
    """

    questions: list[Question]
    targets: Sequence[int]  # for each secret, the first that has its target
    row_weights: list[Exact]
    ends_by_pairs: bool  # it also ends if no question tells two secrets of different targets apart

    @abstractmethod
    def get_candidates(self, position: Position) -> int: ...

    @abstractmethod
    def get_history(self, position: Position) -> History: ...

    @abstractmethod
    def make_position(self, secrets: int, paid: Collection[int]) -> Position:
        """One in which no weight has been divided."""

    @abstractmethod
    def make_guess(self, position: Position, number: int, gap: int) -> Guess:
        """The guess that asks the question with this number."""

    @abstractmethod
    def locate(self, guess: Guess) -> tuple[int, int]:
        """The number of its question, and its gap."""

    @abstractmethod
    def find_guess(self, position: Position, label: str) -> Guess:
        """The guess with this label, legal or not, or NotImplemented. A cut may be at any number."""

    @abstractmethod
    def list_ways(self, position: Position, test: str) -> list[Guess]:
        """The legal guesses that ask the test which a user has named. None for any other text."""

    @abstractmethod
    def explain_illegal(self, position: Position, guess: Guess) -> str | None: ...

    @abstractmethod
    def group_by_divisor(self, position: Position) -> dict[int, int]:
        """The candidates, by what the guesses so far have divided their weights by."""

    @abstractmethod
    def weigh_separate(self, position: Position) -> list[Exact]:
        """The weights of some candidates, each of which has one ending, and no two the same."""

    @abstractmethod
    def count_most_replies(self) -> int:
        """That any guess can get."""

    @abstractmethod
    def keeps_going(self, question: Question, secrets: int) -> bool:
        """Whether the game cannot end with these candidates while the question may be asked.

        If so, the same holds for every superset.
        """

    @abstractmethod
    def is_settled(self, secrets: int) -> bool:
        """Whether the game ends with these candidates.

        If it does, and no question is ever blocked, it ends with any subset of them too.
        """
