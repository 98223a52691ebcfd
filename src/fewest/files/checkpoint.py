"""Checkpoints: a line of JSON, a strategy, the solver's memory, and a digest of them all."""

import hashlib
import os
from dataclasses import dataclass

import msgspec

from fewest.files import strategy as strategy_file
from fewest.files.header import Header, Kind, check_kind, decode, header_fields
from fewest.files.numbers import Count, EncodedNumber
from fewest.files.reading import PathLike, read_bytes
from fewest.files.writing import writing
from fewest.strategy import Spec, Strategy
from fewest.util.errors import InputError

# Version 2 has no `behaviour`, and version 1's memory has no knots either.
KIND = Kind("fewest-checkpoint", 3)
MAX_BYTES = 2 * 10**9
DIGEST_BYTES = 32


class Behaviour(msgspec.Struct, forbid_unknown_fields=True):
    """What a user's position game did on a sample of its moves."""

    moves: Count
    digest: str
    code: Count  # a checksum of its methods and files
    complete: bool = False  # the sample has every move of the game


class SearchState(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """How far the search has come."""

    fingerprint: Count  # of a table game's table
    lower: EncodedNumber
    step: EncodedNumber  # above the lower bound, for the next refutation
    beam_width: Count = msgspec.field(name="breadth")  # of the next beam search
    seconds: dict[str, float]  # spent on each kind of work
    solved: bool
    behaviour: Behaviour | None = None


class CheckpointHeader(Header):
    standing: SearchState
    strategy_bytes: Count


@dataclass(frozen=True)
class Checkpoint:
    spec: Spec
    standing: SearchState
    strategy: Strategy | None
    memory: bytes


def save_checkpoint(checkpoint: Checkpoint, path: PathLike) -> None:
    strategy = strategy_file.encoded(checkpoint.strategy) if checkpoint.strategy else b""
    extras = {"standing": checkpoint.standing, "strategy_bytes": len(strategy)}
    header = msgspec.json.encode(header_fields(KIND, checkpoint.spec) | extras) + b"\n"
    digest = hashlib.sha256()
    with writing(path) as file:
        for piece in (header, strategy, checkpoint.memory):
            file.write(piece)
            digest.update(piece)
        file.write(digest.digest())


def load_checkpoint(path: PathLike) -> Checkpoint:
    name, data = repr(os.fspath(path)), read_bytes(path, MAX_BYTES)
    start = data.find(b"\n") + 1
    check_kind(decode(data[:start], Kind, f"{name} is not a checkpoint, or is damaged"), KIND, name)
    if hashlib.sha256(memoryview(data)[:-DIGEST_BYTES]).digest() != data[-DIGEST_BYTES:]:
        raise InputError(f"the checkpoint {name} is damaged: it does not match its digest")
    header = decode(data[:start], CheckpointHeader, f"the checkpoint {name} is damaged")
    end = start + header.strategy_bytes
    strategy = strategy_file.decoded(data[start:end], name) if header.strategy_bytes else None
    return Checkpoint(header.spec(), header.standing, strategy, data[end:-DIGEST_BYTES])
