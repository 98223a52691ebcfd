"""Proofs as JSON Lines, perhaps gzipped. docs/internals/proofs.md is the specification."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from itertools import compress, repeat
from operator import is_not
from pathlib import Path
from typing import Annotated, TypeAlias

import msgspec
from msgspec.structs import astuple

from fewest.model.problem import Count, Spec
from fewest.model.strategy_file import (
    NUMBER,
    FileFormat,
    Header,
    T,
    check_format,
    decode_json,
    list_header_fields,
)
from fewest.util.arguments import PathLike
from fewest.util.deadline import check_deadline
from fewest.util.errors import FewestError, InputError, RejectedError
from fewest.util.files import writing_draft
from fewest.util.numbers import INFINITY, Value, encode_number, format_exact, make_exact
from fewest.util.wording import format_bytes

PROOF_FORMAT = FileFormat("fewest-proof", 5)
INFINITE = "infinite"  # the bound where no strategy ends every game
EncodedBound: TypeAlias = Count | Annotated[str, msgspec.Meta(pattern=f"^{INFINITE}\\Z|{NUMBER}")]
Number: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)]  # of a row, a line and so on
GZIP_MAGIC = b"\x1f\x8b"
MAX_LINE_BYTES = 32 * 10**6
MAX_BYTES = 10**10  # after inflating
MAX_INFLATION = 200  # times the bytes read, beyond one line's limit


class ProofHeader(Header, frozen=True):
    lower: EncodedBound
    assumptions: list[str] = []  # noqa: RUF012
    odds: list[Count] | None = None  # for the objective "mixed": a weight for each candidate


class ProofRecord(msgspec.Struct, forbid_unknown_fields=True):
    """A claim or a symmetry. Which keys may stand together is the checker's business."""

    lower: EncodedBound | None = None
    left: Count | None = None
    candidates: list[Number] | None = None
    avoided: list[Number] | None = None
    paid: list[Number] | None = None
    cites: list[Number] | None = None
    after: Number | None = None
    bit: Annotated[float, msgspec.Meta(gt=1e-100, lt=1e100)] | None = None
    ahead: bool | None = None
    symmetries: list[Number] | None = None
    moves: list[tuple[str, str]] | None = None
    interval: tuple[int, int, int] | None = None
    guesses: list[Number] | None = None
    secrets: list[Number] | None = None
    apply: Annotated[list[Number], msgspec.Meta(max_length=1000)] | None = None
    undo: Annotated[list[Number], msgspec.Meta(max_length=10**6)] | None = None

    def keys(self) -> frozenset[str]:
        return frozenset(compress(self.__struct_fields__, map(is_not, astuple(self), repeat(None))))


def encode_bound(bound: Value) -> int | str:
    return INFINITE if bound == INFINITY else encode_number(make_exact(bound))


def decode_bound(encoded: int | str) -> Value:
    return INFINITY if encoded == INFINITE else make_exact(encoded)


def format_bound(bound: Value) -> str:
    return "infinity" if bound == INFINITY else format_exact(make_exact(bound))


@contextmanager
def writing_proof(
    path: PathLike, spec: Spec, lower: Value, assumptions: list[str], odds: list[int] | None = None
) -> Iterator[Callable[[str], None]]:
    """Yields a function that appends whole lines. The file appears only when all are written."""
    header = list_header_fields(PROOF_FORMAT, spec)
    header |= {"lower": encode_bound(lower), "assumptions": assumptions}
    header |= {"odds": odds} if odds else {}
    zipped = os.fspath(path).lower().endswith(".gz")
    with (
        writing_draft(path) as file,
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


class ProofReader:
    """Reads a proof from start to end. `number` is that of the line last read."""

    def __init__(self, path: PathLike) -> None:
        self.number = 0
        self._lines = self._read(Path(path).expanduser())
        first = next(self._lines, b"").removeprefix(codecs.BOM_UTF8)
        try:
            check_format(self._decode(first, FileFormat), PROOF_FORMAT, repr(os.fspath(path)))
            header = self._decode(first, ProofHeader)
        except FewestError:
            self.close()
            raise
        self.spec, self.lower = header.get_spec(), decode_bound(header.lower)
        self.assumptions, self.odds = header.assumptions, header.odds

    def __iter__(self) -> Iterator[ProofRecord]:
        decode = msgspec.json.Decoder(ProofRecord).decode
        for line in self._lines:
            try:
                record = decode(line)
            except (msgspec.MsgspecError, ValueError, RecursionError):
                record = self._decode(line, ProofRecord)  # which words the error
            yield record

    def close(self) -> None:
        """For a proof that is not read to its end. Windows cannot replace a file that is open."""
        self._lines.close()

    def rejection_error(self, cause: object, line: int | None = None) -> RejectedError:
        return RejectedError(f"line {line or max(self.number, 1):,}: {cause}")

    def _decode(self, line: bytes, shape: type[T]) -> T:
        try:
            return decode_json(line, shape, "it cannot be read")
        except InputError as error:
            raise self.rejection_error(error) from None

    def _read(self, path: Path) -> Generator[bytes, None, None]:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise self.rejection_error(
                f"the file is larger than the limit of {format_bytes(MAX_BYTES)}"
            )
        with path.open("rb") as file:
            stream = file
            if file.peek(2).startswith(GZIP_MAGIC):
                stream = io.BufferedReader(gzip.GzipFile(fileobj=file))  # for a quick `readline`
            total = allowed = 0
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
                if total > allowed:
                    allowed = min(MAX_BYTES, MAX_LINE_BYTES + file.tell() * MAX_INFLATION)
                if total > allowed:
                    raise self.rejection_error(
                        f"the file inflates too far, to {format_bytes(total)}"
                    )
                if not line:
                    self.number -= 1
                    return
                yield line
