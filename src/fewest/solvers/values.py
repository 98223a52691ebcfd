"""Exact values, from any solver's `search`."""

import bisect
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import TypeAlias

from fewest.model.game import Guess, Reply
from fewest.model.problem import ANY_GUESS, Problem
from fewest.model.solver import Solver
from fewest.model.state import State
from fewest.solvers.base import RanksGuesses
from fewest.util.deadline import watch_items
from fewest.util.numbers import INFINITY, Value

Search: TypeAlias = Callable[[Value], Value]  # `Solver.search`, given all but the limit


def search_from(solver: Solver, state: State, guess: Guess, limit: Value) -> Value:
    """`search_after` the guess, or plain `search` if it is ANY_GUESS."""
    if guess is ANY_GUESS:
        return solver.search(state, limit)
    return solver.search_after(state, guess, limit)


def find_optimum(solver: Solver, problem: Problem | None = None) -> Value:
    """The value of the solver's problem, or of one that comes after it."""
    problem = problem or solver.problem
    return find_least(solver, partial(search_from, solver, problem.state, problem.first))


def find_value(solver: Solver, state: State, at_least: Value = 0) -> Value:
    """What best play costs. A worst case below `at_least` may be given as anything up to that."""
    return find_least(solver, partial(solver.search, state), at_least)


def find_least(solver: Solver, search: Search, lower: Value = 0, upper: Value = INFINITY) -> Value:
    """The least limit that `search` can keep. Known bounds only shorten the work."""
    if solver.problem.objective.is_additive:
        return search(upper)
    # Asking for too little fails fast, so whole guesses are counted up. Costs are bisected.
    best = INFINITY if solver.unit_costs else search(INFINITY)
    if best == INFINITY and not solver.unit_costs:
        return INFINITY
    while lower < best:
        limit = lower if best == INFINITY else Fraction(lower + best) / 2
        found = search(limit)
        if found <= limit:
            best = found
        else:
            lower = found
    return best


def find_value_after(solver: Solver, state: State, guess: Guess) -> Value:
    """What best play costs if it starts with `guess`."""
    problem = solver.problem
    if state.left == 0:
        return problem.forfeit(state.position)
    parts = problem.rules.parts(state.position, guess).values()
    rest: Value = 0
    for part in sorted(parts, key=problem.rules.count, reverse=True):
        value = find_value(solver, state.after(part), at_least=rest)
        rest = problem.objective.combine([rest, value])
        if rest == INFINITY:
            break
    return problem.charge(state.position, guess) + rest


def find_worst_replies(solver: Solver, state: State, guess: Guess) -> list[Reply]:
    """The replies after which the worst case is highest."""
    rules = solver.problem.rules
    worst = find_value_after(solver, state, guess) - rules.cost(guess)
    just_below = max(worst - 1, 0) if solver.unit_costs else 0
    return [
        reply
        for reply, part in rules.parts(state.position, guess).items()
        if find_value(solver, state.after(part), at_least=just_below) == worst
    ]


def list_guesses_within(solver: Solver, state: State, limit: Value, count: int) -> list[Guess]:
    """Up to `count` guesses that keep within the limit, leaving out any that changes nothing."""
    if isinstance(solver, RanksGuesses):
        return [guess for guess, _ in solver.rank_guesses(state, 0, count, limit)]
    rules, position = solver.problem.rules, state.position

    def is_within(guess: Guess) -> bool:
        if position in rules.parts(position, guess).values():
            return False
        value = solver.search_after(state, guess, limit)
        return value <= limit and value != INFINITY

    return list(
        islice(filter(is_within, watch_items(rules.guesses(position), "trying guesses")), count)
    )


def rank_guesses(solver: Solver, state: State, count: int) -> list[tuple[Guess, Value]]:
    """The best guesses and their values, leaving out any that changes nothing."""
    optimum = find_value(solver, state)
    rules, position = solver.problem.rules, state.position
    best = solver.choose(state, optimum)
    ranked = [(best, optimum)]
    for guess in rules.guesses(position):
        to_beat = ranked[-1][1] if len(ranked) == count else INFINITY
        if to_beat == optimum:
            break
        if guess == best or position in rules.parts(position, guess).values():
            continue
        if to_beat != INFINITY and solver.search_after(state, guess, to_beat) > to_beat:
            continue
        value = find_value_after(solver, state, guess)
        if value < to_beat:
            bisect.insort(ranked, (guess, value), key=operator.itemgetter(1))
            del ranked[count:]
    return ranked
