"""The nouns in which results are told. A user who brings a table reads their own."""

from dataclasses import dataclass
from typing import ClassVar

from fewest.model.extras import Extra, get_extra
from fewest.model.game import Game
from fewest.util.numbers import Exact, format_exact, format_short
from fewest.util.wording import make_plural


@dataclass(frozen=True)
class Vocabulary:
    move: str = "guess"
    secret: str = "secret"
    candidate: str = "candidate"
    strategy: str = "strategy"
    oracle: str = "the oracle"
    instructions: str = (
        "Type the reply; or GUESS=REPLY if you played something else; or undo, or quit."
    )
    prefers_averages: bool = False  # and round numbers, to exact totals

    @property
    def moves(self) -> str:
        return make_plural(self.move)

    @property
    def secrets(self) -> str:
        return make_plural(self.secret)

    @property
    def candidates(self) -> str:
        return make_plural(self.candidate)

    def format_amount(self, amount: Exact) -> str:
        return format_short(amount) if self.prefers_averages else format_exact(amount)


class HasVocabulary(Extra):
    vocabulary: ClassVar[Vocabulary]


def get_vocabulary(game: Game) -> Vocabulary:
    owner = get_extra(game, HasVocabulary)
    return owner.vocabulary if owner else Vocabulary()
