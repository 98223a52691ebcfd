"""Reads a user's file, up to a limit."""

import os
import re
from pathlib import Path

from fewest.util.arguments import PathLike
from fewest.util.errors import InputError, WriteError, warn
from fewest.util.wording import format_bytes, quote

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What Windows saves in most of the world. Each one added makes a wrong guess likelier.
CODE_PAGES = (*(f"cp{page}" for page in range(1250, 1257)), "cp932", "cp949", "gb18030", "big5")


def file_error(verb: str, path: PathLike, error: OSError) -> InputError:
    kind = WriteError if verb == "write" else InputError
    return kind(f"cannot {verb} {os.fspath(path)!r}: {(error.strerror or str(error)).lower()}")


def read_bytes(path: PathLike, most: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            too_long = os.fstat(file.fileno()).st_size > most
            data = b"" if too_long else file.read(most + 1)
    except OSError as error:
        raise file_error("read", path, error) from None
    if too_long or len(data) > most:
        raise InputError(f"{os.fspath(path)!r} is larger than the limit of {format_bytes(most)}")
    return data


def read_text(path: PathLike, most: int, encoding: str | None = None) -> str:
    """Text with any line ends, in the given encoding or else in the likeliest of the usual ones."""
    name, data = repr(os.fspath(path)), read_bytes(path, most)
    used = _detect_encoding(data) if encoding is None else encoding
    try:
        text = data.decode(used)
    except UnicodeError as error:
        raise InputError(
            f"{name} is not a text file in {used} ({error}); encoding=NAME chooses another"
        ) from None
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"unknown encoding {quote(used)}; the usual ones are utf-8, {', '.join(CODE_PAGES)}"
        ) from None
    if "\0" in text:
        raise InputError(f"{name} is not a text file in {used}; encoding=NAME chooses another")
    if encoding is None and used not in UNICODE and not text.isascii():
        example = next(word for word in re.split(r"[\t-\r ,;]", text) if not word.isascii())
        warn(
            f"{name} is not Unicode, so it is read as {used}. "
            f"If {quote(example)} is spelled wrong, give encoding=NAME, such as cp1252."
        )
    text = text.removeprefix("\ufeff").rstrip("\x1a")  # a byte-order mark; DOS's end of file
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _detect_encoding(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=UNICODE + CODE_PAGES, compat_names=False
    )
    return found["encoding"] or "utf-8"  # it takes a table that starts "BMI" for a picture
