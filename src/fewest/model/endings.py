"""Whether a game can always be brought to an end, however long that takes."""

from fewest.model.game import Position
from fewest.model.rules import Rules
from fewest.util.deadline import check_deadline
from fewest.util.recursion import Recursion, run_recursion


class EndingFinder:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._can_end: set[Position] = set()
        self._stuck: set[Position] = set()

    def can_end(self, position: Position) -> bool:
        """A pass takes a position that it has seen to be stuck, so it repeats while it finds more."""
        if not self._rules.has_dead_ends:
            return True
        while True:
            known = len(self._can_end)
            seen: set[Position] = set()
            if run_recursion(self._visit(position, seen)):
                return True
            if len(self._can_end) == known:
                self._stuck |= seen
                return False

    def _visit(self, position: Position, seen: set[Position]) -> Recursion[bool]:
        rules = self._rules
        if position in self._can_end or rules.has_ended(position):
            return True
        if position in seen or position in self._stuck:
            return False
        seen.add(position)
        check_deadline("checking that the game can end")
        for guess in rules.guesses(position):
            for part in sorted(rules.parts(position, guess).values(), key=rules.count):
                if not (yield self._visit(part, seen)):
                    break
            else:
                self._can_end.add(position)
                return True
        return False
