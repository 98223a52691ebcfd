"""One coin is light or heavy: find which, and how. 12 coins take 3 weighings, and 39 take 4."""

from itertools import product

import fewest


class Coins(fewest.PositionGame):
    """Only counts matter: of coins that may be either (U), only light (L), or only heavy (H).

    A weighing says how many of each go on each pan; good coins (G) make up the difference.
    """

    replies = ("left", "level", "right")

    def __init__(self, coins: int = 12):
        self.coins = coins

    def start(self):
        return self.coins, 0, 0

    def guesses(self, position):
        good = self.coins - sum(position)
        for (u1, u2), (l1, l2), (h1, h2) in product(*map(share_out, position)):
            left, right = (u1, l1, h1), (u2, l2, h2)
            if left >= right and any(left) and abs(sum(left) - sum(right)) <= good:
                yield left, right

    def parts(self, position, weighing):
        (u, light, heavy), ((u1, l1, h1), (u2, l2, h2)) = position, weighing
        level = u - u1 - u2, light - l1 - l2, heavy - h1 - h2
        return {"left": (0, u2 + l2, u1 + h1), "level": level, "right": (0, u1 + l1, u2 + h2)}

    def count(self, position):
        return 2 * position[0] + position[1] + position[2]

    def answer(self, position):
        return {(0, 1, 0): "the L coin is light", (0, 0, 1): "the H coin is heavy"}.get(position)

    def label(self, item):
        if isinstance(item, str):
            return item
        pans = (zip((*pan, max(map(sum, item)) - sum(pan)), "ULHG", strict=True) for pan in item)
        return ":".join("+".join(f"{n}{kind}" for n, kind in pan if n) for pan in pans)


def share_out(n):
    """Every way to put some of n coins on the pans. The likeliest to help, a third each, come first."""
    ways = [(a, b) for a in range(n + 1) for b in range(n + 1 - a)]
    return sorted(ways, key=lambda way: abs(3 * way[0] - n) + abs(3 * way[1] - n))
