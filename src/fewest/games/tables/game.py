"""A table as a game. It ends when one target is left, or no test can be relied on to narrow it."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import islice
from operator import ne, or_
from typing import Any, NamedTuple, TypeAlias

import msgspec

from fewest.core.extras import HasData, HasNotation, HasRemarks, NamesCandidates, built_in
from fewest.core.game import Game, PositionGame, TableGame
from fewest.files.header import EncodedNumber
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, make_exact
from fewest.util.wording import join_names, pluralize

# A bit for each row that is left, and for each test that was asked.
Rows: TypeAlias = tuple[int, int]
TABLE = "table"  # its name in saved files
MAX_LISTED = 30


class Things(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A table's contents, as saved files carry them."""

    names: list[str]
    tests: list[str]
    cells: list[list[list[str]]]  # by row, then test: the states that fit
    targets: list[str] | None = None
    weights: list[EncodedNumber] | None = None
    costs: list[EncodedNumber] | None = None

    def __post_init__(self) -> None:
        by_row = (self.cells, self.targets or self.names, self.weights or self.names)
        by_test = (self.costs or self.tests, set(self.tests), *self.cells)
        if (
            {len(each) for each in by_row} != {len(self.names)}
            or {len(each) for each in by_test} != {len(self.tests)}
            or not all(0 < len(cell) == len(set(cell)) for row in self.cells for cell in row)
            or not self.names
        ):
            raise ValueError("its rows and columns do not fit together")


class Found(NamedTuple):
    """The end of a game: a target, or several that nothing separates."""

    names: tuple[str, ...]
    group: object = None  # keeps apart endings that read alike


class Table(Game, HasData, HasNotation, HasRemarks):
    """Find which thing it is, or its target. A guess is a test, and the reply is its state."""

    def __init__(self, things: Things) -> None:
        self.things = things
        self.place = {test: at for at, test in enumerate(things.tests)}
        self.row_weights = [make_exact(each) for each in things.weights or [1] * len(things.names)]
        if things.costs:
            costs = dict(zip(things.tests, map(make_exact, things.costs), strict=True))
            self.cost = costs.__getitem__  # type: ignore[method-assign,assignment]

    def get_saved_parameters(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.things))

    def label(self, item: Any) -> str:
        if isinstance(item, Found):
            return " or ".join(item.names)
        return self.things.names[item] if isinstance(item, int) else str(item)

    def _found(self, rows: Sequence[int], group: object = None) -> Found:
        names = self.things.targets or self.things.names
        return Found(tuple(dict.fromkeys(names[row] for row in rows)), group)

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
        return self._groups("No test separates these rows, so each group shares an answer:", mixed)

    def remark_on_bad_reply(self) -> list[str]:
        return ["To do without a test, start again with ignore=TEST."]

    def _groups(self, heading: str, groups: list[list[int]]) -> list[str]:
        lines = [
            f"  {join_names(map(self.label, rows), MAX_LISTED)}" for rows in groups[:MAX_LISTED]
        ]
        more = len(groups) - len(lines)
        return [heading, *lines, *[f"  and {more:,} more groups"] * (more > 0)] if groups else []


@built_in(TABLE)
class ClearTable(Table, TableGame):
    """Find which thing it is, or its target. A guess is a test, and the reply is its state."""

    confirm = False

    def secrets(self) -> range:
        return range(len(self.things.names))

    def guesses(self) -> list[str]:
        return self.things.tests

    def reply(self, guess: str, secret: int) -> str:
        return self.things.cells[secret][self.place[guess]][0]

    def weight(self, secret: int) -> Exact:
        return self.row_weights[secret]

    def target(self, secret: int) -> Found:
        return self._targets[secret]

    @cached_property
    def _targets(self) -> dict[int, Found]:
        """Equal rows share a target: their own if they agree on it, and otherwise a joint one."""
        alike: dict[object, list[int]] = {}
        for row, cells in enumerate(self.things.cells):
            alike.setdefault(tuple(cell[0] for cell in cells), []).append(row)
        targets = {}
        for rows in alike.values():
            found = self._found(rows)
            plain = self.things.targets and len(found.names) == 1
            targets.update(dict.fromkeys(rows, found if plain else self._found(rows, rows[0])))
        return targets


