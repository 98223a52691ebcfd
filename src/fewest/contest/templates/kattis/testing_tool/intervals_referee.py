# The referee of Hotter Colder.

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .intervals_data import N


class Position(NamedTuple):
    candidates: Sequence[int]
    last_guess: int | None


NUMBERS = range(1, N + 1)
GUESS_NUMBERS = {str(number): number for number in NUMBERS}
START = Position(NUMBERS, None)


def find_reply(last_guess: int | None, guess: int, secret: int) -> str:
    if last_guess is None or abs(secret - guess) == abs(secret - last_guess):
        return "0"
    return "1" if abs(secret - guess) < abs(secret - last_guess) else "-1"


def split(position: Position, label: str) -> dict[str, Position]:
    """The position after each possible reply. An illegal guess has none."""
    guess = GUESS_NUMBERS.get(label)
    if guess is None:
        return {}
    by_reply: dict[str, list[int]] = {}
    for secret in position.candidates:
        by_reply.setdefault(find_reply(position.last_guess, guess, secret), []).append(secret)
    return {reply: Position(candidates, guess) for reply, candidates in by_reply.items()}


def count_candidates(position: Position) -> int:
    return len(position.candidates)


def list_right_answers(position: Position) -> list[str]:
    """No answer is right until the game has ended."""
    return [str(position.candidates[0])] if count_candidates(position) == 1 else []


def follow(parts: dict[str, Position], secret: int) -> tuple[str, int]:
    """The reply for a fixed secret, which is counted from 0, and the secret's number after it."""
    return next(reply for reply, part in parts.items() if secret + 1 in part.candidates), secret


list_rules = None  # the statement gives them in full
