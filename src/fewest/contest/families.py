"""All the sizes of a package's game, solved: by search, or by Hotter Colder's construction."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, takewhile
from random import Random
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fewest.contest.cases import (
    Replay,
    Turns,
    choose_secrets,
    find_failures,
    share_out,
    trace_rival,
)
from fewest.contest.ioi import list_awkward_secrets
from fewest.contest.referees import (
    GraphReferee,
    IntervalReferee,
    Referee,
    Rival,
    normalize_line,
    require_distinct,
)
from fewest.contest.sizes import MAX_SIZE, Limits, Sizes, Subtask, choose_sizes, draw_size, look_up
from fewest.contest.table_referee import TableReferee, check_size
from fewest.games.hotter_colder.bounds import MIN_N_OF_THEOREM, compute_optimum
from fewest.games.hotter_colder.constructions import (
    CONSTRUCTIONS,
    Construction,
    Games,
    Numbers,
    find_next_guess,
    play_all,
)
from fewest.games.hotter_colder.game import HotterColder
from fewest.model.game import Game, TableGame
from fewest.model.problem import make_problem
from fewest.model.replies import Indices
from fewest.model.rules import RuleName
from fewest.model.table_rules import TableRules
from fewest.render.strategy import get_tree
from fewest.search.solve import solve
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, TooLargeError

Secret: TypeAlias = tuple[int, int]  # a size, and a secret's number in it, from 0
Chosen: TypeAlias = Sequence[tuple[Subtask, Sequence[Secret]]]

MAX_SEARCHED_SIZES = 200
MAX_BULK = 3  # times the data that one size may have
AWKWARD_SIZES = 200


class Loser(NamedTuple):
    """A plausible player that is sure to fail some subtask."""

    name: str
    about: str
    template: str
    replays: Mapping[int, Replay]
    fails_all: bool  # or else it is sure to pass some subtask


class Family(ABC):
    kind: str  # of its referee
    template: str  # of its accepted solutions
    optima: Limits
    replays: dict[int, Replay]  # by size: an optimal strategy, where one is stored
    data: dict[int, dict[str, Any]]  # by size: the referee's constants
    confirm = False
    is_exhaustible = True  # the fixed secrets lead down every line of replies

    def __init__(self, sizes: Sizes) -> None:
        self.sizes = sizes
        self.make_header = cache(self._make_header)  # it builds that size's game

    def _make_header(self, size: int) -> str:
        return normalize_line(self.sizes.make_header(self.sizes.make_game(size), size))

    @abstractmethod
    def count_secrets(self, sizes: range) -> int: ...

    @abstractmethod
    def choose_secrets(self, subtask: Subtask, count: int, sample: Secret) -> list[Secret]:
        """So many of the subtask's, where that is not all of them."""

    @abstractmethod
    def play(self, size: int, secret: int) -> tuple[Turns, str]:
        """What an accepted solution writes and reads, and its last label."""

    @abstractmethod
    def find_slack(self, subtask: Subtask, secrets: Sequence[Secret]) -> int | None:
        """The fewest guesses that it has to spare on one of these, if it can waste them."""

    @abstractmethod
    def list_losers(self, chosen: Chosen) -> Iterator[Loser]: ...


def make_family(sizes: Sizes, rule: RuleName, threads: int | None) -> Family:
    game = sizes.game
    is_plain = (
        isinstance(game, HotterColder) and game.header() == str(game.n) and sizes.name in ("", "n")
    )
    if not (is_plain and make_problem(game, rule=rule).rules.has_intervals):
        return Searched(sizes, rule, threads)
    n = int(game.header())
    return Constructed(sizes if sizes.name else Sizes(game, "", range(n, n + 1)), rule)


def _solve(referee: Referee, rule: RuleName, threads: int | None) -> tuple[Replay, int]:
    strategy = solve(referee.rules.game, rule=rule, threads=threads).strategy
    if strategy is None:
        raise InputError("too large for a package: the search gives no strategy to replay")
    tree = get_tree(strategy)
    return Replay(referee, tree.nodes), int(tree.tally.worst)


def _make_referee(game: Game, rule: RuleName) -> Referee:
    size = game.size() if isinstance(game, TableGame) else None
    if size:  # refuses a huge game before its secrets are listed
        check_size(*size)
    rules = make_problem(game, rule=rule).rules
    if not rules.unit_costs:
        raise InputError("a package limits the number of guesses, so its game cannot have costs")
    return TableReferee(rules) if isinstance(rules, TableRules) else GraphReferee(rules)


