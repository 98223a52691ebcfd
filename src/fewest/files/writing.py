"""Writes files, with errors in plain words. A write is complete or does not happen."""

import glob
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fewest.files.reading import file_error
from fewest.util.arguments import PathLike, require_path
from fewest.util.deadline import finishing
from fewest.util.errors import WriteError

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
            shutil.copymode(target, draft)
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
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
