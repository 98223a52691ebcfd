"""Finds a code that fits some replies without listing the codes, by constraint propagation.

A cell is a symbol at a place, and a set of cells is the bits of an integer. Each constraint says how
many cells of a set the secret has.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

MAX_CELLS = 10_000
MAX_STEPS = 400_000  # each applies one constraint


class Constraint(NamedTuple):
    cells: int
    least: int
    most: int


def is_satisfiable(
    length: int,
    symbols: int,
    repeats: bool,
    placed: Sequence[tuple[Sequence[int], int]],
    accept: Callable[[tuple[int, ...]], bool],
) -> bool | None:
    """Whether a code has so many symbols in place for each guess, and is accepted.

    None if that is too hard to tell.
    """
    if length * symbols > MAX_CELLS:
        return None

    constraints = _make_constraints(length, symbols, repeats, placed)
    cells = range(length * symbols)
    stack = [(0, (1 << len(cells)) - 1)]  # the cells that are chosen, and those undecided
    steps = 0
    while stack and steps < MAX_STEPS:
        chosen, undecided = stack.pop()
        steps += len(constraints)
        propagated = _propagate(constraints, chosen, undecided)
        if propagated is None:
            continue
        if propagated != (chosen, undecided):
            stack.append(propagated)
        elif undecided:
            cell = _pick_cell(constraints, chosen, undecided)
            stack += [(chosen, undecided ^ cell), (chosen | cell, undecided ^ cell)]
        elif accept(tuple(cell % symbols for cell in cells if chosen >> cell & 1)):
            return True
    return None if stack else False


def _make_constraints(
    length: int, symbols: int, repeats: bool, placed: Sequence[tuple[Sequence[int], int]]
) -> list[Constraint]:
    def make_mask(cells: Iterable[tuple[int, int]]) -> int:
        return sum(1 << (place * symbols + symbol) for place, symbol in cells)

    constraints = [Constraint(make_mask(enumerate(guess)), count, count) for guess, count in placed]
    for place in range(length):
        at_place = make_mask((place, symbol) for symbol in range(symbols))
        constraints.append(Constraint(at_place, least=1, most=1))
    if not repeats:
        least = 1 if length == symbols else 0
        for symbol in range(symbols):
            of_symbol = make_mask((place, symbol) for place in range(length))
            constraints.append(Constraint(of_symbol, least, most=1))
    return constraints


def _propagate(
    constraints: list[Constraint], chosen: int, undecided: int
) -> tuple[int, int] | None:
    """One pass that decides the cells that a constraint forces. None if one cannot be met."""
    for cells, least, most in constraints:
        has, open_cells = (chosen & cells).bit_count(), undecided & cells
        can_have = has + open_cells.bit_count()
        if has > most or can_have < least:
            return None
        if has < most and can_have == least:
            chosen |= open_cells
        if has == most or can_have == least:
            undecided ^= open_cells
    return chosen, undecided


def _pick_cell(constraints: list[Constraint], chosen: int, undecided: int) -> int:
    """One from the constraint that has the fewest cells to spare."""

    def count_spare(constraint: Constraint) -> int:
        return ((chosen | undecided) & constraint.cells).bit_count() - constraint.least

    tightest = min((each for each in constraints if each.cells & undecided), key=count_spare)
    cells = tightest.cells & undecided
    return cells & -cells  # the lowest bit
