"""From a file and the user's choices of columns to a game."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from fewest.games.loader import build_game, format_parameter, read_parameters
from fewest.games.table.columns import AS_STATE, AS_UNKNOWN, ColumnReader, Test
from fewest.games.table.costs import Setup, read_costs
from fewest.games.table.game import NOT_APPLICABLE, TABLE, Details, Media, Things
from fewest.games.table.grid import Grid, read_grid, widen
from fewest.games.table.measurements import parse_measurement
from fewest.games.table.rows import MAX_BYTES, InapplicableCell, index_titles, tidy_cell
from fewest.games.table.saved import make_table_game, rebuild_table
from fewest.games.table.selection import select_rows
from fewest.games.table.sources import SUFFIXES, is_path
from fewest.games.table.states import (
    BLANKS,
    INAPPLICABLE_MARKS,
    MAX_SAMPLED,
    UNKNOWN,
    UNKNOWN_MARKS,
    Marks,
    Speller,
    parse_state_number,
    split_choices,
)
from fewest.games.table.taxonomy import read_taxonomic
from fewest.games.table.taxonomy.dataset import find_folder, is_taxonomic
from fewest.model.game import Game, Number, get_origin
from fewest.model.saved import read_carried_game
from fewest.util.arguments import PathLike, require_choice
from fewest.util.errors import InputError, warn
from fewest.util.files import read_amounts, read_text
from fewest.util.numbers import Exact, encode_number, make_exact
from fewest.util.wording import join_names, pluralize, quote

MEANINGS_OF_BLANK = ("unknown", "state")
AUTO, NONE = "auto", "none"
WARNING = "Warning: "  # begins a note that needs the user's attention
USUAL_ABUNDANCE = 5  # in DELTA; each one more doubles a thing's weight
MAX_MARKS = 4  # that are named for each meaning
MAX_DOUBTS = 5  # about columns
MIN_SHARE_KNOWN = 0.01  # of the tests, in a row that keeps a test from being asked

NAME_TITLE = re.compile(r"|names?|.* name|id|no\.?|#|species|taxon|thing|item", re.IGNORECASE)
# Where the names may be in any column: the likeliest titles first.
NAME_TITLES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (r"species|taxon|taxa|names?|thing|item", r".*[ _]name|genus|fault|diagnosis")
)
LABEL_TITLE = re.compile(r"class|target|label", re.IGNORECASE)
WEIGHT_TITLE = re.compile(
    r"(freq|frequency|abundance|prevalence|probability|prior)\W*", re.IGNORECASE
)
YES_OR_NO = {"yes", "no", "y", "n", "true", "false"}
# How many different cells suggest names: with a title that suggests names too, and without.
MIN_TITLED_NAMES = 3
MIN_UNTITLED_NAMES = 8
# What share of a column's cells must differ: to name the rows, and for a warning about a test.
MIN_SHARE_TO_NAME = 0.8
MIN_SHARE_TO_WARN = 0.9


def open_table(name: str, words: Sequence[str]) -> Game | None:
    """The table that a command line names, or that a saved file carries. None for any other name."""
    carried = read_carried_game(name)
    if carried and (carried.name != TABLE or words):
        raise InputError(
            f"{quote(name)} is a saved file: give it to `fewest show`, or with --strategy. "
            "It can stand for a game only if that is a table, and then without parameters"
        )
    if carried:
        return rebuild_table(carried.parameters)
    if name.lower().endswith(SUFFIXES) or (name and is_taxonomic(name)):
        read = partial(read_table, name)
        return build_game(read, read_parameters(read, words))
    if "." in name:
        kinds = ", ".join(SUFFIXES)
        raise InputError(f"the file {quote(name)} must end in .py, {kinds}, or be a DELTA folder")
    return None


def read_table(
    path: Any,
    *,
    name: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    costs: PathLike | Mapping[str, Number] | None = None,
    ignore: str | Iterable[str] = "",
    only: str | Iterable[str] = "",
    image: str | None = None,
    italics: bool | None = None,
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

    It is a file, a DELTA folder, a data frame or a list of records: see docs/reference/tables.md.
    """
    require_choice("meaning of blank", blank, MEANINGS_OF_BLANK)
    is_declared = is_path(path) and is_taxonomic(path)
    files = [path] if is_path(path) else []
    if not is_declared:
        chosen = [str(title).casefold() for title in (name, target, weight, image) if title]
        grid = widen(read_grid(path, transpose, encoding, sheet), chosen)
    elif transpose or sheet is not None:
        raise InputError(f"transpose= and sheet= are for spreadsheets, not for {quote(path)}")
    else:
        grid, files = read_taxonomic(path, encoding)
    files += [costs] if isinstance(costs, str | os.PathLike) else []
    lists = {"ignore": ignore, "measure": measure, "unknown": unknown, "inapplicable": inapplicable}
    ignore, measure, unknown, inapplicable = (_read_list(grid, v, files) for v in lists.values())
    only = _read_list(grid, only, files)

    roles = Roles(grid, name, target, weight, [*ignore, *filter(None, [image])])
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
    things = _make_things(grid, roles, tests, only)
    amounts, setups = _read_costs(grid, costs, encoding, tests)
    things.costs = list(map(encode_number, amounts)) or None
    given = {"name": name, "target": target, "weight": weight, "ignore": ignore, "sheet": sheet}
    given |= {"only": only, "image": image}
    given |= {"measure": measure, "unknown": unknown, "inapplicable": inapplicable, "blank": blank}
    declared = [(test, grid.characters[test]) for test in things.tests if test in grid.characters]
    things.details = Details(
        title=grid.title,
        states=_order_states(things, tests),
        units={test.title: test.unit for test in tests if test.unit is not None},
        couplets=bool(couplets),
        ends_by_pairs=len(set(things.targets or things.names)) < len(things.names),
        parameters=_record_parameters(given | {"transpose": transpose, "couplets": couplets}),
        setups={test: each.name for test, each in zip(things.tests, setups, strict=False) if each},
        setup_costs={each.name: encode_number(each.cost) for each in setups if each},
        reliabilities={
            test: each.reliability for test, each in declared if each.reliability is not None
        },
        subjects={
            test: each.subject
            for test, each in declared
            if each.subject is not None and each.subject != test
        },
        italics=is_declared if italics is None else bool(italics),
    )

    game = make_table_game(things)
    game.roles = roles.describe(tests)
    game.media = _list_media(path, grid, things, image)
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
    longest = 1 + max(title.count(",") for title in titles)
    while pieces:
        runs = [tidy_cell(",".join(pieces[:end])) for end in range(1, longest + 1)]
        length = max((n for n, run in enumerate(runs, 1) if run.casefold() in titles), default=1)
        items.append(runs[length - 1])
        pieces = pieces[length:]
    return list(filter(None, items))


