"""Tells a player what to guess next, as values and in words."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from pkgutil import resolve_name
from typing import cast

from fewest.model.game import Game, get_saved_name
from fewest.model.notation import GivenMove
from fewest.model.objective import AVERAGE, LOSSES, MIXED, SIZE, ObjectiveName
from fewest.model.rules import RuleName
from fewest.model.variants.game import vary
from fewest.play.coach import THINKING_TIME, Advice, Coach, Hint
from fewest.play.players import GivenStrategy
from fewest.render.words import (
    describe_chance,
    describe_hints,
    describe_spending,
)
from fewest.search.result import describe_groups
from fewest.util.numbers import Exact, format_exact, format_percent, format_rounded, make_exact
from fewest.util.wording import join_names, make_printable, pluralize

OWN_COACHES = {"table": "fewest.keys.coach:TableCoach"}  # by the game's name
RANKED_AS = {AVERAGE: "averages", LOSSES: "chances of winning"}


def assist(
    game: Game,
    *,
    moves: Iterable[GivenMove] = (),
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    lies: int = 0,
    boards: int = 1,
    max_guesses: int | None = None,
    strategy: GivenStrategy | None = None,
    seed: int | None = None,
    top: int | None = None,
    time_limit: float | None = THINKING_TIME,
    threads: int | None = None,
) -> Advice:
    """The best guess after `moves` that can be found in time, or the one that `strategy` makes.

    Once the cap cannot be assured, the advice is for the objective "losses", and has a `chance`.
    `top` ranks that many best guesses, if there is time. If no secret fits the moves, the
    ContradictionError says which may be mistyped. In a table, the reply "?" passes over a test, and
    a number answers a measurement. `seed` draws from a lottery.
    """
    game = vary(game, lies, boards)
    coach = choose_coach(game)(game, objective, rule, strategy, time_limit, threads, top)
    coach.seed = coach.seed if seed is None else seed
    return coach.advise_anyway(moves, max_guesses).advice


def choose_coach(game: Game) -> type[Coach]:
    own = OWN_COACHES.get(get_saved_name(type(game)) or "")
    return cast("type[Coach]", resolve_name(own)) if own else Coach


def describe_hint(hint: Hint) -> Iterator[str]:
    advice, words = hint.advice, hint.words
    yield from map(make_printable, hint.notes)
    if advice.false_moves:
        numbers, is_one = join_names(map(str, advice.false_moves)), len(advice.false_moves) == 1
        yield f"The {'reply to move' if is_one else 'replies to moves'} {numbers} must have been false."
    if advice.guess is None:
        yield make_printable(f"The answer is {advice.answer}.")
        yield from map(make_printable, describe_hints(hint.remarks))
        return
    if advice.candidates is not None:
        count = pluralize(advice.candidates, words.candidate)
        names = hint.listing or ", ".join(advice.names or ())
        yield make_printable(f"{count}: {names}" if names else f"{count}.")
    if advice.remark:
        yield advice.remark
    sentences = [f"Try {advice.guess}."]
    if advice.upper is not None:
        sentences.append(_describe_upper(advice.upper, hint))
    if advice.optimal and hint.left:
        sentences.append("Nothing is better.")
    elif advice.basis:
        sentences += ["It is not proved optimal.", advice.basis]
    yield make_printable(" ".join(sentences))
    if advice.reason:
        yield advice.reason
    if hint.choices:
        yield make_printable(f"Its states: {' | '.join(hint.choices)}")
    values = RANKED_AS[hint.objective] if hint.weight else hint.objective.values
    yield from describe_groups(advice.top or (), words.moves, values, partial(_format_ranked, hint))


def _describe_upper(upper: Exact, hint: Hint) -> str:
    if not hint.left:
        return f"No {hint.words.move} is left within the cap, so it only aims to finish soon."
    if hint.advice.chance is not None:
        return f"That gives {describe_chance(hint.advice.chance, hint.left, hint.words)} from here."
    if hint.objective == MIXED:
        spending = describe_spending(
            make_exact(format_rounded(upper, math.ceil)), hint.has_costs, hint.words
        )
        return f"It was drawn by lot, and no {hint.words.secret} takes more than {spending} on average."
    if hint.objective == SIZE:
        return f"That takes a tree of {pluralize(upper, 'step')} from here."
    if not hint.weight:
        return (
            f"That takes at most {describe_spending(upper, hint.has_costs, hint.words)} from here."
        )
    unit = "in cost" if hint.has_costs else hint.words.moves
    return f"That takes {float(upper / hint.weight):.3f} {unit} on average from here."


def _format_ranked(hint: Hint, value: Exact) -> str:
    if not hint.weight:
        return format_exact(value)
    mean = Fraction(value) / hint.weight
    return format_percent(1 - mean) if hint.objective == LOSSES else f"{float(mean):.3f}"
