"""Find the highest floor that an egg survives. Two eggs and 100 floors take 14 drops."""

import fewest


class Eggs(fewest.PositionGame):
    """A position is the eggs and the floors in doubt. Drop from the first of those, the second..."""

    replies = ("breaks", "survives")

    def __init__(self, eggs: int = 2, floors: int = 100):
        self.eggs, self.floors = eggs, floors

    def start(self):
        return self.eggs, self.floors

    def guesses(self, position):
        eggs, floors = position
        return range(1, floors + 1) if eggs else ()

    def parts(self, position, floor):
        eggs, floors = position
        return {"breaks": (eggs - 1, floor - 1), "survives": (eggs, floors - floor)}

    def answer(self, position):
        return "known" if position[1] == 0 else None

    def count(self, position):
        return position[1] + 1
