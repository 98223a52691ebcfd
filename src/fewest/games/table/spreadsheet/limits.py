"""How large a table may be."""

from fewest.util.errors import InputError

MAX_BYTES = 20 * 10**6
MAX_INFLATED_BYTES = 200 * 10**6  # a workbook is a zip file
MAX_ROWS = 100_000
MAX_TITLE_ROWS = 20  # the header, and what stands above it
MAX_COLUMNS = 2_000
MAX_CELLS = 2_000_000


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS + MAX_TITLE_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} is too large: the limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells"
        )


def check_inflated_size(name: str, size: int) -> None:
    if size > MAX_INFLATED_BYTES:
        raise InputError(f"{name} is too large: it inflates past {MAX_INFLATED_BYTES:,} bytes")
