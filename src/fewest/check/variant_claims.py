"""Claims about lies and boards. docs/internals/proofs.md has the argument for each floor."""

import itertools
import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from fewest.check.claims import list_rooms
from fewest.check.position_claims import PositionClaims
from fewest.check.table import Points, Table, check_symmetry
from fewest.model.game import Guess, Position
from fewest.model.objective import AVERAGE
from fewest.model.problem import Problem, State
from fewest.model.proof_file import ProofRecord
from fewest.model.variants.boards import BoardRules, Boards
from fewest.model.variants.lies import Doubts, LieRules, list_levels
from fewest.model.variants.rules import MAX_REMEMBERED, VariantRules
from fewest.util.bits import list_bits
from fewest.util.errors import InputError
from fewest.util.groups import list_elements
from fewest.util.numbers import INFINITY, Exact, Value

MAX_SYMMETRIES = 32  # each at least doubles the group
MAX_TURNS = 60  # for volumes in floating point
MARGIN = 1 + 1e-10


class VariantClaims(PositionClaims):
    """Unless it is plain, a pass over the table first sets aside the guesses that floors refute."""

    rules: VariantRules

    def __init__(self, problem: Problem, *, is_plain: bool) -> None:
        super().__init__(problem)
        base, self.is_plain = self.rules.base, is_plain
        self.table = table = Table(Problem(base, base.start(), problem.objective), not is_plain)
        self.columns = np.ascontiguousarray(table.cells.T)
        self.cheapest = min(map(self.rules.cost, table.guesses), default=0)
        replies = np.array([len(np.unique(column)) for column in self.columns], np.intp)
        if self.rules.must_guess_secret:
            replies[table.own_columns] -= 1
        self.branches = int(replies.max(initial=2))
        self._generators: list[Points] = []
        self._group: NDArray[np.uint16] | None = None

    def add(self, record: ProofRecord) -> None:
        if record.keys() != {"guesses", "secrets"}:
            super().add(record)
            return
        if self._group is not None or len(self._generators) == MAX_SYMMETRIES:
            raise InputError(
                f"up to {MAX_SYMMETRIES} symmetries may come, and only before the claims"
            )
        checked = check_symmetry(self.table, record.guesses or [], record.secrets or [])
        self._generators.append(np.array(checked))

    def list_guesses_to_refute(self, state: State, lower: Value) -> Iterable[Guess]:
        sets = self.list_sets(state.position)
        columns = self._list_leaders(sets)
        if not self.is_plain and lower != INFINITY:
            columns = self.drop_refuted(state.position, columns, lower)
        return [self.table.guesses[column] for column in columns.tolist()]

    def _list_leaders(self, sets: list[list[int]]) -> Points:
        """The first guess of each orbit, under the symmetries that keep each of these sets."""
        guesses = len(self.table.guesses)
        if self._group is None:
            _, self._group = list_elements(self._generators)
        if not self._generators or self._group.shape[1] == 1:
            return np.arange(guesses)
        colours = np.zeros(len(self._group), np.intp)
        for colour, rows in enumerate(sets, 1):
            colours[guesses:][rows] = colour
        kept = np.arange(self._group.shape[1])
        for point in (guesses + row for rows in sets for row in rows):
            kept = kept[colours[self._group[point][kept]] == colours[point]]
            if len(kept) == 1:
                break
        return np.flatnonzero(self._group[:guesses, kept].min(axis=1) == np.arange(guesses))

    @abstractmethod
    def list_sets(self, position: Position) -> list[list[int]]:
        """The candidates, in sets that have nothing in common."""

    @abstractmethod
    def drop_refuted(self, position: Position, columns: Points, lower: Value) -> Points: ...


