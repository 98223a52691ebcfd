"""One call of `solve`: search, then save and report. No later failure loses an earlier result."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from fewest.games.registry import make_spec
from fewest.model.evident_bounds import list_assumptions
from fewest.model.problem import ANY_GUESS, Problem
from fewest.model.solver import Analysis
from fewest.model.state import NO_CAP
from fewest.model.tree import Tree
from fewest.model.vocabulary import get_vocabulary
from fewest.render.html import names_page, save_strategy
from fewest.search.anytime import Anytime
from fewest.search.best import Best
from fewest.search.checkpoint import Checkpointer
from fewest.search.keep import KEPT, NOTHING_TO_SAVE, SAVED, load_if_better, nothing_to_save_error
from fewest.search.options import Options
from fewest.search.prove import write_proof
from fewest.search.ranking import GuessGroup, make_ranking
from fewest.search.result import Interrupted, Result, describe_verdict
from fewest.solvers.base import Divisible
from fewest.solvers.select import analyse_without_search, make_solver
from fewest.strategy import Strategy
from fewest.util.arguments import PathLike
from fewest.util.deadline import DeadlinePassed, check_deadline, finishing, make_deadline, stop_at
from fewest.util.errors import (
    ClusterError,
    NoStrategyError,
    WriteError,
    warn,
)
from fewest.util.numbers import INFINITY, Value, make_exact, make_finite
from fewest.util.resources import count_threads, parse_memory

LAST_CHANCE = 0.7  # seconds after Ctrl-C in which to find some strategy, if there is none yet


class Run:
    """Has a result to give at every moment."""

    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem, self.options = problem, options
        self.started, self.spec = time.monotonic(), make_spec(problem)
        self.checkpointer = None
        if options.checkpoint is not None:
            self.checkpointer = Checkpointer(options.checkpoint, problem)
        self.anytime: Anytime | None = None
        self.analysis: Analysis | None = None  # of a problem that is too large to search
        self.kept_tree: Tree | None = None  # from the output file, if it beats this search's
        self.ranking: list[GuessGroup] | None = None
        self.failures: list[BaseException] = []
        self.note_on_output = self.note_on_proof = self.note_on_checkpoint = ""
        if options.proof is not None:
            self.note_on_proof = f"There is no proof to save in {os.fspath(options.proof)}."
        self.nodes_on_workers = 0

    @property
    def is_solved(self) -> bool:
        return self.anytime is not None and self.anytime.solved

    @property
    def has_begun(self) -> bool:
        return self.anytime is not None

    @property
    def obstacle(self) -> str | None:
        """Why there is no room for the exact search."""
        return self.anytime.obstacle if self.anytime else None

    @property
    def is_interrupted(self) -> bool:
        return any(isinstance(failure, KeyboardInterrupt) for failure in self.failures)

    @contextmanager
    def deferring_failures(self) -> Iterator[None]:
        """Puts off until `raise_failures` those that cast no doubt on what was found."""
        try:
            yield
        except (KeyboardInterrupt, WriteError) as failure:
            self.failures.append(failure)
        except (ClusterError, MemoryError) as failure:
            if not self.has_begun:
                raise
            self.failures.append(failure)

    def search(self, deadline: float) -> None:
        options = self.options
        if self.checkpointer:
            self.checkpointer.replay_tree()
        if options.top is None and options.proof is None:
            self.analysis = analyse_without_search(self.problem)
            if self.analysis:
                return
        try:
            if options.cluster is None:
                self._search_here(deadline)
            else:
                self._search_on_cluster(options.cluster, deadline)
        except NoStrategyError as error:
            if options.proof is None:
                raise
            raise NoStrategyError(f"{error}. {self._prove_impossible(options.proof)}") from None

    def save(self) -> None:
        if self.failures and self.anytime and not self.anytime.solved:
            with suppress(KeyboardInterrupt, MemoryError):
                end = make_deadline(LAST_CHANCE)
                with stop_at(end):
                    self.anytime.salvage()
                self.anytime.hand_over(max(end - time.monotonic(), 0))
        if self.options.output is not None:
            output = self.options.output
            with self.deferring_failures(), finishing(f"saving {os.fspath(output)!r}"):
                self._save_tree(output)
        if self.checkpointer:
            path = os.fspath(self.checkpointer.path)
            with self.deferring_failures(), finishing(f"saving {path!r}"):
                self.checkpointer.save()
                if not (self.is_solved or self.checkpointer.is_unchecked) and self.has_begun:
                    self.note_on_checkpoint = (
                        f"Saved the progress in {path}: the same command goes on from there."
                    )

    def rank(self) -> None:
        anytime, count, problem = self.anytime, self.options.top, self.problem
        if count is None or self.is_interrupted or not (anytime and anytime.solved):
            return
        self.ranking = make_ranking(anytime.open().solver, problem.state, count)

    def prove(self) -> None:
        anytime, path = self.anytime, self.options.proof
        if path is None or self.is_interrupted or not (anytime and anytime.solved):
            return
        self.note_on_proof = f"The proof was not finished, so it is not saved in {os.fspath(path)}."
        write_proof(anytime.open().solver, anytime.best.upper, path)
        self.note_on_proof = f"Saved the proof in {os.fspath(path)}."

    def list_notes(self) -> list[str]:
        """What was saved, and what was asked for and not done."""
        notes = list(
            filter(None, (self.note_on_output, self.note_on_proof, self.note_on_checkpoint))
        )
        if self.options.top is not None and self.ranking is None:
            moves = get_vocabulary(self.problem.game).moves
            return [f"There was no time to rank the {moves}.", *notes]
        return notes

    def raise_failures(self) -> None:
        """Raises Ctrl-C, or else the first error. The others become warnings."""
        errors = [each for each in self.failures if not isinstance(each, KeyboardInterrupt)]
        for error in errors if self.is_interrupted else errors[1:]:
            warn(str(error) or "out of memory")
        if self.is_interrupted:
            raise Interrupted(self.make_result())
        if errors:
            raise errors[0]

    def make_result(self) -> Result:
        problem, source, tree = self.problem, self._get_source(), self._get_tree()
        lower = source.lower if source else 0
        upper, first = (tree.value, tree.nodes[0].guess) if tree else (INFINITY, None)
        if self.analysis:
            lower, upper, guess, _ = self.analysis
            first = None if guess is ANY_GUESS else problem.game.label(guess)
        is_finished = self.is_solved or (tree and lower == upper)
        return Result(
            lower=make_exact(lower),
            upper=make_finite(upper),
            secrets=problem.rules.count(problem.position),
            first=first,
            strategy=Strategy(tree, problem.game) if tree else None,
            top=self.ranking,
            assumptions=tuple(list_assumptions(problem)),
            nodes=(self.anytime.nodes if self.anytime else 0) + self.nodes_on_workers,
            seconds=time.monotonic() - self.started,
            _spec=self.spec,
            remark=None if is_finished else self._explain_unsolved(),
        )

    def _prove_impossible(self, path: PathLike) -> str:
        """Returns a note on what became of the proof."""
        problem = self.problem
        if not (self.anytime and problem.objective.has_strict_cap and problem.max_guesses < NO_CAP):
            return "Without a cap, no proof of that is written."
        try:
            write_proof(self.anytime.open().solver, INFINITY, path)
        except DeadlinePassed:
            return "The time ran out before the proof was finished."
        return f"Saved the proof in {os.fspath(path)}."

    def _search_here(self, deadline: float) -> None:
        anytime, patience = self._start_search(), self.options.patience
        if patience is not None:
            anytime.run(min(self.started + patience, deadline))
            if anytime.best.tree:
                return
            anytime.takes_any_strategy = True
        anytime.run(deadline)

    def _start_search(self) -> Anytime:
        checkpointer, threads = self.checkpointer, count_threads(self.options.threads)
        anytime = Anytime(self.problem, partial(make_solver, self.problem, threads), threads)
        anytime.best.is_to_be_saved = bool(checkpointer or self.options.output)
        if checkpointer:
            checkpointer.attach(anytime)
            anytime.after_opening = checkpointer.resume
        if checkpointer and checkpointer.is_unchecked:
            anytime.open()
        self.anytime = anytime
        return anytime

    def _search_on_cluster(self, address: str, deadline: float) -> None:
        check_deadline("joining the cluster")
        from fewest.search.cluster.coordinator import Coordinator
        from fewest.search.cluster.pool import opening_pool  # it needs Dask, which is an extra

        workers, memory = count_threads(self.options.threads), parse_memory(self.options.memory)
        with opening_pool(address, self.problem, workers, memory) as pool:
            anytime = self._start_search()
            exact = anytime.open()
            if not isinstance(exact.solver, Divisible):
                anytime.run(deadline)
                return
            coordinator = Coordinator(exact.solver, pool)
            exact.search = coordinator.search
            try:
                anytime.run(deadline)
            finally:
                exact.search, self.nodes_on_workers = exact.search_here, coordinator.nodes

    def _get_source(self) -> Best | Checkpointer | None:
        return self.anytime.best if self.anytime else self.checkpointer

    def _get_tree(self) -> Tree | None:
        source = self._get_source()
        return self.kept_tree or (source.tree if source else None)

    def _measure(self, tree: Tree) -> Value:
        """What is being minimised."""
        return tree.value

    def _save_tree(self, path: PathLike) -> None:
        tree, name = self._get_tree(), os.fspath(path)
        if not self.is_solved:
            self.kept_tree = load_if_better(path, self.problem, partial(self._is_as_good, tree))
        if self.kept_tree:
            self.note_on_output = KEPT.format(name)
        elif tree:
            verdict = describe_verdict(self.make_result()) if names_page(path) else ""
            save_strategy(tree, path, self.problem.game, verdict)
            self.note_on_output = SAVED.format(name)
        elif self.analysis and self.analysis.upper != INFINITY:
            raise WriteError(f"{name!r} is not written: the strategy is too large to write out")
        elif self.failures:
            self.note_on_output = NOTHING_TO_SAVE.format(name)
        else:
            raise nothing_to_save_error(name)

    def _is_as_good(self, ours: Tree | None, theirs: Tree) -> bool:
        value = self._measure(theirs)
        return value != INFINITY and (ours is None or value <= self._measure(ours))

    def _explain_unsolved(self) -> str | None:
        if self.analysis:
            return self.analysis.remark
        if self.is_interrupted:
            return "it was interrupted"
        if any(isinstance(each, ClusterError | MemoryError) for each in self.failures):
            return "the search could not go on"
        if self.checkpointer and self.checkpointer.is_unchecked:
            return "the time ran out before the checkpoint could be compared with the game"
        if self.obstacle:
            remark = f"there is no room for a proof: {self.obstacle}"
            if self.options.time_limit is None:
                return f"{remark}. With --time-limit, the search for a better strategy goes on"
            return remark
        return "the time ran out"
