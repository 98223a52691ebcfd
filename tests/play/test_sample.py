import pytest

import fewest


@pytest.mark.parametrize(("rule", "value"), [("any", 5), ("consistent", 6)])
def test_every_move_of_either_side_keeps_the_value(rule, value):
    tower = fewest.Tower(count="misplaced")
    games = fewest.sample(tower, count=20, seed=1, rule=rule)
    assert len({tuple(game) for game in games}) > 10
    for game in games:
        assert len(game) == value
        for made, (guess, _) in enumerate(game):
            assert (
                fewest.solve(tower, rule=rule, moves=game[:made], first=guess).upper == value - made
            )
            assert fewest.solve(tower, rule=rule, moves=game[: made + 1]).upper == value - made - 1


def test_the_player_keeps_the_best_average():
    game = fewest.Mastermind(3, 4)
    for played in fewest.sample(game, count=8, seed=2, objective="average"):
        for made, (guess, _) in enumerate(played):
            position = {"objective": "average", "moves": played[:made]}
            assert (
                fewest.solve(game, first=guess, **position).upper
                == fewest.solve(game, **position).upper
            )


def test_a_seed_repeats_the_games(run):
    first, again = (run("sample tower --count 5 --seed 3").out for _ in range(2))
    assert first == again
    assert [line.count("=") for line in first.splitlines()] == [5] * 5
