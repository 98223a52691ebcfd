"""Keeps a search's progress in a file, and picks up only what still holds for the game."""

import math
import os
import time
from dataclasses import replace
from pathlib import Path

import msgspec

from fewest.check.replay import check_tree
from fewest.core.extras import is_built_in
from fewest.core.position_rules import PositionRules
from fewest.core.problem import Problem
from fewest.core.tree import Tree
from fewest.files.checkpoint import Checkpoint, SearchState, load_checkpoint, save_checkpoint
from fewest.games.registry import make_spec
from fewest.render.words import describe_problem
from fewest.search.anytime import Anytime
from fewest.search.behaviour import BehaviourSample
from fewest.solvers.base import Resumable
from fewest.solvers.memo.recheck import recheck_cache
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError, RejectedError, warn
from fewest.util.numbers import Exact, encode_number, make_exact

MAX_INTERVAL = 60.0  # seconds between saves
MAX_RECORDS = 1 << 22
SEARCH_PER_SAVE = 20  # a save waits this many times as long as the last one took
MIN_SAMPLE = 1000  # moves; a smaller sample vouches for nothing
MIN_SAMPLE_SECONDS = 0.25
SAMPLE_SHARE = 0.05  # of a run's time, for sampling a game's moves
RULES_CHANGED = "the game's rules have changed since"


class Checkpointer:
    """`lower` and `tree` are those of the file, once they are known to hold."""

    def __init__(self, path: PathLike, problem: Problem) -> None:
        """Reads the file at once, so that a wrong one is refused before any work."""
        self.path, self.problem, self.spec = path, problem, make_spec(problem)
        self.lower: Exact = 0
        self.tree: Tree | None = None
        self._search: Anytime | None = None
        self._fingerprint = 0
        self._started = self._due = time.monotonic()
        self._is_failing = False
        self._saved = load_checkpoint(path) if Path(path).exists() else None
        if self._saved and self._saved.spec != self.spec:
            raise self._other_problem_error(describe_problem(self._saved.spec))
        self._sample: BehaviourSample | None = None
        if is_built_in(problem.game):
            if self._saved:  # the header says all that there is to say of the game
                self.lower, self.tree = make_exact(self._saved.search.lower), self._saved.tree
        elif isinstance(problem.rules, PositionRules):  # it has no matrix to take a fingerprint of
            self._sample = BehaviourSample(problem)

    @property
    def is_unchecked(self) -> bool:
        """Whether the file has a lower bound that there was no time to hold against the game."""
        return self._saved is not None and not is_built_in(self.problem.game)

    def replay_tree(self) -> None:
        """This needs no solver, so it comes first."""
        saved = self._saved
        if saved and saved.tree and not self.tree:
            try:
                check_tree(saved.tree, self.problem)
            except RejectedError as error:
                raise self._other_problem_error(f"{RULES_CHANGED}; {error}") from None
            self.tree = saved.tree

    def resume(self, search: Anytime) -> None:
        """Nothing is saved until this has finished, so a file that it refuses stays as it is."""
        if isinstance(search.solver, Resumable):
            self._fingerprint = search.solver.fingerprint()
        if self._saved:
            self._restore(search, self._hold_against_game(self._saved))
        self._search, self._saved = search, None
        search.after_turn = self._save_if_due

    def save(self) -> None:
        search = self._search
        if search is None:
            return
        state = SearchState(
            fingerprint=self._fingerprint,
            lower=encode_number(make_exact(search.lower)),
            step=encode_number(search.step),
            beam_width=search.beam.beam_width if search.beam else 0,
            seconds=search.seconds,
            solved=search.solved,
            behaviour=self._sample.behaviour if self._sample else None,
        )
        cache = search.solver.dump(MAX_RECORDS) if isinstance(search.solver, Resumable) else b""
        save_checkpoint(Checkpoint(self.spec, state, search.tree, cache), self.path)

    def extend_sample(self, deadline: float = math.inf) -> None:
        """A longer search gets a larger sample, and resuming takes a small part of a run."""
        if self._sample:
            share = (time.monotonic() - self._started) * SAMPLE_SHARE
            least = min(MIN_SAMPLE_SECONDS, (deadline - self._started) / 4)
            self._sample.extend(seconds=max(share, least))

    def _hold_against_game(self, saved: Checkpoint) -> Checkpoint:
        """The checkpoint without what cannot be vouched for. Refuses that of another game."""
        if not self._sample:
            if saved.search.fingerprint != self._fingerprint:
                raise self._other_problem_error(RULES_CHANGED)
            return saved
        earlier = saved.search.behaviour
        if earlier:
            # Where the sample was complete, one move more would show that the game has grown.
            self._sample.extend(moves=earlier.moves + 1 if earlier.complete else earlier.moves)
            now = self._sample.behaviour
            if (now.moves, now.digest) != (earlier.moves, earlier.digest):
                raise self._other_problem_error(RULES_CHANGED)
            if earlier.complete or (earlier.moves >= MIN_SAMPLE and now.code == earlier.code):
                return saved
        return self._recheck(saved)

    def _recheck(self, saved: Checkpoint) -> Checkpoint:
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

    def _restore(self, search: Anytime, saved: Checkpoint) -> None:
        state = saved.search
        if isinstance(search.solver, Resumable):
            search.solver.load(saved.cache)
        search.lower, search.step = make_exact(state.lower), make_exact(state.step)
        search.set_beam_width(state.beam_width)
        search.seconds |= state.seconds
        if self.tree:
            search.tree, search.upper, search.solved = self.tree, self.tree.value, state.solved

    def _save_if_due(self) -> None:
        """A full disk does not end the search: there may be room again later."""
        if time.monotonic() < self._due:
            return
        self.extend_sample()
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
