# The referee of a position game. The data lists every position that play can reach.

from __future__ import annotations

from collections.abc import Iterator

from .graph_data import (
    ANSWERS,
    COUNTS,
    ENDINGS,
    GUESSES,
    MOVE_GUESSES,
    MOVE_PARTS,
    MOVE_POSITIONS,
    MOVE_REPLIES,
    REPLIES,
    RIGHT_ANSWERS,
)

Position = int

START = 0
MOVES = {
    (position, GUESSES[MOVE_GUESSES[move]]): move for move, position in enumerate(MOVE_POSITIONS)
}


def split(position: Position, label: str) -> dict[str, Position]:
    """The position after each possible reply. An illegal guess has none."""
    move = MOVES.get((position, label))
    if move is None:
        return {}
    return {REPLIES[reply]: MOVE_PARTS[move][i] for i, reply in enumerate(MOVE_REPLIES[move])}


def count_candidates(position: Position) -> int:
    return COUNTS[position]


def list_right_answers(position: Position) -> list[str]:
    """No answer is right until the game has ended."""
    if not ENDINGS[position]:
        return []
    return [ANSWERS[answer] for answer in RIGHT_ANSWERS[ENDINGS[position] - 1]]


def follow(parts: dict[str, Position], secret: int) -> tuple[str, int]:
    """Candidates have no names here, so a secret is a rank among them, part after part."""
    secret %= sum(map(count_candidates, parts.values()))
    for reply, part in parts.items():
        if secret < count_candidates(part):
            return reply, secret
        secret -= count_candidates(part)
    raise AssertionError("every rank is in some part")


def list_rules() -> Iterator[list[object]]:
    yield ["position", "guess", "reply", "next position", "answer there"]
    for position, label in MOVES:
        for reply, part in split(position, label).items():
            answers = list_right_answers(part)
            yield [position, label, reply, part, answers[0] if answers else ""]
