"""Splits DELTA files into directives, character descriptions and items, and reads their labels.

What they mean is in delta.py.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from striprtf.striprtf import rtf_to_text

from fewest.games.table.formatting import make_superscript
from fewest.games.table.rows import check_size, tidy_cell
from fewest.games.table.taxonomy.dataset import Label, Source, find_file
from fewest.util.errors import InputError
from fewest.util.wording import quote

OBEYED = (
    "ABSOLUTE ERROR",
    "ACCEPT DUPLICATE VALUES",
    "APPLICABLE CHARACTERS",
    "CHARACTER LIST",
    "CHARACTER RELIABILITIES",
    "CHARACTER TYPES",
    "DEPENDENT CHARACTERS",
    "END",
    "EXCLUDE CHARACTERS",
    "EXCLUDE ITEMS",
    "HEADING",
    "IMPLICIT VALUES",
    "INAPPLICABLE CHARACTERS",
    "INCLUDE CHARACTERS",
    "INCLUDE ITEMS",
    "INPUT DELTA FILE",
    "INPUT FILE",
    "ITEM ABUNDANCES",
    "ITEM DESCRIPTIONS",
    "NUMBER OF CHARACTERS",
    "NUMBERS OF STATES",
    "PERCENT ERROR",
    "PREVIOUS INPUT FILE",
    "SHOW",
    "STOP AFTER ITEM",
    "USE NORMAL VALUES",
)
# These would change the data too. CONFOR's other directives only shape its output.
REFUSED = (
    "ALTERNATIVE LANGUAGES",
    "CHARACTER FOR TAXON NAMES",
    "KEY CHARACTER LIST",
    "KEY STATES",
    "SCALE CHARACTERS",
    "STATE CODES",
    "TREAT UNKNOWN AS VARIABLE",
    "TREAT VARIABLE AS UNKNOWN",
    "USE LANGUAGE",
    "USE LAST VALUE CODED",
    "USE MEAN VALUES",
)
PHRASES = {  # only the first three letters of a word count
    phrase: re.compile(
        r"\*[ \t]*" + r"[ \t]+".join(f"{word[:3]}[A-Z]*" for word in phrase.split()) + "[.:]?",
        re.NOFLAG if phrase == "END" else re.IGNORECASE,  # a comment may well say "* end"
    )
    for phrase in OBEYED + REFUSED
}
MISSPELLED = re.compile(r"\*[ \t]*(ABS|APP|DEP|EXC|IMP|INA|INC|INP|PER)")
MAX_FILES = 100

STAR = re.compile(r"(?<!\S)\*")
WORD = re.compile(r"\S+")
BLANKS = re.compile(r"\s*")
LIST_END = re.compile(r"\*|\Z")
ENTRY_END = re.compile(r"[#*]|\Z")
CLOSING_SLASH = re.compile(r"/(?!\S)")  # so not the one in "and/or"
SWALLOWED_ENTRY = re.compile(r"\n[ \t]*#")
CHARACTER_NUMBER = re.compile(r"#\s*([0-9]{1,9})\.")
CODE = re.compile(r"[^\s<]*")
ATTRIBUTE = re.compile(r"([0-9]{1,9}) *(?:,(.+))?")
ANGLE = re.compile(r"[<>]")

# In a label, a bracket delimits a comment only at the edge of a word: "(<5 mm)" and ">3" are text.
COMMENT_EDGE = re.compile(r"(?<![^ <>])<|>(?![^ <>,.;:)])(?![,.]\d)")
BRACE = re.compile(r"(\\.)|[{}]")
NO_OP = r"\plain "
SUPERSCRIPT = re.compile(
    r"\\(?:super|up[1-9]\d*)(?![a-z]) ?"
    r"((?:\{\}|[^}])*?)(?=\\(?:nosupersub|plain|up0|super|sub)|\}|$)"
)
LOWER_CASE_MARK = re.compile(r"(?<![^ <(])\|(?=[^\W\d])")  # as in |mRNA
SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[,.;:)](?: |$))")


class Passage(NamedTuple):
    """A stretch of a file: a name, a state, or an entry of a directive, such as 10,2:11."""

    source: Source
    start: int
    end: int
    phrase: str = ""  # of its directive

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def error(self, cause: str) -> InputError:
        where = f" in {self.phrase}" if self.phrase else ""
        return self.source.error(self.start, f"{quote(tidy_cell(self.text))}{where}: {cause}")


class Description(NamedTuple):
    name: Passage
    parts: list[Passage]  # its states, or its unit


class Attribute(NamedTuple):
    character: int
    values: str  # a blank stands for each comment
    start: int


class Item(NamedTuple):
    name: Passage
    is_variant: bool
    attributes: list[Attribute]


class Directives:
    """All that the files of a data set say, with the files that they name."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self.files: list[Path] = []
        self.by_phrase: dict[str, list[Passage]] = defaultdict(list)
        self.descriptions: list[Description] = []
        self.items: list[Item] = []

    def list_entries(self, *phrases: str) -> Iterator[Passage]:
        for phrase in phrases:
            for source, start, end, _ in self.by_phrase[phrase]:
                for word in WORD.finditer(source.text, start, end):
                    yield Passage(source, *word.span(), phrase)

    def add_file(self, path: Path, default_phrase: str = "") -> None:
        """A file that starts with no directive is taken to hold the default one."""
        if path in self.files:
            return
        self.files.append(path)
        source = Source(path, self._encoding)
        at = _skip(BLANKS, source, 0)
        if default_phrase and source.text.startswith("#", at):
            at = self._add(source, default_phrase, at)
        while at < len(source.text):
            at = self._add(source, *_read_phrase(source, at))

    def _add(self, source: Source, phrase: str, start: int) -> int:
        """Returns where the directive ends."""
        if phrase in ("END", "PREVIOUS INPUT FILE"):
            return len(source.text)
        if phrase == "CHARACTER LIST":
            return self._add_descriptions(source, _skip(BLANKS, source, start))
        if phrase == "ITEM DESCRIPTIONS":
            return self._add_items(source, _skip(BLANKS, source, start))
        star = STAR.search(source.text, start)
        data = Passage(source, start, star.start() if star else len(source.text), phrase)
        if phrase in ("INPUT FILE", "INPUT DELTA FILE"):
            self._include(data)
        self.by_phrase[phrase].append(data)
        return data.end

    def _include(self, name: Passage) -> None:
        path = find_file(self.files[0].parent, name.text.strip())
        if path is None:
            raise name.error("the data set's own folder has no such file")
        if len(self.files) >= MAX_FILES:
            raise name.error(f"a data set may have at most {MAX_FILES} files")
        self.add_file(path)

    def _add_descriptions(self, source: Source, at: int) -> int:
        while not LIST_END.match(source.text, at):
            number = len(self.descriptions) + 1
            found = CHARACTER_NUMBER.match(source.text, at)
            if not found or int(found[1]) != number:
                raise source.error(at, f"expected '#{number}.', but found {source.quote_from(at)}")
            parts: list[Passage] = []
            at = found.end()
            while not parts or not ENTRY_END.match(source.text, at):
                parts.append(_read_to_slash(source, at))
                check_size(source.name, len(parts), 0)
                at = _skip(BLANKS, source, parts[-1].end + 1)
            check_size(source.name, 0, number)
            self.descriptions.append(Description(parts[0], parts[1:]))
        return at

    def _add_items(self, source: Source, at: int) -> int:
        while not LIST_END.match(source.text, at):
            if source.text[at] != "#":
                cause = f"expected '#' and a name, but found {source.quote_from(at)}"
                raise source.error(at, cause)
            check_size(source.name, len(self.items) + 1, len(self.descriptions))
            is_variant = source.text.startswith("#+", at)
            item = Item(_read_to_slash(source, at + (2 if is_variant else 1)), is_variant, [])
            at = _skip(BLANKS, source, item.name.end + 1)
            while not ENTRY_END.match(source.text, at):
                attribute, at = _read_attribute(source, at)
                item.attributes.append(attribute)
                check_size(source.name, len(item.attributes), 0)
            self.items.append(item)
        return at


