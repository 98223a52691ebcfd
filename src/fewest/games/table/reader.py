"""From a file and the user's choices of columns to a game."""

import csv
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from fewest.files.reading import read_text
from fewest.games.parameters import format_parameter
from fewest.games.table.build import make_table_game
from fewest.games.table.columns import AS_UNKNOWN, ColumnReader, Test
from fewest.games.table.layouts import widen
from fewest.games.table.roles import Roles, find_doubt
from fewest.games.table.spreadsheet.cells import read_amounts
from fewest.games.table.spreadsheet.costs import read_costs
from fewest.games.table.spreadsheet.grid import Grid, read_grid
from fewest.games.table.spreadsheet.header import index_titles
from fewest.games.table.spreadsheet.limits import MAX_BYTES
from fewest.games.table.spreadsheet.rows import InapplicableCell, tidy_cell
from fewest.games.table.spreadsheet.sources import is_path
from fewest.games.table.states import (
    BLANKS,
    INAPPLICABLE_MARKS,
    UNKNOWN,
    UNKNOWN_MARKS,
    Marks,
    Speller,
    parse_state_number,
)
from fewest.games.table.table_names import is_taxonomic
from fewest.games.table.taxonomy import read_taxonomic
from fewest.games.table.things import NOT_APPLICABLE, Details, Things
from fewest.model.game import Game, Number
from fewest.model.origin import get_origin
from fewest.util.arguments import PathLike, require_choice
from fewest.util.errors import InputError, warn
from fewest.util.numbers import Exact, encode_number
from fewest.util.wording import join_names, pluralize, quote

MEANINGS_OF_BLANK = ("unknown", "state")
AUTO, NONE = "auto", "none"
WARNING = "Warning: "  # begins a note that needs the user's attention
MAX_MARKS = 4  # that are named for each meaning
MAX_DOUBTS = 5  # about columns
MIN_SHARE_KNOWN = 0.01  # of the tests, in a row that keeps a test from being asked


