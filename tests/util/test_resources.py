import json
import mmap
import os
import re
import resource
import subprocess
import sys

import pytest

from fewest.util import resources

GB = 10**9


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    def set_up(membership, files):
        for name, text in {"self/cgroup": membership, "self/statm": "0 0", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(resources, "PROCESS", tmp_path / "self")
        monkeypatch.setattr(resources, "CGROUPS", tmp_path)
        monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
        for name in ("_find_machine_memory", "_list_core_quotas"):  # without their caches
            monkeypatch.setattr(resources, name, getattr(resources, name).__wrapped__)

    return set_up


def test_nested_control_groups_version_2(cgroups):
    cgroups(
        "0::/slurm/job_7/step_0",
        {
            "slurm/memory.max": "max",
            "slurm/job_7/memory.max": GB,
            "slurm/job_7/cpu.max": "250000 100000",
            "slurm/job_7/step_0/cpu.max": "max 100000",
            "slurm/job_8/memory.max": 1,
        },
    )
    assert (resources.find_usable_memory(), resources.count_usable_cores()) == (GB * 3 // 4, 3)


def test_nested_control_groups_version_1(cgroups):
    cgroups(
        "4:memory:/slurm/job_7\n3:cpu,cpuacct:/slurm/job_7\n1:name=systemd:/",
        {
            "memory/memory.limit_in_bytes": 2**63,
            "memory/slurm/job_7/memory.limit_in_bytes": GB,
            "cpu,cpuacct/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
            "cpu,cpuacct/slurm/cpu.cfs_quota_us": 400000,
            "cpu,cpuacct/slurm/cpu.cfs_period_us": 100000,
        },
    )
    assert (resources.find_usable_memory(), resources.count_usable_cores()) == (GB * 3 // 4, 4)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce ulimit -v")
def test_a_ulimit_is_kept_and_what_a_refusal_asks_for_is_enough():
    def solve_within(megabytes, more=""):
        line = "solve bulls-and-cows symbols=9 --objective average --threads 64 --json "
        command = (
            f"ulimit -v {int(megabytes * 10**6 / 1024)}; '{sys.executable}' -m fewest {line}{more}"
        )
        return subprocess.run(["sh", "-c", command], capture_output=True, text=True)

    program = "import fewest.cli, fewest.search.solve; print(open('/proc/self/statm').read())"
    pages = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    refusal = solve_within(int(pages.split()[0]) * mmap.PAGESIZE / 10**6 + 10).stderr
    needed = re.search(r"would need (\S+) MB of memory, and `ulimit -v` allows", refusal)
    assert needed, refusal
    planned = json.loads(solve_within(float(needed[1]), "--time-limit 1.5").stdout)
    assert planned["lower"] <= 14914 <= planned["upper"]
    needed = re.search(r"no room for a proof: .* would need (\S+) MB", planned["remark"])
    assert json.loads(solve_within(float(needed[1])).stdout)["upper"] == 14914


SOLVE_WITH_FEW_THREADS = """
import threading
import fewest

done, started = threading.Event(), 0
try:
    while started < 8:
        threading.Thread(target=done.wait).start()
        started += 1
except RuntimeError:
    pass
done.set()
for thread in set(threading.enumerate()) - {threading.main_thread()}:
    thread.join()
print(started)
print(fewest.solve(fewest.Mastermind(4, 6), objective="average", threads=8).upper)
print(fewest.solve(fewest.Tower(7), objective="average", threads=8, time_limit=1).optimal)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="relies on how Linux sizes a thread's stack")
@pytest.mark.parametrize(("stack_gigabytes", "threads"), [(32, 0), (6, 2)])
def test_the_search_goes_on_with_the_threads_that_start(stack_gigabytes, threads, monkeypatch):
    """Each thread reserves a stack of the limit's size, and only so many fit the address space."""

    def set_limits():
        resource.setrlimit(resource.RLIMIT_STACK, (stack_gigabytes << 30, resource.RLIM_INFINITY))
        resource.setrlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))

    if resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
        pytest.skip("the stack's limit cannot be raised")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    command = [sys.executable, "-c", SOLVE_WITH_FEW_THREADS]
    done = subprocess.run(command, preexec_fn=set_limits, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    started, optimum, finished_in_time = done.stdout.split()
    assert int(started) <= threads
    assert (optimum, finished_in_time) == ("5625", "False")
