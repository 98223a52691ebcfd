"""Solves each size, objective and rule, and rewrites the table in docs/reference/results.md.

Give words to solve only the games whose names contain one, and keep the other rows.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import fewest

PAGE = Path(__file__).parent.parent / "docs/reference/results.md"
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
COLUMNS = list(product(("worst", "average"), ("any", "consistent")))
SECONDS = 60
LONGER = {("tower 7", "average", "consistent"): 300}  # seconds
LISTED_ABOVE = {("tower 7", "average", "any"), ("Mastermind 5x7", "average", "any")}
METHOD = f"""
`make results` writes this section. A case gets {SECONDS} s on one thread, but the tower of 7's \
consistent average gets five minutes.

| game | worst | worst, consistent | average | average, consistent |
| --- | --- | --- | --- | --- |
"""


def cell(game, seconds, **problem):
    result = fewest.solve(game, time_limit=seconds, **problem)
    if not result.optimal:
        assert result.strategy is None or fewest.verify(result).upper == result.upper
        return f"{result.lower} to {result.upper or '?'}"
    with tempfile.TemporaryDirectory() as folder:
        fewest.solve(game, proof=(proof := Path(folder) / "proof.jsonl.gz"), **problem)
        checked = fewest.verify(result, proof, threads=1)
    assert checked.optimal, checked.reason
    return str(result.upper)


def write_row(name, row):
    """At once, as the whole run is long."""
    introduction, _, table = PAGE.read_text().partition(HEADING)
    rows = {line.split(" | ")[0].removeprefix("| "): line for line in table.splitlines(True)}
    rows[name] = row
    PAGE.write_text(introduction + HEADING + METHOD + "".join(rows.get(each, "") for each in GAMES))


def main(words):
    for name, game in GAMES.items():
        if words and not any(word in name for word in words):
            continue
        cells = []
        for objective, rule in COLUMNS:
            if (name, objective, rule) in LISTED_ABOVE:
                cells.append("[above](#longer-searches)")
                continue
            seconds = LONGER.get((name, objective, rule), SECONDS)
            cells.append(cell(game, seconds, objective=objective, rule=rule, threads=1))
        row = f"| {name} | {' | '.join(cells)} |\n"
        print(row, end="", flush=True)
        write_row(name, row)


if __name__ == "__main__":
    main(sys.argv[1:])
