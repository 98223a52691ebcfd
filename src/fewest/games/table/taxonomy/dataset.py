"""What the three formats have in common, and the grid that it makes."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from fewest.games.table.spreadsheet.grid import Character, Dependency, Grid
from fewest.games.table.spreadsheet.limits import check_size
from fewest.games.table.spreadsheet.rows import INAPPLICABLE, CodedCell, Row
from fewest.games.table.taxonomy.labels import Label, choose_free_name, choose_names
from fewest.games.table.taxonomy.scores import NOT_APPLICABLE, UNKNOWN, Score, format_span
from fewest.util.errors import InputError
from fewest.util.wording import pluralize


class Feature(NamedTuple):
    """A character as its file describes it."""

    label: Label
    states: list[Label] | None  # None for a measurement
    unit: str = ""


class Taxon(NamedTuple):
    name: str
    line: int
    scores: dict[int, Score]  # by the keys of features; a missing one is unknown


@dataclass
class Dataset:
    name: str  # of its file, quoted
    features: dict[int, Feature]
    taxa: list[Taxon]
    # For a feature and one of its states, the features that then do not apply.
    ruled_out: dict[tuple[int, int], set[int]] = field(default_factory=dict)
    title: str = ""
    notes: list[str] = field(default_factory=list)


def describe_text_characters(count: int) -> list[str]:
    """The notes on characters that hold free text."""
    if count == 0:
        return []
    return [f"Leaving out {pluralize(count, 'text character')}."]


def make_grid(dataset: Dataset) -> Grid:
    _check_shape(dataset)
    features = dataset.features
    titles = dict(zip(features, choose_names([f.label for f in features.values()]), strict=True))
    characters = {key: _declare(feature) for key, feature in features.items()}
    controls = _find_controls(dataset)
    columns = [
        _format_column(dataset.taxa, key, characters[key], controls.get(key, {}))
        for key in features
    ]
    rows = [
        Row(taxon.line, [taxon.name, *cells])
        for taxon, *cells in zip(dataset.taxa, *columns, strict=True)
    ]
    return Grid(
        dataset.name,
        [choose_free_name("taxon", titles.values()), *titles.values()],
        rows,
        notes=dataset.notes,
        title=dataset.title,
        characters={titles[key]: characters[key] for key in features},
        dependencies=_list_dependencies(controls, titles, characters),
    )


def _check_shape(dataset: Dataset) -> None:
    if not dataset.taxa:
        raise InputError(f"{dataset.name} describes no taxa")
    if not dataset.features:
        raise InputError(f"{dataset.name} has no characters with states or numbers")
    check_size(dataset.name, len(dataset.taxa), len(dataset.features) + 1)


def _declare(feature: Feature) -> Character:
    if feature.states is None:
        return Character(None, feature.unit)
    return Character(tuple(choose_names(feature.states)))


def _find_controls(dataset: Dataset) -> dict[int, dict[int, set[int]]]:
    """For each dependent feature, the features that control it, and their states that do."""
    controls: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for (controller, state), dependents in dataset.ruled_out.items():
        for dependent in dependents:
            if dependent != controller and dependent in dataset.features:
                controls[dependent][controller].add(state)
    return controls


def _list_dependencies(
    controls: dict[int, dict[int, set[int]]],
    titles: dict[int, str],
    characters: dict[int, Character],
) -> list[Dependency]:
    dependents = defaultdict(list)
    for dependent in sorted(controls):
        for controller, states in controls[dependent].items():
            dependents[controller, tuple(sorted(states))].append(titles[dependent])
    return [
        Dependency(titles[controller], _name_states(characters[controller], states), tuple(names))
        for (controller, states), names in sorted(dependents.items())
    ]


def _format_column(
    taxa: list[Taxon], key: int, character: Character, controls: dict[int, set[int]]
) -> list[str]:
    scores = [_settle(taxon, key, controls) for taxon in taxa]
    cells = {score: _format_cell(score, character) for score in set(scores)}
    return [cells[score] for score in scores]


def _settle(taxon: Taxon, key: int, controls: dict[int, set[int]]) -> Score:
    """Drops "or inapplicable" from a score where a dependency says as much."""
    score = taxon.scores.get(key, UNKNOWN)
    if score.may_not_apply and score != NOT_APPLICABLE:
        for controller, states in controls.items():
            control = taxon.scores.get(controller, UNKNOWN)
            if control.may_be_anything or control.states & states:
                return score._replace(may_not_apply=False)
    return score


def _format_cell(score: Score, character: Character) -> str:
    if score.may_not_apply:
        return INAPPLICABLE
    if score.may_be_anything:
        return ""
    if score.span:
        return format_span(*score.span)
    return CodedCell(*_name_states(character, tuple(sorted(score.states))))


def _name_states(character: Character, states: tuple[int, ...]) -> tuple[str, ...]:
    assert character.states is not None
    return tuple(character.states[state] for state in states)
