"""A TableGame as positions. It works from the game's own `reply`, never from a reply matrix."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

import msgspec

from fewest.model.endings import SharedEnding, find_alike, share_endings
from fewest.model.extras import get_vocabulary
from fewest.model.game import (
    Guess,
    Position,
    Reply,
    Secret,
    TableGame,
    has_own_table,
    is_built_in,
    is_inherited,
)
from fewest.model.game_checks import require_hashable, require_iterable
from fewest.model.limits import BYTES_PER_LISTED, MAX_ITEMS, check_count
from fewest.model.notation import index_by_label
from fewest.model.numbering import (
    Numbered,
    NumberedSecrets,
    PackedIndices,
    SecretNumbers,
    get_huge_game,
    get_numbered,
    group_numbers,
    list_numbers,
)
from fewest.model.rules import RuleName, Rules, has_unit_costs
from fewest.util.arguments import require_amount
from fewest.util.deadline import watch_items
from fewest.util.errors import InputError, TooLargeError, warn
from fewest.util.numbers import Exact, count_range, format_exact, make_exact
from fewest.util.resources import check_memory
from fewest.util.wording import join_names, quote

ITEMS_BETWEEN_CHECKS = 1 << 18  # of memory, while they are listed


class Candidates(msgspec.Struct, frozen=True, eq=False):
    """A table game's position."""

    indices: Sequence[int]  # into the secrets, in order
    required: frozenset[Hashable] = frozenset()  # traits, under the hard rule
    won: bool = False
    # The guesses that led here and changed something. They decide which symmetries are left.
    history: tuple[Guess, ...] = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Candidates) and self._identify() == other._identify()

    def __hash__(self) -> int:
        return hash(self._identify())

    def _identify(self) -> Hashable:
        return self.indices, self.required, self.won


