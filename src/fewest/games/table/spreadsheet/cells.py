"""What a cell means: its states, or its number."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal

from fewest.games.table.spreadsheet.rows import CodedCell
from fewest.util.numbers import (
    AMOUNT_WITH_COMMA,
    AMOUNT_WITH_POINT,
    STATE,
    Exact,
    make_exact,
    parse_number,
)
from fewest.util.wording import quote

UNKNOWN = "?"
BLANKS = ("", UNKNOWN)
UNIT_SIGNS = "$€£¥% "
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
ZERO_DECIMALS = re.compile(r"[.,]0{1,2}$")
# A slash inside one of these is not a choice: fractions and dates, abbreviations, units, addresses.
NOT_A_CHOICE = re.compile(
    r"\d ?/ ?\d[\d/]*|\d+/[a-z]{3}/\d+|\b(n/a|w/o|and/or)\b|\bw/ |\S+://\S+|\d ?[a-zµ]{1,4}/[a-z]{1,4}\b",
    re.IGNORECASE,
)
HIDDEN_SLASH = "\0"


class Speller:
    """Gives each state the first spelling that its column used: Yes and yes, 1 and 1.0, are one."""

    def __init__(self) -> None:
        self._spellings: dict[str | Decimal, str] = {}

    def spell(self, state: str) -> str:
        number = parse_state_number(state)
        if number is not None:
            return self._spellings.setdefault(number, ZERO_DECIMALS.sub("", state) or "0")
        folded = unicodedata.normalize("NFKC", state).casefold().rstrip(".")
        return self._spellings.setdefault(folded, str(state))


def parse_state_number(state: str) -> Decimal | None:
    """None for a state that is text. So is 1,000, which could be either of two numbers."""
    text = state.replace("−", "-")
    return None if THOUSANDS_OR_DECIMALS.fullmatch(text) else parse_number(text, STATE)


def read_states(
    column: Sequence[str], blank_is_state: bool, *, keeps_case: bool = False
) -> list[list[str]]:
    """For each cell, the states that it lists. A blank that is not a state has none."""
    spell: Callable[[str], str] = str if keeps_case else Speller().spell
    by_cell: dict[str, list[str]] = {}
    for cell in dict.fromkeys(column):
        choices = split_choices(cell)
        if any(choice in BLANKS for choice in choices):
            by_cell[cell] = [UNKNOWN] if blank_is_state else []
        else:
            by_cell[cell] = list(dict.fromkeys(map(spell, choices)))
    return [by_cell[cell] for cell in column]


def split_choices(cell: str) -> list[str]:
    """`a/b` and `a | b` are two states."""
    if isinstance(cell, CodedCell):
        return list(cell.states)
    if not ("/" in cell or "|" in cell):
        return [cell]
    masked = NOT_A_CHOICE.sub(lambda kept: kept[0].replace("/", HIDDEN_SLASH), cell)
    choices = (choice.replace(HIDDEN_SLASH, "/").strip() for choice in re.split(r"[/|]", masked))
    return [choice for choice in choices if choice] or [cell]


def check_unambiguous(column: Sequence[str], make_error: Callable[[int, str], Exception]) -> None:
    """Refuses a cell such as 1,000 if, read one way, it is the same state as another cell."""
    numbers = set(map(parse_state_number, set(column)))
    for at, cell in enumerate(column):
        if THOUSANDS_OR_DECIMALS.fullmatch(cell):
            readings = {parse_number(cell), parse_number(cell, STATE)}
            if readings & numbers:
                raise make_error(at, _describe_ambiguity(cell))


def read_amounts(cells: Sequence[str], make_error: Callable[[int, str], Exception]) -> list[Exact]:
    """Weights or costs. One decimal mark must fit the whole column."""
    texts = [cell.strip(UNIT_SIGNS) for cell in cells]
    with_point = [parse_number(text, AMOUNT_WITH_POINT) for text in texts]
    with_comma = [parse_number(text, AMOUNT_WITH_COMMA) for text in texts]
    for at, cell in enumerate(cells):
        if with_point[at] is None and with_comma[at] is None:
            raise make_error(at, f"{quote(cell)} must be a number, 0 or more")
    readings = [numbers for numbers in (with_point, with_comma) if None not in numbers]
    if not readings:
        at = with_point.index(None)
        cause = f"{quote(cells[at])} has a decimal comma, but other cells have a point"
        raise make_error(at, cause)
    for at, cell in enumerate(cells):
        if "," in cell and readings[0][at] != readings[-1][at]:
            raise make_error(at, _describe_ambiguity(cell))
    return [make_exact(number) for number in readings[0] if number is not None]


def _describe_ambiguity(cell: str) -> str:
    return f"{quote(cell)} may be thousands or decimals: write it without a comma"
