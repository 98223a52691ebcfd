"""Claims about the average of a small table whose cells overlap, with the rule of isolation.

A row's specimen cannot end the game while a rival is left beside it. So it takes at least the steps
that it would if every question were chosen for it alone, and any could be asked again.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, lru_cache

from fewest.check import _checker
from fewest.check.position_claims import PositionClaims
from fewest.check.set_claims import find_least_cost
from fewest.model.game import Guess, Position
from fewest.model.objective import AVERAGE
from fewest.model.overlaps import Overlaps, Question
from fewest.model.problem import Problem, State
from fewest.util.bits import list_bits, make_bits
from fewest.util.numbers import INFINITY, Value

MAX_ROWS = 64
STEP = 720_720  # units in one step; the likely numbers of states all divide it
MOVES_AHEAD = 2
MAX_REMEMBERED = 1 << 20
MAX_COMPILED = 1 << 61

Leads = tuple[int, ...]


def suits_isolation(problem: Problem) -> bool:
    game = problem.rules.overlaps
    return game is not None and problem.objective == AVERAGE and len(game.targets) <= MAX_ROWS


class IsolationClaims(PositionClaims):
    def __init__(self, problem: Problem, *, is_compiled: bool = False) -> None:
        super().__init__(problem)
        assert problem.rules.overlaps
        self._game = game = problem.rules.overlaps
        self._cheapest = find_least_cost(game.questions, self.has_unit_costs)
        rows = range(len(game.targets))
        self._get_leads = cache(lambda number, gap: game.questions[number].get_leads(gap))
        moves = {leads for question in game.questions for leads in _list_moves(question)}
        self._rivals = [_find_rivals(game, row) for row in rows]
        self._ways = [_list_ways(moves, row) for row in rows]
        self._scale = math.lcm(*(weight.denominator for weight in game.row_weights))
        self._weights = [int(weight * self._scale) for weight in game.row_weights]
        self._quick = _checker.Isolation(self._rivals, self._ways) if is_compiled else None
        self._count_steps = (
            self._quick.count_steps if self._quick else lru_cache(MAX_REMEMBERED)(self._look_ahead)
        )
        self._isolate = lru_cache(MAX_REMEMBERED >> 4)(self._bound_by_isolation)

    def find_floor(self, state: State) -> Value:
        isolated = self._isolate(state.position) if state.left > 0 else 0
        return isolated or super().find_floor(state)

    def _bound_by_isolation(self, position: Position) -> Value:
        """0 if no row has a rival left, since the game may then have ended."""
        rows = self._game.get_candidates(position)
        weights, unit = self._weigh_rows(position)
        steps = {
            row: self._count_steps(row, rows & self._rivals[row], MOVES_AHEAD) for row in weights
        }
        if not any(steps.values()):
            return 0
        total = sum(weight * max(steps[row], STEP) for row, weight in weights.items())
        return Fraction(total * self._cheapest, unit * STEP)

    def _look_ahead(self, row: int, rivals: int, ahead: int) -> int:
        """The least that it takes, on average, to be rid of the rivals."""
        if not rivals:
            return 0
        least = (ahead + 1) * STEP
        for leads in self._ways[row] if ahead else ():
            # After a lead that keeps all the rivals, the same move is as good as it was before.
            fewer = [rivals & lead for lead in leads if rivals & ~lead]
            if fewer:
                rest = sum(self._count_steps(row, each, ahead - 1) for each in fewer)
                least = min(least, (len(leads) * STEP + rest) // len(fewer))
        return least

    def _weigh_rows(self, position: Position) -> tuple[dict[int, int], int]:
        """Whole numbers, and how many of their units make 1."""
        by_divisor = self._game.group_by_divisor(position)
        common = math.lcm(*by_divisor)
        weights = {
            row: self._weights[row] * (common // divisor)
            for divisor, rows in by_divisor.items()
            for row in list_bits(rows)
        }
        return weights, common * self._scale

    def list_guesses_to_refute(self, state: State, lower: Value) -> Iterable[Guess]:
        """The compiled loop leaves out those for which isolation is enough, as it is for most."""
        position, guesses = state.position, self.rules.guesses(state.position)
        quick = self._quick
        if not quick or not self._cheapest or lower == INFINITY:
            return guesses
        weights, unit = self._weigh_rows(position)
        whole = sum(weights.values())
        if whole * STEP >= MAX_COMPILED:
            return guesses
        by_row = [weights.get(row, 0) * STEP for row in range(len(self._weights))]
        quick.begin(self._game.get_candidates(position), by_row)

        @cache
        def find_needed(cost: Value) -> int:
            steps = Fraction(lower * unit - cost * whole) * STEP / self._cheapest
            return min(max(math.ceil(steps), 0), 3 * MAX_COMPILED)

        def is_refuted(guess: Guess) -> bool:
            leads = self._get_leads(*self._game.locate(guess))
            return quick.reaches(leads, find_needed(self.rules.cost(guess)))

        return [guess for guess in guesses if not is_refuted(guess)]


def _list_moves(question: Question) -> Iterator[Leads]:
    gaps = int(question.ranges.highs.max()) if question.ranges else 1
    return map(question.get_leads, range(gaps))


def _find_rivals(game: Overlaps, row: int) -> int:
    """The rows of other targets that some question, which is never blocked, tells from this one."""
    others = make_bits(at for at, target in enumerate(game.targets) if target != game.targets[row])
    alike = others
    for question in game.questions:
        if not question.blocked:
            alike &= question.find_overlapping(row)
    return others & ~alike


def _list_ways(moves: set[Leads], row: int) -> list[Leads]:
    """For each move, the leads that the row fits, which are all as likely.

    A sure lead is no use beside one that leaves only some of its rows.
    """
    ways = {tuple(lead for lead in leads if lead >> row & 1) for leads in moves}
    sure = [leads[0] for leads in ways if len(leads) == 1]
    useless = {(lead,) for lead in sure if any(other & lead == other != lead for other in sure)}
    return sorted(ways - useless, key=len)
