"""`only=`: the rows of some things, or of those that fit a state."""

from collections.abc import Sequence

from fewest.games.table.columns import Test
from fewest.games.table.game import NOT_APPLICABLE
from fewest.games.table.grid import Grid
from fewest.games.table.measurements import convert, decode_span, parse_measurement
from fewest.games.table.rows import fold_title, index_titles
from fewest.games.table.states import BLANKS, split_choices
from fewest.util.errors import InputError
from fewest.util.wording import pluralize, quote, unknown_name_error


def select_rows(
    grid: Grid, tests: list[Test], names: list[str], target: int | None, items: list[str]
) -> Sequence[int]:
    """Those that any of the items takes."""
    targets = names if target is None else grid.list_cells(target)
    labels = [
        (name.casefold(), other.casefold()) for name, other in zip(names, targets, strict=True)
    ]
    kept: set[int] = set()
    for item in items:
        rows = _find_named(labels, item.casefold(), len(items) == 1) or _find_fitting(
            grid, tests, item
        )
        if not rows:
            raise InputError(f"only=: {unknown_name_error('thing', item, dict.fromkeys(targets))}")
        kept.update(rows)
    grid.notes.append(f"Keeping {len(kept):,} of {pluralize(len(names), 'row')}.")
    return sorted(kept)


def _find_named(labels: list[tuple[str, str]], wanted: str, is_alone: bool) -> list[int]:
    """A name may be the start of several, as a genus is. Alone it means those, as one thing needs no key."""
    named = [row for row, both in enumerate(labels) if wanted in both]
    below = [
        row
        for row, both in enumerate(labels)
        if any(each.startswith(f"{wanted} ") for each in both)
    ]
    return below if not named or (is_alone and len(below) > 1) else named


def _find_fitting(grid: Grid, tests: list[Test], item: str) -> list[int]:
    """For COLUMN:STATE. Either may hold a colon too."""
    colons = [at for at, letter in enumerate(item) if letter == ":"]
    by_title, columns = index_titles([test.title for test in tests]), index_titles(grid.header)
    for title, state in ((fold_title(item[:at]), item[at + 1 :].strip()) for at in colons):
        if title in by_title:
            test = tests[by_title[title]]
            if test.unit is not None:
                return _find_measured(grid, test, state)
            return _find_having(grid, test.title, test.cells, state)
        if title in columns:
            cells = [
                [] if cell in BLANKS else [cell, *split_choices(cell)]
                for cell in grid.list_cells(columns[title])
            ]
            return _find_having(grid, title, cells, state)
    if colons:
        raise InputError(f"only=: {unknown_name_error('column', item[: colons[0]], grid.header)}")
    return []


def _find_having(grid: Grid, title: str, cells: list[list[str]], state: str) -> list[int]:
    states = dict.fromkeys(each for cell in cells for each in cell if each != NOT_APPLICABLE)
    meant = {state} & states.keys() or {
        each for each in states if each.casefold() == state.casefold()
    }
    if not meant:
        raise InputError(f"only=, in {quote(title)}: {unknown_name_error('state', state, states)}")
    return _add_unknown(
        grid, title, cells, [at for at, cell in enumerate(cells) if meant & set(cell)]
    )


def _find_measured(grid: Grid, test: Test, text: str) -> list[int]:
    measurement = parse_measurement(text)
    wanted = convert(measurement, test.unit or "") if measurement else None
    if wanted is None:
        raise InputError(f"only=: {quote(text)} is not a number or range for {quote(test.title)}")
    spans = ((at, decode_span(each)) for at, cell in enumerate(test.cells) for each in cell if each)
    rows = [at for at, span in spans if span.low <= wanted.high and wanted.low <= span.high]
    if not rows:
        raise InputError(f"only=: no thing has {quote(text)} for {quote(test.title)}")
    return _add_unknown(grid, test.title, test.cells, rows)


def _add_unknown(grid: Grid, title: str, cells: list[list[str]], rows: list[int]) -> list[int]:
    unknown = [at for at, cell in enumerate(cells) if not cell]
    if unknown:
        grid.notes.append(
            f"Keeping the {pluralize(len(unknown), 'row')} where {quote(title)} is unknown."
        )
    return rows + unknown
