"""Lies, boards and the objective "mixed", against brute forces."""

import itertools
import math
from fractions import Fraction
from pathlib import Path

import pytest
from random_games import RandomCircle, RandomTable, seeds
from variant_brute_force import list_spendings, value_of_matrix, value_with_boards, value_with_lies

import fewest

EXAMPLES = Path(__file__).parents[2] / "examples"


def list_games(seed, most):
    for confirm in (True, False):
        yield RandomTable(seed, confirm, most=most)
        yield RandomTable(seed, confirm, priced=True, most=most)
        circle = RandomCircle(seed, confirm)
        around, circle.rings = [(3, 1), (4, 1), (5, 1), (2, 2), (3, 2)][seed % 5]
        circle.around = min(around, circle.around)
        yield circle


def check(game, expected, folder, cap, **problem):
    """The value, and that both checkers take its strategy and its proof."""
    problem |= {"max_guesses": None if cap == math.inf else cap, "proof": folder / "proof"}
    if expected == math.inf:
        with pytest.raises(fewest.NoStrategyError):
            fewest.solve(game, threads=1, **problem)
        return None
    result = fewest.solve(game, threads=1, **problem)
    assert (result.lower, result.upper, result.optimal) == (expected, expected, True)
    result.strategy.save(folder / "strategy")
    for checker in ("compiled", "plain"):
        checked = fewest.verify(folder / "strategy", folder / "proof", game=game, checker=checker)
        assert checked.lower == checked.upper == result.upper
    assert fewest.show(folder / "proof", game=game)
    return result


@pytest.mark.parametrize("seed", seeds(6, 40, 400))
def test_lies(seed, tmp_path):
    lies = 1 + (seed % 3 == 2)
    for game in list_games(seed, 7 - lies):
        for cap in (math.inf, 2 + seed % 7):
            check(game, value_with_lies(game, lies, cap), tmp_path, cap, lies=lies)


@pytest.mark.parametrize("seed", seeds(5, 30, 400))
def test_boards(seed, tmp_path):
    boards, few = 2 + (seed % 4 == 3), 1 + seed % 5
    problems = [("worst", math.inf), ("average", math.inf), ("worst", few), ("average", few)]
    for game in list_games(seed, 10 - 2 * boards):
        for objective, cap in (*problems, ("losses", few)):
            expected = value_with_boards(game, boards, objective, cap)
            check(game, expected, tmp_path, cap, boards=boards, objective=objective)


@pytest.mark.parametrize("seed", seeds(6, 40, 400))
def test_mixed(seed, tmp_path):
    for game in list_games(seed, 6):
        for rule, cap in (("any", math.inf), ("any", 2 + seed % 2), ("consistent", math.inf)):
            if rule == "consistent" and not game.confirm:
                continue
            spendings = list_spendings(game, rule, cap)
            expected = pytest.approx(value_of_matrix(spendings)) if spendings else math.inf
            result = check(game, expected, tmp_path, cap, objective="mixed", rule=rule)
            if result:
                odds = [Fraction(result.odds[game.label(each)]) for each in game.secrets()]
                means = [sum(a * b for a, b in zip(odds, each, strict=True)) for each in spendings]
                assert (sum(odds), min(means)) == (1, result.lower)


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        ("tower pieces=3 --lies 1", "5"),
        ("mastermind pegs=2 colors=3 --lies 1", "5"),
        ("higher_lower.py n=10 --lies 1", "6"),
        ("comparisons.py n=142 --lies 1", "11"),  # OEIS A325908
        ("comparisons.py n=143 --lies 1", "12"),
        ("tower pieces=3 --boards 3 --objective average", "891"),
        ("tower --boards 2", "6"),
        ("tower --boards 2 --objective average", "2772"),
        ("higher_lower.py n=7 --objective mixed", "23/9"),
        ("higher_lower.py n=11 --objective mixed", "187/62"),
        ("mastermind pegs=2 colors=3 --objective mixed", "29/12"),
        pytest.param("mastermind --objective mixed", "560/129", marks=pytest.mark.slow),  # Wiener
    ],
)
def test_independent_values(arguments, value, run):
    name, _, rest = arguments.partition(" ")
    game = EXAMPLES / name if name.endswith(".py") else name
    found = run(f"solve {game} {rest} -o s.json --proof p.jsonl --json").json
    assert found["exact"]["lower"] == found["exact"]["upper"] == value
    assert run("verify s.json p.jsonl --json" + f" --game {game}" * (game != name)).json["optimal"]


@pytest.mark.parametrize("rounds", [1, 2, 4, 12])
def test_a_stopped_lottery_has_true_bounds(rounds, monkeypatch, run):
    from fewest.search.mixed import MixedSearch

    whole = vars(MixedSearch)["_run_round"]

    def run_round(search):
        if next(counted) == rounds:
            raise KeyboardInterrupt
        whole(search)

    counted, game = itertools.count(), EXAMPLES / "higher_lower.py"
    monkeypatch.setattr(MixedSearch, "_run_round", run_round)
    found = run(f"solve {game} n=40 --objective mixed -o s.json --json", 130).json
    assert (
        Fraction(found["exact"]["lower"]) <= Fraction(193, 42) < Fraction(found["exact"]["upper"])
    )
    assert run(f"verify s.json --game {game} --json").json["upper"] == found["upper"]


def test_a_checkpoint_is_for_its_own_oracle(run, refused):
    first = run("solve tower --lies 2 --checkpoint c --json").json
    assert run("solve tower --lies 2 --checkpoint c --json").json["upper"] == first["upper"]
    assert "one with --lies 2" in refused("solve tower --lies 1 --checkpoint c")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("solve tower --lies 11", "the most is 10"),
        ("solve tower --boards 33", "the most is 32"),
        ("solve tower --boards 0", "the least is 1"),
        ("solve tower --boards 8", "past the limit of 1,000,000"),
        ("solve mastermind pegs=8 --lies 1", "the limit is 50,000"),
        ("solve tower --lies 1 --boards 2", "--lies cannot be used with --boards"),
        ("solve tower --lies 1 --objective average", "objective 'average'"),
        ("solve tower --lies 1 --rule consistent", "rule 'consistent'"),
        ("solve tower --boards 2 --objective mixed", "cannot be used with --boards"),
        ("solve tower --boards 2 --static", "--static cannot"),
        ("solve tower --boards 2 --cluster local", "--cluster cannot"),
        ("solve tower --objective mixed --top 2", "--top cannot"),
        ("solve hotter-colder --lies 1", "--lies needs a table game"),
        (f"solve {EXAMPLES / 'eggs.py'} --objective mixed", "'mixed' needs a table game"),
        ("distill tower --objective mixed", "'mixed'"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(command, words, refused):
    assert words in refused(command)


def test_tables(run):
    Path("t.csv").write_text("fault,power,ping\nA,+,+\nB,+,-\nC,-,+\nD,-,-\n")
    assert run("solve t.csv --lies 1 -o t.json --json").json["upper"] == 5
    assert "power" in run("show t.json --format key").out
    with pytest.raises(fewest.InputError, match="cannot identify"):
        fewest.load("t.json").identify({"power": "+", "ping": "+"})
    assert (
        run("assist t.csv --boards 2 --move power=-/+ --move ping=-/- --json").json["answer"]
        == "D/B"
    )
    assert "'mixed'" in run("key t.csv --objective mixed", 2).err
    assert "some cell is unknown" in run(f"solve {EXAMPLES / 'trees.csv'} --lies 1", 2).err