class LieClaims(VariantClaims):
    rules: LieRules

    def __init__(self, problem: Problem, *, is_plain: bool) -> None:
        super().__init__(problem, is_plain=is_plain)
        self._targets_differ = len(set(self.table.targets)) == len(self.table.targets)
        self._find_volume, self._find_room = cache(self._add_up_volume), cache(self._add_up_room)
        self._find_depth = lru_cache(MAX_REMEMBERED)(self._count_turns)
        self._reply_count = int(self.columns.max(initial=0)) + 1

    def list_sets(self, position: Doubts) -> list[list[int]]:
        return list_levels(position)

    def find_floor(self, state: State) -> Value:
        position = state.position
        if self.rules.has_ended(position):
            return 0
        if self._targets_differ:
            within = tuple([secrets.bit_count() for secrets in position.sets])
        else:
            targets = self.table.targets
            within = tuple(len({targets[row] for row in list_bits(each)}) for each in position.sets)
        depth = self._find_depth(within)
        return INFINITY if depth > state.left else depth * self.cheapest

    def _count_turns(self, within: tuple[int, ...]) -> int:
        """`within` counts the targets that at most 0, 1, 2... replies deny."""
        counts = [more - fewer for more, fewer in zip(within, (0, *within), strict=False)][::-1]
        most = max(lies for lies, count in enumerate(counts) if count)
        for turns in itertools.count():
            volume = sum(
                count * self._find_volume(turns, lies) for lies, count in enumerate(counts)
            )
            if volume <= self._find_room(turns, most):
                break
        return turns + self.rules.must_guess_secret

    def _add_up_volume(self, turns: int, lies: int) -> int:
        return sum(math.comb(turns, told) * (self.branches - 1) ** told for told in range(lies + 1))

    def _add_up_room(self, turns: int, lies: int) -> int:
        if not turns:
            return 1
        win = self._find_volume(turns, lies) if self.rules.must_guess_secret else 0
        return self.branches * self._find_room(turns - 1, lies) + win

    def drop_refuted(self, position: Doubts, columns: Points, lower: Value) -> Points:
        """Those with a part that is too full for all the guesses that cost less than `lower`."""
        must_guess, table = self.rules.must_guess_secret, self.table
        turns = -(-lower // self.cheapest) - 2 - must_guess if self.cheapest else -1
        if not 0 <= turns < MAX_TURNS or not len(columns):
            return columns
        turns = int(turns)
        lies_left: dict[Hashable, tuple[int, int]] = {}
        for lies, level in enumerate(reversed(list_levels(position))):
            lies_left |= {table.targets[row]: (row, lies) for row in level}
        rows, left = np.array(list(lies_left.values())).T
        volumes = np.array(
            [float(self._find_volume(turns, lies)) for lies in range(-1, max(left) + 1)]
        )
        if_true, if_false = volumes[left + 1], volumes[left]
        is_denied = np.ones((len(columns), len(rows)), bool)
        if must_guess:  # the guess itself is in no part that goes on
            is_denied = columns[:, None] != np.take(table.own_columns, rows)
        places = (
            self.columns[columns][:, rows] + self._reply_count * np.arange(len(columns))[:, None]
        )
        gains = np.bincount(
            places.ravel(),
            (is_denied * (if_true - if_false)).ravel(),
            self._reply_count * len(columns),
        )
        fullest = (is_denied * if_false).sum(axis=1) + gains.reshape(len(columns), -1).max(axis=1)
        return np.asarray(columns[fullest <= self._find_room(turns, int(max(left))) * MARGIN])


class BoardClaims(VariantClaims):
    rules: BoardRules

    def __init__(self, problem: Problem, *, is_plain: bool) -> None:
        super().__init__(problem, is_plain=is_plain)
        self._weigh_hits = lru_cache(MAX_REMEMBERED)(self._list_hits)
        self._find_floor = lru_cache(16 * MAX_REMEMBERED)(self._count)

    def identify(self, position: Boards) -> tuple[Boards, Exact]:
        """The order of the boards does not matter, nor anything but the weight of those that ended."""
        rules, open_boards, ended = self.rules, [], 1
        for board in position:
            if rules.is_open(board):
                open_boards.append(board)
            elif self.problem.objective.is_weighted:
                ended *= rules.weigh_board(board)  # type: ignore[assignment]
        return tuple(sorted(open_boards)), ended

    def list_sets(self, position: Boards) -> list[list[int]]:
        return [list_bits(board) for board in self._count_boards(position)]

    def list_guesses_to_refute(self, state: State, lower: Value) -> Iterable[Guess]:
        """A secret that is known, and must still be guessed, may as well be guessed at once."""
        known = [rows[0] for rows in self.list_sets(state.position) if len(rows) == 1]
        if known:
            return [self.table.secrets[min(known)]]
        return super().list_guesses_to_refute(state, lower)

    def find_floor(self, state: State) -> Value:
        boards, ended = self.identify(state.position)
        if not boards:
            return 0
        if state.left <= 0 or not self.problem.objective.has_strict_cap:
            return self.problem.forfeit(state.position) if state.left <= 0 else 0
        depth, total = self._find_floor(boards)
        if depth > state.left:
            return INFINITY
        return self.cheapest * (total * ended if self.problem.objective == AVERAGE else depth)

    def _count_boards(self, position: Boards) -> Counter[int]:
        """The open ones. They have had the same guesses, so two are equal or have nothing in common."""
        return Counter(filter(self.rules.is_open, position))

    def _count(self, position: Boards) -> tuple[int, Exact]:
        """The least guesses at worst, and in total."""
        boards, must_guess, targets = (
            Counter(position),
            self.rules.must_guess_secret,
            self.table.targets,
        )
        most = max(len({targets[row] for row in list_bits(board)}) for board in boards)
        depth, weight = (
            len(list_rooms(most, self.branches, must_guess)) - 1,
            self.rules.weight(position),
        )
        if not must_guess:
            return depth, weight
        wins = sum(min(board.bit_count(), count) for board, count in boards.items())
        can_miss = all(board.bit_count() > count for board, count in boards.items())
        hits = self._map_hits(position).values() if self.problem.objective == AVERAGE else [0]
        return max(depth, wins + can_miss), sum(hits) + weight - max(hits)

    def _map_hits(self, position: Boards) -> dict[int, Exact]:
        """For each secret, the weight of the games in which some open board has it."""
        hits: dict[int, Exact] = {}
        for board, count in self._count_boards(position).items():
            others = self.rules.weight(tuple(each for each in position if each != board))
            hits |= {row: others * weight for row, weight in self._weigh_hits(board, count)}
        return hits

    def _list_hits(self, board: int, count: int) -> list[tuple[int, Exact]]:
        whole, weights = self.rules.weigh_board(board), self.rules.base.weights
        return [(row, whole**count - (whole - weights[row]) ** count) for row in list_bits(board)]

    def drop_refuted(self, position: Boards, columns: Points, lower: Value) -> Points:
        """Those that miss too often, and all but one of those that do the same."""
        table, boards = self.table, self._count_boards(position)
        if self.rules.must_guess_secret and self.problem.objective == AVERAGE:
            hits = self._map_hits(position)
            after_miss = sum(hits.values()) + self.rules.weight(position)
            if after_miss * self.cheapest >= lower:
                likely = [row for row in hits if (after_miss - hits[row]) * self.cheapest < lower]
                return np.intersect1d(columns, [table.own_columns[row] for row in likely]).astype(
                    np.intp
                )
        rows = [row for board in boards for row in list_bits(board)]
        distinct: dict[Hashable, int] = {}
        own_rows = {table.own_columns[row]: row for row in rows if self.rules.must_guess_secret}
        for column, cells in zip(
            columns.tolist(), self.columns[columns][:, rows].tolist(), strict=True
        ):
            pattern = tuple(map(cells.index, cells))
            distinct.setdefault((pattern, table.costs[column], own_rows.get(column)), column)
        return np.array(list(distinct.values()), np.intp)
