"""What a set of saved files shows, taken together."""

import math
import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from fewest.check.lottery import check_lottery
from fewest.check.proof import check_proof, rebuild_checked_problem
from fewest.check.replay import check_tree
from fewest.check.table import TableClaims
from fewest.games.loader import names_python_file, split_file_name
from fewest.games.registry import get_saved_vocabulary, is_same_problem, make_game
from fewest.model.game import Game
from fewest.model.objective import MIXED, OBJECTIVES
from fewest.model.problem import Spec
from fewest.model.proof_file import ProofReader
from fewest.model.saved import open_saved
from fewest.model.tree import Tree
from fewest.render.strategy import Strategy, get_game, get_tree, require_strategy_or_path
from fewest.render.words import (
    describe_assumptions,
    describe_data,
    describe_problem,
    describe_recipes,
    describe_strategy,
    state_problem,
)
from fewest.util.arguments import PathLike, reporting_user_errors, require_choice
from fewest.util.errors import InputError, RejectedError, naming_rejected
from fewest.util.numbers import (
    INFINITY,
    Exact,
    Rounding,
    Value,
    format_exact,
    format_rounded,
    format_short,
    make_finite,
)
from fewest.util.resources import count_threads, limit_threads
from fewest.util.wording import quote

CHECKERS = ("compiled", "plain")


@dataclass(frozen=True, kw_only=True)
class Verification:
    """Checked bounds on the optimum; None for a bound that no file gave."""

    valid: bool
    lower: Exact | None = None
    upper: Exact | None = None
    reason: str | None = None  # why it is not valid
    assumptions: tuple[str, ...] = ()  # what `lower` takes on trust
    impossible: bool = False  # a proof shows that no strategy keeps within the cap
    # What the files are about: the game, a digest of its data, the objective, the rule and so on.
    problem: dict[str, Any] | None = field(default=None, compare=False)
    # The replies came from a built-in game's fast `table`, and only a sample was held against `reply`.
    sampled: bool = field(default=False, compare=False)

    @property
    def optimal(self) -> bool:
        """Whether the bounds meet."""
        return self.upper is not None and self.lower == self.upper


def verify(
    *files: Strategy | PathLike,
    game: Game | str | None = None,
    checker: str = "compiled",
    threads: int | None = None,
) -> Verification:
    """Checks strategies and proofs against the rules of their game, without the search.

    `game` is the game itself, or its words on a command line. Files about another are not valid.
    A game written in Python must be given, if only as "FILE.py": files run no code.
    The "plain" checker is slower, and asks the game's `reply` for every cell.
    """
    return Verifier(game, checker, threads).verify(files)


class Verifier:
    def __init__(self, game: Game | str | None, checker: str, threads: int | None) -> None:
        require_choice("checker", checker, CHECKERS)
        self.spec: Spec | None = None  # what the files are about
        self.trees: list[Tree] = []
        self._game, self._checker = game, checker
        self._threads = limit_threads(count_threads(threads))
        self._proofs: list[tuple[Value, list[str], bool]] = []  # bound, assumptions, and `sampled`

    @reporting_user_errors
    def verify(self, files: Sequence[Strategy | PathLike]) -> Verification:
        if not files:
            raise InputError("there is nothing to verify: give a strategy or a proof")
        if isinstance(self._game, str):
            self._game = _read_game(self._game)
        try:
            for file in map(require_strategy_or_path, files):
                self._check_file(file)
        except RejectedError as error:
            return Verification(valid=False, reason=str(error))
        lower, assumptions, sampled = max(self._proofs, default=(None, [], False))
        upper = min((tree.value for tree in self.trees if not tree.is_unfinished), default=None)
        if lower is not None and upper is not None and lower > upper:
            reason = "the strategy beats the proof: the game is at fault"
            return Verification(valid=False, reason=reason)
        assert self.spec
        return Verification(
            valid=True,
            lower=None if lower is None else make_finite(lower),
            upper=upper,
            assumptions=tuple(assumptions),
            impossible=lower == INFINITY,
            problem=state_problem(self.spec),
            sampled=sampled,
        )

    def _check_file(self, file: Strategy | PathLike) -> None:
        if isinstance(file, Strategy):
            with naming_rejected("the strategy"):
                self._check(get_tree(file), self._game or get_game(file))
        else:
            with naming_rejected(repr(os.fspath(file))):
                self._check(open_saved(file), self._game)

    def _check(self, saved: Tree | ProofReader, game: Game | str | None) -> None:
        if self.spec is not None and not is_same_problem(saved.spec, self.spec):
            if isinstance(saved, ProofReader):
                saved.close()
            raise _other_problem_error(self.spec, saved.spec)
        self.spec = saved.spec
        if isinstance(saved, Tree):
            problem = rebuild_checked_problem(saved.spec, game, "its header")
            (check_lottery if saved.lottery else check_tree)(saved, problem)
            if saved.fixed_guesses is not None or saved.distilled is not None:
                from fewest.check.recipes import check_recipes  # it loads the greedy rules

                check_recipes(saved, problem)
            self.trees.append(saved)
        else:
            proof = check_proof(saved, game, checker=self._checker, threads=self._threads)
            sampled = isinstance(proof.claims, TableClaims) and proof.claims.table.is_sampled
            self._proofs.append((proof.lower, proof.assumptions, sampled))


