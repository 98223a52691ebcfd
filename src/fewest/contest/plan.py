"""Deals a package's games into test cases, so that every secret is played if it can be."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Literal, NamedTuple, TypeAlias

from fewest.contest.cases import share_out
from fewest.contest.families import Family, Secret
from fewest.contest.sizes import Subtask, look_up
from fewest.util.arguments import require_int
from fewest.util.errors import InputError
from fewest.util.wording import format_count, pluralize, quote

Cases: TypeAlias = int | Literal["all"] | None

DEFAULT_CASES = 96
CASES_FOR_GIVEN_GAMES = 150
MAX_CASES, MAX_GAMES_IN_CASE, MAX_GAMES = 10_000, 100_000, 2_000_000
# So that a case runs in a second or two: lines exchanged, and candidates that the referee sorts.
MAX_LINES, MAX_CANDIDATES = 30_000, 20_000_000
SEEDS, MAX_TIGHT_SIZES = 4, 32  # of the adversary
SAMPLE_SECRETS = 6  # that the sample's size should have


class Play(NamedTuple):
    size: int
    mode: str
    number: int


class Case(NamedTuple):
    subtask: int  # from 1; or 0
    name: str
    text: str


def check_counts(cases: Cases, games: int | None) -> tuple[Cases, int | None]:
    if isinstance(cases, str) and cases != "all":
        raise InputError(f"cases={quote(cases)} must be a whole number or 'all'")
    if cases not in (None, "all"):
        cases = require_int("cases", cases, 1, MAX_CASES)
    return cases, None if games is None else require_int("games", games, 1, MAX_GAMES_IN_CASE)


class Plan:
    """`subtasks` has one at least. The cases are marked with theirs only if `is_scored`."""

    def __init__(
        self,
        family: Family,
        subtasks: Sequence[Subtask],
        cases: Cases,
        games: int | None,
        *,
        is_scored: bool,
    ) -> None:
        self._family, self._chance = family, Random(0)
        needs = [family.count_secrets(subtask.sizes) for subtask in subtasks]
        adversaries = [self._list_adversaries(subtask) for subtask in subtasks]
        self.max_games, count = self._budget(sum(needs), sum(map(len, adversaries)), cases, games)
        self.sample = self._choose_sample()
        self.chosen = [
            (subtask, self._choose(subtask, max(share, 1), need))
            for subtask, share, need in zip(subtasks, share_out(count, needs), needs, strict=True)
        ]
        self.cases = [Case(0, "sample", self._spell(0, list(map(_fix, self.sample))))]
        self.games = 0  # in the hidden cases
        for number, (_, secrets) in enumerate(self.chosen, 1):
            for plays in self._deal(adversaries[number - 1], secrets, is_filled=games is not None):
                name = plays[0].mode if len(plays) == 1 else "games"
                self.cases.append(
                    Case(number * is_scored, name, self._spell(number * is_scored, plays))
                )
                self.games += len(plays)
        self.played = len({secret for _, secrets in self.chosen for secret in secrets})
        self.secrets = family.count_secrets(family.sizes.values)
        has_all = needs == [len(secrets) for _, secrets in self.chosen]
        self.is_complete = has_all and self.played == self.secrets and family.is_exhaustible

    def _budget(
        self, secrets: int, adversaries: int, cases: Cases, games: int | None
    ) -> tuple[int, int]:
        """The games in a case, and the fixed secrets in all."""
        if cases == "all":
            games = games or 1
            count = -(-secrets // games)
            if count > MAX_CASES:
                raise InputError(
                    f"cases='all' would be {format_count(count)} test cases, and the most is {MAX_CASES:,}"
                )
            fixed = secrets
        else:
            count = int(cases or (CASES_FOR_GIVEN_GAMES if games else DEFAULT_CASES))
            if games is None:
                enough = 1 if secrets <= count else -(-(secrets + adversaries) // count)
                games = max(min(enough, self._count_quick_games(), MAX_GAMES // count), 1)
            fixed = min(secrets, count if games == 1 else max(count * games - adversaries, 1))
        if fixed > MAX_GAMES:
            raise InputError(
                f"that would be {format_count(fixed)} games, and the most is {MAX_GAMES:,}"
            )
        return games, fixed

    def _count_quick_games(self) -> int:
        family = self._family
        candidates = max((len(data.get("secrets", ())) for data in family.data.values()), default=0)
        return min(
            MAX_LINES // (max(family.optima.values()) + 1), MAX_CANDIDATES // (candidates + 1)
        )

    def _list_adversaries(self, subtask: Subtask) -> list[Play]:
        """At the largest size, and at those that leave no guess to spare."""
        optima, sizes = self._family.optima, subtask.sizes
        tight = [size - 1 for one, size in pairwise(optima) if optima[one] < optima[size]]
        tight = [size for size in tight if size in sizes[:-1] and look_up(optima, size)]
        plays = [Play(sizes[-1], "adversary", seed) for seed in range(1, SEEDS + 1)]
        return plays + [Play(size, "adversary", 1) for size in tight[:MAX_TIGHT_SIZES]]

    def _choose_sample(self) -> list[Secret]:
        """A small size. Where cases hold several games it has a second, of the next size."""
        values, count, sample = self._family.sizes.values, self._count_secrets, []
        first = next((size for size in values if count(size) >= SAMPLE_SECRETS), values[-1])
        for size in (first, min(first + 1, values[-1]))[: self.max_games]:
            replay = self._family.replays.get(size)
            secrets = self._chance.sample(range(count(size)), min(count(size), 2))
            sample.append(
                (size, secrets[-1] if replay and secrets[0] == replay.hardest else secrets[0])
            )
        return sample

    def _choose(self, subtask: Subtask, count: int, every: int) -> list[Secret]:
        if count < every:
            return self._family.choose_secrets(subtask, count, self.sample[0])
        return [
            (size, secret) for size in subtask.sizes for secret in range(self._count_secrets(size))
        ]

    def _count_secrets(self, size: int) -> int:
        return self._family.count_secrets(range(size, size + 1))

    def _deal(
        self, adversaries: list[Play], secrets: list[Secret], *, is_filled: bool
    ) -> list[list[Play]]:
        fixed, games = list(map(_fix, secrets)), self.max_games
        if games == 1:
            return [[play] for play in adversaries + fixed]
        self._chance.shuffle(fixed)  # so that no game tells anything of the next
        plays = adversaries + fixed
        if is_filled:
            plays += self._chance.choices(fixed, k=-len(plays) % games)
        count = -(-len(plays) // games)
        # The referee loads a size once for all its games.
        return [sorted(plays[at::count], key=lambda play: play.size) for at in range(count)]

    def _spell(self, subtask: int, plays: list[Play]) -> str:
        vary = self._family.sizes.vary
        lines = [f"subtask {subtask}"] if subtask else []
        lines += [
            f"{mode} {number} {size}" if vary else f"{mode} {number}"
            for size, mode, number in plays
        ]
        return "\n".join(lines) + "\n"

    def describe(self) -> str:
        cases, secrets = (
            pluralize(len(self.cases) - 1, "test case"),
            pluralize(self.secrets, "secret"),
        )
        each = f", up to {self.max_games:,} in each" if self.max_games > 1 else ""
        start = f"There are {pluralize(self.games, 'game')} in {cases}{each}. They play the adversary and"
        if self.is_complete:
            return f"{start} all {secrets}."
        played = f"{self.played:,} of {secrets}"
        if self.played == self.secrets:
            but = (
                "in every subtask"
                if self._family.is_exhaustible
                else "every reply that they can give"
            )
            played = f"all {secrets}, but not {but}"
        return f"{start} {played}, so a wrong program may pass."


def _fix(secret: Secret) -> Play:
    return Play(secret[0], "secret", secret[1] + 1)
