"""A game cut down to the guesses that keep to a target, so that any solver can count exceptions.

Its positions are places, and it ends where the rule can take over for good.
"""

from collections.abc import Iterable, Sequence
from functools import cache

from fewest.greedy.exceptions import Exceptions
from fewest.model.game import Guess, Reply, Secret
from fewest.model.problem import ANY_GUESS
from fewest.model.rules import Parts, Rules
from fewest.model.solver import Solver
from fewest.search.distill.target import Place, Target, is_within
from fewest.solvers.values import find_value, list_guesses_within
from fewest.util.numbers import INFINITY, Exact, Value


class TargetRules(Rules):
    def __init__(self, target: Target, solver: Solver, width: int) -> None:
        """`solver` is for the target's problem. A place offers the rule's guess and `width` others."""
        self._target, self._solver, self._width = target, solver, width
        self._rules, self.game, self.rule = target.rules, target.rules.game, target.rules.rule
        self._find_limit = cache(self._work_out_limit)

    def start(self) -> Place:
        return self._target.start

    def guesses(self, position: Place) -> list[Guess]:
        state, limit = position.state, self._find_limit(position)
        own = self._target.player.find_guess(state.position)
        guesses = list_guesses_within(self._solver, state, limit, self._width)
        if own is not ANY_GUESS and own not in guesses:
            value = self._solver.search_after(state, own, limit)
            if value <= limit and value != INFINITY:
                return [own, *guesses]
        return guesses

    def parts(self, position: Place, guess: Guess) -> Parts:
        return self._target.split(position, guess)

    def has_ended(self, position: Place) -> bool:
        return is_within(self._target.follow_rule(position.state), self._find_limit(position))

    def count(self, position: Place) -> int:
        return self._rules.count(position.state.position)

    def answer(self, position: Place) -> str | None:
        return "the rule" if self.has_ended(position) else None

    def weight(self, position: Place) -> Exact:
        return self._rules.weight(position.state.position)

    def candidates(self, position: Place) -> Sequence[Secret]:
        return self._rules.candidates(position.state.position)

    def explain_illegal(self, position: Place, guess: Guess) -> str | None:
        return None if guess in self.guesses(position) else "it misses the target"

    def find_guess(self, position: Place, label: str) -> Guess:
        return self._rules.find_guess(position.state.position, label)

    def list_known_guesses(self, position: Place) -> Iterable[Guess]:
        return self._rules.list_known_guesses(position.state.position)

    def list_known_replies(self, position: Place, guess: Guess) -> Iterable[Reply]:
        return self._rules.list_known_replies(position.state.position, guess)

    def _work_out_limit(self, place: Place) -> Value:
        if self._target.problem.objective.is_additive:
            return find_value(self._solver, place.state)
        return place.allowance


class TargetExceptions(Exceptions):
    def charge(self, rules: Rules, position: Place, guess: Guess) -> Exact:
        return super().charge(rules, position.state.position, guess)

    def find_least_value(self, rules: Rules, position: Place) -> Exact:
        return 1
