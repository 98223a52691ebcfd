"""Looks for the fewest exceptions with which a greedy rule meets a target, and proves it."""

import copy
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from fewest.model.game import Guess, Position, PositionGame, Reply
from fewest.model.greedy import Exceptions, GreedyPlayer
from fewest.model.limits import MAX_ITEMS
from fewest.model.notation import index_by_label, read_guess
from fewest.model.position_rules import PositionRules
from fewest.model.problem import ANY_GUESS, NO_CAP, Problem, State
from fewest.model.rules import Parts, Rules
from fewest.model.solver import Solver, find_value, search_from
from fewest.model.tree import Policy, Tree, write_tree
from fewest.search.anytime import Anytime, Beams, Refutations
from fewest.search.graph import GraphSolver
from fewest.search.kernel import KernelSolver
from fewest.util.deadline import check_deadline, stop_at
from fewest.util.errors import NoStrategyError
from fewest.util.numbers import INFINITY, Exact, Value
from fewest.util.recursion import Recursion, run_recursion

MIN_SHORTENING = 2.0  # seconds


class Place(NamedTuple):
    state: State
    allowance: Value  # what a worst case may still spend. A sum must instead be optimal everywhere


# The guess to make at a place, or ANY_GUESS if the rule takes over there.
Pick: TypeAlias = Callable[[Place], Guess]


class Target:
    """What a distilled strategy must achieve, and where its rule achieves that alone."""

    def __init__(self, player: GreedyPlayer, allowance: Value) -> None:
        self.player, self.problem, self.rules = player, player.problem, player.rules
        self.start = Place(self.problem.state, allowance)
        self._by_rule: dict[State, Value] = {}

    def with_allowance(self, allowance: Value) -> "Target":
        """It shares what is known of the rule."""
        other = copy.copy(self)
        other.start = Place(self.problem.state, allowance)
        return other

    def split(self, place: Place, guess: Guess) -> dict[Reply, Place]:
        allowance = place.allowance - self.rules.cost(guess)
        parts = self._split(place.state, guess)
        return {reply: Place(state, allowance) for reply, state in parts.items()}

    def follow_rule(self, state: State) -> Value:
        """The rule with no exception; INFINITY if that breaks the cap, or never ends the game."""
        return run_recursion(self._follow_rule(state, set()))

    def join(self, state: State, guess: Guess, parts: Iterable[Value]) -> Value:
        """The value of making a guess whose parts have these values."""
        problem, rest = self.problem, self.problem.objective.combine(parts)
        if state.left == 0 and rest != INFINITY:
            return problem.forfeit(state.position)
        return problem.charge(state.position, guess) + rest

    def _split(self, state: State, guess: Guess) -> dict[Reply, State]:
        """Past a cap that is not strict, there is no cap."""
        left = state.left - 1 if state.left else NO_CAP
        parts = self.rules.parts(state.position, guess)
        return {reply: State(part, left) for reply, part in parts.items()}

    def _follow_rule(self, state: State, line: set[Position]) -> Recursion[Value]:
        position = state.position
        if state in self._by_rule:
            return self._by_rule[state]
        if self.rules.has_ended(position):
            return 0
        is_out = state.left == 0 and self.problem.objective.has_strict_cap
        guess = ANY_GUESS if is_out or position in line else self.player.find_guess(position)
        if guess is ANY_GUESS:
            return INFINITY
        check_deadline("playing the rule")
        line.add(position)
        values = []
        for part in self._split(state, guess).values():
            values.append((yield self._follow_rule(part, line)))
            if values[-1] == INFINITY:
                break
        line.remove(position)
        return self._by_rule.setdefault(state, self.join(state, guess, values))


def _is_within(value: Value, limit: Value) -> bool:
    return value <= limit and value != INFINITY


class _Found(NamedTuple):
    """What a strategy does from one place on."""

    value: Value
    exceptions: int = 0
    moves: int = 0  # that lead to the exceptions, in all: the fewer, the easier to remember
    guess: Guess = ANY_GUESS  # if the rule does not take over here


