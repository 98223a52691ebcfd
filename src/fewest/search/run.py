"""One call of `solve`: search, then save and report. No later failure loses an earlier result."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from fewest.check.replay import check_strategy
from fewest.core.evident import list_assumptions
from fewest.core.game import Game
from fewest.core.problem import GivenMove, Problem, make_problem, require_int
from fewest.core.solver import OutOfReachError, Solver
from fewest.core.table_rules import MAX_ITEMS
from fewest.files.reading import PathLike
from fewest.files.strategy import load
from fewest.files.writing import check_writable
from fewest.games.registry import make_spec
from fewest.search.anytime import Anytime
from fewest.search.checkpoint import Checkpointer
from fewest.search.prove import write_proof
from fewest.search.result import Interrupted, Result
from fewest.solvers.select import count_threads, make_solver
from fewest.strategy import Strategy
from fewest.util.deadline import check_deadline, make_deadline, stop_at
from fewest.util.errors import (
    ClusterError,
    FewestError,
    InputError,
    NoStrategyError,
    WriteError,
    warn,
)
from fewest.util.numbers import Exact, make_exact
from fewest.util.resources import capping_memory, parse_memory
from fewest.util.user_errors import reporting_user_errors

LAST_CHANCE = 0.85  # seconds after Ctrl-C in which to find some strategy, if there is none yet


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `solve`, and the command's -o."""

    objective: str
    rule: str
    max_guesses: int | None
    first: object
    moves: Iterable[GivenMove]
    top: int | None
    proof: PathLike | None
    threads: int | None
    time_limit: float | None
    memory: int | str | None
    checkpoint: PathLike | None
    cluster: str | None
    output: PathLike | None = None


@reporting_user_errors
def run_search(
    game: Game,
    options: Options,
    announce: Callable[[Result], None] = lambda result: None,
    note: Callable[[str], None] = lambda message: None,
) -> Result:
    """`announce` gets the result before the proof is begun, and `note` hears what was saved."""
    deadline = make_deadline(options.time_limit)
    _check_options(game, options)
    with capping_memory(parse_memory(options.memory)):
        problem = make_problem(
            game, options.objective, options.rule, options.max_guesses, options.first, options.moves
        )
        run = _Run(problem, options)
        with run.keeping_the_result(), stop_at(deadline):
            run.search(deadline)
        run.save()
        with run.keeping_the_result(), stop_at(deadline):
            run.rank()
        with run.keeping_the_result():
            announce(run.result())
        with run.keeping_the_result(), stop_at(deadline):
            run.prove()
    for line in run.list_notes():
        note(line)
    run.raise_failure()
    return run.result()


def _check_options(game: Game, options: Options) -> None:
    if options.top is not None:
        require_int("top", options.top, 1, MAX_ITEMS)
        if options.first is not None:
            raise InputError("--top ranks first guesses, so it cannot be used with --first")
    spoken_for = list(getattr(game, "_sources", ()))
    for path in (options.proof, options.checkpoint, options.output):
        if path is not None:
            check_writable(path, sparing=spoken_for)
            spoken_for.append(path)


