"""Finished work outlives full disks, signals and shorter searches."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import fewest
from fewest.search import checkpoint
from fewest.search.kernel import KernelSolver
from fewest.util.errors import WriteError
from fewest.util.files import writing

AVERAGE = "solve mastermind pegs=3 colors=5 --objective average"
needs_a_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


def shell(line):
    command = line.replace("fewest", f"'{sys.executable}' -m fewest")
    return subprocess.run(["sh", "-c", command], capture_output=True, text=True, timeout=200)


@pytest.fixture
def stopping_early(monkeypatch):
    """The search ends with its first strategy, as at a time limit."""

    def stop():
        monkeypatch.setattr(
            "fewest.search.steps.Search.run", lambda self, _: (self.open(), self.beams.work(1e99))
        )

    return stop


def test_a_better_strategy_is_not_replaced(run, stopping_early):
    run(f"{AVERAGE} -o s.json")
    best = Path("s.json").read_bytes()
    stopping_early()
    assert run(f"{AVERAGE} --json").json["upper"] > 451
    for more in ("", "--time-limit 0"):
        found = run(f"{AVERAGE} -o s.json --json {more}")
        assert (found.json["upper"], Path("s.json").read_bytes()) == (451, best)
        assert "Kept the strategy in s.json" in found.err


def test_a_worse_or_wrong_or_foreign_strategy_is_replaced(run, stopping_early):
    run(f"{AVERAGE} -o wrong.json")
    wrong = json.loads(Path("wrong.json").read_text())
    wrong["nodes"][0]["guess"] = "555"
    Path("wrong.json").write_text(json.dumps(wrong))
    run("solve tower pieces=2 -o foreign.json")
    Path("notes.json").write_text("my notes")
    stopping_early()
    for name in ("wrong.json", "foreign.json", "notes.json"):
        upper = run(f"{AVERAGE} -o {name} --json").json["upper"]
        assert run(f"verify {name} --json").json["upper"] == upper > 451


@needs_a_full_disk
def test_a_file_that_cannot_be_written_loses_no_other(run):
    failed = run("solve tower -o s.json --proof /dev/full", 2)
    assert "5 guesses" in failed.out
    assert failed.err.endswith("fewest: cannot write '/dev/full': no space left on device\n")
    assert "5 guesses" in run("solve tower -o /dev/full --proof p.jsonl", 2).out
    checked = run("verify s.json p.jsonl --json").json
    assert (checked["lower"], checked["upper"]) == (5, 5)


def test_a_checkpoint_that_cannot_be_written_does_not_end_the_search(run, monkeypatch):
    def fail(*_):
        raise WriteError("cannot write 'c': no space left on device")

    monkeypatch.setattr(checkpoint, "save_checkpoint", fail)
    monkeypatch.setattr("fewest.search.anytime.SHORTEST_TURN", 0.001)
    monkeypatch.setattr(checkpoint, "SHORTEST_TURN", 0)
    line = "solve mastermind --objective average --time-limit 200 --checkpoint c -o s.json --json"
    failed = run(line, 2)
    assert failed.err.count("The search goes on") == 1
    assert failed.json["lower"] == run("verify s.json --json").json["upper"] == 5625


def test_running_out_of_memory_leaves_the_best_so_far(run, monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    monkeypatch.setattr("fewest.search.steps.find_least", fail)
    failed = run(f"{AVERAGE} -o s.json --json", 2)
    assert "out of memory" in failed.err
    assert 0 < failed.json["lower"] < 451 <= run("verify s.json --json").json["upper"]


def test_ctrl_c_during_the_proof_leaves_the_strategy(run, monkeypatch):
    def interrupt(*_):
        assert Path("s.json").exists()
        raise KeyboardInterrupt

    monkeypatch.setattr(KernelSolver, "prove", interrupt)
    found = run("solve tower -o s.json --proof p.gz --json", 130).json
    assert (found["upper"], found["optimal"]) == (5, True)
    assert os.listdir() == ["s.json"]  # noqa: PTH208


@needs_a_full_disk
@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("solve tower -o s.json >/dev/full", 2),
        ("solve tower -o s.json --json >/dev/full 2>/dev/full", 2),
        ("solve tower -o s.json >&- 2>&- <&-", 0),
        ("solve tower --max-guesses 2 --json >/dev/full", 2),
        ("judge tower -- true >/dev/full", 2),
        ("--help >/dev/full", 2),
    ],
)
def test_a_full_or_closed_output(line, status, run):
    done = shell(f"fewest {line}")
    assert done.returncode == status
    assert done.stderr == "" or done.stderr.splitlines()[-1].startswith("fewest: ")
    assert "Error" not in done.stderr
    assert "-o" not in line or fewest.verify("s.json").upper == 5


@pytest.mark.parametrize("module", ["click", "msgspec", "datetime", "numpy.linalg"])
def test_ctrl_c_during_an_import(module):
    """NumPy's own import of datetime turns the interrupt into an ImportError."""
    program = f"""
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            sys.meta_path.remove(self)
            os.kill(os.getpid(), signal.SIGINT)
sys.meta_path.insert(0, Interrupter())
sys.argv = ["fewest", "solve", "tower"]
from fewest.__main__ import main
main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "fewest: interrupted\n")


def test_drafts_of_killed_writers_do_not_pile_up(tmp_path):
    target = tmp_path / "a [b].json"
    program = (
        "import os, sys; from fewest.util.files import writing\n"
        "with writing(sys.argv[1]): os.kill(os.getpid(), 9)"
    )
    for _ in range(3):
        assert subprocess.run([sys.executable, "-c", program, target]).returncode == -signal.SIGKILL
        assert len(list(tmp_path.iterdir())) == 1
    with writing(target) as slow:
        with writing(target) as quick:
            quick.write(b"quick")
        slow.write(b"slow")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"slow"]


@pytest.mark.timeout(60)
def test_graphviz_may_be_slow_to_read(tmp_path, monkeypatch):
    program = tmp_path / "dot"
    program.write_text(f"#!/bin/sh\n{shutil.which('sleep')} 0.5\n{shutil.which('wc')} -c\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    strategy = fewest.solve(fewest.Mastermind()).strategy
    source = fewest.show(strategy, format="dot")
    assert int(fewest.show(strategy, format="svg")) == len(source) - 1 > 1 << 16


SAVING = [
    "solve tower -o z.json",
    "solve tower -o z.html",
    "solve tower --static -o z.json",
    "distill tower -o z.json",
    "score tower --strategy knuth -o z.json",
    "review tower --move ABCD=1 -o z.html",
    f"key {Path(__file__).parents[2] / 'examples/trees.csv'} -o z.md",
]


@pytest.mark.parametrize("line", SAVING)
def test_a_reader_that_has_left_loses_no_file(line, run):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([sys.executable, "-m", "fewest", *line.split()], stdout=writer)
    os.close(writer)
    assert Path(line.split()[-1]).stat().st_size > 100


@pytest.mark.parametrize("signals", [1, 2])
@pytest.mark.parametrize("line", [*SAVING, "solve tower --checkpoint z.ckpt"])
def test_one_signal_lets_a_save_finish_and_two_abandon_it(line, signals, run, monkeypatch):
    told = []

    def interrupt(descriptor):
        for _ in range(signals):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("os.fsync", interrupt)
    monkeypatch.setattr("fewest.util.deadline.ECHO", -1)
    monkeypatch.setattr("fewest.util.deadline._tell", told.append)
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        run(line, 130)
    finally:
        signal.signal(signal.SIGINT, former)
    assert os.listdir() == line.split()[-1:] * (2 - signals)  # noqa: PTH208
    assert [each.split()[0] for each in told] == ["Finishing", "Abandoned"][:signals]


def test_sigterm_while_the_strategy_is_written_out(run):
    Path("mine.py").write_text(
        "import os, sys, fewest\n"
        "class Mine(fewest.Tower):\n"
        "    def reply_label(self, reply, sent=[]):\n"
        "        if not sent and 'solve' in sys.argv:\n"
        "            sent.append(os.kill(os.getpid(), 15))\n"
        "        return str(reply)\n"
    )
    assert shell("fewest solve mine.py -o s.json").returncode == 130
    assert run("verify s.json --game mine.py --json").json["upper"] == 5


@pytest.mark.parametrize("name", ["g.py", "link.txt", "size.json"])
def test_no_output_overwrites_a_games_source_or_data(name, run, refused):
    Path("size.json").write_text("3")
    Path("g.py").write_text(
        "import fewest\n"
        "class G(fewest.Tower):\n"
        "    def __init__(self):\n"
        "        with open('size.json') as file:\n"
        "            super().__init__(int(file.read()))\n"
    )
    os.link("g.py", "link.txt")
    before = Path(name).read_text()
    run("solve g.py -o n.json")
    assert "cannot write" in refused(f"show n.json --game g.py --format html -o {name}")
    assert "cannot write" in refused(f"solve g.py -o {name}")
    assert "cannot write" in refused("show n.json --game g.py -o g.py")
    assert Path(name).read_text() == before


@pytest.mark.parametrize("name", ["/proc/s.json", f"{'s' * 300}.json"], ids=["proc", "long"])
@pytest.mark.parametrize("start", ["solve tower -o", "solve tower --proof", "package tower -o"])
def test_an_unwritable_output_is_refused_before_the_search(start, name, refused, monkeypatch):
    monkeypatch.delattr(KernelSolver, "search")
    assert "cannot write" in refused(f"{start} {name}")


def test_no_strategy_to_save_is_a_failure(run):
    assert "'s.json' is not written" in run("solve mastermind --time-limit 0 -o s.json", 2).err
