"""Rows of tidy text, whichever kind of file they came from."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self, TypeAlias

INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
SIGNIFICANT_DIGITS = 15  # all that a spreadsheet keeps

RawRow: TypeAlias = tuple[int, Sequence[object]]  # its number, and its cells as a file has them


class CodedCell(str):
    """A cell whose states its file lists, so the signs in its text mean nothing."""

    states: tuple[str, ...]

    def __new__(cls, *states: str) -> Self:
        cell = super().__new__(cls, " | ".join(states))
        cell.states = states
        return cell


class InapplicableCell(str):
    """A cell whose file says that the test cannot be asked of its row."""


INAPPLICABLE = InapplicableCell("(inapplicable)")


class ErrorCell(str):
    """What a failed formula shows, such as #DIV/0!."""

    address: str

    def __new__(cls, text: str, address: str) -> Self:
        cell = super().__new__(cls, text)
        cell.address = address
        return cell


class CoveredCell(str):
    """A cell merged with one to its left. It is empty until titles and footnotes are set aside."""

    value: str

    def __new__(cls, value: str) -> Self:
        cell = super().__new__(cls)
        cell.value = value
        return cell


@dataclass
class RawTable:
    rows: list[RawRow]
    notes: list[str] = field(default_factory=list)
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of states, by title
    hidden: list[str] = field(default_factory=list)  # the titles of columns that were left out


@dataclass
class Row:
    number: int  # as an editor shows it
    cells: list[str]


def tidy_rows(raw_rows: Iterable[RawRow]) -> list[Row]:
    """The rows and columns that are not empty, as text."""
    rows = [Row(number, list(map(tidy_cell, cells))) for number, cells in raw_rows]
    return drop_empty_columns([row for row in rows if any(row.cells)])


def drop_empty_columns(rows: list[Row]) -> list[Row]:
    used = sorted({at for row in rows for at, cell in enumerate(row.cells) if cell})
    return [Row(row.number, [row.cells[at] for at in used if at < len(row.cells)]) for row in rows]


def uncover(cell: str) -> str:
    return cell.value if isinstance(cell, CoveredCell) else cell


def tidy_cell(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, ErrorCell | CoveredCell):
        return cell
    if isinstance(cell, list):
        items = sorted({tidy_cell(item) for item in cell}, key=str.casefold)
        return CodedCell(", ".join(items) or "(none)")
    text = f"{cell:.{SIGNIFICANT_DIGITS}g}" if isinstance(cell, float) else str(cell)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(INVISIBLE))
    return " ".join(text.split())
