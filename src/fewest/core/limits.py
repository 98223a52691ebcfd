"""How large a table game may be."""

from fewest.util.resources import check_memory
from fewest.util.wording import format_count

MAX_ITEMS = 1_000_000  # secrets, or guesses

# What a search takes beside its reply matrix.
BYTES_PER_SECRET = 5000  # in two strategies, the best so far and the next
BYTES_PER_GUESS = 500
MAX_FILLING_BYTES = 30 * 10**6  # while the matrix is filled, a chunk at a time
LATER_BYTES_PER_ITEM = 400
CELLS_PER_COPIED_CELL = 3  # under a rule, each thread copies part of the matrix


def check_matrix_fits(secrets: int, guesses: int, rule: str) -> None:
    """Beside the matrix, there must be room to fill it, to search, and to write out a strategy."""
    cells = secrets * guesses
    needed = cells + min(4 * cells, MAX_FILLING_BYTES)
    needed += BYTES_PER_SECRET * secrets + BYTES_PER_GUESS * guesses
    later = LATER_BYTES_PER_ITEM * (secrets + guesses)
    if rule != "any":
        later += cells // CELLS_PER_COPIED_CELL
    what = f"a table of {format_count(secrets)} secrets by {format_count(guesses)} guesses"
    check_memory(needed, what, later)
