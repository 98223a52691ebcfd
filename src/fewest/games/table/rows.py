"""Finds the rows that are hardly described. No test rules them out, so they stand at every ending."""

from fewest.games.table.spreadsheet.grid import Grid
from fewest.games.table.things import NOT_APPLICABLE
from fewest.util.wording import join_names, quote

MIN_SHARE_KNOWN = 0.01  # of the tests, in a row that keeps a test from being asked


def choose_rows(
    grid: Grid, cells: list[list[list[str]]], names: list[str], *, leaves_out: bool
) -> list[int]:
    """The rows to keep. It notes those that it leaves out, or else warns of them."""
    unknown = [at for at, row in enumerate(cells) if not any(row)]
    blocking = [at for at, row in enumerate(cells) if _blocks_to_no_purpose(row)]
    kept = sorted(set(range(len(cells))) - {*unknown, *blocking})
    leaves_out = leaves_out and bool(kept)
    numbers = join_names(str(grid.rows[at].number) for at in unknown)
    rows = f"rows {numbers}" if len(unknown) > 1 else f"row {numbers}"
    blockers = join_names(quote(names[at]) for at in blocking)
    harm = (
        "nearly every test is unknown there, and another does not apply, so it could never be asked"
    )
    if unknown and leaves_out:
        grid.notes.append(f"Leaving out {rows}: every test is unknown there.")
    elif unknown:
        grid.notes.append(
            f"Warning: no test has a value in {rows}, which will stand at every ending."
        )
    if blocking and leaves_out:
        grid.notes.append(f"Leaving out {blockers}: {harm}.")
    elif blocking:
        grid.notes.append(f"Warning: notation=field would leave out {blockers}: {harm}.")
    return kept if leaves_out else list(range(len(cells)))


def _blocks_to_no_purpose(row: list[list[str]]) -> bool:
    """As a heading such as "Ferns" does, among the species of a flora."""
    recorded = list(filter(None, row))
    return len(recorded) < MIN_SHARE_KNOWN * len(row) and [NOT_APPLICABLE] in recorded
