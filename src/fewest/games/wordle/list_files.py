"""Word lists as people keep them: lines, columns or an array, with or without weights."""

import ast
import calendar
import csv
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Number
from typing import Any, NamedTuple, TypeAlias

from fewest.games.wordle.spelling import Spelling
from fewest.model.limits import MAX_ITEMS
from fewest.util.arguments import PathLike, require_amount
from fewest.util.errors import InputError
from fewest.util.files import read_amounts, read_text
from fewest.util.numbers import Exact
from fewest.util.wording import join_names, quote

WordSource: TypeAlias = PathLike | Iterable[str] | Mapping[str, Any] | Iterable[tuple[str, Any]]
Entry: TypeAlias = tuple[int, str]  # a line or an item that is not blank, after its place

MAX_BYTES = 20 * 10**6
MAX_HEADINGS = 3  # lines
MAX_LINE = 200  # characters; a longer one holds many words
MAX_ROW, MAX_COLUMNS = 10_000, 100  # of a table; the first is in characters
MAX_MEASURED = 1000  # words, to learn their usual length
MAX_SOURCE_CODE = 2 * 10**6  # characters of an array that is not JSON, whose parser takes memory

WORD = re.compile(r"""[^\s,;|"“”\[\]\u200b\ufeff]+""")
COMMENT = re.compile(r"^[ \t]*(#|//|```).*|[ \t]#[ \t]+[^\W\d].*", re.MULTILINE)
BULLET = re.compile(r"^[ \t]*[-*•][ \t]+(?=[^\W\d])", re.MULTILINE)
EXCEL_HINT = re.compile(r'\A"?sep=.+')
SOURCE_CODE = re.compile(r"[\s\w:=]*(\[\s*['\"].*\])[\s\w;]*", re.DOTALL)  # as in WORDS = ['cigar']
LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")
MONTH, DAY = "|".join(calendar.month_name[1:]), r"\d\d?(st|nd|rd|th)?"
DATE = re.compile(rf"\b(({MONTH}) {DAY}|{DAY} ({MONTH})),? \d{{4}}\b", re.IGNORECASE)
FLAGGED_WORD = re.compile(r"\s*[^\W\d][^\s\d/,;]*/\S")
AFFIX_FLAGS = re.compile(r"(?<!\\)/.*|\s.*")  # of a Hunspell dictionary, as in apple/SM
DEFINITION = re.compile(r"(?<=\w)(:| [-–—=] | \()\s*[^\W\d].*")  # as in apple - a round fruit

NUMBER = r"[-+]?\.?\d(?:[\d.,']*\d)?(?:[eE][-+]?\d+)?%?"
GAP, FILLED = r"""[\s,;"“”|]""", r"""[^\s,;"“”|]"""
LINE = re.compile(
    rf"{GAP}*(?:(?P<before>{NUMBER})(?P<dot>[.):])?{GAP}+)?"
    rf"(?!{NUMBER}(?:{GAP}|$))(?P<word>{FILLED}+?)"
    rf"(?:(?:(?<=[^\W\d]{{2}})\s*[:=]{GAP}*|{GAP}+)(?P<after>{NUMBER}))?{GAP}*"
)
WEIGHED_NUMBER = re.compile(rf"{GAP}*(?P<word>\d+){GAP}+(?P<after>{NUMBER}){GAP}*")
TWO_COLUMNS = re.compile(r",\s*[\d.]+,\s*\d")  # where commas part the cells, none is a decimal mark
SPACED_NUMBER = re.compile(r'(?<=[;,\t"])\d{1,3}( \d{3})+\b|\d{1,3}([\xa0\u202f]\d{3})+\b')
THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")

WORD_HEADING = re.compile(r"words?|answers?|guess(es)?|solutions?|lemmas?", re.IGNORECASE)
WEIGHT_HEADING = re.compile(r"\b(counts?|freq\w*|fréq\w*|weights?|prob\w*|score)\b", re.IGNORECASE)
# Numbers that are never weights.
ORDER_HEADING = re.compile(r"\brank\b|\b(id|index|no|length)\W*$", re.IGNORECASE)
NO_VALUE = re.compile(r"n/?a|nan|null|none|\W+|#.+", re.IGNORECASE)


@dataclass
class WordList:
    """The words as they are written, in order and with any repeats."""

    source: str  # as messages name it
    unit: str  # what messages call a place
    words: list[str] = field(default_factory=list)
    places: Sequence[int] = ()  # of each word, from 0
    weights: list[Exact] = field(default_factory=list)  # of each word, or of none
    notes: list[str] = field(default_factory=list)

    def add_note(self, predicate: str) -> None:
        self.notes.append(f"{self.source} {predicate}.")

    def make_error(self, place: int, cause: str) -> InputError:
        return InputError(f"{self.source}, {self.unit} {place + 1}: {cause}")


