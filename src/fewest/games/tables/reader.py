"""From a file and the user's choices of columns to a game."""

import os
import re
from collections.abc import Iterable

from fewest.core.game import Game
from fewest.core.origin import get_origin
from fewest.files.spreadsheet.cells import (
    BLANKS,
    ambiguous_number,
    amounts,
    as_number,
    speller,
    states_of,
)
from fewest.files.spreadsheet.grid import (
    TOTALS,
    Grid,
    Row,
    read_grid,
    read_rows,
    without_empty_columns,
)
from fewest.games.tables.game import Things, make_table_game
from fewest.util.arguments import PathLike, require_path
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, encode_number
from fewest.util.wording import join_names, quote, unknown_name_error

NAME_TITLES = re.compile(r"|names?|.* name|id|no\.?|#|species|taxon|thing|item", re.IGNORECASE)
ANSWERS = {"yes", "no", "y", "n", "true", "false"}
UNKNOWNS = {"unknown", "not known", "don't know"}
MANY_VALUES = 12
FEW_ROWS, MANY_ROWS = 3, 8  # all different: a sign of names if the title is too, or even if not


def read_table(
    path: PathLike,
    *,
    name: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    costs: PathLike | None = None,
    ignore: str | Iterable[str] = "",
    blank: str = "unknown",
    transpose: bool = False,
    encoding: str | None = None,
) -> Game:
    """The game in a .csv, .tsv, .xlsx or .json file, whose rows are things and columns tests."""
    if blank not in ("unknown", "state"):
        raise unknown_name_error("meaning of blank", blank, ("unknown", "state"))
    for file in filter(None, (path, costs)):
        require_path(file)
    grid = read_grid(path, transpose, encoding)
    roles = [None if title is None else _column(grid, title) for title in (name, target, weight)]
    ignored = _ignored(grid, ignore)
    if name is None:
        roles[0] = 0 if 0 not in roles and _looks_like_names(grid) else None
        source = f"the column {quote(grid.header[0])}" if roles[0] == 0 else "their numbers"
        grid.notes.append(f"Naming the rows by {source}; name=COLUMN chooses another.")
    tests = [at for at in range(len(grid.header)) if at not in roles and at not in ignored]
    if not tests:
        raise InputError(f"{grid.name} has no column left to be a test")
    names, targets, weights = ([] if at is None else _cells(grid, at) for at in roles)
    columns = [states_of(_cells(grid, at), blank == "state") for at in tests]
    for at, column in zip(tests, columns, strict=True):
        if doubt := _doubt(grid.header[at], column):
            grid.notes.append(f"Warning: the column {quote(grid.header[at])} {doubt}.")
        if (place := ambiguous_number(cells := _cells(grid, at))) is not None:
            cause = f"{quote(cells[place])} may be thousands or decimals: write it without a comma"
            raise grid.fault(grid.rows[place], at, cause)
    if bare := [str(row.number) for row in grid.rows if not any(row.cells[at] for at in tests)]:
        grid.notes.append(
            f"Warning: no test has a value in row {join_names(bare)}. Is that a thing?"
        )
    titles = [grid.header[at] or "(first column)" for at in tests]
    things = Things(
        names=[(names and str(names[at])) or f"row {at + 1}" for at in range(len(grid.rows))],
        tests=titles,
        cells=[list(row) for row in zip(*columns, strict=True)],
        targets=None if roles[1] is None else _targets(grid, roles[1], targets),
        weights=None
        if roles[2] is None
        else list(map(encode_number, _weights(grid, roles[2], weights))),
        costs=None
        if costs is None
        else list(map(encode_number, _costs(costs, encoding, grid, titles))),
    )
    game = make_table_game(things)
    origin = get_origin(game)
    origin.files += [path] if costs is None else [path, costs]
    origin.notes += grid.notes
    return game


def _cells(grid: Grid, column: int) -> list[str]:
    return [row.cells[column] for row in grid.rows]


def _column(grid: Grid, title: str) -> int:
    folded = [each.casefold() for each in grid.header]
    if (wanted := " ".join(str(title).split()).casefold()) not in folded:
        raise unknown_name_error("column", title, grid.header)
    return folded.index(wanted)


