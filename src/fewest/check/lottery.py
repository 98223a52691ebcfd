"""Replays a lottery: every ticket, every symmetry, and then what the hardest secret takes."""

from collections import defaultdict
from fractions import Fraction

import numpy as np

from fewest.check.replay import check_tree
from fewest.check.table import Table, check_symmetry
from fewest.model.lottery import measure_secrets
from fewest.model.problem import Problem
from fewest.model.tree import Relabelling, Tree
from fewest.util.errors import InputError, RejectedError
from fewest.util.groups import number_orbits
from fewest.util.numbers import format_exact, make_exact


def check_lottery(tree: Tree, problem: Problem) -> None:
    """A random symmetry gives each secret the mean of its orbit."""
    assert tree.lottery
    expected = np.zeros(problem.rules.count(problem.position), object)
    for number, (chance, ticket) in enumerate(tree.tickets, 1):
        try:
            check_tree(ticket, problem)
        except RejectedError as error:
            raise RejectedError(f"strategy {number} of its lottery: {error}") from None
        expected += chance * np.array(measure_secrets(ticket, problem), object)
    table = Table(problem, may_use_table=True) if tree.lottery.symmetries else None
    try:
        moves = [
            _check_relabelling(problem, table, each) for each in tree.lottery.symmetries if table
        ]
    except InputError as error:
        raise RejectedError(f"its lottery: {error}") from None
    orbits = number_orbits(list(map(np.array, moves)), len(expected))
    totals = np.zeros(orbits.max() + 1, object)
    np.add.at(totals, orbits, expected)
    value = make_exact(max(map(Fraction, totals, np.bincount(orbits).tolist())))
    if value != tree.lottery.value:
        raise RejectedError(
            f"its lottery takes {format_exact(value)} on the hardest secret, "
            f"not {format_exact(tree.lottery.value)}"
        )


def _check_relabelling(problem: Problem, table: Table, moved: Relabelling) -> list[int]:
    """Returns where each candidate goes."""
    rules = table.rules
    column_of = {rules.game.label(guess): column for column, guess in enumerate(table.guesses)}
    if rules.rule == "hard" or not moved.guesses.keys() <= column_of.keys():
        raise InputError("a symmetry must permute the legal guesses, and not under the rule 'hard'")
    if problem.has_first and rules.game.label(problem.first) in moved.guesses:
        raise InputError("a symmetry must keep the first guess")
    guesses = [column_of[moved.guesses.get(label, label)] for label in column_of]
    secrets = _match_secrets(table, guesses)
    check_symmetry(table, guesses, secrets)
    answers = [rules.label_target(rules.get_target(index)) for index in problem.position.indices]
    images = moved.guesses if rules.must_guess_secret else moved.answers
    if [images.get(each, each) for each in answers] != [answers[row] for row in secrets]:
        raise InputError("a symmetry must move the answers as it moves the secrets")
    return secrets


def _match_secrets(table: Table, guesses: list[int]) -> list[int]:
    """For each secret, one that gives the guesses' images the same replies, or else -1."""
    if table.rules.secrets_are_guesses:
        row_of = {column: row for row, column in enumerate(table.own_columns)}
        return [row_of.get(guesses[column], -1) for column in table.own_columns]
    rows: dict[bytes, list[int]] = defaultdict(list)
    for row, cells in enumerate(table.cells):
        rows[cells[guesses].tobytes()].append(row)
    return [(rows[cells.tobytes()] or [-1]).pop() for cells in table.cells]
