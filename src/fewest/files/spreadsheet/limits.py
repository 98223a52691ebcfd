"""How large a table may be."""

from fewest.util.errors import InputError

MAX_BYTES, MAX_INFLATED_BYTES = 20 * 10**6, 200 * 10**6
MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 100_000, 2_000, 2_000_000


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS + 20 or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} is too large: the limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells"
        )
