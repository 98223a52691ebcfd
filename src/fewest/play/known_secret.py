"""Works out the replies of a game whose secret is known."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from fewest.model.extras import get_extra
from fewest.model.game import Game, Guess, Position, Reply, Secret, TableGame
from fewest.model.notation import (
    GivenMove,
    label_move,
    list_splits,
    make_label,
    match_label,
    parse_guess,
    parse_reply,
    read_guess,
    read_move,
    split_move,
)
from fewest.model.open_lists import HasOpenLists
from fewest.model.problem import make_rules
from fewest.model.rules import Rules
from fewest.model.table_rules import TableRules
from fewest.model.vocabulary import get_vocabulary
from fewest.util.errors import ContradictionError, InputError, warn
from fewest.util.numbers import parse_int
from fewest.util.wording import join_names, quote, unknown_name_error

MAX_LABELLED = 10**6  # secrets, in search of one


def admit_secret(game: Game, secret: object) -> Game:
    """A guess that is not listed as a secret becomes one, if the game allows that."""
    lists = get_extra(game, HasOpenLists)
    if lists is None or not isinstance(game, TableGame):
        return game
    try:
        guess = parse_guess(game, secret)
    except InputError as error:
        raise InputError(f"{quote(secret)} cannot be the secret: {error.__cause__}") from None
    wider = lists.widen([(guess, game.reply(guess, guess))])
    if wider:
        warn(f"{quote(game.label(guess))} is not on the list of answers, so it is added.")
    return wider or game


def admit_winning_guess(game: Game, move: GivenMove) -> Game:
    """A move that wins names the secret."""
    if get_extra(game, HasOpenLists) and isinstance(game, TableGame):
        with suppress(InputError):  # it will be reported in its turn
            guess, reply = split_move(
                move, partial(parse_guess, game), lambda _, given: parse_reply(game, given)
            )
            if reply == game.reply(guess, guess):
                return admit_secret(game, guess)
    return game


def add_replies(game: Game, secret: object, given: Sequence[GivenMove]) -> list[GivenMove]:
    """Each move is a guess. One that comes with its reply is held against the secret."""
    rules = make_rules(game, "any")
    held, position = _find_secret(rules, secret), rules.start()
    moves: list[GivenMove] = []
    for number, move in enumerate(given, 1):
        if rules.is_won(position):
            raise InputError(f"move {number}, {quote(move)}, comes after the game has been won")
        guess, said = _read_move(rules, position, move)
        parts = rules.parts(position, guess)
        if isinstance(game, TableGame):
            fitting = [game.reply(guess, held)]
        else:
            fitting = [reply for reply, part in parts.items() if held in rules.candidates(part)]
        replies = [reply for reply in fitting if reply in said or not said]
        gets = f"{quote(game.label(guess))} gets {join_names(map(game.reply_label, fitting))}"
        if not replies:
            raise ContradictionError(
                f"move {number}, {quote(move)}, does not fit {quote(secret)}, for which {gets}",
                [number],
            )
        if len(replies) > 1:
            raise InputError(f"move {number} needs its reply too: for {quote(secret)}, {gets}")
        moves.append(label_move(game, guess, replies[0]))
        position = parts[replies[0]]
    return moves


def _read_move(rules: Rules, position: Position, move: GivenMove) -> tuple[Guess, list[Reply]]:
    try:
        return read_guess(rules, position, move), []
    except InputError:
        if not list_splits(move):
            raise
    guess, reply = read_move(rules, position, move)
    return guess, [reply]


def _find_secret(rules: Rules, given: object) -> Secret:
    game, noun = rules.game, get_vocabulary(rules.game).secret
    text = make_label(given, game.label).strip()
    if isinstance(rules, TableRules):
        secrets = rules.secrets
        with suppress(InputError):
            guess = parse_guess(game, text)
            if guess is not NotImplemented and guess in rules.secret_index:
                return guess
    else:
        secrets = rules.candidates(rules.start())
    if not secrets:
        raise InputError(f"this game does not name its {noun}s: give each move with its reply")
    if isinstance(secrets, range):
        number = parse_int(text)
        if number is not None and number in secrets:
            return number
        raise InputError(f"the {noun} {quote(text)} must be from {secrets[0]} to {secrets[-1]}")
    if len(secrets) > MAX_LABELLED:
        raise InputError(f"{quote(text)} is not a {noun} of this game")
    by_label = {game.label(secret): secret for secret in secrets}
    label = match_label(text, by_label)
    if label is None:
        raise unknown_name_error(noun, text, by_label)
    return by_label[label]
