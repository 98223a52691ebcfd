"""A question to answer: a game, an objective, a rule, and the moves so far."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

from fewest.core.game import Game, Guess, Position, PositionGame, Reply, TableGame
from fewest.core.position_rules import PositionRules
from fewest.core.rules import RULE_NAMES, Rules
from fewest.core.table_rules import MAX_ITEMS, TableRules
from fewest.util.errors import (
    ContradictionError,
    InputError,
    NoStrategyError,
    quote,
    unknown_name_error,
)
from fewest.util.numbers import Exact, Value, format_count, pluralize
from fewest.util.resources import check_memory

BYTES_PER_SECRET = 5000  # in two strategies, the best so far and the next
COPIED_PART = 3  # under a rule, each thread copies one cell of the table in so many
OBJECTIVES = ("worst", "average")
ObjectiveName: TypeAlias = Literal["worst", "average"]
RuleName: TypeAlias = Literal["any", "consistent", "hard"]
GivenMove: TypeAlias = str | tuple[Any, Any]  # "ADCB=2", or a guess and a reply


@dataclass(frozen=True)
class Move:
    before: Position
    guess: Guess
    reply: Reply
    after: Position


@dataclass(frozen=True)
class Problem:
    rules: Rules
    objective: str
    max_guesses: int | None
    moves: tuple[Move, ...]
    position: Position  # after the moves
    first: tuple[Guess, ...]  # the next guess, if it is given

    @property
    def game(self) -> Game:
        return self.rules.game

    @property
    def average(self) -> bool:
        return self.objective == "average"

    @property
    def left(self) -> int | None:
        """The guesses that remain after the moves."""
        return None if self.max_guesses is None else self.max_guesses - len(self.moves)

    def charge(self, position: Position, guess: Guess) -> Exact:
        """What the guess itself adds to the position's value."""
        return self.rules.cost(guess) * (self.rules.weight(position) if self.average else 1)

    def combine(self, values: Iterable[Value]) -> Value:
        """What a guess's parts add to it."""
        return sum(values) if self.average else max(values, default=0)

    def unsolvable(self) -> NoStrategyError:
        given = " that starts so" if self.moves or self.first else ""
        if self.max_guesses is None:
            return NoStrategyError(f"no strategy{given} always ends the game")
        limit = pluralize(self.max_guesses, "guess")
        return NoStrategyError(f"no strategy{given} always ends the game within {limit}")


def one_fewer(left: int | None) -> int | None:
    return None if left is None else left - 1


def make_problem(
    game: Game,
    objective: str = "worst",
    rule: str = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
    *,
    tabulated: bool = True,
) -> Problem:
    """Checks a question as a user put it."""
    check_terms(objective, rule, max_guesses)
    given = list_given_moves(moves)
    check_methods(game)
    if tabulated:
        refuse_huge_table(game, rule, whole_table=not given)
    rules = make_rules(game, rule)
    played = replay(rules, given)
    position = played[-1].after if played else rules.start()
    if first is not None and rules.ended(position):
        raise InputError(f"the game has ended before the guess {quote(first)}")
    forced = () if first is None else (rules.read_guess(position, first),)
    problem = Problem(rules, objective, max_guesses, tuple(played), position, forced)
    if problem.left is not None and problem.left < 0:
        raise problem.unsolvable()
    return problem


def check_terms(objective: str, rule: str, max_guesses: int | None) -> None:
    if objective not in OBJECTIVES:
        raise unknown_name_error("objective", objective, OBJECTIVES)
    if rule not in RULE_NAMES:
        raise unknown_name_error("rule", rule, RULE_NAMES)
    if max_guesses is not None:
        require_int("max_guesses", max_guesses, 0)


def check_methods(game: Game) -> None:
    kind = TableGame if isinstance(game, TableGame) else PositionGame
    for name in dir(kind) if isinstance(game, kind) else ():
        if name[0] != "_" and callable(getattr(kind, name)) and not callable(getattr(game, name)):
            raise InputError(
                f"a game's {name} must be a method, not {quote(getattr(game, name))}: "
                f"write def {name}(self, ...), or give the attribute another name"
            )


