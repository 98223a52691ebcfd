"""A solved strategy. It holds labels, not the game, so it can be shown and saved on its own."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any

from fewest.core.game import Game, Position
from fewest.core.rules import Rules, make_label, parse_label
from fewest.util.errors import unknown_name_error
from fewest.util.numbers import Exact, make_exact


@dataclass(frozen=True)
class Spec:
    """A problem in words: what a file says that it is about."""

    game: dict[str, Any]
    objective: str
    rule: str
    max_guesses: int | None
    first: str | None
    moves: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Node:
    """A position. It has a guess and where each reply leads, or else the game's answer."""

    count: int  # of candidates
    guess: str | None = None
    replies: dict[str, int] = field(default_factory=dict)  # to later nodes
    cost: Exact = 1  # of the guess
    answer: str | None = None
    won: bool = False  # the last guess was the answer
    weight: Exact | None = None  # of an answer's candidates, if it is not their count

    @staticmethod
    def ending(rules: Rules, position: Position) -> Node:
        count, weight = rules.count(position), rules.weight(position)
        return Node(
            count,
            answer=rules.answer(position),
            won=rules.wins(position),
            weight=None if weight == count else weight,
        )


@dataclass(frozen=True)
class Tally:
    """How games went. `total` weighs each secret's guesses, or cost; `histogram` counts secrets."""

    worst: Exact
    total: Exact | None  # None if the game has no average
    average: Fraction | None
    histogram: dict[Exact, int]

    @staticmethod
    def of(counts: Counter[Exact], weights: dict[Exact, Exact], has_average: bool) -> Tally:
        total = make_exact(sum(spent * weight for spent, weight in weights.items()))
        return Tally(
            worst=make_exact(max(counts, default=0)),
            total=total if has_average else None,
            average=Fraction(total) / (sum(weights.values()) or 1) if has_average else None,
            histogram={make_exact(spent): counts[spent] for spent in sorted(counts)},
        )


@dataclass(frozen=True)
class Strategy:
    """A guess for every position that play can reach. Equal positions share a node."""

    _spec: Spec
    _nodes: tuple[Node, ...] = field(repr=False)  # the first is the start
    _game: Game | None = field(default=None, compare=False, repr=False)
    _weights_add_up: bool | None = field(default=None, compare=False, repr=False)

    @property
    def first(self) -> str | None:
        """The first guess, or None if the game needs none."""
        return self._nodes[0].guess

    def guess(self, *replies: object) -> str | None:
        """The guess to make after these replies, or None if the game has ended."""
        node = self._nodes[0]
        for reply in replies:
            label = str(reply)
            if label not in node.replies and (game := self._game):
                label = make_label(reply, game.reply_label)
                if (value := parse_label(game.parse_reply, label, "reply")) is not NotImplemented:
                    label = game.reply_label(value)
            if label not in node.replies:
                raise unknown_name_error("reply", reply, node.replies)
            node = self._nodes[node.replies[label]]
        return node.guess

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the strategy as JSON, whole or not at all."""
        from fewest.files.strategy import save

        save(self, path)

    def __str__(self) -> str:
        from fewest.render.text import tree

        return "\n".join(tree(self))

    def _repr_html_(self) -> str:
        from fewest.render.html import framed

        return framed(self)

    @cached_property
    def _tally(self) -> Tally:
        counts: Counter[Exact] = Counter()
        weights: dict[Exact, Exact] = {}
        ways: list[dict[Exact, int]] = [{} for _ in self._nodes]  # to each, by what they cost
        ways[0][0] = 1
        for node, arrivals in zip(self._nodes, ways, strict=True):
            for spent, paths in arrivals.items():
                after = spent + node.cost
                for child in node.replies.values():
                    ways[child][after] = ways[child].get(after, 0) + paths
                if node.guess is None:
                    counts[spent] += paths * node.count
                    weight = node.count if node.weight is None else node.weight
                    weights[spent] = weights.get(spent, 0) + paths * weight
            arrivals.clear()
        return Tally.of(counts, weights, self._has_average())

    def _has_average(self) -> bool:
        """A file has no weights but the endings', so there the counts must tell."""
        if self._weights_add_up is not None:
            return self._weights_add_up
        if self._spec.objective == "average" or "class" not in self._spec.game:
            return True
        return all(
            sum(self._nodes[child].count for child in node.replies.values()) == node.count
            for node in self._nodes
            if node.replies
        )

    @property
    def _value(self) -> Exact:
        if self._spec.objective == "worst":
            return self._tally.worst
        assert self._tally.total is not None
        return self._tally.total
