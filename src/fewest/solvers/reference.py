"""The plain solver that the fast ones are tested against: try everything, and remember it."""

import math
from collections import defaultdict
from functools import cache
from typing import Any

from fewest.core.game import TableGame
from fewest.util.numbers import Value, make_exact


def reference(
    game: TableGame, objective: str = "worst", rule: str = "any", max_guesses: float = math.inf
) -> Value:
    """The optimum, or infinity if no strategy ends every game."""

    @cache
    def value(secrets: frozenset[Any], guesses: frozenset[Any], left: float) -> Value:
        if not game.confirm and len({game.target(secret) for secret in secrets}) == 1:
            return 0
        legal = guesses & secrets if rule == "consistent" else guesses
        return min((after(g, secrets, guesses, left) for g in legal if left), default=math.inf)

    def after(guess: Any, secrets: frozenset[Any], guesses: frozenset[Any], left: float) -> Value:
        parts = defaultdict(set)
        for secret in secrets - ({guess} if game.confirm else set()):
            parts[game.reply(guess, secret)].add(secret)
        if secrets in parts.values():
            return math.inf  # the guess changes nothing
        rest = [value(frozenset(p), kept(guesses, guess, p), left - 1) for p in parts.values()]
        cost = make_exact(game.cost(guess))
        if objective == "worst":
            return cost + max(rest, default=0)
        return cost * sum(make_exact(game.weight(secret)) for secret in secrets) + sum(rest)

    def kept(guesses: frozenset[Any], guess: Any, part: set[Any]) -> frozenset[Any]:
        if rule != "hard":
            return guesses
        required = traits(guess) & traits(next(iter(part)))
        return frozenset(later for later in guesses if required <= traits(later))

    def traits(guess: Any) -> set[Any]:
        return set(game.traits(guess) or ())

    return value(frozenset(game.secrets()), frozenset(game.guesses()), max_guesses)
