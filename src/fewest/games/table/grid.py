"""Finds the things in a table as people save it: among titles, units, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from fewest.games.table.costs import is_surely_costs, may_be_costs
from fewest.games.table.rows import (
    NO_VALUE,
    PLAIN_FORMS,
    TOTALS,
    CodedCell,
    CoveredCell,
    ErrorCell,
    Row,
    check_size,
    drop_empty_columns,
    find_group_headings,
    find_header,
    find_title,
    fold_title,
    index_titles,
    join_header_rows,
    looks_like_a_thing,
    uncover,
)
from fewest.games.table.sources import Contents, is_path, read_contents
from fewest.games.table.states import Speller
from fewest.util.errors import InputError
from fewest.util.wording import join_names, quote, unknown_name_error

TEST_TITLE = re.compile(
    r"(trait|char(acter(istic)?)?|variable|attribute|property|feature|test|parameter|question"
    r"|measurement)[ _.]?(name|type|id)?",
    re.IGNORECASE,
)
VALUE_TITLE = re.compile(r"(\w*[ _.]?)(value|state|result|answer|score)", re.IGNORECASE)
UNIT_TITLE = re.compile(r"(\w*[ _.]?)units?", re.IGNORECASE)
THING_TITLE = re.compile(r"name|species|taxon|thing|item|fault", re.IGNORECASE)

FOOTNOTE = re.compile(r"(sources?|notes?)\b.*:|[*#©†]", re.IGNORECASE)
RULE = re.compile(r":?[-=_]{3,}:?")
UNITS_LABEL = re.compile(r"[(\[]?units?[)\]]?:?", re.IGNORECASE)
BRACKETED = re.compile(r"\(\D.*\)|\[\D.*\]")
UNIT = re.compile(
    r"(?!n/?a$)(in )?([kcdmnuµμ]?(m|g|l|s|v|a|w|n|j|hz|pa|mol|ohms?|Ω)|in|inch(es)?|ft|feet|lbs?|oz|t"
    r"|ha|h|hrs?|mins?|sec|(second|minute|hour|day|week|month|year|degree|gram|meter|metre)s?"
    r"|yrs?|deg|°[cf]?|k|bar|psi|rpm|mph|db|ppm|kcal|count|usd|eur|gbp|[%$€£¥])[23²³]?(/\w+)?\.?",
    re.IGNORECASE,
)
ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)|Err:5\d\d")
DATE = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)")
MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
SHORT_DATE = re.compile(rf"\d\d?-{MONTH}|{MONTH}-\d\d")
NUMBER_OR_RANGE = re.compile(r"(?!\d{4}$)[\d.,]+( ?[-–/] ?[\d.,]+)?")  # but not a year
MEND = "mend its formula, or write ? if the value is unknown"
FALSE_DATE = (
    "is a date. If a spreadsheet made it from a range such as 2-5, "
    "format the column as text and type the range again. If it is a true date, "
    "write it as 5 February, or name the column in ignore="
)
FULLWIDTH_CODE = re.compile(r"[０-９]+|\??")
MAX_CODES = 12  # more different numbers suggest a measurement


class Character(NamedTuple):
    """What a taxonomic format declares about a column."""

    states: tuple[str, ...] | None  # in their own order; None for a measurement
    unit: str = ""
    subject: str | None = None  # its name without comments
    reliability: float | None = None  # from 0 to 10


@dataclass
class Grid:
    name: str  # for messages: its file's, quoted
    header: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    title: str = ""  # what the file calls the whole table
    characters: dict[str, Character] = field(default_factory=dict)  # by the titles of columns
    cost_row: Row | None = None  # a cell for each column; the first is its name, such as Cost
    hidden: list[str] = field(default_factory=list)  # titles of a sheet's hidden columns, left out
    abundances: dict[str, float] = field(default_factory=dict)  # by name, from 0 to 10
    pictures: dict[tuple[str, str], str] = field(default_factory=dict)  # as in Media

    def list_cells(self, column: int) -> list[str]:
        """Refuses a failed formula or a false date, which is harmless only if it is never read."""
        cells = [row.cells[column] for row in self.rows]
        _check_errors(self.name, cells)
        different = dict.fromkeys(cells)
        for cell in filter(ERROR.fullmatch, different):
            raise self.cell_error(column, cells.index(cell), f"{quote(cell)} is an error; {MEND}")
        dates = list(filter(_is_date, different))  # 5-Feb may have been 2-5, 5-2 or 2/5
        if dates and (any(map(NUMBER_OR_RANGE.fullmatch, different)) or _were_ranges(dates)):
            raise self.cell_error(column, cells.index(dates[0]), f"{quote(dates[0])} {FALSE_DATE}")
        return cells

    def find_column(self, title: str) -> int:
        """Case, extra spaces and a unit in brackets do not matter."""
        columns = index_titles(self.header)
        wanted = fold_title(title)
        if wanted in columns:
            return columns[wanted]
        if self.is_hidden(title):
            raise InputError(
                f"{self.name}: the column {quote(title)} is hidden; unhide it to use it"
            )
        raise unknown_name_error("column", title, self.header)

    def is_hidden(self, title: str) -> bool:
        wanted = fold_title(title)
        return wanted in index_titles(self.hidden) and wanted not in index_titles(self.header)

    def cell_error(self, column: int, row: int, cause: str) -> InputError:
        number, title = self.rows[row].number, self.header[column]
        return InputError(f"{self.name}, row {number}, column {quote(title)}: {cause}")


def read_grid(
    source: object, transpose: bool | None, encoding: str | None, sheet: str | None = None
) -> Grid:
    """From a file, a data frame, a list of records or of rows, or a mapping of columns."""
    contents = read_contents(source, encoding, sheet, transpose)
    if is_path(source):
        grid = _split_at_header(contents)
        _drop_footnotes(grid)
        if not transpose:
            _drop_totals(grid)
        _fill_merged_cells(grid)
    else:
        header, *rows = contents.rows
        characters = {title: Character(states) for title, states in contents.raw.orders.items()}
        grid = Grid(contents.name, header.cells, rows, contents.raw.notes, characters=characters)
    _check_row_lengths(grid)
    if transpose:
        grid = _transpose(grid)
    else:
        grid.hidden = contents.raw.hidden
    if not grid.rows:
        raise InputError(f"{grid.name} has a header, but no rows")
    _narrow_columns(grid)
    _fold_units(grid)
    _take_cost_row(grid)
    _check_titles(grid)
    _add_warnings(grid)
    grid.header = [str(title) for title in grid.header]  # a CodedCell cannot be saved
    return grid


def _split_at_header(contents: Contents) -> Grid:
    rows, notes = contents.rows, contents.raw.notes
    start = find_header(rows)
    upper = find_group_headings(rows, start)
    if upper is not None:
        start, (headings, titles) = upper, rows[upper : upper + 2]
        rows = [*rows[:start], join_header_rows(headings, titles), *rows[start + 2 :]]
        notes.append(f"Taking rows {headings.number} and {titles.number} together as the header.")
    elif start > 0:
        notes.append(f"Taking row {rows[start].number} as the header.")
    header, *below = drop_empty_columns(rows[start:])
    body = [row for row in below if row.cells != header.cells]
    return Grid(contents.name, header.cells, body, notes, find_title(rows[:start]))


def _drop_footnotes(grid: Grid) -> None:
    rows, width = grid.rows, len(grid.header)
    while width > 2 and len(rows) > 1 and _is_footnote(rows[-1], rows[-2], width):
        row = rows.pop()
        grid.notes.append(f"Leaving out row {row.number}, {quote(row.cells[0])}, as a footnote.")


def _drop_totals(grid: Grid) -> None:
    if len(grid.rows) > 2 and grid.rows[-1].cells[0].casefold() in TOTALS:
        row = grid.rows.pop()
        grid.notes.append(f"Leaving out row {row.number} as a row of totals.")


def _fill_merged_cells(grid: Grid) -> None:
    states = {cell for row in grid.rows for cell in row.cells[1:2]}
    things = []
    for row in grid.rows:
        if _is_heading(row) and row.cells[0] not in states:
            grid.notes.append(f"Leaving out row {row.number}, {quote(row.cells[0])}, as a heading.")
        elif CoveredCell in set(map(type, row.cells)):
            things.append(Row(row.number, list(map(uncover, row.cells))))
        else:
            things.append(row)
    grid.rows = things


def _check_row_lengths(grid: Grid) -> None:
    width = len(grid.header)
    for row in grid.rows:
        if len(row.cells) < width or any(row.cells[width:]):
            raise InputError(
                f"{grid.name}, row {row.number}: it has {len(row.cells)} cells, and the header has "
                f"{width}; look for a stray or missing separator or quote"
            )


def _transpose(grid: Grid) -> Grid:
    lines = [grid.header, *(row.cells for row in grid.rows)]
    header, *body = ([cells[at] for cells in lines] for at in range(len(grid.header)))
    rows = [Row(number, list(map(uncover, cells))) for number, cells in enumerate(body, 2)]
    return Grid(grid.name, header, rows, grid.notes, grid.title)


def _narrow_columns(grid: Grid) -> None:
    for column in range(len(grid.header)):
        cells = [row.cells[column] for row in grid.rows]
        are_names = column == 0 and len(set(cells)) == len(cells)
        if not are_names and not all(map(str.isascii, cells)):
            for row, cell in zip(grid.rows, _narrow_cells(cells), strict=True):
                row.cells[column] = cell


def _fold_units(grid: Grid) -> None:
    if _is_filler(grid.rows[0], grid.rows[1:]):
        grid.notes.append(f"Leaving out row {grid.rows.pop(0).number}, which has only dashes.")
    units = _read_units(grid.rows[0], grid.rows[1:])
    if not units or not all(grid.header[column] for column in units):
        return
    for column, unit in units.items():
        grid.header[column] += f" ({unit})"
    example = quote(grid.header[min(units)])
    row = grid.rows.pop(0)
    grid.notes.append(f"Taking row {row.number} as units, which join the titles, as in {example}.")


def _take_cost_row(grid: Grid) -> None:
    if len(grid.rows) < 3:
        return
    for row in (grid.rows[-1], grid.rows[0]):
        if not may_be_costs(row):
            continue
        others = [other for other in grid.rows if other is not row]
        label = f"row {row.number}, {quote(row.cells[0])},"
        if grid.cost_row is None and is_surely_costs(row, others):
            grid.cost_row, grid.rows = row, others
            grid.notes.append(f"Taking {label} as the costs of the tests.")
        else:
            grid.notes.append(
                f"Warning: {label} is read as a thing. "
                "If it holds costs, move them to a file of their own and give costs=FILE."
            )


def _check_titles(grid: Grid) -> None:
    """Only the first column may lack a title."""
    _check_errors(grid.name, grid.header)
    for number, title in enumerate(grid.header[1:], 2):
        if isinstance(title, CoveredCell):
            raise InputError(
                f"{grid.name}: the title {quote(title.value)} is merged across several columns; "
                "give each column a title of its own"
            )
        if not title:
            raise InputError(
                f"{grid.name}: column {number} has no title; the titles must all be in one row"
            )
    for title, count in Counter(map(str.casefold, grid.header)).items():
        if count > 1:
            raise InputError(f"{grid.name}: two columns have the title {quote(title)}")


def _check_errors(name: str, cells: list[str]) -> None:
    for cell in cells if ErrorCell in set(map(type, cells)) else ():
        if isinstance(cell, ErrorCell):
            raise InputError(f"{name}: {cell.address} holds the error {quote(cell)}; {MEND}")


def _add_warnings(grid: Grid) -> None:
    if looks_like_a_thing(grid.header, [row.cells for row in grid.rows]):
        grid.notes.append(
            f"Warning: the header, which starts with {quote(grid.header[0])}, looks like a thing. "
            "If it is one, add a row of titles above it."
        )


def widen(grid: Grid, chosen: Collection[str]) -> Grid:
    """A table in which each row is a thing, a test and a state, with a row for each thing instead.

    Any other is left as it is. `chosen` has the titles that the user has given a role.
    """
    found = _find_long_columns(grid)
    if not found or {grid.header[at].casefold() for at in found[1:]} & set(chosen):
        return grid
    thing_at, test_at, value_at = found
    others = [at for at in range(len(grid.header)) if at not in found]
    unit_at = next((at for at in others if UNIT_TITLE.fullmatch(grid.header[at])), None)
    firsts: dict[str, Row] = {}
    tests: dict[str, None] = {}
    spell_thing, spell_test = Speller().spell, Speller().spell
    states: dict[tuple[str, str], dict[str, None]] = {}
    for row, value in zip(grid.rows, grid.list_cells(value_at), strict=True):
        thing, test = spell_thing(row.cells[thing_at]), spell_test(row.cells[test_at])
        firsts.setdefault(thing, row)
        tests.setdefault(test)
        if unit_at is not None and value[-1:].isdigit():
            value = f"{value} {row.cells[unit_at]}".strip()
        if value:
            states.setdefault((thing, test), {})[value] = None
    # A column that is the same in all of a thing's rows, such as its family, is kept.
    kept = [
        at
        for at in others
        if at != unit_at
        and all(
            row.cells[at] == firsts[spell_thing(row.cells[thing_at])].cells[at] for row in grid.rows
        )
    ]
    check_size(grid.name, len(firsts), len(tests) + len(kept))
    rows = [
        Row(
            first.number,
            [first.cells[at] for at in (thing_at, *kept)]
            + [" | ".join(states.get((thing, test), ())) for test in tests],
        )
        for thing, first in firsts.items()
    ]
    thing, test, value = (quote(grid.header[at]) for at in found)
    notes = [*grid.notes, f"Reading each row as a thing ({thing}), a test ({test}) and a {value}."]
    dropped = [quote(grid.header[at]) for at in others if at not in kept and at != unit_at]
    if dropped:
        notes.append(f"Leaving out {join_names(dropped)}: a thing's rows differ there.")
    header = [*(grid.header[at] for at in (thing_at, *kept)), *tests]
    return Grid(grid.name, header, rows, notes, grid.title)


def _find_long_columns(grid: Grid) -> tuple[int, int, int] | None:
    """Those of the things, the tests and the states. The first two must repeat themselves."""
    header, places = grid.header, range(len(grid.header))
    tests = [at for at in places if TEST_TITLE.fullmatch(header[at])]
    values = [at for at in places if VALUE_TITLE.fullmatch(header[at])]
    if len(header) == 3 and (tests == [1] or header[2].casefold() == "value"):
        tests, values = tests or [1], values or [2]
    if not tests or not values or tests[0] == values[0]:
        return None
    test_at, value_at = tests[0], values[0]

    def repeats(at: int) -> bool:
        cells = [row.cells[at] for row in grid.rows]
        return all(cells) and 1 < len(set(cells)) < len(cells)

    def count_pairs(at: int) -> int:
        return len({(row.cells[at], row.cells[test_at]) for row in grid.rows})

    things = [at for at in places if at not in (test_at, value_at) and repeats(at)]
    if not things or not repeats(test_at):
        return None
    named = [at for at in things if THING_TITLE.search(header[at])]
    return max(named or things, key=count_pairs), test_at, value_at


def _is_footnote(row: Row, above: Row, width: int) -> bool:
    if any(row.cells[1:]):
        return False
    if FOOTNOTE.match(row.cells[0]):
        return True
    follows_a_gap = row.number > above.number + 1
    return follows_a_gap or len(row.cells) < width or not any(above.cells[1:])


def _is_heading(row: Row) -> bool:
    """Whether the row is one text merged across the table, such as a family above its species."""
    return len(row.cells) > 1 and isinstance(row.cells[1], CoveredCell) and not any(row.cells[1:])


def _is_filler(row: Row, below: list[Row]) -> bool:
    """A rule under the header, or a row of units that has none. But a dash may be a result."""
    name, *cells = row.cells
    has_no_name = not name or bool(UNITS_LABEL.fullmatch(name) or RULE.fullmatch(name))
    is_blank = all(cell in NO_VALUE or RULE.fullmatch(cell) for cell in cells)
    return has_no_name and is_blank and bool(below) and all(other.cells[0] for other in below)


def _read_units(row: Row, below: list[Row]) -> dict[int, str]:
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


def _holds_numbers(rows: list[Row], column: int) -> bool:
    cells = [row.cells[column] for row in rows if row.cells[column] not in NO_VALUE]
    return 2 * sum(bool(re.match(r"\W*\d", cell)) for cell in cells) > len(cells)


def _strip_brackets(cell: str) -> str:
    return cell[1:-1] if BRACKETED.fullmatch(cell) else cell


def _is_date(cell: str) -> bool:
    is_dated = DATE.fullmatch(cell) or SHORT_DATE.fullmatch(cell)
    return bool(is_dated) and not isinstance(cell, CodedCell)


def _narrow_cells(cells: list[str]) -> list[str]:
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
