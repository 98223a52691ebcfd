"""Keys to real matrices, on one thread, beside greedy rules and other libraries. Prints Markdown.

FEWEST_DATA names the folder of matrices. PEER_PYTHON may name a Python that has pystreed, pydl8.5,
scikit-learn and pandas. Give words to run only the cases whose names contain one.
"""

import csv
import json
import os
import random
import subprocess
import sys
import time
import warnings
from functools import cache
from itertools import product
from pathlib import Path

from run import DATA, SCRATCH, measure, measure_once, random_table

import fewest
from fewest.model.greedy import GREEDY_RULES, GreedyPlayer
from fewest.model.problem import make_problem

FEWEST = [sys.executable, "-m", "fewest"]
KEYS = DATA / "keys"
PATCHY = Path(__file__).parent.parent / "tests/inputs/patchy-30x40.csv"
GREEDY_SECONDS, PEER_SECONDS = 15, 60
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def save_rows(name, rows):
    path = Path(SCRATCH.name) / f"{name}.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return str(path)


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def make_table_with_blanks(things, tests, blanks):
    rows, chance = read_rows(random_table(things, tests)), random.Random(2)
    for row in chance.sample(rows[1:], blanks):
        row[chance.randint(1, tests)] = ""
    return save_rows("blanks", rows)


def save_yes_or_no(name, rows):
    """The last cell is the class. Each state becomes a test, save the first of two."""
    columns = [sorted({row[at] for row in rows}) for at in range(len(rows[0]) - 1)]
    tests = [(at, s) for at, states in enumerate(columns) for s in states[len(states) <= 2 :]]
    cells = [[*(int(row[at] == state) for at, state in tests), f"c{row[-1]}"] for row in rows]
    return save_rows(name, [[*(f"t{number}" for number in range(len(tests))), "class"], *cells])


def make_zoo():
    header, *rows = read_rows(DATA / "tables/zoo.csv")
    tests = [at for at, title in enumerate(header) if title not in ("name", "type")]
    return save_yes_or_no(
        "zoo", [[row[at] for at in (*tests, header.index("type"))] for row in rows]
    )


def make_random_classes():
    chance = random.Random(3)
    return save_yes_or_no("classes", [chance.choices("01", k=31) for _ in range(120)])


def make_noughts_and_crosses():
    """The 958 boards on which a game can end, and whether x has won."""
    rows = []
    for board in product("xo.", repeat=9):
        x, o = (any(all(board[at] == mark for at in line) for line in LINES) for mark in "xo")
        lead = board.count("x") - board.count("o")
        if (lead == 1 and not o and (x or "." not in board)) or (lead == 0 and o and not x):
            rows.append([*board, x])
    return save_yes_or_no("noughts", rows)


def make_penguins():
    header, *rows = read_rows(KEYS / "penguins.csv")
    kept = [at for at, title in enumerate(header) if title == "species" or "_" in title]
    table = [[row[at] for at in kept] for row in (header, *rows)]
    return save_rows("penguins", [row for row in table if "NA" not in row])


def run_case(command, *arguments):
    line = [*FEWEST, command, *map(str, arguments), "--threads", "1", "--json"]
    seconds, peak, output = (measure_once if "--time-limit" in line else measure)(line)
    return json.loads(output), seconds, peak


def measure_case(command, *arguments):
    result, seconds, peak = run_case(command, *arguments)
    worst = result["upper"] if result["optimal"] else f"{result['lower']} to {result['upper']}"
    average, nodes = f"{result['average']:.2f}", f"{result['nodes']:,}"
    return [f"`{command}`", worst, average, f"{seconds:.2f}", nodes, f"{peak:.0f}"]


def compare_with_shortest(*arguments):
    ours, seconds, _ = run_case("key", *arguments, "--time-limit", 10)
    shortest, _, _ = run_case("key", *arguments, "--time-limit", 10, "--objective", "size")
    steps = [
        f"{each['steps']:,}{'' if each['upper'] else ', unfinished'}" for each in (ours, shortest)
    ]
    return [
        steps[0],
        f"{ours['average']:.2f}",
        f"{seconds:.1f}",
        steps[1],
        f"{shortest['average']:.2f}",
    ]


def measure_greedy_rule(problem, name):
    """Its worst case; or, if its tree is too large to walk, the longest path that was seen."""
    player, rules = GreedyPlayer(problem, GREEDY_RULES[name]), problem.rules
    end = time.monotonic() + GREEDY_SECONDS

    @cache
    def find_depth(position):
        if time.monotonic() > end or rules.has_ended(position):
            return 0
        parts = rules.parts(position, player.find_guess(position)).values()
        return 1 + max(map(find_depth, sorted(parts, key=rules.count, reverse=True)))

    depth = find_depth(problem.position)
    return depth if time.monotonic() < end else f"{depth} or more"


