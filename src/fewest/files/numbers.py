"""The types of numbers in files."""

from typing import Annotated, TypeAlias

import msgspec

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
# A whole number, or a decimal or fraction in a string: JSON's own decimals are not exact.
EncodedNumber: TypeAlias = (
    Count | Annotated[str, msgspec.Meta(pattern=r"^\d{1,200}(\.\d{1,200}|/[1-9]\d{0,200})?\Z")]
)
