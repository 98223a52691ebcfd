"""The objectives size and losses, in both solvers and in every command."""

import collections
import io
import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import pytest
from pruned_games import Anagrams, Noise, Priced, Rings, Traits
from random_games import RandomGraph, RandomTable, random_problems, seeds, value_by_iteration
from test_pruning import SWITCHES

import fewest
from fewest.model.objective import OBJECTIVES
from fewest.model.problem import make_problem
from fewest.model.solver import find_optimum
from fewest.model.tree import write_tree
from fewest.render.strategy import Strategy
from fewest.search.counting import make_counting_bound
from fewest.search.graph import GraphSolver
from fewest.search.kernel import KernelSolver, suits_kernel
from fewest.search.planner import make_planner
from fewest.search.reference import solve_by_reference
from fewest.search.solvers import make_sequel

QUESTIONS = [("size", cap) for cap in (None, 2, 3, 4)] + [("losses", cap) for cap in range(4)]
SAVED = Path(__file__).parents[1] / "saved"


def list_solvers(problem):
    yield GraphSolver(problem)
    if suits_kernel(problem):
        for without in [[], *([switch] for switch in SWITCHES), SWITCHES]:
            yield KernelSolver(problem, without=without, cache_bytes=1 << 16)


@pytest.mark.parametrize("seed", seeds(2, 60))
def test_both_solvers_equal_the_reference_with_each_rule_on_or_off(seed):
    for (game, rule), (objective, cap) in itertools.product(random_problems(seed), QUESTIONS):
        expected = solve_by_reference(game, objective, rule, math.inf if cap is None else cap)
        for solver in list_solvers(make_problem(game, objective, rule, cap)):
            assert find_optimum(solver) == expected, (game, rule, objective, cap)
        if expected != math.inf:
            result = fewest.solve(game, objective=objective, rule=rule, max_guesses=cap)
            assert result.lower == fewest.verify(result.strategy).upper == expected


@pytest.mark.parametrize(
    ("game", "rule", "objective", "cap"),
    [
        (Noise(0, 41, 41, 4, skew=2), "consistent", "losses", 3),
        (Noise(1, 44, 50, 5, skew=2), "any", "losses", 2),
        pytest.param(Noise(6, 22, 22, 2, skew=1.5), "any", "losses", 4, marks=pytest.mark.slow),
        (Noise(2, 16, 24, 4, skew=2), "any", "size", 4),
        (Noise(3, 44, 8, 3, confirm=False), "any", "size", None),
        (Noise(3, 44, 8, 3, confirm=False), "any", "losses", 3),
        (Priced(4, 30, 9, 4, confirm=False), "any", "losses", 2),
        (Priced(5, 16, 16, 3), "any", "losses", 3),
        (Rings(7, 2, 10, 3), "any", "losses", 3),
        (Traits(8, 30, 34, 2), "hard", "losses", 3),
        (fewest.Mastermind(2, 5), "any", "size", 4),
        (fewest.Mastermind(3, 4), "consistent", "losses", 3),
    ],
)
def test_the_kernel_equals_the_search_in_python_on_larger_games(game, rule, objective, cap):
    expected, *found = map(find_optimum, list_solvers(make_problem(game, objective, rule, cap)))
    assert 0 < expected < math.inf
    assert set(found) == {expected}


@pytest.mark.parametrize("seed", [0, 7, 10, 12])
def test_a_part_that_needs_three_guesses_may_lose_nothing(seed):
    """A scan of a part with three guesses left bounds its depth, which is no count of losses."""
    game = Noise(seed, 14, 14, 3, skew=4)
    solver = KernelSolver(make_problem(game, "losses", "any", 4))
    assert find_optimum(solver) == solve_by_reference(game, "losses", "any", 4)


def count_events_against_the_reference(seed):
    game, fired = Rings(seed, 3, 8, 2), collections.Counter()
    questions = [("worst", None), ("average", None), ("average", 5), ("size", 5), ("losses", 4)]
    for (objective, cap), rule in itertools.product(questions, ["any", "consistent"]):
        solver = KernelSolver(make_problem(game, objective, rule, cap), threads=1)
        assert find_optimum(solver) == solve_by_reference(game, objective, rule, cap or math.inf)
        fired.update(solver.engine.counters)
    return fired


@pytest.mark.parametrize("seed", [15, *(pytest.param(n, marks=pytest.mark.slow) for n in (9, 32))])
def test_images_and_the_sieve_agree_with_the_reference(seed):
    fired = count_events_against_the_reference(seed)
    assert fired["images_hit"] > 0
    assert fired["sieve_drop"] > 0


