"""Strategies as JSON. docs/internals/formats.md describes the format."""

import json
import os
from typing import Annotated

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
from fewest.files.writing import writing
from fewest.model.tree import Distilled, Node, Tree
from fewest.util.arguments import PathLike
from fewest.util.deadline import watch_items
from fewest.util.errors import InputError
from fewest.util.numbers import encode_number, make_exact
from fewest.util.wording import quote

STRATEGY_FORMAT = FileFormat("fewest-strategy", 3)
MAX_BYTES = 500 * 10**6


class NodeEntry(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    count: Annotated[int, msgspec.Meta(ge=1)]
    guess: str | None = None
    replies: dict[str, int] = {}
    cost: EncodedNumber = 1
    answer: str | None = None
    won: bool = False
    weight: EncodedNumber | None = None


class StrategyFile(Header, frozen=True):
    nodes: Annotated[list[NodeEntry], msgspec.Meta(min_length=1)]
    static: tuple[str, ...] | None = None
    distilled: Distilled | None = None


def save_tree(tree: Tree, path: PathLike) -> None:
    with writing(path) as file:
        file.write(encode_tree(tree))


def load_tree(path: PathLike) -> Tree:
    data = read_bytes(path, MAX_BYTES)
    text = data.decode(json.detect_encoding(data), "replace")  # Windows may have saved it again
    return decode_tree(text.encode(), repr(os.fspath(path)))


def encode_tree(tree: Tree) -> bytes:
    """A line for each field of the header, and for each node."""
    encode = msgspec.json.encode
    recipes = {"static": tree.fixed_guesses, "distilled": tree.distilled}
    recipes = {key: recipe for key, recipe in recipes.items() if recipe is not None}
    fields = list_header_fields(STRATEGY_FORMAT, tree.spec) | recipes
    header = b"".join(b" %s: %s,\n" % (encode(key), encode(value)) for key, value in fields.items())
    nodes = b",\n  ".join(
        encode(_make_entry(node)) for node in watch_items(tree.nodes, "saving the strategy")
    )
    return b'{\n%s "nodes": [\n  %s\n ]\n}\n' % (header, nodes)


def decode_tree(data: bytes, name: str) -> Tree:
    if not data.strip():
        raise InputError(f"{name} is empty")
    found = decode_json(data, FileFormat, f"{name} is not a strategy file")
    check_format(found, STRATEGY_FORMAT, name)
    file = decode_json(data, StrategyFile, f"{name} is damaged")
    reached = {0}
    for index, entry in enumerate(file.nodes):
        fault = (
            _find_fault(entry, index, len(file.nodes)) if index in reached else "is never reached"
        )
        if fault:
            raise InputError(f"{name} is damaged: node {index} {fault}")
        reached.update(entry.replies.values())
    nodes = tuple(map(_make_node, file.nodes))
    return Tree(file.get_spec(), nodes, fixed_guesses=file.static, distilled=file.distilled)


def _find_fault(entry: NodeEntry, index: int, count: int) -> str | None:
    if (entry.guess is None) == (entry.answer is None):
        return "must have a guess or an answer, and not both"
    if (entry.guess is None) == bool(entry.replies):
        return "must have replies if it has a guess, and only then"
    for reply, child in entry.replies.items():
        if not index < child < count:
            return f"sends the reply {quote(reply)} to {child}, which is not a later node"
    return None


def _make_entry(node: Node) -> NodeEntry:
    cost = encode_number(node.cost)
    weight = None if node.weight is None else encode_number(node.weight)
    return NodeEntry(node.count, node.guess, node.replies, cost, node.answer, node.won, weight)


def _make_node(entry: NodeEntry) -> Node:
    cost = make_exact(entry.cost)
    weight = None if entry.weight is None else make_exact(entry.weight)
    return Node(entry.count, entry.guess, entry.replies, cost, entry.answer, entry.won, weight)
