"""Advice, play, reviews, scores and the judge, with lies, boards and lotteries."""

import io
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

import fewest

EXAMPLES = Path(__file__).parents[2] / "examples"
FOLLOWER = """
import json, sys
nodes = json.load(open(sys.argv[1]))["nodes"]
input()
node = nodes[0]
while "guess" in node:
    print("?", node["guess"], flush=True)
    node = nodes[node["replies"][input().strip()]]
"""


@pytest.fixture
def type_in(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines) + "\n"))


def count_guesses(strategy, game, secret):
    step, guesses = strategy.root, 0
    while step.guess is not None:
        reply = game.reply(game.parse_guess(step.guess), secret)
        step, guesses = step.replies[game.reply_label(reply)], guesses + 1
    assert step.answer == game.label(secret)
    return guesses


def test_advice_names_the_reply_that_was_false(run):
    game = f"{EXAMPLES / 'comparisons.py'} n=4 --lies 1 --json"
    assert run(f"assist {game} --move 2=yes --move 2=no").json["false_moves"] == []
    advice = run(f"assist {game} --move 2=yes --move 2=no --move 2=no").json
    assert (advice["false_moves"], advice["names"], advice["upper"]) == ([1], ["1", "2"], 1)


def test_a_contradiction_offers_a_lie(run, type_in):
    type_in("ABC=0", "ABC=1", "lie", "ABC=1", "quit")
    done = run("assist tower pieces=3")
    assert "type lie" in done.err
    assert "The reply to move 1 must have been false." in done.out
    assert "--lies 1" in run("assist tower --move ABCD=0 --move ABCD=1", 1).err


@pytest.mark.parametrize(
    "moves", ["mastermind --move 1111=0,1", "tower --move ABCD=0 --move ABCD=1 --move ABCD=2"]
)
def test_no_lie_is_offered_that_would_not_help(moves, run):
    assert "--lies" not in run(f"assist {moves}", 1).err


@pytest.mark.parametrize("reply", ["-/1", "1", " - / 1 ", ("-", 1)])
def test_a_board_that_has_ended_may_be_left_out(reply):
    advice = fewest.assist(fewest.Tower(3), boards=2, moves=[("ABC", "3/0"), ("ACB", reply)])
    assert advice.names == ["ABC/BCA", "ABC/CAB"]


@pytest.mark.parametrize(
    ("moves", "status", "words"),
    [
        ("ABC=1", 2, "each of the 2 boards"),
        ("ABC=1/1/1", 2, "each of the 2 boards"),
        ("ABC=1/x", 2, "on board 2"),
        ("ABC=3/1 --move ACB=1/0", 2, "board 1 has ended"),
        ("ABC=0/1 --move ABC=0/0", 1, "on board 2, the replies contradict"),
    ],
)
def test_a_bad_reply_names_its_board(moves, status, words, refused):
    assert words in refused(f"assist tower pieces=3 --boards 2 --move {moves}", status)


@pytest.mark.parametrize(("oracle", "guesses"), [({"lies": 1}, 7), ({"boards": 2}, 6)])
def test_the_adversary_holds_the_hints_to_the_optimum(oracle, guesses):
    match = fewest.Match(fewest.Tower(), time_limit=None, **oracle)
    while not match.over:
        match.guess(match.hint().guess)
    assert len(match.moves) == guesses
    assert {move.best - move.played for move in match.review()} == {0}


def test_a_random_liar_keeps_to_its_allowance():
    game, told = fewest.Tower(), Counter()
    for moves in fewest.sample(game, lies=2, objective="worst", count=30, seed=1):
        secret = game.parse_guess(moves[-1][0])
        told[sum(str(game.reply(game.parse_guess(g), secret)) != reply for g, reply in moves)] += 1
    assert max(told) == 2


def test_a_review_works_out_each_boards_replies():
    moves = fewest.review(
        fewest.Tower(3), boards=2, secret="ACB/BCA", moves=["ABC", "ACB", "ABC", "BCA"]
    )
    assert [move.reply for move in moves] == ["1/0", "3/1", "-/0", "-/3"]
    assert [move.played - move.best for move in moves] == [0, 0, 1, 0]