class SavedWords(list[str]):
    """The words of a saved file. They have been read once, and are now taken as they stand."""


class _Line(NamedTuple):
    at: int
    word: str
    before: str | None  # a number
    after: str | None
    is_numbered: bool  # as in "12. apple"


@dataclass(frozen=True)
class ListReader:
    """Reads one list. The spelling and the length serve only to tell a heading from a word."""

    name: str  # of the parameter
    encoding: str | None
    spelling: Spelling
    length: int | None

    def read(self, source: WordSource) -> WordList:
        if isinstance(source, str | os.PathLike):
            found = self._read_file(source)
        else:
            found = self._read_values(source)
        if len(found.words) > MAX_ITEMS:
            raise InputError(
                f"{found.source} has {len(found.words):,} words; the limit is {MAX_ITEMS:,}"
            )
        return found

    def read_every_word(self, source: WordSource) -> list[str]:
        """Whatever else stands among them, such as the dates of past answers."""
        if not isinstance(source, str | os.PathLike):
            return self.read(source).words
        text = self._read_text(source)
        if data := _parse_data(text):
            text = json.dumps(data, ensure_ascii=False, default=str)
        tokens = WORD.findall(DATE.sub(" ", text))
        bare = [AFFIX_FLAGS.sub("", token).strip("'():*.{}") for token in tokens]
        return tokens + bare

    def _read_text(self, path: PathLike) -> str:
        text = read_text(path, MAX_BYTES, self.encoding, self.spelling.language)
        text = BULLET.sub("", COMMENT.sub("", EXCEL_HINT.sub("", text)))
        array = SOURCE_CODE.fullmatch(text)
        if array and re.search(r"\][\s\w;]+=\s*\[", text):
            raise InputError(f"{os.fspath(path)!r} has several arrays: save each in its own file")
        return array[1] if array else text

    def _read_values(self, source: object) -> WordList:
        name = self.name
        if hasattr(source, "items"):  # a mapping, or a data frame's column by its index
            pairs = list(source.items())
            is_weighed = all(isinstance(word, str) for word, _ in pairs) and (
                name == "weights" or any(isinstance(value, Number) for _, value in pairs)
            )
            source = pairs if is_weighed else source
        items: list[Any] = list(source) if isinstance(source, Iterable) else [None]
        if all(isinstance(item, str) for item in items):
            if isinstance(source, SavedWords):
                return WordList(name, "word", items, range(len(items)))
            return self._read_entries(_list_entries(items), WordList(name, "word"))
        if all(map(_is_pair, items)):
            return _read_pairs(items, name)
        raise InputError(
            f"{name} must be a file's name, a list of words, or words with their weights"
        )

    def _read_file(self, path: PathLike) -> WordList:
        name, text = repr(os.fspath(path)), self._read_text(path)
        items = _parse_data(text)
        if isinstance(items, dict):
            if any(isinstance(value, list | dict) for value in items.values()):
                raise InputError(
                    f"{name} holds a JSON object, but not one of words and their weights; "
                    "a word list must be an array"
                )
            return _read_pairs(list(items.items()), name)
        if items and all(isinstance(item, dict) for item in items):
            items = [_read_record(item, name) for item in items]
        if items and all(map(_is_pair, items)) and any(isinstance(v, Number) for _, v in items):
            return _read_pairs(items, name)
        if items is not None and all(isinstance(item, str) for item in items):
            return self._read_entries(_list_entries(items), WordList(name, "word"))
        if text.lstrip().startswith("{"):
            raise InputError(f"{name} begins as a JSON object, but is not valid JSON")
        found = WordList(name, "line")
        text = SPACED_NUMBER.sub(lambda number: "".join(number[0].split()), text)
        entries = _drop_affixes(_list_entries(text.split("\n")), found)
        if DEFINITION.search(text):
            entries = _drop_definitions(entries, found)
        return self._read_entries(self._pick_columns(entries, found), found)

    def _read_entries(self, entries: list[Entry], found: WordList) -> WordList:
        """Each has one word and perhaps numbers, or else any number of words."""
        if re.search(r"\d", "".join(text for _, text in entries)):
            lines = [_read_line(*entry, self.name == "weights") for entry in entries]
            if any(map(_has_number, lines)):
                return self._read_numbered(entries, lines, found)
            _refuse_mixed(entries, found)
        by_entry = [(at, WORD.findall(text)) for at, text in entries]
        if found.unit == "line":
            del by_entry[: self._count_titles(by_entry, found)]
        found.words = [word for _, words in by_entry for word in words]
        found.places = [at for at, words in by_entry for _ in words]
        return found

    def _measure(self, word: str) -> int:
        return len(self.spelling.split(self.spelling.tidy(word)))

    def _find_length(self, words: Iterable[str]) -> int:
        return self.length or Counter(map(self._measure, words)).most_common(1)[0][0]

    def _count_titles(self, lines: list[tuple[int, list[str]]], found: WordList) -> int:
        """The lines above a list that has one word on each."""
        column = [words[0] for _, words in lines[1:] if len(words) == 1]
        if len(column) < 2 or any(len(words) != 1 for _, words in lines[MAX_HEADINGS:]):
            return 0
        length = self._find_length(column[:MAX_MEASURED])
        for count, (at, words) in enumerate(lines[: MAX_HEADINGS + 1]):
            text, fits = " ".join(words), all(self._measure(word) == length for word in words)
            if WORD_HEADING.fullmatch(text):
                rest = [word for _, others in lines[count + 1 :] for word in others]
                if fits and not _stands_apart(text, rest):
                    cause = "may be a heading: put # before it, or move it down if it is a word"
                    raise found.make_error(at, f"{quote(text)} {cause}")
            elif fits or len(words) == 1 or not (text[0].isupper() or WORD_HEADING.search(text)):
                return count
            found.add_note(f"begins with {quote(text)}, which is taken as a heading")
        return MAX_HEADINGS + 1

    def _pick_columns(self, entries: list[Entry], found: WordList) -> list[Entry]:
        """Of a table with remarks or other columns, only the words and their weights."""
        rows = _split_cells(entries)
        if len(rows) < 2:
            return entries
        columns = list(zip(*(cells for _, cells in rows), strict=True))
        filled = [column for column in columns if any(column[1:])]
        numbers = [column for column in filled if _is_numeric(column)]
        texts = [column for column in filled if not _is_numeric(column)]
        named = [column for column in texts if WORD_HEADING.fullmatch(column[0])]
        if not texts or (len(texts) == 1 and not (named and len(numbers) > 1)):
            return entries
        has_remarks = not _holds_remarks(texts[0]) and any(map(_holds_remarks, texts))
        if not (named or numbers or has_remarks):
            return entries  # words side by side
        named.sort(key=lambda column: not self.name.startswith(column[0].lower()))
        words = named[0] if named else max(texts, key=_count_words)
        weights = _choose_weights(numbers, found)
        found.add_note(f"has its words in the column that begins with {quote(words[0])}")
        kept = zip(rows, words, weights or [""] * len(rows), strict=True)
        return [(at, f"{word}\t{weight}") for (at, _), word, weight in kept if word]

    def _read_numbered(
        self, entries: list[Entry], lines: list[_Line | None], found: WordList
    ) -> WordList:
        model = next(line for line in lines if line and _has_number(line))
        length = self._find_length(line.word for line in [model, *lines[:MAX_MEASURED]] if line)
        start, has_ranks = 0, False
        while start < MAX_HEADINGS and self._is_heading(entries[start][1], model, length):
            heading = " ".join(entries[start][1].split())
            found.add_note(f"begins with {quote(heading)}, which is taken as a heading")
            has_ranks = bool(ORDER_HEADING.search(heading)) and not WEIGHT_HEADING.search(heading)
            start += 1
        for (at, text), line in zip(entries[start:], lines[start:], strict=True):
            if not line or (not line.before, not line.after) != (not model.before, not model.after):
                example = quote(" ".join(dict(entries)[model.at].split()))
                cause = (
                    f"{quote(' '.join(text.split()))} is not a word and a number, like {example}"
                )
                advice = "; if it is a heading, put # before it" if at < model.at else ""
                raise found.make_error(at, cause + advice)
        body = [line for line in lines[start:] if line]
        found.words, found.places = [line.word for line in body], [line.at for line in body]
        weights = _list_weights(body, has_ranks, found)
        _refuse_thousands(weights, found)
        found.weights = read_amounts(weights, lambda at, why: found.make_error(body[at].at, why))
        *others, last = found.weights or [0]
        if found.words[-1].lower() == "total" and len(others) > 1 and last == sum(others):
            del found.words[-1], found.weights[-1]
            found.add_note("ends with the total of its weights, which is left out")
        return found

    def _is_heading(self, text: str, model: _Line, length: int) -> bool:
        """A line such as `apple,NA` is not: it may be a word whose weight is missing."""
        tokens = re.findall(rf"{FILLED}+", text)
        if not tokens or any(re.fullmatch(NUMBER, token) for token in tokens):
            return False
        word, *others = reversed(tokens) if model.before and not model.after else tokens
        word, rest = word.rstrip(":"), " ".join(others)
        if WEIGHT_HEADING.search(rest) or ORDER_HEADING.search(rest):
            return True
        if NO_VALUE.fullmatch(rest) and rest != "#":
            return False
        return (
            self._measure(word) != length
            or WORD_HEADING.fullmatch(word) is not None
            or (word.istitle() and len(tokens) > 2 and not model.word.istitle())
        )


