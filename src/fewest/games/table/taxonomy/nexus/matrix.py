"""Reads a MATRIX command. A row that is too long or too short is refused, with its line."""

import re
from collections.abc import Iterator
from decimal import Decimal
from string import digits
from typing import Any, NamedTuple

from commonnexus.tokenizer import TokenType

from fewest.games.table.spreadsheet.measurements import parse_measurement
from fewest.games.table.taxonomy.nexus.blocks import Command, read_label
from fewest.games.table.taxonomy.scores import (
    NOT_APPLICABLE,
    UNKNOWN,
    Score,
    merge_scores,
    score_numbers,
)
from fewest.games.table.taxonomy.source import Source
from fewest.util.wording import pluralize, quote

SYMBOL_RANGE = re.compile(r"(\w)~(\w)")
LISTED = r"\([^()]*\)|\{[^{}]*\}"
DISCRETE_ENTRY = re.compile(rf"{LISTED}|\S")
CONTINUOUS_ENTRY = re.compile(rf"{LISTED}|\S+")
GAP = "-"
MATCH = Score()  # stands for the first row's score


class Line(NamedTuple):
    offset: int
    words: list[str]


class MatrixRow(NamedTuple):
    label: str
    offset: int
    scores: list[Score]


class Alphabet:
    """What each entry of a matrix means, under its FORMAT."""

    def __init__(self, form: Any) -> None:
        self.kind: str = form.datatype.name if form.datatype else "STANDARD"
        self.symbols = "".join(form.symbols)
        if self.kind == "STANDARD" and not form.explicit_symbols:
            self.symbols = digits
        self.symbols = "".join(dict.fromkeys(SYMBOL_RANGE.sub(_spell_range, self.symbols)))
        self._fold = str if form.respectcase else str.upper
        special = {GAP: NOT_APPLICABLE, form.matchchar: MATCH}
        states = {symbol: Score(frozenset([at])) for at, symbol in enumerate(self.symbols)}
        meanings = special | ({} if self.is_continuous else states)
        meanings |= {form.gap: NOT_APPLICABLE, form.missing: UNKNOWN}
        self._scores = {self._fold(symbol): score for symbol, score in meanings.items() if symbol}
        for symbol, meaning in form.equate.items():
            self._scores[self._fold(symbol)] = self.read_entry(f"({''.join(meaning)})") or UNKNOWN

    @property
    def is_continuous(self) -> bool:
        return self.kind == "CONTINUOUS"

    def read_entries(self, words: list[str]) -> list[tuple[str, Score | None]]:
        pattern = CONTINUOUS_ENTRY if self.is_continuous else DISCRETE_ENTRY
        return [(entry, self.read_entry(entry)) for entry in pattern.findall(" ".join(words))]

    def read_entry(self, entry: str) -> Score | None:
        """None if it means nothing."""
        folded = self._fold(entry)
        if folded in self._scores:
            return self._scores[folded]
        if len(entry) > 2 and entry[0] in "({":
            inner = SYMBOL_RANGE.sub(_spell_range, entry[1:-1]).replace(",", " ")
            members = (
                inner.split() if self.is_continuous else "".join(inner.replace("/", "").split())
            )
            scores = [self.read_entry(member) for member in members]
            known = [score for score in scores if score is not None and score != MATCH]
            return merge_scores(known) if len(known) == len(scores) else None
        measurement = parse_measurement(entry) if self.is_continuous else None
        if measurement is None or measurement.unit:
            return None
        return score_numbers(Decimal(end.number) for end in measurement.span)


def _spell_range(found: re.Match[str]) -> str:
    first, last = ord(found[1]), ord(found[2])
    return "".join(map(chr, range(first, last + 1))) if found[0].isascii() else found[0]


