"""Estimates a cluster's speed-up: python benchmarks/cluster.py GAME [name=value ...] [options]

The real coordinator deals real tasks to workers that each have a cache of their own, but they run
here, one at a time, and a simulated clock lays their measured times side by side. The coordinator's
own time counts, and so does what Dask takes for each task. The result is an estimate.
"""

import argparse
import copy
import gc
import heapq
import math
import resource
import time
from functools import partial

from fewest.games.registry import make_game
from fewest.model.problem import ANY_GUESS, make_problem
from fewest.model.solver import search_from
from fewest.search.cluster.coordinator import Coordinator
from fewest.search.cluster.worker import Worker
from fewest.search.kernel import KernelSolver
from fewest.search.planner import make_planner

# Seconds for a task, as measured on loopback: Dask's work in the coordinator, and the way there and back.
HANDLING, DELAY = 0.004, 0.014
CACHE_BYTES = 1 << 30  # at most, for each worker; a cache starts small


def read_clock(slower):
    """The system's share is not slowed: it hands over memory, which a longer search takes only once too."""
    used = resource.getrusage(resource.RUSAGE_SELF)
    return used.ru_utime * slower + used.ru_stime


def start_worker(solver, fingerprint):
    """It shares the solver's reply matrix, and has a cache of its own."""
    own_solver = copy.copy(solver)
    own_solver.start_engine(CACHE_BYTES, threads=1)
    own_solver.fingerprint = lambda: fingerprint
    return Worker(own_solver)


class SimulatedPool:
    def __init__(self, solver, size, slower):
        self.slower = slower
        fingerprint = solver.fingerprint()
        self.crew = {str(n): start_worker(solver, fingerprint) for n in range(size)}
        self.running, self.now, self.left_off = [], 0.0, time.process_time()
        self.worked = 0.0

    def list_workers(self):
        return list(self.crew)

    def start(self, worker, task):
        self.catch_up()
        self.now += HANDLING
        gc.disable()  # the coordinator's objects must not be collected on a worker's time
        slower, started = self.slower, read_clock(self.slower)
        done = self.crew[worker].run(
            task._replace(
                seconds=task.seconds / slower,
                max_reported=math.ceil(task.max_reported / slower),
                max_shared=math.ceil(task.max_shared / slower),
            )
        )
        answers = [answer._replace(seconds=answer.seconds * slower) for answer in done.answers]
        done = done._replace(seconds=done.seconds * slower, answers=answers)
        took, self.left_off = read_clock(slower) - started, time.process_time()
        gc.enable()
        self.worked += took
        heapq.heappush(self.running, (self.now + took + DELAY, worker, done))

    def collect(self):
        self.catch_up()
        self.now = max(self.now, self.running[0][0] if self.running else 0)
        ended = []
        while self.running and self.running[0][0] <= self.now:
            ended.append(heapq.heappop(self.running)[1:])
        return ended

    def catch_up(self):
        self.now -= self.left_off
        self.left_off = time.process_time()
        self.now += self.left_off


def settle(search, known, first):
    """As `solve` does: the planned first guess, and then all."""
    if first is not ANY_GUESS:
        known = search(known, first)
    return search(known, ANY_GUESS)


def simulate(problem, size, start, slower):
    solver = KernelSolver(problem)
    pool = SimulatedPool(solver, size, slower)
    coordinator = Coordinator(solver, pool)
    pool.left_off = time.process_time()  # setting up is no part of the search
    optimum = settle(partial(coordinator.search, solver), *start)
    return optimum, pool.now, coordinator


def time_one_thread(problem, start, slower):
    solver, started = KernelSolver(problem), read_clock(slower)
    optimum = settle(lambda limit, first: search_from(solver, problem.state, first, limit), *start)
    return optimum, read_clock(slower) - started, solver.nodes


def plan(problem, rounds):
    """A total that some strategy meets, and its first guess."""
    planner = make_planner(problem, threads=1)
    for _ in range(rounds):
        planner.run_round()
    return planner.value, planner.policy.choose(problem.state)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="+")
    parser.add_argument("--max-guesses", type=int)
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 16, 256])
    parser.add_argument("--rounds", type=int, default=3, help="of the planner, for a first bound")
    parser.add_argument("--refute", type=int, help="only show that this total cannot be met")
    parser.add_argument(
        "--slower",
        type=float,
        default=1,
        help="times, for each worker: this stands in for a longer search",
    )
    given = parser.parse_args()
    game = make_game(given.game[0], given.game[1:])
    problem = make_problem(game, "average", max_guesses=given.max_guesses)
    start = (given.refute, ANY_GUESS) if given.refute else plan(problem, given.rounds)
    print("| workers | value | tasks | nodes | busy | seconds | estimated speed-up |")
    print("| --- " * 7 + "|")
    optimum, alone, nodes = time_one_thread(problem, start, given.slower)
    print(f"| no cluster | {optimum} | | {nodes:,} | | {alone:.1f} | |", flush=True)
    for size in given.workers:
        optimum, seconds, coordinator = simulate(problem, size, start, given.slower)
        busy = coordinator.pool.worked / seconds / size
        print(
            f"| {size} | {optimum} | {coordinator.tasks:,} | {coordinator.nodes:,} | {busy:.0%} "
            f"| {seconds:.1f} | {alone / seconds:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
