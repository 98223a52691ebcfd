"""Keeps a search's progress in a file, and picks up only what still holds for the game."""

import os
import time
from dataclasses import replace
from pathlib import Path

import msgspec

from fewest.check.replay import check_tree
from fewest.files.checkpoint import Checkpoint, SearchState, load_checkpoint, save_checkpoint
from fewest.games.registry import compare_games, is_same_problem, make_spec
from fewest.model.extras import is_built_in
from fewest.model.problem import Problem
from fewest.model.tree import Tree
from fewest.render.words import describe_problem
from fewest.search.anytime import Anytime
from fewest.search.exact_work import ExactWork
from fewest.solvers.base import Resumable
from fewest.solvers.memo.recheck import recheck_cache
from fewest.solvers.memo.solver import MemoSolver
from fewest.util.arguments import PathLike
from fewest.util.deadline import finishing
from fewest.util.errors import InputError, RejectedError, warn
from fewest.util.numbers import Exact, encode_number, make_exact

MAX_INTERVAL = 60.0  # seconds between saves
MAX_RECORDS = 1 << 22
SEARCH_PER_SAVE = 20  # a save waits this many times as long as the last one took
RULES_CHANGED = "the game's rules have changed since"


class Checkpointer:
    """`lower` and `tree` are those of the file, once they are known to hold."""

    def __init__(self, path: PathLike, problem: Problem) -> None:
        """Reads the file at once, so that a wrong one is refused before any work."""
        self.path, self.problem, self.spec = path, problem, make_spec(problem)
        self.lower: Exact = 0
        self.tree: Tree | None = None
        self._search: Anytime | None = None
        self._fingerprint: int | None = None
        self._started = self._due = time.monotonic()
        self._is_failing = False
        self._saved = load_checkpoint(path) if Path(path).exists() else None
        if self._saved and not is_same_problem(self._saved.spec, self.spec):
            difference = compare_games(self._saved.spec.game, self.spec.game)
            raise self._other_problem_error(difference or describe_problem(self._saved.spec))
        if self._saved and is_built_in(problem.game):  # the header says all about the game
            self.lower, self.tree = make_exact(self._saved.search.lower), self._saved.tree

    @property
    def is_unchecked(self) -> bool:
        """Whether the file holds work that only a solver can hold against the game as it is now."""
        saved = self._saved
        has_cache = saved is not None and saved.search.fingerprint is not None
        return has_cache and not is_built_in(self.problem.game)

    def replay_tree(self) -> None:
        """This needs no solver, so it comes first."""
        saved = self._saved
        if saved and saved.tree and not self.tree:
            try:
                check_tree(saved.tree, self.problem)
            except RejectedError as error:
                raise self._other_problem_error(f"{RULES_CHANGED}; {error}") from None
            self.tree = saved.tree

    def attach(self, search: Anytime) -> None:
        """Gives the search what needs no solver. The rest waits for `resume`."""
        self._search = search
        search.after_turn = self._save_if_due
        search.best.lower = self.lower
        if self.tree:
            search.best.take_tree(self.tree)
        if self._saved:
            search.schedule.charged |= self._saved.search.seconds
            search.solved = self._saved.search.solved and search.best.gap <= 0

    def resume(self, exact: ExactWork) -> None:
        """Nothing is saved over an unchecked file, so one that this refuses stays as it is."""
        solver = exact.solver
        fingerprint = solver.fingerprint() if isinstance(solver, Resumable) else 0
        saved = self._saved
        if saved and saved.search.fingerprint is not None:
            if isinstance(solver, MemoSolver) and not is_built_in(self.problem.game):
                saved = self._recheck(saved)
            elif saved.search.fingerprint != fingerprint:
                raise self._other_problem_error(RULES_CHANGED)
            self._restore(exact, saved)
        self._fingerprint, self._saved = fingerprint, None

    def save(self) -> None:
        with finishing(f"saving {os.fspath(self.path)!r}"):
            self._write()

    def _write(self) -> None:
        search = self._search
        if search is None or self.is_unchecked:
            return
        best, exact = search.best, search.exact
        state = SearchState(
            fingerprint=None,
            lower=encode_number(make_exact(best.lower)),
            step=0,
            beam_width=1,
            seconds=search.schedule.charged,
            solved=search.solved,
        )
        cache = b""
        if exact:
            state.fingerprint, state.step = self._fingerprint, encode_number(exact.sizer.step)
            state.beam_width = exact.beam.beam_width if exact.beam else 0
            if isinstance(exact.solver, Resumable):
                cache = exact.solver.dump(MAX_RECORDS)
        elif self._saved:  # this run has had no solver, so an earlier run's work is kept
            earlier, cache = self._saved.search, self._saved.cache
            state.fingerprint, state.step = earlier.fingerprint, earlier.step
            state.beam_width = earlier.beam_width
        save_checkpoint(Checkpoint(self.spec, state, best.tree, cache), self.path)

    def _recheck(self, saved: Checkpoint) -> Checkpoint:
        """Positions cannot all be listed for a fingerprint, so each bound is derived again."""
        confirmed = recheck_cache(self.problem, saved.cache)
        if confirmed.lower >= make_exact(saved.search.lower):
            return replace(saved, cache=confirmed.cache)
        warn(
            f"the lower bound in {os.fspath(self.path)!r} could not be confirmed for the game as "
            "it is now, so the search proves one afresh."
        )
        lower = encode_number(make_exact(confirmed.lower))
        state = msgspec.structs.replace(saved.search, lower=lower, solved=False)
        return replace(saved, search=state, cache=confirmed.cache)

    def _restore(self, exact: ExactWork, saved: Checkpoint) -> None:
        state = saved.search
        if isinstance(exact.solver, Resumable):
            exact.solver.load(saved.cache)
        exact.best.raise_lower(make_exact(state.lower))
        exact.sizer.step = make_exact(state.step)
        exact.set_beam_width(state.beam_width)
        if self._search:
            self._search.solved = state.solved and exact.best.gap <= 0

    def _save_if_due(self) -> None:
        """A full disk does not end the search: there may be room again later."""
        if time.monotonic() < self._due:
            return
        now = time.monotonic()
        try:
            self.save()
            self._is_failing = False
        except InputError as error:
            if not self._is_failing:
                warn(f"{error}. The search goes on, and will try again.")
            self._is_failing = True
        interval = min((now - self._started) / 2, MAX_INTERVAL)
        self._due = now + max(interval, (time.monotonic() - now) * SEARCH_PER_SAVE)

    def _other_problem_error(self, how: str) -> InputError:
        return InputError(f"the checkpoint {os.fspath(self.path)!r} is for another problem ({how})")
