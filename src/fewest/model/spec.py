"""A problem as plain data: what a saved file says that it is about."""

from typing import Annotated, Any, TypeAlias

import msgspec

from fewest.model.objective import ObjectiveName
from fewest.model.rules import RuleName

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]


class GameSpec(
    msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    name: str
    class_name: str | None = msgspec.field(default=None, name="class")  # of a user's game
    parameters: dict[str, Any]


class Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Guesses and replies are given by their labels."""

    game: GameSpec
    objective: ObjectiveName
    rule: RuleName
    max_guesses: Count | None
    first: str | None
    moves: tuple[tuple[str, str], ...]
