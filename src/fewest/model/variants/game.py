"""`--lies` and `--boards` make another game of a table game. This is that game, as people read it."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any

import msgspec

from fewest.model.extras import (
    Extras,
    OpenLists,
    Vocabulary,
    get_extras,
    get_structure,
    get_vocabulary,
)
from fewest.model.game import ORIGIN, Game, Guess, Reply, TableGame, get_origin
from fewest.model.game_checks import not_a_game_error
from fewest.model.overlaps import Overlaps
from fewest.util.arguments import require_int
from fewest.util.errors import InputError
from fewest.util.wording import pluralize

MAX_LIES, MAX_BOARDS = 10, 32
SEPARATOR = "/"  # between the boards' replies, secrets or answers
PIECE = re.compile(r"\s*\(([^()]*/.*?)\)\s*/|([^/]*)/")


class Board(Enum):
    ENDED = "-"  # in place of a reply


class BoardSecrets(tuple[Any, ...]):
    """One for each board. A game's own secret may be a plain tuple."""

    __slots__ = ()


class Variant(Game, Extras):
    """Its guesses are those of `base`. With boards, a reply is a tuple with one for each."""

    def __init__(self, base: TableGame, lies: int = 0, boards: int = 1) -> None:
        self.base, self.lies, self.boards = base, lies, boards
        self.cost = base.cost  # type: ignore[method-assign]
        self.__doc__ = base.__doc__
        vars(self)[ORIGIN] = get_origin(base)
        instructions = Vocabulary().instructions
        if boards > 1:
            instructions = f"Put {SEPARATOR} between the boards' replies. {instructions}"
        words = msgspec.structs.replace(get_vocabulary(base), instructions=instructions)
        vars(self)["vocabulary"] = words

    def __reduce__(self) -> tuple[Any, ...]:
        return Variant, (self.base, self.lies, self.boards)

    @property
    def option(self) -> str:
        return "--lies" if self.lies else "--boards"

    def label(self, item: Any) -> str:
        if isinstance(item, BoardSecrets):
            return SEPARATOR.join(map(self.base.label, item))
        return self.base.label(item)

    def reply_label(self, reply: Reply) -> str:
        if self.lies:
            return self.base.reply_label(reply)
        label = self.base.reply_label
        return join_boards([each.value if each is Board.ENDED else label(each) for each in reply])

    def label_for_programs(self, label: str, reply: Reply) -> str:
        base, convert = self.base, get_extras(self.base).label_for_programs
        if self.lies:
            return convert(label, reply)
        return join_boards(
            each.value if each is Board.ENDED else convert(base.reply_label(each), each)
            for each in reply
        )

    def parse_guess(self, text: str) -> Guess:
        return self.base.parse_guess(text)

    def parse_reply(self, text: str) -> Reply:
        return self.base.parse_reply(text) if self.lies else NotImplemented

    def header(self) -> str:
        return self.base.header()

    def remark_on_solution(self) -> list[str]:
        return get_extras(self.base).remark_on_solution()

    def remark_on_advice(self) -> list[str]:
        return get_extras(self.base).remark_on_advice()

    def get_open_lists(self) -> OpenLists | None:
        lists = get_extras(self.base).get_open_lists()
        return lists and _OpenVariant(self, lists)


class _OpenVariant(OpenLists):
    def __init__(self, game: Variant, lists: OpenLists) -> None:
        self._game, self._lists = game, lists

    def admit(self, guesses: Any) -> Game:
        return self._vary(self._lists.admit(guesses))

    def widen(self, moves: Sequence[tuple[Guess, Reply]]) -> None:
        return None

    def strike(self, guess: str) -> Game:
        return self._vary(self._lists.strike(guess))

    def _vary(self, base: Game) -> Game:
        game = self._game
        return game if base is game.base else vary(base, game.lies, game.boards)


def join_boards(replies: Iterable[str]) -> str:
    """One that holds the separator goes in brackets."""
    return SEPARATOR.join([f"({each})" if SEPARATOR in each else each for each in replies])


def split_boards(text: str) -> list[str]:
    return [bracketed or plain for bracketed, plain in PIECE.findall(text + SEPARATOR)]


def vary(game: Game, lies: int = 0, boards: int = 1) -> Game:
    """The game itself, unless its oracle lies or has several boards."""
    lies = require_int("lies", lies, 0, MAX_LIES)
    boards = require_int("boards", boards, 1, MAX_BOARDS)
    if not lies and boards == 1:
        return game
    if lies and boards > 1:
        raise InputError("--lies cannot be used with --boards")
    if not isinstance(game, Game):
        raise not_a_game_error(game)
    return Variant(require_table_game(game, "--lies" if lies else "--boards"), lies, boards)


def require_table_game(game: Game, option: str) -> TableGame:
    if isinstance(game, Variant):
        raise InputError(f"{option} cannot be used with {game.option}")
    if not isinstance(game, TableGame):
        words, cause = get_vocabulary(game), "this is not one"
        if get_structure(game, Overlaps):
            cause = (
                "but here some cell is unknown, does not apply, or has several states or a range"
            )
        raise InputError(
            f"{option} needs a table game, in which each {words.secret} gives one reply to each "
            f"{words.move}, whatever came before; {cause}"
        )
    return game


def get_base(game: Game) -> Game:
    return game.base if isinstance(game, Variant) else game


def describe_oracle(lies: int, boards: int) -> str:
    """Empty for an ordinary one."""
    return f"up to {pluralize(lies, 'lie')}" if lies else f"{boards} boards" * (boards > 1)
