"""Turns `name=value` words into the keyword arguments of a game's class."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import msgspec

from fewest.model.game import Game
from fewest.util.errors import InputError
from fewest.util.numbers import parse_int, parse_number
from fewest.util.wording import quote, unknown_name_error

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
    if annotation is parameter.empty:
        return type(parameter.default).__name__
    name = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return name.removesuffix(" | None")


def _convert(name: str, text: str, type_name: str) -> object:
    if "str" in type_name or "Path" in type_name:
        return text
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
