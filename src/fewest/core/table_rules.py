"""A TableGame as positions. It works from the game's own `reply`, never from a table."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from fewest.core.game import Guess, Reply, Secret, TableGame
from fewest.core.rules import Rules, match_label, require_amount
from fewest.util.errors import InputError, join_names, quote, unknown_name_error
from fewest.util.numbers import Exact, format_count

MAX_ITEMS = 1_000_000  # secrets, or guesses


@dataclass(frozen=True, slots=True)
class Candidates:
    indices: tuple[int, ...]  # into the secrets, in order
    required: frozenset[Hashable] = frozenset()  # traits, under the hard rule
    won: bool = False
    history: tuple[Guess, ...] = field(default=(), compare=False)


class TableRules(Rules):
    game: TableGame

    def __init__(self, game: TableGame, rule: str) -> None:
        self.game = game
        self.rule = rule
        secrets, guesses = game.size() or (0, 0)
        self.secrets: list[Secret] = _listed(game.secrets, secrets, "secrets")
        self.all_guesses: list[Guess] = _listed(game.guesses, guesses, "guesses")
        self.secret_index = {secret: index for index, secret in enumerate(self.secrets)}
        self.guess_index = {guess: index for index, guess in enumerate(self.all_guesses)}
        self._check_rule()
        parses = type(game).parse_guess is not TableGame.parse_guess
        self._by_label = {} if parses else index_by_label(self.all_guesses, game.label, "guesses")

    def _check_rule(self) -> None:
        game = self.game
        strays = (secret for secret in self.secrets if secret not in self.guess_index)
        if game.confirm or self.rule == "consistent":
            for stray in strays:
                cause = "confirm=True" if game.confirm else "the rule 'consistent'"
                raise InputError(
                    f"{cause} needs every secret to be a guess, and "
                    f"{quote(game.label(stray))} is not"
                )
        if self.rule == "hard" and (not game.confirm or game.traits(self.secrets[0]) is None):
            raise InputError("this game does not define the rule 'hard'")

    def start(self) -> Candidates:
        return Candidates(tuple(range(len(self.secrets))))

    def candidates(self, position: Candidates) -> list[Secret]:
        return [self.secrets[index] for index in position.indices]

    def guesses(self, position: Candidates) -> list[Guess]:
        if self.rule == "consistent":
            return sorted(self.candidates(position), key=self.guess_index.__getitem__)
        if position.required:
            return [guess for guess in self.all_guesses if position.required <= self.traits(guess)]
        return self.all_guesses

    def parts(self, position: Candidates, guess: Guess) -> dict[Reply, Candidates]:
        groups: dict[Reply, list[int]] = {}
        reply, secrets = self.game.reply, self.secrets
        for index in position.indices:
            groups.setdefault(reply(guess, secrets[index]), []).append(index)
        history = (*position.history, guess)
        return {r: self._part(guess, groups[r], history) for r in _in_order(groups)}

    def _part(self, guess: Guess, indices: list[int], history: tuple[Guess, ...]) -> Candidates:
        if self.game.confirm and self.secret_index.get(guess) in indices:
            if len(indices) > 1:
                other = next(self.secrets[i] for i in indices if self.secrets[i] != guess)
                raise self.false_win(guess, other)
            return Candidates(tuple(indices), won=True, history=history)
        if self.rule != "hard":
            return Candidates(tuple(indices), history=history)
        revealed = {self.traits(guess) & self.traits(self.secrets[index]) for index in indices}
        if len(revealed) > 1:
            raise InputError(
                f"the reply to {quote(self.game.label(guess))} does not reveal "
                "which traits it shares with the secret"
            )
        return Candidates(tuple(indices), revealed.pop(), history=history)

    def false_win(self, guess: Guess, other: Secret) -> InputError:
        label = self.game.label
        if self.game.reply(guess, guess) is None:
            return InputError(
                f"reply() gave None for {quote(label(guess))}: is a `return` missing?"
            )
        return InputError(
            f"the guess {quote(label(guess))} gets the same reply when it is right as when the "
            f"secret is {quote(label(other))}; if it need only be known, set confirm = False"
        )

    def inseparable(self, secrets: Iterable[Secret]) -> InputError:
        names = join_names(quote(self.game.label(secret)) for secret in secrets)
        return InputError(f"no guess separates the secrets {names}")

    def answer(self, position: Candidates) -> str | None:
        if not self.ended(position):
            return None
        secret = self.secrets[position.indices[0]]
        return self.game.label(secret if self.game.confirm else self.game.target(secret))

    def ended(self, position: Candidates) -> bool:
        if self.game.confirm:
            return position.won
        targets = (self.game.target(self.secrets[index]) for index in position.indices)
        first = next(targets)
        return all(target == first for target in targets)

    def wins(self, position: Candidates) -> bool:
        return position.won

    def count(self, position: Candidates) -> int:
        return len(position.indices)

    def weight(self, position: Candidates) -> Exact:
        return sum(self.weights[index] for index in position.indices)

    @cached_property
    def weights(self) -> list[Exact]:
        def weigh(secret: Secret) -> Exact:
            return require_amount(
                self.game.weight(secret), lambda: f"the weight of {quote(self.game.label(secret))}"
            )

        weights = [weigh(secret) for secret in self.secrets]
        if not any(weights):
            raise InputError("every secret has the weight 0")
        return weights

    def traits(self, guess: Guess) -> frozenset[Hashable]:
        if guess not in self._traits:
            self._traits[guess] = frozenset(self.game.traits(guess) or ())
        return self._traits[guess]

    @cached_property
    def _traits(self) -> dict[Guess, frozenset[Hashable]]:
        return {}

    def objection(self, position: Candidates, guess: Guess) -> str | None:
        if guess not in self.guess_index:
            return "it is not among the game's guesses"
        if self.rule == "consistent" and self.secret_index.get(guess) not in position.indices:
            return "it cannot be the secret, and the rule is 'consistent'"
        if position.required and (missing := position.required - self.traits(guess)):
            return f"the rule 'hard' requires {' and '.join(sorted(map(str, missing)))}"
        return None

    def known_replies(self, position: Candidates, guess: Guess) -> Iterable[Reply]:
        return _in_order({self.game.reply(guess, secret): None for secret in self.secrets})

    def guess_labelled(self, position: Candidates, text: str) -> Guess:
        if (label := match_label(text, self._by_label)) is None:
            raise unknown_name_error("guess", text, self._by_label)
        return self._by_label[label]


def index_by_label(items: Iterable[Any], label: Any, kind: str) -> dict[str, Any]:
    """Items by their labels, which must differ."""
    found: dict[str, Any] = {}
    for item in items:
        if found.setdefault(text := label(item), item) != item:
            raise InputError(f"two {kind} have the label {quote(text)}")
    return found


def _listed(items: Any, promised: int, kind: str) -> list[Any]:
    if promised > MAX_ITEMS:
        raise InputError(
            f"this game has {format_count(promised)} {kind}; the limit is {MAX_ITEMS:,}"
        )
    if not isinstance(given := items(), Iterable):
        raise InputError(f"{kind}() gave {quote(given)}, but must return or yield the {kind}")
    listed = list(islice(given, MAX_ITEMS + 1))
    if len(listed) > MAX_ITEMS:
        raise InputError(f"this game has more than {MAX_ITEMS:,} {kind}, which is the limit")
    if not listed and kind == "secrets":
        raise InputError("this game has no secrets")
    distinct = list(dict.fromkeys(listed))
    if len(distinct) < len(listed) and kind == "secrets":
        repeated = Counter(listed).most_common(1)[0][0]
        raise InputError(f"secrets() repeats {quote(repeated)}: list it once, and give it a weight")
    return distinct


def _in_order(replies: Mapping[Reply, object]) -> list[Reply]:
    # Sets sort without an error, but not into one order.
    if not any(isinstance(reply, frozenset) for reply in replies):
        with suppress(TypeError):
            return sorted(replies)
    return list(replies)
