#!/usr/bin/env python3
"""Plays against your program, and prints the games. Run this file with --help to see how."""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import threading
from contextlib import suppress
from io import BufferedReader, RawIOBase, TextIOWrapper
from pathlib import Path
from typing import IO, cast

# A package pastes these into this file.
from .cases import (
    GREATEST_SIZE,
    LEAST_SIZE,
    SIZES_VARY,
    Game,
    check_size,
    count_secrets,
    make_game,
    read_case,
)
from .problem_data import MAX_GAMES
from .table_referee import Position, Referee
from .tool_data import CONFIRM, SAMPLE, TITLE

MAX_LINE_BYTES = 1 << 16
DESCRIPTION = f"""Plays "{TITLE}" against your program, and prints the games.

    python3 testing_tool.py ./solution
    python3 testing_tool.py --sample python3 solution.py

The secret is random unless you choose one.
The judge is harder to beat than this tool, so passing here does not mean passing there.
Your program runs with your own rights: this is no sandbox.
"""


class Match:
    """One run of a program. Without a fixed secret, each reply keeps the most candidates."""

    def __init__(self, command: list[str], games: list[Game]) -> None:
        pipe = subprocess.PIPE
        self.program = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0)
        self.input = cast("IO[bytes]", self.program.stdin)
        # Reading is buffered, for speed. Writing is not, so a closed pipe leaves nothing to flush.
        self.output = BufferedReader(cast(RawIOBase, self.program.stdout))
        self.games = games
        self.verdict = "Rejected: out of time; is every line flushed?"

    def run(self, seconds: float) -> str:
        thread = threading.Thread(target=self.judge, daemon=True)
        thread.start()
        thread.join(seconds)
        verdict = self.verdict  # killing the program would change it
        self.program.kill()
        self.program.wait()
        thread.join(1)
        return verdict

    def judge(self) -> None:
        if MAX_GAMES > 1:
            self.write_line(str(len(self.games)))
        longest = (0, 0)
        for game in self.games:
            fault = self.play(game)
            if fault:
                break
            longest = max(longest, (self.guesses, game.limit))
        else:
            fault = self.check_exit()
        accepted = f"Accepted: {longest[0]} of {longest[1]} guesses"
        self.verdict = f"Rejected: {fault}" if fault else accepted

    def play(self, game: Game) -> str | None:
        """Returns the program's fault, if it makes one. So do the next three methods."""
        self.referee = Referee(game.size)
        self.secret, self.limit = game.secret, game.limit
        self.position, self.guesses = self.referee.start, 0
        self.write_line(self.referee.header)
        while not (CONFIRM and self.referee.list_right_answers(self.position)):
            line = self.read_line()
            if not line:
                return "the output ended before the game did"
            mark, label = line[0], line[1:].lstrip(" ")
            if mark == "!":
                return self.check_answer(label)
            if mark != "?":
                return "a line must start with '?' or '!'"
            fault = self.reply_to(label)
            if fault:
                return fault
        return None

    def reply_to(self, guess: str) -> str | None:
        parts = self.referee.split(self.position, guess)
        if not parts:
            return "illegal guess"
        self.guesses += 1
        if self.guesses > self.limit:
            return f"too many guesses: the limit is {self.limit}"
        if self.secret is None:
            reply = max(parts, key=lambda reply: self.rate_difficulty(parts[reply]))
        else:
            reply, self.secret = self.referee.follow(parts, self.secret)
        self.position = parts[reply]
        self.write_line(reply)
        return None

    def check_answer(self, answer: str) -> str | None:
        if CONFIRM:
            return "lucky answer: the secret must be guessed with '?'"
        right_answers = self.referee.list_right_answers(self.position)
        if not right_answers:
            return "lucky answer: the replies leave others possible"
        return None if answer in right_answers else "wrong answer"

    def check_exit(self) -> str | None:
        self.input.close()
        if self.read_line():
            return "output after the last game"
        status = self.program.wait()
        return f"the program ended with status {status}" if status else None

    def write_line(self, line: str) -> None:
        print("< " + line, flush=True)
        with suppress(OSError):  # if the program has left, what it has written decides
            self.input.write(line.encode() + b"\n")

    def read_line(self) -> str:
        """The next line that is not blank. It is empty at the end of the output."""
        while True:
            raw = self.output.readline(MAX_LINE_BYTES)
            if not raw:
                return ""
            line = b" ".join(raw.split()).decode(errors="replace")
            if line:
                print("> " + (line if line.isprintable() else ascii(line)), flush=True)
                return line

    def rate_difficulty(self, position: Position) -> tuple[bool, int]:
        goes_on = not self.referee.list_right_answers(position)
        return goes_on, self.referee.count_candidates(position)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=DESCRIPTION, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    oracle = parser.add_mutually_exclusive_group()
    oracle.add_argument("--secret", type=int, metavar="K", help="play secret K, counted from 1")
    oracle.add_argument("--adversary", action="store_true", help="keep the most candidates")
    oracle.add_argument("--sample", action="store_true", help="play the sample")
    oracle.add_argument("-f", dest="case", metavar="FILE", help="play a test case")
    parser.set_defaults(rules=False, size=None, games=1)
    if Referee.list_rules is not None:
        oracle.add_argument("--rules", action="store_true", help="print every reply, as a table")
    if SIZES_VARY:
        sizes = f"the size, of {LEAST_SIZE} to {GREATEST_SIZE}"
        parser.add_argument("--size", type=int, metavar="N", help=sizes)
    if MAX_GAMES > 1:
        parser.add_argument("--games", type=int, default=1, metavar="T", help="play T games (1)")
    parser.add_argument("--seconds", type=float, default=10, help="the time allowed (10)")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="runs your program")
    return parser


def choose_game(options: argparse.Namespace) -> Game:
    size = random.randint(LEAST_SIZE, GREATEST_SIZE) if options.size is None else options.size
    if options.adversary:
        return make_game("adversary", 1, size)
    secrets = count_secrets(check_size(size))
    number = random.randint(1, secrets) if options.secret is None else options.secret
    print(f"Playing secret number {number}")
    return make_game("secret", number, size)


def choose_games(options: argparse.Namespace) -> list[Game]:
    if not (options.sample or options.case):
        return [choose_game(options) for _ in range(max(options.games, 1))]
    try:
        return read_case(
            (SAMPLE if options.sample else Path(options.case).read_text()).splitlines()
        )
    except ValueError as error:
        raise ValueError(f"{error}; the sample is --sample") from None


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    command = options.command
    if command and command[0] == "--":
        del command[0]
    if not command and not options.rules:
        parser.error("give the command that runs your program")
    try:
        if options.rules:
            size = GREATEST_SIZE if options.size is None else check_size(options.size)
            for row in Referee(size).list_rules():
                print(*row, sep="\t")
            return 0
        verdict = Match(command, choose_games(options)).run(options.seconds)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(verdict)
    return 0 if verdict.startswith("Accepted") else 1


if __name__ == "__main__":
    sys.exit(main())
