"""One call of `distill`: find the optimum, and then the fewest exceptions that reach it."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from fewest.games.registry import make_spec
from fewest.greedy.exceptions import list_exceptions
from fewest.greedy.rules import GREEDY_RULES
from fewest.model.evident_bounds import list_assumptions
from fewest.model.game import Game
from fewest.model.limits import check_strategy_fits
from fewest.model.notation import GivenMove
from fewest.model.objective import WORST, ObjectiveName
from fewest.model.problem import Problem, make_problem
from fewest.model.rules import RuleName
from fewest.model.table_rules import TableRules
from fewest.model.tree import Distilled, Tree
from fewest.search.anytime import Anytime
from fewest.search.distill.result import Distillation, wants_cap_only, write_sentences
from fewest.search.distill.search import ExceptionSearch, count_in_kernel, count_in_memo
from fewest.search.distill.target import Target
from fewest.search.keep import load_if_better
from fewest.solvers.greedy import make_greedy_player
from fewest.solvers.planner.plan import NO_PLAN, write_tree
from fewest.solvers.select import make_solver
from fewest.strategy import Strategy, get_tree
from fewest.util.arguments import PathLike, require_choice
from fewest.util.deadline import make_deadline, stop_at
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Value
from fewest.util.resources import count_threads
from fewest.util.user_errors import reporting_user_errors

DISTILLING_TIME = 30.0  # seconds
SHARE_FOR_RULE = 0.5  # of the time, to play the rule alone
SHARE_FOR_OPTIMUM = 0.6  # of the rest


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
        self._has_optimum = False  # whether the search's target is the right one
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
            sentences=write_sentences(problem.rules, self._name, exceptions) if tree.steps else [],
            remark=None if is_optimal else f"{self._obstacle}, and {doubt}",
            assumptions=tuple(list_assumptions(problem)),
            whole=Strategy(tree, problem.game),
        )

    @reporting_user_errors
    def save(self, result: Distillation, path: PathLike) -> bool:
        """Returns False if it keeps the file's own strategy, which is as good."""
        assert self._search is not None
        problem, ours = self._search.problem, get_tree(result.whole)

        def rate(tree: Tree) -> tuple[Value, Value]:
            recipe = tree.distilled
            count = len(recipe.exceptions) if recipe and recipe.strategy == self._name else INFINITY
            return 0 if wants_cap_only(tree.spec) else tree.value, count

        if not result.optimal and load_if_better(path, problem, lambda t: rate(t) <= rate(ours)):
            return False
        result.save(path)
        return True

    def _distill(self, problem: Problem) -> None:
        rules = problem.rules
        if isinstance(rules, TableRules):
            check_strategy_fits(rules.count(problem.position))
        player = make_greedy_player(problem, self._name)
        takes_any = wants_cap_only(make_spec(problem))
        allowance: Value = problem.state.left if takes_any and rules.unit_costs else INFINITY
        target = Target(player, allowance)
        # The rule alone is an answer to fall back on, and often the whole answer.
        self._search, self._has_optimum = ExceptionSearch(target), takes_any
        with stop_at(self._share_time(1 if takes_any else SHARE_FOR_RULE)):
            self._search.take_rule()
        if takes_any and self.has_result:
            return

        anytime = self._find_strategy(problem, takes_any=takes_any)
        tree, solver = anytime.best.tree, anytime.exact.solver if anytime.exact else None
        has_optimum = takes_any or anytime.best.gap <= 0
        del anytime
        if tree is None or self._search.best.plan.value < tree.value:
            return
        if not takes_any and problem.objective == WORST:
            target = target.with_allowance(tree.value)
        search = ExceptionSearch(target)
        search.take_tree(tree)
        self._search, self._has_optimum = search, has_optimum
        if search.best.exceptions == 0:
            return
        if problem.objective == WORST and isinstance(rules, TableRules) and rules.unit_costs:
            del solver  # so that its memory is free for the next
            search.improve(count_in_kernel(search.target, self._threads))
        elif self._has_optimum or problem.objective == WORST:
            search.improve(
                count_in_memo(search.target, solver or make_solver(problem, self._threads))
            )

    def _share_time(self, share: float) -> float:
        """The moment by which that share of the remaining time is gone."""
        now = time.monotonic()
        return now + (self._deadline - now) * share

    def _find_strategy(self, problem: Problem, *, takes_any: bool) -> Anytime:
        anytime = Anytime(problem, partial(make_solver, problem, self._threads), self._threads)
        anytime.takes_any_strategy = takes_any
        anytime.run(self._share_time(SHARE_FOR_OPTIMUM))
        if anytime.best.tree is None and anytime.obstacle is None:
            anytime.takes_any_strategy = True
            anytime.run(self._deadline)
        if anytime.obstacle:
            self._obstacle = f"there is no room for a proof: {anytime.obstacle}"
        return anytime
