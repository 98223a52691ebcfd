"""The checker accepts every true value, and refuses each with a little more. See forger.py."""

import functools
import itertools
import random
from collections import Counter

import forger
import pytest
from brute_force import GraphRules, HotterColderRules, TableRules
from random_games import seeds
from tiny_games import BoundedGraph, FreeTable, LeakyGraph, TinyGraph, TinyTable

import fewest

OBJECTIVES = ("worst", "average")
TABLES = [
    (True, "any"),
    (True, "consistent"),
    (True, "hard"),
    (False, "any"),
    (False, "consistent"),
]


def table_problems(seed, chance):
    for (confirm, rule), objective in itertools.product(TABLES, (*OBJECTIVES, "size", "losses")):
        parameters = {"seed": seed, "confirm": confirm, "hard": rule == "hard"}
        rules = TableRules(TinyTable(**parameters), objective, rule)
        yield forger.draw_problem(rules, parameters, chance, max_moves=1)


@functools.cache
def forge_tables(seed):
    chance = random.Random(seed)
    done = list(table_problems(seed, chance))
    for forgery in done:
        forger.forge_table_claims(forgery, chance)
    return done


@pytest.mark.parametrize("seed", seeds(1, 12, release=200))
def test_table_claims(seed, tmp_path):
    chance = random.Random(seed)
    for forgery in chance.sample(forge_tables(seed), 2):
        forgery.check_files(tmp_path / "p.jsonl", chance)


@pytest.mark.slow
def test_the_first_seeds_try_every_kind_of_forgery():
    done = [forgery for seed in range(3) for forgery in forge_tables(seed)]
    tried = sum((forgery.tried for forgery in done), Counter())
    kinds = ["too much", "ended", "by symmetry", "a symmetry that does not apply"]
    kinds += [
        "by subsets",
        "by other sets",
        "by an image",
        "by information",
        "true cites",
        "true apply",
    ]
    assert [kind for kind in kinds if not tried[kind]] == []
    for key in ("first", "moves", "max_guesses"):
        assert {f.header["rule"] for f in done if f.header[key]} == {"any", "consistent", "hard"}


def test_false_symmetries():
    chance, tried = random.Random(0), Counter()
    for seed in range(25):
        for forgery in table_problems(seed, chance):
            forger.forge_symmetries(forgery, chance)
            tried += forgery.tried
    for alone in ("reply", "cost", "weight", "target", "role"):
        assert tried[f"changes {alone}"]


@pytest.mark.parametrize("branches", [2, 3])
@pytest.mark.parametrize("seed", seeds(2, 8))
def test_counting_where_it_is_exact(seed, branches):
    """With no earlier line, the checker must find the optimum by counting, and no more."""
    parameters = {"seed": seed, "confirm": False, "branches": branches}
    both = [TableRules(FreeTable(**parameters), objective, "any") for objective in OBJECTIVES]
    for rules, left in itertools.product(both, (2, 3, None)):
        forgery = forger.Forgery(rules, forger.plain_header(rules, parameters), rules.start)
        claim = forger.capped({"candidates": list(rules.start[0])}, left)
        value = rules.value(rules.start, left)
        forgery.refuse_more(claim, value)
        if left is None or not rules.average:  # Huffman's code knows no cap
            forgery.accept_value(claim, value)


@pytest.mark.parametrize("seed", seeds(12, 200))
def test_position_claims(seed, tmp_path):
    chance = random.Random(seed)
    for kind, objective in itertools.product((TinyGraph, BoundedGraph), OBJECTIVES):
        forgery = forger.draw_problem(GraphRules(kind(seed), objective), {"seed": seed}, chance)
        forger.forge_position_claims(forgery)
        forgery.check_files(tmp_path / "p.jsonl", chance)


@pytest.mark.parametrize("seed", seeds(6, 100))
def test_position_claims_about_size_and_losses(seed):
    for objective in ("size", "losses"):
        rules = GraphRules(TinyGraph(seed), objective)
        header = forger.plain_header(rules, {"seed": seed}) | {"max_guesses": 4}
        forger.forge_position_claims(forger.Forgery(rules, header, rules.start))


@pytest.mark.parametrize("power", [0, 2])
def test_no_average_where_weights_do_not_add_up(power):
    rules = GraphRules(LeakyGraph(0, power), "average")
    header = forger.plain_header(rules, {"seed": 0, "power": power})
    assert "add up" in forger.Checker(rules.game, header).refusal({"moves": [], "lower": 1})


@pytest.mark.parametrize(
    "n", [2, 3, 5, 8, *(pytest.param(n, marks=pytest.mark.slow) for n in range(9, 25))]
)
def test_interval_claims(n, tmp_path):
    chance, rules = random.Random(n), HotterColderRules(fewest.HotterColder(n))
    forgery = forger.Forgery(rules, forger.plain_header(rules, {"n": n}), rules.start)
    forger.forge_interval_claims(forgery)
    forgery.check_files(tmp_path / "p.jsonl", chance)
    for _ in range(5 * n):
        forger.give_interval_claims(forger.draw_problem(rules, {"n": n}, chance, max_moves=5))


@pytest.mark.parametrize(
    ("kind", "objective", "false"),
    [
        (BoundedGraph, "worst", []),
        (BoundedGraph, "worst", ["TinyGraph.lower_bound"]),
        (BoundedGraph, "worst", ["BoundedGraph.lower_bound", "nothing else"]),
        (BoundedGraph, "average", ["BoundedGraph.lower_bound"]),
        (TinyGraph, "worst", ["TinyGraph.lower_bound"]),
    ],
)
def test_the_assumptions_must_be_the_games(kind, objective, false, tmp_path):
    rules = GraphRules(kind(0), objective)
    forgery = forger.Forgery(rules, forger.plain_header(rules, {"seed": 0}), rules.start)
    honest = forgery.verify(tmp_path / "p.jsonl", 1, [])
    assert (honest.valid, honest.lower) == (True, 1)
    checked = forgery.verify(tmp_path / "p.jsonl", 1, [], assumptions=false)
    assert not checked.valid
    assert "line 1: its assumptions" in checked.reason
