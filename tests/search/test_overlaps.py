"""The compiled search for tables whose cells overlap, and its proofs."""

import json
import math
import shutil
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest
from forger import Checker, write_number
from random_games import seeds
from random_tables import RandomTable, make_patchy

import fewest
from fewest.model.problem import make_problem
from fewest.model.solver import BestPlay, Bounds, find_optimum
from fewest.model.tree import write_tree
from fewest.search import overlaps
from fewest.search.solvers import make_solver

SAVED = Path(__file__).parents[1] / "saved"
CASES = [("worst", None), ("worst", 2), ("average", None), ("average", 3), ("size", None)]
pytestmark = pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")


def check_against_brute_force(seed, folder, has_setups=False):
    table = RandomTable(seed).share_setups(seed, folder) if has_setups else RandomTable(seed)
    game, proof = table.make_game(), folder / "proof.jsonl"
    for objective, cap in [*CASES, ("losses", 1)]:
        optimum = table.find_optimum(objective, cap)
        options = {"objective": objective, "max_guesses": cap, "threads": 1 + seed % 2}
        if optimum == math.inf:
            with pytest.raises(fewest.NoStrategyError):
                fewest.solve(game, **options)
            continue
        has_proof = objective in ("worst", "average")
        result = fewest.solve(game, proof=proof if has_proof else None, **options)
        assert (result.lower, result.upper) == (optimum, optimum), (objective, cap)
        verdict = fewest.verify(result.strategy, *([proof] if has_proof else []))
        assert (verdict.valid, verdict.upper) == (True, optimum)
        assert verdict.optimal or not has_proof


@pytest.mark.parametrize("seed", range(25))
def test_every_objective_agrees_with_brute_force(seed, tmp_path):
    check_against_brute_force(seed, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(25, 400))
def test_many_more_tables_agree_with_brute_force(seed, tmp_path):
    check_against_brute_force(seed, tmp_path)


def find_average(game, without=()):
    solver = overlaps.OverlapSolver(make_problem(game, "average"), without=without)
    return find_optimum(solver), solver.nodes


@pytest.mark.parametrize("seed", seeds(4, 30))
def test_the_rules_for_the_average_keep_the_optimum(seed):
    table = RandomTable(seed, rows=8)
    expected = table.find_optimum("average")
    for without in ([], ["isolation"], ["shares"]):
        assert find_average(table.make_game(), without)[0] == expected


@pytest.mark.parametrize("rule", ["isolation", "shares"])
def test_each_rule_saves_most_nodes_where_many_cells_are_unknown(rule):
    game = fewest.read_table(make_patchy(1, 16, 24, blanks=0.45))
    (value, nodes), (unaided, more) = find_average(game), find_average(game, [rule])
    assert value == unaided
    assert 2 * nodes < more


@pytest.mark.slow
def test_the_average_of_the_ants_is_settled(data):
    result = fewest.solve(fewest.read_table(data / "keys/ponerini.csv"), objective="average")
    assert result.optimal
    assert fewest.verify(result.strategy).upper == result.lower


def test_a_cut_is_not_taken_for_a_test_with_the_same_parts(tmp_path):
    """After the cut at 5, t3 is still there to ask. Only 3/4 of a row then pays 7 for t1."""
    game = RandomTable(44).share_setups(44, tmp_path).make_game()
    moves = [("t0 at most 1", "no"), ("t0 at most 6", "yes")]
    assert fewest.solve(game, objective="average", moves=moves, threads=1).upper == 7 * 3 / 4


@pytest.mark.parametrize("seed", seeds(20, 200, 1500))
def test_setups_agree_with_brute_force(seed, tmp_path):
    check_against_brute_force(seed, tmp_path, has_setups=True)


@pytest.mark.parametrize("seed", range(100, 125))
def test_averages_stay_exact_when_the_kernel_must_round(seed, monkeypatch):
    monkeypatch.setattr(overlaps, "FACTORS", ())
    table = RandomTable(seed)
    result = fewest.solve(table.make_game(), objective="average")
    assert result.lower == result.upper == table.find_optimum("average")


@pytest.mark.parametrize("seed", range(200, 215))
def test_a_polished_key_keeps_the_least_worst_case(seed):
    table = RandomTable(seed, rows=8)
    made = fewest.key(table.records, objective="worst", **table.list_parameters())
    assert made.worst == made.lower == table.find_optimum("worst")
    assert made.total >= table.find_optimum("average")
    assert fewest.verify(made.strategy).valid


