# The referee of a game that is a table of replies, by guess and secret.

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .table_data import (
    ANSWERS,
    CONFIRM,
    CONSISTENT,
    ENDINGS,
    GUESSES,
    ORIGINS,
    OWN_GUESSES,
    REPLIES,
    REPLY_ROWS,
    RIGHT_ANSWERS,
    SECRET_COUNT,
    SECRETS,
    SYMMETRIES,
    TRAITS,
)


class Position(NamedTuple):
    candidates: Sequence[int]
    required: set[int]  # the traits that a guess must have
    won: bool


START = Position(range(SECRET_COUNT), set(), won=False)
GUESS_NUMBERS = {label: guess for guess, label in enumerate(GUESSES)}


def find_replies(guess: int) -> list[int]:
    """The guess's reply for each secret. An empty row is filled in from its origin's."""
    missing = []
    origin = guess
    while not REPLY_ROWS[origin]:
        missing.append(origin)
        origin, _ = ORIGINS[origin]
    for image in reversed(missing):
        origin, symmetry = ORIGINS[image]
        row = [0] * SECRET_COUNT
        for secret, reply in enumerate(REPLY_ROWS[origin]):
            row[SYMMETRIES[symmetry][secret]] = reply
        REPLY_ROWS[image] = row
    return REPLY_ROWS[guess]


def get_traits(guess: int) -> set[int]:
    return set(TRAITS[guess]) if TRAITS else set()


def is_legal(position: Position, guess: int) -> bool:
    if CONSISTENT:
        return any(OWN_GUESSES[secret] == guess for secret in position.candidates)
    return position.required <= get_traits(guess)


def split(position: Position, label: str) -> dict[str, Position]:
    """The position after each possible reply. An illegal guess has none."""
    guess = GUESS_NUMBERS.get(label)
    if guess is None or not is_legal(position, guess):
        return {}
    replies = find_replies(guess)
    by_reply: dict[str, list[int]] = {}
    for secret in position.candidates:
        by_reply.setdefault(REPLIES[replies[secret]], []).append(secret)
    parts = {}
    for reply, candidates in by_reply.items():
        own_guess = OWN_GUESSES[candidates[0]]
        required = get_traits(guess) & get_traits(own_guess)
        parts[reply] = Position(candidates, required, won=own_guess == guess)
    return parts


def count_candidates(position: Position) -> int:
    return len(position.candidates)


def list_right_answers(position: Position) -> list[str]:
    """No answer is right until the game has ended."""
    if CONFIRM:
        return [SECRETS[position.candidates[0]]] if position.won else []
    endings = {ENDINGS[secret] for secret in position.candidates}
    if len(endings) > 1:
        return []
    return [ANSWERS[answer] for answer in RIGHT_ANSWERS[endings.pop()]]


def follow(parts: dict[str, Position], secret: int) -> tuple[str, int]:
    """The reply for a fixed secret, and the secret's number after it."""
    return next(reply for reply, part in parts.items() if secret in part.candidates), secret


def list_rules() -> Iterator[list[object]]:
    yield ["number", "secret", "answer", *GUESSES]
    rows = [find_replies(guess) for guess in range(len(GUESSES))]
    for secret, label in enumerate(SECRETS):
        answer = list_right_answers(Position([secret], set(), won=True))[0]
        yield [secret + 1, label, answer, *(REPLIES[row[secret]] for row in rows)]
