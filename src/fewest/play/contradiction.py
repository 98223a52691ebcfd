"""When no secret fits the replies: which of them, changed alone, would put that right."""

from collections.abc import Sequence

from fewest.core.game import Game, Guess, Position, Reply
from fewest.core.problem import GivenMove, make_rules, read_move
from fewest.core.rules import Rules
from fewest.util.errors import ContradictionError, InputError, join_names


def diagnose(game: Game, given: Sequence[GivenMove]) -> ContradictionError:
    rules = make_rules(game, "any")
    moves, positions = [], [rules.start()]
    for move in given:
        moves.append(read_move(rules, positions[-1], move))
        if len(positions) == len(moves) and (after := _after(rules, positions[-1], moves[-1:])):
            positions += after
    lines, suspects = ["the replies contradict each other: no secret fits them all."], []
    for number, (position, (guess, reply)) in enumerate(zip(positions, moves, strict=False), 1):
        others = [
            game.reply_label(other)
            for other, part in rules.parts(position, guess).items()
            if _after(rules, part, moves[number:])
        ]
        if others:
            suspects.append(number)
            lines.append(
                f"Move {number} ({game.label(guess)}={game.reply_label(reply)}) may be mistyped: "
                f"{'any of ' * (len(others) > 1)}{join_names(others, 8)} would fit the others."
            )
    if not suspects:
        lines.append("Changing one reply is not enough to make them fit.")
    return ContradictionError(" ".join(lines + game._remarks_on(moves)), suspects)


def _after(
    rules: Rules, position: Position, moves: Sequence[tuple[Guess, Reply]]
) -> list[Position]:
    """The position that the moves lead to, in a list; or nothing if they do not fit."""
    for guess, reply in moves:
        try:
            if rules.wins(position) or rules.objection(position, guess):
                return []
            position = rules.parts(position, guess)[reply]
        except (KeyError, InputError):
            return []
    return [position]
