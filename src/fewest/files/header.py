"""What all saved files share: a format and a version, then the problem's Spec."""

import re
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec

from fewest.model.spec import Count, GameSpec, Spec
from fewest.util.errors import InputError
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
