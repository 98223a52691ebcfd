"""Makes games from what a user typed: `name=value` words, and their own Python files.

Loading a file runs its code, so only a name that they typed comes here.
"""

import inspect
import linecache
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import msgspec

from fewest.model.game import Game
from fewest.util.arguments import reporting_user_errors
from fewest.util.errors import InputError
from fewest.util.files import read_bytes
from fewest.util.numbers import parse_int, parse_number
from fewest.util.wording import join_names, quote, unknown_name_error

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


TRUTH_SYNONYMS = {"yes": "true", "on": "true", "no": "false", "off": "false"}


class Conversion(NamedTuple):
    wanted: type
    prepare: Callable[[str], object]  # reads the spellings that msgspec does not know
    description: str


def _replace_synonym(text: str) -> str:
    return TRUTH_SYNONYMS.get(text.lower(), text)


# By the type's name, since an annotation may be a string.
CONVERSIONS = {
    "int": Conversion(int, parse_int, "a whole number"),
    "float": Conversion(float, parse_number, "a number"),
    "number": Conversion(float, parse_number, "a number"),  # a whole one is an int
    "bool": Conversion(bool, _replace_synonym, "true or false"),
}


def inspect_parameters(kind: Callable[..., Game]) -> Mapping[str, inspect.Parameter]:
    """The parameters of a function, or those of a class's `__init__` after `self`."""
    if not isinstance(kind, type):
        return inspect.signature(kind).parameters
    init = getattr(kind, "__init__")  # noqa: B009
    if init is object.__init__:
        return {}
    return dict(list(inspect.signature(init).parameters.items())[1:])


def read_parameters(kind: Callable[..., Game], words: Iterable[str]) -> dict[str, Any]:
    known = inspect_parameters(kind)
    given: dict[str, Any] = {}
    for word in words:
        name, equals, text = word.partition("=")
        if not equals:
            raise InputError(f"bad parameter {quote(word)}: write it as name=value")
        if name in given:
            raise InputError(f"the parameter {quote(name)} is given twice")
        type_name = _get_type_name(known[name]) if name in known else ""
        given[name] = _convert(name, text, type_name)
    return given


def build_game(kind: Callable[..., Game], given: Mapping[str, Any]) -> Game:
    parameters = inspect_parameters(kind).values()
    named = {
        each.name: each
        for each in parameters
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    }
    takes_any_name = any(each.kind is each.VAR_KEYWORD for each in parameters)
    for name in given:
        if name not in named and not takes_any_name:
            raise unknown_name_error("parameter", name, named)
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in given:
            raise InputError(f"this game needs the parameter {name}=...")
    return kind(**given)


def format_parameter(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _get_type_name(parameter: inspect.Parameter) -> str:
    """The name of the annotation, or else of the default's type."""
    annotation = parameter.annotation
    if annotation is parameter.empty and type(parameter.default) is int:
        return "number"  # a default of 0 may stand for 0.01 too
    if annotation is parameter.empty:
        return type(parameter.default).__name__
    name = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return name.removesuffix(" | None")


def _convert(name: str, text: str, type_name: str) -> object:
    if "str" in type_name or "Path" in type_name:
        return text
    if type_name == "number" and parse_int(text) is not None:
        return parse_int(text)
    if type_name not in CONVERSIONS:
        return _infer_value(text)
    wanted, prepare, description = CONVERSIONS[type_name]
    try:
        return msgspec.convert(prepare(text), wanted, strict=False)
    except msgspec.ValidationError:
        raise InputError(f"{name}={quote(text)} must be {description}") from None


def _infer_value(text: str) -> object:
    """With no type to go by, a value is what it looks like."""
    number = parse_number(text)
    if number is None:
        return {"true": True, "false": False}.get(text.lower(), text)
    return int(number) if number == int(number) else float(number)
