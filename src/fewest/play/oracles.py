"""The other side of the table. An oracle holds one game."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from fewest.core.game import Game, Guess, Position, Reply, Secret, TableGame
from fewest.core.problem import Problem
from fewest.core.rules import Rules, make_label, parse_label
from fewest.core.table_rules import TableRules
from fewest.util.errors import InputError, quote
from fewest.util.numbers import Exact, pluralize

Parts: TypeAlias = Mapping[Reply, Position]
Pick: TypeAlias = Callable[[Position, Guess, Parts], Reply]


class Oracle(ABC):
    game: Game
    won: bool = False  # the secret has been guessed
    has_average: bool = True  # every guess so far has divided the weight among its parts

    @abstractmethod
    def read(self, given: object) -> Guess:
        """The legal guess that `given` stands for, or an InputError."""

    @abstractmethod
    def reply(self, guess: Guess) -> Reply: ...

    @abstractmethod
    def fault_in(self, answer: object) -> str | None:
        """Why it is wrong to stop here with this answer, if it is."""

    @abstractmethod
    def secret(self) -> str | None:
        """The label of a secret that fits every reply, if the game can name one."""

    def share(self) -> tuple[int, Exact]:
        """The count and the weight of the secrets that would have had this same game."""
        return 1, 1


class SecretOracle(Oracle):
    """Holds one secret that must be guessed. It lists nothing, so the game may be of any size."""

    game: TableGame

    def __init__(self, game: TableGame, secret: Secret) -> None:
        self.game, self._secret = game, secret

    def read(self, given: object) -> Guess:
        if self.game._is_guess(given):
            return given
        return parse_label(self.game.parse_guess, make_label(given, self.game.label), "guess")

    def reply(self, guess: Guess) -> Reply:
        self.won = guess == self._secret
        return self.game.reply(guess, self._secret)

    def fault_in(self, answer: object) -> str:
        return "it stopped without guessing the secret"

    def secret(self) -> str:
        return self.game.label(self._secret)


class PositionOracle(Oracle):
    """Holds a position, and lets `pick` choose among the replies that fit it."""

    def __init__(
        self, problem: Problem, pick: Pick, parts: Callable[..., Parts] | None = None
    ) -> None:
        self.rules, self.game, self.position = problem.rules, problem.game, problem.position
        self.answered: str | None = None
        self.pick, self.parts = pick, parts or self.rules.parts
        self.won = self.rules.wins(self.position)

    def read(self, given: object) -> Guess:
        return self.rules.read_guess(self.position, given)

    def reply(self, guess: Guess) -> Reply:
        parts = self.parts(self.position, guess)
        reply = self.pick(self.position, guess, parts)
        self.has_average &= self.rules.divides_weight(self.position, parts.values())
        self.position = parts[reply]
        self.won = self.rules.wins(self.position)
        return reply

    def fault_in(self, answer: object) -> str | None:
        if getattr(self.game, "confirm", False):
            return "it stopped without guessing the secret"
        if answer is None:
            return "it stopped without an answer"
        self.answered = label = make_label(answer, self.game.label)
        if (right := self.rules.answer(self.position)) is None:
            left = pluralize(self.rules.count(self.position), "candidate")
            return f"it answered {quote(label)} with {left} left"
        return (
            None
            if self.game._fits(label, right)
            else f"it answered {quote(label)}, not {quote(right)}"
        )

    def secret(self) -> str | None:
        """One that refutes the player's answer, if it has given a lucky one."""
        labels = map(self.game.label, self.rules.candidates(self.position)[:2])
        return next((s for s in labels if s != self.answered), self.rules.answer(self.position))

    def share(self) -> tuple[int, Exact]:
        return self.rules.count(self.position), self.rules.weight(self.position)


class HoldingOracle(PositionOracle):
    """Holds one secret of a table game, and the position too, which the rules may depend on."""

    def __init__(self, problem: Problem, index: int, parts: Callable[..., Parts]) -> None:
        rules = problem.rules
        assert isinstance(rules, TableRules)
        self._secret, self._weight = rules.secrets[index], rules.weights[index]
        super().__init__(problem, lambda _, guess, __: rules.game.reply(guess, self._secret), parts)

    def secret(self) -> str:
        return self.game.label(self._secret)

    def share(self) -> tuple[int, Exact]:
        return 1, self._weight


class NumberOracle(PositionOracle):
    """Holds one secret of a game whose positions are intervals."""

    def __init__(self, problem: Problem, secret: int) -> None:
        super().__init__(problem, self._truth)
        self._secret, self.replies = secret, 0

    def _truth(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        self.replies += 1
        return next(reply for reply, (low, high, _) in parts.items() if low <= self._secret <= high)

    def secret(self) -> str:
        return str(self._secret)

    def share(self) -> tuple[int, Exact]:
        return 1, 1


def by_weight(rules: Rules, chance: random.Random) -> Pick:
    """As if it held a secret drawn at random."""

    def pick(position: Position, guess: Guess, parts: Parts) -> Reply:
        weights = [float(rules.weight(part)) for part in parts.values()]
        return chance.choices(list(parts), weights if any(weights) else None)[0]

    return pick


def every_line(problem: Problem) -> Iterator[Oracle]:
    """An oracle for each way that the replies can go, if each is played out before the next.

    That covers every secret, provided that the player always plays alike.
    """
    line: list[list[Any]] = []  # for each turn: the guess, and the replies not yet finished with
    turn = 0
    parts_of = lru_cache(maxsize=256)(problem.rules.parts)

    def pick(position: Position, guess: Guess, parts: Parts) -> Reply:
        nonlocal turn
        if turn == len(line):
            line.append([guess, list(parts)])
        if line[turn][0] != guess:
            raise InputError(
                "the strategy does not always play alike: try it on a sample of secrets"
            )
        turn += 1
        return line[turn - 1][1][0]

    while True:
        turn = 0
        yield PositionOracle(problem, pick, parts_of)
        del line[turn:]
        while line and len(line[-1][1]) == 1:
            line.pop()
        if not line:
            return
        line[-1][1].pop(0)
