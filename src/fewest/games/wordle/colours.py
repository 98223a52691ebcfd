"""Wordle's replies as people type or paste them."""

import re

from fewest.games.wordle.spelling import Spelling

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


def read_colours(text: str, length: int) -> str:
    signs = _list_signs(text)
    if len(signs) == length and all(sign in COLOURS for sign in signs):
        return "".join(COLOURS[sign] for sign in signs)
    if len(read_rows(text, length)) > 1 or HEADING.search(text):
        raise ValueError("a shared grid has no words, so give each of its rows with its word")
    raise ValueError(f"it needs {length} colours: B, Y or G; 0, 1 or 2; or squares")


def read_rows(text: str, length: int) -> list[str]:
    """The replies that its squares make, whatever stands around them."""
    colours = "".join(COLOURS[sign] for sign in _list_signs(text) if sign in SQUARES.values())
    if len(colours) % length:
        return []
    return [colours[at : at + length] for at in range(0, len(colours), length)]


def find_word(text: str, spelling: Spelling, length: int) -> str | None:
    """The one word that stands beside one row of squares."""
    if len(read_rows(text, length)) != 1:
        return None
    words: list[str] = BESIDE_ROW.findall(SHORTCODE.sub(" ", text))
    fitting = [word for word in words if len(spelling.split(spelling.tidy(word))) == length]
    return fitting[0] if len(fitting) == 1 and spelling.is_alphabetic(fitting[0]) else None


def _list_signs(text: str) -> str:
    return IGNORED.sub("", SHORTCODE.sub(lambda code: SQUARES[code[1]], text.lower()))
