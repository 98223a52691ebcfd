"""Mastermind and Bulls and Cows as different households play them, and subclasses of them."""

import pytest

import fewest
from fewest.games.registry import make_game
from fewest.model.objective import AVERAGE
from fewest.model.problem import make_game_spec, make_rules
from fewest.search.reference import solve_by_reference
from fewest.search.symmetry import list_symmetries

SIX = "colors=red,green,blue,yellow,orange,purple"


def check_against_reference(game, tmp_path, **question):
    proof = tmp_path / "proof.jsonl"
    result = fewest.solve(game, objective="average", proof=proof, **question)
    assert result.optimal
    if not question.get("moves"):  # otherwise the checker is the second opinion
        assert result.upper == solve_by_reference(game, objective="average")
    assert fewest.verify(proof, game=game).lower == result.upper
    return result


@pytest.mark.parametrize(
    ("line", "secrets", "total"),
    [
        ("mastermind pegs=3 colors=4 repeats=false guess_repeats=true", 24, 69),
        ("bulls-and-cows digits=3 symbols=4 guess_repeats=true", 24, 69),
        ("bulls-and-cows digits=3 symbols=4 leading_zero=false", 18, 49),
    ],
)
def test_variants_are_solved_saved_and_verified(run, tmp_path, line, secrets, total):
    found = run(f"solve {line} --objective average -o s.json --proof p.jsonl --json").json
    assert (found["secrets"], found["total"]) == (secrets, total)
    assert run(f"verify s.json p.jsonl --game '{line}' --json").json["optimal"]
    name, *words = line.split()
    check_against_reference(make_game(name, words), tmp_path)


def test_digits_from_one_end_at_nine_unless_counted():
    game = fewest.BullsAndCows(lowest=1)
    labels = [game.label(secret) for secret in game.secrets()]
    assert (len(labels), labels[0], labels[-1]) == (3024, "1234", "9876")
    assert make_game_spec(game) == make_game_spec(fewest.BullsAndCows(4, 9, lowest=1))
    assert fewest.BullsAndCows(symbols=10, lowest=1).size() == (5040, 5040)


def test_a_game_without_house_rules_is_saved_as_it_always_was():
    class Mine(fewest.Mastermind):
        pass

    plain = {"pegs": 4, "colors": 6, "repeats": True, "whites": True}
    for game in fewest.Mastermind(), fewest.Mastermind(guess_repeats=True), Mine():
        assert make_game_spec(game).parameters == plain
    assert make_game_spec(fewest.BullsAndCows()).parameters == {"digits": 4, "symbols": 10}


@pytest.mark.parametrize(
    "guess", ["RGBY", "rgby", "r g b y", "red,green,blue,yellow", "Red Gr-Blu, y", "1234"]
)
def test_colours_go_by_name_or_initial(guess):
    game = make_game("mastermind", [SIX])
    assert game.parse_guess(guess) == (0, 1, 2, 3)
    assert game.label((0, 1, 2, 3)) == "RGBY"


def test_colours_that_share_an_initial_are_written_out(run, refused):
    game = "mastermind pegs=2 'colors=black, blue, light green'"
    advice = run(f"assist {game} --move 'light green,blu=0,2' --json").json
    assert advice["guess"] == "blue-light_green"
    assert "'B' could be black or blue" in refused(f"assist {game} --move BL=0,2")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mastermind colors=red,green,Red", "names 'red' twice"),
        ("mastermind colors=six", "a whole number, or names"),
        ("mastermind --move RGBY=1,0", "colors=red,green,blue"),
        (f"mastermind {SIX} --move RGBX=1,0", "'X' is none of the colours"),
        ("mastermind guess_repeats=false", "needs repeats=false"),
        ("bulls-and-cows leading_zero=false --move 0123=1,0", "may not start with 0"),
        ("bulls-and-cows lowest=1 --move 0123=1,0", "not a digit from 1 to 9"),
        ("bulls-and-cows --move 0123=3B", "B counts cows in 1A2B, and bulls in 1B2C"),
        ("bulls-and-cows --move 0123=1A1A", "write two counts"),
        ("bulls-and-cows --move 0123=3A1B", "impossible"),
    ],
)
def test_refusals(refused, line, cause):
    assert cause in refused(f"solve {line}")


@pytest.mark.parametrize(
    "text",
    [
        "1A3B",
        "1a 3b",
        "3B1A",
        "1B3C",
        "3C1B",
        "1-3",
        "1+3",
        "1 bull, 3 cows",
        "1 black and 3 white",
        "3w1b",
    ],
)
def test_replies_in_every_custom(text):
    assert fewest.BullsAndCows().parse_reply(text) == (1, 3)
    assert fewest.Mastermind().parse_reply(text) == (1, 3)


def test_a_count_of_nothing_may_be_left_out():
    parse = fewest.Mastermind().parse_reply
    assert [*map(parse, ["2A", "2 white", "3B", "BWB"])] == [(2, 0), (0, 2), (3, 0), (2, 1)]


class Weighted(fewest.Mastermind):
    def weight(self, secret):
        return 1 + secret.count(0)


class Fewer(fewest.Mastermind):
    def secrets(self):
        return [code for code in super().secrets() if code[0] != 1]


class Costly(fewest.Mastermind):
    def cost(self, guess):
        return 1 + (guess[0] == 0)


class OneOddReply(fewest.Mastermind):
    def reply(self, guess, secret):
        return (0, 9) if (guess, secret) == ((0, 0), (1, 2)) else super().reply(guess, secret)


@pytest.mark.parametrize("kind", [Weighted, Fewer, Costly, OneOddReply])
@pytest.mark.parametrize("moves", [(), ("33=0,0",)])
def test_a_subclass_may_break_the_symmetries_that_it_inherits(kind, moves, tmp_path):
    check_against_reference(kind(2, 4), tmp_path, moves=moves)


def test_a_subclass_keeps_the_symmetries_that_still_hold():
    game = Weighted(3, 4)
    ranked = fewest.solve(game, objective="average", top=64).top
    orbits = {(code.count(0), len(set(code) - {0})) for code in game.secrets()}
    assert len(ranked) == len(orbits)
    rules = make_rules(game, "any")
    assert len(list_symmetries(rules)) == 4 != len(list_symmetries(rules, AVERAGE))


def test_a_false_symmetry_of_ones_own_is_still_refused():
    class Wrong(Weighted):
        def symmetries(self):
            return [lambda code: tuple(3 - symbol for symbol in code)]

    with pytest.raises(fewest.InputError, match="symmetry 1 is false: it changes the weight"):
        fewest.solve(Wrong(2, 4), objective="average")


@pytest.mark.parametrize(
    "names", ["red, green and blue", "red, green, and blue", "red green and blue"]
)
def test_and_before_the_last_colour(names):
    assert [fewest.Mastermind(1, names).label((at,)) for at in range(3)] == ["R", "G", "B"]
