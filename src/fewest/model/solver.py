"""What every exact method offers, and the values that follow from its `search`."""

import bisect
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import ClassVar, NamedTuple, TypeAlias

import msgspec

from fewest.model.game import Guess, Position, Reply
from fewest.model.notation import label_move
from fewest.model.objective import WORST
from fewest.model.player import Player
from fewest.model.problem import ANY_GUESS, Problem, State
from fewest.model.tree import Policy
from fewest.util.deadline import watch_items
from fewest.util.numbers import INFINITY, Value

ProofWriter: TypeAlias = Callable[[str], None]  # appends whole lines


def encode_record(**fields: object) -> str:
    """A line of a proof, without the fields that are None."""
    given = {key: value for key, value in fields.items() if value is not None}
    return msgspec.json.encode(given).decode() + "\n"


class Goal(NamedTuple):
    """Something to prove: the state costs at least `value`."""

    state: State
    value: Value
    moves: tuple[tuple[str, str], ...] = ()  # that lead to it from the problem's position


class Bounds(NamedTuple):
    lower: Value = 0
    upper: Value = INFINITY  # some strategy meets it


UNKNOWN = Bounds()


class GuessList(NamedTuple):
    """The guesses at a position that may keep within some limit."""

    lower_bounds: list[tuple[Guess, Value]]  # in the search's order
    others: Value  # the least that any other guess costs, unless one of these stands for it


class Share(NamedTuple):
    """One part's place in the sum that would refute a guess."""

    known: Bounds = UNKNOWN
    rise: Value = 0  # of its lower bound


