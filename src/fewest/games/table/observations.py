"""What a user has seen or measured, as replies to a table's guesses."""

import re
from collections.abc import Mapping

import msgspec

from fewest.games.table.notation import AFFIRMATIVES, MISSING, NEGATIVES, TICKS
from fewest.games.table.overlapping import NO, YES, OverlappingTable, Position
from fewest.games.table.questions import Column, Grouping
from fewest.games.table.scales import Cut, Scale
from fewest.games.table.spreadsheet.cells import BLANKS, Speller, split_choices
from fewest.games.table.spreadsheet.measurements import METRIC, THOUSANDS_OR_DECIMALS, Span, convert
from fewest.games.table.spreadsheet.rows import tidy_cell
from fewest.games.table.things import UNKNOWN_STATE, Things
from fewest.model.game import Guess
from fewest.util.bits import list_bits
from fewest.util.errors import InputError
from fewest.util.numbers import encode_number
from fewest.util.wording import join_names, quote

UNIT_IN_TITLE = re.compile(rf"[(\[_ ]({'|'.join(METRIC)})[)\]]?$")  # as in Length (cm)


def get_column(game: OverlappingTable, guess: Guess) -> Column:
    test = guess.test if isinstance(guess, Cut | Grouping) else guess
    return game.columns[game.test_index[test]]


def read_replies(game: OverlappingTable, guess: Guess, record: Mapping[str, object]) -> list[str]:
    """Those that the record's value fits."""
    column = get_column(game, guess)
    text = _find_value(record, column.test)
    if text not in column.fitting and (text in BLANKS or text in MISSING):
        is_state = UNKNOWN_STATE in column.fitting
        return [UNKNOWN_STATE] if is_state else game.list_other_replies(guess)
    if column.scale:
        return answer_cut(guess, read_span(column.scale, text))
    states = (
        [_match_state(column, each) for each in split_choices(text)]
        if text not in column.fitting
        else [text]
    )
    if isinstance(guess, Grouping):
        return [YES if state in guess.states else NO for state in states]
    return states


def _find_value(record: Mapping[str, object], test: str) -> str:
    for title, value in record.items():
        if title == test or tidy_cell(title).casefold() == test.casefold():
            return tidy_cell(value)
    raise InputError(f"the record has no value for {quote(test)}; give None if it is unknown")


def _match_state(column: Column, text: str) -> str:
    if text in column.fitting:
        return text
    speller = Speller()
    for state in column.fitting:
        speller.spell(state)
    if speller.spell(text) in column.fitting:
        return speller.spell(text)
    for synonyms in (AFFIRMATIVES | TICKS, NEGATIVES):  # as True for yes
        matches = [state for state in column.fitting if state.casefold() in synonyms]
        if text.casefold() in synonyms and len(matches) == 1 and len(column.fitting) <= 2:
            return matches[0]
    raise InputError(
        f"{quote(text)} is not a state of {quote(column.test)}, which has {join_names(column.fitting)}"
    )


def read_span(scale: Scale, text: str) -> Span:
    measurement = scale.parse(text)
    if measurement is None:
        raise InputError(f"{quote(scale.test)} is a measurement, and {quote(text)} is not a number")
    if THOUSANDS_OR_DECIMALS.search(text):
        raise InputError(f"{quote(text)} may be thousands or decimals: write it without a comma")
    in_title = UNIT_IN_TITLE.search(scale.test)
    wanted = scale.unit or (in_title[1] if in_title else "")
    span = convert(measurement, wanted)
    if span is None:
        unit = f"in {wanted}" if wanted else "as the table has it, without a unit"
        raise InputError(f"{quote(text)} cannot be converted: give {quote(scale.test)} {unit}")
    return span


def answer_cut(cut: Cut, span: Span) -> list[str]:
    """Both replies, if the span reaches across the cut."""
    sides = {YES: span.low <= cut.end, NO: span.high > cut.end}
    return [reply for reply in sides if sides[reply]]


def narrow_table(game: OverlappingTable, position: Position, skipped: Column) -> Things:
    """A table for playing on without a test: the rows that are left, as they now weigh."""
    things, (rows, asked, *halvings) = game.things, position
    history, members = game.get_history(position), list_bits(rows)
    gone = {skipped.number, *(game.questions[number].test for number in history.asked)}

    def copy_cell(row: int, column: Column) -> list[str]:
        if column.number in gone:
            return [UNKNOWN_STATE]
        return things.cells[row][column.number] or list(column.fitting)

    details = things.details
    if details:
        units = {test: unit for test, unit in details.units.items() if test != skipped.test}
        states = {column.test: list(column.fitting) for column in game.columns}
        details = msgspec.structs.replace(details, units=units, states=states)
    weights = [game.weight((1 << row, asked, *halvings)) for row in members]
    return Things(
        names=[things.names[row] for row in members],
        tests=things.tests,
        cells=[[copy_cell(row, column) for column in game.columns] for row in members],
        targets=things.targets and [things.targets[row] for row in members],
        weights=list(map(encode_number, weights)) if set(weights) != {1} else None,
        costs=things.costs
        and [0 if at in history.paid else c for at, c in enumerate(things.costs)],
        details=details,
    )
