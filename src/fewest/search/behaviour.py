"""Tells whether a user's position game still behaves as it did when a checkpoint was saved.

Its positions cannot all be listed, so its moves are sampled, always in the same order.
"""

import hashlib
import inspect
import random
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import CodeType

from msgspec.structs import replace

from fewest.files.checkpoint import Behaviour
from fewest.model.evident_bounds import find_evident_bound
from fewest.model.game import Game, Guess, Position, PositionGame
from fewest.model.problem import Problem
from fewest.model.state import State
from fewest.util.deadline import check_deadline

MAX_MOVES = 1_000_000
GUESSES_PER_VISIT = 16


class BehaviourSample:
    """`behaviour` sums up the moves tried so far."""

    def __init__(self, problem: Problem) -> None:
        self.behaviour = Behaviour(moves=0, digest="", code=_checksum_code(problem.game))
        self.seconds = 0.0
        self._problem = problem
        self._numbers: dict[Position, int] = {}
        self._frontier: list[tuple[Position, Iterator[Guess] | None]] = []
        self._moves = self._describe_moves()

    def extend(self, moves: int = MAX_MOVES, seconds: float = float("inf")) -> None:
        """Goes on until it has tried that many moves, or has taken that long, in all."""
        started = time.monotonic() - self.seconds
        for move in islice(self._moves, max(moves - self.behaviour.moves, 0)):
            so_far = self.behaviour
            digest = hashlib.blake2b(ascii((so_far.digest, move)).encode(), digest_size=16)
            self.behaviour = Behaviour(so_far.moves + 1, digest.hexdigest(), so_far.code)
            self.seconds = time.monotonic() - started
            if self.seconds >= seconds:
                return
            if so_far.moves % 64 == 0:
                check_deadline("trying the game's moves, for the checkpoint")

    def _describe_moves(self) -> Iterator[object]:
        """Half the visits go deeper, and half go anywhere."""
        rules, chance, frontier = self._problem.rules, random.Random(0), self._frontier
        yield self._describe_position(self._problem.position)
        while frontier:
            if chance.random() < 0.5:
                chosen = int(chance.random() * len(frontier))
                frontier[chosen], frontier[-1] = frontier[-1], frontier[chosen]
            position, rest = frontier.pop()
            try:
                rest = rest or iter(rules.guesses(position))
                guesses = list(islice(rest, GUESSES_PER_VISIT))
                if len(guesses) == GUESSES_PER_VISIT:
                    frontier.append((position, rest))
                yield from [self._describe_move(position, guess) for guess in guesses]
            except Exception as error:  # the search may never come here, so it is no fault yet
                yield type(error).__name__
        self.behaviour = replace(self.behaviour, complete=True)

    def _describe_move(self, position: Position, guess: Guess) -> object:
        rules = self._problem.rules
        by_reply = rules.parts(position, guess)
        replies = sorted(by_reply, key=_spell)
        parts = [self._describe_position(by_reply[reply]) for reply in replies]
        return self._numbers[position], str(rules.cost(guess)), parts

    def _describe_position(self, position: Position) -> object:
        if position in self._numbers:
            return self._numbers[position]
        self._numbers[position] = len(self._numbers)
        problem, rules = self._problem, self._problem.rules
        ended = rules.has_ended(position)
        if not ended:
            self._frontier.append((position, None))
        weight = rules.weight(position) if problem.objective.is_weighted else None
        bound = find_evident_bound(problem, State(position))
        return _spell(position), ended, rules.count(position), str(weight), str(bound)


def _spell(value: object) -> str:
    """Alike in every process, which the repr of a set or of an object is not."""
    if isinstance(value, tuple):
        return f"({','.join(map(_spell, value))})"
    if isinstance(value, frozenset):
        return f"{{{','.join(sorted(map(_spell, value)))}}}"
    if isinstance(value, CodeType):
        return _spell((value.co_code, value.co_consts, value.co_names))
    return repr(value) if isinstance(value, int | str | float | bytes | None) else "?"


def _checksum_code(game: Game) -> int:
    """Of the game's methods, which a notebook can redefine, and of the files that hold them."""
    checksum = 0
    for kind in type(game).__mro__:
        if kind in PositionGame.__mro__:
            continue
        codes = tuple(getattr(member, "__code__", None) for member in vars(kind).values())
        checksum = zlib.crc32(ascii(_spell(tuple(filter(None, codes)))).encode(), checksum)
        with suppress(OSError, TypeError):
            checksum = zlib.crc32(Path(inspect.getfile(kind)).read_bytes(), checksum)
    return checksum
