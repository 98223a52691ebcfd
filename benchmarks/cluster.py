"""Estimates a cluster's speed-up: python benchmarks/cluster.py GAME [name=value ...]

The real coordinator runs its real tasks here, one at a time, and a simulated clock deals their
measured times out to so many workers. That is an estimate, and a kind one: the simulated workers
share one cache, and messages cost nothing.
"""

import asyncio
import heapq
import itertools
import math
import sys
import time

from fewest.games.registry import make_game
from fewest.model.problem import pose
from fewest.search.coordinator import Coordinator, work
from fewest.search.solve import solver_for

IDLE_PASSES = 50  # of the event loop, after which the coordinator has nothing more to hand out


class SimulatedPool:
    def __init__(self, problem, size):
        self.solver, self.size, self.now = solver_for(problem, 1), size, 0.0
        self.free, self.running, self.order = [0.0] * size, [], itertools.count()

    async def run(self, task):
        started = time.process_time()
        done = work(self.solver, task)
        end = max(self.now, heapq.heappop(self.free)) + time.process_time() - started
        heapq.heappush(self.free, end)
        heapq.heappush(self.running, (end, next(self.order), finished := asyncio.Event()))
        await finished.wait()
        return done

    async def tick(self):
        while True:
            for _ in range(IDLE_PASSES):
                await asyncio.sleep(0)
            if self.running:
                self.now, _, finished = heapq.heappop(self.running)
                finished.set()


def simulate(problem, size):
    pool, solver = SimulatedPool(problem, size), solver_for(problem, 1)
    known = solver.narrowed(2).some_value(math.inf)
    with Coordinator(solver, pool) as coordinator:
        ticking = coordinator.loop.create_task(pool.tick())
        optimum = coordinator.optimum(known)
        ticking.cancel()
    return optimum, pool.now, coordinator.tasks


def main(name, *parameters):
    problem, alone = pose(make_game(name, parameters), "average"), None
    for size in (1, 16, 256):
        optimum, seconds, tasks = simulate(problem, size)
        alone = alone or seconds
        print(
            f"{size} workers: {optimum}, {tasks:,} tasks, {seconds:.1f} s, {alone / seconds:.1f}x"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