@built_in(TABLE)
class OverlappingTable(Table, PositionGame, NamesCandidates):
    """Find which thing it is, or its target. A guess is a test, and the reply is its state."""

    def __init__(self, things: Things) -> None:
        super().__init__(things)
        self.fitting: list[dict[str, int]] = [{} for _ in things.tests]  # by test and state: rows
        self.vague = [0] * len(things.tests)  # by test: the rows that fit several states
        by_target: dict[object, int] = {}
        for row, cells in enumerate(things.cells):
            target = things.targets[row] if things.targets else row
            by_target[target] = by_target.get(target, 0) | 1 << row
            for test, states in enumerate(cells):
                self.vague[test] |= (len(states) > 1) << row
                for state in states:
                    self.fitting[test][state] = self.fitting[test].get(state, 0) | 1 << row
        self.peers = {row: rows for rows in by_target.values() for row in _members(rows)}
        self.vague_tests = [test for test, rows in enumerate(self.vague) if rows]

    def start(self) -> Rows:
        return (1 << len(self.things.names)) - 1, 0

    def guesses(self, position: Rows) -> list[str]:
        return [test for at, test in enumerate(self.things.tests) if not position[1] >> at & 1]

    def parts(self, position: Rows, guess: str) -> dict[str, Rows]:
        """Once its vague rows are gone, a test that was asked can only repeat itself: forget it."""
        rows, asked = position
        asked |= 1 << (test := self.place[guess])
        remembered = [at for at in self.vague_tests if asked >> at & 1]
        return {
            state: (part, sum(1 << at for at in remembered if self.vague[at] & part))
            for state, fitting in self.fitting[test].items()
            if (part := rows & fitting)
        }

    def answer(self, position: Rows) -> Found | None:
        rows = position[0]
        one_target = not rows & ~self.peers[rows.bit_length() - 1]
        if one_target or all(any(rows & f == rows for f in test.values()) for test in self.fitting):
            return self._found(list(_members(rows)))
        return None

    def count(self, position: Rows) -> int:
        return position[0].bit_count()

    def weight(self, position: Rows) -> Exact:
        """Each test that was asked has divided a row's weight among the states that it fits."""
        rows, asked = position
        shares: dict[int, Exact] = {}
        tests = list(_members(asked))
        for row in _members(rows):
            ways = math.prod(len(self.things.cells[row][test]) for test in tests) if tests else 1
            shares[ways] = shares.get(ways, 0) + self.row_weights[row]
        return make_exact(
            sum(share if ways == 1 else Fraction(share, ways) for ways, share in shares.items())
        )

    def remark_on_solution(self) -> list[str]:
        cells, pairs = self.things.cells, []
        for row, own in enumerate(cells):
            others = self.start()[0] >> row << row & ~self.peers[row]
            for fitting, states in zip(self.fitting, own, strict=True):
                others &= reduce(or_, map(fitting.__getitem__, states))
            unlike = (
                o for o in _members(others) if any(map(ne, map(set, own), map(set, cells[o])))
            )
            pairs += [[row, other] for other in islice(unlike, MAX_LISTED)]
        heading = "These rows overlap in every test, so the key may end at both of a pair:"
        return super().remark_on_solution() + self._groups(heading, pairs)

    def list_candidates(self, position: Rows) -> list[int]:
        return list(_members(position[0]))

    def list_other_replies(self, guess: str) -> list[str]:
        return list(self.fitting[self.place[guess]])


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def make_table_game(things: Things) -> Table:
    overlaps = any(len(cell) > 1 for row in things.cells for cell in row)
    return OverlappingTable(things) if overlaps else ClearTable(things)


def format_table_title(parameters: dict[str, Any]) -> str | None:
    """None if the saved parameters are not those of a table."""
    names, tests = parameters.get("names"), parameters.get("tests")
    if not isinstance(names, list) or not isinstance(tests, list):
        return None
    title = f"table of {pluralize(len(names), 'row')} and {pluralize(len(tests), 'test')}"
    extras = [f"with {key}" for key in ("targets", "weights", "costs") if key in parameters]
    return ", ".join([title, *extras])


def rebuild_table(parameters: dict[str, Any]) -> Table:
    try:
        return make_table_game(msgspec.convert(parameters, Things))
    except msgspec.ValidationError as error:
        raise InputError(f"the table in the file is damaged: {error}") from None
