"""Reads users' files, up to a limit, and writes ours. A write is complete or does not happen."""

import glob
import locale
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from fewest.util.arguments import PathLike, require_path
from fewest.util.deadline import finishing
from fewest.util.errors import InputError, WriteError, warn
from fewest.util.numbers import (
    AMOUNT_WITH_COMMA,
    AMOUNT_WITH_POINT,
    Exact,
    make_exact,
    parse_number,
)
from fewest.util.wording import format_bytes, quote

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What Windows saves in most of the world. Each one added makes a wrong guess likelier.
CODE_PAGES = (*(f"cp{page}" for page in range(1250, 1257)), "koi8-r", "cp932", "gb18030")
# These two take a Western µm or °C for one of their characters, so a language must call for them.
LOCAL_CODE_PAGES = {"cp949": ("ko",), "big5": ("zh", "chinese")}  # with how its names begin
LAST_WORD = r"(?<=\d) ?[^\W\d_]+$"
BYTE_ORDER_MARK = "\ufeff"
DOS_END_OF_FILE = "\x1a"

_files_read: ContextVar[list[PathLike] | None] = ContextVar("files read", default=None)


def file_error(verb: str, path: PathLike, error: OSError) -> InputError:
    kind = WriteError if verb == "write" else InputError
    return kind(f"cannot {verb} {os.fspath(path)!r}: {(error.strerror or str(error)).lower()}")


