"""Judges on a position game, where no secret can be held: a game is a line of replies."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, permutations, repeat
from random import Random

from fewest.core.game import Guess, Position, Reply
from fewest.core.problem import Problem
from fewest.play.oracles import Oracle, Parts, Pick, PositionOracle

MAX_REMEMBERED = 4096  # splits of a position by a guess
MAX_PREFERRED = 4  # replies, whose every order is tried
MAX_NEIGHBOURS = 2  # of an extreme line
SAMPLE = 500  # lines, when there are too many to play


class Lines:
    """Each oracle must be played out before the next is asked for."""

    def __init__(self, problem: Problem, chance: Random) -> None:
        self.problem, self.rules, self.chance = problem, problem.rules, chance
        self.count = self.rules.count(problem.position)
        self.parts = lru_cache(MAX_REMEMBERED)(self.rules.parts)
        self.turns: list[tuple[Guess, Parts, Reply]] = []  # of the latest game
        self.replies: dict[Reply, None] = {}  # the first few that were on offer
        self.exhausted = False  # every line has been played

    def play_all(self, max_lines: int | None) -> Iterator[Oracle]:
        """Every line, depth first. That covers every secret if the program always plays alike."""
        script: list[Reply] = []
        guesses: list[Guess] = []
        for _ in islice(repeat(None), max_lines):
            yield self._open(_prefer(()), script)
            before, guesses = guesses[: len(script)], [guess for guess, _, _ in self.turns]
            if guesses[: len(script)] != before:
                # Its lines form no one tree, so go through the secrets by their ranks.
                yield from (self._open(self._follow_rank(rank)) for rank in range(self.count))
                return
            script = self._next_script()
            if not script:
                self.exhausted = True
                return
        yield from self.play_extremes_and_sample(SAMPLE)

    def play_extremes_and_sample(self, sample: int) -> Iterator[Oracle]:
        last = self.count - 1
        for rank in dict.fromkeys([0, min(1, last), max(last - 1, 0), last]):
            yield self._open(self._follow_rank(rank))
        # Parts may come in any order, so also keep to one reply, such as "lower", while it fits.
        for order in list(permutations(self.replies)):
            yield self._open(_prefer(order))
            for script in self._neighbours():
                yield self._open(_prefer(order), script)
        for _ in range(sample):
            yield self._open(self._draw)

    def _open(self, pick: Pick, script: Sequence[Reply] = ()) -> Oracle:
        """The oracle gives the script's replies where they fit, and then leaves it to `pick`."""
        turns: list[tuple[Guess, Parts, Reply]] = []
        self.turns = turns

        def record(position: Position, guess: Guess, parts: Parts) -> Reply:
            scripted = len(turns) < len(script) and script[len(turns)] in parts
            reply = script[len(turns)] if scripted else pick(position, guess, parts)
            turns.append((guess, parts, reply))
            for offered in parts:
                if len(self.replies) < MAX_PREFERRED:
                    self.replies[offered] = None
            return reply

        return PositionOracle(self.problem, record, self.parts)

    def _next_script(self) -> list[Reply]:
        """The start of the line after the latest; empty if that was the last."""
        given = [reply for _, _, reply in self.turns]
        for turn in reversed(range(len(given))):
            replies = list(self.turns[turn][1])
            if given[turn] != replies[-1]:
                return [*given[:turn], replies[replies.index(given[turn]) + 1]]
        return []

    def _neighbours(self) -> list[list[Reply]]:
        """Scripts that leave the latest game at its last fork."""
        given = [reply for _, _, reply in self.turns]
        for turn in reversed(range(len(given))):
            others = [reply for reply in self.turns[turn][1] if reply != given[turn]]
            if others:
                return [[*given[:turn], reply] for reply in others[:MAX_NEIGHBOURS]]
        return []

    def _follow_rank(self, rank: int) -> Pick:
        """Numbers the candidates part after part, and holds the one with this number."""

        def pick(position: Position, guess: Guess, parts: Parts) -> Reply:
            nonlocal rank
            count, total = self.rules.count(position), sum(map(self.rules.count, parts.values()))
            if total != count:  # the parts overlap, so stretch the ranks over them
                rank = rank * (total - 1) // max(count - 1, 1)
            reply, rank = _locate(parts, rank, self.rules.count)
            return reply

        return pick

    def _draw(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        rank = self.chance.randrange(sum(map(self.rules.count, parts.values())))
        return _locate(parts, rank, self.rules.count)[0]


def _locate(parts: Parts, rank: int, count: Callable[[Position], int]) -> tuple[Reply, int]:
    """The reply whose part holds the candidate of this rank, and its rank there."""
    *earlier, last = parts
    for reply in earlier:
        if rank < count(parts[reply]):
            return reply, rank
        rank -= count(parts[reply])
    return last, rank


def _prefer(order: Sequence[Reply]) -> Pick:
    return lambda position, guess, parts: next(r for r in (*order, *parts) if r in parts)
