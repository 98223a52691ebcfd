"""A strategy as a tree of labels. It holds no game, so it can be shown and saved on its own."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

import msgspec

from fewest.model.game import Position
from fewest.model.objective import LOSSES, OBJECTIVES, SIZE, WORST, Objective
from fewest.model.rules import Rules
from fewest.model.spec import Spec
from fewest.model.state import Cap, decode_cap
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


Moves: TypeAlias = tuple[tuple[str, str], ...]  # guesses and their replies
# Writes a strategy for a position past the cap: its nodes, as a Tree has them.
Sequel: TypeAlias = Callable[[Position], Sequence[Node]]


class Departure(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An exception to a rule: after these moves, make this guess."""

    moves: Moves
    guess: str


class Distilled(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    strategy: str  # the name of a greedy rule
    exceptions: tuple[Departure, ...]


def renumber(nodes: Iterable[Node], number: Callable[[int], int]) -> list[Node]:
    """Copies of the nodes, whose replies lead to other numbers."""
    return [
        msgspec.structs.replace(
            node, replies={reply: number(child) for reply, child in node.replies.items()}
        )
        for node in nodes
    ]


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
        self.weights: dict[Exact, Exact] = {}

    def add(self, spent: Exact, count: int, weight: Exact) -> None:
        self._counts[spent] += count
        self.weights[spent] = self.weights.get(spent, 0) + weight

    def build(self, has_average: bool) -> Tally:
        worst = make_exact(max(self._counts, default=0))
        histogram = {make_exact(spent): self._counts[spent] for spent in sorted(self._counts)}
        if not has_average:
            return Tally(worst, None, None, histogram)
        total = make_exact(sum(spent * weight for spent, weight in self.weights.items()))
        return Tally(worst, total, Fraction(total) / (sum(self.weights.values()) or 1), histogram)


@dataclass(frozen=True)
class Tree:
    """A guess for every position that play can reach. Equal positions share a node."""

    spec: Spec
    nodes: tuple[Node, ...] = field(repr=False)  # the first is the start
    # Whether each position's weight is the sum of its parts'. A file does not say.
    weights_add_up: bool | None = field(default=None, compare=False, repr=False)
    # Two ways to remember a strategy: it asks a fixed list, or it follows a rule with exceptions.
    fixed_guesses: tuple[str, ...] | None = None
    distilled: Distilled | None = None

    @property
    def value(self) -> Exact:
        """What the strategy achieves under its own objective."""
        return self.measure(OBJECTIVES[self.spec.objective], self.left)

    def measure(self, objective: Objective, left: Cap) -> Exact:
        """What it achieves under any objective."""
        if objective == WORST:
            return self.tally.worst
        if objective == SIZE:
            return self.steps
        if objective == LOSSES:
            return self.weigh_beyond(left)
        assert self.tally.total is not None
        return self.tally.total

    def cut(self, start: int) -> "Tree":
        """The part of it from one node on. It is good for its figures, but keeps the old Spec."""
        reached = {start}
        for index in range(start, len(self.nodes)):
            if index in reached:
                reached.update(self.nodes[index].replies.values())
        numbers = {index: number for number, index in enumerate(sorted(reached))}
        nodes = renumber(map(self.nodes.__getitem__, numbers), numbers.__getitem__)
        return Tree(self.spec, tuple(nodes), weights_add_up=True)

    @property
    def left(self) -> Cap:
        """The guesses that the cap leaves at the start."""
        return max(decode_cap(self.spec.max_guesses) - len(self.spec.moves), 0)

    @cached_property
    def steps(self) -> int:
        """The positions where a guess is made. One that is reached in two ways counts twice."""
        below = [0] * len(self.nodes)
        for index in watch_items(range(len(self.nodes) - 1, -1, -1), "counting the steps"):
            replies = self.nodes[index].replies
            if replies:
                below[index] = 1 + sum(map(below.__getitem__, replies.values()))
        return below[0]

    @property
    def depth(self) -> int:
        """The most guesses that a game takes."""
        return int(max(self._weights_by_depth))

    @property
    def chance(self) -> Fraction | None:
        """The share of the weight that is found within the cap, if that is not strict."""
        if OBJECTIVES[self.spec.objective].has_strict_cap:
            return None
        return 1 - Fraction(self.value) / (self.weight or 1)

    @property
    def weight(self) -> Exact:
        return make_exact(sum(self._weights_by_depth.values()))

    def weigh_beyond(self, guesses: Cap) -> Exact:
        """The weight of the secrets that take more than so many guesses."""
        by_depth = self._weights_by_depth
        return make_exact(sum(by_depth[depth] for depth in by_depth if depth > guesses))

    @cached_property
    def _weights_by_depth(self) -> dict[Exact, Exact]:
        return self._add_up(lambda node: 1).weights

    @cached_property
    def has_costs(self) -> bool:
        return any(node.cost != 1 for node in self.nodes)

    @cached_property
    def tally(self) -> Tally:
        return self._add_up(operator.attrgetter("cost")).build(self._has_average())

    def _add_up(self, get_cost: Callable[[Node], Exact]) -> TallyBuilder:
        builder = TallyBuilder()
        # For each node that is still to come, how many paths reach it having spent each amount.
        arrivals: dict[int, dict[Exact, int]] = {0: {0: 1}}
        for index, node in enumerate(watch_items(self.nodes, "adding up the strategy")):
            paths_by_spent = arrivals.pop(index, {})
            if node.guess is None:
                for spent, paths in paths_by_spent.items():
                    builder.add(spent, paths * node.count, paths * node.ending_weight)
                continue
            cost = get_cost(node)
            onward = {spent + cost: paths for spent, paths in paths_by_spent.items()}
            for child in node.replies.values():
                earlier = arrivals.get(child)
                arrivals[child] = Counter(earlier) + Counter(onward) if earlier else onward
        return builder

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
