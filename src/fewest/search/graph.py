"""Solves any game through its `Rules`, on the compiled search in cpp/graph/.

That asks for each position's parts once, as it needs them, and keeps them as a graph.
"""

import copy
import hashlib
import heapq
import json
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple, TypeAlias, cast

from fewest.model.bounds import EndingFinder, find_floor
from fewest.model.game import Guess, Position, PositionGame, is_built_in, is_inherited
from fewest.model.greedy import Exceptions
from fewest.model.notation import label_move
from fewest.model.objective import Objective
from fewest.model.position_rules import PositionRules
from fewest.model.problem import NO_CAP, Cap, Problem, State, encode_cap
from fewest.model.proof_file import encode_bound
from fewest.model.rules import Parts, overlap_error
from fewest.model.solver import (
    UNKNOWN,
    Bounds,
    Goal,
    GuessList,
    ProofWriter,
    Solver,
    encode_record,
    find_value,
    list_goals,
)
from fewest.model.tree import Moves, Policy, disagreement_error
from fewest.search import _core
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, NoRoomError, WriteError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.resources import find_usable_memory
from fewest.util.wording import pluralize, quote

Place: TypeAlias = tuple[int, int]  # a state as the engine has it: a number, and the guesses left

UNLIMITED = (1 << 64) - 1  # asks
MAX_SIZE = 1e100  # of a position, as ratings see it
MAX_SHARED_OUT = 100_000  # guesses, among the workers of a cluster
SCALED_GUESSES = 256  # at the start, whose costs and weights are made whole
MAX_SCALE = 1 << 400  # long integers are far quicker than fractions
FLOAT_SCALE = 10**20  # it makes most floats whole
MAX_FLOOR = 1 << 24  # as ratings see it
MAX_LABELS_COMPARED = 1000
MAX_REMEMBERED = 64  # positions whose guesses a proof's writer keeps
MIN_SPARE_ASKS = 3000  # for work that no result depends on
MEMORY_INTERVAL = 0.02  # seconds
RESERVE = 0.2  # of the memory, for beams; and half of that for writing a strategy out


class Asker:
    """The game as the graph calls it. Values are `scale` times ours, so that most are whole."""

    survey: Callable[..., object] | None = None  # see cpp/graph/graph.hpp
    rank: Callable[..., object] | None = None

    def __init__(self, problem: Problem, reserve: float) -> None:
        self.problem, self.rules, objective = problem, problem.rules, problem.objective
        self.is_additive, self.is_weighted = objective.is_additive, objective.is_weighted
        self.guesses, self.is_dead_end = self.rules.guesses, self.rules.is_dead_end
        self.parts: Callable[[Position, Guess], Parts] = self.rules.parts
        self.replies = None
        if isinstance(self.rules, PositionRules):
            self.parts, self.replies = self.rules.game.parts, self.rules.replies
        self.cost_scale, self._weight_scale = self._find_scales()
        self.scale = self.cost_scale * self._weight_scale
        self.cost = self._choose_cost()
        self.is_beam, self.reserve, self._due = False, reserve, 0.0

    def encode(self, position: Position) -> Position:
        """As the graph holds it."""
        return position

    def make_floor(self, problem: Problem) -> Callable[[Position, Cap, int], Value]:
        scale = self.scale
        return lambda at, left, count: _multiply(find_floor(problem, State(at, left), count), scale)

    def checked_parts(self, position: Position, guess: Guess) -> Parts:
        parts = self.rules.parts(position, guess)
        weigh = self.problem.weigh
        if self.is_weighted and sum(map(weigh, parts.values())) != weigh(position):
            raise overlap_error(self.rules, position, guess)
        return parts

    def meet(self, position: Position) -> tuple[int, Value, float, float, bool]:
        """A new position's count and weight, its size and floor for ratings, and whether it has ended."""
        count = self.rules.count(position)
        if not count:
            return 0, 0, 0, 0, True
        has_ended, weight = self.rules.has_ended(position), self.problem.weigh(position)
        if has_ended and count > 1 and self.replies:
            raise cast("PositionRules", self.rules).shared_ending_error(position)
        floor: Value = 0
        if self.is_beam and not has_ended and not self.is_additive:
            floor = min(find_floor(self.problem, State(position), count), MAX_FLOOR)
        size = min(weight if self.is_weighted else count, MAX_SIZE)
        return count, _multiply(weight, self._weight_scale), float(size), float(floor), has_ended

    def watch(self, positions: int) -> None:
        check_deadline(f"searching: {pluralize(positions, 'position')}")
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + MEMORY_INTERVAL
            if find_usable_memory() < self.reserve:
                raise NoRoomError(f"too large: its first {positions:,} positions fill the memory")

    def _choose_cost(self) -> Callable[[Position, Guess], Value] | None:
        """What a guess is charged for each unit of weight."""
        objective = self.problem.objective
        if isinstance(objective, Exceptions) or not objective.has_strict_cap:
            return self.problem.charge
        if self.rules.unit_costs or not objective.uses_costs:
            return None
        rules, scale = self.rules, self.cost_scale
        get_cost = lru_cache(1 << 16, typed=True)(lambda guess: _multiply(rules.cost(guess), scale))
        return lambda position, guess: get_cost(guess)

    def _find_scales(self) -> tuple[int, int]:
        """By the first guesses. Any amount that they leave fractional is exact too, but slower."""
        problem, rules, position = self.problem, self.rules, self.problem.position
        has_costs = problem.objective.uses_costs and not rules.unit_costs
        if rules.has_ended(position) or not (has_costs or self.is_weighted):
            return 1, 1
        guesses = list(islice(rules.guesses(position), SCALED_GUESSES))
        costs = map(rules.cost, guesses if has_costs else ())
        weights = [problem.weigh(position)]
        if self.is_weighted and not is_inherited(rules.game, PositionGame.weight):
            weights += [rules.weight(p) for g in guesses for p in rules.parts(position, g).values()]
        return _find_scale(costs), _find_scale(weights)


