"""Advice, reviews and scores in words."""

from collections.abc import Iterator

from fewest.core.objective import Objective
from fewest.core.tree import Tally
from fewest.play.assist import Hint
from fewest.play.review import ReviewedMove
from fewest.play.scoresheet import Score
from fewest.render.words import describe_spending, describe_tally, draw_bar_chart
from fewest.util.numbers import Exact, format_exact
from fewest.util.wording import make_printable, pluralize

MIN_NOTABLE_LUCK = 0.1  # against the average, where nearly every reply has some


def describe_hint(hint: Hint, *, follows_strategy: bool = False) -> Iterator[str]:
    advice = hint.advice
    if advice.guess is None:
        yield make_printable(f"The answer is {advice.answer}.")
        return
    if advice.candidates is not None:
        count = pluralize(advice.candidates, "candidate")
        yield make_printable(f"{count}: {', '.join(advice.names)}" if advice.names else f"{count}.")
    sentences = [f"Try {advice.guess}."]
    if advice.upper is not None:
        sentences.append(f"That takes {_describe_upper(advice.upper, hint)} from here.")
    if not follows_strategy:
        unproved = "It is the best found so far, not proved optimal."
        sentences.append("Nothing is better." if advice.optimal else unproved)
    yield make_printable(" ".join(sentences))
    if advice.reason:
        yield advice.reason


def describe_review(moves: list[ReviewedMove], objective: Objective) -> Iterator[str]:
    rows = [["", "guess", "reply", "candidates", "best", "played", ""]]
    rows += [_make_row(number, move, objective) for number, move in enumerate(moves, 1)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    what = "the total over the candidates" if objective.is_additive else "the worst case"
    yield ""
    yield f"'best' and 'played' are {what} from there, with best play and with that guess."
    mistakes = sum(move.grade == "mistake" for move in moves)
    skill = pluralize(mistakes, "mistake") if mistakes else "no mistakes"
    if not any(move.grade in ("best", "mistake") for move in moves):
        skill = "no move was graded"
    elif any(move.grade == "unknown" for move in moves):
        skill += " among the moves graded"
    luck = _describe_luck(sum(move.luck or 0 for move in moves))
    if objective.is_additive:
        luck += " in this one game"
    yield f"Skill: {skill}. Luck: the replies {luck}."


def describe_score(score: Score, has_costs: bool) -> Iterator[str]:
    yield f"{pluralize(score.games, 'game')}, {score.wrong:,} wrong."
    if score.histogram:
        tally = Tally(score.worst, score.total, score.average, score.histogram)
        subject = "The others" if score.wrong else "They"
        yield f"{subject} took {describe_tally(tally, has_costs)}."
        yield ""
        yield from draw_bar_chart(tally, has_costs, "games")


def _describe_upper(upper: Exact, hint: Hint) -> str:
    if not hint.weight:
        return f"at most {describe_spending(upper, hint.has_costs)}"
    unit = "in cost" if hint.has_costs else "guesses"
    return f"{float(upper / hint.weight):.3f} {unit} on average"


def _make_row(number: int, move: ReviewedMove, objective: Objective) -> list[str]:
    values = ["-" if value is None else format_exact(value) for value in (move.best, move.played)]
    counts = f"{move.before:,} → {move.after:,}"
    cells = [
        f"{number}.",
        move.guess,
        move.reply,
        counts,
        *values,
        _describe_grade(move, objective),
    ]
    return list(map(make_printable, cells))


def _describe_grade(move: ReviewedMove, objective: Objective) -> str:
    remark = {
        "best": "sound",
        "mistake": f"mistake: {move.better} was better" if move.better else "mistake: it was over",
        "lost": "too few guesses were left",
        "unknown": "not graded: the search is too long",
    }[move.grade]
    if move.luck and (not objective.is_additive or abs(float(move.luck)) >= MIN_NOTABLE_LUCK):
        remark += (
            f"; {'lucky' if move.luck > 0 else 'unlucky'}, the reply {_describe_luck(move.luck)}"
        )
    return remark


def _describe_luck(luck: Exact) -> str:
    if not luck:
        return "saved nothing"
    return f"{'cost' if luck < 0 else 'saved'} {abs(float(luck)):.3g}"
