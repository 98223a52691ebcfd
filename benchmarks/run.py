"""Times whole commands, cold, one after another, and prints a Markdown table.

Give words to run only the cases whose names contain one. MMSTRAT and SELBY may name the peers'
programs, and FEWEST_DATA the folder that holds the word lists.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("FEWEST_DATA", "data"))
ANSWERS, GUESSES = DATA / "wordle/answers-2315.txt", DATA / "wordle/guesses-12972.txt"
AVERAGE = ["--objective", "average"]
AT_MOST = ["--time-limit", "15"]
WORDLE = ["wordle", f"answers={ANSWERS}", f"guesses={GUESSES}"]
SIX = [*WORDLE, *AVERAGE, "--max-guesses", "6"]
LATER_LISTS = [
    "wordle",
    f"answers={DATA / 'wordle/answers-3158.txt'}",
    f"guesses={DATA / 'wordle/guesses-14855.txt'}",
]
BY_FREQUENCY = [
    *WORDLE,
    f"weights={DATA / 'wordle/weights-2315.csv'}",
    *AVERAGE,
    "--max-guesses",
    "6",
]
WEIGHTED = ["benchmarks/weighted_mastermind.py", *AVERAGE]
SCRATCH = tempfile.TemporaryDirectory()
SHORT_RUN, REPEATS = 5, 3  # a run of fewer seconds is repeated, and the fastest counts


class Case(NamedTuple):
    name: str
    arguments: list
    peer: tuple = ()  # the variable that names its program, then its arguments
    long: bool = False  # also timed on two threads


def mmstrat(rules):
    return ("MMSTRAT", "-s", "optimal", "-S", "-r", rules)


def selby(*options):
    return ("SELBY", "-a", str(GUESSES), "-h", str(ANSWERS), *options, "-w", "salet")


def random_table(things, tests):
    chance, path = random.Random(1), Path(SCRATCH.name) / f"{things}x{tests}.csv"
    rows = [["name", *(f"test {number}" for number in range(tests))]]
    rows += [
        [f"thing {number}", *chance.choices(["yes", "no"], k=tests)] for number in range(things)
    ]
    path.write_text("".join(",".join(row) + "\n" for row in rows))
    return str(path)


def fault_table(faults, tests):
    """Each test fails for about a tenth of the faults. Rates have a long tail, and costs are 1 to 20."""
    chance, path = random.Random(1), Path(SCRATCH.name) / f"faults-{faults}.csv"
    names = [f"test {number}" for number in range(tests)]
    rows = [["fault", "rate", *names]]
    for number in range(faults):
        cells = chance.choices(["fail", "pass"], [1, 9], k=tests)
        rows.append([f"fault {number}", str(round(100 * chance.paretovariate(1.2))), *cells])
    path.write_text("".join(",".join(row) + "\n" for row in rows))
    costs = path.with_suffix(".costs.csv")
    costs.write_text("test,cost\n" + "".join(f"{n},{chance.randint(1, 20)}\n" for n in names))
    return [str(path), "weight=rate", f"costs={costs}", *AVERAGE]


CASES = [
    Case("tower 4, worst", ["tower"]),
    Case("tower 6", ["tower", "pieces=6", *AVERAGE]),
    Case("tower 7, worst", ["tower", "pieces=7"]),
    Case("tower 7, worst, consistent", ["tower", "pieces=7", "--rule", "consistent"]),
    Case("Hotter Colder 1000, worst", ["hotter-colder", "n=1000"]),
    Case("Mastermind 4x6", ["mastermind", *AVERAGE], mmstrat("mm")),
    Case("Mastermind 4x7", ["mastermind", "colors=7", *AVERAGE], mmstrat("p4c7r")),
    Case("Mastermind 5x5", ["mastermind", "pegs=5", "colors=5", *AVERAGE], mmstrat("p5c5r")),
    Case("Mastermind 4x8", ["mastermind", "colors=8", *AVERAGE], long=True),
    Case("Mastermind 4x9", ["mastermind", "colors=9", *AVERAGE]),
    Case("Mastermind 5x6", ["mastermind", "pegs=5", *AVERAGE], long=True),
    Case(
        "Mastermind 3x8 without whites, worst", ["mastermind", "pegs=3", "colors=8", "whites=false"]
    ),
    Case("Mastermind 4x6 without whites, worst", ["mastermind", "whites=false"]),
    Case("Bulls and Cows", ["bulls-and-cows", *AVERAGE], mmstrat("bc"), long=True),
    Case("Bulls and Cows, worst", ["bulls-and-cows"]),
    Case("random table 100x30, worst", [random_table(100, 30)]),
    Case("random table 100x30", [random_table(100, 30), *AVERAGE]),
    Case("random table 1000x30, worst", [random_table(1000, 30), *AT_MOST]),
    Case("random table 1000x30", [random_table(1000, 30), *AVERAGE, *AT_MOST]),
    Case("Wordle from salet", [*SIX, "--first", "salet"], selby()),
    Case("Wordle from salet, hard", [*SIX, "--first", "salet", "--rule", "hard"], selby("-H")),
    Case(
        "Wordle 2023 from tarse, hard",
        [*LATER_LISTS, *AVERAGE, "--max-guesses", "6", "--first", "tarse", "--rule", "hard"],
    ),
    Case("Wordle, worst", WORDLE, long=True),
    Case("Wordle, every opener", SIX, long=True),
    Case(
        "Wordle, losses within 3",
        [*WORDLE, "--objective", "losses", "--max-guesses", "3"],
        long=True,
    ),
    Case("Mastermind 4x6, static", ["mastermind", "--static"]),
    Case("weighted Wordle from salet", [*BY_FREQUENCY, "--first", "salet"]),
    Case("weighted Wordle, every opener", BY_FREQUENCY),
    Case("weighted Mastermind 4x6, by the first peg", [*WEIGHTED, "law=red"]),
    Case("weighted Mastermind 4x6, by Zipf's law", WEIGHTED),
    Case("weighted faults 60x40, with costs", fault_table(60, 40)),
    Case("weighted faults 100x100, with costs", fault_table(100, 100)),
]


def measure_once(command):
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return (
        time.perf_counter() - started,
        usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
        output,
    )


def measure(command):
    """The seconds, the peak megabytes and the output of one process."""
    first = measure_once(command)
    more = REPEATS - 1 if first[0] < SHORT_RUN else 0
    return min([first, *(measure_once(command) for _ in range(more))])


def row(case, fewest):
    command = [*fewest, "solve", *case.arguments, "--json", "--threads"]
    seconds, peak, output = measure([*command, "1"])
    result = json.loads(output)
    cells = [
        case.name,
        result["upper"] if result["optimal"] else f"{result['lower']} to {result['upper']}",
        f"{seconds:.2f}",
        f"{result['nodes']:,}",
        f"{peak:.0f}",
        "",
        "",
    ]
    if case.long:
        shared, _, output = measure([*command, "2"])
        assert json.loads(output)["histogram"] == result["histogram"]
        cells[-2] = f"{shared:.2f} ({seconds / shared:.2f}x)"
    if case.peer and (program := os.environ.get(case.peer[0])):
        theirs, _, output = measure([program, *case.peer[1:]])
        if not re.search(rf"\b{result['upper']}\b", output):
            sys.exit(f"{case.name}: the peer does not find {result['upper']}")
        cells[-1] = f"{theirs:.2f} ({theirs / seconds:.1f}x)"
    return cells


def main(words):
    from fewest.search.engine import choose_instruction_set

    fewest = [sys.executable, "-m", "fewest"]
    print(f"{choose_instruction_set()}; --help takes {measure([*fewest, '--help'])[0]:.2f} s\n")
    print("| case | optimum | seconds | nodes | peak MB | two threads | peer |")
    print("| --- " * 7 + "|")
    for case in CASES:
        if words and not any(word in case.name for word in words):
            continue
        if "wordle" in case.arguments and not ANSWERS.exists():
            print(f"| {case.name} | skipped: set FEWEST_DATA |")
        else:
            print("|", " | ".join(map(str, row(case, fewest))), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