@pytest.mark.slow
@pytest.mark.parametrize("seed", [13, 29])
def test_images_agree_with_the_reference(seed):
    assert count_events_against_the_reference(seed)["images_hit"] > 0


def test_similar_sets_agree_with_counting_every_win():
    game = Anagrams(0, 140, 140, 60)

    def count_wins(guess):
        """The last guess wins one secret in each part that the second makes."""
        parts = collections.defaultdict(list)
        for secret in game.secrets():
            parts[game.reply(guess, secret)].append(secret)
        return sum(
            max(len({game.reply(second, secret) for secret in part}) for second in game.guesses())
            for part in parts.values()
        )

    solver = KernelSolver(make_problem(game, "losses", "any", 3), threads=1)
    assert find_optimum(solver) == game.count - max(map(count_wins, game.guesses()))
    assert solver.engine.counters["similar_sets_bound"] > 0


@pytest.mark.parametrize("seed", range(25))
def test_position_games_with_cycles_and_dead_ends(seed):
    game = RandomGraph(seed)
    for objective, cap in [("size", None), ("size", 3), ("losses", 1), ("losses", 3)]:
        expected = value_by_iteration(game, objective, cap)
        assert find_optimum(GraphSolver(make_problem(game, objective, max_guesses=cap))) == expected
        if expected != math.inf:
            result = fewest.solve(game, objective=objective, max_guesses=cap)
            assert fewest.verify(result.strategy).upper == expected


@pytest.mark.parametrize("seed", range(5))
def test_counting_and_the_planner_bound_the_optimum(seed):
    for (game, rule), (objective, cap) in itertools.product(random_problems(seed), QUESTIONS):
        optimum = solve_by_reference(game, objective, rule, math.inf if cap is None else cap)
        problem = make_problem(game, objective, rule, cap)
        counting, planner = make_counting_bound(problem), make_planner(problem, 1)
        counting.work(math.inf)
        planner.run_round()
        assert counting.lower <= optimum <= planner.value
        if planner.value < math.inf:
            tree = write_tree(
                problem, planner.policy, None if objective == "size" else make_sequel(problem)
            )
            assert fewest.verify(Strategy(tree, game)).upper == tree.value <= planner.value


@pytest.mark.parametrize("seed", range(10))
def test_the_smallest_tree_is_the_shallowest_of_its_size(seed):
    game = Noise(seed, 12, 9, 2, skew=2.5, confirm=False)
    if len(set(zip(*game.cells, strict=True))) < game.count:
        game = Noise(seed, 9, 10, 2, skew=2.5)
    result = fewest.solve(game, objective="size")
    assert result.steps == result.upper
    assert solve_by_reference(game, "size", "any", result.worst - 1) > result.upper


