import math
import os
import random
import re
import shutil
import signal
import socket
from contextvars import Context
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import distributed
import pytest
from random_games import RandomGraph, random_problems, seeds
from random_tables import RandomTable

import fewest
from fewest.model.problem import ANY_GUESS, make_problem
from fewest.model.saved import load_checkpoint
from fewest.model.solver import find_optimum
from fewest.model.table_rules import TableRules
from fewest.search.cluster.agenda import list_open
from fewest.search.cluster.coordinator import Coordinator
from fewest.search.cluster.work_tree import WorkTree
from fewest.search.cluster.worker import (
    CacheUpdate,
    GuessSplit,
    Question,
    StateSplit,
    Task,
    TaskResult,
    Worker,
    prepare_split,
)
from fewest.search.kernel import KernelSolver
from fewest.search.solvers import make_solver
from fewest.search.steps import Search
from fewest.util.deadline import DeadlinePassed, sending_progress_to
from fewest.util.numbers import make_exact

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


class Fickle:
    """Workers that often get stuck, stop early or die, and that answer in any order."""

    def __init__(self, problem, seed):
        self.crew = {
            name: Worker(
                KernelSolver(problem, cache_bytes=1 << 16)
                if isinstance(problem.rules, TableRules)
                else make_solver(problem)
            )
            for name in "abc"
        }
        self.chance, self.running = random.Random(seed), {}

    def list_workers(self):
        return list(self.crew)

    def start(self, worker, task):
        assert worker not in self.running
        self.running[worker] = task

    def collect(self):
        return Context().run(self.finish_one)  # the coordinator's deadlines do not reach a worker

    def finish_one(self):
        if not self.running:
            return []
        worker = self.chance.choice(list(self.running))
        task = self.running.pop(worker)
        if self.chance.random() < 0.05:
            return [(worker, None)]
        answered = self.chance.choice([0, 0, 1, 3, 99])
        done = self.crew[worker].run(task._replace(questions=task.questions[:answered], seconds=99))
        stuck = task.questions[len(done.answers) :]
        solver = self.crew[worker].get_solver(task.beam_width)
        split = prepare_split(solver, stuck[0]) if stuck and self.chance.random() < 0.8 else None
        return [(worker, done._replace(has_overrun=bool(stuck), split=split))]


def outcome(problem, pool=None):
    search = Search(problem)
    if pool and search.open().is_divisible:
        search.delegate = Coordinator(search.open(), pool).search
    try:
        search.run(math.inf)
    except fewest.NoStrategyError:
        return None
    return search.tree


def problems(seed):
    others = [
        (fewest.Tower(), "any"),
        (fewest.Mastermind(3, 3), "consistent"),
        (RandomGraph(seed), "any"),
    ]
    for game, rule in [*random_problems(seed), *others]:
        for objective, cap in (("worst", None), ("average", None), ("worst", 3), ("average", 4)):
            problem = make_problem(game, objective, rule, cap)
            yield problem
            if not problem.rules.has_ended(problem.position):
                guesses = list(problem.rules.guesses(problem.position))
                yield replace(problem, first=guesses[-1]) if guesses else problem


@pytest.mark.parametrize("seed", seeds(6, 12))
def test_any_way_of_splitting_gives_the_same_strategy(seed):
    for problem in problems(seed):
        assert outcome(problem, Fickle(problem, seed)) == outcome(problem)


@pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")
@pytest.mark.parametrize("seed", seeds(6, 40))
def test_splitting_a_table_whose_cells_overlap_keeps_its_optimum(seed):
    table = RandomTable(seed)
    for objective, cap in (("worst", None), ("average", None), ("size", None), ("losses", 1)):
        problem = make_problem(table.make_game(), objective, max_guesses=cap)
        found = outcome(problem, Fickle(problem, seed))
        assert (found.value if found else math.inf) == table.find_optimum(objective, cap)


