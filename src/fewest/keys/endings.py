"""Two things that keep a key's endings from naming more than they must."""

from collections.abc import Iterator
from itertools import pairwise

import msgspec

from fewest.games.table.game import Table, Things
from fewest.games.table.measurements import Span, decode_span
from fewest.games.table.overlapping import OverlappingTable
from fewest.games.table.questions import Column, Cut, Grouping
from fewest.games.table.saved import make_table_game
from fewest.keys.draft import Twig
from fewest.model.game import Guess
from fewest.util.bits import list_bits, make_bits
from fewest.util.wording import pluralize

MAX_COMPARED = 100  # rows of one ending


def fill_gaps(game: Table) -> Table:
    """Where rows are samples of their things, one that only repeats part of a fuller one becomes a copy.

    Its unknown cells would fit every state, and so make its thing possible at the others' endings.
    """
    things, cells = game.things, list(game.things.cells)
    gappy = [row for row in range(len(cells)) if things.targets and not all(cells[row])]
    if not gappy or not things.targets:
        return game
    having: dict[object, list[int]] = {}
    fullest_first = sorted(range(len(cells)), key=lambda row: -sum(map(bool, cells[row])))
    for place, row in enumerate(fullest_first):
        for fact in _list_facts(things, row):
            having.setdefault(fact, []).append(place)
    sets = {fact: make_bits(places) for fact, places in having.items()}
    for row in gappy:
        agreeing = -1
        for fact in _list_facts(things, row):
            agreeing &= sets[fact]
        cells[row] = things.cells[fullest_first[(agreeing & -agreeing).bit_length() - 1]]
    count = sum(cells[row] != things.cells[row] for row in gappy)
    if not count:
        return game
    filled = make_table_game(msgspec.structs.replace(things, cells=cells))
    filled.copy_reading(game)
    remark = f"Took the gaps in {pluralize(count, 'row')} from fuller rows that agree."
    filled.marks = f"{game.marks} {remark}".strip()
    return filled


def _list_facts(things: Things, row: int) -> list[object]:
    assert things.targets
    return [
        things.targets[row],
        *((test, *cell) for test, cell in enumerate(things.cells[row]) if cell),
    ]


def choose_narrowing(game: OverlappingTable, twig: Twig) -> Guess:
    """Once the game has ended: the test that rules out most things for the most specimens, if any does.

    A state counts only if some row records it: an unknown cell is no reason to look for one.
    """
    rows, asked, *_ = twig.position
    count = len(game.name_rows(rows)) if rows.bit_count() <= MAX_COMPARED else 1
    best, most = NotImplemented, 0.0
    for column in game.columns if count > 1 else ():
        known = rows & ~column.unknown
        if (
            known.bit_count() < 2
            or rows & column.blocked
            or (column.is_whole and asked >> column.number & 1)
        ):
            continue
        for guess, share in _list_ways(game, column, twig):
            guess = game.mark_paid(twig.position, guess)
            if game.explain_illegal(twig.position, guess):
                continue
            parts = [part[0] for part in game.parts(twig.position, guess).values()]
            gain = sum(
                (count - len(game.name_rows(part))) * (part & known).bit_count() for part in parts
            )
            price = float(game.cost(guess)) * game.things.details.find_doubt(column.test)
            merit = gain * share / (price + 1e-9)
            if merit > most:
                best, most = guess, merit
    return best


def _list_ways(game: OverlappingTable, column: Column, twig: Twig) -> Iterator[tuple[Guess, float]]:
    """Each with a guess at the share of a row's specimens that give one reply."""
    known = list_bits(twig.position[0] & ~column.unknown)
    cells = [game.things.cells[row][column.number] for row in known]
    if all(cell == cells[0] for cell in cells):
        return
    if column.scale:
        yield from _list_cuts(
            column, [decode_span(cell[0]) for cell in cells], twig.findings.find_span(column)
        )
        return
    share, states = len(cells) / sum(map(len, cells)), twig.findings.list_states(column)
    if column.is_whole:
        yield column.test, share
    elif len(states) > 1:
        recorded = (state for state in states if any(state in cell for cell in cells))
        yield from ((Grouping(column.test, (state,)), share) for state in recorded)


def _list_cuts(column: Column, spans: list[Span], possible: Span) -> Iterator[tuple[Cut, float]]:
    """Below the last range to start, and above the first to end."""
    low, high = max(span.low for span in spans), min(span.high for span in spans)
    start, end = min(span.low for span in spans), max(span.high for span in spans)
    ends = [max(start, possible.low), low, high, min(end, possible.high)]
    below, _, above = (float(b.number) - float(a.number) for a, b in pairwise(ends))
    whole = float(ends[3].number) - float(ends[0].number)
    for cut, is_useful, width in (
        (Cut(column.test, low.number, low.side <= 0), start < low, below),
        (Cut(column.test, high.number, high.side < 0), high < end, above),
    ):
        if is_useful and possible.low < cut.end < possible.high:
            yield cut, max(width / whole, 0.01) if 0 < whole < float("inf") else 0.1