def _find_scale(amounts: Iterable[Exact]) -> int:
    scale = math.lcm(*{amount.denominator for amount in amounts})
    if scale > 10**9 and FLOAT_SCALE % scale == 0:
        return FLOAT_SCALE
    return scale if scale <= MAX_SCALE else 1


def _multiply(value: Value, factor: Exact) -> Value:
    return value if factor == 1 or value == INFINITY else make_exact(value * factor)


class GraphSolver(Solver):
    is_divisible = True
    asker_type = Asker
    _earlier_nodes = 0

    def __init__(self, problem: Problem, beam_width: int = 0, reserve: float | None = None) -> None:
        """It stops with NoRoomError where less memory than `reserve` is left."""
        self.problem, self.rules, self.objective = problem, problem.rules, problem.objective
        self.beam_width, self._is_beam = beam_width, beam_width > 0
        self.unit_costs = self.rules.unit_costs or not self.objective.uses_costs
        self._counts_guesses = self.unit_costs and not self.objective.is_additive
        spare = max(find_usable_memory(), 0)
        self._asker = self.asker_type(problem, spare * RESERVE if reserve is None else reserve)
        self._asker.is_beam = self._is_beam
        self._max_bytes = spare // 3  # for the moves
        self.clear()

    def clear(self) -> None:
        width = self.beam_width if self._is_beam else 0
        self.graph = _core.Graph(self._asker, self._max_bytes, width)
        self._records = Records()
        self._engine = self._start_engine(self.problem, self._records)

    def _start_engine(self, problem: Problem, records: "Records") -> _core.GraphSearch:
        """Its functions must not hold this solver: Python cannot collect a cycle through C++."""
        scale = self._asker.scale

        def recall(position: Position, left: Cap) -> tuple[Value, Value]:
            lower, upper = records.find(State(position, left))
            return _multiply(lower, scale), _multiply(upper, scale)

        get_floor, can_end = self._asker.make_floor(problem), EndingFinder(problem.rules).can_end
        return _core.GraphSearch(
            self.graph, get_floor, recall, can_end, _refuse_free_cycle, self._counts_guesses
        )

    @property
    def nodes(self) -> int:
        return self._earlier_nodes + self._engine.nodes

    def search(self, state: State, limit: Value) -> Value:
        place, ceiling = self._locate(state), self._get_ceiling(state)
        deepens = not self._counts_guesses or limit == INFINITY or self._is_beam
        budget = self._scale(min(limit, ceiling))
        found = self._engine.search(*place, budget, True, deepens)
        while self._is_beam and self._counts_guesses and 0 < found <= budget:
            if found == INFINITY or self._engine.search(*place, found, False, False) >= found:
                break
            _, found = self._engine.learn(*place, 0, INFINITY)  # a beam's best is soon found
        return self._unscale(found, ceiling)

    def choose(self, state: State, limit: Value) -> Guess:
        if state.left == NO_CAP and not self.problem.weigh(state.position):
            return _KnownPlay(self._finisher, 0).choose(state)
        number, left = self._locate(state)
        place = self._engine.choose(number, left, self._scale(min(limit, self._get_ceiling(state))))
        if place is None:
            raise InputError(
                f"the values at {quote(state.position)} do not add up: the game's lower_bound() is "
                "too high there or after it, or its methods do not always give the same results"
            )
        position = self.graph.get_position(number)
        guesses = self.rules.guesses(position)
        if isinstance(guesses, Sequence):
            guess = guesses[place]
        else:
            guess = next(islice(guesses, place, None), None)
        if isinstance(self.rules, PositionRules) and not is_built_in(self.rules.game):
            self.rules.check_label(position, guess, min(place, MAX_LABELS_COMPARED))
        return guess

    @cached_property
    def _finisher(self) -> "GraphSolver":
        """For positions that weigh nothing, where any play that ends is as good as another."""
        turns = Objective("turns", "fewest turns", is_additive=False)
        return type(self)(replace(self.problem, objective=turns), reserve=self._asker.reserve)

    def play_best(self, optimum: Value) -> Policy:
        return _KnownPlay(self, self._allow_more_asks(1 / 4))

    def play_within(self, value: Value) -> Policy:
        return _KnownPlay(self, 0)

    def shed_assumptions(self, optimum: Value) -> None:
        """Where the graph is small, or has mostly been listed, counting is not needed."""
        problem = self.problem
        if not self.rules.branches or self.rules.is_partial:
            return
        rules = copy.copy(self.rules)
        rules.branches = None
        records = Records()
        doubter = self._start_engine(replace(problem, rules=rules), records)
        with self.asking_until(self._allow_more_asks(1 / 8)):
            goals = [(self._locate(goal.state), goal.value) for goal in list_goals(self, optimum)]
            if self._derive(self._engine, doubter, goals):
                self._earlier_nodes = self.nodes
                self.rules.branches, self._engine, self._records = None, doubter, records

    def _derive(
        self,
        hinted: _core.GraphSearch,
        believer: _core.GraphSearch,
        goals: list[tuple[Place, Value]],
    ) -> bool:
        """Teaches the second engine what follows from its own floors, looking where the first says."""
        claims: list[tuple[int, int, Value]] = []
        prover = self._make_prover(hinted, believer, claims)
        results = [prover.prove(*place, self._scale(value)) for place, value in goals]
        for number, left, value in claims:
            believer.learn(number, left, value, INFINITY)
        return all(results)

    def _allow_more_asks(self, share: float) -> int:
        return self.graph.asks + MIN_SPARE_ASKS + int(self.graph.asks * share)

    @contextmanager
    def asking_until(self, allowance: int) -> Iterator[None]:
        """Leaves the block quietly once `parts` has been called so often in all."""
        self.graph.allowance = allowance
        try:
            with suppress(_core.AllowanceSpentError):
                yield
        finally:
            self.graph.allowance = UNLIMITED

    def prove(self, goals: list[Goal], write: ProofWriter) -> None:
        claims: list[tuple[int, int, Value]] = []
        prover = self._make_prover(self._engine, self._engine, claims)
        routes = _Routes(self._asker, self.graph, prover)
        for goal in goals:
            number, left = self._locate(goal.state)
            routes.start_at(number, goal)
            if not prover.prove(number, left, self._scale(goal.value)):
                raise WriteError(
                    "no proof is written for a game where play can get stuck past the cap, "
                    "or go round at no cost"
                )
        for number, left, value in claims:
            lower, cap = encode_bound(self._unscale(value)), None if left == _core.NO_CAP else left
            write(encode_record(moves=routes.find_moves(number), left=cap, lower=lower))

    def _make_prover(
        self,
        hinted: _core.GraphSearch,
        believer: _core.GraphSearch,
        claims: list[tuple[int, int, Value]],
    ) -> _core.GraphProver:
        is_strict = self.objective.has_strict_cap
        return _core.GraphProver(hinted, believer, lambda *claim: claims.append(claim), is_strict)

    def confirm(self, dumped: bytes, states: list[State]) -> None:
        """Takes only those of the lower bounds that follow from the game as it is now."""
        records = Records()
        records.load(dumped)
        hinted = self._start_engine(self.problem, records)
        hinted.loads = 1
        places = list(map(self._locate, states))
        lowers = [self._unscale(hinted.learn(*place, 0, INFINITY)[0]) for place in places]
        self._derive(hinted, self._engine, list(zip(places, lowers, strict=True)))

    def with_beam(self, width: int) -> "GraphSolver":
        return type(self)(self.problem, width, self._asker.reserve / 2)

    def list_guesses(self, state: State, limit: Value) -> GuessList | None:
        number, left = self._locate(state)
        if self.rules.has_ended(state.position):
            return None
        guesses = list(islice(self.rules.guesses(self.graph.get_position(number)), MAX_SHARED_OUT))
        if len(guesses) == MAX_SHARED_OUT:
            return None
        moves, ceiling = self._engine.list_moves(number, left), self._get_ceiling(state)
        bounds = [(guesses[place], self._unscale(bound, ceiling)) for place, bound in moves]
        return GuessList(bounds, INFINITY)

    def learn(self, state: State, bounds: Bounds = UNKNOWN) -> Bounds:
        ceiling = self._get_ceiling(state)
        lower = min(bounds.lower, ceiling + 1)  # with another cap, it may not be infinite
        known = self._engine.learn(*self._locate(state), *map(self._scale, (lower, bounds.upper)))
        return Bounds(*(self._unscale(bound, ceiling) for bound in known))

    def below(self, value: Value) -> Value:
        return value - 1 if self.unit_costs and not self.objective.is_weighted else value

    def dump(self, max_records: int) -> bytes:
        return self._dump(max_records, only_changed=False)

    def dump_changes(self, max_records: int) -> bytes:
        return self._dump(max_records, only_changed=True)

    def _dump(self, max_records: int, *, only_changed: bool) -> bytes:
        records = Records()
        for _, number, left in heapq.nlargest(
            max_records, self._engine.list_searched(only_changed)
        ):
            state = State(self.graph.get_position(number), NO_CAP if left == _core.NO_CAP else left)
            known = self._engine.learn(number, left, 0, INFINITY)
            records.add(state, Bounds(*map(self._unscale, known)))
        if not only_changed and len(self._records.texts) + len(records.texts) <= max_records:
            records.texts = self._records.texts | records.texts
        return json.dumps(records.texts).encode()

    def load(self, dumped: bytes) -> None:
        self._records.load(dumped)
        self._engine.loads += bool(self._records.texts)

    def start_journal(self) -> None:
        self._engine.start_journal()

    def _locate(self, state: State) -> Place:
        """Where the value counts guesses, the cap only bounds it, and the engine need not know it."""
        left = NO_CAP if self._counts_guesses else state.left
        return self.graph.find(self._asker.encode(state.position)), int(min(left, _core.NO_CAP))

    def _get_ceiling(self, state: State) -> Value:
        """No finite value is higher."""
        return state.left if self._counts_guesses else INFINITY

    def _scale(self, value: Value) -> Value:
        return value if value == INFINITY else make_exact(make_exact(value) * self._asker.scale)

    def _unscale(self, found: Value, ceiling: Value = INFINITY) -> Value:
        if found == INFINITY or found > ceiling:
            return INFINITY
        return make_exact(found if self._asker.scale == 1 else Fraction(found) / self._asker.scale)