def test_a_step_that_is_reached_in_two_ways_counts_twice(run):
    Path("t.csv").write_text("name,a,b\nw,0,0\nx,1,0\ny,0,1\nz,1,1\n")
    assert run("solve t.csv --objective size --json").json["steps"] == 3

    class Halving(fewest.PositionGame):
        def start(self):
            return 64

        def guesses(self, position):
            return ["half"]

        def parts(self, position, guess):
            return {"low": position // 2, "high": position // 2}

        def answer(self, position):
            return "found" if position == 1 else None

        def count(self, position):
            return position

    assert fewest.solve(Halving(), objective="size").upper == 63


def test_the_best_chance_at_wordle_from_trace(data, run):
    lists = f"answers={data}/wordle/answers-2315.txt guesses={data}/wordle/guesses-12972.txt"
    found = run(
        f"solve wordle {lists} --objective losses --max-guesses 3 --first trace --json"
    ).json
    assert (found["lower"], found["upper"]) == (2315 - 1388, 2315 - 1388)
    assert found["exact"]["chance"] == "1388/2315"
    assert found["total"] < 8050  # it plays on well: the least total from any opener is 7920


def test_verify_and_score_recompute_the_losses(run):
    solved = run("solve tower --objective losses --max-guesses 3 -o t.json --json").json
    late = sum(count for guesses, count in solved["histogram"].items() if int(guesses) > 3)
    assert solved["upper"] == late == solve_by_reference(fewest.Tower(), "losses", "any", 3)
    assert run("verify t.json --json").json["upper"] == late
    scored = run("score tower --strategy t.json --json").json
    assert (scored["wrong"], scored["lost"], scored["chance"]) == (0, late, solved["chance"])
    assert run("score tower --strategy t.json --max-guesses 1 --json").json["lost"] == 23
    saved = json.loads(Path("t.json").read_text())
    Path("t.json").write_text(json.dumps(saved | {"max_guesses": 2}))
    assert run("verify t.json --json").json["upper"] > late


@pytest.mark.parametrize(("name", "upper"), [("losses", 13), ("distilled", 5), ("static", 5)])
def test_strategies_of_the_second_version_open(name, upper):
    assert fewest.verify(SAVED / f"tower-{name}-v2.json").upper == upper


def test_what_cannot_be_done_is_refused(refused, run):
    assert "needs --max-guesses" in refused("solve tower --objective losses")
    assert "no guess is left" in refused(
        "solve tower --objective losses --max-guesses 0 --first ABCD"
    )
    run("solve tower --objective average --proof p.jsonl")
    Path("p.jsonl").write_text(Path("p.jsonl").read_text().replace('"average"', '"size"'))
    assert "show only" in refused("verify p.jsonl", status=1)


@pytest.mark.parametrize("objective", ["size", "losses"])
@pytest.mark.parametrize(
    "game", [fewest.Tower(), fewest.HotterColder(9)], ids=["table", "position"]
)
def test_every_function_takes_the_objective(game, objective, tmp_path):
    question = {"objective": objective, "max_guesses": 3 if objective == "losses" else None}
    result = fewest.solve(game, **question, top=2, checkpoint=tmp_path / "c")
    assert result.top[0].value == result.upper
    assert fewest.solve(game, **question, checkpoint=tmp_path / "c").upper == result.upper
    advice = fewest.assist(game, **question, time_limit=None)
    assert (advice.optimal, advice.upper, advice.chance) == (True, result.upper, result.chance)
    assert fewest.assist(game, **question, strategy=result.strategy).upper == result.upper
    for played in fewest.sample(game, **question, count=4, seed=1):
        assert fewest.assist(game, **question, moves=played).answer is not None
        reviewed = fewest.review(game, **question, moves=played, time_limit=None)
        assert {move.grade for move in reviewed} <= {"best", "lost"}
        assert reviewed[0].best == (result.upper if objective == "size" else 1 - result.chance)
    match = fewest.Match(game, **question)
    while not match.over:
        match.guess(match.hint().guess)
    assert "mistake" not in [move.grade for move in match.review()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "lower"), [("size", 32768), ("losses --max-guesses 3", 32768 - 400)]
)
def test_a_large_game_gets_a_strategy(question, lower, run, run_alone):
    limits = "--time-limit 30 --memory 600MB -o s.json --json"
    found = run_alone(f"solve mastermind pegs=5 colors=8 --objective {question} {limits}")
    assert lower <= found["lower"] <= found["upper"] == run("verify s.json --json").json["upper"]


RHYMES = "eight fight light might night right sight tight wight"


def test_advice_goes_on_when_the_cap_cannot_be_assured(run, refused, monkeypatch):
    Path("words.txt").write_text(RHYMES.replace(" ", "\n"))
    question = "wordle answers=words.txt --rule hard --max-guesses 6"
    advice = run(f"assist {question} --json").json
    assert advice["chance"] == pytest.approx(6 / 9)  # each guess tries one of the nine
    assert advice["remark"] == "No guess is sure to end the game within 6 guesses."
    assert fewest.assist(fewest.Wordle("words.txt"), rule="hard", max_guesses=6).chance * 9 == 6
    monkeypatch.setattr("sys.stdin", io.StringIO("light=BGGGG\n" + "BGGGG\n" * 6 + "GGGGG\n"))
    said = run(f"assist {question}")
    assert "not counted" not in said.err
    assert "a chance of 62.5% to finish within 5 guesses" in said.out  # five of the other eight
    assert "No guess is left within the cap" in said.out
    assert "The answer is" in said.out
    monkeypatch.setattr("sys.stdin", io.StringIO("light\nhint\n"))
    assert "62.5%" in run(f"play {question}").out


def test_a_hint_under_a_lost_cap_has_the_best_chance():
    hint = fewest.Match(fewest.Tower(), max_guesses=3).hint()
    lost = solve_by_reference(fewest.Tower(), "losses", "any", 3)
    assert (hint.optimal, hint.chance) == (False, Fraction(24 - lost, 24))


@pytest.mark.parametrize("objective", [name for name in OBJECTIVES if name != "mixed"])
@pytest.mark.parametrize("is_compiled", [True, False])
def test_every_objective_agrees_with_the_reference(objective, is_compiled, monkeypatch):
    """One that the kernel does not know falls to the general search."""
    if not is_compiled:
        monkeypatch.setattr("fewest.search.solvers.suits_kernel", lambda problem: False)
    for seed in range(12):
        game = RandomTable(seed, confirm=seed % 2 == 0, priced=True, most=6)
        cap = 6 if OBJECTIVES[objective].has_strict_cap else 2
        found = fewest.solve(game, objective=objective, max_guesses=cap)
        assert found.lower == found.upper == solve_by_reference(game, objective, "any", cap)
