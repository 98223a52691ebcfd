"""A key as text and as Markdown."""

import re
import textwrap
from collections.abc import Iterator

from fewest.render.keys.outline import Lead, Outline, Step
from fewest.render.words import describe_hints
from fewest.util.wording import join_names, make_printable

WIDTH = 96
LEAD_WIDTH = 66
MAX_OTHER_TESTS = 4  # that are spelled out at a step
MARKUP = re.compile(r"[\\`*_\[\]<>|#&~$!]|(?<=\w)[:@](?=\S)|(?<=www)\.")
POSSIBLE = "From here on, no test rules out"
SAME_SPLIT = "Or use"


def write_text(outline: Outline) -> Iterator[str]:
    yield make_printable(outline.title)
    yield ""
    yield from map(make_printable, list_preface(outline))
    for step in outline.steps:
        yield ""
        yield from _wrap(f"{step.number}. ", f"{step.test}{_describe_sources(step)}")
        margin = " " * len(f"{step.number}. ")
        if step.possible:
            yield from _wrap(margin, f"{POSSIBLE}: {', '.join(step.possible)}.")
        for place, lead in enumerate(step.leads):
            yield from _write_lead(f"{margin}{step.label_lead(place)}. ", lead)
        for sentence in list_other_tests(step):
            yield from _wrap(margin, sentence, hanging="  ")


def _write_lead(start: str, lead: Lead) -> Iterator[str]:
    *lines, last = _wrap(start, lead.text, LEAD_WIDTH)
    yield from lines
    yield from _wrap(f"{last + ' ':.<{LEAD_WIDTH + 1}}.. ", _name_destination(lead), WIDTH + 20)
    for sentence in list_hints(lead):
        yield from _wrap(" " * (len(start) + 2), sentence, hanging="  ")


def _wrap(start: str, text: str, width: int = WIDTH, hanging: str = "") -> list[str]:
    indent = " " * len(start) + hanging
    wrapper = textwrap.TextWrapper(
        width, start, indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.wrap(make_printable(text)) or [start]


def write_markdown(outline: Outline) -> Iterator[str]:
    yield f"# {_escape(outline.title)}"
    for sentence in list_preface(outline):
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
            yield from (f"  - {_escape(sentence)}" for sentence in list_hints(lead))
        for sentence in list_other_tests(step):
            yield from ("", f"> {_escape(sentence)}")


def _escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", make_printable(text))


def list_preface(outline: Outline) -> list[str]:
    sentences = [*outline.summary, *(f"Warning: {each}" for each in outline.warnings)]
    if not outline.start.step:
        sentences.append(f"There is nothing to ask: the answer is {outline.start.answer}.")
        sentences += list_hints(outline.start)
    return sentences


def _describe_sources(step: Step) -> str:
    labels = [label for _, label in step.sources]
    return f" (from {join_names(labels)})" if labels else ""


def _name_destination(lead: Lead) -> str:
    return f"go to {lead.step.number}" if lead.step else lead.answer


def list_hints(lead: Lead) -> list[str]:
    if lead.hinted_at:
        return [f"To tell them apart, see {lead.hinted_at}."]
    return describe_hints(lead.hints)


def list_other_tests(step: Step) -> list[str]:
    sentences = []
    for test, findings in step.others[:MAX_OTHER_TESTS]:
        leads = (f"{finding} ({step.label_lead(place)})" for place, finding in enumerate(findings))
        sentences.append(f"{SAME_SPLIT} {test}: {'; '.join(leads)}.")
    more = [other.test for other in step.others[MAX_OTHER_TESTS:]]
    return [*sentences, f"These split the same way too: {'; '.join(more)}."] if more else sentences
