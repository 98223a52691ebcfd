"""The moves of a game that is played elsewhere: the replies that a secret gives, and mistyped ones."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TypeAlias

from fewest.model.extras import OpenLists, get_extras, get_structure, get_vocabulary
from fewest.model.game import Game, Guess, Position, Reply, Secret, TableGame
from fewest.model.notation import (
    GivenMove,
    format_move,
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
from fewest.model.numbering import Numbered
from fewest.model.problem import make_rules
from fewest.model.rules import Rules
from fewest.model.table_rules import TableRules
from fewest.model.variants.boards import BoardRules
from fewest.model.variants.game import SEPARATOR, BoardSecrets
from fewest.model.variants.rules import VariantRules
from fewest.play.oracles import list_true_replies
from fewest.util.errors import ContradictionError, InputError, warn
from fewest.util.numbers import parse_int
from fewest.util.wording import join_names, quote, unknown_name_error

MAX_LABELLED = 10**6  # secrets, in search of one
CONTRADICTION = "the replies contradict each other: no secret fits them all."
MAX_REPLIES_NAMED = 8
Played: TypeAlias = Sequence[tuple[Guess, Reply]]
MAX_SUSPECTS_TRIED = 12


def admit_secret(game: Game, secret: object) -> Game:
    """A guess that is not listed as a secret becomes one, if the game allows that."""
    lists = get_structure(game, OpenLists)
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
    if get_structure(game, OpenLists) and isinstance(game, TableGame):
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
        fitting = list_true_replies(rules, held, guess, parts)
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
    if isinstance(rules, VariantRules):
        return _find_varied_secret(rules, given)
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


def _find_varied_secret(rules: VariantRules, given: object) -> Secret:
    boards = rules.game.boards
    if boards == 1:
        return _find_secret(rules.base, given)
    pieces = given if isinstance(given, tuple | list) else str(given).split(SEPARATOR)
    if len(pieces) != boards:
        raise InputError(f"{quote(given)} must be {boards} secrets, with {SEPARATOR} between them")
    return BoardSecrets(_find_secret(rules.base, piece) for piece in pieces)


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
    lists = get_structure(game, OpenLists)
    if lists is None:
        return None
    moves, positions = _read_misfit(make_rules(game, "any"), given)
    # The later guesses were chosen among all that fitted when the list ran out.
    return lists.widen(moves) and lists.widen(moves[: len(positions)])


def diagnose(game: Game, given: Sequence[GivenMove]) -> ContradictionError:
    """When no secret fits the replies: which of them, changed alone, would put that right."""
    rules = make_rules(game, "any")
    moves, positions = _read_misfit(rules, given)
    if isinstance(rules, BoardRules):
        return _diagnose_board(rules, moves[: len(positions)], positions[-1])
    sentences, suspects = [CONTRADICTION], []
    if get_extras(game).get_open_lists():
        sentences = ["no word that we know fits these replies. Our list may lack the secret."]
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
    sentences += get_extras(game).remark_on_contradiction(moves)
    return ContradictionError(" ".join(sentences), suspects)


def _diagnose_board(rules: BoardRules, moves: Played, before: Position) -> ContradictionError:
    """The first that the last move does not fit."""
    (guess, replies), base = moves[-1], rules.game.base
    by_board = rules.parts(before, guess).by_board
    board = next(at for at, parts in enumerate(by_board) if replies[at] not in parts)
    error = diagnose(base, [label_move(base, guess, replies[board]) for guess, replies in moves])
    return ContradictionError(f"on board {board + 1}, {error}", error.suspects)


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


def read_unlisted_moves(game: Numbered, rule: str, given: Sequence[GivenMove]) -> Played:
    """Of a game whose secrets are too many to list. They are held to the same rules as any.

    Raises ContradictionError if it can show that no secret fits them.
    """
    if rule == "hard":
        raise InputError("this game does not define the rule 'hard'")
    played: list[tuple[Guess, Reply]] = []
    for number, move in enumerate(given, 1):
        if has_won(game, played):
            raise InputError(f"move {number}, {quote(move)}, comes after the game has been won")
        to_guess = partial(read_unlisted_guess, game, rule, played)
        played.append(split_move(move, to_guess, lambda _, reply: parse_reply(game, reply)))
    if _is_contradictory(game, played):
        raise _diagnose_unlisted(game, played)
    return played


def read_unlisted_guess(game: Numbered, rule: str, played: Played, given: object) -> Guess:
    guess = parse_guess(game, given)
    if rule == "consistent" and not _fits(game, guess, played):
        raise InputError(
            f"illegal guess {quote(game.label(guess))}: "
            "it cannot be the secret, and the rule is 'consistent'"
        )
    return guess


def has_won(game: Numbered, played: Played) -> bool:
    if not played:
        return False
    guess, reply = played[-1]
    return bool(reply == game.reply(guess, guess))


def _fits(game: Numbered, secret: Guess, played: Played) -> bool:
    return all(game.reply(guess, secret) == reply for guess, reply in played)


def _is_contradictory(game: Numbered, played: Played) -> bool:
    if has_won(game, played):
        winning_guess, _ = played[-1]
        return not _fits(game, winning_guess, played)
    repeats_differ = len(set(played)) > len(dict(played))  # one guess got two replies
    return repeats_differ or game.has_fitting_secret(played) is False


def _diagnose_unlisted(game: Numbered, played: Played) -> ContradictionError:
    """A move is a suspect if the others may fit without it. The latest are the likeliest."""
    numbers = range(1, len(played) + 1)[-MAX_SUSPECTS_TRIED:]
    suspects = [
        number
        for number in numbers
        if not _is_contradictory(game, [*played[: number - 1], *played[number:]])
    ]
    message = CONTRADICTION
    if suspects:
        message += f" One of these moves may be mistyped: {join_names(map(str, suspects))}."
    return ContradictionError(message, suspects)
