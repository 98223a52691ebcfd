"""The rule of isolation in the checkers, against a brute force that shares no code with fewest."""

import json
import math
from fractions import Fraction
from random import Random

import pytest
from forger import Checker, verify_with_both, write_number
from random_games import seeds
from random_tables import RandomTable, make_patchy

import fewest
from fewest.check.isolation import IsolationClaims
from fewest.model.problem import State, make_problem

pytestmark = pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")


def walk(problem, chance):
    """The positions of one random game, each with its rows' weights and the tests asked."""
    rules, game, position = problem.rules, problem.game, problem.position
    weights, asked = dict(enumerate(game.row_weights)), frozenset()
    while True:
        yield position, tuple(weights.items()), asked
        if rules.has_ended(position):
            return
        guess = chance.choice(rules.guesses(position))
        parts = list(rules.parts(position, guess).values())
        position, asked = chance.choice(parts), asked | {game.get_column(guess).test}
        weights = {
            row: Fraction(weights[row], sum(row in game.list_candidates(each) for each in parts))
            for row in game.list_candidates(position)
        }


@pytest.mark.parametrize("seed", seeds(1, 10))
def test_no_position_is_given_more_than_it_costs(seed, tmp_path):
    chance, beyond_one_step = Random(seed), 0
    for number in range(30 * seed, 30 * seed + 30):
        table = RandomTable(number, rows=7)
        table = table.share_setups(number, tmp_path) if number % 5 == 0 else table
        problem, value = make_problem(table.make_game(), "average"), table.make_valuer("average")
        if not problem.rules.overlaps:
            continue
        plain, compiled = (IsolationClaims(problem, is_compiled=each) for each in (False, True))
        for position, weights, asked in (each for _ in range(6) for each in walk(problem, chance)):
            floor = plain.find_floor(State(position))
            assert compiled.find_floor(State(position)) == floor
            assert floor <= value(weights, asked, math.inf), number
            beyond_one_step += floor > problem.rules.weight(position)
    assert beyond_one_step


def test_each_row_counts_the_steps_that_it_would_take_alone():
    """One test is rid of all the rivals of B. For each of the others, it takes two."""
    cells = {"A": "bba", "B": "bab", "C": "?aa", "D": "aba"}
    records = [{"name": name} | dict(zip("xyz", row, strict=True)) for name, row in cells.items()]
    problem = make_problem(fewest.read_table(records), "average")
    assert IsolationClaims(problem).find_floor(problem.state) == 2 + 1 + 2 + 2


def test_a_test_that_may_be_blocked_makes_no_rivals():
    """While C is left, x cannot be asked, and so the key ends at once."""
    records = [
        {"name": "A", "x": "p", "y": "p"},
        {"name": "B", "x": "q", "y": "p"},
        {"name": "C", "x": "n/a", "y": "?"},
    ]
    problem = make_problem(fewest.read_table(records), "average")
    assert IsolationClaims(problem).find_floor(problem.state) == 0


@pytest.mark.parametrize("seed", seeds(2, 12))
def test_both_checkers_accept_just_the_claims_that_follow(seed, tmp_path):
    game, path = fewest.read_table(make_patchy(seed, 8, 7, blanks=0.3)), tmp_path / "proof.jsonl"
    optimum = fewest.solve(game, objective="average", proof=path).upper
    header, *lines = map(json.loads, path.read_text().splitlines())
    checker = Checker(game, header)
    for line in lines:
        after = fewest.solve(game, objective="average", moves=line["moves"], threads=1).upper
        assert checker.refusal(line | {"lower": write_number(after + Fraction(1, 10**9))})
        assert checker.refusal(line) is None
    assert checker.conclusion() == optimum


def test_the_proof_of_a_patchy_tables_average_is_short_and_can_be_told(tmp_path, run):
    game, path = fewest.read_table(make_patchy(1, 9, 12, blanks=0.4)), tmp_path / "proof.jsonl"
    result = fewest.solve(game, objective="average", proof=path)
    assert verify_with_both(result.strategy, path).optimal
    assert len(path.read_text().splitlines()) < 300
    assert "as if every test were chosen for it alone" in " ".join(run(f"show {path}").out.split())


@pytest.mark.release
def test_the_average_of_the_ants_has_a_proof(data, tmp_path):
    game, path = fewest.read_table(data / "keys/ponerini.csv"), tmp_path / "proof.jsonl.gz"
    result = fewest.solve(game, objective="average", proof=path)
    assert fewest.verify(result.strategy, path).optimal
