"""A key as one page: step by step, with its tests in any order, and whole."""

import base64
import math
from collections.abc import Sequence

import msgspec

from fewest.games.table.game import NOT_APPLICABLE
from fewest.games.table.measurements import ANYTHING, End, Span, cover, decode_span, format_span
from fewest.games.table.overlapping import OverlappingTable
from fewest.games.table.questions import Column
from fewest.games.table.states import YES
from fewest.keys.hints import Finding
from fewest.keys.outline import Outline, make_outline
from fewest.keys.phrases import capitalize_phrase, make_phrase, name_test, split_unit
from fewest.keys.pictures import Subject, list_subjects, load_pictures
from fewest.keys.steps import Lead, Step
from fewest.model.extras import Look
from fewest.model.game import Game
from fewest.model.tree import Tree
from fewest.render.html import render_template
from fewest.render.words import describe_hints
from fewest.util.deadline import check_deadline

HAIR = 1e-9  # by which an open end lies inside its number
MAX_ALIASES = 8  # replies that an address may name a lead by
UNKNOWN, BLOCKED = 0, 1  # among a test's values, as access.js reads them


def show_page(
    tree: Tree, depth: int | None = None, game: Game | None = None, remarks: Sequence[str] = ()
) -> list[str]:
    """`remarks` follow the key's figures."""
    is_remembered = tree.fixed_guesses is not None or tree.distilled is not None
    return write_page(make_outline(tree, depth, game, remarks), shows_summary=is_remembered)


def write_page(outline: Outline, *, shows_summary: bool = False) -> list[str]:
    pictures, table = load_pictures(outline), outline.table
    numbers = {subject: number for number, subject in enumerate(pictures)}
    page = render_template(
        "key.html",
        "fewest.keys",
        title=outline.heading,
        outline=outline,
        shows_summary=shows_summary,
        data={
            "look": msgspec.to_builtins(Look(outline.title, "")),
            "things": ["thing" if table else "secret"],
            "italics": outline.has_italics,
            "nodes": _pack_nodes(outline, numbers),
            "table": table and _pack_table(table),
            "pictures": [
                [*subject, base64.b64encode(each.jpeg).decode()]
                for subject, each in pictures.items()
            ],
        },
    )
    return [page]


def _pack_nodes(outline: Outline, pictures: dict[Subject, int]) -> list[list[object]]:
    """As nodes.js reads them: the steps, and after them the endings."""
    endings: list[list[object]] = []
    table = outline.table

    def pack_lead(step: Step | None, lead: Lead) -> list[object]:
        extras: dict[str, object] = {"count": lead.count}
        if 1 < len(lead.replies) <= MAX_ALIASES:
            extras["aliases"] = lead.replies[1:]
        if subjects := list_subjects(step, lead, pictures):
            extras["pictures"] = [pictures[subject] for subject in subjects]
        if table and step and lead.found:
            extras["found"] = _pack_finding(table, step.test, lead.found)
        if not lead.step:
            answer = "".join(text for text, _ in lead.name_ending())
            told = {
                "names": lead.names,
                "unnamed": lead.unnamed,
                "hints": describe_hints(lead.hints),
            }
            endings.append([1, answer, 0, {key: value for key, value in told.items() if value}])
        number = lead.step.number - 1 if lead.step else len(outline.steps) + len(endings) - 1
        return [*lead.replies[:1], number, extras]

    steps: list[list[object]] = []
    for step in outline.steps:
        check_deadline(f"writing step {step.number:,} of {len(outline.steps):,}")
        others = [
            {
                "test": other.test,
                "texts": [
                    capitalize_phrase(make_phrase(table.things, other.test, each))
                    for each in other.findings
                ],
                "found": [_pack_finding(table, other.test, each) for each in other.found],
            }
            for other in step.others
            if table
        ]
        extras = {
            "number": step.number,
            "names": step.possible,
            "unnamed": step.unnamed,
            "others": others,
        }
        steps.append([0, step.test, [pack_lead(step, lead) for lead in step.leads], extras])
    if not steps:
        pack_lead(None, outline.start)
    return steps + endings


def _pack_finding(table: OverlappingTable, test: str, finding: Finding) -> object:
    """As access.js has an answer."""
    column = table.columns[table.test_index[test]]
    if finding.cut is None or column.scale is None:
        return {
            "states": [at for at, state in enumerate(column.fitting) if state in finding.states]
        }
    end, is_within = finding.cut.end, YES in finding.states
    span = (
        Span(ANYTHING.low, end) if is_within else Span(End(end.number, end.side + 1), ANYTHING.high)
    )
    return {
        "span": list(map(_pack_end, span)),
        "text": column.scale.describe_sides(finding.cut)[not is_within],
    }


def _pack_end(end: End) -> float:
    number = float(end.number)
    return (
        math.copysign(1e300, number)
        if math.isinf(number)
        else number + end.side * HAIR * max(abs(number), HAIR)
    )


def _pack_table(table: OverlappingTable) -> dict[str, object]:
    """A thing with several rows fits whatever any of them does."""
    things, rows_by_name = table.things, dict[str, list[int]]()
    for row, name in enumerate(things.targets or things.names):
        rows_by_name.setdefault(name, []).append(row)
    groups = list(rows_by_name.values())
    return {
        "names": list(rows_by_name),
        "weights": [float(sum(map(table.row_weights.__getitem__, rows))) for rows in groups],
        "tests": [_pack_test(table, column, groups) for column in table.columns],
    }


def _pack_test(
    table: OverlappingTable, column: Column, groups: list[list[int]]
) -> dict[str, object]:
    """Its different values, and which of them each thing has."""
    check_deadline(f"writing the test {column.test}")
    things, numbers = table.things, dict[tuple[str, ...], int]()
    cells = [tuple(row[column.number]) for row in things.cells]
    if len(groups) < len(cells):
        by_thing = ([cells[row] for row in rows] for rows in groups)
        cells = [
            tuple(dict.fromkeys(s for cell in each for s in cell)) if all(each) else ()
            for each in by_thing
        ]
    values: list[object] = [None, None]
    places = {state: at for at, state in enumerate(column.fitting)}
    unit = (column.scale.unit or split_unit(column.test)[1]) if column.scale else None
    for cell in dict.fromkeys(cells):
        numbers[cell] = BLOCKED if NOT_APPLICABLE in cell else len(values) if cell else UNKNOWN
        if numbers[cell] == len(values) and unit is not None:
            span = cover(map(decode_span, cell))
            values.append([*map(_pack_end, span), format_span(span, unit)])
        elif numbers[cell] == len(values):
            values.append(list(map(places.__getitem__, cell)))
    doubt = things.details.find_doubt(column.test)
    return {
        "title": column.test,
        "name": capitalize_phrase(
            column.test
            if column.test in things.details.subjects
            else name_test(things, column.test)
        ),
        "states": list(column.fitting),
        "unit": unit,
        "price": float(table.cost(column.test)) * doubt,
        "values": values,
        "cells": list(map(numbers.__getitem__, cells)),
    }
