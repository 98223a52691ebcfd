"""Find a number by asking "is it above k?". With `--lies 1`, 142 numbers take 11 questions."""

import fewest


class Comparisons(fewest.TableGame):
    confirm = False  # the number need only be known

    def __init__(self, n: int = 142):
        self.n = n

    def secrets(self):
        return range(1, self.n + 1)

    def guesses(self):
        return range(1, self.n)

    def reply(self, guess, secret):
        return "yes" if secret > guess else "no"
