"""Grades each move of a game, as a chess engine would, and shows that as text or a page."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TypeAlias

import msgspec

from fewest.model.bounds import limit_to_proved
from fewest.model.extras import Vocabulary, get_vocabulary
from fewest.model.game import Game, Guess, Position
from fewest.model.greedy import ENTROPY, is_tied
from fewest.model.notation import GivenMove, admit_guesses, label_move, list_given_moves
from fewest.model.objective import (
    AVERAGE,
    LOSSES,
    MIXED,
    OBJECTIVES,
    SIZE,
    WORST,
    Objective,
    ObjectiveName,
)
from fewest.model.problem import (
    ANY_GUESS,
    Cap,
    Move,
    Problem,
    State,
    check_options,
    decode_cap,
    make_game_spec,
    make_problem,
)
from fewest.model.rules import RuleName
from fewest.model.solver import Analysis
from fewest.model.variants.game import vary
from fewest.play.analyst import Analyst, attempt, glance
from fewest.play.lottery import find_lottery, weigh_by_odds
from fewest.play.moves import add_replies, admit_secret, admit_winning_guess, diagnose
from fewest.render.html import find_look, render_template
from fewest.search.planner import make_scout
from fewest.search.variants import VariantScout
from fewest.util.arguments import reporting_user_errors
from fewest.util.deadline import make_deadline
from fewest.util.errors import ContradictionError, InputError, NoStrategyError, TooLargeError
from fewest.util.numbers import (
    INFINITY,
    Exact,
    Rounding,
    Value,
    format_exact,
    format_percent,
    make_exact,
    make_finite,
)
from fewest.util.wording import format_count, join_names, make_printable, pluralize

# A lower bound, and what the best strategy that was found costs, if one was.
Bounds: TypeAlias = tuple[Exact, Exact | None]
REVIEW_TIME = 9.0  # seconds; with start-up, the review comes within ten
SHARE_FOR_OPENING = 0.1  # of the time, in which to make one solver for all the moves
SHARE_FOR_EXACT = 0.2  # of the time that is left, for one move, before it is bounded instead
GLANCE_SECONDS = 0.1
GLANCE_GRACE = 0.3  # seconds, so that an estimate is not made with nothing to compare
MIN_NOTABLE_LUCK = 0.1  # against the average, where nearly every reply has some
REVIEWED_AS = {
    WORST: "the worst case",
    AVERAGE: "the average",
    SIZE: "the steps in the whole tree",
    MIXED: "the average against the oracle's best odds",
    LOSSES: "the chance of running out of {words.moves}",
}


@dataclass(frozen=True, kw_only=True)
class ReviewedMove:
    """`best` and `played` are the position's exact value under best play, and after this guess.

    Under the objective "average" they are guesses on average, and under "losses" the chance of a
    loss. `luck` is what the reply saved: against the worst reply, or against the average one.
    The size of a tree has no luck.
    A value is None if no strategy meets the cap, or if the grade is "unknown" for want of time.
    Then the bounds hold what is known, and `better` is only likely to be.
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
    best_bounds: Bounds | None = None
    played_bounds: Bounds | None = None
    luck_bounds: tuple[Exact, Exact] | None = None


