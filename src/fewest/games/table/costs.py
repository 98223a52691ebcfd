"""Reads the costs of tests: a mapping, a file with a test and its cost on each row, or a row."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from fewest.games.table.rows import NO_VALUE, PLAIN_FORMS, TOTALS, Row, index_titles
from fewest.games.table.sources import convert_title, is_path, read_contents
from fewest.util.arguments import require_amount
from fewest.util.errors import InputError, warn
from fewest.util.files import read_amounts
from fewest.util.numbers import AMOUNT_WITH_COMMA, AMOUNT_WITH_POINT, Exact, parse_number
from fewest.util.wording import join_names, quote, unknown_name_error

COST_UNIT = re.compile(r" ?(ms|s|secs?|mins?|minutes?|h|hrs?|hours?|days?|[A-Z]{3})$")
# Cost, Test costs, Price (EUR), Time in minutes.
COST_NAME = re.compile(
    r"(test(ing)?[ _])?(?P<word>costs?|prices?|time|duration|effort|minutes|hours|seconds)"
    r"( ?[(\[].*[)\]]|( in| per| of|,) .+|[ _](usd|eur|gbp|min|[$€£¥]))?:?",
    re.IGNORECASE,
)
SETUP_NAME = re.compile(
    r"set[ _-]?up(?P<cost>[ _]?(costs?|price|time)( ?[(\[].*[)\]])?)?", re.IGNORECASE
)
UNIT = re.compile(r"(?:[(\[]| in )([^)\]]+)")
BETWEEN_SETUPS = re.compile(r" ?(?:[,;+/&|]| and ) ?")
NO_SETUP = {"", "-", "–", "—", "none", "n/a", "na"}


class Setup(NamedTuple):
    name: str
    cost: Exact


def read_costs(
    source: Any, encoding: str | None, header: list[str], tests: list[list[str]]
) -> tuple[list[Exact], list[Setup | None]]:
    """Each test's cost and setup. It goes by any of its titles; `header` has all that may be named."""
    setups: dict[str, Setup] = {}
    if is_path(source):
        contents = read_contents(source, encoding)
        name = contents.name
        costs, setups = _read_rows(name, contents.rows, header, [each for t in tests for each in t])
    else:
        name = "costs"
        costs = _read_pairs(list(_list_pairs(source)), header)
    missing = [titles[0] for titles in tests if costs.keys().isdisjoint(titles)]
    if missing:
        raise InputError(f"{name} has no cost for {join_names(map(quote, missing))}")
    return (
        [max(costs.get(title, 0) for title in titles) for titles in tests],
        [next(filter(None, map(setups.get, titles)), None) for titles in tests],
    )


def _list_pairs(source: Any) -> Iterable[tuple[object, object]]:
    if isinstance(source, Mapping):
        return source.items()
    if getattr(source, "ndim", None) == 1 and hasattr(source, "index"):  # a pandas Series
        return zip(source.index, source.array, strict=True)  # `items` would widen a float32
    raise InputError(
        "costs must be a file, or a mapping from tests to numbers, "
        f"not the {type(source).__name__} {quote(source)}"
    )


def _read_pairs(pairs: list[tuple[object, object]], header: list[str]) -> dict[str, Exact]:
    titles = _match_titles([("costs", convert_title(key)) for key, _ in pairs], header)
    return {
        title: _require_cost(title, number)
        for title, (_, number) in zip(titles, pairs, strict=True)
    }


def _require_cost(test: str, number: object) -> Exact:
    return require_amount(number, lambda: f"the cost of {quote(test)}")


