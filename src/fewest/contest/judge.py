"""Plays the oracle for a program."""

import copy
import os
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from types import MethodType
from typing import Literal

from fewest.contest.coverage import Coverage
from fewest.contest.lineup import Lineup
from fewest.contest.process import GRACE, Program, Rejection
from fewest.contest.wire import format_reply_line
from fewest.core.game import Game, Guess, Position, Reply
from fewest.core.problem import RuleName, require_int
from fewest.core.rules import has_unit_costs
from fewest.core.solver import OutOfReachError, Solver
from fewest.play.adversary import MAX_REMEMBERED, Adversary, split
from fewest.play.assist import is_too_large
from fewest.play.oracles import Oracle
from fewest.play.players import Terms
from fewest.play.score import LONGEST_GAME
from fewest.search.anytime import Anytime
from fewest.solvers.select import make_solver
from fewest.util.deadline import check_deadline, make_deadline, stop_at
from fewest.util.errors import (
    InputError,
    TooLargeError,
    make_printable,
    quote,
    shorten,
    unknown_name_error,
)
from fewest.util.numbers import INFINITY, Value, pluralize
from fewest.util.user_errors import reporting_user_errors

ORACLES = ("thorough", "adversary", "random", "every")
SECONDS_TO_SOLVE, SECONDS_TO_REPLY = 30, 10
SAMPLE, MAX_GAMES, MAX_MOVES_SHOWN = 20, 100_000, 40
# The thorough oracle plays every secret up to these limits, and a larger sample past them.
MAX_SECRETS, MAX_LINES, THOROUGH_SAMPLE = 2_000, 20_000, 500


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """The verdict on the first game that failed, or "accepted"; `worst` is the most guesses made.

    `complete` says whether every secret was played. Without that, "accepted" is no guarantee.
    """

    verdict: str
    games: int
    worst: int
    message: str
    complete: bool = False


