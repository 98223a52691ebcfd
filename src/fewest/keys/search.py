"""Finds a key's strategy within the time limit. There is always one, if need be with vague endings."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import msgspec

from fewest.games.registry import rebuild_problem
from fewest.games.table.game import Table
from fewest.games.table.identify import as_overlapping
from fewest.keys.endings import choose_narrowing
from fewest.keys.polish import Polish
from fewest.model.objective import WORST
from fewest.model.problem import NO_CAP
from fewest.model.tree import Tree
from fewest.render.strategy import Strategy, get_tree
from fewest.search.overlaps import suits_overlap_solver
from fewest.search.result import Interrupted, Result
from fewest.search.solve import INTERRUPTED, Options, run_search
from fewest.util.deadline import finishing, stop_at
from fewest.util.numbers import Exact, make_exact

STEP_PRICE = 3  # where each thing has one row
TIE_PRICE = make_exact(0.1)  # among keys with the least worst case

MIN_STEPS, STEPS_PER_ROW = 1000, 2  # that a key may have
ROOM_FOR_OBJECTIVE = 5  # times as many, where the user has said what to minimise
# Steps that help only some specimens. If these are too few to ask all that could, a tenth is added.
MAX_NARROWING, SHARE_FOR_NARROWING = 30, 0.1

SECONDS_PER_ROW = 4e-4  # to lay a key out
MIN_SECONDS = 0.5  # that are shared out, however late it is
GLANCE_SECONDS = 1.0  # for a lower bound that nobody has asked for


class KeySearch:
    """`options.objective` is "worst" for a balanced key too, since the result bounds that."""

    def __init__(
        self,
        game: Table,
        options: Options,
        step_price: Exact | None,
        deadline: float,
        *,
        is_balanced: bool,
    ) -> None:
        self._game, self._options, self._is_balanced = game, options, is_balanced
        things = game.things
        rows = len(things.names)
        if step_price is None:
            samples = rows / len(set(things.targets or things.names))
            step_price = STEP_PRICE * round(math.sqrt(samples)) if is_balanced else TIE_PRICE
        self._step_price, self.deadline = step_price, deadline - rows * SECONDS_PER_ROW
        self._max_steps = max(MIN_STEPS, STEPS_PER_ROW * rows) * (
            1 if is_balanced else ROOM_FOR_OBJECTIVE
        )
        self._polish: Polish | None = None
        self.table = as_overlapping(game)

    def run(self, note: Callable[[str], None]) -> Result:
        """On Ctrl-C, Interrupted holds the best so far."""
        started = time.monotonic()
        result = self._search(note)
        try:
            self._improve(result)
        except KeyboardInterrupt:
            raise Interrupted(
                self._conclude(replace(result, remark=INTERRUPTED), started)
            ) from None
        return self._conclude(result, started)

    def _take_share(self, share: float) -> float:
        """The moment when that much of the time that is left has gone."""
        now = time.monotonic()
        return now + share * max(self.deadline - now, MIN_SECONDS)

    def _search(self, note: Callable[[str], None]) -> Result:
        options = self._options
        is_wanted = not self._is_balanced or options.checkpoint or options.max_guesses is not None
        share = (
            0.85 if options.proof or options.objective != WORST.name else 0.6 if is_wanted else 0.1
        )
        seconds = self._take_share(share) - time.monotonic()
        if not (is_wanted or options.proof or options.first):
            seconds = min(seconds, GLANCE_SECONDS)
        return run_search(
            self._game, msgspec.structs.replace(options, time_limit=seconds), note=note
        )

    def _improve(self, result: Result) -> None:
        tree = get_tree(result.strategy) if result.strategy else None
        if tree and len(tree.nodes) > 4 * self._max_steps:
            tree = None
        problem = rebuild_problem(result._spec, self.table)  # noqa: SLF001
        if (tree and problem.objective != WORST) or not suits_overlap_solver(problem):
            return
        polish = self._polish = Polish(problem, self.table, self._step_price, self._max_steps)
        started = time.monotonic()
        if tree and not (self._is_balanced and problem.max_guesses == NO_CAP):
            has_room = self._is_balanced and problem.rules.unit_costs
            with stop_at(self._take_share(0.5)):
                polish.start_from(tree, problem.max_guesses if has_room else tree.value)
        else:
            polish.sketch(max(self._take_share(0.2), time.monotonic() + MIN_SECONDS))
        # Laying a key out takes about twice as long as drafting it did.
        self.deadline -= 2 * (time.monotonic() - started)
        polish.run(self._take_share(0.85 if polish.draft.is_finished else 0.2))
        if not polish.draft.is_finished and tree and not self._is_balanced:
            self._polish = None
        elif self._is_balanced and polish.draft.is_finished:
            self._narrow(polish)

    def _narrow(self, polish: Polish) -> None:
        draft, choose = polish.draft, partial(choose_narrowing, self.table)
        steps, end = draft.steps, self._take_share(0.5)
        with stop_at(end):
            if draft.grow(choose, steps + math.ceil(SHARE_FOR_NARROWING * steps)):
                return
        twigs = len(draft.twigs)
        with stop_at(end):
            if draft.grow(choose, steps + MAX_NARROWING):
                return
        draft.prune(twigs)

    def _conclude(self, result: Result, started: float) -> Result:
        polish = self._polish
        if polish is None or (
            result.strategy and not polish.draft.steps and not polish.draft.is_finished
        ):
            return result
        with finishing("writing out the key"):
            if polish.draft.is_finished:
                polish.draft.retreat()
            tree = polish.draft.write(result._spec)  # noqa: SLF001
        return replace(
            take_tree(result, tree, self._game),
            nodes=result.nodes + polish.nodes,
            seconds=time.monotonic() - started,
        )


def take_tree(result: Result, tree: Tree, game: Table) -> Result:
    upper = None if tree.is_unfinished else tree.value
    remark = None if upper == result.lower else result.remark
    return replace(
        result, upper=upper, first=tree.nodes[0].guess, strategy=Strategy(tree, game), remark=remark
    )
