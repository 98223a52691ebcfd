"""Wordle, for words of any length in any alphabet."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from fewest.games.wordle.colours import SharedGrid, read_colours, read_row
from fewest.games.wordle.list_files import SavedWords
from fewest.games.wordle.lists import MAX_LETTERS, ListMaker, Lists
from fewest.games.wordle.spelling import Spelling, read_spelling
from fewest.model.extras import Extras, Grid, Look, OpenLists, Pairer, Vocabulary
from fewest.model.game import Number, TableGame, built_in, get_origin, is_inherited
from fewest.util.arguments import PathLike, require_int
from fewest.util.errors import InputError, warn
from fewest.util.numbers import encode_number
from fewest.util.wording import join_names, quote


@built_in("wordle")
class Wordle(TableGame, Extras, OpenLists):
    """Find the word. Each letter turns green (in place), yellow (elsewhere) or black."""

    vocabulary = Vocabulary(noun="word")

    def __init__(
        self,
        answers: PathLike | Iterable[str] | Mapping[str, Number] | None = None,
        guesses: PathLike | Iterable[str] | None = None,
        *,
        weights: PathLike | Mapping[str, Number] | None = None,
        exclude: PathLike | Iterable[str] | None = None,
        length: int | None = None,
        language: str | None = None,
        accents: bool = True,
        encoding: str | None = None,
        tiles: str | Iterable[str] | None = None,
    ) -> None:
        if length is not None:
            length = require_int("length", length, 1, MAX_LETTERS)
        if answers is None and language is None:
            answers = weights
        maker = ListMaker(read_spelling(language, accents, tiles), length, encoding)
        self._take(maker.make(answers, guesses, weights, exclude))
        sources, origin = (answers, guesses, weights, exclude), get_origin(self)
        origin.files += [each for each in sources if isinstance(each, str | os.PathLike)]
        origin.notes += dict.fromkeys(maker.notes)
        origin.has_weights = len(set(self._lists.weights.values())) > 1

    def _take(self, lists: Lists) -> None:
        self._lists, self._split, self.length = lists, lists.spelling.split, lists.length

    def _with_lists(self, lists: Lists) -> "Wordle":
        game = Wordle.__new__(Wordle)
        Wordle._take(game, lists)
        get_origin(game).files += get_origin(self).files
        return game

    def get_saved_parameters(self) -> dict[str, Any]:
        """The later ones stand only where they make a difference."""
        lists = self._lists
        guesses = lists.guesses if len(lists.guesses) > len(lists.answers) else None
        saved: dict[str, Any] = {"answers": lists.answers, "guesses": guesses}
        if lists.weights and is_inherited(self, Wordle.weight):
            saved["weights"] = {word: encode_number(lists.weights[word]) for word in lists.answers}
        return saved | lists.spelling.save(lists.guesses)

    @classmethod
    def read_saved_parameters(cls, saved: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in saved.items() if (name, value) != ("tiles", None)}
        for name in ("answers", "guesses", "weights", "exclude"):
            if isinstance(given.get(name), str):
                raise InputError(
                    f"the file's {name} must be written out, not the name of another file"
                )
            if isinstance(given.get(name), list):
                given[name] = SavedWords(given[name])
        return given

    def secrets(self) -> list[str]:
        return self._lists.answers

    def guesses(self) -> list[str]:
        return self._lists.guesses

    def size(self) -> tuple[int, int]:
        return len(self._lists.answers), len(self._lists.guesses)

    def weight(self, secret: str) -> Number:
        return self._lists.weights.get(secret, 1)

    def reply(self, guess: str, secret: str) -> str:
        """Greens first; then the secret's other letters go to yellows, from the left."""
        pairs = list(zip(self._split(guess), self._split(secret), strict=True))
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
        word = self._split(guess)
        return [
            trait
            for place, letter in enumerate(word)
            for trait in _describe_traits(letter, place, word[:place].count(letter) + 1)
        ]

    def table(self, guesses: Sequence[str], secrets: Sequence[str]) -> Any:
        from fewest.games.wordle.arrays import tabulate

        return tabulate(self._encode_words(guesses), self._encode_words(secrets))

    def make_pairer(self, items: Sequence[str]) -> Pairer | None:
        from fewest.games.wordle.arrays import make_pairer

        if 3**self.length >= 1 << 32:  # a pair's number must leave room for its position's
            return None
        return make_pairer(self._encode_words(items))

    def _encode_words(self, words: Sequence[str]) -> Any:
        import numpy as np

        if not self._alphabet:
            return np.frombuffer("".join(words).encode(), np.uint8).reshape(-1, self.length)
        return np.array(
            [[self._alphabet[letter] for letter in self._split(word)] for word in words]
        )

    @cached_property
    def _alphabet(self) -> dict[str, int]:
        """Empty if plain bytes will do."""
        if "".join(self._lists.guesses).isascii() and not self._lists.spelling.groups:
            return {}
        every = {letter for word in self._lists.guesses for letter in self._split(word)}
        return {letter: number for number, letter in enumerate(sorted(every))}

    @cached_property
    def _allowed(self) -> frozenset[str]:
        return frozenset(self._lists.guesses)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {self._lists.spelling.make_key(word): word for word in self._lists.guesses}

    def _find_word(self, text: str) -> str | None:
        spelling = self._lists.spelling
        word = text if text in self._allowed else spelling.tidy(text)
        return word if word in self._allowed else self._by_key.get(spelling.make_key(text))

    def parse_guess(self, text: str) -> str:
        if word := self._find_word(text):
            return word
        if len(self._split(self._lists.spelling.tidy(text))) != self.length:
            raise ValueError(f"it needs {self.length} letters")
        if Spelling(language="tr").tidy(text) in self._allowed:
            raise ValueError("it is not in the word lists; for Turkish capitals, give language=tr")
        if self._lists.rare is None and len(self._lists.guesses) == len(self._lists.answers):
            raise ValueError("it is not in the word lists; guesses=FILE allows more words")
        raise ValueError("it is not in the word lists")

    def parse_reply(self, text: str) -> str:
        return read_colours(text, self.length)

    def open_grid(self, line: str, has_more: bool, note: Callable[[str], None]) -> Grid | None:
        grid = SharedGrid(self._lists.spelling, self.length, note)
        return grid if grid.begins_with(line, has_more) else None

    def read_row(self, line: str) -> tuple[str, str] | None:
        return read_row(line, self._lists.spelling, self.length)

    def admit(self, guesses: Iterable[str]) -> "Wordle":
        lists = self._lists
        if lists.rare is None:
            return self
        words = {lists.spelling.tidy(text) for text in guesses if self._find_word(text) is None}
        new = {word for word in words if word in lists.rare}
        for word in sorted(words - new):
            if len(self._split(word)) == self.length and lists.spelling.is_alphabetic(word):
                warn(f"{quote(word)} is not a known word. It is taken as it is typed.")
                new.add(word)
        if not new:
            return self
        return self._with_lists(replace(lists, guesses=sorted([*lists.guesses, *new])))

    def widen(self, moves: Sequence[tuple[str, str]]) -> "Wordle | None":
        lists, rare = self._lists, self._lists.rare or {}
        fits = set(self._list_fitting([*lists.guesses, *rare], moves)).difference(lists.answers)
        if not fits:
            return None
        weights = dict(lists.weights)
        if weights:
            least = min(filter(None, weights.values()))
            weights |= {word: rare.get(word, least) for word in fits}
        answers, guesses = sorted([*lists.answers, *fits]), sorted({*lists.guesses, *fits})
        return self._with_lists(replace(lists, answers=answers, guesses=guesses, weights=weights))

    def strike(self, guess: str) -> "Wordle":
        lists = self._lists
        answers = [word for word in lists.answers if word != guess]
        if not answers:
            raise InputError(f"{quote(guess)} is the only answer")
        guesses = [word for word in lists.guesses if word != guess]
        rare = lists.rare and {word: weight for word, weight in lists.rare.items() if word != guess}
        return self._with_lists(replace(lists, answers=answers, guesses=guesses, rare=rare))

    def _list_fitting(
        self, words: Sequence[str], moves: Sequence[tuple[str, str]]
    ) -> Sequence[str]:
        for guess, reply in moves:
            words = [word for word in words if self.reply(guess, word) == reply]
        return words

    def describe_look(self) -> Look:
        return Look(
            "Wordle",
            f"The secret is one of {len(self._lists.answers):,} words of {self.length} letters. Each letter "
            "of a guess turns green if it is in the right place, yellow if it belongs elsewhere, "
            "and otherwise grey.",
            "tiles",
            self.length,
            win="G" * self.length,
            groups=self._lists.spelling.groups,
            splits_marks=self._lists.spelling.splits_marks,
        )

    def remark_on_advice(self) -> list[str]:
        return [
            "A reply is a colour for each letter: G green, Y yellow and B grey; or the squares."
        ]

    def remark_on_bad_reply(self) -> list[str]:
        return ["If you played another word, type both: WORD=COLOURS."]

    def remark_on_contradiction(self, moves: Sequence[tuple[str, str]]) -> list[str]:
        remarks = [
            f"No word gives {guess} the reply {reply}: of equal letters, the first turns yellow first."
            for guess, reply in moves
            if _has_yellow_after_black(self._split(guess), reply)
        ]
        fits = self._list_fitting(self._lists.guesses, moves)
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
