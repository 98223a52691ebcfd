"""A sheet as its file stores it. Rows and columns count from 0."""

from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import NamedTuple, Protocol, TypeAlias

from fewest.games.table.spreadsheet.limits import check_inflated_size, check_size

Place: TypeAlias = tuple[int, int]  # a row and a column
Merge: TypeAlias = tuple[Place, Place]  # its top left and bottom right cells

PASSWORD = "it has a password; save a copy without one"


class DamageError(Exception):
    """The file breaks the rules of its format."""


class SheetName(NamedTuple):
    title: str
    is_visible: bool


@dataclass
class Sheet:
    name: str  # of the file, quoted
    values: list[list[object]] = field(default_factory=list)
    height: int = 0
    width: int = 0
    text_length: int = 0
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    errors: dict[Place, str] = field(default_factory=dict)
    unsaved_formulas: set[Place] = field(default_factory=set)

    def add_cell(self, row: int, column: int) -> None:
        if row >= self.height or column >= self.width:
            self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)
            where = f"{self.name}, with a cell at {format_address(row, column)},"
            check_size(where, self.height, self.width)

    def add_text(self, length: int) -> None:
        """A file may store a long text once, and show it in every cell."""
        self.text_length += length
        check_inflated_size(self.name, self.text_length)


class Book(Protocol):
    sheets: list[SheetName]

    def read_sheet(self, index: int) -> Sheet: ...


def format_address(row: int, column: int) -> str:
    return f"{format_column(column)}{row + 1}"


def format_column(column: int) -> str:
    """0 is A, 25 is Z and 26 is AA."""
    rest, last = divmod(column, 26)
    prefix = format_column(rest - 1) if rest > 0 else ""
    return prefix + ascii_uppercase[last]
