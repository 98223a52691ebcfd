import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fewest
from fewest.contest.ioi import compute_contest_bound, draw_large_games, list_all_games
from fewest.games.hotter_colder.constructions import CONSTRUCTIONS, play_all
from fewest.games.hotter_colder.reach import Reach
from fewest.model.problem import State, make_problem
from fewest.model.solver import find_optimum, find_value
from fewest.search.graph import GraphSolver


def play_by_the_statement(name, n, secret):
    """Plays by the task's statement, with Python's own integers. Returns the number of calls."""
    turns = fewest.HotterColder(n).make_player(name).turns()
    last, reply, calls = None, None, 0
    while True:
        try:
            guess = turns.send(reply)
        except StopIteration as ended:
            assert ended.value == secret
            return calls
        assert type(guess) is int
        assert 1 <= guess <= n
        gain = 0 if last is None else abs(last - secret) - abs(guess - secret)
        last, reply, calls = guess, (gain > 0) - (gain < 0), calls + 1


def find_worst_by_size(name, largest):
    n, secrets = list_all_games(largest)
    calls, won = play_all(CONSTRUCTIONS[name], n, secrets, largest)
    assert won.all()
    worst = np.zeros(largest + 1, int)
    np.maximum.at(worst, n, calls)
    return worst[1:]


def test_the_example_in_the_statement():
    problem = make_problem(fewest.HotterColder(5), moves="5=0 3=1 4=-1 1=1 3=0")
    assert problem.rules.answer(problem.position) == "2"


@pytest.mark.parametrize("n", range(1, 17))
def test_the_exact_solver_equals_the_general_search_everywhere(n):
    general, reach = GraphSolver(make_problem(fewest.HotterColder(n))), Reach(n)
    assert reach.count_calls((1, n, 0)) == find_optimum(general)
    for last in range(1, n + 1):
        for low in range(1, n + 1):
            for high in range(low, n + 1):
                assert reach.count_calls((low, high, last)) == find_value(
                    general, State((low, high, last))
                )


@pytest.mark.parametrize(("name", "limit"), [("linear", 500), ("binary", 18), ("ternary", 16)])
def test_the_simple_strategies_keep_their_limits(name, limit):
    assert find_worst_by_size(name, 500).max() == limit


def test_wall_keeps_the_contests_bound():
    assert (find_worst_by_size("wall", 1500) <= compute_contest_bound(np.arange(1, 1501))).all()


@pytest.mark.parametrize(
    "sizes",
    [range(1, 200), pytest.param(range(200, 501), marks=pytest.mark.slow)],
    ids=["small", "large"],
)
def test_best_equals_the_optimum(sizes):
    worst = find_worst_by_size("best", sizes[-1])
    assert [worst[n - 1] for n in sizes] == [Reach(n).count_calls((1, n, 0)) for n in sizes]


@pytest.mark.parametrize(
    ("calls", "largest"),
    [
        (9, 383),
        (10, 767),
        pytest.param(11, 1535, marks=pytest.mark.slow),
        pytest.param(12, 3071, marks=pytest.mark.slow),
    ],
)
def test_the_largest_n_for_a_number_of_calls(calls, largest):
    assert [Reach(n).count_calls((1, n, 0)) for n in (largest, largest + 1)] == [calls, calls + 1]


