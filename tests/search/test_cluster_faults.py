"""The real command on real Dask processes, some of them frozen, killed, cramped or different."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import distributed
import psutil
import pytest

import fewest
from fewest.search import _core

slow = pytest.mark.slow
HANG = 45  # seconds; less than the minute after which a silent scheduler is given up anyway
PRIVATE = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
ENDLESS = "tower pieces=7 --objective average"
NUMBERS = "numbers_game.py --objective average"
OPTIMUM = sum(number.bit_length() for number in range(1, 61))  # of a binary search
# Each process reads `ties.txt` from its own folder, and runs the TROUBLE in its environment.
GAME = """
import os, pathlib, fewest

class Numbers(fewest.TableGame):
    def secrets(self):
        return range(60)

    def reply(self, guess, secret):
        if not hasattr(os, "ties"):
            os.ties = pathlib.Path("ties.txt").read_text()
            exec(os.environ.get("TROUBLE", ""))
        return "=" if guess == secret else os.ties[guess < secret]
"""
# The command, with shorter limits, and with the file `heard` in place of its lines of progress.
COMMAND = """
from fewest.__main__ import main
from fewest.cli import output
from fewest.search.cluster import roster

vars(roster).update({limits})
heard = open("heard", "w", buffering=1)
output._progress.update = lambda activity: print(activity, file=heard)
leave_out = roster.Roster.leave_out
roster.Roster.leave_out = lambda *given: (leave_out(*given), print("left out", file=heard))
main()
"""
IN_A_TASK = "import fewest.search.cluster.worker as w; w.Worker.run = lambda *_: {}"


def wait_for(condition):
    deadline = time.monotonic() + HANG
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Site:
    """Starts processes, and ends them all."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        (folder / "numbers_game.py").write_text(GAME)
        (folder / "ties.txt").write_text("<>")

    def start(self, *arguments, packages=None, trouble="", **options):
        variables = {"TROUBLE": trouble, "TMPDIR": str(self.folder)}
        if packages:
            arguments, variables["PYTHONPATH"] = ("-S", *arguments), str(packages)
        options = {"cwd": self.folder, "stderr": subprocess.DEVNULL} | options
        process = subprocess.Popen(
            [sys.executable, *arguments],
            env=os.environ | variables,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(
                signal.SIGINT, signal.SIG_DFL
            ),  # a runner may ignore it
            **options,
        )
        self.processes.append(process)
        return process

    def start_scheduler(self, **options):
        file = self.folder / "scheduler.json"
        command = ["-m", "distributed.cli.dask_scheduler", "--port=0", f"--scheduler-file={file}"]
        self.scheduler = self.start(*command, *PRIVATE, **options)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_worker(self, name, *flags, **options):
        command = ["-m", "distributed.cli.dask_worker", self.address, f"--name={name}"]
        return self.start(*command, "--nthreads=1", *PRIVATE, *(flags or ["--no-nanny"]), **options)

    def await_workers(self, count):
        with distributed.Client(self.address, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) >= count)

    def solve(self, line, cluster=None, **limits):
        (self.folder / "heard").write_text("")
        words = ["solve", *line.split(), "--json", "--cluster", cluster or self.address]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return self.start("-c", COMMAND.format(limits=limits), *words, **pipes)

    def await_progress(self, words):
        wait_for(lambda: words in (self.folder / "heard").read_text())

    def install(self, edit=None):
        """A folder of this environment's packages: without fewest, or with an edited copy."""
        packages = self.folder / "packages"
        packages.mkdir()
        for package in Path(sysconfig.get_path("purelib")).iterdir():
            if "fewest" not in package.name:
                (packages / package.name).symlink_to(package)
        if edit:
            shutil.copytree(Path(fewest.__file__).parent, packages / "fewest")
            for built in Path(_core.__file__).parent.glob("_core.*"):
                shutil.copy(built, packages / "fewest/search")
            with (packages / "fewest" / edit).open("a") as file:
                file.write("# another release\n")
        return packages

    def close(self):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    yield site
    site.close()


def finish(command, status):
    out, err = command.communicate(timeout=HANG)
    assert command.returncode == status, err
    return SimpleNamespace(json=json.loads(out) if out else None, lines=err.splitlines())


def stop(command, how):
    """Waits for the time limit or sends the signal, and expects true bounds and no noise."""
    if how:
        os.killpg(command.pid, how)
    ended = finish(command, 130 if how else 0)
    assert ended.lines == (["fewest: interrupted"] if how else [])
    assert 0 < ended.json["lower"] < ended.json["upper"]


