"""Checkpoints: a line of JSON, a strategy, the solver's cache, and a digest of them all."""

import hashlib
import os
from dataclasses import dataclass

import msgspec

from fewest.files.header import (
    EncodedNumber,
    FileFormat,
    Header,
    check_format,
    decode_json,
    list_header_fields,
)
from fewest.files.reading import read_bytes
from fewest.files.strategy import decode_tree, encode_tree
from fewest.files.writing import writing
from fewest.model.spec import Count, Spec
from fewest.model.tree import Tree
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError

# In version 3 a table with overlaps has the general search's memo as its cache. Version 1's cache
# has no nogoods. The key `behaviour` of versions 3 and 4 vouches for nothing, and is not read.
CHECKPOINT_FORMAT = FileFormat("fewest-checkpoint", 4)
MAX_BYTES = 2 * 10**9
DIGEST_BYTES = 32


class SearchState(msgspec.Struct, kw_only=True):
    """How far the search has come."""

    fingerprint: Count | None  # of a table game's reply matrix, if the search has had one
    lower: EncodedNumber
    stride: EncodedNumber = msgspec.field(name="step")  # of the next refutation
    beam_width: Count = msgspec.field(name="breadth")  # of the next beam search; 0 for none
    seconds: dict[str, float]  # spent on each kind of work
    solved: bool


class CheckpointHeader(Header, frozen=True, kw_only=True):
    search: SearchState = msgspec.field(name="standing")
    strategy_bytes: Count


@dataclass(frozen=True)
class Checkpoint:
    spec: Spec
    search: SearchState
    tree: Tree | None
    cache: bytes


def save_checkpoint(checkpoint: Checkpoint, path: PathLike) -> None:
    tree = encode_tree(checkpoint.tree) if checkpoint.tree else b""
    fields = list_header_fields(CHECKPOINT_FORMAT, checkpoint.spec)
    fields |= {"standing": checkpoint.search, "strategy_bytes": len(tree)}
    digest = hashlib.sha256()
    with writing(path) as file:
        for piece in (msgspec.json.encode(fields) + b"\n", tree, checkpoint.cache):
            file.write(piece)
            digest.update(piece)
        file.write(digest.digest())


def load_checkpoint(path: PathLike) -> Checkpoint:
    name, data = repr(os.fspath(path)), read_bytes(path, MAX_BYTES)
    tree_start = data.find(b"\n") + 1
    first_line = data[:tree_start]
    found = decode_json(first_line, FileFormat, f"{name} is not a checkpoint, or is damaged")
    check_format(found, CHECKPOINT_FORMAT, name)
    if hashlib.sha256(memoryview(data)[:-DIGEST_BYTES]).digest() != data[-DIGEST_BYTES:]:
        raise InputError(f"the checkpoint {name} is damaged: it does not match its digest")
    header = decode_json(first_line, CheckpointHeader, f"the checkpoint {name} is damaged")
    tree_end = tree_start + header.strategy_bytes
    tree = decode_tree(data[tree_start:tree_end], name) if header.strategy_bytes else None
    return Checkpoint(header.get_spec(), header.search, tree, data[tree_end:-DIGEST_BYTES])
