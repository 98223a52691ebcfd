"""A PositionGame as Rules, which it very nearly is already."""

from collections.abc import Collection, Iterable, Sequence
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
        if not isinstance(game.partial, bool):
            raise InputError(f"the game's `partial` is {quote(game.partial)}: write partial = True")
        self.is_partial = game.partial
        self.replies = _read_replies(game)
        self.branches = len(self.replies) if self.replies else None
        require_hashable([game.start()], "start")
        if game.start() != game.start():
            raise InputError(
                "two calls of start() give positions that are not equal: use numbers, strings, "
                "tuples or frozen dataclasses"
            )
        if game.answer(game.start()) is False:
            raise InputError("answer() gave False at the start: it must give None until the end")

    def start(self) -> Position:
        return self.game.start()

    def guesses(self, position: Position) -> Iterable[Guess]:
        if self._is_over(position):
            return ()
        guesses = self.game.guesses(position)
        require_iterable(guesses, "guesses")
        return guesses  # not an iterator over them: `in` is quick on a range

    def _is_over(self, position: Position) -> bool:
        """An author need not say what is legal after the end. A built-in game lets play go on."""
        return not is_built_in(self.game) and self.has_ended(position)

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
        if self.replies:
            self._check_replies(self.replies, position, guess, parts)
        return parts

    def _check_replies(
        self, replies: frozenset[Reply], position: Position, guess: Guess, parts: Parts
    ) -> None:
        counts = [self.count(part) for part in parts.values()]
        for (reply, part), count in zip(parts.items(), counts, strict=True):
            if reply not in replies:
                raise self._replies_error(position, guess, f"gets the reply {quote(reply)}")
            if count > 1 and self.has_ended(part):
                raise self.shared_ending_error(part)
        if sum(counts) < self.count(position):
            fault = f"leaves {sum(counts)} of the {self.count(position)} candidates in its parts"
            raise self._replies_error(position, guess, fault)

    def _replies_error(self, position: Position, guess: Guess, fault: str) -> InputError:
        return InputError(
            f"{quote(self.game.label(guess))} at {quote(position)} {fault}, but `replies` says that "
            "there are no others, and that each candidate fits one of them"
        )

    def shared_ending_error(self, position: Position) -> InputError:
        return InputError(
            f"the game ends at {quote(position)} with {self.count(position):,} candidates, "
            "but `replies` says that it ends with one"
        )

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
        if self._is_over(position):
            return "the game has ended"
        return None if guess in self.guesses(position) else "it is not among the guesses here"

    def check_label(self, position: Position, guess: Guess, earlier: int) -> None:
        """A strategy names a guess by its label, which stands for the first guess that has it."""
        label = self.game.label(guess)
        for other in islice(self.guesses(position), earlier):
            if self.game.label(other) == label:
                if self.parts(position, other) == self.parts(position, guess):
                    return
                raise InputError(f"two guesses at {quote(position)} have the label {quote(label)}")

    def find_guess(self, position: Position, label: str) -> Guess:
        if self.overlaps:  # its cuts are too many to list
            return self.overlaps.find_guess(position, label)
        known = self.list_known_guesses(position)
        return next((guess for guess in known if self.game.label(guess) == label), NotImplemented)

    def list_known_guesses(self, position: Position) -> Iterable[Guess]:
        return islice(self.guesses(position), MAX_KNOWN_GUESSES)

    def list_known_replies(self, position: Position, guess: Guess) -> list[Reply]:
        return [*self.parts(position, guess), *get_extras(self.game).list_other_replies(guess)]


def _read_replies(game: PositionGame) -> frozenset[Reply] | None:
    """A game may have a method of this name for its own use."""
    given = game.replies
    if given is None or callable(given):
        return None
    if isinstance(given, str) or not isinstance(given, Collection) or not len(given):
        raise InputError(
            f"the game's `replies` is {quote(given)}, but must list them, as in ('yes', 'no')"
        )
    require_hashable(given, "replies")
    return frozenset(given)
