"""Checkpoint files; and opening any saved file, by the `format` that it names."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from fewest.model.problem import Count, GameSpec, Spec
from fewest.model.proof_file import GZIP_MAGIC, PROOF_FORMAT, ProofReader
from fewest.model.strategy_file import (
    STRATEGY_FORMAT,
    EncodedNumber,
    FileFormat,
    Header,
    check_format,
    decode_json,
    decode_tree,
    encode_tree,
    list_header_fields,
    load_tree,
)
from fewest.model.tree import Tree
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.files import file_error, read_bytes, writing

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


HEAD_BYTES = 4096
FORMAT_KEY = re.compile(rb'"format"\s*:\s*"(fewest-[a-z]+)"')
JSON_START = re.compile(rb'[\s\0\x80-\xff]*\{[\s\0]*"')  # in any Unicode encoding
LISTING_SUFFIXES = (".txt", ".csv", ".tree")
PROOF_SUFFIXES = (".jsonl", ".gz")


def open_saved(path: PathLike) -> Tree | ProofReader:
    """A strategy's tree, or a proof that is ready to be read line by line."""
    found = _read_format(path)
    if found == PROOF_FORMAT.format:
        return ProofReader(path)
    if found == CHECKPOINT_FORMAT.format:
        raise InputError(
            f"{os.fspath(path)!r} is a checkpoint: resume its command with -o to get the strategy"
        )
    if Path(path).suffix.lower() in LISTING_SUFFIXES and lists_games(path):
        raise InputError(
            f"{os.fspath(path)!r} is not a strategy file. If it lists games, "
            "`fewest score GAME --strategy FILE -o FILE.json` makes one of it"
        )
    return load_tree(path)


def open_tree(path: PathLike) -> Tree:
    """As `open_saved`, where only a strategy will do."""
    if _read_format(path) == PROOF_FORMAT.format:
        raise InputError(f"{os.fspath(path)!r} is not a strategy file: it is a proof")
    saved = open_saved(path)
    assert isinstance(saved, Tree)
    return saved


def read_carried_game(path: PathLike) -> GameSpec | None:
    """That of a strategy or a checkpoint. None if the file is neither."""
    named = FORMAT_KEY.search(_read_head(path)) if os.path.isfile(path) else None  # noqa: PTH113
    found = named[1].decode() if named else None
    if found == CHECKPOINT_FORMAT.format:
        return load_checkpoint(path).spec.game
    return load_tree(path).spec.game if found == STRATEGY_FORMAT.format else None


def lists_games(path: PathLike) -> bool:
    """Whether it is a file, but none that we saved, and so may be a strategy as text."""
    file = Path(path).expanduser()
    if not file.is_file() or file.name.lower().endswith((".json", *PROOF_SUFFIXES)):
        return False
    head = _read_head(path)
    return not (FORMAT_KEY.search(head) or head.startswith(GZIP_MAGIC) or JSON_START.match(head))


def _read_head(path: PathLike) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(HEAD_BYTES)
    except OSError as error:
        raise file_error("read", path, error) from None


def _read_format(path: PathLike) -> str:
    """Only the head is read, as a file may be huge. If that names none, the suffix decides.

    The reader of that format then says what is wrong with the file.
    """
    head = _read_head(path)
    named = FORMAT_KEY.search(head)
    if named:
        return named[1].decode()
    if head.startswith(GZIP_MAGIC) or os.fspath(path).lower().endswith(PROOF_SUFFIXES):
        return PROOF_FORMAT.format
    return STRATEGY_FORMAT.format
