"""The moves of a game whose secrets are too many to list, held to the same rules as any other's."""

from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

from fewest.model.extras import PlaysUnlisted
from fewest.model.game import Guess, Reply
from fewest.model.notation import GivenMove, parse_guess, parse_reply, split_move
from fewest.util.errors import ContradictionError, InputError
from fewest.util.wording import join_names, quote

Played: TypeAlias = Sequence[tuple[Guess, Reply]]
MAX_SUSPECTS_TRIED = 12


def read_moves(game: PlaysUnlisted, rule: str, given: Sequence[GivenMove]) -> Played:
    """Raises ContradictionError if it can show that no secret fits them."""
    if rule == "hard":
        raise InputError("this game does not define the rule 'hard'")
    played: list[tuple[Guess, Reply]] = []
    for number, move in enumerate(given, 1):
        if has_won(game, played):
            raise InputError(f"move {number}, {quote(move)}, comes after the game has been won")
        to_guess = partial(read_legal_guess, game, rule, played)
        played.append(split_move(move, to_guess, lambda _, reply: parse_reply(game, reply)))
    if _is_contradictory(game, played):
        raise _diagnose(game, played)
    return played


def read_legal_guess(game: PlaysUnlisted, rule: str, played: Played, given: object) -> Guess:
    guess = parse_guess(game, given)
    if rule == "consistent" and not _fits(game, guess, played):
        raise InputError(
            f"illegal guess {quote(game.label(guess))}: "
            "it cannot be the secret, and the rule is 'consistent'"
        )
    return guess


def has_won(game: PlaysUnlisted, played: Played) -> bool:
    if not played:
        return False
    guess, reply = played[-1]
    return bool(reply == game.reply(guess, guess))


def _fits(game: PlaysUnlisted, secret: Guess, played: Played) -> bool:
    return all(game.reply(guess, secret) == reply for guess, reply in played)


def _is_contradictory(game: PlaysUnlisted, played: Played) -> bool:
    if has_won(game, played):
        winning_guess, _ = played[-1]
        return not _fits(game, winning_guess, played)
    repeats_differ = len(set(played)) > len(dict(played))  # one guess got two replies
    return repeats_differ or game.has_fitting_secret(played) is False


def _diagnose(game: PlaysUnlisted, played: Played) -> ContradictionError:
    """A move is a suspect if the others may fit without it. The latest are the likeliest."""
    numbers = range(1, len(played) + 1)[-MAX_SUSPECTS_TRIED:]
    suspects = [
        number
        for number in numbers
        if not _is_contradictory(game, [*played[: number - 1], *played[number:]])
    ]
    message = "the replies contradict each other: no secret fits them all."
    if suspects:
        message += f" One of these moves may be mistyped: {join_names(map(str, suspects))}."
    return ContradictionError(message, suspects)
