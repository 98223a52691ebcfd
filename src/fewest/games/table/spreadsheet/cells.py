"""Columns of weights and costs."""

import re
from collections.abc import Callable, Sequence

from fewest.util.numbers import (
    AMOUNT_WITH_COMMA,
    AMOUNT_WITH_POINT,
    Exact,
    make_exact,
    parse_number,
)
from fewest.util.wording import quote

LAST_WORD = re.compile(r"(?<=\d) ?[^\W\d_]+$")


def read_amounts(cells: Sequence[str], make_error: Callable[[int, str], Exception]) -> list[Exact]:
    """Weights or costs. One decimal mark, and one unit, must fit the whole column."""
    texts = [cell.strip("$€£¥% ") for cell in cells]
    units = {"".join(LAST_WORD.findall(text)).strip() for text in texts if text != "0"}
    if len(units) == 1:
        texts = [LAST_WORD.sub("", text) for text in texts]
    with_point = [parse_number(text, AMOUNT_WITH_POINT) for text in texts]
    with_comma = [parse_number(text, AMOUNT_WITH_COMMA) for text in texts]
    for at, cell in enumerate(cells):
        if with_point[at] is None and with_comma[at] is None:
            raise make_error(at, f"{quote(cell)} must be a number, 0 or more")
    readings = [numbers for numbers in (with_point, with_comma) if None not in numbers]
    if not readings:
        at = with_point.index(None)
        cause = f"{quote(cells[at])} has a decimal comma, but other cells have a point"
        raise make_error(at, cause)
    for at, cell in enumerate(cells):
        if "," in cell and readings[0][at] != readings[-1][at]:
            raise make_error(
                at, f"{quote(cell)} may be thousands or decimals: write it without a comma"
            )
    return [make_exact(number) for number in readings[0] if number is not None]
