"""The Riddler's tower."""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations
from string import ascii_uppercase
from typing import Any

from fewest.games.code_notation import Code, Notation
from fewest.games.codes import CodeGame, count_in_place
from fewest.games.tower_halving import play_halving
from fewest.model.extras import HasLook, HasWords, Look, built_in
from fewest.model.game import Mapper
from fewest.model.player import FunctionPlayer, HasStrategies, Player
from fewest.util.arguments import require_int
from fewest.util.wording import pluralize, unknown_name_error

MAX_PIECES = 10_000
COUNTS = ("placed", "misplaced")


@built_in("tower")
class Tower(CodeGame, HasLook, HasStrategies, HasWords):
    """Find the order of the pieces. The reply counts those placed, or those misplaced."""

    verb, noun = "offer", "order"
    strategy_names = ("halving",)

    def __init__(self, pieces: int = 4, count: str = "placed") -> None:
        self.pieces = require_int("pieces", pieces, 1, MAX_PIECES)
        if count not in COUNTS:
            raise unknown_name_error("count", count, COUNTS)
        self.count = count
        self._notation = Notation(
            self.pieces, self.pieces, first=1, noun="piece", repeats=False, letters=ascii_uppercase
        )

    def secrets(self) -> Iterator[Code]:
        return permutations(range(self.pieces))

    def reply(self, guess: Code, secret: Code) -> int:
        return self._recount(count_in_place(guess, secret))

    def _recount(self, number: int) -> int:
        """From the number placed to the reply, and back."""
        return number if self.count == "placed" else self.pieces - number

    def _count_placed(self, reply: int) -> int:
        return self._recount(reply)

    def size(self) -> tuple[int, int]:
        orders = math.factorial(self.pieces)
        return orders, orders

    def table(self, guesses: Sequence[Code], secrets: Sequence[Code]) -> Any:
        return self._tabulate(guesses, secrets)

    def symmetries(self) -> list[Mapper]:
        return [*super().symmetries(), _invert]

    def parse_reply(self, text: str) -> int:
        if not text.isdecimal() or int(text) > self.pieces:
            raise ValueError(f"it counts the pieces {self.count}, from 0 to {self.pieces}")
        if self._recount(int(text)) == self.pieces - 1:
            raise ValueError(
                f"{text} {self.count} of {self.pieces} is impossible, "
                "since one piece cannot be out of place alone"
            )
        return int(text)

    def describe_look(self) -> Look:
        pieces, where = (
            pluralize(self.pieces, "piece"),
            "in" if self.count == "placed" else "out of",
        )
        counts = (
            self._recount(placed) for placed in range(self.pieces + 1) if placed != self.pieces - 1
        )
        return Look(
            f"The tower of {pieces}",
            f"The secret is an order of {pieces}. You offer an order, and the reply is how many "
            f"pieces are {where} their right place.",
            "blocks",
            self.pieces,
            tuple((str(count), f"{count} {where} place") for count in sorted(counts)),
        )

    def header(self) -> str:
        return str(self.pieces)

    def make_player(self, name: str) -> Player:
        return FunctionPlayer(lambda: play_halving(self.pieces, self._count_placed))


def _invert(order: Code) -> Code:
    return tuple(sorted(range(len(order)), key=order.__getitem__))
