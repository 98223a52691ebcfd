"""Shares the time out among the kinds of work. Work that is paying off gets most of it."""

from collections.abc import Iterable

from fewest.util.numbers import INFINITY, Value

# The kinds, under the names that checkpoints know them by.
COUNT = "count"  # a lower bound that needs no solver
PLAN = "plan"  # a strategy that needs no solver
OPEN = "open"  # making the solver, which is never shared out
EXACT = "exact"
BEAM = "narrow"
REFUTE = "lower"
SHARES_WITH_DEADLINE = {EXACT: 0.74, BEAM: 0.16, REFUTE: 0.10, PLAN: 0.16, COUNT: 1.0}
SHARES_WITHOUT_DEADLINE = {EXACT: 0.92, BEAM: 0.05, REFUTE: 0.03, PLAN: 0.05, COUNT: 1.0}
KINDS = (*SHARES_WITH_DEADLINE, OPEN)
RECENT = 2 / 3  # of a kind's time, over which its gain is measured
BOOST = 60  # times its share, for work that is paying off

SHORTEST_TURN = 0.15  # seconds
LONGEST_TURN = 20.0


class Schedule:
    def __init__(self) -> None:
        self.has_deadline = False
        self.charged = dict.fromkeys(KINDS, 0.0)  # seconds; a checkpoint has them
        self.spent = dict.fromkeys(KINDS, 0.0)  # seconds, in this run
        self._shortest_turn = SHORTEST_TURN
        self._values: dict[str, list[tuple[float, Value]]] = {kind: [] for kind in self.spent}

    def choose(self, kinds: Iterable[str]) -> str:
        """The kind that has had least of its share."""
        shares = SHARES_WITH_DEADLINE if self.has_deadline else SHARES_WITHOUT_DEADLINE
        return min(kinds, key=lambda kind: self.charged[kind] / shares[kind])

    def measure_turn(self) -> float:
        """Turns grow with the search, so that starting again costs ever less of it."""
        seconds = max(sum(self.charged.values()), sum(self.spent.values()))
        return max(min(seconds / 8, LONGEST_TURN), self._shortest_turn)

    def note_overrun(self, seconds: float) -> None:
        """A turn that cannot stop on time is on a table so large that starting again is slow."""
        self._shortest_turn = max(self._shortest_turn, min(seconds * 10, LONGEST_TURN))

    def charge(self, kind: str, seconds: float, *, is_paying: bool = False) -> None:
        self.spent[kind] += seconds
        self.charged[kind] += (seconds / BOOST if is_paying else seconds) + 0.001

    def measure_gain(self, kind: str, value: Value) -> Value:
        """Notes the bound that this kind of work has reached, and says how far that has moved lately."""
        history, spent = self._values[kind], self.spent[kind]
        history.append((spent, value))
        earlier = [each for seconds, each in history if seconds <= spent * (1 - RECENT)]
        if not earlier:
            return INFINITY
        return 0 if earlier[-1] == value else max(value, earlier[-1]) - min(value, earlier[-1])
