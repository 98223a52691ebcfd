"""Opens any saved file, by the `format` that it names."""

import os
import re
from pathlib import Path

from fewest.files.checkpoint import CHECKPOINT_FORMAT, load_checkpoint
from fewest.files.proof import GZIP_MAGIC, PROOF_FORMAT, ProofReader
from fewest.files.reading import file_error
from fewest.files.strategy import STRATEGY_FORMAT, load_tree
from fewest.model.spec import GameSpec
from fewest.model.tree import Tree
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError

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
