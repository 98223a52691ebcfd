"""What the cells of a column of states mean, as taxonomists and engineers write them.

Where a cell can be read as several states or as one, it fits them all: that may lengthen a key,
but it never leads a specimen astray.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from itertools import chain

from fewest.games.table.rows import CodedCell
from fewest.util.numbers import STATE, parse_number

UNKNOWN = "?"
BLANKS = ("", UNKNOWN)
UNKNOWN_MARKS = (
    "?",
    "NA",
    "NaN",
    "<NA>",
    "#N/A",
    "NULL",
    "n.d.",
    "unknown",
    "not known",
    "not recorded",
    "don't know",
)
INAPPLICABLE_MARKS = ("n/a", "n.a.", "not applicable", "inapplicable")
EVERY_STATE = {"any", "both", "either", "variable", "varies"}  # beside two states or more
DASHES = ("-", "--", "–", "—")
YES, NO = "yes", "no"
TICKS = {"x", "✓", "✔", "☑", "✗", "✘", "×", "+", "*", "•", "●"}
AFFIRMATIVES = {"1", "y", "yes", "true", "present"}
NEGATIVES = {"0", "n", "no", "false", "absent"}

THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
ZERO_DECIMALS = re.compile(r"[.,]0{1,2}$")
GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)  # as AA, Aa or AaBb
# A slash inside one of these is not a choice: fractions and dates, abbreviations, units, addresses.
NOT_A_CHOICE = re.compile(
    r"\d ?/ ?\d[\d/]*|\d+/[a-z]{3}/\d+|\b(n/a|w/o|and/or)\b|\bw/ |\+/-(?= ?\d)|\S+://\S+"
    r"|\d ?[a-zµ]{1,4}/[a-z]{1,4}[23²³]?\b",
    re.IGNORECASE,
)
HIDDEN_SLASH = "\0"
SLASHED = re.compile(r"(\d\d?)/(\d\d?)")
USUAL_DENOMINATORS = (2, 3, 4, 8, 16, 32, 64)

BRACKETED = re.compile(r"\(([^()]+)\)|\{(.+)\}|\[(.+)\]")
HEDGE = re.compile(
    r"\b(usually|mostly|often|sometimes|occasionally|rarely|seldom|maybe|probably|possibly)\b|\?",
    re.IGNORECASE,
)
EITHER = re.compile(r"[,;]|\s(?:or|and/or|to)\s(?!(?:more|less|fewer|so)$)|\s\(|\)$", re.IGNORECASE)
BOTH = re.compile(r"[&+]|(?<=\d)/|\sand\s", re.IGNORECASE)
THROUGH = re.compile(r" ?[-–—] ?| (?:to|till|until|through|bis|à|a) ", re.IGNORECASE)
MAX_WORDS_IN_PART = 2  # a longer one belongs to a phrase, which describes a single state
MAX_SAMPLED = 200  # different cells, that show what kind of column it is
MAX_LISTED_WORDS = 12
DEGREES = {
    word: rank
    for rank, words in enumerate(
        (
            "none absent",
            "tiny minute",
            "little slight low small short weak narrow few",
            "medium moderate intermediate",
            "very high large big long tall strong wide broad many",
            "huge",
        )
    )
    for word in words.split()
}
ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
MONTH_NUMBERS = tuple(map(str, range(1, 13)))
# A span of these may run past the last, and on from the first.
CYCLES = [
    tuple(names.split())
    for names in (
        "January February March April May June July August September October November December",
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "spring summer autumn winter",
        "spring summer fall winter",
        "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    )
] + [ROMAN]
BRACKETS_AS_DASHES = str.maketrans("[]()", "----")
WITHIN_A_MONTH = re.compile(
    r"\b((early|mid|late)[- ]|\d\d?(st|nd|rd|th|\.)? (?=[^\W\d]{3}))", re.IGNORECASE
)
ALL_YEAR = re.compile(r"all( the)? year( round)?|year[- ]round|throughout the year", re.IGNORECASE)


class Marks:
    """Texts that stand for no state. NA is not Na, but case does not matter otherwise."""

    def __init__(self, marks: Iterable[str]) -> None:
        self._exact = set(marks)
        self._folded = {mark.casefold() for mark in self._exact if not mark.isupper()}

    def __contains__(self, text: str) -> bool:
        return text in self._exact or text.casefold() in self._folded


class Speller:
    """Gives each state the first spelling that its column used: Yes and yes, 1 and 1.0, are one."""

    def __init__(self) -> None:
        self._spellings: dict[str | Decimal, str] = {}

    def spell(self, state: str) -> str:
        number = parse_state_number(state)
        if number is not None:
            return self._spellings.setdefault(number, ZERO_DECIMALS.sub("", state) or "0")
        folded = unicodedata.normalize("NFKC", state).casefold().rstrip(".")
        return self._spellings.setdefault(folded, str(state))


def parse_state_number(state: str) -> Decimal | None:
    """None for a state that is text. So is 1,000, which could be either of two numbers."""
    text = state.replace("−", "-")
    return None if THOUSANDS_OR_DECIMALS.fullmatch(text) else parse_number(text, STATE)


def split_choices(cell: str) -> list[str]:
    """`a/b` and `a | b` are two states."""
    if isinstance(cell, CodedCell):
        return list(cell.states)
    if not ("/" in cell or "|" in cell):
        return [cell]
    masked = NOT_A_CHOICE.sub(lambda kept: kept[0].replace("/", HIDDEN_SLASH), cell)
    choices = (choice.replace(HIDDEN_SLASH, "/").strip() for choice in re.split(r"[/|]", masked))
    return [choice for choice in choices if choice] or [cell]


def split_cells(cells: Collection[str]) -> dict[str, list[str]]:
    """What each of a column's cells lists. That may depend on what the other cells hold."""
    choices = {cell: split_choices(cell) for cell in dict.fromkeys(cells)}
    splitter = Splitter([each for listed in choices.values() for each in listed])
    parts = {each: splitter.split(each) for listed in choices.values() for each in listed}
    for listed in choices.values():
        for each in listed:
            if set(parts[each]) <= set(listed):  # "medium | medium-large | large" is three states
                parts[each] = [each]
    return {
        cell: listed if isinstance(cell, CodedCell) else [*chain(*map(parts.__getitem__, listed))]
        for cell, listed in choices.items()
    }


