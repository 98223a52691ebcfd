"""A key as text, as Markdown, and as a page that goes step by step."""

import re
import textwrap
from collections.abc import Iterator, Sequence

import msgspec

from fewest.keys.outline import Lead, Outline, Step, make_outline
from fewest.model.extras import Look
from fewest.model.game import Game
from fewest.model.tree import Tree
from fewest.render.html import render_template
from fewest.render.words import describe_hints
from fewest.util.wording import join_names, make_printable

WIDTH = 96
LEAD_WIDTH = 66
MAX_OTHER_TESTS = 4  # that are spelled out at a step
MARKUP = re.compile(r"[\\`*_\[\]<>|#&~$!]|(?<=\w)[:@](?=\S)|(?<=www)\.")
POSSIBLE = "From here on, no test rules out"
SAME_SPLIT = "Or use"
ADVICE = (
    "If a specimen has two states, or you cannot see a character, use another one where the step "
    "offers it. Otherwise follow each lead that may fit, and compare where they end."
)


def show_text(tree: Tree, depth: int | None) -> Iterator[str]:
    return write_text(make_outline(tree, depth))


def show_markdown(tree: Tree, depth: int | None) -> Iterator[str]:
    return write_markdown(make_outline(tree, depth))


def show_page(
    tree: Tree, depth: int | None = None, game: Game | None = None, remarks: Sequence[str] = ()
) -> list[str]:
    """`remarks` follow the key's figures."""
    outline = make_outline(tree, depth, game)
    outline.summary[1:1] = remarks
    return write_page(outline)


def write_text(outline: Outline) -> Iterator[str]:
    yield make_printable(outline.title)
    yield ""
    yield from map(make_printable, _list_preface(outline))
    for step in outline.steps:
        yield ""
        yield from _wrap(f"{step.number}. ", f"{step.test}{_describe_sources(step)}")
        margin = " " * len(f"{step.number}. ")
        if step.possible:
            yield from _wrap(margin, f"{POSSIBLE}: {', '.join(step.possible)}.")
        for place, lead in enumerate(step.leads):
            yield from _write_lead(f"{margin}{step.label_lead(place)}. ", lead)
        for sentence in _list_other_tests(step):
            yield from _wrap(margin, sentence, hanging="  ")


def _write_lead(start: str, lead: Lead) -> Iterator[str]:
    *lines, last = _wrap(start, lead.text, LEAD_WIDTH)
    yield from lines
    yield from _wrap(f"{last + ' ':.<{LEAD_WIDTH + 1}}.. ", _name_destination(lead), WIDTH + 20)
    for sentence in _list_hints(lead):
        yield from _wrap(" " * (len(start) + 2), sentence, hanging="  ")


def _wrap(start: str, text: str, width: int = WIDTH, hanging: str = "") -> list[str]:
    indent = " " * len(start) + hanging
    wrapper = textwrap.TextWrapper(
        width, start, indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.wrap(make_printable(text)) or [start]


def write_markdown(outline: Outline) -> Iterator[str]:
    yield f"# {_escape(outline.title)}"
    for sentence in _list_preface(outline):
        yield from ("", _escape(sentence))
    for step in outline.steps:
        yield from ("", f"**{step.number}. {_escape(step.test)}**{_describe_sources(step)}", "")
        if step.possible:
            yield from (f"{POSSIBLE}: {_escape(', '.join(step.possible))}.", "")
        for place, lead in enumerate(step.leads):
            destination = (
                f"go to {lead.step.number}" if lead.step else f"**{_escape(lead.answer)}**"
            )
            yield f"- {step.label_lead(place)}. {_escape(lead.text)} … {destination}"
            yield from (f"  - {_escape(sentence)}" for sentence in _list_hints(lead))
        for sentence in _list_other_tests(step):
            yield from ("", f"> {_escape(sentence)}")


def _escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", make_printable(text))


def _list_preface(outline: Outline) -> list[str]:
    sentences = [*outline.summary, *(f"Warning: {each}" for each in outline.warnings)]
    if not outline.start.step:
        sentences.append(f"There is nothing to ask: the answer is {outline.start.answer}.")
        sentences += _list_hints(outline.start)
    return sentences


def _describe_sources(step: Step) -> str:
    labels = [label for _, label in step.sources]
    return f" (from {join_names(labels)})" if labels else ""


def _name_destination(lead: Lead) -> str:
    return f"go to {lead.step.number}" if lead.step else lead.answer


def _list_hints(lead: Lead) -> list[str]:
    if lead.hinted_at:
        return [f"To tell them apart, see {lead.hinted_at}."]
    return describe_hints(lead.hints)


def _list_other_tests(step: Step) -> list[str]:
    sentences = []
    for test, findings in step.others[:MAX_OTHER_TESTS]:
        leads = (f"{finding} ({step.label_lead(place)})" for place, finding in enumerate(findings))
        sentences.append(f"{SAME_SPLIT} {test}: {'; '.join(leads)}.")
    more = [other.test for other in step.others[MAX_OTHER_TESTS:]]
    return [*sentences, f"These split the same way too: {'; '.join(more)}."] if more else sentences


def write_page(outline: Outline) -> list[str]:
    page = render_template(
        "key.html",
        "fewest.keys",
        title=outline.table_title or outline.title,
        outline=outline,
        preface=_list_preface(outline),
        advice=ADVICE if outline.table_title and outline.steps else "",
        list_other_tests=_list_other_tests,
        list_hints=_list_hints,
        possible=POSSIBLE,
        data={
            "look": msgspec.to_builtins(Look(outline.title, "")),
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
        endings.append([1, lead.answer, 0, {"names": lead.names, "hints": _list_hints(lead)}])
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
