"""The secrets that a program is judged on, as one oracle for each game."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, permutations, product
from random import Random

from fewest.contest.lines import Lines
from fewest.core.game import PositionGame, Secret, TableGame
from fewest.games.codes import CodeGame
from fewest.play.oracles import HoldingOracle, NumberOracle, Oracle, SecretOracle
from fewest.play.players import Terms
from fewest.play.score import count_secrets, is_unlisted, oracles

MAX_REMEMBERED = 4096  # splits of a position by a guess
ENDS = 2  # secrets at each end: the extreme, and its neighbour


class Lineup:
    def __init__(self, terms: Terms, chance: Random) -> None:
        self.terms, self.chance, self.count = terms, chance, count_secrets(terms)
        game = terms.game
        holds_no_secret = isinstance(game, PositionGame) and not game._has_intervals
        self.lines = Lines(terms.problem, chance) if holds_no_secret else None

    def play_all(self, max_lines: int | None) -> Iterator[Oracle]:
        if self.lines:
            return self.lines.play_all(max_lines)
        return oracles(self.terms, None, self.chance)

    def play_random(self, sample: int) -> Iterator[Oracle]:
        """Secrets are drawn by their weights, and may repeat."""
        return oracles(self.terms, sample, self.chance)

    def play_extremes_and_sample(self, sample: int) -> Iterator[Oracle]:
        """Weights play no part: a program must be right on a rare secret too."""
        if self.lines:
            return self.lines.play_extremes_and_sample(sample)
        if self.count <= sample + 2 * ENDS:
            return self.play_all(None)
        game = self.terms.game
        if isinstance(game, TableGame) and is_unlisted(self.terms):
            return self._play_unlisted(game, sample)
        problem = self.terms.problem
        places = range(self.count)
        chosen = [*places[:ENDS], *places[-ENDS:], *self.chance.sample(places[ENDS:-ENDS], sample)]
        if isinstance(game, PositionGame):
            numbers = problem.rules.candidates(problem.position)
            return (NumberOracle(problem, numbers[place]) for place in chosen)
        parts = lru_cache(MAX_REMEMBERED)(problem.rules.parts)
        return (HoldingOracle(problem, place, parts) for place in chosen)

    def _play_unlisted(self, game: TableGame, sample: int) -> Iterator[Oracle]:
        extremes = list_extremes(game)
        yield from (SecretOracle(game, secret) for secret in extremes)
        played = set(extremes)
        while len(played) < len(extremes) + sample:
            secret = game._random_secret(self.chance)
            if secret not in played:
                played.add(secret)
                yield SecretOracle(game, secret)


def list_extremes(game: TableGame) -> Sequence[Secret]:
    """The first and last secrets of a game that is too large to list, and their neighbours."""
    first = list(islice(game.secrets(), ENDS))
    if not isinstance(game, CodeGame):
        return first
    # Codes are in lexicographic order, so the last are the first with the symbols reversed.
    symbols, length = range(game._notation.symbols)[::-1], len(first[0])
    repeats = len(set(first[0])) < length
    backwards = product(symbols, repeat=length) if repeats else permutations(symbols, length)
    return [*first, *islice(backwards, ENDS)]
