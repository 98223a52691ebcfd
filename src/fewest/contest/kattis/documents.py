"""A package's statement, solution slide and problem.yaml, which are Jinja templates."""

import inspect
import re
from collections.abc import Mapping
from typing import Any

from fewest.contest.kattis.lines import normalize_line
from fewest.contest.kattis.sources import TEMPLATES
from fewest.model.extras import get_saved_name, is_built_in
from fewest.model.game import Game
from fewest.model.origin import get_arguments

CAMEL_CASE_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
TEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    # plasTeX, which makes the web page, drops these two commands; it is no e-TeX.
    "'": r"\ifdefined\eTeXversion\textquotesingle\else'\fi{}",
    "`": r"\ifdefined\eTeXversion\textasciigrave\else`\fi{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: sign + "{}" for sign in "-,"},  # two of either would join into one sign
}


def render_document(name: str, facts: Mapping[str, Any]) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(tex=_escape_tex, tt=_format_typewriter)
    return environment.get_template(f"{name}.j2").render(facts)


def describe_game(game: Game) -> dict[str, Any]:
    """A built-in game may have a template of its rules. Others have a docstring and parameters."""
    rules = _find_rules_template(game)
    words = CAMEL_CASE_WORD.findall(type(game).__name__)
    has_title = words and (rules or not is_built_in(game))
    paragraphs = inspect.cleandoc(type(game).__doc__ or "").split("\n\n")
    arguments = {} if is_built_in(game) else get_arguments(game)
    return {
        "game": game,
        "title": " ".join(words) if has_title else "Which One",
        "built_in_rules": rules,
        "about": [normalize_line(" ".join(each.split())) for each in paragraphs if each],
        "parameters": [
            normalize_line(f"{name} = {value}")
            for name, value in arguments.items()
            if isinstance(value, int | float)
        ],
    }


def _find_rules_template(game: Game) -> str | None:
    name = f"rules/{get_saved_name(type(game))}.tex.j2"
    return name if is_built_in(game) and (TEMPLATES / name).is_file() else None


def _escape_tex(text: str) -> str:
    return "".join(map(_escape_tex_character, text))


def _escape_tex_character(character: str) -> str:
    """Letters past Latin-1 are named by code point, because pdfLaTeX has no glyphs for them."""
    if character.isascii() or (character.isalpha() and "À" <= character <= "ÿ"):
        return TEX_ESCAPES.get(character, character)
    return f"[U+{ord(character):04X}]"


def _format_typewriter(text: str) -> str:
    return rf"\texttt{{{_escape_tex(text)}}}" if text else "an empty line"
