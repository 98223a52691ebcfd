"""The numbers that stand beside the words of a list: weights, and the lines' own numbers."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from fewest.util.errors import InputError
from fewest.util.wording import quote

MakeError: TypeAlias = Callable[[int, str], InputError]  # from a line's index, and the cause

NUMBER = r"[-+]?\.?\d(?:[\d.,']*\d)?(?:[eE][-+]?\d+)?%?"
GAP = r"""[\s,;"“”|]"""
WORD = r"""[^\s,;"“”|]"""
LINE = re.compile(
    rf"{GAP}*(?:(?P<before>{NUMBER})(?P<dot>[.):])?{GAP}+)?"
    rf"(?!{NUMBER}(?:{GAP}|$))(?P<word>{WORD}+?)"
    rf"(?:(?:(?<=[^\W\d]{{2}})\s*[:=]{GAP}*|{GAP}+)(?P<after>{NUMBER}))?{GAP}*"
)
WEIGHED_NUMBER = re.compile(rf"{GAP}*(?P<word>\d+){GAP}+(?P<after>{NUMBER}){GAP}*")
TWO_COLUMNS = re.compile(r",\s*[\d.]+,\s*\d")  # where commas part the cells, none is a decimal mark
THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
RANK = re.compile(r"\brank\b", re.IGNORECASE)
MAX_HEADINGS = 3  # lines
MAX_LINE = 200  # characters; a longer one holds many words


class Line(NamedTuple):
    at: int
    word: str
    before: str | None
    after: str | None
    is_numbered: bool  # as in "12. apple"


class Columns(NamedTuple):
    """One word a line. `weights` is empty if the numbers only count the lines."""

    indices: list[int]
    words: list[str]
    weights: list[str]
    notes: list[str]  # each is about the file, whose name comes first


def read_columns(
    texts: Sequence[str], make_error: MakeError, *, has_weights: bool
) -> Columns | None:
    """None if no word has a number beside it. With `has_weights`, a word may be a number too."""
    filled = [(index, text) for index, text in enumerate(texts) if text.strip(' \t,;"')]
    lines = [_read_line(index, text, has_weights) for index, text in filled]
    if not any(line and (line.before or line.after) for line in lines):
        _refuse_mixed(filled, make_error)
        return None
    notes: list[str] = []
    has_ranks = False
    while len(notes) < MAX_HEADINGS and _is_heading(filled[0][1], lines[0]):
        notes.append(f"begins with {quote(filled[0][1].strip())}, which is taken as a heading.")
        has_ranks = RANK.search(filled[0][1]) is not None
        filled, lines = filled[1:], lines[1:]
    model = next(line for line in lines if line and (line.before or line.after))
    for (index, text), line in zip(filled, lines, strict=True):
        if not line or (not line.before, not line.after) != (not model.before, not model.after):
            example = quote(texts[model.at].strip())
            raise make_error(
                index, f"{quote(text.strip())} is not a word and a number, like {example}"
            )
    columns = _choose_weights([line for line in lines if line], notes, has_ranks)
    _refuse_thousands(columns, make_error)
    return columns


def _read_line(index: int, text: str, has_weights: bool) -> Line | None:
    if len(text) > MAX_LINE or TWO_COLUMNS.search(text):
        return None
    if match := LINE.fullmatch(text):
        return Line(index, match["word"], match["before"], match["after"], bool(match["dot"]))
    if has_weights and (match := WEIGHED_NUMBER.fullmatch(text)):
        return Line(index, match["word"], None, match["after"], False)
    return None


def _is_heading(text: str, line: Line | None) -> bool:
    if line:
        return line.word.lower() == "sep=" and not (line.before or line.after)  # Excel's
    return not re.search(rf"(^|{GAP}){NUMBER}({GAP}|$)", text)


def _refuse_mixed(filled: Sequence[tuple[int, str]], make_error: MakeError) -> None:
    """Several numbers beside a word, or several such pairs on a line, must not pass for words."""
    for index, text in filled:
        tokens = re.findall(rf"{WORD}+", text.replace("[", " ").replace("]", " "))
        numbers = [token for token in tokens if re.fullmatch(NUMBER, token)]
        words = [token for token in tokens if token.isalpha()]
        if numbers and words and len(numbers) + len(words) == len(tokens):
            raise make_error(
                index,
                f"{quote(text.strip())} mixes words and numbers: "
                "give one word a line, and perhaps its weight after it",
            )


def _choose_weights(lines: Sequence[Line], notes: list[str], has_ranks: bool) -> Columns:
    before, after = [line.before or "" for line in lines], [line.after or "" for line in lines]
    weights = after if after[0] else before
    if before[0] and (after[0] or lines[0].is_numbered or _counts_lines(before)):
        notes.append("has a number before each word, which is taken to count the lines.")
        weights = after if after[0] else []
    elif has_ranks:
        notes.append("has ranks, which are not weights, and are left out.")
        weights = []
    elif len(lines) > 2 and _counts_lines(weights):
        notes.append(
            "has numbers that look like ranks, but as weights the largest is the likeliest."
        )
    return Columns([line.at for line in lines], [line.word for line in lines], weights, notes)


def _refuse_thousands(columns: Columns, make_error: MakeError) -> None:
    """As in 1.400 beside 70."""
    pointed = [weight for weight in columns.weights if "." in weight]
    if pointed and len(pointed) < len(columns.weights) and all(map(THOUSANDS.fullmatch, pointed)):
        raise make_error(
            columns.indices[columns.weights.index(pointed[0])],
            f"{quote(pointed[0])} may be thousands or decimals: write it without the point, or add a 0",
        )


def _counts_lines(numbers: Sequence[str]) -> bool:
    if not all(number.isdecimal() for number in numbers):
        return False
    return {int(later) - int(earlier) for earlier, later in pairwise(numbers)} == {1}
