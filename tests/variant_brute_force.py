"""Lies, boards and lotteries, straight from their definitions. Nothing here comes from `fewest`."""

import functools
import itertools
import math
from fractions import Fraction

import highspy


def exact(number):
    return Fraction(str(number))


def is_known(game, secrets):
    return not game.confirm and len({game.target(each) for each in secrets}) == 1


def value_with_lies(game, lies, cap=math.inf):
    """A position is a set of pairs: a secret, and the lies that it would have needed."""

    def wins(guess, secret):
        return game.confirm and guess == secret

    @functools.cache
    def value(position, left):
        if is_known(game, [secret for secret, _ in position]):
            return 0
        return min(
            (after(position, guess, left) for guess in game.guesses() if left), default=math.inf
        )

    def after(position, guess, left):
        worst = 0
        for reply in {game.reply(guess, each) for each in game.secrets() if not wins(guess, each)}:
            told = [
                (s, n + (game.reply(guess, s) != reply)) for s, n in position if not wins(guess, s)
            ]
            part = frozenset((secret, count) for secret, count in told if count <= lies)
            if part == position:
                return math.inf
            worst = max(worst, value(part, left - 1) if part else 0)
        return exact(game.cost(guess)) + worst

    return value(frozenset((secret, 0) for secret in game.secrets()), cap)


def value_with_boards(game, boards, objective, cap=math.inf):
    """A position lists every tuple of secrets, and the boards that have not ended."""

    def weigh(tuples):
        return sum(math.prod(exact(game.weight(each)) for each in secrets) for secrets in tuples)

    @functools.cache
    def value(tuples, unwon, left):
        unwon = tuple(at for at in unwon if not is_known(game, [each[at] for each in tuples]))
        if not unwon:
            return 0
        if not left:
            return weigh(tuples) if objective == "losses" else math.inf
        return min(after(tuples, unwon, guess, left) for guess in game.guesses())

    def after(tuples, unwon, guess, left):
        parts = {}
        for secrets in tuples:
            rest = tuple(at for at in unwon if not (game.confirm and secrets[at] == guess))
            replies = tuple(game.reply(guess, secrets[at]) for at in unwon)
            parts.setdefault((replies, rest), []).append(secrets)
        if len(parts) == 1 and rest == unwon:
            return math.inf
        values = [value(tuple(part), rest, left - 1) for (_, rest), part in parts.items()]
        cost = exact(game.cost(guess))
        if objective == "worst":
            return cost + max(values)
        return sum(values) + cost * weigh(tuples) * (objective == "average")

    return value(tuple(itertools.product(game.secrets(), repeat=boards)), tuple(range(boards)), cap)


def list_spendings(game, rule="any", cap=math.inf):
    """For every strategy that no other beats on all secrets, what it spends on each."""
    everything = list(game.secrets())

    @functools.cache
    def spend(secrets, left):
        if not secrets or is_known(game, secrets):
            return [(0,) * len(everything)]
        found = set()
        for guess in (secrets if rule == "consistent" else game.guesses()) if left else ():
            parts = {}
            for secret in secrets:
                if not (game.confirm and guess == secret):
                    parts.setdefault(game.reply(guess, secret), []).append(secret)
            if list(secrets) not in parts.values():
                now = [exact(game.cost(guess)) * (each in secrets) for each in everything]
                rests = itertools.product(
                    *(spend(tuple(part), left - 1) for part in parts.values())
                )
                found |= {tuple(map(sum, zip(now, *rest, strict=True))) for rest in rests}
        kept = []
        for each in sorted(found):
            if not any(all(a <= b for a, b in zip(other, each, strict=True)) for other in kept):
                kept.append(each)
        return kept

    return spend(tuple(everything), cap)


def value_of_matrix(spendings):
    """In floating point, by one linear programme over all the strategies."""
    solver = highspy.Highs()
    solver.silent()
    chances, value = [solver.addVariable() for _ in spendings], solver.addVariable()
    solver.addConstr(sum(chances) == 1)
    for row in zip(*spendings, strict=True):
        solver.addConstr(sum(float(a) * b for a, b in zip(row, chances, strict=True)) <= value)
    solver.minimize(value)
    return solver.val(value)