def list_mutations(line, rows, tests):
    """Each claims more than the line does, or has less ground."""
    for excess in (1, Fraction(1, 2)):
        yield line | {"lower": write_number(Fraction(line["lower"]) + excess)}
    for key in ("candidates", "avoided", "cites"):
        for dropped in line.get(key, ()):
            yield line | {key: [each for each in line[key] if each != dropped]}
    for test in range(tests):
        yield line | {"paid": sorted({*line.get("paid", ()), test})}
    yield {key: value for key, value in line.items() if key not in ("cites", "avoided")}
    yield {key: value for key, value in line.items() if key != "cites"}
    yield {key: value for key, value in line.items() if key != "left"}
    yield line | {"candidates": sorted({*line["candidates"][1:], rows - 1})}


def is_true(line, table, value):
    """Of every set of rows that it speaks for."""
    free = set(range(len(table.records))) - {*line["candidates"], *line.get("avoided", ())}
    whole = {test for test, is_whole, _ in table.list_questions() if is_whole}
    paid = frozenset(f"t{at}" for at in line.get("paid", ())) - whole
    supersets = (
        sorted({*line["candidates"], *more})
        for size in range(len(free) + 1)
        for more in combinations(free, size)
    )
    return all(
        value(tuple((row, 1) for row in rows), paid, line.get("left", math.inf))
        >= Fraction(line["lower"])
        for rows in supersets
    )


def test_whatever_claim_the_checker_accepts_is_true(tmp_path):
    path, refused, accepted = tmp_path / "proof.jsonl", 0, 0
    for seed in range(300, 345):
        table, cap = RandomTable(seed), None if seed % 3 else 4
        game, value = table.make_game(), table.make_valuer("worst")
        if table.find_optimum("worst", cap) == math.inf:
            continue
        fewest.solve(game, proof=path, max_guesses=cap)
        header, *lines = map(json.loads, path.read_text().splitlines())
        for at, line in enumerate(lines):
            if "candidates" not in line or "guesses" in line:
                continue
            checker = Checker(game, header)
            assert not any(map(checker.refusal, lines[:at]))
            for forged in list_mutations(line, len(table.records), len(table.tests)):
                if checker.refusal(forged):
                    refused += 1
                else:
                    accepted += 1
                    assert is_true(forged, table, value), (seed, forged)
    assert refused > 300
    assert accepted > 100


def test_a_test_that_a_subset_may_ask_does_not_bound_the_whole_set(tmp_path):
    """Without C, two tests part A from B. With C, nothing may be asked, and the key ends at once."""
    records = [
        {"name": "A", "x": "1", "y": "1"},
        {"name": "B", "x": "2", "y": "1"},
        {"name": "C", "x": "n/a", "y": "?"},
    ]
    game, path = fewest.read_table(records), tmp_path / "proof.jsonl"
    assert fewest.solve(game, proof=path).upper == 0
    checker = Checker(game, json.loads(path.read_text().splitlines()[0]))
    assert checker.refusal({"candidates": [0, 1], "lower": 1})
    assert checker.refusal({"candidates": [0, 1], "avoided": [2], "lower": 1}) is None
    assert checker.conclusion() == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"candidates": [0, 99], "lower": 1}, "a row that the table does not have"),
        ({"candidates": [0, 1], "paid": [99], "lower": 1}, "a test that the table does not have"),
        ({"candidates": [0, 1], "cites": [0], "lower": 1}, "does not come before it"),
        ({"candidates": [0], "cites": [], "lower": 1}, "may have ended"),
    ],
)
def test_a_claim_that_names_what_is_not_there(line, message):
    header = json.loads((SAVED / "sedges-v2.proof.jsonl").read_text().splitlines()[0])
    game = fewest.read_table(make_patchy(0, 6, 4))
    assert message in Checker(game, header).refusal(line)


def test_rows_beyond_one_word_and_threads_agree():
    game = fewest.read_table(make_patchy(1, 70, 12, blanks=0.02))
    alone, together = (fewest.solve(game, threads=threads) for threads in (1, 2))
    assert alone.optimal
    assert together.optimal
    assert alone.upper == together.upper >= math.log2(70)
    assert fewest.verify(together.strategy).valid


