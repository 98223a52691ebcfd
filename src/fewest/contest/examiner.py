"""What the judge knows of the game: the limit, which games to play, and what they show."""

import copy
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from random import Random
from types import MethodType

from fewest.contest.process import Fault
from fewest.model.game import Game, Guess, Position, Reply, Secret
from fewest.model.game_checks import check_signature
from fewest.model.numbering import get_huge_game
from fewest.model.problem import State, make_problem
from fewest.model.rules import has_unit_costs
from fewest.model.solver import Analysis
from fewest.model.variants.game import Variant, vary
from fewest.play.analyst import Analyst, attempt
from fewest.play.oracles import Adversary, Dealer, Oracle, cache_parts, make_dealer
from fewest.play.score import MAX_GAME_LENGTH
from fewest.util.deadline import check_deadline, make_deadline
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Value
from fewest.util.wording import capitalize, format_count, make_printable, pluralize, shorten

SECONDS_TO_SOLVE = 30
SECONDS_TO_REPLY = 10
MAX_GAMES = 100_000
MAX_MOVES_SHOWN = 40
MAX_LABEL_SHOWN = 60
THOROUGH_SAMPLE = 500
RANDOM_SAMPLE = 20
# The thorough oracle plays every secret if they are this few, or if the games are quick enough.
FEW_SECRETS, FEW_LINES = 2_000, 20_000
SECONDS_FOR_ALL = 120
SECONDS_TO_MEASURE = 3  # before the pace of the games is believed
TOO_MANY_SECRETS = 1_000_000  # for the quickest program
MAX_TURNS_COMPARED = 1_000_000


class Examiner:
    def __init__(
        self, game: Game, rule: str, max_guesses: int | None, threads: int | None, chance: Random
    ) -> None:
        self.game = game = _drop_costs(game)
        self.adversary: Adversary | None = None
        self._notes: list[str] = []
        self._analyst: Analyst | None = None  # a game that is too large to list has none
        if rule != "any" or not get_huge_game(game):
            self._problem = make_problem(game, rule=rule)
            self._analyst = Analyst(self._problem, threads)
        check_signature(game, Game.header)
        self.limit = self._find_optimum() if max_guesses is None else max_guesses
        self.dealer = make_dealer(game, rule, (), chance)

    def deal(self, kind: str, sample: int | None, *, is_hurried: bool = False) -> Iterator[Oracle]:
        dealer = self.dealer
        if kind in ("thorough", "adversary") and self._analyst:
            self.adversary = Adversary(self._problem, self._analyst, SECONDS_TO_REPLY)
            yield self.adversary
        if is_hurried:
            yield from dealer.deal_extremes_and_sample(sample or 1)
        elif kind == "thorough":
            yield from self._deal_thoroughly(sample)
        elif kind == "every" and dealer.count <= MAX_GAMES:
            yield from dealer.deal_all()
        elif not self.adversary:
            if kind != "random":
                self._notes.append(
                    f"The game is too large for --oracle {kind}: it had sampled secrets."
                )
            yield from (dealer.deal_random() for _ in range(sample or RANDOM_SAMPLE))

    def _deal_thoroughly(self, sample: int | None) -> Iterator[Oracle]:
        """Whoever gives a `sample` has asked for a quick check."""
        dealer = self.dealer
        if dealer.count <= (FEW_SECRETS if sample else TOO_MANY_SECRETS):
            start, done = time.monotonic(), 0
            for games, oracle in enumerate(dealer.deal_all()):
                is_few = dealer.count <= FEW_SECRETS and games < FEW_LINES
                if not is_few and is_too_slow(time.monotonic() - start, done, dealer.count):
                    break
                yield oracle
                count, _ = oracle.measure_share()
                done += count
            else:
                return
        if not self.adversary:
            self._notes.append("The game is too large for the adversary: secrets were sampled.")
        yield from dealer.deal_extremes_and_sample(sample or THOROUGH_SAMPLE)

    def list_notes(self) -> list[str]:
        if self.adversary and self.adversary.has_estimated:
            return [
                *self._notes,
                "Exact values were out of reach, so by a heuristic the adversary kept the most "
                "candidates.",
            ]
        return self._notes

    def describe_failure(self, oracle: Oracle, fault: Fault) -> list[str]:
        lines, moves = [f"{capitalize(fault.reason)}."], oracle.moves
        if moves:
            lines.append(f"The game: {self._format_moves(moves)}")
        secret = oracle.name_secret()
        if secret is not None:
            lines.append(f"A secret that fits every reply: {secret}")
        if self._analyst and fault.verdict in ("too-many-guesses", "wrong-answer"):
            search = partial(self._find_first_loss, self._analyst, moves)
            made = attempt(make_deadline(SECONDS_TO_REPLY), search)
            if made is not None:
                guess, _ = moves[made]
                lines.append(
                    f"The first losing guess was number {made + 1}, {self.game.label(guess)}: "
                    f"after it, {self.limit} could not be assured."
                )
        return list(map(make_printable, lines))

    def _find_optimum(self) -> int:
        """If that is out of reach, the least that is known to be enough."""
        found = Analysis()
        if self._analyst:
            with suppress(TooLargeError):
                found = self._analyst.analyse(self._problem, make_deadline(SECONDS_TO_SOLVE))
        if found.lower != found.upper:
            is_unbounded = found.upper == INFINITY
            what = "only against endless games" if is_unbounded else "what a known strategy needs"
            self._notes.append(f"The optimum is out of reach, so the limit is {what}.")
        return int(min(found.upper, MAX_GAME_LENGTH))

    def _format_moves(self, moves: list[tuple[Guess, Reply]]) -> str:
        shown = [
            f"{shorten(self.game.label(guess), MAX_LABEL_SHOWN)}={self.game.reply_label(reply)}"
            for guess, reply in moves[:MAX_MOVES_SHOWN]
        ]
        separator = "; " if any(" " in move for move in shown) else " "
        text = separator.join(shown)
        return f"{text} ..." if len(moves) > MAX_MOVES_SHOWN else text

    def _find_first_loss(self, analyst: Analyst, moves: list[tuple[Guess, Reply]]) -> int | None:
        """How many guesses came before the first after which the limit could not be assured."""
        position, find_parts = self._problem.position, cache_parts(analyst.rules)
        assured: dict[tuple[Position, Guess], Value] = {}  # what some strategy needs from there
        for made, (guess, reply) in enumerate(moves):
            check_deadline("looking for the first losing guess")
            left = self.limit - made
            if assured.get((position, guess), INFINITY) > left:
                assured[position, guess] = analyst.bound_after(State(position), guess, left)
            if assured[position, guess] > left:
                return made
            position = find_parts(position, guess)[reply]
        return None


