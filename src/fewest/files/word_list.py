"""Word lists as people keep them: lines, commas or spaces between words, or a JSON array."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from fewest.core.limits import MAX_ITEMS
from fewest.files.reading import read_text
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import pluralize, quote

MAX_BYTES = 20 * 10**6
WORD = re.compile(r"""[^\s,;"“”\[\]\u200b\ufeff]+""")
COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
MAX_LETTERS = 40  # a reply is a number in base 3, and must fit 64 bits


def normalised(text: str) -> str:
    """In lower case, with accents composed. A Greek word's last sigma is the same letter."""
    return unicodedata.normalize("NFC", text.lower().replace("ς", "σ"))


def letters(word: str) -> Sequence[str]:
    """An accent that has no composed form stays with its letter."""
    if word.isalpha() or word.isascii():
        return word
    found: list[str] = []
    for character in word:
        if found and unicodedata.category(character).startswith("M"):
            found[-1] += character
        else:
            found.append(character)
    return found


def read_words(
    source: PathLike | Iterable[str], name: str, encoding: str | None, length: int | None = None
) -> list[str]:
    """The different words, in order. All must have `length` letters, or as many as most have."""
    if isinstance(source, str | os.PathLike):
        name, unit = repr(os.fspath(source)), "line"
        text = COMMENT.sub("", read_text(source, MAX_BYTES, encoding))
        if text.lstrip().startswith("{"):
            raise InputError(f"{name} holds a JSON object, but a word list must be an array")
        if text.lstrip().startswith("["):
            text = _unescaped(text)
    else:
        items = list(source) if isinstance(source, Iterable) else [source]
        if not all(isinstance(item, str) for item in items):
            raise InputError(f"{name} must be a file's name or a list of words")
        text, unit = "\n".join(items), "word"
    text = normalised(text)
    words = list(dict.fromkeys(_split(text)))
    if not words:
        raise InputError(f"{name} has no words")
    if len(words) > MAX_ITEMS:
        raise InputError(f"{name} has {len(words):,} words; the limit is {MAX_ITEMS:,}")
    lengths = Counter(len(letters(word)) for word in words)
    wanted = length or lengths.most_common(1)[0][0]
    if set(lengths) != {wanted}:
        for number, line in enumerate(text.split("\n"), 1):
            for word in _split(line):
                if len(letters(word)) != wanted:
                    raise InputError(
                        f"{name}, {unit} {number}: {quote(word)} has "
                        f"{pluralize(len(letters(word)), 'letter')}, but the "
                        f"{'answers' if length else 'other words'} have {wanted}"
                    )
    if wanted > MAX_LETTERS:
        raise InputError(f"{name} has words of {wanted} letters; the limit is {MAX_LETTERS}")
    return words


def _split(text: str) -> list[str]:
    words = WORD.findall(text)
    if "'" not in text:
        return words
    return [word[1:-1] if len(word) > 2 and word[0] == word[-1] == "'" else word for word in words]


def _unescaped(text: str) -> str:
    """JSON is read as text, not parsed, so that a word's line is known."""
    units = ESCAPE.sub(lambda match: chr(int(match[1], 16)), text).replace("\\/", "/")
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
