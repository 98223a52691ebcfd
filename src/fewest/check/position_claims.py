"""Claims about a position game. Each is checked by trying every guess through the game's `parts`."""

import math

from fewest.check.claims import Claims
from fewest.files.proof import ProofRecord, decode_bound
from fewest.model.game import Guess, Position, PositionGame
from fewest.model.notation import read_move
from fewest.model.objective import WORST
from fewest.model.problem import Problem
from fewest.model.state import State, decode_cap
from fewest.util.arguments import require_amount
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Value
from fewest.util.wording import quote


def list_trusted(problem: Problem) -> list[str]:
    """The author's own bound, if there is one. Nothing can check it."""
    kind = type(problem.game)
    has_bound = issubclass(kind, PositionGame) and kind.lower_bound is not PositionGame.lower_bound
    return [f"{kind.__name__}.lower_bound"] if has_bound and problem.objective == WORST else []


class PositionClaims(Claims):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._followed: dict[tuple[Position, tuple[str, str]], Position] = {}
        self._trusts_author = bool(list_trusted(problem))

    def get_bound(self, state: State) -> Value:
        return max(self.find_floor(state), self.recall(state.position, state.left))

    def find_floor(self, state: State) -> Value:
        """What is known without a claim."""
        position, game = state.position, self.rules.game
        if self.rules.has_ended(position):
            return 0
        if state.left <= 0:
            return self.problem.forfeit(position)
        floor: Value = self.problem.objective.find_least_value(self.rules, position)
        if self._trusts_author and isinstance(game, PositionGame):
            given = game.lower_bound(position)
            if given == INFINITY:
                return INFINITY
            bound = require_amount(given, lambda: f"the lower bound of {quote(position)}")
            floor = max(floor, math.ceil(bound) if self.rules.unit_costs else bound)
        return floor

    def add(self, record: ProofRecord) -> None:
        state = State(self.read_position(record), decode_cap(record.left))
        if self.rules.has_ended(state.position):
            raise InputError("the game has ended there")
        lower = decode_bound(record.lower or 0)
        if lower > self.problem.forfeit(state.position):
            raise InputError("it claims more than its candidates weigh")
        guesses = self.rules.guesses(state.position) if state.left != 0 else ()
        for tried, guess in enumerate(guesses, 1):
            self._check_guess(state, guess, lower)
            if tried % 4096 == 0:
                check_deadline(f"checking the proof: guess {tried:,} of one claim")
        self.require_news(state.position, state.left, lower)
        self.remember(state.position, state.left, lower)

    def read_position(self, record: ProofRecord) -> Position:
        if record.moves is None or record.keys() - {"left"} != {"moves", "lower"}:
            raise InputError("it is not a claim about this game")
        position = self.problem.position
        for move in record.moves:
            position = self._follow(position, move)
        return position

    def _follow(self, position: Position, move: tuple[str, str]) -> Position:
        if (position, move) not in self._followed:
            guess, reply = read_move(self.rules, position, move)
            parts = self.rules.parts(position, guess)
            if reply not in parts:
                raise InputError("its moves contradict each other")
            self._followed[position, move] = parts[reply]
        return self._followed[position, move]

    def _check_guess(self, state: State, guess: Guess, lower: Value) -> None:
        problem, position = self.problem, state.position
        parts = self.rules.parts(position, guess).values()
        weigh = self.rules.weight
        if problem.objective.is_weighted and sum(map(weigh, parts)) != weigh(position):
            raise InputError("the weights of a guess's parts do not add up to the position's")
        if position in parts:  # the oracle can undo this guess
            return
        rest = problem.objective.combine(self.get_bound(state.after(part)) for part in parts)
        shown = problem.charge(position, guess) + rest
        if shown < lower:
            raise self.unrefuted_error(guess, shown, lower)
