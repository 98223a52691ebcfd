"""The grammar of a measurement, and the span of numbers that it stands for.

    measurement = range | bound | spread | interval | typical
    range       = [( extreme -)] quantity [- quantity] [(- extreme )] [unit]     (5-)15-30(-40) cm
    bound       = sign quantity | quantity sign                                  <3 m, 10 or more
    spread      = quantity ± quantity                                            5 V ± 10%
    interval    = ( number , number ] | [ number , number )                      (0,5]
    typical     = quantity ( range )                                             5 (3-8)
    quantity    = number [unit]
    number      = 12 | -0.5 | 1,250.5 | 1.250,5 | 2e-3 | 3/4 | 1 1/2 | 1½

Brackets around the whole, and words such as "about" and "long", change nothing.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from functools import lru_cache
from typing import NamedTuple

INFINITE = Decimal("Infinity")
MAX_LENGTH = 200  # of a cell
POINT, COMMA = ".", ","  # the decimal marks
ROUNDING = Context(prec=12)  # for thirds, and for centimetres in inches

PLAIN_SIGNS = str.maketrans(
    {**dict.fromkeys("−–—‒‐‑～", "-"), "μ": "µ", "º": "°", "″": '"', "”": '"', "′": "'", "’": "'"}
)
VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")
FEET_AND_INCHES = re.compile(r"""(?<![\d.,])(\d{1,3}) ?(?:'|ft) ?(\d\d?(?:\.\d\d?)?) ?(?:"|in\b)""")
FILLER = re.compile(
    r"(?:^|(?<=[-( ]))(?:about|around|approx(?:imately|\.)?|circa|ca?\.|ca\b|≈) ?"
    r"|^(?:~|±|pH ?|from |usually |mostly |typically )"
    r"| (?:long|wide|tall|high|deep|thick|across|(?:in )?diam(?:eter|\.)?|a\.?s\.?l\.?)$|[*†]+$",
    re.IGNORECASE,
)
INTERVAL = re.compile(r"([(\[])([^][();]+?) ?(?:;|,(?!.*;)) ?([^][();]+)([)\]]) ?(\D*)")
TYPICAL = re.compile(r"([^][()]+?) ?[(\[]([^][()]+)[)\]] ?(\D*)")
BETWEEN = re.compile(r"between (.+) and ", re.IGNORECASE)
ENCLOSED = re.compile(r"[\[{(]([^][{}()]+)[\]})] ?([^\d(]*)")  # as [10-40] or (10-40) mm

PLAIN_NUMBER = re.compile(r"\d{1,30}(\.\d{1,30})?")
FRACTION = r"(?:[1-9]\d{0,5}[ -])?\d\d?/(?:[2348]|16|32|64)(?!\d)"
GROUPED = r"[1-9]\d{0,2}(?:[., ']\d{3}){1,6}(?!\d)"
DECIMAL = rf"(?:(?:{GROUPED}|\d{{1,30}})(?:[.,]\d{{1,30}})?|\.\d{{1,30}})(?:[eE][+-]?\d{{1,2}})?"
NUMBER = rf"[+-]?(?:{FRACTION}|{DECIMAL})"
WORD = r"(?!(?:to|or|and|bis|tot|à)\b)[^\W\d_]{1,12}"
UNIT = rf"""(?:{WORD}(?:\^?[23²³](?!\d))?(?:/{WORD}[23²³]?)?\.?|[%$€£¥]|° ?[CF]?|‰|"|')"""
TO = r" ?(?:-|--(?= )|to|bis|tot|à|a(?= )|÷|\.\.\.?|…|~) ?"


def _quantity(name: str) -> str:
    """Its unit is left to a later group where that can take it."""
    return rf"[$€£¥]?(?P<{name}>{NUMBER})(?: ?(?P<{name}_unit>{UNIT}))??"


LAST_UNIT = rf"(?:[ -]?(?P<unit>{UNIT}))?"  # as in 3-5-lobed
RANGE = re.compile(
    rf"(?:[(\[] ?{_quantity('least')} ?-? ?[)\]] ?-? ?)?"
    rf"{_quantity('low')}(?:{TO}{_quantity('high')})?"
    rf"(?: ?-? ?[(\[] ?(?:-|to|up to|rarely(?: to)?)? ?{_quantity('most')} ?[)\]])?"
    rf"(?P<open>\+| or more)?{LAST_UNIT}(?P<open_last> ?\+| or more)?"
)
SPREAD = re.compile(rf"{_quantity('mean')} ?(?:±|\+/?-) ?(?P<spread>{NUMBER}){LAST_UNIT}")
# Whether each sign bounds the number from above, and on which side of it the range ends.
BOUNDS = {
    **dict.fromkeys(("<=", "≤", "=<", "up to", "to", "at most", "max", "max."), (True, 0)),
    **dict.fromkeys(("or less", "or fewer", "or under", "and under", "and below"), (True, 0)),
    **dict.fromkeys(("<", "under", "below", "less than", "fewer than"), (True, -1)),
    **dict.fromkeys((">=", "≥", "=>", "at least", "min", "min."), (False, 0)),
    **dict.fromkeys(("or over", "and over", "and above", "and up"), (False, 0)),
    **dict.fromkeys((">", "over", "above", "more than", "greater than"), (False, 1)),
}
SIGN_FIRST = "|".join(re.escape(sign) for sign in BOUNDS if not sign.startswith(("or ", "and ")))
SIGN_LAST = "|".join(sign for sign in BOUNDS if sign.startswith(("or ", "and ")))
BOUND_FIRST = re.compile(rf"(?P<sign>(?i:{SIGN_FIRST})) ?(?P<rest>.+)")
BOUND_LAST = re.compile(rf"(?P<rest>.+) (?P<sign>(?i:{SIGN_LAST}|(?<=\D )max\.?))")
SAVED = re.compile(r"([<>]?)(-?\d{1,140}(?:\.\d{1,140})?)?")

PREFIXES = {"p": -12, "n": -9, "µ": -6, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9}
PREFIXED = ("m", "g", "s", "l", "V", "A", "W", "Ω", "Hz", "Pa", "N", "J", "bar", "F", "H")
SYNONYMS = {
    **{'"': "in", "inch": "in", "inches": "in", "'": "ft", "foot": "ft", "feet": "ft"},
    **{"metre": "m", "meter": "m", "gram": "g", "L": "l", "mL": "ml", "ohm": "Ω", "kohm": "kΩ"},
    **{"sec": "s", "second": "s", "minute": "min", "hr": "h", "hrs": "h", "hour": "h"},
    **{"d": "day", "lbs": "lb", "yr": "year", "yrs": "year", "C": "°C"},
}
OTHER_SIZES = {
    "m": {"cm": "1e-2", "dm": "1e-1", "in": "0.0254", "ft": "0.3048", "yd": "0.9144"},
    "g": {"oz": "28.349523125", "lb": "453.59237", "t": "1e6"},
    "s": {"min": "60", "h": "3600", "day": "86400", "week": "604800"},
    "month": {"month": "1", "year": "12"},
}
# For each unit that can be converted: its base unit, and how many of those it is.
SIZES = {
    prefix + base: (base, Decimal(1).scaleb(power))
    for prefix, power in PREFIXES.items()
    for base in PREFIXED
} | {
    unit: (base, Decimal(size))
    for base, sizes in OTHER_SIZES.items()
    for unit, size in sizes.items()
}
PLURAL = re.compile(r"(?<=\w{3})s$")  # as in days, but not in ms


class End(NamedTuple):
    number: Decimal
    side: int = 0  # -1 for just under the number, and 1 for just over it


class Span(NamedTuple):
    low: End
    high: End


class Measurement(NamedTuple):
    span: Span
    unit: str


ANYTHING = Span(End(-INFINITE), End(INFINITE))


@lru_cache(maxsize=20_000)  # columns share many cells
def list_readings(cell: str) -> dict[str, Measurement]:
    """By each decimal mark under which the cell is a measurement. They differ for 1,250."""
    if len(cell) > MAX_LENGTH or not any(map(str.isnumeric, cell)):
        return {}
    if PLAIN_NUMBER.fullmatch(cell):  # as most are
        ends = {mark: _read_number(cell, mark) for mark in (POINT, COMMA)}
        return {m: Measurement(Span(End(n), End(n)), "") for m, n in ends.items() if n is not None}
    text = _normalize(cell)
    with_point = _parse(text, POINT)
    with_comma = _parse(text, COMMA) if POINT in text or COMMA in text else with_point
    readings = {POINT: with_point, COMMA: with_comma}
    return {mark: reading for mark, reading in readings.items() if reading}


def parse_measurement(cell: str) -> Measurement | None:
    """With a decimal point, if it can be read so."""
    return next(iter(list_readings(cell).values()), None)


def _normalize(cell: str) -> str:
    text = VULGAR_FRACTION.sub(lambda found: f" {unicodedata.normalize('NFKC', found[0])}", cell)
    text = " ".join(text.translate(PLAIN_SIGNS).replace("⁄", "/").split()).replace("( ", "(")
    text = FEET_AND_INCHES.sub(lambda found: f"{12 * int(found[1]) + Decimal(found[2])} in", text)
    text = re.sub(r" ?(?:-|to) ?(?:many|numerous|∞)$", "+", text)
    text = BETWEEN.sub(r"\1 to ", FILLER.sub("", text))
    enclosed = ENCLOSED.fullmatch(text)
    if enclosed and not _match_interval(text):
        text = f"{enclosed[1].strip().replace(', ', ' to ')} {enclosed[2]}"
    return text.strip()


def _parse(text: str, mark: str) -> Measurement | None:
    bound = BOUND_FIRST.fullmatch(text) or BOUND_LAST.fullmatch(text)
    if not bound:
        forms = (_parse_spread, _parse_range, _parse_interval, _parse_typical)
        return next(filter(None, (parse(text, mark) for parse in forms)), None)
    limit = _parse_range(bound["rest"], mark)  # a range, in "up to 30(-40) cm"
    if limit is None or not limit.span.high.number.is_finite():
        return None
    is_upper, side = BOUNDS[bound["sign"].lower()]
    if is_upper:
        return Measurement(Span(ANYTHING.low, limit.span.high._replace(side=side)), limit.unit)
    return Measurement(Span(limit.span.low._replace(side=side), ANYTHING.high), limit.unit)


def _parse_spread(text: str, mark: str) -> Measurement | None:
    found = SPREAD.fullmatch(text)
    if not found:
        return None
    mean, spread = _read_number(found["mean"], mark), _read_number(found["spread"], mark)
    if mean is None or spread is None or spread < 0:
        return None
    unit = found["mean_unit"] or found["unit"] or ""
    if found["unit"] == "%" and found["mean_unit"] not in (None, "%"):
        spread = abs(mean) * spread / 100
    else:
        spread = _convert_number(spread, found["unit"] or unit, unit)
    if spread is None:
        return None
    return Measurement(Span(End(mean - spread), End(mean + spread)), _tidy_unit(unit))


def _match_interval(text: str) -> re.Match[str] | None:
    """Only with unlike brackets, since (0,5) may be a half."""
    found = INTERVAL.fullmatch(text)
    return found if found and found[1] + found[4] in ("(]", "[)") else None


def _parse_interval(text: str, mark: str) -> Measurement | None:
    """As R and pandas write bins. A round bracket leaves its end out."""
    found = _match_interval(text)
    if not found:
        return None
    ends = []
    sides = (int(found[1] == "("), -int(found[4] == ")"))
    for written, side, open_end in zip((found[2], found[3]), sides, ANYTHING, strict=True):
        if written.lower().lstrip("+-") in ("inf", "∞"):
            ends.append(open_end)
        elif re.fullmatch(NUMBER, written) and (number := _read_number(written, mark)) is not None:
            ends.append(End(number, side))
        else:
            return None
    return Measurement(Span(*ends), _tidy_unit(found[5])) if ends[0] <= ends[1] else None


def _parse_typical(text: str, mark: str) -> Measurement | None:
    """A mean or median, and the range that it lies in. The range is what a specimen must fit."""
    found = TYPICAL.fullmatch(text)
    if not found:
        return None
    middle, whole = (_parse_range(f"{found[at]} {found[3]}".strip(), mark) for at in (1, 2))
    if not middle or not whole:
        return None
    unit = whole.unit or middle.unit
    return Measurement(whole.span, unit) if cover_in([middle, whole], unit) == whole.span else None


def _parse_range(text: str, mark: str) -> Measurement | None:
    """A range reaches to its extremes in brackets, so that a rare specimen is not misnamed."""
    found = RANGE.fullmatch(text)
    if not found:
        return None
    names = [name for name in ("least", "low", "high", "most") if found[name]]
    units = [found[f"{name}_unit"] for name in names]
    unit = next(filter(None, [found["unit"], *reversed(units)]), "")
    numbers = []
    for at, name in enumerate(names):
        number = _read_number(found[name], mark)
        if number is not None:
            number = _convert_number(number, next(filter(None, units[at:]), unit), unit)
        if number is None:
            return None
        numbers.append(number)
    if len(numbers) == 2 and max(numbers) < 0:
        numbers.sort()  # people write -5 to -20
    if numbers != sorted(numbers):
        return None
    high = ANYTHING.high if found["open"] or found["open_last"] else End(numbers[-1])
    return Measurement(Span(End(numbers[0]), high), _tidy_unit(unit))


def _read_number(text: str, mark: str) -> Decimal | None:
    """None if its marks do not fit this decimal mark, or it is no proper fraction."""
    if "/" in text:
        *whole, top, bottom = map(Decimal, re.findall(r"\d+", text))
        if not 0 < top < bottom:
            return None
        number = sum(whole) + ROUNDING.divide(top, bottom)
        return -number if text.startswith("-") else number
    whole_part, _, decimals = text.partition(mark)
    digits = re.sub(r"[., ']", "", whole_part)
    is_grouped_well = digits == whole_part or re.fullmatch(rf"[+-]?{GROUPED}", whole_part)
    if not is_grouped_well or re.search(r"[., ']", decimals):
        return None
    return Decimal(f"{digits}.{decimals}" if decimals else digits)


def _tidy_unit(unit: str) -> str:
    return unit.rstrip(".").replace("° ", "°")


def _name_unit(unit: str) -> str:
    singular = PLURAL.sub("", _tidy_unit(unit))
    return SYNONYMS.get(unit) or SYNONYMS.get(singular, singular)


def is_known_unit(unit: str) -> bool:
    return _name_unit(unit) in SIZES


def _convert_number(number: Decimal, unit: str, wanted: str) -> Decimal | None:
    if unit == wanted or _name_unit(unit) == _name_unit(wanted):
        return number
    if not (is_known_unit(unit) and is_known_unit(wanted)):
        return None
    (base, size), (wanted_base, wanted_size) = SIZES[_name_unit(unit)], SIZES[_name_unit(wanted)]
    return ROUNDING.normalize(number * size / wanted_size) if base == wanted_base else None


def convert(measurement: Measurement, unit: str) -> Span | None:
    """A measurement without a unit is taken to be in this one."""
    ends = []
    for end in measurement.span:
        number = _convert_number(end.number, measurement.unit or unit, unit)
        if number is None:
            return None
        ends.append(End(number, end.side))
    return Span(*ends)


def cover(spans: Iterable[Span]) -> Span:
    lows, highs = zip(*spans, strict=True)
    return Span(min(lows), max(highs))


def cover_in(measurements: Sequence[Measurement], unit: str) -> Span | None:
    """Those of one cell, such as "4 or 5 mm". None if one cannot be converted."""
    own = next((each.unit for each in reversed(measurements) if each.unit), "")
    spans = [convert(each._replace(unit=each.unit or own), unit) for each in measurements]
    return None if None in spans else cover(filter(None, spans))


def have_overlap(spans: Iterable[Span]) -> bool:
    """Whether two different spans share more than an end point."""
    reach = -INFINITE
    for low, high in sorted({(span.low.number, span.high.number) for span in spans}):
        if low < reach:
            return True
        reach = max(reach, high)
    return False


def format_span(span: Span, unit: str) -> str:
    low, high = (f"{end.number:f}" for end in span)
    if not span.low.number.is_finite():
        text = f"{'under' if span.high.side else 'up to'} {high}"
    elif not span.high.number.is_finite():
        text = f"{'over' if span.low.side else 'at least'} {low}"
    else:
        text = low if span.low == span.high else f"{low} to {high}"
    return f"{text} {unit}".rstrip()


def encode_span(span: Span) -> str:
    """As a saved table has it: 12, or two ends as in 10..40, >3.. and ..<3."""
    low, high = (
        ("", ">", "<")[end.side] + f"{end.number:f}" if end.number.is_finite() else ""
        for end in span
    )
    return low if span.low == span.high else f"{low}..{high}"


def decode_span(text: str) -> Span:
    """Raises ValueError for anything that `encode_span` does not write."""
    low, dots, high = text.partition("..")
    ends = []
    for written, open_end in zip((low, high if dots else low), ANYTHING, strict=True):
        found = SAVED.fullmatch(written)
        if not found:
            raise ValueError(f"{text[:60]!r} is not a range")
        side = {"": 0, ">": 1, "<": -1}[found[1]]
        ends.append(End(Decimal(found[2]), side) if found[2] else open_end)
    if ends != sorted(ends):
        raise ValueError(f"{text[:60]!r} is not a range")
    return Span(*ends)
