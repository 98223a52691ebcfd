"""The planner and the counting bound, on games small enough to have a known optimum.

The limits that make a game large are lowered, so that these games take the paths of large ones.
"""

import itertools
import math
import random
import time
from dataclasses import replace

import numpy as np
import pytest
from random_games import RandomGraph, random_problems, seeds, value_by_iteration

import fewest
from fewest.check.replay import check_tree
from fewest.model.problem import ANY_GUESS, make_problem, make_spec
from fewest.model.solver import find_optimum
from fewest.model.tree import Node, Tree, write_tree
from fewest.search.anytime import Need
from fewest.search.counting import make_counting_bound
from fewest.search.planner import make_planner
from fewest.search.reference import solve_by_reference
from fewest.search.solvers import make_solver
from fewest.search.steps import Search
from fewest.util.deadline import DeadlinePassed, sending_progress_to

OBJECTIVES = ("worst", "average")


@pytest.fixture
def narrowly(monkeypatch):
    """The planner samples two guesses, and gives the kernel at most six candidates."""
    monkeypatch.setattr("fewest.search.rating.MAX_WIDTH", 2)


def plan(problem, rounds, threads=1):
    """The value after each round. Every strategy is replayed by the checker."""
    planner, values = make_planner(problem, threads), []
    for _ in range(rounds):
        planner.run_round()
        values.append(planner.value)
    if planner.value < math.inf:
        tree = write_tree(problem, planner.policy)
        check_tree(tree, problem)
        assert tree.value <= planner.value
    assert values == sorted(values, reverse=True)
    return values


def count(problem):
    bound = make_counting_bound(problem)
    bound.work(math.inf)
    return bound.lower


@pytest.mark.parametrize("seed", seeds(5, 10))
def test_the_optimum_lies_between_counting_and_planning(seed, narrowly):
    found = []
    for (game, rule), objective, cap in itertools.product(
        random_problems(seed), OBJECTIVES, (None, 3)
    ):
        optimum = solve_by_reference(game, objective, rule, cap or math.inf)
        problem = make_problem(game, objective, rule, cap)
        planned = plan(problem, rounds=4)[-1]
        assert count(problem) <= optimum <= planned, (game, rule, objective, cap)
        found.append(planned == optimum)
    assert sum(found) >= 0.9 * len(found)


@pytest.mark.parametrize("seed", seeds(4, 8))
def test_the_same_after_moves_and_with_a_first_guess(seed, narrowly):
    chance = random.Random(seed)
    games = [
        *random_problems(seed),
        (fewest.Mastermind(3, 3), "any"),
        (fewest.Tower(), "consistent"),
    ]
    for (game, rule), objective in itertools.product(games, OBJECTIVES):
        guess = chance.choice(list(game.secrets()))
        move = (guess, game.reply(guess, chance.choice(list(game.secrets()))))
        for moves in ([], [move]):
            problem = make_problem(game, objective, rule, chance.choice([None, 4, 5]), moves=moves)
            if not problem.rules.has_ended(problem.position):
                first = chance.choice(problem.rules.guesses(problem.position))
                for each in (problem, replace(problem, first=first)):
                    assert count(each) <= find_optimum(make_solver(each, 1)) <= plan(each, 2)[-1]


@pytest.mark.parametrize("seed", range(40))
def test_position_games_with_cycles(seed):
    game = RandomGraph(seed)
    for objective, cap in itertools.product(OBJECTIVES, (None, 4)):
        optimum = value_by_iteration(game, objective, cap)
        planned = plan(make_problem(game, objective, max_guesses=cap), rounds=6)[-1]
        assert optimum <= planned
        assert (planned == math.inf) == (optimum == math.inf)


@pytest.mark.parametrize("seed", range(20))
def test_overlapping_tables(seed, tmp_path):
    chance = random.Random(seed)
    rows = [
        [
            f"row {row}",
            chance.choice("pqrstu"),
            *chance.choices(["a", "b", "c", "?"], [5, 5, 2, 1], k=5),
        ]
        for row in range(9)
    ]
    rows[0][2] = "?"
    path = tmp_path / "t.csv"
    path.write_text("\n".join(map(",".join, [["name", "kind", *"ABCDE"], *rows])))
    for options, objective in itertools.product(
        ({"target": "kind"}, {"ignore": "kind"}), OBJECTIVES
    ):
        problem = make_problem(fewest.read_table(path, name="name", **options), objective)
        assert 0 < count(problem) <= find_optimum(make_solver(problem)) <= plan(problem, 3)[-1]


@pytest.mark.parametrize("threads", [pytest.param(1, marks=pytest.mark.slow), 3])
def test_effort_pays(threads, monkeypatch):
    """Koyama and Lai's optimum is 5625, and Knuth's worst case 5."""
    monkeypatch.setattr("fewest.search.rating.MAX_WIDTH", 48)
    first, *_, last = plan(make_problem(fewest.Mastermind(), "average"), 3, threads)
    assert 5625 <= last < min(first, 5660)
    assert plan(make_problem(fewest.Mastermind()), 4, threads)[-1] == 5


def test_a_shortlist_changes_the_work_and_keeps_the_strategy_true(monkeypatch):
    problem = make_problem(fewest.Mastermind(4, 7), "average")
    monkeypatch.setattr("fewest.search.planner.SHORTLIST", 2)
    [short] = plan(problem, 1)
    monkeypatch.setattr("fewest.search.planner.SHORTLIST", 10**6)
    [long] = plan(problem, 1)
    assert 11228 <= long < short


