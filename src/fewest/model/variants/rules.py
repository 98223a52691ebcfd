"""What the rules of lies and of boards share. Sets of secrets are the bits of their numbers."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import ClassVar

from fewest.model.game import Guess, Position, Reply, Secret
from fewest.model.rules import Parts, Rules
from fewest.model.table_rules import Candidates, TableRules
from fewest.model.variants.game import Variant
from fewest.util.bits import list_bits, make_bits
from fewest.util.errors import TooLargeError
from fewest.util.wording import format_count

MAX_SECRETS = 50_000  # of the table game
MAX_REMEMBERED = 1 << 16  # sets, or their splits


class VariantRules(Rules):
    game: Variant
    rule = "any"
    has_dead_ends = False
    objectives: ClassVar[tuple[str, ...]]  # that it can be solved for

    def __init__(self, game: Variant) -> None:
        _check_size(game, (game.base.size() or (0, 0))[0])
        self.game, self.base = game, TableRules(game.base, "any")
        _check_size(game, len(self.base.secrets))
        self.must_guess_secret, self.alike = self.base.must_guess_secret, self.base.alike
        self.everything = (1 << len(self.base.secrets)) - 1
        self.split = lru_cache(MAX_REMEMBERED)(self._split)

    def _split(self, secrets: int, guess: Guess) -> dict[Reply, int]:
        """By their true replies. A win's part is negative: the complement of its one number."""
        parts = self.base.parts(Candidates(tuple(list_bits(secrets))), guess)
        return {
            reply: ~part.indices[0] if part.won else make_bits(part.indices)
            for reply, part in parts.items()
        }

    def is_settled(self, secrets: int) -> bool:
        """Whether nothing is left to find out about one of these."""
        if self.must_guess_secret:
            return False
        return not secrets & ~self._kin[secrets.bit_length() - 1]

    @cached_property
    def _kin(self) -> list[int]:
        """For each secret, those with its target."""
        targets = self.base.number_targets(self.base.start())
        members: dict[int, list[int]] = {}
        for index, target in enumerate(targets):
            members.setdefault(target, []).append(index)
        sets = {target: make_bits(indices) for target, indices in members.items()}
        return [sets[target] for target in targets]

    def label_answer(self, index: int) -> str:
        return self.base.label_target(self.base.get_target(index))

    def guesses(self, position: Position) -> Sequence[Guess]:
        return self.base.all_guesses

    def list_known_guesses(self, position: Position) -> Sequence[Guess]:
        return self.base.all_guesses

    def explain_illegal(self, position: Position, guess: Guess) -> str | None:
        return self.base.explain_illegal(self.base.start(), guess)

    def find_guess(self, position: Position, label: str) -> Guess:
        return self.base.find_guess(self.base.start(), label)

    def is_won(self, position: Position) -> bool:
        return self.must_guess_secret and self.has_ended(position)

    def is_right_answer(self, answer: str, ending: str) -> bool:
        return self.base.is_right_answer(answer, ending)

    @abstractmethod
    def hold_secret(
        self, position: Position, chance: Random
    ) -> Callable[[Position, Guess, Parts], Reply]:
        """How an oracle replies that has drawn one of the candidates."""

    @abstractmethod
    def list_true_replies(self, secret: Secret, guess: Guess, parts: Parts) -> list[Reply]:
        """Those after which the secret is still a candidate."""

    def draw_secret(self, secrets: int, chance: Random) -> int:
        indices = list_bits(secrets)
        weights = [float(self.base.weights[index]) for index in indices]
        return chance.choices(indices, weights if any(weights) else None)[0]


def _check_size(game: Variant, secrets: int) -> None:
    if secrets > MAX_SECRETS:
        raise TooLargeError(
            f"too large: this game has {format_count(secrets)} secrets; "
            f"with {game.option} the limit is {MAX_SECRETS:,}"
        )
