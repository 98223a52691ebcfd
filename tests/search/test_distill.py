"""A rule and its fewest exceptions, against a search of every strategy."""

import functools
import itertools
import json
from dataclasses import replace
from pathlib import Path

import pytest
from pruned_games import Noise, Rings, Traits, Twins
from random_games import RandomGraph, random_problems, seeds
from test_pruning import SWITCHES

import fewest
from fewest.model.greedy import GREEDY_RULES, Exceptions
from fewest.model.problem import make_problem
from fewest.model.solver import find_optimum
from fewest.search.exceptions import ExceptionSearch, PlaceSolver, Target
from fewest.search.kernel import KernelSolver
from fewest.search.rating import make_greedy_player
from fewest.util.deadline import DeadlinePassed

QUESTIONS = [("worst", None), ("worst", 4), ("average", None), ("size", None), ("losses", 2)]


def count_by_brute_force(game, name, objective, rule, cap):
    """For each value that some strategy has, it keeps the fewest exceptions. None if there is none."""
    problem = make_problem(game, objective, rule, cap)
    rules, player = problem.rules, make_greedy_player(problem, name)
    longest = cap if cap and objective != "losses" else 16

    def charge(position, guess, made):
        cost, weight = rules.cost(guess), rules.weight(position)
        lost = weight if made == cap else 0
        return {"worst": cost, "average": cost * weight, "size": 1, "losses": lost}[objective]

    def keep_best(pairs):
        best = []
        for value, exceptions in sorted(pairs):
            if not best or exceptions < best[-1][1]:
                best.append((value, exceptions))
        return best

    @functools.cache
    def outcomes(position, made):
        if rules.has_ended(position):
            return [(0, 0)]
        found = []
        for guess in rules.guesses(position) if made < longest else ():
            parts, sofar = rules.parts(position, guess).values(), [(0, 0)]
            if position in parts:
                continue
            for part in parts:
                sofar = keep_best(
                    (max(a, b) if objective == "worst" else a + b, m + n)
                    for (a, m), (b, n) in itertools.product(sofar, outcomes(part, made + 1))
                )
            own = guess != player.find_guess(position)
            found += [(charge(position, guess, made) + value, own + n) for value, n in sofar]
        return keep_best(found)

    best = outcomes(problem.position, 0)
    return best[-1 if objective == "worst" and cap else 0][1] if best else None


def check_against_brute_force(game, name, objective, rule, cap):
    expected = count_by_brute_force(game, name, objective, rule, cap)
    question = {"objective": objective, "rule": rule, "max_guesses": cap, "time_limit": None}
    if expected is None:
        with pytest.raises(fewest.NoStrategyError):
            fewest.distill(game, strategy=name, **question)
        return
    result = fewest.distill(game, strategy=name, **question)
    assert (len(result.exceptions), result.optimal) == (expected, True), (game, name, question)
    checked = fewest.verify(result.whole)
    assert checked.valid, checked.reason
    if objective != "worst" or cap is None:
        assert checked.upper == fewest.solve(game, **question).upper


@pytest.mark.parametrize("seed", seeds(2, 60))
def test_table_games(seed):
    names = itertools.cycle(list(GREEDY_RULES)[seed % 5 :] + ["first-candidate"] * 3)
    for (game, rule), (objective, cap) in itertools.product(random_problems(seed), QUESTIONS):
        check_against_brute_force(game, next(names), objective, rule, cap)


@pytest.mark.parametrize("seed", range(20))
def test_position_games(seed):
    for objective, cap in QUESTIONS:
        check_against_brute_force(RandomGraph(seed), "knuth", objective, "any", cap)


@pytest.mark.parametrize("name", GREEDY_RULES)
@pytest.mark.parametrize(
    ("game", "rule"),
    [
        (Noise(3, 30, 40, 3, skew=2), "any"),
        (Noise(2, 42, 14, 3, skew=1.5, confirm=False), "any"),
        (Noise(1, 44, 44, 3, skew=2), "consistent"),
        (Traits(0, 30, 40, 2), "hard"),
    ],
)
def test_the_kernel_counts_as_python_does_with_each_rule_on_or_off(game, rule, name):
    problem = make_problem(game, rule=rule)
    solver, player = KernelSolver(problem), make_greedy_player(problem, name)
    cap = find_optimum(solver)
    expected = find_optimum(PlaceSolver(Target(player, cap), solver))
    counting = replace(problem, objective=Exceptions(player), max_guesses=cap)
    for without in [[], *([switch] for switch in SWITCHES if switch != "cache")]:
        assert find_optimum(KernelSolver(counting, without=without)) == expected


@pytest.mark.parametrize(
    "game",
    [
        *(Twins(seed, 16, 8, 2, skew=2) for seed in (31, 47, 78, 95)),
        *(Rings(seed, 2, 6, 2) for seed in (14, 22, 24)),
    ],
    ids=lambda game: type(game).__name__,
)
def test_guesses_that_split_alike_or_mirror_each_other_differ_to_a_rule(game):
    """A rule breaks ties by order, so neither guess can stand in for the other."""
    problem = make_problem(game)
    cap = find_optimum(KernelSolver(problem))
    for name in ("first-candidate", "most-parts"):
        exceptions = Exceptions(make_greedy_player(problem, name))
        found = find_optimum(KernelSolver(replace(problem, objective=exceptions, max_guesses=cap)))
        assert found == count_by_brute_force(game, name, "worst", "any", cap)


