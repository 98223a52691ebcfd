"""What all saved files share: a format and a version, then the problem's Spec."""

from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec

from fewest.model.spec import Count, Spec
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
        return Spec(*(getattr(self, name) for name in Spec.__struct_fields__))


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
