"""Advice, reviews and scores in words."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from fewest.core.objective import AVERAGE, LOSSES, SIZE, WORST, Objective
from fewest.core.tree import Tally
from fewest.play.assist import Hint
from fewest.play.review import ReviewedMove
from fewest.play.scoresheet import Score
from fewest.render.words import describe_chance, describe_spending, describe_tally, draw_bar_chart
from fewest.search.ranking import describe_groups
from fewest.util.numbers import Exact, Rounding, format_exact, format_percent, format_rounded
from fewest.util.wording import make_printable, pluralize

MIN_NOTABLE_LUCK = 0.1  # against the average, where nearly every reply has some
RANKED_AS = {AVERAGE: "averages", LOSSES: "chances of winning"}
REVIEWED_AS = {
    WORST: "the worst case",
    AVERAGE: "the average",
    SIZE: "the steps in the whole tree",
    LOSSES: "the chance of running out of guesses",
}


def describe_hint(hint: Hint) -> Iterator[str]:
    advice = hint.advice
    if advice.guess is None:
        yield make_printable(f"The answer is {advice.answer}.")
        return
    if advice.candidates is not None:
        count = pluralize(advice.candidates, "candidate")
        yield make_printable(f"{count}: {', '.join(advice.names)}" if advice.names else f"{count}.")
    if hint.warning:
        yield hint.warning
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
    values = RANKED_AS[hint.objective] if hint.weight else hint.objective.values
    yield from describe_groups(advice.groups or (), values, partial(_format_ranked, hint))


def describe_review(moves: list[ReviewedMove], objective: Objective) -> Iterator[str]:
    rows = [["", "guess", "reply", "candidates", "best", "played", ""]]
    rows += [_make_row(number, move, objective) for number, move in enumerate(moves, 1)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    what = REVIEWED_AS[objective]
    yield ""
    yield f"'best' and 'played' are {what} from there, with best play and with that guess."
    if any(move.best_bounds for move in moves):
        yield "A single number is exact. A range runs from a proved bound to the best strategy found."
    mistakes = sum(move.grade == "mistake" for move in moves)
    skill = pluralize(mistakes, "mistake") if mistakes else "no mistakes"
    if not any(move.grade in ("best", "mistake") for move in moves):
        skill = "no move was graded"
    elif any(move.grade == "unknown" for move in moves):
        skill += " among the moves graded"
    luck = _describe_luck(sum(move.luck or 0 for move in moves), objective)
    if objective.is_additive:
        luck += " in this one game"
    yield f"Skill: {skill}." if objective == SIZE else f"Skill: {skill}. Luck: the replies {luck}."


def describe_score(score: Score, has_costs: bool) -> Iterator[str]:
    yield f"{pluralize(score.games, 'game')}, {score.wrong:,} wrong."
    if score.histogram:
        tally = Tally(score.worst, score.total, score.average, score.histogram)
        subject = "The others" if score.wrong else "They"
        yield f"{subject} took {describe_tally(tally, has_costs)}."
        if score.lost is not None and score.chance is not None:
            lost, won = format_rounded(score.lost), format_percent(score.chance)
            yield f"Games past the cap, by weight: {lost}. So {won} were won in time."
        yield ""
        yield from draw_bar_chart(tally, has_costs, "games")


def _describe_upper(upper: Exact, hint: Hint) -> str:
    if not hint.left:
        return "No guess is left within the cap, so it only aims to finish soon."
    if hint.advice.chance is not None:
        return f"That gives {describe_chance(hint.advice.chance, hint.left)} from here."
    if hint.objective == SIZE:
        return f"That takes a tree of {pluralize(upper, 'step')} from here."
    if not hint.weight:
        return f"That takes at most {describe_spending(upper, hint.has_costs)} from here."
    unit = "in cost" if hint.has_costs else "guesses"
    return f"That takes {float(upper / hint.weight):.3f} {unit} on average from here."


def _format_ranked(hint: Hint, value: Exact) -> str:
    if not hint.weight:
        return format_exact(value)
    mean = Fraction(value) / hint.weight
    return format_percent(1 - mean) if hint.objective == LOSSES else f"{float(mean):.3f}"


def _make_row(number: int, move: ReviewedMove, objective: Objective) -> list[str]:
    write = partial(_format_mean, objective, move.weight)
    best = _format_value(move.best, move.best_bounds, write)
    played = _format_value(move.played, move.played_bounds, write)
    counts = f"{move.before:,} → {move.after:,}"
    cells = [f"{number}.", move.guess, move.reply, counts, best, played]
    return list(map(make_printable, [*cells, _describe_grade(move, objective)]))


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


def _format_mean(
    objective: Objective, weight: Exact | None, total: Exact, rounding: Rounding
) -> str:
    if not weight:
        return format_exact(total)
    if objective == LOSSES:
        return format_percent(Fraction(total) / weight, rounding)
    return f"{rounding(Fraction(total) * 100 / weight) / 100:.2f}"


def _describe_grade(move: ReviewedMove, objective: Objective) -> str:
    if move.grade == "unknown":
        return _describe_estimate(move)
    remark = {
        "best": "sound",
        "mistake": f"mistake: {move.better} was better" if move.better else "mistake: it was over",
        "lost": "too few guesses were left",
    }[move.grade]
    loss = 0 if move.best is None or move.played is None else move.played - move.best
    if objective == AVERAGE and move.weight and 0 < loss * 100 < move.weight:
        remark += ", by under 0.01"
    if move.luck and (not objective.is_additive or abs(float(move.luck)) >= MIN_NOTABLE_LUCK):
        luck = _describe_luck(move.luck, objective)
        remark += f"; {'lucky' if move.luck > 0 else 'unlucky'}, the reply {luck}"
    return remark


def _describe_estimate(move: ReviewedMove) -> str:
    if move.best_bounds is None or move.played_bounds is None:
        return "not graded: the search is too long"
    (_, best_upper), (played_lower, played_upper) = move.best_bounds, move.played_bounds
    if best_upper is None:
        if move.better:
            return f"estimate: {move.better} splits the candidates better"
        return "estimate: no guess was found that splits the candidates better"
    if move.better and played_lower > best_upper:
        remark = f"by the bounds, {move.better} was better"
        is_close = move.weight and played_upper and (played_upper - best_upper) * 100 < move.weight
        return f"{remark}, though barely" if is_close else remark
    if played_upper is None:
        return "estimate: no strategy was found after this guess"
    if move.better:
        return f"estimate: {move.better} looks better"
    return "estimate: as good as any guess that was found"


def _describe_luck(luck: Exact, objective: Objective) -> str:
    if not luck:
        return "saved nothing"
    verb = "cost" if luck < 0 else "saved"
    if objective == LOSSES:
        return f"{verb} {abs(float(luck)) * 100:.3g} percentage points"
    return f"{verb} {abs(float(luck)):.3g}"
