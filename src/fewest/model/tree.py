"""A strategy as a tree of labels. It holds no game, so it can be shown and saved on its own."""

import operator
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import TypeAlias

import msgspec

from fewest.model.game import Guess, Position, Reply
from fewest.model.notation import index_by_label
from fewest.model.objective import AVERAGE, OBJECTIVES, SIZE, WORST, Objective
from fewest.model.problem import NO_CAP, Cap, Problem, Spec, State, decode_cap, make_spec
from fewest.model.rules import Rules
from fewest.model.table_rules import TableRules
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, Value, make_exact
from fewest.util.recursion import Recursion, run_recursion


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


class Departure(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An exception to a rule: after these moves, make this guess."""

    moves: Moves
    guess: str


class Distilled(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    strategy: str  # the name of a greedy rule
    exceptions: tuple[Departure, ...]


class Relabelling(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A symmetry, by the labels that it moves. Where the secret is guessed, answers are guesses."""

    guesses: dict[str, str]
    answers: dict[str, str] = {}


class Ticket(msgspec.Struct, frozen=True):
    chance: Exact
    nodes: tuple[Node, ...]


class Lottery(msgspec.Struct, frozen=True):
    """Draw a ticket, and relabel it by a random member of the group that the symmetries make."""

    tickets: tuple[Ticket, ...]  # the likeliest first
    symmetries: tuple[Relabelling, ...]
    value: Exact  # what the hardest secret then takes on average
    odds: dict[str, Exact]  # the best that were found for the oracle, by secret


def make_ending(rules: Rules, position: Position) -> Node:
    count, weight = rules.count(position), rules.weight(position)
    return Node(
        count,
        answer=rules.answer(position),
        won=rules.is_won(position),
        weight=None if weight == count else weight,
    )


def make_stop(rules: Rules, position: Position) -> Node:
    """An ending of a key, which may come before the game's."""
    ending = make_ending(rules, position)
    return (
        ending
        if ending.answer
        else msgspec.structs.replace(ending, answer=f"one of {ending.count:,}")
    )


class Tally(msgspec.Struct, frozen=True):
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
    is_unfinished: bool = False  # a key that stops short at some endings, and so bounds nothing
    lottery: Lottery | None = field(default=None, repr=False)  # `nodes` are then its first ticket's

    @property
    def value(self) -> Exact:
        """What the strategy achieves under its own objective."""
        if self.lottery:
            return self.lottery.value
        return self.measure(OBJECTIVES[self.spec.objective], self.left)

    @cached_property
    def tickets(self) -> "list[tuple[Exact, Tree]]":
        """Each strategy that may be drawn, with its chance. It is measured by its worst case."""
        if self.lottery is None:
            return [(1, self)]
        spec = msgspec.structs.replace(self.spec, objective=WORST.name)
        return [(each.chance, Tree(spec, each.nodes, True)) for each in self.lottery.tickets]

    def measure(self, objective: Objective, left: Cap) -> Exact:
        """What it achieves under any objective."""
        if not objective.has_strict_cap:
            return self.weigh_beyond(left)
        if objective == WORST:  # the tally is needed anyway
            return self.tally.worst
        if objective == AVERAGE and self.tally.total is not None:
            return self.tally.total
        if objective not in self._values:
            self._values[objective] = self._fold(objective)
        return self._values[objective]

    @cached_property
    def _values(self) -> dict[Objective, Exact]:
        return {}

    def _fold(self, objective: Objective) -> Exact:
        values: list[Value] = [0] * len(self.nodes)
        weights: list[Exact] = [0] * len(self.nodes)
        for index in watch_items(range(len(self.nodes) - 1, -1, -1), "adding up the strategy"):
            node = self.nodes[index]
            if node.guess is None:
                weights[index] = node.ending_weight
                continue
            children = node.replies.values()
            weights[index] = weight = sum(map(weights.__getitem__, children))
            rest = objective.combine(map(values.__getitem__, children))
            values[index] = objective.price(node.cost, weight) + rest
        return make_exact(values[0])

    def cut(self, start: int) -> "Tree":
        """The part of it from one node on. It is good for its figures, but keeps the old Spec."""
        reached = {start}
        for index in range(start, len(self.nodes)):
            if index in reached:
                reached.update(self.nodes[index].replies.values())
        numbers = {index: number for number, index in enumerate(sorted(reached))}
        nodes = [
            msgspec.structs.replace(
                node, replies={reply: numbers[child] for reply, child in node.replies.items()}
            )
            for node in map(self.nodes.__getitem__, numbers)
        ]
        return Tree(self.spec, tuple(nodes), weights_add_up=True)

    @property
    def left(self) -> Cap:
        """The guesses that the cap leaves at the start."""
        return max(decode_cap(self.spec.max_guesses) - len(self.spec.moves), 0)

    @property
    def steps(self) -> int:
        """The positions where a guess is made. One that is reached in two ways counts twice."""
        return int(self.measure(SIZE, NO_CAP))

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
        return (self._add_up(lambda node: 1) if self.has_costs else self._games_by_cost).weights

    @cached_property
    def has_costs(self) -> bool:
        return any(node.cost != 1 for node in self.nodes)

    @cached_property
    def tally(self) -> Tally:
        return self._games_by_cost.build(self._has_average())

    @cached_property
    def _games_by_cost(self) -> TallyBuilder:
        return self._add_up(operator.attrgetter("cost"))

    def _add_up(self, get_cost: Callable[[Node], Exact]) -> TallyBuilder:
        builder = TallyBuilder()
        if sum([len(node.replies) for node in self.nodes]) == len(self.nodes) - 1:  # none is shared
            spent_before: list[Exact] = [0] * len(self.nodes)
            for node, spent in zip(
                watch_items(self.nodes, "adding up the strategy"), spent_before, strict=True
            ):
                if node.guess is None:
                    builder.add(spent, node.count, node.ending_weight)
                for child in node.replies.values():
                    spent_before[child] = spent + get_cost(node)
            return builder
        return self._add_up_paths(builder, get_cost)

    def _add_up_paths(
        self, builder: TallyBuilder, get_cost: Callable[[Node], Exact]
    ) -> TallyBuilder:
        # For each node that is still to come, how many paths reach it having spent each amount.
        arrivals: dict[int, dict[Exact, int]] = {0: {0: 1}}
        for index, node in enumerate(watch_items(self.nodes, "adding up the strategy")):
            paths_by_spent = arrivals.pop(index, {})
            if node.guess is None:
                for spent, paths in paths_by_spent.items():
                    builder.add(spent, paths * node.count, paths * node.ending_weight)
                continue
            cost = get_cost(node)
            for child in node.replies.values():
                onward = arrivals.setdefault(child, {})
                for spent, paths in paths_by_spent.items():
                    onward[spent + cost] = onward.get(spent + cost, 0) + paths
        return builder

    def _has_average(self) -> bool:
        """A file has only the endings' weights, so for a user's game the counts must tell."""
        if self.spec.game.lies:
            return False
        if self.weights_add_up is not None:
            return self.weights_add_up
        if OBJECTIVES[self.spec.objective].is_weighted or self.spec.game.class_name is None:
            return True
        return all(
            sum(self.nodes[child].count for child in node.replies.values()) == node.count
            for node in self.nodes
            if node.replies
        )


class Policy(ABC):
    """Says what to guess while a tree is written. Equal policies must play equal states alike."""

    @abstractmethod
    def choose(self, state: State) -> Guess: ...

    def after(self, guess: Guess, reply: Reply, state: State) -> "Policy":
        """The policy for the state that this move leads to."""
        return self


Sequel: TypeAlias = Callable[[Position], Policy]  # takes over past a cap that is not strict


def write_tree(
    problem: Problem, policy: Policy, sequel: Sequel | None = None, cap: Cap = NO_CAP
) -> Tree:
    """Plays a policy out through the game's rules. `cap` may leave fewer guesses than the problem.

    The policy is not asked for a fixed first guess, nor to name the last candidate.
    """
    writer, state = (
        _Writer(problem.rules, sequel),
        State(problem.position, min(problem.state.left, cap)),
    )
    if problem.has_first:
        run_recursion(writer.add_guess(state, policy, problem.first))
    elif writer.add_evident(state) is None:
        run_recursion(writer.add(state, lambda: policy))
    last = len(writer.nodes) - 1
    for node in writer.nodes:
        for label, number in node.replies.items():
            node.replies[label] = last - number
    return Tree(make_spec(problem), tuple(reversed(writer.nodes)), writer.weights_add_up)


class _Writer:
    """Its methods return the number of the node that they add. Children come before their parents."""

    def __init__(self, rules: Rules, sequel: Sequel | None) -> None:
        self.rules, self.game, self._sequel = rules, rules.game, sequel
        self.nodes: list[Node] = []
        self.weights_add_up = True
        self._numbers: dict[Hashable, int] = {}  # where play can come to a position twice
        self._label_reply = lru_cache(maxsize=None, typed=True)(self.game.reply_label)

    def add_evident(self, state: State) -> int | None:
        """For a position that needs no policy, as most of a tree's do not."""
        rules, position = self.rules, state.position
        if rules.has_ended(position):
            known = None if rules.parts_are_disjoint else self._numbers.get((position,))
            return (
                self._append((position,), make_ending(rules, position)) if known is None else known
            )
        if not isinstance(rules, TableRules):
            return None
        if rules.must_guess_secret and rules.count(position) == 1 and (state.left or self._sequel):
            [secret], weight = rules.candidates(position), rules.weight(position)
            label, win = (
                self.game.label(secret),
                self._label_reply(rules.game.reply(secret, secret)),
            )
            self.nodes.append(
                Node(1, answer=label, won=True, weight=None if weight == 1 else weight)
            )
            return self._append(
                None, Node(1, label, {win: len(self.nodes) - 1}, rules.cost(secret))
            )
        return None

    def add(self, state: State, get_policy: Callable[[], Policy]) -> Recursion[int]:
        if state.left == 0 and self._sequel:
            state, policy = State(state.position), self._sequel(state.position)
        else:
            policy = get_policy()
        if not self.rules.parts_are_disjoint and (state, policy) in self._numbers:
            return self._numbers[state, policy]
        return (yield from self.add_guess(state, policy, policy.choose(state), (state, policy)))

    def add_guess(
        self, state: State, policy: Policy, guess: Guess, key: Hashable = None
    ) -> Recursion[int]:
        rules, position = self.rules, state.position
        parts = rules.parts(position, guess)
        self.weights_add_up &= rules.divides_weight(position, parts.values())
        replies = index_by_label(parts, self._label_reply, "replies")
        children = dict.fromkeys(replies, 0)
        for label, reply in reversed(replies.items()):
            after = state.after(parts[reply])
            child = self.add_evident(after)
            if child is None:
                child = yield self.add(after, partial(policy.after, guess, reply, after))
            children[label] = child
        if len(children) > 1:
            check_deadline(f"writing out the strategy: {len(self.nodes):,} positions")
        node = Node(rules.count(position), self.game.label(guess), children, rules.cost(guess))
        return self._append(key, node)

    def _append(self, key: Hashable, node: Node) -> int:
        if not self.rules.parts_are_disjoint:
            self._numbers[key] = len(self.nodes)
        self.nodes.append(node)
        return len(self.nodes) - 1


def disagreement_error() -> InputError:
    return InputError(
        "replaying a strategy gave another result than the search: the game's methods must always "
        "give equal results, in the same order, and any table() and reply() must agree"
    )
