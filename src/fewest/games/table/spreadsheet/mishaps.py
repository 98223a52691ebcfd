"""Finds what spreadsheets and keyboards do to cells: errors, false dates and fullwidth forms."""

import re

from fewest.games.table.spreadsheet.rows import CodedCell, ErrorCell
from fewest.util.wording import quote

ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)|Err:5\d\d")
DATE = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)")
MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
SHORT_DATE = re.compile(rf"\d\d?-{MONTH}|{MONTH}-\d\d")
NUMBER_OR_RANGE = re.compile(r"(?!\d{4}$)[\d.,]+( ?[-–/] ?[\d.,]+)?")  # but not a year
FALSE_DATE = (
    "is a date. If a spreadsheet made it from a range such as 2-5, "
    "format the column as text and type the range again"
)
PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
FULLWIDTH_CODE = re.compile(r"[０-９]+|\??")
MAX_CODES = 12  # more different numbers suggest a measurement


def find_mishap(cells: list[str]) -> tuple[int, str] | None:
    """The first cell of a column that seems not to be what was typed, and the reason."""
    different = list(dict.fromkeys(cells))
    for cell in different:
        if isinstance(cell, ErrorCell):
            return cells.index(cell), f"{cell.address} holds the error {quote(cell)}"
        if ERROR.fullmatch(cell):
            return cells.index(cell), f"{quote(cell)} is a formula's error, but counts as a state"
    dates = list(filter(_is_date, different))
    if dates and _were_ranges(dates) and find_date_among_numbers(cells) is None:
        return cells.index(dates[0]), f"{quote(dates[0])} {FALSE_DATE}"
    return None


def find_date_among_numbers(cells: list[str]) -> int | None:
    """Its place. Nothing tells whether 5-Feb was typed as 2-5, 5-2 or 2/5."""
    different = dict.fromkeys(cells)
    date = next(filter(_is_date, different), None)
    if date is None or not any(map(NUMBER_OR_RANGE.fullmatch, different)):
        return None
    return cells.index(date)


def _is_date(cell: str) -> bool:
    is_dated = DATE.fullmatch(cell) or SHORT_DATE.fullmatch(cell)
    return bool(is_dated) and not isinstance(cell, CodedCell)


def narrow_cells(cells: list[str]) -> list[str]:
    """１２ becomes 12. Words, and a column of codes that are all fullwidth, keep their spelling."""
    different = set(cells)
    if len(different) <= MAX_CODES and all(map(FULLWIDTH_CODE.fullmatch, different)):
        return cells
    return [cell if cell.isascii() else _narrow_cell(cell) for cell in cells]


def _narrow_cell(cell: str) -> str:
    plain = cell.translate(PLAIN_FORMS)
    is_word = plain[0].isalpha() and plain != "NA"
    if is_word or not plain.isascii() or isinstance(cell, CodedCell):
        return cell
    return plain


def _were_ranges(dates: list[str]) -> bool:
    """A range rises, and is given the year in which it was typed."""
    full = [date for date in map(DATE.fullmatch, dates) if date]
    years = {date["year"] for date in full}
    directions = {date["month"] < date["day"] for date in full}
    return len(years) <= 1 and len(directions) <= 1
