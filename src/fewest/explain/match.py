"""A match that can say in words how it stands."""

from collections.abc import Iterator

from fewest.explain.play import describe_hint, describe_review
from fewest.games.registry import format_title, make_game_spec
from fewest.model.objective import OBJECTIVES
from fewest.model.vocabulary import Vocabulary, get_vocabulary
from fewest.play.match import Match
from fewest.util.wording import make_printable, pluralize


class NarratedMatch(Match):
    @property
    def _words(self) -> Vocabulary:
        return get_vocabulary(self._oracle.game)

    def make_prompt(self) -> str:
        return f"{self._words.move} {len(self.moves) + 1}> "

    def list_opening_notes(self) -> list[str]:
        game = self._oracle.game
        title = format_title(make_game_spec(game))
        summary = (game.__doc__ or "").strip().partition("\n")[0]
        notes = [f"{title}. {summary}".strip() + f" Type a {self._words.move}, or hint, or quit."]
        if self._analyst is None:
            notes.append(
                "This game is too large for an adversary, so the oracle holds a random secret."
            )
        return notes

    def describe_hint(self) -> Iterator[str]:
        return describe_hint(self._find_hint())

    def describe_ending(self) -> Iterator[str]:
        if self.answer is not None:
            yield make_printable(
                f"You found {self.answer} in {pluralize(len(self.moves), self._words.move)}."
            )
            return
        secret = self._oracle.name_secret()
        if secret:
            reveal = make_printable(f"It could have been {secret}.")
            yield f"No {self._words.moves} are left. {reveal}" if self.over else reveal

    def list_closing_notes(self) -> list[str]:
        if self._oracle.has_estimated:
            return ["Where the search was too long, the oracle simply kept the most candidates."]
        return []

    def describe_review(self) -> Iterator[str]:
        reviewed = self.review()
        if reviewed:
            yield ""
            yield from describe_review(reviewed, OBJECTIVES[self._coach.objective], self._words)
