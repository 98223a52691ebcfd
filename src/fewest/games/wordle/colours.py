"""Wordle's replies as people type or paste them: one at a time, or a whole game as a grid."""

import re
from collections.abc import Callable

from fewest.games.wordle.spelling import Spelling
from fewest.util.errors import InputError
from fewest.util.wording import pluralize

SIGNS = {"B": "bw0-._x⬛⬜", "Y": "y1🟨🟦🟪", "G": "g2🟩🟧"}  # with high contrast's, and Nerdle's
COLOURS = {sign: colour for colour, signs in SIGNS.items() for sign in signs}
SQUARES = {
    "black": "⬛",
    "white": "⬜",
    "yellow": "🟨",
    "blue": "🟦",
    "purple": "🟪",
    "green": "🟩",
    "orange": "🟧",
}
SHORTCODE = re.compile(rf":(?:large_)?({'|'.join(SQUARES)})(?:_large)?_square:")  # of chat programs
IGNORED = re.compile(r"[\s,\ufe0e\ufe0f]")  # with the invisible marks that may follow a square
BESIDE_ROW = re.compile(rf"[^\s|:=,\ufe0e\ufe0f{''.join(SQUARES.values())}]+")
# As in "Wordle 1,234 4/6*", "nerdlegame 728 3/6" or "Wordle (ES) #300 X/6".
HEADING = re.compile(r"[^\W\d]{2}.*\s[\dX]\d?/\d\d?\b", re.IGNORECASE)
TRAILER = re.compile(r"://|^#|^www\.|\w\.[a-z]{2,}\b")  # the link or hashtag under a grid


def read_colours(text: str, length: int) -> str:
    signs = _list_signs(text)
    if len(signs) == length and all(sign in COLOURS for sign in signs):
        return "".join(COLOURS[sign] for sign in signs)
    if len(_read_squares(text, length)) > 1 or HEADING.search(text):
        raise ValueError("a shared grid has no words, so give each of its rows with its word")
    raise ValueError(f"it needs {length} colours: B, Y or G; 0, 1 or 2; or squares")


def _read_squares(text: str, length: int) -> list[str]:
    """The replies that its squares make, whatever stands around them."""
    colours = "".join(COLOURS[sign] for sign in _list_signs(text) if sign in SQUARES.values())
    if len(colours) % length:
        return []
    return [colours[at : at + length] for at in range(0, len(colours), length)]


def read_row(text: str, spelling: Spelling, length: int) -> tuple[str, str] | None:
    """The one word that stands beside one row of squares, and that row."""
    rows = _read_squares(text, length)
    words: list[str] = BESIDE_ROW.findall(SHORTCODE.sub(" ", text))
    fitting = [word for word in words if len(spelling.split(spelling.tidy(word))) == length]
    if len(rows) == len(fitting) == 1 and spelling.is_alphabetic(fitting[0]):
        return fitting[0], rows[0]
    return None


class SharedGrid:
    """A game that is pasted into `assist`. Its words must be asked for."""

    def __init__(self, spelling: Spelling, length: int, note: Callable[[str], None]) -> None:
        self._spelling, self._length, self._note = spelling, length, note
        self._replies: list[str] = []
        self._guesses: list[str] = []
        self._has_asked = False

    def begins_with(self, line: str, has_more: bool) -> bool:
        """A row by itself is a reply, unless more lines were pasted with it."""
        rows = _read_squares(line, self._length)
        if HEADING.search(line) or len(rows) > 1:
            return True
        return bool(rows) and has_more and not read_row(line, self._spelling, self._length)

    def make_prompt(self) -> str:
        row = len(self._guesses)
        if row == len(self._replies):
            return ""
        return f"word {row + 1} of {len(self._replies)} ({self._replies[row]})> "

    def take(self, line: str) -> tuple[tuple[str, str], ...] | None:
        """The moves, once every row has its word. The words are then forgotten, for another try."""
        rows, move = _read_squares(line, self._length), read_row(line, self._spelling, self._length)
        if rows and not move and not self._has_asked:
            self._has_asked = True
            self._note(
                "A shared grid has no words. Type the words that were played, in order; or undo."
            )
        self._replies += rows
        if not move and (rows or HEADING.search(line) or TRAILER.search(line)):
            return None
        self._guesses += [move[0]] if move else line.replace(",", " ").split()
        if len(self._guesses) < len(self._replies):
            return None
        guesses, self._guesses = self._guesses, []
        if len(guesses) > len(self._replies):
            size, given = pluralize(len(self._replies), "row"), pluralize(len(guesses), "word")
            raise InputError(f"the grid has {size}, and that is {given}")
        return tuple(zip(guesses, self._replies, strict=True))


def _list_signs(text: str) -> str:
    return IGNORED.sub("", SHORTCODE.sub(lambda code: SQUARES[code[1]], text.lower()))
