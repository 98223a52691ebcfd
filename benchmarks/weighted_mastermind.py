"""Mastermind with likelier secrets, for the benchmark."""

import random

import fewest


class WeightedMastermind(fewest.Mastermind):
    """`law` is "red", which keeps most of the symmetries, or "zipf", which keeps none."""

    def __init__(self, colors: int = 6, law: str = "zipf"):
        super().__init__(4, colors)
        codes = list(self.secrets())
        random.Random(1).shuffle(codes)
        self.law, self.ranks = law, {code: rank for rank, code in enumerate(codes, 1)}

    def weight(self, secret):
        if self.law == "red":
            return 3 if secret[0] == 0 else 1
        return 100_000 // self.ranks[secret]
