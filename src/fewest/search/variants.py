"""Lies and boards, on the graph search. Their positions are compiled, in cpp/variants/."""

import math
from array import array
from collections import Counter
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import cast

import numpy as np

from fewest.model.game import Guess, Position
from fewest.model.greedy import (
    ENTROPY,
    FIRST_CANDIDATE,
    INFORMATION_PER_COST,
    NAMED_RULES,
    GreedyPlayer,
    Ratings,
    TableGreedyPlayer,
    is_tied,
)
from fewest.model.objective import OBJECTIVES, Objective
from fewest.model.problem import Cap, Problem, State
from fewest.model.replies import ReplySource
from fewest.model.solver import Goal, ProofWriter, encode_record
from fewest.model.table_rules import Candidates
from fewest.model.variants.boards import BoardRules, Boards, list_board
from fewest.model.variants.lies import Doubts, LieRules, list_levels
from fewest.model.variants.rules import VariantRules
from fewest.search import _core
from fewest.search.graph import Asker, GraphSolver
from fewest.search.matrix import KernelGame
from fewest.search.rating import Scout, Sighting, rate_columns
from fewest.util.bits import list_bits
from fewest.util.errors import TooLargeError
from fewest.util.groups import list_elements
from fewest.util.numbers import Value
from fewest.util.resources import check_memory
from fewest.util.wording import format_count

LEVELS = 16  # as in cpp/variants/lies.hpp
MAX_SEARCHED = 1_000_000  # candidates of all boards together; a guess may have as many parts


class _Compiled:
    """The table game's replies, and the kind of position that is played on them."""

    def __init__(self, rules: VariantRules, objective: Objective) -> None:
        self.rules, base = rules, rules.base
        traits = objective.is_weighted, objective.uses_costs
        like = next(
            each for each in OBJECTIVES.values() if (each.is_weighted, each.uses_costs) == traits
        )
        matrix = KernelGame(Problem(base, base.start(), like), ReplySource(base))
        check_memory(2 * matrix.table.size, "a second copy of the replies")
        order, places = matrix.columns, matrix.columns.argsort()
        self.weights = list(matrix.game.weights)
        self.costs: list[int] = np.take(np.array(matrix.game.costs, np.int64), places).tolist()
        self.cost_scale, self.weight_scale = matrix.cost_scale, matrix.scale // matrix.cost_scale
        own = order[matrix.own_columns].tolist() if rules.must_guess_secret else []
        self._table = _core.VariantTable(own, matrix.targets, self.weights, self.costs)
        self._table.fill(matrix.table, order.tolist())
        self._declared = [
            np.concatenate([order[each.on_guesses][places], each.on_secrets + len(order)])
            for each in matrix.symmetries
        ]
        self._is_weighted = objective.is_weighted
        self.kind: _core.Lies | _core.Boards = (
            _core.Lies(self._table)
            if isinstance(rules, LieRules)
            else _core.Boards(self._table, objective.is_weighted, objective.has_strict_cap)
        )

    @cached_property
    def symmetries(self) -> list[list[int]]:
        """From now on it uses these. Each permutes the guesses, and after them the secrets."""
        generators, elements = list_elements(self._declared)
        if generators:
            self._table.set_group(elements)
        return [each.tolist() for each in generators]

    def encode(self, position: Position) -> Position:
        if isinstance(self.rules, BoardRules):
            return self._encode_boards(self.rules, position)
        if self.rules.has_ended(position):
            return b""
        levels = enumerate(reversed(list_levels(position)))
        return array(
            "I", sorted(row * LEVELS + left for left, rows in levels for row in rows)
        ).tobytes()

    def _encode_boards(self, rules: BoardRules, position: Boards) -> Position:
        words, ended = array("I"), 1
        for board, count in sorted(Counter(position).items(), key=lambda each: each[0] & -each[0]):
            rows = list_board(board)
            if rules.is_open(board):
                words.extend([count, len(rows), *rows])
            elif self._is_weighted:
                ended *= sum(map(self.weights.__getitem__, rows)) ** count
        return words.tobytes() if ended == 1 else (words.tobytes(), ended)


_compile = lru_cache(maxsize=2)(_Compiled)  # for one game's solver, beams and advice


