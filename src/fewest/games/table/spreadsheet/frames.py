"""Reads a data frame of any library that narwhals knows, such as pandas, polars or PyArrow."""

from typing import Any

import narwhals as nw

from fewest.games.table.spreadsheet.limits import MAX_CELLS, MAX_ROWS, MAX_TITLE_ROWS, check_size
from fewest.games.table.spreadsheet.rows import RawTable, tidy_cell
from fewest.games.table.spreadsheet.tabulate import tabulate_columns
from fewest.games.table.spreadsheet.values import convert_rows, convert_title, convert_value
from fewest.util.errors import InputError
from fewest.util.wording import quote


def read_frame(source: Any, name: str) -> RawTable:
    if nw.dependencies.is_pandas_like_dataframe(source):
        check_size(name, *source.shape)
        titles, source = _flatten_pandas(source)
        frame = nw.from_native(source, eager_only=True)
    else:
        frame = _collect(source, name)
        titles = list(map(convert_title, frame.columns))
    check_size(name, *frame.shape)
    columns = list(frame.iter_columns())
    rows = tabulate_columns(titles, list(map(_list_cells, columns)), name)
    orders = {
        title: _list_categories(column.dtype)
        for title, column in zip(titles, columns, strict=True)
        if isinstance(column.dtype, nw.Enum)  # as narwhals sees an ordered categorical too
    }
    return RawTable(convert_rows(rows, name), orders=orders)


def _collect(source: Any, name: str) -> nw.DataFrame[Any]:
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return frame
    if not isinstance(frame, nw.LazyFrame):
        raise InputError(
            "a table must be a file, a data frame, a list of records or of rows, or a mapping of "
            f"columns, not the {type(source).__name__} {quote(source)}"
        )
    width = max(1, len(frame.collect_schema()))
    check_size(name, 0, width)
    most_rows = min(MAX_ROWS + MAX_TITLE_ROWS, MAX_CELLS // width)
    return frame.head(most_rows + 1).collect()


def _flatten_pandas(frame: Any) -> tuple[list[str], Any]:
    """The titles, and the frame with its index as columns. narwhals needs plain, unique labels."""
    titles = list(map(convert_title, frame.columns))
    frame = frame.set_axis([f"column {at}" for at in range(len(titles))], axis="columns")
    if frame.index.name is None and frame.index.dtype.kind in "iu":  # it only numbers the rows
        return titles, frame.reset_index(drop=True)
    first, *others = map(convert_title, frame.index.names)
    levels = [first, *(title or f"index {number}" for number, title in enumerate(others, 2))]
    if levels == titles[: len(levels)] and first:  # as set_index(..., drop=False) leaves it
        return titles, frame.reset_index(drop=True)
    return levels + titles, frame.reset_index(names=[f"level {at}" for at in range(len(levels))])


def _list_cells(column: nw.Series[Any]) -> list[Any]:
    if column.dtype == nw.Float32:
        return list(column.to_numpy().astype("float32"))  # a Python float would show more digits
    return column.to_list()


def _list_categories(dtype: nw.Enum) -> tuple[str, ...]:
    return tuple(tidy_cell(convert_value(category)) for category in dtype.categories)
