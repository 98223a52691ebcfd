"""Reads the zipped XML that .xlsx and .ods files are made of."""

import io
import zipfile
from collections.abc import Mapping
from typing import NoReturn, TypeAlias
from xml.parsers import expat

from python_calamine import CalamineWorkbook

from fewest.games.table.spreadsheet.limits import check_inflated_size
from fewest.games.table.spreadsheet.workbooks.sheet import DamageError, Sheet

Attributes: TypeAlias = dict[str, str]


class Archive:
    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._inflated = 0
        self.members = {_fold_path(each.filename): each for each in self._zip.infolist()}

    def read(self, path: str) -> bytes:
        """Only what is read counts towards the limit."""
        member = self.members.get(_fold_path(path))
        if member is None:
            raise DamageError(f"it has no part {path!r}")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DamageError("its compression is not that of a workbook")
        self._inflated += member.file_size
        check_inflated_size(self._name, self._inflated)
        with self._zip.open(member) as file:
            return file.read(member.file_size)  # the stated size may be a lie


class Scanner:
    """Walks through XML without keeping it. Tags come without their prefixes."""

    def scan(self, xml: bytes) -> None:
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = _refuse_doctype
        self.parser.StartElementHandler = lambda tag, found: self.start(_drop_prefix(tag), found)
        self.parser.EndElementHandler = lambda tag: self.end(_drop_prefix(tag))
        self.parser.CharacterDataHandler = self.add_text
        self.parser.Parse(xml, True)

    def start(self, tag: str, attributes: Attributes) -> None:
        pass

    def end(self, tag: str) -> None:
        pass

    def add_text(self, text: str) -> None:
        pass


class _Finder(Scanner):
    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.found: list[Attributes] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == self.tag:
            self.found.append({_drop_prefix(key): value for key, value in attributes.items()})


def find_elements(xml: bytes, tag: str) -> list[Attributes]:
    finder = _Finder(tag)
    finder.scan(xml)
    return finder.found


def load_values(sheet: Sheet, parts: Mapping[str, bytes], index: int) -> None:
    """Adds the values to a sheet that has been scanned. Calamine sees only the given parts."""
    if sheet.height == 0:
        return
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, data in parts.items():
            archive.writestr(path, data)
    packed.seek(0)
    page = CalamineWorkbook.from_filelike(packed).get_sheet_by_index(index)
    sheet.values = [list(cells) for cells in page.to_python(skip_empty_area=False)]
    sheet.merges += page.merged_cell_ranges or ()  # it reports none for .ods


def _fold_path(path: str) -> str:
    return path.replace("\\", "/").lower()


def _drop_prefix(tag: str) -> str:
    return tag.rpartition(":")[2]


def _refuse_doctype(*_: object) -> NoReturn:
    raise DamageError("its XML has a DOCTYPE, which could define entities")
