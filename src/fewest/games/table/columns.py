"""Guesses what a column is for from its title and its cells."""

import re

from fewest.games.table.spreadsheet.cells import BLANKS, parse_state_number, split_choices
from fewest.games.table.spreadsheet.measurements import parse_measurement
from fewest.util.wording import quote

NAME_TITLE = re.compile(r"|names?|.* name|id|no\.?|#|species|taxon|thing|item", re.IGNORECASE)
# Where the names may be in any column: the likeliest titles first.
NAME_TITLES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (r"species|taxon|taxa|names?|thing|item", r".*[ _]name|genus|fault|diagnosis")
)
LABEL_TITLE = re.compile(r"class|target|label", re.IGNORECASE)
WEIGHT_TITLE = re.compile(
    r"(freq|frequency|abundance|prevalence|probability|prior)\W*", re.IGNORECASE
)
YES_OR_NO = {"yes", "no", "y", "n", "true", "false"}
WORDS_FOR_UNKNOWN = {"unknown", "not known", "don't know"}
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


def find_names(columns: dict[int, tuple[str, list[str]]], has_target: bool) -> int | None:
    """Of columns by their titles and cells, the one that names the rows, wherever it stands."""
    wordy = {at: title for at, (title, cells) in columns.items() if _has_words(cells)}
    titled = [at for pattern in NAME_TITLES for at in wordy if pattern.fullmatch(wordy[at])]
    is_first = 0 in columns and looks_like_names(*columns[0])
    if 0 in titled or (is_first and 0 in wordy and not titled):
        return 0
    labels = [at for at, (title, _) in columns.items() if LABEL_TITLE.fullmatch(title)]
    distinct = [at for at in wordy if _are_distinct(wordy[at], columns[at][1])]
    numbered = [0] if is_first and NAME_TITLE.fullmatch(columns[0][0]) else []
    unrepeated = [at for at in wordy if _could_be_names(columns[at][1])]
    answers = [] if has_target else labels + unrepeated  # a key must end at something
    return next(iter(titled + distinct + answers + numbered), None)


def only_names_rows(title: str, cells: list[str]) -> bool:
    """As a serial number or a second name does."""
    is_titled = any(pattern.fullmatch(title) for pattern in (NAME_TITLE, *NAME_TITLES))
    return is_titled and len(set(cells)) >= max(MIN_TITLED_NAMES, MIN_SHARE_TO_WARN * len(cells))


def suggests_weights(title: str) -> bool:
    return WEIGHT_TITLE.fullmatch(title) is not None


def find_doubt(title: str, column: list[list[str]]) -> str | None:
    """Why a column may not be the test that it is taken for."""
    if _are_distinct(title, [cell[0] if len(cell) == 1 else "" for cell in column]):
        ignore = repr(f"ignore={title}")
        advice = f"give {f'name={title}'!r} or {ignore}"
        return f"tells the rows apart by itself. If it only names them, {advice}"
    for state in dict.fromkeys(state for cell in column for state in cell):
        if state.casefold() in WORDS_FOR_UNKNOWN:
            return f"has {quote(state)} as a state of its own. To fit every state, write ?"
    return None


def _looks_like_state(cell: str) -> bool:
    return cell in YES_OR_NO or cell in BLANKS or parse_state_number(cell) is not None


def _has_words(cells: list[str]) -> bool:
    """Most of its different cells are neither numbers, ranges, nor yes and no."""
    distinct = set(cells) - set(BLANKS)
    words = sum(not (cell.casefold() in YES_OR_NO or parse_measurement(cell)) for cell in distinct)
    return 2 * words > len(distinct)


def _could_be_names(cells: list[str]) -> bool:
    has_choices = any(len(split_choices(cell)) > 1 for cell in cells)
    return len(set(cells) - set(BLANKS)) == len(cells) >= MIN_TITLED_NAMES and not has_choices


def _are_distinct(title: str, cells: list[str]) -> bool:
    enough = MIN_TITLED_NAMES if NAME_TITLE.fullmatch(title) else MIN_UNTITLED_NAMES
    return len(set(cells) - {""}) >= max(enough, MIN_SHARE_TO_WARN * len(cells))
