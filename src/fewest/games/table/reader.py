"""From a file and the user's choices of columns to a game."""

import os
from collections.abc import Container, Iterable, Mapping
from typing import Any

from fewest.games.parameters import format_parameter
from fewest.games.table.build import make_table_game
from fewest.games.table.cell_reader import CellReader
from fewest.games.table.notation import NOTATIONS
from fewest.games.table.roles import Roles
from fewest.games.table.rows import choose_rows
from fewest.games.table.spreadsheet.cells import BLANKS, Speller, parse_state_number, read_amounts
from fewest.games.table.spreadsheet.costs import read_costs
from fewest.games.table.spreadsheet.grid import Grid, read_grid
from fewest.games.table.spreadsheet.sources import is_path
from fewest.games.table.table_names import is_taxonomic
from fewest.games.table.taxonomy.formats import list_files, read_taxonomic
from fewest.games.table.things import NOT_APPLICABLE, Details, Things
from fewest.model.game import Game, Number
from fewest.model.origin import get_origin
from fewest.util.arguments import PathLike, require_choice
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, encode_number
from fewest.util.wording import quote

MEANINGS_OF_BLANK = ("unknown", "state")
AUTO = "auto"


def read_table(
    path: Any,
    *,
    name: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    costs: PathLike | Mapping[str, Number] | None = None,
    ignore: str | Iterable[str] = "",
    blank: str = "unknown",
    transpose: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    measure: str | Iterable[str] = "",
    inapplicable: str | Iterable[str] = "",
    notation: str = "plain",
    couplets: bool = False,
) -> Game:
    """The game in a table whose rows are things and columns tests.

    It is a file, a DELTA folder, a data frame or a list of records. docs/tables.md has the rest.
    """
    require_choice("meaning of blank", blank, MEANINGS_OF_BLANK)
    require_choice("notation", notation, NOTATIONS)
    is_field, is_declared = notation == "field", is_path(path) and is_taxonomic(path)
    grid = _read_grid(path, is_declared, transpose, encoding, sheet)
    ignore, measure, marks = (_split_list(grid, each) for each in (ignore, measure, inapplicable))

    roles = Roles(grid, name, target, weight, ignore)
    if roles.name is None:
        roles.choose_names(is_field and not is_declared, is_declared)
    tests = roles.list_tests()
    is_automatic = AUTO in measure and AUTO not in grid.header
    reader = CellReader(
        grid,
        tests,
        measured={
            grid.find_column(each) for each in measure if not (is_automatic and each == AUTO)
        },
        measures_automatically=is_automatic,
        marks={mark.casefold() for mark in marks},
        is_field=is_field,
        blank_is_state=blank == "state",
        is_declared=is_declared,
    )
    cells = [list(row) for row in zip(*reader.read_columns(), strict=True)]
    names = _read_names(grid, roles.name)
    kept = choose_rows(grid, cells, names, leaves_out=is_field)
    grid.rows = [grid.rows[at] for at in kept]
    names, cells = [names[at] for at in kept], [cells[at] for at in kept]

    things = Things(
        names, [grid.header[at] or "(first column)" for at in tests], cells, details=Details()
    )
    things.targets = _read_targets(grid, roles.target, names if is_field else [])
    if roles.weight is not None:
        things.weights = list(map(encode_number, _read_weights(grid, roles.weight)))
    things.costs = list(map(encode_number, _read_costs(grid, costs, encoding, tests))) or None
    details = Details(
        title=grid.title if is_declared or is_field else "",
        states=_order_states(grid, things, reader.units, sorts_numbers=is_field or bool(couplets)),
        units={title or "(first column)": unit for title, unit in reader.units.items()},
        couplets=bool(couplets),
        ends_by_pairs=is_field and len(set(things.targets or names)) < len(names),
    )
    given = {"name": name, "target": target, "weight": weight, "ignore": ignore, "sheet": sheet}
    given |= {"measure": measure, "inapplicable": marks}
    switches = {"blank": blank == "state" and blank, "notation": is_field and notation}
    _add_details(things, details, given | switches | {"transpose": transpose, "couplets": couplets})

    game = make_table_game(things)
    origin = get_origin(game)
    origin.has_weights = len(set(things.weights or ())) > 1
    origin.files += list_files(path) if is_path(path) else []
    origin.files += [costs] if isinstance(costs, str | os.PathLike) else []
    origin.notes += grid.notes
    return game


