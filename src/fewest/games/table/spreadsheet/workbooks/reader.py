"""Chooses a sheet and reads its cells. Formulas give their saved values, and are never run."""

from collections.abc import Iterator
from contextlib import contextmanager

from fewest.files.reading import read_bytes
from fewest.games.table.spreadsheet.limits import MAX_BYTES
from fewest.games.table.spreadsheet.rows import RawTable
from fewest.games.table.spreadsheet.workbooks import ods, xls, xlsx
from fewest.games.table.spreadsheet.workbooks.archive import Archive
from fewest.games.table.spreadsheet.workbooks.layout import lay_out
from fewest.games.table.spreadsheet.workbooks.sheet import PASSWORD, Book, DamageError, SheetName
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import join_names, quote, shorten, unknown_name_error

ZIP_SIGNATURE = b"PK"
OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # of an .xls file, and of an .xlsx file with a password
ENCRYPTED_PART = "EncryptedPackage".encode("utf-16-le")


def read_workbook(path: PathLike, name: str, sheet: str | None) -> RawTable:
    """The sheet with this title, or else the first visible sheet with anything on it."""
    data = read_bytes(path, MAX_BYTES)
    with _refusing_damage(name):
        book = _open_book(name, data)
        for index in _list_choices(book.sheets, sheet):
            table = lay_out(book.read_sheet(index))
            if table.rows:
                if len(book.sheets) > 1:
                    table.notes.insert(0, _describe_choice(book.sheets, index))
                return table
    if sheet is not None:
        raise InputError(f"{name}: the sheet {quote(sheet)} is empty")
    hidden = [quote(title) for title, is_visible in book.sheets if not is_visible]
    if hidden:
        raise InputError(
            f"{name} has nothing on a visible sheet; sheet=NAME reads a hidden one: "
            f"{join_names(hidden)}"
        )
    return RawTable([])


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except (
        BaseException
    ) as error:  # the parsers fail in many ways, and a Rust panic is no Exception
        cause = str(error) if isinstance(error, DamageError) else _describe_damage(error)
        raise InputError(f"{name} is not a workbook that can be read: {cause}") from None


def _describe_damage(error: BaseException) -> str:
    if "encrypted" in str(error):
        return PASSWORD
    detail = f" ({shorten(str(error), 100)})" if str(error) else ""
    return f"it is damaged{detail}; open it and save it again"


def _open_book(name: str, data: bytes) -> Book:
    """By its contents, since workbooks are often renamed."""
    if data.startswith(OFFICE_SIGNATURE):
        if ENCRYPTED_PART in data:
            raise DamageError(PASSWORD)
        return xls.XlsBook(name, data)
    if not data.startswith(ZIP_SIGNATURE):
        raise DamageError("if it is text or a web page, open it and save it as .csv or .xlsx")
    archive = Archive(name, data)
    if ods.CONTENT in archive.members:
        return ods.OdsBook(name, archive)
    if xlsx.WORKBOOK in archive.members:
        return xlsx.XlsxBook(name, archive)
    raise DamageError("open it and save it as .xlsx")


def _list_choices(sheets: list[SheetName], wanted: str | None) -> list[int]:
    if wanted is None:
        return [index for index, sheet in enumerate(sheets) if sheet.is_visible]
    titles = [sheet.title.strip().casefold() for sheet in sheets]
    title = str(wanted).strip().casefold()
    if title not in titles:
        raise unknown_name_error("sheet", wanted, (sheet.title for sheet in sheets))
    return [titles.index(title)]


def _describe_choice(sheets: list[SheetName], index: int) -> str:
    others = [
        quote(title) if is_visible else f"{quote(title)} (hidden)"
        for title, is_visible in sheets[:index] + sheets[index + 1 :]
    ]
    return (
        f"Reading the sheet {quote(sheets[index].title)}; "
        f"sheet=NAME chooses another: {join_names(others)}."
    )
