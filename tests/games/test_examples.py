"""The gallery in examples/, against published values. docs/guide/position-games.md has the sources."""

import csv
import math
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
AVERAGE = "--objective average"


def solve(run, game, options=""):
    return run(f"solve {EXAMPLES / game} {options} --threads 1 --json").json


@pytest.mark.parametrize(
    ("game", "value", "trusted"),
    [
        ("higher_lower.py", 7, []),
        ("comparisons.py", 8, []),
        ("eggs.py", 14, []),
        ("coins.py coins=12", 3, []),
        ("coins.py coins=13", 4, []),
        ("coins.py coins=121", 6, ["Coins.replies"]),
        ("ulam.py", 25, ["Ulam.lower_bound"]),
        ("liar.py", 10, []),
        ("fox.py", 6, []),
        ("sorting.py", 7, []),
        (f"sorting.py items=4 {AVERAGE}", 112, []),
        ("median.py", 6, []),
        ("group_testing.py", 6, []),
    ],
)
def test_each_is_solved_and_proved(game, value, trusted, run):
    found = solve(run, game, "-o s.json --proof p.jsonl")
    assert (found["lower"], found["upper"], found["assumptions"]) == (value, value, trusted)
    for checker in ("compiled", "plain"):
        file = EXAMPLES / game.split()[0]
        checked = run(f"verify s.json p.jsonl --game {file} --checker {checker} --json").json
        assert (checked["optimal"], checked["assumptions"]) == (True, trusted)


@pytest.mark.parametrize(("eggs", "floors"), [(1, 30), (2, 105), (2, 106), (3, 299), (4, 256)])
def test_eggs_follow_the_binomial_sums(eggs, floors, run):
    def reach(drops):
        return sum(math.comb(drops, broken) for broken in range(1, eggs + 1))

    drops = solve(run, f"eggs.py eggs={eggs} floors={floors}")["upper"]
    assert reach(drops - 1) < floors <= reach(drops)


@pytest.mark.parametrize(("samples", "tests"), [(5, 4), (6, 5), (7, 5), (8, 6), (10, 6), (11, 7)])
def test_group_testing_has_the_values_of_chang_hwang_and_lin(samples, tests, run):
    assert solve(run, f"group_testing.py samples={samples}")["upper"] == tests


def find_game(row, is_slow):
    """The command for a published value, if it is within reach."""
    given = {key: int(value) for key, value in (p.split("=") for p in row["parameters"].split())}
    n, family = given["n"], row["family"]
    if family == "sorting" and row["objective"] == "total":
        return n <= (6, 7)[is_slow] and [f"sorting.py items={n} {AVERAGE}"]
    if family == "ulam":  # the bound in ulam.py may be too low for an odd n
        liar = n <= (51 if is_slow and given["lies"] == 1 else 17) and [
            f"liar.py n={n} lies={given['lies']}"
        ]
        return (liar or []) + [f"ulam.py n={n}"] * (given["lies"] == 1 and n % 2 == 0)
    games = {
        "sorting": ((8, 10), f"sorting.py items={n}"),
        "selection": ((6, 8), f"median.py items={n} rank={given.get('t')}"),
        "coins-find-and-classify": ((364, 1093), f"coins.py coins={n}"),
        "ulam-comparisons": ((41, 269), f"comparisons.py n={n} --lies 1"),
        "fox": ((20, 20), f"fox.py holes={n}"),
    }
    return family in games and n <= games[family][0][is_slow] and [games[family][1]]


@pytest.mark.parametrize("is_slow", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "family", ["sorting", "selection", "coins-find-and-classify", "ulam", "ulam-comparisons", "fox"]
)
def test_the_published_values(family, is_slow, data, run):
    with (data / "classic-values.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["family"] == family]
    expected = {game: int(row["value"]) for row in rows for game in find_game(row, is_slow) or ()}
    assert len(expected) >= 9
    found = {game: solve(run, game) for game in expected}
    assert {game: each["upper"] for game, each in found.items()} == expected
    assert [game for game, each in found.items() if not each["optimal"]] == []