def test_the_tower_needs_one_exception(run):
    found = run("distill tower -o t.json --json").json
    assert found["exceptions"] == [{"moves": [{"guess": "ABCD", "reply": "1"}], "guess": "ABDC"}]
    assert (found["strategy"], found["optimal"], found["worst"]) == ("first-candidate", True, 5)
    assert "with 1 exception" in run("verify t.json").out
    assert run("score tower --strategy t.json --json").json["total"] == found["total"]


def test_the_sentences_alone_are_enough_to_play_by():
    """The player knows nothing but the rule's words, and the exceptions."""
    result = fewest.distill(fewest.Tower(5))
    exceptions = {each.moves: each.guess for each in result.exceptions}
    orders = ["".join(order) for order in itertools.permutations("ABCDE")]

    def reply(guess, secret):
        return str(sum(a == b for a, b in zip(guess, secret, strict=True)))

    def count_guesses(secret):
        moves = ()
        while not moves or moves[-1][0] != secret:
            fitting = (o for o in orders if all(reply(g, o) == r for g, r in moves))
            guess = exceptions.get(moves) or next(fitting)
            moves += ((guess, reply(guess, secret)),)
        return len(moves)

    assert result.optimal
    assert max(map(count_guesses, orders)) == result.worst == 6


def test_knuths_rule_needs_none_on_mastermind():
    result = fewest.distill(fewest.Mastermind(), strategy="knuth")
    assert (result.exceptions, result.optimal, result.worst, result.total) == ([], True, 5, 5801)


def test_a_first_guess_and_earlier_moves():
    result = fewest.distill(fewest.Tower(), first="DCBA")
    assert (result.exceptions[0].moves, result.exceptions[0].guess) == ((), "DCBA")
    assert result.sentences[1] == "But start with DCBA."
    later = fewest.distill(fewest.Tower(), moves=["ABCD=1"])
    assert (len(later.exceptions), later.worst) == (1, 4)
    assert fewest.verify(result.whole).valid
    assert fewest.verify(later.whole).valid


def test_it_says_when_the_number_is_not_proved(run, monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    for stop, status, cause in [(press_ctrl_c, 130, "interrupted"), (lambda *_: None, 0, "time")]:
        monkeypatch.setattr(ExceptionSearch, "improve", stop)
        said = run("distill mastermind pegs=3 -o m.json", status).out
        assert "Not proved optimal" in said
        assert cause in said
        assert run("verify m.json --json").json["upper"] == 5
        Path("m.json").unlink()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"exceptions": []}, "the next that it makes is 'ABCD=1 ABDC'"),
        ({"exceptions": [{"moves": [], "guess": "ABCD"}]}, "that it lists is 'ABCD'"),
        ({"strategy": "knuth"}, "the next exception"),
        ({"strategy": "luck"}, "not a greedy rule"),
    ],
)
def test_a_false_record_does_not_verify(change, reason, run, refused):
    run("distill tower -o t.json")
    saved = json.loads(Path("t.json").read_text())
    saved["distilled"] |= change
    Path("t.json").write_text(json.dumps(saved))
    assert reason in refused("verify t.json", status=1)


def test_a_table_is_told_in_its_own_words(run, refused):
    Path("t.csv").write_text("name,odd,big,red\nw,y,n,n\nx,n,n,y\ny,n,y,y\nz,n,y,n\n")
    said = run("distill t.csv").out
    assert "1. Ask the first test, in the order given, that splits the things." in said
    assert "2. But start with big." in said
    assert "did you mean 'knuth'" in refused("distill tower --strategy knut")


def test_meeting_a_loose_cap_is_not_called_optimal(run):
    said = run("distill tower --max-guesses 6").out
    assert "at most 6 guesses" in said
    assert "That is within the cap: the rule needs no exception." in said


def test_an_authors_bound_is_named(run):
    ulam = Path(__file__).parents[2] / "examples/ulam.py"
    assert "Not proved optimal: the game lists only some" in run(f"distill {ulam} n=6").out
    Path("whole.py").write_text(ulam.read_text().replace("partial = True", ""))
    assert "a better worst case if Ulam.lower_bound is right" in run("distill whole.py n=6").out


@pytest.mark.parametrize(("stop", "status"), [(DeadlinePassed, 0), (KeyboardInterrupt, 130)])
def test_the_rule_alone_is_given_and_replaces_nothing_better(stop, status, run, monkeypatch):
    def give_up(*_):
        raise stop

    run("distill tower -o best.json")
    saved = Path("best.json").read_text()
    monkeypatch.setattr(ExceptionSearch, "follow", give_up)
    found = run("distill tower -o new.json --json", status).json
    assert (found["exceptions"], found["worst"], found["optimal"]) == ([], 6, False)
    assert fewest.verify("new.json").upper == 6
    assert "Kept the strategy" in run("distill tower -o best.json", status).err
    assert Path("best.json").read_text() == saved


def test_the_page_says_which_figure_is_optimal(run):
    assert "No strategy has a better worst case, and" in run("distill tower -o t.html").out
    assert "on average. No strategy has a better worst case, and" in Path("t.html").read_text()