class Splitter:
    """Finds the states in such texts as (0 1), {01}, 0&1, "red, rarely white" and "white pink"."""

    def __init__(self, texts: Sequence[str]) -> None:
        """The texts are all those of the column."""
        self._texts = [text for text in dict.fromkeys(texts) if text not in BLANKS]
        parts = {text: _split_at(EITHER, _unwrap(text)) for text in self._texts}
        self._mentions = Counter(part.casefold() for each in parts.values() for part in set(each))
        self._plain = {
            text.casefold()
            for text in self._texts
            if parts[text] == [text] and not BOTH.search(text)
        }
        self._has_codes = bool(self._plain) and all(len(state) == 1 for state in self._plain)
        self._slash_is_choice = _is_slash_a_choice(self._texts)

    def split(self, text: str) -> list[str]:
        if text in BLANKS or parse_state_number(text) is not None or text.isdigit():
            return [text]
        if text.casefold() in EVERY_STATE and len(self._plain - EVERY_STATE) > 1:
            return [UNKNOWN]
        inner = _unwrap(text)
        either = _split_at(EITHER, inner)
        if either != [inner] and len(either) == 1 and self._are_states(either):
            return [UNKNOWN]  # "usually red" may be any colour
        parts = (
            self._split_span(inner, is_marked=inner != text)
            or self._split_list(inner, either)
            or self._split_joined(inner)
            or self._split_words(inner)
        )
        if not parts and inner != text and inner.isalnum():  # as {01}
            are_codes = self._has_codes and inner.casefold() not in self._plain
            parts = list(inner) if are_codes or self._are_states(list(inner)) else []
        return parts or [text]

    def _are_states(self, parts: Sequence[str]) -> bool:
        """A code need not stand alone anywhere."""
        return all(
            part.casefold() in self._plain or (self._has_codes and len(part) == 1) for part in parts
        )

    def _split_span(self, text: str, *, is_marked: bool) -> list[str]:
        """Small to large takes in medium. But blue-green is a colour of its own."""
        ends = THROUGH.split(text)
        if len(ends) != 2 or any(map(str.isdigit, text)):
            return []
        ranks = [DEGREES[end.casefold()] for end in ends if end.casefold() in DEGREES]
        if len(ranks) < 2:
            return ends if is_marked and self._are_states(ends) else []
        between = [
            each
            for each in self._texts
            if min(ranks) < DEGREES.get(each.casefold(), -1) < max(ranks)
        ]
        is_known = any(self._mentions[end.casefold()] for end in ends)
        return [ends[0], *between, ends[1]] if between or is_known else []

    def _split_list(self, text: str, parts: list[str]) -> list[str]:
        """A comma or a bracket may also qualify a state, as in "round, toothed"."""
        if len(parts) < 2 or self._are_states(parts):
            return parts if len(parts) > 1 else []
        if any(len(part.split()) > MAX_WORDS_IN_PART for part in parts):
            return []
        if HEDGE.search(text) or re.search(r" (or|to) ", text):
            is_list = any(self._mentions[part.casefold()] > 1 for part in parts)
        else:
            is_list = "(" not in text and any(part.casefold() in self._plain for part in parts)
        return parts if is_list else []

    def _split_joined(self, text: str) -> list[str]:
        parts = [part.strip() for part in BOTH.split(text)]
        if SLASHED.fullmatch(text):
            return parts if self._slash_is_choice else []
        return parts if len(parts) > 1 and all(parts) and self._are_states(parts) else []

    def _split_words(self, text: str) -> list[str]:
        """Into two or more states, each of one word or several."""
        words = text.split()
        if not 1 < len(words) <= MAX_LISTED_WORDS:
            return []
        splits: dict[int, list[str]] = {0: []}  # by the number of words that they cover
        for end in range(1, len(words) + 1):
            for start in list(splits):
                state = " ".join(words[start:end])
                if state != text and self._are_states([state]):
                    splits.setdefault(end, [*splits[start], state])
        return splits.get(len(words), [])


