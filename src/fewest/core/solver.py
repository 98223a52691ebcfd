"""What every search offers, and what follows from that."""

from abc import ABC, abstractmethod
from bisect import insort
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from fewest.core.evident import Goal
from fewest.core.game import Guess, Position, Reply
from fewest.core.problem import Problem, one_fewer
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Value

Bounds: TypeAlias = tuple[Value, Value]  # the value is at least one, and a strategy meets the other
UNKNOWN: Bounds = 0, INFINITY
Search: TypeAlias = Callable[[Value], Value]  # `Solver.search`, given all but the limit


class Listing(NamedTuple):
    # Guesses in the search's order, and the least that each costs.
    floors: list[tuple[Guess, Value]]
    others: Value  # the least that any other guess costs, unless one of these stands for it


class OutOfReachError(TooLargeError):
    """A game is too large to search, but knows bounds and a construction that meets the upper."""

    def __init__(self, message: str, how: str, lower: int, upper: int | None, guess: Guess) -> None:
        super().__init__(message)
        self.remark = f"{message}: {how}"
        self.lower, self.upper, self.guess = lower, upper, guess


class Solver(ABC):
    """Values the problem's position and those after it. `left` is the guesses that remain."""

    problem: Problem
    unit_costs: bool = True
    beam_width: int = 0  # the guesses that it tries at a position, if not all

    @property
    @abstractmethod
    def nodes(self) -> int:
        """The positions examined so far."""

    @abstractmethod
    def search(self, position: Position, left: int | None, limit: Value) -> Value:
        """A result above `limit` is a lower bound, and INFINITY means that there is no strategy.

        Any other is what some strategy costs, and for the average it is the optimum.
        """

    @abstractmethod
    def choose(self, position: Position, left: int | None, limit: Value) -> Guess:
        """The first guess, in a fixed order, that keeps within a limit that can be kept."""

    @abstractmethod
    def claims(self, goals: list[Goal], write: Callable[[str], None]) -> None:
        """Writes the lines of a proof that each goal's position costs at least its value."""

    def moves(self, position: Position, left: int | None, limit: Value) -> Listing | None:
        """The guesses that may keep within the limit; None if they cannot be listed."""
        return None

    def learn(self, position: Position, left: int | None, news: Bounds = UNKNOWN) -> Bounds:
        """Adds to what it knows of a position, and returns it all."""
        return news

    def estimate(self, position: Position, left: int | None) -> Value:
        """A quick guess at the position's value, or INFINITY if it has none."""
        return INFINITY

    def below(self, value: Value) -> Value:
        """A limit that every smaller value meets; if it can tell, one that `value` does not."""
        return value

    def fingerprint(self) -> int:
        """Changes if the game's rules do."""
        return 0

    def memory(self, most: int) -> bytes:
        """The costliest things that it has learnt, `most` at most, for `restore` in another process."""
        return b""

    def restore(self, memory: bytes) -> None:  # noqa: B027
        """Adds to what it knows."""

    def restart_journal(self) -> None:  # noqa: B027
        pass

    def journal(self, most: int) -> bytes:
        """`memory`, of what it has learnt since the journal was restarted."""
        return b""

    def narrowed(self, beam_width: int) -> "Solver | None":
        """A quicker solver that tries so many guesses at a position. It proves no lower bound."""
        return None

    def value(self, position: Position, left: int | None, at_least: Value = 0) -> Value:
        """What best play costs. A worst case below `at_least` may be given as up to that."""
        return self._least(partial(self.search, position, left), at_least)

    def _least(self, search: Search, lower: Value = 0, at_most: Value = INFINITY) -> Value:
        if self.problem.average:
            return search(at_most)
        # Asking for too little fails fast, so whole guesses are counted up. Costs are bisected.
        upper = INFINITY if self.unit_costs else search(INFINITY)
        if upper == INFINITY and not self.unit_costs:
            return INFINITY
        while lower < upper:
            limit = lower if upper == INFINITY else Fraction(lower + upper) / 2
            found = search(limit)
            lower, upper = (lower, found) if found <= limit else (found, upper)
        return upper

    def value_after(self, position: Position, guess: Guess, left: int | None) -> Value:
        """What best play costs if it starts with `guess`."""
        if left == 0:
            return INFINITY
        problem = self.problem
        parts = problem.rules.parts(position, guess).values()
        rest: Value = 0
        for part in sorted(parts, key=problem.rules.count, reverse=True):
            if rest != INFINITY:
                rest = problem.combine([rest, self.value(part, one_fewer(left), at_least=rest)])
        return problem.charge(position, guess) + rest

    def search_after(
        self, position: Position, guess: Guess, left: int | None, limit: Value
    ) -> Value:
        """`search` among the strategies that start with `guess`."""
        if left == 0:
            return INFINITY
        problem, later = self.problem, one_fewer(left)
        charge = problem.charge(position, guess)
        parts = problem.rules.parts(position, guess).values()
        bounds: list[Value] = [0] * len(parts)
        ordered = sorted(parts, key=problem.rules.count, reverse=not problem.average)
        for exactly in (False, True) if problem.average else (True,):  # first, cheap bounds on all
            for index, part in enumerate(ordered):
                if (total := charge + problem.combine(bounds)) > limit or total == INFINITY:
                    return total
                others = total - bounds[index] if problem.average else charge
                bounds[index] = self.search(part, later, limit - others if exactly else 0)
        return charge + problem.combine(bounds)

    def keeps(self, position: Position, guess: Guess, left: int | None, limit: Value) -> bool:
        return self.search_after(position, guess, left, limit) <= limit

    def top(self, count: int) -> list[tuple[Guess, Value]]:
        """The best next guesses and their values, leaving out any that changes nothing."""
        rules, position, left = self.problem.rules, self.problem.position, self.problem.left
        best = self.best(position, left)
        ranked = [(best, self.optimum())]
        for guess in rules.guesses(position):
            bar = ranked[-1][1] if len(ranked) == count else INFINITY
            if bar == ranked[0][1]:
                break
            if guess == best or position in rules.parts(position, guess).values():
                continue
            if (bar == INFINITY or self.keeps(position, guess, left, bar)) and (
                value := self.value_after(position, guess, left)
            ) < bar:
                insort(ranked, (guess, value), key=itemgetter(1))
                del ranked[count:]
        return ranked

    def worst_replies(self, position: Position, guess: Guess, left: int | None) -> list[Reply]:
        """The replies after which the worst case is highest."""
        rules, later = self.problem.rules, one_fewer(left)
        worst = self.value_after(position, guess, left) - rules.cost(guess)
        slack = 1 if self.unit_costs else worst
        return [
            reply
            for reply, part in rules.parts(position, guess).items()
            if self.value(part, later, at_least=max(worst - slack, 0)) == worst
        ]

    def worth_perfecting(self, position: Position) -> bool:
        """Whether a strategy should play best here even if the worst case lies elsewhere."""
        return True

    def best(self, position: Position, left: int | None) -> Guess:
        return self.choose(position, left, self.value(position, left))

    def optimum(self, at_most: Value = INFINITY, search: Search | None = None) -> Value:
        """The problem's value. Knowing what some strategy costs shortens the search.

        `search` stands in for `from_the_start`, to have the work done elsewhere.
        """
        return self._least(search or self.from_the_start, at_most=at_most)

    def from_the_start(self, limit: Value) -> Value:
        """`search` on the problem itself, whose first guess may be given."""
        problem = self.problem
        return self.answer(problem.position, problem.left, problem.first, limit)

    def answer(
        self, position: Position, left: int | None, guess: tuple[Guess, ...], limit: Value
    ) -> Value:
        """`search_after` the guess if there is one, and otherwise `search`."""
        if guess:
            return self.search_after(position, guess[0], left, limit)
        return self.search(position, left, limit)
