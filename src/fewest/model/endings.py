"""Secrets that no guess separates. Where the secret need only be known, they share an ending."""

import random
from collections.abc import Callable, Hashable, Sequence

import msgspec

from fewest.model.game import Guess, Secret, TableGame, has_own_table
from fewest.model.game_checks import require_hashable
from fewest.util.deadline import check_deadline

MAX_CELLS = 1 << 16  # asked for at once


class SharedEnding(msgspec.Struct, frozen=True):
    """It takes the place of several targets."""

    labels: tuple[str, ...]

    def __str__(self) -> str:
        return " or ".join(self.labels)


def find_alike(
    game: TableGame, secrets: Sequence[Secret], guesses: Sequence[Guess]
) -> list[list[int]]:
    """The groups of secrets, by their numbers, that get the same replies but differ in target."""
    targets = list(map(game.target, secrets))
    require_hashable(targets, "target")
    guesses = random.Random(0).sample(guesses, len(guesses))  # neighbours tell much the same

    def refine(groups: list[list[int]], ask: Callable[..., Sequence[Hashable]]) -> list[list[int]]:
        done = 0
        while groups and done < len(guesses):
            rows = [row for group in groups for row in group]
            some = guesses[done : done + max(min(done, MAX_CELLS // len(rows)), 4)]
            replies = dict(zip(rows, ask(game, some, [secrets[row] for row in rows]), strict=True))
            parts: dict[Hashable, list[int]] = {}
            for number, group in enumerate(groups):
                for row in group:
                    parts.setdefault((number, replies[row]), []).append(row)
            groups, done = list(filter(is_mixed, parts.values())), done + len(some)
            check_deadline("looking for secrets that no guess separates")
        return groups

    def is_mixed(rows: list[int]) -> bool:
        return any(targets[row] != targets[rows[0]] for row in rows)

    groups = list(filter(is_mixed, [list(range(len(secrets)))]))
    if has_own_table(game):  # it is quick, but only `reply` may have the last word
        groups = refine(groups, _ask_table)
    return sorted(refine(groups, _ask_reply))


def _ask_reply(game: TableGame, guesses: list[Guess], secrets: list[Secret]) -> list[Hashable]:
    rows = [tuple([game.reply(guess, secret) for guess in guesses]) for secret in secrets]
    for row in rows:
        require_hashable(row, "reply")
    return list(rows)


def _ask_table(game: TableGame, guesses: list[Guess], secrets: list[Secret]) -> list[Hashable]:
    """A table that is at fault tells nothing here, and is refused where it is next used."""
    table = game.table(guesses, secrets)
    if table is None or getattr(table, "shape", None) != (len(secrets), len(guesses)):
        return [None] * len(secrets)
    return [row.tobytes() for row in table]


def share_endings(
    game: TableGame, secrets: Sequence[Secret], alike: list[list[int]]
) -> dict[int, SharedEnding]:
    """By the number of each secret in the groups. Groups with the same targets end alike."""
    endings: dict[frozenset[Hashable], SharedEnding] = {}
    by_secret: dict[int, SharedEnding] = {}
    for rows in alike:
        targets = dict.fromkeys(game.target(secrets[row]) for row in rows)
        ending = SharedEnding(tuple(map(game.label, targets)))
        by_secret |= dict.fromkeys(rows, endings.setdefault(frozenset(targets), ending))
    return by_secret
