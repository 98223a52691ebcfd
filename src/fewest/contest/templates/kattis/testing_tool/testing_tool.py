#!/usr/bin/env python3
"""Plays one game against your program, and prints it. Run this file with --help to see how."""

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

# The game's data, then its referee. A package pastes both into this file.
from .table_data import CONFIRM, HEADER, MAX_GUESSES, SAMPLE_SECRET, SECRET_COUNT, TITLE
from .table_referee import (
    START,
    Position,
    count_candidates,
    follow,
    list_right_answers,
    list_rules,
    split,
)

MAX_LINE_BYTES = 1 << 16
DESCRIPTION = f"""Plays one game of "{TITLE}" against your program, and prints it.

    python3 testing_tool.py ./solution
    python3 testing_tool.py --secret {SAMPLE_SECRET} python3 solution.py

The secret is random unless you choose one; number {SAMPLE_SECRET} is the sample's.
The judge is harder to beat than this tool, so passing here does not mean passing there.
Your program runs with your own rights: this is no sandbox.
"""


class Match:
    """One game against a program. Without a fixed secret, each reply keeps the most candidates."""

    def __init__(self, command: list[str], secret: int | None) -> None:
        pipe = subprocess.PIPE
        self.program = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0)
        self.input = cast("IO[bytes]", self.program.stdin)
        # Reading is buffered, for speed. Writing is not, so a closed pipe leaves nothing to flush.
        self.output = BufferedReader(cast(RawIOBase, self.program.stdout))
        self.secret = secret
        self.position = START
        self.guesses = 0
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
        fault = self.play() or self.check_exit()
        if fault:
            self.verdict = f"Rejected: {fault}"
        else:
            self.verdict = f"Accepted: {self.guesses} of {MAX_GUESSES} guesses"

    def play(self) -> str | None:
        """Returns the program's fault, if it makes one. So do the next three methods."""
        self.write_line(HEADER)
        while not (CONFIRM and list_right_answers(self.position)):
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
        parts = split(self.position, guess)
        if not parts:
            return "illegal guess"
        self.guesses += 1
        if self.guesses > MAX_GUESSES:
            return f"too many guesses: the limit is {MAX_GUESSES}"
        if self.secret is None:
            reply = max(parts, key=lambda reply: rate_difficulty(parts[reply]))
        else:
            reply, self.secret = follow(parts, self.secret)
        self.position = parts[reply]
        self.write_line(reply)
        return None

    def check_answer(self, answer: str) -> str | None:
        if CONFIRM:
            return "lucky answer: the secret must be guessed with '?'"
        right_answers = list_right_answers(self.position)
        if not right_answers:
            return "lucky answer: the replies leave others possible"
        return None if answer in right_answers else "wrong answer"

    def check_exit(self) -> str | None:
        self.input.close()
        if self.read_line():
            return "output after the game has ended"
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


def rate_difficulty(position: Position) -> tuple[bool, int]:
    goes_on = not list_right_answers(position)
    return goes_on, count_candidates(position)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=DESCRIPTION, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    oracle = parser.add_mutually_exclusive_group()
    oracle.add_argument(
        "--secret", type=int, metavar="K", help=f"play secret K, of 1 to {SECRET_COUNT}"
    )
    oracle.add_argument("--adversary", action="store_true", help="keep the most candidates")
    oracle.add_argument("-f", dest="case", metavar="FILE", help="play `secret K` or `adversary K`")
    if list_rules is not None:
        oracle.add_argument("--rules", action="store_true", help="print every reply, as a table")
    parser.add_argument("--seconds", type=float, default=10, help="the time allowed (10)")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="runs your program")
    return parser


def read_case(path: str) -> tuple[str, int]:
    words = Path(path).read_text().split()
    if len(words) != 2 or words[0] not in ("secret", "adversary"):
        raise ValueError(f"{path} is no test case; the sample is --secret {SAMPLE_SECRET}")
    mode, number = words
    return mode, int(number)


def choose_secret(options: argparse.Namespace) -> int | None:
    """The secret's number, counted from 0, or None for the adversary."""
    mode, number = "secret", options.secret
    if options.case:
        mode, number = read_case(options.case)
    if options.adversary or mode == "adversary":
        return None
    if number is None:
        number = random.randint(1, SECRET_COUNT)
    if not 1 <= number <= SECRET_COUNT:
        raise ValueError(f"secrets are numbered from 1 to {SECRET_COUNT}")
    return int(number) - 1


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    if list_rules is not None and options.rules:
        for row in list_rules():
            print(*row, sep="\t")
        return 0
    command = options.command
    if command and command[0] == "--":
        del command[0]
    if not command:
        parser.error("give the command that runs your program")
    try:
        secret = choose_secret(options)
        if secret is not None:
            print(f"Playing secret number {secret + 1}")
        verdict = Match(command, secret).run(options.seconds)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(verdict)
    return 0 if verdict.startswith("Accepted") else 1


if __name__ == "__main__":
    sys.exit(main())
