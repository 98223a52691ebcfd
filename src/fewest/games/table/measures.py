"""Decides which columns are measurements, and reads their cells as ranges in one unit."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

from fewest.games.table.notation import MISSING
from fewest.games.table.spreadsheet.cells import BLANKS, split_choices
from fewest.games.table.spreadsheet.measurements import (
    THOUSANDS_OR_DECIMALS,
    Measurement,
    convert,
    cover,
    encode_span,
    have_overlap,
    parse_measurement,
)
from fewest.games.table.things import NOT_APPLICABLE
from fewest.util.wording import quote

MAX_NUMERIC_STATES = 12  # more of them suggest a measurement
MIN_SHARE_OF_NUMBERS = 0.8  # of a column's cells, for the others to be taken as slips
NOT_MEASURED = {"unknown", "not known", "n.d.", "nd", *(each.casefold() for each in MISSING)}
NOTHING_TO_MEASURE = {"-", "--", "–", "—", "n/a"}


class Numbers:
    """A column's cells, as far as they are numbers or ranges."""

    def __init__(self, cells: Sequence[str]) -> None:
        """The cells that do not apply are given as blanks."""
        self._cells = cells
        self._parsed: dict[str, list[Measurement]] = {}
        self.strays: list[str] = []  # cells that are something else
        for cell in dict.fromkeys(cells):
            if cell in BLANKS or cell.casefold() in NOT_MEASURED or cell in NOTHING_TO_MEASURE:
                continue
            measurements = [parse_measurement(choice) for choice in split_choices(cell)]
            if None in measurements:
                self.strays.append(cell)
            else:
                self._parsed[cell] = [each for each in measurements if each]
        self._every = [each for listed in self._parsed.values() for each in listed]
        units = Counter(each.unit for each in self._every if each.unit)
        self.unit = max(units, key=units.__getitem__, default="")
        self._has_several_units = len(units) > 1

    @property
    def is_mostly_numeric(self) -> bool:
        counts = Counter(self._cells)
        numeric, others = (
            sum(counts[cell] for cell in kind) for kind in (self._parsed, self.strays)
        )
        is_one_scale = all(convert(each, self.unit) for each in self._every)
        return is_one_scale and numeric > 0 and numeric >= MIN_SHARE_OF_NUMBERS * (numeric + others)

    @property
    def suggests_measurement(self) -> bool:
        """It has a fraction, a range or many values."""
        spans = {each.span for each in self._every}
        return len(spans) > MAX_NUMERIC_STATES or any(
            low != high or low.number != low.number.to_integral_value() for low, high in spans
        )

    def find_odd_cell(self) -> str | None:
        """One that keeps a column of ranges, which may overlap, from being a measurement."""
        spans = {each.span for each in self._every}
        ends = {end for low, high in spans if low != high for end in (low, high)}
        if len(self._parsed) < 2 or not ends:
            return None
        do_meet = self.has_overlap or any(low == high and low in ends for low, high in spans)
        foreign = (
            cell
            for cell, listed in self._parsed.items()
            if not all(convert(each, self.unit) for each in listed)
        )
        return next(chain(self.strays if do_meet else (), foreign), None)

    @property
    def has_overlap(self) -> bool:
        return have_overlap(filter(None, (convert(each, self.unit) for each in self._every)))

    def encode(self, make_error: Callable[[int, str], Exception]) -> list[list[str]]:
        """The cells as a table keeps them. Several ranges become the one that covers them."""
        self._check(make_error)
        encoded = {cell: [NOT_APPLICABLE] for cell in NOTHING_TO_MEASURE}
        for cell, measurements in self._parsed.items():
            spans = [convert(each, self.unit) for each in measurements]
            if None in spans:
                cause = f"{quote(cell)} cannot be converted to {self.unit}, the unit of the others"
                raise make_error(self._cells.index(cell), cause)
            encoded[cell] = [encode_span(cover(filter(None, spans)))]
        return [encoded.get(cell, []) for cell in self._cells]

    def _check(self, make_error: Callable[[int, str], Exception]) -> None:
        for cell in self.strays:
            cause = (
                f"{quote(cell)} is not a number or a range, as the rest of this measurement is. "
                "Mend it, write ? if it is unknown, or name it in inapplicable="
            )
            raise make_error(self._cells.index(cell), cause)
        commas = [cell for cell in self._parsed if "," in cell]
        if commas and all(map(THOUSANDS_OR_DECIMALS.search, commas)):
            cause = f"{quote(commas[0])} may be thousands or decimals: write it without a comma"
            raise make_error(self._cells.index(commas[0]), cause)
        for cell, measurements in self._parsed.items() if self._has_several_units else ():
            if not any(each.unit for each in measurements):
                cause = f"{quote(cell)} has no unit, and the other cells have several"
                raise make_error(self._cells.index(cell), cause)
