"""Gives characters and states names that are short, yet tell them apart."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fewest.games.table.spreadsheet.rows import INVISIBLE


class Label(NamedTuple):
    text: str
    numbered: str  # as "character 7"
    detailed: str = ""  # the text with its comments, or with its heading


def tidy_text(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(INVISIBLE))
    return " ".join(text.split())


def choose_names(labels: Sequence[Label]) -> list[str]:
    """Each label's text; failing that, with its details; failing that, with its number too."""
    names = [label.text or label.detailed or label.numbered for label in labels]
    for at in _find_repeats(names):
        names[at] = labels[at].detailed or names[at]
    taken = set(map(_fold, names))
    for at in _find_repeats(names):
        while _fold(names[at]) in taken:
            names[at] += f" ({labels[at].numbered})"
        taken.add(_fold(names[at]))
    return names


def choose_free_name(name: str, taken: Iterable[str]) -> str:
    folded = set(map(_fold, taken))
    while _fold(name) in folded:
        name += " name"
    return name


def _find_repeats(names: Sequence[str]) -> list[int]:
    counts = Counter(map(_fold, names))
    return [at for at, name in enumerate(names) if counts[_fold(name)] > 1]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")
