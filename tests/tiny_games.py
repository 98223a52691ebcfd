"""Seeded games so small that every claim about them can be tried. Their numbers are exact."""

import itertools
import random
from fractions import Fraction

from brute_force import GraphRules

from fewest import PositionGame, TableGame

WEIGHTS = [0, Fraction(1, 2), 1, 1, 2, 9]
COSTS = [0, Fraction(1, 2), Fraction(2, 3), 1, 2, 3]


class TinyTable(TableGame):
    """Replies are symmetric under a hidden shuffle. Costs, weights and targets may be, or not."""

    def __init__(self, seed, confirm, hard):
        chance = random.Random(f"{seed} {confirm} {hard}")
        self.confirm, self.hard = confirm, hard
        self.count = chance.choice([3, 4, 4, 5, 5])
        spare = range(self.count, self.count + chance.randint(0, 3))
        self.shuffle = chance.sample(range(self.count), self.count) + chance.sample(
            spare, len(spare)
        )
        if seed % 3 == 0:
            self.shuffle.sort()
        replies = range(1 if hard and seed % 2 else chance.choice([2, 2, 3]))
        self.cells = {}
        for guess, secret in itertools.product(self.guesses(), self.secrets()):
            reply = chance.choice(replies)
            while (guess, secret) not in self.cells:
                self.cells[guess, secret] = reply
                guess, secret = self.shuffle[guess], self.shuffle[secret]
        plain = seed % 4 == 1
        self.weights = self.draw(chance, [1] if plain else chance.choice([[1], WEIGHTS, WEIGHTS]))
        if not any(self.weights[: self.count]):
            self.weights[0] = 1
        self.costs = self.draw(chance, [1] if plain else chance.choice([[1], COSTS, COSTS[1:]]))
        self.targets = self.guesses()
        if not plain and chance.random() < 0.6:
            self.targets = [chance.randrange(3) for _ in self.secrets()]
        self.sets = self.draw(chance, ["", "a", "b", "ab", "ac", "bc"] if hard else [""])

    def draw(self, chance, choices):
        """A value for each guess. Half the time, the shuffle keeps them."""
        values = [chance.choice(choices) for _ in self.guesses()]
        if chance.random() < 0.5:
            for first in self.guesses():
                item = self.shuffle[first]
                while item != first:
                    values[item], item = values[first], self.shuffle[item]
        return values

    def secrets(self):
        return range(self.count)

    def guesses(self):
        return range(len(self.shuffle))

    def reply(self, guess, secret):
        if self.confirm and guess == secret:
            return "win"
        shared = "".join(sorted(self.traits(guess) & self.traits(secret)))
        return f"{self.cells[guess, secret]}{shared}"

    def traits(self, guess):
        return frozenset(self.sets[guess])

    def weight(self, secret):
        return self.weights[secret]

    def cost(self, guess):
        return self.costs[guess]

    def target(self, secret):
        return self.targets[secret]


class FreeTable(TinyTable):
    """Every split into so many parts can be asked for, so the counting rule is exact."""

    def __init__(self, seed, confirm, branches):
        chance = random.Random(f"{seed} {confirm} {branches}")
        self.confirm, self.count = confirm, 6
        splits = itertools.product(range(branches), repeat=self.count)
        distinct = [s for s in splits if list(dict.fromkeys(s)) == list(range(max(s) + 1))]
        self.shuffle = range(len(distinct))
        self.cells = {
            (g, s): reply for g, split in enumerate(distinct) for s, reply in enumerate(split)
        }
        self.weights = chance.sample([1, 1, 2, 3, 20, 30], 6) if seed else [1] * 6
        self.costs, self.sets = [1 + seed] * len(distinct), [""] * len(distinct)
        self.targets = self.secrets()


class TinyGraph(PositionGame):
    """A position is a run of secrets and a mood. Some guesses only change the mood, or nothing."""

    def __init__(self, seed):
        chance = random.Random(seed)
        self.size, moods = chance.randint(3, 5), chance.randint(1, 3)
        self.weights = [chance.choice(WEIGHTS[1:]) if seed % 3 else 1 for _ in range(self.size)]
        if seed % 2:
            self.cost = [chance.choice(COSTS[1:]) for _ in range(3)].__getitem__
        self.edges = {}
        runs = itertools.combinations(range(self.size + 1), 2)
        for (low, end), mood, guess in itertools.product(runs, range(moods), range(3)):
            cut = chance.randrange(low, end)
            self.edges[(low, end, mood), guess] = {
                "below": (low, cut, chance.randrange(moods)),
                "above": (cut, end, chance.randrange(moods)),
            }

    def start(self):
        return 0, self.size, 0

    def guesses(self, position):
        return range(3)

    def parts(self, position, guess):
        return self.edges[position, guess]

    def answer(self, position):
        return position[0] if self.count(position) == 1 else None

    def count(self, position):
        return position[1] - position[0]

    def weight(self, position):
        return sum(self.weights[position[0] : position[1]])


class BoundedGraph(TinyGraph):
    """Its author knows the worst case of each position, or nearly."""

    def __init__(self, seed):
        super().__init__(seed)
        self.truth = GraphRules(TinyGraph(seed), "worst")

    def lower_bound(self, position):
        return max(0, self.truth.value(position, None) - Fraction(position[2], 4))


class LeakyGraph(TinyGraph):
    """Its parts weigh more, or less, than the position that they came from."""

    def __init__(self, seed, power):
        super().__init__(seed)
        self.power = power

    def parts(self, position, guess):
        low, end, mood = position
        return {"below": (low, low + 1, mood), "above": (low + 1, end, mood)}

    def weight(self, position):
        return self.count(position) ** self.power