def test_counting_by_hand():
    """Mastermind's guesses make 13 parts at most, a win aside: 1 + 13 + 169 secrets fit three levels."""
    by_levels = 1 + 2 * 13 + 3 * 169 + 4 * (1296 - 183)
    assert by_levels < count(make_problem(fewest.Mastermind(), "average")) < 5625
    assert count(make_problem(fewest.Mastermind())) == 5
    assert count(make_problem(fewest.Mastermind(), max_guesses=4)) == math.inf


def test_it_goes_on_from_wherever_it_is_stopped(narrowly):
    problem = make_problem(fewest.Mastermind(3, 4), "average")
    planner, calls = make_planner(problem, 1), itertools.count()

    def stop_often(activity):
        if next(calls) % 13 == 12:
            raise DeadlinePassed

    stops = 0
    while planner.rounds < 2:
        try:
            with sending_progress_to(stop_often):
                planner.run_round()
        except DeadlinePassed:
            stops += 1
    assert stops > 5
    assert planner.value == plan(problem, 2)[-1]
    check_tree(write_tree(problem, planner.policy), problem)


CODE_GAMES = [
    fewest.Mastermind(3, 4),
    fewest.Mastermind(5, 2),
    fewest.Mastermind(3, 3, whites=False),
    fewest.Mastermind(1, 300),
    fewest.BullsAndCows(3, 6),
    fewest.Tower(5, count="misplaced"),
]


@pytest.mark.parametrize("game", CODE_GAMES)
def test_codes_by_number_are_the_listed_ones(game):
    secrets = list(game.secrets())
    numbers = np.arange(len(secrets))
    assert [game.make_secret(number) for number in range(len(secrets))] == secrets
    assert list(map(game.find_number, secrets)) == numbers.tolist()
    for columns in (numbers, numbers[3:5]):
        cells = game.tabulate_numbers(columns, numbers)
        pairs = {
            (cells[row, at], game.reply(secrets[column], secret))
            for row, secret in enumerate(secrets)
            for at, column in enumerate(columns)
        }
        assert len(pairs) == len(dict(pairs)) == len({reply for _, reply in pairs})


@pytest.mark.parametrize("game", CODE_GAMES)
def test_openings_stand_for_every_guess(game):
    reached = game.list_openings()
    seen = set(reached)
    for guess in reached:
        for image in {symmetry(guess) for symmetry in game.symmetries()} - seen:
            seen.add(image)
            reached.append(image)
    assert seen == set(game.secrets())


@pytest.mark.parametrize("rule", ["any", "consistent"])
@pytest.mark.parametrize("game", CODE_GAMES[::2])
def test_a_game_that_is_not_listed_gives_the_same_results(game, rule, monkeypatch, tmp_path):
    first, last = game.make_secret(1), game.make_secret(game.size()[0] - 1)
    terms = {"objective": "average", "rule": rule, "moves": [(first, game.reply(first, last))]}
    listed = fewest.solve(game, **terms), fewest.score(game, "knuth", rule=rule)
    monkeypatch.setattr("fewest.model.numbering.MAX_LISTED", 0)
    monkeypatch.setattr("fewest.model.numbering.MAX_UNPACKED", 3)
    monkeypatch.setattr("fewest.model.numbering.ROWS_AT_ONCE", 7)
    assert not make_problem(game).rules.is_listed
    result = fewest.solve(game, proof=tmp_path / "p.jsonl", **terms)
    assert (result.upper, fewest.score(game, "knuth", rule=rule)) == (listed[0].upper, listed[1])
    assert fewest.verify(result, tmp_path / "p.jsonl").optimal


def open_huge_search(colors=7):
    search = Search(make_problem(fewest.Mastermind(4, colors), "average"))
    search.size = search.size._replace(is_huge=True)
    search.open()
    return search


def test_a_huge_search_waits_for_the_planners_second_round(monkeypatch):
    search, rounds = open_huge_search(colors=6), []
    ask_after, planning = search.ask_after, search.planning

    def note_rounds(solver, limit, first):
        if first is not ANY_GUESS:
            rounds.append(planning.planner.rounds)
        return ask_after(solver, limit, first)

    monkeypatch.setattr(search, "ask_after", note_rounds)
    search.run()
    assert search.upper == 5625
    assert rounds[0] > 1


@pytest.mark.parametrize(("written", "need"), [("1111", Need.URGENT), (None, Need.NONE)])
def test_a_better_plan_waits_to_be_written_out_unless_its_first_guess_is_new(written, need):
    search = open_huge_search()
    planning, problem = search.planning, search.problem
    planning.planner = make_planner(problem, 1)
    planning.planner.run_round()
    first = written or problem.game.label(planning.planner.policy.choose(problem.state))
    search.tree = Tree(make_spec(problem), (Node(2401, first),))
    planning.writing_seconds = math.inf
    assert planning.get_need_to_write() is need


def test_a_planner_that_the_exact_search_has_overtaken_goes_on_only_under_a_deadline():
    search = open_huge_search()
    search.planning.planner = planner = make_planner(search.problem, 1)
    for _ in range(2):
        planner.run_round()
    search.upper = planner.value
    assert search.planning.get_need() is Need.USUAL
    search.upper -= 1
    assert search.planning.get_need() is Need.NONE
    search.deadline = time.monotonic() + 1e6
    assert search.planning.get_need() is Need.USUAL


def test_the_planners_progress_does_not_start_again_with_each_small_table():
    planner, lines = make_planner(make_problem(fewest.Mastermind(4, 6), "average"), 1), []
    with sending_progress_to(lines.append):
        planner.run_round()
    assert {line.partition(":")[0] for line in lines} == {"improving the strategy"}
