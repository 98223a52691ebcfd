"""The best next guesses: with mirror images taken together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from fewest.model.solver import Solver
from fewest.model.state import State
from fewest.solvers.base import RanksGuesses
from fewest.solvers.values import find_value, rank_guesses
from fewest.util.numbers import Exact, make_exact
from fewest.util.wording import make_printable, pluralize


@dataclass(frozen=True)
class GuessGroup:
    """Guesses that the game's symmetries make equally good. `guess` is the first of them."""

    guess: str
    value: Exact
    count: int
    guesses: list[str]


def make_ranking(solver: Solver, state: State, count: int) -> list[GuessGroup]:
    rules = solver.problem.rules
    if rules.has_ended(state.position) or state.left == 0:
        return []
    if isinstance(solver, RanksGuesses):
        orbits = solver.rank_orbits(state, find_value(solver, state), count)
    else:
        orbits = [([guess], value) for guess, value in rank_guesses(solver, state, count)]
    label = rules.game.label
    return [
        GuessGroup(label(guesses[0]), make_exact(value), len(guesses), list(map(label, guesses)))
        for guesses, value in orbits
    ]


def describe_groups(
    groups: Sequence[GuessGroup], moves: str, values: str, format_value: Callable[[Exact], str]
) -> Iterator[str]:
    if not groups:
        return
    yield f"Best {moves}, and their {values}:"
    width = max(len(group.guess) for group in groups)
    for place, group in enumerate(groups, 1):
        line = f"{place:4}. {make_printable(group.guess):{width}}  {format_value(group.value)}"
        others = group.count - 1
        yield f"{line}  with {pluralize(others, 'mirror image')}" if others else line
