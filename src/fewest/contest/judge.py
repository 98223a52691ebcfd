"""Plays the oracle for a program."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from random import Random
from typing import Literal

from fewest.contest.examiner import (
    FEW_SECRETS,
    MAX_GAMES,
    RANDOM_SAMPLE,
    THOROUGH_SAMPLE,
    Coverage,
    Examiner,
    is_too_slow,
)
from fewest.contest.process import GRACE, Fault, Program
from fewest.contest.sizes import GivenSizes, Sizes, choose_sizes, read_sizes
from fewest.model.extras import get_extras
from fewest.model.game import Game, Reply
from fewest.model.rules import RuleName
from fewest.model.variants.game import vary
from fewest.play.oracles import Oracle, make_dealer
from fewest.util.arguments import reporting_user_errors, require_choice, require_int
from fewest.util.deadline import check_deadline, make_deadline
from fewest.util.errors import InputError
from fewest.util.wording import make_printable, pluralize, quote

ORACLES = ("thorough", "adversary", "random", "every")
MAX_SIZES = 500  # that are all played
SAMPLED_SIZES = 150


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
    games: int = 1,
    sizes: GivenSizes = None,
) -> Judgement:
    """Runs `command`, a list of words that no shell sees, for so many `games` at a time.

    `max_guesses` defaults to the optimum, and `time_limit` is wall time for one game. `sample` is
    the number of random secrets. Without it, the oracle "thorough" plays every secret if that takes
    under about two minutes, and otherwise 500; the oracle "random" plays 20. With
    `sizes={"n": range(1, 501)}` a parameter varies from game to game. This is no sandbox.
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
    games, chance = require_int("games", games, 1, MAX_GAMES), Random(seed)
    course = _Course(
        read_sizes(game, sizes),
        lambda each: Examiner(vary(each, lies, boards), rule, max_guesses, threads, chance),
        lambda each: make_dealer(vary(each, lies, boards), rule, (), chance).count,
    )
    return _Trial(course, [os.fspath(word) for word in command], time_limit, games).run(
        oracle, sample
    )


class _Course:
    """The games to play, size by size. Its `examiner`, `header` and `coverage` are for the latest."""

    def __init__(
        self,
        sizes: Sizes,
        examine: Callable[[Game], Examiner],
        count_secrets: Callable[[Game], int],
    ) -> None:
        self.sizes, self._examine, self._count_secrets = sizes, examine, count_secrets
        values = sizes.values
        self._chosen = choose_sizes(
            values, MAX_SIZES if len(values) <= MAX_SIZES else SAMPLED_SIZES
        )
        self.coverages: list[Coverage] = []
        self._earlier_notes: list[str] = []

    def deal(self, kind: str, sample: int | None) -> Iterator[Oracle]:
        if not self.sizes.vary:
            self._begin(self._chosen[0])
            yield from self.examiner.deal(kind, sample)
            return
        counts = [self._count_secrets(self.sizes.make_game(size)) for size in self._chosen]
        total = sum(counts)
        is_few, start, done = total <= FEW_SECRETS, time.monotonic(), 0
        share = -(
            -(sample or (RANDOM_SAMPLE if kind == "random" else THOROUGH_SAMPLE)) // len(counts)
        )
        is_hurried = kind == "thorough" and not is_few and sample is not None
        for size, count in zip(self._chosen, counts, strict=True):
            self._begin(size)
            if kind == "thorough" and not is_few:
                is_hurried |= (
                    is_too_slow(time.monotonic() - start, done, total) or count > MAX_GAMES
                )
            is_sampled = is_hurried or kind == "random" or count > MAX_GAMES
            yield from self.examiner.deal(
                kind, share if is_sampled else None, is_hurried=is_hurried
            )
            self._earlier_notes += self.examiner.list_notes()
            done += count

    def _begin(self, size: int) -> None:
        game = self.sizes.make_game(size)
        self.size, self.examiner = size, self._examine(game)
        self.header, self.coverage = (
            self.sizes.make_header(game, size),
            Coverage(self.examiner.dealer),
        )
        self.coverages.append(self.coverage)

    def list_notes(self) -> list[str]:
        return list(dict.fromkeys(self._earlier_notes + self.examiner.list_notes()))

    @property
    def is_complete(self) -> bool:
        return sum(each.is_complete for each in self.coverages) == len(self.sizes.values)

    def describe(self) -> str:
        if not self.sizes.vary:
            return self.coverage.describe()
        whole = sum(each.is_complete for each in self.coverages)
        some = (
            f", and some secrets of {len(self.coverages) - whole:,} more"
            if whole < len(self.coverages)
            else ""
        )
        sizes = pluralize(len(self.sizes.values), "size")
        return f"This verdict covers every secret of {whole:,} of {sizes}{some}."


