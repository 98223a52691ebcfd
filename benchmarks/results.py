"""Solves each size under each objective and rule, and rewrites the table in docs/results.md."""

import argparse
import tempfile
from itertools import product
from pathlib import Path

import fewest
from fewest.util.deadline import make_deadline, stop_at

PAGE = Path(__file__).parent.parent / "docs/results.md"
HEADING = "## The table\n"  # all after it is generated
MAX_COLORS = {2: 10, 3: 10, 4: 9, 5: 7, 6: 4, 7: 3, 8: 2}  # by pegs
MAX_SYMBOLS = {2: 10, 3: 10, 4: 10, 5: 7, 6: 7}  # by digits
GAMES = {
    **{f"tower {n}": fewest.Tower(n) for n in range(2, 8)},
    **{
        f"Mastermind {pegs}x{colors}": fewest.Mastermind(pegs, colors)
        for pegs, most in MAX_COLORS.items()
        for colors in range(2, most + 1)
    },
    **{
        f"Bulls and Cows {digits}x{symbols}": fewest.BullsAndCows(digits, symbols)
        for digits, most in MAX_SYMBOLS.items()
        for symbols in range(digits + 1, most + 1)  # with no symbol to spare, it is the tower
    },
}
HARD = {("tower 7", "average", "any"), ("Mastermind 5x6", "average", "any")}
COLUMNS = list(product(("worst", "average"), ("any", "consistent")))
MAX_NODES_PROVED = 50_000
METHOD = """
`make results` writes this section. This run was on one thread of the machine in
[Performance](performance.md). It allowed {seconds:g} s a case, and {longer:g} s each for the averages of the
tower of 7 and of Mastermind 5x6. A search of up to {nodes:,} nodes had {seconds:g} s more to write a
proof and check it.

| game | worst | worst, consistent | average | average, consistent |
| --- | --- | --- | --- | --- |
"""


def is_proved(game, result, seconds, problem):
    with tempfile.TemporaryDirectory() as folder, stop_at(make_deadline(seconds)):
        fewest.solve(game, proof=(proof := Path(folder) / "proof.jsonl"), **problem)
        checked = fewest.verify(result, proof)
        assert checked.optimal, checked.reason
        return True
    return False


def cell(game, seconds, **problem):
    result = fewest.solve(game, time_limit=seconds, **problem)
    if result.strategy:
        assert fewest.verify(result).upper == result.upper
    if not result.optimal:
        return f"{result.lower} to {result.upper or '?'} ({result.seconds:.0f} s)"
    proved = result.nodes <= MAX_NODES_PROVED and is_proved(game, result, seconds, problem)
    return f"**{result.upper}**{' ✓' * proved} ({result.seconds:.1f} s)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=60, help="for a case")
    parser.add_argument("longer", type=float, nargs="?", default=1800, help="for a hard case")
    given = parser.parse_args()
    text = METHOD.format(nodes=MAX_NODES_PROVED, **vars(given))
    for name, game in GAMES.items():
        cells = []
        for objective, rule in COLUMNS:
            seconds = given.longer if (name, objective, rule) in HARD else given.seconds
            cells.append(cell(game, seconds, objective=objective, rule=rule, threads=1))
        text += (row := f"| {name} | {' | '.join(cells)} |\n")
        print(row, end="", flush=True)
    PAGE.write_text(PAGE.read_text().partition(HEADING)[0] + HEADING + text)


if __name__ == "__main__":
    main()
