"""What a cell means: its states, or its number."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal

from fewest.files.spreadsheet.grid import Whole
from fewest.util.numbers import Exact, make_exact
from fewest.util.wording import quote

BLANKS = ("", "?")
NUMBER = re.compile(r"[+-]?(0|[1-9]\d{0,30})?([.,]\d{1,30})?([eE][+-]?\d{1,2})?(?<=\d)")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")  # or a decimal: it is kept as text
# A slash inside one of these is not a choice: fractions and dates, abbreviations, units, addresses.
UNSPLIT = re.compile(
    r"\d ?/ ?\d[\d/]*|\d+/[a-z]{3}/\d+|\b(n/a|w/o|and/or)\b|\bw/ |\S+://\S+|\d ?[a-zµ]{1,4}/[a-z]{1,4}\b",
    re.IGNORECASE,
)
GROUPED = {
    ".": re.compile(r"(\d+|[1-9]\d{0,2}([, ']\d{3})+)?(\.\d+)?([eE][+-]?\d{1,2})?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}([. ']\d{3})+)?(,\d+)?([eE][+-]?\d{1,2})?"),
}


def choices(cell: str) -> list[str]:
    """`a/b` and `a | b` are two states."""
    if isinstance(cell, Whole) or not ("/" in cell or "|" in cell):
        return [cell]
    masked = UNSPLIT.sub(lambda kept: kept[0].replace("/", "\0"), cell)
    pieces = (piece.replace("\0", "/").strip() for piece in re.split(r"[/|]", masked))
    return [piece for piece in pieces if piece] or [cell]


def as_number(state: str) -> Decimal | None:
    text = state.replace("−", "-")
    if THOUSANDS.fullmatch(text):
        return None
    return (
        Decimal(text.replace(",", ".")) if NUMBER.fullmatch(text) and text[0] not in "eE" else None
    )


def speller() -> Callable[[str], str]:
    """Gives each state the first spelling that its column used: Yes and yes, 1 and 1.0, are one."""
    spellings: dict[object, str] = {}

    def spell(state: str) -> str:
        if (number := as_number(state)) is None:
            return spellings.setdefault(
                unicodedata.normalize("NFKC", state).casefold().rstrip("."), str(state)
            )
        plain = re.sub(r"[.,]0{1,2}$", "", state)
        return spellings.setdefault(number, plain or "0")

    return spell


def ambiguous_number(column: Sequence[str]) -> int | None:
    """The place of a cell such as 1,000 that, read one way, is the same as another."""
    numbers = set(map(as_number, set(column)))
    for at, cell in enumerate(column):
        if THOUSANDS.fullmatch(cell) and numbers & {
            Decimal(cell.replace(",", s)) for s in ("", ".")
        }:
            return at
    return None


def states_of(column: Sequence[str], blank_is_state: bool) -> list[list[str]]:
    spell = speller()
    found: dict[str, list[str]] = {}
    for cell in dict.fromkeys(column):
        pieces = choices(cell)
        if any(piece in BLANKS for piece in pieces):
            found[cell] = ["?"] if blank_is_state else []
        else:
            found[cell] = list(dict.fromkeys(map(spell, pieces)))
    every = list(dict.fromkeys(state for states in found.values() for state in states)) or ["?"]
    return [found[cell] or every for cell in column]


def amounts(cells: Sequence[str], fault: Callable[[int, str], Exception]) -> list[Exact]:
    """Weights or costs. One decimal sign must fit the whole column."""
    texts = [cell.strip("$€£¥% ") for cell in cells]
    readings = {sign: [_amount(text, sign) for text in texts] for sign in GROUPED}
    for at, cell in enumerate(cells):
        if readings["."][at] is None and readings[","][at] is None:
            raise fault(at, f"{quote(cell)} must be a number, 0 or more")
    fitting = [numbers for numbers in readings.values() if None not in numbers]
    if not fitting:
        at = readings["."].index(None)
        raise fault(at, f"{quote(cells[at])} has a decimal comma, but other cells have a point")
    for at, numbers in enumerate(zip(*fitting, strict=True)):
        if "," in cells[at] and len(set(numbers)) > 1:
            raise fault(
                at, f"{quote(cells[at])} may be thousands or decimals: write it without a comma"
            )
    return [number for number in fitting[0] if number is not None]


def _amount(text: str, sign: str) -> Exact | None:
    if not 0 < len(text) <= 60 or text[0] in "eE" or not GROUPED[sign].fullmatch(text):
        return None
    return make_exact(re.sub(rf"[^\deE+\-{sign}]", "", text).replace(",", "."))
