"""Counts the secrets that a verdict covers. It never counts more than it is sure of."""

from collections.abc import Sequence

from fewest.model.game import Guess, Reply, Secret
from fewest.play.oracles import Dealer, Oracle
from fewest.util.wording import format_count, pluralize

MAX_TURNS_COMPARED = 1_000_000


class Coverage:
    """A game covers each secret that would have had the same replies."""

    def __init__(self, dealer: Dealer) -> None:
        self.games = 0
        self.player_varies = False  # the program met the same replies with different guesses
        self._dealer = dealer
        self._had_overlaps = False  # some guess's parts did not add up to their position
        self._named: set[Secret] = set()
        # Where a game cannot name its secrets, they are counted by line of replies and by answer.
        self._by_line: dict[tuple[Reply, ...], int] = {}
        self._by_answer: dict[str | None, int] = {}
        self._failed_secrets = 0  # 1 if a game failed on a secret that no other game covered
        # The program's tree: a turn's guess, and the turn that follows a turn and a reply.
        self._guesses: dict[int, Guess] = {}
        self._turns: dict[tuple[int, Reply], int] = {}

    def add_pass(self, oracle: Oracle, moves: Sequence[tuple[Guess, Reply]]) -> None:
        self._add_game(moves)
        self._had_overlaps |= oracle.had_overlaps
        covered = oracle.list_covered()
        if covered:
            self._named.update(covered)
            return
        count, _ = oracle.measure_share()
        self._by_line[tuple(reply for _, reply in moves)] = count
        self._by_answer[oracle.answer] = max(count, self._by_answer.get(oracle.answer, 0))

    def add_failure(self, oracle: Oracle, moves: Sequence[tuple[Guess, Reply]]) -> None:
        self._add_game(moves)
        if oracle.name_secret() not in set(map(oracle.game.label, self._named)):
            self._failed_secrets = 1

    @property
    def is_complete(self) -> bool:
        if self._has_played_every_line:
            return True
        return self._count_covered() == self._dealer.count and not self._had_overlaps

    def describe(self) -> str:
        covered, total = self._count_covered(), self._dealer.count
        share = f"{format_count(covered)} of {pluralize(total, 'secret')}"
        if not self.is_complete:
            if covered == total:
                share += ", but not every reply that they can give"
            elif self._had_overlaps or (self.player_varies and self._by_line):
                share = f"at least {share}"
        return f"This verdict covers {share}."

    @property
    def _has_played_every_line(self) -> bool:
        return self._dealer.has_dealt_every_line and not self.player_varies

    def _count_covered(self) -> int:
        if self._has_played_every_line:
            return self._dealer.count
        lines_are_disjoint = not self.player_varies and not self._had_overlaps
        counts = self._by_line.values() if lines_are_disjoint else self._by_answer.values()
        return min(len(self._named) + sum(counts) + self._failed_secrets, self._dealer.count)

    def _add_game(self, moves: Sequence[tuple[Guess, Reply]]) -> None:
        self.games += 1
        turn = 0
        for guess, reply in moves:
            if self.player_varies or len(self._turns) == MAX_TURNS_COMPARED:
                return
            self.player_varies = self._guesses.setdefault(turn, guess) != guess
            turn = self._turns.setdefault((turn, reply), len(self._turns) + 1)
