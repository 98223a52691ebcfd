import itertools
import math
from collections import Counter
from pathlib import Path

import pytest
from random_games import RandomGraph, seeds, value_by_iteration

import fewest
from fewest.games.loader import load_class
from fewest.model.problem import make_problem
from fewest.model.solver import find_optimum
from fewest.search.graph import GraphSolver

EXAMPLES = Path(__file__).parents[2] / "examples"
Eggs, Ulam = (load_class(str(EXAMPLES / name)) for name in ("eggs.py", "ulam.py"))


@pytest.mark.parametrize("seed", seeds(60, 1500))
def test_equals_value_iteration_on_graphs_with_cycles(seed):
    game = RandomGraph(seed)
    for objective in ("worst", "average"):
        for cap in (None, 2, 4):
            expected = value_by_iteration(game, objective, cap)
            assert (
                find_optimum(GraphSolver(make_problem(game, objective, max_guesses=cap)))
                == expected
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


QUESTIONS = [*itertools.product(("worst", "average", "size"), (None, 2, 3)), ("losses", 2)]


@pytest.mark.parametrize("seed", seeds(20, 400))
def test_counting_by_replies_changes_no_value(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(GraphSolver, "shed_assumptions", lambda *_: None)
    game, path = RandomGraph(seed), tmp_path / "p"
    game.replies = 0, 1
    for objective, cap in QUESTIONS:
        expected = value_by_iteration(game, objective, cap)
        problem = make_problem(game, objective, max_guesses=cap)
        assert find_optimum(GraphSolver(problem)) == expected
        if expected != math.inf and objective != "losses":
            fewest.solve(game, objective=objective, max_guesses=cap, proof=path)
            for checker in ("compiled", "plain"):
                checked = fewest.verify(path, game=game, checker=checker)
                assert (checked.lower, *checked.assumptions) == (expected, "RandomGraph.replies")


class Forgetful(Eggs):
    def parts(self, position, floor):
        eggs, floors = position
        return {"breaks": (eggs - 1, max(floor - 2, 0)), "survives": (eggs, floors - floor)}


class Hasty(Eggs):
    def answer(self, position):
        return "near enough" if position[1] <= 1 else None


class Misspelt(Eggs):
    replies = "breaks", "survive"


@pytest.mark.parametrize(
    ("kind", "words"),
    [(Forgetful, "candidates in its parts"), (Hasty, "ends with one"), (Misspelt, "'survives'")],
)
def test_false_replies_are_refused(kind, words):
    with pytest.raises(fewest.InputError, match=words):
        fewest.solve(kind(2, 20))


class CrudeUlam(Ulam):
    def guesses(self, position):
        return [tuple(count // 2 for count in position), (1, 0) if position[0] else (0, 1)]


@pytest.mark.parametrize("first", [None, "8+0"])
def test_a_partial_list_of_guesses_proves_nothing(first, tmp_path):
    found = fewest.solve(CrudeUlam(16), first=first, proof=tmp_path / "p")
    assert (found.lower, found.upper > 7, found.optimal) == (7, True, False)
    assert "does not list them all" in str(found)
    assert fewest.assist(CrudeUlam(16)).lower == 7
    assert fewest.verify(tmp_path / "p", game=CrudeUlam(16)).lower == 7


def test_a_proof_from_all_the_listed_guesses_does_not_hold_for_a_partial_game(tmp_path):
    game = CrudeUlam(16)
    game.partial = False
    assert fewest.solve(game, proof=tmp_path / "p").lower > 7
    assert "only some" in fewest.verify(tmp_path / "p", game=CrudeUlam(16)).reason


def test_nothing_is_asked_twice_and_a_part_takes_few_bytes():
    asked = Counter()

    class Counted(Eggs):
        def parts(self, position, floor):
            asked[position, floor] += 1
            return super().parts(position, floor)

    solver = GraphSolver(make_problem(Counted(2, 150)))
    assert find_optimum(solver) == 17
    assert set(asked.values()) == {1}
    assert 0 < solver.graph.bytes <= 32 * sum(1 + (1 < floor < n) for (_, n), floor in asked)


def test_guesses_are_listed_only_as_far_as_they_are_needed():
    class Halves(Eggs):
        def guesses(self, position):
            middle = (position[1] + 1) // 2
            return itertools.chain([middle], itertools.cycle([1]))

    assert fewest.solve(Halves(30, 1000)).upper == 10


def test_moves_that_outgrow_their_memory_are_asked_for_again(monkeypatch):
    roomy = GraphSolver(make_problem(Eggs(3, 120), "average"))
    expected = find_optimum(roomy)
    monkeypatch.setattr("fewest.search.graph.find_usable_memory", lambda: roomy.graph.bytes * 2)
    tight = GraphSolver(roomy.problem)
    assert find_optimum(tight) == expected
    assert tight.graph.asks > roomy.graph.asks


@pytest.mark.parametrize("objective", ["worst", "average"])
def test_a_position_that_has_ended_is_never_asked_for_guesses(objective, tmp_path):
    class Strict(Eggs):
        def guesses(self, position):
            assert position[1]
            return super().guesses(position)

    game, ended = Strict(2, 6), ["1=breaks"]
    found = fewest.solve(game, objective=objective, top=2, proof=tmp_path / "p")
    assert fewest.verify(found.strategy, tmp_path / "p", game=game).optimal
    assert "Why no" in fewest.show(tmp_path / "p", game=game)
    assert fewest.solve(game, objective=objective, moves=ended, top=2).upper == 0
    assert fewest.solve(Strict(2, 0), objective=objective).upper == 0
    assert fewest.solve(game, objective="losses", max_guesses=2).upper == 4
    assert fewest.assist(game, moves=ended).answer == "known"
    assert len(fewest.review(game, moves=ended)) == 1
    assert fewest.score(game, found.strategy).worst == found.worst
    assert len(fewest.sample(game, count=2)) == 2
    assert fewest.distill(game, objective=objective, strategy="knuth").worst == found.worst
    fewest.package(game, tmp_path / "eggs")
    with pytest.raises(fewest.InputError, match="ended"):
        fewest.solve(game, moves=[*ended, "1=breaks"])


def test_a_game_too_large_to_finish_gets_counting_and_the_even_split():
    found = fewest.solve(Eggs(3, 6000), time_limit=3)
    assert found.lower >= 13
    assert found.upper <= 2 + 1500  # two halvings, and then one floor at a time


class Turning(fewest.PositionGame):
    """Only one side of the board can be asked about, and two of the four secrets weigh nothing."""

    def start(self):
        return 1, 4, 0

    def guesses(self, position):
        low, high, side = position
        return ["turn", *range(low, high * side)]

    def parts(self, position, guess):
        low, high, side = position
        if guess == "turn":
            return {"ok": (low, high, 1 - side)}
        return {"low": (low, guess, 0), "high": (guess + 1, high, 0)}

    def answer(self, position):
        return position[0] if position[0] == position[1] else None

    def count(self, position):
        return position[1] - position[0] + 1

    def weight(self, position):
        return sum(secret < 3 for secret in range(position[0], position[1] + 1))


def test_play_may_go_round_where_nothing_has_weight(tmp_path):
    found = fewest.solve(Turning(), objective="average", proof=tmp_path / "p")
    checked = fewest.verify(found.strategy, tmp_path / "p", game=Turning())
    assert (checked.optimal, checked.upper) == (True, 2 + 4)


def test_a_long_game_and_fine_costs_take_few_visits():
    class Tolled(Eggs):
        def cost(self, floor):
            return 1 + floor / 100

    for game in (Eggs(1, 700), Tolled(9, 60)):
        solver = GraphSolver(make_problem(game))
        assert find_optimum(solver) < math.inf
        assert solver.nodes < 25 * game.eggs * game.floors + 17 * 2 * game.floors


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"partial": lambda self: True}, "write partial = True"),
        ({"partial": 1}, "write partial = True"),
        ({"start": lambda self: object()}, "not equal"),
        ({"label": lambda self, item: "drop"}, "have the label 'drop'"),
    ],
)
def test_slips_that_would_mislead_are_refused(members, words):
    with pytest.raises(fewest.InputError, match=words):
        fewest.solve(type("Slipped", (Eggs,), members)(2, 10))
