"""What a set of saved files shows, taken together."""

import os
from dataclasses import dataclass, field

from fewest.check.claims import Claims, check_proof
from fewest.check.interval_claims import IntervalClaims
from fewest.check.position_claims import PositionClaims
from fewest.check.replay import check_strategy
from fewest.check.table_claims import TableClaims
from fewest.formats.proof_file import ProofReader, is_proof
from fewest.formats.strategy_file import load
from fewest.formats.words import problem_in_words
from fewest.games.registry import problem_of, rebuild
from fewest.model.blame import blaming_the_author
from fewest.model.errors import FewestError, InputError, RejectedError
from fewest.model.game import Game, TableGame
from fewest.model.numbers import Exact
from fewest.model.problem import Problem
from fewest.model.reading import PathLike
from fewest.model.result import strategy_or_path
from fewest.model.strategy import Setting, Strategy


@dataclass(frozen=True, kw_only=True)
class Verification:
    """Checked bounds on the optimum; None for a bound that no file gave."""

    valid: bool
    lower: Exact | None = None
    upper: Exact | None = None
    reason: str | None = None  # why it is not valid
    assumptions: tuple[str, ...] = ()  # the author's own bounds, on which `lower` rests
    _setting: Setting | None = field(default=None, repr=False)

    @property
    def optimal(self) -> bool:
        """Whether the bounds meet."""
        return self.upper is not None and self.lower == self.upper


@blaming_the_author
def verify(*files: Strategy | PathLike, game: Game | str | None = None) -> Verification:
    """Checks strategies and proofs against the rules of their game, without the search.

    A game written in Python must be given as `game`, itself or as "FILE.py": files run no code.
    """
    if not files:
        raise InputError("there is nothing to verify: give a strategy or a proof")
    setting, lowers, uppers, assumed = None, [], [], []
    for file in map(strategy_or_path, files):
        name = "the strategy" if isinstance(file, Strategy) else repr(os.fspath(file))
        try:
            opened = _open(file)
            its_setting = opened._setting if isinstance(opened, Strategy) else opened.setting
            _check_same(setting := setting or its_setting, its_setting)
            if isinstance(opened, Strategy):
                check_strategy(opened, _posed(setting, game or opened._game, "its header"))
                uppers.append(opened._value)
            else:
                check_proof(opened, claims_for(_posed(setting, game, "line 1")))
                lowers.append(opened.lower)
                assumed = opened.assumptions
        except RejectedError as error:
            return Verification(valid=False, reason=f"{name} is not valid: {error}")
    lower, upper = max(lowers, default=None), min(uppers, default=None)
    if lower is not None and upper is not None and lower > upper:
        return Verification(
            valid=False, reason="the strategy beats the proof: the game is at fault"
        )
    return Verification(
        valid=True, lower=lower, upper=upper, assumptions=tuple(assumed), _setting=setting
    )


def claims_for(problem: Problem) -> Claims:
    if isinstance(problem.game, TableGame):
        return TableClaims(problem)
    if getattr(problem.game, "_has_intervals", False) and not problem.average:
        return IntervalClaims(problem)
    return PositionClaims(problem)


def _open(file: Strategy | PathLike) -> Strategy | ProofReader:
    if isinstance(file, Strategy):
        return file
    return ProofReader(file) if is_proof(file) else load(file)


def _check_same(earlier: Setting, setting: Setting) -> None:
    if setting != earlier:
        ours, theirs = problem_in_words(setting), problem_in_words(earlier)
        which = "with other data" if ours == theirs else f"{ours}, not {theirs}"
        raise RejectedError(f"it is about another problem than the file before it ({which})")


def _posed(setting: Setting, game: Game | str | None, where: str) -> Problem:
    rules = rebuild(setting.game, game)
    try:
        return problem_of(setting, rules)
    except FewestError as error:
        raise RejectedError(f"{where}: {error}") from None
