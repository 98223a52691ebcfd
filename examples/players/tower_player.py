"""Plays the tower perfectly, up to four pieces: fewest judge tower -- python tower_player.py"""

from functools import cache
from itertools import permutations

pieces = int(input())
orders = ["".join(order) for order in permutations("ABCDEFGH"[:pieces])]


def parts(guess, candidates):
    found = {}
    for order in candidates:
        found.setdefault(sum(a == b for a, b in zip(guess, order, strict=True)), []).append(order)
    return {placed: tuple(part) for placed, part in found.items() if placed < pieces}


@cache
def best(candidates):
    """The guesses needed, and the one to start with."""
    return min(
        (1 + max((best(part)[0] for part in split), default=0), guess)
        for guess in orders
        if candidates not in (split := parts(guess, candidates).values())
    )


candidates = tuple(orders)
while candidates:
    guess = best(candidates)[1]
    print("?", guess, flush=True)
    candidates = parts(guess, candidates).get(int(input()))
