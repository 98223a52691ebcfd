"""One call of `solve`: search, then save and report. No later failure loses an earlier result."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from fewest.games.registry import is_same_problem
from fewest.model.bounds import limit_to_proved, list_assumptions
from fewest.model.extras import get_vocabulary
from fewest.model.game import Game, PositionGame, get_origin
from fewest.model.limits import MAX_ITEMS, check_strategy_fits
from fewest.model.notation import GivenMove, admit_guesses, list_given_moves
from fewest.model.objective import MIXED, WORST, ObjectiveName
from fewest.model.problem import ANY_GUESS, NO_CAP, Problem, make_problem, make_spec
from fewest.model.replies import ReplySource
from fewest.model.rules import RuleName
from fewest.model.solver import Analysis, Solver
from fewest.model.table_rules import TableRules
from fewest.model.tree import Tree
from fewest.model.variants.game import Variant, vary
from fewest.render.strategy import Strategy
from fewest.search.anytime import Anytime
from fewest.search.kernel import suits_kernel
from fewest.search.result import GuessGroup, Interrupted, Result, describe_verdict, make_ranking
from fewest.search.solvers import analyse_without_search, make_solver
from fewest.search.steps import Search
from fewest.util.arguments import PathLike, reporting_user_errors, require_int
from fewest.util.deadline import DeadlinePassed, check_deadline, finishing, make_deadline, stop_at
from fewest.util.errors import (
    ClusterError,
    FewestError,
    InputError,
    NoRoomError,
    NoStrategyError,
    TooLargeError,
    WriteError,
    warn,
)
from fewest.util.files import check_writable
from fewest.util.numbers import INFINITY, Value, make_exact, make_finite
from fewest.util.resources import capping_memory, count_threads, parse_memory
from fewest.util.wording import quote

if TYPE_CHECKING:
    from fewest.search.checkpoint import Checkpointer

LISTING_GRACE = 0.7  # seconds past the deadline: without a list of the secrets there is no result

# What became of the file that -o names.
SAVED = "Saved the strategy in {}."
KEPT = "Kept the strategy in {}: this search found none better."
NOTHING_TO_SAVE = "There is no strategy to save in {}."

INTERRUPTED = "it was interrupted"
PARTIAL = "no listed guess does better, but the game does not list them all"


def solve(
    game: Game,
    *,
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    lies: int = 0,
    boards: int = 1,
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
    top: int | None = None,
    proof: PathLike | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    memory: int | str | None = None,
    checkpoint: PathLike | None = None,
    cluster: str | None = None,
    static: bool = False,
) -> Result:
    """Finds an optimal strategy from the position after `moves`.

    `max_guesses` counts the whole game, moves included, and `first` fixes the next guess. Raises
    NoStrategyError if no strategy meets them, and ContradictionError if no secret fits the moves.
    `top` ranks that many best next guesses, and `proof` names a file for why no strategy is better.
    The oracle may tell up to `lies` lies, or hold a secret on each of several `boards`.
    With `static` the guesses are one list, which is fixed before any reply.
    At `time_limit` it returns the best so far; on Ctrl-C it raises Interrupted, which holds the same.
    """
    keywords = dict(locals())
    return run_search(keywords.pop("game"), Options(**keywords))


class Options(msgspec.Struct, frozen=True, kw_only=True):
    """The keywords of `solve`, the command's -o, and what `key` needs."""

    objective: str = "worst"
    rule: str = "any"
    lies: int = 0
    boards: int = 1
    max_guesses: int | None = None
    first: object = None
    moves: Iterable[GivenMove] = ()
    top: int | None = None
    proof: PathLike | None = None
    threads: int | None = None
    time_limit: float | None = None
    memory: int | str | None = None
    checkpoint: PathLike | None = None
    cluster: str | None = None
    static: bool = False
    output: PathLike | None = None
    is_saved_later: bool = False  # by the caller, so one signal must not lose the strategy

    @property
    def needs_solver(self) -> bool:
        """Whether it asks for something that only the exact search can give."""
        is_asked = any(each is not None for each in (self.top, self.proof, self.cluster))
        return is_asked or self.objective == MIXED.name


