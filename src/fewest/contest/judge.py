"""Plays the oracle for a program."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from fewest.contest.examiner import MAX_GAMES, Coverage, Examiner
from fewest.contest.process import GRACE, Fault, Program
from fewest.model.extras import get_extras
from fewest.model.game import Game, Reply
from fewest.model.rules import RuleName
from fewest.model.variants.game import vary
from fewest.play.oracles import Oracle
from fewest.util.arguments import reporting_user_errors, require_choice, require_int
from fewest.util.deadline import check_deadline, make_deadline
from fewest.util.errors import InputError
from fewest.util.wording import make_printable, pluralize, quote

ORACLES = ("thorough", "adversary", "random", "every")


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
    lies: int = 0,
    boards: int = 1,
    max_guesses: int | None = None,
    time_limit: float = 5,
    sample: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Judgement:
    """Runs `command`, a list of words that no shell sees, once for each game. This is no sandbox.

    `max_guesses` defaults to the optimum, and `time_limit` is wall time for one game. `sample` is
    the number of random secrets. Without it, the oracle "thorough" plays every secret if that takes
    under about two minutes, and otherwise 500; the oracle "random" plays 20.
    """
    if sys.platform == "win32":
        raise InputError("judging needs Linux or macOS; on Windows, run it under WSL")
    require_choice("oracle", oracle, ORACLES)
    if isinstance(command, str) or not command:
        raise InputError(f"the command {quote(command)} must be a list, as ['python', 'player.py']")
    make_deadline(time_limit)
    if sample is not None:
        sample = require_int("sample", sample, 1, MAX_GAMES)
    if max_guesses is not None:
        max_guesses = require_int("max_guesses", max_guesses, 0)
    examiner = Examiner(vary(game, lies, boards), rule, max_guesses, threads, Random(seed))
    trial = _Trial(examiner, [os.fspath(word) for word in command], time_limit)
    return trial.run(oracle, sample)


class _Trial:
    """One program's games, up to the first that it fails."""

    def __init__(self, examiner: Examiner, command: list[str], seconds: float) -> None:
        self.examiner, self.command, self.seconds = examiner, command, seconds
        self.coverage = Coverage(examiner.dealer)
        self.worst = 0
        self.grace = GRACE

    def run(self, kind: str, sample: int | None) -> Judgement:
        coverage = self.coverage
        for oracle in self.examiner.deal(kind, sample):
            fault = self._run_game(oracle)
            self.worst = max(self.worst, len(oracle.moves))
            if fault:
                coverage.add_failure(oracle)
                lines = self.examiner.describe_failure(oracle, fault)
                lines.append(f"Judging stopped at game {coverage.games:,}. {coverage.describe()}")
                return self._conclude(fault.verdict, lines)
            coverage.add_pass(oracle)
            check_deadline(f"judging: {coverage.games:,} games")
        return self._conclude("accepted", list(self._describe_success(kind)))

    def _run_game(self, oracle: Oracle) -> Fault | None:
        with Program(self.command, self.seconds) as program:
            fault = _converse(program, oracle, self.examiner.limit)
            if not fault and not program.let_finish(self.grace):
                self.grace = 0  # waiting again in each of thousands of games would add up
        return fault

    def _describe_success(self, kind: str) -> Iterator[str]:
        coverage = self.coverage
        games, longest = pluralize(coverage.games, "game"), pluralize(self.worst, "guess")
        yield f"{games}; the longest took {longest} of {self.examiner.limit:,} allowed."
        yield coverage.describe()
        if not coverage.is_complete:
            yield "It is not a guarantee: the program may fail in a game that was not played."
        elif coverage.player_varies:
            yield "It is not a guarantee: another run may fail."
        if kind == "adversary" and self.examiner.adversary:
            yield "One game against the adversary can miss a fault that --oracle every finds."

    def _conclude(self, verdict: str, lines: list[str]) -> Judgement:
        if self.coverage.player_varies:
            lines.append("The program does not always play alike.")
        return Judgement(
            verdict=verdict,
            games=self.coverage.games,
            worst=self.worst,
            message="\n".join([*lines, *self.examiner.list_notes()]),
            complete=self.coverage.is_complete,
        )


def _converse(program: Program, oracle: Oracle, limit: int) -> Fault | None:
    """The judge's side of one game. docs/guide/judging.md gives the protocol."""
    fault = program.send(oracle.game.header())
    while not fault and not oracle.won:
        line = program.receive()
        if isinstance(line, Fault):
            return line
        sign, text = line[0], line[1:].strip()
        if sign not in "?!" or not text:
            return Fault("protocol-error", f"it wrote {quote(line)}, not '? GUESS' or '! ANSWER'")
        if sign == "!":
            reason = oracle.find_fault(text)
            return Fault("wrong-answer", reason) if reason else None
        fault = _take_guess(program, oracle, text, limit)
    return fault


def _take_guess(program: Program, oracle: Oracle, text: str, limit: int) -> Fault | None:
    if len(oracle.moves) == limit:
        return Fault("too-many-guesses", f"it wanted more than {pluralize(limit, 'guess')}")
    try:
        guess = oracle.read_guess(text)
    except InputError as error:
        return Fault("protocol-error", str(error))
    reply = oracle.reply(guess)
    if len(oracle.moves) == limit and oracle.must_guess_secret and not oracle.won:
        return Fault("too-many-guesses", f"it had not won after {pluralize(limit, 'guess')}")
    return program.send(format_reply_line(oracle.game, reply))


def format_reply_line(game: Game, reply: Reply) -> str:
    """Guesses and answers are simply their labels."""
    return make_printable(get_extras(game).label_for_programs(game.reply_label(reply), reply))
