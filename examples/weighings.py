"""One coin is heavy or light. Three weighings, planned ahead, find it among 12: try --static."""

from itertools import combinations
from string import ascii_uppercase

import fewest


class Weighings(fewest.TableGame):
    """A secret is a coin and its fault, as in C+ or C-. A guess is the two pans, as in AB:CD."""

    confirm = False  # the coin need only be known

    def __init__(self, coins: int = 12):
        self.coins = ascii_uppercase[:coins]

    def secrets(self):
        return [coin + fault for coin in self.coins for fault in "+-"]

    def guesses(self):
        for size in range(1, len(self.coins) // 2 + 1):
            for left in combinations(self.coins, size):
                others = [coin for coin in self.coins if coin not in left]
                for right in combinations(others, size):
                    yield f"{''.join(left)}:{''.join(right)}"

    def reply(self, guess, secret):
        """Which pan sinks."""
        coin, fault = secret
        if coin not in guess:
            return "level"
        is_on_left = guess.index(coin) < guess.index(":")
        return "left" if is_on_left == (fault == "+") else "right"

    def symmetries(self):
        """Renaming the coins changes nothing. A swap and a rotation generate every renaming."""
        coins = self.coins
        for names in (coins[1::-1] + coins[2:], coins[1:] + coins[:1]):
            renaming = str.maketrans(coins, names)
            yield (
                lambda guess, renaming=renaming: sort_pans(guess.translate(renaming)),
                lambda secret, renaming=renaming: secret.translate(renaming),
            )


def sort_pans(guess):
    return ":".join("".join(sorted(pan)) for pan in guess.split(":"))
