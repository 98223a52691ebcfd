"""What the leads on one path have said about the tests that may be asked again."""

from dataclasses import dataclass

from fewest.games.table.measurements import ANYTHING, End, Span
from fewest.games.table.questions import Column, Cut, Grouping
from fewest.games.table.states import YES
from fewest.model.game import Guess


@dataclass(frozen=True)
class Findings:
    cuts: frozenset[tuple[str, End, bool]] = (
        frozenset()
    )  # a test, a number, and if it was within that
    groups: frozenset[tuple[str, tuple[str, ...], bool]] = frozenset()

    def after(self, guess: Guess, reply: str) -> "Findings":
        if isinstance(guess, Cut):
            return Findings(self.cuts | {(guess.test, guess.end, reply == YES)}, self.groups)
        if isinstance(guess, Grouping):
            return Findings(self.cuts, self.groups | {(guess.test, guess.states, reply == YES)})
        return self

    def list_states(self, column: Column) -> list[str]:
        """Those that the specimen may still have."""
        said = [(states, is_in) for test, states, is_in in self.groups if test == column.test]
        return [
            state
            for state in column.fitting
            if all((state in states) == is_in for states, is_in in said)
        ]

    def find_span(self, column: Column) -> Span:
        """The specimen's number lies above the one end, and reaches no further than the other."""
        said = [(end, is_within) for test, end, is_within in self.cuts if test == column.test]
        return Span(
            max((end for end, is_within in said if not is_within), default=ANYTHING.low),
            min((end for end, is_within in said if is_within), default=ANYTHING.high),
        )
