"""Reads Structured Descriptive Data (TDWG SDD 1.1), as Xper, Lucid and DELTA's tools export it."""

import os
import re
from collections import defaultdict
from decimal import Decimal

from fewest.files.reading import read_bytes, read_text
from fewest.games.table.spreadsheet.grid import Grid
from fewest.games.table.spreadsheet.limits import MAX_BYTES
from fewest.games.table.spreadsheet.measurements import NUMBER
from fewest.games.table.taxonomy.dataset import (
    Dataset,
    Feature,
    Taxon,
    describe_text_characters,
    make_grid,
)
from fewest.games.table.taxonomy.elements import Element, parse_xml
from fewest.games.table.taxonomy.labels import Label, tidy_text
from fewest.games.table.taxonomy.scores import (
    INFINITY,
    NOT_APPLICABLE,
    UNKNOWN,
    Score,
    merge_scores,
    score_numbers,
)
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import pluralize, quote

CHARACTERS = {"CategoricalCharacter": "Categorical", "QuantitativeCharacter": "Quantitative"}
MARKUP = re.compile(r"</?(i|b|u|em|strong|sub|sup|br|p|span|font)\b[^<>]*>", re.IGNORECASE)
LOWER, UPPER = {"Min", "UMethLower", "ObserverEstLower"}, {"Max", "UMethUpper", "ObserverEstUpper"}
CENTRAL = {"Mean", "Med", "Median", "Mode", "Val"}
DEVIATIONS = 2  # on each side of a mean that comes without a range
NO_VALUE = ("", "null", "NaN")


def read_sdd(path: PathLike, encoding: str | None) -> Grid:
    name = repr(os.fspath(path))
    data = read_bytes(path, MAX_BYTES) if encoding is None else read_text(path, MAX_BYTES, encoding)
    root = parse_xml(name, data)
    described = [each for each in root.list_at("Dataset") if each.list_at("CodedDescriptions")]
    if not described:
        raise InputError(
            f"{name}, line {root.line}: it has no Dataset with CodedDescriptions, as an SDD file has"
        )
    dataset = _Reader(name, described[0]).read()
    if len(described) > 1:
        dataset.notes.append(f"Reading the first of {pluralize(len(described), 'data set')}.")
    return make_grid(dataset)