@pytest.mark.parametrize("first", ["111", "123", "654"])  # a poor one, the best, and its image
@pytest.mark.parametrize("has_cluster", [False, True])
def test_a_huge_search_begins_with_the_planned_guess(has_cluster, first, monkeypatch):
    problem = make_problem(fewest.Mastermind(3, 6), "average")
    expected, search, asked = outcome(problem), Search(problem), []
    search.size = search.size._replace(is_huge=True)
    planned = replace(problem, first=problem.game.parse_guess(first))
    search.take_tree(outcome(planned))
    solver, ask_after = search.open(), search.ask_after
    search.steps = [step for step in search.steps if step.name == "exact"]
    if has_cluster:
        search.delegate = Coordinator(solver, Fickle(problem, 0)).search
    monkeypatch.setattr(search, "ask_after", lambda *each: asked.append(each) or ask_after(*each))
    search.upper += 1  # as if the plan could be bettered
    search.run()
    assert asked[0][2] == planned.first
    assert asked[-1][1:] == (find_optimum(make_solver(planned)), ANY_GUESS)
    assert search.tree == expected


@pytest.mark.parametrize("seed", seeds(3, 6))
def test_searches_with_any_limit_or_beam_width_share_the_workers(seed):
    chance = random.Random(seed)
    for problem in problems(seed):
        solver, truth = make_solver(problem, 1), find_optimum(make_solver(problem, 1))
        coordinator = Coordinator(solver, Fickle(problem, seed))
        assert coordinator.search(solver.with_beam(2), math.inf, problem.first) >= truth
        limits = (
            [0, 3, math.inf]
            if truth == math.inf
            else [truth * n / Fraction(8) for n in range(6, 10)]
        )
        for limit in chance.sample(limits, len(limits)):
            found = coordinator.search(solver, limit, problem.first)
            if truth > limit or truth == math.inf:
                assert limit < found <= truth or found == math.inf == truth
            else:
                assert truth <= found <= (truth if problem.objective.is_additive else limit)


def test_a_turn_may_end_while_a_state_is_being_split(monkeypatch):
    problem = make_problem(fewest.Mastermind(3, 4), "average")
    interrupted, undisturbed = (WorkTree(make_solver(problem, 1)) for _ in range(2))
    interrupted.root.due_split = undisturbed.root.due_split = StateSplit()

    def list_questions(tree):
        return [(node.guess, limit) for node, limit, _ in list_open(tree, 250)]

    def run_out_of_time(*_):
        raise DeadlinePassed

    with monkeypatch.context() as patch, pytest.raises(DeadlinePassed):
        patch.setattr(interrupted.solver, "list_guesses", run_out_of_time)
        list_questions(interrupted)
    assert list_questions(interrupted) == list_questions(undisturbed)
    assert len(list_questions(undisturbed)) > 1


def test_what_one_worker_learns_spares_another_the_search():
    for game in (fewest.Mastermind(3, 5), fewest.HotterColder(12)):
        problem = make_problem(game, "average")
        task = Task([Question(problem.state, ANY_GUESS, math.inf)], 0, 99, [], 999, 20)
        first = Worker(make_solver(problem, 1)).run(task)
        second = Worker(make_solver(problem, 1)).run(
            task._replace(updates=[CacheUpdate(0, first.shared or first.reported)])
        )
        assert second.answers[0][0] == first.answers[0][0]
        assert second.nodes == 0 < first.nodes


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as workers:
        yield workers


@pytest.mark.slow
def test_a_killed_worker_changes_nothing(cluster):
    game, victims = fewest.Mastermind(4, 8), [cluster.workers[0].pid]

    def kill_in_mid_search(activity):
        if re.search(r"on \d workers?: \d+,", activity) and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    with sending_progress_to(kill_in_mid_search):
        found = fewest.solve(game, objective="average", cluster=cluster.scheduler_address)
    assert victims == []
    assert found.strategy == fewest.solve(game, objective="average").strategy


def test_users_games_travel_to_the_workers(cluster, run):
    for name, value in (("sorting.py", 7), ("eggs.py", 14)):
        shutil.copy(Path(__file__).parents[2] / "examples" / name, ".")
        assert (
            run(f"solve {name} --cluster {cluster.scheduler_address} --json").json["upper"] == value
        )


