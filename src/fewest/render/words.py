"""Problems and figures in words, for people."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fewest.games.registry import format_title, get_saved_vocabulary, make_digest
from fewest.model.extras import Vocabulary
from fewest.model.objective import MIXED, OBJECTIVES, SIZE
from fewest.model.problem import Cap, Spec
from fewest.model.tree import Tally, Tree
from fewest.model.variants.game import describe_oracle
from fewest.util.numbers import (
    INFINITY,
    Exact,
    Value,
    format_exact,
    format_percent,
    format_rounded,
    format_short,
    make_exact,
)
from fewest.util.wording import join_names, make_printable, pluralize, quote

BAR_WIDTH = 40
MAX_BARS = 30
MAX_ALIKE = 4  # names on one line of the odds
MAX_DENOMINATOR = 10**6  # of a fraction that is worth reading


def describe_problem(spec: Spec) -> str:
    conditions, move = (
        [OBJECTIVES[spec.objective].description],
        get_saved_vocabulary(spec.game).move,
    )
    conditions.append(f"any {move} allowed" if spec.rule == "any" else f"rule {spec.rule}")
    if spec.game.is_variant:
        conditions.insert(0, describe_oracle(spec.game.lies, spec.game.boards))
    if spec.max_guesses is not None:
        conditions.append(f"at most {pluralize(spec.max_guesses, move)}")
    if spec.moves:
        conditions.append("after " + " ".join(map("=".join, spec.moves)))
    if spec.first is not None:
        conditions.append(f"{'then' if spec.moves else 'starting with'} {spec.first}")
    return make_printable(f"{format_title(spec.game)}: {', '.join(conditions)}")


def describe_data(spec: Spec) -> Iterator[str]:
    """Two word lists or tables may share a heading, but not this."""
    if digest := make_digest(spec.game):
        yield f"Digest of its data: {digest}"


def state_problem(spec: Spec) -> dict[str, Any]:
    """For JSON."""
    stated = {name: getattr(spec, name) for name in Spec.__struct_fields__}
    moves = [list(move) for move in spec.moves]
    if spec.game.is_variant:
        stated |= {"lies": spec.game.lies, "boards": spec.game.boards}
    return stated | {
        "game": format_title(spec.game),
        "moves": moves,
        "digest": make_digest(spec.game),
    }


def describe_spending(amount: Exact, has_costs: bool, words: Vocabulary) -> str:
    if has_costs:
        return f"a cost of {format_rounded(amount) if words.prefers_averages else format_exact(amount)}"
    if isinstance(amount, int):
        return pluralize(amount, words.move)
    return f"{words.format_amount(amount)} {words.moves}"


def describe_expectation(average: Exact, has_costs: bool, words: Vocabulary) -> str:
    return f"expected {'cost' if has_costs else f'number of {words.moves}'} {format_short(average)}"


def describe_tally(tally: Tally, has_costs: bool, words: Vocabulary) -> str:
    worst = f"at most {describe_spending(tally.worst, has_costs, words)}"
    if tally.total is None or tally.average is None:
        return worst
    if words.prefers_averages and has_costs:
        worst = f"a cost of at most {format_rounded(tally.worst)}"
    if words.prefers_averages:
        return f"{worst}, and {format_short(tally.average)} on average"
    return f"{worst}; {format_exact(tally.total)} in total, {float(tally.average):.4f} on average"


def describe_strategy(tree: Tree) -> Iterator[str]:
    """What it achieves."""
    words = get_saved_vocabulary(tree.spec.game)
    if tree.lottery:
        count, mirrors = (
            len(tree.tickets),
            " and their mirror images" * bool(tree.lottery.symmetries),
        )
        yield f"This lottery takes {describe_lottery(tree)}."
        yield f"It draws from {pluralize(count, words.strategy)}{mirrors}."
        return
    yield f"This {words.strategy} takes {describe_tally(tree.tally, tree.has_costs, words)}."
    if tree.is_unfinished:
        yield "It stops short at some endings, where more tests would help."
    if tree.spec.objective == SIZE.name:
        yield f"It has {pluralize(tree.steps, 'step')}."
    if tree.chance is not None:
        yield f"It has {describe_chance(tree.chance, tree.left, words)}."


def describe_lottery(tree: Tree) -> str:
    words, value = get_saved_vocabulary(tree.spec.game), tree.value
    has_costs = any(each.has_costs for _, each in tree.tickets)
    amount = format_rounded(value, math.ceil)
    if amount != format_exact(value) and value.denominator < MAX_DENOMINATOR:
        amount = f"{value} (about {format_rounded(value)})"
    spending = (
        f"a cost of {amount}"
        if has_costs
        else f"{amount} {words.move if value == 1 else words.moves}"
    )
    return f"{spending} on average for the hardest {words.secret}"


def group_odds(odds: Mapping[str, Exact]) -> list[tuple[str, Exact]]:
    """If the secrets are many, those with equal chances share a line. The likeliest then come first."""
    if len(odds) <= MAX_BARS:
        return list(odds.items())
    alike: dict[Exact, list[str]] = {}
    for label, chance in odds.items():
        alike.setdefault(chance, []).append(label)
    return [
        (join_names(alike[chance], MAX_ALIKE), chance) for chance in sorted(alike, reverse=True)
    ]


def draw_odds(odds: Mapping[str, Exact], words: Vocabulary) -> Iterator[str]:
    groups, highest = group_odds(odds), max(odds.values())
    shown = [(make_printable(names), chance) for names, chance in groups[:MAX_BARS]]
    width = max(len(names) for names, _ in shown)
    yield f"The oracle's odds, for each {words.secret}:"
    for names, chance in shown:
        bar = "█" * math.ceil(chance * BAR_WIDTH / 2 / highest)
        yield f"{names:>{width}}  {float(chance):7.3%}  {bar}".rstrip()
    if len(groups) > MAX_BARS:
        yield "The others are less likely; --json has them all."


def describe_recipes(tree: Tree) -> Iterator[str]:
    """How it can be remembered, if it says."""
    if tree.fixed_guesses:
        yield make_printable(f"Whatever the replies, it asks {', '.join(tree.fixed_guesses)}.")
    if tree.distilled:
        exceptions = pluralize(len(tree.distilled.exceptions), "exception")
        yield f"It follows the rule {quote(tree.distilled.strategy)}, with {exceptions}."


def describe_assumptions(assumptions: Iterable[str]) -> str:
    """To follow a bound, in the same sentence."""
    clauses = [
        f"{each} is right" if each.endswith((".lower_bound", ".replies")) else each
        for each in assumptions
    ]
    return f" if {' and '.join(clauses)}" if clauses else ""


def describe_hints(hints: Iterable[str]) -> list[str]:
    """What may tell apart the names of one ending."""
    return [
        f"Or try {hint}." if place else f"To tell them apart, try {hint}."
        for place, hint in enumerate(hints)
    ]


def describe_bounds(lower: Value, upper: Value) -> str:
    """It goes before each line of progress."""
    bounds = []
    if lower:
        bounds.append(f"at least {format_short(make_exact(lower), math.floor)}")
    if upper != INFINITY:
        bounds.append(f"at most {format_short(make_exact(upper), math.ceil)}")
    return f"{', '.join(bounds)}; " if bounds else ""


def describe_chance(chance: Exact, guesses: Cap, words: Vocabulary) -> str:
    return f"a chance of {format_percent(chance)} to finish within {pluralize(int(guesses), words.move)}"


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


def draw_bar_chart(tally: Tally, has_costs: bool, noun: str, words: Vocabulary) -> Iterator[str]:
    heights = measure_bars(tally)
    heading = "cost" if has_costs else words.moves
    tallest = max(heights.values(), default=1)
    label_width = max(map(len, [heading, *heights]))
    count_width = max(len(noun), len(f"{tallest:,}"))
    yield f"{heading:>{label_width}}  {noun:>{count_width}}"
    for label, count in heights.items():
        bar = "█" * max(1, count * BAR_WIDTH // tallest)
        yield f"{label:>{label_width}}  {count:>{count_width},}  {bar}"


def describe_optimality(spec: Spec, assumptions: Iterable[str], *, is_static: bool = False) -> str:
    """Says which figure is optimal, for a place where others stand beside it."""
    rival = "fixed list" if is_static else get_saved_vocabulary(spec.game).strategy
    if spec.objective == MIXED.name:
        rival = "lottery"
    if spec.rule != "any":
        rival = f"such {rival}"
    claim = "is shorter" if is_static else OBJECTIVES[spec.objective].better
    first = "" if spec.first is None else f" that starts with {spec.first}"
    has_cap = spec.max_guesses is not None and OBJECTIVES[spec.objective].has_strict_cap
    cap = f" within a cap of {spec.max_guesses}" if has_cap else ""
    return f"No {rival}{first} {claim}{cap}{describe_assumptions(assumptions)}"
