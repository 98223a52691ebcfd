"""Advice and reviews in words."""

from collections.abc import Iterator

from fewest.play.assist import Advice
from fewest.play.review import ReviewedMove
from fewest.render.words import describe_spending
from fewest.util.errors import make_printable
from fewest.util.numbers import Exact, format_exact, pluralize


def describe_advice(advice: Advice, following: bool = False) -> Iterator[str]:
    if advice.guess is None:
        yield make_printable(f"The answer is {advice.answer}.")
        return
    if advice.candidates is not None:
        names = f": {', '.join(advice.names)}" if advice.names else "."
        yield make_printable(pluralize(advice.candidates, "candidate") + names)
    needs = ""
    if advice.upper is not None and advice._weight:
        unit = "in cost" if advice._costs else "guesses"
        needs = (
            f" That takes {float(advice.upper / advice._weight):.3f} {unit} on average from here."
        )
    elif advice.upper is not None:
        needs = f" That takes at most {describe_spending(advice.upper, advice._costs)} from here."
    verdict = (
        " Nothing is better."
        if advice.optimal
        else " It is the best found so far, not proved optimal."
    )
    yield make_printable(f"Try {advice.guess}.{needs}{'' if following else verdict}")
    if advice.reason:
        yield advice.reason


def describe_review(moves: list[ReviewedMove], average: bool) -> Iterator[str]:
    rows = [["", "guess", "reply", "candidates", "best", "played", ""]]
    for number, move in enumerate(moves, 1):
        values = [
            "-" if value is None else format_exact(value) for value in (move.best, move.played)
        ]
        counts = f"{move.before:,} → {move.after:,}"
        labels = map(make_printable, (move.guess, move.reply))
        rows.append(
            [f"{number}.", *labels, counts, *values, make_printable(_remark(move, average))]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    what = "the total over the candidates" if average else "the worst case"
    yield ""
    yield f"'best' and 'played' are {what} from there, with best play and with that guess."
    mistakes = sum(move.grade == "mistake" for move in moves)
    graded = " among the moves graded" * any(move.grade == "unknown" for move in moves)
    luck = _saved(sum(move.luck or 0 for move in moves)) + " in this one game" * average
    skill = pluralize(mistakes, "mistake") if mistakes else "no mistakes"
    yield f"Skill: {skill}{graded}. Luck: the replies {luck}."


def _remark(move: ReviewedMove, average: bool) -> str:
    remark = {
        "best": "sound",
        "mistake": f"mistake: {move.better} was better" if move.better else "mistake: it was over",
        "lost": "too few guesses were left",
        "unknown": "not graded: the search is too long",
    }[move.grade]
    if move.luck and (not average or abs(float(move.luck)) >= 0.1):
        remark += f"; {'lucky' if move.luck > 0 else 'unlucky'}, the reply {_saved(move.luck)}"
    return remark


def _saved(luck: Exact) -> str:
    return f"{'cost' if luck < 0 else 'saved'} {f'{abs(float(luck)):.3g}' if luck else 'nothing'}"
