"""What the author of a game writes, and what is noted of each game that is made."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

import msgspec

from fewest.util.arguments import PathLike

if TYPE_CHECKING:
    from numpy.typing import NDArray

Number: TypeAlias = int | float | Fraction | Decimal

# Any hashable values will do; each game knows its own.
Secret: TypeAlias = Any
Guess: TypeAlias = Any
Reply: TypeAlias = Any
Position: TypeAlias = Any
Mapper: TypeAlias = Callable[[Any], Any]


class Game(ABC):  # noqa: B024 (its two subclasses have the abstract methods)
    """What every game has, however its rules are written. Making one should cost nothing."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        """Notes the arguments, so that a saved file can say which game it is about."""
        game = super().__new__(cls)
        vars(game)[ORIGIN] = Origin(args, kwargs)  # this works on a frozen dataclass too
        return game

    def cost(self, guess: Guess) -> Number:
        """What the guess costs, if not 1."""
        return 1

    def label(self, item: Any) -> str:
        """A guess, secret or answer as people write it. No two guesses may share a label."""
        return str(item)

    def reply_label(self, reply: Reply) -> str:
        """A reply as people write it."""
        return str(reply)

    def parse_guess(self, text: str) -> Guess:
        """The guess that `text` spells, or a ValueError. By default it is looked up by label."""
        return NotImplemented

    def parse_reply(self, text: str) -> Reply:
        """The reply that `text` spells, or a ValueError. By default it is looked up by label."""
        return NotImplemented

    def header(self) -> str:
        """The line that tells a program which game it is playing."""
        return ""


class TableGame(Game):
    """A game given by its secrets, its guesses and the reply to each guess for each secret.

    With `confirm`, the secret must be guessed: every secret is a legal guess, a guess wins exactly
    when it equals the secret, and no other secret gives it the same reply. Without, the secret need
    only be known.
    """

    confirm: bool = True

    @abstractmethod
    def secrets(self) -> Iterable[Secret]:
        """Every secret, always in the same order."""

    def guesses(self) -> Iterable[Guess]:
        """Every guess, always in the same order. By default, the secrets."""
        return self.secrets()

    @abstractmethod
    def reply(self, guess: Guess, secret: Secret) -> Reply:
        """What the oracle says. It must depend on the guess and the secret alone."""

    def weight(self, secret: Secret) -> Number:
        """How much the secret counts in the average, if not 1."""
        return 1

    def target(self, secret: Secret) -> Hashable:
        """Without `confirm`, what must be known about the secret. By default, which one it is."""
        return secret  # type: ignore[no-any-return]

    def traits(self, guess: Guess) -> Iterable[Hashable] | None:
        """Defines the hard rule: later guesses must keep the traits a guess shares with the secret.

        The reply must reveal which those are.
        """
        return None

    def symmetries(self) -> Iterable[Mapper | tuple[Mapper, Mapper]]:
        """Functions f with reply(f(guess), f(secret)) == reply(guess, secret).

        Give a pair (on guesses, on secrets) if they differ. A few that generate the rest will do.
        """
        return ()

    def size(self) -> tuple[int, int] | None:
        """The numbers of secrets and of guesses, if they are known without listing them."""
        return None

    def table(self, guesses: Sequence[Guess], secrets: Sequence[Secret]) -> "NDArray[Any] | None":
        """A fast `reply`: whole numbers from 0, a row a secret and a column a guess.

        Each number must stand for one reply, the same in every call.
        """
        return None


class PositionGame(Game):
    """A game given by compact, hashable positions, and how each guess splits one.

    With `replies`, those are the only replies, each candidate fits at least one of them, and the
    game ends with one candidate. That gives the counting bound. With `partial`, `guesses` lists only
    some of the legal guesses, so a search that fails proves nothing.
    """

    replies: Collection[Reply] | None = None
    partial: bool = False

    @abstractmethod
    def start(self) -> Position:
        """The position before any guess."""

    @abstractmethod
    def guesses(self, position: Position) -> Iterable[Guess]:
        """The legal guesses, always in the same order."""

    @abstractmethod
    def parts(self, position: Position, guess: Guess) -> Mapping[Reply, Position]:
        """The position after each reply that the guess can get."""

    @abstractmethod
    def answer(self, position: Position) -> Any:
        """What has been found, or None until the game has ended."""

    @abstractmethod
    def count(self, position: Position) -> int:
        """The number of candidates. For the average, a position's is the sum of its parts'."""

    def weight(self, position: Position) -> Number:
        """How much the candidates count in the average, if not 1 each."""
        return self.count(position)

    def lower_bound(self, position: Position) -> Number:
        """What the position is sure to cost in the worst case, by an argument of your own.

        The search takes it on trust, so results and proofs name it as an assumption.
        """
        return 0


ORIGIN = "_fewest_origin"  # no user's game has one of this name


class Origin(msgspec.Struct):
    """Where a game came from: the arguments that made it, and the files that it was read from."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    files: list[PathLike] = msgspec.field(default_factory=list)  # a command must not overwrite them
    notes: list[str] = msgspec.field(default_factory=list)  # on how those files were understood
    has_weights: bool = False  # the user's data weigh some secrets more than others
    settled: dict[str, Any] | None = None  # the arguments, as files write them


def get_origin(game: object) -> Origin:
    origin: Origin = vars(game)[ORIGIN]
    return origin


def settle_arguments(game: object, owner: type, arguments: dict[str, Any]) -> None:
    """One spelling of what `owner` was given, so that the same game is always saved alike.

    A subclass with a constructor of its own is still known by its own arguments.
    """
    if type(game).__init__ is getattr(owner, "__init__"):  # noqa: B009
        get_origin(game).settled = arguments


def get_arguments(game: object) -> dict[str, Any]:
    """The keyword arguments that make the game again, defaults included."""
    constructor = type(game).__init__
    if constructor is object.__init__:
        return {}
    origin, signature = get_origin(game), inspect.signature(constructor)
    if origin.settled is not None:
        return origin.settled
    bound = signature.bind(game, *origin.args, **origin.kwargs)
    bound.apply_defaults()
    arguments: dict[str, Any] = {}
    for name, value in list(bound.arguments.items())[1:]:
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            arguments.update(value)
        else:
            arguments[name] = value
    return arguments


G = TypeVar("G", bound=Game)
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


def is_inherited(game: Game, method: Callable[..., object]) -> bool:
    """Whether the game leaves this method of its base class as it is."""
    return getattr(getattr(game, method.__name__), "__func__", None) is method
