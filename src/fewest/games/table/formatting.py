"""Plain text for what formatting shows: a spreadsheet's number formats, and superscripts.

A number keeps the rounding, scale and unit that it is shown with. It loses whatever a reader of
text could mistake: thousands separators, a decimal comma, a fraction's slash, brackets for a minus.
A currency sign comes first and a unit last, and a whole date is written as 1999-03-04.
"""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

GENERAL = ".15g"  # all the digits that a spreadsheet keeps
ROUNDING = Context(prec=600, rounding=ROUND_HALF_UP)

# The pieces of a number format (ECMA-376, numFmt).
TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]|general|am/pm|e[+-]|([ymdhs])\1*|.', re.I | re.S)
CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]+(?:\.[0-9]*)?)\]")
COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "<>": operator.ne},
}
ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)
DIGIT = re.compile(r"[0#?]")
FRACTION = re.compile(r"(?:[0#?,]+ +)?[0#?]+ */ *(?:([1-9][0-9]*)|([0#?]+))")
SCALING = re.compile(r"(?<=[0#?.]),+(?![0#?,])")  # each comma divides by 1,000
MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
DAY_ZERO = datetime(1899, 12, 31)

SHOWN_FRACTION = re.compile(r"(?:([0-9]{1,18}) +)?([0-9]{1,18}) */ *([1-9][0-9]{0,18})")
SHOWN_NUMBER = re.compile(r"(?:(?<!\w)[.,])?[0-9](?:[0-9.,'’\s]*[0-9])?")
SHOWN_MINUS = re.compile(r"^(\D*?)[-−]|[-−]$")
BRACKETED_NUMBER = re.compile(r"\(([^()\d]*\d[^()]*)\)")
LEADING_UNIT = re.compile(r"^([^\W\d_]{1,3}) (-?[0-9]+\.[0-9]+)$")  # as in pH 5.5, but not No 7
TRAILING_CURRENCY = re.compile(r"^(-?[0-9.]+) ?([$€£¥])$")
SHOWN_POWER = re.compile(r"[0-9]+(?:\.[0-9]+)?E[+-][0-9]{1,3}")

SUPERSCRIPTS = str.maketrans("0123456789+-−–=()no", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ°")
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


class _Section(NamedTuple):
    """The part of a number format that is for some values, such as the negative ones."""

    shape: str  # a sign for each token: G for the value as it is, and x for words
    texts: tuple[str, ...]  # what each token shows, or its code
    condition: tuple[str, float] | None


def make_superscript(text: str) -> str:
    """So that an exponent does not join its base: 10², or 10^k."""
    if text.strip() in ORDINAL_ENDINGS or not any(map(str.isalnum, text)):
        return text
    if all(ord(sign) in SUPERSCRIPTS for sign in text.strip()):
        return text.translate(SUPERSCRIPTS)
    return f"^{text}"


def format_value(value: object, code: str) -> str:
    """What a cell with this number format shows, as 30 cm for 30 with `0" cm"`."""
    sections = _parse_format(code)
    if isinstance(value, date | time | timedelta):
        return _format_moment(value, sections[0])
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _finish_number(_format_number(value, _choose_section(sections, value)), value)
    if isinstance(value, str) and value and "@" in sections[-1].texts:
        shape, texts, _ = sections[-1]
        return "".join(value if sign == "G" else t for sign, t in zip(shape, texts, strict=True))
    return str(value)


def clarify_number(shown: str, value: float) -> str:
    """The same, for a file that stores the shown text, in its author's notation."""
    fraction, number = SHOWN_FRACTION.search(shown), SHOWN_NUMBER.search(shown)
    if fraction:
        amount = int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3])
        shown = shown.replace(fraction[0], format(amount, GENERAL), 1)
    elif number:
        size = abs(value) * (100 if "%" in shown else 1)
        shown = shown.replace(number[0], _drop_separators(number[0], size), 1)
        shown = SHOWN_POWER.sub(lambda found: f"{Decimal(found[0]):f}", shown, count=1)
    return _finish_number(shown, value)


def _drop_separators(text: str, size: float) -> str:
    """Only the stored value can tell what 1,250 means."""
    marks = re.findall("[.,]", text)
    *groups, last = (re.sub(r"\D", "", each) for each in re.split("[.,]", text))
    whole = "".join(groups)
    is_thousands = len(last) == 3 and whole.strip("0") and size > float(whole) + 1
    if not marks or marks.count(marks[-1]) > 1 or (len(marks) == 1 and is_thousands):
        return whole + last
    return f"{whole or 0}.{last}"


def _finish_number(shown: str, value: float) -> str:
    """A number that is hidden, or shown as a dash, is still that number."""
    shown = shown.strip()
    if not shown.strip("-–—− $€£¥"):
        return format(value, GENERAL)
    if value <= 0 and any(map(str.isdecimal, shown)):
        shown = BRACKETED_NUMBER.sub(r"\1", SHOWN_MINUS.sub(r"\1", shown)).strip()
        shown = re.sub(r"(?=[0.]*[1-9])", "-", shown, count=1)
    return TRAILING_CURRENCY.sub(r"\2\1", LEADING_UNIT.sub(r"\2 \1", shown))


