"""A key as a page: step by step on a screen, and numbered on paper."""

from dataclasses import asdict

from fewest.model.extras import Look
from fewest.render.keys.outline import Lead, Outline
from fewest.render.keys.writers import POSSIBLE, list_hints, list_other_tests, list_preface
from fewest.render.templates import render_template

ADVICE = (
    "If a specimen has two states, or you cannot see a character, use another one where the step "
    "offers it. Otherwise follow each lead that may fit, and compare where they end."
)


def write_page(outline: Outline) -> list[str]:
    page = render_template(
        "key.html",
        title=outline.table_title or outline.title,
        outline=outline,
        preface=list_preface(outline),
        advice=ADVICE if outline.table_title and outline.steps else "",
        list_other_tests=list_other_tests,
        list_hints=list_hints,
        possible=POSSIBLE,
        data={
            "look": asdict(Look(outline.title, "")),
            "things": ["thing" if outline.table_title else "secret"],
            "nodes": _pack_nodes(outline),
        },
    )
    return [page]


def _pack_nodes(outline: Outline) -> list[list[object]]:
    """As nodes.js reads them: the steps, and after them the endings."""
    endings: list[list[object]] = []

    def find_number(lead: Lead) -> int:
        if lead.step:
            return lead.step.number - 1
        endings.append([1, lead.answer, 0, {"names": lead.names, "hints": list_hints(lead)}])
        return len(outline.steps) + len(endings) - 1

    steps: list[list[object]] = []
    for step in outline.steps:
        branches = [
            [
                lead.replies[0],
                find_number(lead),
                {"aliases": lead.replies[1:], "lead": step.label_lead(place), "text": lead.text},
            ]
            for place, lead in enumerate(step.leads)
        ]
        steps.append([0, step.test, branches, {"number": step.number, "names": step.possible}])
    if not steps:
        find_number(outline.start)
    return steps + endings
