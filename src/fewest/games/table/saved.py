"""Makes the game from a table's contents, and compares a saved table with one just read."""

import shlex
from typing import Any

import msgspec

from fewest.games.table.game import NOT_APPLICABLE, UNKNOWN_STATE, ClearTable, Table, Things
from fewest.games.table.measurements import decode_span
from fewest.games.table.states import INAPPLICABLE_MARKS, UNKNOWN_MARKS, Marks
from fewest.util.errors import InputError
from fewest.util.wording import pluralize, quote


def make_table_game(things: Things) -> Table:
    if _is_clear(things):
        return ClearTable(things)
    from fewest.games.table.overlapping import OverlappingTable  # most commands never need it

    return OverlappingTable(things)


def _is_clear(things: Things) -> bool:
    """Whether each test is asked as a whole, and gets one reply from each row."""
    details = things.details
    if (
        details.units
        or details.setups
        or not all(len(cell) == 1 for row in things.cells for cell in row)
    ):
        return False
    if any(NOT_APPLICABLE in cell for row in things.cells for cell in row):
        return False
    tests = range(len(things.tests))
    return not details.couplets or all(len(things.list_states(test)) <= 2 for test in tests)


def rebuild_table(parameters: dict[str, Any]) -> Table:
    try:
        return make_table_game(msgspec.convert(parameters, Things))
    except (msgspec.MsgspecError, ValueError) as error:
        raise InputError(f"the table in the file is damaged: {error}") from None


def find_difference(saved: dict[str, Any], given: dict[str, Any]) -> str | None:
    """How a saved table differs from one just read, and the parameters that may read it alike.

    None if they are the same game. The order of states and the way of reading do not count.
    """
    theirs, ours = rebuild_table(saved).things, rebuild_table(given).things
    difference = _compare(theirs, ours)
    if difference is None:
        return None
    needed = shlex.join(
        f"{name}={value}" for name, value in _infer_parameters(theirs, ours).items()
    )
    attempt = f"Try {needed}. Or, to" if needed else "To"
    return f"{difference}. {attempt} use the table that it carries, name the saved file as the game"


def _compare(theirs: Things, ours: Things) -> str | None:
    for noun, saved, given in (
        ("thing", theirs.names, ours.names),
        ("test", theirs.tests, ours.tests),
    ):
        if saved != given:
            odd = sorted(set(saved) ^ set(given))
            example = f", such as {quote(odd[0])}" if odd else ""
            return f"their {noun}s differ{example}"
    for test, title in enumerate(theirs.tests):
        if theirs.details.units.get(title) != ours.details.units.get(title):
            return f"they measure {quote(title)} differently"
        cells = zip(theirs.names, _list_fits(theirs, test), _list_fits(ours, test), strict=True)
        for name, saved_cell, given_cell in cells:
            if saved_cell != given_cell:
                return f"they differ in {quote(title)} for {quote(name)}"
    return _compare_aims(theirs, ours)


def _compare_aims(theirs: Things, ours: Things) -> str | None:
    if theirs.targets is None and ours.targets and not ours.details.parameters.get("target"):
        return "rows with one name are one thing, which the file keeps apart"
    for part in ("targets", "weights", "costs"):
        if getattr(theirs, part) != getattr(ours, part):
            return f"their {part} differ"
    if (theirs.details.setups, theirs.details.setup_costs) != (
        ours.details.setups,
        ours.details.setup_costs,
    ):
        return "their setups differ"
    if theirs.details.couplets != ours.details.couplets:
        return "only one of them has couplets"
    if theirs.details.ends_by_pairs != ours.details.ends_by_pairs and not _is_clear(ours):
        return "only one of them asks on to separate rows of one target"
    return None


def _list_fits(things: Things, test: int) -> list[object]:
    column = [row[test] for row in things.cells]
    if things.tests[test] in things.details.units:
        return [{each and decode_span(each) for each in cell} for cell in column]
    every = things.list_states(test)
    return [set(cell or every) for cell in column]


def _infer_parameters(theirs: Things, ours: Things) -> dict[str, str]:
    """All of them, or none if they are those already given. A file need not record its own."""
    needed = {
        name: value for name, value in theirs.details.parameters.items() if name != "notation"
    }
    if not needed:
        needed = dict(ours.details.parameters)
        needed.pop("couplets", None)
    states = {state for row in theirs.cells for cell in row for state in cell}
    if theirs.details.units.keys() != ours.details.units.keys():
        needed["measure"] = ",".join(theirs.details.units) or "none"
    if any(state in Marks(INAPPLICABLE_MARKS) for state in states):
        needed.setdefault("inapplicable", "none")
    if any(state != UNKNOWN_STATE and state in Marks(UNKNOWN_MARKS) for state in states):
        needed.setdefault("unknown", "?")
    implied = {"measure": "auto", "inapplicable": "n/a"}
    return needed if implied | needed != implied | ours.details.parameters else {}


def format_table_title(parameters: dict[str, Any]) -> str:
    names, tests = parameters.get("names"), parameters.get("tests")
    if not isinstance(names, list) or not isinstance(tests, list):
        return "table"
    title = f"table of {pluralize(len(names), 'row')} and {pluralize(len(tests), 'test')}"
    extras = [f"with {key}" for key in ("targets", "weights", "costs") if key in parameters]
    return ", ".join([title, *extras])
