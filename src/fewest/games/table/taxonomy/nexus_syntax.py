"""Splits a NEXUS file into blocks, commands and words. What they mean is in nexus.py."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fewest.games.table.spreadsheet.rows import tidy_cell
from fewest.games.table.taxonomy.dataset import Source
from fewest.util.deadline import watch_items
from fewest.util.errors import InputError
from fewest.util.wording import quote, shorten

# Double quotes and the apostrophe of Smith's are not in the standard, but programs write them.
TOKEN = re.compile(
    r"""(?P<space>\s+)|(?P<semicolon>;)|(?P<comment>\[)|'(?P<single>(?:[^']|'')*+)'"""
    r"""|(?<![^\s=,/\]"])"(?P<double>[^"\n]*|[^";]*)"|"""
    r"""(?P<bare>(?:[^\s;['"]|(?<=[^\W\d_])'(?=[^\W\d_]))+|")"""
)
BRACKET = re.compile(r"[][]")
PUNCTUATION = "=,/()*"
PIECE = re.compile(rf"[{PUNCTUATION}]|[^{PUNCTUATION}]+")


class Word(NamedTuple):
    text: str
    offset: int
    is_quoted: bool = False
    starts_line: bool = False

    @property
    def label(self) -> str:
        """An underscore stands for a space, and alone for no label."""
        return tidy_cell(self.text.replace("_", " "))

    @property
    def keyword(self) -> str:
        return "" if self.is_quoted else self.text.upper()


class Command(NamedTuple):
    source: Source
    name: str
    offset: int
    words: list[Word]  # they end at white space only, so that a taxon's name may have brackets

    def error(self, cause: str, word: Word | None = None) -> InputError:
        if word is None:
            return self.source.error(self.offset, cause)
        return self.source.error(word.offset, f"{quote(word.text)} in {self.name}: {cause}")

    def list_pieces(self) -> list[Word]:
        """The words, with each sign of punctuation as one of its own."""
        pieces = []
        for word in self.words:
            texts = [word.text] if word.is_quoted else PIECE.findall(word.text)
            pieces += [word._replace(text=text) for text in texts]
        return pieces

    def read_options(self) -> dict[str, str]:
        """From NAME, NAME=VALUE and NAME=(SEVERAL VALUES). A name alone has the value YES."""
        options = {}
        name = ""
        pieces = iter(self.list_pieces())
        for piece in pieces:
            if piece.keyword != "=":
                name = piece.text.upper()
                options[name] = "YES"
                continue
            value = next(pieces, None)
            if value is None:
                raise self.error(f"{name} in {self.name} has no value")
            options[name] = value.text
            if value.keyword == "(":
                listed = iter(lambda: next(pieces, Word(")", 0)).text, ")")
                options[name] = " ".join(listed)
        return options


class Block(NamedTuple):
    begin: Command
    name: str
    commands: list[Command]

    def list_commands(self, *names: str) -> list[Command]:
        return [command for command in self.commands if command.name in names]

    def require(self, name: str) -> Command:
        found = self.list_commands(name)
        if len(found) != 1:
            raise self.begin.error(f"the block {self.name} must have one {name}")
        return found[0]

    def read_options(self, name: str) -> dict[str, str]:
        commands = self.list_commands(name)
        return {key: value for each in commands for key, value in each.read_options().items()}

    def has_title(self, title: str) -> bool:
        words = (word for command in self.list_commands("TITLE") for word in command.words)
        return " ".join(word.label for word in words).casefold() == Word(title, 0).label.casefold()


def read_blocks(source: Source) -> list[Block]:
    words = iter(watch_items(_list_words(source), f"reading {source.name}"))
    if next(words, Word("", 0)).keyword != "#NEXUS":
        raise source.error(0, "a NEXUS file must start with #NEXUS")
    blocks, block = [], None
    for first in words:
        command = Command(source, first.keyword, first.offset, [])
        if command.name in (";", "END", "ENDBLOCK"):
            block = block if command.name == ";" else None
            continue
        for word in words:
            if word.keyword == ";":
                break
            command.words.append(word)
        else:
            raise command.error(f"the command {shorten(first.text, 30)} has no closing ;")
        if command.name == "BEGIN" and command.words:
            block = Block(command, command.words[0].keyword, [])
            blocks.append(block)
        elif block:
            block.commands.append(command)
    return blocks


def _list_words(source: Source) -> Iterator[Word]:
    """A comment does not end a word."""
    at, start, starts_line = 0, 0, False
    bare: list[str] = []
    while at < len(source.text):
        found = TOKEN.match(source.text, at)
        if not found:
            raise source.error(at, f"the quotation that starts {source.quote_from(at)} never ends")
        kind = found.lastgroup or ""
        if bare and kind not in ("bare", "comment"):
            yield Word("".join(bare), start, False, starts_line)
            bare, starts_line = [], False
        if kind == "bare":
            start = start if bare else at
            bare.append(found[0])
        elif kind == "space":
            starts_line = starts_line or "\n" in found[0]
        elif kind != "comment":
            yield Word(found[kind].replace("''", "'"), at, kind != "semicolon", starts_line)
            starts_line = False
        at = _skip_comment(source, at) if kind == "comment" else found.end()
    if bare:
        yield Word("".join(bare), start, False, starts_line)


def _skip_comment(source: Source, start: int) -> int:
    depth = 0
    for bracket in BRACKET.finditer(source.text, start):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return bracket.end()
    raise source.error(start, f"the comment that starts {source.quote_from(start)} never ends")
