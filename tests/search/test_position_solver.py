import math

import pytest
from random_games import RandomGraph, value_by_iteration

import fewest
from fewest.model.problem import make_problem
from fewest.model.solver import find_optimum
from fewest.search.memo import MemoSolver


@pytest.mark.parametrize("seed", range(60))
def test_equals_value_iteration_on_graphs_with_cycles(seed):
    game = RandomGraph(seed)
    for objective in ("worst", "average"):
        for cap in (None, 2, 4):
            expected = value_by_iteration(game, objective, cap)
            assert (
                find_optimum(MemoSolver(make_problem(game, objective, max_guesses=cap))) == expected
            )
            if expected != math.inf:
                result = fewest.solve(game, objective=objective, max_guesses=cap)
                assert fewest.verify(result.strategy).upper == expected


@pytest.mark.parametrize("n", [2, 5, 9])
def test_the_average_of_hotter_colder(n):
    game = fewest.HotterColder(n)
    assert fewest.solve(game, objective="average").upper == value_by_iteration(game, "average", 8)


def test_a_long_game_needs_no_deep_stack():
    class OneByOne(fewest.PositionGame):
        def start(self):
            return 1200

        def guesses(self, position):
            return [position]

        def parts(self, position, guess):
            return {"yes": 1, "no": position - 1}

        def answer(self, position):
            return "found" if position == 1 else None

        def count(self, position):
            return position

    result = fewest.solve(OneByOne(), objective="average")
    assert (result.worst, result.secrets) == (1199, 1200)
    assert fewest.verify(result.strategy).upper == sum(range(1, 1200)) + 1199


def test_every_command_takes_a_position_game(run):
    run("solve hotter-colder n=13 -o h.json")
    assert run("verify h.json --json").json["upper"] == 4
    assert len(run("show h.json --format paths").out.splitlines()) == 13
    assert "= 13" in run("show h.json").out
    games = run("sample hotter-colder n=24 --count 5 --seed 1").out.splitlines()
    assert [len(game.split()) for game in games] == [6] * 5
    assert run("score hotter-colder n=13 --strategy h.json --json").json["worst"] == 4