def test_a_worker_whose_data_file_differs_is_not_believed(cluster, run, tmp_path):
    source = (Path(__file__).parents[2] / "examples/eggs.py").read_text()
    loss = "int(__import__('pathlib').Path('loss').read_text())"
    Path("mine.py").write_text(source.replace("eggs - 1", f"eggs - {loss}"))
    Path("loss").write_text("1")
    (tmp_path / "there").mkdir()
    (tmp_path / "there/loss").write_text("0")
    line = f"solve mine.py floors=30 --cluster {cluster.scheduler_address} --json"
    with cluster.get_client() as client:
        client.run(os.chdir, tmp_path)
        assert run(line).json["upper"] == 8
        client.run(os.chdir, tmp_path / "there")
        assert "its file 'loss' differs" in run(line, 2).err


def test_a_fault_in_a_game_on_a_worker_is_the_authors(cluster, refused):
    Path("mine.py").write_text(
        "import os, fewest\n"
        "class Mine(fewest.TableGame):\n"
        "    def secrets(self): return range(60)\n"
        f"    def reply(self, g, s): return (s > g) - (s < g) if os.getpid() == {os.getpid()} else 1 / 0\n"
    )
    assert "ZeroDivisionError" in refused(
        f"solve mine.py --objective average --cluster {cluster.scheduler_address}"
    )


def test_a_cluster_resumes_what_one_machine_began_and_the_reverse(cluster, tmp_path):
    options = {"objective": "average", "checkpoint": tmp_path / "c", "threads": 1}
    game, there = fewest.Mastermind(4, 7), cluster.scheduler_address
    lower = 0
    for place, seconds in ((None, 0.7), (there, 1.5), (None, 0.7), (there, None)):
        found = fewest.solve(game, cluster=place, time_limit=seconds, **options)
        assert lower <= found.lower <= 11228
        lower = found.lower
    assert fewest.verify(found).upper == lower == 11228


def test_a_scheduler_with_no_workers_and_then_none_at_all(tmp_path):
    game, heard = fewest.Tower(6), set()
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty:

        def close_when_idle(activity):
            if "waiting for workers" in activity and not heard:
                heard.add(activity)
                empty.close()

        with (
            sending_progress_to(close_when_idle),
            pytest.raises(fewest.InputError, match="has gone"),
        ):
            fewest.solve(
                game,
                objective="average",
                cluster=empty.scheduler_address,
                checkpoint=tmp_path / "c",
            )
    assert make_exact(load_checkpoint(tmp_path / "c").search.lower) > 0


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


def test_one_first_guess_feeds_hundreds_of_workers():
    """Here every question runs out of time, as in a search of days."""

    class Slow:
        def __init__(self):
            self.running = []

        def list_workers(self):
            return [str(number) for number in range(300)]

        def start(self, worker, task):
            self.running.append((worker, task.questions[0].guess))

        def collect(self):
            if len(self.running) == 300:
                raise DeadlinePassed
            ended, self.running = self.running, []
            return [(worker, overrun(guess)) for worker, guess in ended]

    def overrun(guess):
        split = StateSplit() if guess is ANY_GUESS else GuessSplit(limit=33000)
        return TaskResult([], True, split, 60.0, 0, b"", None)

    solver = make_solver(make_problem(fewest.Tower(7), "average"), 1)
    assert len(solver.list_guesses(solver.problem.state, math.inf).lower_bounds) == 1
    with pytest.raises(DeadlinePassed):
        Coordinator(solver, Slow()).search(solver, 33000, ANY_GUESS)


def test_a_large_game_has_a_strategy_before_the_cluster_has_a_table(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("fewest.search.steps.make_solver", interrupt)
    monkeypatch.setattr("fewest.search.solvers.MAX_PROMPT", 0)
    with pytest.raises(fewest.Interrupted) as stopped:
        fewest.solve(fewest.Mastermind(), objective="average", cluster="local", threads=1)
    assert 5625 <= stopped.value.result.upper < 6000
