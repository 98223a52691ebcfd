"""Sort some items by comparing two at a time. Five items take 7 comparisons."""

from itertools import permutations

import fewest


class Sorting(fewest.TableGame):
    confirm = False  # the order need only be known

    def __init__(self, items: int = 5):
        self.items = "abcdefghi"[:items]

    def secrets(self):
        return ["<".join(order) for order in permutations(self.items)]

    def guesses(self):
        return [f"{one}<{other}?" for one, other in permutations(self.items, 2)]

    def reply(self, guess, secret):
        return "yes" if secret.index(guess[0]) < secret.index(guess[2]) else "no"

    def symmetries(self):
        """Renaming the items changes nothing. A swap and a rotation generate every renaming."""
        items = self.items
        for names in (items[1::-1] + items[2:], items[1:] + items[:1]):
            yield lambda text, names=names: text.translate(str.maketrans(items, names))
