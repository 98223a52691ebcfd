"""A game under a rule, seen as positions: the one interface that every verb speaks to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from fewest.core.game import Game, Guess, Position, Reply, Secret
from fewest.util.errors import InputError, join_names, quote
from fewest.util.numbers import Exact, make_exact

RULE_NAMES = ("any", "consistent", "hard")


class Rules(ABC):
    """A guess splits a position into parts, one for each reply. Positions are hashable."""

    game: Game
    rule: str

    @abstractmethod
    def start(self) -> Position: ...

    @abstractmethod
    def guesses(self, position: Position) -> Iterable[Guess]:
        """The legal guesses, in the game's order."""

    @abstractmethod
    def parts(self, position: Position, guess: Guess) -> Mapping[Reply, Position]:
        """Where each possible reply leads. A winning reply leads to a position that has ended."""

    @abstractmethod
    def answer(self, position: Position) -> str | None:
        """The label of what was found, or None until the game has ended."""

    @abstractmethod
    def count(self, position: Position) -> int:
        """The number of candidates."""

    @abstractmethod
    def candidates(self, position: Position) -> Sequence[Secret]:
        """Empty if the game cannot list them."""

    @abstractmethod
    def objection(self, position: Position, guess: Guess) -> str | None:
        """Why a guess of this game may not be made here, if it may not."""

    @abstractmethod
    def guess_labelled(self, position: Position, text: str) -> Guess:
        """For games that do not parse their own guesses."""

    def ended(self, position: Position) -> bool:
        return self.answer(position) is not None

    def weight(self, position: Position) -> Exact:
        return self.count(position)

    def divides_weight(self, position: Position, parts: Iterable[Position]) -> bool:
        """Whether each secret goes to one part. If not, as when it can move, there is no average."""
        return True

    def cost(self, guess: Guess) -> Exact:
        return require_amount(
            self.game.cost(guess), lambda: f"the cost of {quote(self.game.label(guess))}"
        )

    @property
    def unit_costs(self) -> bool:
        return has_unit_costs(self.game)

    def wins(self, position: Position) -> bool:
        """Whether the position came from guessing the secret."""
        return False

    def known_replies(self, position: Position, guess: Guess) -> Iterable[Reply]:
        """Replies that make sense for this guess, whether or not they fit the position."""
        return self.parts(position, guess)

    def read_guess(self, position: Position, given: object) -> Guess:
        """The legal guess that a label, or a value from Python, stands for."""
        guess = self.read_any_guess(position, given)
        if objection := self.objection(position, guess):
            raise InputError(f"illegal guess {quote(self.game.label(guess))}: {objection}")
        return guess

    def read_any_guess(self, position: Position, given: object) -> Guess:
        text = make_label(given, self.game.label)
        guess = parse_label(self.game.parse_guess, text, "guess")
        return self.guess_labelled(position, text) if guess is NotImplemented else guess

    def read_reply(self, position: Position, guess: Guess, given: object) -> Reply:
        text = make_label(given, self.game.reply_label)
        reply = parse_label(self.game.parse_reply, text, "reply")
        if reply is not NotImplemented:
            return reply
        replies = {self.game.reply_label(r): r for r in self.known_replies(position, guess)}
        if (label := match_label(text, replies)) is not None:
            return replies[label]
        raise InputError(
            f"bad reply {quote(text)}: {quote(self.game.label(guess))} can get {join_names(replies)}"
        )


def has_unit_costs(game: Game) -> bool:
    """Whether the game leaves costs alone."""
    return getattr(game.cost, "__func__", None) is Game.cost


def make_label(given: object, label: Callable[[Any], str]) -> str:
    """Labels and values are both welcome. A value that the game cannot label is none of its own."""
    if isinstance(given, str):
        return given
    try:
        return label(tuple(given) if isinstance(given, list) else given)
    except (LookupError, TypeError, AttributeError):
        return repr(given)


def match_label(text: str, labels: Mapping[str, object]) -> str | None:
    """The label that is `text`, or failing that the only one that differs in case and spaces."""
    if text in labels:
        return text
    loose = "".join(text.casefold().split())
    matches = [label for label in labels if "".join(label.casefold().split()) == loose]
    return matches[0] if len(matches) == 1 else None


def require_amount(number: Any, what: Callable[[], str]) -> Exact:
    """A weight or cost from a game, made exact."""
    try:
        value = make_exact(number)
    except (ValueError, ZeroDivisionError):
        value = -1
    if value < 0:
        raise InputError(f"{what()} is {quote(number)}, but must be a number, 0 or more")
    return value


def parse_label(parser: Callable[[str], Any], text: str, kind: str) -> Any:
    try:
        return parser(text.strip())
    except ValueError as error:
        raise InputError(f"bad {kind} {quote(text)}: {error}") from None
