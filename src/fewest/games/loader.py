"""Loads what a user wrote in Python. This runs their code, so only a name that they typed comes here."""

import inspect
import linecache
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from fewest.files.reading import read_bytes
from fewest.model.game import Game
from fewest.util.errors import InputError
from fewest.util.user_errors import reporting_user_errors
from fewest.util.wording import join_names, unknown_name_error

MAX_BYTES = 20 * 10**6
MODULE_PREFIX = "fewest_game_"


def names_python_file(name: str) -> bool:
    return name.endswith(".py") or name.rpartition(":")[0].endswith(".py")


def split_file_name(name: str) -> tuple[str, str]:
    """The file and the class in FILE.py:Class. The class may be left out."""
    if name.endswith(".py"):
        return name, ""
    file, _, class_name = name.rpartition(":")
    return file, class_name


def load_class(name: str, preferred: str | None = None) -> type[Game]:
    """`name` is FILE.py, or FILE.py:Class if the file has several games."""
    file, wanted = split_file_name(name)
    games = _find_games(_run(file))
    if not games:
        raise InputError(f"{file!r} defines no subclass of fewest.TableGame or fewest.PositionGame")
    if not wanted:
        wanted = preferred if preferred in games else _find_only_game(file, games)
    if wanted not in games:
        raise unknown_name_error("class", wanted, games)
    missing = [f"{method}()" for method in sorted(games[wanted].__abstractmethods__)]
    if missing:
        raise InputError(f"the game {wanted} must define {join_names(missing)}")
    return games[wanted]


@reporting_user_errors
def load_generator(name: str) -> Callable[..., Any]:
    """A strategy. `name` is FILE.py, or FILE.py:function if the file has several."""
    file, wanted = split_file_name(name)
    module = _run(file)
    functions: dict[str, Callable[..., Any]] = {
        key: value
        for key, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__
    }
    if wanted:
        if wanted not in functions:
            raise unknown_name_error("function", wanted, functions)
        return functions[wanted]
    names = [key for key, value in functions.items() if inspect.isgeneratorfunction(value)]
    if not names:
        raise InputError(f"{file!r} has no function that yields its guesses: reply = yield guess")
    if len(names) > 1:
        raise InputError(
            f"{file!r} has the generators {join_names(names)}: choose one as {file}:{names[0]}"
        )
    return functions[names[0]]


def has_run_user_code() -> bool:
    return any(name.startswith(MODULE_PREFIX) for name in list(sys.modules))


def _find_games(module: ModuleType) -> dict[str, type[Game]]:
    """Those that the module defines, and not those that it imports."""
    return {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type)
        and issubclass(value, Game)
        and value.__module__ == module.__name__
    }


def _find_only_game(file: str, games: dict[str, type[Game]]) -> str:
    """An abstract class counts only if there is no other."""
    names = [name for name, kind in games.items() if not inspect.isabstract(kind)] or list(games)
    if len(names) > 1:
        raise InputError(
            f"{file!r} has the games {join_names(names)}: choose one as {file}:{names[0]}"
        )
    return names[0]


def _run(file: str) -> ModuleType:
    path = Path(file).expanduser().resolve()
    source = read_bytes(file, MAX_BYTES)
    module = ModuleType(MODULE_PREFIX + path.stem)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import its neighbours
    linecache.checkcache(str(path))
    if b"\0" in source:
        raise InputError(f"{file!r} is not Python source in UTF-8")
    exec(compile(source, str(path), "exec"), vars(module))
    return module
