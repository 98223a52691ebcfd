"""Times `solve` on position games, beside the few lines that one would write instead.

Both go through the game's own methods, as whole commands on one thread. Give words to run only the
cases whose names contain one.
"""

import itertools
import json
import math
import subprocess
import sys
from functools import cache

from run import AVERAGE, measure

from fewest.games.loader import build_game, load_class, read_parameters

PATIENCE = 20  # seconds, for a plain search


def recurse(game, is_total):
    """Every guess at every position. Play must never come back to one."""

    @cache
    def value(position):
        if game.answer(position) is not None:
            return 0
        join, charge = (sum, game.count(position)) if is_total else (max, 1)
        splits = (game.parts(position, guess).values() for guess in game.guesses(position))
        return charge + min((join(map(value, parts)) for parts in splits), default=math.inf)

    return value(game.start())


def deepen(game, _):
    """The first guess that works, in ever more guesses, counting where the game has `replies`."""
    branches = len(game.replies) if game.replies else math.inf

    @cache
    def is_enough(position, left):
        if game.answer(position) is not None:
            return True
        for guess in game.guesses(position) if left else ():
            parts = [part for part in game.parts(position, guess).values() if game.count(part)]
            if all(game.count(part) <= branches ** (left - 1) for part in parts) and all(
                is_enough(part, left - 1) for part in parts
            ):
                return True
        return False

    return next(left for left in itertools.count() if is_enough(game.start(), left))


CASES = {
    "2 eggs, 1,000 floors": (recurse, "eggs.py floors=1000", []),
    "3 eggs, 1,000 floors": (recurse, "eggs.py floors=1000 eggs=3", []),
    "2 eggs, 1,000 floors, average": (recurse, "eggs.py floors=1000", AVERAGE),
    "3 eggs, 1,000 floors, average": (recurse, "eggs.py floors=1000 eggs=3", AVERAGE),
    "120 coins": (deepen, "coins.py coins=120", []),
    "121 coins": (deepen, "coins.py coins=121", []),
    "363 coins": (deepen, "coins.py coins=363", []),
    "liar, 16 numbers, two lies": (deepen, "liar.py", []),
    "liar, 60 numbers, one lie": (deepen, "liar.py n=60 lies=1", []),
    "fox, 20 holes, two hunters": (deepen, "fox.py holes=20 hunters=2", []),
    "sorting 10": (deepen, "sorting.py items=10", []),
    "median of 8": (deepen, "median.py items=8", []),
}


def search_plainly(name):
    search, words, options = CASES[name]
    file, *parameters = words.split()
    kind = load_class(f"examples/{file}")
    sys.setrecursionlimit(10**5)
    print(search(build_game(kind, read_parameters(kind, parameters)), options == AVERAGE))


def row(name):
    search, words, options = CASES[name]
    solve = [sys.executable, "-m", "fewest", "solve", *f"examples/{words}".split(), *options]
    seconds, peak, output = measure([*solve, "--json", "--threads", "1"])
    result, plain = json.loads(output), [sys.executable, __file__, "--plain", name]
    try:
        theirs = subprocess.run(plain, capture_output=True, timeout=PATIENCE, check=True).stdout
        if not result["lower"] == result["upper"] == int(theirs):
            sys.exit(f"{name}: the two searches disagree")
        plain_seconds = measure(plain)[0]
        beside = f"{plain_seconds:.2f} ({plain_seconds / seconds:.1f}x)"
    except subprocess.TimeoutExpired:
        beside = f"over {PATIENCE}"
    figures = result["upper"], f"{seconds:.2f}", f"{result['nodes']:,}", f"{peak:.0f}"
    return [name, *figures, f"{search.__name__}: {beside}"]


def main(words):
    print("| case | optimum | seconds | nodes | peak MB | plain search |")
    print("| --- " * 6 + "|")
    for name in CASES:
        if not words or any(word in name for word in words):
            print("|", " | ".join(map(str, row(name))), "|", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--plain"]:
        search_plainly(sys.argv[2])
    else:
        main(sys.argv[1:])