@st.composite
def huge_games(draw):
    k = draw(st.integers(4, 58))
    edge = draw(st.sampled_from([2**k, 2**k // 3, 3 * 2**k])) + draw(st.integers(-2, 2))
    n = draw(st.just(edge) | st.integers(1, 10**18))
    mark = draw(st.sampled_from([1, n, n // 2, n // 3, n // 4, n // 8])) + draw(st.integers(-3, 3))
    return n, draw(st.just(min(max(mark, 1), n)) | st.integers(1, n))


@given(huge_games())
def test_bounds_hold_up_to_a_quintillion(game):
    n, secret = game
    assert play_by_the_statement("binary", n, secret) <= 2 * (n - 1).bit_length()
    assert play_by_the_statement("ternary", n, secret) <= 2 * (n.bit_length() - 1)
    assert play_by_the_statement("wall", n, secret) <= (3 * n).bit_length() - 1
    assert play_by_the_statement("best", n, secret) <= next(
        k for k in range(5, 70) if n < 3 * 2 ** (k - 2)
    )


@pytest.mark.parametrize("name", CONSTRUCTIONS)
def test_one_game_goes_as_it_does_among_many(name):
    calls, _ = play_all(CONSTRUCTIONS[name], np.full(45, 45), np.arange(1, 46), 100)
    assert calls.tolist() == [play_by_the_statement(name, 45, secret) for secret in range(1, 46)]


@pytest.mark.parametrize(
    ("n", "moves", "first", "calls"),
    [
        (3, [], None, 2),
        (5, [], None, 3),
        (5, ["1=0"], 3, 2),
        (5, ["1=0"], 5, 3),
        (5, ["2=0"], 4, 3),
    ],
)
def test_the_editorials_hand_cases(n, moves, first, calls):
    assert fewest.solve(fewest.HotterColder(n), moves=moves, first=first).upper == calls


@pytest.mark.parametrize(
    ("name", "points"),
    [
        pytest.param("linear", 25, marks=pytest.mark.slow),
        pytest.param("binary", 50, marks=pytest.mark.slow),
        ("ternary", 76.72),
        pytest.param("wall", 100, marks=pytest.mark.slow),
        ("best", 100),
    ],
)
def test_contest_points(name, points, run):
    graded = run(f"score hotter-colder --strategy {name} --ioi --json").json
    assert graded["points"] == pytest.approx(points, abs=0.01)
    assert [task["games"] for task in graded["subtasks"]] == [125250] * 3 + [10**6]


def test_the_last_subtask_has_the_awkward_games():
    games = set(zip(*(each.tolist() for each in draw_large_games(0)), strict=True))
    step = 2**30 // 3
    assert {(step, 1), (step + 1, step + 1), (500_000_000, 250_000_000)} <= games


@pytest.mark.parametrize("n", ["5e8", "500_000_000", "500,000,000"])
def test_a_large_n_may_be_written_in_several_ways(n, run):
    found = run(f"solve hotter-colder n={n} --json").json
    assert (found["lower"], found["upper"], found["optimal"]) == (30, 30, True)


def test_the_bounds_past_the_search_enclose_the_searchs_values(monkeypatch):
    game = fewest.HotterColder(90)
    cases = [{}, {"first": 7}, {"moves": "90=0"}, {"moves": "1=0 9=1", "first": 40}]
    values = [fewest.solve(game, **case).upper for case in cases]
    monkeypatch.setattr("fewest.games.hotter_colder.solver.MAX_SEARCHED_N", 20)
    for played_out in (0, 1000):
        monkeypatch.setattr("fewest.games.hotter_colder.solver.MAX_PLAYED_OUT", played_out)
        for case, value in zip(cases, values, strict=True):
            bounds = fewest.solve(game, **case)
            assert bounds.lower <= value <= bounds.upper


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("solve hotter-colder n=0", 2, "too small"),
        ("solve hotter-colder n=2.5", 2, "whole number"),
        ("solve hotter-colder n=1e19", 2, "too large"),
        ("solve hotter-colder --first 501", 2, "from 1 to 500"),
        ("solve hotter-colder --move 3=hotter", 2, "first guess"),
        ("solve hotter-colder --move 3=warm", 2, "hotter, colder or same"),
        ("solve hotter-colder --rule consistent", 2, "does not define"),
        ("solve hotter-colder --move 3=0 --move 3=1", 1, "contradict"),
        ("solve hotter-colder --max-guesses 9", 1, "within 9"),
        ("solve hotter-colder n=1e9 --max-guesses 9", 1, "within 9"),
        ("score tower --strategy halving --ioi", 2, "only"),
        ("score hotter-colder n=1e18 --strategy wall", 2, "--sample"),
    ],
)
def test_one_clear_line(line, status, words, refused):
    assert words in refused(line, status)