def read_bytes(path: PathLike, max_bytes: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            _check_size(path, size, max_bytes)
            data = file.read(size + 1)  # Windows takes all the memory that is asked for
            if len(data) > size:  # a pipe's size is not known until it is read
                data += file.read(max_bytes - size)
    except OSError as error:
        raise file_error("read", path, error) from None
    _check_size(path, len(data), max_bytes)
    return data


def read_text(
    path: PathLike, max_bytes: int, encoding: str | None = None, language: str | None = None
) -> str:
    """Text with any line ends, in the given encoding or else in the likeliest of the usual ones."""
    name, data = repr(os.fspath(path)), read_bytes(path, max_bytes)
    if encoding is None:
        text = _decode_by_guess(name, data, language or _get_locale())
    else:
        text = _decode(name, data, encoding)
    text = text.removeprefix(BYTE_ORDER_MARK).rstrip(DOS_END_OF_FILE)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check_size(path: PathLike, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        limit = format_bytes(max_bytes)
        raise InputError(f"{os.fspath(path)!r} is larger than the limit of {limit}")


def _decode(name: str, data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise InputError(
            f"{name} is not a text file in {encoding} ({error}); encoding=NAME chooses another"
        ) from None
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"unknown encoding {quote(encoding)}; the usual ones are utf-8, {', '.join(CODE_PAGES)}"
        ) from None
    if "\0" in text:
        raise InputError(f"{name} is not a text file in {encoding}; encoding=NAME chooses another")
    return text


def _decode_by_guess(name: str, data: bytes, language: str) -> str:
    encoding = _detect_encoding(data, language.lower())
    text = _decode(name, data, encoding)
    if encoding not in UNICODE and not text.isascii():
        example = next(word for word in re.split(r"[\t-\r ,;]", text) if not word.isascii())
        warn(
            f"{name} is not Unicode, so it is read as {encoding}. "
            f"If {quote(example)} is spelled wrong, give encoding=NAME, such as cp1252."
        )
    return text


def _get_locale() -> str:
    """As ko_KR.UTF-8, or on Windows Korean_Korea.949."""
    names = (os.environ.get(variable) for variable in ("LC_ALL", "LANG", "LC_CTYPE"))
    return next(filter(None, names), locale.setlocale(locale.LC_CTYPE))


def _detect_encoding(data: bytes, language: str) -> str:
    import chardet

    local = [page for page, names in LOCAL_CODE_PAGES.items() if language.startswith(names)]
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=[*UNICODE, *CODE_PAGES, *local],
        compat_names=False,
    )
    return found["encoding"] or "utf-8"  # it takes a table that starts "BMI" for a picture


@contextmanager
def recording_reads() -> Iterator[list[PathLike]]:
    """Lists the files that any code opens to read, so that no output overwrites them."""
    _listen_for_reads()
    files: list[PathLike] = []
    token = _files_read.set(files)
    try:
        yield files
    finally:
        _files_read.reset(token)


@cache  # a hook cannot be removed
def _listen_for_reads() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        files = _files_read.get() if event == "open" else None
        if files is not None and isinstance(arguments[0], str | os.PathLike):
            path, _, flags = arguments
            if not flags & os.O_WRONLY:
                files.append(Path(path).absolute())

    sys.addaudithook(hear)


def read_amounts(cells: Sequence[str], make_error: Callable[[int, str], Exception]) -> list[Exact]:
    """Weights or costs. One decimal mark, and one unit, must fit the whole column."""
    if all(cell.isdecimal() and len(cell) < 16 for cell in cells):  # as most long lists have them
        return list(map(int, cells))
    texts = [cell.strip("$€£¥% ") for cell in cells]
    units = {"".join(re.findall(LAST_WORD, text)).strip() for text in texts if text != "0"}
    if len(units) == 1:
        texts = [re.sub(LAST_WORD, "", text) for text in texts]
    with_point = [parse_number(text, AMOUNT_WITH_POINT) for text in texts]
    with_comma = [parse_number(text, AMOUNT_WITH_COMMA) for text in texts]
    for at, cell in enumerate(cells):
        if with_point[at] is None and with_comma[at] is None:
            raise make_error(at, f"{quote(cell)} must be a number, 0 or more")
    readings = [numbers for numbers in (with_point, with_comma) if None not in numbers]
    if not readings:
        at = with_point.index(None)
        cause = f"{quote(cells[at])} has a decimal comma, but other cells have a point"
        raise make_error(at, cause)
    for at, cell in enumerate(cells):
        if "," in cell and readings[0][at] != readings[-1][at]:
            raise make_error(
                at, f"{quote(cell)} may be thousands or decimals: write it without a comma"
            )
    return [make_exact(number) for number in readings[0] if number is not None]


MAX_PREFIX_LENGTH = 50  # of the target's name in a draft's, which must still be a legal name
DRAFT_ID_BYTES = 4
DRAFT_ID_PATTERN = "[0-9a-f][0-9a-f]" * DRAFT_ID_BYTES


def check_writable(path: PathLike, sparing: Iterable[PathLike] = ()) -> None:
    """Fails now, so that a long search does not end with nowhere to put its result."""
    require_path(path)
    try:
        cause = _find_objection(Path(path), sparing)
    except OSError as error:
        raise file_error("write", path, error) from None
    if cause:
        raise WriteError(f"cannot write {os.fspath(path)!r}: {cause}")


def _find_objection(given: Path, sparing: Iterable[PathLike]) -> str | None:
    target = Path(os.path.realpath(given))
    if any(_is_same_file(target, Path(other).expanduser()) for other in sparing):
        return "this command needs it for something else"
    if given.suffix == ".py" and given.exists():
        return "it is a program"
    if given.is_dir():
        return "it is a folder"
    if given.exists() and not os.access(given, os.W_OK):
        return "permission denied"
    if given.exists() and not given.is_file():
        return None
    if not target.parent.is_dir():
        return "its folder does not exist"
    with drafting(target, Path.touch) as draft:  # only trying shows that a folder takes a file
        draft.write_bytes(b" ")
    return None


def _is_same_file(target: Path, other: Path) -> bool:
    if target.exists() and other.exists():
        return target.samefile(other)
    return target == Path(os.path.realpath(other))


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """For finished work, which one signal does not stop."""
    with finishing(f"saving {os.fspath(path)!r}"), writing_draft(path) as file:
        yield file


@contextmanager
def writing_draft(path: PathLike) -> Iterator[BinaryIO]:
    given = Path(path)
    try:
        is_device_or_pipe = given.exists() and not given.is_file()  # it cannot be replaced
        opened = given.open("wb") if is_device_or_pipe else _replacing(given.resolve())
        with opened as file:
            yield file
    except OSError as error:
        raise file_error("write", path, error) from None


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    with drafting(target, Path.touch) as draft:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)


@contextmanager
def drafting(target: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    """A file or folder beside the target, to fill and then rename.

    A draft is locked while its writer lives. That tells it from those left by a writer that was
    killed, which are removed here.
    """
    prefix = f".{target.name[:MAX_PREFIX_LENGTH]}."
    _remove_abandoned_drafts(target.parent, prefix)
    draft = target.with_name(f"{prefix}{os.urandom(DRAFT_ID_BYTES).hex()}.part")
    try:
        create(draft)
        with _locking(draft):
            yield draft
    finally:
        _remove(draft)


def _remove_abandoned_drafts(folder: Path, prefix: str) -> None:
    for draft in folder.glob(f"{glob.escape(prefix)}{DRAFT_ID_PATTERN}.part"):
        with suppress(OSError), _locking(draft) as is_abandoned:
            if is_abandoned:
                _remove(draft)


@contextmanager
def _locking(path: Path) -> Iterator[bool]:
    """Yields whether it got the lock."""
    if sys.platform == "win32":  # there, a file that is being written cannot be removed anyway
        yield True
        return
    import fcntl

    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            locked = True
        except OSError:  # another process has it, or this file system has no locks
            locked = False
        yield locked
    finally:
        os.close(descriptor)


def _remove(path: Path) -> None:
    import shutil

    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
