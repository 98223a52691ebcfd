"""Reads CSV and TSV text, whatever its separator."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from fewest.games.table.spreadsheet.limits import check_size
from fewest.games.table.spreadsheet.rows import RawRow
from fewest.util.errors import InputError

SEPARATOR_LINE = re.compile(r'"?sep=(.)"?(?=\n)', re.IGNORECASE)  # as Excel reads it
USUAL_SEPARATORS = "\t;,"
MAX_SAMPLE_LENGTH = 100_000
MAX_SAMPLE_ROWS = 50
NO_COLUMNS = (0, 0)  # the rating of a separator that splits no row


def parse_delimited(text: str, name: str) -> list[RawRow]:
    separators = USUAL_SEPARATORS
    declared = SEPARATOR_LINE.match(text)
    if declared:
        separators, text = declared[1], text[declared.end() :]
    separator = _choose_separator(text[:MAX_SAMPLE_LENGTH], separators)
    # Spaces between a closing quote and the separator are harmless; any other stray quote is not.
    text = re.sub(f'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[RawRow] = []
    last_number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells):
                rows.append((number, cells))
                last_number = number
                check_size(name, len(rows), len(cells))
    except csv.Error as error:
        raise InputError(
            f"{name}, row {last_number + 1}: a quote is not closed properly ({error})"
        ) from None
    return rows


def _choose_separator(sample: str, separators: str) -> str:
    """A bar also stands between the states of a cell, so it is the last resort."""
    best = max(separators, key=lambda separator: _rate_separator(sample, separator))
    if _rate_separator(sample, best) != NO_COLUMNS:
        return best
    return "," if _rate_separator(sample, "|") == NO_COLUMNS else "|"


def _rate_separator(sample: str, separator: str) -> tuple[int, int]:
    """How many of the first rows agree on a number of cells above one, and that number."""
    reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    try:
        widths = Counter(len(row) for row in islice(reader, MAX_SAMPLE_ROWS) if len(row) > 1)
    except csv.Error:
        return NO_COLUMNS
    return max(((count, width) for width, count in widths.items()), default=NO_COLUMNS)
