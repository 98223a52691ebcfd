"""Advice, reviews and scores in words."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from fewest.model.objective import AVERAGE, LOSSES, SIZE, WORST, Objective
from fewest.model.tree import Tally
from fewest.model.vocabulary import Vocabulary
from fewest.play.coach import Hint
from fewest.play.review import ReviewedMove
from fewest.play.scoresheet import Score
from fewest.render.words import (
    describe_chance,
    describe_hints,
    describe_spending,
    describe_tally,
    draw_bar_chart,
)
from fewest.search.ranking import describe_groups
from fewest.util.numbers import Exact, Rounding, format_exact, format_percent, format_rounded
from fewest.util.wording import join_names, make_printable, pluralize

MIN_NOTABLE_LUCK = 0.1  # against the average, where nearly every reply has some
RANKED_AS = {AVERAGE: "averages", LOSSES: "chances of winning"}
REVIEWED_AS = {
    WORST: "the worst case",
    AVERAGE: "the average",
    SIZE: "the steps in the whole tree",
    LOSSES: "the chance of running out of {words.moves}",
}


def describe_hint(hint: Hint) -> Iterator[str]:
    advice, words = hint.advice, hint.words
    yield from map(make_printable, hint.notes)
    if advice.guess is None:
        yield make_printable(f"The answer is {advice.answer}.")
        yield from map(make_printable, describe_hints(hint.remarks))
        return
    if advice.candidates is not None:
        count = pluralize(advice.candidates, words.candidate)
        names = hint.listing or ", ".join(advice.names or ())
        yield make_printable(f"{count}: {names}" if names else f"{count}.")
    if advice.remark:
        yield advice.remark
    sentences = [f"Try {advice.guess}."]
    if advice.upper is not None:
        sentences.append(_describe_upper(advice.upper, hint))
    if advice.optimal and hint.left:
        sentences.append("Nothing is better.")
    elif advice.basis:
        sentences += ["It is not proved optimal.", advice.basis]
    yield make_printable(" ".join(sentences))
    if advice.reason:
        yield advice.reason
    if hint.choices:
        yield make_printable(f"Its states: {' | '.join(hint.choices)}")
    values = RANKED_AS[hint.objective] if hint.weight else hint.objective.values
    yield from describe_groups(advice.top or (), words.moves, values, partial(_format_ranked, hint))


def describe_review(
    moves: list[ReviewedMove], objective: Objective, words: Vocabulary
) -> Iterator[str]:
    rows = [["", words.move, "reply", words.candidates, "best", "played", ""]]
    for number, move in enumerate(moves, 1):
        rows.append([f"{number}.", *make_review_row(move, objective, words)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    yield ""
    yield from sum_up_review(moves, objective, words)


def sum_up_review(
    moves: list[ReviewedMove], objective: Objective, words: Vocabulary
) -> Iterator[str]:
    """What the figures mean, and last the verdict."""
    what = REVIEWED_AS[objective].format(words=words)
    yield f"'best' and 'played' are {what} from there, with best play and with that {words.move}."
    if any(move.best_bounds for move in moves):
        best = f"the best {words.strategy} found"
        yield f"A single number is exact. A range runs from a proved bound to {best}."
    mistakes = sum(move.grade == "mistake" for move in moves)
    skill = pluralize(mistakes, "mistake") if mistakes else "no mistakes"
    if not any(move.grade in ("best", "mistake") for move in moves):
        skill = "no move was graded"
    elif any(move.grade == "unknown" for move in moves):
        skill += " among the moves graded"
    luck = _sum_up_luck(moves, objective)
    yield f"Skill: {skill}. Luck: {luck}." if luck else f"Skill: {skill}."


def _sum_up_luck(moves: list[ReviewedMove], objective: Objective) -> str | None:
    """A total is given only if every move has its part in it."""
    unknown = [
        str(number)
        for number, move in enumerate(moves, 1)
        if move.luck is None and not move.luck_bounds
    ]
    if len(unknown) == len(moves):
        return None
    if unknown:
        which = "move" if len(unknown) == 1 else "moves"
        return f"no total, since that of {which} {join_names(unknown)} is not known"
    bounds = [move.luck_bounds or (move.luck or 0, move.luck or 0) for move in moves]
    least, most = (sum(each) for each in zip(*bounds, strict=True))
    luck = _describe_luck_between(least, most, objective)
    return (
        f"the replies {luck} in this one game" if objective.is_additive else f"the replies {luck}"
    )


def describe_score(score: Score, has_costs: bool, words: Vocabulary) -> Iterator[str]:
    yield f"{pluralize(score.games, 'game')}, {score.wrong:,} wrong."
    if score.histogram:
        tally = Tally(score.worst, score.total, score.average, score.histogram)
        subject = "The others" if score.wrong else "They"
        yield f"{subject} took {describe_tally(tally, has_costs, words)}."
        if score.lost is not None and score.chance is not None:
            lost, won = format_rounded(score.lost), format_percent(score.chance)
            yield f"Games past the cap, by weight: {lost}. So {won} were won in time."
        yield ""
        yield from draw_bar_chart(tally, has_costs, "games", words)


def _describe_upper(upper: Exact, hint: Hint) -> str:
    if not hint.left:
        return f"No {hint.words.move} is left within the cap, so it only aims to finish soon."
    if hint.advice.chance is not None:
        return f"That gives {describe_chance(hint.advice.chance, hint.left, hint.words)} from here."
    if hint.objective == SIZE:
        return f"That takes a tree of {pluralize(upper, 'step')} from here."
    if not hint.weight:
        return (
            f"That takes at most {describe_spending(upper, hint.has_costs, hint.words)} from here."
        )
    unit = "in cost" if hint.has_costs else hint.words.moves
    return f"That takes {float(upper / hint.weight):.3f} {unit} on average from here."


def _format_ranked(hint: Hint, value: Exact) -> str:
    if not hint.weight:
        return format_exact(value)
    mean = Fraction(value) / hint.weight
    return format_percent(1 - mean) if hint.objective == LOSSES else f"{float(mean):.3f}"


def make_review_row(move: ReviewedMove, objective: Objective, words: Vocabulary) -> list[str]:
    write = partial(_format_mean, objective)
    best = _format_value(move.best, move.best_bounds, write)
    played = _format_value(move.played, move.played_bounds, write)
    counts = f"{move.before:,} → {move.after:,}"
    cells = [move.guess, move.reply, counts, best, played]
    return list(map(make_printable, [*cells, _describe_grade(move, objective, words)]))


def _format_value(
    value: Exact | None,
    bounds: tuple[Exact, Exact | None] | None,
    write: Callable[[Exact, Rounding], str],
) -> str:
    if bounds is None:
        return "-" if value is None else write(value, round)
    lower, upper = bounds
    if lower == upper:
        return write(lower, round)
    if upper is None:
        return f"{write(lower, math.floor)} or more" if lower else "-"
    return f"{write(lower, math.floor)} to {write(upper, math.ceil)}"


def _format_mean(objective: Objective, value: Exact, rounding: Rounding) -> str:
    if objective == LOSSES:
        return format_percent(value, rounding)
    return f"{rounding(value * 100) / 100:.2f}" if objective == AVERAGE else format_exact(value)


def _describe_grade(move: ReviewedMove, objective: Objective, words: Vocabulary) -> str:
    if move.grade == "unknown":
        return _describe_estimate(move, objective, words)
    remark = {
        "best": "sound",
        "mistake": f"mistake: {move.better} was better" if move.better else "mistake: it was over",
        "lost": f"too few {words.moves} were left",
    }[move.grade]
    loss = 0 if move.best is None or move.played is None else move.played - move.best
    if objective == AVERAGE and 0 < loss * 100 < 1:
        remark += ", by under 0.01"
    if move.luck and (not objective.is_additive or abs(float(move.luck)) >= MIN_NOTABLE_LUCK):
        luck = _describe_luck(move.luck, objective)
        remark += f"; {'lucky' if move.luck > 0 else 'unlucky'}, the reply {luck}"
    return remark


def _describe_estimate(move: ReviewedMove, objective: Objective, words: Vocabulary) -> str:
    if move.best_bounds is None or move.played_bounds is None:
        return "not graded: the search is too long"
    (_, best_upper), (played_lower, played_upper) = move.best_bounds, move.played_bounds
    if best_upper is None:
        if move.better:
            return f"estimate: {move.better} splits the {words.candidates} better"
        return f"estimate: no {words.move} was found that splits the {words.candidates} better"
    if move.better and played_lower > best_upper:
        remark = f"by the bounds, {move.better} was better"
        is_close = objective.is_weighted and played_upper and (played_upper - best_upper) * 100 < 1
        return f"{remark}, though barely" if is_close else remark
    if played_upper is None:
        return f"estimate: no {words.strategy} was found after this {words.move}"
    if move.better:
        return f"estimate: {move.better} looks better"
    return f"estimate: as good as any {words.move} that was found"


def _describe_luck_between(least: Exact, most: Exact, objective: Objective) -> str:
    if least == most:
        return _describe_luck(least, objective)
    scale, unit = (100, " percentage points") if objective == LOSSES else (1, "")
    low = math.floor(least * scale * 100) / 100  # outwards, so that the range stays true
    high = math.ceil(most * scale * 100) / 100
    if low >= 0:
        return f"saved {low:g} to {high:g}{unit}"
    if high <= 0:
        return f"cost {abs(high):g} to {abs(low):g}{unit}"
    return f"cost up to {abs(low):g}, or saved up to {high:g}{unit}"


def _describe_luck(luck: Exact, objective: Objective) -> str:
    if not luck:
        return "saved nothing"
    verb = "cost" if luck < 0 else "saved"
    if objective == LOSSES:
        return f"{verb} {abs(float(luck)) * 100:.3g} percentage points"
    return f"{verb} {abs(float(luck)):.3g}"
