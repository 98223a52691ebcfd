"""One call of `distill`: find the optimum, and then the fewest exceptions that reach it."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from fewest.core.game import Game
from fewest.core.limits import check_strategy_fits
from fewest.core.notation import GivenMove
from fewest.core.objective import WORST, ObjectiveName
from fewest.core.problem import Problem, make_problem
from fewest.core.rules import RuleName
from fewest.core.state import NO_CAP
from fewest.core.table_rules import TableRules
from fewest.core.tree import Distilled
from fewest.greedy.exceptions import list_exceptions
from fewest.greedy.rules import GREEDY_RULES
from fewest.search.anytime import Anytime
from fewest.search.distill.result import Distillation, write_sentences
from fewest.search.distill.search import ExceptionSearch, count_in_kernel, count_in_memo
from fewest.search.distill.target import Target
from fewest.solvers.greedy import make_greedy_player
from fewest.solvers.planner.plan import NO_PLAN, write_tree
from fewest.solvers.select import count_threads, make_solver
from fewest.strategy import Strategy
from fewest.util.arguments import require_choice
from fewest.util.deadline import make_deadline, stop_at
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Value
from fewest.util.user_errors import reporting_user_errors

DISTILLING_TIME = 30.0  # seconds
SHARE_FOR_OPTIMUM = 0.6  # of the time


def distill(
    game: Game,
    *,
    strategy: str = "first-candidate",
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
    time_limit: float | None = DISTILLING_TIME,
    threads: int | None = None,
) -> Distillation:
    """States an optimal strategy as the greedy rule `strategy` and its fewest exceptions.

    For the worst case with `max_guesses`, any strategy within that cap will do. At `time_limit` it
    returns the fewest exceptions found so far.
    """
    distiller = Distiller(strategy, time_limit, threads)
    distiller.run(
        game, objective=objective, rule=rule, max_guesses=max_guesses, first=first, moves=moves
    )
    return distiller.make_result()


class Distiller:
    """Once `has_result`, it keeps one through Ctrl-C."""

    def __init__(self, name: str, time_limit: float | None, threads: int | None) -> None:
        require_choice("greedy rule", name, GREEDY_RULES)
        self._name, self._threads = name, count_threads(threads)
        self._deadline = make_deadline(time_limit)
        self._search: ExceptionSearch | None = None
        self._has_optimum = True
        self._obstacle = "the time ran out"

    @property
    def has_result(self) -> bool:
        return self._search is not None and self._search.best.plan is not NO_PLAN

    @reporting_user_errors
    def run(self, game: Game, **question: Any) -> None:
        """`question` has the keywords of `make_problem`."""
        try:
            with stop_at(self._deadline):
                self._distill(make_problem(game, **question))
        except KeyboardInterrupt:
            self._obstacle = "it was interrupted"
            raise
        except TooLargeError as error:
            if not self.has_result:
                raise
            self._obstacle = f"the search is {error}"

    @reporting_user_errors
    def make_result(self) -> Distillation:
        search = self._search
        if search is None or not self.has_result:
            raise TooLargeError("the time ran out before a strategy was found: raise --time-limit")
        problem, player = search.problem, search.target.player
        tree = write_tree(problem, search.best.plan)
        exceptions = list_exceptions(tree, player)
        tree = replace(tree, distilled=Distilled(self._name, tuple(exceptions)))
        is_optimal = self._has_optimum and search.lower == len(exceptions)
        doubt = "fewer exceptions may do" if self._has_optimum else "a better strategy may exist"
        return Distillation(
            strategy=self._name,
            exceptions=exceptions,
            optimal=is_optimal,
            lower=int(search.lower),
            worst=tree.tally.worst,
            total=tree.tally.total,
            sentences=write_sentences(problem.rules, self._name, exceptions),
            remark=None if is_optimal else f"{self._obstacle}, and {doubt}",
            whole=Strategy(tree, problem.game),
        )

    def _distill(self, problem: Problem) -> None:
        rules = problem.rules
        if isinstance(rules, TableRules):
            check_strategy_fits(rules.count(problem.position))
        player = make_greedy_player(problem, self._name)
        wants_cap_only = problem.objective == WORST and problem.max_guesses != NO_CAP
        allowance: Value = problem.state.left if wants_cap_only and rules.unit_costs else INFINITY
        if wants_cap_only:
            self._search = ExceptionSearch(Target(player, allowance))
            self._search.take_rule()
            if self.has_result:
                return

        anytime = self._find_strategy(problem, takes_any=wants_cap_only)
        tree, solver = anytime.best.tree, anytime.exact.solver if anytime.exact else None
        self._has_optimum = wants_cap_only or anytime.best.gap <= 0
        del anytime
        if tree is None:
            return
        if not wants_cap_only and problem.objective == WORST:
            allowance = tree.value
        search = self._search = ExceptionSearch(Target(player, allowance))
        search.take_tree(tree)
        if search.best.exceptions == 0:
            return
        if problem.objective == WORST and isinstance(rules, TableRules) and rules.unit_costs:
            del solver  # so that its memory is free for the next
            search.improve(count_in_kernel(search.target, self._threads))
        elif self._has_optimum or problem.objective == WORST:
            search.improve(
                count_in_memo(search.target, solver or make_solver(problem, self._threads))
            )

    def _find_strategy(self, problem: Problem, *, takes_any: bool) -> Anytime:
        anytime = Anytime(problem, partial(make_solver, problem, self._threads), self._threads)
        anytime.takes_any_strategy = takes_any
        now = time.monotonic()
        anytime.run(now + (self._deadline - now) * SHARE_FOR_OPTIMUM)
        if anytime.best.tree is None and anytime.obstacle is None:
            anytime.takes_any_strategy = True
            anytime.run(self._deadline)
        if anytime.obstacle:
            self._obstacle = f"there is no room for a proof: {anytime.obstacle}"
        return anytime
