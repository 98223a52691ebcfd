"""The top of a search, as far down as it has been split among workers.

A position splits into its guesses, and a guess into its parts. The tree holds only facts, the bounds
of each node. Limits are worked out afresh on the way down whenever a worker is free, so each question
has the best one known, and searches with different limits share the tree.
"""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from fewest.model.game import Guess
from fewest.model.problem import ANY_GUESS, State
from fewest.model.solver import Bounds, Solver
from fewest.util.numbers import INFINITY, Value

MAX_DEPTH = 100  # nodes


@dataclass(slots=True, eq=False, repr=False)
class WorkNode:
    """A state, or one guess there."""

    parent: "WorkNode | None"
    state: State
    guess: Guess  # or ANY_GUESS
    count: int
    lower: Value = 0
    upper: Value = INFINITY
    is_busy: bool = False
    timeouts: int = 0
    highest_limit: Value = 0
    children: "list[WorkNode] | None" = None
    # Of a state that is split: its guesses are listed for a limit, and the others cost this much.
    others: Value = 0
    # Of a guess that is split: what it adds itself, and what its parts were thought to cost.
    charge: Value = 0
    estimates: list[Value] = field(default_factory=list)

    @property
    def is_guess(self) -> bool:
        return self.guess is not ANY_GUESS

    def tighten(self, lower: Value, upper: Value) -> None:
        self.upper = min(self.upper, upper)
        self.lower = min(max(self.lower, lower), self.upper)  # a beam search's may cross


class OpenNode(NamedTuple):
    """A node to ask a worker about."""

    node: WorkNode
    limit: Value


