"""Claims about a position game. Each is checked by trying every guess."""

import math
from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewest.check import _checker
from fewest.check.claims import Claims, list_rooms
from fewest.model.game import Guess, Position, PositionGame, is_inherited
from fewest.model.notation import read_move
from fewest.model.objective import SIZE, WORST
from fewest.model.position_rules import PositionRules
from fewest.model.problem import Problem, State, decode_cap
from fewest.model.proof_file import ProofRecord, decode_bound
from fewest.util.arguments import require_amount
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Exact, Value
from fewest.util.wording import quote


def list_trusted(problem: Problem) -> list[str]:
    """What the author declares, and nothing can check in full."""
    kind, trusted = type(problem.game), []
    if _has_authors_bound(problem):
        trusted.append(f"{kind.__name__}.lower_bound")
    if problem.rules.branches:
        trusted.append(f"{kind.__name__}.replies")
    return trusted


def _has_authors_bound(problem: Problem) -> bool:
    kind = type(problem.game)
    has_bound = issubclass(kind, PositionGame) and kind.lower_bound is not PositionGame.lower_bound
    return has_bound and problem.objective == WORST


class PositionClaims(Claims):
    def __init__(self, problem: Problem, *, is_compiled: bool = False) -> None:
        """The compiled loop only speeds up a claim that is true. Any other is left to the plain one."""
        super().__init__(problem)
        self._compiled = _checker.PositionChecker(_AskedGame(problem)) if is_compiled else None
        self._followed: dict[tuple[Position, tuple[str, str]], Position] = {}
        self._trusts_author = _has_authors_bound(problem)

    def get_bound(self, state: State) -> Value:
        return max(self.find_floor(state), self.recall(self.identify(state.position), state.left))

    def identify(self, position: Position) -> Hashable:
        """Equal for positions that are sure to cost the same."""
        return position  # type: ignore[no-any-return]

    def list_guesses_to_refute(self, state: State, lower: Value) -> Iterable[Guess]:
        return self.rules.guesses(state.position)

    def find_floor(self, state: State) -> Value:
        """What is known without a claim."""
        position, game = state.position, self.rules.game
        if self.rules.has_ended(position):
            return 0
        if state.left <= 0:
            return self.problem.forfeit(position)
        floor: Value = self.problem.objective.find_least_value(self.rules, position)
        if self._trusts_author and isinstance(game, PositionGame):
            given = game.lower_bound(position)
            if given == INFINITY:
                return INFINITY
            bound = require_amount(given, lambda: f"the lower bound of {quote(position)}")
            floor = max(floor, math.ceil(bound) if self.rules.unit_costs else bound)
        if self.rules.branches:
            floor = max(floor, self._count_leaves(state, self.rules.branches))
        return floor

    def _count_leaves(self, state: State, branches: int) -> Value:
        """Each candidate needs a leaf of its own, in a tree with so many branches at a node."""
        objective, count = self.problem.objective, self.rules.count(state.position)
        weighs_alike = is_inherited(self.rules.game, PositionGame.weight)
        *shallower, room = list_rooms(count, branches, False, state.left)
        if count <= 1 or (objective.is_weighted and not weighs_alike and room >= count):
            return 0
        if not objective.has_strict_cap:
            return count - (room - 1) if room < count and weighs_alike else 0
        if room < count:
            return INFINITY
        if objective == SIZE:
            return -((1 - count) // (branches - 1))
        if not self.has_unit_costs:
            return 0
        if objective == WORST:
            return len(shallower)
        # Every leaf of the level above is filled, and as few as will do are split for the rest.
        splits = -((shallower[-1] - count) // (branches - 1))
        return count * len(shallower) - (shallower[-1] - splits)

    def add(self, record: ProofRecord) -> None:
        state = State(self.read_position(record), decode_cap(record.left))
        if self.rules.has_ended(state.position):
            raise InputError("the game has ended there")
        lower = decode_bound(record.lower or 0)
        if lower > self.problem.forfeit(state.position):
            raise InputError("it claims more than its candidates weigh")
        if self.rules.is_partial:
            raise InputError(
                "the game lists only some of its guesses, so no claim can try them all"
            )
        if state.left != 0 and not self._is_confirmed_quickly(state, lower):
            for guess in watch_items(
                self.list_guesses_to_refute(state, lower), "checking the proof"
            ):
                self._check_guess(state, guess, lower)
        self.require_news(self.identify(state.position), state.left, lower)
        self.remember(self.identify(state.position), state.left, lower)
        if self._compiled:
            self._compiled.forget_bounds(state.position)

    def _is_confirmed_quickly(self, state: State, lower: Value) -> bool:
        return self._compiled is not None and self._compiled.refutes_all(
            state.position,
            state.left - 1,
            lower,
            lambda part, left: self.get_bound(State(part, left)),
            lambda: check_deadline("checking the proof"),
        )

    def read_position(self, record: ProofRecord) -> Position:
        if record.moves is None or record.keys() - {"left"} != {"moves", "lower"}:
            raise InputError("it is not a claim about this game")
        position = self.problem.position
        for move in record.moves:
            position = self._follow(position, move)
        return position

    def _follow(self, position: Position, move: tuple[str, str]) -> Position:
        if (position, move) not in self._followed:
            guess, reply = read_move(self.rules, position, move)
            parts = self.rules.parts(position, guess)
            if reply not in parts:
                raise InputError("its moves contradict each other")
            self._followed[position, move] = parts[reply]
        return self._followed[position, move]

    def _check_guess(self, state: State, guess: Guess, lower: Value) -> None:
        problem, position = self.problem, state.position
        parts: Collection[Position] = self.rules.parts(position, guess).values()
        if not problem.objective.is_additive:  # one part is enough
            needed = lower - problem.charge(position, guess)
            if any(
                part == position or self.get_bound(state.after(part)) >= needed for part in parts
            ):
                return
        parts = list(parts)
        weigh, needs_sum = self.rules.weight, not self.rules.parts_are_disjoint
        if (
            problem.objective.is_weighted
            and needs_sum
            and sum(map(weigh, parts)) != weigh(position)
        ):
            raise InputError("the weights of a guess's parts do not add up to the position's")
        if position in parts:  # the oracle can undo this guess
            return
        rest = problem.objective.combine(self.get_bound(state.after(part)) for part in parts)
        shown = problem.charge(position, guess) + rest
        if shown < lower:
            raise self.unrefuted_error(guess, shown, lower)


class _AskedGame:
    """The game as cpp/check/positions.hpp calls it."""

    def __init__(self, problem: Problem) -> None:
        rules, objective = problem.rules, problem.objective
        assert isinstance(rules, PositionRules)
        self._problem, self._rules = problem, rules
        self.guesses, self.parts, self.replies = rules.guesses, rules.game.parts, rules.replies
        self.charge = problem.charge
        self.has_one_charge = rules.unit_costs or not objective.uses_costs  # at each position
        self.is_additive, self.is_weighted = objective.is_additive, objective.is_weighted

    def meet(self, position: Position) -> tuple[int, Exact]:
        """Its count and weight."""
        count = self._rules.count(position)
        if self.replies and count > 1 and self._rules.has_ended(position):
            raise self._rules.shared_ending_error(position)
        return count, self._problem.weigh(position) if count else 0


MAX_NUMBER = 4000  # each value claimed takes a table of its square
MAX_VALUE = 30


class _Cuts(NamedTuple):
    """The whole range's parts in one state: a column for each guess, and a row for each part."""

    guesses: list[Guess]
    lows: NDArray[np.int16]
    highs: NDArray[np.int16]
    states: NDArray[np.int16]
    compiled: _checker.Cuts


class IntervalClaims(Claims):
    """For the worst case of a game whose positions are (low, high, state).

    There the state alone decides what each secret replies. So an interval's parts are those of the
    whole range, cut to size; and an interval costs at least as much as one inside it, in the same state.
    """

    def __init__(self, problem: Problem, *, is_compiled: bool = False) -> None:
        super().__init__(problem)
        self._is_compiled = is_compiled
        self._compiled: dict[int, _checker.IntervalChecker] = {}  # by value
        self._first, self._last, _ = self.rules.start()
        self._cuts: dict[int, _Cuts] = {}
        # By value, then low end and state: the least high end at which a claim fits inside.
        self._least_highs: dict[int, NDArray[np.int16]] = {}

    def get_bound(self, state: State) -> int:
        low, high, inner = state.position
        claimed = (value for value, highs in self._least_highs.items() if highs[low, inner] <= high)
        return max(claimed, default=1 if low < high else 0)

    def add(self, record: ProofRecord) -> None:
        low, high, inner = position = self.read_position(record)
        lower = record.lower
        if not isinstance(lower, int) or not 1 <= lower <= MAX_VALUE or self._last > MAX_NUMBER:
            raise InputError(
                f"the limits are {MAX_NUMBER:,} numbers, and whole values to {MAX_VALUE}"
            )
        if lower > 1:
            cuts = self._get_cuts(inner).compiled
            if self._is_compiled and self._get_compiled(lower).add(low, high, inner, cuts):
                return
            self._check(position, lower)
        least_highs = self._get_least_highs(lower)[: low + 1, inner]
        if least_highs[low] <= high:
            raise InputError("it claims nothing new")
        np.minimum(least_highs, high, out=least_highs)

    def read_position(self, record: ProofRecord) -> tuple[int, int, int]:
        if record.interval is None or record.keys() != {"interval", "lower"}:
            raise InputError("it is not a claim about this game")
        low, high, inner = record.interval
        if not (self._first <= low < high <= self._last and 0 <= inner <= self._last):
            raise InputError("its interval is not a position where the game goes on")
        return record.interval

    def _check(self, position: tuple[int, int, int], lower: int) -> None:
        """Every guess must have a part that costs `lower - 1`."""
        low, high, inner = position
        cuts = self._get_cuts(inner)
        lows, highs = np.maximum(cuts.lows, low), np.minimum(cuts.highs, high)
        if lower == 2:
            is_costly = lows < highs
        else:
            is_costly = self._get_least_highs(lower - 1)[lows, cuts.states] <= highs
        is_refuted = is_costly.any(axis=0)
        if not is_refuted.all():
            guess = cuts.guesses[is_refuted.argmin()]
            raise self.unrefuted_error(guess, self.bound_guess(State(position), guess), lower)

    def _get_compiled(self, value: int) -> _checker.IntervalChecker:
        if value not in self._compiled:
            earlier = self._get_least_highs(value - 1) if value > 2 else None
            self._compiled[value] = _checker.IntervalChecker(self._get_least_highs(value), earlier)
        return self._compiled[value]

    def _get_least_highs(self, value: int) -> NDArray[np.int16]:
        if value not in self._least_highs:
            size = self._last + 1
            self._least_highs[value] = np.full((size, size), size, np.int16)
        return self._least_highs[value]

    def _get_cuts(self, inner: int) -> _Cuts:
        if inner not in self._cuts:
            whole = self._first, self._last, inner
            guesses = list(self.rules.guesses(whole))
            splits = [list(self.rules.parts(whole, guess).values()) for guess in guesses]
            most_parts, empty_part = max(map(len, splits)), (self._last, 0, 0)
            filled = [parts + [empty_part] * (most_parts - len(parts)) for parts in splits]
            lows, highs, states = np.array(filled, np.int16).T.copy()
            self._cuts[inner] = _Cuts(
                guesses, lows, highs, states, _checker.Cuts(lows, highs, states)
            )
            check_deadline("checking the proof")
        return self._cuts[inner]
