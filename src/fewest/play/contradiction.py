"""When no secret fits the replies: which of them, changed alone, would put that right."""

from collections.abc import Sequence

from fewest.model.arena import Arena
from fewest.model.errors import ContradictionError, InputError, listing
from fewest.model.game import Game, Guess, Position, Reply
from fewest.model.problem import GivenMove, open_arena, read_move


def diagnose(game: Game, given: Sequence[GivenMove]) -> ContradictionError:
    arena = open_arena(game, "any")
    moves, positions = [], [arena.start()]
    for move in given:
        moves.append(read_move(arena, positions[-1], move))
        if len(positions) == len(moves) and (after := _after(arena, positions[-1], moves[-1:])):
            positions += after
    lines, suspects = ["the replies contradict each other: no secret fits them all."], []
    for number, (position, (guess, reply)) in enumerate(zip(positions, moves, strict=False), 1):
        others = [
            game.reply_label(other)
            for other, part in arena.parts(position, guess).items()
            if _after(arena, part, moves[number:])
        ]
        if others:
            suspects.append(number)
            lines.append(
                f"Move {number} ({game.label(guess)}={game.reply_label(reply)}) may be mistyped: "
                f"{'any of ' * (len(others) > 1)}{listing(others, 8)} would fit the others."
            )
    if not suspects:
        lines.append("Changing one reply is not enough to make them fit.")
    return ContradictionError(" ".join(lines + game._remarks_on(moves)), suspects)


def _after(
    arena: Arena, position: Position, moves: Sequence[tuple[Guess, Reply]]
) -> list[Position]:
    """The position that the moves lead to, in a list; or nothing if they do not fit."""
    for guess, reply in moves:
        try:
            if arena.wins(position) or arena.objection(position, guess):
                return []
            position = arena.parts(position, guess)[reply]
        except (KeyError, InputError):
            return []
    return [position]
