"""Reads a DELTA data set (Dallwitz and Paine): the files specs, chars and items in one folder."""

import os
import re
from collections import defaultdict
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from fewest.games.table.rows import MAX_CELLS
from fewest.games.table.taxonomy.dataset import (
    DELTA_FILES,
    NOT_APPLICABLE,
    UNKNOWN,
    Dataset,
    Feature,
    Label,
    Score,
    Taxon,
    find_file,
    find_folder,
    merge_scores,
    score_numbers,
)
from fewest.games.table.taxonomy.delta_syntax import (
    Description,
    Directives,
    Item,
    Passage,
    read_label,
)
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import join_names, pluralize, quote

TYPES = ("UM", "OM", "IN", "RN", "TE", "EUM", "EOM")
NUMERIC = ("IN", "RN")
ORDERED = ("OM", "EOM")
TEXT = "TE"
MAX_GRADE = 10  # of a reliability or an abundance

COUNT = re.compile(r"[0-9]{1,9}")
RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
STATE_NUMBER = re.compile(r"([0-9]{1,9})\.(?!\S)")
AMOUNT = r"(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})"
NUMBERS = re.compile(r"(?:\((N)-\))?(N)(?:-(N))?(?:-(N))?(?:\(-(N)\))?".replace("N", f"-?{AMOUNT}"))
COMMENT_INSIDE_NUMBER = re.compile(r"[0-9.] +[0-9.]")
OUTWARDS = (Context(6, ROUND_FLOOR), Context(6, ROUND_CEILING))

FILE_KIND = re.compile(r"\b(specifications?|specs)\b", re.IGNORECASE)
TIME_STAMP = re.compile(r"#(DATE|TIME)")
BOILERPLATE = ("dataset", "data set", "data", "delta")
PADDING = " ~-–—:.,"


def read_delta(path: PathLike, encoding: str | None) -> Dataset:
    folder = find_folder(path)
    specs, chars, items = files = [find_file(folder, name) for name in DELTA_FILES]
    if not (specs and chars and items):
        missing = [name for name, file in zip(DELTA_FILES, files, strict=True) if not file]
        raise InputError(
            f"{os.fspath(folder)!r} is a folder, but not a DELTA data set, which has the "
            f"files specs, chars and items: it lacks {join_names(missing)}"
        )
    directives = Directives(encoding)
    directives.add_file(specs)
    directives.add_file(chars, "CHARACTER LIST")
    if not directives.descriptions:
        raise InputError(f"{os.fspath(chars)!r} has no CHARACTER LIST")
    directives.add_file(items, "ITEM DESCRIPTIONS")

    characters = _Characters(directives)
    dataset = Dataset(repr(os.fspath(items)), [*directives.files], characters.features)
    dataset.title = _find_title(directives)
    dataset.note_left_out(len(characters.types) - len(characters.features), "text character")
    dataset.excluded = _find_excluded(directives, "CHARACTERS", len(characters.types))
    dataset.excluded &= characters.features.keys()
    dataset.note_left_out(len(dataset.excluded), "character", " that the data set excludes")

    taxa = _read_taxa(directives.items, characters)
    for number, reliability in _read_grades(
        directives, "CHARACTER RELIABILITIES", len(characters.types)
    ).items():
        if number in characters.features:
            characters.features[number].reliability = reliability
    abundances = _read_grades(directives, "ITEM ABUNDANCES", len(taxa))
    taxa = [taxon._replace(abundance=abundances.get(at)) for at, taxon in enumerate(taxa, 1)]
    excluded = _find_excluded(directives, "ITEMS", len(taxa))
    for entry in directives.list_entries("STOP AFTER ITEM"):
        excluded.update(range(_read_count(entry, entry.text) + 1, len(taxa) + 1))
    dataset.taxa = [taxon for number, taxon in enumerate(taxa, 1) if number not in excluded]
    dataset.note_left_out(len(excluded), "item", " that the data set excludes")
    return dataset