def _ignored(grid: Grid, ignore: str | Iterable[str]) -> set[int]:
    if isinstance(ignore, str):
        ignore = [ignore] if ignore in grid.header else ignore.split(",")
    return {_column(grid, title) for title in ignore if title.strip()}


def _looks_like_names(grid: Grid) -> bool:
    cells = [cell.casefold() for cell in _cells(grid, 0)]
    if len(grid.header) == 1:
        return False
    if NAME_TITLES.fullmatch(grid.header[0]):
        return True
    if all(cell in ANSWERS or cell in BLANKS or as_number(cell) is not None for cell in cells):
        return False
    return len(set(cells)) > 0.8 * len(cells)


def _doubt(title: str, column: list[list[str]]) -> str | None:
    """Why a column may not be the test that it is taken for."""
    ignore = repr(f"ignore={title}")
    states = list(dict.fromkeys(state for cell in column for state in cell))
    if len(states) > MANY_VALUES and all(as_number(s) is not None for s in states if s != "?"):
        return (
            f"has {len(states)} different numbers, and each counts as a state of its own. "
            f"Consider binning them, or {ignore}"
        )
    alone = {cell[0] for cell in column if len(cell) == 1}
    if len(alone) >= (FEW_ROWS if NAME_TITLES.fullmatch(title) else MANY_ROWS) and (
        len(alone) >= len(column) * 0.9
    ):
        return f"tells the rows apart by itself. If it only names them, use {ignore}"
    folded = {state.casefold() for state in states}
    for state in states:
        pieces = re.split(r",\s*|\s+or\s+", state.casefold())
        if len(pieces) > 1 and folded.issuperset(pieces) and as_number(state) is None:
            return f"has {quote(state)} as a state of its own. For either, write {'/'.join(pieces)}"
        if state.casefold() in UNKNOWNS:
            return f"has {quote(state)} as a state of its own. To fit every state, write ?"
    return None


def _targets(grid: Grid, at: int, cells: list[str]) -> list[str]:
    for row, cell in zip(grid.rows, cells, strict=True):
        if cell in BLANKS:
            raise grid.fault(row, at, "a target cannot be blank")
    return list(map(speller(), cells))


def _weights(grid: Grid, at: int, cells: list[str]) -> list[Exact]:
    weights = amounts(cells, lambda index, cause: grid.fault(grid.rows[index], at, cause))
    if not any(weights):
        raise InputError(f"{grid.name}: every weight in the column {quote(grid.header[at])} is 0")
    return weights


def _costs(path: PathLike, encoding: str | None, grid: Grid, tests: list[str]) -> list[Exact]:
    """Each row is a test and its cost, in either order. Rows above the first of them are a heading."""
    name, known = repr(os.fspath(path)), {title.casefold() for title in grid.header}
    rows = read_rows(path, encoding)
    while rows and not (
        known.intersection(map(str.casefold, rows[0].cells))
        and any(re.match(r"\W*\d", cell) for cell in rows[0].cells)
    ):
        del rows[0]
    rows = without_empty_columns(
        [row for row in rows if row.cells[0].casefold() not in {*TOTALS} - known]
    )
    if rows and rows[0].cells[0].casefold() not in known:
        rows = [Row(row.number, row.cells[1::-1] + row.cells[2:]) for row in rows]
    places: dict[str, int] = {}
    for at, row in enumerate(rows):
        title, where = row.cells[0].casefold(), f"{name}, row {row.number}"
        if title not in known:
            raise InputError(f"{where}: {unknown_name_error('test', row.cells[0], grid.header)}")
        if (
            places.setdefault(title, at) != at
            or len(row.cells) < 2
            or "".join(row.cells[2:]).isdigit()
        ):
            raise InputError(f"{where}: the test {quote(row.cells[0])} must have exactly one cost")
    if missing := [test for test in tests if test.casefold() not in places]:
        raise InputError(f"{name} has no cost for {join_names(map(quote, missing))}")
    found = amounts(
        [row.cells[1] for row in rows],
        lambda at, cause: InputError(f"{name}, row {rows[at].number}: {cause}"),
    )
    return [found[places[test.casefold()]] for test in tests]
