"""A table game for a package: its labels, and its replies folded by its symmetries."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from fewest.contest.kattis.referee import Referee, answers
from fewest.contest.kattis.text import distinct, spelled, tidy
from fewest.contest.wire import format_reply_line
from fewest.core.game import Position, Reply
from fewest.core.table_rules import TableRules
from fewest.matrix.symmetry import Symmetry, list_symmetries
from fewest.matrix.tabulate import Matrix, tabulate
from fewest.util.errors import TooLargeError
from fewest.util.wording import format_count

MAX_CELLS = 32_000_000
MAX_STORED = 6_000_000


def check_size(secrets: int, guesses: int, most: int = MAX_CELLS) -> None:
    if secrets * guesses > most:
        raise TooLargeError(
            f"too large for a package: {format_count(secrets)} secrets by {format_count(guesses)} guesses; "
            f"the most is {MAX_CELLS:,} replies, and {MAX_STORED:,} that no symmetry repeats"
        )


class TableReferee(Referee):
    kind = "table"
    rules: TableRules

    def __init__(self, rules: TableRules) -> None:
        game, guesses, secrets = rules.game, rules.all_guesses, rules.secrets
        self.rules, self.secrets, self.confirm = rules, len(secrets), game.confirm
        check_size(len(secrets), len(guesses))
        symmetries = list_symmetries(rules)
        if not symmetries:
            check_size(len(secrets), len(guesses), MAX_STORED)
        labels = distinct((spelled(game.label(guess)) for guess in guesses), "guesses")
        table = np.ascontiguousarray(tabulate(game, guesses, secrets)[:, : len(guesses)].T)
        self.table = table  # a row a guess
        origins = _origins(table, symmetries)
        stored = [guess for guess, origin in enumerate(origins) if not origin]
        check_size(len(secrets), len(stored), MAX_STORED)

        codes, places, cells = np.unique(table[stored], return_index=True, return_inverse=True)
        examples = (divmod(place, len(secrets)) for place in places.tolist())
        lines = [
            tidy(format_reply_line(game, game.reply(guesses[stored[row]], secrets[secret])))
            for row, secret in examples
        ]
        rows = dict(zip(stored, cells.reshape(len(stored), len(secrets)).tolist(), strict=True))
        if len(set(lines)) < len(codes):  # harmless unless one guess can get both
            for row in rows.values():
                distinct((lines[code] for code in set(row)), "replies")
        self.data = {
            "guesses": labels,
            "secrets": [tidy(game.label(secret)) for secret in secrets],
            "replies": lines,
            "rows": [rows.get(guess, []) for guess in range(len(guesses))],
            "origins": origins,
            "symmetries": [on_secrets.tolist() for _, on_secrets in symmetries],
            "own": [rules.guess_index.get(secret, len(guesses)) for secret in secrets],
            "traits": self._traits(),
            **self._endings(),
        }

    def _traits(self) -> list[list[int]]:
        numbers: dict[Hashable, int] = {}
        return [
            sorted(
                numbers.setdefault(trait, len(numbers))
                for trait in sorted(self.rules.traits(guess), key=repr)
            )
            for guess in (self.rules.all_guesses if self.rules.rule == "hard" else ())
        ]

    def _endings(self) -> dict[str, Any]:
        game, secrets = self.rules.game, self.rules.secrets
        numbers: dict[Hashable, int] = {}
        found = secrets if game.confirm else map(game.target, secrets)
        targets = [numbers.setdefault(target, len(numbers)) for target in found]
        endings = [] if game.confirm else [game.label(target) for target in numbers]
        return {"targets": targets, **answers(game, endings)}

    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        return next(reply for reply, part in parts.items() if secret in part.indices), secret

    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        return [part.indices for part in parts.values()]

    def secret_at(self, position: Position) -> int:
        return int(position.indices[0])


def _origins(table: Matrix, symmetries: list[Symmetry]) -> list[list[int]]:
    """For each guess, another and the symmetry that turns that one's replies into its own."""
    origins: dict[int, list[int]] = {}
    for root in range(len(table)):
        if root in origins:
            continue
        origins[root] = []
        reached = [root]
        for guess in reached:
            for number, (on_guesses, on_secrets) in enumerate(symmetries):
                image = int(on_guesses[guess])
                if image not in origins and (table[image, on_secrets] == table[guess]).all():
                    origins[image] = [guess, number]
                    reached.append(image)
    return [origins[guess] for guess in range(len(table))]
