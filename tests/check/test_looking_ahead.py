"""What a claim can show by itself, by counting rooms and by looking ahead."""

import itertools
import math

import pytest
from forger import Checker
from pruned_games import Noise, Traits, Uneven
from random_games import seeds

import fewest
from fewest.model.problem import make_problem
from fewest.model.solver import find_optimum
from fewest.search.kernel import KernelSolver

SAME_BOUNDS = ["rooms", "sieve", "tiers"]  # the search's, which must not vouch for the checkers'


def find_most_shown(game, objective, rule, left, **grounds):
    """The highest bound that the checkers accept for all the secrets. They must agree."""
    header = {"objective": objective, "rule": rule, "max_guesses": None, "first": None, "moves": []}
    checker = Checker(game, header)
    claim = {"candidates": list(game.secrets()), **grounds} | ({"left": left} if left else {})
    if checker.refusal(claim | {"lower": "infinite"}) is None:
        return math.inf
    shown = 0
    for step in (64, 8, 1):
        while checker.refusal(claim | {"lower": shown + step}) is None:
            shown += step
    return shown


def list_games(seed):
    yield Uneven(seed, 30, 100, 7), "any"
    yield Uneven(seed, 60, 70, 3), "any"
    yield Noise(seed, 70, 80, 40, skew=1.25), "any"
    yield Uneven(seed, 45, 45, 4), "consistent"
    yield Traits(seed, 30, 50, 2), "hard"


@pytest.mark.parametrize("seed", seeds(1, 10, release=100))
def test_looking_ahead_shows_more_and_never_too_much(seed):
    gains = 0
    for (game, rule), objective in itertools.product(list_games(seed), ("worst", "average")):
        left = [None, 5, 4][seed % 3]
        truth = find_optimum(
            KernelSolver(make_problem(game, objective, rule, left), without=SAME_BOUNDS)
        )
        plain = find_most_shown(game, objective, rule, left)
        ahead = find_most_shown(game, objective, rule, left, ahead=True)
        assert plain <= ahead <= truth
        gains += plain < ahead
    assert gains


class Lopsided(fewest.TableGame):
    """Guessing a number parts the rest three ways, but two of the parts hold one number at most."""

    def secrets(self):
        return range(14)

    def reply(self, guess, secret):
        return min((secret - guess) % 14, 3)


def test_rooms_follow_the_sizes_of_the_parts():
    """Each guess finds three more: 1, 4, 7, 10 and 13. Three branches alone would find 1, 4, 13."""
    assert find_most_shown(Lopsided(), "worst", "any", None) == 6
    assert find_most_shown(Lopsided(), "average", "any", None) == 14 + 1 + 1 + (11 + 10 + 7 + 4 + 1)


def test_only_a_classic_game_may_look_ahead():
    header = {
        "objective": "average",
        "rule": "any",
        "max_guesses": None,
        "first": None,
        "moves": [],
    }
    checker = Checker(Noise(0, 6, 9, 3, confirm=False), header)
    assert checker.refusal({"candidates": [0, 1], "lower": 2}) is None
    assert checker.refusal({"candidates": [0, 1, 2], "lower": 3, "ahead": True})
