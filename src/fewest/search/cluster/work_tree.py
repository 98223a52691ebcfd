"""The top of a search, as far down as it has been split among workers.

A position splits into its guesses, and a guess into its parts. The tree holds only facts, the bounds
of each node. Limits are worked out afresh on the way down whenever a worker is free, so each question
has the best one known, and searches with different limits share the tree.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from operator import attrgetter
from typing import TypeAlias

from fewest.core.game import Guess, Position
from fewest.core.problem import one_fewer
from fewest.core.solver import Solver
from fewest.util.numbers import INFINITY, Value

DEEPEST = 100  # nodes


@dataclass(slots=True, eq=False, repr=False)
class WorkNode:
    """A position, or one guess there."""

    parent: "WorkNode | None"
    position: Position
    left: int | None
    guess: tuple[Guess, ...]
    count: int
    lower: Value = 0
    upper: Value = INFINITY
    busy: bool = False
    timeouts: int = 0
    highest_limit: Value = 0
    children: "list[WorkNode] | None" = None
    # Of a position that is split: its guesses are listed for a limit, and the others cost this much.
    others: Value = 0
    # Of a guess that is split: what it adds itself, and what its parts were thought to cost.
    charge: Value = 0
    bases: list[Value] = field(default_factory=list)


Open: TypeAlias = Iterator[tuple[WorkNode, Value]]  # nodes to ask a worker about, with their limits


class WorkTree:
    def __init__(self, solver: Solver) -> None:
        self.solver, self.problem = solver, (problem := solver.problem)
        if problem.first:
            count = problem.rules.count(problem.position)
            self.root = WorkNode(None, problem.position, problem.left, problem.first, count)
        else:
            self.root = self._position(None, problem.position, problem.left)

    def value(self, node: WorkNode, limit: Value) -> Value | None:
        """As `Solver.search` gives it, if that is known."""
        if node.lower > limit or node.lower == INFINITY:
            return node.lower
        known = node.upper <= (node.lower if self.problem.average else limit)
        return node.upper if known and node.upper != INFINITY else None

    def open(self, node: WorkNode, limit: Value) -> Open:
        """In the order in which one thread would come to them."""
        if node.busy or self.value(node, limit) is not None:
            return
        node.highest_limit = max(node.highest_limit, limit)
        limit = limit if node.guess else min(limit, node.upper)
        listed = node.guess or node.others > limit or node.others == INFINITY
        if node.timeouts and (node.children is None or not listed):
            self._split(node, limit)
            if self.value(node, limit) is not None:
                return
        if node.children is None:
            yield node, limit
        elif not node.guess:
            yield from self._open_guesses(node.children, limit)
        else:
            for part, allowed in self._allowances(node, node.children, limit):
                yield from self.open(part, allowed)

    def answer(self, node: WorkNode, limit: Value, value: Value) -> None:
        """Follow it with `update` of the node's parent."""
        if value > limit or value == INFINITY:
            self._tighten(node, value, INFINITY)
        else:
            self._tighten(node, value if self.problem.average else 0, value)

    def update(self, node: WorkNode | None) -> None:
        """Carries the children's bounds up, and tells the solver, which saves them and needs them later."""
        while node and (children := node.children) is not None:
            before = node.lower, node.upper
            if node.guess:
                self._tighten(node, *self._bounds_of_guess(node, children))
            else:
                self._tighten(node, *self._bounds_of_position(node, children))
            if before == (node.lower, node.upper):
                return
            if not node.guess:
                self.solver.learn(node.position, node.left, (node.lower, node.upper))
            if self.value(node, node.highest_limit) is not None:
                node.children = None
            node = node.parent

    def _bounds_of_guess(self, node: WorkNode, parts: list[WorkNode]) -> tuple[Value, Value]:
        lower = node.charge + self.problem.combine(part.lower for part in parts)
        upper = node.charge + self.problem.combine(part.upper for part in parts)
        # Writing a strategy out takes the exact value of each part.
        return lower, INFINITY if self.problem.average and lower < upper else upper

    def _bounds_of_position(self, node: WorkNode, guesses: list[WorkNode]) -> tuple[Value, Value]:
        """Writing a strategy out takes the first best guess, so a guess counts once it is that."""
        lowers, best = [guess.lower for guess in guesses], _first_best(guesses)
        counts = best and min(lowers[: guesses.index(best)], default=INFINITY) > best.upper
        return min([node.others, *lowers]), best.upper if best and counts else INFINITY

    def _open_guesses(self, guesses: list[WorkNode], limit: Value) -> Open:
        best = _first_best(guesses)
        if best and best.upper <= limit:
            limit = best.upper
        else:
            best = None
        for guess in guesses:
            if guess is best:
                if not self.problem.average:
                    return
                limit = self.solver.below(limit)
            elif guess.lower <= limit:
                yield from self.open(guess, limit)

    def _allowances(self, node: WorkNode, parts: list[WorkNode], limit: Value) -> Open:
        if not self.problem.average or limit == INFINITY:
            return ((part, limit - node.charge) for part in reversed(parts))
        # The last steps up to a part's value cost the most. So the parts' limits add up to the
        # guess's, and each lies its share of the difference from the part's estimate. What one part
        # cannot give, or gives on top, changes the shares of the others.
        pairs = zip(parts, node.bases, strict=True)
        asked = {part: base for part, base in pairs if part.lower < part.upper}
        while True:
            rise = limit - node.charge - sum(asked.get(part, part.lower) for part in parts)
            shares = {part: math.isqrt(part.count**3) + 1 for part in asked}
            unit = Fraction(rise) / sum(shares.values())
            limits = {part: base + unit * shares[part] for part, base in asked.items()}
            if all(part.lower <= limits[part] for part in asked):
                return iter(limits.items())
            asked = {part: base for part, base in asked.items() if part.lower <= limits[part]}

    def _split(self, node: WorkNode, limit: Value) -> None:
        problem, position, left = self.problem, node.position, node.left
        if node.guess:
            parts = problem.rules.parts(position, node.guess[0]).values() if left != 0 else ()
            node.charge = problem.charge(position, node.guess[0]) if left != 0 else INFINITY
            children = [self._position(node, part, one_fewer(left)) for part in parts]
            children.sort(key=lambda part: part.count)
            node.bases = self._estimates(children) if problem.average else []
            node.children = children  # last, since the turn may end during the estimates
        elif not self._too_deep(node) and (listing := self.solver.moves(position, left, limit)):
            earlier = {guess.guess: guess for guess in node.children or ()}
            node.others, node.children = listing.others, [
                earlier.get((guess,)) or WorkNode(node, position, left, (guess,), node.count, floor)
                for guess, floor in listing.floors
            ]  # fmt: skip
        else:
            node.children = None
        self.update(node)

    def _estimates(self, parts: list[WorkNode]) -> list[Value]:
        estimates = [self.solver.estimate(part.position, part.left) for part in parts]
        return [part.lower for part in parts] if INFINITY in estimates else estimates

    def _position(self, parent: WorkNode | None, position: Position, left: int | None) -> WorkNode:
        count, known = self.problem.rules.count(position), self.solver.learn(position, left)
        return WorkNode(parent, position, left, (), count, min(known), known[1])

    @staticmethod
    def _too_deep(node: WorkNode) -> bool:
        """A line that comes round again could be split for ever."""
        above, depth = node.parent, 0
        while above and (above.guess or above.position != node.position):
            above, depth = above.parent, depth + 1
        return above is not None or depth > DEEPEST

    @staticmethod
    def _tighten(node: WorkNode, lower: Value, upper: Value) -> None:
        node.upper = min(node.upper, upper)
        node.lower = min(max(node.lower, lower), node.upper)  # a narrow search's may cross


def _first_best(guesses: list[WorkNode]) -> WorkNode | None:
    best = min(guesses, key=attrgetter("upper"), default=None)
    return best if best and best.upper != INFINITY else None
