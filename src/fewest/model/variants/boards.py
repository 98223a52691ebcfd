"""Several secrets at once. A position has each board's candidates, and their product is never listed."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Any, TypeAlias

from fewest.model.game import Guess, Position, Reply, Secret
from fewest.model.notation import make_label, read_reply
from fewest.model.rules import Parts
from fewest.model.variants.game import (
    SEPARATOR,
    Board,
    BoardSecrets,
    Variant,
    join_boards,
    split_boards,
)
from fewest.model.variants.rules import MAX_REMEMBERED, VariantRules
from fewest.util.bits import list_bits
from fewest.util.errors import InputError
from fewest.util.numbers import Exact
from fewest.util.wording import quote

Boards: TypeAlias = tuple[int, ...]  # a set for each, or what `split` gives for a win


class BoardParts(Mapping[Reply, Boards]):
    """One part for each way that the boards' replies can go."""

    def __init__(self, by_board: list[dict[Reply, int]]) -> None:
        self.by_board = by_board

    def __getitem__(self, reply: Reply) -> Boards:
        return tuple([parts[each] for parts, each in zip(self.by_board, reply, strict=True)])

    def __iter__(self) -> Iterator[Reply]:
        return itertools.product(*self.by_board)

    def __len__(self) -> int:
        return self.count

    @property
    def count(self) -> int:
        """It may be too large for `len`."""
        return math.prod(map(len, self.by_board))

    def find_largest(self) -> Reply:
        def find(parts: dict[Reply, int]) -> Reply:
            return max(parts, key=lambda reply: max(parts[reply], 0).bit_count())

        return tuple(map(find, self.by_board))


class _Secrets(Sequence[Secret]):
    def __init__(self, by_board: list[list[Secret]]) -> None:
        self._by_board, self._places = by_board, range(math.prod(map(len, by_board)))

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in self._places[index]]
        place, backwards = self._places[index], []
        for secrets in reversed(self._by_board):
            place, at = divmod(place, len(secrets))
            backwards.append(secrets[at])
        return BoardSecrets(reversed(backwards))


class BoardRules(VariantRules):
    objectives = ("worst", "average", "losses")
    parts_are_disjoint = True

    def __init__(self, game: Variant) -> None:
        super().__init__(game)
        self.weigh_board = lru_cache(MAX_REMEMBERED)(self._weigh_board)

    def start(self) -> Boards:
        return (self.everything,) * self.game.boards

    def is_open(self, board: int) -> bool:
        return board > 0 and not self.is_settled(board)

    def parts(self, position: Boards, guess: Guess) -> BoardParts:
        return BoardParts(
            [
                self.split(board, guess) if self.is_open(board) else {Board.ENDED: board}
                for board in position
            ]
        )

    def has_ended(self, position: Boards) -> bool:
        return not any(map(self.is_open, position))

    def answer(self, position: Boards) -> str | None:
        if not self.has_ended(position):
            return None
        return SEPARATOR.join([self.label_answer(list_board(board)[0]) for board in position])

    def is_right_answer(self, answer: str, ending: str) -> bool:
        given, true = answer.split(SEPARATOR), ending.split(SEPARATOR)
        if not len(given) == len(true) == self.game.boards:
            return answer == ending
        return all(map(self.base.is_right_answer, map(str.strip, given), true))

    def count(self, position: Boards) -> int:
        return math.prod([board.bit_count() for board in position if board > 0])

    def weight(self, position: Boards) -> Exact:
        return math.prod(map(self.weigh_board, position))

    def _weigh_board(self, board: int) -> Exact:
        return sum(map(self.base.weights.__getitem__, list_board(board)))

    def weigh_secret(self, secret: BoardSecrets) -> Exact:
        return self.weight(tuple(~self.base.secret_index[each] for each in secret))

    def expect_totals(self, position: Boards) -> None:
        self.base.expect_totals(self.base.start())
        self.weigh_board.cache_clear()

    def list_roundings(self) -> list[str]:
        return self.base.list_roundings()

    def candidates(self, position: Boards) -> Sequence[Secret]:
        return _Secrets(list(map(self.list_secrets, position)))

    def list_secrets(self, board: int) -> list[Secret]:
        return [self.base.secrets[index] for index in list_board(board)]

    def can_search_from(self, root: Boards, position: Boards) -> bool:
        """A solver could, but is made only for a position that is small enough."""
        return self.count(position) <= self.count(root)

    def list_true_replies(self, secret: Secret, guess: Guess, parts: Parts) -> list[Reply]:
        assert isinstance(parts, BoardParts)
        replies = (
            Board.ENDED if Board.ENDED in board else self.game.base.reply(guess, each)
            for board, each in zip(parts.by_board, secret, strict=True)
        )
        return [tuple(replies)]

    def hold_secret(
        self, position: Boards, chance: Random
    ) -> Callable[[Position, Guess, Parts], Reply]:
        indices = [self.draw_secret(board, chance) if board > 0 else ~board for board in position]
        secret = [self.base.secrets[index] for index in indices]
        return lambda position, guess, parts: self.list_true_replies(secret, guess, parts)[0]

    def list_known_replies(self, position: Boards, guess: Guess) -> Iterator[Reply]:
        return iter(self.parts(position, guess))

    def read_reply(self, position: Boards, guess: Guess, given: object) -> Reply:
        """The boards that have ended may be left out. Spaces may stand for all the separators."""
        if isinstance(given, tuple | list):
            given = join_boards(map(self._label_reply, given))
        text, is_open = str(given).strip(), list(map(self.is_open, position))
        pieces = split_boards(text)
        if len(pieces) == 1 and sum(is_open) > 1:
            pieces = text.split()
        if len(pieces) not in (len(is_open), sum(is_open)):
            brackets = f"; put one with its own {SEPARATOR} in brackets" * (
                len(pieces) > len(is_open)
            )
            raise InputError(
                f"bad reply {quote(text)}: give one for each of the {len(is_open)} boards, with "
                f"{SEPARATOR} between them, and {Board.ENDED.value} for a board that has ended{brackets}"
            )
        return self._read_pieces(is_open, guess, pieces)

    def _label_reply(self, reply: Reply) -> str:
        is_ended = reply is Board.ENDED
        return reply.value if is_ended else make_label(reply, self.game.base.reply_label)

    def _read_pieces(self, is_open: list[bool], guess: Guess, pieces: list[str]) -> Reply:
        if len(pieces) < len(is_open):
            given = iter(pieces)
            pieces = [next(given) if each else Board.ENDED.value for each in is_open]
        replies: list[Reply] = []
        for number, (piece, goes_on) in enumerate(zip(pieces, is_open, strict=True), 1):
            if not goes_on and piece.strip() not in ("", Board.ENDED.value):
                raise InputError(f"bad reply {quote(piece)}: board {number} has ended, so give -")
            try:
                start = self.base.start()
                replies.append(
                    read_reply(self.base, start, guess, piece) if goes_on else Board.ENDED
                )
            except InputError as error:
                raise InputError(f"on board {number}, {error}") from None
        return tuple(replies)


def list_board(board: int) -> list[int]:
    return [~board] if board < 0 else list_bits(board)
