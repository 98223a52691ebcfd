"""A table as a game. It ends when one target is left, or no test can be relied on to split the rest."""

import math
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import islice
from operator import or_
from typing import Any, NamedTuple, TypeAlias

import msgspec

from fewest.core.extras import (
    CountsEndings,
    HasData,
    HasNotation,
    HasRemarks,
    HasWords,
    NamesCandidates,
    built_in,
)
from fewest.core.game import Game, PositionGame, TableGame
from fewest.core.overlaps import HasOverlaps
from fewest.files.header import EncodedNumber
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, make_exact
from fewest.util.wording import join_names, pluralize

# A bit for each row that is left, and for each test that was asked.
Position: TypeAlias = tuple[int, int]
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


class Ending(NamedTuple):
    """The end of a game: a target, or several that nothing separates."""

    names: tuple[str, ...]
    group: object = None  # keeps apart endings that read alike


class Table(Game, HasData, HasNotation, HasRemarks, HasWords):
    """Find which thing it is, or its target. A guess is a test, and the reply is its state."""

    verb, noun, link = "ask", "test", "is"

    def __init__(self, things: Things) -> None:
        self.things = things
        self.test_index = {test: at for at, test in enumerate(things.tests)}
        self.row_weights = [make_exact(each) for each in things.weights or [1] * len(things.names)]
        if things.costs:
            costs = dict(zip(things.tests, map(make_exact, things.costs), strict=True))
            self.cost = costs.__getitem__  # type: ignore[method-assign,assignment]

    def get_saved_parameters(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.things))

    def label(self, item: Any) -> str:
        if isinstance(item, Ending):
            return " or ".join(item.names)
        return self.things.names[item] if isinstance(item, int) else str(item)

    def _make_ending(self, rows: Sequence[int]) -> Ending:
        names = self.things.targets or self.things.names
        return Ending(tuple(dict.fromkeys(names[row] for row in rows)))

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
        return ["To do without a test, start again with ignore=TEST."]

    def _format_groups(self, heading: str, groups: list[list[int]]) -> list[str]:
        if not groups:
            return []
        lines = [
            f"  {join_names(map(self.label, rows), MAX_LISTED)}" for rows in groups[:MAX_LISTED]
        ]
        if len(groups) > MAX_LISTED:
            lines.append(f"  and {len(groups) - MAX_LISTED:,} more groups")
        return [heading, *lines]


@built_in(TABLE)
class ClearTable(Table, TableGame):
    """Find which thing it is, or its target. A guess is a test, and the reply is its state."""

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


@built_in(TABLE)
class OverlappingTable(Table, PositionGame, NamesCandidates, CountsEndings, HasOverlaps):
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
                if len(states) > 1:
                    self.vague[test] |= 1 << row
                for state in states:
                    self.fitting[test][state] = self.fitting[test].get(state, 0) | 1 << row
        self.same_target = {row: rows for rows in by_target.values() for row in _list_bits(rows)}
        self.vague_tests = [test for test, rows in enumerate(self.vague) if rows]

    def start(self) -> Position:
        return (1 << len(self.things.names)) - 1, 0

    def guesses(self, position: Position) -> list[str]:
        _, asked = position
        return [test for at, test in enumerate(self.things.tests) if not asked >> at & 1]

    def parts(self, position: Position, guess: str) -> dict[str, Position]:
        """Once its vague rows are gone, a test that was asked can only repeat itself: forget it."""
        rows, asked = position
        test = self.test_index[guess]
        asked |= 1 << test
        remembered = [at for at in self.vague_tests if asked >> at & 1]
        parts = {}
        for state, fitting in self.fitting[test].items():
            part = rows & fitting
            if part:
                parts[state] = part, sum(1 << at for at in remembered if self.vague[at] & part)
        return parts

    def answer(self, position: Position) -> Ending | None:
        rows, _ = position
        return self._make_ending(list(_list_bits(rows))) if self.is_settled(rows) else None

    def is_settled(self, secrets: int) -> bool:
        has_one_target = not secrets & ~self.same_target[secrets.bit_length() - 1]
        return has_one_target or not self._can_split(secrets)

    def get_candidates(self, position: Position) -> int:
        rows, _ = position
        return rows

    def get_fitting(self, guess: str) -> Collection[int]:
        return self.fitting[self.test_index[guess]].values()

    def _can_split(self, rows: int) -> bool:
        """Whether some test has no state that fits all the rows."""
        for by_state in self.fitting:
            if not any(rows & fitting == rows for fitting in by_state.values()):
                return True
        return False

    def count(self, position: Position) -> int:
        rows, _ = position
        return rows.bit_count()

    def weight(self, position: Position) -> Exact:
        """Each test that was asked has divided a row's weight among the states that it fits."""
        rows, asked = position
        shares: dict[int, Exact] = {}
        tests = list(_list_bits(asked))
        if not self.things.weights:  # then only the divided rows need a look
            divided = rows & reduce(or_, (self.vague[test] for test in tests), 0)
            shares[1], rows = (rows ^ divided).bit_count(), divided
        for row in _list_bits(rows):
            ways = math.prod(len(self.things.cells[row][test]) for test in tests) if tests else 1
            shares[ways] = shares.get(ways, 0) + self.row_weights[row]
        return make_exact(
            sum(share if ways == 1 else Fraction(share, ways) for ways, share in shares.items())
        )

    def weigh_separate(self, position: Position) -> list[Exact]:
        """Rows with one state in every cell, of which no two have the same cells or target."""
        rows, _ = position
        rows &= ~reduce(or_, self.vague)
        by_cells = {str(self.things.cells[row]): row for row in _list_bits(rows)}
        by_target = {self.same_target[row].bit_length(): row for row in by_cells.values()}
        return [self.row_weights[row] for row in by_target.values()]

    def count_most_replies(self) -> int:
        return max(map(len, self.fitting))

    def remark_on_solution(self) -> list[str]:
        pairs = [
            [row, other]
            for row in range(len(self.things.names))
            for other in islice(self._find_overlapping(row), MAX_LISTED)
        ]
        heading = "These rows overlap in every test, so the key may end at both of a pair:"
        return super().remark_on_solution() + self._format_groups(heading, pairs)

    def _find_overlapping(self, row: int) -> Iterator[int]:
        """Later rows of other targets that share a state with it in every test, yet differ."""
        cells = self.things.cells
        every_row, _ = self.start()
        from_here = every_row >> row << row
        others = from_here & ~self.same_target[row]
        for by_state, states in zip(self.fitting, cells[row], strict=True):
            others &= reduce(or_, (by_state[state] for state in states))
        for other in _list_bits(others):
            pairs = zip(cells[row], cells[other], strict=True)
            if any(set(ours) != set(theirs) for ours, theirs in pairs):
                yield other

    def list_candidates(self, position: Position) -> list[int]:
        rows, _ = position
        return list(_list_bits(rows))

    def list_other_replies(self, guess: str) -> list[str]:
        return list(self.fitting[self.test_index[guess]])


def _list_bits(bits: int) -> Iterator[int]:
    """The places of the bits that are set, from the lowest."""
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