def _find_title(directives: Directives) -> str:
    """The heading, or else the start of a line such as *SHOW Grasses - specifications."""
    for heading in directives.by_phrase["HEADING"]:
        return TIME_STAMP.sub("", read_label(heading).text).strip(PADDING)
    for show in directives.by_phrase["SHOW"]:
        before, *rest = FILE_KIND.split(read_label(show).text, maxsplit=1)
        title = before.strip(PADDING)
        if rest and title.casefold() not in BOILERPLATE:
            return title
    return ""


def _find_excluded(directives: Directives, kind: str, count: int) -> set[int]:
    included = _read_list(directives, f"INCLUDE {kind}", count)
    unlisted = set(range(1, count + 1)) - included if included else set()
    return unlisted | _read_list(directives, f"EXCLUDE {kind}", count)


def _read_taxa(items: list[Item], characters: "_Characters") -> list[Taxon]:
    """A variant item takes what it leaves unsaid from its main item, and may take its name."""
    taxa = []
    main = None
    for number, item in enumerate(items, 1):
        label = read_label(item.name, f"item {number}")
        line, scores = item.name.source.find_line(item.name.start), characters.score(item, label)
        if not item.is_variant:
            if not label.detailed:
                raise item.name.source.error(item.name.start, f"item {number} has no name")
            main = Taxon(label, line, characters.if_missing | scores)
            taxa.append(main)
        elif main:
            is_named = label.text not in ("", main.label.text)
            taxa.append(Taxon(label if is_named else main.label, line, main.scores | scores))
        else:
            raise item.name.error("this variant follows no main item")
    return taxa


