"""What a set of saved files shows, taken together."""

import os
from dataclasses import dataclass, field

from fewest.check.proof import check_proof
from fewest.check.replay import check_strategy
from fewest.check.spec import check_same, naming, rebuild_checked_problem
from fewest.core.game import Game
from fewest.files.proof import is_proof
from fewest.files.reading import PathLike
from fewest.files.strategy import load
from fewest.search.result import strategy_or_path
from fewest.strategy import Spec, Strategy
from fewest.util.errors import InputError, RejectedError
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
    _spec: Spec | None = field(default=None, repr=False)

    @property
    def optimal(self) -> bool:
        """Whether the bounds meet."""
        return self.upper is not None and self.lower == self.upper


@reporting_user_errors
def verify(*files: Strategy | PathLike, game: Game | str | None = None) -> Verification:
    """Checks strategies and proofs against the rules of their game, without the search.

    A game written in Python must be given as `game`, itself or as "FILE.py": files run no code.
    """
    if not files:
        raise InputError("there is nothing to verify: give a strategy or a proof")
    spec, lowers, uppers, assumed = None, [], [], []
    for file in map(strategy_or_path, files):
        try:
            if isinstance(file, Strategy) or not is_proof(file):
                strategy = _replay(file, game, same_as=spec)
                spec = strategy._spec
                uppers.append(strategy._value)
            else:
                proof = check_proof(file, game, same_as=spec)
                spec, assumed = proof.spec, proof.assumptions
                lowers.append(proof.lower)
        except RejectedError as error:
            return Verification(valid=False, reason=str(error))
    lower, upper = max(lowers, default=None), min(uppers, default=None)
    if lower is not None and upper is not None and lower > upper:
        return Verification(
            valid=False, reason="the strategy beats the proof: the game is at fault"
        )
    return Verification(
        valid=True, lower=lower, upper=upper, assumptions=tuple(assumed), _spec=spec
    )


def _replay(file: Strategy | PathLike, game: Game | str | None, same_as: Spec | None) -> Strategy:
    with naming("the strategy" if isinstance(file, Strategy) else repr(os.fspath(file))):
        strategy = file if isinstance(file, Strategy) else load(file)
        check_same(same_as, strategy._spec)
        problem = rebuild_checked_problem(strategy._spec, game or strategy._game, "its header")
        check_strategy(strategy, problem)
    return strategy
