"""Test pools of samples, to find the few that are bad. Two among 10 take 6 tests."""

from itertools import combinations
from string import ascii_uppercase

import fewest


class GroupTesting(fewest.TableGame):
    """A secret is the bad samples, as in BE. A guess is a pool, which is positive if it holds any."""

    confirm = False  # they need only be known

    def __init__(self, samples: int = 10, bad: int = 2):
        self.samples, self.bad = ascii_uppercase[:samples], bad

    def secrets(self):
        return map("".join, combinations(self.samples, self.bad))

    def guesses(self):
        for size in range(1, len(self.samples) + 1):
            yield from map("".join, combinations(self.samples, size))

    def reply(self, pool, secret):
        return "negative" if set(secret).isdisjoint(pool) else "positive"

    def symmetries(self):
        """Renaming the samples changes nothing. A swap and a rotation generate every renaming."""
        samples = self.samples
        for names in (samples[1::-1] + samples[2:], samples[1:] + samples[:1]):
            renaming = str.maketrans(samples, names)
            yield lambda pool, renaming=renaming: "".join(sorted(pool.translate(renaming)))
