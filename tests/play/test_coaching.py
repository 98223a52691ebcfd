import importlib
import io
import re
import sys
from pathlib import Path

import pexpect
import pytest

import fewest
from fewest.model.solver import Analysis

REVIEW = importlib.import_module("fewest.play.review")
EXAMPLE = "ADCB=2 ACDB=3 ACBD=2 ABDC=2 ABCD=0"
MISPLACED = fewest.Tower(count="misplaced")


@pytest.fixture
def typing(run, monkeypatch):
    def run_typing(line, *typed, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{each}\r\n" for each in typed)))
        return run(line, status)

    return run_typing


def test_review_finds_the_mistake_in_the_write_ups_example(run):
    flags = " ".join(f"--move {move}" for move in EXAMPLE.split())
    moves = run(f"review tower count=misplaced {flags} --json").json["moves"]
    assert [(m["best"], m["played"]) for m in moves] == [(5, 5), (4, 4), (3, 3), (2, 3), (2, 2)]
    assert [m["better"] is not None for m in moves] == [False, False, False, True, False]
    assert (moves[3]["before"], moves[3]["after"], moves[4]["luck"]) == (2, 2, 1)
    out = run(f"review tower count=misplaced {flags}").out
    assert "1 mistake" in out
    assert "lucky" in out


def test_the_write_ups_twenty_games_are_sound(data):
    for line in (data / "tower-games.txt").read_text().splitlines():
        assert {(m.grade, m.luck) for m in fewest.review(MISPLACED, moves=line)} == {("best", 0)}


def test_review_of_the_average_agrees_with_solve():
    game, moves = fewest.Mastermind(3, 4), ["111=1,0", "122=0,2", "213=3,0"]
    for made, move in enumerate(fewest.review(game, moves=moves, objective="average")):
        position = {"objective": "average", "moves": moves[:made]}
        assert move.best == fewest.solve(game, **position).average
        assert move.played == fewest.solve(game, first=move.guess, **position).average


@pytest.mark.parametrize("objective", ["worst", "average"])
def test_the_luck_of_a_move_that_is_not_graded(objective, run, monkeypatch):
    game, moves = fewest.Mastermind(3, 4), ["111=1,0", "122=0,2", "213=3,0"]
    exact = fewest.review(game, moves=moves, objective=objective, time_limit=None)
    grade, analyse = REVIEW._grade, REVIEW._analyse  # noqa: SLF001

    def grade_late_moves(analyst, state, move):
        return grade(analyst, state, move) if analyst.rules.count(move.before) < 64 else None

    def analyse_roughly(*arguments):
        found = analyse(*arguments)
        return type(found)(found.lower - 1, found.upper + 1, found.guess)

    monkeypatch.setattr(REVIEW, "_grade", grade_late_moves)
    monkeypatch.setattr(REVIEW, "_analyse", analyse_roughly)
    first, *_ = fewest.review(game, moves=moves, objective=objective, time_limit=60)
    least, most = first.luck_bounds
    assert least <= exact[0].luck < most <= least + 2
    command = (
        f"review mastermind pegs=3 colors=4 --objective {objective} --move "
        + " --move ".join(moves)
    )
    verb, low, high = re.search(
        r"replies (cost|saved) (\S+) to ([\d.]*\d)", run(command).out
    ).groups()
    total = sum(move.luck for move in exact)
    assert float(low) <= (total if verb == "saved" else -total) <= float(high)
    monkeypatch.setattr(REVIEW, "_analyse", lambda *_: Analysis())
    assert "no total, since that of move 1 is not known" in run(command).out


def test_review_under_a_cap_and_out_of_reach():
    grades = [m.grade for m in fewest.review(MISPLACED, moves=EXAMPLE, max_guesses=5)]
    assert grades == ["best", "best", "best", "mistake", "lost"]
    assert fewest.review(fewest.HotterColder(10**9), moves="5=0")[0].grade == "unknown"


def test_a_guess_that_cannot_win():
    advice = fewest.assist(
        fewest.Wordle(["drill", "frill", "grill", "krill"], ["fudge"]), time_limit=None
    )
    assert (advice.guess, advice.upper, advice.optimal) == ("fudge", 2, True)
    assert "tells all 4 candidates apart" in advice.reason


@pytest.mark.parametrize("seconds", [0, 0.5])
def test_an_unfinished_search_still_advises(seconds):
    advice = fewest.assist(fewest.Tower(7), objective="average", time_limit=seconds)
    assert (advice.candidates, len(advice.guess), advice.optimal) == (5040, 7, False)


def test_suspects(run):
    Path("a.txt").write_text("salet title elite tithe utile")
    line = "assist wordle answers=a.txt --move salet=BBYYY --move title=BYYYG --json"
    found = run(line, 1)
    assert (found.json["candidates"], found.json["suspects"]) == (0, [2])
    assert all(words in found.err for words in ("YYBYG", "No word gives title", "missing"))
    with pytest.raises(fewest.ContradictionError, match="fit: krill"):
        fewest.review(fewest.Wordle(["drill"], ["krill"]), moves=["drill=BGGGG"])
    with pytest.raises(fewest.ContradictionError) as caught:
        fewest.assist(fewest.HotterColder(9), moves="1=0 9=1 1=1")
    assert caught.value.suspects == [2, 3]


@pytest.mark.parametrize(
    ("game", "strategy"),
    [
        (fewest.Tower(5), None),
        (fewest.Tower(5), "entropy"),
        (fewest.Tower(20), "halving"),
        (fewest.HotterColder(10**9), "best"),
        (fewest.HotterColder(10**9), None),
        (fewest.HotterColder(99), "ternary"),
        (fewest.Tower(), fewest.solve(fewest.Tower()).strategy),
    ],
)
def test_following_advice_ends_the_game(game, strategy):
    match = fewest.Match(game, oracle="random", seed=1)
    while (advice := fewest.assist(game, moves=match.moves, strategy=strategy)).guess:
        match.guess(advice.guess)
        assert len(match.moves) < 150
    assert advice.answer == match.answer


def test_the_adversary_gives_nothing_away():
    for game, value in ((fewest.Tower(5), 6), (fewest.HotterColder(100), 8)):
        match = fewest.Match(game, time_limit=None)
        while not match.over:
            match.guess(match.hint().guess)
        assert len(match.moves) == value
        assert {(move.grade, move.luck) for move in match.review()} == {("best", 0)}


def test_assist_from_a_pipe(typing):
    found = typing(
        "assist tower", "3", "oops", "1", "undo", "ABDC=2", "ABDC 0", "u", "ABDC 2", "quit"
    )
    assert found.err.count("not counted") == 3
    assert found.out.count("24 candidates") == 3
    assert "6 candidates: " in found.out
    typing("assist tower", "0", "ABCD=1", status=1)


def test_play_from_a_pipe(typing):
    found = typing("play tower pieces=2 --rule consistent", "AA", "hint", "AB", "AB", "BA")
    assert "A is repeated" in found.err
    assert "cannot be the secret" in found.err
    assert "You found BA in 2 guesses" in found.out
    assert "no mistakes" in found.out


def spawned(line):
    return pexpect.spawn(
        sys.executable, ["-m", "fewest", *line.split()], encoding="utf-8", timeout=60
    )


def test_the_prompts_on_a_terminal():
    with spawned("assist hotter-colder n=3") as terminal:
        for typed, heard in (
            ("hotter", "first guess"),
            ("same", "Try 3"),
            ("colder", "answer is 1"),
        ):
            terminal.expect("reply> ")
            terminal.sendline(typed)
            terminal.expect(heard)
    with spawned("play hotter-colder n=100") as terminal:
        terminal.expect("guess 1> ")
        terminal.sendline("50")
        terminal.expect("guess 2> ")
        terminal.sendintr()
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 130


class CountingTower(fewest.Tower):
    cells_tabulated = 0

    def table(self, guesses, secrets):
        self.cells_tabulated += len(guesses) * len(secrets)
        return super().table(guesses, secrets)


def test_one_reply_matrix_serves_a_whole_review(monkeypatch):
    monkeypatch.setattr("fewest.model.replies.PROBE_SECONDS", 1000)  # or its cells vary
    game, alone = CountingTower(count="misplaced"), CountingTower(count="misplaced")
    assert len(fewest.review(game, moves=EXAMPLE)) == 5
    fewest.review(alone, moves=EXAMPLE.split()[:1])
    assert game.cells_tabulated == alone.cells_tabulated >= 24 * 24
