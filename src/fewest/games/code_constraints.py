"""Finds a code that fits some replies without listing the codes, by constraint propagation.

A cell is a symbol at a place, and a set of cells is the bits of an integer. Each rule says how many
cells of a set the secret has.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

MAX_CELLS = 10_000
MAX_STEPS = 400_000  # each applies one rule


class Tally(NamedTuple):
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

    def mask(cells: Iterable[tuple[int, int]]) -> int:
        return sum(1 << (place * symbols + symbol) for place, symbol in cells)

    rules = [Tally(mask(enumerate(guess)), count, count) for guess, count in placed]
    rules += [Tally(mask((p, s) for s in range(symbols)), 1, 1) for p in range(length)]
    if not repeats:
        least = 1 if length == symbols else 0
        rules += [Tally(mask((p, s) for p in range(length)), least, 1) for s in range(symbols)]

    stack, steps = [(0, (1 << length * symbols) - 1)], 0
    while stack and steps < MAX_STEPS:
        chosen, undecided = stack.pop()
        steps += len(rules)
        narrowed = _propagate(rules, chosen, undecided)
        if narrowed is None:
            continue
        if narrowed != (chosen, undecided):
            stack.append(narrowed)
        elif undecided:
            cell = _pick_cell(rules, chosen, undecided)
            stack += [(chosen, undecided ^ cell), (chosen | cell, undecided ^ cell)]
        elif accept(tuple(c % symbols for c in range(length * symbols) if chosen >> c & 1)):
            return True
    return None if stack else False


def _propagate(rules: list[Tally], chosen: int, undecided: int) -> tuple[int, int] | None:
    """One pass that decides the cells that a rule forces. None if a rule cannot be met."""
    for cells, least, most in rules:
        has, open_cells = (chosen & cells).bit_count(), undecided & cells
        can_have = has + open_cells.bit_count()
        if has > most or can_have < least:
            return None
        if has < most and can_have == least:
            chosen |= open_cells
        if has == most or can_have == least:
            undecided ^= open_cells
    return chosen, undecided


def _pick_cell(rules: list[Tally], chosen: int, undecided: int) -> int:
    """One from the rule that has the fewest cells to spare."""

    def slack(rule: Tally) -> int:
        return ((chosen | undecided) & rule.cells).bit_count() - rule.least

    cells = min((rule for rule in rules if rule.cells & undecided), key=slack).cells & undecided
    return cells & -cells