@reporting_user_errors
def review(
    game: Game,
    *,
    moves: Iterable[GivenMove],
    secret: object = None,
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    lies: int = 0,
    boards: int = 1,
    max_guesses: int | None = None,
    time_limit: float | None = REVIEW_TIME,
    threads: int | None = None,
) -> list[ReviewedMove]:
    """Grades the moves. `time_limit` is for all of them, and the later, easier ones come first.

    With the `secret`, a move needs no reply. The objective "mixed" grades them by the average,
    against the oracle's best odds.
    """
    deadline, given = make_deadline(time_limit), list_given_moves(moves)
    if not given:
        raise InputError(
            "there is nothing to review: give the game with --move GUESS=REPLY, "
            "or with --secret S and --move GUESS"
        )
    check_options(objective, rule, max_guesses)
    game = admit_guesses(
        vary(game, lies, boards), given, *(() if secret is None else (secret, *given))
    )
    if secret is not None:
        game = admit_secret(game, secret)
        given = tuple(add_replies(game, secret, given))
    else:
        game = admit_winning_guess(game, given[-1])
    if objective == MIXED.name:
        lottery = find_lottery(game, rule, max_guesses, threads, _take_share(deadline, 1 / 2))
        game, objective = weigh_by_odds(game, lottery), "average"
    cap = None if OBJECTIVES[objective].has_strict_cap else max_guesses  # a lost game is graded too
    try:
        problem = make_problem(game, objective, rule, cap, moves=given)
    except ContradictionError:
        raise diagnose(game, given) from None
    analyst = Analyst(problem, threads)
    return review_moves(analyst, problem.moves, decode_cap(max_guesses), deadline)


def review_moves(
    analyst: Analyst, moves: Sequence[Move], max_guesses: Cap, deadline: float
) -> list[ReviewedMove]:
    _open_earliest(analyst, moves, _take_share(deadline, SHARE_FOR_OPENING))
    reviewed: list[ReviewedMove] = []
    is_easy = True  # once a move is not, the earlier ones are taken to be harder
    for made, move in reversed(list(enumerate(moves))):
        cap = max(max_guesses, made)
        problem = Problem(analyst.rules, move.before, analyst.objective, cap, tuple(moves[:made]))
        grade = partial(_grade, analyst, problem.state, move)
        graded = attempt(_take_share(deadline, SHARE_FOR_EXACT), grade) if is_easy else None
        is_easy = graded is not None
        if graded is None:
            end = _take_share(deadline, 1 / (made + 1))
            following = reviewed[-1] if reviewed else None
            onward = _bound_onward(analyst, problem.state.after(move.after), following, end)
            graded = _bound_luck(analyst, move, _bound(analyst, problem, move, end), onward)
        reviewed.append(graded)
    return reviewed[::-1]


def _take_share(deadline: float, share: float) -> float:
    now = time.monotonic()
    return now + (deadline - now) * share


def _open_earliest(analyst: Analyst, moves: Sequence[Move], end: float) -> None:
    """A solver for an early position serves every later one too."""
    for move in moves:
        if attempt(end, partial(analyst.open_solver, move.before)) or time.monotonic() >= end:
            return


def _make_ungraded(analyst: Analyst, move: Move) -> ReviewedMove:
    rules = analyst.rules
    guess, reply = label_move(rules.game, move.guess, move.reply)
    before, after = rules.count(move.before), rules.count(move.after)
    return ReviewedMove(guess=guess, reply=reply, before=before, after=after)


def _average(analyst: Analyst, position: Position, value: Value) -> Exact | None:
    """For one secret, where the objective adds them up. None for infinity."""
    if value == INFINITY or not analyst.objective.is_weighted:
        return make_finite(value)
    return make_exact(Fraction(value) / (analyst.rules.weight(position) or 1))


def _grade(analyst: Analyst, state: State, move: Move) -> ReviewedMove:
    rules = analyst.rules
    best, played = analyst.find_value(state), analyst.find_value_after(state, move.guess)
    problem = Problem(rules, state.position, analyst.objective, state.left)
    proved = (
        limit_to_proved(problem, best),
        limit_to_proved(replace(problem, first=move.guess), played),
    )
    if proved[0] < best or max(proved) < played:
        raise TooLargeError("the game does not list all its guesses")
    average = partial(_average, analyst, move.before)
    facts = replace(_make_ungraded(analyst, move), best=average(best), played=average(played))
    if best == INFINITY or (state.left == 0 and best > 0):
        return replace(facts, grade="lost")
    if played != INFINITY and analyst.objective != SIZE:
        facts = replace(facts, luck=_measure_luck(analyst, state, move, played))
    if played == best:
        return replace(facts, grade="best")
    if rules.has_ended(move.before):
        return replace(facts, grade="mistake")
    return replace(facts, grade="mistake", better=rules.game.label(analyst.choose(state, best)))


