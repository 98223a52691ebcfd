"""Reading and writing files, with errors in plain words. A write is whole or does not happen."""

import fcntl
import glob
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fewest.files.reading import file_error
from fewest.util.arguments import PathLike, require_path
from fewest.util.errors import InputError


def check_writable(path: PathLike, sparing: Iterable[PathLike] = ()) -> None:
    """Fails now, so that a long search does not end with nowhere to put its result."""
    require_path(path)
    target = Path(path).resolve()
    if any(target == Path(other).resolve() for other in sparing):
        raise InputError(
            f"cannot write {os.fspath(path)!r}: this command needs it for something else"
        )
    if target.is_dir():
        raise InputError(f"cannot write {os.fspath(path)!r}: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {os.fspath(path)!r}: its folder does not exist")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"cannot write {os.fspath(path)!r}: permission denied")


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or pipe cannot be replaced
            with Path(path).open("wb") as device:
                yield device
            return
        target = Path(path).resolve()
        with drafting(target, Path.touch) as draft:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise file_error("write", path, error) from None


@contextmanager
def drafting(target: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    """A file or folder beside the target, to fill and then rename.

    A draft is locked while its writer lives. That tells it from those left by a writer that was
    killed, which are removed here.
    """
    prefix = f".{target.name[:50]}."
    for old in target.parent.glob(f"{glob.escape(prefix)}{'[0-9a-f]' * 8}.part"):
        with suppress(OSError), _locking(old) as abandoned:
            if abandoned:
                _remove(old)
    draft = target.with_name(f"{prefix}{os.urandom(4).hex()}.part")
    try:
        create(draft)
        with _locking(draft):
            yield draft
    finally:
        _remove(draft)


@contextmanager
def _locking(path: Path) -> Iterator[bool]:
    """Yields whether it got the lock."""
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
