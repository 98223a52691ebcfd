"""`distill`: finds the optimum, and then the fewest exceptions to a greedy rule that reach it."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from fewest.model.bounds import list_assumptions
from fewest.model.extras import Vocabulary, get_vocabulary
from fewest.model.game import Game
from fewest.model.greedy import FIRST_CANDIDATE, GREEDY_RULES, list_exceptions
from fewest.model.limits import check_strategy_fits
from fewest.model.notation import GivenMove
from fewest.model.objective import WORST, ObjectiveName
from fewest.model.problem import Problem, Spec, make_problem, make_spec
from fewest.model.rules import RuleName, Rules
from fewest.model.table_rules import TableRules
from fewest.model.tree import Departure, Distilled, Moves, Tree
from fewest.render.html import save_strategy
from fewest.render.strategy import Strategy, get_game, get_tree
from fewest.render.words import (
    describe_assumptions,
    describe_optimality,
    describe_problem,
    describe_strategy,
)
from fewest.search.anytime import Anytime
from fewest.search.exceptions import ExceptionSearch, PlaceSolver, Target, count_in_kernel
from fewest.search.rating import make_greedy_player
from fewest.search.solve import load_if_better
from fewest.search.solvers import make_solver
from fewest.search.steps import Search
from fewest.util.arguments import PathLike, reporting_user_errors, require_choice
from fewest.util.deadline import make_deadline, stop_at
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Exact, Value
from fewest.util.resources import count_threads
from fewest.util.wording import capitalize, make_printable, pluralize

MIN_MOVES_SKIPPED = 2


@dataclass(frozen=True, kw_only=True)
class Distillation:
    """A strategy as a greedy rule and its exceptions. Each of those has `moves` and a `guess`."""

    strategy: str  # the rule's name
    exceptions: list[Departure]
    optimal: bool  # the strategy meets its target, and no fewer exceptions will do
    lower: int  # exceptions that are proved to be needed
    worst: Exact
    total: Exact | None
    sentences: list[str] = field(repr=False)  # the rule, and then each exception
    remark: str | None = field(default=None, repr=False)  # why it is not optimal
    assumptions: tuple[str, ...] = ()  # what `optimal` takes on trust
    whole: Strategy = field(repr=False)  # with a guess for every position

    def save(self, path: PathLike) -> None:
        """Writes an ordinary strategy file, which also records the rule and its exceptions.

        If the name ends in .html, it writes a page.
        """
        verdict = " ".join(self._describe_bounds())
        save_strategy(get_tree(self.whole), path, get_game(self.whole), verdict, self.sentences)

    def __str__(self) -> str:
        tree, width = get_tree(self.whole), len(str(len(self.sentences)))
        numbered = [f"{n:{width}}. {sentence}" for n, sentence in enumerate(self.sentences, 1)]
        lines = [describe_problem(tree.spec), "", *numbered, "", *describe_strategy(tree)]
        return "\n".join(map(make_printable, [*lines, *self._describe_bounds()]))

    def _describe_bounds(self) -> Iterator[str]:
        spec, proviso = get_tree(self.whole).spec, describe_assumptions(self.assumptions)
        verdict = describe_optimality(spec, self.assumptions)
        if wants_cap_only(spec):
            verdict = f"That is within the cap{proviso}"
        if not self.optimal:
            least = (
                f" The rule needs at least {pluralize(self.lower, 'exception')}{proviso}."
                if self.lower
                else ""
            )
            yield f"Not proved optimal: {self.remark}.{least}"
        elif self.exceptions:
            yield f"{verdict}, and no fewer exceptions will do."
        else:
            yield f"{verdict}: the rule needs no exception."


def wants_cap_only(spec: Spec) -> bool:
    """Whether any strategy within the cap will do."""
    return spec.objective == WORST.name and spec.max_guesses is not None


def write_sentences(rules: Rules, name: str, exceptions: list[Departure]) -> list[str]:
    words, sentences = get_vocabulary(rules.game), [_state_rule(rules, name)]
    numbers: dict[Moves, int] = {}
    for exception in exceptions:
        sentences.append(_state_exception(exception, words, numbers))
        numbers[exception.moves] = len(sentences)
    return sentences


def _state_rule(rules: Rules, name: str) -> str:
    words, rule = get_vocabulary(rules.game), GREEDY_RULES[name]
    aim = rule.aim.format(candidates=get_vocabulary(rules.game).candidates)
    order = "alphabetically" if _is_alphabetical(rules) else "in the order given"
    verb, noun = capitalize(words.verb), words.noun
    if rule is FIRST_CANDIDATE and rules.must_guess_secret:
        return f"{verb} the first {noun}, {order}, that fits every reply so far."
    legal = noun if rules.rule == "any" else f"legal {noun}"
    has_own = isinstance(rules, TableRules) and any(
        map(rules.guess_index.__contains__, rules.secrets)
    )
    if rule is FIRST_CANDIDATE and not has_own:
        return f"{verb} the first {legal}, {order}, that {aim}."
    tie = "one that may still be the secret, and then the first" if has_own else "the first"
    article = "any" if rule is FIRST_CANDIDATE else "the"
    return f"{verb} {article} {legal} that {aim}. Of several, take {tie} {order}."


def _state_exception(exception: Departure, words: Vocabulary, numbers: dict[Moves, int]) -> str:
    """`numbers` has the earlier sentences. A long line of play is told from the last one on it."""
    moves = exception.moves
    if not moves:
        return f"But start with {exception.guess}."
    skips = range(len(moves) - 1, MIN_MOVES_SKIPPED - 1, -1)
    skipped = next((count for count in skips if moves[:count] in numbers), 0)
    opening = f"After rule {numbers[moves[:skipped]]}," if skipped else "But"
    condition = " and ".join(f"{guess} {words.link} {reply}" for guess, reply in moves[skipped:])
    return f"{opening} if {condition}, {words.verb} {exception.guess}."


def _is_alphabetical(rules: Rules) -> bool:
    if not isinstance(rules, TableRules) or not rules.is_listed:
        return False
    labels = [rules.game.label(guess).casefold() for guess in rules.all_guesses]
    return labels == sorted(labels) and all(label[:1].isalpha() for label in labels)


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
        return self._search is not None and self._search.draft is not None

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
        tree = search.write()
        exceptions = list_exceptions(tree, player)
        tree = replace(tree, distilled=Distilled(self._name, tuple(exceptions)))
        is_optimal = self._has_optimum and search.lower == len(exceptions)
        lower = int(search.lower)
        if problem.rules.is_partial:
            is_optimal, lower, self._obstacle = False, 0, "the game lists only some of its guesses"
        doubt = "fewer exceptions may do" if self._has_optimum else "a better strategy may exist"
        return Distillation(
            strategy=self._name,
            exceptions=exceptions,
            optimal=is_optimal,
            lower=lower,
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
        tree, solver = anytime.tree, anytime.solver
        has_optimum = takes_any or anytime.gap <= 0
        del anytime
        if tree is None or self._search.value < tree.value:
            return
        if not takes_any and problem.objective == WORST:
            target = target.with_allowance(tree.value)
        search = ExceptionSearch(target)
        search.follow(tree)
        self._search, self._has_optimum = search, has_optimum
        if search.upper == 0:
            return
        if problem.objective == WORST and isinstance(rules, TableRules) and rules.unit_costs:
            del solver  # so that its memory is free for the next
            search.improve(count_in_kernel(search.target, self._threads), self._deadline)
        elif self._has_optimum or problem.objective == WORST:
            guide = solver or make_solver(problem, self._threads)
            search.improve(PlaceSolver(search.target, guide), self._deadline)

    def _share_time(self, share: float) -> float:
        """The moment by which that share of the remaining time is gone."""
        now = time.monotonic()
        return now + (self._deadline - now) * share

    def _find_strategy(self, problem: Problem, *, takes_any: bool) -> Anytime:
        anytime = Search(problem, self._threads)
        anytime.takes_any_strategy = takes_any
        anytime.run(self._share_time(SHARE_FOR_OPTIMUM))
        if anytime.tree is None and anytime.obstacle is None:
            anytime.takes_any_strategy = True
            anytime.run(self._deadline)
        if anytime.obstacle:
            self._obstacle = f"there is no room for a proof: {anytime.obstacle}"
        return anytime