def is_too_slow(seconds: float, done: int, count: int) -> bool:
    """Where a secret fits several replies, `done` can pass `count` with no end in sight."""
    if seconds < SECONDS_TO_MEASURE:
        return False
    return seconds * (count - done) > SECONDS_FOR_ALL * done or seconds > 2 * SECONDS_FOR_ALL


def _drop_costs(game: Game) -> Game:
    """The limit is on guesses, so the oracle must not be swayed by their costs."""
    if isinstance(game, Variant):
        return vary(_drop_costs(game.base), game.lies, game.boards)
    if not has_unit_costs(game):
        game = copy.copy(game)
        vars(game)["cost"] = MethodType(Game.cost, game)
    return game


class Coverage:
    """Counts the secrets that a verdict covers, and never more than it is sure of.

    A game covers each secret that would have had the same replies.
    """

    def __init__(self, dealer: Dealer) -> None:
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

    def add_pass(self, oracle: Oracle) -> None:
        self._add_game(oracle.moves)
        self._had_overlaps |= oracle.had_overlaps
        covered = oracle.list_covered()
        if covered:
            self._named.update(covered)
            return
        count, _ = oracle.measure_share()
        self._by_line[tuple(reply for _, reply in oracle.moves)] = count
        self._by_answer[oracle.answer] = max(count, self._by_answer.get(oracle.answer, 0))

    def add_failure(self, oracle: Oracle) -> None:
        self._add_game(oracle.moves)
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
        turn = 0
        for guess, reply in moves:
            if self.player_varies or len(self._turns) == MAX_TURNS_COMPARED:
                return
            self.player_varies = self._guesses.setdefault(turn, guess) != guess
            turn = self._turns.setdefault((turn, reply), len(self._turns) + 1)
