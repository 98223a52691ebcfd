"""Grades each move of a game, as a chess engine would."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from fewest.core.game import Game
from fewest.core.notation import GivenMove, label_move, list_given_moves
from fewest.core.objective import ObjectiveName
from fewest.core.problem import Move, check_options, make_problem
from fewest.core.rules import RuleName, Rules
from fewest.core.state import Cap, State, decode_cap
from fewest.play.analyst import Analyst, attempt
from fewest.play.contradiction import diagnose
from fewest.util.deadline import make_deadline
from fewest.util.errors import ContradictionError, InputError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact, make_finite
from fewest.util.user_errors import reporting_user_errors

SHARE_FOR_OPENING = 1 / 3  # of the time, in which to make one solver for all the moves


@dataclass(frozen=True, kw_only=True)
class ReviewedMove:
    """`best` and `played` are the position's value under best play, and after this guess.

    `luck` is what the reply saved: against the worst reply, or per secret against the average one.
    A value is None if no strategy meets the cap, or if the grade is "unknown" for want of time.
    """

    guess: str
    reply: str
    before: int  # candidates
    after: int
    grade: str = "unknown"  # or "best", "mistake", or "lost" once the cap is out of reach
    best: Exact | None = None
    played: Exact | None = None
    better: str | None = None
    luck: Exact | None = None


@reporting_user_errors
def review(
    game: Game,
    *,
    moves: Iterable[GivenMove],
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    max_guesses: int | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
) -> list[ReviewedMove]:
    """Grades the moves. `time_limit` is for all of them, and the later, easier ones come first."""
    deadline, given = make_deadline(time_limit), list_given_moves(moves)
    if not given:
        raise InputError("there is nothing to review: give the game with --move GUESS=REPLY")
    check_options(objective, rule, max_guesses)
    try:
        problem = make_problem(game, objective, rule, moves=given)
    except ContradictionError:
        raise diagnose(game, given) from None
    analyst = Analyst(problem, threads)
    return review_moves(analyst, problem.moves, decode_cap(max_guesses), deadline)


def review_moves(
    analyst: Analyst, moves: Sequence[Move], max_guesses: Cap, deadline: float
) -> list[ReviewedMove]:
    _open_earliest(analyst, moves, deadline)
    reviewed = []
    for made, move in reversed(list(enumerate(moves))):
        state = State(move.before, max(max_guesses - made, 0))
        graded = attempt(deadline, partial(_grade, analyst, state, move))
        reviewed.append(graded or _make_ungraded(analyst.rules, move))
    return reviewed[::-1]


def _open_earliest(analyst: Analyst, moves: Sequence[Move], deadline: float) -> None:
    """A solver for an early position serves every later one too."""
    now = time.monotonic()
    end = now + (deadline - now) * SHARE_FOR_OPENING
    for move in moves:
        if attempt(end, partial(analyst.open_solver, move.before)) or time.monotonic() >= end:
            return


def _make_ungraded(rules: Rules, move: Move) -> ReviewedMove:
    guess, reply = label_move(rules.game, move.guess, move.reply)
    before, after = rules.count(move.before), rules.count(move.after)
    return ReviewedMove(guess=guess, reply=reply, before=before, after=after)


def _grade(analyst: Analyst, state: State, move: Move) -> ReviewedMove:
    rules = analyst.rules
    best, played = analyst.find_value(state), analyst.find_value_after(state, move.guess)
    facts = replace(_make_ungraded(rules, move), best=make_finite(best), played=make_finite(played))
    if best == INFINITY:
        return replace(facts, grade="lost")
    if played != INFINITY:
        facts = replace(facts, luck=_measure_luck(analyst, state, move, played))
    if played == best:
        return replace(facts, grade="best")
    if rules.has_ended(move.before):
        return replace(facts, grade="mistake")
    return replace(facts, grade="mistake", better=rules.game.label(analyst.choose(state, best)))


def _measure_luck(analyst: Analyst, state: State, move: Move, played: Value) -> Exact:
    rules, cost = analyst.rules, analyst.rules.cost(move.guess)
    actual = Fraction(analyst.find_value(state.after(move.after)))
    if not analyst.objective.is_weighted:
        return make_exact(Fraction(played) - cost - actual)
    weight = rules.weight(move.before)
    expected = (Fraction(played) - cost * weight) / (weight or 1)
    return make_exact(expected - actual / (rules.weight(move.after) or 1))
