"""From the lists that a user gives to Wordle's answers, guesses and weights."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from fewest.games.wordle.list_files import (
    WORD_HEADING,
    ListReader,
    SavedWords,
    WordList,
    WordSource,
)
from fewest.games.wordle.spelling import JAMO, Spelling, compose, decompose
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, format_exact
from fewest.util.wording import join_names, pluralize, quote, unknown_name_error

MAX_LETTERS = 40  # a reply is a number in base 3, and must fit 64 bits
USUAL_LENGTH = 5
USUAL_LANGUAGE = "en"
GAMES_WITHOUT_ACCENTS = ("ca", "el", "es", "fr", "it", "pt")  # languages where that is usual
USES = 10**9  # a weight is how often the word comes among so many
COMMON = 1000  # the least weight of a common word: one use in a million
COMMON_IN_DICTIONARY = 100
FAMILIAR = 5000  # the most weight: a game picks among such words about equally
ROMAN_NUMERAL = re.compile(r"c{0,3}(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})")
SIGNED = re.compile(r"[*•(]*([^\W\d_]{2,})[*+%#$^!~=:)†]*")  # as apple*, but not as cat's
SYLLABLES = re.compile(r"[\uac00-\ud7a3]+")  # Korean
DOTLESS = re.compile("[ıİ]")


@dataclass(frozen=True)
class Lists:
    spelling: Spelling
    length: int
    answers: list[str]  # in order
    guesses: list[str]  # in order, with the answers
    weights: Mapping[str, Exact] = field(default_factory=dict)  # of every answer, or of none
    # For a language's common words: the weights of its rarer ones. Any word may then be guessed.
    rare: Mapping[str, Exact] | None = None


class ListMaker:
    """Reads the lists in turn. The first decides the length, and how a word is shown."""

    def __init__(self, spelling: Spelling, length: int | None, encoding: str | None) -> None:
        self.notes: list[str] = []
        self._spelling, self._encoding = spelling, encoding
        self._is_saved = False  # the lists come from a saved file, and are spelled already
        self._length, self._drops_other_lengths = length, length is not None
        self._shown: dict[Hashable, str] = {}  # by their letters
        self._has_jamo: bool | None = None

    def make(
        self,
        answers: WordSource | None,
        guesses: WordSource | None,
        weights: WordSource | None,
        exclude: WordSource | None,
    ) -> Lists:
        rare, self._is_saved = None, isinstance(answers, SavedWords)
        if answers is not None:
            weighed = self._read_words(answers, "answers")
            others = [] if guesses is None else list(self._read_words(guesses, "guesses"))
        else:
            weighed, others, rare = self._take_common_words(guesses)
        assert self._length
        allowed = sorted({*weighed, *others})
        if exclude is not None:
            weighed = self._exclude(weighed, exclude)
        if weights is not None:
            weighed = self._weigh(weighed, weights)
        known = {word: weight for word, weight in weighed.items() if weight is not None}
        if known and not any(known.values()):
            raise InputError("every answer has the weight 0")
        return Lists(self._spelling, self._length, sorted(weighed), allowed, known, rare)

    def _take_common_words(
        self, guesses: WordSource | None
    ) -> tuple[dict[str, Exact | None], list[str], Mapping[str, Exact] | None]:
        language = self._spelling.language or USUAL_LANGUAGE
        self._spelling = replace(self._spelling, language=language)
        others = [] if guesses is None else list(self._read_words(guesses, "guesses"))
        self._length = self._length or USUAL_LENGTH
        lexicon = _load_lexicon(self._spelling, self._length)
        allowed, which = set(others) or lexicon.common, " among the guesses" if others else ""
        common = {word: weight for word, weight in lexicon.common.items() if word in allowed}
        kind = f"of {pluralize(self._length, 'letter')} in the language {quote(language)}{which}"
        if not common:
            raise InputError(f"there is no common word {kind}")
        self.notes.append(
            f"The answers are the {pluralize(len(common), 'common word')} {kind}. "
            "That is not the official list: answers=FILE gives another."
        )
        if self._spelling.has_accents and language in GAMES_WITHOUT_ACCENTS:
            self.notes.append("If your game drops accents, give accents=false.")
        return dict(common), others, None if others else lexicon.rare

    def _make_reader(self, name: str) -> ListReader:
        return ListReader(name, self._encoding, self._spelling, self._length)

    def _read_words(self, source: WordSource, name: str) -> dict[str, Exact | None]:
        """The different words of the right length, with their weights if they have any."""
        found = self._make_reader(name).read(source)
        if not found.words:
            raise InputError(f"{found.source} has no words")
        self.notes += found.notes
        words = self._spell(found)
        kept = self._choose_by_length(found, words, drops_others=name == "weights")
        if not "".join(words).isascii():
            letters = (tuple(self._spelling.split(word)) for word in words)
            words = list(map(self._shown.setdefault, letters, words))
        if name == "answers":
            self._note_oddities(found, [words[at] for at in kept])
        if not found.weights:
            return dict.fromkeys(words[at] for at in kept)
        return dict(_sum_weights(found, words, kept))

    def _spell(self, found: WordList) -> list[str]:
        if self._is_saved:
            return found.words
        words = list(map(self._spelling.tidy, found.words))
        text = "".join(words)
        if "'" in text:
            words = self._unquote(words)
        if JAMO.search(text) or SYLLABLES.search(text):
            words = self._spell_korean(found, words)
        return words

    def _unquote(self, words: list[str]) -> list[str]:
        """Unless some words have no quotes, and the quotes make up the others' length."""
        bare = [self._measure(word) for word in words if not _is_quoted(word)]
        wanted = (self._length or Counter(bare).most_common(1)[0][0]) if bare else None
        return [
            word[1:-1] if _is_quoted(word) and self._measure(word) != wanted else word
            for word in words
        ]

    def _spell_korean(self, found: WordList, words: list[str]) -> list[str]:
        """A tile is a jamo if the answers are written so, and otherwise a syllable."""
        if self._has_jamo is None:
            composed = list(map(compose, words))
            as_written, as_syllables = ({*map(self._measure, each)} for each in (words, composed))
            if self._length:
                fits = self._length in as_written
            else:
                fits = len(as_written) == 1 or len(as_syllables) > 1
            self._has_jamo = composed != words and fits
            if self._has_jamo:
                self.notes.append(
                    f"{found.source} spells its syllables jamo by jamo, so each jamo is a tile."
                )
        if not self._has_jamo:
            return list(map(compose, words))
        return [SYLLABLES.sub(lambda run: decompose(run[0]), word) for word in words]

    def _measure(self, word: str) -> int:
        return len(self._spelling.split(word))

    def _choose_by_length(self, found: WordList, words: list[str], drops_others: bool) -> list[int]:
        lengths, others = list(map(self._measure, words)), "answers"
        if self._length is None:
            self._length, others = Counter(lengths).most_common(1)[0][0], "other words"
        wanted = self._length
        if not 0 < wanted <= MAX_LETTERS:
            raise InputError(
                f"{found.source} has words of {wanted} letters; the limit is {MAX_LETTERS}"
            )
        kept = [at for at, length in enumerate(lengths) if length == wanted]
        if len(kept) < len(words) and not (drops_others or self._drops_other_lengths):
            at = next(at for at, length in enumerate(lengths) if length != wanted)
            raise found.make_error(
                found.places[at],
                f"{quote(words[at])} has {pluralize(lengths[at], 'letter')}, but the {others} have "
                f"{wanted}; length={wanted} leaves such words out",
            )
        if len(kept) < len(words):
            self._refuse_signs(found, words)
        if not kept:
            raise InputError(f"{found.source} has no word of {pluralize(wanted, 'letter')}")
        return kept

    def _refuse_signs(self, found: WordList, words: list[str]) -> None:
        """A footnote's mark must not decide whether a word has the right length."""
        for at, word in enumerate(words):
            signed = None if self._spelling.is_alphabetic(word) else SIGNED.fullmatch(word)
            if signed and self._length in (self._measure(word), self._measure(signed[1])):
                sign = word.replace(signed[1], "")[0]
                raise found.make_error(
                    found.places[at],
                    f"{quote(word)} has a sign beside its letters: take it away, "
                    f"or give tiles={quote(sign)} if it is a tile",
                )

    def _note_oddities(self, found: WordList, words: list[str]) -> None:
        if self._is_saved:
            return
        odd = [quote(word) for word in words if not self._spelling.is_alphabetic(word)]
        if 0 < len(odd) < len(words) / 2:
            self.notes.append(
                f"{found.source} has {pluralize(len(odd), 'word')} with more than letters, and "
                f"each sign is a tile: {join_names(odd, 3)}."
            )
        first, *others = found.words
        stands_out = first.istitle() and "".join(others).islower()
        if len(others) > 1 and (stands_out or WORD_HEADING.fullmatch(first)):
            self.notes.append(
                f"{found.source} begins with {quote(first)}, which is taken as a word. "
                "If it is a heading, put # before it."
            )
        text = "".join(found.words)
        if self._spelling.language is None and "I" in text and DOTLESS.search(text):
            self.notes.append(f"If {found.source} is Turkish, give language=tr, so that I is ı.")

    def _exclude(
        self, weighed: dict[str, Exact | None], source: WordSource
    ) -> dict[str, Exact | None]:
        make_key = self._spelling.make_key
        gone = set(map(make_key, self._make_reader("exclude").read_every_word(source)))
        left = {word: weight for word, weight in weighed.items() if make_key(word) not in gone}
        if not left:
            raise InputError("exclude= leaves no answer")
        count = len(weighed) - len(left)
        self.notes.append(
            f"exclude= rules out {count:,} of the {pluralize(len(weighed), 'answer')}."
        )
        return left

    def _weigh(self, answers: Iterable[str], source: WordSource) -> dict[str, Exact | None]:
        given = self._read_words(source, "weights")
        if None in given.values():
            raise InputError("weights= needs a number beside each word, as in: apple 40")
        known = {word: weight for word in answers if (weight := given.get(word)) is not None}
        if not known:
            raise InputError("weights= has none of the answers")
        missing = [word for word in answers if word not in known]
        least = min(filter(None, known.values()), default=0)
        if missing:
            self.notes.append(
                f"weights= lacks {pluralize(len(missing), 'answer')} ({join_names(missing, 3)}). "
                f"Each gets the least of the others' weights, {format_exact(least)}."
            )
        return {word: known.get(word, least) for word in answers}


