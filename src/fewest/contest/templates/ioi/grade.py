#!/usr/bin/env python3
"""Compiles a C or C++ solution with the grader, and prints each subtask's worst calls and points.

The variables CC and CXX choose the compilers. This is no sandbox: the solution runs as you.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple, NoReturn

HERE = Path(__file__).resolve().parent
SUBTASKS = (1, 2, 3, 4)


class Outcome(NamedTuple):
    verdict: str
    worst: str = "-"
    points: float = 0


def fail(why: str) -> NoReturn:
    print(f"grade.py: {why}", file=sys.stderr)
    sys.exit(2)


def build(solution: Path, program: Path) -> None:
    if solution.suffix == ".c":
        compiler, standard, grader = os.environ.get("CC") or "cc", "gnu11", "grader.c"
    else:
        compiler, standard, grader = os.environ.get("CXX") or "c++", "gnu++17", "grader.cpp"
    command = [*shlex.split(compiler), f"-std={standard}", "-O2", "-I", str(HERE)]
    command += ["-o", str(program), str(HERE / grader), str(solution.resolve()), "-lm"]
    try:
        status = subprocess.call(command)
    except OSError as error:
        fail(f"cannot run the compiler {compiler!r}: {error.strerror}")
    if status:
        fail(f"{solution} does not compile")


def load_games(subtask: int) -> bytes:
    """Keeps what it generates, and prefers a file that is there, which may be a setter's own."""
    path = HERE / "data" / f"subtask{subtask}.txt"
    if not path.exists():
        games = subprocess.check_output([sys.executable, str(HERE / "generate.py"), str(subtask)])
        draft = path.with_suffix(f".{os.getpid()}.part")  # half a file would pass for test data
        try:
            draft.write_bytes(games)
            draft.replace(path)
        except OSError:  # a read-only package still grades
            return games
    return path.read_bytes()


def play(program: Path, subtask: int, seconds: float) -> Outcome:
    # The report has a file of its own, so that nothing a solution prints is taken for it.
    report = program.with_name(f"report{subtask}")
    try:
        status = subprocess.run(
            [str(program), str(subtask), str(report)],
            input=load_games(subtask),
            stdout=subprocess.DEVNULL,
            cwd=program.parent,
            timeout=seconds,
        ).returncode
    except subprocess.TimeoutExpired:
        return Outcome(f"over the time limit of {seconds:g} s")
    if status < 0:
        return Outcome(f"crashed with signal {-status}")
    if status or not report.exists():
        return Outcome(f"exited early, with status {status}")
    fields = dict(line.split(" ", 1) for line in report.read_text().splitlines())
    return Outcome(fields["verdict"], fields["worst"], float(fields["points"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solution", type=Path, help="C if it ends in .c, and otherwise C++")
    parser.add_argument(
        "--subtask", type=int, choices=SUBTASKS, action="append", help="only this one (repeatable)"
    )
    parser.add_argument(
        "--time-limit", type=float, default=10, metavar="SECONDS", help="for each subtask [10]"
    )
    options = parser.parse_args()
    if not options.solution.is_file():
        fail(f"{options.solution} is not a file")
    if not 0 < options.time_limit <= 86_400:
        fail("the time limit must be a positive number of seconds, and at most a day")
    subtasks = sorted(set(options.subtask or SUBTASKS))
    points = 0.0
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "solution"
        build(options.solution, program)
        print("subtask  worst calls  points  verdict", flush=True)
        for subtask in subtasks:
            outcome = play(program, subtask, options.time_limit)
            print(
                f"{subtask:7}  {outcome.worst:>11}  {outcome.points:6.4g}  {outcome.verdict}",
                flush=True,
            )
            points += outcome.points
    print(f"{points:.4g} points of {25 * len(subtasks)}.")


if __name__ == "__main__":
    main()
