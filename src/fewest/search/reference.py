"""The plain solver that the fast ones are tested against: try every guess, and cache the values."""

import math
from collections import defaultdict
from functools import cache, partial
from typing import Any

from fewest.model.game import TableGame
from fewest.util.numbers import Value, make_exact


def solve_by_reference(
    game: TableGame, objective: str = "worst", rule: str = "any", max_guesses: float = math.inf
) -> Value:
    """The optimum, or infinity if no strategy ends every game."""

    def weigh(candidates: frozenset[Any]) -> Value:
        return sum(make_exact(game.weight(secret)) for secret in candidates)

    find_ending = cache(partial(_find_ending, game))

    @cache
    def value(candidates: frozenset[Any], guesses: frozenset[Any], left: float) -> Value:
        if not game.confirm and len(set(map(find_ending, candidates))) == 1:
            return 0
        if left == 0:
            plays_on = objective == "losses" and value(candidates, guesses, math.inf) < math.inf
            return weigh(candidates) if plays_on else math.inf
        legal = guesses & candidates if rule == "consistent" else guesses
        return min((value_after(g, candidates, guesses, left) for g in legal), default=math.inf)

    def value_after(
        guess: Any, candidates: frozenset[Any], guesses: frozenset[Any], left: float
    ) -> Value:
        parts = defaultdict(set)
        for secret in candidates:
            if not (game.confirm and secret == guess):
                parts[game.reply(guess, secret)].add(secret)
        if candidates in parts.values():
            return math.inf  # the guess changes nothing
        values = [
            value(frozenset(part), _keep_legal(game, rule, guesses, guess, part), left - 1)
            for part in parts.values()
        ]
        cost = make_exact(game.cost(guess))
        if objective == "worst":
            return cost + max(values, default=0)
        charges = {"average": cost * weigh(candidates), "size": 1, "losses": 0}
        return charges[objective] + sum(values)

    return value(frozenset(game.secrets()), frozenset(game.guesses()), max_guesses)


def _find_ending(game: TableGame, secret: Any) -> frozenset[Any]:
    """Secrets that no guess separates share one."""
    return frozenset(
        game.target(other)
        for other in game.secrets()
        if all(game.reply(guess, other) == game.reply(guess, secret) for guess in game.guesses())
    )


def _keep_legal(
    game: TableGame, rule: str, guesses: frozenset[Any], guess: Any, part: set[Any]
) -> frozenset[Any]:
    """Under the hard rule, later guesses must keep the traits that this one shares with the secret."""
    if rule != "hard":
        return guesses
    required = set(game.traits(guess) or ()) & set(game.traits(next(iter(part))) or ())
    return frozenset(later for later in guesses if required <= set(game.traits(later) or ()))
