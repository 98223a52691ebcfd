"""Proofs as JSON Lines, perhaps gzipped. docs/proofs.md is the specification."""

import codecs
import gzip
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import msgspec

from fewest.files.header import Header, Kind, T, check_kind, decode, header_fields
from fewest.files.numbers import Count, EncodedNumber
from fewest.files.reading import PathLike, file_error
from fewest.files.writing import writing
from fewest.strategy import Spec
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, RejectedError
from fewest.util.numbers import Exact, decode_number, encode_number, format_bytes

KIND = Kind("fewest-proof", 1)
GZIP_MAGIC = b"\x1f\x8b"
MAX_LINE_BYTES = 32 * 10**6
MAX_BYTES = 2 * 10**9  # after inflating
MAX_INFLATION = 200  # times the bytes read, beyond one line's limit


class ProofHeader(Header):
    lower: EncodedNumber
    assumptions: list[str] = []  # noqa: RUF012


class ProofRecord(msgspec.Struct, forbid_unknown_fields=True):
    """A claim or a symmetry. Which keys may stand together is the checker's business."""

    lower: EncodedNumber | None = None
    left: Count | None = None
    candidates: list[Count] | None = None
    after: Count | None = None
    symmetries: list[Count] | None = None
    moves: list[tuple[str, str]] | None = None
    interval: tuple[int, int, int] | None = None
    guesses: list[Count] | None = None
    secrets: list[Count] | None = None
    apply: Annotated[list[Count], msgspec.Meta(max_length=1000)] | None = None
    undo: Annotated[list[Count], msgspec.Meta(max_length=10**6)] | None = None

    def keys(self) -> set[str]:
        return {name for name in self.__struct_fields__ if getattr(self, name) is not None}


@contextmanager
def proof_writer(
    path: PathLike, spec: Spec, lower: Exact, assumptions: list[str]
) -> Iterator[Callable[[str], None]]:
    """Yields a function that appends whole lines. The file appears only when all are written."""
    zipped = os.fspath(path).lower().endswith(".gz")
    with (
        writing(path) as file,
        gzip.GzipFile("", "wb", 3, file, mtime=0) if zipped else nullcontext(file) as stream,
    ):
        stream.write(
            msgspec.json.encode(
                header_fields(KIND, spec)
                | {"lower": encode_number(lower), "assumptions": assumptions}
            )
        )
        stream.write(b"\n")
        lines = 0

        def write(text: str) -> None:
            nonlocal lines
            stream.write(text.encode())
            lines += text.count("\n")
            check_deadline(f"writing the proof: {lines:,} lines")

        yield write


def is_proof(path: PathLike) -> bool:
    try:
        with Path(path).open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        raise file_error("read", path, error) from None
    if b'"fewest-strategy"' in start:
        return False
    named = os.fspath(path).lower().endswith((".jsonl", ".gz"))
    return named or start.startswith(GZIP_MAGIC) or f'"{KIND.format}"'.encode() in start


class ProofReader:
    """Reads a proof from start to end. `number` is that of the line last read."""

    def __init__(self, path: PathLike) -> None:
        self.number = 0
        self._lines = self._read(Path(path))
        first = next(self._lines, b"").removeprefix(codecs.BOM_UTF8)
        check_kind(self._decoded(first, Kind), KIND, repr(os.fspath(path)))
        header = self._decoded(first, ProofHeader)
        self.spec, self.lower = header.spec(), decode_number(header.lower)
        self.assumptions = header.assumptions

    def __iter__(self) -> Iterator[ProofRecord]:
        return (self._decoded(line, ProofRecord) for line in self._lines)

    def rejected(self, cause: object) -> RejectedError:
        return RejectedError(f"line {max(self.number, 1):,}: {cause}")

    def _decoded(self, line: bytes, shape: type[T]) -> T:
        try:
            return decode(line, shape, "it cannot be read")
        except InputError as error:
            raise self.rejected(error) from None

    def _read(self, path: Path) -> Iterator[bytes]:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise self.rejected(f"the file is larger than the limit of {format_bytes(MAX_BYTES)}")
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
            total = 0
            while True:
                self.number += 1
                try:
                    line = stream.readline(MAX_LINE_BYTES + 1)
                except (OSError, EOFError, zlib.error) as error:
                    raise self.rejected(f"the file is damaged or cut short ({error})") from None
                total += len(line)
                if len(line) > MAX_LINE_BYTES:
                    raise self.rejected(
                        f"it is longer than the limit of {format_bytes(MAX_LINE_BYTES)}"
                    )
                if total > min(MAX_BYTES, MAX_LINE_BYTES + file.tell() * MAX_INFLATION):
                    raise self.rejected(f"the file inflates too far, to {format_bytes(total)}")
                if not line:
                    self.number -= 1
                    return
                yield line
