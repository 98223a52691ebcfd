import itertools
import json
import math
import random
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

import fewest
from fewest.model.problem import make_problem
from fewest.model.replies import tabulate
from fewest.search.reference import solve_by_reference

WORDS = "cynic candy cecum elder error elite title tarse pagle eagle cable maple".split()


@pytest.mark.parametrize(
    ("guess", "secret", "reply"),
    [("error", "elder", "GBBBG"), ("title", "elite", "YYBYG"), ("cecum", "cynic", "GBYBB")],
)
def test_repeated_letters(guess, secret, reply):
    assert fewest.Wordle(WORDS).reply(guess, secret) == reply


@pytest.mark.parametrize("text", ["BYGBB", "bygbb", "01200", "⬛🟨🟩⬜⬛\ufe0f", "⬜🟦🟧⬜⬜"])
def test_ways_to_type_a_reply(text):
    assert fewest.Wordle(WORDS).parse_reply(text) == "BYGBB"


def test_the_hard_rule():
    game = fewest.Wordle(WORDS)
    with pytest.raises(fewest.InputError, match="'c' 2 times"):
        make_problem(game, rule="hard", moves=["cecum=GBYBB"], first="candy")
    assert make_problem(game, rule="hard", moves=["tarse=BGBBG"], first="tarse").first == "tarse"
    game = fewest.Wordle(["camel"], ["tarse", "pagle"])
    assert make_problem(game, rule="hard", moves=["tarse=BGBBY"], first="pagle").first == "pagle"


def test_traits_are_what_the_colours_reveal():
    words = ["".join(word) for word in itertools.product("abc", repeat=3)]
    game = fewest.Wordle(words)
    for guess, secret, later in itertools.product(words, repeat=3):
        colours = game.reply(guess, secret)
        shown = [letter for letter, colour in zip(guess, colours, strict=True) if colour != "B"]
        legal = all(later[i] == guess[i] for i in range(3) if colours[i] == "G") and all(
            later.count(letter) >= shown.count(letter) for letter in shown
        )
        shared = set(game.traits(guess)) & set(game.traits(secret))
        assert (shared <= set(game.traits(later))) == legal


@pytest.mark.parametrize("seed", range(15))
def test_random_lists_equal_the_reference(seed):
    chance = random.Random(seed)
    words = ["".join(chance.choices("abcde", [5, 3, 1, 1, 1], k=3)) for _ in range(24)]
    game = fewest.Wordle(words[:13], words[13:])
    for objective, rule in itertools.product(("worst", "average"), ("any", "consistent", "hard")):
        expected = solve_by_reference(game, objective, rule, math.inf)
        assert fewest.solve(game, objective=objective, rule=rule).upper == expected


def test_the_table_on_the_real_lists(data):
    game = fewest.Wordle(data / "wordle/answers-2315.txt", data / "wordle/guesses-12972.txt")
    secrets, guesses = game.secrets()[::37], game.guesses()[::11]
    table = tabulate(game, guesses, secrets)
    for (row, secret), (column, guess) in itertools.product(enumerate(secrets), enumerate(guesses)):
        digits = game.reply(guess, secret).translate(str.maketrans("BYG", "012"))
        assert int(digits[::-1], 3) == table[row, column]


SPANISH = ["añejo", "cañón", "dueño", "señor"]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(SPANISH).encode(),
        "\r\n\r\n".join(SPANISH * 2).upper().encode("utf-8-sig"),
        ", ".join(SPANISH).encode("cp1252"),
        " ".join(SPANISH).encode("utf-16"),
        "\r".join(SPANISH).encode("utf-16-le"),
        unicodedata.normalize("NFD", "\n".join(SPANISH)).encode(),
        json.dumps(SPANISH).encode(),
        json.dumps(SPANISH, indent=1, ensure_ascii=False).encode(),
        f"# my list\n{SPANISH}".encode(),
        json.dumps(SPANISH).replace("]", ",]").encode(),
        json.dumps([f"{word}\n" for word in SPANISH]).encode(),
    ],
)
def test_lists_as_people_keep_them(content, tmp_path):
    (tmp_path / "words").write_bytes(content)
    assert fewest.Wordle(tmp_path / "words").secrets() == SPANISH


def test_a_russian_list_from_windows(tmp_path):
    words = ["время", "город", "книга", "место", "слово"]
    (tmp_path / "words").write_bytes("\r\n".join(words).encode("cp1251"))
    assert fewest.Wordle(tmp_path / "words").secrets() == words


def test_a_saved_strategy_carries_its_lists(run):
    Path("a.txt").write_text("\n".join(WORDS[:8]))
    Path("g.txt").write_text("\n".join(WORDS[8:]))
    solved = run(
        "solve wordle answers=a.txt guesses=g.txt --rule hard --top 2 -o w.json --json"
    ).json
    assert [entry["value"] for entry in solved["top"]] == [solved["upper"]] * 2
    Path("a.txt").unlink()
    assert run("verify w.json --json").json["upper"] == solved["upper"]


def test_bad_lists(refused):
    Path("a.txt").write_text("cynic\n\ncandy\ncan\nelder\n")
    Path("b.txt").write_text("cynic")
    Path("empty.txt").write_text("\n")
    assert "line 4: 'can' has 3 letters" in refused("solve wordle answers=a.txt")
    assert "line 4" in refused("solve wordle answers=b.txt guesses=a.txt")
    Path("a.json").write_text('["cynic", "candy", "can"]')
    assert "word 3: 'can' has 3 letters" in refused("solve wordle answers=a.json")
    assert "no words" in refused("solve wordle answers=empty.txt")
    assert "not in the word lists" in refused("solve wordle answers=b.txt --first zzzzz")
    assert "5 colours" in refused("solve wordle answers=b.txt --move cynic=GG")
    assert "b.txt" in refused("solve wordle answers=b.txt -o b.txt")


def test_another_game_does_not_import_wordle():
    command = [sys.executable, "-X", "importtime", "-m", "fewest", "solve", "tower"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "fewest.games" in imports
    assert "games.wordle" not in imports
