"""What the author of a game writes."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

if TYPE_CHECKING:
    from decimal import Decimal
    from fractions import Fraction
    from random import Random

    from numpy.typing import NDArray

    from fewest.core.player import Player
    from fewest.core.problem import Problem
    from fewest.core.solver import Solver
    from fewest.files.reading import PathLike

    Number: TypeAlias = int | float | Fraction | Decimal

# Any hashable values will do; each game knows its own.
Secret: TypeAlias = Any
Guess: TypeAlias = Any
Reply: TypeAlias = Any
Position: TypeAlias = Any
Mapper: TypeAlias = Callable[[Any], Any]


class Game(ABC):
    """What every game has, however its rules are written. Making one should cost nothing."""

    _given: tuple[tuple[Any, ...], dict[str, Any]]
    _sources: Sequence[PathLike] = ()  # the files that it was read from
    _file_parameters: tuple[str, ...] = ()  # name files; saved games hold their contents instead
    _notes: Sequence[str] = ()  # on how those files were understood
    _if_unsure = ""  # advice for a player who cannot tell the reply
    _look: str = "text"  # how a page draws its guesses: one of the looks in formats/page/page.js
    _construction_names: tuple[str, ...] = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        game = super().__new__(cls)
        object.__setattr__(game, "_given", (args, kwargs))
        return game

    def _parameters(self) -> dict[str, Any]:
        """The keyword arguments that make this game again."""
        if type(self).__init__ is object.__init__:
            return {}
        args, kwargs = self._given
        signature = inspect.signature(type(self).__init__)
        bound = signature.bind(self, *args, **kwargs)
        bound.apply_defaults()
        parameters: dict[str, Any] = {}
        for name, value in list(bound.arguments.items())[1:]:
            gathers = signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
            parameters.update(value if gathers else {name: value})
        return parameters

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

    def _reply_on_the_wire(self, reply: Reply) -> str:
        """As a program reads it."""
        return self.reply_label(reply)

    def _findings(self) -> list[str]:
        """Lines to add to a solution."""
        return []

    def _fits(self, answer: str, ending: str) -> bool:
        """Whether a player's answer is right for a game that ended so."""
        return answer == ending

    def _remarks_on(self, moves: Sequence[tuple[Guess, Reply]]) -> list[str]:
        """What else a player should hear when no secret fits these moves."""
        return []

    def _construction(self, name: str) -> Player:
        """One of the game's own strategies, by a name in `_construction_names`."""
        raise NotImplementedError

    def _solver(self, problem: Problem) -> Solver | None:
        """A faster exact method than the general ones. It may raise OutOfReachError."""
        return None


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

    def table(self, guesses: Sequence[Guess], secrets: Sequence[Secret]) -> NDArray[Any] | None:
        """A fast `reply`: whole numbers from 0, a row a secret and a column a guess.

        Each number must stand for one reply, the same in every call.
        """
        return None

    def _plays_unlisted(self) -> bool:
        """Whether the next methods work, so that a game too large to list can be played."""
        return False

    def _is_guess(self, guess: Guess) -> bool:
        raise NotImplementedError

    def _random_secret(self, chance: Random) -> Secret:
        raise NotImplementedError

    def _has_fitting_secret(self, moves: Sequence[tuple[Guess, Reply]]) -> bool | None:
        """None if that is too hard to tell."""
        return None


class PositionGame(Game):
    """A game given by compact, hashable positions, and how each guess splits one."""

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

    def _candidates(self, position: Position) -> Sequence[Secret]:
        """If the game can list them."""
        return ()

    def _known_replies(self, guess: Guess) -> Iterable[Reply]:
        """Those that the guess can get at other positions, if the game can list them."""
        return ()

    @property
    def _has_intervals(self) -> bool:
        """Whether a position is (low, high, state), all whole numbers, where the candidates are
        low..high and the state, from 0 to the highest of all, alone decides the guesses, what each
        secret replies, and the next state. Guesses cost 1, and one candidate ends the game."""
        return False

    def _check_reply(self, position: Position, reply: Reply) -> None:
        """Raises InputError for a reply that makes no sense here, whatever the secret."""


def is_built_in(game: Game) -> bool:
    """Whether the game is one of ours, and so tested. A user's subclass of one is not."""
    return type(game).__module__.startswith("fewest.")