def list_given_moves(moves: Iterable[GivenMove]) -> tuple[GivenMove, ...]:
    return tuple(moves.split() if isinstance(moves, str) else moves or ())


def make_rules(game: Game, rule: str) -> Rules:
    if rule not in RULE_NAMES:
        raise unknown_name_error("rule", rule, RULE_NAMES)
    if isinstance(game, TableGame):
        return TableRules(game, rule)
    if isinstance(game, PositionGame):
        return PositionRules(game, rule)
    raise not_a_game_error(game)


def not_a_game_error(given: object) -> InputError:
    if isinstance(given, type):
        return InputError(f"{given.__name__} is a class: make a game of it, as {given.__name__}()")
    return InputError(
        f"{quote(given)} is not a game: make one first, as with Tower(pieces=4) or read_table(path)"
    )


def refuse_huge_table(game: Game, rule: str, whole_table: bool) -> None:
    """Refuses before anything is listed. After moves, only the candidates' rows are needed."""
    size = game.size() if isinstance(game, TableGame) else None
    if size and (whole_table or max(size) > MAX_ITEMS):
        check_table_fits(*size, rule)


def check_table_fits(secrets: int, guesses: int, rule: str) -> None:
    """Beside the table, there must be room to fill it, to search, and to write out a strategy."""
    cells = secrets * guesses
    needed = cells + min(4 * cells, 30 * 10**6) + BYTES_PER_SECRET * secrets + 500 * guesses
    later = 400 * (secrets + guesses) + (0 if rule == "any" else cells // COPIED_PART)
    check_memory(
        needed,
        f"a table of {format_count(secrets)} secrets by {format_count(guesses)} guesses",
        later,
    )


def replay(rules: Rules, given: Iterable[GivenMove]) -> list[Move]:
    moves: list[Move] = []
    position = rules.start()
    for number, move in enumerate(given, 1):
        if rules.wins(position):
            raise InputError(f"move {number}, {quote(move)}, comes after the game has been won")
        guess, reply = read_move(rules, position, move)
        parts = rules.parts(position, guess)
        if reply not in parts:
            label = f"{rules.game.label(guess)}={rules.game.reply_label(reply)}"
            earlier = " and the moves before it" if moves else ""
            raise ContradictionError(
                f"the replies contradict each other: no secret fits move {number} "
                f"({label}){earlier}"
            )
        moves.append(Move(position, guess, reply, parts[reply]))
        position = parts[reply]
    return moves


def read_move(rules: Rules, position: Position, move: GivenMove) -> tuple[Guess, Reply]:
    return split_move(
        move, partial(rules.read_guess, position), partial(rules.read_reply, position)
    )


def split_move(
    move: GivenMove, read_guess: Callable[[Any], Guess], read_reply: Callable[[Guess, Any], Reply]
) -> tuple[Guess, Reply]:
    """Text splits at the '=' that leaves a legal guess on its left."""
    if isinstance(move, str):
        splits = [(move[:at], move[at + 1 :]) for at, sign in enumerate(move) if sign == "="]
    else:
        splits = [move] if isinstance(move, tuple | list) and len(move) == 2 else []
    errors = []
    for guess_given, reply_given in splits:
        try:
            guess = read_guess(guess_given)
        except InputError as error:
            errors.append(error)
            continue
        try:
            return guess, read_reply(guess, reply_given)
        except InputError as error:
            errors.insert(0, error)
    raise errors[0] if errors else InputError(f"bad move {quote(move)}: write it as GUESS=REPLY")


def require_int(name: str, value: object, least: int, most: int | None = None) -> int:
    """Checks a number that a user gave."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{name}={quote(value)} must be a whole number")
    number: int = value.__index__()
    if number < least:
        raise InputError(f"{name}={number} is too small: the least is {least}")
    if most is not None and number > most:
        raise InputError(f"{name}={format_count(number)} is too large: the most is {most:,}")
    return number
