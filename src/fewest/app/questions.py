"""What the page may ask. No field can name a file, and each has its place on a command line."""

import shlex
from typing import Annotated, Any, Literal

import msgspec

from fewest.games.registry import GAMES, make_game
from fewest.model.game import Game
from fewest.play.catalogue import list_games
from fewest.util.arguments import require_choice
from fewest.util.errors import InputError
from fewest.util.wording import quote

Text = Annotated[str, msgspec.Meta(max_length=2000)]
Role = Literal["name", "target", "weight", "measurement", "states", "ignore"]
OWN_GAME = "own"  # the one that the server's command line names
WORDLE_PARAMETERS = ("language", "length", "accents")  # its others name files
MAX_MOVES = 500


class Question(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    game: Text
    parameters: tuple[tuple[Text, Text], ...] = ()
    objective: Text = "worst"
    rule: Text = "any"
    max_guesses: int | None = None
    lies: int = 0
    boards: int = 1
    moves: Annotated[tuple[Text, ...], msgspec.Meta(max_length=MAX_MOVES)] = ()
    guess: Text = ""  # in play
    oracle: Text = "adversary"
    seed: int = 0

    def make_game(self, own: list[str]) -> Game:
        require_choice("game", self.game, [*GAMES, *[OWN_GAME] * bool(own)])
        allowed = list_parameters().get(self.game, {})
        for name, _ in self.parameters:
            if name not in allowed:
                raise InputError(f"the parameter {quote(name)} cannot be set here")
        name, *words = self._name_game(own)
        return make_game(name, words)

    def _name_game(self, own: list[str]) -> list[str]:
        return own if self.game == OWN_GAME else [self.game, *map("=".join, self.parameters)]

    @property
    def keywords(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in ("objective", "rule", "max_guesses", "lies", "boards")
        }

    def write_command(self, command: str, own: list[str], *more: str) -> str:
        usual = Question(self.game).keywords
        changed = [(name, value) for name, value in self.keywords.items() if value != usual[name]]
        options = [
            word for name, value in changed for word in (f"--{name.replace('_', '-')}", str(value))
        ]
        moves = [word for move in self.moves for word in ("--move", move)]
        return shlex.join(["fewest", command, *self._name_game(own), *options, *moves, *more])


def list_parameters() -> dict[str, dict[str, Any]]:
    """By game, those that the page may set, with their defaults."""
    listed = {game.name: game.parameters for game in list_games()}
    wordle = listed["wordle"] | {"language": "en", "length": 5}
    return listed | {"wordle": {name: wordle[name] for name in WORDLE_PARAMETERS}}


class TableQuestion(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    upload: Text
    roles: dict[Text, Role] = {}  # by column, where the user has corrected one
    couplets: bool = False
    transpose: bool = False
    title: Text = ""
    sheet: Text = ""
    encoding: Text = ""
    unknown: Text = ""  # marks, between commas