def _list_entries(texts: Iterable[str]) -> list[Entry]:
    return [
        (at, text if text.isascii() else LONE_SURROGATE.sub("\ufffd", text))
        for at, text in enumerate(texts)
        if WORD.search(text)
    ]


def _parse_data(text: str) -> Any:
    """A JSON array or object, or an array in a program's source. Otherwise None."""
    if text.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    # Without commas, Python would join the words.
    if text.startswith("[") and "," in text and len(text) <= MAX_SOURCE_CODE:
        with suppress(ValueError, TypeError, SyntaxError, RecursionError):
            return list(ast.literal_eval(text))
    return None


def _is_pair(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str)


def _read_pairs(pairs: Sequence[Any], name: str) -> WordList:
    found = WordList(name, "word", places=range(len(pairs)))
    for word, weight in pairs:
        found.words.append(LONE_SURROGATE.sub("\ufffd", word.strip()))
        found.weights.append(
            require_amount(weight, f"in {name}, the weight of {quote(word)}".strip)
        )
    return found


def _read_record(record: dict[str, Any], name: str) -> object:
    """As {"word": "apple", "count": 40}."""
    values = sorted(record.values(), key=lambda value: not isinstance(value, str))
    if len(values) == 1 and isinstance(values[0], str):
        return values[0]
    if _is_pair(values) and isinstance(values[1], Number):
        return values
    raise InputError(
        f"{name} has {quote(record)}, but a record must be a word, and perhaps a weight"
    )


