"""Keeps a search's progress in a file, and picks up only what still holds for the game."""

import math
import os
import time
from dataclasses import replace
from pathlib import Path

import msgspec

from fewest.check.replay import check_strategy
from fewest.core.game import PositionGame, is_built_in
from fewest.core.problem import Problem
from fewest.files.checkpoint import Checkpoint, SearchState, load_checkpoint, save_checkpoint
from fewest.files.reading import PathLike
from fewest.games.registry import make_spec
from fewest.render.words import describe_problem
from fewest.search.anytime import Anytime
from fewest.search.behaviour import BehaviourSample
from fewest.solvers.memo.recheck import recheck
from fewest.strategy import Strategy
from fewest.util.errors import InputError, RejectedError, warn
from fewest.util.numbers import Exact, decode_number, encode_number, make_exact

MAX_INTERVAL = 60.0  # seconds
MAX_RECORDS = 1 << 22
SEARCH_PER_SAVE = 20  # a save waits this many times as long as the last one took
MIN_SAMPLE = 1000  # moves; a smaller sample vouches for nothing
MIN_SAMPLE_SECONDS, SAMPLE_SHARE = 0.25, 0.05  # of a run's time, for sampling a game's moves


class Checkpointer:
    """`lower` and `strategy` are those of the file, once they are known to hold."""

    def __init__(self, path: PathLike, problem: Problem) -> None:
        """Reads the file at once, so that a wrong one is refused before any work."""
        self.path, self.problem, self.spec = path, problem, make_spec(problem)
        self.lower: Exact = 0
        self.strategy: Strategy | None = None
        self._search: Anytime | None = None
        self._started = self._due = time.monotonic()
        self._failing = False
        self._saved = load_checkpoint(path) if Path(path).exists() else None
        if self._saved and self._saved.spec != self.spec:
            raise self._refusal(describe_problem(self._saved.spec))
        self._sample: BehaviourSample | None = None
        if is_built_in(problem.game):
            if self._saved:  # the header says all that there is to say of the game
                self.lower = decode_number(self._saved.standing.lower)
                self._take_strategy(self._saved)
        elif isinstance(problem.game, PositionGame):
            self._sample = BehaviourSample(problem)

    @property
    def unchecked(self) -> bool:
        """Whether the file has a lower bound that there was no time to hold against the game."""
        return self._saved is not None and not is_built_in(self.problem.game)

    def replay_strategy(self) -> None:
        """This needs no table, so it comes first."""
        saved = self._saved
        if saved and saved.strategy and not self.strategy:
            try:
                check_strategy(saved.strategy, self.problem)
            except RejectedError as error:
                raise self._refusal(f"the game's rules have changed since; {error}") from None
            self._take_strategy(saved)

    def resume(self, search: Anytime) -> None:
        """Nothing is saved until this has finished, so a file that it refuses stays as it is."""
        self._fingerprint = search.solver.fingerprint()
        if self._saved:
            self._restore(search, self._hold_against_game(self._saved))
        self._search, self._saved = search, None
        search.after_turn = self._save_if_due

    def save(self) -> None:
        search = self._search
        if search is None:
            return
        standing = SearchState(
            fingerprint=self._fingerprint,
            lower=encode_number(make_exact(search.lower)),
            step=encode_number(search.step),
            beam_width=search.narrow.beam_width if search.narrow else 0,
            seconds=search.seconds,
            solved=search.solved,
            behaviour=self._sample.behaviour if self._sample else None,
        )
        memory = search.solver.memory(MAX_RECORDS)
        save_checkpoint(Checkpoint(self.spec, standing, search.strategy, memory), self.path)

    def extend_sample(self, deadline: float = math.inf) -> None:
        """A longer search gets a larger sample, and resuming takes a small part of a run."""
        if self._sample:
            seconds = (time.monotonic() - self._started) * SAMPLE_SHARE
            self._sample.extend(
                seconds=max(seconds, min(MIN_SAMPLE_SECONDS, (deadline - self._started) / 4))
            )

    def _take_strategy(self, saved: Checkpoint) -> None:
        if saved.strategy:
            self.strategy = replace(saved.strategy, _game=self.problem.game)

    def _hold_against_game(self, saved: Checkpoint) -> Checkpoint:
        """The checkpoint without what cannot be vouched for. Refuses that of another game."""
        if not self._sample:
            if saved.standing.fingerprint != self._fingerprint:
                raise self._refusal("the game's rules have changed since")
            return saved
        earlier = saved.standing.behaviour
        if earlier:
            self._sample.extend(moves=earlier.moves + earlier.complete)
            now = self._sample.behaviour
            if (now.moves, now.digest) != (earlier.moves, earlier.digest):
                raise self._refusal("the game's rules have changed since")
            if earlier.complete or (earlier.moves >= MIN_SAMPLE and now.code == earlier.code):
                return saved
        return self._recheck(saved)

    def _recheck(self, saved: Checkpoint) -> Checkpoint:
        confirmed = recheck(self.problem, saved.memory)
        claimed = decode_number(saved.standing.lower)
        memory, lower = confirmed or (b"", 0)
        if lower >= claimed:
            return replace(saved, memory=memory)
        warn(
            f"the lower bound in {os.fspath(self.path)!r} could not be confirmed for the game as "
            "it is now, so the search proves one afresh."
        )
        standing = msgspec.structs.replace(
            saved.standing, lower=encode_number(make_exact(lower)), solved=False
        )
        return replace(saved, standing=standing, memory=memory)

    def _restore(self, search: Anytime, saved: Checkpoint) -> None:
        standing = saved.standing
        search.solver.restore(saved.memory)
        search.lower, search.step = decode_number(standing.lower), decode_number(standing.step)
        search.narrow = search.solver.narrowed(standing.beam_width) if standing.beam_width else None
        search.seconds |= standing.seconds
        if self.strategy:
            search.strategy = self.strategy
            search.upper, search.solved = self.strategy._value, standing.solved

    def _save_if_due(self) -> None:
        """A full disk does not end the search: there may be room again later."""
        if time.monotonic() < self._due:
            return
        self.extend_sample()
        now = time.monotonic()
        try:
            self.save()
            self._failing = False
        except InputError as error:
            if not self._failing:
                warn(f"{error}. The search goes on, and will try again.")
            self._failing = True
        took, interval = time.monotonic() - now, min((now - self._started) / 2, MAX_INTERVAL)
        self._due = now + max(interval, took * SEARCH_PER_SAVE)

    def _refusal(self, how: str) -> InputError:
        return InputError(f"the checkpoint {os.fspath(self.path)!r} is for another problem ({how})")
