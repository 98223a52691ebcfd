"""What a set of saved files shows, taken together."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from fewest.check.headers import check_same_problem, rebuild_checked_problem
from fewest.check.proof import check_proof
from fewest.check.recipes import check_recipes
from fewest.check.replay import check_tree
from fewest.core.game import Game
from fewest.core.spec import Spec
from fewest.core.tree import Tree
from fewest.files.proof import ProofReader
from fewest.files.saved import open_saved
from fewest.strategy import Strategy, get_game, get_tree, require_strategy_or_path
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError, RejectedError, naming_rejected
from fewest.util.numbers import Exact
from fewest.util.user_errors import reporting_user_errors


@dataclass(frozen=True, kw_only=True)
class Verification:
    """Checked bounds on the optimum; None for a bound that no file gave."""

    valid: bool
    lower: Exact | None = None
    upper: Exact | None = None
    reason: str | None = None  # why it is not valid
    assumptions: tuple[str, ...] = ()  # the author's own bounds, on which `lower` rests

    @property
    def optimal(self) -> bool:
        """Whether the bounds meet."""
        return self.upper is not None and self.lower == self.upper


def verify(*files: Strategy | PathLike, game: Game | str | None = None) -> Verification:
    """Checks strategies and proofs against the rules of their game, without the search.

    A game written in Python must be given as `game`, itself or as "FILE.py": files run no code.
    """
    return Verifier(game).verify(files)


class Verifier:
    def __init__(self, game: Game | str | None) -> None:
        self.spec: Spec | None = None  # what the files are about
        self._game = game
        self.trees: list[Tree] = []
        self._proofs: list[tuple[Exact, list[str]]] = []  # each one's bound and assumptions

    @reporting_user_errors
    def verify(self, files: Sequence[Strategy | PathLike]) -> Verification:
        if not files:
            raise InputError("there is nothing to verify: give a strategy or a proof")
        try:
            for file in map(require_strategy_or_path, files):
                self._check_file(file)
        except RejectedError as error:
            return Verification(valid=False, reason=str(error))
        lower, assumptions = max(self._proofs, default=(None, []))
        upper = min((tree.value for tree in self.trees), default=None)
        if lower is not None and upper is not None and lower > upper:
            reason = "the strategy beats the proof: the game is at fault"
            return Verification(valid=False, reason=reason)
        return Verification(valid=True, lower=lower, upper=upper, assumptions=tuple(assumptions))

    def _check_file(self, file: Strategy | PathLike) -> None:
        if isinstance(file, Strategy):
            with naming_rejected("the strategy"):
                self._check(get_tree(file), self._game or get_game(file))
        else:
            with naming_rejected(repr(os.fspath(file))):
                self._check(open_saved(file), self._game)

    def _check(self, saved: Tree | ProofReader, game: Game | str | None) -> None:
        if self.spec is not None:
            check_same_problem(self.spec, saved.spec)
        self.spec = saved.spec
        if isinstance(saved, Tree):
            problem = rebuild_checked_problem(saved.spec, game, "its header")
            check_tree(saved, problem)
            check_recipes(saved, problem)
            self.trees.append(saved)
        else:
            proof = check_proof(saved, game)
            self._proofs.append((proof.lower, proof.assumptions))
