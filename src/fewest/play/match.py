"""One game, with fewest as the oracle."""

import random
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from fewest.core.game import Game, TableGame
from fewest.core.problem import (
    GivenMove,
    ObjectiveName,
    RuleName,
    check_terms,
    list_given_moves,
    make_problem,
)
from fewest.play.adversary import Adversary
from fewest.play.assist import THINKING_TIME, Advice, assist, is_too_large
from fewest.play.oracles import Oracle, PositionOracle, SecretOracle, by_weight
from fewest.play.review import ReviewedMove, review
from fewest.solvers.select import count_threads
from fewest.util.deadline import make_deadline
from fewest.util.errors import InputError, NoStrategyError, unknown_name_error
from fewest.util.numbers import pluralize
from fewest.util.user_errors import reporting_user_errors

ORACLES = ("adversary", "random")
REVIEW_TIMES = 5  # the time for one move


class Match:
    """A game in progress. The adversary keeps the position's value as high as it can.

    `time_limit` is for each reply and hint; past it, the adversary keeps the most candidates.
    """

    @reporting_user_errors
    def __init__(
        self,
        game: Game,
        *,
        oracle: Literal["adversary", "random"] = "adversary",
        seed: int | None = None,
        objective: ObjectiveName = "worst",
        rule: RuleName = "any",
        max_guesses: int | None = None,
        moves: Iterable[GivenMove] = (),
        time_limit: float | None = THINKING_TIME,
        threads: int | None = None,
    ) -> None:
        if oracle not in ORACLES:
            raise unknown_name_error("oracle", oracle, ORACLES)
        make_deadline(time_limit)
        check_terms(objective, rule, max_guesses)
        count_threads(threads)
        self._game, self._cap, self._seconds = game, max_guesses, time_limit
        self._terms: dict[str, Any] = {"objective": objective, "rule": rule, "threads": threads}
        self.moves: list[tuple[str, str]] = []
        given, chance = list_given_moves(moves), random.Random(seed)
        self._oracle: Oracle
        if isinstance(game, TableGame) and is_too_large(game) and rule == "any" and not given:
            self._oracle = SecretOracle(game, game._random_secret(chance))
            return
        problem = make_problem(game, objective, rule, max_guesses, None, given, tabulated=False)
        self.moves += [(game.label(m.guess), game.reply_label(m.reply)) for m in problem.moves]
        if oracle == "adversary":
            self._oracle = Adversary(problem, time_limit, threads)
        else:
            self._oracle = PositionOracle(problem, by_weight(problem.rules, chance))

    @property
    def answer(self) -> str | None:
        """What the player has found, or None while the game goes on."""
        oracle = self._oracle
        if isinstance(oracle, PositionOracle):
            return oracle.rules.answer(oracle.position)
        return oracle.secret() if oracle.won else None

    @property
    def over(self) -> bool:
        """Whether the game has ended, or the guesses have run out."""
        return self.answer is not None or len(self.moves) == self._cap

    @reporting_user_errors
    def guess(self, guess: object) -> str:
        """The reply. An illegal guess raises InputError, and changes nothing."""
        if self.over:
            raise InputError("the game is over")
        read = self._oracle.read(guess)
        self.moves.append(
            (self._game.label(read), self._game.reply_label(self._oracle.reply(read)))
        )
        return self.moves[-1][1]

    def hint(self) -> Advice:
        """What `assist` would say. Once the cap cannot be assured, the best guess without it."""
        ask = partial(assist, self._game, moves=self.moves, time_limit=self._seconds, **self._terms)
        try:
            return ask(max_guesses=self._cap)
        except NoStrategyError:
            if self._cap is None:
                raise
        reason = f"No guess is sure to end the game within {pluralize(self._cap, 'guess')}."
        return replace(ask(), optimal=False, reason=reason)

    def review(self) -> list[ReviewedMove]:
        """The moves so far, graded; nothing, if the game is too large for that."""
        if not self.moves or isinstance(self._oracle, SecretOracle):
            return []
        seconds = None if self._seconds is None else self._seconds * REVIEW_TIMES
        return review(
            self._game, moves=self.moves, max_guesses=self._cap, time_limit=seconds, **self._terms
        )
