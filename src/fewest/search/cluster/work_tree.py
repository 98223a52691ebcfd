"""The top of a search, as far down as it has been split among workers.

A position splits into its guesses, and a guess into its parts. The tree holds only facts, the bounds
of each node. Limits are worked out afresh on the way down whenever a worker is free, so each question
has the best one known, and searches with different limits share the tree.
"""

import heapq
import itertools
import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from fewest.model.game import Guess
from fewest.model.problem import ANY_GUESS, State
from fewest.model.solver import Bounds, GuessList, Solver
from fewest.search.cluster.worker import Split, list_parts
from fewest.util.numbers import INFINITY, Value

MAX_DEPTH = 100  # nodes
RISK_FROM_PART = 0.2  # that an open part of a worst case adds to each later one, as it may fail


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
    due_split: Split | None = None  # once it has run out of time
    failed_splits: int = 0
    highest_limit: Value = 0
    children: "list[WorkNode] | None" = None
    # Of a state that is split: its guesses are listed for a limit, and the others cost this much.
    others: Value = INFINITY
    # Of a guess that is split: what it adds itself, and what its parts were thought to cost.
    charge: Value = 0
    estimates: tuple[Value, ...] = ()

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
    risk: float = 1.0  # roughly, the work on it for each unit of work that will turn out needed


class WorkTree:
    def __init__(self, solver: Solver, first: Guess = ANY_GUESS) -> None:
        problem = solver.problem
        self.solver, self.problem, self.objective = solver, problem, problem.objective
        if first is not ANY_GUESS:
            count = problem.rules.count(problem.position)
            self.root = WorkNode(None, problem.state, first, count)
        else:
            self.root = self._make_node(None, problem.state)

    def get_value(self, node: WorkNode, limit: Value) -> Value | None:
        """As `Solver.search` gives it, if that is known."""
        if node.lower > limit or node.lower == INFINITY:
            return node.lower
        is_known = node.upper <= (node.lower if self.objective.is_additive else limit)
        return node.upper if is_known and node.upper != INFINITY else None

    def list_open(self, limit: Value) -> Iterator[OpenNode]:
        """The least risky first, and otherwise in the order in which one thread would come to them."""
        heap: list[tuple[float, int, OpenNode, Iterator[OpenNode]]] = []
        ties = itertools.count(0, -1)

        def push_next(siblings: Iterator[OpenNode]) -> None:
            if each := next(siblings, None):
                heapq.heappush(heap, (each.risk, next(ties), each, siblings))

        push_next(iter([OpenNode(self.root, limit)]))
        while heap:
            _, _, each, siblings = heapq.heappop(heap)
            push_next(siblings)
            node, limit, risk = each
            if not self._make_ready(node, limit):
                continue
            if not node.is_guess:
                limit = min(limit, node.upper)
            if node.children is None:
                yield OpenNode(node, limit, risk)
            elif node.is_guess:
                push_next(self._list_open_parts(node, node.children, limit, risk))
            else:
                push_next(self._list_open_guesses(node.children, limit, risk))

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
        self, guesses: list[WorkNode], limit: Value, risk: float
    ) -> Iterator[OpenNode]:
        """A guess that succeeds lowers the limit, and so makes the later ones far cheaper to refute.

        So each open guess adds to the risk of those after it, but less so once some have failed.
        """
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
                if not guess.is_busy:
                    yield OpenNode(guess, limit, risk * (1 + ahead / (1 + failed**2)))
                ahead += 1

    def _list_open_parts(
        self, node: WorkNode, parts: list[WorkNode], limit: Value, risk: float
    ) -> Iterator[OpenNode]:
        limits = self._share_limit(node, parts, limit)
        still_open = [part for part in limits if self.get_value(part, limits[part]) is None]
        step = 0 if self.objective.is_additive else RISK_FROM_PART  # a sum needs all its parts
        for ahead, part in enumerate(still_open):
            yield OpenNode(part, limits[part], risk * (1 + step * ahead))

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
            shares = {part: part.count**2 + 1 for part in asked}
            unit = Fraction(difference) / sum(shares.values())
            limits = {part: estimate + unit * shares[part] for part, estimate in asked.items()}
            if self.solver.below(1) == 0:  # whole values, which are far quicker to compare
                limits = {part: math.floor(each) for part, each in limits.items()}
            if all(part.lower <= limits[part] for part in asked):
                return limits
            asked = {part: asked[part] for part in asked if part.lower <= limits[part]}

    def _make_ready(self, node: WorkNode, limit: Value) -> bool:
        """Splits the node if that is due. Returns whether it is still open, and not being searched."""
        if node.is_busy or self.get_value(node, limit) is not None:
            return False
        node.highest_limit = max(node.highest_limit, limit)
        if node.due_split is not None:
            if node.is_guess:
                self._split_guess(node, node.due_split.estimates)
            else:
                self._split_state(node, limit, node.due_split.guesses)
            node.due_split = None
        lacks_guesses = node.others != INFINITY and node.others <= min(limit, node.upper)
        if node.children is not None and lacks_guesses:  # they were listed for a lower limit
            self._split_state(node, limit, None)
        return self.get_value(node, limit) is None

    def _split_guess(self, node: WorkNode, estimates: tuple[Value, ...]) -> None:
        problem, state = self.problem, node.state
        node.charge = problem.forfeit(state.position)
        if state.left != 0:
            node.charge = problem.charge(state.position, node.guess)
        parts = [self._make_node(node, part) for part in list_parts(problem, state, node.guess)]
        has_estimates = len(estimates) == len(parts) and INFINITY not in estimates
        node.estimates = estimates if has_estimates else tuple(part.lower for part in parts)
        node.children = parts
        self.update(node)

    def _split_state(self, node: WorkNode, limit: Value, guesses: GuessList | None) -> None:
        if _is_too_deep(node):
            guesses = None
        elif guesses is None:
            guesses = self.solver.list_guesses(node.state, min(limit, node.upper))
        if guesses is None:
            node.children = None
            node.failed_splits += 1
            return
        earlier = {child.guess: child for child in node.children or ()}
        node.others = guesses.others
        node.children = [
            earlier.get(guess) or WorkNode(node, node.state, guess, node.count, lower)
            for guess, lower in guesses.lower_bounds
        ]
        self.update(node)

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
