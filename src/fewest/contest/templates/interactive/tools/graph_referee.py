# The referee of a position game. The data lists every position that play can reach.

from __future__ import annotations

from collections.abc import Iterator

from .cases import LEAST_SIZE
from .graph_data import (
    ANSWERS,
    COUNTS,
    ENDINGS,
    GUESSES,
    HEADER,
    MOVE_GUESSES,
    MOVE_PARTS,
    MOVE_POSITIONS,
    MOVE_REPLIES,
    REPLIES,
    RIGHT_ANSWERS,
)

Position = int


class Referee:
    def __init__(self, size: int) -> None:
        at = size - LEAST_SIZE
        self.header = HEADER[at]
        self.answers = ANSWERS[at]
        self.counts = COUNTS[at]
        self.endings = ENDINGS[at]
        self.guesses = GUESSES[at]
        self.move_guesses = MOVE_GUESSES[at]
        self.move_parts = MOVE_PARTS[at]
        self.move_positions = MOVE_POSITIONS[at]
        self.move_replies = MOVE_REPLIES[at]
        self.replies = REPLIES[at]
        self.right_answers = RIGHT_ANSWERS[at]
        self.start = 0
        self.moves = {
            (position, self.guesses[self.move_guesses[move]]): move
            for move, position in enumerate(self.move_positions)
        }

    def split(self, position: Position, label: str) -> dict[str, Position]:
        """The position after each possible reply. An illegal guess has none."""
        move = self.moves.get((position, label))
        if move is None:
            return {}
        return {
            self.replies[reply]: self.move_parts[move][i]
            for i, reply in enumerate(self.move_replies[move])
        }

    def count_candidates(self, position: Position) -> int:
        return self.counts[position]

    def list_right_answers(self, position: Position) -> list[str]:
        """No answer is right until the game has ended."""
        if not self.endings[position]:
            return []
        return [self.answers[answer] for answer in self.right_answers[self.endings[position] - 1]]

    def follow(self, parts: dict[str, Position], secret: int) -> tuple[str, int]:
        """Candidates have no names here, so a secret is a rank among them, part after part."""
        secret %= sum(map(self.count_candidates, parts.values()))
        for reply, part in parts.items():
            if secret < self.count_candidates(part):
                return reply, secret
            secret -= self.count_candidates(part)
        raise AssertionError("every rank is in some part")

    def list_rules(self) -> Iterator[list[object]]:
        yield ["position", "guess", "reply", "next position", "answer there"]
        for position, label in self.moves:
            for reply, part in self.split(position, label).items():
                answers = self.list_right_answers(part)
                yield [position, label, reply, part, answers[0] if answers else ""]
