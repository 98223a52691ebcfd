"""Finds the header among a file's rows: below any title, and perhaps two rows high."""

import re
from collections import Counter
from collections.abc import Sequence

from fewest.games.table.spreadsheet.limits import MAX_TITLE_ROWS
from fewest.games.table.spreadsheet.rows import CoveredCell, Row, uncover

UNIT_AFTER_TITLE = re.compile(r" ?(\([^()]*\)|\[[^][]*\])$")


def fold_title(title: str) -> str:
    return " ".join(str(title).split()).casefold()


def index_titles(header: Sequence[str]) -> dict[str, int]:
    """The column that each name means, in lower case. `height` may stand for `Height (cm)`."""
    titles = [title.casefold() for title in header]
    names = [UNIT_AFTER_TITLE.sub("", title) for title in titles]
    counts = Counter(names)
    short = {name: at for at, name in enumerate(names) if name and counts[name] == 1}
    return short | {title: at for at, title in enumerate(titles)}


def find_header(rows: list[Row]) -> int:
    """A title above the header fills a cell or two; the header fills all, bar perhaps its corner."""
    widths = Counter(len(row.cells) for row in rows)
    width = widths.most_common(1)[0][0]
    if max(widths) > 1:
        width = max(width, 2)
    for at, row in enumerate(rows[:MAX_TITLE_ROWS]):
        filled = sum(1 for cell in row.cells if cell)
        is_full = len(row.cells) >= width and all(row.cells[1:width]) and filled >= min(width, 2)
        if is_full or filled > max(2, width // 2):
            return at
    return 0


def find_title(above: list[Row]) -> str:
    """The first text that has a row to itself."""
    for row in above:
        texts = [cell for cell in row.cells if cell]
        if len(texts) == 1 and not texts[0].startswith("```"):
            return texts[0].lstrip("# ")
    return ""


def find_group_headings(rows: list[Row], start: int) -> int | None:
    """The row of merged headings, if the header at `start` needs two rows to name its columns."""
    used = [at for at in range(len(rows[start].cells)) if _is_used(rows[start:], at)]
    titles = [rows[start].cells[at].casefold() for at in used]
    if all(titles[1:]) and len(set(titles)) == len(titles):
        return None
    for upper in (start, start - 1):
        if 0 <= upper < len(rows) - 2 and _are_two_header_rows(rows[upper:], used):
            return upper
    return None


def join_header_rows(upper: Row, lower: Row) -> Row:
    """Length, under the heading Leaf, is Leaf length."""
    pairs = zip(map(uncover, upper.cells), lower.cells, strict=True)
    return Row(lower.number, [_join_titles(heading, title) for heading, title in pairs])


def looks_like_a_thing(header: Sequence[object], rows: Sequence[Sequence[object]]) -> bool:
    """Whether most titles are also states in their columns, as when a file has no header."""
    repeated = sum(
        any(at < len(cells) and cells[at] == title for cells in rows)
        for at, title in enumerate(header[1:], 1)
    )
    return repeated > max(1, (len(header) - 1) / 2)


def _is_used(rows: list[Row], column: int) -> bool:
    return any(column < len(row.cells) and row.cells[column] for row in rows)


def _are_two_header_rows(rows: list[Row], used: list[int]) -> bool:
    upper, lower, *body = (row.cells for row in rows)
    grouped = [at for at in used if at < len(upper) and isinstance(upper[at], CoveredCell)]
    if not grouped or not all(lower[at] for at in grouped):
        return False
    corners = {upper[used[0]], lower[used[0]]} - {""}
    is_a_state = any(cells[at] == lower[at] for cells in body for at in grouped)
    return len(corners) <= 1 and not is_a_state


def _join_titles(heading: str, title: str) -> str:
    if isinstance(title, CoveredCell):
        return title
    return title if heading == title else f"{heading} {title}".strip()
