"""What a solver may offer beyond search, choose and prove."""

from abc import abstractmethod
from typing import NamedTuple

from fewest.model.game import Guess
from fewest.model.solver import Solver
from fewest.model.state import State
from fewest.util.numbers import INFINITY, Value


class Bounds(NamedTuple):
    lower: Value = 0
    upper: Value = INFINITY  # some strategy meets it


UNKNOWN = Bounds()


class GuessList(NamedTuple):
    """The guesses at a position that may keep within some limit."""

    lower_bounds: list[tuple[Guess, Value]]  # in the search's order
    others: Value  # the least that any other guess costs, unless one of these stands for it


class Resumable(Solver):
    """Its cache can be taken to another process. Checkpoints need that."""

    @abstractmethod
    def fingerprint(self) -> int:
        """Changes with the game's rules, as far as the solver can see them all."""

    @abstractmethod
    def dump(self, max_records: int) -> bytes:
        """The cache's records, those that cost most to find first."""

    @abstractmethod
    def load(self, dumped: bytes) -> None:
        """Adds dumped records to the cache."""

    @abstractmethod
    def start_journal(self) -> None:
        """From now on, notes which records change."""

    @abstractmethod
    def dump_changes(self, max_records: int) -> bytes:
        """As `dump`, of the records that have changed since `start_journal`."""


class Divisible(Resumable):
    """Its search can be cut into turns and tasks. Time limits and clusters need that."""

    beam_width = 0  # the guesses that it tries at a position; 0 for all

    @abstractmethod
    def with_beam(self, width: int) -> "Divisible":
        """A quicker solver, which finds strategies but proves no lower bound."""

    @abstractmethod
    def list_guesses(self, state: State, limit: Value) -> GuessList | None:
        """None if they are too many to list."""

    @abstractmethod
    def learn(self, state: State, bounds: Bounds = UNKNOWN) -> Bounds:
        """Adds to what it knows of a state, and returns all of that."""

    def estimate(self, state: State) -> Value:
        """A quick guess at the state's value, or INFINITY if it has none."""
        return INFINITY

    def below(self, value: Value) -> Value:
        """A limit that every smaller value meets. If it can tell, one that `value` does not."""
        return value


class RanksGuesses(Solver):
    """It can rank guesses faster than by valuing each in turn."""

    @abstractmethod
    def rank_guesses(
        self, state: State, least: Value, count: int, limit: Value = INFINITY
    ) -> list[tuple[Guess, Value]]:
        """The best guesses within the limit, with their values. None is known to be below `least`."""

    @abstractmethod
    def rank_orbits(
        self, state: State, least: Value, count: int
    ) -> list[tuple[list[Guess], Value]]:
        """As `rank_guesses`, but a guess and its mirror images take one place together."""
