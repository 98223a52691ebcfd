"""Problems and figures in words, for people."""

import math
from collections.abc import Iterator

from fewest.games.registry import title
from fewest.model.errors import printable
from fewest.model.numbers import Exact, counted, readable, spell
from fewest.model.result import Result
from fewest.model.score import Score
from fewest.model.strategy import Setting, Strategy, Tally

BAR_WIDTH = 40
MOST_BARS = 30


def problem_in_words(setting: Setting) -> str:
    conditions = ["worst case" if setting.objective == "worst" else "average"]
    conditions.append("any guess allowed" if setting.rule == "any" else f"rule {setting.rule}")
    if setting.max_guesses is not None:
        conditions.append(f"at most {counted(setting.max_guesses, 'guess')}")
    if setting.moves:
        conditions.append("after " + " ".join(map("=".join, setting.moves)))
    if setting.first is not None:
        conditions.append(f"{'then' if setting.moves else 'starting with'} {setting.first}")
    return printable(f"{title(setting.game)}: {', '.join(conditions)}")


def has_costs(strategy: Strategy | None) -> bool:
    return strategy is not None and any(node.cost != 1 for node in strategy._nodes)


def spending(amount: Exact, costs: bool) -> str:
    return f"a cost of {spell(amount)}" if costs else counted(amount, "guess")


def tally_in_words(tally: Tally, costs: bool) -> str:
    worst = f"at most {spending(tally.worst, costs)}"
    if tally.total is None or tally.average is None:
        return worst
    return f"{worst}; {spell(tally.total)} in total, {float(tally.average):.4f} on average"


def bars(tally: Tally) -> dict[str, int]:
    """Neighbouring values share a bar when there are too many."""
    values = list(tally.histogram)
    step = -(-len(values) // MOST_BARS) or 1
    found = {}
    for group in (values[first : first + step] for first in range(0, len(values), step)):
        label = spell(group[0]) + (f"-{spell(group[-1])}" if len(group) > 1 else "")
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


def result_in_words(result: Result) -> Iterator[str]:
    setting, tally, costs = result._setting, result._tally, has_costs(result.strategy)
    secrets = counted(result.secrets, "secret")
    yield problem_in_words(setting)
    yield ""
    if result.upper is None:
        found = "no strategy was found"
    elif setting.objective == "worst":
        found = f"{spending(result.upper, costs)} in the worst case, over {secrets}"
    else:
        total = f"{_with_decimals(result.upper)} {'in cost' if costs else 'guesses'} in total"
        found = f"{total}{', by weight,' * _is_weighted(result)} over {secrets}"
        found += f", {float(result.average or 0):.4f} on average"
    yield f"{found[0].upper()}{found[1:]}."
    if result.optimal:
        yield "That is optimal: no strategy does better."
    else:
        least = readable(result.lower, math.floor)
        if setting.objective == "average" and result.average and result.total:
            mean = result.lower * result.average / result.total
            least += f", or {math.floor(mean * 10**4) / 10**4:.4f} on average"
        yield f"Not proved optimal: the optimum is at least {least}."
    for name in result.assumptions:
        yield f"This assumes that {name} is right."
    if result._remark:
        yield f"{result._remark[0].upper()}{result._remark[1:]}."
    if result.first is not None:
        yield f"{'Next' if setting.moves else 'First'} guess: {printable(result.first)}"
    if result.top:
        yield ""
        yield "Best guesses, and their values:"
        width = max(len(guess) for guess, _ in result.top)
        for place, (guess, value) in enumerate(result.top, 1):
            yield f"{place:4}. {printable(guess):{width}}  {spell(value)}"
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
        yield from map(printable, findings)


def _with_decimals(number: Exact) -> str:
    return spell(number) + f" (about {readable(number)})" * (readable(number) != spell(number))


def _is_weighted(result: Result) -> bool:
    return bool(result.average) and result.total != (result.average or 0) * result.secrets


def score_in_words(score: Score) -> Iterator[str]:
    yield f"{counted(score.games, 'game')}, {score.wrong:,} wrong."
    if score.histogram:
        tally = Tally(score.worst, score.total, score.average, score.histogram)
        which = "The others" if score.wrong else "They"
        yield f"{which} took {tally_in_words(tally, score._costs)}."
        yield ""
        yield from bar_chart(tally, score._costs, "games")
