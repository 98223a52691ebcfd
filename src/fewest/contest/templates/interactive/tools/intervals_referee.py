# The referee of Hotter Colder.

from __future__ import annotations

import re
from typing import NamedTuple


class Position(NamedTuple):
    low: int
    high: int
    last_guess: int  # 0 before the first


class Referee:
    list_rules = None  # the statement gives them in full

    def __init__(self, size: int) -> None:
        self.n, self.header, self.start = size, str(size), Position(1, size, 0)

    def split(self, position: Position, label: str) -> dict[str, Position]:
        """The position after each possible reply. An illegal guess has none."""
        if not re.fullmatch("[1-9][0-9]{0,17}", label) or int(label) > self.n:
            return {}
        (low, high, last), guess = position, int(label)
        if last in (0, guess):
            return {"0": Position(low, high, guess)}
        below, above = (guess + last - 1) // 2, (guess + last) // 2 + 1  # the two guesses' midpoint
        parts = {
            "1" if guess < last else "-1": Position(low, min(high, below), guess),
            "0": Position(max(low, below + 1), min(high, above - 1), guess),
            "-1" if guess < last else "1": Position(max(low, above), high, guess),
        }
        return {reply: part for reply, part in parts.items() if part.low <= part.high}

    def count_candidates(self, position: Position) -> int:
        return position.high - position.low + 1

    def list_right_answers(self, position: Position) -> list[str]:
        """No answer is right until the game has ended."""
        return [str(position.low)] if position.low == position.high else []

    def follow(self, parts: dict[str, Position], secret: int) -> tuple[str, int]:
        """The reply for a fixed secret, which is counted from 0, and the secret's number after it."""
        return next(reply for reply, part in parts.items() if secret < part.high), secret
