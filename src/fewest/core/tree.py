"""A strategy as a tree of labels. It holds no game, so it can be shown and saved on its own."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import msgspec

from fewest.core.game import Position
from fewest.core.objective import OBJECTIVES
from fewest.core.rules import Rules
from fewest.core.spec import Spec
from fewest.util.deadline import watch_items
from fewest.util.numbers import Exact, make_exact


class Node(msgspec.Struct, frozen=True, gc=False):
    """A position. It has a guess and where each reply leads, or else the game's answer."""

    count: int  # of candidates
    guess: str | None = None
    replies: dict[str, int] = {}  # to the numbers of later nodes
    cost: Exact = 1  # of the guess
    answer: str | None = None
    won: bool = False  # the last guess was the answer
    weight: Exact | None = None  # of an answer's candidates, if it is not their count

    @property
    def ending_weight(self) -> Exact:
        return self.count if self.weight is None else self.weight


def make_ending(rules: Rules, position: Position) -> Node:
    count, weight = rules.count(position), rules.weight(position)
    return Node(
        count,
        answer=rules.answer(position),
        won=rules.is_won(position),
        weight=None if weight == count else weight,
    )


@dataclass(frozen=True)
class Tally:
    """How games went. `total` weighs each secret's guesses, or cost; `histogram` counts secrets."""

    worst: Exact
    total: Exact | None  # None, like `average`, if a position's parts do not add up to it
    average: Fraction | None
    histogram: dict[Exact, int]


class TallyBuilder:
    def __init__(self) -> None:
        self._counts: Counter[Exact] = Counter()  # both by what a game spent
        self._weights: dict[Exact, Exact] = {}

    def add(self, spent: Exact, count: int, weight: Exact) -> None:
        self._counts[spent] += count
        self._weights[spent] = self._weights.get(spent, 0) + weight

    def build(self, has_average: bool) -> Tally:
        worst = make_exact(max(self._counts, default=0))
        histogram = {make_exact(spent): self._counts[spent] for spent in sorted(self._counts)}
        if not has_average:
            return Tally(worst, None, None, histogram)
        total = make_exact(sum(spent * weight for spent, weight in self._weights.items()))
        return Tally(worst, total, Fraction(total) / (sum(self._weights.values()) or 1), histogram)


@dataclass(frozen=True)
class Tree:
    """A guess for every position that play can reach. Equal positions share a node."""

    spec: Spec
    nodes: tuple[Node, ...] = field(repr=False)  # the first is the start
    # Whether each position's weight is the sum of its parts'. A file does not say.
    weights_add_up: bool | None = field(default=None, compare=False, repr=False)

    @property
    def value(self) -> Exact:
        """What the strategy achieves under its own objective."""
        if not OBJECTIVES[self.spec.objective].is_additive:
            return self.tally.worst
        assert self.tally.total is not None
        return self.tally.total

    @cached_property
    def has_costs(self) -> bool:
        return any(node.cost != 1 for node in self.nodes)

    @cached_property
    def tally(self) -> Tally:
        builder = TallyBuilder()
        # For each node that is still to come, how many paths reach it having spent each amount.
        arrivals: dict[int, dict[Exact, int]] = {0: {0: 1}}
        for index, node in enumerate(watch_items(self.nodes, "adding up the strategy")):
            paths_by_spent = arrivals.pop(index, {})
            if node.guess is None:
                for spent, paths in paths_by_spent.items():
                    builder.add(spent, paths * node.count, paths * node.ending_weight)
                continue
            onward = {spent + node.cost: paths for spent, paths in paths_by_spent.items()}
            for child in node.replies.values():
                earlier = arrivals.get(child)
                arrivals[child] = Counter(earlier) + Counter(onward) if earlier else onward
        return builder.build(self._has_average())

    def _has_average(self) -> bool:
        """A file has only the endings' weights, so for a user's game the counts must tell."""
        if self.weights_add_up is not None:
            return self.weights_add_up
        if OBJECTIVES[self.spec.objective].is_weighted or self.spec.game.class_name is None:
            return True
        return all(
            sum(self.nodes[child].count for child in node.replies.values()) == node.count
            for node in self.nodes
            if node.replies
        )
