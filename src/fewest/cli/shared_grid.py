"""A game that is pasted into `assist` as a grid of replies. Its guesses must be asked for."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fewest.cli.output import has_waiting_input, note
from fewest.util.errors import InputError
from fewest.util.wording import pluralize

if TYPE_CHECKING:
    from fewest.model.extras import HasGrids
    from fewest.model.game import Game

TRAILER = re.compile(r"://|^#|^www\.|\w\.[a-z]{2,}\b")  # the link or hashtag under a grid


class SharedGrid:
    def __init__(self, reader: HasGrids) -> None:
        self._reader = reader
        self._replies: list[str] = []
        self._guesses: list[str] = []
        self._has_asked = False

    @classmethod
    def detect(cls, game: Game, line: str) -> SharedGrid | None:
        """A row by itself is a reply, unless more lines were pasted with it."""
        from fewest.model.extras import HasGrids, get_extra

        reader = get_extra(game, HasGrids)
        if reader is None:
            return None
        rows = reader.read_grid(line)
        is_pasted = bool(rows) and not reader.find_guess_in_row(line) and has_waiting_input()
        return cls(reader) if reader.heads_grid(line) or len(rows) > 1 or is_pasted else None

    def make_prompt(self) -> str:
        row = len(self._guesses)
        if row == len(self._replies) or has_waiting_input():
            return ""
        return f"word {row + 1} of {len(self._replies)} ({self._replies[row]})> "

    def take(self, line: str) -> tuple[tuple[str, str], ...] | None:
        """The moves, once every row has its word. The words are then forgotten, for another try."""
        rows = self._reader.read_grid(line)
        beside = self._reader.find_guess_in_row(line)
        if rows and not beside and not self._has_asked:
            self._has_asked = True
            note("A shared grid has no words. Type the words that were played, in order; or undo.")
        self._replies += rows
        if not beside and (rows or self._reader.heads_grid(line) or TRAILER.search(line)):
            return None
        self._guesses += [beside] if beside else line.replace(",", " ").split()
        if len(self._guesses) < len(self._replies):
            return None
        guesses, self._guesses = self._guesses, []
        if len(guesses) > len(self._replies):
            rows_left = pluralize(len(self._replies), "row")
            raise InputError(
                f"the grid has {rows_left}, and that is {pluralize(len(guesses), 'word')}"
            )
        return tuple(zip(guesses, self._replies, strict=True))
