"""Keeps the tables that are dropped on the page, each in a folder of its own."""

import io
import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from secrets import token_hex

from fewest.games.table.rows import MAX_BYTES
from fewest.games.table.sources import NEXUS_SUFFIXES, SDD_SUFFIXES, SUFFIXES
from fewest.games.table.taxonomy.dataset import DELTA_FILES
from fewest.util.errors import InputError
from fewest.util.wording import quote

MAX_UPLOAD = MAX_BYTES
MAX_UNZIPPED, MAX_MEMBERS = 60 * 10**6, 500
CODE = (".py", ".pyc", ".pyd", ".so", ".dll")  # never written where a worker may look for modules
MAX_KEPT = 10  # uploads; the oldest goes
KINDS = tuple(dict.fromkeys((*SUFFIXES, *NEXUS_SUFFIXES, *SDD_SUFFIXES, ".zip")))


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder, self._paths = folder, dict[str, Path]()

    def find(self, token: str) -> Path:
        if token not in self._paths:
            raise InputError("the server no longer has that file: drop it here again")
        return self._paths[token]

    def add(self, name: str, data: bytes) -> str:
        name, token = _make_safe(name), token_hex(12)
        if not name.lower().endswith(KINDS):
            raise InputError(f"{quote(name)} must end in {', '.join(KINDS)}")
        is_zipped = name.lower().endswith(".zip")
        path = self._folder / token / (name[:-4] if is_zipped else name)
        files = (
            {path / each: held for each, held in _unzip(name, data).items()}
            if is_zipped
            else {path: data}
        )
        for file, held in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(held)
        self._paths[token] = path
        while len(self._paths) > MAX_KEPT:
            shutil.rmtree(self._paths.pop(next(iter(self._paths))).parent)
        return token


def _make_safe(name: str) -> str:
    """Its last part, in which nothing has a meaning to a file system, a shell or our own parameters."""
    last = re.split(r"[/\\]", name)[-1]
    return (
        re.sub(r"^[^\w]+|[^\w .()+-]", "_", last)
        .encode()[-120:]
        .decode(errors="ignore")
        .rstrip(". ")
        or "_"
    )


def _unzip(name: str, data: bytes) -> dict[str, bytes]:
    """The files beside a DELTA data set's `specs`. No path in the archive is followed."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {
                PurePosixPath(each.filename): each
                for each in archive.infolist()
                if not each.is_dir()
            }
            homes = [path.parent for path in members if path.name.lower() == DELTA_FILES[0]]
            if len(homes) != 1:
                raise InputError(
                    f"{quote(name)} must hold one DELTA folder, with the files specs, chars and items"
                )
            beside = (path for path in members if path.parent == homes[0])
            kept = {
                path.name: members[path]
                for path in beside
                if not _make_safe(path.name).lower().endswith(CODE)
            }
            if (
                len(kept) > MAX_MEMBERS
                or sum(each.file_size for each in kept.values()) > MAX_UNZIPPED
            ):
                raise InputError(
                    f"{quote(name)} is too large: unzipped, it may have {MAX_MEMBERS} files "
                    f"and {MAX_UNZIPPED // 10**6} MB"
                )
            return {_make_safe(each): _read(archive, member) for each, member in kept.items()}
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        NotImplementedError,
    ) as error:
        raise InputError(f"{quote(name)} cannot be unzipped: {error}") from None


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError(
            "it uses an unusual compression"
        )  # which may inflate without bound
    with archive.open(member) as file:
        return file.read(member.file_size)