class _CompiledAsker(Asker):
    def __init__(self, problem: Problem, reserve: float) -> None:
        self.compiled = _compile(cast("VariantRules", problem.rules), problem.objective)
        super().__init__(problem, reserve)
        kind = self.compiled.kind
        vars(self).update(meet=kind.meet, parts=kind.parts, checked_parts=kind.parts)
        self.survey, self.rank = kind.survey, kind.rank

    def encode(self, position: Position) -> Position:
        return self.compiled.encode(position)

    def make_floor(self, problem: Problem) -> Callable[[Position, Cap, int], Value]:
        return self.compiled.kind.floor

    def _choose_cost(self) -> Callable[[Position, Guess], Value] | None:
        costs = self.compiled.costs
        if not self.problem.objective.has_strict_cap:
            return lambda position, guess: 0
        return None if set(costs) <= {1} else lambda position, guess: costs[guess]

    def _find_scales(self) -> tuple[int, int]:
        compiled = self.compiled
        return compiled.cost_scale, compiled.weight_scale**compiled.rules.game.boards


class VariantSolver(GraphSolver):
    asker_type = _CompiledAsker
    _asker: _CompiledAsker

    def __init__(self, problem: Problem, beam_width: int = 0, reserve: float | None = None) -> None:
        count = problem.rules.count(problem.position)
        if count > MAX_SEARCHED:
            raise TooLargeError(
                f"too large: the boards have {format_count(count)} secrets together; "
                f"a search takes up to {MAX_SEARCHED:,}"
            )
        super().__init__(problem, beam_width, reserve)
        self._symmetries = [] if beam_width else self._asker.compiled.symmetries

    def prove(self, goals: list[Goal], write: ProofWriter) -> None:
        guesses = len(self._asker.compiled.costs)
        for each in self._symmetries:
            secrets = [point - guesses for point in each[guesses:]]
            write(encode_record(guesses=each[:guesses], secrets=secrets))
        super().prove(goals, write)


class VariantScout(Scout):
    """It looks one guess ahead, as the search does to order its guesses."""

    rules: VariantRules

    def look(self, state: State, count: int, effort: int) -> Sighting:
        guesses, compiled = (
            self.rules.base.all_guesses,
            _compile(self.rules, self.problem.objective),
        )
        ranked = compiled.kind.rank(compiled.encode(state.position), count)
        return Sighting([guesses[number] for number in ranked], len(guesses), len(guesses))

    def advise(self, state: State, seconds: float) -> Sighting:
        return self.look(state, 1, 0)

    def rate(self, position: Position, guess: Guess) -> float:
        """The lower, the more promising."""
        compiled = _compile(self.rules, self.problem.objective)
        return compiled.kind.rate(compiled.encode(position), self.rules.base.guess_index[guess])


class VariantGreedyPlayer(GreedyPlayer):
    """A greedy rule of the table game: on the likeliest candidates, or on all boards at once."""

    rules: VariantRules

    def __init__(self, problem: Problem, name: str) -> None:
        super().__init__(problem, NAMED_RULES[name])
        base = self.rules.base
        self._plain = TableGreedyPlayer(Problem(base, base.start()), self.rule, rate_columns)
        self._source = self._plain.source
        self._source.keep(base.start())
        self._rate_board = lru_cache(maxsize=256)(self._rate_on_one_board)

    def pick(self, position: Doubts | Boards) -> Guess:
        rules = self.rules
        if isinstance(position, Doubts):
            believed = next(each for each in position.sets if each and not rules.is_settled(each))
            return self._plain.pick(Candidates(tuple(list_bits(believed))))
        boards = sorted(filter(cast("BoardRules", rules).is_open, position), key=int.bit_count)
        if boards[0].bit_count() == 1 or self.rule is FIRST_CANDIDATE:
            return self._plain.pick(Candidates(tuple(list_bits(boards[0]))))
        ratings = np.sum([self._rate_board(board) for board in boards], axis=0)
        tied = np.flatnonzero(is_tied(ratings, ratings.min()))
        rows = np.array([row for board in boards for row in list_bits(board)])
        winners = tied[np.isin(tied, self._source.find_own_columns(rows))]
        return rules.base.all_guesses[int(winners[0] if len(winners) else tied[0])]

    def _rate_on_one_board(self, board: int) -> Ratings:
        """What each guess gains, in a form that adds up over independent boards."""
        rows, rule = np.array(list_bits(board), np.intp), self.rule
        ratings = rate_columns(
            self._source, rows, np.arange(len(self.rules.base.all_guesses)), rule
        )
        whole = rule.score(len(rows))
        if rule is ENTROPY:
            ratings = (ratings - whole) / len(rows)
        elif rule is not INFORMATION_PER_COST:  # the others multiply
            ratings = np.log(abs(ratings / whole)) * math.copysign(1, whole)
        return np.where(np.isfinite(ratings), ratings, 0)