@lru_cache(maxsize=1000)
def _parse_format(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in TOKEN.finditer(code[:255] or "General"):
        if token[0] == ";":
            groups.append([])
        else:
            groups[-1].append(token[0])
    sections = []
    for tokens in groups:
        pairs = list(map(_read_token, tokens))
        tests = ((each[1], float(each[2])) for each in map(CONDITION.fullmatch, tokens) if each)
        shape, texts = "".join(sign for sign, _ in pairs), tuple(text for _, text in pairs)
        sections.append(_Section(shape, texts, next(tests, None)))
    return sections


def _read_token(token: str) -> tuple[str, str]:
    """Its sign in a section's shape, and its text."""
    folded = token.lower()
    if folded in ("general", "@"):
        return "G", token
    if folded in ("e+", "e-"):
        return "E", ""
    if folded == "e":  # the year of an era
        return "y", "yyyy"
    if folded[0] in "ymdhs" or folded == "am/pm" or ELAPSED.fullmatch(token):
        return folded.lstrip("[")[0], token
    if len(token) == 1:
        return (token if token in "0123456789#?.,/% " else "x"), token
    if token.startswith("[$"):  # a currency and a locale
        return "x", token[2:-1].partition("-")[0]
    text = {'"': token[1:-1], "\\": token[1:], "_": " "}.get(token[0], "")
    return (" " if text.isspace() else "x"), text


def _choose_section(sections: list[_Section], value: float) -> _Section:
    sections = [each for each in sections[:3] if "@" not in each.texts] or _parse_format("General")
    usual = [(">=" if len(sections) < 3 else ">", 0), ("<", 0)]
    for section, default in zip(sections, usual, strict=False):
        if section is sections[-1] and not section.condition:
            break
        sign, bound = section.condition or default
        if COMPARISONS[sign](value, bound):
            return section
    return _parse_format("General")[0] if sections[-1].condition else sections[-1]


def _format_number(value: float, section: _Section) -> str:
    """Without its sign."""
    shape, texts = section.shape, list(section.texts)
    power = 2 * shape.count("%") - 3 * len("".join(SCALING.findall(shape)))
    number = Decimal(format(abs(value), GENERAL)).scaleb(power)
    fraction, scientific = FRACTION.search(shape), re.search(r"([0#?,.]+)E0*", shape)
    if "G" in shape:
        texts[shape.index("G")] = f"{number:f}"
    elif fraction:
        if fraction[1]:
            amount = Fraction(int(number * int(fraction[1]) + Decimal("0.5")), int(fraction[1]))
        else:
            amount = Fraction(number).limit_denominator(10 ** len(fraction[2]) - 1)
        texts[slice(*fraction.span())] = [format(float(amount), GENERAL)]
    elif scientific:
        digits = Context(len(DIGIT.findall(scientific[1])) or 1, ROUND_HALF_UP)
        texts[slice(*scientific.span())] = [f"{digits.plus(number):f}"]
    elif DIGIT.search(shape):
        _fill_digits(number, shape, texts)
    return "".join(texts)


def _fill_digits(number: Decimal, shape: str, texts: list[str]) -> None:
    """From the right, since words may stand among the digits, as in 00-00."""
    before, point, after = shape.partition(".")
    rounded = ROUNDING.quantize(number, Decimal(10) ** -len(DIGIT.findall(after)))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.zfill(before.count("0"))
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    for found in re.finditer(r"[0#?]|(?<=[0#?.]),+", shape):
        texts[slice(*found.span())] = [""] * len(found[0])
    places = [found.start() for found in DIGIT.finditer(before)]
    for at in reversed(places[1:]):
        whole, texts[at] = whole[:-1], whole[-1:]
    if point:
        texts[len(before)] = f".{decimals}" if decimals else ""
    first = places[0] if places else len(before)
    texts[first] = whole + texts[first]


def _format_moment(value: date | time | timedelta, section: _Section) -> str:
    if isinstance(value, timedelta):
        moment = DAY_ZERO + abs(value)
    elif isinstance(value, time):
        moment = datetime.combine(DAY_ZERO, value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    shape = re.sub(r"(?<=h)([^ymdhs]*)m", r"\1n", section.shape)  # n for minutes
    shape = re.sub(r"m(?=[^ymdhs]*s)", "n", shape)
    if set("ymd") <= set(shape) or set(shape).isdisjoint("ymdhns"):
        has_time = "h" in shape or ("y" not in shape and moment.time() != time())
        return moment.isoformat(" ", "seconds") if has_time else moment.date().isoformat()
    thousandths = iter(f"{moment.microsecond:06}")
    return "".join(
        next(thousandths, "0") if sign == "0" else _format_field(moment, sign, text, "a" in shape)
        for sign, text in zip(shape, section.texts, strict=True)
    )


def _format_field(moment: datetime, sign: str, code: str, has_half_days: bool) -> str:
    if ELAPSED.fullmatch(code) and sign != "x":
        unit = timedelta(seconds={"h": 3600, "s": 1}.get(sign, 60))
        return str((moment - DAY_ZERO) // unit).zfill(len(code) - 2)
    if sign in "md" and len(code) > 2:
        month, day = MONTHS.split()[moment.month - 1], WEEKDAYS.split()[moment.weekday()]
        return (month if sign == "m" else day)[: {3: 3, 5: 1}.get(len(code))]
    if sign == "a":
        return "AM" if moment.hour < 12 else "PM"
    if sign == "y":
        return str(moment.year)[0 if len(code) > 2 else -2 :]
    hour = (moment.hour % 12 or 12) if has_half_days else moment.hour
    fields = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}
    return str(fields[sign]).zfill(len(code)) if sign in fields else code
