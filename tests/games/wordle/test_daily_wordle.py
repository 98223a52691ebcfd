import io
import sys
from pathlib import Path

import pexpect
import pytest

import fewest
from fewest.util.errors import FewestWarning

ANSWERS = "blink crane drone rouge route slate".split()
OTHERS = "rogue gouge louge tarse".split()
LISTS = "wordle answers=a.txt guesses=g.txt"
GRID = ["⬛🟨⬛⬛🟩", "🟩🟩🟩⬛🟩", "🟩🟩🟩🟩🟩"]


@pytest.fixture
def talk(run, monkeypatch):
    Path("a.txt").write_text(" ".join(ANSWERS))
    Path("g.txt").write_text(" ".join(OTHERS))

    def converse(command, *lines, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return run(command, status)

    return converse


@pytest.mark.parametrize(
    "text",
    [
        "⬛🟪🟩⬛⬛",
        ":black_large_square::large_yellow_square::large_green_square: :white_large_square:⬛",
        ":black_large_square: :yellow_square: :green_square: :black_large_square: ⬜",
    ],
)
def test_squares_as_they_are_pasted(text):
    assert fewest.Wordle(ANSWERS).parse_reply(text) == "BYGBB"


@pytest.mark.parametrize(
    "pasted",
    [
        ["Wordle 1,234 3/6*", "", *GRID, "", "https://example.org/wordle", "#wordle"],
        ["Wordle (ES) #300 3/6 " + " ".join(GRID)],
        [" ".join(GRID)],
    ],
)
def test_a_grid_needs_its_words(pasted, talk):
    unfinished = talk(f"assist {LISTS}", *pasted)
    assert "The answer is" not in unfinished.out
    assert "has no words" in unfinished.err
    finished = talk(f"assist {LISTS}", *pasted, "crane xxxxx rouge", "crane", "route, rouge")
    assert "'xxxxx'" in finished.err
    assert finished.out.endswith("The answer is rouge.\n")


def test_a_grid_without_a_heading_on_a_terminal(talk):
    command = ["-m", "fewest", "assist", *LISTS.split()]
    with pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=60) as terminal:
        terminal.expect("reply> ")
        terminal.send("\n".join(GRID) + "\n")
        terminal.expect_exact("word 1 of 3 (BYBBG)> ")
        terminal.sendline("crane route rouge")
        terminal.expect("The answer is rouge")


def test_a_grid_is_no_reply(talk, refused):
    assert "no words" in refused(f"assist {LISTS} --move crane={''.join(GRID)}")


@pytest.mark.parametrize("rule", ["any", "consistent", "hard"])
@pytest.mark.parametrize("secret", OTHERS)
def test_advice_goes_on_past_the_list(secret, rule):
    game, moves, remarks = fewest.Wordle(ANSWERS, OTHERS), [], []
    while (advice := fewest.assist(game, moves=moves, rule=rule)).guess:
        moves.append((advice.guess, game.reply(advice.guess, secret)))
        remarks.append(advice.remark)
    assert advice.answer == secret
    assert remarks[0] is None
    assert "list may lack the secret" in advice.remark


def test_the_allowed_guesses_that_fit(talk):
    advice = talk(f"assist {LISTS} --move rouge=BGGGG --json").json
    assert advice["names"] == ["gouge", "louge"]
    assert "move 1 is mistyped" in advice["remark"]
    assert talk(f"assist {LISTS} --move rouge=YGGGG --json", status=1).json["suspects"] == [1]


def test_a_word_that_the_game_refuses_is_skipped(talk):
    said = talk(f"assist {LISTS} --move slate=BBBBG --move crane=BYBBG", "skip", "GGGGG").out
    assert said.startswith("1 candidate: rouge")
    assert said.endswith("The answer is rogue.\n")


def test_any_word_may_be_played_among_common_words():
    game = fewest.Wordle(length=4)
    assert "fjor" not in game.guesses()
    with pytest.warns(FewestWarning, match="'fjor' is not a known word"):
        assert "poor" in fewest.assist(game, moves=["fjor=BBGG"]).names
    assert "zhou" not in game.guesses()
    assert "zhou" in fewest.assist(game, moves=["thou=BGGG"]).names
    match = fewest.Match(game, oracle="random", seed=1)
    with pytest.raises(fewest.InputError, match="4 letters"):
        match.guess("fjord")
    replies = [match.guess(word) for word in ("time", "zhou")]
    assert match.moves == list(zip(("time", "zhou"), replies, strict=True))


def test_a_review_needs_only_the_secret(talk, refused):
    guesses = "--move crane --move route --move rouge"
    colours = "--move crane=BYBBG --move route=GGGBG --move rouge=GGGGG"
    expected = talk(f"review {LISTS} {colours} --json").json
    assert talk(f"review {LISTS} --secret ROUGE {guesses} --json").json == expected
    assert talk(f"review {LISTS} --secret rouge {colours} --json").json == expected
    assert "'crane' gets BGBGG" in refused(f"review {LISTS} --secret drone {colours}", 1)
    assert "cannot be the secret" in refused(f"review {LISTS} --secret zzzzz {guesses}")
    assert "after the game has been won" in refused(f"review {LISTS} --secret crane {guesses}")


@pytest.mark.parametrize("game", ["--secret gouge --move gouge", "--move gouge=GGGGG"])
def test_a_review_of_a_secret_that_is_not_listed(game, talk):
    reviewed = talk(f"review {LISTS} {game} --json")
    assert "not on the list of answers" in reviewed.err
    assert reviewed.json["moves"][0]["before"] == len(ANSWERS) + 1


@pytest.mark.parametrize(
    ("game", "secret", "moves"),
    [
        ("mastermind pegs=2 colors=3", "12", "11=1,0 21=0,2 12=2,0"),
        ("tower", "badc", "ABCD=0 BADC=4"),
        ("hotter-colder n=9", "7", "1=same 9=hotter 5=same"),
    ],
)
def test_the_secret_of_any_game(game, secret, moves, run, refused):
    whole = "".join(f" --move {move}" for move in moves.split())
    bare = "".join(f" --move {move.split('=')[0]}" for move in moves.split())
    expected = run(f"review {game} {whole} --json").json
    assert run(f"review {game} --secret {secret} {bare} --json").json == expected
    assert "'99'" in refused(f"review {game} --secret 99 {bare}")


@pytest.mark.parametrize(
    "lines",
    [
        ["Wordle 1,234 3/6", f"{GRID[0]} ||crane||", f"{GRID[1]} ROUTE", f"rouge: {GRID[2]}"],
        ["crane: wywwg", "route 🟩 🟩 🟩 ⬛ 🟩", "rouge G G G G G"],
    ],
)
def test_words_beside_their_rows(lines, talk):
    said = talk(f"assist {LISTS}", *lines)
    assert said.out.endswith("The answer is rouge.\n")
    assert "no words" not in said.err
    assert "not counted" not in said.err