def _read_phrase(source: Source, at: int) -> tuple[str, int]:
    """The phrase in full, if it is one to obey, and where its data start."""
    if source.text[at] != "*":
        raise source.error(at, f"expected a DELTA directive, but found {source.quote_from(at)}")
    for phrase, pattern in PHRASES.items():
        found = pattern.match(source.text, at)
        if found and phrase in REFUSED:
            cause = f"{phrase} would change the data, and is not supported; remove that directive"
            raise source.error(at, cause)
        if found:
            return phrase, found.end()
    if MISSPELLED.match(source.text, at):
        raise source.error(at, f"{source.quote_from(at)} is not a DELTA directive")
    return "", at + 1


def _skip(pattern: re.Pattern[str], source: Source, at: int) -> int:
    found = pattern.match(source.text, at)
    return found.end() if found else at


def _read_to_slash(source: Source, start: int) -> Passage:
    slash = CLOSING_SLASH.search(source.text, start)
    if not slash or SWALLOWED_ENTRY.search(source.text, start, slash.start()):
        text = source.quote_from(_skip(BLANKS, source, start))
        raise source.error(start, f"{text} must end with a slash and a blank")
    return Passage(source, start, slash.start())


def _read_attribute(source: Source, start: int) -> tuple[Attribute, int]:
    """The attribute, and where the next one starts."""
    end = _skip(CODE, source, start)
    pieces = [source.text[start:end]]
    while source.text.startswith("<", end):
        at = _skip_comment(source, end)
        end = _skip(CODE, source, at)
        pieces.append(source.text[at:end])
    found = ATTRIBUTE.fullmatch(" ".join(pieces))
    if not found:
        raise Passage(source, start, end).error("expected an attribute such as 4,2")
    return Attribute(int(found[1]), found[2] or "", start), _skip(BLANKS, source, end)


