"""XML as a tree of elements that know their lines. No entity is expanded, and no other file opened."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from fewest.util.errors import InputError

MAX_DEPTH = 100


@dataclass(slots=True)
class Element:
    """Its tag and attributes come without their prefixes."""

    tag: str
    attributes: dict[str, str]
    line: int
    children: list["Element"] = field(default_factory=list)
    text: str = ""

    def list_at(self, *path: str) -> list["Element"]:
        found = [self]
        for tag in path:
            found = [child for parent in found for child in parent.children if child.tag == tag]
        return found

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()


def parse_xml(name: str, data: bytes | str) -> Element:
    parser, stack = expat.ParserCreate(), [Element("", {}, 0)]

    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{name}, line {parser.CurrentLineNumber}: {cause}")

    def start(tag: str, given: dict[str, str]) -> None:
        if len(stack) > MAX_DEPTH:
            refuse("its elements are nested too deeply")
        attributes = {key.rpartition(":")[2]: value for key, value in given.items()}
        element = Element(tag.rpartition(":")[2], attributes, parser.CurrentLineNumber)
        stack[-1].children.append(element)
        stack.append(element)

    def add_text(text: str) -> None:
        if not stack[-1].children:
            stack[-1].text += text

    parser.buffer_text, parser.buffer_size = True, 1 << 20
    parser.StartElementHandler, parser.CharacterDataHandler = start, add_text
    parser.EndElementHandler = lambda tag: stack.pop()
    parser.StartDoctypeDeclHandler = lambda *_: refuse(
        "it has a DOCTYPE, whose entities are never read"
    )
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(
            f"{name}, line {error.lineno}: it is not well-formed XML: {cause}"
        ) from None
    except (ValueError, LookupError) as error:
        if isinstance(error, InputError):
            raise
        refuse(f"its encoding cannot be read ({error}); give encoding=NAME")
    return stack[0].children[0]
