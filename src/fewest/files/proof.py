"""Proofs as JSON Lines, perhaps gzipped. docs/proofs.md is the specification."""

import codecs
import gzip
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import msgspec

from fewest.core.spec import Count, Spec
from fewest.files.header import (
    EncodedNumber,
    FileFormat,
    Header,
    T,
    check_format,
    decode_json,
    list_header_fields,
)
from fewest.files.writing import writing
from fewest.util.arguments import PathLike
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, RejectedError
from fewest.util.numbers import Exact, encode_number, make_exact
from fewest.util.wording import format_bytes

PROOF_FORMAT = FileFormat("fewest-proof", 1)
GZIP_MAGIC = b"\x1f\x8b"
MAX_LINE_BYTES = 32 * 10**6
MAX_BYTES = 2 * 10**9  # after inflating
MAX_INFLATION = 200  # times the bytes read, beyond one line's limit


class ProofHeader(Header, frozen=True):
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
def writing_proof(
    path: PathLike, spec: Spec, lower: Exact, assumptions: list[str]
) -> Iterator[Callable[[str], None]]:
    """Yields a function that appends whole lines. The file appears only when all are written."""
    header = list_header_fields(PROOF_FORMAT, spec)
    header |= {"lower": encode_number(lower), "assumptions": assumptions}
    zipped = os.fspath(path).lower().endswith(".gz")
    with (
        writing(path) as file,
        gzip.GzipFile("", "wb", 3, file, mtime=0) if zipped else nullcontext(file) as stream,
    ):
        stream.write(msgspec.json.encode(header) + b"\n")
        lines = 0

        def write(text: str) -> None:
            nonlocal lines
            stream.write(text.encode())
            lines += text.count("\n")
            check_deadline(f"writing the proof: {lines:,} lines")

        yield write


def encode_record(**fields: object) -> str:
    """A line of a proof, without the fields that are None."""
    given = {key: value for key, value in fields.items() if value is not None}
    return json.dumps(given, separators=(",", ":")) + "\n"


class ProofReader:
    """Reads a proof from start to end. `number` is that of the line last read."""

    def __init__(self, path: PathLike) -> None:
        self.number = 0
        self._lines = self._read(Path(path).expanduser())
        first = next(self._lines, b"").removeprefix(codecs.BOM_UTF8)
        check_format(self._decode(first, FileFormat), PROOF_FORMAT, repr(os.fspath(path)))
        header = self._decode(first, ProofHeader)
        self.spec, self.lower = header.get_spec(), make_exact(header.lower)
        self.assumptions = header.assumptions

    def __iter__(self) -> Iterator[ProofRecord]:
        return (self._decode(line, ProofRecord) for line in self._lines)

    def rejection_error(self, cause: object) -> RejectedError:
        return RejectedError(f"line {max(self.number, 1):,}: {cause}")

    def _decode(self, line: bytes, shape: type[T]) -> T:
        try:
            return decode_json(line, shape, "it cannot be read")
        except InputError as error:
            raise self.rejection_error(error) from None

    def _read(self, path: Path) -> Iterator[bytes]:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise self.rejection_error(
                f"the file is larger than the limit of {format_bytes(MAX_BYTES)}"
            )
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
            total = 0
            while True:
                self.number += 1
                try:
                    line = stream.readline(MAX_LINE_BYTES + 1)
                except (OSError, EOFError, zlib.error) as error:
                    raise self.rejection_error(
                        f"the file is damaged or cut short ({error})"
                    ) from None
                total += len(line)
                if len(line) > MAX_LINE_BYTES:
                    raise self.rejection_error(
                        f"it is longer than the limit of {format_bytes(MAX_LINE_BYTES)}"
                    )
                if total > min(MAX_BYTES, MAX_LINE_BYTES + file.tell() * MAX_INFLATION):
                    raise self.rejection_error(
                        f"the file inflates too far, to {format_bytes(total)}"
                    )
                if not line:
                    self.number -= 1
                    return
                yield line
