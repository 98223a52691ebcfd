"""Reads the values of an attribute, such as 1/3-4 or (5-)15-30(-40)."""

import re
from decimal import Decimal

from fewest.games.table.taxonomy.scores import (
    NOT_APPLICABLE,
    UNKNOWN,
    Score,
    merge_scores,
    score_numbers,
)
from fewest.util.errors import InputError

PSEUDO_VALUES = {"U": UNKNOWN, "V": UNKNOWN, "-": NOT_APPLICABLE}
NUMBER = r"-?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})"
NUMBERS = re.compile(
    rf"(?:\(({NUMBER})-\))?({NUMBER})(?:-({NUMBER}))?(?:-({NUMBER}))?(?:\(-({NUMBER})\))?"
)
STATE = re.compile(r"[0-9]{1,9}")
COMMENT_INSIDE_NUMBER = re.compile(r"[0-9.] +[0-9.]")


def parse_numbers(values: str) -> Score:
    return merge_scores(PSEUDO_VALUES.get(each) or _parse_span(each) for each in _split(values))


def parse_states(values: str, count: int, is_ordered: bool) -> Score:
    return merge_scores(
        PSEUDO_VALUES.get(each) or _parse_state_range(each, count, is_ordered)
        for each in _split(values)
    )


def _split(values: str) -> list[str]:
    """For a key, "or" and "and" come to the same: either state may be seen."""
    if COMMENT_INSIDE_NUMBER.search(values):
        raise InputError("a separator is missing beside a comment")
    return list(dict.fromkeys(re.split("[/&]", values.replace(" ", ""))))


def _parse_span(text: str) -> Score:
    found = NUMBERS.fullmatch(text)
    if not found:
        raise InputError("expected a number, a range such as (5-)15-30(-40), U, V or -")
    return score_numbers(Decimal(number) for number in found.groups() if number)


def _parse_state_range(text: str, count: int, is_ordered: bool) -> Score:
    """Between unordered states lie only their blends, so there 1-3 does not include 2."""
    numbers = text.split("-")
    if not all(STATE.fullmatch(number) and 1 <= int(number) <= count for number in numbers):
        raise InputError(f"expected a state from 1 to {count:,}, U, V or -")
    states = frozenset(int(number) - 1 for number in numbers)
    return Score(frozenset(range(min(states), max(states) + 1)) if is_ordered else states)
