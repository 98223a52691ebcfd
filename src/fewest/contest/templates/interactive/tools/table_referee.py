# The referee of a game that is a table of replies, by guess and secret.

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .cases import LEAST_SIZE
from .table_data import (
    ANSWERS,
    CONSISTENT,
    ENDINGS,
    GUESSES,
    HEADER,
    ORIGINS,
    OWN_GUESSES,
    REPLIES,
    REPLY_ROWS,
    RIGHT_ANSWERS,
    SECRETS,
    SYMMETRIES,
    TRAITS,
)
from .tool_data import CONFIRM


class Position(NamedTuple):
    candidates: Sequence[int]
    required: set[int]  # the traits that a guess must have
    won: bool


class Referee:
    def __init__(self, size: int) -> None:
        at = size - LEAST_SIZE
        self.header = HEADER[at]
        self.answers = ANSWERS[at]
        self.consistent = CONSISTENT[at]
        self.endings = ENDINGS[at]
        self.guesses = GUESSES[at]
        self.origins = ORIGINS[at]
        self.own_guesses = OWN_GUESSES[at]
        self.replies = REPLIES[at]
        self.reply_rows = REPLY_ROWS[at]
        self.right_answers = RIGHT_ANSWERS[at]
        self.secrets = SECRETS[at]
        self.symmetries = SYMMETRIES[at]
        self.traits = TRAITS[at]
        self.secret_count = len(self.secrets)
        self.start = Position(range(self.secret_count), set(), won=False)
        self.guess_numbers = {label: guess for guess, label in enumerate(self.guesses)}

    def find_replies(self, guess: int) -> list[int]:
        """The guess's reply for each secret. An empty row is filled in from its origin's."""
        missing = []
        origin = guess
        while not self.reply_rows[origin]:
            missing.append(origin)
            origin, _ = self.origins[origin]
        for image in reversed(missing):
            origin, symmetry = self.origins[image]
            row = [0] * self.secret_count
            for secret, reply in enumerate(self.reply_rows[origin]):
                row[self.symmetries[symmetry][secret]] = reply
            self.reply_rows[image] = row
        return self.reply_rows[guess]

    def get_traits(self, guess: int) -> set[int]:
        return set(self.traits[guess]) if self.traits else set()

    def is_legal(self, position: Position, guess: int) -> bool:
        if self.consistent:
            return any(self.own_guesses[secret] == guess for secret in position.candidates)
        return position.required <= self.get_traits(guess)

    def split(self, position: Position, label: str) -> dict[str, Position]:
        """The position after each possible reply. An illegal guess has none."""
        guess = self.guess_numbers.get(label)
        if guess is None or not self.is_legal(position, guess):
            return {}
        replies = self.find_replies(guess)
        by_reply: dict[str, list[int]] = {}
        for secret in position.candidates:
            by_reply.setdefault(self.replies[replies[secret]], []).append(secret)
        parts = {}
        for reply, candidates in by_reply.items():
            own_guess = self.own_guesses[candidates[0]]
            required = self.get_traits(guess) & self.get_traits(own_guess)
            parts[reply] = Position(candidates, required, won=own_guess == guess)
        return parts

    def count_candidates(self, position: Position) -> int:
        return len(position.candidates)

    def list_right_answers(self, position: Position) -> list[str]:
        """No answer is right until the game has ended."""
        if CONFIRM:
            return [self.secrets[position.candidates[0]]] if position.won else []
        endings = {self.endings[secret] for secret in position.candidates}
        if len(endings) > 1:
            return []
        return [self.answers[answer] for answer in self.right_answers[endings.pop()]]

    def follow(self, parts: dict[str, Position], secret: int) -> tuple[str, int]:
        """The reply for a fixed secret, and the secret's number after it."""
        return next(reply for reply, part in parts.items() if secret in part.candidates), secret

    def list_rules(self) -> Iterator[list[object]]:
        yield ["number", "secret", "answer", *self.guesses]
        rows = [self.find_replies(guess) for guess in range(len(self.guesses))]
        for secret, label in enumerate(self.secrets):
            answer = self.list_right_answers(Position([secret], set(), won=True))[0]
            yield [secret + 1, label, answer, *(self.replies[row[secret]] for row in rows)]