class _Draft:
    """A strategy that makes the picks, except where the rule does as well."""

    def __init__(self, target: Target, pick: Pick) -> None:
        self.target, self._pick, problem = target, pick, target.problem
        self.by_place: dict[Place, _Found] = {}
        if problem.has_first:
            self.whole = run_recursion(self._add_guess(target.start, problem.first))
        else:
            self.whole = run_recursion(self._add(target.start))
        del self._pick  # it may hold a solver

    def _add(self, place: Place) -> Recursion[_Found]:
        if place in self.by_place:
            return self.by_place[place]
        is_additive = self.target.problem.objective.is_additive
        found = _Found(self.target.follow_rule(place.state))
        is_enough = _is_within(found.value, 0 if is_additive else place.allowance)
        guess = ANY_GUESS if is_enough else self._pick(place)
        if guess is not ANY_GUESS:
            by_pick = yield from self._add_guess(place, guess)
            if not (is_additive and _is_within(found.value, by_pick.value)):
                found = by_pick
        self.by_place[place] = found
        return found

    def _add_guess(self, place: Place, guess: Guess) -> Recursion[_Found]:
        target, parts = self.target, []
        for part in target.split(place, guess).values():
            parts.append((yield self._add(part)))
        below = sum(part.exceptions for part in parts)
        is_exception = guess != target.player.find_guess(place.state.position)
        return _Found(
            target.join(place.state, guess, (part.value for part in parts)),
            below + 1 if is_exception else below,
            below + sum(part.moves for part in parts),
            guess,
        )

    def make_policy(self, place: Place) -> Policy:
        is_rule = self.by_place[place].guess is ANY_GUESS
        return self.target.player if is_rule else _Picking(self, place.allowance)


@dataclass(frozen=True)
class _Picking(Policy):
    draft: _Draft
    allowance: Value

    def choose(self, state: State) -> Guess:
        return self.draft.by_place[Place(state, self.allowance)].guess

    def after(self, guess: Guess, reply: Reply, state: State) -> Policy:
        allowance = self.allowance - self.draft.target.rules.cost(guess)
        return self.draft.make_policy(Place(state, allowance))


class ExceptionSearch(Anytime):
    """Its bounds count exceptions. Refutations and beam searches take turns until they meet."""

    def __init__(self, target: Target) -> None:
        super().__init__(target.problem)
        self.target = target
        self.draft: _Draft | None = None  # the best so far
        self.steps = [Refutations(self), Beams(self)]

    @property
    def value(self) -> Value:
        """Of the best strategy so far, under the problem's own objective."""
        return self.draft.whole.value if self.draft else INFINITY

    def write(self) -> Tree:
        assert self.draft
        problem, start, player = self.problem, self.target.start, self.target.player
        policy = (
            _Picking(self.draft, start.allowance)
            if problem.has_first
            else self.draft.make_policy(start)
        )
        return write_tree(
            problem, policy, None if problem.objective.has_strict_cap else lambda _: player
        )

    def take_rule(self) -> None:
        """The rule alone, after any fixed first guess, if that is within the allowance."""
        draft = _Draft(self.target, lambda place: ANY_GUESS)
        if _is_within(draft.whole.value, self.target.start.allowance):
            self.draft = draft
            self.lower = self.upper = draft.whole.exceptions

    def follow(self, tree: Tree) -> None:
        """Follows a strategy, except where the rule does as well."""
        rules, guesses = self.target.rules, {}
        places = {0: {self.target.start}}
        for index, node in enumerate(tree.nodes):
            for place in places.pop(index) if node.guess is not None else ():
                guesses[place] = guess = read_guess(rules, place.state.position, node.guess)
                parts = self.target.split(place, guess)
                for label, reply in index_by_label(
                    parts, rules.game.reply_label, "replies"
                ).items():
                    places.setdefault(node.replies[label], set()).add(parts[reply])
                check_deadline("comparing the strategy with the rule")
        self._take(guesses.__getitem__)

    def improve(self, solver: Solver, deadline: float) -> None:
        """The solver counts exceptions: in the kernel, or in a game whose positions are places."""
        self.solver, started = solver, time.monotonic()
        self.run(deadline)
        now = time.monotonic()
        with stop_at(now + max(now - started, MIN_SHORTENING), "shortening the exceptions; "):
            self._take(partial(self._pick_early, solver))

    def describe_progress(self) -> str:
        return f"from {self.lower} to {self.upper} exceptions; "

    def ask(self, solver: Solver, limit: Value) -> Value:
        def pick(place: Place) -> Guess:
            state = _get_state(solver, place)
            value = find_value(solver, state)
            return solver.choose(state, value) if value else ANY_GUESS

        found = search_from(
            solver, _get_state(solver, self.target.start), self.problem.first, limit
        )
        if found <= limit:
            with suppress(NoStrategyError):  # a beam may not find its way again
                self._take(pick)
        return min(found, self.upper)

    def take_policy(self, policy: Policy, value: Value) -> None:
        """`ask` has taken what there is to take."""

    def _pick_early(self, solver: Solver, place: Place) -> Guess:
        """Makes an exception here if that costs none more in all, with the first guess that will do."""
        state, position = _get_state(solver, place), place.state.position
        value = find_value(solver, state)
        if not value:
            return ANY_GUESS
        own = self.target.player.find_guess(position)
        others = set(solver.list_within(state, value, MAX_ITEMS)) - {own}
        return (
            next(filter(others.__contains__, self.target.rules.guesses(position)))
            if others
            else own
        )

    def _take(self, pick: Pick) -> None:
        draft = _Draft(self.target, pick)
        whole, best = draft.whole, self.draft.whole if self.draft else None
        is_better = best is None or (whole.exceptions, whole.moves) <= (best.exceptions, best.moves)
        if whole.value != INFINITY and is_better:
            self.draft, self.upper = draft, whole.exceptions


