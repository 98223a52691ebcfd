"""A greedy strategy first, and then better ones, in rounds of rising effort.

In each round a position races its promising guesses by successive halving: many have their parts
planned with little effort, and the better a guess does, the more effort its parts get.
"""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from fewest.model.bounds import EndingFinder
from fewest.model.game import Guess, Position, Reply, is_built_in
from fewest.model.problem import Problem, State
from fewest.model.replies import FAST_SECONDS_PER_CELL, ReplySource
from fewest.model.rules import overlap_error
from fewest.model.table_rules import Candidates, TableRules
from fewest.model.tree import Policy, disagreement_error
from fewest.model.variants.rules import VariantRules
from fewest.search.kernel import KernelSolver, suits_kernel
from fewest.search.matrix import KernelGame
from fewest.search.rating import PositionScout, Scout, TableScout
from fewest.util.deadline import DeadlinePassed, check_deadline, reporting_as, sending_progress_to
from fewest.util.numbers import INFINITY, Exact, Value
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.resources import find_usable_memory, limit_threads

# How many guesses get the round's full effort, how many get one step less, and so on.
CONTENDERS = (1, 3, 8, 20, 50, 120)
MAX_EFFORT = 12
BYTES_PER_NODE = 1500


@dataclass(slots=True, eq=False)
class _Node(Policy):
    """It plays the best that is known here. Values only fall, so the play never goes round."""

    state: State
    count: int
    value: Value = INFINITY  # the play costs no more; its parts may have improved since
    best: "_Option | Policy | None" = None  # a policy is from the kernel
    effort: int = -1  # of the last round that was finished here
    options: "dict[Guess, _Option]" = field(default_factory=dict)
    guesses: dict[int, list[Guess]] = field(default_factory=dict)  # of the latest round, by effort
    is_open: bool = False  # it is being worked on, higher up the line of play
    misses: int = 0  # the kernel's latest searches, in a row, that found nothing better

    def choose(self, state: State) -> Guess:
        assert self.best
        return self.best.guess if isinstance(self.best, _Option) else self.best.choose(state)

    def after(self, guess: Guess, reply: Reply, state: State) -> Policy:
        assert self.best
        if not isinstance(self.best, _Option):
            return self.best.after(guess, reply, state)
        if reply not in self.best.parts:
            raise disagreement_error()
        return self.best.parts[reply]


@dataclass(slots=True, eq=False)
class _Option:
    """A guess at a node."""

    guess: Guess
    charge: Exact
    parts: dict[Reply, _Node]
    values: list[Value] = field(default_factory=list)  # after each step of effort