def _is_quoted(word: str) -> bool:
    return len(word) > 2 and word[0] == word[-1] == "'"


def _sum_weights(found: WordList, words: list[str], kept: Iterable[int]) -> dict[str, Exact]:
    """The counts of Apple and apple add up. A line that comes twice counts once."""
    sums: dict[str, Exact] = {}
    first_places: dict[str, int] = {}
    for at in kept:
        first = first_places.setdefault(found.words[at], at)
        if first == at:
            sums[words[at]] = sums.get(words[at], 0) + found.weights[at]
        elif found.weights[first] != found.weights[at]:
            cause = (
                f"{quote(words[at])} has another weight in {found.unit} {found.places[first] + 1}"
            )
            raise found.make_error(found.places[at], cause)
    return sums


class _Lexicon(NamedTuple):
    common: dict[str, int]  # with their weights
    rare: dict[str, int]


@lru_cache(maxsize=4)
def _load_lexicon(spelling: Spelling, length: int) -> _Lexicon:
    """A language's words by how often they are used."""
    import wordfreq

    known = sorted(wordfreq.available_languages())
    if spelling.language not in known:
        raise unknown_name_error("language", spelling.language, known)
    weights = Counter[str]()
    for centibels, words in enumerate(wordfreq.get_frequency_list(spelling.language)):
        weight = max(round(USES * wordfreq.cB_to_freq(-centibels)), 1)
        for word in words:
            # Its words are case-folded. By way of a capital, a last sigma gets its form back.
            shown = spelling.tidy(word.replace("σ", "Σ"))
            if len(spelling.split(shown)) == length and spelling.is_alphabetic(shown):
                weights[shown] += weight
    return _divide(weights, _make_english_judge() if spelling.language == "en" else _is_common)


