"""Strategies as JSON. docs/formats.md describes the format."""

import json
import os
from typing import Annotated

import msgspec

from fewest.files.header import (
    Header,
    Kind,
    check_kind,
    decode,
    header_fields,
)
from fewest.files.numbers import EncodedNumber
from fewest.files.reading import PathLike, read_bytes
from fewest.files.writing import writing
from fewest.strategy import Node, Strategy
from fewest.util.errors import InputError, quote
from fewest.util.numbers import decode_number, encode_number

KIND = Kind("fewest-strategy", 1)
MAX_BYTES = 500 * 10**6


class NodeEntry(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    count: Annotated[int, msgspec.Meta(ge=1)]
    guess: str | None = None
    replies: dict[str, int] = {}
    cost: EncodedNumber = 1
    answer: str | None = None
    won: bool = False
    weight: EncodedNumber | None = None


class StrategyFile(Header):
    nodes: Annotated[list[NodeEntry], msgspec.Meta(min_length=1)]


def save(strategy: Strategy, path: PathLike) -> None:
    with writing(path) as file:
        file.write(encoded(strategy))


def encoded(strategy: Strategy) -> bytes:
    encode = msgspec.json.encode
    fields = header_fields(KIND, strategy._spec)
    header = b"".join(b" %s: %s,\n" % (encode(key), encode(value)) for key, value in fields.items())
    nodes = b",\n  ".join(encode(_entry(node)) for node in strategy._nodes)
    return b'{\n%s "nodes": [\n  %s\n ]\n}\n' % (header, nodes)


def load(path: PathLike) -> Strategy:
    """Opens a saved strategy. It runs no code, and does not check the strategy: `verify` does."""
    data = read_bytes(path, MAX_BYTES)
    text = data.decode(json.detect_encoding(data), "replace")  # Windows may have saved it again
    return decoded(text.encode(), repr(os.fspath(path)))


def decoded(data: bytes, name: str) -> Strategy:
    if not data.strip():
        raise InputError(f"{name} is empty")
    if data.startswith(b'{"format":"fewest-checkpoint"'):
        raise InputError(f"{name} is a checkpoint: resume its command with -o to get the strategy")
    check_kind(decode(data, Kind, f"{name} is not a strategy file"), KIND, name)
    file = decode(data, StrategyFile, f"{name} is damaged")
    reached = {0}
    for index, entry in enumerate(file.nodes):
        fault = _fault(entry, index, len(file.nodes)) if index in reached else "is never reached"
        if fault:
            raise InputError(f"{name} is damaged: node {index} {fault}")
        reached.update(entry.replies.values())
    return Strategy(file.spec(), tuple(map(_node, file.nodes)))


def _fault(entry: NodeEntry, index: int, count: int) -> str | None:
    if (entry.guess is None) == (entry.answer is None):
        return "must have a guess or an answer, and not both"
    if (entry.guess is None) == bool(entry.replies):
        return "must have replies if it has a guess, and only then"
    for reply, child in entry.replies.items():
        if not index < child < count:
            return f"sends the reply {quote(reply)} to {child}, which is not a later node"
    return None


def _entry(node: Node) -> NodeEntry:
    weight = None if node.weight is None else encode_number(node.weight)
    return NodeEntry(
        node.count,
        node.guess,
        node.replies,
        encode_number(node.cost),
        node.answer,
        node.won,
        weight,
    )


def _node(entry: NodeEntry) -> Node:
    weight = None if entry.weight is None else decode_number(entry.weight)
    return Node(
        entry.count,
        entry.guess,
        entry.replies,
        decode_number(entry.cost),
        entry.answer,
        entry.won,
        weight,
    )