class Planner:
    """It can be stopped at any moment, and goes on from there."""

    def __init__(self, problem: Problem, scout: Scout, finisher: "Finisher | None") -> None:
        self.problem, self.rules, self.objective = problem, problem.rules, problem.objective
        self.rounds = 0  # finished since the first plan
        self.is_exhausted = False
        self._scout, self._finisher = scout, finisher
        self._endings = EndingFinder(self.rules)
        self._nodes: dict[State, _Node] = {}
        self._max_nodes = max(find_usable_memory() // 3 // BYTES_PER_NODE, 1000)
        self._root = self._look_up(problem.state)
        if problem.has_first and problem.state.left > 0:  # play may come back without that guess
            self._root = _Node(problem.state, self._root.count)
        self.is_exhausted = self._root.effort >= MAX_EFFORT

    @property
    def value(self) -> Value:
        return self._root.value

    @property
    def policy(self) -> Policy:
        """It costs no more than `value`, and improves with every round."""
        return self._root

    @property
    def nodes(self) -> int:
        return self._finisher.nodes if self._finisher else 0

    def run_round(self) -> None:
        root = self._root
        if self.is_exhausted:
            return
        if not self.rounds and root.value != INFINITY:
            self._start_improving()
            return
        run_recursion(self._improve(root, root.effort + 1))
        if self.rounds:
            self.rounds += 1
        elif root.value != INFINITY:
            self._start_improving()
        self.is_exhausted |= root.effort >= MAX_EFFORT

    def plan_once(self, position: Position) -> Policy | None:
        """A first plan for any position, with no cap, if it finds one. Earlier work is forgotten."""
        self._nodes, self.is_exhausted = {}, False
        node = self._look_up(State(position))
        run_recursion(self._improve(node, 0))
        return None if node.value == INFINITY else node

    def _start_improving(self) -> None:
        """It may have taken much effort to meet the cap at all. Elsewhere, effort starts low."""
        self.rounds = 1
        for node in [self._root, *self._nodes.values()]:
            if node.options and node.value != INFINITY:
                node.effort = 0
                for option in node.options.values():
                    option.values = option.values[-1:]

    def _look_up(self, state: State) -> _Node:
        node = self._nodes.get(state)
        if node is None:
            node = _Node(state, self.rules.count(state.position))
            if self.rules.has_ended(state.position):
                node.value, node.effort = 0, MAX_EFFORT
            elif state.left == 0:
                node.effort = MAX_EFFORT
                if not self.objective.has_strict_cap and self._endings.can_end(state.position):
                    node.value = self.problem.forfeit(state.position)
            self._nodes[state] = node
            self.is_exhausted |= len(self._nodes) > self._max_nodes
        return node

    def _is_for_kernel(self, node: _Node) -> bool:
        finisher = self._finisher
        return bool(finisher and not self._is_forced(node) and finisher.takes(node.state.position))

    def _is_forced(self, node: _Node) -> bool:
        return node is self._root and self.problem.has_first

    def _improve(self, node: _Node, effort: int) -> Recursion[None]:
        if self._is_for_kernel(node):
            self._finish_all([node], effort)
            return
        node.is_open = True
        try:
            while node.effort < effort and not self.is_exhausted:
                yield from self._race(node, node.effort + 1)
                node.effort += 1
        finally:
            node.is_open = False

    def _race(self, node: _Node, effort: int) -> Recursion[None]:
        counts = [CONTENDERS[min(effort - step, len(CONTENDERS) - 1)] for step in range(effort + 1)]
        for guess in self._list_guesses(node, counts[0], effort):
            if guess not in node.options:
                node.options[guess] = self._make_option(node, guess)
            yield from self._try(node, node.options[guess], 0)
        for step in range(1, effort + 1):
            runners = [option for option in node.options.values() if len(option.values) >= step]
            runners.sort(key=lambda option: option.values[step - 1])
            for option in runners[: counts[step]]:
                if option is runners[0] or self._may_catch_up(option, runners[0], step):
                    yield from self._try(node, option, step)

    def _list_guesses(self, node: _Node, count: int, effort: int) -> list[Guess]:
        if self._is_forced(node):
            return [self.problem.first]
        if effort not in node.guesses:  # a round that is stopped need not look again
            node.guesses = {effort: self._scout.look(node.state, count, effort).guesses}
        return node.guesses[effort]

    def _make_option(self, node: _Node, guess: Guess) -> _Option:
        state, rules = node.state, self.rules
        parts = rules.parts(state.position, guess)
        if state.position in parts.values() and not self._is_forced(node):
            raise disagreement_error()  # no scout suggests a guess that changes nothing
        if self.objective.is_weighted and not rules.divides_weight(state.position, parts.values()):
            raise overlap_error(rules, state.position, guess)
        nodes = {reply: self._look_up(state.after(part)) for reply, part in parts.items()}
        return _Option(guess, self.problem.charge(state.position, guess), nodes)

    def _may_catch_up(self, option: _Option, leader: _Option, step: int) -> bool:
        """A step of effort gains much the same for every guess, so a wide gap is not closed."""
        if not self.objective.is_additive or option.values[step - 1] == INFINITY:
            return leader.values[-1] == INFINITY or not self.objective.is_additive
        gain = leader.values[step - 1] - leader.values[step]
        return option.values[step - 1] - leader.values[step - 1] <= gain / 2

    def _try(self, node: _Node, option: _Option, effort: int) -> Recursion[None]:
        if len(option.values) > effort:
            return
        parts = sorted(dict.fromkeys(option.parts.values()), key=lambda part: -part.count)
        # Unless values add up, or until there is a plan, only a part that spoils the guess matters.
        must_mend = not self.objective.is_additive or node.value == INFINITY
        to_beat = node.value - option.charge if must_mend else INFINITY
        if must_mend:
            parts = [part for part in parts if part.value >= to_beat]
        try:
            for part in parts:
                if part.effort < effort and not part.is_open and not self._is_for_kernel(part):
                    yield self._improve(part, effort)
                if not self._is_for_kernel(part) and part.value >= to_beat:
                    break
            else:
                self._finish_all(
                    [part for part in parts if self._is_for_kernel(part)], effort, to_beat
                )
        finally:  # what was gained before a deadline is kept
            value = self._adopt_if_better(node, option)
        option.values.append(value)

    def _adopt_if_better(self, node: _Node, option: _Option) -> Value:
        rest = self.objective.combine(part.value for part in option.parts.values())
        value = option.charge + rest
        if value < node.value:
            node.value, node.best = value, option
        return value

    def _finish_all(self, nodes: list[_Node], effort: int, to_beat: Value = INFINITY) -> None:
        """Once one of them fails to beat `to_beat`, the rest are left."""
        finisher, has_failed = self._finisher, False

        def finish(node: _Node, threads: int) -> None:
            nonlocal has_failed
            assert finisher
            if not has_failed and node.effort < effort:
                # Time goes where it gains: a search that keeps finding nothing falls behind.
                if node.value == INFINITY or node.misses < 2 or (effort - node.misses) % 2:
                    own_effort = effort if node.value == INFINITY else effort - node.misses // 2
                    found = finisher.finish(node.state, own_effort, node.value, threads)
                    if found and found[0] < node.value:
                        (node.value, node.best), node.misses = found, 0
                    elif node.value != INFINITY:
                        node.misses += 1
                node.effort = effort
            has_failed |= node.value >= to_beat

        if finisher:
            finisher.run_all([partial(finish, node) for node in nodes])


CANDIDATES_PER_WIDTH = 3  # the largest position, in the guesses that a scout tries
BEAM_WIDTH = 4  # like the next two, at the least effort
COLUMNS_PER_WIDTH = 2
SHORTLIST = 256  # guesses; see cpp/search/move_picker.hpp
MAX_CACHE_BYTES = 1 << 28


class Finisher:
    """Hands a table game's smaller positions to the kernel, each with a reply matrix of its own.

    Each step of effort doubles the beam's width, and the guesses that it chooses from.
    """

    def __init__(self, problem: Problem, source: ReplySource, width: int, threads: int) -> None:
        self.nodes = 0
        self._problem, self._source, self._width = problem, source, width
        self._threads = limit_threads(threads)
        self._room = max(find_usable_memory(), 0) // 4 // self._threads  # bytes for one matrix
        self._max_candidates = min(CANDIDATES_PER_WIDTH * width, math.isqrt(self._room // 4))

    def takes(self, position: Candidates) -> bool:
        return 2 < len(position.indices) <= self._max_candidates

    def finish(
        self, state: State, effort: int, to_beat: Value, threads: int
    ) -> tuple[Value, Policy] | None:
        """A strategy and its cost, if the beam search finds one that beats `to_beat`."""
        position = state.position
        wanted, shortlist = COLUMNS_PER_WIDTH * self._width << effort, SHORTLIST << effort
        if to_beat == INFINITY and effort:  # a tight cap may need a rare guess
            wanted = shortlist = wanted * 8
        size = min(wanted, self._room // len(position.indices))
        columns = self._source.sample_legal(position, size, np.random.default_rng(effort))
        problem = Problem(self._problem.rules, position, self._problem.objective, state.left)
        matrix = KernelGame(problem, self._source, columns)
        solver = KernelSolver(
            problem, threads, matrix=matrix, cache_bytes=min(self._room, MAX_CACHE_BYTES)
        )
        beam = solver.with_beam(BEAM_WIDTH << effort)
        beam.shortlist_length = shortlist
        limit = beam.below(to_beat)
        try:
            found = beam.search(state, limit)
            if found > limit or found == INFINITY:
                return None
            return beam.extract(state, found)
        finally:
            self.nodes += solver.nodes

    def run_all(self, jobs: Sequence[Callable[[int], None]]) -> None:
        """Each job is told its number of threads. Only this thread runs a user's game."""
        if len(jobs) < 2 or self._threads == 1 or not is_built_in(self._problem.game):
            with reporting_as(self._describe_progress):
                for job in jobs:
                    job(self._threads)
            return
        is_over = threading.Event()

        def stop_if_over(activity: str) -> None:
            if is_over.is_set():
                raise DeadlinePassed

        def run(job: Callable[[int], None]) -> None:
            with sending_progress_to(stop_if_over):
                check_deadline("")
                job(1)

        with ThreadPoolExecutor(self._threads) as pool:
            try:
                futures = [pool.submit(copy_context().run, run, job) for job in jobs]
                while wait(futures, timeout=0.05).not_done:
                    check_deadline(self._describe_progress())
            finally:
                is_over.set()
        for future in futures:
            future.result()

    def _describe_progress(self) -> str:
        return f"improving the strategy: {self.nodes:,} nodes"


def make_planner(problem: Problem, threads: int) -> Planner:
    if not isinstance(problem.rules, TableRules):
        return Planner(problem, make_scout(problem), None)
    source = ReplySource(problem.rules)
    if source.seconds_per_cell <= FAST_SECONDS_PER_CELL:
        source.keep(problem.position)
    scout = TableScout(problem, source)
    finisher = Finisher(problem, source, scout.width, threads) if suits_kernel(problem) else None
    return Planner(problem, scout, finisher)


def make_scout(problem: Problem) -> Scout:
    if isinstance(problem.rules, TableRules):
        return TableScout(problem, ReplySource(problem.rules))
    if isinstance(problem.rules, VariantRules):
        from fewest.search.variants import VariantScout

        return VariantScout(problem)
    return PositionScout(problem)
