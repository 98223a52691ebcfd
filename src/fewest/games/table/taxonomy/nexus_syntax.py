"""Splits a NEXUS file into blocks and commands, and a matrix into rows of scores.

Which taxa and characters they describe is in nexus.py.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from string import digits
from typing import NamedTuple

from fewest.games.table.rows import tidy_cell
from fewest.games.table.taxonomy.dataset import (
    NOT_APPLICABLE,
    UNKNOWN,
    Label,
    Score,
    Source,
    merge_scores,
    score_numbers,
)
from fewest.util.deadline import watch_items
from fewest.util.errors import InputError
from fewest.util.wording import pluralize, quote, shorten

# Double quotes and the apostrophe of Smith's are not in the standard, but programs write them.
TOKEN = re.compile(
    r"""(?P<space>\s+)|(?P<semicolon>;)|(?P<comment>\[)|'(?P<single>(?:[^']|'')*+)'"""
    r"""|(?<![^\s=,/\]"])"(?P<double>[^"\n]*|[^";]*)"|"""
    r"""(?P<bare>(?:[^\s;['"]|(?<=[^\W\d_])'(?=[^\W\d_]))+|")"""
)
BRACKET = re.compile(r"[][]")
PUNCTUATION = "=,/()*"
PIECE = re.compile(rf"[{PUNCTUATION}]|[^{PUNCTUATION}]+")

BASES = "R={AG} Y={CT} M={AC} K={GT} S={CG} W={AT} H={ACT} B={CGT} V={ACG} D={AGT} N=? X=?"
MOLECULES = {  # the symbols and equates of each DATATYPE
    "DNA": ("ACGT", BASES),
    "RNA": ("ACGU", BASES.replace("T", "U")),
    "NUCLEOTIDE": ("ACGT", f"{BASES} U=T"),
    "PROTEIN": ("ACDEFGHIKLMNPQRSTVWY*", "B={DN} Z={EQ} X=?"),
}
SWITCH = "YES|NO|TRUE|FALSE"
FORMATS = {  # the values that are obeyed; any other is refused
    "DATATYPE": "|".join(["STANDARD", "RESTRICTION", "BINARY", "CONTINUOUS", *MOLECULES]),
    "ITEMS": "STATES|AVERAGE|MEDIAN|(?=.*MIN)(?=.*MAX)( ?(MIN|MAX|AVERAGE|MEDIAN))+",
    "STATESFORMAT": "STATESPRESENT|INDIVIDUALS",
    "LABELS": f"{SWITCH}|LEFT",
    **dict.fromkeys(["NOLABELS", "TOKENS", "NOTOKENS", "RESPECTCASE"], SWITCH),
    **dict.fromkeys(["INTERLEAVE", "TRANSPOSE"], SWITCH),
    **dict.fromkeys(["MISSING", "GAP", "MATCHCHAR"], r"\S"),
    **dict.fromkeys(["SYMBOLS", "EQUATE"], ".*"),
}
LISTED = r"\([^()]*\)|\{[^{}]*\}"
EQUATE = re.compile(rf"(\S)\s*=\s*({LISTED}|\S)")
SYMBOL_RANGE = re.compile(r"([0-9A-Za-z]) ?~ ?([0-9A-Za-z])")
NUMBER = r"[+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?"
NUMBERS = re.compile(rf"({NUMBER})(?:-({NUMBER}))?")
MATCH = Score()  # stands for the first taxon's score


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


class MatrixRow(NamedTuple):
    label: Word
    scores: list[Score]


def get_datatype(block: Block) -> str:
    return block.read_options("FORMAT").get("DATATYPE", "STANDARD").upper()


