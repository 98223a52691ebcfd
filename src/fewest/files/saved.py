"""Opens any saved file, by the `format` that it names."""

import os
import re
from pathlib import Path

from fewest.core.tree import Tree
from fewest.files.checkpoint import CHECKPOINT_FORMAT
from fewest.files.proof import GZIP_MAGIC, PROOF_FORMAT, ProofReader
from fewest.files.reading import file_error
from fewest.files.strategy import STRATEGY_FORMAT, load_tree
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError

HEAD_BYTES = 4096
FORMAT_KEY = re.compile(rb'"format"\s*:\s*"(fewest-[a-z]+)"')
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
    return load_tree(path)


def open_tree(path: PathLike) -> Tree:
    """As `open_saved`, where only a strategy will do."""
    if _read_format(path) == PROOF_FORMAT.format:
        raise InputError(f"{os.fspath(path)!r} is not a strategy file: it is a proof")
    saved = open_saved(path)
    assert isinstance(saved, Tree)
    return saved


def _read_format(path: PathLike) -> str:
    """Only the head is read, as a file may be huge. If that names none, the suffix decides.

    The reader of that format then says what is wrong with the file.
    """
    try:
        with Path(path).expanduser().open("rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError as error:
        raise file_error("read", path, error) from None
    named = FORMAT_KEY.search(head)
    if named:
        return named[1].decode()
    if head.startswith(GZIP_MAGIC) or os.fspath(path).lower().endswith(PROOF_SUFFIXES):
        return PROOF_FORMAT.format
    return STRATEGY_FORMAT.format
