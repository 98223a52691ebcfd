"""What a page says of its game, and how it draws it."""

import re
import sys

from fewest.games.registry import GAMES, format_title, rebuild_game
from fewest.model.extras import HasLook, Look, get_extra
from fewest.model.game import Game
from fewest.model.origin import get_origin
from fewest.model.spec import GameSpec
from fewest.util.wording import capitalize

NO_RULES = "Each guess gets a reply, which narrows the secret down."
WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])")


def find_look(spec: GameSpec, game: Game | None = None) -> Look:
    """A game written in Python has its docstring, if it is at hand: files run no code."""
    if game is None and spec.name in GAMES:
        game = rebuild_game(spec)
    drawn = get_extra(game, HasLook) if game else None
    if drawn:
        return drawn.describe_look()
    if spec.class_name is None:
        return Look(capitalize(format_title(spec)), "")
    name, *parameters = format_title(spec).split(" ", 1)
    title = WORD_START.sub(" ", name) + "".join(f" ({each})" for each in parameters)
    return Look(title, (_read_docstrings(game) if game else "") or NO_RULES)


def _read_docstrings(game: Game) -> str:
    """That of a file that was named as the game, and then the class's."""
    kind = type(game)
    module = sys.modules.get(kind.__module__) if get_origin(game).files else None
    docstrings = [module and module.__doc__, kind.__doc__]
    return " ".join(" ".join(each.split()) for each in docstrings if isinstance(each, str))
