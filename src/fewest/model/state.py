"""A position, and the guesses that are left."""

import math
from typing import NamedTuple, TypeAlias

from fewest.model.game import Position

Cap: TypeAlias = int | float  # a number of guesses; the only float is NO_CAP
NO_CAP = math.inf


class State(NamedTuple):
    position: Position
    left: Cap = NO_CAP

    def after(self, part: Position) -> "State":
        """The state one guess later, in one of that guess's parts."""
        return State(part, self.left - 1)


def decode_cap(cap: int | None) -> Cap:
    """Arguments and files say None for no cap."""
    return NO_CAP if cap is None else cap


def encode_cap(cap: Cap) -> int | None:
    return None if cap == NO_CAP else int(cap)
