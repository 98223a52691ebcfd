"""Grades each move of a game, as a chess engine would."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from fewest.core.game import Game
from fewest.core.problem import (
    GivenMove,
    Move,
    ObjectiveName,
    Problem,
    RuleName,
    check_terms,
    list_given_moves,
    make_problem,
    one_fewer,
)
from fewest.play.contradiction import diagnose
from fewest.solvers.select import make_solver
from fewest.util.deadline import make_deadline, stop_at
from fewest.util.errors import ContradictionError, InputError, TooLargeError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.user_errors import reporting_user_errors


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
    check_terms(objective, rule, max_guesses)
    try:
        whole = make_problem(game, objective, rule, None, None, given)
    except ContradictionError:
        raise diagnose(game, given) from None
    reviewed = []
    for made, move in reversed(list(enumerate(whole.moves))):
        cap = None if max_guesses is None else max(max_guesses, made)
        problem = replace(whole, moves=whole.moves[:made], position=move.before, max_guesses=cap)
        reviewed.append(
            ReviewedMove(
                guess=game.label(move.guess),
                reply=game.reply_label(move.reply),
                before=whole.rules.count(move.before),
                after=whole.rules.count(move.after),
            )
        )
        try:
            with stop_at(deadline):
                reviewed[-1] = _graded(problem, move, reviewed[-1], threads)
        except TooLargeError:
            continue
    return reviewed[::-1]


def _graded(problem: Problem, move: Move, facts: ReviewedMove, threads: int | None) -> ReviewedMove:
    solver, rules, left = make_solver(problem, threads), problem.rules, problem.left
    best = solver.value(move.before, left)
    played = solver.value_after(move.before, move.guess, left)
    facts = replace(facts, best=_finite(best), played=_finite(played))
    if best == INFINITY:
        return replace(facts, grade="lost")
    if played != INFINITY:
        expected = Fraction(played - problem.charge(move.before, move.guess))
        actual = Fraction(solver.value(move.after, one_fewer(left)))
        if problem.average:
            expected /= rules.weight(move.before) or 1
            actual /= rules.weight(move.after) or 1
        facts = replace(facts, luck=make_exact(expected - actual))
    if played == best:
        return replace(facts, grade="best")
    better = None if rules.ended(move.before) else solver.choose(move.before, left, best)
    return replace(
        facts, grade="mistake", better=None if better is None else problem.game.label(better)
    )


def _finite(value: Value) -> Exact | None:
    return None if value == INFINITY else make_exact(value)