def _read_game(text: str) -> Game | str:
    """A Python file without parameters stays a name: it takes those of each file."""
    is_one_path = os.path.exists(split_file_name(text)[0] if names_python_file(text) else text)  # noqa: PTH110
    words = text.replace("\\", "\\\\") if sys.platform == "win32" else text  # as in C:\lists
    try:
        name, *parameters = [text] if is_one_path or not text.strip() else shlex.split(words)
    except ValueError as error:
        raise InputError(f"the game {quote(text)} cannot be read: {str(error).lower()}") from None
    return name if names_python_file(name) and not parameters else make_game(name, parameters)


def _other_problem_error(earlier: Spec, spec: Spec) -> RejectedError:
    ours, theirs = describe_problem(spec), describe_problem(earlier)
    which = "with other data" if ours == theirs else f"{ours}, not {theirs}"
    return RejectedError(f"it is about another problem than the file before it ({which})")


def describe_verification(checked: Verification, spec: Spec, trees: list[Tree]) -> Iterator[str]:
    words, objective = get_saved_vocabulary(spec.game), OBJECTIVES[spec.objective]
    yield describe_problem(spec)
    yield from describe_data(spec)
    if trees:
        yield f"Valid {words.strategy}: replayed on every {words.secret}."
        for tree in trees:
            if words.prefers_averages or not objective.uses_costs or tree.lottery:
                yield from describe_strategy(tree)
            yield from describe_recipes(tree)
    if checked.lower is not None or checked.impossible:
        yield "Valid proof: every claim follows from the rules of the game."
    if checked.sampled:
        yield (
            "The replies came from the game's fast table, and a sample of them was checked; "
            "--checker plain checks all."
        )
    proviso = describe_assumptions(checked.assumptions)
    if checked.impossible:
        yield f"No {words.strategy} always ends the game within the cap{proviso}."
        return
    yield from _describe_bounds(checked, spec, proviso)


def _describe_bounds(checked: Verification, spec: Spec, proviso: str) -> Iterator[str]:
    words, objective = get_saved_vocabulary(spec.game), OBJECTIVES[spec.objective]

    def write(bound: Exact, outwards: Rounding) -> str:
        if objective == MIXED:
            return format_exact(bound) if checked.optimal else format_rounded(bound, outwards)
        rounded = format_short(bound, round if checked.optimal else outwards)
        return rounded if words.prefers_averages else format_exact(bound)

    sides = (("at most", checked.upper, math.ceil), ("at least", checked.lower, math.floor))
    bounds = [
        f"{side} {write(bound, outwards)}" for side, bound, outwards in sides if bound is not None
    ]
    unit = "" if objective.uses_costs else f" {objective.values}"
    if bounds:
        yield f"The optimum is {', '.join(bounds)}{unit}{': optimal' if checked.optimal else ''}{proviso}."
