"""The dealer for a position game, where no secret can be held: a game is a line of replies."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from random import Random
from typing import NamedTuple

from fewest.model.game import Guess, Position, Reply
from fewest.model.problem import Problem
from fewest.model.rules import Parts
from fewest.play.dealer import PositionDealer
from fewest.play.oracles import Oracle, Pick, PositionOracle

MAX_PREFERRED = 4  # replies, whose every order is tried
MAX_NEIGHBOURS = 2  # of an extreme line


class _Turn(NamedTuple):
    guess: Guess
    offered: list[Reply]
    reply: Reply


class LineDealer(PositionDealer):
    def __init__(self, problem: Problem, chance: Random) -> None:
        super().__init__(problem, chance)
        self._turns: list[_Turn] = []  # of the latest game
        self._first_replies: dict[Reply, None] = {}  # the first few that were on offer

    def deal_all(self) -> Iterator[Oracle]:
        """Every line, depth first. That covers every secret if the player always plays alike."""
        script: list[Reply] = []
        while True:
            expected = self._list_guesses(len(script))
            yield self._open(_prefer(()), script)
            if self._list_guesses(len(script)) != expected:
                # Its lines form no one tree, so go through the secrets by their ranks.
                self.player_varies = True
                yield from (self._open(self._follow_rank(rank)) for rank in range(self.count))
                return
            script = self._make_next_script()
            if not script:
                self.has_dealt_every_line = True
                return

    def deal_extremes_and_sample(self, sample: int) -> Iterator[Oracle]:
        last = self.count - 1
        for rank in dict.fromkeys([0, min(1, last), max(last - 1, 0), last]):
            yield self._open(self._follow_rank(rank))
        # Parts may come in any order, so also keep to one reply, such as "lower", while it fits.
        for order in list(permutations(self._first_replies)):
            yield self._open(_prefer(order))
            for script in self._list_neighbours():
                yield self._open(_prefer(order), script)
        for _ in range(sample):
            yield self._open(self._draw_by_count)

    def _open(self, pick: Pick, script: Sequence[Reply] = ()) -> Oracle:
        """The oracle gives the script's replies where they fit, and then leaves it to `pick`."""
        turns: list[_Turn] = []
        self._turns = turns

        def pick_and_record(position: Position, guess: Guess, parts: Parts) -> Reply:
            is_scripted = len(turns) < len(script) and script[len(turns)] in parts
            reply = script[len(turns)] if is_scripted else pick(position, guess, parts)
            turns.append(_Turn(guess, list(parts), reply))
            for offered in parts:
                if len(self._first_replies) < MAX_PREFERRED:
                    self._first_replies[offered] = None
            return reply

        return PositionOracle(self.problem, pick_and_record, self.find_parts)

    def _list_guesses(self, count: int) -> list[Guess]:
        return [turn.guess for turn in self._turns[:count]]

    def _list_replies(self, count: int) -> list[Reply]:
        return [turn.reply for turn in self._turns[:count]]

    def _make_next_script(self) -> list[Reply]:
        """The start of the line after the latest; empty if that was the last."""
        for made, (_, offered, reply) in reversed(list(enumerate(self._turns))):
            if reply != offered[-1]:
                return [*self._list_replies(made), offered[offered.index(reply) + 1]]
        return []

    def _list_neighbours(self) -> list[list[Reply]]:
        """Scripts that leave the latest game at its last fork."""
        for made, (_, offered, reply) in reversed(list(enumerate(self._turns))):
            others = [other for other in offered if other != reply]
            if others:
                return [[*self._list_replies(made), other] for other in others[:MAX_NEIGHBOURS]]
        return []

    def _follow_rank(self, rank: int) -> Pick:
        """Numbers the candidates part after part, and holds the one with this number."""

        def pick(position: Position, guess: Guess, parts: Parts) -> Reply:
            nonlocal rank
            count, total = self.rules.count(position), sum(map(self.rules.count, parts.values()))
            if total != count:  # the parts overlap, so stretch the ranks over them
                rank = rank * (total - 1) // max(count - 1, 1)
            reply, rank = self._locate(parts, rank)
            return reply

        return pick

    def _draw_by_count(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        rank = self.chance.randrange(sum(map(self.rules.count, parts.values())))
        reply, _ = self._locate(parts, rank)
        return reply

    def _locate(self, parts: Parts, rank: int) -> tuple[Reply, int]:
        """The reply whose part holds the candidate of this rank, and its rank there."""
        *earlier, last = parts
        for reply in earlier:
            count = self.rules.count(parts[reply])
            if rank < count:
                return reply, rank
            rank -= count
        return last, rank


def _prefer(order: Sequence[Reply]) -> Pick:
    return lambda position, guess, parts: next(each for each in (*order, *parts) if each in parts)
