"""Lays records and columns out as rows, under a row of titles."""

from collections.abc import Mapping, Sequence
from typing import Any

from fewest.games.table.spreadsheet.limits import check_size
from fewest.games.table.spreadsheet.rows import RawRow
from fewest.util.errors import InputError
from fewest.util.wording import pluralize, quote


def tabulate_records(records: Sequence[Mapping[Any, Any]], name: str) -> list[RawRow]:
    header = list(dict.fromkeys(key for record in records for key in record))
    check_size(name, len(records), len(header))
    body = [[record.get(key) for key in header] for record in records]
    return list(enumerate([header, *body]))


def tabulate_columns(
    titles: Sequence[Any], columns: Sequence[Sequence[Any]], name: str
) -> list[RawRow]:
    for title, column in zip(titles, columns, strict=True):
        check_size(name, len(column), len(columns))
        if len(column) != len(columns[0]):
            raise InputError(
                f"{name}: the column {quote(title)} has {pluralize(len(column), 'cell')}, "
                f"and the column {quote(titles[0])} has {len(columns[0]):,}"
            )
    return list(enumerate([titles, *zip(*columns, strict=True)]))
