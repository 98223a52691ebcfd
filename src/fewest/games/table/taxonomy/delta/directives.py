"""Finds the directives that give the data their meaning, and passes over all others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fewest.games.table.taxonomy.delta import lists
from fewest.games.table.taxonomy.source import Source
from fewest.util.errors import InputError
from fewest.util.wording import quote

PHRASES = (
    "ACCEPT DUPLICATE VALUES",
    "APPLICABLE CHARACTERS",
    "CHARACTER LIST",
    "CHARACTER TYPES",
    "DEPENDENT CHARACTERS",
    "HEADING",
    "IMPLICIT VALUES",
    "INAPPLICABLE CHARACTERS",
    "ITEM DESCRIPTIONS",
    "NUMBER OF CHARACTERS",
    "NUMBERS OF STATES",
    "SHOW",
)
# Only the first three letters of a word count.
PATTERNS = {
    phrase: re.compile(
        r"\*[ \t]*" + r"[ \t]+".join(f"{word[:3]}[A-Z]*" for word in phrase.split()) + "[.:]?",
        re.IGNORECASE,
    )
    for phrase in PHRASES
}
STAR = re.compile(r"(?<!\S)\*")
WORD = re.compile(r"\S+")


class Word(NamedTuple):
    """One entry of a directive, such as 10,2:11."""

    source: Source
    phrase: str
    start: int
    text: str

    def error(self, cause: str) -> InputError:
        return self.source.error(self.start, f"{quote(self.text)} in {self.phrase}: {cause}")


class Directive(NamedTuple):
    source: Source
    start: int  # of its data
    end: int


@dataclass
class Directives:
    by_phrase: dict[str, list[Directive]] = field(default_factory=dict)
    descriptions: list[lists.Description] = field(default_factory=list)
    items: list[lists.Item] = field(default_factory=list)

    def add_file(self, source: Source, default_phrase: str = "") -> None:
        """A file that starts with no directive is taken to hold the default one."""
        at = lists.skip_blanks(source, 0)
        if default_phrase and source.text.startswith("#", at):
            at = self._add(source, default_phrase, at)
        while at < len(source.text):
            if source.text[at] != "*":
                cause = f"expected a DELTA directive, but found {source.quote_from(at)}"
                raise source.error(at, cause)
            at = self._add(source, *_read_phrase(source, at))

    def list_words(self, phrase: str) -> Iterator[Word]:
        for source, start, end in self.by_phrase.get(phrase, []):
            for word in WORD.finditer(source.text, start, end):
                yield Word(source, phrase, word.start(), word[0])

    def _add(self, source: Source, phrase: str, start: int) -> int:
        if phrase == "CHARACTER LIST":
            return lists.split_characters(source, start, self.descriptions)
        if phrase == "ITEM DESCRIPTIONS":
            return lists.split_items(source, start, self.items, len(self.descriptions))
        star = STAR.search(source.text, start)
        end = star.start() if star else len(source.text)
        if phrase:
            self.by_phrase.setdefault(phrase, []).append(Directive(source, start, end))
        return end


def _read_phrase(source: Source, star: int) -> tuple[str, int]:
    """The phrase in full, if it is a known one, and where its data start."""
    for phrase, pattern in PATTERNS.items():
        found = pattern.match(source.text, star)
        if found:
            return phrase, found.end()
    return "", star + 1
