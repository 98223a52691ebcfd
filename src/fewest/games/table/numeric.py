"""Columns of numbers: whether one is a measurement, two that are one range, and one of two sizes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, pairwise

from fewest.games.table import states
from fewest.games.table.measurements import (
    Measurement,
    Span,
    convert,
    have_overlap,
    is_known_unit,
    list_readings,
    parse_measurement,
)
from fewest.games.table.rows import UNIT_AFTER_TITLE, InapplicableCell
from fewest.games.table.states import INAPPLICABLE_MARKS, UNKNOWN, UNKNOWN_MARKS

# What else stands among numbers, where it cannot be a state.
NOT_MEASURED = {"nd", *map(str.casefold, UNKNOWN_MARKS)}
NOTHING_TO_MEASURE = {*states.DASHES, *INAPPLICABLE_MARKS}
NUMBER_WORDS = {"none": "0", "absent": "0", "many": ">10", "numerous": ">10", "∞": ">10"}
MAX_NUMERIC_STATES = 12  # more of them suggest a measurement
MIN_SHARE_OF_NUMBERS = 0.8  # of a column's cells, for the others to be taken as slips
LIKE_A_RANGE = re.compile(
    r"[(\[{]?-?\d[\d.,:/]* ?\w{0,3}? ?(?:[-–—]|to) ?\)?\d[\d.,:/]*(?![\d/:]|-\d)"
)
WORDED_RANGE = re.compile(r"(\D+ )(\d[\d.,]* ?(?:[-–—]|to) ?\d[\d.,]*)(\D*)")
FALLING = re.compile(r"\d+-\d+")  # of those that are no range: a score or a code
THOUSANDS = re.compile(r",000\b|(?<![\d.,])[1-9]\d\d(?![\d.,])")  # signs of numbers that have them
FREE_NUMBER = re.compile(r"(?<![\w/-])\d")  # not that of a code, such as lt-80
NUMBER_LIST = re.compile(r", | or |; ?|(?<=\d)/(?=\d\d?$)")
UNIT_IN_TITLE = re.compile(r"(?:[(\[]|[_ ](?=\w\w))([^\W\d_]+)[)\]]?$")  # Length (cm), mass_kg

LOW_AND_HIGH = {
    **{"min": "max", "minimum": "maximum", "low": "high", "lo": "hi", "lowest": "highest"},
    **{"from": "to", "start": "end", "begin": "end", "first": "last", "lsl": "usl"},
    **{f"lower {word}": f"upper {word}" for word in ("limit", "bound")},
}
SURE_LOWS = ("min", "minimum")
TITLE_WORD = re.compile(r"(?i:(?:lower|upper)[ _](?:limit|bound))|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
BY = re.compile(r"(?<=[^\W_]|[)\]\"'.]) ?(?:[x×X*]|by) ?(?=[(\[<>]?\.?\d|ca?\. )")
DIMENSIONS = ("length", "width", "height")
TRAILING_UNIT = re.compile(r"(?<=[\d)\]]) ?[^\W\d]+\.?$|\"$")


def find_unit_in_title(title: str) -> str:
    found = UNIT_IN_TITLE.search(title)
    return found[1] if found and is_known_unit(found[1]) else ""


def split_numbers(choices: Iterable[str]) -> list[str]:
    """Such lists as "4 or 5 mm" and "2, 4-6"."""
    parts: list[str] = []
    for choice in choices:
        parts += [choice] if parse_measurement(choice) else NUMBER_LIST.split(choice)
    return parts


class Numbers:
    """A column's cells, as far as they are numbers or ranges."""

    def __init__(self, title: str, texts: Sequence[str]) -> None:
        self._counts = Counter(texts)
        written = [text for text in self._counts if not is_word_among_numbers(text)]
        whole = {text for text in written if "/" not in text and list_readings(text)}
        listed = states.split_cells(written) if len(whole) < len(written) else {}
        self.readings: dict[str, list[dict[str, Measurement]]] = {}  # of each choice in a cell
        self.strays: list[str] = []  # cells that are something else
        for text in written:
            choices = [text] if text in whole else split_numbers(listed[text])
            readings = list(map(list_readings, choices))
            if all(readings):
                self.readings[text] = readings
            elif UNKNOWN not in choices:
                self.strays.append(text)
        self._every = [next(iter(each.values())) for each in chain(*self.readings.values())]
        self.units = Counter(each.unit for each in self._every if each.unit)
        self.unit = max(self.units, key=self.units.__getitem__, default="")
        if self.unit and not all(each.unit for each in self._every):
            self.unit = find_unit_in_title(title) or self.unit

    @property
    def is_measurement(self) -> bool:
        """It has ranges, or else nearly all its cells are numbers, with a fraction or many values."""
        if _have_worded_overlap(self.strays):
            return True
        spans = {each.span for each in self._every}
        garbled = [t for t in self.strays if LIKE_A_RANGE.match(t) and not FALLING.fullmatch(t)]
        if garbled or any(low != high for low, high in spans):
            numeric, others = len(self.readings) + len(garbled), len(self.strays) - len(garbled)
            return not self.strays or (numeric >= max(2, others) and not self._are_bins())
        counted = sum(self._counts[text] for text in self.readings)
        others = sum(self._counts[text] for text in self.strays)
        has_fraction = any(low.number != low.number.to_integral_value() for low, _ in spans)
        has_units = len(self.units) > 1 and all(map(is_known_unit, self.units))
        return (
            (has_fraction or has_units or len(spans) > MAX_NUMERIC_STATES)
            and counted >= MIN_SHARE_OF_NUMBERS * (counted + others)
            and None not in self._spans
        )

    @property
    def has_overlap(self) -> bool:
        return have_overlap(filter(None, self._spans))

    @cached_property
    def _spans(self) -> list[Span | None]:
        return [convert(each, self.unit) for each in self._every]

    def _are_bins(self) -> bool:
        """Beside words such as "dwarf", ranges that share no number are states like any other."""
        if None in self._spans or any(map(FREE_NUMBER.search, self.strays)):
            return False
        spans = sorted(set(filter(None, self._spans)))
        return all(one.high < other.low for one, other in pairwise(spans))

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some cell is sure to have."""
        readings = chain(*self.readings.values())
        return {mark for each in readings for mark in each if len(each) == 1}


def _have_worded_overlap(texts: Iterable[str]) -> bool:
    """As "with 3-8 lobes" and "with 5-10 lobes" have. One specimen may fit both such states."""
    spans = defaultdict(list)
    for found in filter(None, map(WORDED_RANGE.fullmatch, texts)):
        if measurement := parse_measurement(found[2]):
            spans[found[1], found[3]].append(measurement.span)
    return any(map(have_overlap, spans.values()))


def is_word_among_numbers(text: str) -> bool:
    folded = text.casefold()
    is_mark = not text or text.endswith(UNKNOWN) or isinstance(text, InapplicableCell)
    return (
        is_mark or folded in NOT_MEASURED or folded in NOTHING_TO_MEASURE or folded in NUMBER_WORDS
    )


def find_pairs(titles: Sequence[str]) -> list[tuple[str, int, int, bool]]:
    """Such titles as "min length" and "max length".

    For each pair: its title without those words, the places of the two, and whether they are sure
    to be a range. "From" and "to" may be towns.
    """
    places, pairs = {}, []
    for at, title in enumerate(titles):
        for word in TITLE_WORD.finditer(title):
            before, after = title[: word.start()], title[word.end() :]
            end = word[0].casefold().replace("_", " ")
            places[end, UNIT_AFTER_TITLE.sub("", f"{before}{after}".casefold()).strip()] = (
                at,
                before + after,
            )
    for (end, rest), (at, stem) in places.items():
        partner, _ = places.get((LOW_AND_HIGH.get(end, ""), rest), (at, ""))
        if partner != at:
            title = re.sub(r"([ _.-])[ _.-]+", r"\1", re.sub(r"\(\)|\[\]", "", stem)).strip(" _.-,")
            is_taken = not title or title.casefold() in map(str.casefold, titles)
            title = f"{titles[at]} to {titles[partner]}" if is_taken else title
            pairs.append((title, at, partner, end in SURE_LOWS))
    return pairs


def join_ends(titles: tuple[str, str], low: str, high: str) -> str:
    """The cell for a range, from columns with these titles. An unknown end leaves it open."""
    units = list(map(find_unit_in_title, titles))
    if all(units) and units[0] != units[1]:
        low, high = (
            f"{t} {unit}" if t[-1:].isdigit() else t
            for t, unit in zip((low, high), units, strict=True)
        )
    for end in (low, high):
        if isinstance(end, InapplicableCell) or (end in NOTHING_TO_MEASURE and low == high):
            return end
    low, high = ("" if is_word_among_numbers(end) else end for end in (low, high))
    if low and high:
        return low if low == high else f"{low} to {high}"
    if low:
        return f"at least {low}"
    return f"up to {high}" if high else UNKNOWN


def split_dimensions(cell: str) -> list[str]:
    """10-40 x 3-5 mm is 10-40 mm and 3-5 mm."""
    parts = [part.strip() for part in BY.split(cell)]
    unit = TRAILING_UNIT.search(parts[-1])
    if not unit:
        return parts
    return [part if TRAILING_UNIT.search(part) else part + unit[0] for part in parts]


def pick_dimension(text: str, place: int) -> str:
    """A lone size is the length."""
    if is_word_among_numbers(text):
        return text
    sizes = split_dimensions(text)
    return sizes[place] if place < len(sizes) else UNKNOWN


def name_dimension(title: str, place: int) -> str:
    return f"{title} ({DIMENSIONS[place]})"
