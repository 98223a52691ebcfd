"""What a file records of one character in one taxon."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

INFINITY = Decimal("Infinity")


class Score(NamedTuple):
    """Alternatives, of which any may hold."""

    states: frozenset[int] = frozenset()  # counted from 0
    span: tuple[Decimal, Decimal] | None = None
    may_be_anything: bool = False
    may_not_apply: bool = False


UNKNOWN = Score(may_be_anything=True)
NOT_APPLICABLE = Score(may_not_apply=True)


def score_numbers(numbers: Iterable[Decimal]) -> Score:
    ordered = sorted(numbers)
    return Score(span=(ordered[0], ordered[-1])) if ordered else UNKNOWN


def merge_scores(scores: Iterable[Score]) -> Score:
    """One or another of them. Ranges become the one range that covers them all."""
    every = list(scores)
    if not every:
        return UNKNOWN
    return Score(
        frozenset(state for score in every for state in score.states),
        score_numbers(end for score in every for end in score.span or ()).span,
        any(score.may_be_anything for score in every),
        any(score.may_not_apply for score in every),
    )


def format_span(low: Decimal, high: Decimal) -> str:
    if low == -INFINITY:
        return "" if high == INFINITY else f"<={high:f}"
    if high == INFINITY:
        return f">={low:f}"
    return f"{low:f}" if low == high else f"{low:f} to {high:f}"
