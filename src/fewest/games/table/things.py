"""A table's contents, as saved files carry them. docs/formats.md describes them."""

import shlex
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


class Details(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What a table may have beyond states. With these, an unknown cell is an empty list."""

    title: str = ""
    states: dict[str, list[str]] = {}  # by test, where they have an order of their own
    units: dict[str, str] = {}  # of every test that is a measurement; its cells hold a range each
    couplets: bool = False
    ends_by_pairs: bool = False  # it never asks on only to separate rows of one target
    parameters: dict[str, str] = {}  # with which the file was read

    def format_parameters(self) -> str:
        """As they are typed after the file's name."""
        return shlex.join(f"{name}={value}" for name, value in self.parameters.items())


class Things(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    names: list[str]
    tests: list[str]
    cells: list[list[list[str]]]  # by row, then test: the states that fit
    targets: list[str] | None = None
    weights: list[EncodedNumber] | None = None
    costs: list[EncodedNumber] | None = None
    details: Details | None = None

    def __post_init__(self) -> None:
        by_row = (self.cells, self.targets or self.names, self.weights or self.names)
        by_test = (self.costs or self.tests, set(self.tests), *self.cells)
        cells = list(chain.from_iterable(self.cells))
        if (
            {len(each) for each in by_row} != {len(self.names)}
            or {len(each) for each in by_test} != {len(self.tests)}
            or not (self.details or all(cells))
            or any(len(set(cell)) < len(cell) for cell in cells if len(cell) > 1)
            or not self.names
        ):
            raise ValueError("its rows and columns do not fit together")

    def get_details(self) -> Details:
        return self.details or Details()

    def list_states(self, test: int) -> list[str]:
        """Those that some row has, in their own order, or else as they first come."""
        seen = dict.fromkeys(state for row in self.cells for state in row[test])
        if self.details:
            seen.pop(NOT_APPLICABLE, None)
        own = self.get_details().states.get(self.tests[test], [])
        return list(dict.fromkeys([*filter(seen.__contains__, own), *seen])) or [UNKNOWN_STATE]

    def is_blocked(self, cell: list[str]) -> bool:
        return self.details is not None and NOT_APPLICABLE in cell


def format_table_title(parameters: dict[str, Any]) -> str | None:
    """None if the saved parameters are not those of a table."""
    names, tests = parameters.get("names"), parameters.get("tests")
    if not isinstance(names, list) or not isinstance(tests, list):
        return None
    title = f"table of {pluralize(len(names), 'row')} and {pluralize(len(tests), 'test')}"
    extras = [f"with {key}" for key in ("targets", "weights", "costs") if key in parameters]
    return ", ".join([title, *extras])