class Roles:
    def __init__(
        self,
        grid: Grid,
        name: str | None,
        target: str | None,
        weight: str | None,
        ignore: list[str],
    ) -> None:
        self._grid = grid
        self.name, self.target, self.weight = (
            None if title is None else grid.find_column(title) for title in (name, target, weight)
        )
        self._ignored = {grid.find_column(title) for title in ignore if not grid.is_hidden(title)}

    def choose_names(self) -> None:
        grid = self._grid
        free = {at: (grid.header[at], grid.list_cells(at)) for at in self.list_tests()}
        self.name = _find_names(free, self.target is not None)
        for at, (title, cells) in free.items():
            if at != self.name and _only_names_rows(title, cells) and len(self.list_tests()) > 1:
                self._ignored.add(at)
                grid.notes.append(f"Leaving out the column {quote(title)}, which only names rows.")
        source = (
            "their numbers" if self.name is None else f"the column {quote(grid.header[self.name])}"
        )
        grid.notes.append(f"Naming the rows by {source}; name=COLUMN chooses another.")

    def describe(self, tests: list[Test]) -> dict[str, str]:
        roles = {
            at: "states" if test.unit is None else "measurement"
            for test in tests
            for at in test.columns
        }
        own = {self.name: "name", self.target: "target", self.weight: "weight"}
        return {
            title: own.get(at) or roles.get(at, "ignore")
            for at, title in enumerate(self._grid.header)
        }

    def list_tests(self) -> list[int]:
        not_tests = {self.name, self.target, self.weight, *self._ignored}
        tests = [column for column in range(len(self._grid.header)) if column not in not_tests]
        if not tests:
            raise InputError(f"{self._grid.name} has no column left to be a test")
        return tests


def _make_things(grid: Grid, roles: Roles, tests: list[Test], only: list[str]) -> Things:
    cells = [list(row) for row in zip(*(test.cells for test in tests), strict=True)]
    names = _read_names(grid, roles.name)
    kept = select_rows(grid, tests, names, roles.target, only) if only else range(len(names))
    kept = [
        kept[at]
        for at in _choose_rows(grid, [cells[at] for at in kept], [names[at] for at in kept])
    ]
    grid.rows = [grid.rows[at] for at in kept]
    names, cells = [names[at] for at in kept], [cells[at] for at in kept]
    titles = [test.title for test in tests]
    for title, count in Counter(titles).items():
        if count > 1:
            raise InputError(f"{grid.name}: two tests have the title {quote(title)}")
    things = Things(names, titles, cells, _read_targets(grid, roles.target, names))
    if roles.weight is not None:
        things.weights = list(map(encode_number, _read_weights(grid, roles.weight)))
    elif len(set(grades := [grid.abundances.get(name, USUAL_ABUNDANCE) for name in names])) > 1:
        things.weights = [
            encode_number(make_exact(f"{2 ** (each - min(grades)):.3f}")) for each in grades
        ]
        grid.notes.append("Weighing the things by their abundances.")
    return things


def _list_media(path: Any, grid: Grid, things: Things, image: str | None) -> Media | None:
    names = dict(grid.pictures)
    if image is not None:
        rows = zip(
            things.targets or things.names, grid.list_cells(grid.find_column(image)), strict=True
        )
        names |= {("", name): cell for name, cell in reversed(list(rows)) if cell not in BLANKS}
    return Media(find_folder(path) if is_path(path) else Path(), names) if names else None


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