def count_in_kernel(target: Target, threads: int) -> Solver:
    """For a table game whose target is a number of guesses."""
    return KernelSolver(replace(target.problem, objective=Exceptions(target.player)), threads)


def _get_state(solver: Solver, place: Place) -> State:
    if isinstance(solver, PlaceSolver):
        return State(place)
    return State(place.state.position, int(place.allowance))


class PlaceSolver(GraphSolver):
    """Counts exceptions for any game and target. `guide` says which guesses keep to the target."""

    def __init__(self, target: Target, guide: Solver, width: int = 0) -> None:
        self._target, self._guide = target, guide
        rules = PositionRules(_TargetGame(target, guide, width or MAX_ITEMS), "any")
        super().__init__(Problem(rules, target.start, _PlaceExceptions(target.player)))
        self.beam_width = width  # its game has fewer guesses, and its graph keeps them all

    def with_beam(self, width: int) -> "PlaceSolver":
        return PlaceSolver(self._target, self._guide, width)

    def below(self, value: Value) -> Value:
        return value - 1


class _TargetGame(PositionGame):
    """The game cut down to the guesses that keep to a target. It ends where the rule can take over."""

    def __init__(self, target: Target, guide: Solver, width: int) -> None:
        """A place offers the rule's guess and `width` others."""
        self._target, self._guide, self._width = target, guide, width
        self._find_limit = cache(self._work_out_limit)

    def start(self) -> Place:
        return self._target.start

    def guesses(self, position: Place) -> list[Guess]:
        state, limit = position.state, self._find_limit(position)
        own = self._target.player.find_guess(state.position)
        guesses = self._guide.list_within(state, limit, self._width)
        if own is ANY_GUESS or own in guesses:
            return guesses
        is_good = _is_within(self._guide.search_after(state, own, limit), limit)
        return [own, *guesses] if is_good else guesses

    def parts(self, position: Place, guess: Guess) -> Parts:
        return self._target.split(position, guess)

    def answer(self, position: Place) -> str | None:
        by_rule = self._target.follow_rule(position.state)
        return "the rule" if _is_within(by_rule, self._find_limit(position)) else None

    def count(self, position: Place) -> int:
        return self._target.rules.count(position.state.position)

    def _work_out_limit(self, place: Place) -> Value:
        if self._target.problem.objective.is_additive:
            return find_value(self._guide, place.state)
        return place.allowance


class _PlaceExceptions(Exceptions):
    def charge(self, rules: Rules, position: Place, guess: Guess) -> Exact:
        return super().charge(rules, position.state.position, guess)

    def find_least_value(self, rules: Rules, position: Place) -> Exact:
        return 1