class WorkTree:
    def __init__(self, solver: Solver) -> None:
        problem = solver.problem
        self.solver, self.problem, self.objective = solver, problem, problem.objective
        self.has_held_back = False  # some question, for want of daring
        if problem.has_first:
            count = problem.rules.count(problem.position)
            self.root = WorkNode(None, problem.state, problem.first, count)
        else:
            self.root = self._make_node(None, problem.state)

    def get_value(self, node: WorkNode, limit: Value) -> Value | None:
        """As `Solver.search` gives it, if that is known."""
        if node.lower > limit or node.lower == INFINITY:
            return node.lower
        is_known = node.upper <= (node.lower if self.objective.is_additive else limit)
        return node.upper if is_known and node.upper != INFINITY else None

    def list_open(self, node: WorkNode, limit: Value, daring: float) -> Iterator[OpenNode]:
        """In the order in which one thread would come to them.

        A guess that succeeds lowers the limit, and so makes the later ones far cheaper to refute. So
        at a daring of 1 a state offers one guess at a time. It takes less daring to go beyond that
        once some have failed.
        """
        if node.is_busy or self.get_value(node, limit) is not None:
            return
        node.highest_limit = max(node.highest_limit, limit)
        if not node.is_guess:
            limit = min(limit, node.upper)
        is_listed = node.is_guess or node.others > limit or node.others == INFINITY
        if node.timeouts and (node.children is None or not is_listed):
            self._split(node, limit)
            if self.get_value(node, limit) is not None:
                return
        if node.children is None:
            yield OpenNode(node, limit)
        elif node.is_guess:
            for part, part_limit in self._share_limit(node, node.children, limit).items():
                yield from self.list_open(part, part_limit, daring)
        else:
            yield from self._list_open_guesses(node.children, limit, daring)

    def record_answer(self, node: WorkNode, limit: Value, value: Value) -> None:
        """Follow it with `update` of the node's parent."""
        if value > limit or value == INFINITY:
            node.tighten(value, INFINITY)
        else:
            node.tighten(value if self.objective.is_additive else 0, value)

    def update(self, node: WorkNode | None) -> None:
        """Carries the children's bounds up, and tells the solver, which saves them and needs them later."""
        while node and node.children is not None:
            before = node.lower, node.upper
            if node.is_guess:
                node.tighten(*self._bound_guess(node, node.children))
            else:
                node.tighten(*self._bound_state(node, node.children))
            if before == (node.lower, node.upper):
                return
            if not node.is_guess:
                self.solver.learn(node.state, Bounds(node.lower, node.upper))
            if self.get_value(node, node.highest_limit) is not None:
                node.children = None
            node = node.parent

    def _bound_guess(self, node: WorkNode, parts: list[WorkNode]) -> Bounds:
        lower = node.charge + self.objective.combine(part.lower for part in parts)
        upper = node.charge + self.objective.combine(part.upper for part in parts)
        if self.objective.is_additive and lower < upper:
            return Bounds(lower)  # writing a strategy out takes the exact value of each part
        return Bounds(lower, upper)

    def _bound_state(self, node: WorkNode, guesses: list[WorkNode]) -> Bounds:
        """Writing a strategy out takes the first best guess, so a guess counts once it is that."""
        lowers = [guess.lower for guess in guesses]
        lower, best = min([node.others, *lowers]), _find_first_best(guesses)
        if best and min(lowers[: guesses.index(best)], default=INFINITY) > best.upper:
            return Bounds(lower, best.upper)
        return Bounds(lower)

    def _list_open_guesses(
        self, guesses: list[WorkNode], limit: Value, daring: float
    ) -> Iterator[OpenNode]:
        best = _find_first_best(guesses)
        if best and best.upper <= limit:
            limit = best.upper
        else:
            best = None
        failed = ahead = 0  # of the guesses so far; those ahead may yet succeed
        for guess in guesses:
            if guess is best:
                if not self.objective.is_additive:
                    return
                limit = self.solver.below(limit)
            elif guess.lower > limit:
                failed += 1
            else:
                risk = 1 + ahead / (1 + failed**2)
                if risk > daring:
                    self.has_held_back = True
                    return
                yield from self.list_open(guess, limit, daring / risk)
                ahead += 1

    def _share_limit(
        self, node: WorkNode, parts: list[WorkNode], limit: Value
    ) -> dict[WorkNode, Value]:
        if not self.objective.is_additive or limit == INFINITY:
            return dict.fromkeys(reversed(parts), limit - node.charge)
        # The last steps up to a part's value cost the most. So the parts' limits add up to the
        # guess's, and each lies its share of the difference from the part's estimate. What one part
        # cannot give, or gives on top, changes the shares of the others.
        pairs = zip(parts, node.estimates, strict=True)
        asked = {part: estimate for part, estimate in pairs if part.lower < part.upper}
        while True:
            difference = limit - node.charge - sum(asked.get(part, part.lower) for part in parts)
            shares = {part: math.isqrt(part.count**3) + 1 for part in asked}
            unit = Fraction(difference) / sum(shares.values())
            limits = {part: estimate + unit * shares[part] for part, estimate in asked.items()}
            if self.solver.below(1) == 0:  # whole values, which are far quicker to compare
                limits = {part: math.floor(each) for part, each in limits.items()}
            if all(part.lower <= limits[part] for part in asked):
                return limits
            asked = {part: asked[part] for part in asked if part.lower <= limits[part]}

    def _split(self, node: WorkNode, limit: Value) -> None:
        if node.is_guess:
            self._split_guess(node)
        else:
            self._split_state(node, limit)
        self.update(node)

    def _split_guess(self, node: WorkNode) -> None:
        state, children = node.state, []
        node.charge = self.problem.forfeit(state.position)
        if state.left != 0:
            node.charge = self.problem.charge(state.position, node.guess)
            parts = self.problem.rules.parts(state.position, node.guess).values()
            children = [self._make_node(node, state.after(part)) for part in parts]
        children.sort(key=lambda part: part.count)
        node.estimates = self._estimate(children) if self.objective.is_additive else []
        node.children = children  # last, since the turn may end during the estimates

    def _split_state(self, node: WorkNode, limit: Value) -> None:
        guesses = None if _is_too_deep(node) else self.solver.list_guesses(node.state, limit)
        if guesses is None:
            node.children = None
            return
        earlier = {child.guess: child for child in node.children or ()}
        node.others = guesses.others
        node.children = [
            earlier.get(guess) or WorkNode(node, node.state, guess, node.count, lower)
            for guess, lower in guesses.lower_bounds
        ]

    def _estimate(self, parts: list[WorkNode]) -> list[Value]:
        estimates = [self.solver.estimate(part.state) for part in parts]
        return [part.lower for part in parts] if INFINITY in estimates else estimates

    def _make_node(self, parent: WorkNode | None, state: State) -> WorkNode:
        count, known = self.problem.rules.count(state.position), self.solver.learn(state)
        return WorkNode(parent, state, ANY_GUESS, count, min(known), known.upper)


def _is_too_deep(node: WorkNode) -> bool:
    """A line of play that comes round again could be split for ever."""
    above, depth = node.parent, 0
    while above:
        if not above.is_guess and above.state.position == node.state.position:
            return True
        above, depth = above.parent, depth + 1
    return depth > MAX_DEPTH


def _find_first_best(guesses: list[WorkNode]) -> WorkNode | None:
    best = min(guesses, key=operator.attrgetter("upper"), default=None)
    return best if best and best.upper != INFINITY else None
