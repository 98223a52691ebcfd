"""Hotter Colder as IOI 2010 set it: a function to write, and a grader that is linked with it."""

from importlib import resources

from fewest.games.hotter_colder.game import HotterColder
from fewest.model.game import Game
from fewest.model.rules import RuleName
from fewest.util.errors import InputError

# Listed, because an installer leaves bytecode among the templates.
FILE_NAMES = (
    "statement.md",
    "grader.c",
    "grader.h",
    "hottercolder.h",
    "generate.py",
    "grade.py",
    "data/sample.txt",
    "solutions/linear.cpp",
    "solutions/binary.cpp",
    "solutions/ternary.cpp",
    "solutions/wall.cpp",
)


def make_files(game: Game, rule: RuleName, max_guesses: int | None) -> dict[str, str]:
    """The text of each file, by its path. The subtasks fix the sizes, so the game's n is unused."""
    if type(game) is not HotterColder:
        raise InputError("the ioi format is for hotter-colder only; kattis takes other games")
    if rule != "any":
        raise InputError("the ioi format allows any guess from 1 to N, so it cannot take --rule")
    if max_guesses is not None:
        raise InputError("the ioi format has its subtasks' limits, so it cannot take --max-guesses")
    folder = resources.files("fewest.contest") / "templates" / "ioi"
    texts = {name: folder.joinpath(name).read_text(encoding="utf-8") for name in FILE_NAMES}
    return texts | {"grader.cpp": texts["grader.c"]}
