"""A game's symmetries as permutations. Those that a subclass inherits are screened first."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from random import Random
from typing import Any, NamedTuple

import numpy as np

from fewest.model.extras import get_extras
from fewest.model.game import Game, Mapper, is_built_in
from fewest.model.game_checks import accepts_arguments, require_iterable
from fewest.model.objective import WORST, Objective
from fewest.model.replies import Indices
from fewest.model.table_rules import TableRules
from fewest.util.deadline import watch_items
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
    if len(kept) < len(declared):
        for run in get_extras(rules.game).list_swaps():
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


def _make_permutation(
    rules: TableRules, number: int, mapper: Mapper, index: Mapping[Any, int], kind: str
) -> Indices:
    label = rules.game.label
    if is_built_in(rules.game):  # so it is a permutation
        images = map(mapper, watch_items(index, "listing the symmetries"))
        return np.fromiter(map(index.__getitem__, images), np.intp, len(index))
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
