"""A table game for a package: its labels, and its replies folded by its symmetries."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np

from fewest.contest.referees import (
    Numbering,
    Referee,
    Rival,
    normalize_line,
    require_distinct,
    spell_label,
    spell_reply,
    tabulate_answers,
)
from fewest.model.game import Guess, Position, Reply
from fewest.model.greedy import GREEDY_RULES
from fewest.model.problem import Problem
from fewest.model.replies import Indices, Matrix, tabulate
from fewest.model.table_rules import Candidates, TableRules
from fewest.search.rating import make_greedy_player
from fewest.search.symmetry import Symmetry, list_symmetries
from fewest.util.deadline import check_deadline
from fewest.util.errors import TooLargeError
from fewest.util.wording import format_count

MAX_CELLS = 32_000_000
MAX_STORED_CELLS = 6_000_000
MAX_SHUFFLED_PLAYERS = 1000
MAX_SHUFFLED_WORK = 20_000_000  # secrets times the limit, over all those players


class Origin(NamedTuple):
    """Another guess, and the symmetry that turns that one's replies into this one's."""

    guess: int
    symmetry: int


def check_size(secrets: int, guesses: int, max_cells: int = MAX_CELLS) -> None:
    if secrets * guesses > max_cells:
        raise TooLargeError(
            f"too large for a package: {format_count(secrets)} secrets by "
            f"{format_count(guesses)} guesses; the most is {MAX_CELLS:,} replies, "
            f"and {MAX_STORED_CELLS:,} that no symmetry repeats"
        )


class TableReferee(Referee):
    kind = "table"
    rules: TableRules

    def __init__(self, rules: TableRules) -> None:
        game, guesses, secrets = rules.game, rules.all_guesses, rules.secrets
        self.rules = rules
        self.secret_count = len(secrets)
        self.confirm = game.confirm
        check_size(len(secrets), len(guesses))
        symmetries = list_symmetries(rules)
        if not symmetries:
            check_size(len(secrets), len(guesses), MAX_STORED_CELLS)
        labels = require_distinct((spell_label(game.label(guess)) for guess in guesses), "guesses")
        by_secret = tabulate(game, guesses, secrets)[:, : len(guesses)]
        self._table = np.ascontiguousarray(by_secret.T)  # a row for each guess
        # A secret that cannot be guessed gets a number that no guess has.
        own_guesses = [rules.guess_index.get(secret, len(guesses)) for secret in secrets]
        self._own_guesses = np.array(own_guesses)
        origins = _find_origins(self._table, symmetries)
        self.constants = {
            "consistent": rules.rule == "consistent",
            "guesses": labels,
            **self._tabulate_replies([guess for guess, origin in enumerate(origins) if not origin]),
            "secrets": [normalize_line(game.label(secret)) for secret in secrets],
            "origins": [origin or () for origin in origins],
            "symmetries": [symmetry.on_secrets.tolist() for symmetry in symmetries],
            "own_guesses": own_guesses,
            "traits": self._tabulate_traits(),
            **self._tabulate_endings(),
        }

    def _tabulate_replies(self, stored: list[int]) -> dict[str, Any]:
        """Each reply's line, and the rows of the stored guesses. Other guesses get empty rows."""
        game, guesses, secrets = self.rules.game, self.rules.all_guesses, self.rules.secrets
        check_size(len(secrets), len(stored), MAX_STORED_CELLS)
        self.bulk = len(secrets) * len(stored) / MAX_STORED_CELLS
        _, first_cells, cells = np.unique(
            self._table[stored], return_index=True, return_inverse=True
        )
        lines = []
        for cell in first_cells.tolist():
            row, column = divmod(cell, len(secrets))
            lines.append(spell_reply(game, game.reply(guesses[stored[row]], secrets[column])))
        rows = dict(zip(stored, cells.reshape(len(stored), len(secrets)).tolist(), strict=True))
        if len(set(lines)) < len(lines):  # harmless unless one guess can get both
            for replies in rows.values():
                require_distinct((lines[reply] for reply in set(replies)), "replies")
        return {
            "replies": lines,
            "reply_rows": [rows.get(guess, []) for guess in range(len(guesses))],
        }

    def _tabulate_traits(self) -> list[list[int]]:
        if self.rules.rule != "hard":
            return []
        traits = Numbering[Hashable]()
        return [
            sorted(map(traits.add, sorted(self.rules.traits(guess), key=repr)))
            for guess in self.rules.all_guesses
        ]

    def _tabulate_endings(self) -> dict[str, Any]:
        rules, targets = self.rules, Numbering[Hashable]()
        endings = [targets.add(rules.get_target(index)) for index in range(len(rules.secrets))]
        answers = () if rules.must_guess_secret else targets.items  # a guess that wins needs none
        return {"endings": endings, **tabulate_answers(rules, map(rules.label_target, answers))}

    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        return next(reply for reply, part in parts.items() if secret in part.indices), secret

    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        return [part.indices for part in parts.values()]

    def find_secret(self, position: Position) -> int:
        return int(position.indices[0])

    def list_rivals(self) -> Iterator[Rival]:
        problem = Problem(self.rules, self.rules.start())
        for name in GREEDY_RULES:
            kind = "consistent" if name == "first-candidate" and self.confirm else "greedy"
            yield Rival(
                kind, f"Plays the rule '{name}'", make_greedy_player(problem, name).find_guess
            )

    def try_shuffled_rivals(self, limit: int) -> Iterator[tuple[Rival, Indices]]:
        count = self.secret_count
        if not self.confirm or limit >= count:  # each guess rules out a candidate
            return
        chance = Random(0)
        for _ in range(min(MAX_SHUFFLED_PLAYERS, MAX_SHUFFLED_WORK // (count * limit) + 1)):
            check_deadline("looking for secrets that catch other players")
            order = np.array(chance.sample(range(count), count))
            choose = partial(self._choose_first, np.argsort(order))
            player = Rival(
                "consistent", "Guesses the first candidate in an order of its own", choose
            )
            yield player, self._list_unguessed(order, limit)

    def _choose_first(self, ranks: Indices, position: Candidates) -> Guess:
        return self.rules.secrets[min(position.indices, key=lambda secret: ranks[secret])]

    def _list_unguessed(self, order: Indices, limit: int) -> Indices:
        """The secrets that `_choose_first` has not guessed within the limit, all played at once."""
        secrets = order
        positions = np.zeros(len(order), np.intp)  # equal where the replies so far are equal
        for _ in range(limit):
            if len(secrets) == 0:
                break
            _, firsts, positions = np.unique(positions, return_index=True, return_inverse=True)
            guessed = secrets[firsts][positions]
            replies = self._table[self._own_guesses[guessed], secrets].astype(np.intp)
            positions = replies * len(order) + positions
            missed = guessed != secrets
            secrets, positions = secrets[missed], positions[missed]
        return secrets


def _find_origins(table: Matrix, symmetries: list[Symmetry]) -> list[Origin | None]:
    """By guess. The first guess of each orbit has no origin, so its row must be stored."""
    origins: dict[int, Origin | None] = {}
    for root in range(len(table)):
        if root in origins:
            continue
        origins[root] = None
        orbit = [root]
        for guess in orbit:  # which grows meanwhile
            for number, (on_guesses, on_secrets) in enumerate(symmetries):
                image = int(on_guesses[guess])
                if image not in origins and (table[image, on_secrets] == table[guess]).all():
                    origins[image] = Origin(guess, number)
                    orbit.append(image)
    return [origins[guess] for guess in range(len(table))]
