"""Claims about a position game. Each is checked by trying every guess through the game's `parts`."""

from bisect import bisect_left
from collections import defaultdict

from fewest.check.claims import Claims
from fewest.formats.proof_file import Line
from fewest.model.claims import evident_bound
from fewest.model.errors import InputError
from fewest.model.game import Guess, Position
from fewest.model.numbers import Exact, Value, unwritten
from fewest.model.position_arena import PositionArena
from fewest.model.problem import Problem, one_fewer, read_move
from fewest.model.progress import report


class PositionClaims(Claims):
    arena: PositionArena

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.steps: dict[tuple[Position, tuple[str, str]], Position] = {}
        self.dominance = self.arena.game._has_intervals and not problem.average
        # By value and state: intervals that cost that value, none inside another, from left to right.
        self.hard: dict[Exact, dict[int, tuple[list[int], list[int]]]] = defaultdict(dict)

    def known(self, position: Position, left: int | None) -> Value:
        dominated = [value for value in self.hard if self._contains_hard(position, value)]
        return max(
            evident_bound(self.problem, position, left), self.recall(position, left), *dominated
        )

    def add(self, line: Line) -> None:
        position = self.position(line)
        if self.arena.ended(position):
            raise InputError("the game has ended there")
        lower = unwritten(line.lower or 0)
        guesses = self.arena.guesses(position) if line.left != 0 else ()
        for tried, guess in enumerate(guesses, 1):
            if not (line.interval and self._leaves_hard(position, guess, lower - 1)):
                self._check(position, guess, one_fewer(line.left), lower)
            if tried % 4096 == 0:
                report(f"checking the proof: guess {tried:,} of one claim")
        if line.interval:
            self._record_hard(line.interval, lower)
        else:
            self.record(position, line.left, lower)

    def position(self, line: Line) -> Position:
        if self.dominance and line.interval and line.keys() == {"interval", "lower"}:
            if not 1 <= line.interval[0] <= line.interval[1] or line.interval[2] < 0:
                raise InputError("its interval is not a position")
            return line.interval
        if line.moves is None or line.keys() - {"left"} != {"moves", "lower"}:
            raise InputError("it is not a claim about this game")
        position = self.problem.position
        for move in line.moves:
            if (position, move) not in self.steps:
                guess, reply = read_move(self.arena, position, move)
                if reply not in (parts := self.arena.parts(position, guess)):
                    raise InputError("its moves contradict each other")
                self.steps[position, move] = parts[reply]
            position = self.steps[position, move]
        return position

    def _check(self, position: Position, guess: Guess, left: int | None, lower: Exact) -> None:
        problem, arena = self.problem, self.arena
        parts = arena.parts(position, guess).values()
        if problem.average and sum(map(arena.weight, parts)) != arena.weight(position):
            raise InputError("the weights of a guess's parts do not add up to the position's")
        if position in parts:  # the oracle can undo this guess
            return
        rest = problem.combine(self.known(part, left) for part in parts)
        if (shown := problem.charge(position, guess) + rest) < lower:
            raise self.unrefuted(guess, shown, lower)

    def _leaves_hard(self, position: Position, guess: Guess, value: Exact) -> bool:
        """The usual way that a guess is refuted, without the general machinery: millions are."""
        for part in self.arena.game.parts(position, guess).values():
            if part[0] < part[1] if value == 1 else self._contains_hard(part, value):
                return True
        return False

    def _contains_hard(self, position: Position, value: Exact) -> bool:
        low, high, state = position
        lows, highs = self.hard.get(value, {}).get(state, ((), ()))
        at = bisect_left(lows, low)
        return at < len(lows) and highs[at] <= high

    def _record_hard(self, interval: tuple[int, int, int], value: Exact) -> None:
        low, high, state = interval
        if self._contains_hard(interval, value):
            raise InputError("it claims nothing new")
        lows, highs = self.hard[value].setdefault(state, ([], []))
        wider = slice(bisect_left(highs, high), bisect_left(lows, low + 1))
        lows[wider], highs[wider] = [low], [high]
