"""What strategies and proofs both begin with."""

from typing import Any, Literal, TypeVar

import msgspec

from fewest.files.numbers import Count
from fewest.strategy import Spec
from fewest.util.errors import InputError, quote

T = TypeVar("T")


class Kind(msgspec.Struct):
    format: str
    version: int


class GameEntry(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    parameters: dict[str, Any]
    class_name: str | None = msgspec.field(default=None, name="class")


class Header(Kind, forbid_unknown_fields=True):
    game: GameEntry
    objective: Literal["worst", "average"]
    rule: Literal["any", "consistent", "hard"]
    max_guesses: Count | None
    first: str | None
    moves: list[tuple[str, str]]

    def spec(self) -> Spec:
        origin = {} if self.game.class_name is None else {"class": self.game.class_name}
        game = {"name": self.game.name, **origin, "parameters": self.game.parameters}
        return Spec(
            game, self.objective, self.rule, self.max_guesses, self.first, tuple(self.moves)
        )


def header_fields(kind: Kind, spec: Spec) -> dict[str, Any]:
    return msgspec.structs.asdict(kind) | vars(spec)


def decode(data: bytes, shape: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        cause = "it is cut short" if "truncated" in str(error) else str(error)[:200]
        raise InputError(f"{what}: {cause}") from None
    except RecursionError:
        raise InputError(f"{what}: it is nested too deeply") from None


def check_kind(found: Kind, wanted: Kind, name: str) -> None:
    if found.format != wanted.format:
        raise InputError(f"{name} has the format {quote(found.format)}, not {quote(wanted.format)}")
    if found.version > wanted.version:
        raise InputError(
            f"{name} is from a newer version of fewest (format version {found.version}; "
            f"this one reads up to {wanted.version}): upgrade fewest"
        )
    if found.version < 1:
        raise InputError(f"{name} has the format version {found.version}, which never existed")
