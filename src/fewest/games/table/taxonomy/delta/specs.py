"""Reads the specifications: the characters' types, implicit values and dependencies."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from fewest.games.table.spreadsheet.limits import MAX_CELLS
from fewest.games.table.taxonomy.dataset import Feature
from fewest.games.table.taxonomy.delta import lists
from fewest.games.table.taxonomy.delta.directives import Directives, Word
from fewest.games.table.taxonomy.delta.markup import read_label
from fewest.games.table.taxonomy.scores import UNKNOWN, Score
from fewest.util.wording import pluralize, quote

TYPES = ("UM", "OM", "IN", "RN", "TE", "EUM", "EOM")
NUMERIC = ("IN", "RN")
ORDERED = ("OM", "EOM")
TEXT = "TE"
RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


class ImplicitValue(NamedTuple):
    if_missing: Score
    if_bare: Score  # where an item gives the character's number, but no value


@dataclass
class Specs:
    types: dict[int, str]  # of every character, by its number
    features: dict[int, Feature]  # all but the text characters

    def count_states(self, character: int) -> int:
        return len(self.features[character].states or ()) if character in self.features else 0


def read_specs(directives: Directives) -> Specs:
    descriptions = dict(enumerate(directives.descriptions, 1))
    for word in directives.list_words("NUMBER OF CHARACTERS"):
        if word.text.lstrip("0") != str(len(descriptions)):
            raise word.error(f"the character list has {len(descriptions):,}")
    types = dict.fromkeys(descriptions, "UM")
    for word in directives.list_words("CHARACTER TYPES"):
        characters, kind = _split_entry(word, len(types))
        if kind.upper() not in TYPES:
            raise word.error(f"the type must be one of {', '.join(TYPES)}")
        types.update(dict.fromkeys(characters, kind.upper()))
    features = {
        number: _read_feature(description, types[number])
        for number, description in descriptions.items()
        if types[number] != TEXT
    }
    specs = Specs(types, features)
    _check_state_counts(directives, specs)
    return specs


def read_implicit_values(directives: Directives, specs: Specs) -> dict[int, ImplicitValue]:
    values = {}
    for word in directives.list_words("IMPLICIT VALUES"):
        characters, states = _split_entry(word, len(specs.types))
        missing, colon, bare = states.partition(":")
        for character in characters:
            values[character] = ImplicitValue(
                Score(_read_states(word, missing, character, specs)),
                Score(_read_states(word, bare, character, specs)) if colon else UNKNOWN,
            )
    return values


def read_dependencies(directives: Directives, specs: Specs) -> dict[tuple[int, int], set[int]]:
    """For a character and one of its states, the characters that then do not apply."""
    ruled_out = _read_controls(directives, specs, "DEPENDENT CHARACTERS", "INAPPLICABLE CHARACTERS")
    allowed = _read_controls(directives, specs, "APPLICABLE CHARACTERS")
    controlled: dict[int, set[int]] = defaultdict(set)
    for (controller, _), dependents in allowed.items():
        controlled[controller] |= dependents
    for controller, dependents in controlled.items():
        for state in range(specs.count_states(controller)):
            ruled_out[controller, state] |= dependents - allowed[controller, state]
    return ruled_out


def _read_feature(description: lists.Description, kind: str) -> Feature:
    source, start, label, parts = description
    if kind not in NUMERIC:
        if not parts:
            cause = "has no states, and CHARACTER TYPES does not make it a number or text"
            raise source.error(start, f"{source.quote_from(start)} {cause}")
        return Feature(label, lists.read_states(description))
    if len(parts) > 1:
        cause = f"has states, but CHARACTER TYPES makes it a number ({kind})"
        raise source.error(start, f"{source.quote_from(start)} {cause}")
    return Feature(label, None, read_label(source, *parts[0]).text if parts else "")


def _check_state_counts(directives: Directives, specs: Specs) -> None:
    """A missing slash would join two states, and only the count can show it."""
    counts = {}
    for word in directives.list_words("NUMBERS OF STATES"):
        characters, count = _split_entry(word, len(specs.types))
        if not re.fullmatch("[0-9]{1,9}", count):
            raise word.error("expected a number of states after the comma")
        counts.update(dict.fromkeys(characters, int(count)))
    for number, (source, start, _, _) in enumerate(directives.descriptions, 1):
        listed, declared = specs.count_states(number), counts.get(number)
        if listed and listed != declared and (declared or listed == 1):
            cause = f"has {pluralize(listed, 'state')}, but should have {declared or 2}"
            raise source.error(start, f"{source.quote_from(start)} {cause} by NUMBERS OF STATES")


def _read_controls(
    directives: Directives, specs: Specs, *phrases: str
) -> defaultdict[tuple[int, int], set[int]]:
    controls: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
    size = 0
    for word in (word for phrase in phrases for word in directives.list_words(phrase)):
        controllers, rest = _split_entry(word, len(specs.types))
        states, *ranges = rest.split(":")
        if not ranges:
            raise word.error("expected a character, its states and its dependents, as in 4,2:16-18")
        dependents = {
            each for text in set(ranges) for each in _read_range(word, text, len(specs.types))
        }
        for controller in controllers:
            size += specs.count_states(controller) * len(dependents)
            if size > MAX_CELLS:
                raise word.error("there are too many dependencies")
            for state in _read_states(word, states, controller, specs):
                controls[controller, state] |= dependents
    return controls


def _split_entry(word: Word, character_count: int) -> tuple[range, str]:
    """As 3-8,TE."""
    characters, comma, rest = word.text.partition(",")
    if not comma:
        raise word.error("expected a comma after the character's number")
    return _read_range(word, characters, character_count), rest


def _read_states(word: Word, text: str, character: int, specs: Specs) -> frozenset[int]:
    count = specs.count_states(character)
    if count == 0:
        raise word.error(f"character {character} has no states")
    ranges = (_read_range(word, each, count, "state") for each in set(text.split("/")))
    return frozenset(number - 1 for numbers in ranges for number in numbers)


def _read_range(word: Word, text: str, count: int, noun: str = "character") -> range:
    found = RANGE.fullmatch(text)
    if found:
        first, last = int(found[1]), int(found[2] or found[1])
        if 1 <= first <= last <= count:
            return range(first, last + 1)
    raise word.error(f"expected a {noun} from 1 to {count:,}, but found {quote(text)}")
