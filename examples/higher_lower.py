"""Guess a number, and hear whether the secret is higher or lower. 100 numbers take 7 guesses."""

import fewest


class HigherLower(fewest.TableGame):
    def __init__(self, n: int = 100):
        self.n = n

    def secrets(self):
        return range(1, self.n + 1)

    def reply(self, guess, secret):
        return "higher" if secret > guess else "lower" if secret < guess else "right"

    def header(self):
        return str(self.n)
