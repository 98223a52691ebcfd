"""What `solve` found, as figures and in words."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from fewest.games.registry import get_saved_vocabulary, make_digest
from fewest.model.extras import Vocabulary, get_extras
from fewest.model.objective import AVERAGE, OBJECTIVES, SIZE, WORST
from fewest.model.problem import Spec, State
from fewest.model.solver import Solver
from fewest.model.tree import Tally, Tree
from fewest.render.strategy import Strategy, get_game, get_tree
from fewest.render.words import (
    describe_assumptions,
    describe_chance,
    describe_data,
    describe_expectation,
    describe_lottery,
    describe_optimality,
    describe_problem,
    describe_spending,
    draw_bar_chart,
    draw_odds,
)
from fewest.util.numbers import (
    Exact,
    format_exact,
    format_percent,
    format_rounded,
    format_short,
    make_exact,
)
from fewest.util.wording import capitalize, list_groups, make_printable, pluralize


@dataclass(frozen=True)
class GuessGroup:
    """Guesses that the game's symmetries make equally good. `guess` is the first of them."""

    guess: str
    value: Exact
    count: int
    guesses: list[str]


def make_ranking(solver: Solver, state: State, count: int) -> list[GuessGroup]:
    rules = solver.problem.rules
    if rules.has_ended(state.position) or state.left == 0:
        return []
    label = rules.game.label
    return [
        GuessGroup(label(guesses[0]), make_exact(value), len(guesses), list(map(label, guesses)))
        for guesses, value in solver.rank(state, count)
    ]


def describe_groups(
    groups: Sequence[GuessGroup], moves: str, values: str, format_value: Callable[[Exact], str]
) -> Iterator[str]:
    if not groups:
        return
    yield f"Best {moves}, and their {values}:"
    width = max(len(group.guess) for group in groups)
    for place, group in enumerate(groups, 1):
        line = f"{place:4}. {make_printable(group.guess):{width}}  {format_value(group.value)}"
        others = group.count - 1
        yield f"{line}  with {pluralize(others, 'mirror image')}" if others else line