def endless(how):
    return f"{ENDLESS} --time-limit {999 if how else 14}"


WAYS_TO_STOP = pytest.mark.parametrize(
    "how",
    [
        pytest.param(None, marks=pytest.mark.release, id="limit"),  # a busy machine may miss it
        pytest.param(signal.SIGTERM, id="term"),
        pytest.param(signal.SIGINT, id="int"),
    ],
)


@slow
@WAYS_TO_STOP
@pytest.mark.parametrize("victim", ["worker", "scheduler"])
@pytest.mark.parametrize("moment", ["before", "start-up", "search"])
def test_a_frozen_process_does_not_hold_the_command(site, moment, victim, how):
    site.start_scheduler()
    worker = site.start_worker("only")
    site.await_workers(1)
    frozen = worker if victim == "worker" else site.scheduler
    if moment != "search":
        (frozen if moment == "before" else worker).send_signal(signal.SIGSTOP)
    command = site.solve(endless(how))
    site.await_progress("on 1 worker" if moment == "search" else "waiting for workers")
    frozen.send_signal(signal.SIGSTOP)
    if (moment, victim) == ("start-up", "scheduler"):
        worker.send_signal(signal.SIGCONT)
    site.await_progress("at most")
    time.sleep(1.5)  # so that some call is waiting for it
    stop(command, how)


