"""Problems and figures in words, for people."""

import math
from collections.abc import Iterator

from fewest.core.score import Score
from fewest.games.registry import format_title
from fewest.search.result import Result
from fewest.strategy import Spec, Strategy, Tally
from fewest.util.errors import make_printable
from fewest.util.numbers import Exact, format_exact, format_rounded, pluralize

BAR_WIDTH = 40
MAX_BARS = 30


def describe_problem(spec: Spec) -> str:
    conditions = ["worst case" if spec.objective == "worst" else "average"]
    conditions.append("any guess allowed" if spec.rule == "any" else f"rule {spec.rule}")
    if spec.max_guesses is not None:
        conditions.append(f"at most {pluralize(spec.max_guesses, 'guess')}")
    if spec.moves:
        conditions.append("after " + " ".join(map("=".join, spec.moves)))
    if spec.first is not None:
        conditions.append(f"{'then' if spec.moves else 'starting with'} {spec.first}")
    return make_printable(f"{format_title(spec.game)}: {', '.join(conditions)}")


def has_costs(strategy: Strategy | None) -> bool:
    return strategy is not None and any(node.cost != 1 for node in strategy._nodes)


def describe_spending(amount: Exact, costs: bool) -> str:
    return f"a cost of {format_exact(amount)}" if costs else pluralize(amount, "guess")


def describe_tally(tally: Tally, costs: bool) -> str:
    worst = f"at most {describe_spending(tally.worst, costs)}"
    if tally.total is None or tally.average is None:
        return worst
    return f"{worst}; {format_exact(tally.total)} in total, {float(tally.average):.4f} on average"


def bars(tally: Tally) -> dict[str, int]:
    """Neighbouring values share a bar when there are too many."""
    values = list(tally.histogram)
    step = -(-len(values) // MAX_BARS) or 1
    found = {}
    for group in (values[first : first + step] for first in range(0, len(values), step)):
        label = format_exact(group[0]) + (f"-{format_exact(group[-1])}" if len(group) > 1 else "")
        found[label] = sum(tally.histogram[value] for value in group)
    return found


def bar_chart(tally: Tally, costs: bool, noun: str = "secrets") -> Iterator[str]:
    heights = bars(tally)
    heading = "cost" if costs else "guesses"
    tallest = max(heights.values(), default=1)
    left, right = max(map(len, [heading, *heights])), max(len(noun), len(f"{tallest:,}"))
    yield f"{heading:>{left}}  {noun:>{right}}"
    for label, count in heights.items():
        yield f"{label:>{left}}  {count:>{right},}  {'█' * max(1, count * BAR_WIDTH // tallest)}"


def describe_result(result: Result) -> Iterator[str]:
    spec, tally, costs = result._spec, result._tally, has_costs(result.strategy)
    secrets = pluralize(result.secrets, "secret")
    yield describe_problem(spec)
    yield ""
    if result.upper is None:
        found = "no strategy was found"
    elif spec.objective == "worst":
        found = f"{describe_spending(result.upper, costs)} in the worst case, over {secrets}"
    else:
        total = f"{_with_decimals(result.upper)} {'in cost' if costs else 'guesses'} in total"
        found = f"{total}{', by weight,' * _is_weighted(result)} over {secrets}"
        found += f", {float(result.average or 0):.4f} on average"
    yield f"{found[0].upper()}{found[1:]}."
    if result.optimal:
        yield "That is optimal: no strategy does better."
    else:
        least = format_rounded(result.lower, math.floor)
        if spec.objective == "average" and result.average and result.total:
            mean = result.lower * result.average / result.total
            least += f", or {math.floor(mean * 10**4) / 10**4:.4f} on average"
        yield f"Not proved optimal: the optimum is at least {least}."
    for name in result.assumptions:
        yield f"This assumes that {name} is right."
    if result._remark:
        yield f"{result._remark[0].upper()}{result._remark[1:]}."
    if result.first is not None:
        yield f"{'Next' if spec.moves else 'First'} guess: {make_printable(result.first)}"
    if result.top:
        yield ""
        yield "Best guesses, and their values:"
        width = max(len(guess) for guess, _ in result.top)
        for place, (guess, value) in enumerate(result.top, 1):
            yield f"{place:4}. {make_printable(guess):{width}}  {format_exact(value)}"
    if tally and result.first is not None:
        yield ""
        once_each = sum(tally.histogram.values()) == result.secrets
        yield from bar_chart(tally, costs, "secrets" if once_each else "endings")
    if (
        result.strategy
        and result.strategy._game
        and (findings := result.strategy._game._findings())
    ):
        yield ""
        yield from map(make_printable, findings)


def _with_decimals(number: Exact) -> str:
    return format_exact(number) + f" (about {format_rounded(number)})" * (
        format_rounded(number) != format_exact(number)
    )


def _is_weighted(result: Result) -> bool:
    return bool(result.average) and result.total != (result.average or 0) * result.secrets


def describe_score(score: Score) -> Iterator[str]:
    yield f"{pluralize(score.games, 'game')}, {score.wrong:,} wrong."
    if score.histogram:
        tally = Tally(score.worst, score.total, score.average, score.histogram)
        which = "The others" if score.wrong else "They"
        yield f"{which} took {describe_tally(tally, score._costs)}."
        yield ""
        yield from bar_chart(tally, score._costs, "games")
