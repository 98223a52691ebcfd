"""A fox hides in a row of holes, and each night it moves to a next one. Five holes take 6 days."""

from itertools import combinations

import fewest


class Fox(fewest.PositionGame):
    """A position has a bit for each hole where the fox may be. Each day, each hunter looks into one."""

    def __init__(self, holes: int = 5, hunters: int = 1):
        self.holes, self.hunters = holes, hunters
        self.row = (1 << holes) - 1

    def start(self):
        return self.row

    def guesses(self, position):
        likely = [1 << hole for hole in range(self.holes) if position >> hole & 1]
        return map(sum, combinations(likely, min(self.hunters, len(likely))))

    def parts(self, position, looks):
        missed = position & ~looks
        return {"caught": "caught", "missed": (missed << 1 | missed >> 1) & self.row}

    def count(self, position):
        return 1 if position == "caught" else position.bit_count()

    def answer(self, position):
        return "caught" if position == "caught" else None

    def label(self, item):
        if item == "caught":
            return item
        return "+".join(str(hole + 1) for hole in range(self.holes) if item >> hole & 1)