class Format:
    """How a matrix is laid out, and what each entry means."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._options = options = block.read_options("FORMAT")
        self.is_continuous = get_datatype(block) == "CONTINUOUS"
        self._check_options()
        self.has_labels = not self.is_on("NOLABELS") and self.is_on("LABELS", "YES")
        self._fold = str if self.is_on("RESPECTCASE") else str.upper
        self._entry = re.compile(rf"{LISTED}|\S+" if self.is_continuous else rf"{LISTED}|\S")

        given = "".join(_spell_ranges(options.get("SYMBOLS", "")).split())
        usual, equates = MOLECULES.get(get_datatype(block), ("" if given else digits, ""))
        self.symbols = "" if self.is_continuous else "".join(dict.fromkeys(usual + given))
        meanings = {"-": NOT_APPLICABLE, ".": MATCH, "?": UNKNOWN}
        meanings |= {symbol: Score(frozenset([at])) for at, symbol in enumerate(self.symbols)}
        special = {"GAP": NOT_APPLICABLE, "MATCHCHAR": MATCH, "MISSING": UNKNOWN}
        meanings |= {options[name]: score for name, score in special.items() if name in options}
        self._scores = {self._fold(symbol): score for symbol, score in meanings.items()}
        self._add_equates(f"{equates} {options.get('EQUATE', '')}")

    def is_on(self, name: str, default: str = "NO") -> bool:
        return self._options.get(name, default).upper() not in ("NO", "FALSE")

    def _check_options(self) -> None:
        for name, value in self._options.items():
            is_obeyed = re.fullmatch(FORMATS.get(name, "(?!)"), value.upper(), re.DOTALL)
            if not is_obeyed or (name == "TOKENS" and self.is_on(name) and not self.is_continuous):
                option = name if value == "YES" else f"{name}={value}"
                raise self._refuse(f"{quote(option)} in FORMAT is not supported")

    def _add_equates(self, equates: str) -> None:
        if EQUATE.sub("", equates).strip():
            raise self._refuse('EQUATE must be of the form "E=(01) F=2"')
        for symbol, entry in EQUATE.findall(equates):
            score = self._read_entry(entry)
            if score is None:
                raise self._refuse(f"EQUATE has {quote(entry)}, which is not made of SYMBOLS")
            self._scores[symbol] = score  # case counts here
            self._scores.setdefault(self._fold(symbol), score)

    def _refuse(self, cause: str) -> InputError:
        return self._block.list_commands("FORMAT")[0].error(cause)

    def label_states(self, names: list[str]) -> list[Label] | None:
        if self.is_continuous:
            return None
        pairs = zip(names + [""] * len(self.symbols), self.symbols, strict=False)
        return [Label(name, f"state {symbol}", "" if name else symbol) for name, symbol in pairs]

    def read_entries(self, text: str) -> list[tuple[str, Score | None]]:
        return [(entry, self._read_entry(entry)) for entry in self._entry.findall(text)]

    def _read_entry(self, entry: str) -> Score | None:
        """None if it means nothing."""
        known = self._scores.get(entry) or self._scores.get(self._fold(entry))
        if known:
            return known
        if len(entry) > 2 and entry[0] in "({":
            inner = re.sub("[,/({})]", " ", _spell_ranges(entry[1:-1]))
            scores = [score for _, score in self.read_entries(inner)]
            members = [score for score in scores if score is not None and score != MATCH]
            return merge_scores(members) if len(members) == len(scores) else None
        found = NUMBERS.fullmatch(entry) if self.is_continuous else None
        return score_numbers(Decimal(end) for end in found.groups() if end) if found else None


def _spell_ranges(text: str) -> str:
    """0~3 is 0123."""
    return SYMBOL_RANGE.sub(
        lambda found: "".join(map(chr, range(ord(found[1]), ord(found[2]) + 1))), text
    )


def read_matrix(matrix: Command, form: Format, width: int, height: int) -> list[MatrixRow]:
    """A row that is too long or too short is refused, with its line. A height of 0 is any."""
    if form.is_on("INTERLEAVE"):
        rows = _read_interleaved(matrix, form, height)
    else:
        rows = _read_whole(matrix, form, width)
    for label, scores in rows:
        if len(scores) != width:
            count = pluralize(len(scores), "entry")
            cause = f"{quote(label.label)} has {count}, but DIMENSIONS promises {width:,}"
            raise matrix.source.error(label.offset, cause)
    if height and len(rows) != height:
        count = pluralize(len(rows), "row")
        raise matrix.error(f"the matrix has {count}, but DIMENSIONS promises {height:,}")
    return rows


def _read_whole(matrix: Command, form: Format, width: int) -> list[MatrixRow]:
    """A row may go on over several lines, and several rows may share one."""
    rows: list[MatrixRow] = []
    for word in _group_brackets(matrix.words):
        is_full = not rows or len(rows[-1].scores) >= width
        if form.has_labels:
            is_data = not word.is_quoted and all(score for _, score in form.read_entries(word.text))
            starts_row = (
                (word.starts_line or not is_data) if is_full else (word.starts_line and not is_data)
            )
            if starts_row or not rows:
                rows.append(MatrixRow(word, []))
                continue
        elif is_full:
            rows.append(MatrixRow(Word("", word.offset), []))
        _extend_row(matrix, form, rows[-1], word)
    return rows


def _read_interleaved(matrix: Command, form: Format, height: int) -> list[MatrixRow]:
    """Each line goes on with the row that it names, or else with the next in turn."""
    lines: list[list[Word]] = []
    for word in _group_brackets(matrix.words):
        if word.starts_line or not lines:
            lines.append([])
        lines[-1].append(word)
    rows: dict[str | int, MatrixRow] = {}
    for number, words in enumerate(lines):
        label = words.pop(0) if form.has_labels else Word("", words[0].offset)
        key = label.label.casefold() or number % (height or len(lines))
        row = rows.setdefault(key, MatrixRow(label, []))
        for word in words:
            _extend_row(matrix, form, row, word)
    return list(rows.values())


def _extend_row(matrix: Command, form: Format, row: MatrixRow, word: Word) -> None:
    for entry, score in form.read_entries(word.text):
        if score is None:
            wanted = "a number" if form.is_continuous else f"one of the SYMBOLS {form.symbols}"
            where = f"entry {len(row.scores) + 1:,} of {quote(row.label.label)}"
            cause = f"{where} is {quote(entry)}, which is not {wanted}"
            raise matrix.source.error(word.offset, cause)
        row.scores.append(score)


def _group_brackets(words: list[Word]) -> Iterator[Word]:
    """The words, with those that share a pair of brackets taken together."""
    group: list[Word] = []
    depth = 0
    for at, word in enumerate(words, 1):
        group.append(word)
        depth += sum(map(word.keyword.count, "({")) - sum(map(word.keyword.count, ")}"))
        if depth <= 0 or at == len(words):
            yield group[0]._replace(text=" ".join(each.text for each in group))
            group, depth = [], 0
