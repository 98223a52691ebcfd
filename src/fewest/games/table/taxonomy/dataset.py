"""What DELTA, NEXUS and SDD have in common: taxa scored by characters, and the grid that they make."""

import os
import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

from fewest.games.table.grid import Character, Grid
from fewest.games.table.rows import INAPPLICABLE, MAX_BYTES, CodedCell, Row, check_size
from fewest.games.table.sources import NEXUS_SUFFIXES, SDD_SUFFIXES
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.files import read_text
from fewest.util.wording import MAX_QUOTE_LENGTH, pluralize, quote

DELTA_FILES = ("specs", "chars", "items")
INFINITY = Decimal("Infinity")

# By the key of a controlling feature, the states with which a dependent one applies.
# One controlling feature is enough to meet it.
Condition: TypeAlias = dict[int, frozenset[int]]


class Source:
    """A file's text, for messages that point into it."""

    def __init__(self, path: PathLike, encoding: str | None) -> None:
        self.name = repr(os.fspath(path))
        self.text = read_text(path, MAX_BYTES, encoding)

    def find_line(self, offset: int) -> int:
        return bisect_left(self._line_ends, offset) + 1

    def error(self, offset: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {self.find_line(offset)}: {cause}")

    def quote_from(self, offset: int) -> str:
        """The rest of the line."""
        return quote(self.text[offset : offset + MAX_QUOTE_LENGTH + 1].partition("\n")[0])

    @cached_property
    def _line_ends(self) -> "array[int]":
        return array("q", (end.start() for end in re.finditer("\n", self.text)))


class Label(NamedTuple):
    """Three names for a taxon, a character or a state. The shortest that tells it apart is used."""

    text: str
    numbered: str  # as "character 7"
    detailed: str = ""  # the text with its comments


class Score(NamedTuple):
    """What a file records of one character in one taxon: alternatives, of which any may hold."""

    states: frozenset[int] = frozenset()  # counted from 0
    span: tuple[Decimal, Decimal] | None = None
    may_be_anything: bool = False
    may_not_apply: bool = False


UNKNOWN = Score(may_be_anything=True)
NOT_APPLICABLE = Score(may_not_apply=True)


@dataclass
class Feature:
    """A character as its file describes it."""

    label: Label
    states: list[Label] | None  # None for a measurement
    unit: str = ""
    conditions: list[Condition] = field(default_factory=list)  # it applies where all are met
    reliability: float | None = None  # from 0 to 10
    pictures: dict[int, str] = field(default_factory=dict)  # by state


class Taxon(NamedTuple):
    label: Label  # rows with equal labels are forms of one taxon
    line: int
    scores: dict[int, Score]  # by the keys of features; a missing one is unknown
    abundance: float | None = None  # from 0 to 10
    picture: str = ""


@dataclass
class Dataset:
    name: str  # of its file, quoted
    files: list[PathLike]
    features: dict[int, Feature] = field(default_factory=dict)
    taxa: list[Taxon] = field(default_factory=list)
    excluded: set[int] = field(default_factory=set)  # features that only control others
    title: str = ""
    notes: list[str] = field(default_factory=list)

    def note_left_out(self, count: int, noun: str, reason: str = "") -> None:
        if count > 0:
            self.notes.append(f"Leaving out {pluralize(count, noun)}{reason}.")


def score_numbers(numbers: Iterable[Decimal]) -> Score:
    ordered = sorted(numbers)
    return Score(span=(ordered[0], ordered[-1])) if ordered else UNKNOWN


def merge_scores(scores: Iterable[Score]) -> Score:
    """One or another of them. Ranges become the one range that covers them all."""
    every = list(scores)
    if not every:
        return UNKNOWN
    return Score(
        frozenset(state for score in every for state in score.states),
        score_numbers(end for score in every for end in score.span or ()).span,
        any(score.may_be_anything for score in every),
        any(score.may_not_apply for score in every),
    )


def make_grid(dataset: Dataset) -> Grid:
    """The names are in the first column, and each other column is a character."""
    features = {key: each for key, each in dataset.features.items() if key not in dataset.excluded}
    if not dataset.taxa:
        raise InputError(f"{dataset.name} describes no taxa")
    if not features:
        raise InputError(f"{dataset.name} has no characters with states or numbers")
    check_size(dataset.name, len(dataset.taxa), len(features) + 1)
    _apply_dependencies(dataset)

    labels = list(dict.fromkeys(taxon.label for taxon in dataset.taxa))
    names = dict(zip(labels, _choose_names(labels), strict=True))
    rows = [Row(taxon.line, [names[taxon.label]]) for taxon in dataset.taxa]
    titles = _choose_names([feature.label for feature in features.values()])
    characters = {}
    pictures = {("", names[each.label]): each.picture for each in dataset.taxa if each.picture}
    for title, (key, feature) in zip(titles, features.items(), strict=True):
        states = tuple(_choose_names(feature.states or []))
        declared = None if feature.states is None else states
        subject = feature.label.text if feature.label.detailed else None
        characters[title] = Character(declared, feature.unit, subject, feature.reliability)
        pictures |= {(title, states[at]): name for at, name in feature.pictures.items()}
        scores = [taxon.scores.get(key, UNKNOWN) for taxon in dataset.taxa]
        cells = {score: _format_cell(score, states) for score in set(scores)}
        for row, score in zip(rows, scores, strict=True):
            row.cells.append(cells[score])
    corner = "taxon"
    while corner in map(_fold, titles):
        corner += " name"
    return Grid(
        dataset.name,
        [corner, *titles],
        rows,
        notes=dataset.notes,
        title=dataset.title,
        characters=characters,
        abundances={
            names[each.label]: each.abundance
            for each in reversed(dataset.taxa)
            if each.abundance is not None
        },
        pictures=pictures,
    )


def _apply_dependencies(dataset: Dataset) -> None:
    """Marks the features that some specimens of a taxon lack, and so on down each chain."""
    dependents: dict[int, set[int]] = {key: set() for key in dataset.features}
    for key, feature in dataset.features.items():
        for controller in set().union(*feature.conditions):
            dependents[controller].add(key)
    for _, _, scores, *_ in dataset.taxa:
        waiting = set().union(*dependents.values())
        while waiting:
            key = waiting.pop()
            conditions = dataset.features[key].conditions
            if not scores.get(key, UNKNOWN).may_not_apply and not all(
                _is_met(condition, scores) for condition in conditions
            ):
                scores[key] = NOT_APPLICABLE
                waiting |= dependents[key]


def _is_met(condition: Condition, scores: dict[int, Score]) -> bool:
    """An unknown controlling feature has no states, and so rules nothing out."""
    for controller, allowing in condition.items():
        score = scores.get(controller, UNKNOWN)
        if not score.may_not_apply and score.states <= allowing:
            return True
    return False


def _format_cell(score: Score, states: Sequence[str]) -> str:
    if score.may_not_apply:
        return INAPPLICABLE
    if score.may_be_anything or score.span == (-INFINITY, INFINITY):
        return ""
    if score.span is None:
        return CodedCell(*(states[state] for state in sorted(score.states)))
    low, high = score.span
    if low == -INFINITY:
        return f"<={high:f}"
    if high == INFINITY:
        return f">={low:f}"
    return f"{low:f}" if low == high else f"{low:f} to {high:f}"


def _choose_names(labels: Sequence[Label]) -> list[str]:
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


def _find_repeats(names: Sequence[str]) -> list[int]:
    counts = Counter(map(_fold, names))
    return [at for at, name in enumerate(names) if counts[_fold(name)] > 1]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def is_taxonomic(path: PathLike) -> bool:
    return is_delta(path) or Path(path).suffix.lower() in NEXUS_SUFFIXES + SDD_SUFFIXES


def is_delta(path: PathLike) -> bool:
    """Any folder is, so that the reader can say what it lacks."""
    if _is_folder(path):
        return True
    file = Path(path)
    return file.name.lower() in DELTA_FILES and all(find_file(file.parent, n) for n in DELTA_FILES)


def find_folder(path: PathLike) -> Path:
    """The path may be a data set's folder, or one of its files."""
    return Path(path) if _is_folder(path) else Path(path).parent


def find_file(folder: Path, name: str) -> Path | None:
    """Case does not matter, since many data sets come from DOS."""
    try:
        names = sorted(each.name for each in folder.expanduser().iterdir())
    except (OSError, ValueError, RuntimeError):
        return None
    spellings = {each.lower(): each for each in names}
    return folder / spellings[name.lower()] if name.lower() in spellings else None


def _is_folder(path: PathLike) -> bool:
    """Path's own methods raise on a long name, and on ~nobody."""
    return os.path.isdir(os.path.expanduser(path))  # noqa: PTH111, PTH112