class MatrixReader:
    def __init__(self, source: Source, form: Any, alphabet: Alphabet, width: int) -> None:
        """`width` is the number of entries in a row."""
        self._source, self._form, self._alphabet, self._width = source, form, alphabet, width
        self._has_labels = form.labels is not False

    def read_rows(self, matrix: Command, height: int | None) -> list[MatrixRow]:
        lines = list(_list_lines(matrix))
        rows = (
            self._read_interleaved(lines, height)
            if self._form.interleave
            else self._read_whole(lines)
        )
        for row in rows:
            self._check_length(row)
            for at, score in enumerate(row.scores):
                if score == MATCH and row is rows[0]:
                    raise self._source.error(
                        row.offset, "the first row cannot match an earlier one"
                    )
                if score == MATCH:
                    row.scores[at] = rows[0].scores[at]
        if height is not None and len(rows) != height:
            cause = (
                f"the matrix has {pluralize(len(rows), 'row')}, but DIMENSIONS promises {height:,}"
            )
            raise self._source.error(matrix.offset, cause)
        return rows

    def _read_whole(self, lines: list[Line]) -> list[MatrixRow]:
        """A row may go on over several lines, and several rows may share one."""
        rows: list[MatrixRow] = []
        for offset, words in lines:
            for place, entries in enumerate(_group_brackets(words)):
                if not rows or len(rows[-1].scores) >= self._width:
                    self._check_excess(rows, entries, place)
                    rows.append(
                        MatrixRow(read_label(entries) if self._has_labels else "", offset, [])
                    )
                    if self._has_labels:
                        continue
                elif place == 0 and not self._is_data(entries):
                    self._check_length(rows[-1])
                self._extend(rows[-1], Line(offset, [entries]))
        return rows

    def _check_excess(self, rows: list[MatrixRow], word: str, place: int) -> None:
        if rows and place and self._has_labels and self._is_data(word):
            self._extend(rows[-1], Line(rows[-1].offset, [word]))
        if rows:
            self._check_length(rows[-1])

    def _is_data(self, word: str) -> bool:
        return all(score is not None for _, score in self._alphabet.read_entries([word]))

    def _read_interleaved(self, lines: list[Line], height: int | None) -> list[MatrixRow]:
        rows: dict[object, MatrixRow] = {}
        for number, (offset, words) in enumerate(lines):
            label = read_label(words[0]) if self._has_labels else ""
            key = label.casefold() if self._has_labels else number % (height or len(lines))
            row = rows.setdefault(key, MatrixRow(label, offset, []))
            self._extend(row, Line(offset, words[1:] if self._has_labels else words))
        return list(rows.values())

    def _extend(self, row: MatrixRow, line: Line) -> None:
        for entry, score in self._alphabet.read_entries(line.words):
            if score is None:
                symbols = f"one of the SYMBOLS {self._alphabet.symbols}"
                wanted = "a number" if self._alphabet.is_continuous else symbols
                where = f"entry {len(row.scores) + 1:,} of {quote(row.label)}"
                raise self._source.error(
                    line.offset, f"{where} is {quote(entry)}, which is not {wanted}"
                )
            row.scores.append(score)

    def _check_length(self, row: MatrixRow) -> None:
        if len(row.scores) != self._width:
            count = pluralize(len(row.scores), "entry")
            cause = f"{quote(row.label)} has {count}, but DIMENSIONS promises {self._width:,}"
            raise self._source.error(row.offset, cause)


def _list_lines(matrix: Command) -> Iterator[Line]:
    """Words end only at white space, so that names may have hyphens and brackets."""
    line, word = Line(0, []), ""
    for offset, token in matrix.payload:
        if token.type == TokenType.COMMENT:
            continue
        if not token.is_whitespace:
            line = line if line.words or word else Line(offset, [])
            word += token.text
        if word and (token.is_whitespace or token.type == TokenType.QWORD):
            line.words.append(word)
            word = ""
        if token.is_newline and line.words:
            yield line
            line = Line(0, [])
    if word or line.words:
        yield Line(line.offset, [*line.words, word] if word else line.words)


def _group_brackets(words: list[str]) -> Iterator[str]:
    """The words, with those that share a pair of brackets taken together."""
    group: list[str] = []
    depth = 0
    for word in words:
        group.append(word)
        depth += sum(map(word.count, "({")) - sum(map(word.count, ")}"))
        if depth <= 0:
            yield " ".join(group)
            group, depth = [], 0
    if group:
        yield " ".join(group)
