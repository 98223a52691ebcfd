"""A key as a Word document. All its looks are in named styles, which a journal can replace."""

import io
import re
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from typing import cast

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.text.paragraph import CT_P
from docx.shared import Mm, Pt
from docx.styles.style import ParagraphStyle
from docx.text.paragraph import Paragraph
from lxml.etree import SubElement

from fewest.keys.outline import Outline
from fewest.keys.phrases import capitalize_phrase
from fewest.keys.pictures import Subject, list_subjects, load_pictures
from fewest.keys.steps import Lead, Step, join_things
from fewest.util.deadline import check_deadline
from fewest.util.wording import make_printable

PAGE, MARGIN = (210, 297), 25  # millimetres, as all lengths here
INDENT, ROOM_FOR_NUMBER, PICTURE = 13, 10, 32
MAX_ON_LINE = 45  # characters of names; more get a paragraph of their own
TAB = "\0tab"  # no cell has this
UNWRITABLE = re.compile("[\ud800-\udfff\ufffe\uffff]")  # in XML
FONT = "Times New Roman"
FIRST_LEAD, LEAD, NAMES, NOTE, TAXON = (
    "Key First Lead",
    "Key Lead",
    "Key Names",
    "Key Note",
    "Taxon Name",
)


def write_document(outline: Outline) -> bytes:
    writer, written = _Writer(outline), io.BytesIO()
    if not outline.steps:
        writer.add(NAMES, outline.start.name_ending(outline.has_italics))
        writer.add_notes(None, outline.start)
    for step in outline.steps:
        check_deadline(f"writing step {step.number:,} of {len(outline.steps):,}")
        writer.add_step(step)
    writer.document.save(written)
    return written.getvalue()


def _start_document(title: str) -> Document:
    document = docx.Document()
    facts, [section], styles = document.core_properties, document.sections, document.styles
    facts.title, facts.author, facts.comments = title[:255], "", ""
    facts.created = facts.modified = datetime.now(UTC)
    section.page_width, section.page_height = map(Mm, PAGE)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(
        MARGIN
    )

    def add_style(name: str, base: str) -> ParagraphStyle:
        style: ParagraphStyle = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.quick_style = styles[base], True
        return style

    styles["Normal"].font.name, styles["Normal"].font.size = FONT, Pt(10.5)
    styles["Title"].delete()  # which is blue, and has a rule under it
    heading = styles.add_style("Title", WD_STYLE_TYPE.PARAGRAPH, builtin=True)
    heading.base_style, heading.font.bold, heading.font.size = styles["Normal"], True, Pt(14)
    lead = add_style(LEAD, "Normal").paragraph_format
    lead.left_indent, lead.first_line_indent, lead.right_indent = (
        Mm(INDENT),
        Mm(-INDENT),
        Mm(ROOM_FOR_NUMBER),
    )
    lead.space_after, lead.line_spacing, lead.keep_together = Pt(0), 1, True
    lead.tab_stops.add_tab_stop(Mm(INDENT))
    lead.tab_stops.add_tab_stop(
        Mm(PAGE[0] - 2 * MARGIN), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS
    )
    first = add_style(FIRST_LEAD, LEAD).paragraph_format
    first.space_before, first.keep_with_next = Pt(6), True
    names = add_style(NAMES, LEAD).paragraph_format
    names.left_indent, names.first_line_indent, names.right_indent = Mm(3 * INDENT), Mm(0), Mm(0)
    names.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    note = add_style(NOTE, LEAD)
    note.font.size, note.paragraph_format.first_line_indent = Pt(9), Mm(0)
    styles.add_style(TAXON, WD_STYLE_TYPE.CHARACTER).font.italic = True
    document.add_paragraph(title, "Title")
    return document


class _Writer:
    """It makes the paragraphs itself, as python-docx takes longer for each the more there are."""

    def __init__(self, outline: Outline) -> None:
        self.document = _start_document(make_printable(outline.heading))
        self._has_italics, self._pictures = outline.has_italics, load_pictures(outline)
        self._last = self.document.element.body[0]  # the title
        self._ids = {
            name: self.document.styles[name].style_id
            for name in (FIRST_LEAD, LEAD, NAMES, NOTE, TAXON)
        }

    def add(self, style: str, pieces: list[tuple[str, bool]]) -> Paragraph:
        element = OxmlElement("w:p")
        self._last.addnext(element)
        self._last = element
        SubElement(
            SubElement(element, qn("w:pPr")), qn("w:pStyle"), {qn("w:val"): self._ids[style]}
        )
        for is_italic, run_pieces in groupby(pieces, itemgetter(1)):
            run = SubElement(element, qn("w:r"))
            if is_italic:
                SubElement(
                    SubElement(run, qn("w:rPr")), qn("w:rStyle"), {qn("w:val"): self._ids[TAXON]}
                )
            for text, _ in run_pieces:
                if text == TAB:
                    SubElement(run, qn("w:tab"))
                else:
                    written = SubElement(run, qn("w:t"), {qn("xml:space"): "preserve"})
                    written.text = UNWRITABLE.sub("\ufffd", make_printable(text))
        return Paragraph(cast("CT_P", element), self.document)

    def add_step(self, step: Step) -> None:
        for place, lead in enumerate(step.leads):
            text = f"{'' if place else step.refer_back()}{capitalize_phrase(lead.text)} "
            start = [
                (f"{step.label_lead(place)}.", False),
                (TAB, False),
                (text, False),
                (TAB, False),
            ]
            end = (
                [(str(lead.step.number), False)]
                if lead.step
                else lead.name_ending(self._has_italics)
            )
            style = LEAD if place else FIRST_LEAD
            if sum(len(text) for text, _ in end) <= MAX_ON_LINE:
                self.add(style, [*start, *end])
            else:
                self.add(style, start).paragraph_format.keep_with_next = True
                self.add(NAMES, end)
            self.add_notes(step, lead)
        if step.possible:
            self.add(NOTE, step.name_possible(self._has_italics))

    def add_notes(self, step: Step | None, lead: Lead) -> None:
        if notes := lead.list_notes():
            self.add(NOTE, [(" ".join(notes), False)])
        for subject in list_subjects(step, lead, self._pictures):
            self._add_picture(subject)

    def _add_picture(self, subject: Subject) -> None:
        """Each stands once, where it is first needed."""
        (test, what), (jpeg, width, height) = subject, self._pictures.pop(subject)
        scale = PICTURE / max(width, height)
        paragraph = self.add(NOTE, [])
        paragraph.paragraph_format.keep_with_next = True
        paragraph.add_run().add_picture(io.BytesIO(jpeg), Mm(width * scale), Mm(height * scale))
        self.add(NOTE, join_things((what,), 0, "", self._has_italics and not test))
