"""Turns items into taxa, filling in what an item leaves unsaid."""

from fewest.games.table.taxonomy.dataset import Taxon
from fewest.games.table.taxonomy.delta import values
from fewest.games.table.taxonomy.delta.directives import Directives
from fewest.games.table.taxonomy.delta.lists import Attribute, Item
from fewest.games.table.taxonomy.delta.specs import NUMERIC, ORDERED, Specs, read_implicit_values
from fewest.games.table.taxonomy.scores import UNKNOWN, Score
from fewest.util.errors import InputError
from fewest.util.wording import quote


class ItemReader:
    def __init__(self, directives: Directives, specs: Specs) -> None:
        self._items = directives.items
        self._specs = specs
        self._implicit = read_implicit_values(directives, specs)
        self._accepts_repeats = "ACCEPT DUPLICATE VALUES" in directives.by_phrase
        self._parsed: dict[tuple[int, str], Score] = {}

    def read_taxa(self) -> list[Taxon]:
        implicit = {character: value.if_missing for character, value in self._implicit.items()}
        taxa: list[Taxon] = []
        main = None
        for item in self._items:
            source, start = item.source, item.start
            line, scores = source.find_line(start), self._read_scores(item)
            if item.is_variant and main:
                taxa.append(Taxon(item.name or main.name, line, main.scores | scores))
            elif item.is_variant:
                cause = f"the variant {source.quote_from(start)} follows no main item"
                raise source.error(start, cause)
            elif item.name:
                main = Taxon(item.name, line, implicit | scores)
                taxa.append(main)
            else:
                raise source.error(start, f"the item {source.quote_from(start)} has no name")
        return taxa

    def _read_scores(self, item: Item) -> dict[int, Score]:
        scores = {}
        for attribute in item.attributes:
            key = attribute.character, attribute.values
            if key not in self._parsed:
                try:
                    self._parsed[key] = self._parse(*key)
                except InputError as error:
                    raise _attribute_error(item, attribute, str(error)) from None
            if attribute.character in scores and not self._accepts_repeats:
                cause = f"character {attribute.character} is given twice"
                raise _attribute_error(item, attribute, cause)
            scores[attribute.character] = self._parsed[key]
        return scores

    def _parse(self, character: int, text: str) -> Score:
        specs = self._specs
        if character not in specs.types:
            raise InputError(f"the characters are numbered from 1 to {len(specs.types):,}")
        if character not in specs.features:
            return UNKNOWN
        if not text.strip():
            return self._implicit[character].if_bare if character in self._implicit else UNKNOWN
        kind = specs.types[character]
        if kind in NUMERIC:
            return values.parse_numbers(text)
        return values.parse_states(text, specs.count_states(character), kind in ORDERED)


def _attribute_error(item: Item, attribute: Attribute, cause: str) -> InputError:
    code = f"{attribute.character},{attribute.values.replace(' ', '<...>')}".rstrip(",")
    return item.source.error(attribute.start, f"{quote(code)} of {quote(item.name)}: {cause}")
