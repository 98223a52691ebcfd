"""A PositionGame as Rules, which it very nearly is already."""

from collections.abc import Iterable, Sequence
from itertools import islice

from fewest.model.extras import Intervals, get_extras, get_structure
from fewest.model.game import Guess, Position, PositionGame, Reply, Secret, is_built_in
from fewest.model.game_checks import require_hashable, require_iterable
from fewest.model.overlaps import Overlaps
from fewest.model.rules import Parts, RuleName, Rules
from fewest.util.arguments import require_amount
from fewest.util.errors import InputError
from fewest.util.numbers import Exact
from fewest.util.wording import quote

MAX_KNOWN_GUESSES = 1_000_000  # a position may have more than can ever be listed


class PositionRules(Rules):
    game: PositionGame

    def __init__(self, game: PositionGame, rule: RuleName) -> None:
        if rule != "any":
            raise InputError(f"this game does not define the rule {quote(rule)}")
        self.game, self.rule = game, rule
        self.overlaps = get_structure(game, Overlaps)
        self.has_intervals = self.parts_are_disjoint = bool(get_structure(game, Intervals))
        self.has_dead_ends = not self.overlaps
        require_hashable([game.start()], "start")
        if game.answer(game.start()) is False:
            raise InputError("answer() gave False at the start: it must give None until the end")

    def start(self) -> Position:
        return self.game.start()

    def guesses(self, position: Position) -> Iterable[Guess]:
        guesses = self.game.guesses(position)
        require_iterable(guesses, "guesses")
        return guesses  # not an iterator over them: `in` is quick on a range

    def parts(self, position: Position, guess: Guess) -> Parts:
        """Replies that leave no candidate are left out, so that authors need not trouble to."""
        given = self.game.parts(position, guess)
        if self.overlaps:
            return given
        if not hasattr(given, "items"):
            raise InputError(f"parts() gave {quote(given)}, not a dict from replies to positions")
        count = self.game.count
        parts = {reply: part for reply, part in given.items() if count(part)}
        if not parts:
            raise InputError(
                f"parts() gave no reply to {quote(self.game.label(guess))} at {quote(position)}"
            )
        require_hashable(parts.values(), "parts")
        return parts

    def ends_game(self, position: Position, guess: Guess) -> bool:
        """A search asks this of most guesses, so only one that seems to end the game is checked."""
        game = self.game
        given = game.parts(position, guess)
        for part in given.values() if isinstance(given, dict) else ():
            if game.count(part) and game.answer(part) is None:
                return False
        return super().ends_game(position, guess)

    def has_ended(self, position: Position) -> bool:
        if self.overlaps:  # its answer takes long to word
            return self.overlaps.is_settled(self.overlaps.get_candidates(position))
        return self.game.answer(position) is not None

    def answer(self, position: Position) -> str | None:
        answer = self.game.answer(position)
        return None if answer is None else self.game.label(answer)

    def count(self, position: Position) -> int:
        count = self.game.count(position)
        try:
            return int(count)
        except (TypeError, ValueError) as error:
            raise InputError(f"count() gave {quote(count)}, not a whole number") from error

    def weight(self, position: Position) -> Exact:
        weight = self.game.weight(position)
        return require_amount(weight, lambda: f"the weight of {quote(position)}")

    def divides_weight(self, position: Position, parts: Iterable[Position]) -> bool:
        return is_built_in(self.game) or sum(map(self.weight, parts)) == self.weight(position)

    def candidates(self, position: Position) -> Sequence[Secret]:
        return get_extras(self.game).list_candidates(position)

    def explain_illegal(self, position: Position, guess: Guess) -> str | None:
        if self.overlaps:
            return self.overlaps.explain_illegal(position, guess)
        return None if guess in self.guesses(position) else "it is not among the guesses here"

    def find_guess(self, position: Position, label: str) -> Guess:
        if self.overlaps:  # its cuts are too many to list
            return self.overlaps.find_guess(position, label)
        known = self.list_known_guesses(position)
        return next((guess for guess in known if self.game.label(guess) == label), NotImplemented)

    def list_known_guesses(self, position: Position) -> Iterable[Guess]:
        return islice(self.guesses(position), MAX_KNOWN_GUESSES)

    def list_known_replies(self, position: Position, guess: Guess) -> list[Reply]:
        return [*self.parts(position, guess), *get_extras(self.game).list_other_replies(guess)]