class Searched(Family):
    """Each size has its own data, and its own strategy to replay."""

    template = "solution"

    def __init__(self, sizes: Sizes, rule: RuleName, threads: int | None) -> None:
        super().__init__(sizes)
        if len(sizes.values) > MAX_SEARCHED_SIZES:
            raise TooLargeError(
                f"too large for a package: it has {len(sizes.values):,} sizes, and each needs a "
                f"search and data of its own; the most is {MAX_SEARCHED_SIZES}"
            )
        referees: dict[int, Referee] = {}
        for size in reversed(sizes.values):  # the largest is the likeliest to be refused
            check_deadline("listing the replies")
            referees[size] = last = _make_referee(sizes.make_game(size), rule)
            if sum(each.bulk for each in referees.values()) > MAX_BULK:
                raise TooLargeError(
                    f"too large for a package: together its sizes have over {MAX_BULK} times the "
                    "data that one game may have"
                )
        if len({(each.kind, each.confirm) for each in referees.values()}) > 1:
            raise InputError("the secret must be guessed in every size, or in none")
        self.kind, self.confirm, self._rule = last.kind, last.confirm, rule
        self.is_exhaustible = all(each.is_exhaustible for each in referees.values())
        self.replays, self.optima, self.data = {}, {}, {}
        headers = require_distinct(map(self.make_header, sizes.values), "sizes")
        for size, header in zip(sizes.values, headers, strict=True):
            referee = referees[size]
            self.replays[size], self.optima[size] = _solve(referee, rule, threads)
            shared = {
                "header": header,
                "confirm": self.confirm,
                "secret_count": referee.secret_count,
            }
            self.data[size] = referee.constants | shared
        self._find_failures = cache(self._try_rivals)

    def count_secrets(self, sizes: range) -> int:
        return sum(self.replays[size].referee.secret_count for size in sizes)

    def _try_rivals(self, size: int, limit: int) -> dict[Rival, Indices]:
        return find_failures(self.replays[size].referee, limit)

    def choose_secrets(self, subtask: Subtask, count: int, sample: Secret) -> list[Secret]:
        chosen: list[Secret] = []
        counts = [self.replays[size].referee.secret_count for size in subtask.sizes]
        for size, every, share in zip(subtask.sizes, counts, share_out(count, counts), strict=True):
            secrets: Sequence[int] = range(share)
            if 0 < share < every:
                optimal = self.replays[size]
                required = [sample[1] if sample[0] == size else None, optimal.hardest]
                failures = list(self._find_failures(size, subtask.get_limit(size)).values())
                secrets = choose_secrets(
                    share, [s for s in required if s is not None], failures, optimal
                )
            chosen += [(size, secret) for secret in secrets]
        return chosen

    def play(self, size: int, secret: int) -> tuple[Turns, str]:
        return self.replays[size].play(secret)

    def find_slack(self, subtask: Subtask, secrets: Sequence[Secret]) -> int | None:
        played = set(secrets) if self._rule != "consistent" else set()
        slacks = (
            subtask.get_limit(size) - optimum
            for size, optimum in self.optima.items()
            if optimum > self.confirm and (size, self.replays[size].hardest) in played
        )
        return min(slacks, default=None)

    def list_losers(self, chosen: Chosen) -> Iterator[Loser]:
        """The first of each kind that is caught. It plays its own way only at the largest size."""
        size = max(subtask.sizes[-1] for subtask, _ in chosen)
        meeting = [(subtask, set(secrets)) for subtask, secrets in chosen if size in subtask.sizes]
        limit = max(subtask.get_limit(size) for subtask, _ in meeting)
        kinds = set()
        for rival, failed in self._find_failures(size, limit).items():
            lost = {(size, secret) for secret in failed.tolist()}
            if rival.kind in kinds or any(lost.isdisjoint(secrets) for _, secrets in meeting):
                continue
            if replay := trace_rival(self.replays[size].referee, rival, limit):
                kinds.add(rival.kind)
                where = " at the largest size" if self.sizes.vary else ""
                about = f"{rival.about}{where}, and so runs out of guesses on some secrets."
                replays = self.replays | {size: replay}
                yield Loser(rival.kind, about, self.template, replays, len(meeting) == len(chosen))


