"""Recognises the rows that are not things: footnotes, headings, totals, units and costs."""

import re

from fewest.games.table.spreadsheet.rows import CoveredCell, Row
from fewest.util.numbers import AMOUNT_WITH_COMMA, AMOUNT_WITH_POINT, parse_number

FOOTNOTE = re.compile(r"(sources?|notes?)\b.*:|[*#©†]", re.IGNORECASE)
TOTALS = frozenset({"total", "totals", "total:", "sum", "grand total"})
NO_VALUE = ("", "-", "–", "—", "?")
RULE = re.compile(r":?[-=_]{3,}:?")
UNITS_LABEL = re.compile(r"[(\[]?units?[)\]]?:?", re.IGNORECASE)
BRACKETED = re.compile(r"\(\D.*\)|\[\D.*\]")
UNIT = re.compile(
    r"(?!n/?a$)(in )?([kcdmnuµμ]?(m|g|l|s|v|a|w|n|j|hz|pa|mol|ohms?|Ω)|in|inch(es)?|ft|feet|lbs?|oz|t"
    r"|ha|h|hrs?|mins?|sec|(second|minute|hour|day|week|month|year|degree|gram|meter|metre)s?"
    r"|yrs?|deg|°[cf]?|k|bar|psi|rpm|mph|db|ppm|kcal|count|usd|eur|gbp|[%$€£¥])[23²³]?(/\w+)?\.?",
    re.IGNORECASE,
)
# Cost, Test costs, Price (EUR), Time in minutes.
COST_UNIT = re.compile(r" ?(ms|s|secs?|mins?|minutes?|h|hrs?|hours?|days?|[A-Z]{3})$")
COST_NAME = re.compile(
    r"(test(ing)?[ _])?(?P<word>costs?|prices?|time|duration|effort|minutes|hours|seconds)"
    r"( ?[(\[].*[)\]]|( in| per| of|,) .+|[ _](usd|eur|gbp|min|[$€£¥]))?:?",
    re.IGNORECASE,
)


def is_footnote(row: Row, above: Row, width: int) -> bool:
    if any(row.cells[1:]):
        return False
    if FOOTNOTE.match(row.cells[0]):
        return True
    follows_a_gap = row.number > above.number + 1
    return follows_a_gap or len(row.cells) < width or not any(above.cells[1:])


def is_heading(row: Row) -> bool:
    """Whether the row is one text merged across the table, such as a family above its species."""
    return len(row.cells) > 1 and isinstance(row.cells[1], CoveredCell) and not any(row.cells[1:])


def is_filler(row: Row, below: list[Row]) -> bool:
    """A rule under the header, or a row of units that has none. But a dash may be a result."""
    name, *cells = row.cells
    has_no_name = not name or bool(UNITS_LABEL.fullmatch(name) or RULE.fullmatch(name))
    is_blank = all(cell in NO_VALUE or RULE.fullmatch(cell) for cell in cells)
    return has_no_name and is_blank and bool(below) and all(other.cells[0] for other in below)


def read_units(row: Row, below: list[Row]) -> dict[int, str]:
    """The unit of each column that has one. Empty unless the row holds nothing but units."""
    is_labelled = bool(UNITS_LABEL.fullmatch(row.cells[0]))
    cells = {at: cell for at, cell in enumerate(row.cells) if cell not in NO_VALUE}
    if is_labelled:
        del cells[0]
    is_sure = is_labelled
    for at, cell in cells.items():
        is_bracketed = bool(BRACKETED.fullmatch(cell))
        if not cell[0].isdigit() and _holds_numbers(below, at):
            is_sure = is_sure or is_bracketed or bool(UNIT.fullmatch(cell))
        elif not is_bracketed or any(other.cells[at] == cell for other in below):
            return {}
    if not is_sure or (0 in cells and not UNIT.fullmatch(_strip_brackets(cells[0]))):
        return {}
    return {at: _strip_brackets(cell) for at, cell in cells.items()}


def may_be_costs(row: Row) -> bool:
    amounts = [cell for cell in row.cells[1:] if cell not in NO_VALUE]
    return bool(COST_NAME.fullmatch(row.cells[0]) and amounts) and all(map(is_amount, amounts))


def is_surely_costs(row: Row, others: list[Row]) -> bool:
    """A thing may be called Price or Time too, but its cells are then like the other things'."""
    columns = {
        at: {other.cells[at] for other in others}
        for at, cell in enumerate(row.cells)
        if at > 0 and cell not in NO_VALUE
    }
    new = [column for at, column in columns.items() if row.cells[at] not in column]
    if "cost" in row.cells[0].casefold():
        return bool(new)
    unlike = [column for column in new if not any(map(is_amount, column - {"0", "1"}))]
    return 2 * len(unlike) >= len(columns)


def is_amount(cell: str) -> bool:
    text = COST_UNIT.sub("", cell).strip("$€£¥% ")
    styles = (AMOUNT_WITH_POINT, AMOUNT_WITH_COMMA)
    return any(parse_number(text, style) is not None for style in styles)


def _holds_numbers(rows: list[Row], column: int) -> bool:
    cells = [row.cells[column] for row in rows if row.cells[column] not in NO_VALUE]
    return 2 * sum(bool(re.match(r"\W*\d", cell)) for cell in cells) > len(cells)


def _strip_brackets(cell: str) -> str:
    return cell[1:-1] if BRACKETED.fullmatch(cell) else cell
