"""A language's words by how often they are used, from the optional package wordfreq."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from fewest.games.wordle.spelling import Spelling
from fewest.util.errors import InputError
from fewest.util.wording import unknown_name_error

USES = 10**9  # a weight is how often the word comes among so many
COMMON = 1000  # the least weight of a common word: one use in a million


class Lexicon(NamedTuple):
    common: dict[str, int]  # with their weights
    rare: dict[str, int]


def load_lexicon(spelling: Spelling, length: int) -> Lexicon:
    try:
        import wordfreq
    except ImportError:
        raise InputError(
            "wordle needs a word list. For the common words of a language, install the extra "
            "`words`: pip install 'fewest[words]'. Or give answers=FILE, with one word a line, and "
            "perhaps guesses=FILE for more words that may be guessed (the README names a source)"
        ) from None
    known = sorted(wordfreq.available_languages())
    if spelling.language not in known:
        raise unknown_name_error("language", spelling.language, known)
    weights = Counter[str]()
    for centibels, words in enumerate(wordfreq.get_frequency_list(spelling.language)):
        weight = max(round(USES * wordfreq.cB_to_freq(-centibels)), 1)
        for word in words:
            if len(spelling.split(word)) == length and spelling.is_alphabetic(word):
                # Its words are case-folded. By way of a capital, a last sigma gets its form back.
                weights[spelling.tidy(word.replace("σ", "Σ"))] += weight
    return _divide(weights)


def _divide(weights: dict[str, int]) -> Lexicon:
    """Every language's texts quote some English, and English ones quote other scripts."""
    lexicon = Lexicon({}, {})
    scripts = Counter[bool]()
    for word, weight in weights.items():
        scripts[_is_latin(word)] += weight
    for word, weight in weights.items():
        if _is_latin(word) == (scripts[True] > scripts[False]):
            (lexicon.common if weight >= COMMON else lexicon.rare)[word] = weight
    return lexicon


def _is_latin(word: str) -> bool:
    return word.isascii() or unicodedata.name(word[0], "").startswith("LATIN")