def _read_rows(
    name: str, rows: list[Row], header: list[str], tests: list[str]
) -> tuple[dict[str, Exact], dict[str, Setup]]:
    titles = set(index_titles(header)) - {""}
    rows = _make_upright(rows, titles)
    columns = range(len(rows[0].cells))
    at = max(columns, key=lambda at: sum(row.cells[at].casefold() in titles for row in rows))
    start = _find_first_cost(rows, at, titles, set(index_titles(tests)))
    totals = TOTALS - titles
    body = [row for row in rows[start:] if (row.cells[at] or row.cells[0]).casefold() not in totals]
    if not body:
        return {}, {}
    headings = _read_headings(rows[:start], at) if start else [""] * len(columns)
    cost_at = _choose_cost_column(name, headings, body, at)
    places = [f"{name}, row {row.number}" for row in body]
    named = [(where, row.cells[at]) for where, row in zip(places, body, strict=True)]
    matched = _match_titles(named, header)
    for (where, test), row in zip(named, body, strict=True):
        if not row.cells[cost_at] or _is_split_at_comma(row, cost_at, at, headings, body):
            raise _one_cost_error(where, test)
    amounts = read_amounts(
        [row.cells[cost_at].translate(PLAIN_FORMS) for row in body],
        lambda at, cause: InputError(f"{places[at]}: {cause}"),
    )
    _check_units(name, headings, cost_at)
    setups = zip(matched, _read_setups(headings, body, places), strict=True)
    return dict(zip(matched, amounts, strict=True)), {test: each for test, each in setups if each}


def _read_headings(rows: list[Row], test_at: int) -> list[str]:
    """The last of these rows, unless it gives the units of a fuller one above."""
    last, above = rows[-1].cells, rows[-2].cells if len(rows) > 1 else []
    if last[test_at] or sum(map(bool, above)) <= sum(map(bool, last)):
        return last
    units = (unit.strip("()[]") for unit in last)
    return [
        f"{title} ({unit})" if unit else title for title, unit in zip(above, units, strict=True)
    ]


def _check_units(name: str, headings: list[str], cost_at: int) -> None:
    titles = [headings[cost_at], *(each for each in headings if SETUP_NAME.fullmatch(each))]
    units = {
        found[1].casefold()[:3].rstrip("s"): title
        for title in titles
        if (found := UNIT.search(title))
    }
    if len(units) > 1:
        raise InputError(
            f"{name}: {join_names(map(quote, units.values()))} must have the same unit"
        )


def _read_setups(headings: list[str], body: list[Row], places: list[str]) -> list[Setup | None]:
    """A setup's cost need stand in only one of its rows."""
    found = [(at, SETUP_NAME.fullmatch(heading)) for at, heading in enumerate(headings)]
    name_at, cost_at = (
        [at for at, match in found if match and bool(match["cost"]) == is_cost]
        for is_cost in (False, True)
    )
    if not name_at and not cost_at:
        return [None] * len(body)
    if len(name_at) != 1 or len(cost_at) != 1:
        raise InputError(
            f"{places[0]}: setups need one column 'setup', and one column 'setup cost'"
        )
    names = [row.cells[name_at[0]].casefold() for row in body]
    names = ["" if name in NO_SETUP else name for name in names]
    given = [at for at, row in enumerate(body) if row.cells[cost_at[0]].casefold() not in NO_SETUP]
    amounts = read_amounts(
        [body[at].cells[cost_at[0]].translate(PLAIN_FORMS) for at in given],
        lambda at, cause: InputError(f"{places[given[at]]}: {cause}"),
    )
    costs: dict[str, Exact] = {"": 0}
    for at, amount in zip(given, amounts, strict=True):
        if costs.setdefault(names[at], amount) != amount:
            cause = (
                f"the setup {quote(names[at])} has another cost above"
                if names[at]
                else "it names no setup"
            )
            raise InputError(
                f"{places[at]}: the setup cost is {quote(body[at].cells[cost_at[0]])}, but {cause}"
            )
    for place, name in zip(places, names, strict=True):
        if name not in costs:
            raise InputError(f"{place}: the setup {quote(name)} has no cost")
        if costs.keys() & set(BETWEEN_SETUPS.split(name)) - {name, ""}:
            raise InputError(
                f"{place}: {quote(name)} names several setups, and a test may have only one"
            )
    return [Setup(name, costs[name]) if costs[name] else None for name in names]


def _make_upright(rows: list[Row], titles: set[str]) -> list[Row]:
    """Rows of equal length with a test in each, even if the tests stand in one row over their costs."""
    width = max(2, *(len(row.cells) for row in rows))
    lines = [row.cells + [""] * (width - len(row.cells)) for row in rows]
    if len(lines) == 2:
        above, below = (sum(cell.casefold() in titles for cell in cells) for cells in lines)
        if above > 1 and below == 0:
            return [Row(rows[1].number, list(pair)) for pair in zip(*lines, strict=True)]
    return [Row(row.number, cells) for row, cells in zip(rows, lines, strict=True)]