def _check_options(game: Game, options: Options) -> None:
    if options.static:
        _check_static(options)
    if isinstance(game, Variant) and (options.static or options.cluster is not None):
        raise InputError(
            f"--{'static' if options.static else 'cluster'} cannot be used with {game.option}"
        )
    for name in ("top", "checkpoint", "cluster") if options.objective == MIXED.name else ():
        if getattr(options, name) is not None:
            raise InputError(f"--{name} cannot be used with the objective 'mixed'")
    if options.top is not None:
        require_int("top", options.top, 1, MAX_ITEMS)
        if isinstance(game, PositionGame) and game.partial is True:
            raise InputError("--top ranks all the guesses, and this game lists only some")
        if options.first is not None:
            raise InputError("--top ranks first guesses, so it cannot be used with --first")
    spoken_for = list(get_origin(game).files) if isinstance(game, Game) else []
    for path in (options.proof, options.checkpoint, options.output):
        if path is not None:
            check_writable(path, sparing=spoken_for)
            spoken_for.append(path)


def _check_static(options: Options) -> None:
    if options.objective != WORST.name:
        raise InputError(
            "--static minimises the length, or cost, of the list, "
            f"so it cannot be used with the objective {quote(options.objective)}"
        )
    for name in ("top", "proof", "checkpoint", "cluster"):
        if getattr(options, name) is not None:
            raise InputError(f"--static cannot be used with --{name}")


@reporting_user_errors
def run_search(
    game: Game,
    options: Options,
    announce: Callable[[Result], None] = lambda result: None,
    note: Callable[[str], None] = lambda message: None,
) -> Result:
    """`announce` gets the result before the proof is begun, and `note` hears what was saved."""
    deadline = make_deadline(options.time_limit)
    game = vary(game, options.lies, options.boards)
    _check_options(game, options)
    options = msgspec.structs.replace(options, moves=list_given_moves(options.moves))
    game = admit_guesses(game, options.moves, options.first)
    with capping_memory(parse_memory(options.memory)):
        problem = _make_problem(game, options, deadline)
        if isinstance(options.first, str) and problem.rules.overlaps:
            from fewest.search.overlaps import choose_opening

            open_solver = partial(make_solver, problem, options.threads)
            problem = choose_opening(problem, options.first, open_solver, deadline)
        run = _Run(problem, options)
        with run.deferring_failures(), stop_at(deadline):
            run.work(deadline)
        run.save()
        with run.deferring_failures(), stop_at(deadline):
            run.shed_assumptions()
            run.rank()
        with run.deferring_failures():
            announce(run.make_result())
        with run.deferring_failures(), stop_at(deadline):
            run.prove()
    for line in run.notes.values():
        note(line)
    run.raise_failures()
    return run.make_result()


def _make_problem(game: Game, options: Options, deadline: float) -> Problem:
    with stop_at(deadline + LISTING_GRACE):
        problem = make_problem(
            game,
            options.objective,
            options.rule,
            options.max_guesses,
            options.first,
            options.moves,
            needs_matrix=options.needs_solver,
            takes_mixed=True,
        )
        if isinstance(game, Variant):
            check_strategy_fits(problem.rules.count(problem.position), "any number")
        if isinstance(problem.rules, TableRules):
            if options.needs_solver:
                ReplySource(problem.rules).check_fits(problem.position)
            check_strategy_fits(problem.rules.count(problem.position))
            if (
                options.proof is not None
                and problem.objective != MIXED
                and not suits_kernel(problem)
            ):
                where = " in a game where play can get stuck" * problem.rules.has_dead_ends
                raise InputError(f"no proof is written for {options.objective}{where}")
        return problem
    raise TooLargeError("the time ran out before the game's secrets and guesses were listed")