def _drop_affixes(entries: list[Entry], found: WordList) -> list[Entry]:
    """A Hunspell dictionary begins with its size, and has flags after many of its words."""
    flagged = sum(bool(FLAGGED_WORD.match(text)) for _, text in entries if "/" in text)
    size = entries[0][1].strip() if entries else ""
    is_exact = size == str(len(entries) - 1) and entries[-1][1].strip().isalpha()
    if is_exact or (flagged and size.isdecimal()):
        entries = entries[1:]
    elif flagged <= len(entries) / 4:
        return entries
    found.add_note("is read as a Hunspell dictionary: its stems, without the forms of its flags")
    return [(at, AFFIX_FLAGS.sub("", text.strip())) for at, text in entries]


def _drop_definitions(entries: list[Entry], found: WordList) -> list[Entry]:
    bare = [(at, DEFINITION.sub("", text)) for at, text in entries]
    cut = [new for (_, new), (_, old) in zip(bare, entries, strict=True) if new != old]
    if len(cut) <= len(entries) / 2 or any(len(word.split()) > 1 for word in cut):
        return entries
    if any(re.fullmatch(r".*: *\S*\d\S*", text) for _, text in entries):
        return entries  # weights, of which some are missing
    found.add_note("has a remark after its words, which is left out")
    return bare


def _stands_apart(heading: str, words: list[str]) -> bool:
    """By its capitals, or since the words after it are in order."""
    text = "".join(words)
    if (text.islower() and not heading.islower()) or (text.isupper() and not heading.isupper()):
        return True
    return len(words) > 2 and heading > words[0] and words == sorted(words)


def _split_cells(entries: list[Entry]) -> list[tuple[int, list[str]]]:
    """The rows, if the lines below any title make a table. Short rows are filled up."""
    body = [text for _, text in entries[MAX_HEADINGS:] or entries[-1:]]
    for mark in filter("".join(body).__contains__, "\t;|,"):
        if 2 * sum(mark in text for text in body) > len(body) and max(map(len, body)) < MAX_ROW:
            break
    else:
        return []
    rows = []
    for at, text in entries:
        [cells] = csv.reader([text[:MAX_ROW]], delimiter=mark, skipinitialspace=True)
        rows.append((at, [cell.strip() for cell in cells]))
    is_wide = [sum(map(bool, cells)) > 1 for _, cells in rows[: MAX_HEADINGS + 1]]
    if not any(is_wide):
        return []
    start = is_wide.index(True)
    while start and not any(" " in cell for cell in rows[start - 1][1]):
        start -= 1  # a word with no remark is no title
    width = max(len(cells) for _, cells in rows)
    if width > MAX_COLUMNS:
        return []
    return [(at, cells + [""] * (width - len(cells))) for at, cells in rows[start:]]


