"""A game under a rule, seen as positions: the one interface that every verb speaks to."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

from fewest.model.extras import get_extras
from fewest.model.game import Game, Guess, Position, Reply, Secret, is_inherited
from fewest.model.overlaps import Overlaps
from fewest.util.arguments import require_amount
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, format_exact
from fewest.util.wording import quote

RuleName: TypeAlias = Literal["any", "consistent", "hard"]
RULE_NAMES = ("any", "consistent", "hard")
Parts: TypeAlias = Mapping[Reply, Position]


class Rules(ABC):
    """A guess splits a position into parts, one for each reply. Positions are hashable."""

    game: Game
    rule: RuleName
    must_guess_secret = False  # otherwise the game ends as soon as the secret is known
    parts_are_disjoint = False  # whether each candidate is sure to go to just one part
    weight_unit: Exact | None = None  # to which the weights were rounded, if they were
    overlaps: Overlaps | None = None  # like the next, a structure that a position game may have
    has_intervals = False
    alike: tuple[tuple[str, ...], ...] = ()  # the labels of secrets that no guess separates
    is_partial = False  # `guesses` leaves out some legal ones
    branches: int | None = None  # the replies that the game declares, while counting rests on them
    has_dead_ends = True  # whether play may come to a position from which the game cannot end

    @abstractmethod
    def start(self) -> Position: ...

    @abstractmethod
    def guesses(self, position: Position) -> Iterable[Guess]:
        """The legal guesses, in the game's order."""

    @abstractmethod
    def parts(self, position: Position, guess: Guess) -> Parts:
        """Where each possible reply leads. A winning reply leads to a position that has ended."""

    @abstractmethod
    def has_ended(self, position: Position) -> bool: ...

    @abstractmethod
    def answer(self, position: Position) -> str | None:
        """The label of what was found, or None until the game has ended."""

    @abstractmethod
    def count(self, position: Position) -> int:
        """The number of candidates."""

    @abstractmethod
    def weight(self, position: Position) -> Exact:
        """How much the candidates count in the average."""

    @abstractmethod
    def candidates(self, position: Position) -> Sequence[Secret]:
        """Empty if the game cannot list them."""

    @abstractmethod
    def explain_illegal(self, position: Position, guess: Guess) -> str | None:
        """Why the guess may not be made here, or None if it may."""

    @abstractmethod
    def find_guess(self, position: Position, label: str) -> Guess:
        """The known guess with exactly this label, or NotImplemented."""

    @abstractmethod
    def list_known_guesses(self, position: Position) -> Iterable[Guess]:
        """The guesses that a label may stand for, whether or not they are legal here."""

    @abstractmethod
    def list_known_replies(self, position: Position, guess: Guess) -> Iterable[Reply]:
        """The replies that make sense for the guess, whether or not they fit the position."""

    def read_reply(self, position: Position, guess: Guess, given: object) -> Reply:
        """NotImplemented, unless how a reply is written depends on the position."""
        return NotImplemented

    def cost(self, guess: Guess) -> Exact:
        return 1 if self.unit_costs else get_cost(self.game, guess)

    @cached_property
    def unit_costs(self) -> bool:
        return has_unit_costs(self.game)

    def is_dead_end(self, position: Position) -> bool:
        """Whether the game has not ended, and yet there is no legal guess."""
        if not self.has_dead_ends:
            return False
        return not self.has_ended(position) and not any(True for _ in self.guesses(position))

    def is_right_answer(self, answer: str, ending: str) -> bool:
        """Whether a player's answer is right for a game that ended so."""
        return get_extras(self.game).is_right_answer(answer, ending)

    def is_won(self, position: Position) -> bool:
        """Whether the position came from guessing the secret."""
        return False

    def divides_weight(self, position: Position, parts: Iterable[Position]) -> bool:
        """Whether each secret goes to one part. If not, as when it can move, there is no average."""
        return True

    def expect_totals(self, position: Position) -> None:  # noqa: B027
        """Weights are about to be added up from here, so they may need rounding."""

    def list_roundings(self) -> list[str]:
        """As assumptions."""
        unit = self.weight_unit
        return [f"the weights are rounded to multiples of {format_exact(unit)}"] if unit else []

    def can_search_from(self, root: Position, position: Position) -> bool:
        """Whether a solver that was made for `root` can value `position`."""
        return True


def get_cost(game: Game, guess: Guess) -> Exact:
    return require_amount(game.cost(guess), lambda: f"the cost of {quote(game.label(guess))}")


def has_unit_costs(game: Game) -> bool:
    """Whether the game leaves costs alone."""
    return is_inherited(game, Game.cost)


def overlap_error(rules: Rules, position: Position, guess: Guess) -> InputError:
    return InputError(
        f"for the average or losses, the parts of {quote(position)} must add up to its count "
        f"or weight, and after {quote(rules.game.label(guess))} they do not"
    )
