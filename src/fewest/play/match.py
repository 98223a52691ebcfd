"""One game, with fewest as the oracle."""

from collections.abc import Iterable
from dataclasses import replace
from random import Random
from typing import Literal

from fewest.model.game import Game
from fewest.model.notation import GivenMove, label_move, list_given_moves
from fewest.model.objective import ObjectiveName
from fewest.model.open_lists import admit_guesses
from fewest.model.problem import check_options, get_huge_game, make_problem, play_moves
from fewest.model.rules import RuleName
from fewest.model.state import decode_cap
from fewest.play.adversary import Adversary
from fewest.play.analyst import Analyst
from fewest.play.coach import THINKING_TIME, Advice, Coach, Hint
from fewest.play.oracles import Oracle, PositionOracle, UnlistedOracle, make_weighted_pick
from fewest.play.review import ReviewedMove, review_moves
from fewest.util.arguments import require_choice
from fewest.util.deadline import make_deadline
from fewest.util.errors import InputError
from fewest.util.resources import count_threads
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
        require_choice("oracle", oracle, ORACLES)
        make_deadline(time_limit)
        check_options(objective, rule, max_guesses)
        count_threads(threads)
        self.moves: list[tuple[str, str]] = []
        self._max_guesses = max_guesses
        self._coach = Coach(game, objective, rule, None, time_limit, threads)
        self._analyst: Analyst | None = None  # a game that is too large to list has none
        self._is_adversary, self._chance = oracle == "adversary", Random(seed)
        self._oracle: Oracle
        given, huge_game = list_given_moves(moves), get_huge_game(game)
        if huge_game and rule == "any" and not given:
            self._oracle = UnlistedOracle(huge_game, huge_game.draw_secret(self._chance))
        else:
            self._start(admit_guesses(game, given), given)

    def _start(self, game: Game, given: Iterable[GivenMove]) -> None:
        coach = self._coach
        problem = make_problem(game, coach.objective, coach.rule, self._max_guesses, moves=given)
        self.moves[:] = [label_move(game, *move) for move in problem.played]
        self._analyst = Analyst(problem, coach.threads)
        coach.game, coach.analyst = game, self._analyst
        if self._is_adversary:
            self._oracle = Adversary(problem, self._analyst, coach.time_limit)
        else:
            self._oracle = PositionOracle(problem, make_weighted_pick(problem.rules, self._chance))

    @property
    def answer(self) -> str | None:
        """What the player has found, or None while the game goes on."""
        return self._oracle.answer

    @property
    def over(self) -> bool:
        """Whether the game has ended, or the guesses have run out."""
        return self.answer is not None or len(self.moves) == self._max_guesses

    @reporting_user_errors
    def guess(self, guess: object) -> str:
        """The reply. An illegal guess raises InputError, and changes nothing."""
        if self.over:
            raise InputError("the game is over")
        game = admit_guesses(self._oracle.game, (), guess)
        if game is not self._oracle.game:
            self._start(game, self.moves)
        oracle = self._oracle
        legal = oracle.read_guess(guess)
        guess_label, reply_label = label_move(oracle.game, legal, oracle.reply(legal))
        self.moves.append((guess_label, reply_label))
        return reply_label

    def hint(self) -> Advice:
        """What `assist` would say. Once the cap cannot be assured, the guess with the best chance."""
        hint = self._find_hint()
        if hint.objective.name == self._coach.objective:
            return hint.advice
        return replace(hint.advice, optimal=False, reason=hint.advice.remark)

    @reporting_user_errors
    def review(self) -> list[ReviewedMove]:
        """The moves so far, graded; nothing, if the game is too large for that."""
        analyst, seconds = self._analyst, self._coach.time_limit
        if analyst is None:
            return []
        deadline = make_deadline(None if seconds is None else seconds * REVIEW_TIMES)
        moves = play_moves(analyst.rules, self.moves)
        return review_moves(analyst, moves, decode_cap(self._max_guesses), deadline)

    def _find_hint(self) -> Hint:
        return self._coach.advise_anyway(self.moves, self._max_guesses)