def _find_first_cost(rows: list[Row], test_at: int, titles: set[str], tests: set[str]) -> int:
    """A heading may happen to be a title of the table, but it is not the only row for a test."""
    names = [row.cells[test_at].casefold() for row in rows]
    for at, (row, test) in enumerate(zip(rows, names, strict=True)):
        has_amount = any(map(_is_amount, row.cells[:test_at] + row.cells[test_at + 1 :]))
        if (test in titles and has_amount) or (test in tests and names.count(test) == 1):
            return at
    return len(rows)


def _choose_cost_column(name: str, headings: list[str], body: list[Row], test_at: int) -> int:
    """The column called cost; else the numbers next to the tests; else the likeliest, with a warning."""
    others = [*range(test_at + 1, len(headings)), *reversed(range(test_at))]
    others = [at for at in others if not SETUP_NAME.fullmatch(headings[at])]
    if not others:
        raise InputError(f"{name} has no column for the tests' own costs")
    titled = [at for at in others if COST_NAME.fullmatch(headings[at])]
    priced = [at for at in titled if "cost" in headings[at].casefold()]
    numeric = [at for at in others if _holds_amounts(body, at)]
    beside = [at for at in numeric if at == others[0]]
    chosen, row = (priced or beside or titled or numeric or others)[0], body[0]
    unused = [at for at in sorted(others) if at != chosen and any(each.cells[at] for each in body)]
    sentences = []
    if len(priced) != 1 and numeric and (numeric != [chosen] or not (beside or titled)):
        sentences.append(
            f"row {row.number}: the cost of {quote(row.cells[test_at])} is read as "
            f"{quote(row.cells[chosen])}. If another column has the costs, give it the title 'cost'."
        )
    if unused and numeric:
        titles = join_names(
            quote(headings[at]) if headings[at] else f"column {at + 1}" for at in unused
        )
        lead = "No" if sentences else "no"
        sentences.append(
            f"{lead} use is made of {titles}. Tests share a cost by 'setup' and 'setup cost'."
        )
    if sentences:
        warn(f"{name}, {' '.join(sentences)}")
    return chosen


def _holds_amounts(body: list[Row], column: int) -> bool:
    return 2 * sum(_is_amount(row.cells[column]) for row in body) > len(body)


def _is_split_at_comma(
    row: Row, cost_at: int, test_at: int, headings: list[str], body: list[Row]
) -> bool:
    """Whether a cost of 1,5 may have become the two cells 1 and 5."""
    at = cost_at + 1
    if at in (test_at, len(headings)) or not row.cells[at].isdigit():
        return False
    return not headings[at] or not _holds_amounts(body, at)


def _match_titles(named: list[tuple[str, str]], header: list[str]) -> list[str]:
    """The table's title for each test. A test comes after its place, for messages."""
    columns = index_titles(header)
    titles: list[str] = []
    for where, test in named:
        if test.casefold() not in columns:
            raise InputError(f"{where}: {unknown_name_error('test', test, header)}")
        title = header[columns[test.casefold()]]
        if title in titles:
            raise _one_cost_error(where, test)
        titles.append(title)
    return titles


def _one_cost_error(where: str, test: str) -> InputError:
    return InputError(f"{where}: the test {quote(test)} must have exactly one cost")


def may_be_costs(row: Row) -> bool:
    amounts = [cell for cell in row.cells[1:] if cell not in NO_VALUE]
    return bool(COST_NAME.fullmatch(row.cells[0]) and amounts) and all(map(_is_amount, amounts))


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
    unlike = [column for column in new if not any(map(_is_amount, column - {"0", "1"}))]
    return 2 * len(unlike) >= len(columns)


def _is_amount(cell: str) -> bool:
    text = COST_UNIT.sub("", cell).strip("$€£¥% ")
    styles = (AMOUNT_WITH_POINT, AMOUNT_WITH_COMMA)
    return any(parse_number(text, style) is not None for style in styles)
