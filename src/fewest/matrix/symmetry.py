"""A game's symmetries as permutations, and whether they hold in its reply matrix."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from random import Random
from typing import Any, NamedTuple

import numpy as np

from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.tabulate import CELLS_AT_ONCE, Indices, Matrix, chunk_rows
from fewest.model.extras import HasSwaps, get_extra, is_built_in
from fewest.model.game import Game, Mapper
from fewest.model.game_checks import accepts_arguments, require_iterable
from fewest.model.objective import WORST, Objective
from fewest.model.table_rules import TableRules
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.errors import InputError
from fewest.util.wording import quote

CELLS_SCREENED = 200


class Symmetry(NamedTuple):
    """Where each guess and each secret goes, by number."""

    on_guesses: Indices
    on_secrets: Indices


def list_symmetries(rules: TableRules, objective: Objective = WORST) -> list[Symmetry]:
    """Those that the game declares. They are permutations, but are not yet known to hold."""
    declared = list(require_iterable(rules.game.symmetries(), "symmetries"))
    if not inherits_symmetries(rules.game):
        return [_make_symmetry(rules, given, number) for number, given in enumerate(declared, 1)]
    screen = partial(_screen, rules, objective)
    kept = list(filter(None, map(screen, declared)))
    has_swaps = get_extra(rules.game, HasSwaps)
    if has_swaps and len(kept) < len(declared):
        for run in has_swaps.list_swaps():
            kept += islice(filter(None, map(screen, run)), 1)
    return kept


def inherits_symmetries(game: Game) -> bool:
    """A subclass may break its base's symmetries. That is no fault, and it keeps those that hold."""
    is_own = "symmetries" in vars(type(game)) or "symmetries" in vars(game)
    return not is_own and not is_built_in(game)


def _make_symmetry(rules: TableRules, given: Any, number: int) -> Symmetry:
    mappers = given if isinstance(given, tuple) else (given, given)
    if len(mappers) != 2 or not all(accepts_arguments(mapper, 1) for mapper in mappers):
        raise InputError(
            f"symmetry {number} is {quote(given)}, but must be a function of one argument, "
            "or a pair of them"
        )
    map_guess, map_secret = mappers
    on_guesses = _make_permutation(rules, number, map_guess, rules.guess_index, "guess")
    if map_guess is map_secret and rules.secrets == rules.all_guesses:
        return Symmetry(on_guesses, on_guesses)
    on_secrets = _make_permutation(rules, number, map_secret, rules.secret_index, "secret")
    return Symmetry(on_guesses, on_secrets)


def _screen(rules: TableRules, objective: Objective, given: Any) -> Symmetry | None:
    """None if it plainly fails. Those that pass are checked in full before they are used."""
    try:
        symmetry = _make_symmetry(rules, given, 0)
    except (InputError, LookupError, TypeError):  # the subclass may have other kinds of items
        return None
    on_guesses, on_secrets = symmetry.on_guesses.tolist(), symmetry.on_secrets.tolist()
    guesses, secrets, reply = rules.all_guesses, rules.secrets, rules.game.reply
    if objective.is_weighted and [rules.weights[row] for row in on_secrets] != rules.weights:
        return None
    if objective.uses_costs and not rules.unit_costs:
        costs = list(map(rules.cost, guesses))
        if [costs[column] for column in on_guesses] != costs:
            return None
    chance = Random(0)
    for _ in range(CELLS_SCREENED):
        column, row = chance.randrange(len(guesses)), chance.randrange(len(secrets))
        image = reply(guesses[on_guesses[column]], secrets[on_secrets[row]])
        if reply(guesses[column], secrets[row]) != image:
            return None
    return symmetry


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