def _measure_luck(analyst: Analyst, state: State, move: Move, played: Value) -> Exact:
    rules = analyst.rules
    rest = Fraction(played) - analyst.objective.charge(rules, move.before, move.guess)
    actual = Fraction(analyst.find_value(state.after(move.after))) if state.left else rest
    if not analyst.objective.is_weighted:
        return make_exact(rest - actual)
    expected = rest / (rules.weight(move.before) or 1)
    return make_exact(expected - actual / (rules.weight(move.after) or 1))


def _bound(analyst: Analyst, problem: Problem, move: Move, end: float) -> ReviewedMove:
    """What can be found out by `end`. If the bounds meet, the move is graded after all."""
    facts = _make_ungraded(analyst, move)
    if time.monotonic() >= end or analyst.rules.has_ended(move.before) or problem.state.left == 0:
        return facts
    played = _analyse(analyst, replace(problem, first=move.guess), _take_share(end, 0.35))
    best = _analyse(analyst, problem, _take_share(end, 0.9))
    if best.lower == INFINITY:
        return replace(facts, grade="lost")
    best_upper, played_lower = min(best.upper, played.upper), max(best.lower, played.lower)
    better = best.guess if best.upper < played.upper else ANY_GUESS
    if best_upper == INFINITY:
        latest = max(end, time.monotonic() + GLANCE_GRACE)
        splits = attempt(latest, lambda: [_find_better_split(problem, move)])
        if splits is None:
            return facts
        [better] = splits
    if better is not ANY_GUESS and better != move.guess:
        facts = replace(facts, better=problem.game.label(better))
    average = partial(_average, analyst, move.before)
    if best.lower == best_upper and played_lower == played.upper:
        grade = "best" if played.upper == best_upper else "mistake"
        facts = replace(facts, grade=grade, best=average(best_upper), played=average(played.upper))
        return attempt(end, partial(_grade, analyst, problem.state, move)) or facts
    if played_lower == INFINITY:
        played_lower = best.lower
    return replace(
        facts,
        best_bounds=(average(best.lower) or 0, average(best_upper)),
        played_bounds=(average(played_lower) or 0, average(played.upper)),
    )


def _bound_onward(
    analyst: Analyst, state: State, following: ReviewedMove | None, end: float
) -> Bounds | None:
    """On the value after a move, with best play."""
    if following:
        return following.best_bounds or _make_bounds(following.best)
    value = attempt(_take_share(end, SHARE_FOR_EXACT), partial(analyst.find_value, state))
    return None if value is None else _make_bounds(_average(analyst, state.position, value))


def _make_bounds(value: Exact | None) -> Bounds | None:
    return None if value is None else (value, value)


def _bound_luck(
    analyst: Analyst, move: Move, facts: ReviewedMove, onward: Bounds | None
) -> ReviewedMove:
    """Luck is the value after the guess, less its cost, less the value after its reply."""
    played = facts.played_bounds or _make_bounds(facts.played)
    if facts.luck is not None or analyst.objective == SIZE or not played or not onward:
        return facts
    (played_lower, played_upper), (onward_lower, onward_upper) = played, onward
    if played_upper is None or onward_upper is None:
        return facts
    charge = analyst.objective.charge(analyst.rules, move.before, move.guess)
    cost = _average(analyst, move.before, charge) or 0
    least, most = played_lower - cost - onward_upper, played_upper - cost - onward_lower
    if not analyst.objective.is_additive:  # no reply is worse than the worst
        least = max(least, 0)
    if least == most:
        return replace(facts, luck=make_exact(least))
    return replace(facts, luck_bounds=(make_exact(least), make_exact(most)))


def _analyse(analyst: Analyst, problem: Problem, end: float) -> Analysis:
    try:
        return analyst.analyse(problem, end)
    except NoStrategyError:
        return Analysis(INFINITY)


