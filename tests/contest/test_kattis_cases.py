"""The test cases of a Kattis package, against players that are written here."""

import random
import subprocess
from pathlib import Path

import pytest
from test_kattis import ACCEPTED, WRONG, Eggs, Package

import fewest


def read_secrets(folder):
    lines = (path.read_text().split() for path in sorted(Path(folder).glob("data/secret/*.in")))
    return [int(number) for mode, number in lines if mode == "secret"]


def shuffled(game, seed):
    order = list(game.secrets())
    random.Random(f"player {seed}").shuffle(order)
    return order


def count_guesses(game, order, secret):
    made = 1
    while order[0] != secret:
        guess = order[0]
        order = [each for each in order if game.reply(guess, each) == game.reply(guess, secret)]
        made += 1
    return made


def play_consistently(package, order, case):
    game = package.game
    with package.start(case) as judge:
        judge.stdout.readline()
        while True:
            guess = order[0]
            judge.stdin.write(f"? {game.label(guess)}\n".encode())
            judge.stdin.flush()
            reply = judge.stdout.readline().decode().strip()
            if reply in ("", str(game.reply(guess, guess))):
                break
            order = [each for each in order if str(game.reply(guess, each)) == reply]
    return judge.returncode


@pytest.fixture(scope="module")
def tower(tmp_path_factory):
    return Package(tmp_path_factory.mktemp("tower"), fewest.Tower(), "any")


@pytest.mark.parametrize("players", [12, pytest.param(60, marks=pytest.mark.slow)])
def test_no_consistent_player_passes_the_tower(tower, players):
    for seed in range(players):
        order = shuffled(tower.game, seed)
        verdicts = (play_consistently(tower, order, case) for case in tower.cases[::-1])
        assert next((verdict for verdict in verdicts if verdict != ACCEPTED), None) == WRONG


@pytest.mark.parametrize("name", ["greedy.py", "consistent.py"])
def test_a_fixed_secret_fails_the_rival(tower, name):
    player = tower.solution(f"wrong_answer/{name}")
    games = (tower.play(player, case) for case in tower.cases[:4:-1])
    assert next(why for status, why in games if status == WRONG).startswith("too many guesses")


def test_few_cases_are_chosen_to_catch_players(tmp_path):
    """With a limit of 6, players fail only on a few words that differ in one letter."""
    chance = random.Random(1)
    words = {"".join(chance.sample("acdefgjknopqruvwxyz", 5)) for _ in range(200)}
    family = [f"{letter}ight" for letter in "bflmnrst"]
    game = fewest.Wordle(sorted({*words, *family}), ["bflmn"])
    fewest.package(game, tmp_path, max_guesses=6, cases=14, games=1)
    secrets = list(game.secrets())
    shipped = [secrets[number - 1] for number in read_secrets(tmp_path)]
    assert len(set(shipped)) == 14
    assert {*secrets[:2], *secrets[-2:]} < set(shipped)
    for seed in range(30):
        order = shuffled(game, seed)
        assert max(count_guesses(game, order, secret) for secret in shipped) > 6


def test_no_rival_is_shipped_that_keeps_the_limit(tmp_path):
    names = fewest.package(fewest.Tower(), tmp_path, max_guesses=20)
    assert not [name for name in names if name.endswith(("greedy.py", "consistent.py"))]


@pytest.mark.parametrize(("cases", "count"), [("", 150), ("--cases all", 200), ("--cases 1", 1)])
def test_the_number_of_cases(run, cases, count):
    run(f"package hotter-colder n=200 --games 1 {cases} -o out")
    secrets = read_secrets("out")
    assert secrets == sorted(set(secrets))  # so the names sort as their numbers do
    assert len(secrets) == count
    assert int(Path("out/data/sample/1.in").read_text().split()[1]) in secrets


def test_more_cases_than_secrets_are_all_of_them(tmp_path):
    fewest.package(Eggs(), tmp_path, cases=500)
    assert read_secrets(tmp_path) == list(range(1, 12))


def test_bad_numbers_of_cases(refused, tmp_path):
    for cases, words in [("0", "least"), ("1e9", "most"), ("2.5", "or 'all'"), ("al", "or 'all'")]:
        assert words in refused(f"package tower --cases {cases} -o out")
    assert "--cases" in refused("package hotter-colder --format ioi --cases 5 -o out")
    crowded = type("Crowded", (Eggs,), {"count": lambda self, at: 10**6 * Eggs.count(self, at)})
    with pytest.raises(fewest.InputError, match="11,000,000 test cases"):
        fewest.package(crowded(), "out", cases="all")
    assert not Path("out").exists()
    fewest.package(crowded(), "out", games=1)
    assert len(read_secrets("out")) == 150


def test_every_python_program_says_which_python(tower):
    programs = list(tower.folder.rglob("*.py"))
    assert "validate.py" in [program.name for program in programs]
    for program in programs:
        assert program.read_text().startswith("#!/usr/bin/env python3\n")


def test_the_download_is_what_a_solution_reads_and_writes(tower):
    given, wanted = (tower.folder / f"data/sample/1.{side}.download" for side in ("in", "ans"))
    solution = tower.solution("accepted/optimal.py")
    written = subprocess.run(solution, input=given.read_bytes(), capture_output=True).stdout
    assert written.startswith(b"? ")
    assert written == wanted.read_bytes()
    assert "the sample is --sample" in tower.tool("-f", given, *solution).stderr