@dataclass(frozen=True, kw_only=True)
class Result:
    """Bounds on the optimum, counted from the position given, and the strategy that meets `upper`.

    They are guesses (or cost) for the worst case, and their weighted sum over all secrets for the
    average; the hardest secret's average for "mixed"; steps for the size; the weight that is lost
    for losses; and the length or cost of a static list. With no strategy, `upper` and the
    strategy's figures are None. A construction too large to write out has `upper`, `worst` and
    `first` alone.
    """

    lower: Exact
    upper: Exact | None
    secrets: int
    first: str | None
    strategy: Strategy | None = field(repr=False)
    top: list[GuessGroup] | None = None  # the best next guesses, if asked for
    assumptions: tuple[str, ...] = ()  # what `lower` takes on trust
    # Why the search did not finish, or the theorem that took its place.
    remark: str | None = field(default=None, repr=False)
    guesses: list[str] | None = field(default=None, repr=False)  # the list, if it is static
    nodes: int = field(compare=False)
    seconds: float = field(compare=False)
    _spec: Spec = field(repr=False)
    _alike: tuple[tuple[str, ...], ...] = field(default=(), repr=False)

    @property
    def optimal(self) -> bool:
        """Whether the bounds meet."""
        return self.lower == self.upper

    @property
    def digest(self) -> str | None:
        """Of the game's word lists or table, as `verify` gives it."""
        return make_digest(self._spec.game)

    @property
    def worst(self) -> Exact | None:
        """The most that the strategy spends on any secret."""
        if self._tree:
            return max(tree.tally.worst for _, tree in self._tree.tickets)
        return self.upper if self._spec.objective == WORST.name and not self._is_static else None

    @property
    def total(self) -> Exact | None:
        """What the strategy spends, summed over the secrets by their weights."""
        total = self._expect(lambda tally: tally.total)
        return None if total is None else make_exact(total)

    @property
    def average(self) -> Fraction | None:
        """The total over the total weight."""
        return self._expect(lambda tally: tally.average)

    def _expect(self, get_figure: Callable[[Tally], Exact | None]) -> Fraction | None:
        """Over the strategies of a lottery, if it is one."""
        expected = Fraction(0)
        for chance, tree in self._tree.tickets if self._tree else ():
            figure = get_figure(tree.tally)
            if figure is None:
                return None
            expected += chance * figure
        return expected if self._tree else None

    @property
    def odds(self) -> dict[str, Exact] | None:
        """Under the objective "mixed", each secret's chance in the oracle's best mixture."""
        return self._tree.lottery.odds if self._tree and self._tree.lottery else None

    @property
    def histogram(self) -> dict[Exact, int] | None:
        """How many secrets take each number of guesses, or each cost."""
        return self._tree.tally.histogram if self._tree and not self.odds else None

    @property
    def steps(self) -> int | None:
        """The positions in the whole tree where a guess is made."""
        return self._tree.steps if self._tree and not self.odds else None

    @property
    def chance(self) -> Fraction | None:
        """Under the objective "losses", the share of the weight that is found within the cap."""
        return self._tree.chance if self._tree else None

    def __str__(self) -> str:
        paragraphs = [
            [describe_problem(self._spec), *describe_data(self._spec)],
            list(self._describe_bounds()),
            list(self._describe_groups()),
            list(self._draw_histogram()),
            self._list_game_remarks(),
        ]
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)

    def _repr_html_(self) -> str:
        import html

        frame = self.strategy._repr_html_() if self.strategy else ""
        return f"<pre>{html.escape(str(self))}</pre>{frame}"

    @property
    def _is_static(self) -> bool:
        return self.guesses is not None

    @property
    def _tree(self) -> Tree | None:
        return get_tree(self.strategy) if self.strategy else None

    @property
    def _words(self) -> Vocabulary:
        return get_saved_vocabulary(self._spec.game)

    def _describe_groups(self) -> Iterator[str]:
        words, objective = self._words, OBJECTIVES[self._spec.objective]
        groups, weight = self.top or (), self._tree.weight if self._tree else 0
        if words.prefers_averages and objective == AVERAGE and weight:
            return describe_groups(
                groups, words.moves, "averages", lambda total: format_short(Fraction(total, weight))
            )
        return describe_groups(groups, words.moves, objective.values, words.format_amount)

    def _describe_bounds(self) -> Iterator[str]:
        yield f"{capitalize(self._describe_upper())}."
        proviso = describe_assumptions(self.assumptions)
        if self.optimal:
            rival = (
                "fixed list"
                if self._is_static
                else "lottery"
                if self.odds
                else self._words.strategy
            )
            yield f"That is optimal{proviso}: no {rival} does better."
        else:
            yield f"Not proved optimal: the optimum is at least {self._describe_lower()}{proviso}."
        if self.remark:
            yield f"{capitalize(self.remark)}."
        if self.guesses:
            yield from self._describe_list(self.guesses)
        elif self.first is not None:
            which = "Next" if self._spec.moves else "First"
            yield f"{which} {self._words.move}: {make_printable(self.first)}"

    def _describe_list(self, guesses: list[str]) -> Iterator[str]:
        yield make_printable(f"Whatever the replies, ask {', '.join(guesses)}.")
        if self._tree and self._tree.depth > len(guesses):
            yield "Their replies settle the secret, and one more guess wins."

    def _describe_upper(self) -> str:
        words = self._words
        if self.upper is None:
            return f"no {words.strategy} was found"
        secrets = pluralize(self.secrets, words.secret)
        has_costs = self._tree is not None and self._tree.has_costs
        if self.guesses is not None:
            count, cost = len(self.guesses), format_exact(self.upper)
            price = "" if count == self.upper else f" at a cost of {cost}"
            return f"{pluralize(count, words.move)}, fixed beforehand{price}, for {secrets}"
        if self._tree and self._tree.lottery:
            return f"{describe_lottery(self._tree)}, over {secrets}"
        if self._spec.objective == SIZE.name:
            return f"{pluralize(self.upper, 'step')} in the whole tree, over {secrets}"
        if self._tree and self.chance is not None:
            return self._describe_losses(self._tree, self.chance)
        if self._spec.objective == WORST.name:
            spending = describe_spending(self.upper, has_costs, words)
            return f"{spending} in the worst case, over {secrets}"
        if self._spec.objective != AVERAGE.name:
            description = OBJECTIVES[self._spec.objective].description
            return f"{format_exact(self.upper)} for the {description}, over {secrets}"
        if words.prefers_averages:
            return f"{describe_expectation(self.average or 0, has_costs, words)}, over {secrets}"
        return self._describe_total(self.upper, has_costs, secrets)

    def _describe_total(self, upper: Exact, has_costs: bool, secrets: str) -> str:
        amount, average = format_exact(upper), self.average or 0
        if format_rounded(upper) != amount:
            amount += f" (about {format_rounded(upper)})"
        total = f"{amount} {'in cost' if has_costs else 'guesses'} in total"
        if average and self.total != average * self.secrets:
            total += ", by weight,"
        return f"{total} over {secrets}, {float(average):.4f} on average"

    def _describe_losses(self, tree: Tree, chance: Fraction) -> str:
        won, lost, words = tree.weight - tree.value, tree.value, self._words
        write = format_short if words.prefers_averages else format_rounded
        if tree.weight == self.secrets and isinstance(lost, int):
            counts = (
                f"it wins {won:,} of {pluralize(self.secrets, words.secret)}, and loses {lost:,}"
            )
        else:
            counts = f"by weight it wins {write(won)}, and loses {write(lost)}"
        return f"{describe_chance(chance, tree.left, words)}: {counts}"

    def _describe_lower(self) -> str:
        prefers_averages = self._words.prefers_averages
        text = (format_short if prefers_averages else format_rounded)(self.lower, math.floor)
        if self._tree and self.chance is not None:
            best_chance = 1 - Fraction(self.lower) / (self._tree.weight or 1)
            text += f" lost, or a chance of at most {format_percent(best_chance, math.ceil)}"
        if self._spec.objective == AVERAGE.name and self.average and self.total:
            mean = self.lower * self.average / self.total
            if prefers_averages:
                return format_short(mean, math.floor)
            text += f", or {math.floor(mean * 10**4) / 10**4:.4f} on average"
        return text

    def _draw_histogram(self) -> Iterator[str]:
        if self.odds:
            yield from draw_odds(self.odds, self._words)
        elif self._tree and self.first is not None and not self._is_static:
            tally = self._tree.tally
            noun = (
                self._words.secrets if sum(tally.histogram.values()) == self.secrets else "endings"
            )
            yield from draw_bar_chart(tally, self._tree.has_costs, noun, self._words)

    def _list_game_remarks(self) -> list[str]:
        game, words = get_game(self.strategy) if self.strategy else None, self._words
        heading = (
            f"No {words.move} separates these {words.secrets}, so each group shares an answer:"
        )
        lines = list_groups(heading, self._alike)
        lines += get_extras(game).remark_on_solution() if game else []
        return list(map(make_printable, lines))


def describe_verdict(result: Result) -> str:
    """For a page, beside the strategy's figures."""
    spec = result._spec  # noqa: SLF001
    if not result.optimal:
        return "It is not proved to be the best."
    return f"{describe_optimality(spec, result.assumptions, is_static=bool(result.guesses))}."


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped `solve`. `result` has the bounds and the best strategy so far."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result