class _Reader:
    def __init__(self, name: str, dataset: Element) -> None:
        self._name, self._dataset = name, dataset
        self._language = dataset.attributes.get("lang")
        self._by_id = {
            (each.tag, each.attributes["id"]): each
            for each in dataset.walk()
            if "id" in each.attributes
        }
        self._features: dict[int, Feature] = {}
        self._keys: dict[tuple[str, str], int] = {}  # by the tag that scores it, and its id
        self._states: dict[str, tuple[int, int]] = {}  # by id: the character's key, and the place

    def read(self) -> Dataset:
        listed = [each for group in self._dataset.list_at("Characters") for each in group.children]
        for key, character in enumerate(listed):
            if character.tag in CHARACTERS:
                self._add_character(key, character)
        descriptions = self._dataset.list_at("CodedDescriptions", "CodedDescription")
        taxa = [self._read_taxon(each, number) for number, each in enumerate(descriptions, 1)]
        notes = describe_text_characters(sum(each.tag == "TextCharacter" for each in listed))
        title = self._get_label(self._dataset)
        return Dataset(self._name, self._features, taxa, self._read_rules(), title, notes)

    def _error(self, element: Element, cause: str) -> InputError:
        return InputError(f"{self._name}, line {element.line}: {cause}")

    def _get_label(self, element: Element | None) -> str:
        """In the data set's own language, if there is a choice."""
        labels = element.list_at("Representation", "Label") if element else []
        labels.sort(
            key=lambda label: label.attributes.get("lang", self._language) != self._language
        )
        return tidy_text(MARKUP.sub("", labels[0].text)).strip("_") if labels else ""

    def _follow(self, element: Element, tag: str) -> Element | None:
        return self._by_id.get((tag, element.attributes.get("ref", "")))

    def _add_character(self, key: int, character: Element) -> None:
        label = Label(self._get_label(character), f"character {key + 1}")
        self._keys[CHARACTERS[character.tag], character.attributes.get("id", "")] = key
        if character.tag == "QuantitativeCharacter":
            units = character.list_at("MeasurementUnit", "Label")
            units.sort(key=lambda unit: unit.attributes.get("role") != "Abbrev")
            self._features[key] = Feature(label, None, tidy_text(units[0].text) if units else "")
            return
        labels = []
        for place, state in enumerate(
            each for group in character.list_at("States") for each in group.children
        ):
            self._states[state.attributes.get("id", "")] = key, place
            text = self._get_label(state) or self._get_label(self._follow(state, "StateDefinition"))
            labels.append(Label(text, f"state {place + 1}"))
        self._features[key] = Feature(label, labels)

    def _read_taxon(self, description: Element, number: int) -> Taxon:
        scopes = description.list_at("Scope", "TaxonName")
        taxon = self._follow(scopes[0], "TaxonName") if len(scopes) == 1 else None
        name = self._get_label(taxon) or self._get_label(description) or f"taxon {number}"
        scores = defaultdict(list)
        for element in description.walk():
            if element.tag in CHARACTERS.values():
                key = self._keys.get((element.tag, element.attributes.get("ref", "")))
                if key is None:
                    ref = quote(element.attributes.get("ref", ""))
                    raise self._error(
                        element, f"no {element.tag.lower()} character has the id {ref}"
                    )
                scores[key].append(self._read_score(element, key))
        return Taxon(
            name, description.line, {key: merge_scores(each) for key, each in scores.items()}
        )

    def _read_score(self, element: Element, key: int) -> Score:
        scores = [
            NOT_APPLICABLE if status.attributes.get("code") == "NotApplicable" else UNKNOWN
            for status in element.list_at("Status")
        ]
        for state in element.list_at("State"):
            owner, place = self._find_state(state)
            if owner != key:
                raise self._error(
                    state, f"the state {quote(state.attributes['ref'])} is another character's"
                )
            scores.append(Score(frozenset([place])))
        measures = self._read_measures(element)
        return merge_scores([*scores, _score_measures(measures)] if measures else scores)

    def _find_state(self, state: Element) -> tuple[int, int]:
        ref = state.attributes.get("ref")
        if ref is None or ref not in self._states:
            raise self._error(state, f"no state has the id {quote(ref)}")
        return self._states[ref]

    def _read_measures(self, element: Element) -> dict[str, Decimal]:
        """By their types. A sample has its one value on the element itself."""
        measures = {}
        for measure in (element, *element.list_at("Measure")):
            text = measure.attributes.get("value", "").strip()
            if text in NO_VALUE:
                continue
            if "," in text or not re.fullmatch(NUMBER, text):
                raise self._error(measure, f"the value {quote(text)} is not a number")
            measures[measure.attributes.get("type", "Val")] = Decimal(text)
        return measures

    def _read_rules(self) -> dict[tuple[int, int], set[int]]:
        """A rule on a node of a character tree holds for all the characters below it."""
        ruled_out: dict[tuple[int, int], set[int]] = defaultdict(set)
        keys = {ref: key for (_, ref), key in self._keys.items()}
        for node in self._dataset.list_at("CharacterTrees", "CharacterTree", "Nodes", "CharNode"):
            refs = (each.attributes.get("ref") for each in node.list_at("Character"))
            dependents = {keys[ref] for ref in refs if ref in keys}
            for ancestor in self._list_ancestry(node):
                for state in self._list_ruling_states(ancestor):
                    ruled_out[state] |= dependents
        return dict(ruled_out)

    def _list_ancestry(self, node: Element) -> list[Element]:
        ancestry, seen = [node], set()
        for each in ancestry:
            for reference in each.list_at("Parent"):
                parent = self._follow(reference, "Node")
                if parent and id(parent) not in seen:
                    seen.add(id(parent))
                    ancestry.append(parent)
        return ancestry

    def _list_ruling_states(self, node: Element) -> set[tuple[int, int]]:
        ruling, allowing = (
            set(map(self._find_state, node.list_at("DependencyRules", rule, "State")))
            for rule in ("InapplicableIf", "OnlyApplicableIf")
        )
        for key in {key for key, _ in allowing}:
            ruling |= {
                (key, place) for place in range(len(self._features[key].states or ()))
            } - allowing
        return ruling


def _score_measures(measures: dict[str, Decimal]) -> Score:
    """A bound that comes alone leaves the other end open."""
    numbers = [measures[kind] for kind in measures.keys() & (LOWER | UPPER | CENTRAL)]
    has_lower, has_upper = (bool(measures.keys() & kinds) for kinds in (LOWER, UPPER))
    if has_lower != has_upper:
        numbers.append(INFINITY if has_lower else -INFINITY)
    elif not has_lower and {"Mean", "SD"} <= measures.keys():
        numbers += (measures["Mean"] + side * DEVIATIONS * measures["SD"] for side in (-1, 1))
    return score_numbers(numbers)
