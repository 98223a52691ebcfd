"""Shares one search among many workers.

Every task has a short time. One that does not finish is split, a position into its guesses and a
guess into its parts, so tasks come from as deep as the work is large. Each starts with the best
limit known then. All that is found goes into the local solver, which writes checkpoints and strategies.
"""

import asyncio
import contextvars
import time
from collections import deque
from fractions import Fraction
from typing import NamedTuple, Protocol, Self

from fewest.model.game import Guess, Position
from fewest.model.numbers import NEVER, Value
from fewest.model.problem import one_fewer
from fewest.model.progress import report, until
from fewest.model.solver import Bounds, Solver

TASK_SECONDS = 0.5
MOST_GUESSES_A_TASK = 64


class Task(NamedTuple):
    position: Position
    left: int | None
    limit: Value
    guesses: list[Guess] | None  # to try in turn; None to search the position itself


class Done(NamedTuple):
    values: list[Value]  # as `search` gives them, for as much as was finished
    nodes: int


class Pool(Protocol):
    @property
    def size(self) -> int: ...

    async def run(self, task: Task) -> Done: ...


def work(solver: Solver, task: Task) -> Done:
    """What a worker does."""
    values, before = [], solver.nodes
    with until(time.monotonic() + TASK_SECONDS):
        if task.guesses is None:
            values.append(solver.search(task.position, task.left, task.limit))
        for guess in task.guesses or ():
            values.append(solver.search_after(task.position, guess, task.left, task.limit))
            report("working")
    return Done(values, solver.nodes - before)


class Coordinator:
    """Its searches keep the contract of `Solver.search`."""

    def __init__(self, solver: Solver, pool: Pool) -> None:
        self.solver, self.pool, self.problem = solver, pool, solver.problem
        self.loop = asyncio.new_event_loop()
        self.root: asyncio.Task[Value] | None = None
        self.nodes = self.tasks = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if pending := asyncio.all_tasks(self.loop):
            for task in pending:
                task.cancel()
            self.loop.run_until_complete(asyncio.gather(*pending, return_exceptions=True))
        self.loop.close()

    def optimum(self, at_most: Value) -> Value:
        """May be left when time is up, and called again."""
        problem = self.problem
        if self.root is None:
            ended = problem.arena.ended(problem.position)
            if ended or self.solver.moves(problem.position, problem.left, 0) is None:
                return self.solver.optimum(at_most)
            # In a context of its own, so that no deadline reaches into it.
            self.root = self.loop.create_task(self.value(at_most), context=contextvars.Context())
        while not self.root.done():
            self.loop.run_until_complete(asyncio.wait([self.root], timeout=0.05))
            report(
                f"searching on {self.pool.size} workers: {self.tasks:,} tasks, {self.nodes:,} nodes"
            )
        return self.root.result()

    async def value(self, upper: Value) -> Value:
        problem, lower = self.problem, Fraction(0)

        async def within(limit: Value) -> Value:
            if problem.first:
                return await self._split_guess(
                    problem.position, problem.first[0], problem.left, limit
                )
            return await self.search(problem.position, problem.left, limit)

        if problem.average:
            return await within(upper)
        while lower < upper:
            limit = (
                lower if upper == NEVER or self.solver.unit_costs else Fraction(lower + upper) / 2
            )
            if (found := await within(limit)) == NEVER:
                return NEVER
            lower, upper = (lower, found) if found <= limit else (Fraction(found), upper)
        return upper

    async def search(self, position: Position, left: int | None, limit: Value) -> Value:
        if (known := self._decided(self.solver.learn(position, left, ()), limit)) is not None:
            return known
        values = await self._run(Task(position, left, limit, None))
        value = values[0] if values else await self._split_position(position, left, limit)
        self.solver.learn(position, left, (), self._bounds(value, limit))
        return value

    async def _split_position(self, position: Position, left: int | None, limit: Value) -> Value:
        waiting = deque(self.solver.moves(position, left, limit) or ())
        best: Value = NEVER

        def note(guess: Guess, value: Value, asked: Value) -> None:
            nonlocal best, limit
            self.solver.learn(position, left, (guess,), self._bounds(value, asked))
            if value <= limit:
                best = limit = value
                self.solver.learn(position, left, (), (0, value))
                if not self.problem.average:
                    waiting.clear()

        async def take(most: int) -> None:
            asked = limit
            batch: list[Guess] = []
            while waiting and len(batch) < most:
                guess = waiting.popleft()
                known = self._decided(self.solver.learn(position, left, (guess,)), limit)
                if known is None:
                    batch.append(guess)
                else:
                    note(guess, known, limit)
            values = await self._run(Task(position, left, asked, batch)) if batch else []
            if batch and not values:
                waiting.extendleft(reversed(batch[1:]))
                asked, batch = limit, batch[:1]
                values = [await self._split_guess(position, batch[0], left, asked)]
            waiting.extendleft(reversed(batch[len(values) :]))
            for guess, value in zip(batch, values, strict=False):
                note(guess, value, asked)

        async def lane() -> None:
            while waiting and (self.problem.average or best == NEVER):
                await take(max(1, min(len(waiting) // (4 * self.pool.size), MOST_GUESSES_A_TASK)))

        await take(1)  # the first guess sets the limit for the rest
        await asyncio.gather(*(lane() for _ in range(min(len(waiting), self.pool.size + 1))))
        return best if best != NEVER else self.solver.lower_after(position, left, limit)

    async def _split_guess(
        self, position: Position, guess: Guess, left: int | None, limit: Value
    ) -> Value:
        problem, later = self.problem, one_fewer(left)
        parts = sorted(problem.arena.parts(position, guess).values(), key=problem.arena.count)
        charge = problem.charge(position, guess)
        if left == 0 or not problem.average:
            worst: Value = NEVER if left == 0 else 0
            for part in reversed(parts):
                if charge + worst <= limit and worst != NEVER:
                    worst = max(worst, await self.search(part, later, limit - charge))
            return charge + worst
        # As in the kernel, each part is asked for its share of the rise that is needed.
        while True:
            bounds = [self.solver.learn(part, later, ()) for part in parts]
            total = charge + sum(lower for lower, _ in bounds)
            unsure = [
                (p, lower) for p, (lower, upper) in zip(parts, bounds, strict=True) if lower < upper
            ]
            if total > limit or total == NEVER or not unsure:
                return total
            count, slack = sum(problem.arena.count(part) for part, _ in unsure), limit - total
            shares = [slack * Fraction(problem.arena.count(part), count) for part, _ in unsure]
            await asyncio.gather(
                *(
                    self.search(p, later, lower + share)
                    for (p, lower), share in zip(unsure, shares, strict=True)
                )
            )

    async def _run(self, task: Task) -> list[Value]:
        done = await self.pool.run(task)
        self.tasks, self.nodes = self.tasks + 1, self.nodes + done.nodes
        return done.values

    def _decided(self, bounds: Bounds, limit: Value) -> Value | None:
        lower, upper = bounds
        if lower > limit or lower == NEVER:
            return lower
        return (
            upper
            if upper <= (lower if self.problem.average else limit) and upper != NEVER
            else None
        )

    def _bounds(self, value: Value, limit: Value) -> Bounds:
        if value > limit or value == NEVER:
            return value, NEVER
        return (value if self.problem.average else 0), value
