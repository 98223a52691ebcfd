"""Solves a few problems with each speed-up switched off in turn, and prints a Markdown table.

A cell holds the nodes, and the processor time as a multiple of the time with everything on.
Only the search for the optimum is timed, on one thread. FEWEST_DATA may name the folder that
holds the word lists.
"""

import os
import signal
import sys
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import fewest
from fewest.model.problem import make_problem
from fewest.model.solver import find_optimum
from fewest.search._core import Pruning
from fewest.search.kernel import KernelSolver

SWITCHES = [name for name in vars(Pruning) if not name.startswith("_")]
ANSWERS = Path(os.environ.get("FEWEST_DATA", "data")) / "wordle/answers-2315.txt"
CACHE_BYTES = 1 << 28  # fixed, because the cache's size has a slight effect on the nodes
MAX_SECONDS = 8  # for one search
SHORT_RUN, ROUNDS = 2, 3  # a search of fewer seconds is repeated, and the fastest counts


class Change(NamedTuple):
    without: list[str]
    environment: dict[str, str]


CHANGES = {
    "nothing": Change([], {}),
    **{f"`{switch}`": Change([switch], {}) for switch in SWITCHES},
    "wide vectors": Change([], {"FEWEST_SIMD": "baseline"}),
}


class Run(NamedTuple):
    seconds: float
    nodes: int
    optimum: int | None  # None if time ran out


def make_solver(game, objective, without):
    return KernelSolver(
        make_problem(game, objective), threads=1, without=without, cache_bytes=CACHE_BYTES
    )


def list_problems():
    problems = {
        "Mastermind 4x7, average": (fewest.Mastermind(4, 7), "average"),
        "Mastermind 4x6 without whites, average": (fewest.Mastermind(whites=False), "average"),
    }
    if ANSWERS.exists():
        problems["Wordle, worst"] = (fewest.Wordle(ANSWERS, ANSWERS), "worst")
    else:
        print("Wordle is skipped: set FEWEST_DATA", file=sys.stderr)
    return problems


def raise_timeout(signal_number, frame):
    raise TimeoutError


def measure(problem, change):
    with mock.patch.dict(os.environ, change.environment):
        solver = make_solver(*problem, change.without)
    started = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, MAX_SECONDS)
    try:
        optimum = find_optimum(solver)
    except TimeoutError:
        optimum = None
    signal.setitimer(signal.ITIMER_PROF, 0)
    return Run(time.process_time() - started, solver.nodes, optimum)


def measure_column(problem):
    """Repeats go in rounds, so that a slow spell of the machine does not fall on one row."""
    best = {name: measure(problem, change) for name, change in CHANGES.items()}
    for _ in range(ROUNDS - 1):
        for name, change in CHANGES.items():
            if best[name].seconds < SHORT_RUN:
                best[name] = min(best[name], measure(problem, change), key=lambda run: run.seconds)
    full, *others = best.values()
    return [f"{full.nodes:,} ({full.seconds:.2f} s)", *(compare(run, full) for run in others)]


def compare(run, full):
    ratio = run.seconds / full.seconds
    if run.optimum is None:
        return f"stopped at {run.nodes:,} ({ratio:.0f}x)"
    if run.optimum != full.optimum:
        sys.exit(f"the optimum changed from {full.optimum} to {run.optimum}")
    return f"{run.nodes:,} ({ratio:.1f}x)"


def main():
    signal.signal(signal.SIGPROF, raise_timeout)
    columns = [["switched off", "---", *CHANGES]]
    for name, problem in list_problems().items():
        print(f"measuring {name}", file=sys.stderr)
        columns.append([name, "---", *measure_column(problem)])
    for row in zip(*columns, strict=True):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
