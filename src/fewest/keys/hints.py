"""What a key can say beside its steps: other tests that would do, and what may settle an ending."""

from collections.abc import Container, Iterator
from functools import cache, partial, reduce
from itertools import combinations
from operator import and_, or_
from typing import NamedTuple

from fewest.games.table.game import NOT_APPLICABLE
from fewest.games.table.measurements import Span, cover, decode_span, format_span
from fewest.games.table.overlapping import OverlappingTable
from fewest.games.table.questions import Column, Cut
from fewest.games.table.states import NO, YES
from fewest.keys.phrases import join_states, name_test
from fewest.util.bits import list_bits

MAX_NAMES_IN_HINT = 3
MAX_ROWS_COMPARED = 50  # of one ending


class Finding(NamedTuple):
    """Some states of a test, or the replies to a cut."""

    states: tuple[str, ...]
    cut: Cut | None = None


def find_alike_tests(
    game: OverlappingTable, parts: list[int]
) -> Iterator[tuple[Column, list[Finding]]]:
    """The tests that divide some rows into just these parts, and what they find in each."""
    rows = reduce(or_, parts)
    must_be_known = rows & ~reduce(and_, parts)
    for column in game.columns:
        if not (rows & column.blocked or must_be_known & column.unknown):
            findings = _describe_leads(column, rows, parts)
            if findings:
                yield column, findings


def _describe_leads(column: Column, rows: int, parts: list[int]) -> list[Finding] | None:
    if column.scale:
        return _describe_sides(column, parts) if len(parts) == 2 else None
    states: list[list[str]] = [[] for _ in parts]
    covered = [0] * len(parts)
    for state, fitting in column.fitting.items():
        some = fitting & rows
        homes = [at for at, part in enumerate(parts) if not some & ~part]
        if not homes:
            return None
        if some:
            home = min(homes, key=lambda at: parts[at].bit_count())
            states[home].append(state)
            covered[home] |= some
    return [Finding(tuple(each)) for each in states] if covered == parts else None


def _describe_sides(column: Column, parts: list[int]) -> list[Finding] | None:
    scale, rows = column.scale, parts[0] | parts[1]
    assert scale
    for order in (1, -1):
        lower, upper = parts[::order]
        if not lower & ~upper or not upper & ~lower:
            return None
        gap = scale.ranges.find_gap_above(lower, lower & ~upper)
        if [rows & side for side in scale.ranges.make_sides(gap)] == [lower, upper]:
            cut = scale.make_cut_for(rows, gap)
            return [Finding((YES,), cut), Finding((NO,), cut)][::order]
    return None


class Hinter:
    def __init__(self, game: OverlappingTable) -> None:
        self._game, self._compare_rows = game, cache(partial(_compare_rows, game))

    def list_hints(self, rows: int, asked: Container[str]) -> list[str]:
        """For an ending with several names: what would point to one of them."""
        tests = self._game.things.tests
        return [hint for test, hint in self._compare_rows(rows) if tests[test] not in asked]


def _compare_rows(game: OverlappingTable, rows: int) -> list[tuple[int, str]]:
    """Each hint comes with its test's number. The most telling come first."""
    if len(game.name_rows(rows)) < 2:
        return []
    rated = []
    for column in game.columns:
        if (rows & ~column.unknown).bit_count() < 2:
            continue
        findings = list((_compare_ranges if column.scale else _compare_states)(game, column, rows))
        if findings:
            where = ", where it applies" if column.blocked & rows else ""
            hint = f"{name_test(game.things, column.test)}{where}: {'; '.join(findings)}"
            rated.append((-len(findings), len(hint), column.number, hint))
    return [(number, hint) for _, _, number, hint in sorted(rated)]


def _compare_states(game: OverlappingTable, column: Column, rows: int) -> Iterator[str]:
    cells = {
        row: game.things.cells[row][column.number] for row in list_bits(rows & ~column.unknown)
    }
    if len(set(map(tuple, cells.values()))) == 1:
        return
    everyone, by_names = game.name_rows(rows), dict[tuple[str, ...], list[str]]()
    having: dict[str, int] = {}
    for row, cell in cells.items():
        for state in cell:
            having[state] = having.get(state, 0) | 1 << row
    for state in filter(having.__contains__, column.fitting):
        names = game.name_rows(having[state] | rows & column.unknown)
        if len(names) < len(everyone) and len(names) <= MAX_NAMES_IN_HINT:
            by_names.setdefault(names, []).append(state)
    for names, states in by_names.items():
        yield f"{join_states(states)} means {' or '.join(names)}"


def _compare_ranges(game: OverlappingTable, column: Column, rows: int) -> Iterator[str]:
    assert column.scale
    spans: dict[str, list[Span]] = {}
    for row in list_bits(rows & ~column.unknown):
        [name] = game.name_rows(1 << row)
        texts = filter(None, game.things.cells[row][column.number])
        spans.setdefault(name, []).extend(map(decode_span, texts))
    covers = {name: cover(each) for name, each in spans.items() if each}
    if len(set(covers.values())) > 1 and len(covers) <= MAX_NAMES_IN_HINT:
        for name, span in covers.items():
            yield f"{name} has {format_span(span, column.scale.unit)}"


def list_unaskable(game: OverlappingTable, rows: int) -> list[str]:
    """The tests in which some of an ending's rows differ for sure, but which do not apply to all."""
    tests = []
    for column in game.columns:
        known = (
            list_bits(rows & ~column.unknown)[:MAX_ROWS_COMPARED] if column.blocked & rows else []
        )
        for pair in combinations(known, 2):
            cells = [game.things.cells[row][column.number] for row in pair]
            if game.targets[pair[0]] != game.targets[pair[1]] and _differ(column, *cells):
                tests.append(column.test)
                break
    return tests


def _differ(column: Column, ours: list[str], theirs: list[str]) -> bool:
    if not set(ours).isdisjoint(theirs):
        return False
    if not column.scale or [NOT_APPLICABLE] in (ours, theirs):
        return True
    first, second = sorted(decode_span(max(cell)) for cell in (ours, theirs))
    return first.high < second.low
