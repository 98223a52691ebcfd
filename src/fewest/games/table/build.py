"""From a table's contents to its game."""

from typing import Any

import msgspec

from fewest.games.table.game import ClearTable, Table
from fewest.games.table.things import Things
from fewest.util.errors import InputError


def make_table_game(things: Things) -> Table:
    if _is_clear(things):
        return ClearTable(things)
    from fewest.games.table.overlapping import OverlappingTable  # most commands never need it

    return OverlappingTable(things)


def _is_clear(things: Things) -> bool:
    """Whether each test is asked as a whole, and gets one reply from each row."""
    details = things.get_details()
    if details.units or not all(len(cell) == 1 for row in things.cells for cell in row):
        return False
    if things.details and any(things.is_blocked(cell) for row in things.cells for cell in row):
        return False
    tests = range(len(things.tests))
    return not details.couplets or all(len(things.list_states(test)) <= 2 for test in tests)


def rebuild_table(parameters: dict[str, Any]) -> Table:
    try:
        return make_table_game(msgspec.convert(parameters, Things))
    except (msgspec.MsgspecError, ValueError) as error:
        raise InputError(f"the table in the file is damaged: {error}") from None


def is_same_table(saved: dict[str, Any], given: dict[str, Any]) -> bool:
    """As games. The order of states and the way of reading do not count."""
    return _list_rules(rebuild_table(saved).things) == _list_rules(msgspec.convert(given, Things))


def describe_reading(saved: dict[str, Any], given: dict[str, Any]) -> str:
    """Ends a message that they differ, if the parameters may be why."""
    theirs, ours = (msgspec.convert(each, Things).get_details() for each in (saved, given))
    if not theirs.parameters or theirs.parameters == ours.parameters:
        return ""
    return f". Its table was read with {theirs.format_parameters()}"


def _list_rules(things: Things) -> list[object]:
    details = things.get_details()
    states = [things.list_states(test) for test in range(len(things.tests))]
    cells = [
        [frozenset(cell or every) for cell, every in zip(row, states, strict=True)]
        for row in things.cells
    ]
    amounts = [things.targets, things.weights, things.costs]
    manner = [details.units, details.couplets, details.ends_by_pairs]
    return [things.names, things.tests, cells, *amounts, *manner]
