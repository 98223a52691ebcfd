"""Problems and figures in words, for people."""

import math
from collections.abc import Iterable, Iterator

from fewest.core.objective import OBJECTIVES, SIZE
from fewest.core.spec import Spec
from fewest.core.state import Cap
from fewest.core.tree import Tally, Tree
from fewest.games.registry import format_title
from fewest.util.numbers import (
    INFINITY,
    Exact,
    Value,
    format_exact,
    format_percent,
    format_rounded,
    make_exact,
)
from fewest.util.wording import make_printable, pluralize, quote

BAR_WIDTH = 40
MAX_BARS = 30


def describe_problem(spec: Spec) -> str:
    conditions = [OBJECTIVES[spec.objective].description]
    conditions.append("any guess allowed" if spec.rule == "any" else f"rule {spec.rule}")
    if spec.max_guesses is not None:
        conditions.append(f"at most {pluralize(spec.max_guesses, 'guess')}")
    if spec.moves:
        conditions.append("after " + " ".join(map("=".join, spec.moves)))
    if spec.first is not None:
        conditions.append(f"{'then' if spec.moves else 'starting with'} {spec.first}")
    return make_printable(f"{format_title(spec.game)}: {', '.join(conditions)}")


def describe_spending(amount: Exact, has_costs: bool) -> str:
    return f"a cost of {format_exact(amount)}" if has_costs else pluralize(amount, "guess")


def describe_tally(tally: Tally, has_costs: bool) -> str:
    worst = f"at most {describe_spending(tally.worst, has_costs)}"
    if tally.total is None or tally.average is None:
        return worst
    return f"{worst}; {format_exact(tally.total)} in total, {float(tally.average):.4f} on average"


def describe_strategy(tree: Tree) -> Iterator[str]:
    """What it achieves."""
    yield f"This strategy takes {describe_tally(tree.tally, tree.has_costs)}."
    if tree.spec.objective == SIZE.name:
        yield f"It has {pluralize(tree.steps, 'step')}."
    if tree.chance is not None:
        yield f"It has {describe_chance(tree.chance, tree.left)}."


def describe_recipes(tree: Tree) -> Iterator[str]:
    """How it can be remembered, if it says."""
    if tree.fixed_guesses:
        yield make_printable(f"Whatever the replies, it asks {', '.join(tree.fixed_guesses)}.")
    if tree.distilled:
        exceptions = pluralize(len(tree.distilled.exceptions), "exception")
        yield f"It follows the rule {quote(tree.distilled.strategy)}, with {exceptions}."


def describe_assumptions(names: Iterable[str]) -> Iterator[str]:
    return (f"This assumes that {name} is right." for name in names)


def describe_bounds(lower: Value, upper: Value) -> str:
    """It goes before each line of progress."""
    bounds = []
    if lower:
        bounds.append(f"at least {format_rounded(make_exact(lower), math.floor)}")
    if upper != INFINITY:
        bounds.append(f"at most {format_rounded(make_exact(upper), math.ceil)}")
    return f"{', '.join(bounds)}; " if bounds else ""


def describe_chance(chance: Exact, guesses: Cap) -> str:
    return (
        f"a chance of {format_percent(chance)} to finish within {pluralize(int(guesses), 'guess')}"
    )


def measure_bars(tally: Tally) -> dict[str, int]:
    """Each bar's height, by its label. Neighbouring values share a bar when there are too many."""
    values = list(tally.histogram)
    values_per_bar = max(math.ceil(len(values) / MAX_BARS), 1)
    heights = {}
    for first in range(0, len(values), values_per_bar):
        group = values[first : first + values_per_bar]
        label = format_exact(group[0])
        if len(group) > 1:
            label += f"-{format_exact(group[-1])}"
        heights[label] = sum(tally.histogram[value] for value in group)
    return heights


def draw_bar_chart(tally: Tally, has_costs: bool, noun: str) -> Iterator[str]:
    heights = measure_bars(tally)
    heading = "cost" if has_costs else "guesses"
    tallest = max(heights.values(), default=1)
    label_width = max(map(len, [heading, *heights]))
    count_width = max(len(noun), len(f"{tallest:,}"))
    yield f"{heading:>{label_width}}  {noun:>{count_width}}"
    for label, count in heights.items():
        bar = "█" * max(1, count * BAR_WIDTH // tallest)
        yield f"{label:>{label_width}}  {count:>{count_width},}  {bar}"
