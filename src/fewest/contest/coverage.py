"""Counts the secrets that a verdict covers. It never counts more than it is sure of."""

from collections.abc import Hashable, Sequence

from fewest.core.game import Guess, Reply, TableGame
from fewest.play.oracles import Oracle, PositionOracle
from fewest.play.players import Terms
from fewest.play.score import count_secrets, is_unlisted
from fewest.util.numbers import format_count, pluralize

MAX_TURNS_COMPARED = 1_000_000


class Coverage:
    """A game covers each secret that would have had the same replies."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.total = terms, count_secrets(terms)
        self.games = 0
        self.exhausted = False  # every line of replies was played
        self.varies = False  # the program met the same replies with different guesses
        self.overlaps = False  # some guess's parts did not add up to their position
        self.named: set[Hashable] = set()
        # Where a game cannot name its secrets, they are counted by line of replies and by answer.
        self.by_line: dict[tuple[Reply, ...], int] = {}
        self.by_answer: dict[str | None, int] = {}
        # The program's tree: a turn's guess, and the turn that follows a turn and a reply.
        self.guesses: dict[int, Guess] = {}
        self.turns: dict[tuple[int, Reply], int] = {}
        self.failures = 0  # 1 if a game failed on a secret that no other game covered

    def add_pass(self, oracle: Oracle, moves: Sequence[tuple[Guess, Reply]]) -> None:
        self.games += 1
        self._compare(moves)
        if not isinstance(oracle, PositionOracle):
            self.named.add(oracle.secret())
            return
        rules, position = oracle.rules, oracle.position
        self._check_parts(oracle, moves)
        candidates = rules.candidates(position)
        if is_unlisted(self.terms):  # the other oracles of such a game give only labels
            self.named.update(map(rules.game.label, candidates))
        elif candidates:
            self.named.update(candidates)
        else:
            count, answer = rules.count(position), rules.answer(position)
            self.by_line[tuple(reply for _, reply in moves)] = count
            self.by_answer[answer] = max(count, self.by_answer.get(answer, 0))

    def add_failure(self, oracle: Oracle, moves: Sequence[tuple[Guess, Reply]]) -> None:
        self.games += 1
        self._compare(moves)
        game = self.terms.game
        passed = self.named if is_unlisted(self.terms) else map(game.label, self.named)
        self.failures = int(oracle.secret() not in passed)

    @property
    def covered(self) -> int:
        if self.exhausted:
            return self.total
        lines_are_disjoint = not self.varies and not self.overlaps
        counts = self.by_line.values() if lines_are_disjoint else self.by_answer.values()
        return min(len(self.named) + sum(counts) + self.failures, self.total)

    @property
    def complete(self) -> bool:
        return self.exhausted or (self.covered == self.total and not self.overlaps)

    def describe(self) -> str:
        secrets = pluralize(self.total, "secret")
        unsure = not self.complete and (self.overlaps or (self.varies and self.by_line))
        share = f"{'at least ' if unsure else ''}{format_count(self.covered)} of {secrets}"
        if self.covered == self.total and not self.complete:
            share = (
                f"{format_count(self.covered)} of {secrets}, but not every reply that they can give"
            )
        return f"This verdict covers {share}."

    def _compare(self, moves: Sequence[tuple[Guess, Reply]]) -> None:
        turn = 0
        for guess, reply in moves:
            if self.varies or len(self.turns) == MAX_TURNS_COMPARED:
                return
            self.varies = self.guesses.setdefault(turn, guess) != guess
            turn = self.turns.setdefault((turn, reply), len(self.turns) + 1)

    def _check_parts(self, oracle: PositionOracle, moves: Sequence[tuple[Guess, Reply]]) -> None:
        if self.overlaps or isinstance(oracle.game, TableGame):
            return
        count, position = oracle.rules.count, self.terms.problem.position
        for guess, reply in moves:
            parts = oracle.parts(position, guess)
            self.overlaps |= sum(map(count, parts.values())) != count(position)
            position = parts[reply]
