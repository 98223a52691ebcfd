import itertools
import math

import pytest
from random_games import RandomTable

import fewest
from fewest.model.problem import make_problem
from fewest.search.rating import make_greedy_player


@pytest.mark.parametrize(
    ("name", "worst", "total"),
    [  # Knuth (1977); Kooi (2005)
        ("knuth", 5, 5801),
        ("most-parts", 6, 5668),
        ("expected-size", 6, 5696),
        ("entropy", 6, 5722),
        ("first-candidate", 9, 7471),
    ],
)
def test_greedy_rules_on_mastermind(name, worst, total, run):
    found = run(f"score mastermind --strategy {name} --json").json
    assert [found[key] for key in ("games", "wrong", "worst", "total")] == [1296, 0, worst, total]


@pytest.mark.parametrize("seed", range(40))
def test_greedy_choices_equal_exact_arithmetic(seed):
    game = RandomTable(seed, most=70)
    problem = make_problem(game)
    ratings = {
        "knuth": max,
        "entropy": lambda sizes: math.prod(size**size for size in sizes),
        "most-parts": lambda sizes: -len(sizes),
        "expected-size": lambda sizes: sum(size**2 for size in sizes),
    }
    rules = problem.rules
    for position in [rules.start(), *rules.parts(rules.start(), 0).values()]:
        for name, rate in ratings.items():
            ranked = [
                (
                    rate([len(p.indices) for p in rules.parts(position, g).values()]),
                    g not in position.indices,
                    g,
                )
                for g in game.guesses()
            ]
            assert make_greedy_player(problem, name).pick(position) == min(ranked)[2]


def test_greedy_rules_obey_the_rule_the_moves_and_the_first_guess():
    game = fewest.Mastermind(3, 4)
    assert fewest.score(game, "entropy", rule="consistent", first="111").wrong == 0
    assert fewest.score(game, "knuth", moves=["123=0,1"]).games == 9
    assert fewest.score(RandomTable(3, confirm=False), "first-candidate").wrong == 0


def halving_bound(n):
    return n * math.ceil(math.log2(n)) + 3 * n // 2 + 1


@pytest.mark.parametrize("pieces", range(1, 8))
def test_halving_finds_every_order(pieces):
    found = fewest.score(fewest.Tower(pieces, "misplaced"), "halving")
    assert (found.games, found.wrong) == (math.factorial(pieces), 0)
    assert found.worst <= halving_bound(pieces)


@pytest.mark.parametrize(("pieces", "sample"), [(9, 300), (64, 30), (1000, 1)])
def test_halving_on_tall_towers(pieces, sample):
    found = fewest.score(fewest.Tower(pieces), "halving", sample=sample, seed=1)
    assert (found.games, found.wrong) == (sample, 0)
    assert found.worst <= halving_bound(pieces)


def test_a_saved_strategy_scores_as_it_was_solved(run, refused):
    solved = run("solve tower pieces=5 --move ABCDE=1 -o t.json --json").json
    scored = run("score tower pieces=5 --strategy t.json --json").json
    assert (scored["games"], scored["histogram"]) == (solved["secrets"], solved["histogram"])
    assert "another game" in refused("score mastermind --strategy t.json")
    assert "did you mean 'knuth'" in refused("score mastermind --strategy knut")


def test_a_seed_repeats_the_sample(run):
    line = "score hotter-colder n=1e18 --strategy best --sample 1e3 --seed 4 --json"
    assert run(line).json == run(line).json


def test_a_users_own_strategy():
    def in_turn(game):
        for order in game.secrets():  # noqa: UP028
            yield order

    def upwards(game):
        yield 1
        for guess in range(2, game.n + 1):
            if (yield guess) < 0:
                return guess - 1
        return game.n

    assert fewest.score(fewest.Tower(), in_turn).total == sum(range(25))
    found = fewest.score(fewest.HotterColder(30), upwards)
    assert found.histogram == fewest.score(fewest.HotterColder(30), "linear").histogram


def repeating(guess, times=None, answer=None):
    def strategy(game):
        for _ in itertools.count() if times is None else range(times):
            yield guess
        return answer

    return strategy


@pytest.mark.parametrize(
    ("game", "strategy", "wrong", "words"),
    [
        (fewest.Tower(), repeating("ABCD"), 23, "had not finished"),
        (fewest.Tower(), repeating("AABC"), 24, "A is repeated"),
        (fewest.Tower(), repeating((0, 1, 2, 99)), 24, "bad guess"),
        (fewest.Tower(), repeating("ABCD", 1), 23, "without guessing"),
        (fewest.HotterColder(9), repeating(10), 9, "from 1 to 9"),
        (fewest.HotterColder(9), repeating(3), 9, "had not finished"),
        (fewest.HotterColder(9), repeating(3, 1, answer=3), 9, "9 candidates left"),
    ],
)
def test_faults_are_reported(game, strategy, wrong, words):
    found = fewest.score(game, strategy)
    assert found.wrong == wrong
    assert words in found.message


def test_a_strategy_that_is_too_slow_is_given_up(run):
    found = run(
        "score hotter-colder n=1e9 --strategy linear --sample 20 --max-guesses 99 --json", 1
    )
    assert found.json["wrong"] == 20
