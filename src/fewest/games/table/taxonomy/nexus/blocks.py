"""A NEXUS file's blocks and commands, each with its place in the file.

commonnexus splits the text into tokens and reads the commands, but keeps no line numbers.
"""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from commonnexus import Nexus
from commonnexus.tokenizer import TokenType, iter_tokens

from fewest.games.table.taxonomy.source import Source
from fewest.util.deadline import check_deadline
from fewest.util.wording import shorten

ENDS = ("END", "ENDBLOCK")
SILENT = (TokenType.WHITESPACE, TokenType.COMMENT)


class Placed(NamedTuple):
    offset: int
    token: Any


class Command(NamedTuple):
    name: str
    offset: int
    payload: list[Placed]


class Block(NamedTuple):
    name: str
    offset: int
    commands: dict[str, Command]


def read_blocks(source: Source) -> list[Block]:
    blocks, block = [], None
    for command in _list_commands(source):
        if command.name == "BEGIN":
            words = (token.text.upper() for _, token in command.payload if token.type not in SILENT)
            block = Block(next(words, ""), command.offset, {})
            blocks.append(block)
        elif command.name in ENDS:
            block = None
        elif block:
            block.commands[command.name] = command
    return blocks


def _list_commands(source: Source) -> Iterator[Command]:
    tokens = _list_tokens(source)
    first = next((token for _, token in tokens if token.type not in SILENT), None)
    if first is None or first.text.upper() != "#NEXUS":
        raise source.error(0, "a NEXUS file must start with #NEXUS")
    command = None
    for offset, token in tokens:
        if token.is_semicolon:
            if command:
                yield command
            command = None
        elif command:
            command.payload.append(Placed(offset, token))
        elif token.type not in SILENT:
            command = Command(token.text.upper(), offset, [])
    if command and command.name not in ENDS:
        raise source.error(
            command.offset, f"the command {shorten(command.name, 30)} has no closing ;"
        )


def _list_tokens(source: Source) -> Iterator[Placed]:
    offset = 0
    try:
        for count, token in enumerate(
            iter_tokens(iter(source.text.replace("\N{NO-BREAK SPACE}", " ")))
        ):
            yield Placed(offset, token)
            offset += len(str(token))
            if count % 10_000 == 0:
                check_deadline(f"reading {source.name}")
    except AssertionError:
        cause = (
            f"a quote stands inside a word, at {source.quote_from(offset)}; "
            "put the word in quotes, and double its own"
        )
        raise source.error(offset, cause) from None
    rest = source.text[offset:]
    if rest.strip() and rest[0] in "['":
        kind = "comment" if rest[0] == "[" else "quotation"
        raise source.error(offset, f"the {kind} that starts {source.quote_from(offset)} never ends")


def parse(source: Source, command: Command, kind: Any) -> Any:
    """The command as one of commonnexus's classes reads it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return kind(tuple(token for _, token in command.payload), nexus=Nexus())
    except Exception as error:  # it fails in many ways
        detail = f" ({shorten(str(error), 80)})" if isinstance(error, NotImplementedError) else ""
        cause = f"the command {source.quote_from(command.offset)} cannot be read{detail}"
        raise source.error(command.offset, cause) from None


def read_label(word: str | None) -> str:
    """An underscore stands for a space, and alone for no label."""
    return " ".join(str(getattr(word, "text", word or "")).replace("_", " ").split())