class _Trial:
    """One program's games, up to the first that it fails."""

    def __init__(self, course: _Course, command: list[str], seconds: float, per_run: int) -> None:
        self.course, self.command, self.seconds, self.per_run = course, command, seconds, per_run
        self.games = self.worst = self.limit = 0
        self.grace = GRACE

    def run(self, kind: str, sample: int | None) -> Judgement:
        course = self.course
        with ExitStack() as running:
            for oracle in self._deal(kind, sample):
                if self.games % self.per_run == 0:
                    program = running.enter_context(Program(self.command, self.seconds))
                    if self.per_run > 1:
                        program.send(str(self.per_run))
                fault = self._run_game(program, oracle)
                if fault or self.games % self.per_run == 0:
                    running.close()
                if fault:
                    return self._conclude(fault.verdict, self._describe_failure(oracle, fault))
                course.coverage.add_pass(oracle)
                check_deadline(f"judging: {self.games:,} games")
        return self._conclude("accepted", list(self._describe_success(kind)))

    def _deal(self, kind: str, sample: int | None) -> Iterator[Oracle]:
        yield from self.course.deal(kind, sample)
        while self.games % self.per_run:  # the program was promised them
            yield self.course.examiner.dealer.deal_random()

    def _run_game(self, program: Program, oracle: Oracle) -> Fault | None:
        limit = self.course.examiner.limit
        program.restart_clock()
        fault = program.send(self.course.header) or _converse(program, oracle, limit)
        self.games += 1
        self.worst, self.limit = max((self.worst, self.limit), (len(oracle.moves), limit))
        if not fault and self.games % self.per_run == 0 and not program.let_finish(self.grace):
            self.grace = 0  # waiting again in each of thousands of games would add up
        return fault

    def _describe_failure(self, oracle: Oracle, fault: Fault) -> list[str]:
        course = self.course
        course.coverage.add_failure(oracle)
        where = f", with {course.sizes.name}={course.size}" if course.sizes.vary else ""
        stop = f"Judging stopped at game {self.games:,}{where}. {course.describe()}"
        return [*course.examiner.describe_failure(oracle, fault), stop]

    @property
    def _player_varies(self) -> bool:
        return any(each.player_varies for each in self.course.coverages)

    def _describe_success(self, kind: str) -> Iterator[str]:
        games, longest = pluralize(self.games, "game"), pluralize(self.worst, "guess")
        yield f"{games}; the longest took {longest} of {self.limit:,} allowed."
        yield self.course.describe()
        if not self.course.is_complete:
            yield "It is not a guarantee: the program may fail in a game that was not played."
        elif self._player_varies:
            yield "It is not a guarantee: another run may fail."
        if kind == "adversary" and self.course.examiner.adversary:
            yield "One game against the adversary can miss a fault that --oracle every finds."

    def _conclude(self, verdict: str, lines: list[str]) -> Judgement:
        if self._player_varies:
            lines.append("The program does not always play alike.")
        return Judgement(
            verdict=verdict,
            games=self.games,
            worst=self.worst,
            message="\n".join([*lines, *self.course.list_notes()]),
            complete=self.course.is_complete,
        )


def _converse(program: Program, oracle: Oracle, limit: int) -> Fault | None:
    """The judge's side of one game. docs/guide/judging.md gives the protocol."""
    fault = None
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
