"""Wordle, for words of any length in any alphabet."""

import os
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any

from fewest.core.extras import HasData, HasLook, HasRemarks, HasWords, built_in
from fewest.core.game import TableGame
from fewest.core.origin import get_origin
from fewest.files.word_list import normalise, read_words, split_letters
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import join_names

SPELLINGS = {"B": "b0-._x⬛⬜", "Y": "y1🟨🟦", "G": "g2🟩🟧"}  # with the high-contrast squares
COLOURS = {sign: colour for colour, signs in SPELLINGS.items() for sign in signs}
IGNORED_IN_REPLY = " ,\ufe0f\ufe0e"  # with the invisible marks that may follow a square
GREEN_DIGIT = 2  # in a reply in base 3, where black is 0 and yellow is 1


@built_in("wordle")
class Wordle(TableGame, HasData, HasLook, HasRemarks, HasWords):
    """Find the word. Each letter turns green (in place), yellow (elsewhere) or black."""

    look = "tiles"
    noun = "word"
    file_parameters = ("answers", "guesses")

    def __init__(
        self,
        answers: PathLike | Iterable[str] | None = None,
        guesses: PathLike | Iterable[str] | None = None,
        *,
        encoding: str | None = None,
    ) -> None:
        if answers is None:
            raise InputError(
                "wordle needs a word list: give answers=FILE, with one word a line, and perhaps "
                "guesses=FILE for more words that may be guessed (the README names a source)"
            )
        self._answers = read_words(answers, "answers", encoding)
        self.length = len(split_letters(self._answers[0]))
        others = [] if guesses is None else read_words(guesses, "guesses", encoding, self.length)
        self._guesses = sorted({*self._answers, *others})
        self._answers.sort()
        get_origin(self).files += [
            each for each in (answers, guesses) if isinstance(each, str | os.PathLike)
        ]

    def get_saved_parameters(self) -> dict[str, Any]:
        has_more = len(self._guesses) > len(self._answers)
        return {"answers": self._answers, "guesses": self._guesses if has_more else None}

    def secrets(self) -> list[str]:
        return self._answers

    def guesses(self) -> list[str]:
        return self._guesses

    def size(self) -> tuple[int, int]:
        return len(self._answers), len(self._guesses)

    def reply(self, guess: str, secret: str) -> str:
        """Greens first; then the secret's other letters go to yellows, from the left."""
        pairs = list(zip(split_letters(guess), split_letters(secret), strict=True))
        spare = [theirs for ours, theirs in pairs if ours != theirs]
        colours = ""
        for ours, theirs in pairs:
            if ours == theirs:
                colours += "G"
            elif ours in spare:
                spare.remove(ours)
                colours += "Y"
            else:
                colours += "B"
        return colours

    def traits(self, guess: str) -> list[str]:
        """Shared ones are just what the colours reveal: greens, and how many of a letter."""
        word = split_letters(guess)
        return [
            trait
            for place, letter in enumerate(word)
            for trait in _describe_traits(letter, place, word[:place].count(letter) + 1)
        ]

    def table(self, guesses: Sequence[str], secrets: Sequence[str]) -> Any:
        """The colours of one letter depend only on where the secret has it, so a secret's row is a
        sum of one ready row for each of its letters. A reply is a number in base 3."""
        import numpy as np

        dtype = np.min_scalar_type(3**self.length - 1)
        guess_letters = np.ascontiguousarray(self._encode_words(guesses).T)

        @cache
        def make_row(letter: int, places: tuple[int, ...]) -> Any:
            (holders,) = (guess_letters == letter).any(axis=0).nonzero()
            has = (guess_letters[:, holders] == letter).astype(dtype)
            spare = len(places) - has[list(places)].sum(axis=0, dtype=dtype)
            codes = np.zeros(len(holders), dtype)
            for place, here in enumerate(has):
                if place in places:
                    codes += here * (GREEN_DIGIT * 3**place)
                else:
                    yellow = np.minimum(here, spare)
                    spare -= yellow
                    codes += yellow * 3**place
            row = np.zeros(len(guesses), dtype)
            row[holders] = codes
            return row

        table = np.zeros((len(secrets), len(guesses)), dtype)
        for row, word in zip(table, self._encode_words(secrets).tolist(), strict=True):
            for letter in set(word):
                places = tuple(place for place, each in enumerate(word) if each == letter)
                row += make_row(letter, places)
        return table

    def _encode_words(self, words: Sequence[str]) -> Any:
        import numpy as np

        if not self._alphabet:
            return np.frombuffer("".join(words).encode(), np.uint8).reshape(-1, self.length)
        return np.array(
            [[self._alphabet[letter] for letter in split_letters(word)] for word in words]
        )

    @cached_property
    def _alphabet(self) -> dict[str, int]:
        """Empty if plain bytes will do."""
        if "".join(self._guesses).isascii():
            return {}
        every = {letter for word in self._guesses for letter in split_letters(word)}
        return {letter: number for number, letter in enumerate(sorted(every))}

    @cached_property
    def _allowed(self) -> frozenset[str]:
        return frozenset(self._guesses)

    def parse_guess(self, text: str) -> str:
        word = normalise(text)
        if len(split_letters(word)) != self.length:
            raise ValueError(f"it needs {self.length} letters")
        if word not in self._allowed:
            raise ValueError("it is not in the word lists")
        return word

    def parse_reply(self, text: str) -> str:
        signs = [sign for sign in text.lower() if sign not in IGNORED_IN_REPLY]
        if len(signs) != self.length or not all(sign in COLOURS for sign in signs):
            raise ValueError(f"it needs {self.length} colours: B, Y or G; 0, 1 or 2; or squares")
        return "".join(COLOURS[sign] for sign in signs)

    def remark_on_contradiction(self, moves: Sequence[tuple[str, str]]) -> list[str]:
        remarks = [
            f"No word gives {guess} the reply {reply}: of equal letters, the first turns yellow first."
            for guess, reply in moves
            if _has_yellow_after_black(split_letters(guess), reply)
        ]
        fits = [
            word
            for word in self._guesses
            if all(self.reply(guess, word) == reply for guess, reply in moves)
        ]
        if fits:
            found = f"these allowed guesses fit: {join_names(fits)}"
        else:
            found = "no allowed guess fits either"
        return [*remarks, f"Or the secret may be missing from the list of answers; {found}."]


def _has_yellow_after_black(word: Sequence[str], reply: str) -> bool:
    pairs = list(zip(word, reply, strict=True))
    return any(
        colour == "Y" and (letter, "B") in pairs[:at] for at, (letter, colour) in enumerate(pairs)
    )


@cache
def _describe_traits(letter: str, place: int, count: int) -> tuple[str, str]:
    many = f"the letter {letter!r}" if count == 1 else f"{letter!r} {count} times"
    return f"{letter!r} in place {place + 1}", many
