"""Lies, boards and the objective "mixed", against brute forces."""

import math
from fractions import Fraction

import pytest
from random_games import RandomCircle, RandomTable, seeds
from variant_brute_force import list_spendings, value_of_matrix, value_with_boards, value_with_lies

import fewest


def list_games(seed, most):
    for confirm in (True, False):
        yield RandomTable(seed, confirm, most=most)
        yield RandomTable(seed, confirm, priced=True, most=most)
        circle = RandomCircle(seed, confirm)
        circle.around, circle.rings = [(3, 1), (4, 1), (5, 1), (2, 2), (3, 2)][seed % 5]
        yield circle


def check(game, expected, folder, cap, **problem):
    """The value, and that both checkers take its strategy and its proof."""
    problem |= {"max_guesses": None if cap == math.inf else cap, "proof": folder / "proof"}
    if expected == math.inf:
        with pytest.raises(fewest.NoStrategyError):
            fewest.solve(game, threads=1, **problem)
        return None
    result = fewest.solve(game, threads=1, **problem)
    assert (result.lower, result.upper, result.optimal) == (expected, expected, True)
    result.strategy.save(folder / "strategy")
    for checker in ("compiled", "plain"):
        checked = fewest.verify(folder / "strategy", folder / "proof", game=game, checker=checker)
        assert checked.lower == checked.upper == result.upper
    assert fewest.show(folder / "proof", game=game)
    return result


@pytest.mark.parametrize("seed", seeds(6, 40, 400))
def test_lies(seed, tmp_path):
    lies = 1 + (seed % 3 == 2)
    for game in list_games(seed, 7 - lies):
        for cap in (math.inf, 2 + seed % 7):
            check(game, value_with_lies(game, lies, cap), tmp_path, cap, lies=lies)


@pytest.mark.parametrize("seed", seeds(5, 30, 400))
def test_boards(seed, tmp_path):
    boards, few = 2 + (seed % 4 == 3), 1 + seed % 5
    problems = [("worst", math.inf), ("average", math.inf), ("worst", few), ("average", few)]
    for game in list_games(seed, 10 - 2 * boards):
        for objective, cap in (*problems, ("losses", few)):
            expected = value_with_boards(game, boards, objective, cap)
            check(game, expected, tmp_path, cap, boards=boards, objective=objective)


@pytest.mark.parametrize("seed", seeds(6, 40, 400))
def test_mixed(seed, tmp_path):
    for game in list_games(seed, 6):
        for rule, cap in (("any", math.inf), ("any", 2 + seed % 2), ("consistent", math.inf)):
            if rule == "consistent" and not game.confirm:
                continue
            spendings = list_spendings(game, rule, cap)
            expected = pytest.approx(value_of_matrix(spendings)) if spendings else math.inf
            result = check(game, expected, tmp_path, cap, objective="mixed", rule=rule)
            if result:
                odds = [Fraction(result.odds[game.label(each)]) for each in game.secrets()]
                means = [sum(a * b for a, b in zip(odds, each, strict=True)) for each in spendings]
                assert (sum(odds), min(means)) == (1, result.lower)
