"""The symmetries that are found in a table, where a game does not declare them."""

import itertools
from collections import Counter

import numpy as np
import pytest
from pruned_games import Noise, Rings

import fewest
from fewest.model.problem import make_problem
from fewest.model.solver import find_optimum
from fewest.search.kernel import KernelSolver
from fewest.util.groups import list_elements, number_orbits


class BlackPegs(fewest.TableGame):
    def __init__(self, pegs, colours):
        self.pegs, self.colours = pegs, colours

    def secrets(self):
        return map("".join, itertools.product("abcdefgh"[: self.colours], repeat=self.pegs))

    def reply(self, guess, secret):
        return sum(map(str.__eq__, guess, secret))


class Undeclared:
    def symmetries(self):
        return []


class Tower(Undeclared, fewest.Tower):
    pass


class Mastermind(Undeclared, fewest.Mastermind):
    pass


class PlainRings(Undeclared, Rings):
    pass


def list_symmetries(game, objective="average"):
    return KernelSolver(make_problem(game, objective)).matrix.symmetries


@pytest.mark.parametrize(
    ("game", "order"),
    [
        (Tower(5), 120 * 120 * 2),  # moving the places, renaming the pieces, and inverting
        (Mastermind(3, 5), 6 * 120),
        (PlainRings(0, 5, 24, 3), 24),
        (Noise(0, 100, 120, 3), 1),
    ],
)
def test_the_whole_group_is_found(game, order):
    generators = [each.on_guesses for each in list_symmetries(game)]
    assert list_elements(generators)[1].shape[1] == order


def test_weights_limit_the_group():
    class Biased(Mastermind):
        def weight(self, secret):
            return 1 + (secret[0] == 0)

    generators = [each.on_secrets for each in list_symmetries(Biased(3, 5))]
    assert list_elements(generators)[1].shape[1] == 2 * 24


def test_one_odd_reply_in_a_large_table_is_not_overlooked():
    """Two replies change places, so that every count of replies in that row stays as it was."""

    class Odd(Mastermind):
        def table(self, guesses, secrets):
            return np.array(
                [[self.reply(guess, secret) for guess in guesses] for secret in secrets]
            ) @ [5, 1]

        def reply(self, guess, secret):
            swapped = {(0, 0, 1, 2): (3, 4, 4, 2), (3, 4, 4, 2): (0, 0, 1, 2)}
            return super().reply(
                swapped.get(guess, guess) if secret == (0, 1, 2, 3) else guess, secret
            )

    assert list_symmetries(Odd(4, 5)) == []


def test_copies_of_a_guess_do_not_hide_the_group():
    class Doubled(BlackPegs):
        def guesses(self):
            return [code + mark for mark in ("", "!", "?") for code in self.secrets()]

    generators = [each.on_guesses for each in list_symmetries(Doubled(3, 5))]
    assert Counter(number_orbits(generators, 375).tolist()) == {0: 125, 1: 125, 2: 125}


@pytest.mark.parametrize("objective", ["worst", "average"])
def test_a_game_in_a_few_lines_is_solved_and_proved(objective, tmp_path):
    game, proof = BlackPegs(3, 5), tmp_path / "proof.jsonl"
    result = fewest.solve(game, objective=objective, proof=proof, threads=1)
    assert fewest.verify(result.strategy, proof, game=game, checker="plain").optimal
    unaided = KernelSolver(make_problem(fewest.Mastermind(3, 5, whites=False), objective))
    assert result.upper == find_optimum(unaided)
    assert result.nodes < 1000
