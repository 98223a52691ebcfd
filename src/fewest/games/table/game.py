"""A table's contents, as saved files carry them (docs/internals/formats.md), and the table as a game.

The game ends when one target is left, or no test can be relied on to split the rest.
"""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from fewest.games.table.rows import fold_title, index_titles
from fewest.model.extras import Extras, Vocabulary
from fewest.model.game import ORIGIN, Game, Guess, TableGame, built_in, get_origin
from fewest.model.strategy_file import EncodedNumber
from fewest.util.numbers import Exact, make_exact
from fewest.util.wording import join_names, list_groups, pluralize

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
    verb="ask",
    noun="test",
    link="is",
    prefers_averages=True,
)

MAX_MEASUREMENTS = 8  # that are named
DOUBT, USUAL_RELIABILITY = 1.4, 5  # for each point less, as in DELTA's own programs


class Details(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a table may have beyond states."""

    title: str = ""
    states: dict[str, list[str]] = {}  # by test, where they have an order of their own
    units: dict[str, str] = {}  # of every test that is a measurement; its cells hold a range each
    couplets: bool = False
    ends_by_pairs: bool = False  # it never asks on only to separate rows of one target
    parameters: dict[str, str] = {}  # with which the file was read
    setups: dict[str, str] = {}  # by test; a path pays for each only once
    setup_costs: dict[str, EncodedNumber] = {}
    # For keys alone.
    reliabilities: dict[str, Annotated[float, msgspec.Meta(ge=0, le=10)]] = {}  # by test, or else 5
    subjects: dict[str, str] = {}  # by test: the words that start its leads, if not its title
    italics: bool = False  # for the names

    def find_doubt(self, test: str) -> float:
        """How many times dearer a key takes the test to be, for its reliability."""
        return math.pow(DOUBT, USUAL_RELIABILITY - self.reliabilities.get(test, USUAL_RELIABILITY))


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
        cells = chain.from_iterable(self.cells)
        if (
            {len(each) for each in by_row} != {len(self.names)}
            or {len(each) for each in by_test} != {len(self.tests)}
            or any(len(set(cell)) < len(cell) for cell in cells if len(cell) > 1)
            or not self.names
            or set(self.details.setups.values()) != self.details.setup_costs.keys()
            or not self.details.setups.keys() <= set(self.tests if self.costs else ())
        ):
            raise ValueError("its rows and columns do not fit together")

    def list_states(self, test: int) -> list[str]:
        """Those that some row has, in their own order, or else as they first come."""
        return self.order_states(test, chain.from_iterable(map(itemgetter(test), self.cells)))

    def order_states(self, test: int, states: Iterable[str]) -> list[str]:
        seen = dict.fromkeys(states)
        seen.pop(NOT_APPLICABLE, None)
        own = self.details.states.get(self.tests[test], [])
        return list(dict.fromkeys([*filter(seen.__contains__, own), *seen])) or [UNKNOWN_STATE]


class Media(NamedTuple):
    """The pictures that a table's file names. No saved file has them, so none can make us open a path."""

    folder: Path
    names: dict[tuple[str, str], str]  # by a test and its state, or by "" and a thing


class Ending(NamedTuple):
    """The end of a game: a target, or several that nothing separates."""

    names: tuple[str, ...]
    group: object = None  # keeps apart endings that read alike


class Table(Game, Extras):
    """Find which thing it is, or its target. The reply to a test is the state that it finds."""

    vocabulary = VOCABULARY
    marks = ""  # what its file's marks were taken to mean; a saved table no longer has them
    media: Media | None = None
    roles: Mapping[str, str] = {}  # of its file's columns, by title

    def __init__(self, things: Things) -> None:
        self.things = things
        self.test_index = {test: at for at, test in enumerate(things.tests)}
        self.row_weights = [make_exact(each) for each in things.weights or [1] * len(things.names)]
        self.test_costs = [make_exact(each) for each in things.costs or [1] * len(things.tests)]
        if things.costs:  # a game that leaves `cost` alone is known to have none
            self.cost = self._find_cost  # type: ignore[method-assign]

    def copy_reading(self, other: "Table") -> None:
        """What it knows of the file that it came from."""
        vars(self)[ORIGIN], self.marks, self.media = get_origin(other), other.marks, other.media

    def _find_cost(self, guess: Guess) -> Exact:
        return self.test_costs[self.test_index[guess]]

    def get_saved_parameters(self) -> dict[str, Any]:
        """The cells are plain already, and too many to copy."""
        things = copy.copy(self.things)
        things.cells = []
        return dict(msgspec.to_builtins(things)) | {"cells": self.things.cells}

    def find_test(self, name: str) -> int | None:
        """Case, extra spaces and a unit in brackets do not matter."""
        return self.test_index.get(name, index_titles(self.things.tests).get(fold_title(name)))

    def describe_reading(self) -> list[str]:
        """A line or two by which a person can check that the table was understood."""
        things, units = self.things, self.things.details.units
        count, rows = len(set(things.targets or things.names)), len(things.names)
        line = f"The table has {pluralize(count, 'thing')}"
        if count != rows:
            line += f" in {rows:,} rows"
        line += f" and {pluralize(len(things.tests), 'test')}."
        if units:
            named = (f"{test} in {unit}" if unit else test for test, unit in units.items())
            line += f" Measurements: {join_names(named, MAX_MEASUREMENTS)}."
        return [line, self.marks] if self.marks else [line]

    def label(self, item: Any) -> str:
        if isinstance(item, Ending):
            return " or ".join(item.names)
        return self.things.names[item] if isinstance(item, int) else str(item)

    def _make_ending(self, rows: Sequence[int]) -> Ending:
        names = self.things.targets or self.things.names
        return Ending(tuple(dict.fromkeys(map(names.__getitem__, rows))))

    def is_right_answer(self, answer: str, ending: str) -> bool:
        """Where rows share an ending, any one of their names will do."""
        names = self.things.targets or self.things.names
        return answer == ending or (answer in names and f" or {answer} or " in f" or {ending} or ")

    def remark_on_solution(self) -> list[str]:
        alike: dict[object, list[int]] = {}
        for row, cells in enumerate(self.things.cells):
            alike.setdefault(tuple(map(frozenset, cells)), []).append(row)
        targets = self.things.targets or range(len(self.things.names))
        mixed = [rows for rows in alike.values() if len({targets[row] for row in rows}) > 1]
        return self._format_groups(
            "No test separates these rows, so each group shares an answer:", mixed
        )

    def remark_on_bad_reply(self) -> list[str]:
        return ["If the test cannot be done, type ? to go on without it."]

    def _format_groups(self, heading: str, groups: list[list[int]]) -> list[str]:
        return list_groups(heading, [list(map(self.label, rows)) for rows in groups])


@built_in(TABLE)
class ClearTable(Table, TableGame):
    """Find which thing it is, or its target. The reply to a test is the state that it finds."""

    confirm = False

    def secrets(self) -> range:
        return range(len(self.things.names))

    def guesses(self) -> list[str]:
        return self.things.tests

    def reply(self, guess: str, secret: int) -> str:
        return self.things.cells[secret][self.test_index[guess]][0]

    def weight(self, secret: int) -> Exact:
        return self.row_weights[secret]

    def target(self, secret: int) -> Ending:
        return self._targets[secret]

    @cached_property
    def _targets(self) -> dict[int, Ending]:
        """Equal rows share a target: their own if they agree on it, and otherwise a joint one."""
        alike: dict[object, list[int]] = {}
        for row, cells in enumerate(self.things.cells):
            alike.setdefault(tuple(cell[0] for cell in cells), []).append(row)
        targets = {}
        for rows in alike.values():
            ending = self._make_ending(rows)
            if not self.things.targets or len(ending.names) > 1:
                ending = ending._replace(group=rows[0])
            targets.update(dict.fromkeys(rows, ending))
        return targets