class Solver(ABC):
    """Values the problem's position and those after it, under any cap."""

    problem: Problem
    unit_costs = True  # whether every guess costs 1

    @property
    @abstractmethod
    def nodes(self) -> int:
        """The positions examined so far."""

    @abstractmethod
    def search(self, state: State, limit: Value) -> Value:
        """Decides whether the state's value is within `limit`.

        A result above the limit is a lower bound, and INFINITY means that there is no strategy.
        Any other result is what some strategy costs; if the objective is additive, the best one.
        """

    @abstractmethod
    def choose(self, state: State, limit: Value) -> Guess:
        """The first guess, in a fixed order, that keeps within a limit that can be kept."""

    @abstractmethod
    def prove(self, goals: list[Goal], write: ProofWriter) -> None:
        """Writes the lines of a proof of each goal."""

    def search_after(self, state: State, guess: Guess, limit: Value) -> Value:
        """`search`, among the strategies that start with `guess`."""
        problem, objective = self.problem, self.problem.objective
        if state.left == 0:
            return problem.forfeit(state.position)
        charge = problem.charge(state.position, guess)
        parts = problem.rules.parts(state.position, guess).values()
        # The largest part is the likeliest to refute a worst case. In a sum, it gains most from
        # the exact values of the others.
        ordered = sorted(parts, key=problem.rules.count, reverse=not objective.is_additive)
        bounds: list[Value] = [0] * len(ordered)
        for is_first_glance in (True, False) if objective.is_additive else (False,):
            for index, part in enumerate(ordered):
                total = charge + objective.combine(bounds)
                if total > limit or total == INFINITY:
                    return total
                elsewhere = total - bounds[index] if objective.is_additive else charge
                part_limit = 0 if is_first_glance else limit - elsewhere
                bounds[index] = self.search(state.after(part), part_limit)
        return charge + objective.combine(bounds)

    def is_worth_perfecting(self, position: Position) -> bool:
        """Whether a strategy should play best here even if the worst case lies elsewhere."""
        return True

    def play_best(self, optimum: Value) -> Policy:
        """An optimal strategy for the problem. It is the same however the search went."""
        return BestPlay(self, optimum)

    def play_within(self, value: Value) -> Policy:
        """A strategy for the problem that meets a value which the search has found."""
        return BestPlay(self, value)

    def shed_assumptions(self, optimum: Value) -> None:  # noqa: B027
        """Proves the optimum again without what it took on trust, if that is quick."""

    def play_best_from(self, state: State) -> Policy:
        return BestPlay(self, find_value(self, state))

    def list_within(self, state: State, limit: Value, count: int) -> list[Guess]:
        """Up to `count` guesses that keep within the limit, leaving out any that changes nothing."""
        rules, position = self.problem.rules, state.position

        def is_within(guess: Guess) -> bool:
            if position in rules.parts(position, guess).values():
                return False
            value = self.search_after(state, guess, limit)
            return value <= limit and value != INFINITY

        guesses = watch_items(rules.guesses(position), "trying guesses")
        return list(islice(filter(is_within, guesses), count))

    def rank(self, state: State, count: int) -> list[tuple[list[Guess], Value]]:
        """The best guesses that change something, each with its mirror images, and their values."""
        rules, position = self.problem.rules, state.position
        optimum = find_value(self, state)
        best = self.choose(state, optimum)
        ranked = [([best], optimum)]
        for guess in rules.guesses(position):
            to_beat = ranked[-1][1] if len(ranked) == count else INFINITY
            if to_beat == optimum:
                break
            if guess == best or position in rules.parts(position, guess).values():
                continue
            if to_beat != INFINITY and self.search_after(state, guess, to_beat) > to_beat:
                continue
            value = find_value_after(self, state, guess)
            if value < to_beat:
                bisect.insort(ranked, ([guess], value), key=operator.itemgetter(1))
                del ranked[count:]
        return ranked

    # A solver with a cache overrides the rest. Its search can then be cut into turns and tasks, and
    # taken to another process, as time limits, checkpoints and clusters need.

    is_divisible = False
    beam_width = 0  # the guesses that it tries at a position; 0 for all

    def with_beam(self, width: int) -> "Solver":
        """A quicker solver, which finds strategies but proves no lower bound."""
        return self

    def list_guesses(self, state: State, limit: Value) -> GuessList | None:
        """None if they are too many to list."""
        return None

    def learn(self, state: State, bounds: Bounds = UNKNOWN) -> Bounds:
        """Adds to what it knows of a state, and returns all of that."""
        return bounds

    def estimate(self, state: State) -> Value:
        """What some quickly found strategy costs, or INFINITY."""
        return INFINITY

    def list_shares(
        self, state: State, guess: Guess, parts: list[State], limit: Value
    ) -> list[Share]:
        """What `search_after` would ask of each part of a sum, as far as that can be foretold."""
        return [Share(self.learn(part)) for part in parts]

    def below(self, value: Value) -> Value:
        """A limit that every smaller value meets. If it can tell, one that `value` does not."""
        return value

    def clear(self) -> None:  # noqa: B027
        """Gives its memory back, after NoRoomError."""

    def fingerprint(self) -> int:
        """Changes with the game's rules, as far as the solver can see them all."""
        return 0

    def dump(self, max_records: int) -> bytes:
        """The cache's records, those that cost most to find first."""
        return b""

    def load(self, dumped: bytes) -> None:  # noqa: B027
        """Adds dumped records to the cache."""

    def start_journal(self) -> None:  # noqa: B027
        """From now on, notes which records change."""

    def dump_changes(self, max_records: int) -> bytes:
        """As `dump`, of the records that have changed since `start_journal`."""
        return b""


@dataclass(frozen=True)
class BestPlay(Policy):
    """Keeps within a limit, and plays best wherever that is worth finding out.

    A beam search may not find its way again, so its tree can turn out worse.
    """

    solver: Solver
    limit: Value

    def choose(self, state: State) -> Guess:
        return self.solver.choose(state, self.limit)

    def after(self, guess: Guess, reply: Reply, state: State) -> Policy:
        if self.solver.is_worth_perfecting(state.position):
            return self.solver.play_best_from(state)
        return BestPlay(self.solver, self.limit - self.solver.problem.rules.cost(guess))


@dataclass(frozen=True)
class BestPlayAfter(BestPlay):
    """For an additive objective."""

    first: Guess

    def choose(self, state: State) -> Guess:
        return self.first


class Analysis(NamedTuple):
    """Bounds on a problem's value, and a next guess that meets the upper one."""

    lower: Value = 0
    upper: Value = INFINITY
    guess: Guess = ANY_GUESS  # if no strategy is known, or the game has ended
    remark: str | None = None  # how the bounds were found, if not by a search


class OwnMethods:
    """A game that knows better ways to play itself than the general ones."""

    strategy_names: ClassVar[tuple[str, ...]] = ()  # of constructions; the best comes last

    def make_player(self, name: str) -> Player:
        raise NotImplementedError

    # These two are not asked of a subclass, which may have other rules.

    def make_solver(self, problem: Problem) -> Solver | None:
        """None leaves the problem to the general methods. It may raise TooLargeError."""
        return None

    def analyse_without_search(self, problem: Problem) -> Analysis | None:
        """What is known of a problem that is too large for `make_solver`; None for any other."""
        return None


