"""Guesses what a column is for from its title and its cells."""

import re

from fewest.files.spreadsheet.cells import BLANKS, UNKNOWN, parse_state_number
from fewest.util.wording import quote

NAME_TITLE = re.compile(r"|names?|.* name|id|no\.?|#|species|taxon|thing|item", re.IGNORECASE)
COMMA_OR_OR = re.compile(r",\s*|\s+or\s+")
YES_OR_NO = {"yes", "no", "y", "n", "true", "false"}
WORDS_FOR_UNKNOWN = {"unknown", "not known", "don't know"}
MAX_NUMERIC_STATES = 12  # more of them suggest a measurement
# How many different cells suggest names: with a title that suggests names too, and without.
MIN_TITLED_NAMES = 3
MIN_UNTITLED_NAMES = 8
# What share of a column's cells must differ: to name the rows, and for a warning about a test.
MIN_SHARE_TO_NAME = 0.8
MIN_SHARE_TO_WARN = 0.9


def looks_like_names(title: str, cells: list[str]) -> bool:
    if NAME_TITLE.fullmatch(title):
        return True
    folded = [cell.casefold() for cell in cells]
    if all(map(_looks_like_state, folded)):
        return False
    return len(set(folded)) > MIN_SHARE_TO_NAME * len(folded)


def find_doubt(title: str, column: list[list[str]]) -> str | None:
    """Why a column may not be the test that it is taken for."""
    ignore = repr(f"ignore={title}")
    states = list(dict.fromkeys(state for cell in column for state in cell))
    if _is_measurement(states):
        return (
            f"has {len(states)} different numbers, and each counts as a state of its own. "
            f"Consider binning them, or {ignore}"
        )
    if _tells_rows_apart(title, column):
        return f"tells the rows apart by itself. If it only names them, use {ignore}"
    return _find_doubtful_state(states)


def _looks_like_state(cell: str) -> bool:
    return cell in YES_OR_NO or cell in BLANKS or parse_state_number(cell) is not None


def _is_measurement(states: list[str]) -> bool:
    if len(states) <= MAX_NUMERIC_STATES:
        return False
    return all(state == UNKNOWN or parse_state_number(state) is not None for state in states)


def _tells_rows_apart(title: str, column: list[list[str]]) -> bool:
    different = len({cell[0] for cell in column if len(cell) == 1})
    enough = MIN_TITLED_NAMES if NAME_TITLE.fullmatch(title) else MIN_UNTITLED_NAMES
    return different >= max(enough, MIN_SHARE_TO_WARN * len(column))


def _find_doubtful_state(states: list[str]) -> str | None:
    folded = {state.casefold() for state in states}
    for state in states:
        pieces = COMMA_OR_OR.split(state.casefold())
        if len(pieces) > 1 and folded.issuperset(pieces) and parse_state_number(state) is None:
            return f"has {quote(state)} as a state of its own. For either, write {'/'.join(pieces)}"
        if state.casefold() in WORDS_FOR_UNKNOWN:
            return f"has {quote(state)} as a state of its own. To fit every state, write ?"
    return None