class Constructed(Family):
    """Hotter Colder. Its referee holds the rules, and its solutions the theorem's strategy."""

    kind, template = "intervals", "construction"

    def __init__(self, sizes: Sizes, rule: RuleName) -> None:
        super().__init__(sizes)
        values = sizes.values
        if values[-1] > MAX_SIZE:
            raise TooLargeError(f"too large for a package: the most is n={MAX_SIZE:,}")
        self.replays, self.optima, self.data = {}, {}, {}
        for n in takewhile(lambda n: n < MIN_N_OF_THEOREM, values):
            referee = IntervalReferee(make_problem(HotterColder(n)).rules)
            self.replays[n], self.optima[n] = _solve(referee, rule, 1)
        for n in [values[0], *(3 << power for power in range(values.stop.bit_length()))]:
            if n in values and n >= MIN_N_OF_THEOREM:
                self.optima[n] = compute_optimum(n)
        self.optima = dict(sorted(self.optima.items()))

    def count_secrets(self, sizes: range) -> int:
        return len(sizes) * (sizes[0] + sizes[-1]) // 2

    def choose_secrets(self, subtask: Subtask, count: int, sample: Secret) -> list[Secret]:
        """Up to a quarter play out the small sizes, up to half are awkward, and the rest random."""
        sizes, chance = subtask.sizes, Random(0)
        small = sizes[
            : sum(1 for _ in takewhile(lambda total: total <= count // 4, accumulate(sizes)))
        ]
        awkward = [
            (n, j - 1) for n in choose_sizes(sizes, AWKWARD_SIZES) for j in list_awkward_secrets(n)
        ]
        first = [sample] if sample[0] in sizes else []
        first += [(sizes[-1], 0), (sizes[-1], sizes[-1] - 1)]
        first += [(n, secret) for n in small for secret in range(n)]
        first += chance.sample(awkward, min(len(awkward), count // 2))
        chosen = set(list(dict.fromkeys(first))[:count])
        while len(chosen) < count:
            n = draw_size(sizes, chance)
            chosen.add((n, chance.randrange(n)))
        return sorted(chosen)

    def play(self, size: int, secret: int) -> tuple[Turns, str]:
        if size in self.replays:
            return self.replays[size].play(secret)
        game, turns = HotterColder(size), Turns()
        position = game.start()
        while game.answer(position) is None:
            guess = find_next_guess(CONSTRUCTIONS["best"], size, position, len(turns))
            reply, position = IntervalReferee.find_part(game.parts(position, guess), secret)
            turns.append((f"? {guess}", str(reply)))
        return [*turns, (f"! {secret + 1}", None)], str(secret + 1)

    def find_slack(self, subtask: Subtask, secrets: Sequence[Secret]) -> int | None:
        slacks = [
            subtask.get_limit(n) - look_up(self.optima, n)
            for n, secret in secrets
            if n in self.replays and n > 1 and secret == self.replays[n].hardest
        ]
        large = [(n, secret) for n, secret in secrets if n not in self.replays]
        if large:
            slacks.append(_count_spare_guesses(CONSTRUCTIONS["best"], subtask, large))
        return min(slacks, default=None)

    def list_losers(self, chosen: Chosen) -> Iterator[Loser]:
        middle = Construction(_guess_middle)
        fails = [_count_spare_guesses(middle, *each) < 0 for each in chosen]
        # Where it passes only some of the secrets, the adversary may still beat it.
        is_sure = all(fails) or any(
            not has_failed and len(secrets) == self.count_secrets(subtask.sizes)
            for has_failed, (subtask, secrets) in zip(fails, chosen, strict=True)
        )
        if any(fails) and is_sure:
            about = "Guesses the middle candidate, and so runs out of guesses on some secrets."
            yield Loser("consistent", about, "middle", {}, all(fails))


def _guess_middle(games: Games) -> Numbers:
    middle = (games.low + games.high + 1) // 2
    return np.asarray(middle - (middle == games.last))


def _count_spare_guesses(player: Construction, subtask: Subtask, secrets: Sequence[Secret]) -> int:
    """The least that any of these games leaves, or -1."""
    n, numbers = np.array(secrets).T
    steps = np.searchsorted(list(subtask.limits), n, "right") - 1
    limits = np.array(list(subtask.limits.values()))[steps]
    calls, _ = play_all(player, n, numbers + 1, limits + 1)
    return int((limits - calls).min())
