"""Tests that do not have a column each: a range in two, two sizes in one, or a row for each test."""

import re
from collections.abc import Collection, Sequence

from fewest.games.table.spreadsheet.grid import Grid
from fewest.games.table.spreadsheet.limits import check_size
from fewest.games.table.spreadsheet.rows import Row
from fewest.util.wording import join_names, quote

LOW_AND_HIGH = {
    **{"min": "max", "minimum": "maximum", "low": "high", "lo": "hi", "lowest": "highest"},
    **{"from": "to", "start": "end", "begin": "end", "first": "last", "lsl": "usl"},
    **{f"lower {word}": f"upper {word}" for word in ("limit", "bound")},
}
SURE_LOWS = ("min", "minimum")
TITLE_WORD = re.compile(r"(?i:(?:lower|upper)[ _](?:limit|bound))|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
BY = re.compile(r"(?<=[^\W_]|[)\]\"'.]) ?(?:[x×X*]|by) ?(?=[(\[<>]?\.?\d|ca?\. )")
DIMENSIONS = ("length", "width", "height")
TRAILING_UNIT = re.compile(r"(?<=[\d)\]]) ?[^\W\d]+\.?$|\"$")
TEST_TITLE = re.compile(
    r"(trait|char(acter(istic)?)?|variable|attribute|property|feature|test|parameter|question"
    r"|measurement)[ _.]?(name|type|id)?",
    re.IGNORECASE,
)
VALUE_TITLE = re.compile(r"(\w*[ _.]?)(value|state|result|answer|score)", re.IGNORECASE)
UNIT_TITLE = re.compile(r"(\w*[ _.]?)units?", re.IGNORECASE)
THING_TITLE = re.compile(r"name|species|taxon|thing|item|fault", re.IGNORECASE)


def find_pairs(titles: Sequence[str]) -> list[tuple[str, int, int, bool]]:
    """Such titles as "min length" and "max length".

    For each pair: its title without those words, the places of the two, and whether they are sure
    to be a range. "From" and "to" may be towns.
    """
    places = {}
    for at, title in enumerate(titles):
        for word in TITLE_WORD.finditer(title):
            before, after = title[: word.start()], title[word.end() :]
            places[before.casefold(), word[0].casefold().replace("_", " "), after.casefold()] = (
                at,
                before + after,
            )
    pairs = []
    for (before, low, after), (at, rest) in places.items():
        partner = places.get((before, LOW_AND_HIGH.get(low, ""), after))
        if partner:
            stem = re.sub(r"([ _.-])[ _.-]+", r"\1", re.sub(r"\(\)|\[\]", "", rest)).strip(" _.-,")
            is_taken = not stem or stem.casefold() in map(str.casefold, titles)
            title = f"{titles[at]} to {titles[partner[0]]}" if is_taken else stem
            pairs.append((title, at, partner[0], low in SURE_LOWS))
    return pairs


def split_dimensions(cell: str) -> list[str]:
    """10-40 x 3-5 mm is 10-40 mm and 3-5 mm."""
    parts = [part.strip() for part in BY.split(cell)]
    unit = TRAILING_UNIT.search(parts[-1])
    if not unit:
        return parts
    return [part if TRAILING_UNIT.search(part) else part + unit[0] for part in parts]


def name_dimension(title: str, place: int) -> str:
    return f"{title} ({DIMENSIONS[place]})"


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
    tests: dict[str, str] = {}  # their first spellings
    states: dict[tuple[str, str], dict[str, None]] = {}
    for row, value in zip(grid.rows, grid.list_cells(value_at), strict=True):
        thing, test = row.cells[thing_at], row.cells[test_at]
        firsts.setdefault(thing, row)
        test = tests.setdefault(test.casefold(), test)
        if unit_at is not None and value[-1:].isdigit():
            value = f"{value} {row.cells[unit_at]}".strip()
        if value:
            states.setdefault((thing, test), {})[value] = None
    # A column that is the same in all of a thing's rows, such as its family, is kept.
    kept = [
        at
        for at in others
        if at != unit_at
        and all(row.cells[at] == firsts[row.cells[thing_at]].cells[at] for row in grid.rows)
    ]
    check_size(grid.name, len(firsts), len(tests) + len(kept))
    rows = [
        Row(
            first.number,
            [first.cells[at] for at in (thing_at, *kept)]
            + [" | ".join(states.get((thing, test), ())) for test in tests.values()],
        )
        for thing, first in firsts.items()
    ]
    thing, test, value = (quote(grid.header[at]) for at in found)
    notes = [*grid.notes, f"Reading each row as a thing ({thing}), a test ({test}) and a {value}."]
    dropped = [quote(grid.header[at]) for at in others if at not in kept and at != unit_at]
    if dropped:
        notes.append(f"Leaving out {join_names(dropped)}: a thing's rows differ there.")
    header = [*(grid.header[at] for at in (thing_at, *kept)), *tests.values()]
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