def _refuse_free_cycle(position: Position) -> None:
    raise InputError(
        f"guesses that cost nothing go round from {quote(position)}: give --max-guesses"
    )


@dataclass(frozen=True)
class _KnownPlay(Policy):
    """The best moves that the search has found, and so one guess for each state.

    A worst case is first made perfect at each position, until the allowance of asks is spent.
    """

    solver: GraphSolver
    allowance: int

    def choose(self, state: State) -> Guess:
        solver = self.solver
        if self.allowance:
            with solver.asking_until(self.allowance):
                find_value(solver, state)
        upper = solver.learn(state).upper
        return solver.choose(state, solver.search(state, INFINITY) if upper == INFINITY else upper)


class _Step(NamedTuple):
    before: int | None  # the number of a position
    moves: Moves  # from there
    position: Position  # as the game has it


class _Routes:
    """The moves that lead to each position of a proof."""

    def __init__(self, asker: Asker, graph: _core.Graph, prover: _core.GraphProver) -> None:
        self._rules, self._encode, self._graph, self._prover = (
            asker.rules,
            asker.encode,
            graph,
            prover,
        )
        self._steps: dict[int, _Step] = {}
        # Of recent positions.
        self._list_guesses = lru_cache(MAX_REMEMBERED)(self._start_listing)
        self._find_steps = lru_cache(MAX_REMEMBERED)(self._take_guess)

    def start_at(self, number: int, goal: Goal) -> None:
        self._steps[number] = _Step(None, goal.moves, goal.state.position)

    def find_moves(self, end: int) -> list[tuple[str, str]]:
        unknown = [end]
        while unknown[-1] not in self._steps:
            unknown.append(self._prover.get_route(unknown[-1])[0])
        for number in reversed(unknown[:-1]):
            steps = self._find_steps(*self._prover.get_route(number))
            if self._graph.get_position(number) not in steps:
                raise disagreement_error()
            self._steps[number] = steps[self._graph.get_position(number)]
        backwards: list[tuple[str, str]] = []
        before: int | None = end
        while before is not None:
            before, moves, _ = self._steps[before]
            backwards += reversed(moves)
        return backwards[::-1]

    def _start_listing(self, number: int) -> tuple[list[Guess], Iterator[Guess]]:
        """Equal positions may list their guesses in other orders, so this is the graph's own."""
        return [], iter(self._rules.guesses(self._graph.get_position(number)))

    def _take_guess(self, before: int, place: int) -> dict[Position, _Step]:
        listed, others = self._list_guesses(before)
        listed += islice(others, max(place + 1 - len(listed), 0))
        guess, game = listed[place], self._rules.game
        steps: dict[Position, _Step] = {}
        for reply, part in self._rules.parts(self._steps[before].position, guess).items():
            steps.setdefault(
                self._encode(part), _Step(before, (label_move(game, guess, reply),), part)
            )
        return steps


