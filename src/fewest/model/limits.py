"""How large a table game may be."""

from fewest.util.errors import TooLargeError
from fewest.util.resources import check_memory
from fewest.util.wording import format_count

MAX_ITEMS = 10_000_000  # secrets, or guesses
MAX_SOLVED = 1_000_000  # candidates, for a whole strategy

BYTES_PER_LISTED = 200  # a secret or guess in a list, and in an index
BYTES_PER_PLANNED = 1500  # a secret in two strategies, the best so far and the next

# What a search takes beside its reply matrix.
BYTES_PER_SECRET = 5000
BYTES_PER_GUESS = 500
MAX_FILLING_BYTES = 30 * 10**6  # while the matrix is filled, a chunk at a time
LATER_BYTES_PER_ITEM = 400
CELLS_PER_COPIED_CELL = 3  # under a rule, each thread copies part of the matrix


def check_count(count: int, kind: str) -> None:
    if count > MAX_ITEMS:
        raise TooLargeError(
            f"too large: this game has {format_count(count)} {kind}; the limit is {MAX_ITEMS:,}"
        )


def check_strategy_fits(candidates: int, advised: str = f"up to {MAX_ITEMS:,}") -> None:
    what = f"a whole strategy for {format_count(candidates)} secrets"
    if candidates > MAX_SOLVED:
        raise TooLargeError(
            f"too large: {what} is past the limit of {MAX_SOLVED:,}; "
            f"`fewest assist` gives advice for {advised}"
        )
    check_memory(BYTES_PER_PLANNED * candidates + MAX_FILLING_BYTES, what)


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
