"""Reads guesses, replies and moves as users give them: as labels, or as values from Python."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, TypeAlias

from fewest.model.extras import get_extras, get_vocabulary
from fewest.model.game import Game, Guess, Position, Reply
from fewest.model.game_checks import require_hashable
from fewest.model.rules import Rules
from fewest.util.errors import InputError
from fewest.util.wording import join_names, quote, unknown_name_error

GivenMove: TypeAlias = str | tuple[Any, Any]  # "ADCB=2", or a guess and a reply


def read_guess(rules: Rules, position: Position, given: object) -> Guess:
    """The legal guess that `given` stands for."""
    guess = parse_guess(rules.game, given)
    if guess is NotImplemented:
        guess = _look_up_guess(rules, position, make_label(given, rules.game.label))
    else:
        require_hashable([guess], "parse_guess")
    objection = rules.explain_illegal(position, guess)
    if objection:
        noun = get_vocabulary(rules.game).move
        raise InputError(f"illegal {noun} {quote(rules.game.label(guess))}: {objection}")
    return guess


def read_reply(rules: Rules, position: Position, guess: Guess, given: object) -> Reply:
    """The reply that `given` stands for. It may fit no candidate."""
    reply = rules.read_reply(position, guess, given)
    if reply is NotImplemented:
        reply = parse_reply(rules.game, given)
    if reply is NotImplemented:
        reply = _look_up_reply(rules, position, guess, make_label(given, rules.game.reply_label))
    get_extras(rules.game).check_reply(position, reply)
    return reply


def read_move(rules: Rules, position: Position, move: GivenMove) -> tuple[Guess, Reply]:
    return split_move(
        move, partial(read_guess, rules, position), partial(read_reply, rules, position)
    )


def parse_guess(game: Game, given: object) -> Guess:
    """NotImplemented if the game has no parser of its own."""
    return _run_parser(game.parse_guess, make_label(given, game.label), "guess")


def parse_reply(game: Game, given: object) -> Reply:
    """NotImplemented if the game has no parser of its own."""
    return _run_parser(game.parse_reply, make_label(given, game.reply_label), "reply")


def split_move(
    move: GivenMove, to_guess: Callable[[Any], Guess], to_reply: Callable[[Guess, Any], Reply]
) -> tuple[Guess, Reply]:
    """A guess may hold '=', so text splits at the first one that leaves a legal move."""
    guess_errors, reply_errors = [], []
    for given_guess, given_reply in list_splits(move):
        try:
            guess = to_guess(given_guess)
        except InputError as error:
            guess_errors.append(error)
            continue
        try:
            return guess, to_reply(guess, given_reply)
        except InputError as error:
            reply_errors.append(error)
    if reply_errors:  # that reading came further
        raise reply_errors[-1]
    if guess_errors:
        raise guess_errors[0]
    raise InputError(f"bad move {quote(move)}: write it as GUESS=REPLY")


def list_given_moves(moves: Iterable[GivenMove] | None) -> tuple[GivenMove, ...]:
    """One string may hold several moves, with spaces between them."""
    if isinstance(moves, str):
        return tuple(moves.split())
    return tuple(moves or ())


def label_move(game: Game, guess: Guess, reply: Reply) -> tuple[str, str]:
    return game.label(guess), game.reply_label(reply)


def format_move(game: Game, guess: Guess, reply: Reply) -> str:
    return f"{game.label(guess)}={game.reply_label(reply)}"


def make_label(given: object, label: Callable[[Any], str]) -> str:
    """Text is a label already. A value that the game cannot label is none of its own."""
    if isinstance(given, str):
        return given
    try:
        return label(tuple(given) if isinstance(given, list) else given)
    except (LookupError, TypeError, AttributeError):
        return repr(given)


def index_by_label(items: Iterable[Any], label: Callable[[Any], str], kind: str) -> dict[str, Any]:
    """Items by their labels, which must differ."""
    by_label: dict[str, Any] = {}
    for item in items:
        text = label(item)
        if by_label.setdefault(text, item) != item:
            raise InputError(f"two {kind} have the label {quote(text)}")
    return by_label


def list_splits(move: GivenMove) -> list[tuple[Any, Any]]:
    if isinstance(move, str):
        return [(move[:at], move[at + 1 :]) for at, sign in enumerate(move) if sign == "="]
    return [move] if isinstance(move, tuple | list) and len(move) == 2 else []


def _run_parser(parser: Callable[[str], Any], text: str, kind: str) -> Any:
    try:
        return parser(text.strip())
    except ValueError as error:
        raise InputError(f"bad {kind} {quote(text)}: {error}") from error


def _look_up_guess(rules: Rules, position: Position, text: str) -> Guess:
    guess = rules.find_guess(position, text)
    if guess is not NotImplemented:
        return guess
    by_label = {rules.game.label(each): each for each in rules.list_known_guesses(position)}
    label = match_label(text, by_label)
    if label is None:
        raise unknown_name_error(get_vocabulary(rules.game).move, text, by_label)
    return by_label[label]


def _look_up_reply(rules: Rules, position: Position, guess: Guess, text: str) -> Reply:
    game = rules.game
    by_label = {game.reply_label(each): each for each in rules.list_known_replies(position, guess)}
    label = match_label(text, by_label)
    if label is None:
        raise InputError(
            f"bad reply {quote(text)}: {quote(game.label(guess))} can get {join_names(by_label)}"
        )
    return by_label[label]


def match_label(text: str, labels: Collection[str]) -> str | None:
    """The label that is `text`, or else the only one that differs from it in case and spaces."""
    if text in labels:
        return text
    matches = [label for label in labels if _loosen(label) == _loosen(text)]
    return matches[0] if len(matches) == 1 else None


def _loosen(label: str) -> str:
    return "".join(label.casefold().split())


def admit_guesses(game: Game, moves: Iterable[GivenMove], *others: object) -> Game:
    """The game in which these moves can be made. Mostly that is the game itself."""
    lists = get_extras(game).get_open_lists()
    if lists is None:
        return game
    guesses = [*others, *(guess for move in moves for guess, _ in list_splits(move))]
    return lists.admit([each.strip() for each in guesses if isinstance(each, str)])
