"""From a file and the user's choices of columns to a game."""

from collections.abc import Iterable
from functools import partial

from fewest.core.game import Game
from fewest.core.origin import get_origin
from fewest.files.spreadsheet.cells import (
    BLANKS,
    Speller,
    check_unambiguous,
    read_amounts,
    read_states,
)
from fewest.files.spreadsheet.costs import read_costs
from fewest.files.spreadsheet.grid import Grid, read_grid
from fewest.games.tables.columns import find_doubt, looks_like_names
from fewest.games.tables.game import Things, make_table_game
from fewest.util.arguments import PathLike, require_choice, require_path
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, encode_number
from fewest.util.wording import join_names, quote

MEANINGS_OF_BLANK = ("unknown", "state")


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
    require_choice("meaning of blank", blank, MEANINGS_OF_BLANK)
    files = [path] if costs is None else [path, costs]
    for file in files:
        require_path(file)
    grid = read_grid(path, transpose, encoding)

    name_column, target_column, weight_column = (
        None if title is None else grid.find_column(title) for title in (name, target, weight)
    )
    ignored = _find_ignored_columns(grid, ignore)
    if name_column is None:
        name_column = _choose_name_column(grid, taken={target_column, weight_column})
    not_tests = {name_column, target_column, weight_column, *ignored}
    tests = [column for column in range(len(grid.header)) if column not in not_tests]

    things = Things(
        names=_read_names(grid, name_column),
        tests=[grid.header[column] or "(first column)" for column in tests],
        cells=_read_cells(grid, tests, blank_is_state=blank == "state"),
    )
    if target_column is not None:
        things.targets = _read_targets(grid, target_column)
    if weight_column is not None:
        things.weights = list(map(encode_number, _read_weights(grid, weight_column)))
    if costs is not None:
        amounts = read_costs(costs, encoding, grid.header, things.tests)
        things.costs = list(map(encode_number, amounts))

    game = make_table_game(things)
    origin = get_origin(game)
    origin.files += files
    origin.notes += grid.notes
    return game


def _find_ignored_columns(grid: Grid, ignore: str | Iterable[str]) -> set[int]:
    if isinstance(ignore, str):
        ignore = [ignore] if ignore in grid.header else ignore.split(",")
    return {grid.find_column(title) for title in ignore if title.strip()}


def _choose_name_column(grid: Grid, taken: set[int | None]) -> int | None:
    """The first column, if it is free and looks like names."""
    title = grid.header[0]
    is_free = 0 not in taken and len(grid.header) > 1
    if is_free and looks_like_names(title, grid.list_cells(0)):
        column, source = 0, f"the column {quote(title)}"
    else:
        column, source = None, "their numbers"
    grid.notes.append(f"Naming the rows by {source}; name=COLUMN chooses another.")
    return column


def _read_names(grid: Grid, column: int | None) -> list[str]:
    cells = [""] * len(grid.rows) if column is None else grid.list_cells(column)
    return [str(cell) or f"row {number}" for number, cell in enumerate(cells, 1)]


def _read_cells(grid: Grid, tests: list[int], blank_is_state: bool) -> list[list[list[str]]]:
    """By row, then test: the states that fit."""
    if not tests:
        raise InputError(f"{grid.name} has no column left to be a test")
    columns = [_read_test(grid, column, blank_is_state) for column in tests]
    empty = [str(row.number) for row in grid.rows if not any(row.cells[at] for at in tests)]
    if empty:
        grid.notes.append(
            f"Warning: no test has a value in row {join_names(empty)}. Is that a thing?"
        )
    return [list(row) for row in zip(*columns, strict=True)]


def _read_test(grid: Grid, column: int, blank_is_state: bool) -> list[list[str]]:
    title, cells = grid.header[column], grid.list_cells(column)
    check_unambiguous(cells, partial(grid.cell_error, column))
    states = read_states(cells, blank_is_state)
    doubt = find_doubt(title, states)
    if doubt:
        grid.notes.append(f"Warning: the column {quote(title)} {doubt}.")
    return states


def _read_targets(grid: Grid, column: int) -> list[str]:
    cells = grid.list_cells(column)
    for row, cell in enumerate(cells):
        if cell in BLANKS:
            raise grid.cell_error(column, row, "a target cannot be blank")
    return list(map(Speller().spell, cells))


def _read_weights(grid: Grid, column: int) -> list[Exact]:
    weights = read_amounts(grid.list_cells(column), partial(grid.cell_error, column))
    if not any(weights):
        title = grid.header[column]
        raise InputError(f"{grid.name}: every weight in the column {quote(title)} is 0")
    return weights