def _is_numeric(column: Sequence[str]) -> bool:
    """It may have gaps and slips, which are reported by their lines."""
    cells = list(filter(None, column[1:]))
    if WEIGHT_HEADING.search(column[0]) and any(re.search(r"\d", cell) for cell in cells):
        return True
    return 2 * sum(bool(re.fullmatch(rf"\W?{NUMBER}\s?\W?", cell)) for cell in cells) >= len(cells)


def _count_words(column: Sequence[str]) -> int:
    return len({cell for cell in column if re.fullmatch(r"[^\s\d]+", cell)})


def _holds_remarks(column: Sequence[str]) -> bool:
    """Phrases, dates, or a few labels over and over, such as parts of speech."""
    cells = list(filter(None, column))
    phrases = sum(bool(re.search(r"\s|\d[-/.]\d+[-/.]\d", cell)) for cell in cells)
    return 2 * phrases >= len(cells) or 2 * len(set(cells)) <= len(cells)


def _choose_weights(columns: list[tuple[str, ...]], found: WordList) -> Sequence[str] | None:
    named = [column for column in columns if WEIGHT_HEADING.search(column[0].replace("_", " "))]
    columns = named or [
        column
        for column in columns
        if not ORDER_HEADING.search(column[0]) and not (len(column) > 3 and _counts_up(column[1:]))
    ]
    if len(columns) > 1:
        tops = join_names(quote(column[0]) for column in columns)
        raise InputError(
            f"{found.source} has several columns of numbers, from {tops} down: "
            "head just one of them with the word weight, count or frequency"
        )
    return columns[0] if columns else None


def _read_line(at: int, text: str, may_be_number: bool) -> _Line | None:
    if len(text) > MAX_LINE or TWO_COLUMNS.search(text):
        return None
    if match := LINE.fullmatch(text):
        return _Line(at, match["word"], match["before"], match["after"], bool(match["dot"]))
    if may_be_number and (match := WEIGHED_NUMBER.fullmatch(text)):
        return _Line(at, match["word"], None, match["after"], False)
    return None


def _has_number(line: _Line | None) -> bool:
    return line is not None and bool(line.before or line.after)


def _refuse_mixed(entries: Sequence[Entry], found: WordList) -> None:
    """Several numbers beside a word, or several such pairs on a line, must not pass for words."""
    for at, text in entries:
        tokens = WORD.findall(text)
        numbers = [token for token in tokens if re.fullmatch(NUMBER, token)]
        words = [token for token in tokens if token.isalpha()]
        if numbers and words and len(numbers) + len(words) == len(tokens):
            raise found.make_error(
                at,
                f"{quote(text.strip())} mixes words and numbers: "
                "give one word a line, and perhaps its weight after it",
            )


def _list_weights(lines: Sequence[_Line], has_ranks: bool, found: WordList) -> list[str]:
    """Empty if the numbers only count the lines."""
    before, after = [line.before or "" for line in lines], [line.after or "" for line in lines]
    weights = after if after[0] else before
    if before[0] and (after[0] or lines[0].is_numbered or _counts_up(before)):
        found.add_note("has a number before each word, which is taken to count the lines")
        return after if after[0] else []
    if has_ranks:
        found.add_note("has ranks or the like, which are not weights, and are left out")
        return []
    if len(lines) > 2 and _counts_up(weights):
        found.add_note("has numbers that look like ranks, but the largest weight is the likeliest")
    return weights


def _refuse_thousands(weights: list[str], found: WordList) -> None:
    """As in 1.400 beside 70."""
    pointed = [weight for weight in weights if "." in weight]
    if pointed and len(pointed) < len(weights) and all(map(THOUSANDS.fullmatch, pointed)):
        raise found.make_error(
            found.places[weights.index(pointed[0])],
            f"{quote(pointed[0])} may be thousands or decimals: write it without the point, or add a 0",
        )


def _counts_up(numbers: Sequence[str]) -> bool:
    if not all(number.isdecimal() and len(number) < 10 for number in numbers):
        return False
    return {int(later) - int(earlier) for earlier, later in pairwise(numbers)} == {1}