class _Run:
    """Has a result to give at every moment."""

    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem, self.options = problem, options
        self.started, self.spec = time.monotonic(), make_spec(problem)
        self.checkpointer = None
        if options.checkpoint is not None:
            self.checkpointer = Checkpointer(options.checkpoint, problem)
        self.anytime: Anytime | None = None
        self.out_of_reach: OutOfReachError | None = None
        self.kept: Strategy | None = None  # from the output file, if it beats this search's
        self.top: list[tuple[str, Exact]] | None = None
        self.proved = False
        self.failures: list[BaseException] = []
        self.note_on_output = ""
        self.nodes_elsewhere = 0

    @contextmanager
    def keeping_the_result(self) -> Iterator[None]:
        """Puts off until `raise_failure` the failures that cast no doubt on what was found."""
        try:
            yield
        except KeyboardInterrupt as interrupt:
            self.failures.append(interrupt)
        except WriteError as error:
            self.failures.append(error)
        except (ClusterError, MemoryError) as error:
            if self.anytime is None:
                raise
            self.failures.append(error)

    @property
    def interrupted(self) -> bool:
        return any(isinstance(failure, KeyboardInterrupt) for failure in self.failures)

    def search(self, deadline: float) -> None:
        options = self.options
        try:
            if self.checkpointer:
                self.checkpointer.replay_strategy()
            if options.cluster is None:
                self._begin(deadline).run(deadline)
            else:
                self._search_on_cluster(options.cluster, deadline)
        except OutOfReachError as known:
            if options.top is not None or options.proof is not None:
                raise
            self.out_of_reach = known
            return
        except NoStrategyError as error:
            if options.proof is None:
                raise
            raise NoStrategyError(
                f"{error}; no proof is written, but the worst case's without the cap shows the same"
            ) from None

    @property
    def solved(self) -> bool:
        return self.anytime is not None and self.anytime.solved

    def _begin(self, deadline: float) -> Anytime:
        anytime = Anytime(make_solver(self.problem, self.options.threads))
        if self.checkpointer:
            self.checkpointer.resume(anytime)
        self.anytime = anytime
        if self.checkpointer:
            self.checkpointer.extend_sample(deadline)
        return anytime

    def _search_on_cluster(self, address: str, deadline: float) -> None:
        check_deadline("joining the cluster")
        from fewest.search.cluster.coordinator import Coordinator
        from fewest.search.cluster.pool import dask_pool

        workers, memory = count_threads(self.options.threads), parse_memory(self.options.memory)
        with dask_pool(address, self.problem, workers, memory) as pool:
            anytime = self._begin(deadline)
            coordinator = Coordinator(anytime.solver, pool)
            if anytime.divisible:
                anytime.ask = coordinator.search
            try:
                anytime.run(deadline)
            finally:
                anytime.ask, self.nodes_elsewhere = Solver.from_the_start, coordinator.nodes

    def rank(self) -> None:
        anytime, count, problem = self.anytime, self.options.top, self.problem
        if count is None or self.interrupted or not (anytime and anytime.solved):
            return
        ranked = [] if problem.rules.ended(problem.position) else anytime.solver.top(count)
        self.top = [(problem.game.label(guess), make_exact(value)) for guess, value in ranked]

    def save(self) -> None:
        if self.failures and self.anytime and not self.anytime.strategy:
            with suppress(KeyboardInterrupt, MemoryError), stop_at(make_deadline(LAST_CHANCE)):
                self.anytime.improve(math.inf)
        if self.options.output is not None:
            with self.keeping_the_result():
                self._save_strategy(self.options.output)
        if self.checkpointer:
            with self.keeping_the_result():
                self.checkpointer.save()

    def _save_strategy(self, path: PathLike) -> None:
        strategy, name = self.result().strategy, os.fspath(path)
        self.kept = self._load_if_better(path, strategy)
        if self.kept:
            self.note_on_output = f"Kept the strategy in {name}: this search found none better."
        elif strategy:
            strategy.save(path)
            self.note_on_output = f"Saved the strategy in {name}."
        elif self.out_of_reach and self.out_of_reach.upper is not None:
            raise WriteError(f"{name!r} is not written: the strategy is too large to write out")
        else:
            self.note_on_output = f"There is no strategy to save in {name}."

    def _load_if_better(self, path: PathLike, ours: Strategy | None) -> Strategy | None:
        """The file's strategy, if it is for this problem, as good as ours, and still right."""
        if self.solved or not Path(path).is_file():
            return None
        try:
            theirs = load(path)
            if theirs._spec != self.spec or (ours and ours._value < theirs._value):
                return None
            check_strategy(theirs, self.problem)
        except FewestError:
            return None
        return replace(theirs, _game=self.problem.game)

    def prove(self) -> None:
        anytime, path = self.anytime, self.options.proof
        if path is None or self.interrupted or not (anytime and anytime.solved):
            return
        write_proof(anytime.solver, make_exact(anytime.upper), path)
        self.proved = True

    def list_notes(self) -> Iterator[str]:
        """What was saved, and what was asked for and not done."""
        options = self.options
        if options.top is not None and self.top is None:
            yield "There was no time to rank the guesses."
        if self.note_on_output:
            yield self.note_on_output
        if options.proof is not None and self.proved:
            yield f"Saved the proof in {os.fspath(options.proof)}."
        elif options.proof is not None:
            yield f"There is no proof to save in {os.fspath(options.proof)}."

    def raise_failure(self) -> None:
        errors = [each for each in self.failures if not isinstance(each, KeyboardInterrupt)]
        for error in errors if self.interrupted else errors[1:]:
            warn(str(error) or "out of memory")
        if self.interrupted:
            raise Interrupted(self.result())
        if errors:
            raise errors[0]

    def result(self) -> Result:
        source = self.anytime or self.checkpointer
        lower, strategy = (source.lower, source.strategy) if source else (0, None)
        strategy = self.kept or strategy
        result = Result(
            lower=make_exact(lower),
            upper=strategy._value if strategy else None,
            secrets=self.problem.rules.count(self.problem.position),
            first=strategy.first if strategy else None,
            strategy=strategy,
            top=self.top,
            assumptions=tuple(list_assumptions(self.problem)),
            nodes=(self.anytime.solver.nodes if self.anytime else 0) + self.nodes_elsewhere,
            seconds=time.monotonic() - self.started,
            _spec=self.spec,
            _remark=self._remark(),
        )
        known = self.out_of_reach
        if known is None:
            return result
        first = None if known.guess is None else self.problem.game.label(known.guess)
        return replace(result, lower=known.lower, upper=known.upper, first=first)

    def _remark(self) -> str | None:
        """Why the search did not finish."""
        if self.solved:
            return None
        if self.out_of_reach:
            return self.out_of_reach.remark
        if self.interrupted:
            return "it was interrupted"
        if any(isinstance(each, ClusterError | MemoryError) for each in self.failures):
            return "the search could not go on"
        if self.checkpointer and self.checkpointer.unchecked:
            return "the time ran out before the checkpoint could be compared with the game"
        return "the time ran out"
