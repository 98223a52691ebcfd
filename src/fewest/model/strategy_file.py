"""Strategies as JSON, and the header that all saved files share: a format, a version, and a Spec."""

import json
import os
import re
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec

from fewest.model.objective import MIXED
from fewest.model.problem import Count, GameSpec, Spec
from fewest.model.tree import Distilled, Lottery, Node, Relabelling, Ticket, Tree
from fewest.util.arguments import PathLike
from fewest.util.deadline import watch_items
from fewest.util.errors import InputError
from fewest.util.files import read_bytes, writing
from fewest.util.numbers import encode_number, make_exact
from fewest.util.wording import quote

T = TypeVar("T")
# A whole number, or a decimal or fraction in a string: JSON's own decimals are not exact.
NUMBER = r"^\d{1,200}(\.\d{1,200}|/[1-9]\d{0,200})?\Z"
EncodedNumber: TypeAlias = Count | Annotated[str, msgspec.Meta(pattern=NUMBER)]


class FileFormat(msgspec.Struct, frozen=True):
    format: str
    version: int


class Header(Spec, frozen=True):
    format: str
    version: int

    def get_spec(self) -> Spec:
        spec = Spec(*(getattr(self, name) for name in Spec.__struct_fields__))
        return msgspec.structs.replace(spec, game=_migrate_wordle(spec.game))


def _migrate_wordle(game: GameSpec) -> GameSpec:
    """Files once had `spelling` in place of `tiles`.

    In spelling 1, the default, a Hebrew final letter or a jamo was unlike its other forms. In
    spelling 2 it was the same letter.
    """
    parameters = dict(game.parameters)
    is_subclass = parameters.keys() >= {"answers", "guesses", "spelling"}
    if "tiles" in parameters or not (game.name == "wordle" or is_subclass):
        return game
    version = parameters.pop("spelling", 1)
    if version not in (1, 2):
        return game
    lists = (parameters.get(name) for name in ("answers", "guesses"))
    text = "".join(str(word) for words in lists if isinstance(words, list) for word in words)
    forms = sorted(set(re.findall("[ςךםןףץ\u1100-\u11ff]", text)))
    if forms:
        parameters["tiles"] = ",".join(forms) if version == 1 else None
    return msgspec.structs.replace(game, parameters=parameters)


def list_header_fields(file_format: FileFormat, spec: Spec) -> dict[str, Any]:
    return msgspec.structs.asdict(file_format) | msgspec.structs.asdict(spec)


def has_table_details(spec: Spec) -> bool:
    """Those came with strategy version 3 and proof version 2."""
    return spec.game.class_name is None and "details" in spec.game.parameters


def decode_json(data: bytes, shape: type[T], complaint: str) -> T:
    """`complaint` begins the message of any error."""
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        cause = "it is cut short" if "truncated" in str(error) else str(error)[:200]
        raise InputError(f"{complaint}: {cause}") from None
    except RecursionError:
        raise InputError(f"{complaint}: it is nested too deeply") from None


def check_format(found: FileFormat, wanted: FileFormat, name: str) -> None:
    """Every earlier version of the wanted format is accepted."""
    if found.format != wanted.format:
        raise InputError(f"{name} has the format {quote(found.format)}, not {quote(wanted.format)}")
    if found.version > wanted.version:
        raise InputError(
            f"{name} is from a newer version of fewest (format version {found.version}; "
            f"this one reads up to {wanted.version}): upgrade fewest"
        )
    if found.version < 1:
        raise InputError(f"{name} has the format version {found.version}, which never existed")


STRATEGY_FORMAT = FileFormat("fewest-strategy", 4)
MAX_BYTES = 500 * 10**6


class NodeEntry(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    count: Annotated[int, msgspec.Meta(ge=1)]
    guess: str | None = None
    replies: dict[str, int] = {}
    cost: EncodedNumber = 1
    answer: str | None = None
    won: bool = False
    weight: EncodedNumber | None = None


NodeEntries: TypeAlias = Annotated[list[NodeEntry], msgspec.Meta(min_length=1)]


class LotteryEntry(msgspec.Struct, forbid_unknown_fields=True):
    value: EncodedNumber
    chances: list[EncodedNumber]  # of the file's own nodes, and then of each of the others
    odds: dict[str, EncodedNumber]
    symmetries: tuple[Relabelling, ...]
    others: list[NodeEntries]


class StrategyFile(Header, frozen=True):
    nodes: NodeEntries
    lottery: LotteryEntry | None = None
    unfinished: bool = False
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
    recipes = {
        "static": tree.fixed_guesses,
        "distilled": tree.distilled,
        "unfinished": tree.is_unfinished or None,
        "lottery": _encode_lottery(tree.lottery),
    }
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
    nodes = _read_nodes(file.nodes, name)
    if (file.objective == MIXED.name) != (file.lottery is not None):
        raise InputError(
            f"{name} is damaged: it must have a lottery just if its objective is mixed"
        )
    lottery = _read_lottery(file.lottery, nodes, name) if file.lottery else None
    return Tree(file.get_spec(), nodes, None, file.static, file.distilled, file.unfinished, lottery)


def _read_nodes(entries: list[NodeEntry], name: str) -> tuple[Node, ...]:
    reached = {0}
    for index, entry in enumerate(entries):
        fault = _find_fault(entry, index, len(entries)) if index in reached else "is never reached"
        if fault:
            raise InputError(f"{name} is damaged: node {index} {fault}")
        reached.update(entry.replies.values())
    return tuple(map(_make_node, entries))


def _read_lottery(entry: LotteryEntry, first: tuple[Node, ...], name: str) -> Lottery:
    chances = list(map(make_exact, entry.chances))
    odds = {label: make_exact(chance) for label, chance in entry.odds.items()}
    if len(chances) != 1 + len(entry.others) or sum(chances) != 1 or sum(odds.values()) != 1:
        raise InputError(f"{name} is damaged: the chances of its lottery do not add up")
    for moved in (each for both in entry.symmetries for each in (both.guesses, both.answers)):
        if set(moved) != set(moved.values()):
            raise InputError(f"{name} is damaged: a symmetry of its lottery is no permutation")
    trees = [first, *(_read_nodes(other, name) for other in entry.others)]
    return Lottery(
        tuple(map(Ticket, chances, trees)), entry.symmetries, make_exact(entry.value), odds
    )


def _encode_lottery(lottery: Lottery | None) -> LotteryEntry | None:
    if lottery is None:
        return None
    return LotteryEntry(
        encode_number(lottery.value),
        [encode_number(ticket.chance) for ticket in lottery.tickets],
        {label: encode_number(chance) for label, chance in lottery.odds.items()},
        lottery.symmetries,
        [list(map(_make_entry, ticket.nodes)) for ticket in lottery.tickets[1:]],
    )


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
