"""How text becomes a word, and a word its letters. docs/formats.md lists the versions."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

FIRST_SPELLING, SPELLING = 1, 2
DOTLESS_LANGUAGES = ("tr", "az")  # where I is the capital of ı, and İ of i
DOTLESS_CASE = str.maketrans("Iİ", "ıi")
FINAL_FORMS = str.maketrans("ςךםןףץ", "σכמנפצ")
ACCENT = re.compile(r"[\u0300-\u036f]")
LETTERS_OF_THEIR_OWN = "ñй"  # even in games that drop accents
JAMO = re.compile(r"([\u1100-\u11ff]+)")  # the letters of a Korean syllable, written one by one
JAMO_FORMS = (*range(0x3131, 0x318F), *range(0x1100, 0x1200))  # as typed, and then in syllables


@dataclass(frozen=True)
class Spelling:
    version: int = SPELLING
    language: str | None = None
    has_accents: bool = True

    @property
    def has_own_case(self) -> bool:
        return self.language in DOTLESS_LANGUAGES

    def tidy(self, text: str) -> str:
        """As it is shown: in lower case, with accents composed."""
        if text.isascii() and not self.has_own_case:
            return text.lower()
        if self.version == FIRST_SPELLING:
            return compose(text.lower().replace("ς", "σ"))
        if self.has_own_case:
            text = _compose_accents(text).translate(DOTLESS_CASE)
        text = _compose_accents(text.lower())
        return text if self.has_accents else "".join(map(_drop_accents, text))

    def split(self, word: str) -> Sequence[str]:
        """Its letters, each in one form. An accent with no composed form stays with its letter."""
        if word.isascii():
            return word
        if self.version != FIRST_SPELLING:
            word = word.translate(_map_forms())
        if word.isalpha():
            return word
        letters: list[str] = []
        for character in word:
            if letters and unicodedata.category(character).startswith("M"):
                letters[-1] += character
            else:
                letters.append(character)
        return letters

    def make_key(self, text: str) -> str:
        """The same for every way to type a word."""
        word = self.tidy(text)
        return word if word.isascii() else decompose(word).translate(_map_forms())

    def is_alphabetic(self, word: str) -> bool:
        return word.isalpha() or all(letter[0].isalpha() for letter in self.split(word))


def compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def decompose(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _drop_accents(letter: str) -> str:
    bare = ACCENT.sub("", decompose(letter))
    return letter if letter in LETTERS_OF_THEIR_OWN or bare == decompose(letter) else bare


def _compose_accents(text: str) -> str:
    return "".join(run if JAMO.match(run) else compose(run) for run in JAMO.split(text))


@cache
def _map_forms() -> dict[int, int]:
    """A letter is the same wherever it stands in a word or a syllable."""
    forms, by_name = dict(FINAL_FORMS), dict[str, int]()
    for point in JAMO_FORMS:
        name = unicodedata.name(chr(point)).split()[-1]  # as in HANGUL JONGSEONG RIEUL
        forms[point] = by_name.setdefault(name, point)
    return forms