def _unwrap(text: str) -> str:
    found = BRACKETED.fullmatch(text)
    return (found[1] or found[2] or found[3]).strip() if found else text


def _split_at(joint: re.Pattern[str], text: str) -> list[str]:
    """Without words such as "rarely"."""
    parts = (HEDGE.sub("", part).strip() for part in joint.split(text))
    return [part for part in parts if part] or [text]


def _is_slash_a_choice(texts: Sequence[str]) -> bool:
    """Beside 1 and 2, 1/2 is either of them, unless the column has a 3/4, a 1 1/2 or a 0.3 too."""
    pairs = [(int(found[1]), int(found[2])) for found in map(SLASHED.fullmatch, texts) if found]
    others = [text for text in texts if text[0].isnumeric() and not SLASHED.fullmatch(text)]
    could_be_fractions = all(
        0 < top < bottom and bottom in USUAL_DENOMINATORS and math.gcd(top, bottom) == 1
        for top, bottom in pairs
    )
    if not could_be_fractions:
        return bool(others) or any(top == 0 for top, _ in pairs)
    largest = max(map(int, re.findall(r"\d{1,9}", " ".join(others))), default=0)
    has_parts = any(re.search(r"\d[./]\d|[¼-¾⅐-⅞]", text) for text in others)
    return not has_parts and all(bottom <= largest + 1 for _, bottom in pairs)


def find_cycle(cells: Collection[str], may_be_numbers: bool) -> tuple[str, ...] | None:
    """The months, seasons or weekdays, if most of the cells name those, and some cell has a span of them."""
    written = [cell for cell in dict.fromkeys(cells) if cell not in BLANKS][:MAX_SAMPLED]
    if not (may_be_numbers or any(map(str.isalpha, "".join(written)))):
        return None
    for cycle in [*CYCLES, MONTH_NUMBERS] if may_be_numbers else CYCLES:
        named = [cell for cell in written if read_cycle(cell, cycle)]
        has_span = any(THROUGH.search(cell) or ALL_YEAR.fullmatch(cell) for cell in named)
        is_sure = cycle is not MONTH_NUMBERS or len(named) == len(written)
        if has_span and is_sure and 2 * len(named) > len(written):
            return cycle
    return None


def read_cycle(cell: str, cycle: Sequence[str]) -> list[str]:
    """Those that such a cell as "Nov-Feb", "(Apr-)May-Jul" or "Mar, Sep" takes in, or none."""
    if ALL_YEAR.fullmatch(cell):
        return list(cycle)
    states: list[str] = []
    for span in re.split(r"[,;/|&]| (?:and|or) ", cell):
        words = THROUGH.split(WITHIN_A_MONTH.sub("", span).translate(BRACKETS_AS_DASHES))
        places = [_find_place(word.strip(" ."), cycle) for word in words if word.strip()]
        known = [place for place in places if place is not None]
        if not known or known != places:
            return []
        length = (known[-1] - known[0]) % len(cycle) + 1
        states += [cycle[(known[0] + step) % len(cycle)] for step in range(length)]
    return list(dict.fromkeys(states))


def _find_place(word: str, cycle: Sequence[str]) -> int | None:
    """A name may be cut to three letters."""
    word = word.casefold().lstrip("0")
    names = [name.casefold() for name in cycle]
    if word in names:
        return names.index(word)
    places = [at for at, name in enumerate(names) if len(word) >= 3 and name.startswith(word)]
    return places[0] if len(places) == 1 else None


def is_tick_column(cells: Collection[str], table_has_negatives: bool) -> bool:
    """One mark, and empty cells. Where a table writes "no" out, a blank beside "yes" is unknown."""
    written = {cell.casefold() for cell in cells if cell not in BLANKS}
    if len(written) != 1 or "" not in cells:
        return False
    return written <= TICKS or (written <= AFFIRMATIVES and not table_has_negatives)


def choose_speller(states: Collection[str]) -> Callable[[str], str]:
    """Case does not matter, except that AA, Aa and aa are three genotypes."""
    are_genotypes = all(map(GENOTYPE.fullmatch, states)) and any(
        not state.isupper() and not state.islower() for state in states
    )
    return str if are_genotypes else Speller().spell


def find_merged_codes(states: Collection[str]) -> list[str]:
    """Short codes that differ only in case, and may be meant to differ."""
    words = {*TICKS, *AFFIRMATIVES, *NEGATIVES, "t", "f", "m", "ok"}
    by_fold: dict[str, list[str]] = {}
    for state in states:
        if len(state) <= 2 and state.casefold() not in words:
            by_fold.setdefault(state.casefold(), []).append(state)
    return next((spellings for spellings in by_fold.values() if len(spellings) > 1), [])
