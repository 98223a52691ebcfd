"""A game's symmetries as permutations, and whether they hold in its reply matrix."""

from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fewest.core.game import Mapper
from fewest.core.game_checks import accepts_arguments, require_iterable
from fewest.core.table_rules import TableRules
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.tabulate import CELLS_AT_ONCE, Indices, Matrix, chunk_rows
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.errors import InputError
from fewest.util.wording import quote


class Symmetry(NamedTuple):
    """Where each guess and each secret goes, by number."""

    on_guesses: Indices
    on_secrets: Indices


def list_symmetries(rules: TableRules) -> list[Symmetry]:
    """Those that the game declares. They are permutations, but are not yet known to hold."""
    symmetries = []
    for number, given in enumerate(require_iterable(rules.game.symmetries(), "symmetries"), 1):
        mappers = given if isinstance(given, tuple) else (given, given)
        if len(mappers) != 2 or not all(accepts_arguments(mapper, 1) for mapper in mappers):
            raise InputError(
                f"symmetry {number} is {quote(given)}, but must be a function of one argument, "
                "or a pair of them"
            )
        map_guess, map_secret = mappers
        on_guesses = _make_permutation(rules, number, map_guess, rules.guess_index, "guess")
        if map_guess is map_secret and rules.secrets == rules.all_guesses:
            on_secrets = on_guesses
        else:
            on_secrets = _make_permutation(rules, number, map_secret, rules.secret_index, "secret")
        symmetries.append(Symmetry(on_guesses, on_secrets))
    return symmetries


def find_asymmetry(matrix: ReplyMatrix, symmetry: Symmetry, every: int = 1) -> str | None:
    """What the symmetry changes, if anything that matters. It looks at one in `every` blocks of rows."""
    game, own = matrix.rules.game, matrix.own_columns
    on_guesses, on_secrets = symmetry
    if matrix.rules.secrets_are_guesses and (on_guesses[own] != own[on_secrets]).any():
        return "it moves something one way as a guess and another as a secret"
    for kind, amounts, images, items in (
        ("cost", matrix.costs, on_guesses, matrix.guesses),
        ("weight", matrix.weights, on_secrets, matrix.secrets),
    ):
        for item, amount, image in zip(items, amounts, images.tolist(), strict=True):
            if amounts[image] != amount:
                return f"it changes the {kind} of {quote(game.label(item))}"
    moved_targets = (matrix.targets[row] for row in on_secrets.tolist())
    if len(set(zip(matrix.targets, moved_targets, strict=True))) != len(set(matrix.targets)):
        return "it parts secrets that have the same target"
    cell = _find_changed_cell(matrix.table, symmetry, every)
    if cell is None:
        return None
    row, column = cell
    image = _describe_cell(matrix, on_secrets[row], on_guesses[column])
    return f"{_describe_cell(matrix, row, column)}, but its image {image}"


def _make_permutation(
    rules: TableRules, number: int, mapper: Mapper, index: Mapping[Any, int], kind: str
) -> Indices:
    label = rules.game.label
    sources: dict[int, Any] = {}
    for item in watch_items(index, "listing the symmetries"):
        image = mapper(item)
        try:
            place = index[image]
        except (KeyError, TypeError):
            raise InputError(
                f"symmetry {number} sends the {kind} {quote(label(item))} to {quote(image)}, "
                f"which is not a {kind}"
            ) from None
        if sources.setdefault(place, item) is not item:
            raise InputError(
                f"symmetry {number} sends both {quote(label(sources[place]))} and "
                f"{quote(label(item))} to {quote(label(image))}"
            )
    return np.array(list(sources), np.intp)


def _find_changed_cell(table: Matrix, symmetry: Symmetry, every: int) -> tuple[int, int] | None:
    columns, rows = symmetry
    for chunk in islice(chunk_rows(len(rows), len(columns), CELLS_AT_ONCE // 32), 0, None, every):
        differs = table[rows[chunk]].take(columns, axis=1) != table[chunk, : len(columns)]
        if differs.any():
            row, column = np.argwhere(differs)[0]
            return chunk.start + int(row), int(column)
        check_deadline("checking symmetries")
    return None


def _describe_cell(matrix: ReplyMatrix, row: int, column: int) -> str:
    game, guess, secret = matrix.rules.game, matrix.guesses[column], matrix.secrets[row]
    reply = game.reply_label(game.reply(guess, secret))
    return f"{quote(game.label(guess))} on {quote(game.label(secret))} gets {quote(reply)}"
