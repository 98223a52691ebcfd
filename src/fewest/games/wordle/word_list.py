"""Word lists as people keep them: lines, commas or spaces between words, or JSON."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Number
from typing import Any, TypeAlias

from fewest.files.reading import read_text
from fewest.model.limits import MAX_ITEMS
from fewest.util.arguments import PathLike, require_amount
from fewest.util.errors import InputError
from fewest.util.numbers import Exact
from fewest.util.wording import quote

WordSource: TypeAlias = PathLike | Iterable[str] | Mapping[str, Any] | Iterable[tuple[str, Any]]

MAX_BYTES = 20 * 10**6
WORD = re.compile(r"""[^\s,;"“”\[\]\u200b\ufeff]+""")
COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\/)+")
LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")
ASSIGNMENT = re.compile(r"\A[\s\w]{1,60}=[ ]*(?=\[\s*['\"])")  # as in const WORDS = ["cigar"]
DAY = r"\d\d?(?:st|nd|rd|th)?"
MONTH = "(?:january|february|march|april|may|june|july|august|september|october|november|december)"
DATE = re.compile(rf"\b(?:{MONTH} {DAY}|{DAY} {MONTH}),? \d{{4}}\b", re.IGNORECASE)
DIGIT = re.compile(r"\d")


@dataclass
class WordList:
    """The words as they are written, in order and with any repeats."""

    source: str  # as messages name it
    unit: str  # what messages call a place
    words: list[str] = field(default_factory=list)
    places: Sequence[int] = ()  # of each word, from 0
    weights: list[Exact] = field(default_factory=list)  # of each word, or of none
    notes: list[str] = field(default_factory=list)

    def make_error(self, place: int, cause: str) -> InputError:
        return InputError(f"{self.source}, {self.unit} {place + 1}: {cause}")


def read_word_list(
    source: WordSource, name: str, encoding: str | None, *, is_literal: bool = False
) -> WordList:
    """`name` is the parameter's. The items of a list that `is_literal` are its words, exactly."""
    if isinstance(source, str | os.PathLike):
        found = _read_file(source, encoding, has_weights=name == "weights")
    else:
        found = _read_values(source, name, is_literal)
    if len(found.words) > MAX_ITEMS:
        raise InputError(
            f"{found.source} has {len(found.words):,} words; the limit is {MAX_ITEMS:,}"
        )
    return found


def read_every_word(source: WordSource, name: str, encoding: str | None) -> list[str]:
    """Whatever else stands among them, such as the dates of past answers."""
    if not isinstance(source, str | os.PathLike):
        return read_word_list(source, name, encoding).words
    text = DATE.sub(" ", _unescape(_read_without_comments(source, encoding)))
    return [word for token in WORD.findall(text) for word in (token, token.strip("'():|*.{}"))]


def _read_values(source: object, name: str, is_literal: bool = False) -> WordList:
    if hasattr(source, "items"):  # a mapping, or a data frame's column by its index
        pairs = list(source.items())
        is_weighed = all(isinstance(word, str) for word, _ in pairs) and (
            name == "weights" or any(isinstance(value, Number) for _, value in pairs)
        )
        source = pairs if is_weighed else source
    items: list[Any] = list(source) if isinstance(source, Iterable) else [None]
    if all(isinstance(item, str) for item in items):
        if is_literal:
            return WordList(name, "word", items, range(len(items)))
        return _read_entries(items, WordList(name, "word"), has_weights=name == "weights")
    if all(map(_is_pair, items)):
        return _read_pairs(items, name)
    raise InputError(f"{name} must be a file's name, a list of words, or words with their weights")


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


def _read_without_comments(path: PathLike, encoding: str | None) -> str:
    return COMMENT.sub("", read_text(path, MAX_BYTES, encoding))


def _read_file(path: PathLike, encoding: str | None, has_weights: bool) -> WordList:
    name, text = repr(os.fspath(path)), _read_without_comments(path, encoding)
    text = ASSIGNMENT.sub("", text, count=1)
    opening = text.lstrip()[:1]
    items = _parse_json(text) if opening in ("{", "[") else None
    if opening == "{":
        if items is None:
            raise InputError(f"{name} begins as a JSON object, but is not valid JSON")
        if not isinstance(items, dict) or any(isinstance(v, list | dict) for v in items.values()):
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
        texts = [LONE_SURROGATE.sub("\ufffd", item) for item in items]
        return _read_entries(texts, WordList(name, "word"), has_weights)
    if opening == "[":  # such as ['cigar', 'rebut',]
        text = _unescape(text)
    return _read_entries(text.split("\n"), WordList(name, "line"), has_weights)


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


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _unescape(text: str) -> str:
    unescaped = JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
    return LONE_SURROGATE.sub("\ufffd", unescaped)


def _read_entries(texts: Sequence[str], found: WordList, has_weights: bool) -> WordList:
    """The lines of a file or the items of a list. Each may hold several words."""
    if DIGIT.search("".join(texts)) and _read_numbered(texts, found, has_weights):
        return found
    by_entry = list(map(WORD.findall, texts))
    found.words = [word for words in by_entry for word in words]
    found.places = [place for place, words in enumerate(by_entry) for _ in words]
    return found


def _read_numbered(texts: Sequence[str], found: WordList, has_weights: bool) -> bool:
    from fewest.games.table.spreadsheet.cells import read_amounts  # most lists have no digit
    from fewest.games.wordle.word_numbers import read_columns

    columns = read_columns(texts, found.make_error, has_weights=has_weights)
    if columns is None:
        return False
    found.words, found.places = columns.words, columns.indices
    found.weights = read_amounts(
        columns.weights, lambda at, cause: found.make_error(columns.indices[at], cause)
    )
    if found.words[-1].lower() == "total" and len(found.weights) > 2:
        *others, last = found.weights
        if last == sum(others):
            del found.words[-1], found.weights[-1]
            columns.notes.append("ends with the total of its weights, which is left out.")
    found.notes += [f"{found.source} {note}" for note in columns.notes]
    return True
