"""An option means the same in every command, and at every size."""

import itertools
import random

import pytest

import fewest


class Lopsided(fewest.TableGame):
    def secrets(self):
        return [1, 2, 3]

    def reply(self, guess, secret):
        return (secret > guess) - (secret < guess)

    def weight(self, secret):
        return 100 if secret == 1 else 1


def test_a_match_keeps_its_cap():
    options = {"objective": "average", "max_guesses": 2}
    assert fewest.assist(Lopsided(), objective="average").guess == "1"
    match = fewest.Match(Lopsided(), **options)
    assert match.hint().guess == fewest.assist(Lopsided(), **options).guess == "2"
    match.guess(1)
    assert match.review() == fewest.review(Lopsided(), moves=match.moves, **options)
    assert (match.review()[0].grade, match.review()[0].better) == ("mistake", "2")
    lost = match.hint()
    assert (lost.guess, lost.optimal) == ("2", False)
    assert "within 2 guesses" in lost.reason


@pytest.mark.parametrize("pieces", [4, 12])
@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--rule nonsense", 2, "unknown rule"),
        ("--rule hard", 2, "does not define"),
        ("--objective nonsense", 2, "unknown objective"),
        ("--max-guesses -1", 2, "too small"),
        ("--threads 0", 2, "too small"),
        ("--move {a}=0 --move {a}=1", 1, "contradict"),
        ("--move {a}=0 --move {c}={all}", 1, "contradict"),
        ("--move {a}={nearly} --move {b}={nearly}", 1, "contradict"),
        ("--move {a}={all} --move {b}=0", 2, "has been won"),
        ("--rule consistent --move {a}=0 --move {c}=0", 2, "cannot be the secret"),
    ],
)
def test_following_a_strategy_in_a_game_too_large_to_list(pieces, options, status, words, run):
    order = "ABCDEFGHIJKL"[:pieces]
    guesses = {"a": order, "b": order[1:] + order[0], "c": order[1::-1] + order[2:]}
    options = options.format(nearly=pieces - 2, all=pieces, **guesses)
    assert words in run(f"assist tower pieces={pieces} --strategy halving {options}", status).err


@pytest.mark.parametrize("order", ["ABCD", "ABCDEFGHIJKL"])
def test_following_a_strategy_past_the_cap(order, run):
    game = f"tower pieces={len(order)} --strategy halving"
    advice = run(f"assist {game} --max-guesses 1 --move {order}=0 --json").json
    assert advice["remark"] == "This strategy is not sure to end the game within 1 guess."
    assert advice["guess"] == order[1:] + order[0]


@pytest.mark.parametrize("pieces", [4, 12])
@pytest.mark.parametrize("option", [{"objective": "x"}, {"max_guesses": -1}, {"threads": 0}])
def test_a_match_checks_its_options_at_any_size(pieces, option):
    with pytest.raises(fewest.InputError):
        fewest.Match(fewest.Tower(pieces), **option)


@pytest.mark.parametrize(
    "game", [fewest.Tower(5, "misplaced"), fewest.Mastermind(3, 4), fewest.BullsAndCows(3, 5)]
)
def test_finding_a_fitting_code_equals_trying_them_all(game):
    chance, codes = random.Random(0), list(game.secrets())
    verdicts = set()
    for count, _ in itertools.product(range(1, 5), range(40)):
        moves = [(g, game.reply(g, chance.choice(codes))) for g in chance.sample(codes, count)]
        fits = any(all(game.reply(g, code) == reply for g, reply in moves) for code in codes)
        assert game.has_fitting_secret(moves) == fits
        verdicts.add(fits)
    assert verdicts == {True, False}


def test_a_saved_strategy_is_held_to_the_cap_and_the_objective():
    game = fewest.Tower()
    strategy = fewest.solve(game, objective="average").strategy
    assert fewest.assist(game, strategy=strategy, objective="average").upper == 86
    assert fewest.assist(game, strategy=strategy, max_guesses=4).chance * 24 == 1 + 3 + 7 + 8


FOX = '''
import fewest

class Fox(fewest.PositionGame):
    """Each night it moves to a neighbouring hole."""
    def start(self): return frozenset(range(5))
    def guesses(self, position): return range(5)
    def parts(self, holes, guess):
        moved = frozenset(h + d for h in holes - {guess} for d in (-1, 1) if 0 <= h + d < 5)
        return {"empty": moved} | ({"caught": "caught"} if guess in holes else {})
    def answer(self, position): return "caught" if position == "caught" else None
    def count(self, position): return 1 if position == "caught" else len(position)
'''


def test_a_secret_that_moves_has_no_average(run, tmp_path):
    (tmp_path / "fox.py").write_text(FOX)
    for line in ("solve fox.py -o s.json", "score fox.py --strategy s.json"):
        found = run(f"{line} --json").json
        assert (found["worst"], found["total"], found["average"]) == (6, None, None)
    for line in ("show s.json", "show s.json --format html", "score fox.py --strategy s.json"):
        out = run(line).out
        assert "at most 6 guesses" in out
        assert "on average" not in out
