"""Splits the character list into descriptions, and the items into attributes."""

import re
from typing import NamedTuple

from fewest.games.table.spreadsheet.limits import check_size
from fewest.games.table.taxonomy.delta.markup import read_label
from fewest.games.table.taxonomy.labels import Label
from fewest.games.table.taxonomy.source import Source
from fewest.util.wording import quote

BLANKS = re.compile(r"\s*")
LIST_END = re.compile(r"\*|\Z")
ENTRY_END = re.compile(r"[#*]|\Z")
CLOSING_SLASH = re.compile(r"/(?!\S)")  # so not the one in "and/or"
CHARACTER_NUMBER = re.compile(r"#\s*([0-9]{1,9})\.")
STATE_NUMBER = re.compile(r"([0-9]{1,9})\.(?=\s|/)")
SWALLOWED_ENTRY = re.compile(r"\n[ \t]*#")
CODE = re.compile(r"[^\s<]*")
BRACKET = re.compile(r"[<>]")
ATTRIBUTE = re.compile(r"([0-9]{1,9}) *(?:,(.+))?")


class Part(NamedTuple):
    """A state or a unit, without its closing slash."""

    start: int
    end: int


class Description(NamedTuple):
    source: Source
    start: int
    label: Label
    parts: list[Part]


class Attribute(NamedTuple):
    character: int
    values: str  # a blank stands for each comment
    start: int


class Item(NamedTuple):
    source: Source
    start: int
    name: str
    is_variant: bool
    attributes: list[Attribute]


def split_characters(source: Source, at: int, descriptions: list[Description]) -> int:
    """Adds to the descriptions, and returns where the list ends."""
    at = skip_blanks(source, at)
    while not LIST_END.match(source.text, at):
        start, number = at, len(descriptions) + 1
        check_size(source.name, 0, number)
        found = CHARACTER_NUMBER.match(source.text, at)
        if not found or int(found[1]) != number:
            raise source.error(at, f"expected '#{number}.', but found {source.quote_from(at)}")
        parts: list[Part] = []
        at = found.end()
        while not parts or not ENTRY_END.match(source.text, at):
            parts.append(Part(at, _find_slash(source, at)))
            check_size(source.name, len(parts), 0)
            at = skip_blanks(source, parts[-1].end + 1)
        label = read_label(source, *parts[0], f"character {number}")
        descriptions.append(Description(source, start, label, parts[1:]))
    return at


def read_states(description: Description) -> list[Label]:
    source, states = description.source, []
    for number, (start, end) in enumerate(description.parts, 1):
        found = STATE_NUMBER.match(source.text, start)
        if not found or int(found[1]) != number:
            wanted = f"state {number} of {description.label.numbered}"
            raise source.error(start, f"expected {wanted}, but found {source.quote_from(start)}")
        states.append(read_label(source, found.end(), end, f"state {number}"))
    return states


def split_items(source: Source, at: int, items: list[Item], character_count: int) -> int:
    """Adds to the items, and returns where the list ends."""
    at = skip_blanks(source, at)
    while not LIST_END.match(source.text, at):
        if source.text[at] != "#":
            raise source.error(at, f"expected '#' and a name, but found {source.quote_from(at)}")
        check_size(source.name, len(items) + 1, character_count)
        is_variant = source.text.startswith("#+", at)
        end = _find_slash(source, at)
        label = read_label(source, at + len("#+" if is_variant else "#"), end)
        name = label.text if is_variant else label.text or label.detailed
        items.append(Item(source, at, name, is_variant, []))
        at = _split_attributes(source, end + 1, items[-1].attributes)
    return at


def skip_blanks(source: Source, at: int) -> int:
    return _skip(BLANKS, source, at)


def _skip(pattern: re.Pattern[str], source: Source, at: int) -> int:
    found = pattern.match(source.text, at)
    return found.end() if found else at


def _find_slash(source: Source, start: int) -> int:
    slash = CLOSING_SLASH.search(source.text, start)
    if not slash or SWALLOWED_ENTRY.search(source.text, start, slash.start()):
        text = source.quote_from(skip_blanks(source, start))
        raise source.error(start, f"{text} must end with a slash and a blank")
    return slash.start()


def _split_attributes(source: Source, at: int, attributes: list[Attribute]) -> int:
    at = skip_blanks(source, at)
    while not ENTRY_END.match(source.text, at):
        code, end = _read_code(source, at)
        found = ATTRIBUTE.fullmatch(code)
        if not found:
            text = quote(source.text[at:end])
            raise source.error(at, f"expected an attribute such as 4,2, but found {text}")
        attributes.append(Attribute(int(found[1]), found[2] or "", at))
        check_size(source.name, len(attributes), 0)
        at = skip_blanks(source, end)
    return at


def _read_code(source: Source, at: int) -> tuple[str, int]:
    """An attribute without its comments, and where it ends."""
    pieces = []
    while True:
        end = _skip(CODE, source, at)
        pieces.append(source.text[at:end])
        if not source.text.startswith("<", end):
            return " ".join(pieces), end
        at = _skip_comment(source, end)


def _skip_comment(source: Source, start: int) -> int:
    """In an attribute every angle bracket counts."""
    depth = 0
    for bracket in BRACKET.finditer(source.text, start):
        depth += 1 if bracket[0] == "<" else -1
        if depth == 0:
            return bracket.end()
    raise source.error(start, f"the comment {source.quote_from(start)} is never closed")
