"""Word lists as people keep them: lines, commas or spaces between words, or a JSON array."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fewest.core.limits import MAX_ITEMS
from fewest.files.reading import read_text
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import pluralize, quote

MAX_BYTES = 20 * 10**6
MAX_LETTERS = 40  # a reply is a number in base 3, and must fit 64 bits
WORD = re.compile(r"""[^\s,;"“”\[\]\u200b\ufeff]+""")
COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\/)+")
LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Entries(NamedTuple):
    """The lines of a file or the items of a list. Each may hold several words."""

    texts: list[str]
    source: str  # as messages name it
    unit: str  # what messages call an entry


def normalise(text: str) -> str:
    """In lower case, with accents composed. A Greek word's last sigma is the same letter."""
    return unicodedata.normalize("NFC", text.lower().replace("ς", "σ"))


def split_letters(word: str) -> Sequence[str]:
    """An accent that has no composed form stays with its letter."""
    if word.isalpha() or word.isascii():
        return word
    letters: list[str] = []
    for character in word:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


def read_words(
    source: PathLike | Iterable[str], name: str, encoding: str | None, length: int | None = None
) -> list[str]:
    """The different words, in order. All must have `length` letters, or as many as most have."""
    if isinstance(source, str | os.PathLike):
        entries = _read_file(source, encoding)
    else:
        entries = _read_list(source, name)
    words = list(dict.fromkeys(_split_words("\n".join(entries.texts))))
    if not words:
        raise InputError(f"{entries.source} has no words")
    if len(words) > MAX_ITEMS:
        raise InputError(f"{entries.source} has {len(words):,} words; the limit is {MAX_ITEMS:,}")
    lengths = Counter(len(split_letters(word)) for word in words)
    wanted = length or lengths.most_common(1)[0][0]
    if set(lengths) != {wanted}:
        _check_lengths(entries, wanted, "answers" if length else "other words")
    if wanted > MAX_LETTERS:
        raise InputError(
            f"{entries.source} has words of {wanted} letters; the limit is {MAX_LETTERS}"
        )
    return words


def _read_list(source: Iterable[str], name: str) -> Entries:
    if isinstance(source, Iterable):
        items = list(source)
        if all(isinstance(item, str) for item in items):
            return Entries(items, name, "word")
    raise InputError(f"{name} must be a file's name or a list of words")


def _read_file(path: PathLike, encoding: str | None) -> Entries:
    name = repr(os.fspath(path))
    text = COMMENT.sub("", read_text(path, MAX_BYTES, encoding))
    if text.lstrip().startswith("{"):
        raise InputError(f"{name} holds a JSON object, but a word list must be an array")
    if text.lstrip().startswith("["):
        return _read_array(text, name)
    return Entries(text.split("\n"), name, "line")


def _read_array(text: str, name: str) -> Entries:
    """An array that is not JSON strings, such as ['cigar', 'rebut',], is read as lines of words."""
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        items = None
    if items is not None and all(isinstance(item, str) for item in items):
        unit = "word"
    else:
        unescaped = JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
        items, unit = unescaped.split("\n"), "line"
    return Entries([LONE_SURROGATE.sub("\ufffd", item) for item in items], name, unit)


def _split_words(text: str) -> list[str]:
    words = WORD.findall(normalise(text))
    return list(map(_unquote, words)) if "'" in text else words


def _unquote(word: str) -> str:
    is_quoted = len(word) > 2 and word[0] == word[-1] == "'"
    return word[1:-1] if is_quoted else word


def _check_lengths(entries: Entries, wanted: int, others: str) -> None:
    for number, text in enumerate(entries.texts, 1):
        for word in _split_words(text):
            length = len(split_letters(word))
            if length != wanted:
                raise InputError(
                    f"{entries.source}, {entries.unit} {number}: {quote(word)} has "
                    f"{pluralize(length, 'letter')}, but the {others} have {wanted}"
                )
