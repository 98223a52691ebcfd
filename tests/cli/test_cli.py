from pathlib import Path

import pytest

import fewest


def test_the_answer_reads_like_one(run):
    out = run("solve tower").out
    assert all(words in out for words in ("5 guesses", "optimal", "First guess: ABCD", "█"))


def test_json(run):
    found = run("solve mastermind pegs=3 colors=3 --objective average --json").json
    assert (found["lower"], found["total"], found["secrets"]) == (73, 73, 27)
    assert found["average"] == pytest.approx(73 / 27)
    assert sum(int(guesses) * count for guesses, count in found["histogram"].items()) == 73
    assert {"optimal", "first", "worst", "nodes", "seconds"} <= set(found)


def test_the_cap_counts_the_moves(run, refused):
    assert run("solve tower --move ABCD=1 --max-guesses 5 --json").json["upper"] == 4
    assert "within 4 guesses" in refused("solve tower --move ABCD=1 --max-guesses 4", 1)


def test_moves_bring_a_large_game_within_reach(run):
    found = run("solve tower pieces=8 --move ABCDEFGH=6 --move BACDEFGH=4 --json").json
    assert (found["secrets"], found["optimal"]) == (15, True)


def test_games_lists_parameters(run):
    assert "mastermind pegs=4 colors=6 repeats=true whites=true" in run("games").out


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("solve towr", 2, "did you mean 'tower'"),
        ("solve tower piece=3", 2, "did you mean 'pieces'"),
        ("solve tower 4", 2, "name=value"),
        ("solve tower pieces=0", 2, "pieces=0"),
        ("solve tower pieces=1e999", 2, "too large"),
        ("solve tower count=misplace", 2, "'misplaced'"),
        ("solve mastermind pegs=x", 2, "pegs='x'"),
        ("solve mastermind repeats=maybe", 2, "true or false"),
        ("solve mastermind pegs=7 repeats=false", 2, "without repeats"),
        ("solve tower --first AABC", 2, "A is repeated"),
        ("solve tower --first ABCE", 2, "'E' is not a piece"),
        ("solve tower --move ABCD=3", 2, "3 placed of 4 is impossible"),
        ("solve tower count=misplaced --move ABCD=1", 2, "impossible"),
        ("solve mastermind --move 1122=3,1", 2, "impossible"),
        ("solve tower --move ABCD", 2, "GUESS=REPLY"),
        ("solve tower --move ABCD=4 --move ABCD=4", 2, "won"),
        ("solve tower pieces=30", 2, "2.7e32 secrets; the limit is 10,000,000"),
        ("solve tower --rule hard", 2, "does not define"),
        ("solve tower --objective averge", 2, "'average'"),
        ("solve tower --max-guesses -1", 2, "too small"),
        ("solve tower --frist ABCD", 2, "--first"),
        ("solve tower -o nowhere/t.json", 2, "folder"),
        ("show missing.json", 2, "missing.json"),
        ("solve tower --move ABCD=0 --move ABCD=1", 1, "contradict"),
        ("solve tower --max-guesses 4", 1, "within 4 guesses"),
        ("solve tower --max-guesses 0 --first ABCD", 1, "within 0 guesses"),
    ],
)
def test_one_clear_line(line, status, words, refused):
    assert words in refused(line, status)


def test_an_unknown_instruction_set(refused, monkeypatch):
    monkeypatch.setenv("FEWEST_SIMD", "mmx")
    assert "baseline" in refused("solve tower")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("solve mastermind --pegs 3", "pegs=VALUE"),
        ("judge tower python player.py", "after --"),
        ("judge tower -- player.py", "./"),
        ("score hotter-colder n=1e9 --strategy entropy --sample 1", "rates every guess"),
        ("verify c.ckpt", "is a checkpoint"),
        ("show c.ckpt", "is a checkpoint"),
    ],
)
def test_a_near_miss_gets_a_hint(line, hint, run, refused):
    Path("player.py").touch()
    run("solve tower --checkpoint c.ckpt")
    assert hint in refused(line)


def test_what_was_asked_for_and_not_done_is_said(run):
    assert "no time to rank" in run("solve tower pieces=7 --top 2 --time-limit 0").err
    run("solve tower -o t.json")
    assert "cannot be written as pdf" in run("show t.json -o t.pdf", 2).err
    assert "a-z" in run("package tower pieces=3 -o My_Tower --threads 1").err


def test_python_arguments_of_the_wrong_kind():
    for call, hint in (
        (lambda: fewest.solve(fewest.Tower), "is a class"),
        (lambda: fewest.verify(fewest.solve(fewest.Tower()), game=fewest.Tower), "is a class"),
        (lambda: fewest.solve("birds.csv"), "read_table"),
        (lambda: fewest.read_table([{"size": 1}, {"size": 2}], costs=[1]), "or a mapping"),
        (lambda: fewest.judge(fewest.Tower(), "python player.py"), "must be a list"),
    ):
        with pytest.raises(fewest.InputError, match=hint):
            call()


def test_json_is_one_object_when_the_answer_is_no(run):
    assert "within 3" in run("solve tower --max-guesses 3 --json", 1).json["reason"]


def test_a_drawing_takes_its_format_from_its_name(run, tmp_path):
    run("solve tower -o t.json")
    run("show t.json -o t.html")
    assert (tmp_path / "t.html").read_text().startswith("<!doctype html>")
