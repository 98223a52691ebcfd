"""Games that are shaped so that each of the kernel's pruning rules fires."""

import copy
import itertools
import random

import fewest


class Noise(fewest.TableGame):
    """Random replies. With `skew` above 1, each reply is that much likelier than the next."""

    def __init__(self, seed, secrets, guesses, replies, *, skew=1, confirm=True):
        self.chance = random.Random(seed)
        self.count, self.confirm = secrets, confirm
        odds = [skew**-reply for reply in range(replies)]
        self.cells = [self.chance.choices(range(replies), odds, k=secrets) for _ in range(guesses)]

    def secrets(self):
        return range(self.count)

    def guesses(self):
        return range(len(self.cells))

    def reply(self, guess, secret):
        return -1 if self.confirm and guess == secret else self.cells[guess][secret]

    def keep_secrets(self, count):
        smaller = copy.copy(self)
        smaller.count = count
        return smaller

    def repeat_guesses(self, times):
        larger = copy.copy(self)
        larger.cells = self.cells * times
        return larger

    def keep_guesses(self, count):
        smaller = copy.copy(self)
        smaller.cells = self.cells[:count]
        return smaller


class Priced(Noise):
    """Has weights and costs. Each guess has a later copy, whose cost may be higher or lower."""

    def __init__(self, *sizes, **options):
        super().__init__(*sizes, **options)
        self.cells *= 2
        self.weights = [self.chance.randint(1, 9) for _ in self.secrets()]
        self.costs = [self.chance.randint(2, 5) for _ in self.guesses()]

    def weight(self, secret):
        return self.weights[secret]

    def cost(self, guess):
        return self.costs[guess]


class Weighted(Noise):
    """Its weights are mild, or follow Zipf's law, or a few are heavy, or many are 0."""

    def __init__(self, seed, *sizes, **options):
        super().__init__(seed, *sizes, **options)
        draw = [
            lambda rank: self.chance.randint(10, 70),
            lambda rank: 10**9 // (rank + 1),
            lambda rank: 300 if rank < 3 else 1,
            lambda rank: self.chance.choice([0, 0, 1, 3]) + (rank == 0),
        ][seed % 4]
        self.weights = [draw(rank) for rank in self.secrets()]
        self.chance.shuffle(self.weights)

    def weight(self, secret):
        return self.weights[secret]


class Faults(Weighted):
    """Tests with uneven costs, which few secrets fail. Some secrets may need only the same repair."""

    def __init__(self, seed, secrets, guesses, replies=2):
        super().__init__(seed, secrets, guesses, replies, skew=4, confirm=False)
        self.costs = [self.chance.choice([0.5, 1, 2, 3, 7, 20]) for _ in self.guesses()]
        self.costs[0] *= seed % 5 > 0
        self.repairs = secrets if seed % 3 else secrets // 2

    def cost(self, guess):
        return self.costs[guess]

    def target(self, secret):
        return secret % self.repairs


class Uneven(Noise):
    """Most guesses have two likely replies, and one in five has more."""

    def __init__(self, seed, secrets, guesses, replies):
        super().__init__(seed, secrets, guesses, replies, skew=1.6)
        for column in self.cells:
            if self.chance.random() < 0.8:
                column[:] = self.chance.choices(range(3), [8, 5, 1], k=secrets)


class Twins(Noise):
    """Each guess has a later copy. A greedy rule prefers the one that is named like a candidate."""

    def __init__(self, *sizes, **options):
        super().__init__(*sizes, **options, confirm=False)
        self.cells *= 2


class Families(Noise):
    """Secrets come in fours that few guesses separate, as with fight, light, might and night."""

    def __init__(self, seed, secrets, guesses, replies, *, together):
        super().__init__(seed, secrets, guesses, replies)
        for column, first in itertools.product(self.cells, range(0, secrets, 4)):
            allowed = column[first : first + (1 if self.chance.random() < together else 2)]
            column[first : first + 4] = self.chance.choices(allowed, k=4)


class Anagrams(Noise):
    """Guesses come in fives whose largest parts are nearly the same, as with stare and tears."""

    def __init__(self, seed, secrets, guesses, replies, *, apart=2):
        super().__init__(seed, secrets, guesses, replies)
        for guess, column in enumerate(self.cells):
            if guess % 5 == 0:
                largest = self.chance.sample(range(secrets), secrets // 2)
            for secret in self.chance.sample(largest, len(largest) - apart):
                column[secret] = 0


class Rings(fewest.TableGame):
    """Points on rings. A reply depends on the rings and the angle, so turning is a symmetry."""

    def __init__(self, seed, rings, around, replies):
        chance = random.Random(seed)
        self.rings, self.around = rings, around
        keys = itertools.product(range(rings), range(rings), range(around))
        self.cells = {key: chance.randrange(replies) for key in keys}

    def secrets(self):
        return itertools.product(range(self.rings), range(self.around))

    def reply(self, guess, secret):
        angle = (guess[1] - secret[1]) % self.around
        return -1 if guess == secret else self.cells[guess[0], secret[0], angle]

    def symmetries(self):
        yield lambda point: (point[0], (point[1] + 1) % self.around)


class Traits(Noise):
    """Defines the hard rule: a reply shows the traits that guess and secret share, and some noise."""

    def __init__(self, *sizes):
        super().__init__(*sizes)
        self.sets = [frozenset(self.chance.sample(range(5), 2)) for _ in self.guesses()]

    def traits(self, guess):
        return self.sets[guess]

    def reply(self, guess, secret):
        shared = sorted(self.sets[guess] & self.sets[secret])
        return f"{shared} {super().reply(guess, secret)}"