def _read_grid(
    source: Any, is_declared: bool, transpose: bool, encoding: str | None, sheet: str | None
) -> Grid:
    if not is_declared:
        return read_grid(source, transpose, encoding, sheet)
    if transpose or sheet is not None:
        raise InputError(f"transpose= and sheet= are for spreadsheets, not for {quote(source)}")
    return read_taxonomic(source, encoding)


def _split_list(grid: Grid, given: str | Iterable[str]) -> list[str]:
    """Text is split at its commas, unless it is a column's whole title."""
    if isinstance(given, str):
        given = [given] if given in grid.header else given.split(",")
    elif not isinstance(given, Iterable):
        raise InputError(f"{quote(given)} must be text, or a list of texts")
    return [str(each).strip() for each in given if str(each).strip()]


def _read_names(grid: Grid, column: int | None) -> list[str]:
    cells = [""] * len(grid.rows) if column is None else grid.list_cells(column)
    return [str(cell) or f"row {number}" for number, cell in enumerate(cells, 1)]


def _read_targets(grid: Grid, column: int | None, names: list[str]) -> list[str] | None:
    """Without a column, the rows that share one of these names share a target."""
    if column is None:
        targets = list(map(Speller().spell, names))
        return targets if len(set(targets)) < len(targets) else None
    cells = grid.list_cells(column)
    for row, cell in enumerate(cells):
        if cell in BLANKS:
            raise grid.cell_error(column, row, "a target cannot be blank")
    return list(map(Speller().spell, cells))


def _read_weights(grid: Grid, column: int) -> list[Exact]:
    weights = read_amounts(grid.list_cells(column), lambda *fault: grid.cell_error(column, *fault))
    if not any(weights):
        title = grid.header[column]
        raise InputError(f"{grid.name}: every weight in the column {quote(title)} is 0")
    return weights


def _read_costs(grid: Grid, source: Any, encoding: str | None, tests: list[int]) -> list[Exact]:
    titles, row = [grid.header[at] or "(first column)" for at in tests], grid.cost_row
    if source is not None:
        return read_costs(source, encoding, grid.header, titles)
    if row is None:
        return []

    def make_error(at: int, cause: str) -> InputError:
        return InputError(f"{grid.name}, row {row.number}, column {quote(titles[at])}: {cause}")

    return read_amounts([row.cells[at] for at in tests], make_error)


def _order_states(
    grid: Grid, things: Things, measured: Container[str], *, sorts_numbers: bool
) -> dict[str, list[str]]:
    """By test, the states that have an order of their own: the file's, or that of numbers."""
    orders = {}
    for at, test in enumerate(things.tests):
        if test in grid.characters:
            orders[test] = list(grid.characters[test].states or ())
        elif sorts_numbers and test not in measured:
            states = things.list_states(at)
            numbers = [each for each in map(parse_state_number, states) if each is not None]
            if len(numbers) == len(states) and numbers != sorted(numbers):
                orders[test] = [state for _, state in sorted(zip(numbers, states, strict=True))]
    return {test: states for test, states in orders.items() if states}


def _add_details(things: Things, details: Details, given: Mapping[str, object]) -> None:
    """A table that needs no details goes without, so that every release can open its files."""
    has_marks = any(NOT_APPLICABLE in cell for row in things.cells for cell in row)
    if details != Details() or has_marks or given["notation"]:
        details.parameters = {
            name: ",".join(value) if isinstance(value, list) else format_parameter(value)
            for name, value in given.items()
            if value
        }
        things.details = details
        return
    states = [things.list_states(test) for test in range(len(things.tests))]
    for row in things.cells:
        row[:] = [cell or every for cell, every in zip(row, states, strict=True)]
    things.details = None