def _is_common(word: str, weight: int) -> bool:
    return weight >= COMMON


def _make_english_judge() -> Callable[[str, int], bool]:
    """A spelling dictionary knows the names and slurs, which games refuse, so rarer words can be let in."""
    from importlib.resources import files

    from spylls.hunspell import Dictionary

    folder = files("spylls.hunspell") / "data/en"  # by its bare name, it would look in ours first
    look_up = Dictionary.from_files(f"{folder}/en_US").lookuper

    def is_common(word: str, weight: int) -> bool:
        is_likely = weight >= COMMON_IN_DICTIONARY and not ROMAN_NUMERAL.fullmatch(word)
        return is_likely and bool(look_up(word, capitalization=False, allow_nosuggest=False))

    return is_common


def _divide(weights: dict[str, int], is_common: Callable[[str, int], bool]) -> _Lexicon:
    """Every language's texts quote some English, and English ones quote other scripts."""
    lexicon = _Lexicon({}, {})
    scripts = Counter[bool]()
    for word, weight in weights.items():
        scripts[_is_latin(word)] += weight
    for word, weight in weights.items():
        if _is_latin(word) == (scripts[True] > scripts[False]):
            (lexicon.common if is_common(word, weight) else lexicon.rare)[word] = min(
                weight, FAMILIAR
            )
    return lexicon


def _is_latin(word: str) -> bool:
    return word.isascii() or unicodedata.name(word[0], "").startswith("LATIN")
