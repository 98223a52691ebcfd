"""Against an oracle that may lie, a secret stays a candidate until too many replies deny it."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from fewest.model.game import Guess, Position, Reply, Secret
from fewest.model.rules import Parts
from fewest.model.variants.rules import VariantRules
from fewest.util.bits import list_bits

CHANCE_OF_LIE = 0.3  # at each turn of a random oracle that has one left


class Doubts(NamedTuple):
    """The secrets that no reply denies, those that at most one denies, and so on."""

    sets: tuple[int, ...]
    won: bool = False


class LieRules(VariantRules):
    objectives = ("worst",)

    def start(self) -> Doubts:
        return Doubts((self.everything,) * (self.game.lies + 1))

    def parts(self, position: Doubts, guess: Guess) -> dict[Reply, Doubts]:
        """A win is never faked or withheld, so any other reply rules the guess out."""
        split, sets = self.split(self.everything, guess), position.sets
        own = sum(1 << ~part for part in split.values() if part < 0)
        pairs = [(kept, denied & ~own) for kept, denied in zip(sets, (0, *sets), strict=False)]
        parts = {}
        for reply, truthful in split.items():
            if truthful < 0:
                part = Doubts((own & sets[-1],) * len(sets), won=True)
            else:
                part = Doubts(tuple([kept & truthful | denied for kept, denied in pairs]))
            if part.sets[-1]:
                parts[reply] = part
        return parts

    def has_ended(self, position: Doubts) -> bool:
        return position.won or self.is_settled(position.sets[-1])

    def answer(self, position: Doubts) -> str | None:
        index = position.sets[-1].bit_length() - 1
        return self.label_answer(index) if self.has_ended(position) else None

    def count(self, position: Doubts) -> int:
        return position.sets[-1].bit_count()

    def weight(self, position: Doubts) -> int:
        return self.count(position)

    def divides_weight(self, position: Doubts, parts: object) -> bool:
        return False

    def candidates(self, position: Doubts) -> list[Secret]:
        """Those that need the fewest lies come first."""
        return [self.base.secrets[index] for level in list_levels(position) for index in level]

    def list_known_replies(self, position: Doubts, guess: Guess) -> list[Reply]:
        return list(self.split(self.everything, guess))

    def list_true_replies(self, secret: Secret, guess: Guess, parts: Parts) -> list[Reply]:
        index = self.base.secret_index[secret]
        return [reply for reply, part in parts.items() if part.sets[-1] >> index & 1]

    def hold_secret(
        self, position: Doubts, chance: Random
    ) -> Callable[[Position, Guess, Parts], Reply]:
        secret = self.base.secrets[self.draw_secret(position.sets[-1], chance)]

        def pick(position: Doubts, guess: Guess, parts: Parts) -> Reply:
            truth = self.game.base.reply(guess, secret)
            lies = [each for each in self.list_true_replies(secret, guess, parts) if each != truth]
            return chance.choice(lies) if lies and chance.random() < CHANCE_OF_LIE else truth

        return pick

    def list_false_moves(self, position: Doubts, moves: Sequence[tuple[Guess, Reply]]) -> list[int]:
        """From 1: the moves whose reply no candidate gives."""
        reply_to, candidates = self.game.base.reply, self.candidates(position)
        return [
            number
            for number, (guess, reply) in enumerate(moves, 1)
            if all(reply_to(guess, secret) != reply for secret in candidates)
        ]


def list_levels(position: Doubts) -> list[list[int]]:
    """The candidates' numbers, by how many replies deny them."""
    sets = position.sets
    return [list_bits(more & ~fewer) for more, fewer in zip(sets, (0, *sets), strict=False)]
