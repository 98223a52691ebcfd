import json
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from random_games import RandomGraph, random_problems, seeds

import fewest
from fewest.model.problem import make_problem
from fewest.model.saved import load_checkpoint
from fewest.model.tree import write_tree
from fewest.search import anytime
from fewest.search.solvers import make_solver
from fewest.util import deadline as progress

SAVED = Path(__file__).parents[1] / "saved"
ENDLESS = "solve tower pieces=7 --objective average --threads 1 --json"


@contextmanager
def started(line):
    with subprocess.Popen(
        [sys.executable, "-m", "fewest", *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def ticking(monkeypatch):
    """A clock that moves only when it is read, so that a search stops at the same place each time."""

    class Clock:
        now = 0.0

        def monotonic(self):
            self.now += 0.001
            return self.now

    monkeypatch.setattr(progress, "time", clock := Clock())
    monkeypatch.setattr(anytime, "time", clock)


@pytest.mark.parametrize("seed", seeds(3, 8))
def test_bounds_are_true_wherever_it_stops(seed, ticking, tmp_path):
    for game, rule in [*random_problems(seed), (RandomGraph(seed), "any"), (fewest.Tower(), "any")]:
        for objective in ("worst", "average"):
            problem = {"objective": objective, "rule": rule}
            try:
                truth = fewest.solve(game, **problem)
            except fewest.NoStrategyError:
                continue
            (path := tmp_path / "c").unlink(missing_ok=True)
            for ticks in (3, 10, 30, 100, 300, 10**6):
                found = fewest.solve(game, time_limit=ticks / 1000, checkpoint=path, **problem)
                assert (
                    found.lower
                    <= truth.lower
                    <= (truth.upper if found.upper is None else found.upper)
                )
                assert found.upper is None or fewest.verify(found, game=game).upper == found.upper
            assert found.optimal
            assert found.strategy == truth.strategy


def test_a_better_strategy_is_written_out_without_finishing_the_search():
    problem = make_problem(fewest.Mastermind(), "average")
    solver = make_solver(problem, 1)
    (first, _), *_ = solver.list_guesses(problem.state, math.inf).lower_bounds
    value = solver.search_after(problem.state, first, math.inf)
    assert write_tree(problem, solver.play_within(value)).value == value
    assert solver.learn(problem.state).lower < 5625


def test_a_time_limit_on_a_search_that_cannot_finish(run):
    seconds, found = 2, {"upper": None}
    while found["upper"] is None:
        found = run(f"{ENDLESS} --time-limit {seconds} -o t.json --proof p.gz").json
        seconds *= 2
    assert 25000 < found["lower"] < found["upper"] == run("verify t.json --json").json["upper"]
    assert not Path("p.gz").exists()
    assert run(f"{ENDLESS} --time-limit 0").json["upper"] is None


@pytest.mark.parametrize(
    "stop",
    [
        signal.SIGINT,
        *(pytest.param(each, marks=pytest.mark.slow) for each in (signal.SIGTERM, signal.SIGKILL)),
    ],
)
def test_a_signal_loses_nothing(stop, run):
    with started(f"{ENDLESS} --time-limit 200 --checkpoint t.ckpt -o t.json") as process:
        while not (Path("t.ckpt").exists() and (saved := load_checkpoint("t.ckpt").tree)):
            assert process.poll() is None
            time.sleep(0.1)
        process.send_signal(stop)
        out, err = process.communicate(timeout=60)
    if stop != signal.SIGKILL:
        assert (process.returncode, "Traceback" in err) == (130, False)
        assert json.loads(out)["upper"] == run("verify t.json --json").json["upper"]
    assert run(f"{ENDLESS} --time-limit 0 --checkpoint t.ckpt").json["upper"] <= saved.value


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--cluster local"])
def test_a_long_search_shows_its_bounds_and_stops_on_ctrl_c(options):
    with started(f"{ENDLESS} {options}") as process:
        words = "at least", "at most", "nodes"
        assert any(all(word in line for word in words) for line in process.stderr)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal sends it
        out, err = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in err) == (130, False)
    assert json.loads(out)["lower"] < json.loads(out)["upper"]


def test_a_wrong_checkpoint_is_refused_and_left_alone(run, refused, monkeypatch):
    shutil.copy(Path(__file__).parents[2] / "examples/higher_lower.py", "mine.py")
    run("solve mine.py --checkpoint c")
    whole = Path("c").read_bytes()
    assert "another problem" in refused("solve mine.py n=5 --checkpoint c")
    for damaged in (whole[:-1], whole[:40], whole[:-99] + b"x" + whole[-98:], b"my notes"):
        Path("d").write_bytes(damaged)
        assert "damaged" in refused("solve mine.py --checkpoint d")
        assert Path("d").read_bytes() == damaged
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left")))
        failed = run("solve mine.py --checkpoint c", 2)
        assert "7 guesses" in failed.out
        assert "no space" in failed.err
    Path("mine.py").write_text(
        Path("mine.py")
        .read_text()
        .replace("secret > guess", "secret > guess + 1")
        .replace('"right"', "secret - guess")
    )
    assert "rules have changed" in refused("solve mine.py --checkpoint c")
    assert Path("c").read_bytes() == whole


@pytest.mark.parametrize(
    ("name", "game", "objective", "optimum"),
    [
        ("mastermind-v1.ckpt", fewest.Mastermind(4, 4), "average", 905),
        ("mastermind-v2.ckpt", fewest.Mastermind(3, 5), "worst", 5),
    ],
)
def test_each_version_still_resumes_with_its_memory(name, game, objective, optimum, tmp_path):
    fresh = fewest.solve(game, objective=objective, threads=1)
    path = shutil.copy(SAVED / name, tmp_path)
    resumed = fewest.solve(game, objective=objective, threads=1, checkpoint=path)
    assert resumed.upper == optimum
    assert resumed.nodes < fresh.nodes


@pytest.mark.parametrize(("rule", "optimum"), [("any", 11228), ("consistent", 11362)])
def test_the_memory_that_a_refusal_asks_for_is_enough(rule, optimum):
    line = f"solve mastermind colors=7 --objective average --rule {rule} --top 1 --json --memory"
    with started(f"{line} 20MB") as process:
        needed = re.search(r"would need (\S+) MB", process.communicate()[1])[1]
    with started(f"{line} {needed}MB") as process:
        assert json.loads(process.stdout.read())["upper"] == optimum
    with pytest.raises(fewest.InputError, match="2GB"):
        fewest.solve(fewest.Tower(), memory="lots")
