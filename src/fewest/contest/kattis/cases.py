"""Chooses a package's fixed secrets, so that a wrong program is likely to fail on one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Literal, TypeAlias

import numpy as np

from fewest.contest.kattis.referee import Referee
from fewest.contest.kattis.steps import Step, list_leaves
from fewest.matrix.tabulate import Indices
from fewest.util.arguments import require_int
from fewest.util.errors import InputError
from fewest.util.wording import format_count, quote

Cases: TypeAlias = int | Literal["all"] | None
DEFAULT_CASES, MAX_CASES = 150, 10_000
ADVERSARIES = 4
# What catching a player is worth, by the times it has been caught. A second and third secret
# help to catch players like it.
WORTH = np.array([1e8, 1e4, 1, 0])


def count_cases(cases: Cases, secret_count: int) -> int:
    if cases is None:
        return min(DEFAULT_CASES, secret_count)
    if not isinstance(cases, str):
        return min(require_int("cases", cases, 1, MAX_CASES), secret_count)
    if cases != "all":
        raise InputError(f"cases={quote(cases)} must be a whole number or 'all'")
    if secret_count > MAX_CASES:
        raise InputError(
            f"cases='all' would be {format_count(secret_count)} test cases, "
            f"and the most is {MAX_CASES:,}"
        )
    return secret_count


def choose_sample(secret_count: int, hardest: int | None) -> int:
    """Any secret but the hardest."""
    first, second = Random(0).sample(range(secret_count), 2)
    return second if first == hardest else first


def choose_secrets(
    referee: Referee,
    count: int,
    required: Iterable[int],
    failures: Sequence[Indices],
    optimal: list[Step],
) -> list[int]:
    """`failures` holds, for each rival player, the secrets on which it breaks the limit."""
    secrets = range(referee.secret_count)
    chance = Random(0)
    if count == len(secrets):
        return list(secrets)
    chosen: set[int] = set()

    def add(more: Iterable[int], until: int = count) -> None:
        fresh = (secret for secret in more if secret not in chosen)
        for secret in islice(fresh, max(until - len(chosen), 0)):
            chosen.add(secret)

    add([*required, secrets[0], secrets[-1], secrets[1], secrets[-2]])
    add(_catch_players(failures, sorted(chosen)))
    deepest = _list_deepest_secrets(referee, optimal)
    halfway = (len(chosen) + count + 1) // 2
    add(chance.sample(deepest, len(deepest)), until=halfway)
    add(chance.sample(secrets, count))
    return sorted(chosen)


def name_cases(secrets: Sequence[int]) -> dict[str, str]:
    """The line of each hidden test case. Numbers have one width, since cases run in order of name."""
    cases = [("adversary", seed) for seed in range(1, ADVERSARIES + 1)]
    cases += [("secret", secret + 1) for secret in secrets]
    width = max(2, len(str(len(cases))))
    return {
        f"secret/{index:0{width}}-{mode}": f"{mode} {number}"
        for index, (mode, number) in enumerate(cases, 1)
    }


def _catch_players(failures: Sequence[Indices], chosen: list[int]) -> Iterator[int]:
    """Greedy set cover: each next secret catches the most players that are not yet caught."""
    if not failures:
        return
    secrets = np.unique(np.concatenate(failures))
    fails = np.zeros((len(failures), len(secrets)))
    for player, failed in enumerate(failures):
        fails[player, np.searchsorted(secrets, failed)] = 1
    taken = np.isin(secrets, chosen)
    while True:
        caught = fails[:, taken].sum(axis=1).astype(np.intp)
        worth = WORTH[caught.clip(max=len(WORTH) - 1)]  # by player
        gains = np.where(taken, 0, worth @ fails)
        best = int(gains.argmax())
        if not gains[best]:
            return
        taken[best] = True
        yield int(secrets[best])


def _list_deepest_secrets(referee: Referee, optimal: list[Step]) -> list[int]:
    """A secret from each of the strategy's longest games."""
    leaves = list(list_leaves(referee, optimal))
    longest = max((leaf.guesses for leaf in leaves), default=0)
    return [leaf.secrets[0] for leaf in leaves if leaf.guesses == longest]