def solve_until_bounded(game, **options):
    """A busy machine needs longer for its first strategy."""
    results = (fewest.solve(game, time_limit=seconds, **options) for seconds in (1, 3, 10))
    return next(result for result in results if result.strategy)


def test_a_time_limit_gives_honest_bounds_and_a_checkpoint_keeps_them(tmp_path):
    game, path = fewest.read_table(make_patchy(2, 120, 60, blanks=0.25)), tmp_path / "search.ckpt"
    first = solve_until_bounded(game, objective="average", checkpoint=path)
    assert first.lower < first.upper == fewest.verify(first.strategy).upper
    second = fewest.solve(game, objective="average", time_limit=0.3, checkpoint=path)
    assert first.lower <= second.lower < second.upper <= first.upper


def test_the_best_chance_has_a_strategy_before_it_is_settled():
    game = fewest.read_table(make_patchy(2, 60, 40, blanks=0.09))
    result = solve_until_bounded(game, objective="losses", max_guesses=6)
    assert result.lower <= result.upper == fewest.verify(result.strategy).upper < 60


def test_a_beam_goes_on_where_the_cache_has_a_bound_but_no_move():
    problem = make_problem(fewest.read_table(make_patchy(2, 20, 20)), "average")
    optimum, solver = find_optimum(make_solver(problem)), make_solver(problem)
    assert find_optimum(make_solver(problem).with_beam(1)) > optimum
    solver.learn(problem.state, Bounds(0, optimum))
    tree = write_tree(solver.problem, BestPlay(solver.with_beam(1), optimum))
    assert optimum <= tree.value < math.inf


def test_a_finished_checkpoint_saves_the_search(tmp_path):
    game, path = fewest.read_table(make_patchy(3, 24, 30)), tmp_path / "search.ckpt"
    first, second = (fewest.solve(game, checkpoint=path, threads=1) for _ in range(2))
    assert second.upper == second.lower == first.upper
    assert second.nodes < first.nodes / 2


@pytest.mark.parametrize("version", [3, 4])
def test_saved_checkpoints_open_and_are_used(version, tmp_path):
    game, path = fewest.read_table(SAVED / "patchy.csv"), tmp_path / "search.ckpt"
    shutil.copy(SAVED / f"patchy-v{version}.ckpt", path)
    fresh = fewest.solve(game, objective="average", threads=1)
    resumed = fewest.solve(game, objective="average", threads=1, checkpoint=path)
    assert resumed.lower == resumed.upper == fresh.upper
    assert resumed.nodes < fresh.nodes


def test_saved_strategies_and_proofs_of_tables_open():
    for name, optimum in (("patchy-v1", 3), ("sedges-v3", 2)):
        proof = SAVED / f"{name.replace('v3', 'v2')}.proof.jsonl"
        verdict = fewest.verify(SAVED / f"{name}.json", proof)
        assert (verdict.valid, verdict.lower, verdict.upper) == (True, optimum, optimum)
    key = fewest.load(SAVED / "sedges-v3.json")
    assert (
        key.identify({"height": "75 cm", "stem": "round", "awn": None, "awn colour": None})
        == "elata"
    )


def test_a_patchy_table_is_solved():
    result = fewest.solve(fewest.read_table(SAVED.parent / "inputs/patchy-30x40.csv"))
    assert result.lower == result.upper == fewest.verify(result.strategy).upper == 6


@pytest.mark.parametrize(
    ("name", "parameters", "worst"),
    [
        ("ponerini.csv", {}, 7),
        ("Wortley2006.csv", {}, 5),
        ("iris.csv", {"target": "target", "measure": "auto"}, 4),
    ],
)
def test_real_matrices(name, parameters, worst, data):
    result = fewest.solve(fewest.read_table(data / "keys" / name, **parameters))
    assert result.lower == result.upper == fewest.verify(result.strategy).upper == worst


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ponerini.csv", "Wortley2006.csv"])
def test_real_matrices_are_proved(name, data, tmp_path):
    result = fewest.solve(fewest.read_table(data / "keys" / name), proof=tmp_path / "proof.jsonl")
    assert fewest.verify(result.strategy, tmp_path / "proof.jsonl").optimal
