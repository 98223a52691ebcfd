"""Small seeded games, for comparing solvers."""

import functools
import itertools
import math
import random
from fractions import Fraction

import pytest

from fewest import PositionGame, TableGame


def seeds(quick, slow, release=0):
    """The first few are quick tests, the next slow ones, and any others are run for a release."""
    return [
        *range(quick),
        *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, slow)),
        *(pytest.param(seed, marks=pytest.mark.release) for seed in range(slow, release)),
    ]


class RandomTable(TableGame):
    """Has guesses that cannot win, repeated and useless guesses, and secrets that look alike."""

    def __init__(self, seed, confirm=True, priced=False, most=9):
        chance = random.Random(seed)
        self.confirm = confirm
        self.count = chance.randint(1, most)
        replies = chance.choice([2, 2, 3, 3, 4, 6])
        columns = self.count + chance.randint(0, 6)
        self.cells = [
            [chance.randrange(replies) for _ in range(self.count)] for _ in range(columns)
        ]
        for _ in range(chance.randint(0, 2)):
            self.cells[chance.randrange(columns)] = list(chance.choice(self.cells))
        if chance.random() < 0.3:
            self.cells[chance.randrange(columns)] = [0] * self.count
        if chance.random() < 0.3:
            for column in self.cells:
                column[-1] = column[0]
        self.weights = [chance.choice([0, 1, 1, 2, 7, 0.5]) for _ in range(self.count)]
        self.weights[0] += 1
        self.costs = [chance.choice([1, 1, 2, 3, 0.1, Fraction(2, 3), 0]) for _ in range(columns)]
        self.kinds = [chance.randrange(4) for _ in range(self.count)]
        self.has = {name: priced and chance.random() < 0.6 for name in ("weight", "cost", "target")}

    def secrets(self):
        return range(self.count)

    def guesses(self):
        return range(len(self.cells))

    def reply(self, guess, secret):
        return "win" if self.confirm and guess == secret else self.cells[guess][secret]

    def weight(self, secret):
        return self.weights[secret] if self.has["weight"] else 1

    def cost(self, guess):
        return self.costs[guess] if self.has["cost"] else 1

    def target(self, secret):
        """Secrets that no guess separates share a target."""
        first_alike = next(s for s in self.secrets() if all(c[s] == c[secret] for c in self.cells))
        return self.kinds[first_alike] if self.has["target"] else first_alike


class RandomCircle(TableGame):
    """Points on circles, where a reply depends on distance alone: turning is a symmetry."""

    def __init__(self, seed, confirm=True):
        chance = random.Random(seed)
        self.confirm = confirm
        self.around, self.rings = chance.choice([(3, 3), (4, 2), (5, 2), (8, 1), (9, 1), (6, 1)])
        self.spare = chance.randint(0, 1)
        self.mirror = chance.random() < 0.5
        keys = itertools.product(range(4), range(3), range(self.around))
        self.cells = {key: chance.randrange(3) for key in keys}

    def secrets(self):
        return itertools.product(range(self.rings), range(self.around))

    def guesses(self):
        return itertools.product(range(self.rings + self.spare), range(self.around))

    def reply(self, guess, secret):
        gap = (guess[1] - secret[1]) % self.around
        gap = min(gap, self.around - gap) if self.mirror else gap
        return "hit" if guess == secret else self.cells[guess[0], secret[0], gap]

    def symmetries(self):
        yield lambda point: (point[0], (point[1] + 1) % self.around)
        if self.mirror:
            yield lambda point: (point[0], -point[1] % self.around)


class RandomTraits(TableGame):
    """Defines the hard rule: the reply shows the shared traits, and a little more."""

    def __init__(self, seed):
        chance = random.Random(seed)
        self.count = chance.randint(1, 9)
        guesses = range(self.count + chance.randint(0, 8))
        self.sets = [frozenset(t for t in range(3) if chance.random() < 0.5) for _ in guesses]
        self.noise = [[chance.random() < 0.3 for _ in range(self.count)] for _ in guesses]

    def secrets(self):
        return range(self.count)

    def guesses(self):
        return range(len(self.sets))

    def traits(self, guess):
        return self.sets[guess]

    def reply(self, guess, secret):
        shared = sorted(self.sets[guess] & self.sets[secret])
        return "win" if guess == secret else f"{shared} {self.noise[guess][secret]}"


def random_problems(seed):
    """Games of every kind, each with the rules that it defines."""
    for confirm in (True, False):
        for game in (
            RandomTable(seed, confirm),
            RandomTable(seed, confirm, priced=True, most=7),
            RandomCircle(seed, confirm),
        ):
            yield game, "any"
            yield game, "consistent"
    yield RandomTraits(seed), "hard"


class RandomGraph(PositionGame):
    """A position is a count and a mood. Some guesses only change the mood, so there are cycles."""

    def __init__(self, seed):
        chance = random.Random(seed)
        self.size, moods = chance.randint(2, 7), chance.randint(1, 4)
        self.costs = [chance.choice([1, 2, 0.5]) for _ in range(3)] if seed % 2 else None
        if self.costs:
            self.cost = self.costs.__getitem__
        self.edges = {}
        for count, mood, guess in itertools.product(range(2, 8), range(moods), range(3)):
            cut = chance.choice([0, 0, chance.randrange(count), chance.randrange(count)])
            sizes = enumerate([cut, count - cut])
            self.edges[(count, mood), guess] = {r: (n, chance.randrange(moods)) for r, n in sizes}

    def start(self):
        return self.size, 0

    def guesses(self, position):
        return range(3)

    def parts(self, position, guess):
        return self.edges[position, guess]

    def answer(self, position):
        return "found" if position[0] == 1 else None

    def count(self, position):
        return position[0]


def value_by_iteration(game, objective, cap, start=None):
    """The plain recurrence on guesses left. Forty is more than these games can make use of."""

    @functools.cache
    def value(position, left):
        if game.answer(position) is not None:
            return 0
        if left == 0 and objective == "losses":
            can_end = value_by_iteration(game, "size", None, position) < math.inf
            return game.count(position) if can_end else math.inf
        return min(
            (after(position, g, left) for g in game.guesses(position) if left), default=math.inf
        )

    def after(position, guess, left):
        rest = [value(p, left - 1) for p in game.parts(position, guess).values() if game.count(p)]
        if objective == "worst":
            return game.cost(guess) + max(rest)
        charges = {"average": game.cost(guess) * game.count(position), "size": 1, "losses": 0}
        return charges[objective] + sum(rest)

    return value(start or game.start(), cap or 40)
