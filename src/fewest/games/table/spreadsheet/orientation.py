"""Tells which way round a JSON object of objects is: pandas puts tests outside, and people things."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from fewest.games.table.spreadsheet.limits import MAX_COLUMNS

ROW_NUMBER = re.compile(r"0|[1-9][0-9]*")
NUMBER = re.compile(r"-?[0-9][0-9.eE+-]*")
ANY_NUMBER = "0"
NAME_KEYS = ("name", "species", "taxon")
MIN_SHARE_OF_NAMES = 0.8


def are_columns(outer: list[str], inner: Sequence[object], lines: list[Sequence[object]]) -> bool:
    """Whether the outer keys are tests. Each has a line, with a cell for each inner key."""
    # pandas counts rows from 0. Numbers from 1 may as well be tests, unless they lead to names.
    if inner and are_row_numbers(inner) and ("0" in inner or outer[0].casefold() in NAME_KEYS):
        return True
    if len(outer) > MAX_COLUMNS:
        return False
    states = [list(map(_classify, cells)) for cells in lines]
    agree_within = _rate_agreement(states) > 2 * _rate_agreement(zip(*states, strict=True))
    return agree_within and _have_own_states(states)


def are_row_numbers(labels: Iterable[object]) -> bool:
    return all(ROW_NUMBER.fullmatch(str(label)) for label in labels)


def holds_names(cells: Sequence[object]) -> bool:
    """Whether a column could name the rows, so that their numbers are not needed."""
    words = {cell for cell in cells if isinstance(cell, str) and any(map(str.isalpha, cell))}
    return len(words) > MIN_SHARE_OF_NAMES * len(cells)


def _classify(cell: object) -> str:
    """Numbers all count as alike, since a measurement seldom repeats."""
    text = "" if cell is None else str(cell)
    return ANY_NUMBER if NUMBER.fullmatch(text) else text


def _rate_agreement(lines: Iterable[Sequence[str]]) -> float:
    """The chance that two cells of one line are alike. States repeat down a test, not along a thing."""
    alike = pairs = 0
    for cells in lines:
        counts = Counter(filter(None, cells))
        alike += sum(count * (count - 1) for count in counts.values())
        pairs += counts.total() * (counts.total() - 1)
    return alike / max(pairs, 1)


def _have_own_states(lines: list[list[str]]) -> bool:
    """Whether two lines share no state. In a table of yes and no, agreement may be mere chance."""
    kinds = {frozenset(filter(None, cells)) for cells in lines}
    telling = [states for states in kinds if len(states) > 1 or ANY_NUMBER in states]
    return any(one.isdisjoint(other) for one, other in combinations(telling, 2))
