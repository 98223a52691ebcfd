"""A file's text, for messages that point into it."""

import os
import re
from array import array
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from fewest.files.reading import read_text
from fewest.games.table.spreadsheet.limits import MAX_BYTES
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import MAX_QUOTE_LENGTH, quote


@dataclass
class Source:
    name: str  # of its file, quoted
    text: str

    @classmethod
    def read(cls, path: PathLike, encoding: str | None) -> Self:
        return cls(repr(os.fspath(path)), read_text(path, MAX_BYTES, encoding))

    def find_line(self, offset: int) -> int:
        return bisect_left(self._line_ends, offset) + 1

    def error(self, offset: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {self.find_line(offset)}: {cause}")

    def quote_from(self, offset: int) -> str:
        """The rest of the line."""
        return quote(self.text[offset : offset + MAX_QUOTE_LENGTH + 1].partition("\n")[0])

    @cached_property
    def _line_ends(self) -> "array[int]":
        return array("q", (end.start() for end in re.finditer("\n", self.text)))
