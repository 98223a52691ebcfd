"""Rows of tidy text from any kind of file, how many there may be, and the header among them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import compress, islice, zip_longest
from typing import Self, TypeAlias

from fewest.util.errors import InputError

INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
UNIT_AFTER_TITLE = re.compile(r" ?(\([^()]*\)|\[[^][]*\])$")
SIGNIFICANT_DIGITS = 15  # all that a spreadsheet keeps

RawRow: TypeAlias = tuple[int, Sequence[object]]  # its number, and its cells as a file has them

MAX_BYTES = 20 * 10**6
MAX_INFLATED_BYTES = 200 * 10**6  # a workbook is a zip file
MAX_ROWS = 100_000
MAX_TITLE_ROWS = 20  # the header, and what stands above it
MAX_COLUMNS = 2_000
MAX_CELLS = 2_000_000
TOTALS = frozenset({"total", "totals", "total:", "sum", "grand total"})
NO_VALUE = ("", "-", "–", "—", "?")
PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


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
    tidy_text = cache(tidy_cell)  # a long table has few different cells
    rows = [
        Row(number, [tidy_text(cell) if type(cell) is str else tidy_cell(cell) for cell in cells])
        for number, cells in raw_rows
    ]
    return drop_empty_columns([row for row in rows if any(row.cells)])


def drop_empty_columns(rows: list[Row]) -> list[Row]:
    columns = range(max((len(row.cells) for row in rows), default=0))
    is_used = [any(at < len(row.cells) and row.cells[at] for row in rows) for at in columns]
    return [Row(row.number, list(compress(row.cells, is_used))) for row in rows]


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


def fold_title(title: str) -> str:
    return " ".join(str(title).split()).casefold()


def index_titles(header: Sequence[str]) -> dict[str, int]:
    """The column that each name means, in lower case. `height` may stand for `Height (cm)`."""
    titles = [title.casefold() for title in header]
    names = [UNIT_AFTER_TITLE.sub("", title) for title in titles]
    counts = Counter(names)
    short = {name: at for at, name in enumerate(names) if name and counts[name] == 1}
    return short | {title: at for at, title in enumerate(titles)}


def find_header(rows: list[Row]) -> int:
    """A title above the header fills a cell or two; the header fills all, bar perhaps its corner."""
    widths = Counter(len(row.cells) for row in rows)
    width = widths.most_common(1)[0][0]
    if max(widths) > 1:
        width = max(width, 2)
    for at, row in enumerate(rows[:MAX_TITLE_ROWS]):
        filled = sum(1 for cell in row.cells if cell)
        is_full = len(row.cells) >= width and all(row.cells[1:width]) and filled >= min(width, 2)
        if is_full or filled > max(2, width // 2):
            return at
    return 0


def looks_like_a_thing(header: Sequence[object], rows: Sequence[Sequence[object]]) -> bool:
    """Whether most titles are also states in their columns, as when a file has no header."""
    columns = zip(header, zip_longest(*rows), strict=False)
    repeated = sum(title in cells for title, cells in islice(columns, 1, None))
    return repeated > max(1, (len(header) - 1) / 2)


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS + MAX_TITLE_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} is too large: the limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells"
        )


def check_inflated_size(name: str, size: int) -> None:
    if size > MAX_INFLATED_BYTES:
        raise InputError(f"{name} is too large: it inflates past {MAX_INFLATED_BYTES:,} bytes")


def find_title(above: list[Row]) -> str:
    """The first text that has a row to itself."""
    for row in above:
        texts = [cell for cell in row.cells if cell]
        if len(texts) == 1 and not texts[0].startswith("```"):
            return texts[0].lstrip("# ")
    return ""


def find_group_headings(rows: list[Row], start: int) -> int | None:
    """The row of merged headings, if the header at `start` needs two rows to name its columns."""
    used = [at for at in range(len(rows[start].cells)) if _is_used(rows[start:], at)]
    titles = [rows[start].cells[at].casefold() for at in used]
    if all(titles[1:]) and len(set(titles)) == len(titles):
        return None
    for upper in (start, start - 1):
        if 0 <= upper < len(rows) - 2 and _are_two_header_rows(rows[upper:], used):
            return upper
    return None


def join_header_rows(upper: Row, lower: Row) -> Row:
    """Length, under the heading Leaf, is Leaf length."""
    pairs = zip(map(uncover, upper.cells), lower.cells, strict=True)
    return Row(lower.number, [_join_titles(heading, title) for heading, title in pairs])


def _is_used(rows: list[Row], column: int) -> bool:
    return any(column < len(row.cells) and row.cells[column] for row in rows)


def _are_two_header_rows(rows: list[Row], used: list[int]) -> bool:
    upper, lower, *body = (row.cells for row in rows)
    grouped = [at for at in used if at < len(upper) and isinstance(upper[at], CoveredCell)]
    if not grouped or not all(lower[at] for at in grouped):
        return False
    corners = {upper[used[0]], lower[used[0]]} - {""}
    is_a_state = any(cells[at] == lower[at] for cells in body for at in grouped)
    return len(corners) <= 1 and not is_a_state


def _join_titles(heading: str, title: str) -> str:
    if isinstance(title, CoveredCell):
        return title
    return title if heading == title else f"{heading} {title}".strip()
