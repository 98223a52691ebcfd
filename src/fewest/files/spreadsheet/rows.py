"""Rows of tidy text, whichever kind of file they came from."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
SIGNIFICANT_DIGITS = 15  # all that a spreadsheet keeps

RawRow: TypeAlias = tuple[int, Sequence[object]]  # its number, and its cells as a file has them


class SingleState(str):
    """A cell that is one state, whatever signs it has in it."""


@dataclass
class Row:
    number: int  # as an editor shows it
    cells: list[str]


def tidy_rows(raw_rows: Iterable[RawRow]) -> list[Row]:
    """The rows and columns that are not empty, as text."""
    rows = [Row(number, list(map(_tidy_cell, cells))) for number, cells in raw_rows]
    return drop_empty_columns([row for row in rows if any(row.cells)])


def drop_empty_columns(rows: list[Row]) -> list[Row]:
    used = sorted({at for row in rows for at, cell in enumerate(row.cells) if cell})
    return [Row(row.number, [row.cells[at] for at in used if at < len(row.cells)]) for row in rows]


def _tidy_cell(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, list):
        items = sorted({_tidy_cell(item) for item in cell}, key=str.casefold)
        return SingleState(", ".join(items) or "(none)")
    text = f"{cell:.{SIGNIFICANT_DIGITS}g}" if isinstance(cell, float) else str(cell)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(INVISIBLE))
    return " ".join(text.split())
