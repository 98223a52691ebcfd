"""What each column is for: names, targets, weights, or a test."""

import re

from fewest.games.table.columns import Test
from fewest.games.table.measurements import parse_measurement
from fewest.games.table.spreadsheet.grid import Grid
from fewest.games.table.states import BLANKS, parse_state_number, split_choices
from fewest.util.errors import InputError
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
# How many different cells suggest names: with a title that suggests names too, and without.
MIN_TITLED_NAMES = 3
MIN_UNTITLED_NAMES = 8
# What share of a column's cells must differ: to name the rows, and for a warning about a test.
MIN_SHARE_TO_NAME = 0.8
MIN_SHARE_TO_WARN = 0.9


class Roles:
    def __init__(
        self,
        grid: Grid,
        name: str | None,
        target: str | None,
        weight: str | None,
        ignore: list[str],
    ) -> None:
        self._grid = grid
        self.name, self.target, self.weight = (
            None if title is None else grid.find_column(title) for title in (name, target, weight)
        )
        self._ignored = {grid.find_column(title) for title in ignore if not grid.is_hidden(title)}

    def choose_names(self) -> None:
        grid = self._grid
        free = {at: (grid.header[at], grid.list_cells(at)) for at in self.list_tests()}
        self.name = _find_names(free, self.target is not None)
        for at, (title, cells) in free.items():
            if at != self.name and _only_names_rows(title, cells) and len(self.list_tests()) > 1:
                self._ignored.add(at)
                grid.notes.append(f"Leaving out the column {quote(title)}, which only names rows.")
        source = (
            "their numbers" if self.name is None else f"the column {quote(grid.header[self.name])}"
        )
        grid.notes.append(f"Naming the rows by {source}; name=COLUMN chooses another.")

    def list_tests(self) -> list[int]:
        not_tests = {self.name, self.target, self.weight, *self._ignored}
        tests = [column for column in range(len(self._grid.header)) if column not in not_tests]
        if not tests:
            raise InputError(f"{self._grid.name} has no column left to be a test")
        return tests


def find_doubt(test: Test) -> str | None:
    """Why a column may not be the test that it is taken for."""
    title = test.title
    if WEIGHT_TITLE.fullmatch(title) and not _has_words(list(test.texts)):
        return (
            f"the column {quote(title)} is taken as a test. "
            f"If it says how common each row is, give {f'weight={title}'!r}."
        )
    states = [cell[0] if len(cell) == 1 else "" for cell in test.cells]
    if test.unit is None and not test.order and _are_distinct(title, states):
        return (
            f"the column {quote(title)} tells the rows apart by itself. "
            f"If it only names them, give {f'name={title}'!r} or {f'ignore={title}'!r}."
        )
    return None


def _looks_like_names(title: str, cells: list[str]) -> bool:
    if NAME_TITLE.fullmatch(title):
        return True
    folded = [cell.casefold() for cell in cells]
    if all(map(_looks_like_state, folded)):
        return False
    return len(set(folded)) > MIN_SHARE_TO_NAME * len(folded)


def _find_names(columns: dict[int, tuple[str, list[str]]], has_target: bool) -> int | None:
    """Of columns by their titles and cells, the one that names the rows, wherever it stands."""
    if len(columns) == 1 and not any(NAME_TITLES[0].fullmatch(t) for t, _ in columns.values()):
        return None
    wordy = {at: title for at, (title, cells) in columns.items() if _has_words(cells)}
    titled = [at for pattern in NAME_TITLES for at in wordy if pattern.fullmatch(wordy[at])]
    is_first = 0 in columns and _looks_like_names(*columns[0])
    if 0 in titled or (is_first and 0 in wordy and not titled):
        return 0
    if is_first and not titled and NAME_TITLES[0].fullmatch(columns[0][0]):
        return 0
    labels = [at for at, (title, _) in columns.items() if LABEL_TITLE.fullmatch(title)]
    distinct = [at for at in wordy if _are_distinct(wordy[at], columns[at][1])]
    numbered = [0] if is_first and NAME_TITLE.fullmatch(columns[0][0]) else []
    unrepeated = [at for at in wordy if _could_be_names(columns[at][1])]
    answers = [] if has_target else labels + unrepeated  # a key must end at something
    return next(iter(titled + distinct + answers + numbered), None)


def _only_names_rows(title: str, cells: list[str]) -> bool:
    """As a serial number or a second name does."""
    is_titled = any(pattern.fullmatch(title) for pattern in (NAME_TITLE, *NAME_TITLES))
    return is_titled and len(set(cells)) >= max(MIN_TITLED_NAMES, MIN_SHARE_TO_WARN * len(cells))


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