class _Characters:
    """The character list under its specifications, which say what an attribute means."""

    def __init__(self, directives: Directives) -> None:
        self._directives = directives
        self.types = dict.fromkeys(range(1, len(directives.descriptions) + 1), "UM")
        self._read_types()
        self.features = {
            number: self._read_feature(number, description)
            for number, description in enumerate(directives.descriptions, 1)
            if self.types[number] != TEXT
        }
        self._check_state_counts()
        self._read_dependencies()
        self.if_missing: dict[int, Score] = {}
        self._scores: dict[tuple[int, str], Score] = {}  # by a character and its values
        self._read_implicit_values()
        self._without_extremes = _read_list(directives, "USE NORMAL VALUES", len(self.types))
        self._absolute_errors = self._read_errors("ABSOLUTE ERROR")
        self._percent_errors = self._read_errors("PERCENT ERROR")

    def _list_settings(self, *phrases: str) -> list[tuple[Passage, int, str]]:
        return _list_settings(self._directives, phrases, len(self.types))

    def _read_types(self) -> None:
        for entry in self._directives.list_entries("NUMBER OF CHARACTERS"):
            if _read_count(entry, entry.text) != len(self.types):
                raise entry.error(f"the character list has {len(self.types):,}")
        for entry, character, kind in self._list_settings("CHARACTER TYPES"):
            if kind.upper() not in TYPES:
                raise entry.error(f"the type must be one of {', '.join(TYPES)}")
            self.types[character] = kind.upper()

    def _read_feature(self, number: int, description: Description) -> Feature:
        name, parts = description
        label = read_label(name, f"character {number}")
        if self.types[number] in NUMERIC:
            if len(parts) > 1:
                raise name.error("it has states, but CHARACTER TYPES makes it a number")
            return Feature(label, None, read_label(parts[0]).text if parts else "")
        if not parts:
            raise name.error(
                "it has no states, and CHARACTER TYPES does not make it a number or text"
            )
        states = []
        for state, part in enumerate(parts, 1):
            found = STATE_NUMBER.match(part.source.text, part.start, part.end)
            if not found or int(found[1]) != state:
                raise part.error(f"expected state {state} of {label.numbered}")
            states.append(read_label(part._replace(start=found.end()), f"state {state}"))
        return Feature(label, states)

    def _count_states(self, character: int) -> int:
        return len(self.features[character].states or ()) if character in self.features else 0

    def _check_state_counts(self) -> None:
        """A missing slash would join two states, and only the count can show it."""
        settings = self._list_settings("NUMBERS OF STATES")
        counts = {character: _read_count(entry, text) for entry, character, text in settings}
        for number, (name, _) in enumerate(self._directives.descriptions, 1):
            listed, declared = self._count_states(number), counts.get(number)
            if listed and listed != declared and (declared or listed == 1):
                found, wanted = pluralize(listed, "state"), declared or 2
                raise name.error(f"it has {found}, but should have {wanted} by NUMBERS OF STATES")

    def _read_states(self, entry: Passage, text: str, character: int) -> frozenset[int]:
        count = self._count_states(character)
        if count == 0:
            raise entry.error(f"character {character} has no states")
        ranges = (_read_range(entry, each, count) for each in set(text.split("/")))
        return frozenset(number - 1 for numbers in ranges for number in numbers)

    def _read_dependencies(self) -> None:
        for (controller, dependent), states in self._read_controls("APPLICABLE CHARACTERS").items():
            self.features[dependent].conditions.append({controller: states})
        ruling = self._read_controls("DEPENDENT CHARACTERS", "INAPPLICABLE CHARACTERS")
        for (controller, dependent), states in ruling.items():
            others = frozenset(range(self._count_states(controller))) - states
            self.features[dependent].conditions.append({controller: others})

    def _read_controls(self, *phrases: str) -> dict[tuple[int, int], frozenset[int]]:
        """By a controlling and a dependent character, the states that are listed."""
        controls: dict[tuple[int, int], frozenset[int]] = defaultdict(frozenset)
        size = 0
        for entry, controller, text in self._list_settings(*phrases):
            listed, *ranges = text.split(":")
            if not ranges:
                raise entry.error(
                    "expected a character, its states and dependents, as in 4,2:16-18"
                )
            states = self._read_states(entry, listed, controller)
            dependents = {
                at for each in set(ranges) for at in _read_range(entry, each, len(self.types))
            }
            size += self._count_states(controller) * len(dependents)
            if size > MAX_CELLS:
                raise entry.error("there are too many dependencies")
            for dependent in (dependents & self.features.keys()) - {controller}:
                controls[controller, dependent] |= states
        return controls

    def _read_implicit_values(self) -> None:
        """In 4,1:2 an item without character 4 has state 1, and one with a bare 4 has state 2."""
        for entry, character, text in self._list_settings("IMPLICIT VALUES"):
            if_missing, colon, if_bare = text.partition(":")
            self.if_missing[character] = Score(self._read_states(entry, if_missing, character))
            if colon:
                self._scores[character, ""] = Score(self._read_states(entry, if_bare, character))

    def _read_errors(self, phrase: str) -> dict[int, Decimal]:
        errors = {}
        for entry, character, text in self._list_settings(phrase):
            if not re.fullmatch(AMOUNT, text):
                raise entry.error("expected a number after the comma")
            errors[character] = Decimal(text)
        return errors

    def score(self, item: Item, label: Label) -> dict[int, Score]:
        scores = {}
        for character, values, start in item.attributes:
            key = character, values.strip()
            try:
                if (
                    character in scores
                    and not self._directives.by_phrase["ACCEPT DUPLICATE VALUES"]
                ):
                    raise InputError(f"character {character} is given twice")
                if key not in self._scores:
                    self._scores[key] = self._parse_values(*key)
            except InputError as error:
                code = quote(f"{character},{values.replace(' ', '<...>')}".rstrip(","))
                cause = f"{code} of {quote(label.text or label.detailed)}: {error}"
                raise item.name.source.error(start, cause) from None
            scores[character] = self._scores[key]
        return scores

    def _parse_values(self, character: int, values: str) -> Score:
        """For a key, 1/3 and 1&3 come to the same: either state may be seen."""
        if character not in self.types:
            raise InputError(f"the characters are numbered from 1 to {len(self.types):,}")
        if character not in self.features or not values:
            return UNKNOWN
        if COMMENT_INSIDE_NUMBER.search(values):
            raise InputError("a separator is missing beside a comment")
        if self.types[character] in NUMERIC:
            parse, variable = self._parse_numbers, UNKNOWN
        else:
            parse, variable = (
                self._parse_states,
                Score(frozenset(range(self._count_states(character)))),
            )
        special = {"U": UNKNOWN, "V": variable, "-": NOT_APPLICABLE}
        alternatives = dict.fromkeys(re.split("[/&]", values.replace(" ", "")))
        return merge_scores(special.get(each) or parse(character, each) for each in alternatives)

    def _parse_states(self, character: int, text: str) -> Score:
        """Between unordered states lie only their blends, so there 1-3 does not include 2."""
        numbers, count = text.split("-"), self._count_states(character)
        if not all(COUNT.fullmatch(number) and 1 <= int(number) <= count for number in numbers):
            raise InputError(f"expected a state from 1 to {count:,}, U, V or -")
        states = frozenset(int(number) - 1 for number in numbers)
        if self.types[character] in ORDERED:
            states = frozenset(range(min(states), max(states) + 1))
        return Score(states)

    def _parse_numbers(self, character: int, text: str) -> Score:
        found = NUMBERS.fullmatch(text)
        if not found:
            raise InputError("expected a number, a range such as (5-)15-30(-40), U, V or -")
        numbers = [Decimal(each) for each in found.group(2, 3, 4) if each]
        if len(numbers) == 1:
            numbers += self._list_error_bounds(character, numbers[0])
        if character not in self._without_extremes:
            numbers += (Decimal(each) for each in found.group(1, 5) if each)
        return score_numbers(numbers)

    def _list_error_bounds(self, character: int, value: Decimal) -> list[Decimal]:
        bounds = []
        if character in self._absolute_errors:
            error = self._absolute_errors[character]
            bounds += [value - error, value + error]
        if character in self._percent_errors:
            factor = 1 + self._percent_errors[character] / 100
            bounds += [value * factor, *(each.divide(value, factor) for each in OUTWARDS)]
        return bounds


