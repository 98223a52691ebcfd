"""A table's contents, as saved files carry them. docs/formats.md describes them."""

from itertools import chain
from typing import Any

import msgspec

from fewest.files.header import EncodedNumber
from fewest.model.vocabulary import Vocabulary
from fewest.util.wording import pluralize

TABLE = "table"  # its name in saved files
# Among a cell's states: the test cannot be asked of this row. No real state is empty.
NOT_APPLICABLE = ""
UNKNOWN_STATE = "?"  # the one state of a test that is unknown in every row
VOCABULARY = Vocabulary(
    move="test",
    secret="thing",
    candidate="thing",
    strategy="key",
    oracle="the test",
    instructions="Type what you find, a number for a measurement, or ? to skip the test; "
    "or TEST=STATE for another test; or undo, or quit.",
    prefers_averages=True,
)


class Details(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a table may have beyond states."""

    title: str = ""
    states: dict[str, list[str]] = {}  # by test, where they have an order of their own
    units: dict[str, str] = {}  # of every test that is a measurement; its cells hold a range each
    couplets: bool = False
    ends_by_pairs: bool = False  # it never asks on only to separate rows of one target
    parameters: dict[str, str] = {}  # with which the file was read


NO_DETAILS = Details()


class Things(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    names: list[str]
    tests: list[str]
    cells: list[list[list[str]]]  # by row, then test: the states that fit; none if it is unknown
    targets: list[str] | None = None
    weights: list[EncodedNumber] | None = None
    costs: list[EncodedNumber] | None = None
    details: Details = NO_DETAILS

    def __post_init__(self) -> None:
        by_row = (self.cells, self.targets or self.names, self.weights or self.names)
        by_test = (self.costs or self.tests, set(self.tests), *self.cells)
        cells = list(chain.from_iterable(self.cells))
        if (
            {len(each) for each in by_row} != {len(self.names)}
            or {len(each) for each in by_test} != {len(self.tests)}
            or any(len(set(cell)) < len(cell) for cell in cells if len(cell) > 1)
            or not self.names
        ):
            raise ValueError("its rows and columns do not fit together")

    def list_states(self, test: int) -> list[str]:
        """Those that some row has, in their own order, or else as they first come."""
        seen = dict.fromkeys(state for row in self.cells for state in row[test])
        seen.pop(NOT_APPLICABLE, None)
        own = self.details.states.get(self.tests[test], [])
        return list(dict.fromkeys([*filter(seen.__contains__, own), *seen])) or [UNKNOWN_STATE]


def format_table_title(parameters: dict[str, Any]) -> str | None:
    """None if the saved parameters are not those of a table."""
    names, tests = parameters.get("names"), parameters.get("tests")
    if not isinstance(names, list) or not isinstance(tests, list):
        return None
    title = f"table of {pluralize(len(names), 'row')} and {pluralize(len(tests), 'test')}"
    extras = [f"with {key}" for key in ("targets", "weights", "costs") if key in parameters]
    return ", ".join([title, *extras])
