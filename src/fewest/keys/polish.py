"""Looks for the key with the least sum of its tests and of a price on each step."""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from operator import itemgetter

from fewest.games.table.overlapping import OverlappingTable, Position
from fewest.games.table.questions import Column
from fewest.keys.draft import Draft, Twig
from fewest.model.game import Guess
from fewest.model.notation import read_guess
from fewest.model.objective import AVERAGE
from fewest.model.problem import NO_CAP, Problem
from fewest.model.solver import Solver
from fewest.model.tree import Tree
from fewest.search import _core
from fewest.search.anytime import Anytime, Beams, Need
from fewest.search.overlaps import OverlapSolver, Polishing
from fewest.util.deadline import stop_at, watch_items
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact

# A wider beam is begun only below this, so that an easy table gets the same key on every machine.
MAX_NODES = 300_000
MAX_WIDTH = 1 << 10
MAX_PLAIN_STATES = 4  # in a cell, on average
MAX_WORDINESS = 10  # times dearer


class Polish(Anytime):
    """Its one step is ever wider beams. `step_price` is in average tests on an average row."""

    solver: OverlapSolver

    def __init__(
        self, problem: Problem, game: OverlappingTable, step_price: Exact, max_steps: int
    ) -> None:
        super().__init__(problem)
        self.game, self._max_steps = game, max_steps
        doubts = [_find_doubt(game, column) for column in game.columns]
        least = min(doubts)
        self._doubts = [make_exact(round(each / least, 3)) for each in doubts]
        prices = sorted(
            cost * doubt for cost, doubt in zip(game.test_costs, self._doubts, strict=True)
        )
        typical = prices[len(prices) // 2] or prices[-1] or 1
        self._step_charge = (
            step_price * typical * Fraction(sum(game.row_weights), len(game.row_weights))
        )
        polishing = Polishing(self._step_charge, dict(enumerate(map(float, self._doubts))))
        self.solver = OverlapSolver(replace(problem, objective=AVERAGE), polishing=polishing)
        self.draft = Draft(problem, game)
        self.worst: Value = NO_CAP
        self._least: Value = INFINITY

    def sketch(self, deadline: float) -> None:
        """A greedy key, as far as there is time and room for it."""
        self.draft = Draft(self.problem, self.game)
        with stop_at(deadline):
            self.draft.finish(lambda twig: self.solver.suggest(twig.position), self._max_steps)

    def start_from(self, tree: Tree, worst: Value) -> None:
        """From now on no path may cost more than `worst`. The tree shows a way, where a beam finds none."""
        rules, game, solver, self.worst = self.problem.rules, self.game, self.solver, worst
        heights: list[Exact] = [0] * len(tree.nodes)
        for index, node in reversed(list(enumerate(tree.nodes))):
            if node.replies:
                heights[index] = node.cost + max(heights[child] for child in node.replies.values())
        positions, safest = {0: self.problem.position}, dict[Position, tuple[Exact, Guess]]()
        for index, node in enumerate(watch_items(tree.nodes, "reading the key")):
            position = positions.pop(index)
            if node.guess is None:
                continue
            guess, upper = (
                read_guess(rules, position, node.guess),
                heights[index] * solver.cost_scale,
            )
            solver.engine.learn_safe_move(
                solver.make_query(position, 0), *game.locate(guess), int(upper)
            )
            safest[position] = min(
                safest.get(position, (upper, guess)), (upper, guess), key=itemgetter(0)
            )
            for reply, part in rules.parts(position, guess).items():
                positions[node.replies[rules.game.reply_label(reply)]] = part
        self.draft.finish(
            lambda twig: safest.get(twig.position, (0, NotImplemented))[1], self._max_steps
        )

    def run(self, deadline: float = math.inf) -> None:
        with suppress(TooLargeError), stop_at(deadline, self.describe_progress()):
            if not self.problem.rules.has_ended(self.problem.position):
                self.steps = [_Polishing(self)]
                super().run(deadline)

    def describe_progress(self) -> str:
        return "shortening the key; "

    def follow(self, beam: OverlapSolver) -> None:
        """Takes the beam's key, if it is the best so far."""
        chosen: dict[tuple[int, Value], tuple[int, int]] = {}  # so that equal rows get equal steps

        def choose(twig: Twig) -> Guess:
            position, left = twig.position, self.worst - twig.spent
            if self.problem.rules.has_ended(position):
                return NotImplemented
            if (position[0], left) not in chosen:
                query = beam.make_query(position, left * beam.cost_scale)
                guess = beam.pick(position, query, _core.NEVER, may_recall=True)
                if guess is NotImplemented:
                    raise self.problem.no_strategy_error()
                if self.game.things.costs:  # what has been paid for matters too
                    return guess
                chosen[position[0], left] = self.game.locate(guess)
            return self.game.make_guess(position, *chosen[position[0], left])

        draft = Draft(self.problem, self.game)
        draft.finish(choose, self._max_steps)
        if self._least == INFINITY and self.draft.is_finished:
            self._least = self._rate(self.draft)
        if draft.is_finished and (rating := self._rate(draft)) < self._least:
            self.draft, self._least = draft, rating

    def _rate(self, draft: Draft) -> Exact:
        def price(guess: Guess) -> Exact:
            return self.problem.rules.cost(guess) * self._doubts[self.game.get_column(guess).number]

        return draft.weigh_tests(price) + self._step_charge * draft.steps


def _find_doubt(game: OverlappingTable, column: Column) -> float:
    """A test whose cells are long lists makes leads that nobody can read."""
    known = game.start()[0] & ~column.unknown & ~column.blocked
    listed = sum((rows & known).bit_count() for rows in column.fitting.values())
    wordiness = max(listed / max(known.bit_count(), 1) / MAX_PLAIN_STATES, 1)
    return game.things.details.find_doubt(column.test) * min(wordiness**2, MAX_WORDINESS)


class _Polishing(Beams):
    anytime: Polish

    def __init__(self, polish: Polish) -> None:
        super().__init__(polish)
        self._is_proved = False
        self._least: Value = INFINITY

    def get_need(self) -> Need:
        is_over = self._is_proved or self.anytime.nodes >= MAX_NODES or self.width > MAX_WIDTH
        return Need.NONE if is_over else Need.URGENT

    def work(self, seconds: float) -> None:
        super().work(math.inf)

    def search(self, beam: Solver) -> Value:
        assert isinstance(beam, OverlapSolver)
        query = beam.make_query(beam.problem.position, self.anytime.worst * beam.cost_scale)
        found, self._is_proved = beam.ask_engine(query, _core.NEVER)
        return found

    def take(self, beam: Solver, found: Value) -> None:
        assert isinstance(beam, OverlapSolver)
        if found < self._least:
            self._least = found
            self.anytime.follow(beam)
