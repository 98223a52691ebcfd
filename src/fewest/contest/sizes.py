"""A game whose size varies from one play to the next, and the subtasks that divide its sizes."""

import inspect
import math
import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TypeAlias

from fewest.games.loader import build_game
from fewest.model.game import Game, get_arguments, get_origin
from fewest.model.game_checks import check_signature
from fewest.util.errors import InputError
from fewest.util.numbers import parse_int
from fewest.util.wording import quote

GivenSizes: TypeAlias = Mapping[str, range] | None
Limits: TypeAlias = dict[int, int]  # the guesses from each size on, in rising order of size

MAX_SIZE = 10**15
MAX_GUESSES = 10_000
SMALL_SIZES = 30
SUBTASK = re.compile(
    r"(?P<points>[1-9]\d{0,3})(?:[:,](?P<name>\w+)=(?P<range>[^:,]+\.\.[^:,]+))?"
    r"(?:[:,]guesses=(?P<guesses>\+?\d{1,5}))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Sizes:
    """Where no parameter varies, there is one size and no name."""

    game: Game
    name: str = ""
    values: range = range(1)

    @property
    def vary(self) -> bool:
        return len(self.values) > 1

    def make_game(self, size: int) -> Game:
        if not self.name:
            return self.game
        kind, origin = type(self.game), get_origin(self.game)
        places = list(inspect.signature(kind.__init__).parameters)[1:]
        return build_game(
            kind, dict(zip(places, origin.args, strict=False)) | origin.kwargs | {self.name: size}
        )

    def make_header(self, game: Game, size: int) -> str:
        """A program must be able to tell the size from it."""
        check_signature(game, Game.header)
        return f"{game.header()} {size}".strip() if self._hides_size else game.header()

    @cached_property
    def _hides_size(self) -> bool:
        ends = (self.make_game(self.values[end]) for end in (0, -1))
        return self.vary and len({game.header() for game in ends}) == 1


def read_sizes(game: Game, given: GivenSizes) -> Sizes:
    if not given:
        return Sizes(game)
    if not isinstance(given, Mapping) or len(given) > 1:
        raise InputError(
            f"only one parameter may vary, as in sizes={{'n': range(1, 501)}}, not {quote(given)}"
        )
    ((name, values),) = given.items()
    if type(get_arguments(game).get(name)) is not int:
        raise InputError(
            f"{quote(name)} is no whole-number parameter of the game, so it cannot vary"
        )
    if not (
        isinstance(values, range)
        and values.step == 1
        and 0 <= values.start < values.stop <= MAX_SIZE + 1
    ):
        raise InputError(
            f"{name} must go up in steps of 1, within 0 to {MAX_SIZE:,}, not as {quote(values)}"
        )
    return Sizes(game, name, values)


def parse_range(name: str, text: str) -> range:
    """As 1..500, with both ends."""
    low, _, high = (parse_int(end) for end in text.partition(".."))
    if low is None or high is None or not 0 <= low <= high <= MAX_SIZE:
        raise InputError(
            f"{name}={quote(text)} must be two whole numbers within 0 to {MAX_SIZE:,}, "
            "the smaller first, as in 1..500"
        )
    return range(low, high + 1)


def choose_sizes(values: range, count: int) -> list[int]:
    """About so many: the ends, the smallest, those where a halving search steps, and random ones."""
    if len(values) <= count:
        return list(values)
    steps = (factor * 2**power for power in range(values.stop.bit_length()) for factor in (2, 3))
    chosen = {*values[:SMALL_SIZES], *values[-2:]}
    chosen.update(step - gap for step in steps for gap in (0, 1) if step - gap in values)
    chance = Random(0)
    chosen.update([draw_size(values, chance) for _ in range(count - len(chosen))])
    return sorted(chosen)


def draw_size(values: range, chance: Random) -> int:
    """Half are drawn evenly, and half from every magnitude."""
    halvings = chance.choice([0, chance.randrange(len(values).bit_length())])
    return values[chance.randrange(len(values) >> halvings)]


@dataclass(frozen=True)
class Subtask:
    points: int
    sizes: range
    limits: Limits
    guesses: str = ""  # as it was given: "18", or "+2" for so many over the problem's limits

    def get_limit(self, size: int) -> int:
        return look_up(self.limits, size)


def look_up(limits: Limits, size: int) -> int:
    starts = list(limits)
    return limits[starts[bisect_right(starts, size) - 1]]


def parse_subtask(text: str, name: str, whole: Subtask) -> Subtask:
    """As 25:n=1..20,guesses=18. `name` is the parameter that varies."""
    found = SUBTASK.fullmatch("".join(str(text).split()))
    if not found:
        raise InputError(
            f"bad subtask {quote(text)}: write its points, then any sizes and any limit, as in "
            "25:n=1..20, 25:guesses=+2 or 25:n=1..20,guesses=18"
        )
    sizes, limits, guesses = whole.sizes, whole.limits, found["guesses"] or ""
    if found["name"]:
        sizes = parse_range(found["name"], found["range"])
        if found["name"] != name or sizes[0] not in whole.sizes or sizes[-1] not in whole.sizes:
            allowed = f"{name}={whole.sizes[0]}..{whole.sizes[-1]}" if name else "one size"
            raise InputError(f"bad subtask {quote(text)}: the problem has only {allowed}")
    if guesses:
        is_extra = guesses.startswith("+")
        limits = {size: int(guesses) + is_extra * limit for size, limit in limits.items()}
    if max(limits.values()) > MAX_GUESSES:
        raise InputError(f"bad subtask {quote(text)}: the most guesses are {MAX_GUESSES:,}")
    return Subtask(int(found["points"]), sizes, limits, guesses)


def divide_by_size(whole: Subtask) -> list[Subtask]:
    """Up to three subtasks, for 100 points: small sizes, middling ones and all."""
    count = len(whole.sizes)
    ends = {max(math.ceil(count ** (thirds / 3) - 1e-6), 3) for thirds in (1, 2)}
    parts = [whole.sizes[:end] for end in sorted(ends) if end < count]
    points = [20, 30][: len(parts)]
    shares = zip([*points, 100 - sum(points)], [*parts, whole.sizes], strict=True)
    return [Subtask(share, sizes, whole.limits) for share, sizes in shares]