def test_a_score_counts_every_pair_of_secrets():
    game = fewest.Mastermind(2, 3)
    best = fewest.solve(game, boards=2, objective="average")
    assert (fewest.score(game, best.strategy, boards=2).total, best.total) == (257, 257)
    greedy = fewest.score(game, "entropy", boards=2)
    assert (greedy.games, greedy.wrong) == (81, 0)
    assert greedy.total >= 257


@pytest.mark.parametrize(("option", "worst"), [("--lies 1", 5), ("--boards 2", 6)])
def test_the_judge(option, worst, run):
    Path("follower.py").write_text(FOLLOWER)
    run(f"solve tower pieces=3 {option} -o varied.json")
    run("solve tower pieces=3 -o plain.json")
    judge = (
        f"judge tower pieces=3 {option} --time-limit 60 --json -- {sys.executable} -S follower.py"
    )
    judged = run(f"{judge} varied.json").json
    assert (judged["verdict"], judged["worst"]) == ("accepted", worst)
    assert run(f"{judge} plain.json", 1).json["verdict"] != "accepted"


def test_octordle_is_played_to_the_end(data):
    game = fewest.Wordle(data / "wordle/answers-2315.txt", data / "wordle/guesses-12972.txt")
    match = fewest.Match(
        game, boards=8, objective="average", oracle="random", seed=1, time_limit=0.3
    )
    while not match.over:
        hint = match.hint()
        match.guess(hint.guess)
    assert hint.optimal
    assert len(match.moves) <= 13


@pytest.mark.slow
def test_draws_from_a_lottery_reach_its_value():
    game, draws = fewest.Mastermind(2, 3), 600
    lottery = fewest.solve(game, objective="mixed").strategy
    spent = Counter()
    for strategy in map(lottery.draw, range(draws)):
        spent.update({secret: count_guesses(strategy, game, secret) for secret in game.secrets()})
    assert [each / draws for each in spent.values()] == pytest.approx([29 / 12] * 9, abs=0.1)


def test_advice_keeps_to_one_draw(run):
    game = fewest.Mastermind(3, 3)
    run("solve mastermind pegs=3 colors=3 --objective mixed -o lottery.json")
    firsts = set()
    for seed in range(8):
        moves, secret = [], game.parse_guess("231")
        while guess := fewest.assist(game, strategy="lottery.json", seed=seed, moves=moves).guess:
            moves.append((guess, game.reply_label(game.reply(game.parse_guess(guess), secret))))
        assert len(moves) == count_guesses(fewest.load("lottery.json").draw(seed), game, secret)
        firsts.add(moves[0][0])
    assert len(firsts) > 3


def test_samples_draw_the_secret_by_the_odds(run):
    games = run(
        f"sample {EXAMPLES / 'higher_lower.py'} n=3 --objective mixed --count 2000 --seed 1 --json"
    )
    secrets = Counter(moves[-1]["guess"] for moves in games.json["games"])
    assert [secrets[each] / 2000 for each in "123"] == pytest.approx([0.4, 0.2, 0.4], abs=0.04)
    assert sum(map(len, games.json["games"])) / 2000 == pytest.approx(Fraction(9, 5), abs=0.05)


def test_undo_takes_back_the_allowance_for_a_lie(run, type_in):
    type_in("ABCD=0", "ABCD=1", "lie", "undo", "BCDA=0")
    assert run("assist tower").out.splitlines()[-2].startswith("2 candidates")


def test_a_hint_from_a_lottery(run, type_in):
    type_in("hint")
    assert "drawn by lot" in run("play tower --objective mixed").out


def test_replies_with_a_slash_of_their_own():
    class Signs(fewest.TableGame):
        confirm = False

        def secrets(self):
            return range(3)

        def reply(self, guess, secret):
            return ("+", "-", "+/-")[secret]

    assert fewest.solve(Signs(), boards=3).strategy.root.replies["+/-/(+/-)"].answer == "0/1/2"
    assert fewest.assist(Signs(), boards=3, moves=["0=(+/-)/+/-"]).answer == "2/0/1"
    with pytest.raises(fewest.InputError, match="in brackets"):
        fewest.assist(Signs(), boards=3, moves=["0=+/-/+/-"])