def read_table(
    path: Any,
    *,
    name: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    costs: PathLike | Mapping[str, Number] | None = None,
    ignore: str | Iterable[str] = "",
    measure: str | Iterable[str] = AUTO,
    unknown: str | Iterable[str] = UNKNOWN_MARKS,
    inapplicable: str | Iterable[str] = INAPPLICABLE_MARKS,
    blank: str = "unknown",
    couplets: bool = False,
    transpose: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Game:
    """The game in a table whose rows are things and columns tests.

    It is a file, a DELTA folder, a data frame or a list of records. docs/tables.md has the rest.
    """
    require_choice("meaning of blank", blank, MEANINGS_OF_BLANK)
    is_declared = is_path(path) and is_taxonomic(path)
    files = [path] if is_path(path) else []
    if not is_declared:
        chosen = [str(title).casefold() for title in (name, target, weight) if title]
        grid = widen(read_grid(path, transpose, encoding, sheet), chosen)
    elif transpose or sheet is not None:
        raise InputError(f"transpose= and sheet= are for spreadsheets, not for {quote(path)}")
    else:
        grid, files = read_taxonomic(path, encoding)
    files += [costs] if isinstance(costs, str | os.PathLike) else []
    lists = {"ignore": ignore, "measure": measure, "unknown": unknown, "inapplicable": inapplicable}
    ignore, measure, unknown, inapplicable = (_read_list(grid, v, files) for v in lists.values())

    roles = Roles(grid, name, target, weight, ignore)
    if roles.name is None and is_declared:
        roles.name = 0
    elif roles.name is None:
        roles.choose_names()
    keywords = {AUTO, NONE}.difference(grid.header)
    reader = ColumnReader(
        grid,
        roles.list_tests(),
        measured={grid.find_column(each) for each in measure if each not in keywords},
        measures_automatically=AUTO in keywords and AUTO in measure,
        unknown=Marks([UNKNOWN, *(() if unknown == [NONE] else unknown)]),
        inapplicable=Marks(() if inapplicable == [NONE] else inapplicable),
        blank_is_state=blank == "state",
        is_declared=is_declared,
    )
    tests = reader.read_tests()
    _add_doubts(reader, tests)
    things = _make_things(grid, roles, tests)
    things.costs = list(map(encode_number, _read_costs(grid, costs, encoding, tests))) or None
    given = {"name": name, "target": target, "weight": weight, "ignore": ignore, "sheet": sheet}
    given |= {"measure": measure, "unknown": unknown, "inapplicable": inapplicable, "blank": blank}
    things.details = Details(
        title=grid.title,
        states=_order_states(things, tests),
        units={test.title: test.unit for test in tests if test.unit is not None},
        couplets=bool(couplets),
        ends_by_pairs=len(set(things.targets or things.names)) < len(things.names),
        parameters=_record_parameters(given | {"transpose": transpose, "couplets": couplets}),
    )

    game = make_table_game(things)
    game.marks = _describe_marks(reader)
    origin = get_origin(game)
    origin.has_weights = len(set(things.weights or ())) > 1
    origin.files += files
    origin.notes += [note for note in grid.notes if not note.startswith(WARNING)]
    origin.notes += game.describe_reading()
    for note in grid.notes:
        if note.startswith(WARNING):
            warn(note.removeprefix(WARNING))
    return game


def _read_list(grid: Grid, given: str | Iterable[str], files: list[PathLike]) -> list[str]:
    """Text is split at its commas, except those in a title or in quotes. @FILE has an item a line."""
    if not isinstance(given, Iterable):
        raise InputError(f"{quote(given)} must be text, or a list of texts")
    titles = index_titles(grid.header)
    if isinstance(given, str) and given.startswith("@") and given.casefold() not in titles:
        files.append(given[1:])
        given = read_text(given[1:], MAX_BYTES).splitlines()
    if not isinstance(given, str):
        return list(filter(None, map(tidy_cell, given)))
    items, pieces = [], next(csv.reader([" ".join(given.split())]), [])
    while pieces:
        runs = [tidy_cell(",".join(pieces[:end])) for end in range(1, len(pieces) + 1)]
        length = max((n for n, run in enumerate(runs, 1) if run.casefold() in titles), default=1)
        items.append(runs[length - 1])
        pieces = pieces[length:]
    return list(filter(None, items))


def _make_things(grid: Grid, roles: Roles, tests: list[Test]) -> Things:
    cells = [list(row) for row in zip(*(test.cells for test in tests), strict=True)]
    names = _read_names(grid, roles.name)
    kept = _choose_rows(grid, cells, names)
    grid.rows = [grid.rows[at] for at in kept]
    names, cells = [names[at] for at in kept], [cells[at] for at in kept]
    titles = [test.title for test in tests]
    for title, count in Counter(titles).items():
        if count > 1:
            raise InputError(f"{grid.name}: two tests have the title {quote(title)}")
    things = Things(names, titles, cells, _read_targets(grid, roles.target, names))
    if roles.weight is not None:
        things.weights = list(map(encode_number, _read_weights(grid, roles.weight)))
    return things


def _choose_rows(grid: Grid, cells: list[list[list[str]]], names: list[str]) -> list[int]:
    """Leaves out the rows that are hardly described: they would stand at every ending."""
    unknown = [at for at, row in enumerate(cells) if not any(row)]
    blocking = [at for at, row in enumerate(cells) if _blocks_to_no_purpose(row)]
    kept = sorted(set(range(len(cells))) - {*unknown, *blocking})
    if not kept:
        grid.notes.append(f"{WARNING}hardly a test has a value in any row.")
        return list(range(len(cells)))
    blocks = (
        "nearly every test is unknown there, and another does not apply, so it could never be asked"
    )
    for rows, why in ((unknown, "every test is unknown there"), (blocking, blocks)):
        if rows:
            listed = join_names(quote(names[at]) for at in rows)
            grid.notes.append(f"{WARNING}Leaving out {listed}: {why}.")
    return kept


def _blocks_to_no_purpose(row: list[list[str]]) -> bool:
    """As a heading such as "Ferns" does, among the species of a flora."""
    recorded = list(filter(None, row))
    return len(recorded) < MIN_SHARE_KNOWN * len(row) and [NOT_APPLICABLE] in recorded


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


def _read_costs(grid: Grid, source: Any, encoding: str | None, tests: list[Test]) -> list[Exact]:
    row = grid.cost_row
    if source is not None:
        titles = [[test.title, *(grid.header[at] for at in test.columns)] for test in tests]
        header = list(dict.fromkeys([*grid.header, *(test.title for test in tests)]))
        return read_costs(source, encoding, header, titles)
    if row is None:
        return []

    def make_error(at: int, cause: str) -> InputError:
        return InputError(
            f"{grid.name}, row {row.number}, column {quote(tests[at].title)}: {cause}"
        )

    return read_amounts([row.cells[test.columns[0]] for test in tests], make_error)


def _order_states(things: Things, tests: list[Test]) -> dict[str, list[str]]:
    """By test, the states that have an order of their own: the file's, or that of numbers."""
    orders = {}
    for at, test in enumerate(tests):
        if test.order:
            orders[test.title] = list(test.order)
        elif test.unit is None:
            states = things.list_states(at)
            numbers = [each for each in map(parse_state_number, states) if each is not None]
            if len(numbers) == len(states) and numbers != sorted(numbers):
                orders[test.title] = [
                    state for _, state in sorted(zip(numbers, states, strict=True))
                ]
    return orders


def _record_parameters(given: Mapping[str, Any]) -> dict[str, str]:
    """Those that are not the defaults, as a command line has them."""
    defaults = {
        "measure": [AUTO],
        "unknown": list(UNKNOWN_MARKS),
        "inapplicable": list(INAPPLICABLE_MARKS),
        "blank": "unknown",
    }
    return {
        name: ",".join(value) if isinstance(value, list) else format_parameter(value)
        for name, value in given.items()
        if value and value != defaults.get(name)
    }


def _add_doubts(reader: ColumnReader, tests: list[Test]) -> None:
    doubts = reader.doubts
    if reader.unmeasured:
        titles = join_names(map(quote, reader.unmeasured), MAX_DOUBTS)
        doubts.append(
            f"each number or range in {titles} counts as a state of its own. "
            "To ask a measurement by cuts, add it or auto to measure=."
        )
    if not reader.is_declared:
        doubts += filter(None, (find_doubt(t) for t in tests if t.title not in reader.unmeasured))
    if len(doubts) > MAX_DOUBTS:
        more = pluralize(len(doubts) - MAX_DOUBTS, "more column")
        doubts[MAX_DOUBTS:] = [f"there are such doubts about {more}."]
    reader.grid.notes += [WARNING + doubt for doubt in doubts]


def _describe_marks(reader: ColumnReader) -> str:
    """Which cells were taken as unknown, as inapplicable and so on, and how often."""
    sentences = []
    for meaning, counts in sorted(reader.taken.items(), reverse=True):
        if meaning == AS_UNKNOWN and reader.blank_is_state:
            continue
        cells = (
            f"{_name_cell(cell)} in {pluralize(n, 'cell')}" for cell, n in counts.most_common()
        )
        sentences.append(f"Taken as {meaning}: {join_names(cells, MAX_MARKS)}.")
        if meaning == AS_UNKNOWN and not set(counts) <= set(BLANKS):
            sentences.append("If such a word is a state, give unknown=? to keep it.")
    return " ".join(sentences)


def _name_cell(cell: str) -> str:
    if isinstance(cell, InapplicableCell):
        return "a mark"
    return quote(cell) if cell else "a blank"
