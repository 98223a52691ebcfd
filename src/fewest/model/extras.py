"""What a built-in game may offer beyond its rules.

Each extra is a small base class. A game offers one by inheriting from it, and a caller asks with
`get_extra`. They are matched by class and not by method names, so a user's game that happens to
have a method of the same name is left alone. More stand beside the code that they need, in
open_lists.py, overlaps.py, player.py and solver.py.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar, cast

from fewest.model.game import Game, Guess, Mapper, Position, Reply, Secret, TableGame
from fewest.util.numbers import Exact

if TYPE_CHECKING:
    from numpy.typing import NDArray

G = TypeVar("G", bound=Game)
E = TypeVar("E", bound="Extra")

_saved_names: dict[type[Game], str] = {}


def built_in(saved_name: str) -> Callable[[type[G]], type[G]]:
    """Marks a class as one of ours, under the name that saved files and commands know it by."""

    def mark(kind: type[G]) -> type[G]:
        _saved_names[kind] = saved_name
        return kind

    return mark


def get_saved_name(kind: type[Game]) -> str | None:
    return _saved_names.get(kind)


def is_built_in(game: Game) -> bool:
    """Whether the game is one of ours, and so tested. A user's subclass of one is not."""
    return type(game) in _saved_names


def has_own_table(game: Game) -> bool:
    """A subclass that changes `reply` alone must not inherit a table of the old replies."""
    for owner in type(game).__mro__:
        if "table" in vars(owner) or "reply" in vars(owner):
            return "table" in vars(owner)
    return False


class Extra:
    # A user's subclass of a built-in game may change its rules, so it loses the extras that
    # depend on them.
    depends_on_rules: ClassVar[bool] = False
    _withheld_extras: tuple[type["Extra"], ...] = ()  # which this variant of the game lacks


def get_extra(game: Game, extra: Callable[[], E]) -> E | None:
    """The game as that extra, or None if it does not offer it."""
    # Typed as a callable, since mypy takes no abstract class for a `type`.
    kind = cast("type[E]", extra)
    if isinstance(game, kind) and (is_built_in(game) or not kind.depends_on_rules):
        return None if kind in game._withheld_extras else game  # noqa: SLF001
    return None


@dataclass(frozen=True)
class Look:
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


class HasLook(Extra, ABC):
    depends_on_rules = True

    @abstractmethod
    def describe_look(self) -> Look: ...


class HasWords(Extra):
    """How sentences speak of its guesses. The defaults hold for every other game."""

    verb: ClassVar[str] = "play"
    noun: ClassVar[str] = "guess"
    link: ClassVar[str] = "gets"  # between a guess and its reply


class HasNotation(Extra):
    """Finer points of writing replies and answers. The defaults hold for every other game."""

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


class HasRemarks(Extra):
    """Lines that only the game can add to what a command says. By default there are none."""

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


class HasData(Extra, ABC):
    """The game is read from files. A saved strategy carries their contents, not their names."""

    @abstractmethod
    def get_saved_parameters(self) -> dict[str, Any]:
        """Plain data from which the game can be made again."""

    @classmethod
    def read_saved_parameters(cls, saved: Mapping[str, Any]) -> Mapping[str, Any]:
        """The constructor's arguments. They must not make it open a file."""
        return saved


class Grid(Protocol):
    """A whole game that is being pasted, line by line."""

    def make_prompt(self) -> str: ...

    def take(self, line: str) -> tuple[tuple[str, str], ...] | None:
        """The moves, once every reply has its guess."""


class HasGrids(Extra, ABC):
    """Its players share a game as a grid of replies, without the guesses."""

    @abstractmethod
    def open_grid(self, line: str, has_more: bool, note: Callable[[str], None]) -> Grid | None:
        """If the line begins one. `has_more` says whether other lines were pasted with it."""

    @abstractmethod
    def read_row(self, line: str) -> tuple[str, str] | None:
        """The move, if someone has written a guess beside its reply."""


class HasSwaps(Extra, ABC):
    """Small symmetries, some of which may hold in a subclass that breaks the declared ones."""

    @abstractmethod
    def list_swaps(self) -> Iterable[Sequence[Mapper]]:
        """In runs. Once one of a run holds, the others of it add nothing."""


class NamesCandidates(Extra, ABC):
    """A position game that can list a position's candidates."""

    @abstractmethod
    def list_candidates(self, position: Position) -> Sequence[Secret]: ...


class CountsEndings(Extra, ABC):
    """A position game that can tell how many endings a strategy must have."""

    @abstractmethod
    def weigh_separate(self, position: Position) -> list[Exact]:
        """The weights of some candidates, each of which has one ending, and no two the same."""

    @abstractmethod
    def count_most_replies(self) -> int:
        """That any guess can get."""


class HasIntervals(Extra):
    """A position game whose positions are (low, high, state), all whole numbers.

    The candidates are low to high. The state, from 0 to the highest candidate of all, alone decides
    the legal guesses, what each secret replies, and the next state. Guesses cost 1, and the game
    ends when one candidate is left.
    """

    depends_on_rules = True


class PlaysUnlisted(Extra, TableGame):
    """A table game that can be played without a list of its secrets, and so at any size.

    Its guesses are its secrets, and they are numbered from 0 in the order of `secrets`.
    """

    depends_on_rules = True

    @abstractmethod
    def size(self) -> tuple[int, int]: ...

    @abstractmethod
    def is_guess(self, guess: Guess) -> bool: ...

    @abstractmethod
    def make_secret(self, number: int) -> Secret: ...

    @abstractmethod
    def find_number(self, secret: Secret) -> int: ...

    @abstractmethod
    def tabulate_numbers(self, guesses: "NDArray[Any]", secrets: "NDArray[Any]") -> "NDArray[Any]":
        """`table`, for the guesses and secrets with these numbers."""

    @abstractmethod
    def list_openings(self) -> list[Guess]:
        """The first guess of each orbit under the game's symmetries."""

    @abstractmethod
    def draw_secret(self, chance: Random) -> Secret: ...

    @abstractmethod
    def has_fitting_secret(self, moves: Sequence[tuple[Guess, Reply]]) -> bool | None:
        """Whether some secret gives these replies; None if that is too hard to tell."""


def get_notation(game: Game) -> HasNotation:
    return get_extra(game, HasNotation) or HasNotation()


def get_words(game: Game) -> HasWords:
    return get_extra(game, HasWords) or HasWords()


def get_remarks(game: Game) -> HasRemarks:
    return get_extra(game, HasRemarks) or HasRemarks()
