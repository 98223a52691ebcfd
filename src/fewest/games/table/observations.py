"""What a user has seen or measured, as replies to a table's guesses."""

from collections.abc import Mapping
from itertools import product

from fewest.games.table.columns import (
    FIRST_COLUMN,
    NUMBER_WORDS,
    find_unit_in_title,
    is_word_among_numbers,
    join_ends,
    pick_dimension,
    split_numbers,
)
from fewest.games.table.layouts import DIMENSIONS, find_pairs, name_dimension
from fewest.games.table.measurements import COMMA, POINT, Span, cover_in, list_readings
from fewest.games.table.overlapping import NO, YES, OverlappingTable
from fewest.games.table.questions import Column, Grouping
from fewest.games.table.scales import Cut, Scale
from fewest.games.table.spreadsheet.rows import tidy_cell
from fewest.games.table.spreadsheet.values import convert_title, convert_value
from fewest.games.table.states import (
    AFFIRMATIVES,
    BLANKS,
    CYCLES,
    INAPPLICABLE_MARKS,
    MONTH_NUMBERS,
    NEGATIVES,
    TICKS,
    UNKNOWN_MARKS,
    Marks,
    Speller,
    Splitter,
    read_cycle,
    split_cells,
    split_choices,
)
from fewest.games.table.things import UNKNOWN_STATE
from fewest.model.game import Guess
from fewest.util.errors import InputError
from fewest.util.wording import join_names, quote


def read_replies(game: OverlappingTable, guess: Guess, record: Mapping[str, object]) -> list[str]:
    """Those that the record's value fits. It may be written in any way that a cell may."""
    column = game.get_column(guess)
    text = _find_value(record, column.test)
    states = [text] if text in column.fitting else None
    if not states and _is_mark(game, column, text):
        is_state = UNKNOWN_STATE in column.fitting
        return [UNKNOWN_STATE] if is_state else game.list_other_replies(guess)
    if column.scale:
        return answer_cut(guess, read_span(column.scale, text))
    states = states or _match_states(game, column, text)
    if isinstance(guess, Grouping):
        return [YES if state in guess.states else NO for state in states]
    return states


def _find_value(record: Mapping[str, object], test: str) -> str:
    """The record may have the table's own columns, where those are not its tests."""
    cells = {convert_title(title): value for title, value in record.items()}
    for title, value in cells.items():
        if title.casefold() == test.casefold() or (not title and test == FIRST_COLUMN):
            return tidy_cell(convert_value(value))
    texts = [tidy_cell(convert_value(value)) for value in cells.values()]
    for title, low, high, _ in find_pairs(list(cells)):
        if title.casefold() == test.casefold():
            return join_ends(texts[low], texts[high])
    for (title, text), place in product(zip(cells, texts, strict=True), range(len(DIMENSIONS))):
        if name_dimension(title, place).casefold() == test.casefold():
            return pick_dimension(text, place)
    raise InputError(f"the record has no value for {quote(test)}; give None if it is unknown")


def _is_mark(game: OverlappingTable, column: Column, text: str) -> bool:
    """Whether it tells nothing. A test that does not apply is met only after an unknown value."""
    given = game.things.details.parameters
    own = [mark for name in ("unknown", "inapplicable") for mark in given.get(name, "").split(",")]
    if column.scale and is_word_among_numbers(text):
        return text.casefold() not in NUMBER_WORDS
    return text in Marks([*BLANKS, *UNKNOWN_MARKS, *INAPPLICABLE_MARKS, *own])


def _match_states(game: OverlappingTable, column: Column, text: str) -> list[str]:
    order = game.things.details.states.get(column.test, [])
    named = read_cycle(text, order) if tuple(order) in (*CYCLES, MONTH_NUMBERS) else []
    if named:
        return named
    splitter, states = Splitter([*column.fitting, *split_choices(text)]), []
    for choice in split_choices(text):
        whole = _match_state(column, choice)
        for part in [whole] if whole else splitter.split(choice):
            state = _match_state(column, part)
            if state is None and _is_mark(game, column, part):
                return list(column.fitting)
            if state is None:
                raise InputError(
                    f"{quote(part)} is not a state of {quote(column.test)}, "
                    f"which has {join_names(column.fitting)}"
                )
            states.append(state)
    return states


def _match_state(column: Column, text: str) -> str | None:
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
    return None


def read_span(scale: Scale, text: str) -> Span:
    """Of the two readings of 1,250 or of 3/4, one that the table itself has comes first."""
    plain = NUMBER_WORDS.get(text.casefold(), text)
    if not list_readings(plain):  # the scale's own unit may be any words
        plain = plain.removesuffix(f" {scale.unit}")
    wanted, spans = scale.unit or find_unit_in_title(scale.test), []
    for choices in (split_choices(plain), split_cells([plain, "9"])[plain]):
        readings = list(map(list_readings, split_numbers(choices)))
        for mark in (POINT, COMMA):
            measurements = [each.get(mark) for each in readings]
            if None not in measurements:
                spans.append(cover_in(list(filter(None, measurements)), wanted))
    if not spans:
        raise InputError(f"{quote(scale.test)} is a measurement, and {quote(text)} is not a number")
    if spans[0] is None:
        unit = f"in {wanted}" if wanted else "as the table has it, without a unit"
        raise InputError(f"{quote(text)} cannot be converted: give {quote(scale.test)} {unit}")
    known = [span for span in spans if span and scale.has_ends(span)]
    if not known and COMMA in text and len(set(spans)) > 1:
        raise InputError(f"{quote(text)} may be thousands or decimals: write it without a comma")
    return known[0] if known else spans[0]


def answer_cut(cut: Cut, span: Span) -> list[str]:
    """Both replies, if the span reaches across the cut."""
    sides = {YES: span.low <= cut.end, NO: span.high > cut.end}
    return [reply for reply in sides if sides[reply]]
