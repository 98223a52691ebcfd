"""Claims about a position game. Each is checked by trying every guess through the game's `parts`."""

from fewest.check.claims import Claims
from fewest.core.evident import find_evident_bound
from fewest.core.game import Guess, Position
from fewest.core.position_rules import PositionRules
from fewest.core.problem import Problem, one_fewer, read_move
from fewest.files.proof import ProofRecord
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, Value, decode_number


class PositionClaims(Claims):
    rules: PositionRules

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.steps: dict[tuple[Position, tuple[str, str]], Position] = {}

    def known(self, position: Position, left: int | None) -> Value:
        return max(find_evident_bound(self.problem, position, left), self.recall(position, left))

    def add(self, line: ProofRecord) -> None:
        position = self.position(line)
        if self.rules.ended(position):
            raise InputError("the game has ended there")
        lower = decode_number(line.lower or 0)
        for tried, guess in enumerate(self.rules.guesses(position) if line.left != 0 else (), 1):
            self._check(position, guess, one_fewer(line.left), lower)
            if tried % 4096 == 0:
                check_deadline(f"checking the proof: guess {tried:,} of one claim")
        self.record(position, line.left, lower)

    def position(self, line: ProofRecord) -> Position:
        if line.moves is None or line.keys() - {"left"} != {"moves", "lower"}:
            raise InputError("it is not a claim about this game")
        position = self.problem.position
        for move in line.moves:
            if (position, move) not in self.steps:
                guess, reply = read_move(self.rules, position, move)
                if reply not in (parts := self.rules.parts(position, guess)):
                    raise InputError("its moves contradict each other")
                self.steps[position, move] = parts[reply]
            position = self.steps[position, move]
        return position

    def _check(self, position: Position, guess: Guess, left: int | None, lower: Exact) -> None:
        problem, rules = self.problem, self.rules
        parts = rules.parts(position, guess).values()
        if problem.average and sum(map(rules.weight, parts)) != rules.weight(position):
            raise InputError("the weights of a guess's parts do not add up to the position's")
        if position in parts:  # the oracle can undo this guess
            return
        rest = problem.combine(self.known(part, left) for part in parts)
        if (shown := problem.charge(position, guess) + rest) < lower:
            raise self.unrefuted(guess, shown, lower)
