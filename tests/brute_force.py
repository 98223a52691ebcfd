"""The true value of every position of a tiny game, from the definition in docs/internals/proofs.md.

Nothing here comes from `fewest`: no bound, no symmetry, and no guess is skipped.
"""

import functools
import itertools
import math
from fractions import Fraction

WON = "won"


class Rules:
    """A subclass says what has `ended`, the legal `guesses`, their `parts`, and what things weigh."""

    def __init__(self, game, objective, rule="any"):
        self.game, self.average, self.rule = game, objective == "average", rule
        self.objective = objective
        self.value = functools.cache(self.value)
        self.parts = functools.cache(self.parts)

    def value(self, position, left, unfinished=math.inf):
        """With `left` guesses, or any number for None. A game cut short is worth `unfinished`."""
        if self.has_ended(position):
            return 0
        if left == 0:
            return self.weight(position) if self.objective == "losses" else unfinished
        values = (
            self.value_of(guess, position, left, unfinished) for guess in self.guesses(position)
        )
        return min(values, default=math.inf)

    def value_of(self, guess, position, left, unfinished=math.inf):
        if left == 0:
            return unfinished
        later = self.enough if left is None else left - 1
        rest = [self.value(p, later, unfinished) for p in self.parts(position, guess).values()]
        if self.objective in ("size", "losses"):
            return (self.objective == "size") + sum(rest)
        if self.average:
            return self.game.cost(guess) * self.weight(position) + sum(rest)
        return self.game.cost(guess) + max(rest)

    def routes(self, start):
        """Every position that play can reach, with moves that lead to it."""
        found, waiting = {start: []}, [start]
        for position in waiting:
            for guess in () if self.has_ended(position) else self.guesses(position):
                for reply, part in self.parts(position, guess).items():
                    if part not in found:
                        found[part] = [*found[position], [str(guess), str(reply)]]
                        waiting.append(part)
        return found


class TableRules(Rules):
    """A position is WON, or the candidates and the traits that a guess must have."""

    def __init__(self, game, objective, rule):
        super().__init__(game, objective, rule)
        self.start = tuple(game.secrets()), frozenset()
        self.enough = len(self.start[0])  # a guess worth making rules a candidate out
        self.ending = functools.cache(self.ending)

    def has_ended(self, position):
        if position == WON:
            return True
        return not self.game.confirm and len(set(map(self.ending, position[0]))) == 1

    def ending(self, secret):
        """The targets of all the secrets that no guess tells from this one."""
        game, guesses = self.game, list(self.game.guesses())
        alike = (
            s
            for s in self.start[0]
            if all(game.reply(g, s) == game.reply(g, secret) for g in guesses)
        )
        return frozenset(map(game.target, alike))

    def guesses(self, position):
        candidates, required = position
        if self.rule == "consistent":
            return candidates
        return [guess for guess in self.game.guesses() if required <= self.game.traits(guess)]

    def shared(self, guess, secret):
        if self.rule != "hard":
            return frozenset()
        return self.game.traits(guess) & self.game.traits(secret)

    def parts(self, position, guess):
        candidates, required = position
        parts = {}
        for secret in candidates:
            reply = self.game.reply(guess, secret)
            alike = tuple(s for s in candidates if self.game.reply(guess, s) == reply)
            wins = self.game.confirm and guess == secret
            parts[reply] = WON if wins else (alike, required | self.shared(guess, secret))
        return parts

    def weight(self, position):
        return sum(map(self.game.weight, position[0]))

    def changes(self, on_guesses, on_secrets):
        """What two permutations, as dicts, change that a symmetry must keep."""
        game = self.game
        keeps = {
            "reply": all(
                game.reply(g, s) == game.reply(on_guesses[g], on_secrets[s])
                for g, s in itertools.product(on_guesses, on_secrets)
            ),
        }
        if self.objective in ("worst", "average"):
            keeps["cost"] = all(game.cost(g) == game.cost(image) for g, image in on_guesses.items())
        if self.objective in ("average", "losses"):
            keeps["weight"] = all(game.weight(s) == game.weight(t) for s, t in on_secrets.items())
        if game.confirm or self.rule == "consistent":
            keeps["role"] = all(on_guesses[s] == image for s, image in on_secrets.items())
        if not game.confirm:
            keeps["target"] = all(
                (self.ending(s) == self.ending(t))
                == (self.ending(on_secrets[s]) == self.ending(on_secrets[t]))
                for s, t in itertools.combinations(on_secrets, 2)
            )
        return [name for name, kept in keeps.items() if not kept]


class GraphRules(Rules):
    def __init__(self, game, objective):
        super().__init__(game, objective)
        self.start = game.start()
        self.enough = len(self.routes(self.start))  # best play never returns to a position

    def has_ended(self, position):
        return self.game.answer(position) is not None

    def guesses(self, position):
        return self.game.guesses(position)

    def parts(self, position, guess):
        given = self.game.parts(position, guess)
        return {reply: part for reply, part in given.items() if self.game.count(part)}

    def weight(self, position):
        return Fraction(self.game.weight(position))


class HotterColderRules(Rules):
    """From the statement of the task. A position is (lowest, highest, last guess or 0)."""

    def __init__(self, game):
        super().__init__(game, "worst")
        self.start, self.enough = (1, game.n, 0), game.n.bit_length() + 4

    def has_ended(self, position):
        return position[0] == position[1]

    def guesses(self, position):
        return range(1, self.game.n + 1)

    def parts(self, position, guess):
        low, high, last = position
        groups = {}
        for secret in range(low, high + 1):
            gain = abs(last - secret) - abs(guess - secret) if last else 0
            reply = "same" if gain == 0 else "hotter" if gain > 0 else "colder"
            groups.setdefault(reply, []).append(secret)
        return {reply: (min(group), max(group), guess) for reply, group in groups.items()}
