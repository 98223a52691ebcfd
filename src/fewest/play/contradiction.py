"""When no secret fits the replies: which of them, changed alone, would put that right."""

from collections.abc import Sequence

from fewest.model.extras import get_extra, get_remarks
from fewest.model.game import Game, Guess, Position, Reply
from fewest.model.notation import GivenMove, format_move, read_move
from fewest.model.open_lists import HasOpenLists
from fewest.model.problem import make_rules
from fewest.model.rules import Rules
from fewest.util.errors import ContradictionError, InputError
from fewest.util.wording import join_names

MAX_REPLIES_NAMED = 8


def _read_misfit(
    rules: Rules, given: Sequence[GivenMove]
) -> tuple[list[tuple[Guess, Reply]], list[Position]]:
    """The moves, and the position before each, up to the first that no secret fits."""
    moves: list[tuple[Guess, Reply]] = []
    positions = [rules.start()]
    for move in given:
        guess, reply = read_move(rules, positions[-1], move)
        moves.append((guess, reply))
        if len(positions) == len(moves) and _can_follow(rules, positions[-1], [(guess, reply)]):
            positions.append(rules.parts(positions[-1], guess)[reply])
    return moves, positions


def widen_to_fit(game: Game, given: Sequence[GivenMove]) -> Game | None:
    """With secrets from beyond the game's list, if some fit all the moves."""
    lists = get_extra(game, HasOpenLists)
    if lists is None:
        return None
    moves, positions = _read_misfit(make_rules(game, "any"), given)
    # The later guesses were chosen among all that fitted when the list ran out.
    return lists.widen(moves) and lists.widen(moves[: len(positions)])


def diagnose(game: Game, given: Sequence[GivenMove]) -> ContradictionError:
    rules = make_rules(game, "any")
    moves, positions = _read_misfit(rules, given)
    sentences, suspects = ["the replies contradict each other: no secret fits them all."], []
    for number, (position, (guess, reply)) in enumerate(zip(positions, moves, strict=False), 1):
        fitting = [
            game.reply_label(other)
            for other, part in rules.parts(position, guess).items()
            if _can_follow(rules, part, moves[number:])
        ]
        if fitting:
            suspects.append(number)
            sentences.append(_describe_suspect(number, format_move(game, guess, reply), fitting))
    if not suspects:
        sentences.append("Changing one reply is not enough to make them fit.")
    sentences += get_remarks(game).remark_on_contradiction(moves)
    return ContradictionError(" ".join(sentences), suspects)


def _can_follow(rules: Rules, position: Position, moves: Sequence[tuple[Guess, Reply]]) -> bool:
    for guess, reply in moves:
        try:
            if rules.is_won(position) or rules.explain_illegal(position, guess):
                return False
            position = rules.parts(position, guess)[reply]
        except (KeyError, InputError):
            return False
    return True


def _describe_suspect(number: int, move: str, fitting: list[str]) -> str:
    replies = join_names(fitting, MAX_REPLIES_NAMED)
    if len(fitting) > 1:
        replies = f"any of {replies}"
    return f"Move {number} ({move}) may be mistyped: {replies} would fit the others."