def _read_costs(
    grid: Grid, source: Any, encoding: str | None, tests: list[Test]
) -> tuple[list[Exact], list[Setup | None]]:
    row = grid.cost_row
    if source is not None:
        titles = [[test.title, *(grid.header[at] for at in test.columns)] for test in tests]
        header = list(dict.fromkeys([*grid.header, *(test.title for test in tests)]))
        return read_costs(source, encoding, header, titles)
    if row is None:
        return [], []

    def make_error(at: int, cause: str) -> InputError:
        return InputError(
            f"{grid.name}, row {row.number}, column {quote(tests[at].title)}: {cause}"
        )

    return read_amounts([row.cells[test.columns[0]] for test in tests], make_error), []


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
        doubts += filter(None, (_find_doubt(t) for t in tests if t.title not in reader.unmeasured))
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
        elif meaning == AS_STATE:
            sentences.append(
                "If it does not apply or is unknown, name it in inapplicable= or unknown=."
            )
    return " ".join(sentences)


def _name_cell(cell: str) -> str:
    if isinstance(cell, InapplicableCell):
        return "a mark"
    return quote(cell) if cell else "a blank"


def _find_doubt(test: Test) -> str | None:
    """Why a column may not be the test that it is taken for."""
    title = test.title
    if WEIGHT_TITLE.fullmatch(title) and not _has_words(list(test.texts)):
        return (
            f"the column {quote(title)} is taken as a test. "
            f"If it says how common each row is, give {f'weight={title}'!r}."
        )
    states = [cell[0] if len(cell) == 1 else "" for cell in test.cells]
    if test.unit is None and not test.order and _are_distinct(title, states):
        return (
            f"the column {quote(title)} tells the rows apart by itself. "
            f"If it only names them, give {f'name={title}'!r} or {f'ignore={title}'!r}."
        )
    return None


def _looks_like_names(title: str, cells: list[str]) -> bool:
    if NAME_TITLE.fullmatch(title):
        return True
    folded = [cell.casefold() for cell in cells]
    if all(map(_looks_like_state, folded)):
        return False
    return len(set(folded)) > MIN_SHARE_TO_NAME * len(folded)


def _find_names(columns: dict[int, tuple[str, list[str]]], has_target: bool) -> int | None:
    """Of columns by their titles and cells, the one that names the rows, wherever it stands."""
    if len(columns) == 1 and not any(NAME_TITLES[0].fullmatch(t) for t, _ in columns.values()):
        return None
    wordy = {at: title for at, (title, cells) in columns.items() if _has_words(cells)}
    titled = [at for pattern in NAME_TITLES for at in wordy if pattern.fullmatch(wordy[at])]
    is_first = 0 in columns and _looks_like_names(*columns[0])
    if 0 in titled or (is_first and 0 in wordy and not titled):
        return 0
    if is_first and not titled and NAME_TITLES[0].fullmatch(columns[0][0]):
        return 0
    labels = [at for at, (title, _) in columns.items() if LABEL_TITLE.fullmatch(title)]
    distinct = [at for at in wordy if _are_distinct(wordy[at], columns[at][1])]
    numbered = [0] if is_first and NAME_TITLE.fullmatch(columns[0][0]) else []
    unrepeated = [at for at in wordy if _could_be_names(columns[at][1])]
    answers = [] if has_target else labels + unrepeated  # a key must end at something
    return next(iter(titled + distinct + answers + numbered), None)


def _only_names_rows(title: str, cells: list[str]) -> bool:
    """As a serial number or a second name does."""
    is_titled = any(pattern.fullmatch(title) for pattern in (NAME_TITLE, *NAME_TITLES))
    return is_titled and len(set(cells)) >= max(MIN_TITLED_NAMES, MIN_SHARE_TO_WARN * len(cells))


def _looks_like_state(cell: str) -> bool:
    return cell in YES_OR_NO or cell in BLANKS or parse_state_number(cell) is not None


def _has_words(cells: list[str]) -> bool:
    """Most of its different cells are neither numbers, ranges, nor yes and no."""
    distinct = [cell for cell in dict.fromkeys(cells) if cell not in BLANKS][:MAX_SAMPLED]
    words = sum(not (cell.casefold() in YES_OR_NO or parse_measurement(cell)) for cell in distinct)
    return 2 * words > len(distinct)


def _could_be_names(cells: list[str]) -> bool:
    has_choices = any(len(split_choices(cell)) > 1 for cell in cells)
    return len(set(cells) - set(BLANKS)) == len(cells) >= MIN_TITLED_NAMES and not has_choices


def _are_distinct(title: str, cells: list[str]) -> bool:
    enough = MIN_TITLED_NAMES if NAME_TITLE.fullmatch(title) else MIN_UNTITLED_NAMES
    return len(set(cells) - {""}) >= max(enough, MIN_SHARE_TO_WARN * len(cells))