def search_from(solver: Solver, state: State, guess: Guess, limit: Value) -> Value:
    """`search_after` the guess, or plain `search` if it is ANY_GUESS."""
    if guess is ANY_GUESS:
        return solver.search(state, limit)
    return solver.search_after(state, guess, limit)


def find_optimum(solver: Solver, problem: Problem | None = None) -> Value:
    """The value of the solver's problem, or of one that comes after it."""
    problem = problem or solver.problem
    return find_least(solver, partial(search_from, solver, problem.state, problem.first))


def find_value(solver: Solver, state: State, at_least: Value = 0) -> Value:
    """What best play costs. A worst case below `at_least` may be given as anything up to that."""
    return find_least(solver, partial(solver.search, state), at_least)


def find_least(
    solver: Solver, search: Callable[[Value], Value], lower: Value = 0, upper: Value = INFINITY
) -> Value:
    """The least limit that `search` can keep. Known bounds only shorten the work."""
    if solver.problem.objective.is_additive:
        return search(upper)
    # Asking for too little fails fast, so whole guesses are counted up. Costs are bisected.
    best = INFINITY if solver.unit_costs else search(INFINITY)
    if best == INFINITY and not solver.unit_costs:
        return INFINITY
    while lower < best:
        limit = lower if best == INFINITY else Fraction(lower + best) / 2
        found = search(limit)
        if found <= limit:
            best = found
        else:
            lower = found
    return best


def find_value_after(solver: Solver, state: State, guess: Guess) -> Value:
    """What best play costs if it starts with `guess`."""
    problem = solver.problem
    if state.left == 0:
        return problem.forfeit(state.position)
    parts = problem.rules.parts(state.position, guess).values()
    rest: Value = 0
    for part in sorted(parts, key=problem.rules.count, reverse=True):
        value = find_value(solver, state.after(part), at_least=rest)
        rest = problem.objective.combine([rest, value])
        if rest == INFINITY:
            break
    return problem.charge(state.position, guess) + rest


def find_worst_replies(solver: Solver, state: State, guess: Guess) -> list[Reply]:
    """The replies after which the worst case is highest."""
    rules = solver.problem.rules
    worst = find_value_after(solver, state, guess) - rules.cost(guess)
    just_below = max(worst - 1, 0) if solver.unit_costs else 0
    return [
        reply
        for reply, part in rules.parts(state.position, guess).items()
        if find_value(solver, state.after(part), at_least=just_below) == worst
    ]


def list_goals(solver: Solver, optimum: Value) -> list[Goal]:
    """The claims from which it follows that no strategy beats the optimum."""
    return [goal for goal in _find_goals(solver, optimum) if goal.value > 0]


def _find_goals(solver: Solver, optimum: Value) -> list[Goal]:
    problem = solver.problem
    state, guess = problem.state, problem.first
    if not problem.has_first:
        return [_make_finite(solver, Goal(state, optimum))]
    if state.left == 0:
        return []
    goals = []
    for reply, part in problem.rules.parts(state.position, guess).items():
        after, move = state.after(part), label_move(problem.game, guess, reply)
        goals.append(Goal(after, INFINITY, (move,)))
    if problem.objective.is_additive and optimum != INFINITY:
        return [goal._replace(value=find_value(solver, goal.state)) for goal in goals]
    # One reply is enough.
    needed = optimum - problem.charge(state.position, guess)
    goals.sort(key=lambda goal: problem.rules.count(goal.state.position), reverse=True)
    hard = next((goal for goal in goals if _reaches(solver, goal, needed)), None)
    return [] if hard is None else [_make_finite(solver, hard._replace(value=needed))]


def _reaches(solver: Solver, goal: Goal, value: Value) -> bool:
    if solver.unit_costs and solver.problem.objective == WORST:
        return solver.search(goal.state, value - 1) >= value
    return find_value(solver, goal.state) >= value


def _make_finite(solver: Solver, goal: Goal) -> Goal:
    """Where the value counts guesses, it is enough to need one more than are left."""
    if goal.value == INFINITY and solver.unit_costs and solver.problem.objective == WORST:
        return goal._replace(value=goal.state.left + 1)
    return goal
