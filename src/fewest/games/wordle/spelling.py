"""How text becomes a word, and a word its tiles."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from fewest.util.errors import InputError
from fewest.util.wording import quote

CODE_POINTS = "code-points"
MAX_GROUP = 4  # plain letters in one tile; a longer text is a mistyped `code-points`
LANGUAGE = re.compile(r"([a-z]{2,3})([-_]\w+)*")  # as pt or pt-BR
DOTLESS_LANGUAGES = ("tr", "az")  # where I is the capital of ı, and İ of i
DOTLESS_CASE = str.maketrans("Iİ", "ıi")
FINAL_FORMS = str.maketrans("ςךםןףץ", "σכמנפצ")
TYPESET = re.compile("[ﬀ-ﬆǄ-ǌǱ-ǳ]")  # ligatures that only a font tells from their letters
ACCENT = re.compile(r"[\u0300-\u036f]")
LETTERS_OF_THEIR_OWN = "ñй"  # even in games that drop accents
NORDIC_LANGUAGES = ("da", "fo", "is", "nb", "nn", "no")  # where æ is such a letter too
# Unicode does not decompose these.
PLAIN_FORMS = {"œ": "oe", "æ": "ae", "ß": "ss", "ĳ": "ij", "ł": "l", "ø": "o", "đ": "d", "ħ": "h"}
JAMO = re.compile(r"([\u1100-\u11ff]+)")  # the letters of a Korean syllable, written one by one
OTHER_FORM = re.compile("[ςךםןףץ\u1100-\u11ff]")  # of a letter
JAMO_FORMS = (*range(0x3131, 0x318F), *range(0x1100, 0x1200))  # as typed, and then in syllables


@dataclass(frozen=True)
class Spelling:
    language: str | None = None
    has_accents: bool = True
    groups: tuple[str, ...] = ()  # each is one tile, unlike any other; the longest come first
    splits_marks: bool = False  # a vowel sign or a loose accent is a tile

    @property
    def has_own_case(self) -> bool:
        return self.language in DOTLESS_LANGUAGES

    def tidy(self, text: str) -> str:
        """As it is shown: in lower case, with accents composed."""
        if text.isascii() and not self.has_own_case:
            return text.lower()
        text = TYPESET.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        if self.has_own_case:
            text = _compose_accents(text).translate(DOTLESS_CASE)
        text = _compose_accents(text.lower())
        return text if self.has_accents else "".join(map(self._drop_accents, text))

    def split(self, word: str) -> Sequence[str]:
        """Its tiles, each in one form. An accent with no composed form stays with its letter."""
        if not self.groups and word.isascii():
            return word
        letters: Sequence[str] = word.translate(_map_forms())
        if self.groups:
            pieces = self._piece.findall(word)
            letters = [group or other.translate(_map_forms()) for group, other in pieces]
        if self.splits_marks or word.isalpha():
            return letters
        tiles: list[str] = []
        for letter in letters:
            if tiles and _is_mark(letter[0]):
                tiles[-1] += letter
            else:
                tiles.append(letter)
        return tiles

    def make_key(self, text: str) -> str:
        """The same for every way to type a word."""
        word = self.tidy(text)
        return word if word.isascii() else decompose(word).translate(_map_forms())

    def is_alphabetic(self, word: str) -> bool:
        return word.isalpha() or all(
            tile[0].isalpha() or _is_mark(tile[0]) or tile in self.groups
            for tile in self.split(word)
        )

    def save(self, words: Iterable[str]) -> dict[str, str | None]:
        """The parameters that bear on these words, once they are tidy."""
        text = "\n".join(words)
        groups = ",".join(sorted(group for group in self.groups if group in text))
        saved = {"language": self.language} if self.has_own_case else {}
        if self.splits_marks:
            return saved | {"tiles": CODE_POINTS}
        if groups or OTHER_FORM.search(text):
            return saved | {"tiles": groups or None}
        return saved

    @cached_property
    def _piece(self) -> re.Pattern[str]:
        return re.compile(f"({'|'.join(map(re.escape, self.groups))})|(.)", re.DOTALL)

    def _drop_accents(self, letter: str) -> str:
        if letter in LETTERS_OF_THEIR_OWN or (letter == "æ" and self.language in NORDIC_LANGUAGES):
            return letter
        bare = ACCENT.sub("", decompose(letter))
        return PLAIN_FORMS.get(bare, letter if bare == decompose(letter) else bare)


def read_spelling(language: object, accents: bool, tiles: str | Iterable[str] | None) -> Spelling:
    """From the game's parameters."""
    spelling = Spelling(_read_language(language), bool(accents))
    if tiles is None:
        return spelling
    if tiles == CODE_POINTS:
        return replace(spelling, splits_marks=True)
    if isinstance(tiles, Iterable) and not isinstance(tiles, str):
        tiles = ",".join(map(str, tiles))
    given = str(tiles).replace(",", " ").split()
    if any(len(group) > MAX_GROUP and group.isascii() for group in given):
        raise InputError(
            f"tiles={quote(tiles)} must be {CODE_POINTS}, or groups of letters such as lj,nj"
        )
    groups = {spelling.tidy(group) for group in given}.difference([""])
    return replace(spelling, groups=tuple(sorted(groups, key=lambda group: (-len(group), group))))


def compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def decompose(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _read_language(given: object) -> str | None:
    if given is None:
        return None
    match = LANGUAGE.fullmatch(given.lower()) if isinstance(given, str) else None
    if match is None:
        raise InputError(f"language={quote(given)} must be a code, such as en, es or tr")
    return match[1]


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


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
