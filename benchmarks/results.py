"""Writes docs/results.md: python benchmarks/results.py [SECONDS] [SECONDS FOR THE OPEN CASES]"""

import sys
import tempfile
from pathlib import Path

import fewest
from fewest.model.progress import deadline_in, until

GAMES = {
    **{f"tower {n}": fewest.Tower(n) for n in range(2, 8)},
    **{
        f"Mastermind {pegs}x{colors}": fewest.Mastermind(pegs, colors)
        for pegs, most in ((2, 6), (3, 6), (4, 8), (5, 6))
        for colors in range(most if pegs < 4 else 4, most + 1)
    },
    **{
        f"Bulls and Cows {d}x{s}": fewest.BullsAndCows(d, s)
        for d, s in ((3, 10), (4, 8), (4, 9), (4, 10))
    },
}
OPEN = {("tower 7", "average", "any"), ("Mastermind 5x6", "average", "any")}
COLUMNS = [
    (objective, rule) for objective in ("worst", "average") for rule in ("any", "consistent")
]
MOST_NODES_PROVED = 15_000
INTRODUCTION = """# Results

Optima, or bounds where the search did not finish; for the average, totals over all secrets. Mastermind is
pegs x colours, and Bulls and Cows digits x symbols. ✓ means that a proof was written and checked, which is
tried for the smaller searches only. We claim none of these as new: Koyama and Lai, Goddard, Ville and
Slovesnov published many of them.

`make results` writes this page. This run allowed {:g} s a case, and {:g} s for each of the two open averages,
on the machine in [Performance](performance.md).

| game | worst | worst, consistent | average | average, consistent |
| --- | --- | --- | --- | --- |
"""


def cell(game, seconds, folder, **problem):
    result = fewest.solve(game, time_limit=seconds, **problem)
    if not result.optimal:
        return f"{result.lower} to {result.upper or '?'} ({result.seconds:.0f} s)"
    checked = False
    if result.nodes <= MOST_NODES_PROVED:
        with until(deadline_in(seconds)):
            fewest.solve(game, proof=folder / "proof.jsonl", **problem)
            assert fewest.verify(result, folder / "proof.jsonl").optimal
            checked = True
    return f"**{result.upper}**{' ✓' * checked} ({result.seconds:.1f} s)"


def main(seconds=60, longer=1800):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, game in GAMES.items():
            cells = [
                cell(
                    game,
                    longer if (name, o, r) in OPEN else seconds,
                    Path(folder),
                    objective=o,
                    rule=r,
                )
                for o, r in COLUMNS
            ]
            rows.append(f"| {name} | {' | '.join(cells)} |\n")
            print(rows[-1], end="", flush=True)
    page = Path(__file__).parent.parent / "docs/results.md"
    page.write_text(INTRODUCTION.format(seconds, longer) + "".join(rows))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
