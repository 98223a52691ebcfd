"""A key as text, and as Markdown."""

import re
import textwrap
from collections.abc import Iterator

from fewest.keys.outline import Outline, make_outline
from fewest.keys.steps import Lead
from fewest.model.tree import Tree
from fewest.util.wording import make_printable

WIDTH = 100
LEAD_WIDTH = 66
MARKUP = re.compile(r"[\\`*_\[\]<>|#&~$!]|(?<=\w)[:@](?=\S)|(?<=www)\.")


def show_text(tree: Tree, depth: int | None) -> Iterator[str]:
    return write_report(make_outline(tree, depth))


def show_markdown(tree: Tree, depth: int | None) -> Iterator[str]:
    return write_markdown(make_outline(tree, depth))


def write_report(outline: Outline) -> Iterator[str]:
    """For a terminal: what its author should know, and then the key."""
    warnings = (f"Warning: {each}" for each in outline.warnings)
    yield from map(make_printable, [outline.title, "", *outline.summary, *warnings])
    yield from _write_steps(outline)


def write_text(outline: Outline) -> Iterator[str]:
    yield make_printable(outline.heading)
    yield from _write_steps(outline)


def _write_steps(outline: Outline) -> Iterator[str]:
    if not outline.steps:
        yield from ("", *_wrap("", _join(outline.start.name_ending())))
        yield from map(make_printable, outline.start.list_notes())
    labels = (step.label_lead(len(step.leads) - 1) for step in outline.steps)
    margin = max(map(len, labels), default=0) + 2
    for step in outline.steps:
        yield ""
        if outline.table is None:  # a guess does not read as a phrase
            yield from _wrap(f"{step.number}. ", step.test)
        if step.possible:
            yield from _wrap(" " * margin, _join(step.name_possible()))
        for place, lead in enumerate(step.leads):
            text = f"{'' if place else step.refer_back()}{lead.text}"
            yield from _write_lead(f"{step.label_lead(place)}.".ljust(margin), text, lead)


def _write_lead(start: str, text: str, lead: Lead) -> Iterator[str]:
    *lines, last = _wrap(start, text, LEAD_WIDTH)
    yield from lines
    end = f"go to {lead.step.number}" if lead.step else _join(lead.name_ending())
    leader = f"{last + ' ':.<{LEAD_WIDTH + 1}}.. "
    first, *rest = _wrap("", end, WIDTH + 20 - LEAD_WIDTH)
    yield leader + first
    yield from (" " * (LEAD_WIDTH + 6) + line for line in rest)
    for sentence in lead.list_notes():
        yield from _wrap(" " * (len(start) + 2), sentence)


def _wrap(start: str, text: str, width: int = WIDTH) -> list[str]:
    text, indent = make_printable(text), " " * len(start)
    if len(start + text) <= width:
        return [start + text]
    return textwrap.wrap(
        text,
        width,
        initial_indent=start,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    ) or [start]


def _join(pieces: list[tuple[str, bool]]) -> str:
    return "".join(text for text, _ in pieces)


def write_markdown(outline: Outline) -> Iterator[str]:
    def name(lead: Lead) -> str:
        return _mark_up(lead.name_ending(outline.has_italics))

    yield f"# {_escape(outline.heading)}"
    if not outline.steps:
        yield from ("", name(outline.start), "", *map(_escape, outline.start.list_notes()))
    for step in outline.steps:
        yield ""
        if outline.table is None:
            yield from (f"**{step.number}. {_escape(step.test)}**", "")
        if step.possible:
            yield from (_mark_up(step.name_possible(outline.has_italics)), "")
        for place, lead in enumerate(step.leads):
            text = f"{'' if place else step.refer_back()}{_escape(outline.write_lead(lead))}"
            end = f"go to {lead.step.number}" if lead.step else f"**{name(lead)}**"
            yield f"- {step.label_lead(place)}. {text} … {end}"
            yield from (f"  - {_escape(sentence)}" for sentence in lead.list_notes())
        if step is not outline.steps[-1]:
            yield from ("", "---")


def _mark_up(pieces: list[tuple[str, bool]]) -> str:
    return "".join(
        f"_{_escape(text)}_" if is_italic else _escape(text) for text, is_italic in pieces
    )


def _escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", make_printable(text))
