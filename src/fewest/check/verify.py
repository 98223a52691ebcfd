"""What a set of saved files shows, taken together."""

import os
from dataclasses import dataclass, field

from fewest.check.replay import check_strategy
from fewest.formats.strategy_file import load
from fewest.formats.words import problem_in_words
from fewest.games.registry import problem_of, rebuild
from fewest.model.errors import FewestError, InputError
from fewest.model.game import Game
from fewest.model.numbers import Exact
from fewest.model.reading import PathLike
from fewest.model.strategy import Setting, Strategy


@dataclass(frozen=True, kw_only=True)
class Verification:
    """Checked bounds on the optimum; None for a bound that no file gave."""

    valid: bool
    lower: Exact | None = None
    upper: Exact | None = None
    reason: str | None = None  # why it is not valid
    _setting: Setting | None = field(default=None, repr=False)

    @property
    def optimal(self) -> bool:
        """Whether the bounds meet."""
        return self.upper is not None and self.lower == self.upper


def verify(*files: Strategy | PathLike, game: Game | None = None) -> Verification:
    """Checks strategies against the rules of their game, without the search.

    A game written in Python must be given as `game`, because opening a file never runs code.
    """
    if not files:
        raise InputError("there is nothing to verify: give a strategy")
    setting, uppers = None, []
    for file in files:
        strategy = file if isinstance(file, Strategy) else load(file)
        name = "the strategy" if isinstance(file, Strategy) else repr(os.fspath(file))
        if setting not in (None, strategy._setting):
            assert setting is not None
            return Verification(
                valid=False,
                reason=f"{name} is about another problem ({problem_in_words(strategy._setting)}) "
                f"than the file before it ({problem_in_words(setting)})",
            )
        setting = strategy._setting
        rules = rebuild(setting.game, game or strategy._game)
        try:
            check_strategy(strategy, problem_of(setting, rules))
        except FewestError as error:
            return Verification(valid=False, reason=f"{name} is not valid: {error}")
        uppers.append(strategy._value)
    return Verification(valid=True, upper=min(uppers), _setting=setting)
