"""A PositionGame as Rules, which it very nearly is already."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from fewest.core.game import Guess, Position, PositionGame, Reply, Secret, is_built_in
from fewest.core.rules import Rules, match_label, require_amount
from fewest.util.errors import InputError, quote, unknown_name_error
from fewest.util.numbers import Exact

MAX_LOOKED_UP = 1_000_000  # guesses, in looking for a label


class PositionRules(Rules):
    game: PositionGame

    def __init__(self, game: PositionGame, rule: str) -> None:
        if rule != "any":
            raise InputError(f"this game does not define the rule {quote(rule)}")
        self.game, self.rule = game, rule
        if game.answer(game.start()) is False:
            raise InputError("answer() gave False at the start: it must give None until the end")

    def start(self) -> Position:
        return self.game.start()

    def guesses(self, position: Position) -> Iterable[Guess]:
        return self.game.guesses(position)

    def parts(self, position: Position, guess: Guess) -> Mapping[Reply, Position]:
        """Replies that leave no candidate are left out, so that authors need not trouble to."""
        given = self.game.parts(position, guess)
        if not hasattr(given, "items"):
            raise InputError(f"parts() gave {quote(given)}, not a dict from replies to positions")
        count = self.game.count
        parts = {reply: part for reply, part in given.items() if count(part)}
        if not parts:
            raise InputError(
                f"parts() gave no reply to {quote(self.game.label(guess))} at {quote(position)}"
            )
        return parts

    def answer(self, position: Position) -> str | None:
        return self.game.label(self.game.answer(position)) if self.ended(position) else None

    def ended(self, position: Position) -> bool:
        return self.game.answer(position) is not None

    def count(self, position: Position) -> int:
        return int(self.game.count(position))

    def weight(self, position: Position) -> Exact:
        return require_amount(
            self.game.weight(position), lambda: f"the weight of {quote(position)}"
        )

    def divides_weight(self, position: Position, parts: Iterable[Position]) -> bool:
        if is_built_in(self.game):
            return True
        return sum(map(self.weight, parts)) == self.weight(position)

    def candidates(self, position: Position) -> Sequence[Secret]:
        return self.game._candidates(position)

    def known_replies(self, position: Position, guess: Guess) -> Iterable[Reply]:
        return [*self.parts(position, guess), *self.game._known_replies(guess)]

    def objection(self, position: Position, guess: Guess) -> str | None:
        return None if guess in self.guesses(position) else "it is not among the guesses here"

    def guess_labelled(self, position: Position, text: str) -> Guess:
        seen = {}
        for guess in islice(self.guesses(position), MAX_LOOKED_UP):
            if (label := self.game.label(guess)) == text:
                return guess
            seen[label] = guess
        if (near := match_label(text, seen)) is None:
            raise unknown_name_error("guess", text, seen)
        return seen[near]

    def read_reply(self, position: Position, guess: Guess, given: object) -> Reply:
        reply = super().read_reply(position, guess, given)
        self.game._check_reply(position, reply)
        return reply
