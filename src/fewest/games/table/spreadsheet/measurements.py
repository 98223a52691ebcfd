"""Cells that hold a number or a range: 12, 10-40, 10–40 cm, (5-)15-30(-40), <3 or 5 ± 2."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

INFINITE = Decimal("Infinity")
MAX_LENGTH = 200  # of a cell
PLAIN_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", "‒": "-", "‐": "-", "‑": "-", "μ": "µ"})

DIGITS = r"(?:\d{1,30}(?:[.,]\d{1,30})?|\.\d{1,30})(?:[eE][+-]?\d{1,2})?"
NUMBER = rf"[+-]?{DIGITS}"
UNIT = r"(?:[^\W\d_]{1,12}[²³]?(?:/[^\W\d_]{1,6})?|%|°[CF]?|‰|\"|')"
TO = r"(?:-|to|\.\.\.?|…|~)"
ABOUT = re.compile(r"^(?:about|approx\.?|ca?\.|ca|~|≈|±) ?", re.IGNORECASE)
RANGE = re.compile(
    rf"(?:\( ?(?P<least>{NUMBER}) ?-? ?\) ?-? ?)?"
    rf"(?P<low>{NUMBER})"
    rf"(?:(?: ?(?P<low_unit>{UNIT}))?? ?{TO} ?(?P<high>{NUMBER}))?"
    rf"(?: ?-? ?\( ?-? ?(?P<most>{NUMBER}) ?\))?"
    rf"(?: ?(?P<unit>{UNIT})\.?)?"
)
SPREAD = re.compile(rf"(?P<mean>{NUMBER}) ?(?:±|\+/?-) ?(?P<spread>{DIGITS}) ?(?P<unit>{UNIT})?")
# Whether each sign bounds the number from above, and on which side of it the range ends.
BOUNDS = {
    **dict.fromkeys(("<=", "≤", "=<", "up to", "to", "at most", "or less", "or fewer"), (True, 0)),
    **dict.fromkeys(("<", "under", "below", "less than", "fewer than"), (True, -1)),
    **dict.fromkeys((">=", "≥", "at least", "or more", "+"), (False, 0)),
    **dict.fromkeys((">", "over", "above", "more than"), (False, 1)),
}
BEFORE = "|".join(sign for sign in BOUNDS if not sign.startswith(("or ", "+")))
BOUND_FIRST = re.compile(rf"(?P<sign>(?i:{BEFORE})) ?(?P<number>{NUMBER}) ?(?P<unit>{UNIT})?")
BOUND_LAST = re.compile(
    rf"(?P<number>{NUMBER}) ?(?P<unit>{UNIT})?? ?(?P<sign>\+|or more|or less|or fewer)"
    rf" ?(?P<last_unit>{UNIT})?"
)
PLURAL = re.compile(r"(?<=\w{3})s$")  # as in days, but not in ms
SAVED = re.compile(r"([<>]?)(-?\d{1,140}(?:\.\d{1,140})?)?")
THOUSANDS_OR_DECIMALS = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?!\d)")

# For each unit that can be converted: its base unit, and its power of ten.
METRIC = {
    **{unit: ("m", power) for unit, power in (("nm", -9), ("µm", -6), ("um", -6), ("mm", -3))},
    **{unit: ("m", power) for unit, power in (("cm", -2), ("dm", -1), ("m", 0), ("km", 3))},
    **{unit: ("g", power) for unit, power in (("µg", -6), ("mg", -3), ("g", 0), ("kg", 3))},
}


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


def parse_measurement(cell: str) -> Measurement | None:
    """A range reaches to its extremes in brackets, so that a rare specimen is not misnamed."""
    if len(cell) > MAX_LENGTH:
        return None
    text = ABOUT.sub("", cell.translate(PLAIN_SIGNS))
    bound = BOUND_FIRST.fullmatch(text) or BOUND_LAST.fullmatch(text)
    if bound:
        is_upper, side = BOUNDS[bound["sign"].lower()]
        end = End(_read(bound["number"]), side)
        span = Span(ANYTHING.low, end) if is_upper else Span(end, ANYTHING.high)
        return Measurement(span, bound["unit"] or bound.groupdict().get("last_unit") or "")
    spread = SPREAD.fullmatch(text)
    if spread:
        mean, either_way = _read(spread["mean"]), _read(spread["spread"])
        span = Span(End(mean - either_way), End(mean + either_way))
        return Measurement(span, spread["unit"] or "")
    found = RANGE.fullmatch(text)
    return _read_range(found) if found else None


def _read_range(found: re.Match[str]) -> Measurement | None:
    unit = found["unit"] or found["low_unit"] or ""
    low_power = find_power(found["low_unit"] or unit, unit)
    if low_power is None:
        return None
    numbers = [_read(found[name]).scaleb(low_power) for name in ("least", "low") if found[name]]
    numbers += [_read(found[name]) for name in ("high", "most") if found[name]]
    if numbers != sorted(numbers):
        return None
    return Measurement(Span(End(numbers[0]), End(numbers[-1])), unit)


def _read(number: str) -> Decimal:
    return Decimal(number.replace(",", "."))


def find_power(unit: str, wanted: str) -> int | None:
    """The power of ten that converts from one unit to the other, or None if there is none."""
    if PLURAL.sub("", unit) == PLURAL.sub("", wanted):
        return 0
    if unit not in METRIC or wanted not in METRIC:
        return None
    (base, power), (wanted_base, wanted_power) = METRIC[unit], METRIC[wanted]
    return power - wanted_power if base == wanted_base else None


def convert(measurement: Measurement, unit: str) -> Span | None:
    """A measurement without a unit is taken to be in this one."""
    power = find_power(measurement.unit or unit, unit)
    if power is None:
        return None
    if power == 0:
        return measurement.span
    return Span(*(End(end.number.scaleb(power), end.side) for end in measurement.span))


def cover(spans: Iterable[Span]) -> Span:
    lows, highs = zip(*spans, strict=True)
    return Span(min(lows), max(highs))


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
