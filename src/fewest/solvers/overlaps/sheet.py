"""A game with overlaps as the kernel takes it: sets as bytes, and amounts as whole numbers."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from fewest.model.game import Guess, Position
from fewest.model.objective import Objective
from fewest.model.overlaps import HasOverlaps
from fewest.solvers.kernel import _core
from fewest.util.deadline import check_deadline
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.resources import find_usable_memory

T = TypeVar("T")

MAX_VALUE = 1 << 58
MAX_PATH_COST = 1 << 31  # so that weights keep their precision
MAX_DEPTH = 2000  # as in cpp/overlaps/context.hpp
MIN_CACHE_BYTES = 1 << 18
MAX_CACHE_BYTES = 1 << 29
# A row's weight is divided by the numbers of replies that it fits. These are the likeliest
# factors of their product, in order.
FACTORS = (2, 3, 2, 2, 3, 5, 2, 2, 3, 7, 2, 5, 3, 2) * 5


def scale_costs(game: HasOverlaps) -> tuple[int, int]:
    """What makes every cost whole, and the most that one path can cost in those units."""
    costs = {question.test: question.cost for question in game.questions}.values()
    scale = math.lcm(*(cost.denominator for cost in costs))
    return scale, int(sum(costs) * scale)


class Kernel:
    """An engine, and the translation to and from it. The engine's values are `scale` times ours."""

    def __init__(
        self,
        game: HasOverlaps,
        objective: Objective,
        threads: int,
        *,
        unit_costs: bool,
        step_charge: Exact | None = None,
    ) -> None:
        """With `step_charge` it polishes, as cpp/overlaps/sheet.hpp describes."""
        self.game, self._unit_costs = game, unit_costs
        self._set_bytes = -(-len(game.targets) // 64) * 8
        self.cost_scale, path_cost = (1, MAX_DEPTH) if unit_costs else scale_costs(game)
        self.scale: Exact = self.cost_scale
        self.is_approximate = False  # some amount has been rounded down on its way in
        sheet = _core.Sheet()
        sheet.targets, sheet.ends_by_pairs = list(game.targets), game.ends_by_pairs
        sheet.objective = _core.Objective[objective.name]
        sheet.unit_costs = unit_costs
        if objective.is_weighted:
            sheet.weights = self._scale_weights(MAX_VALUE // max(path_cost, 1))
        if step_charge is not None:
            sheet.is_polishing, sheet.step_charge = True, max(int(step_charge * self.scale), 1)
        self._add_questions(sheet)
        self.cache_bytes = min(max(find_usable_memory() // 4, MIN_CACHE_BYTES), MAX_CACHE_BYTES)
        self.engine = _core.SheetEngine(sheet, self.cache_bytes, threads)

    def _scale_weights(self, room: int) -> list[int]:
        weights = self.game.row_weights
        total = sum(weights) or 1
        scale: Exact = math.lcm(*(weight.denominator for weight in weights))
        if scale * total > room:
            scale, self.is_approximate = Fraction(room) / total, True
        for factor in FACTORS:
            if scale * factor * total <= room:
                scale *= factor
        self.scale *= scale
        return [math.floor(weight * scale) for weight in weights]

    def _add_questions(self, sheet: _core.Sheet) -> None:
        for question in self.game.questions:
            ranges = question.ranges
            sheet.add_question(
                question.test,
                1 if self._unit_costs else int(question.cost * self.cost_scale),
                question.is_whole,
                self._encode(question.blocked) if question.blocked else b"",
                list(map(self._encode, question.leads)),
                ranges.lows.tolist() if ranges else [],
                ranges.highs.tolist() if ranges else [],
            )

    def _encode(self, secrets: int) -> bytes:
        return secrets.to_bytes(self._set_bytes, "little")

    @property
    def has_rounded(self) -> bool:
        """If so, the engine's values may be a little too low."""
        return self.is_approximate or self.engine.has_rounded

    def make_query(self, position: Position, left: Value, width: int) -> _core.SheetQuery:
        asked, paid, halvings = self.game.get_history(position)
        return _core.SheetQuery(
            self._encode(self.game.get_candidates(position)),
            asked,
            [] if self._unit_costs else paid,
            list(map(self._encode, halvings)),
            int(min(left, _core.NEVER)),
            width,
        )

    def to_budget(self, limit: Value) -> int:
        if limit == INFINITY:
            return _core.NEVER
        return min(math.floor(limit * self.scale) + 1, _core.NEVER)

    def to_value(self, found: int) -> Value:
        if found >= _core.NEVER:
            return INFINITY
        return found if self.scale == 1 else make_exact(Fraction(found) / self.scale)

    def search(self, query: _core.SheetQuery, budget: int) -> tuple[int, bool]:
        """The value or a bound, and whether that is proved."""
        return self._run(lambda: self.engine.search(query, budget, self._watch))

    def choose(
        self, position: Position, query: _core.SheetQuery, budget: int, *, may_recall: bool
    ) -> Guess:
        """NotImplemented if it finds no guess that keeps below the budget."""
        number, gap = self._run(lambda: self.engine.choose(query, budget, may_recall, self._watch))
        if number == _core.NONE:
            return NotImplemented
        return self.game.make_guess(position, number, gap)

    def _run(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except OverflowError:
            raise TooLargeError(f"a path would have over {MAX_DEPTH:,} steps") from None

    def _watch(self) -> None:
        check_deadline(f"searching: {self.engine.nodes:,} nodes")
