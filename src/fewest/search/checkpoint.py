"""Keeps a search's progress in a file, and picks up only what still holds for the game."""

import os
import time
from dataclasses import replace
from pathlib import Path

import msgspec

from fewest.check.replay import check_tree
from fewest.games.registry import compare_games, is_same_problem
from fewest.model.game import is_built_in
from fewest.model.problem import make_spec
from fewest.model.saved import Checkpoint, SearchState, load_checkpoint, save_checkpoint
from fewest.model.solver import Solver
from fewest.render.words import describe_problem
from fewest.search.anytime import SHORTEST_TURN, Need, Step
from fewest.search.graph import GraphSolver
from fewest.search.steps import Search
from fewest.util.arguments import PathLike
from fewest.util.deadline import finishing
from fewest.util.errors import InputError, RejectedError, warn
from fewest.util.numbers import encode_number, make_exact

MAX_INTERVAL = 60.0  # seconds between saves
MAX_RECORDS = 1 << 22
SEARCH_PER_SAVE = 20  # a save waits this many times as long as the last one took
RULES_CHANGED = "the game's rules have changed since"


class Checkpointer(Step):
    """Gives a search what still holds of a file, and saves its progress now and then."""

    def __init__(self, path: PathLike, search: Search) -> None:
        """Reads the file at once, so that a wrong one is refused before any work."""
        super().__init__()
        self.path, self.search, self.problem = path, search, search.problem
        self.spec = make_spec(self.problem)
        self._fingerprint: int | None = None
        self._started = time.monotonic()
        self._due = self._started + SHORTEST_TURN
        self._is_failing = False
        self._saved = saved = load_checkpoint(path) if Path(path).exists() else None
        if saved and not is_same_problem(saved.spec, self.spec):
            difference = compare_games(saved.spec.game, self.spec.game)
            raise self._other_problem_error(difference or describe_problem(saved.spec))
        # A header says all that there is to say of a built-in game.
        self.is_unchecked = saved is not None and not is_built_in(self.problem.game)
        if saved and not self.is_unchecked:
            self._take_bounds(saved)
        for step in search.steps:
            step.charged = saved.search.seconds.get(step.name, 0) if saved else 0
        search.steps.insert(0, self)
        search.after_opening(self._resume)

    def hold_against_game(self) -> None:
        """Nothing is saved over a file before this, so one that it refuses stays as it is."""
        saved = self._saved
        if not (saved and self.is_unchecked):
            return
        if saved.tree:
            try:
                check_tree(saved.tree, self.problem)
            except RejectedError as error:
                raise self._other_problem_error(f"{RULES_CHANGED}; {error}") from None
            self.search.take_tree(saved.tree)
        if saved.search.fingerprint is not None:  # only a solver can vouch for the rest
            self.search.open()
        self.is_unchecked = False

    def _resume(self, solver: Solver) -> None:
        saved, fingerprint, search = self._saved, solver.fingerprint(), self.search
        if saved and saved.search.fingerprint is not None:
            if isinstance(solver, GraphSolver) and not is_built_in(self.problem.game):
                saved = self._confirm(saved, solver)
            elif saved.search.fingerprint != fingerprint:
                raise self._other_problem_error(RULES_CHANGED)
            else:
                solver.load(saved.cache)
            self._take_bounds(saved)
            search.refutations.stride = make_exact(saved.search.stride)
            search.beams.width = saved.search.beam_width
        self._fingerprint, self._saved = fingerprint, None

    def _take_bounds(self, saved: Checkpoint) -> None:
        if saved.tree:
            self.search.take_tree(saved.tree)
        self.search.raise_lower(make_exact(saved.search.lower))
        self.search.is_solved = saved.search.solved and self.search.gap <= 0

    def _confirm(self, saved: Checkpoint, solver: GraphSolver) -> Checkpoint:
        """Positions cannot all be listed for a fingerprint, so each bound is derived again."""
        problem, state = self.problem, self.problem.state
        states, charge = [state], make_exact(0)
        if problem.has_first and state.left != 0:
            states = list(
                map(state.after, problem.rules.parts(state.position, problem.first).values())
            )
            charge = problem.charge(state.position, problem.first)
        solver.confirm(saved.cache, states)
        lower = charge + problem.objective.combine(solver.learn(each).lower for each in states)
        if lower >= make_exact(saved.search.lower):
            return saved
        warn(
            f"the lower bound in {os.fspath(self.path)!r} could not be confirmed for the game as "
            "it is now, so the search proves one afresh."
        )
        confirmed = encode_number(make_exact(lower))
        return replace(
            saved, search=msgspec.structs.replace(saved.search, lower=confirmed, solved=False)
        )

    def get_need(self) -> Need:
        return Need.URGENT if time.monotonic() >= self._due and self.search.gap > 0 else Need.NONE

    def work(self, seconds: float) -> None:
        """A full disk does not end the search: there may be room again later."""
        now = time.monotonic()
        try:
            with finishing(f"saving {os.fspath(self.path)!r}"):
                self.save()
            self._is_failing = False
        except InputError as error:
            if not self._is_failing:
                warn(f"{error}. The search goes on, and will try again.")
            self._is_failing = True
        interval = min((now - self._started) / 2, MAX_INTERVAL)
        self._due = now + max(interval, (time.monotonic() - now) * SEARCH_PER_SAVE)

    def save(self) -> bool:
        """Returns whether it could."""
        search, solver = self.search, self.search.solver
        if self.is_unchecked:
            return False
        state = SearchState(
            fingerprint=self._fingerprint if solver else None,
            lower=encode_number(make_exact(search.lower)),
            stride=encode_number(search.refutations.stride),
            beam_width=search.beams.width,
            seconds={step.name: step.charged for step in search.steps if step.name},
            solved=search.is_solved,
        )
        cache = solver.dump(MAX_RECORDS) if solver else b""
        if self._saved:  # this run has had no solver, so an earlier run's work is kept
            earlier, cache = self._saved.search, self._saved.cache
            state.fingerprint, state.stride = earlier.fingerprint, earlier.stride
            state.beam_width = earlier.beam_width
        save_checkpoint(Checkpoint(self.spec, state, search.tree, cache), self.path)
        return True

    def _other_problem_error(self, how: str) -> InputError:
        return InputError(f"the checkpoint {os.fspath(self.path)!r} is for another problem ({how})")