def _skip_comment(source: Source, start: int) -> int:
    """In an attribute every angle bracket counts."""
    depth = 0
    for bracket in ANGLE.finditer(source.text, start):
        depth += 1 if bracket[0] == "<" else -1
        if depth == 0:
            return bracket.end()
    raise source.error(start, f"the comment {source.quote_from(start)} is never closed")


def read_label(passage: Passage, numbered: str = "") -> Label:
    """Without its typesetting marks, and with its <comments> only among the details."""
    try:
        text = _remove_rtf(SUPERSCRIPT.sub(_raise, passage.text.replace("\n", " ")))
    except (ValueError, TypeError, OverflowError):
        raise passage.error("it has an RTF mark that is not valid") from None
    text = tidy_cell(LOWER_CASE_MARK.sub("", text.replace("{}", "").replace("\xad", "")))
    pieces = _split_at_comments(text)
    plain = _join(piece for piece, is_comment in pieces if not is_comment)
    detailed = _join(
        f"({piece})" if is_comment and plain else piece for piece, is_comment in pieces
    )
    return Label(plain, numbered, detailed)


def _raise(found: re.Match[str]) -> str:
    return NO_OP + make_superscript(_remove_rtf(found[1]).replace("{}", ""))


def _remove_rtf(text: str) -> str:
    if "\\" not in text:
        return text
    # The library expects a whole document, and would stop at the end of the first group.
    text = BRACE.sub(lambda found: found[1] or NO_OP, text)
    text = rtf_to_text(text + NO_OP, errors="replace")  # type: ignore[no-untyped-call]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _split_at_comments(text: str) -> list[tuple[str, bool]]:
    """Pieces, each with whether it is a comment. Inner comments are private, and are dropped."""
    pieces = []
    done = depth = 0
    comment: list[str] = []
    for at in _find_paired_brackets(text):
        if depth == 0:
            pieces.append((text[done:at], False))
        elif depth == 1:
            comment.append(text[done:at])
        depth += 1 if text[at] == "<" else -1
        if depth == 0:
            pieces.append((_join(comment), True))
            comment = []
        done = at + 1
    pieces.append((text[done:], False))
    return [(piece, is_comment) for piece, is_comment in pieces if piece]


def _find_paired_brackets(text: str) -> list[int]:
    """A bracket with no partner, as in "< 5 mm", is text."""
    opened, paired = [], []
    for bracket in COMMENT_EDGE.finditer(text):
        if bracket[0] == "<":
            opened.append(bracket.start())
        elif opened:
            paired += [opened.pop(), bracket.start()]
    return sorted(paired)


def _join(pieces: Iterable[str]) -> str:
    return SPACE_BEFORE_PUNCTUATION.sub("", tidy_cell(" ".join(pieces)))