class TableRules(Rules):
    game: TableGame
    parts_are_disjoint = True
    secrets: Sequence[Secret]
    all_guesses: Sequence[Guess]
    secret_index: Mapping[Secret, int]
    guess_index: Mapping[Guess, int]

    def __init__(self, game: TableGame, rule: RuleName) -> None:
        self.game, self.rule = game, rule
        self.must_guess_secret = bool(game.confirm)
        self.secrets_are_guesses = self.must_guess_secret or rule == "consistent"
        self.has_dead_ends = rule == "consistent" and not self.must_guess_secret
        self._traits: dict[Guess, frozenset[Hashable]] = {}
        self._latest_legal: tuple[frozenset[Hashable], list[Guess]] = frozenset(), []
        self._totalled: Candidates | None = None
        self.checked: Candidates | None = None  # from here on, `table` is known to be right
        self._huge = get_huge_game(game)
        self.is_listed = self._huge is None  # every secret and guess is held in memory
        if self._huge:
            self._number_items(self._huge)
        else:
            self._list_items()
        if rule == "hard" and (not game.confirm or game.traits(self.secrets[0]) is None):
            raise InputError("this game does not define the rule 'hard'")
        self._by_label: dict[str, Guess] = {}
        if is_inherited(game, TableGame.parse_guess):
            labelled = watch_items(self.all_guesses, "labelling the guesses")
            self._by_label = index_by_label(labelled, game.label, "guesses")
        self._shared: dict[int, SharedEnding] = {}
        is_spreadsheet = is_built_in(game) and not is_inherited(game, TableGame.target)
        if self.is_listed and not game.confirm and not is_spreadsheet:  # its targets are shared
            alike = find_alike(game, self.secrets, self.all_guesses)
            self._shared = share_endings(game, self.secrets, alike)
            self.alike = tuple(tuple(game.label(self.secrets[i]) for i in rows) for rows in alike)

    def _number_items(self, game: Numbered) -> None:
        count, _ = game.size()
        check_count(count, "secrets")
        self.secrets = self.all_guesses = NumberedSecrets(game, range(count))
        self.secret_index = self.guess_index = SecretNumbers(game)

    def _list_items(self) -> None:
        game = self.game
        secret_count, guess_count = game.size() or (0, 0)
        secrets = _list_items(game.secrets, secret_count, "secrets")
        self.secrets, self.secret_index = secrets, _number_items(secrets, "secrets")
        _check_secrets(secrets, self.secret_index)
        if is_inherited(game, TableGame.guesses) or get_numbered(game):
            self.all_guesses, self.guess_index = self.secrets, self.secret_index
            return
        self.guess_index = _number_items(
            _list_items(game.guesses, guess_count, "guesses"), "guesses"
        )
        self.all_guesses = list(self.guess_index)
        self._check_secrets_are_guesses()

    def _check_secrets_are_guesses(self) -> None:
        game = self.game
        for secret in self.secrets if self.secrets_are_guesses else ():
            if secret not in self.guess_index:
                cause = "confirm=True" if game.confirm else "the rule 'consistent'"
                words = get_vocabulary(game)
                raise InputError(
                    f"{cause} needs every {words.secret} to be a {words.move}, and "
                    f"{quote(game.label(secret))} is not"
                )

    def start(self) -> Candidates:
        return self._start

    @cached_property
    def _start(self) -> Candidates:
        count = len(self.secrets)
        return Candidates(list_numbers(count) if self._huge else tuple(range(count)))

    def candidates(self, position: Candidates) -> Sequence[Secret]:
        if self._huge:
            return NumberedSecrets(self._huge, position.indices)
        return [self.secrets[index] for index in position.indices]

    def guesses(self, position: Candidates) -> Sequence[Guess]:
        if self.rule == "consistent" and self._huge:
            return self.candidates(position)
        if self.rule == "consistent":
            return sorted(self.candidates(position), key=self.guess_index.__getitem__)
        if position.required:
            return self._list_with_traits(position.required)
        return self.all_guesses

    def _list_with_traits(self, required: frozenset[Hashable]) -> list[Guess]:
        """One position is often asked about several times in a row."""
        latest_required, legal = self._latest_legal
        if required != latest_required:
            guesses = watch_items(self.all_guesses, "listing the legal guesses")
            legal = [guess for guess in guesses if required <= self.traits(guess)]
            self._latest_legal = required, legal
        return legal

    def parts(self, position: Candidates, guess: Guess) -> dict[Reply, Candidates]:
        groups = self._group_by_reply(position.indices, guess)
        history = (*position.history, guess)
        own = self.secret_index.get(guess) if self.must_guess_secret else None
        winning_reply = None if own is None else self.game.reply(guess, guess)
        parts = {}
        for reply in sort_replies(groups):
            part = self._make_part(
                guess, own if reply == winning_reply else None, groups[reply], history
            )
            parts[reply] = position if len(groups) == 1 and part == position else part
        return parts

    def _group_by_reply(self, indices: Sequence[int], guess: Guess) -> dict[Reply, Sequence[int]]:
        if self._huge and isinstance(indices, PackedIndices):
            return group_numbers(self._huge, indices, guess)
        groups: dict[Reply, list[int]] = {}
        get_reply, secrets = self.game.reply, self.secrets
        for index in watch_items(indices, "splitting the candidates"):
            reply = get_reply(guess, secrets[index])
            try:
                groups.setdefault(reply, []).append(index)
            except TypeError:
                require_hashable([reply], "reply")
                raise
        return {reply: tuple(group) for reply, group in groups.items()}

    def _make_part(
        self, guess: Guess, own: int | None, indices: Sequence[int], history: tuple[Guess, ...]
    ) -> Candidates:
        """`own` is the number of the guess as a secret, if that could be in this part."""
        if own is not None and own in indices:
            if len(indices) > 1:
                other = next(self.secrets[i] for i in indices if self.secrets[i] != guess)
                raise self.false_win_error(guess, other)
            return Candidates(indices, won=True, history=history)
        if self.rule != "hard":
            return Candidates(indices, history=history)
        revealed = {self.traits(guess) & self.traits(self.secrets[index]) for index in indices}
        if len(revealed) > 1:
            raise InputError(
                f"the reply to {quote(self.game.label(guess))} does not reveal "
                "which traits it shares with the secret"
            )
        return Candidates(indices, revealed.pop(), history=history)

    def has_ended(self, position: Candidates) -> bool:
        if self.game.confirm:
            return position.won
        targets = map(self.get_target, position.indices)
        first = next(targets)
        return all(target == first for target in targets)

    def answer(self, position: Candidates) -> str | None:
        if not self.has_ended(position):
            return None
        return self.label_target(self.get_target(position.indices[0]))

    def get_target(self, index: int) -> Hashable:
        """What must be known of a secret."""
        secret = self.secrets[index]
        return secret if self.game.confirm else self._shared.get(index) or self.game.target(secret)

    def number_targets(self, position: Candidates) -> list[int]:
        """For each candidate, from 0."""
        if self.game.confirm:
            return list(range(len(position.indices)))
        targets = list(map(self.get_target, watch_items(position.indices, "listing the targets")))
        require_hashable(targets, "target")
        numbers: dict[Hashable, int] = {}
        return [numbers.setdefault(target, len(numbers)) for target in targets]

    def label_target(self, target: Hashable) -> str:
        return str(target) if isinstance(target, SharedEnding) else self.game.label(target)

    def is_right_answer(self, answer: str, ending: str) -> bool:
        is_named = any(
            answer in each.labels and str(each) == ending for each in self._shared.values()
        )
        return is_named or super().is_right_answer(answer, ending)

    def is_won(self, position: Candidates) -> bool:
        return position.won

    def count(self, position: Candidates) -> int:
        return len(position.indices)

    def weight(self, position: Candidates) -> Exact:
        if self._huge:
            return len(position.indices)
        return sum(map(self.weights.__getitem__, position.indices))

    @cached_property
    def weights(self) -> list[Exact]:
        if is_inherited(self.game, TableGame.weight):
            return [1] * len(self.secrets)
        weights = [
            self._weigh(secret) for secret in watch_items(self.secrets, "weighing the secrets")
        ]
        if not any(weights):
            raise InputError("every secret has the weight 0")
        if self._totalled is not None:
            return round_long_weights(weights, self, self._totalled)
        return weights

    def weigh_secret(self, index: int) -> Exact:
        return 1 if self._huge else self.weights[index]

    def expect_totals(self, position: Candidates) -> None:
        self._totalled = position
        if "weights" in vars(self):
            self.weights = round_long_weights(self.weights, self, position)

    def _weigh(self, secret: Secret) -> Exact:
        game = self.game
        return require_amount(
            game.weight(secret), lambda: f"the weight of {quote(game.label(secret))}"
        )

    def traits(self, guess: Guess) -> frozenset[Hashable]:
        if guess not in self._traits:
            traits = list(require_iterable(self.game.traits(guess) or (), "traits"))
            require_hashable(traits, "traits")
            self._traits[guess] = frozenset(traits)
        return self._traits[guess]

    def explain_illegal(self, position: Candidates, guess: Guess) -> str | None:
        if guess not in self.guess_index:
            return "it is not among the game's guesses"
        if self.rule == "consistent" and self.secret_index.get(guess) not in position.indices:
            return "it cannot be the secret, and the rule is 'consistent'"
        if position.required and not position.required <= self.traits(guess):
            missing = sorted(map(str, position.required - self.traits(guess)))
            return f"the rule 'hard' requires {' and '.join(missing)}"
        return None

    def find_guess(self, position: Candidates, label: str) -> Guess:
        return self._by_label.get(label, NotImplemented)

    def list_known_guesses(self, position: Candidates) -> Sequence[Guess]:
        return self.all_guesses

    def list_known_replies(self, position: Candidates, guess: Guess) -> list[Reply]:
        return sort_replies(self._group_by_reply(self._start.indices, guess))

    def can_search_from(self, root: Candidates, position: Candidates) -> bool:
        """A solver has the rows of its root's candidates, and the symmetries of its history."""
        same_guesses = position.history[: len(root.history)] == root.history
        has_columns = root.required <= position.required or position.won
        is_smaller = len(position.indices) <= len(root.indices)
        return (
            same_guesses
            and has_columns
            and is_smaller
            and set(position.indices) <= set(root.indices)
        )

    @property
    def has_own_cells(self) -> bool:
        """Whether its lists, replies and table are a built-in game's, whatever its weights and costs."""
        game = self.game
        return all(map(_is_ours, (game.reply, game.table, game.secrets, game.guesses)))

    def has_unchecked_table(self, position: Candidates) -> bool:
        """Whether replies here come from a user's `table`, and not all were held against `reply`."""
        game = self.game
        if not has_own_table(game) or all(map(_is_ours, (game.table, game.reply))):
            return False
        if self.checked and self.can_search_from(self.checked, position):
            return False
        return game.table(self.all_guesses[:1], self.secrets[:1]) is not None

    def false_win_error(self, guess: Guess, other: Secret) -> InputError:
        label = self.game.label
        if self.game.reply(guess, guess) is None:
            return InputError(
                f"reply() gave None for {quote(label(guess))}: is a `return` missing?"
            )
        return InputError(
            f"the guess {quote(label(guess))} gets the same reply when it is right as when the "
            f"secret is {quote(label(other))}; if it need only be known, set confirm = False"
        )

    def inseparable_error(self, secrets: Iterable[Secret]) -> InputError:
        names = join_names(quote(self.game.label(secret)) for secret in secrets)
        return InputError(f"no guess separates the secrets {names}")


