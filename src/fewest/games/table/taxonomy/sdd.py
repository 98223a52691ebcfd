"""Reads Structured Descriptive Data (TDWG SDD 1.1), as Xper, Lucid and DELTA's tools export it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from statistics import fmean
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fewest.games.table.formatting import make_superscript
from fewest.games.table.rows import MAX_BYTES, tidy_cell
from fewest.games.table.taxonomy.dataset import (
    INFINITY,
    NOT_APPLICABLE,
    UNKNOWN,
    Condition,
    Dataset,
    Feature,
    Label,
    Score,
    Taxon,
    merge_scores,
    score_numbers,
)
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.files import read_bytes, read_text
from fewest.util.wording import quote

LINE = "#line"  # an attribute that no file can have
CHARACTERS = {"CategoricalCharacter": "Categorical", "QuantitativeCharacter": "Quantitative"}
SUPERSCRIPT = re.compile(r"<sup>([^<>]*)</sup>", re.IGNORECASE)
BREAK = re.compile(r"</?(br|p)\b[^<>]*>", re.IGNORECASE)
MARKUP = re.compile(r"</?(i|b|u|em|strong|sub|sup|span|font)\b[^<>]*>", re.IGNORECASE)
DOUBLE = re.compile(
    r"[+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][+-]?0*[0-9]{1,2})?"
)
RATINGS = {
    f"Rating{stars}of5": 2.5 * (stars - 1) for stars in range(1, 6)
}  # as DELTA's reliabilities
NO_VALUE = ("", "null", "NaN")

MEASURES = {  # what each type of measure says of a specimen
    "lower": "Min MinOC UMethLower ObserverEstLower PercLower SDRangeLower",
    "upper": "Max MaxOC UMethUpper ObserverEstUpper PercUpper SDRangeUpper",
    "central": "Mean HMean GeoMean InterqMean TrimMean Med Median Mode Val UMethCentral "
    "ObserverEstCentral ConfIntervalLower ConfIntervalUpper",
    "deviation": "SD SDP",
    "variance": "Var VarP",
    "other spread": "MeanDev MeanDevMode CV CVC TotalRange InterqRange",
    "nothing": "N SEMean SEVar Skew Kurt",
}
ROLES = {measure: role for role, measures in MEASURES.items() for measure in measures.split()}
DEVIATIONS = 2  # on each side of a mean that comes without a range
PREFIXES = {
    **{"Tera": ("T", 12), "Giga": ("G", 9), "Mega": ("M", 6), "kilo": ("k", 3)},
    **{"hecto": ("h", 2), "deca": ("da", 1), "noprefix": ("", 0), "deci": ("d", -1)},
    **{"centi": ("c", -2), "milli": ("m", -3), "micro": ("µ", -6), "nano": ("n", -9)},
    **{"pico": ("p", -12), "femto": ("f", -15), "atto": ("a", -18)},
}
DIMENSIONS = {"²": 2, "2": 2, "³": 3, "3": 3}  # a centimetre is 10 mm, but 1 cm² is 100 mm²


def read_sdd(path: PathLike, encoding: str | None) -> Dataset:
    dataset = Dataset(repr(os.fspath(path)), [path])
    data = read_bytes(path, MAX_BYTES) if encoding is None else read_text(path, MAX_BYTES, encoding)
    described = _parse_xml(dataset.name, data).findall("Dataset[CodedDescriptions]")
    if not described:
        raise InputError(
            f"{dataset.name} has no Dataset with CodedDescriptions, as an SDD file has"
        )
    dataset.note_left_out(len(described) - 1, "data set", " after the first")
    _Reader(described[0], dataset).read()
    return dataset


def _parse_xml(name: str, data: bytes | str) -> Element:
    """Names lose their prefixes. No entity is expanded, and no other file opened."""
    parser, builder = expat.ParserCreate(), TreeBuilder()

    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{name}, line {parser.CurrentLineNumber}: {cause}")

    def start(tag: str, given: dict[str, str]) -> None:
        if tag.endswith(":include"):
            refuse(f"{tag} names another file, which is never read; put its contents here")
        attributes = {key.rpartition(":")[2]: value for key, value in given.items()}
        builder.start(tag.rpartition(":")[2], attributes | {LINE: str(parser.CurrentLineNumber)})

    parser.StartElementHandler, parser.CharacterDataHandler = start, builder.data
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.StartDoctypeDeclHandler = lambda *_: refuse("it has a DOCTYPE, which is never read")
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        refuse(f"it is not well-formed XML: {expat.ErrorString(error.code)}")
    except InputError:
        raise
    except (ValueError, LookupError) as error:
        refuse(f"its encoding cannot be read ({error}); give encoding=NAME")
    return builder.close()


class _Reader:
    def __init__(self, root: Element, dataset: Dataset) -> None:
        self._root, self._dataset = root, dataset
        self._by_id = {(each.tag, each.get("id")): each for each in root.iterfind(".//*[@id]")}
        self._characters = dict(enumerate(root.findall("Characters/*")))
        self._keys: dict[str | None, int] = {}  # of the characters, by their ids
        # By its id, a state's place in each character that has it.
        self._states: dict[str | None, dict[int, int]] = defaultdict(dict)

    def read(self) -> None:
        dataset = self._dataset
        dataset.title = self._get_label(self._root)
        for key, character in self._characters.items():
            if character.tag in CHARACTERS:
                self._add_feature(key, character)
        texts = len(self._root.findall("Characters/TextCharacter"))
        dataset.note_left_out(texts, "text character")
        others = len(self._characters) - len(dataset.features) - texts
        dataset.note_left_out(others, "character", " with neither states nor numbers")
        self._add_conditions()
        descriptions = self._root.findall("CodedDescriptions/CodedDescription")
        dataset.taxa = [self._read_taxon(each, n) for n, each in enumerate(descriptions, 1)]
        for key in dataset.features:
            self._apply_mappings(key)
        self._add_ratings()

    def _add_ratings(self) -> None:
        """Of a character, wherever they stand. Each counts alike, whatever it rates."""
        grades: dict[int, list[float]] = defaultdict(list)
        for element in self._root.iterfind(".//*[Ratings]"):
            name = element.get("id" if element.tag in CHARACTERS else "ref")
            if name in self._keys and element.tag in (*CHARACTERS, *CHARACTERS.values()):
                ratings = (
                    RATINGS.get(each.get("rating", ""))
                    for each in element.iterfind("Ratings/Rating")
                )
                grades[self._keys[name]] += (each for each in ratings if each is not None)
        for key, given in grades.items():
            self._dataset.features[key].reliability = round(fmean(given), 2) if given else None

    def _find_picture(self, *elements: Element | None) -> str:
        """The first that any of these has."""
        for element in (each for each in elements if each is not None):
            for reference in element.iterfind("Representation/MediaObject"):
                media = self._follow(reference, "MediaObject")
                if media is not None and media.findtext("Type", "Image").strip() == "Image":
                    for source in media.iterfind("Source[@href]"):
                        return source.attrib["href"]
        return ""

    def _error(self, element: Element, cause: str) -> InputError:
        return InputError(f"{self._dataset.name}, line {element.get(LINE)}: {cause}")

    def _follow(self, reference: Element, tag: str) -> Element | None:
        return self._by_id.get((tag, reference.get("ref")))

    def _get_label(self, element: Element | None) -> str:
        labels = [] if element is None else element.findall("Representation/Label")
        return self._choose_text(labels, "full")

    def _choose_text(self, labels: list[Element], role: str) -> str:
        """In the data set's own language or the nearest to it, and in this role if there is one."""
        wanted = self._root.get("lang", "").lower()

        def rank(label: Element) -> tuple[bool, ...]:
            language = label.get("lang", wanted).lower()
            is_related = language.partition("-")[0] == wanted.partition("-")[0]
            return is_related, label.get("role", "full").lower() == role, language == wanted

        text = "".join(max(labels, key=rank).itertext()) if labels else ""
        text = SUPERSCRIPT.sub(lambda found: make_superscript(found[1]), text)
        return tidy_cell(MARKUP.sub("", BREAK.sub(" ", text))).strip("_")

    def _add_feature(self, key: int, character: Element) -> None:
        self._keys[character.get("id")] = key
        label = Label(self._get_label(character), f"character {key + 1}")
        if character.tag == "QuantitativeCharacter":
            unit = self._choose_text(character.findall("MeasurementUnit/Label"), "abbrev")
            prefix = character.findtext("Default/MeasurementUnitPrefix", "noprefix").strip()
            symbol, _ = self._read_prefix(character, prefix)
            is_spelled_out = len(unit) > 3 and unit.isalpha() and symbol
            unit = prefix.lower() + unit if is_spelled_out else symbol + unit
            self._dataset.features[key] = Feature(label, None, unit)
            return
        states, pictures = [], {}
        for place, state in enumerate(character.findall("States/*")):
            for name in {"id", "ref"} & state.attrib.keys():
                self._states[state.get(name)][key] = place
            text = self._get_label(state) or self._get_label(self._follow(state, "StateDefinition"))
            states.append(Label(text, f"state {place + 1}"))
            if picture := self._find_picture(state, self._follow(state, "StateDefinition")):
                pictures[place] = picture
        self._dataset.features[key] = Feature(label, states, pictures=pictures)

    def _read_prefix(self, element: Element, prefix: str) -> tuple[str, int]:
        if prefix.strip() not in PREFIXES:
            raise self._error(element, f"{quote(prefix)} is not a MeasurementUnitPrefix")
        return PREFIXES[prefix.strip()]

    def _find_state(self, reference: Element, key: int | None = None) -> tuple[int, int]:
        """A character's key and the state's place in it. Several may share a concept's state."""
        places, ref = self._states[reference.get("ref")], quote(reference.get("ref", ""))
        if key is not None and key in places:
            return key, places[key]
        if not places:
            raise self._error(reference, f"no state has the id {ref}")
        if len(places) > 1:
            raise self._error(reference, f"the state {ref} belongs to several other characters")
        return next(iter(places.items()))

    def _list_states(self, key: int) -> frozenset[int]:
        return frozenset(range(len(self._dataset.features[key].states or ())))

    def _add_conditions(self) -> None:
        """A rule on a node of a character tree holds for all the characters below it."""
        for leaf in self._root.iterfind("CharacterTrees/CharacterTree/Nodes/CharNode"):
            refs = {each.get("ref") for each in leaf.iterfind("Character")}
            for key in (self._keys[ref] for ref in refs if ref in self._keys):
                conditions = self._dataset.features[key].conditions
                for node in self._list_ancestry(leaf):
                    conditions += (each for each in self._read_rules(node) if key not in each)

    def _list_ancestry(self, node: Element) -> list[Element]:
        ancestry, seen = [node], {node}
        for each in ancestry:
            parents = (self._follow(reference, "Node") for reference in each.iterfind("Parent"))
            ancestry += (parent for parent in parents if parent is not None and parent not in seen)
            seen.add(ancestry[-1])
        return ancestry

    def _read_rules(self, node: Element) -> Iterator[Condition]:
        for key, place in map(
            self._find_state, node.iterfind("DependencyRules/InapplicableIf/State")
        ):
            yield {key: self._list_states(key) - {place}}
        allowing: Condition = defaultdict(frozenset)
        for key, place in map(
            self._find_state, node.iterfind("DependencyRules/OnlyApplicableIf/State")
        ):
            allowing[key] |= {place}
        if allowing:
            yield allowing

    def _read_taxon(self, description: Element, number: int) -> Taxon:
        """Descriptions that have one TaxonName as their scope are forms of one taxon."""
        scopes = description.findall("Scope/TaxonName")
        name = self._get_label(self._follow(scopes[0], "TaxonName")) if len(scopes) == 1 else ""
        if name:
            label = Label(name, scopes[0].get("ref", ""))
        else:
            label = Label(self._get_label(description), f"taxon {number}")
        found: dict[int, list[Score]] = defaultdict(list)
        for element in description.iter():
            if element.tag in CHARACTERS.values():
                key = self._keys.get(element.get("ref"))
                if key is None or CHARACTERS[self._characters[key].tag] != element.tag:
                    ref = quote(element.get("ref", ""))
                    raise self._error(
                        element, f"no {element.tag.lower()} character has the id {ref}"
                    )
                found[key] += self._read_scores(element, key)
        scores = {key: merge_scores(each) for key, each in found.items() if each}
        picture = self._find_picture(
            description, *(self._follow(each, "TaxonName") for each in scopes)
        )
        return Taxon(label, int(description.attrib[LINE]), scores, picture=picture)

    def _read_scores(self, element: Element, key: int) -> list[Score]:
        """A note scores nothing, and nor does a reminder to check the data."""
        codes = {status.get("code") for status in element.iterfind("Status")} - {"ToBeChecked"}
        scores = [NOT_APPLICABLE if code == "NotApplicable" else UNKNOWN for code in codes]
        if element.tag == "Quantitative":
            return scores + self._score_measures(element, key)
        seen, denied = set[int](), set[int]()
        for state in element.iterfind("State"):
            owner, place = self._find_state(state, key)
            if owner != key:
                raise self._error(
                    state, f"the state {quote(state.get('ref'))} is another character's"
                )
            (denied if any(map(self._denies, state.iterfind("Modifier"))) else seen).add(place)
        states = self._list_states(key) - denied if denied and not seen else frozenset(seen)
        return [*scores, Score(states)] if states else scores

    def _denies(self, reference: Element) -> bool:
        """Whether the modifier means "never" or "certainly not"."""
        modifier = self._follow(reference, "Modifier")
        if modifier is None or modifier.findtext("ModifierClass") not in ("Frequency", "Certainty"):
            return False
        ranges = (each.get("upperestimate") for each in modifier.iterfind("ProportionRange"))
        upper = reference.get("upper") or next(ranges, None) or "1"
        return self._read_number(reference, upper) == 0

    def _read_number(
        self, element: Element, text: str, *, may_be_infinite: bool = False
    ) -> Decimal:
        if DOUBLE.fullmatch(text.strip()) or (may_be_infinite and text in ("INF", "+INF", "-INF")):
            return Decimal(text)
        raise self._error(element, f"the value {quote(text)} is not a number")

    def _score_measures(self, element: Element, key: int) -> list[Score]:
        """A bound that comes alone leaves the other end open."""
        found = self._read_measures(element, key)
        lower, upper, central = found["lower"], found["upper"], found["central"]
        numbers = lower + upper + central
        if lower and upper:
            is_circular = self._characters[key].find("Assumptions/CircularDataRange") is not None
            if is_circular and min(lower) > max(upper):
                return [UNKNOWN]  # as from November to February, which no one range covers
        elif lower or upper:
            numbers.append(INFINITY if lower else -INFINITY)
        elif central and found["deviation"]:
            reach = DEVIATIONS * max(found["deviation"])
            numbers += [min(central) - reach, max(central) + reach]
        elif central and found["other spread"]:
            kinds = MEASURES["other spread"].replace(" ", ", ")
            raise self._error(element, f"{kinds} give no range; add an SD, or a Min and a Max")
        return [score_numbers(numbers)] if numbers else []

    def _read_measures(self, element: Element, key: int) -> dict[str, list[Decimal]]:
        """By their roles, in the character's unit. A sample's value is on the element itself."""
        found = defaultdict(list)
        power = self._find_power(element, key)
        for measure in (element, *element.iterfind("Measure"), *element.iterfind("PMeasure")):
            kind, text = measure.get("type", "Val"), measure.get("value", "").strip()
            role = ROLES.get(kind)
            if text in NO_VALUE or role == "nothing":
                continue
            if role is None:
                raise self._error(measure, f"{quote(kind)} is not a type of measure")
            number = self._read_number(measure, text, may_be_infinite=role in ("lower", "upper"))
            if role == "variance":
                role, number = "deviation", Decimal(f"{abs(number).sqrt():.6g}")
            found[role].append(number.scaleb(power))
        return found

    def _find_power(self, element: Element, key: int) -> int:
        """Of ten, from the prefix of these data to that of their character."""
        prefix = element.findtext("MeasurementUnitPrefix") or element.get("unitprefix")
        default = self._characters[key].findtext("Default/MeasurementUnitPrefix")
        if prefix is None or (default is None and prefix.strip() == "noprefix"):
            return 0
        if default is None:
            raise self._error(element, "a MeasurementUnitPrefix needs a Default in its character")
        power = self._read_prefix(element, prefix)[1] - self._read_prefix(element, default)[1]
        return power * DIMENSIONS.get(self._dataset.features[key].unit.partition("/")[0][-1:], 1)

    def _apply_mappings(self, key: int) -> None:
        """A state or a range may imply a state of its own character, or of one that is not scored."""
        sources: dict[int, list[tuple[Score, int]]] = defaultdict(list)  # by the target's key
        for mapping in self._characters[key].iterfind("Mappings/Mapping[From]"):
            for target in (*mapping.iterfind("To"), *mapping.iterfind("ToState")):
                owner, place = self._find_state(target, key)
                sources[owner] += (
                    (self._read_source(each, key), place) for each in mapping.iterfind("From")
                )
        for owner, mappings in sources.items():
            for _, _, scores, *_ in self._dataset.taxa:
                score = scores.get(key, UNKNOWN)
                implied = frozenset(place for source, place in mappings if _overlap(source, score))
                if owner == key:
                    scores[key] = score._replace(states=score.states | implied)
                elif owner not in scores and _is_covered(score, [source for source, _ in mappings]):
                    scores[owner] = Score(implied)

    def _read_source(self, source: Element, key: int) -> Score:
        if "ref" in source.attrib:
            return Score(frozenset([self._find_state(source, key)[1]]))
        ends = source.get("lower", "-INF"), source.get("upper", "INF")
        return score_numbers(self._read_number(source, end, may_be_infinite=True) for end in ends)


def _overlap(one: Score, other: Score) -> bool:
    if one.span and other.span:
        return one.span[0] <= other.span[1] and other.span[0] <= one.span[1]
    return not one.states.isdisjoint(other.states)


def _is_covered(score: Score, sources: list[Score]) -> bool:
    """Whether every specimen is mapped to some state."""
    if score.may_be_anything or score.may_not_apply:
        return False
    if score.span is None:
        return score.states <= merge_scores(sources).states
    spans = [source.span for source in sources if source.span]
    return all(any(low <= end <= high for low, high in spans) for end in score.span)