@reporting_user_errors
def judge(
    game: Game,
    command: Sequence[str | os.PathLike[str]],
    *,
    oracle: Literal["thorough", "adversary", "random", "every"] = "thorough",
    rule: RuleName = "any",
    max_guesses: int | None = None,
    time_limit: float = 5,
    sample: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Judgement:
    """Runs `command`, a list of words that no shell sees, once for each game. This is no sandbox.

    `max_guesses` defaults to the optimum, and `time_limit` is wall time for one game. `sample` is
    the number of random secrets: by default 500 for the oracle "thorough", and otherwise 20.
    """
    if oracle not in ORACLES:
        raise unknown_name_error("oracle", oracle, ORACLES)
    if isinstance(command, str) or not command:
        raise InputError(f"the command {quote(command)} must be a list, as ['python', 'player.py']")
    make_deadline(time_limit)
    if sample is None:
        sample = THOROUGH_SAMPLE if oracle == "thorough" else SAMPLE
    sample = require_int("sample", sample, 1, MAX_GAMES)
    referee = _Referee(_counting_guesses(game), rule, threads)
    limit = referee.optimum() if max_guesses is None else require_int("max_guesses", max_guesses, 0)
    coverage, lineup = Coverage(referee.terms), Lineup(referee.terms, random.Random(seed))
    words, worst, grace = [os.fspath(word) for word in command], 0, GRACE
    for each in referee.oracles(oracle, lineup, sample):
        moves: list[tuple[Guess, Reply]] = []
        try:
            with Program(words, time_limit, grace) as program:
                _play(program, each, limit, moves)
        except Rejection as rejection:
            coverage.add_failure(each, moves)
            story = referee.account(each, moves, limit, rejection)
            story.append(f"Judging stopped at game {coverage.games:,}. {coverage.describe()}")
            return _conclude(rejection.verdict, coverage, max(worst, len(moves)), story, referee)
        if program.lingered:  # waiting for it again in each of thousands of games would add up
            grace = 0
        coverage.add_pass(each, moves)
        worst = max(worst, len(moves))
        check_deadline(f"judging: {coverage.games:,} games")
    coverage.exhausted = bool(lineup.lines and lineup.lines.exhausted and not coverage.varies)
    games, longest = pluralize(coverage.games, "game"), pluralize(worst, "guess")
    story = [f"{games}; the longest took {longest} of {limit:,} allowed.", coverage.describe()]
    if not coverage.complete:
        story.append("It is not a guarantee: the program may fail in a game that was not played.")
    elif coverage.varies:
        story.append("It is not a guarantee: another run may fail.")
    if oracle == "adversary" and referee.adversary:
        story.append("One game against the adversary can miss a fault that --oracle every finds.")
    return _conclude("accepted", coverage, worst, story, referee)


def _conclude(
    verdict: str, coverage: Coverage, worst: int, story: list[str], referee: "_Referee"
) -> Judgement:
    varies = ["The program does not always play alike."] if coverage.varies else []
    return Judgement(
        verdict=verdict,
        games=coverage.games,
        worst=worst,
        message="\n".join([*story, *varies, *referee.notes()]),
        complete=coverage.complete,
    )


def _play(program: Program, oracle: Oracle, limit: int, moves: list[tuple[Guess, Reply]]) -> None:
    program.send(oracle.game.header())
    while not oracle.won:
        line = program.receive()
        sign, text = line[0], line[1:].strip()
        if sign not in "?!" or not text:
            raise Rejection(
                "protocol-error", f"it wrote {quote(line)}, not '? GUESS' or '! ANSWER'"
            )
        if sign == "!":
            if fault := oracle.fault_in(text):
                raise Rejection("wrong-answer", fault)
            return
        if len(moves) == limit:
            raise Rejection("too-many-guesses", f"it wanted more than {pluralize(limit, 'guess')}")
        try:
            guess = oracle.read(text)
        except InputError as error:
            raise Rejection("protocol-error", str(error)) from None
        moves.append((guess, oracle.reply(guess)))
        if len(moves) == limit and not oracle.won and getattr(oracle.game, "confirm", False):
            raise Rejection("too-many-guesses", f"it had not won after {pluralize(limit, 'guess')}")
        program.send(format_reply_line(oracle.game, moves[-1][1]))


def _counting_guesses(game: Game) -> Game:
    """The limit is on guesses, so the oracle must not be swayed by their costs."""
    if not has_unit_costs(game):
        game = copy.copy(game)
        vars(game)["cost"] = MethodType(Game.cost, game)
    return game


class _Referee:
    def __init__(self, game: Game, rule: str, threads: int | None) -> None:
        self.game, self.terms, self.threads = game, Terms(game, rule), threads
        self.listed = rule != "any" or not is_too_large(game)
        self.solver: Solver | None = None
        self.adversary: Adversary | None = None
        self.remarks: list[str] = []

    def optimum(self) -> int:
        lower: Value = 0
        upper: Value = INFINITY
        try:
            if self.listed:
                deadline = make_deadline(SECONDS_TO_SOLVE)
                with stop_at(deadline):
                    self.solver = make_solver(self.terms.problem, self.threads)
                if self.solver:
                    (search := Anytime(self.solver, whole=False)).run(deadline)
                    lower, upper = search.lower, search.upper
        except OutOfReachError as known:
            lower, upper = known.lower, known.upper or INFINITY
        except TooLargeError:
            pass
        if lower != upper:
            what = (
                "only against endless games" if upper == INFINITY else "what a known strategy needs"
            )
            self.remarks.append(f"The optimum is out of reach, so the limit is {what}.")
        return int(min(upper, LONGEST_GAME))

    def oracles(self, kind: str, lineup: Lineup, sample: int) -> Iterator[Oracle]:
        if kind in ("thorough", "adversary") and self.listed:
            self.adversary = Adversary(self.terms.problem, SECONDS_TO_REPLY, self.threads)
            self.adversary.solver = self.solver
            yield self.adversary
        if kind == "thorough" and lineup.count <= MAX_SECRETS:
            yield from lineup.play_all(MAX_LINES)
        elif kind == "thorough":
            if not self.listed:
                self.remarks.append(
                    "The game is too large for the adversary: secrets were sampled."
                )
            yield from lineup.play_extremes_and_sample(sample)
        elif kind == "every" and lineup.count <= MAX_GAMES:
            yield from lineup.play_all(None)
        elif not self.adversary:
            if kind != "random":
                self.remarks.append(
                    f"The game is too large for --oracle {kind}: it had sampled secrets."
                )
            yield from lineup.play_random(sample)

    def notes(self) -> list[str]:
        if self.adversary and self.adversary.estimated:
            heuristic = (
                "Exact values were out of reach, so by a heuristic the adversary kept the most "
                "candidates."
            )
            return [*self.remarks, heuristic]
        return self.remarks

    def account(
        self, oracle: Oracle, moves: list[tuple[Guess, Reply]], limit: int, rejection: Rejection
    ) -> list[str]:
        game, why = self.game, str(rejection)
        lines = [f"{why[0].upper()}{why[1:]}."]
        if moves:
            shown = [
                f"{shorten(game.label(g), 60)}={game.reply_label(r)}"
                for g, r in moves[:MAX_MOVES_SHOWN]
            ]
            gap = "; " if any(" " in move for move in shown) else " "
            lines.append(f"The game: {gap.join(shown)}{' ...' * (len(moves) > MAX_MOVES_SHOWN)}")
        if (secret := oracle.secret()) is not None:
            lines.append(f"A secret that fits every reply: {secret}")
        if self.listed and rejection.verdict in ("too-many-guesses", "wrong-answer"):
            with suppress(TooLargeError), stop_at(make_deadline(SECONDS_TO_REPLY)):
                lines += self._first_loss(moves, limit)
        return list(map(make_printable, lines))

    def _first_loss(self, moves: list[tuple[Guess, Reply]], limit: int) -> list[str]:
        solver = self.solver or make_solver(self.terms.problem, self.threads)
        position = solver.problem.position
        split_once = lru_cache(MAX_REMEMBERED)(partial(split, solver.problem.rules))
        assured: dict[tuple[Position, Guess], Value] = {}  # what some strategy needs from there
        for made, (guess, reply) in enumerate(moves):
            check_deadline("looking for the first losing guess")
            left = limit - made
            if assured.get((position, guess), INFINITY) > left:
                assured[position, guess] = solver.search_after(position, guess, None, left)
            if assured[position, guess] > left:
                which = f"number {made + 1}, {self.game.label(guess)}"
                return [
                    f"The first losing guess was {which}: after it, {limit} could not be assured."
                ]
            position = split_once(position, guess)[reply]
        return []