def _is_ours(method: object) -> bool:
    return getattr(method, "__module__", "").startswith("fewest.")


def _list_items(method: Callable[[], Iterable[Any]], promised: int, kind: str) -> list[Any]:
    given = method()
    check_count(promised, kind)
    if isinstance(given, range):
        check_count(count_range(given), kind)
    items: list[Any] = []
    for item in watch_items(require_iterable(given, kind), f"listing the {kind}"):
        items.append(item)
        if len(items) % ITEMS_BETWEEN_CHECKS == 0:
            check_memory(BYTES_PER_LISTED * len(items) // 2, f"a list of the {kind}")
        if len(items) > MAX_ITEMS:
            raise TooLargeError(f"this game has more than {MAX_ITEMS:,} {kind}, which is the limit")
    return items


def _number_items(items: list[Any], kind: str) -> dict[Any, int]:
    """From 0, leaving out repeats."""
    numbers: dict[Any, int] = {}
    for item in watch_items(items, f"listing the {kind}"):
        try:
            numbers.setdefault(item, len(numbers))
        except TypeError:
            require_hashable([item], kind)
            raise
    return numbers


def _check_secrets(secrets: list[Secret], distinct: Collection[Secret]) -> None:
    if not secrets:
        raise InputError("this game has no secrets")
    if len(distinct) < len(secrets):
        repeated = Counter(secrets).most_common(1)[0][0]
        raise InputError(f"secrets() repeats {quote(repeated)}: list it once, and give it a weight")


def sort_replies(replies: Collection[Reply]) -> list[Reply]:
    """In their own order if they have one, and otherwise as they came."""
    # Sets sort without an error, but not into one order.
    if not any(isinstance(reply, frozenset) for reply in replies):
        with suppress(TypeError):
            return sorted(replies)
    return list(replies)


MAX_SUM = 1 << 60  # the kernel's NEVER
MAX_DIGITS = 12  # of the sum of the weights
MIN_DIGITS = 6  # with less room, it is the costs that must be rounded


def round_long_weights(every: list[Exact], rules: Rules, position: Position) -> list[Exact]:
    """The weights, rounded if they have too many digits for the kernel's sums, as 1/rank has."""
    weights = [every[index] for index in position.indices]
    if has_unit_costs(rules.game) and _add_up(weights) * len(weights) < MAX_SUM:
        return every
    guesses = list(rules.guesses(position))
    costs = set(map(rules.cost, guesses))
    dearest = max(1, max(costs) * math.lcm(*(cost.denominator for cost in costs)))
    longest_game = dearest * min(len(weights), len(guesses) + 1)
    if _add_up(weights) * longest_game < MAX_SUM:
        return every
    digits = min(MAX_DIGITS, _count_digits(Fraction(MAX_SUM, 2) / longest_game) - 1)
    if digits < MIN_DIGITS:
        return every
    largest = max(every)
    rough_sum = largest * Fraction(math.fsum(weight / largest for weight in every))
    unit = Fraction(10) ** (_count_digits(rough_sum) - digits)
    rules.weight_unit = make_exact(unit)
    warn(
        "The weights have too many digits to add up exactly, so each is rounded to a multiple of "
        f"{format_exact(make_exact(unit))}, and none to 0. Every figure is for the rounded weights."
    )
    return [make_exact(max(round(weight / unit), 1) * unit) if weight else 0 for weight in every]


def _add_up(weights: Iterable[Exact]) -> int:
    """In the unit that makes them all whole; MAX_SUM if it is no less."""
    numbers = [weight for weight in weights if weight]
    scale, largest = 1, max(numbers, default=0)
    for denominator in {number.denominator for number in numbers}:
        scale = math.lcm(scale, denominator)
        if scale * largest >= MAX_SUM:
            return MAX_SUM
    return sum(int(number * scale) for number in numbers)


def _count_digits(number: Fraction) -> int:
    """Before the point: 3 for 120, and -1 for 0.05."""
    digits = math.floor(math.log10(number.numerator) - math.log10(number.denominator))
    while Fraction(10) ** digits <= number:
        digits += 1
    return digits
