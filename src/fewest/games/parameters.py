"""Turns `name=value` words into the keyword arguments of a game's class."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

from fewest.core.game import Game
from fewest.util.errors import InputError
from fewest.util.wording import quote, unknown_name_error

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NUMBER = re.compile(r"[+-]?(\d{1,3}(,\d{3})+|\d+(_\d+)*)(\.\d+)?([eE][+-]?\d{1,3})?")
LONGEST_NUMBER = 100


def signature(kind: Callable[..., Game]) -> Mapping[str, inspect.Parameter]:
    if not isinstance(kind, type):
        return inspect.signature(kind).parameters
    init = getattr(kind, "__init__")  # noqa: B009
    return (
        {}
        if init is object.__init__
        else dict(list(inspect.signature(init).parameters.items())[1:])
    )


def read_parameters(kind: Callable[..., Game], words: Iterable[str]) -> dict[str, Any]:
    known = signature(kind)
    given: dict[str, Any] = {}
    for word in words:
        name, equals, text = word.partition("=")
        if not equals:
            raise InputError(f"bad parameter {quote(word)}: write it as name=value")
        if name in given:
            raise InputError(f"the parameter {quote(name)} is given twice")
        given[name] = _convert(name, text, _type_name(known[name]) if name in known else "")
    return given


def build_game(kind: Callable[..., Game], given: Mapping[str, Any]) -> Game:
    known = signature(kind)
    named = {n: p for n, p in known.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values()):
        for name in given:
            if name not in named:
                raise unknown_name_error("parameter", name, named)
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in given:
            raise InputError(f"this game needs the parameter {name}=...")
    return kind(**given)


def parse_int(name: str, text: str) -> int:
    """Takes 1e9, 500_000_000 and 500,000,000 too."""
    number = _number(text)
    if number is None or number != int(number):
        raise InputError(f"{name}={quote(text)} must be a whole number")
    return int(number)


def format_parameter(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _type_name(parameter: inspect.Parameter) -> str:
    hint = parameter.annotation
    if hint is parameter.empty:
        return type(parameter.default).__name__
    return (hint.__name__ if isinstance(hint, type) else str(hint)).removesuffix(" | None")


def _convert(name: str, text: str, wanted: str) -> Any:
    if wanted == "int":
        return parse_int(name, text)
    if wanted == "bool":
        truth = (TRUTHS | {"1": True, "0": False}).get(text.lower())
        if truth is None:
            raise InputError(f"{name}={quote(text)} must be true or false")
        return truth
    if "str" in wanted or "Path" in wanted:
        return text
    if (number := _number(text)) is not None:
        return int(number) if number == int(number) and wanted != "float" else float(number)
    if wanted == "float":
        raise InputError(f"{name}={quote(text)} must be a number")
    return {"true": True, "false": False}.get(text.lower(), text)


def _number(text: str) -> Decimal | None:
    text = text.strip()
    readable = len(text) <= LONGEST_NUMBER and NUMBER.fullmatch(text)
    return Decimal(text.replace(",", "")) if readable else None