def _list_settings(
    directives: Directives, phrases: tuple[str, ...], count: int
) -> list[tuple[Passage, int, str]]:
    """An entry such as 3-8,TE gives each of its characters, or items, the text after the comma."""
    settings: list[tuple[Passage, int, str]] = []
    for entry in directives.list_entries(*phrases):
        numbers, comma, text = entry.text.partition(",")
        if not comma:
            raise entry.error("expected a comma after the number")
        settings += ((entry, at, text) for at in _read_range(entry, numbers, count))
        if len(settings) > MAX_CELLS:
            raise entry.error("there are too many entries")
    return settings


def _read_grades(directives: Directives, phrase: str, count: int) -> dict[int, float]:
    grades = {}
    for entry, number, text in _list_settings(directives, (phrase,), count):
        if not re.fullmatch(AMOUNT, text) or float(text) > MAX_GRADE:
            raise entry.error(f"expected a number from 0 to {MAX_GRADE} after the comma")
        grades[number] = float(text)
    return grades


def _read_list(directives: Directives, phrase: str, count: int) -> set[int]:
    entries = directives.list_entries(phrase)
    return {number for entry in entries for number in _read_range(entry, entry.text, count)}


def _read_range(entry: Passage, text: str, count: int) -> range:
    found = RANGE.fullmatch(text)
    if found:
        first, last = int(found[1]), int(found[2] or found[1])
        if 1 <= first <= last <= count:
            return range(first, last + 1)
    raise entry.error(f"expected numbers from 1 to {count:,}, but found {quote(text)}")


def _read_count(entry: Passage, text: str) -> int:
    if not COUNT.fullmatch(text):
        raise entry.error(f"expected a whole number, but found {quote(text)}")
    return int(text)
