"""Reads a user's file, up to a limit."""

import codecs
import os
from pathlib import Path
from typing import TypeAlias

from fewest.model.errors import InputError
from fewest.model.numbers import in_bytes

PathLike: TypeAlias = str | os.PathLike[str]


def cannot(verb: str, path: PathLike, error: OSError) -> InputError:
    return InputError(
        f"cannot {verb} {os.fspath(path)!r}: {(error.strerror or str(error)).lower()}"
    )


def read_bytes(path: PathLike, most: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            too_long = os.fstat(file.fileno()).st_size > most
            data = b"" if too_long else file.read(most + 1)
    except OSError as error:
        raise cannot("read", path, error) from None
    if too_long or len(data) > most:
        raise InputError(f"{os.fspath(path)!r} is larger than the limit of {in_bytes(most)}")
    return data


def as_utf8(data: bytes) -> bytes:
    """Undoes what Windows editors do to a UTF-8 file."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)
