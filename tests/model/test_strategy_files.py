import json
import subprocess
import sys
from pathlib import Path

import pytest

import fewest

SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture
def tower(run):
    run("solve tower -o t.json")
    return json.loads(Path("t.json").read_text())


def test_version_1_still_opens():
    assert fewest.verify(SAVED / "tower-v1.json").upper == 5
    assert fewest.load(SAVED / "tower-v1.json").guess("0") == "BCDA"


def test_verify_does_not_load_the_search():
    program = (
        "import sys, fewest; assert fewest.verify(sys.argv[1]).valid; "
        "assert not [name for name in sys.modules if name.startswith('fewest.search')]"
    )
    subprocess.run([sys.executable, "-c", program, SAVED / "tower-v1.json"], check=True)


def test_the_tower_fits_one_screen(run, tower):
    lines = run("show t.json").out.splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert all(node["guess"] in "".join(lines) for node in tower["nodes"] if "guess" in node)


def test_paths_are_true_games(run, tower):
    game = fewest.Tower()
    secrets = set()
    for line in run("show t.json --format paths").out.splitlines():
        moves = [move.split("=") for move in line.split()]
        secret = game.parse_guess(moves[-1][0])
        secrets.add(secret)
        assert all(game.reply(game.parse_guess(g), secret) == int(r) for g, r in moves)
    assert len(secrets) == 24


def test_walking_the_tree_plays_every_secret():
    game = fewest.Tower()
    result = fewest.solve(game)
    lengths = []
    for secret in game.secrets():
        step, guesses = result.strategy.root, 0
        while step.guess is not None:
            step = step.replies[str(game.reply(game.parse_guess(step.guess), secret))]
            guesses += 1
        assert (step.answer, step.candidates) == (game.label(secret), 1)
        lengths.append(guesses)
    assert (max(lengths), sum(lengths)) == (result.worst, result.total)


def test_depth_folds_the_tree(run, tower):
    assert "... 9 candidates" in run("show t.json --depth 2").out


@pytest.mark.parametrize(
    ("edit", "status", "words"),
    [
        (lambda f: f["nodes"][0].update(guess="ABDC"), 1, "not valid"),
        (lambda f: f["nodes"][0].update(guess="AABC"), 1, "repeated"),
        (lambda f: f["nodes"][0].update(count=23), 1, "there are 24"),
        (lambda f: f["nodes"][0].update(cost=0), 1, "cost"),
        (lambda f: f["nodes"][0].update(won=True), 1, "mark of a win"),
        (lambda f: f["nodes"][0].update(weight=99), 1, "cannot have a weight"),
        (lambda f: f["nodes"][-1].update(answer="DCBA"), 1, "the answer is"),
        (lambda f: f["nodes"][-1].update(weight=0), 1, "weight"),
        (lambda f: f.update(max_guesses=4), 1, "more than the 4"),
        (lambda f: f.update(rule="consistent"), 1, "cannot be the secret"),
        (lambda f: f.update(first="DCBA"), 1, "must start with"),
        (lambda f: f["game"]["parameters"].update(pieces=5), 1, "needs 5 pieces"),
        (lambda f: f["game"]["parameters"].update(pieces="x"), 2, "whole number"),
        (lambda f: f["game"].update(name="os.system"), 2, "unknown game"),
        (lambda f: f["nodes"][1]["replies"].update({"0": 0}), 2, "not a later node"),
        (lambda f: f["nodes"][0]["replies"].pop("0"), 2, "never reached"),
        (lambda f: f.pop("nodes"), 2, "nodes"),
        (lambda f: f.update(version=99, surprise=1), 2, "newer version"),
    ],
)
def test_an_edited_file_gets_one_line(edit, status, words, tower, refused):
    edit(tower)
    Path("t.json").write_text(json.dumps(tower))
    assert words in refused("verify t.json", status)


def test_a_damaged_file_gets_one_line(tower, refused):
    whole = Path("t.json").read_bytes()
    for damaged in (whole[:200], whole[:-5], b"", b"\xff\x00", b"[" * 10**5, b'{"a":' * 10**5):
        Path("t.json").write_bytes(damaged)
        assert "t.json" in refused("verify t.json")
        assert "t.json" in refused("show t.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_on_windows_opens(encoding, tower, run):
    Path("t.json").write_text(json.dumps(tower, indent=2), encoding=encoding, newline="\r\n")
    assert run("verify t.json --json").json["upper"] == 5


def test_a_failure_leaves_the_old_file(tower, run, refused, monkeypatch):
    before = Path("t.json").read_bytes()
    refused("solve tower --max-guesses 4 -o t.json", 1)
    refused("show t.json -o t.json")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    failed = run("solve tower pieces=3 -o t.json", 2)
    assert "4 guesses" in failed.out
    assert failed.err == "fewest: cannot write 't.json': no space left on device\n"
    assert [path.name for path in Path().iterdir()] == ["t.json"]
    assert Path("t.json").read_bytes() == before