def compare_with_greedy_rules(path, **parameters):
    with warnings.catch_warnings(action="ignore"):
        problem = make_problem(fewest.read_table(path, **parameters))
    return [measure_greedy_rule(problem, name) for name in GREEDY_RULES]


def ask_peer(library, path, target):
    script = Path(__file__).with_name("tree_peers.py")
    command = [os.environ["PEER_PYTHON"], script, library, path, target]
    try:
        output = subprocess.run(command, capture_output=True, check=True, timeout=PEER_SECONDS)
    except subprocess.TimeoutExpired:
        return f"over {PEER_SECONDS} s"
    return "{depth} in {seconds:.3f} s".format(**json.loads(output.stdout.splitlines()[-1]))


def compare_with_peers(make_path, target, libraries, *parameters):
    path = make_path()
    result, _, _ = run_case("solve", path, f"target={target}", *parameters)
    ours = f"{result['upper']} in {result['seconds']:.3f} s"
    return [ours, *(ask_peer(library, path, target) for library in libraries)]


def list_tables():
    exact, soybean = ["pystreed", "pydl8.5"], [KEYS / "soybean.csv", "target=class"]
    clear, with_blanks = random_table(10_000, 30), make_table_with_blanks(10_000, 30, 30)
    yield (
        ["command", "worst case", "average", "seconds", "nodes", "peak MB"],
        measure_case,
        {
            "`ponerini.csv`": ["solve", KEYS / "ponerini.csv"],
            "`Wortley2006.csv`": ["solve", KEYS / "Wortley2006.csv"],
            "`patchy-30x40.csv`": ["solve", PATCHY],
            "`iris.csv`": ["solve", KEYS / "iris.csv", "target=target"],
            "`soybean.csv`": ["key", *soybean, "--objective", "worst"],
            "`delta-cflora`": ["key", KEYS / "delta-cflora", "--objective", "worst"],
            "random 10000x30": ["solve", clear],
            "random 10000x30, 30 blanks": ["solve", with_blanks],
        },
    )
    yield (
        ["steps", "average", "seconds", "`size`: steps", "`size`: average"],
        compare_with_shortest,
        {
            "balanced `delta-ponerini`": [KEYS / "delta-ponerini"],
            "balanced `Wortley2006.nex`": [KEYS / "Wortley2006.nex"],
            "balanced `genetta.sdd.xml`": [KEYS / "genetta.sdd.xml"],
            "balanced `soybean.csv`": soybean,
            "balanced `delta-cflora`": [KEYS / "delta-cflora"],
            "balanced `delta-vide`": [KEYS / "delta-vide"],
            "balanced random 5000x300": [random_table(5000, 300)],
        },
    )
    yield (
        [f"`{name}`" for name in GREEDY_RULES],
        lambda path, parameters: compare_with_greedy_rules(path, **parameters),
        {
            "greedy rules on `soybean.csv`": [KEYS / "soybean.csv", {"target": "class"}],
            "greedy rules on `delta-cflora`": [KEYS / "delta-cflora", {}],
        },
    )
    if "PEER_PYTHON" not in os.environ:
        return
    yield (
        ["fewest", *exact],
        compare_with_peers,
        {
            "peers on the zoo, 101x21": [make_zoo, "class", exact],
            "peers on random classes, 120x30": [make_random_classes, "class", exact],
            "peers on noughts and crosses, 958x27": [make_noughts_and_crosses, "class", exact],
        },
    )
    greedy = [["scikit-learn"]]
    yield (
        ["fewest", "scikit-learn"],
        compare_with_peers,
        {
            "peers on iris": [lambda: KEYS / "iris.csv", "target", *greedy],
            "peers on penguins": [make_penguins, "species", *greedy],
        },
    )


def main(words):
    if not KEYS.is_dir():
        sys.exit("set FEWEST_DATA to the folder that holds keys/")
    for headings, measure_row, cases in list_tables():
        print("|", " | ".join(["case", *headings]), "|")
        print("| --- " * (len(headings) + 1) + "|")
        for name, arguments in cases.items():
            if not words or any(word in name for word in words):
                print("|", " | ".join(map(str, [name, *measure_row(*arguments)])), "|", flush=True)
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