class Records:
    """Bounds as checkpoints and clusters carry them: text, by a digest of each state."""

    def __init__(self) -> None:
        self.texts: dict[str, list[str]] = {}

    def add(self, state: State, bounds: Bounds) -> None:
        if digest := _digest(state):
            self.texts[digest] = list(map(str, bounds))

    def find(self, state: State) -> Bounds:
        return Bounds(*map(_read_bound, self.texts.get(_digest(state), ())))

    def load(self, dumped: bytes) -> None:
        for digest, (lower, upper) in json.loads(dumped or b"{}").items():
            old_lower, old_upper = self.texts.get(digest, (lower, upper))
            self.texts[digest] = [
                max(old_lower, lower, key=_read_bound),
                min(old_upper, upper, key=_read_bound),
            ]


def _read_bound(text: str) -> Value:
    return INFINITY if text == "inf" else make_exact(text)


def _digest(state: State) -> str:
    """Empty unless the position is plain data, whose repr says all that there is to it."""
    if not _is_plain(state.position):
        return ""
    text = repr((state.position, encode_cap(state.left)))  # as checkpoints have it
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _is_plain(value: object) -> bool:
    if is_dataclass(value):
        return all(each.repr and _is_plain(getattr(value, each.name)) for each in fields(value))
    if isinstance(value, tuple | frozenset):
        return all(map(_is_plain, value))
    return value is None or type(value) in (int, str, bool, float, bytes)