def list_workers(command):
    workers = []
    for child in psutil.Process(command.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # libraries start short-lived ones too
            if "distributed.cli.dask_worker" in child.cmdline():
                workers.append(child)
    return workers


@slow
@WAYS_TO_STOP
@pytest.mark.parametrize("moment", ["start-up", "search"])
def test_a_local_cluster_leaves_no_process_behind(site, moment, how):
    command = site.solve(f"{endless(how)} --threads 2", "local")
    wait_for(lambda: list_workers(command))
    if moment == "search":
        site.await_progress("on 2 workers")
    children = psutil.Process(command.pid).children(recursive=True)
    try:
        list_workers(command)[-1].suspend()
        site.await_progress("at most")
        stop(command, how)
        assert [child for child in children if child.is_running()] == []
    finally:
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()


@slow
def test_a_frozen_workers_task_goes_to_another(site):
    site.start_scheduler()
    frozen = site.start_worker(
        "bad", trouble=IN_A_TASK.format(f"__import__('signal').raise_signal({signal.SIGSTOP})")
    )
    command = site.solve(NUMBERS, MAX_LATENESS=1)
    wait_for(lambda: psutil.Process(frozen.pid).status() == psutil.STATUS_STOPPED)
    site.start_worker("good")
    found = finish(command, 0).json
    assert found["lower"] == found["upper"] == OPTIMUM


@slow
def test_a_worker_that_thaws_is_used_again(site):
    site.start_scheduler()
    worker = site.start_worker("only")
    command = site.solve("mastermind colors=7 --objective average", MAX_LATENESS=1)
    site.await_progress("on 1 worker")
    worker.send_signal(signal.SIGSTOP)
    wait_for(lambda: "waiting for" in (site.folder / "heard").read_text().splitlines()[-1])
    worker.send_signal(signal.SIGCONT)
    found = finish(command, 0).json
    assert found["lower"] == found["upper"] == 11228


@slow
@pytest.mark.parametrize(
    ("victim", "how", "message"),
    [
        ("scheduler", signal.SIGKILL, "has gone"),
        ("scheduler", signal.SIGTERM, "has gone"),
        ("scheduler", signal.SIGSTOP, "has gone"),
        ("worker", signal.SIGSTOP, "stopped answering"),
    ],
)
def test_a_cluster_that_is_lost_gives_one_line(site, victim, how, message):
    site.start_scheduler()
    worker = site.start_worker("only")
    command = site.solve(ENDLESS, **({"MAX_SILENCE": 5} if how == signal.SIGSTOP else {}))
    site.await_progress("on 1 worker")
    site.await_progress("at most")
    (worker if victim == "worker" else site.scheduler).send_signal(how)
    ended = finish(command, 2)
    (line,) = ended.lines
    assert message in line
    assert 0 < ended.json["lower"] < ended.json["upper"]


def start_unfit_worker(site, fault):
    if fault == "table":
        folder = site.folder / "elsewhere"
        folder.mkdir()
        (folder / "ties.txt").write_text("<<")
        site.start_worker("bad", cwd=folder)
    elif fault == "import":
        (site.folder / "rules.py").touch()
        (site.folder / "numbers_game.py").write_text(f"import rules\n{GAME}    needs = rules\n")
        site.start_worker("bad", cwd=site.folder.parent)
    elif fault == "absent":
        site.start_worker("bad", packages=site.install())
    elif fault in ("source", "kernel"):
        edit = "model/solver.py" if fault == "source" else "search/_core.sha256"
        site.start_worker("bad", packages=site.install(edit))
    elif fault == "paused":
        site.start_worker("bad", "--no-nanny", "--memory-limit=20MB")
    elif fault == "killed by its nanny":
        hoard = "import time; hoard = b'1' * 400_000_000; time.sleep(99)"
        site.start_worker("bad", "--memory-limit=350MB", trouble=hoard)
    else:
        trouble = {
            "table too large": "import fewest.util.errors as e; raise e.TooLargeError('too large')",
            "MemoryError at first": "bytearray(1 << 60)",
            "MemoryError later": IN_A_TASK.format("bytearray(1 << 60)"),
            "killed at first": "os.kill(os.getpid(), 9)",
            "killed later": IN_A_TASK.format("__import__('signal').raise_signal(9)"),
        }[fault]
        site.start_worker("bad", "--nanny", trouble=trouble)


FAULTS = {
    "table": "table of replies differs",
    "import": "No module named 'rules'",
    "absent": "fewest is not installed",
    "source": "fewest differs",
    "kernel": "fewest differs",
    "paused": "short of memory",
    "killed by its nanny": "short of memory",
    "table too large": "short of memory",
    "MemoryError at first": "out of memory",
    "MemoryError later": "out of memory",
    "killed at first": "keeps dying",
    "killed later": "keeps dying",
}


@pytest.mark.parametrize(
    "fault", [pytest.param(fault, marks=() if fault == "source" else slow) for fault in FAULTS]
)
def test_an_unfit_worker_alone_gives_one_line(site, fault):
    site.start_scheduler()
    start_unfit_worker(site, fault)
    (line,) = finish(site.solve(NUMBERS, MAX_STAGGER=0), 2).lines
    assert line.startswith("fewest: the cluster has no usable worker; left out worker bad: ")
    assert FAULTS[fault] in line


@slow
@pytest.mark.parametrize("fault", FAULTS)
def test_an_unfit_worker_is_left_out_with_one_warning(site, fault):
    """The good worker is slow to build its table, so that the bad one is tried first."""
    site.start_scheduler()
    hold = "import time\nwhile not os.path.exists('go'): time.sleep(0.05)"
    site.start_worker("good", trouble=hold)
    site.await_workers(1)
    start_unfit_worker(site, fault)
    command = site.solve(NUMBERS)
    site.await_progress("left out")
    (site.folder / "go").touch()
    ended = finish(command, 0)
    assert ended.json["lower"] == ended.json["upper"] == OPTIMUM
    (line,) = ended.lines
    assert line.startswith("Warning: left out worker bad: ")
    assert FAULTS[fault] in line


@slow
def test_local_workers_that_keep_dying_give_one_line(site):
    dying = GAME.replace("exec(", "exec('os._exit(1)' if 'dask' in __import__('sys').argv[0] else ")
    (site.folder / "numbers_game.py").write_text(dying)
    (line,) = finish(site.solve(f"{NUMBERS} --threads 1", "local"), 2).lines
    assert "local-1: it keeps dying" in line


@slow
def test_the_scheduler_does_not_need_fewest(site):
    site.start_scheduler(packages=site.install())
    site.start_worker("only")
    ended = finish(site.solve(NUMBERS), 0)
    assert (ended.json["upper"], ended.lines) == (OPTIMUM, [])


@slow
def test_workers_keep_nothing_of_a_search(site):
    site.start_scheduler()
    site.start_worker("only")
    finish(site.solve(NUMBERS), 0)
    with distributed.Client(site.address, set_as_default=False) as client:
        jobs = "len(__import__('sys').modules['fewest.search.cluster.worker']._jobs)"
        assert client.submit(eval, jobs).result() == 0


@slow
def test_local_workers_do_not_outlive_a_killed_command(site):
    command = site.solve(f"{ENDLESS} --threads 1", "local")
    site.await_progress("on 1 worker")
    (worker,) = psutil.Process(command.pid).children()
    command.kill()

    def has_ended():
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(has_ended)
