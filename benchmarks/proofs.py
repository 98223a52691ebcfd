"""Times `solve`, `solve --proof` and `verify` as whole commands on two threads, as a Markdown table.

Give words to run only the cases whose names contain one. FEWEST_DATA names the word lists' folder.
"""

import gzip
import json
import sys
from pathlib import Path

from run import ANSWERS, AVERAGE, CASES, SCRATCH, Case, measure

NAMES = (
    "tower 7, worst",
    "Mastermind 4x6",
    "Mastermind 4x7",
    "Mastermind 4x8",
    "Mastermind 5x6",
    "Bulls and Cows",
    "Wordle 2023 from tarse, hard",
    "Wordle, worst",
    "Wordle, every opener",
    "Wordle, losses within 3",
    "weighted Wordle from salet",
    "weighted faults 100x100, with costs",
)
PROVED = [
    *(case for case in CASES if case.name in NAMES),
    Case("Mastermind 5x6, consistent", ["mastermind", "pegs=5", *AVERAGE, "--rule", "consistent"]),
    Case("Hotter Colder 500, worst", ["hotter-colder", "n=500"]),
]
FEWEST, OPTIONS = [sys.executable, "-m", "fewest"], ["--json", "--threads", "2"]


def row(case):
    strategy, proof = (str(Path(SCRATCH.name) / name) for name in ("s.json", "p.jsonl.gz"))
    solve = [*FEWEST, "solve", *case.arguments, *OPTIONS, "-o", strategy]
    plain, _, _ = measure(solve)
    proving, proving_peak, _ = measure([*solve, "--proof", proof])
    checking, checking_peak, output = measure([*FEWEST, "verify", strategy, proof, *OPTIONS])
    verdict = json.loads(output)
    if not verdict["optimal"]:
        sys.exit(f"{case.name}: the strategy and the proof do not meet")
    with gzip.open(proof) as file:
        lines = sum(1 for _ in file)
    return [
        case.name,
        f"{proving:.1f} ({proving / plain:.1f}x)",
        f"{checking:.1f} ({checking / proving:.1f}x)",
        f"{proving_peak:.0f}, {checking_peak:.0f}",
        f"{lines:,}",
        f"{Path(proof).stat().st_size / 10**6:.2f}",
    ]


def main(words):
    print("| case | with proof | verify | peak MB | lines | MB gzipped |")
    print("| --- " * 6 + "|")
    for case in PROVED:
        if words and not any(word in case.name for word in words):
            continue
        if "wordle" in case.arguments and not ANSWERS.exists():
            print(f"| {case.name} | skipped: set FEWEST_DATA |")
        else:
            print("|", " | ".join(map(str, row(case))), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
