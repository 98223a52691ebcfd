"""The side that replies. An oracle holds one game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from typing import TypeAlias

from fewest.model.extras import PlaysUnlisted, get_notation
from fewest.model.game import Game, Guess, Position, Reply, Secret
from fewest.model.notation import make_label, parse_guess, read_guess
from fewest.model.problem import Problem
from fewest.model.rules import Parts, Rules
from fewest.model.table_rules import TableRules
from fewest.util.numbers import Exact
from fewest.util.wording import pluralize, quote

Pick: TypeAlias = Callable[[Position, Guess, Parts], Reply]
FindParts: TypeAlias = Callable[[Position, Guess], Parts]
MAX_CACHED_PARTS = 256  # splits of a position by a guess


class Oracle(ABC):
    game: Game
    must_guess_secret: bool
    won = False  # the secret has been guessed
    has_average = True  # every guess so far has divided the weight among its parts
    had_overlaps = False  # some guess's parts did not add up to their position's count
    has_estimated = False  # it meant to give the worst reply, and had no time to be sure

    @property
    @abstractmethod
    def answer(self) -> str | None:
        """What the player has found, or None while the game goes on."""

    @abstractmethod
    def read_guess(self, given: object) -> Guess:
        """The legal guess that `given` stands for, or an InputError."""

    @abstractmethod
    def reply(self, guess: Guess) -> Reply: ...

    @abstractmethod
    def name_secret(self) -> str | None:
        """The label of a secret that fits every reply, if the game can name one."""

    @abstractmethod
    def list_covered(self) -> Sequence[Secret]:
        """Secrets that would have had this same game. Empty if the game cannot name them."""

    def find_fault(self, answer: object) -> str | None:
        """Why it is wrong to stop here with this answer, if it is."""
        return "it stopped without guessing the secret"

    def measure_share(self) -> tuple[int, Exact]:
        """The count and the weight of the secrets that this game stands for in a score."""
        return 1, 1


class UnlistedOracle(Oracle):
    """Holds one secret that must be guessed. It lists nothing, so the game may be of any size."""

    game: PlaysUnlisted
    must_guess_secret = True

    def __init__(self, game: PlaysUnlisted, secret: Secret) -> None:
        self.game, self._secret = game, secret

    @property
    def answer(self) -> str | None:
        return self.name_secret() if self.won else None

    def read_guess(self, given: object) -> Guess:
        return given if self.game.is_guess(given) else parse_guess(self.game, given)

    def reply(self, guess: Guess) -> Reply:
        self.won = guess == self._secret
        return self.game.reply(guess, self._secret)

    def name_secret(self) -> str:
        return self.game.label(self._secret)

    def list_covered(self) -> list[Secret]:
        return [self._secret]


class PositionOracle(Oracle):
    """Holds a position, and lets `pick` choose among the replies that fit it."""

    def __init__(self, problem: Problem, pick: Pick, find_parts: FindParts | None = None) -> None:
        self.rules, self.game, self.position = problem.rules, problem.game, problem.position
        self.must_guess_secret = self.rules.must_guess_secret
        self.won = self.rules.is_won(self.position)
        self._pick, self._find_parts = pick, find_parts or self.rules.parts
        self._given_answer: str | None = None

    @property
    def answer(self) -> str | None:
        return self.rules.answer(self.position)

    def read_guess(self, given: object) -> Guess:
        return read_guess(self.rules, self.position, given)

    def reply(self, guess: Guess) -> Reply:
        rules, position = self.rules, self.position
        parts = self._find_parts(position, guess)
        reply = self._pick(position, guess, parts)
        if not rules.parts_are_disjoint:
            self.has_average &= rules.divides_weight(position, parts.values())
            self.had_overlaps |= sum(map(rules.count, parts.values())) != rules.count(position)
        self.position = parts[reply]
        self.won = rules.is_won(self.position)
        return reply

    def name_secret(self) -> str | None:
        """One that refutes the player's answer, if it has given a lucky one."""
        labels = map(self.game.label, self.rules.candidates(self.position)[:2])
        return next((label for label in labels if label != self._given_answer), self.answer)

    def list_covered(self) -> Sequence[Secret]:
        return self.rules.candidates(self.position)

    def find_fault(self, answer: object) -> str | None:
        if self.must_guess_secret:
            return super().find_fault(answer)
        if answer is None:
            return "it stopped without an answer"
        self._given_answer = given = make_label(answer, self.game.label)
        if self.answer is None:
            left = pluralize(self.rules.count(self.position), "candidate")
            return f"it answered {quote(given)} with {left} left"
        if get_notation(self.game).is_right_answer(given, self.answer):
            return None
        return f"it answered {quote(given)}, not {quote(self.answer)}"

    def measure_share(self) -> tuple[int, Exact]:
        return self.rules.count(self.position), self.rules.weight(self.position)


class TableOracle(PositionOracle):
    """Holds one secret of a table game, and the position too, which the rule may depend on."""

    rules: TableRules

    def __init__(self, problem: Problem, index: int, find_parts: FindParts) -> None:
        super().__init__(problem, self._pick_true_reply, find_parts)
        self._secret, self._weight = self.rules.secrets[index], self.rules.weights[index]

    def name_secret(self) -> str:
        return self.game.label(self._secret)

    def measure_share(self) -> tuple[int, Exact]:
        return 1, self._weight

    def _pick_true_reply(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        return self.rules.game.reply(guess, self._secret)


class IntervalOracle(PositionOracle):
    """Holds one secret of a game whose positions are intervals."""

    def __init__(self, problem: Problem, secret: int) -> None:
        super().__init__(problem, self._pick_true_reply)
        self._secret = secret

    def name_secret(self) -> str:
        return str(self._secret)

    def measure_share(self) -> tuple[int, Exact]:
        return 1, 1

    def _pick_true_reply(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        return next(reply for reply, (low, high, _) in parts.items() if low <= self._secret <= high)


def draw_reply(rules: Rules, chance: Random, parts: Parts) -> Reply:
    """As if the oracle held a secret that was drawn by its weight."""
    weights = [float(rules.weight(part)) for part in parts.values()]
    [reply] = chance.choices(list(parts), weights if any(weights) else None)
    return reply


def make_weighted_pick(rules: Rules, chance: Random) -> Pick:
    return lambda position, guess, parts: draw_reply(rules, chance, parts)


def cache_parts(rules: Rules, size: int = MAX_CACHED_PARTS) -> FindParts:
    """For when the same guesses come again and again."""
    return lru_cache(size)(rules.parts)
