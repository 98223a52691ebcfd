"""What a built-in game may offer beyond its rules.

A game inherits from `Extras` and overrides what it likes. Callers go through `get_extras`, which
gives any other game the defaults, so a user's method that happens to have the same name is left alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, TypeAlias, TypeVar, cast

import msgspec

from fewest.model.game import Game, Guess, Mapper, Position, Reply, Secret, is_built_in
from fewest.util.numbers import Exact, format_exact, format_short
from fewest.util.wording import make_plural

T = TypeVar("T")
# From the numbers of some guesses and as many secrets, to a number for the reply in each pair.
Pairer: TypeAlias = Callable[[Any, Any], Any]


class Vocabulary(msgspec.Struct, frozen=True):
    """The words in which results are told. A user who brings a table reads their own."""

    move: str = "guess"
    secret: str = "secret"
    candidate: str = "candidate"
    strategy: str = "strategy"
    oracle: str = "the oracle"
    instructions: str = (
        "Type the reply; or GUESS=REPLY if you played something else; or undo, or quit."
    )
    # For sentences such as "If ABCD gets 2, offer the order ADCB".
    verb: str = "play"
    noun: str = "guess"
    link: str = "gets"
    prefers_averages: bool = False  # and round numbers, to exact totals

    @property
    def moves(self) -> str:
        return make_plural(self.move)

    @property
    def secrets(self) -> str:
        return make_plural(self.secret)

    @property
    def candidates(self) -> str:
        return make_plural(self.candidate)

    def format_amount(self, amount: Exact) -> str:
        return format_short(amount) if self.prefers_averages else format_exact(amount)


class Look(msgspec.Struct, frozen=True):
    """What a page says of a game, and how it draws it."""

    title: str
    rules: str  # in two sentences
    kind: str = "text"  # or another that render/page/looks.js knows
    length: int = 0  # of a guess; on a line, the highest number
    replies: tuple[tuple[str, str], ...] = ()  # if they are few: each one's label and words
    counts: tuple[tuple[str, str], ...] = ()  # if a reply is counts: each one's noun and plural
    win: str = ""  # the winning reply, where replies are put together
    colours: tuple[tuple[str, str], ...] = ()  # if symbols have names: each one's label and name
    groups: tuple[str, ...] = ()  # of letters that share a tile, the longest first
    splits_marks: bool = False  # each code point of a word is a tile
    boards: int = 1


class Grid(Protocol):
    """A whole game that is being pasted, line by line."""

    def make_prompt(self) -> str: ...

    def take(self, line: str) -> tuple[tuple[str, str], ...] | None:
        """The moves, once every reply has its guess."""


class Extras:
    """A user's subclass of a built-in game keeps these."""

    vocabulary: ClassVar[Vocabulary] = Vocabulary()

    def describe_look(self) -> Look | None:
        """Not asked of a subclass, which may have other rules."""
        return None

    def make_pairer(self, items: Sequence[Guess]) -> Pairer | None:
        """A fast `reply` among these. Not asked of a subclass that has other lists or replies."""
        return None

    def get_open_lists(self) -> "OpenLists | None":
        return get_structure(cast("Game", self), OpenLists)

    # Finer points of writing replies and answers.

    def label_for_programs(self, label: str, reply: Reply) -> str:
        """The reply as a judged program reads it. People read `label`."""
        return label

    def is_right_answer(self, answer: str, ending: str) -> bool:
        """Whether a player's answer is right for a game that ended so."""
        return answer == ending

    def check_reply(self, position: Position, reply: Reply) -> None:
        """Raises InputError for a reply that makes no sense here, whatever the secret."""

    def list_other_replies(self, guess: Guess) -> Iterable[Reply]:
        """Replies that the guess can get at other positions."""
        return ()

    def open_grid(self, line: str, has_more: bool, note: Callable[[str], None]) -> Grid | None:
        """If the line begins a game that is shared as replies alone.

        `has_more` says whether other lines were pasted with it.
        """
        return None

    def read_row(self, line: str) -> tuple[str, str] | None:
        """The move, if someone has written a guess beside a row of such a grid."""
        return None

    # Lines that only the game can add to what a command says.

    def remark_on_solution(self) -> list[str]:
        return []

    def remark_on_advice(self) -> list[str]:
        """Before the first."""
        return []

    def remark_on_contradiction(self, moves: Sequence[tuple[Guess, Reply]]) -> list[str]:
        """For moves that no secret fits."""
        return []

    def remark_on_bad_reply(self) -> list[str]:
        """For a player who may be unable to tell the reply."""
        return []

    # A saved strategy carries the contents of a game's files, and not their names.

    def get_saved_parameters(self) -> dict[str, Any] | None:
        """Plain data from which the game can be made again, if its arguments are not that."""
        return None

    @classmethod
    def read_saved_parameters(cls, saved: Mapping[str, Any]) -> Mapping[str, Any]:
        """The constructor's arguments. They must not make it open a file."""
        return saved

    # What it knows of its secrets.

    def list_candidates(self, position: Position) -> Sequence[Secret]:
        """Of a position game."""
        return ()

    def list_swaps(self) -> Iterable[Sequence[Mapper]]:
        """Small symmetries, some of which may hold in a subclass that breaks the declared ones.

        They come in runs. Once one of a run holds, the others of it add nothing.
        """
        return ()


def get_extras(game: Game) -> Extras:
    return game if isinstance(game, Extras) else Extras()


def get_vocabulary(game: Game) -> Vocabulary:
    return get_extras(game).vocabulary


def get_structure(game: Game, structure: Callable[[], T]) -> T | None:
    """The game, if it has that structure: one of the two below, `Numbered` or `Overlaps`.

    A user's subclass has none, as it may have changed the rules.
    """
    kind = cast("type[T]", structure)  # mypy takes no abstract class for a `type`
    return game if isinstance(game, kind) and is_built_in(game) else None


class Intervals:
    """A position game whose positions are (low, high, state), all whole numbers.

    The candidates are low to high. The state, from 0 to the highest candidate of all, alone decides
    the legal guesses, what each secret replies, and the next state. Guesses cost 1, and the game
    ends when one candidate is left.
    """


class OpenLists(ABC):
    """Its lists may differ from those of the game that is being played."""

    @abstractmethod
    def admit(self, guesses: Iterable[str]) -> Game:
        """The game with those as guesses that it may take."""

    @abstractmethod
    def widen(self, moves: Sequence[tuple[Guess, Reply]]) -> Game | None:
        """The game with more secrets: all that it knows of that fit. None if there is none."""

    @abstractmethod
    def strike(self, guess: str) -> Game:
        """The game without this guess, which the real one has refused. It is no secret either."""