class _Run:
    """Has a result to give at every moment."""

    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem, self.options, self.started = problem, options, time.monotonic()
        self.search = self._make_search()
        self.search.is_to_be_saved = bool(
            options.output or options.checkpoint or options.is_saved_later
        )
        self.checkpointer: Checkpointer | None = None
        if options.checkpoint is not None:
            from fewest.search import checkpoint

            self.checkpointer = checkpoint.Checkpointer(options.checkpoint, self._get_search())
        self.analysis: Analysis | None = None  # of a problem that is too large to search
        self.ranking: list[GuessGroup] | None = None
        self.failures: list[BaseException] = []
        self.nodes_on_workers = 0
        self.notes: dict[str, str] = {}  # by option: what was saved, or asked for and not done
        if options.top is not None:
            moves = get_vocabulary(problem.game).moves
            self.notes["top"] = f"There was no time to rank the {moves}."
        if options.proof is not None:
            self.notes["proof"] = f"There is no proof to save in {os.fspath(options.proof)}."

    def _make_search(self) -> Anytime:
        if self.problem.objective == MIXED:
            from fewest.search.mixed import MixedSearch  # it loads HiGHS

            return MixedSearch(self.problem, count_threads(self.options.threads))
        if not self.options.static:
            return Search(self.problem, count_threads(self.options.threads))
        from fewest.search.static import StaticSearch

        return StaticSearch(self.problem)

    def _get_search(self) -> Search:
        """For the options that cannot go with --static."""
        assert isinstance(self.search, Search)
        return self.search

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
            if not self.search.has_begun:
                raise
            self.failures.append(failure)

    def work(self, deadline: float) -> None:
        options = self.options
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

    def _search_here(self, deadline: float) -> None:
        if self.checkpointer:
            self.checkpointer.hold_against_game()
        self.search.run(deadline)

    def _search_on_cluster(self, address: str, deadline: float) -> None:
        check_deadline("joining the cluster")
        from fewest.search.cluster.coordinator import Coordinator
        from fewest.search.cluster.pool import opening_pool  # it needs Dask, which is an extra

        search, memory = self._get_search(), parse_memory(self.options.memory)
        coordinator, is_over = None, False

        def delegate(solver: Solver) -> None:
            nonlocal coordinator
            if solver.is_divisible and not is_over:
                coordinator = Coordinator(solver, pool)
                search.delegate = coordinator.search

        with opening_pool(address, self.problem, search.threads, memory) as pool:
            if self.checkpointer:
                self.checkpointer.hold_against_game()
            search.after_opening(delegate)
            try:
                search.run(deadline)
            finally:
                search.delegate, is_over = None, True
                self.nodes_on_workers = coordinator.nodes if coordinator else 0

    def save(self) -> None:
        with self.deferring_failures():
            self.search.wrap_up(was_stopped=bool(self.failures))
        if self.options.output is not None:
            name = os.fspath(self.options.output)
            with self.deferring_failures(), finishing(f"saving {name!r}"):
                self.notes["output"] = self._save_tree(name).format(name)
        if self.checkpointer and not self.analysis:
            name = os.fspath(self.checkpointer.path)
            with self.deferring_failures(), finishing(f"saving {name!r}"):
                if self.checkpointer.save() and not self.search.is_solved:
                    self.notes["checkpoint"] = (
                        f"Saved the progress in {name}: the same command goes on from there."
                    )

    def _save_tree(self, name: str) -> str:
        from fewest.render.html import save_strategy

        search = self.search
        kept = None if search.is_solved else load_if_better(name, self.problem, self._is_as_good)
        if kept:
            search.take_tree(kept)
            return KEPT
        if search.tree:
            save_strategy(
                search.tree, name, self.problem.game, describe_verdict(self.make_result())
            )
            return SAVED
        if self.analysis and self.analysis.upper != INFINITY:
            raise WriteError(f"{name!r} is not written: the strategy is too large to write out")
        if not self.failures:
            raise nothing_to_save_error(name)
        return NOTHING_TO_SAVE

    def _is_as_good(self, theirs: Tree) -> bool:
        value = self.search.measure(theirs)
        return value != INFINITY and value <= self.search.upper

    def shed_assumptions(self) -> None:
        search = self.search
        if search.is_solved and search.solver and not self.is_interrupted:
            with suppress(NoRoomError):
                search.solver.shed_assumptions(search.upper)

    def rank(self) -> None:
        count = self.options.top
        if count is not None and self.search.is_solved and not self.is_interrupted:
            self.ranking = make_ranking(self._get_search().open(), self.problem.state, count)
            del self.notes["top"]

    def prove(self) -> None:
        path = self.options.proof
        if path is None or self.search.gap > 0 or self.is_interrupted:
            return
        self.notes["proof"] = (
            f"The proof was not finished, so it is not saved in {os.fspath(path)}."
        )
        if self.search.is_solved:
            self.notes["proof"] = self._write_proof(self.search.upper, path)

    def _write_proof(self, optimum: Value, path: PathLike) -> str:
        self.search.write_proof(optimum, path)
        return f"Saved the proof in {os.fspath(path)}."

    def _prove_impossible(self, path: PathLike) -> str:
        """Returns a note on what became of the proof."""
        if not self.problem.objective.has_strict_cap or self.problem.max_guesses == NO_CAP:
            return "Without a cap, no proof of that is written."
        if limit_to_proved(self.problem, INFINITY) != INFINITY:
            return "Other guesses may do better, so no proof is written."
        try:
            return self._write_proof(INFINITY, path)
        except DeadlinePassed:
            return "The time ran out before the proof was finished."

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
        problem, search, tree = self.problem, self.search, self.search.tree
        lower, upper = limit_to_proved(problem, search.lower), search.upper
        guesses = search.list_fixed_guesses()
        first = tree.nodes[0].guess if tree else next(iter(guesses or ()), None)
        if tree and tree.lottery and not problem.has_first:
            first = None
        remark = None if lower == upper else self._explain_unsolved()
        if self.analysis:
            lower, upper, guess, remark = self.analysis
            first = None if guess is ANY_GUESS else problem.game.label(guess)
        return Result(
            lower=make_exact(lower),
            upper=make_finite(upper),
            secrets=problem.rules.count(problem.position),
            first=first,
            strategy=Strategy(tree, problem.game) if tree else None,
            top=self.ranking,
            assumptions=tuple(list_assumptions(problem)),
            remark=remark,
            guesses=guesses,
            nodes=search.nodes + self.nodes_on_workers,
            seconds=time.monotonic() - self.started,
            _alike=problem.rules.alike,
            _spec=tree.spec if tree else make_spec(problem),
        )

    def _explain_unsolved(self) -> str:
        if self.is_interrupted:
            return INTERRUPTED
        if self.search.is_solved:
            return PARTIAL
        if any(isinstance(each, ClusterError | MemoryError) for each in self.failures):
            return "the search could not go on"
        if self.checkpointer and self.checkpointer.is_unchecked:
            return "the time ran out before the checkpoint could be compared with the game"
        if self.search.obstacle:
            remark = f"there is no room for a proof: {self.search.obstacle}"
            if self.options.time_limit is None and self.problem.objective != MIXED:
                return f"{remark}. With --time-limit, the search for a better strategy goes on"
            return remark
        return "the time ran out"


def load_if_better(
    path: PathLike, problem: Problem, is_as_good: Callable[[Tree], bool]
) -> Tree | None:
    """The file's strategy, if it is for this problem, as good as the search's, and still right.

    An unfinished search must not replace a better strategy that was saved earlier.
    """
    if not Path(path).is_file():
        return None
    from fewest.check.lottery import check_lottery
    from fewest.check.recipes import check_recipes
    from fewest.check.replay import check_tree
    from fewest.model.strategy_file import load_tree

    try:
        saved = load_tree(path)
        if (
            saved.is_unfinished
            or not is_same_problem(saved.spec, make_spec(problem))
            or not is_as_good(saved)
        ):
            return None
        (check_lottery if saved.lottery else check_tree)(saved, problem)
        check_recipes(saved, problem)
    except FewestError:
        return None
    return saved


def nothing_to_save_error(path: PathLike) -> WriteError:
    return WriteError(f"{os.fspath(path)!r} is not written: no strategy was found in the time")