def _find_better_split(problem: Problem, move: Move) -> Guess:
    """The guess that `assist` would suggest at a glance, if it tells more than the one played."""
    rules, scout = problem.rules, make_scout(problem)
    guess = glance(problem, GLANCE_SECONDS).guess

    def rate(each: Guess) -> float:
        if isinstance(scout, VariantScout):
            return scout.rate(move.before, each)
        return ENTROPY.rate(map(rules.count, rules.parts(move.before, each).values()))

    return ANY_GUESS if is_tied(rate(move.guess), rate(guess)) else guess


def describe_review(
    moves: list[ReviewedMove], objective: Objective, words: Vocabulary
) -> Iterator[str]:
    rows = [["", words.move, "reply", words.candidates, "best", "played", ""]]
    for number, move in enumerate(moves, 1):
        rows.append([f"{number}.", *_make_row(move, objective, words)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    yield ""
    yield from _sum_up(moves, objective, words)


def _sum_up(moves: list[ReviewedMove], objective: Objective, words: Vocabulary) -> Iterator[str]:
    """What the figures mean, and last the verdict."""
    what = REVIEWED_AS.get(objective, f"the {objective.values}").format(words=words)
    yield f"'best' and 'played' are {what} from there, with best play and with that {words.move}."
    if any(move.best_bounds for move in moves):
        best = f"the best {words.strategy} found"
        yield f"A single number is exact. A range runs from a proved bound to {best}."
    mistakes = sum(move.grade == "mistake" for move in moves)
    skill = pluralize(mistakes, "mistake") if mistakes else "no mistakes"
    if not any(move.grade in ("best", "mistake") for move in moves):
        skill = "no move was graded"
    elif any(move.grade == "unknown" for move in moves):
        skill += " among the moves graded"
    luck = _sum_up_luck(moves, objective)
    yield f"Skill: {skill}. Luck: {luck}." if luck else f"Skill: {skill}."


def _sum_up_luck(moves: list[ReviewedMove], objective: Objective) -> str | None:
    """A total is given only if every move has its part in it."""
    unknown = [
        str(number)
        for number, move in enumerate(moves, 1)
        if move.luck is None and not move.luck_bounds
    ]
    if len(unknown) == len(moves):
        return None
    if unknown:
        which = "move" if len(unknown) == 1 else "moves"
        return f"no total, since that of {which} {join_names(unknown)} is not known"
    bounds = [move.luck_bounds or (move.luck or 0, move.luck or 0) for move in moves]
    least, most = (sum(each) for each in zip(*bounds, strict=True))
    luck = _describe_luck_between(least, most, objective)
    return (
        f"the replies {luck} in this one game" if objective.is_additive else f"the replies {luck}"
    )


def _make_row(move: ReviewedMove, objective: Objective, words: Vocabulary) -> list[str]:
    write = partial(_format_mean, objective)
    best = _format_value(move.best, move.best_bounds, write)
    played = _format_value(move.played, move.played_bounds, write)
    if best == played and move.grade == "mistake" and move.best is not None and move.played:
        best, played = _tell_apart(objective, move.best, move.played)
    counts = f"{format_count(move.before)} → {format_count(move.after)}"
    cells = [move.guess, move.reply, counts, best, played]
    return list(map(make_printable, [*cells, _describe_grade(move, objective, words)]))


def _tell_apart(objective: Objective, best: Exact, played: Exact) -> tuple[str, str]:
    """With as many digits as show the mistake."""
    scale, sign = (100, "%") if objective == LOSSES else (1, "")
    for places in range(3, 13):
        low, high = (f"{float(each * scale):.{places}f}{sign}" for each in (best, played))
        if low != high:
            break
    return low, high


def _format_value(
    value: Exact | None,
    bounds: tuple[Exact, Exact | None] | None,
    write: Callable[[Exact, Rounding], str],
) -> str:
    if bounds is None:
        return "-" if value is None else write(value, round)
    lower, upper = bounds
    if lower == upper:
        return write(lower, round)
    if upper is None:
        return f"{write(lower, math.floor)} or more" if lower else "-"
    return f"{write(lower, math.floor)} to {write(upper, math.ceil)}"


def _format_mean(objective: Objective, value: Exact, rounding: Rounding) -> str:
    if objective == LOSSES:
        return format_percent(value, rounding)
    return (
        f"{rounding(value * 100) / 100:.2f}"
        if objective in (AVERAGE, MIXED)
        else format_exact(value)
    )


def _describe_grade(move: ReviewedMove, objective: Objective, words: Vocabulary) -> str:
    if move.grade == "unknown":
        return _describe_estimate(move, objective, words)
    remark = {
        "best": "sound",
        "mistake": f"mistake: {move.better} was better" if move.better else "mistake: it was over",
        "lost": f"too few {words.moves} were left",
    }[move.grade]
    if move.luck and (not objective.is_additive or abs(float(move.luck)) >= MIN_NOTABLE_LUCK):
        luck = _describe_luck(move.luck, objective)
        remark += f"; {'lucky' if move.luck > 0 else 'unlucky'}, the reply {luck}"
    return remark


def _describe_estimate(move: ReviewedMove, objective: Objective, words: Vocabulary) -> str:
    if move.best_bounds is None or move.played_bounds is None:
        return "not graded: the search is too long"
    (_, best_upper), (played_lower, played_upper) = move.best_bounds, move.played_bounds
    if best_upper is None:
        if move.better:
            return f"estimate: {move.better} splits the {words.candidates} better"
        return f"estimate: no {words.move} was found that splits the {words.candidates} better"
    if move.better and played_lower > best_upper:
        remark = f"by the bounds, {move.better} was better"
        is_close = objective.is_weighted and played_upper and (played_upper - best_upper) * 100 < 1
        return f"{remark}, though barely" if is_close else remark
    if played_upper is None:
        return f"estimate: no {words.strategy} was found after this {words.move}"
    if move.better:
        return f"estimate: {move.better} looks better"
    return f"estimate: as good as any {words.move} that was found"


def _describe_luck_between(least: Exact, most: Exact, objective: Objective) -> str:
    if least == most:
        return _describe_luck(least, objective)
    scale, unit = (100, " percentage points") if objective == LOSSES else (1, "")
    low = math.floor(least * scale * 100) / 100  # outwards, so that the range stays true
    high = math.ceil(most * scale * 100) / 100
    if low >= 0:
        return f"saved {low:g} to {high:g}{unit}"
    if high <= 0:
        return f"cost {abs(high):g} to {abs(low):g}{unit}"
    return f"cost up to {abs(low):g}, or saved up to {high:g}{unit}"


def _describe_luck(luck: Exact, objective: Objective) -> str:
    if not luck:
        return "saved nothing"
    verb = "cost" if luck < 0 else "saved"
    if objective == LOSSES:
        return f"{verb} {abs(float(luck)) * 100:.3g} percentage points"
    return f"{verb} {abs(float(luck)):.3g}"


def render_review(game: Game, moves: list[ReviewedMove], objective: Objective) -> str:
    look = find_look(make_game_spec(game), game)
    return render_template(
        "review.html",
        title=f"{look.title}: a game reviewed",
        rules=look.rules,
        data={"look": msgspec.to_builtins(look)},
        **write_cards(game, moves, objective),
    )


def write_cards(game: Game, moves: list[ReviewedMove], objective: Objective) -> dict[str, object]:
    """What a page says of each move, and of them all."""
    look, words = find_look(make_game_spec(game), game), get_vocabulary(game)
    cards = []
    for number, move in enumerate(moves, 1):
        _, _, counts, best, played, remark = _make_row(move, objective, words)
        cards.append(
            {
                "guess": move.guess,
                "reply": None if look.kind == "line" and number == 1 else move.reply,
                "grade": move.grade,
                "remark": f"{remark[:1].upper()}{remark[1:]}.",
                "figures": f"{counts} {words.candidates} · best: {best} · played: {played}",
            }
        )
    *notes, verdict = _sum_up(moves, objective, words)
    return {"verdict": verdict, "moves": cards, "notes": notes}
