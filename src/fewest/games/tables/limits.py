"""How large a table may be."""

from fewest.model.errors import InputError

MOST_BYTES, MOST_INFLATED_BYTES = 20 * 10**6, 200 * 10**6
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 100_000, 2_000, 2_000_000


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS + 20 or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"{name} is too large: the limits are {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns "
            f"and {MOST_CELLS:,} cells"
        )
