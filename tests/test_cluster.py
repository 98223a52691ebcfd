import asyncio
import random
import shutil
import socket
import threading
from pathlib import Path

import distributed
import pytest
from random_games import RandomGraph, random_problems

import fewest
from fewest.model.problem import pose
from fewest.search.coordinator import Coordinator, Done, work
from fewest.search.solve import solver_for


class Fickle:
    """Workers that often finish only a part of their task, or none, so that everything is split."""

    size = 3

    def __init__(self, problem, seed):
        self.solver, self.chance = solver_for(problem, 1), random.Random(seed)

    async def run(self, task):
        for _ in range(self.chance.randrange(3)):
            await asyncio.sleep(0)
        values = work(self.solver, task).values
        return Done(values[: self.chance.choice([0, 0, 1, 99])], 0)


@pytest.mark.parametrize("seed", range(12))
def test_any_way_of_splitting_gives_the_optimum(seed):
    others = [
        (fewest.Tower(), "any"),
        (fewest.Mastermind(3, 3), "consistent"),
        (RandomGraph(seed), "any"),
    ]
    for game, rule in [*random_problems(seed), *others]:
        for objective, cap in (("worst", None), ("average", None), ("worst", 3), ("average", 4)):
            problem = pose(
                game, objective, rule, cap or (6 if isinstance(game, RandomGraph) else None)
            )
            solver, truth = solver_for(problem, 1), solver_for(problem, 1).optimum()
            with Coordinator(solver, Fickle(problem, seed)) as coordinator:
                assert coordinator.optimum(float("inf")) == truth
            assert solver.optimum() == truth


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as workers:
        yield workers


def test_a_killed_worker_changes_nothing(cluster, tmp_path):
    game = fewest.Mastermind(4, 7)
    killer = threading.Timer(1.5, cluster.workers[0].process.process._process.kill)
    killer.start()
    found = fewest.solve(
        game, objective="average", cluster=cluster.scheduler_address, checkpoint=tmp_path / "c"
    )
    killer.join()
    assert found.strategy == fewest.solve(game, objective="average").strategy


def test_users_games_travel_to_the_workers(cluster, run):
    for name, value in (("sorting.py", 7), ("eggs.py", 14)):
        shutil.copy(Path(__file__).parent.parent / "examples" / name, ".")
        assert (
            run(f"solve {name} --cluster {cluster.scheduler_address} --json").json["upper"] == value
        )


def test_a_local_cluster(run):
    assert (
        run("solve tower pieces=5 --objective average --cluster local --threads 1 --json").json[
            "upper"
        ]
        == 535
    )


def test_an_absent_scheduler(refused):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        assert "no Dask scheduler" in refused(f"solve tower --cluster tcp://127.0.0.1:{port}")
