"""A package's documents. In TeX, users' text stays text, but for the formulas of a docstring."""

import inspect
import re
from collections.abc import Mapping
from functools import partial
from itertools import accumulate
from typing import Any

from fewest.contest.programs import TEMPLATES
from fewest.contest.referees import normalize_line
from fewest.model.game import Game, get_arguments, get_saved_name, is_built_in

DOCUMENTS = TEMPLATES / "documents"
CAMEL_CASE_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
TEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "'": "'{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: sign + "{}" for sign in "-,"},  # two of either would join into one sign
}
# plasTeX, which makes Kattis's web page, drops these two commands; it is no e-TeX.
KATTIS_ESCAPES = TEX_ESCAPES | {
    "'": r"\ifdefined\eTeXversion\textquotesingle\else'\fi{}",
    "`": r"\ifdefined\eTeXversion\textasciigrave\else`\fi{}",
}
# As in pandoc, so that "$5 or $10" is none.
FORMULA = re.compile(r"(?<![\\$])(\$(?! )[^$]+(?<![ \\])\$)(?![\d$])")
MATH_TOKEN = re.compile(r"\\([a-zA-Z]+)|\\[{},;!|%]|\^(?!\^)|[a-zA-Z0-9 _{}()\[\]+\-*/=<>|!?.,:;']")
# None of these can read a file or define a command.
MATH_COMMANDS = """
    alpha beta gamma delta epsilon varepsilon theta lambda mu nu pi rho sigma tau phi omega ell
    Delta Sigma Omega Theta le leq ge geq ne neq approx equiv sim in notin subset subseteq cup cap
    setminus emptyset mid to rightarrow leftarrow land lor neg forall exists times cdot div pm oplus
    bmod pmod infty dots ldots cdots frac binom sqrt sum prod log ln min max gcd lfloor rfloor lceil
    rceil langle rangle left right text mathrm mathit mathbf mathtt operatorname bar hat overline quad
""".split()
# Outside a raw string, Python reads the start of \times as a tab.
CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


def render_document(name: str, facts: Mapping[str, Any], format: str) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(DOCUMENTS),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    escapes = KATTIS_ESCAPES if format.startswith("kattis") else TEX_ESCAPES
    filters = {
        "tex": _escape,
        "tt": _format_typewriter,
        "prose": _format_prose,
        "variable": _format_variable,
    }
    environment.filters.update({name: partial(each, escapes) for name, each in filters.items()})
    environment.filters["number"] = _format_number
    return environment.get_template(f"{name}.j2").render(facts, span=_format_span)


def describe_game(game: Game, varying: str) -> dict[str, Any]:
    """A built-in game may have a template of its rules. Others have a docstring and parameters."""
    name = get_saved_name(type(game))
    rules = f"rules/{name}.tex.j2"
    has_rules = is_built_in(game) and (DOCUMENTS / rules).is_file()
    words = CAMEL_CASE_WORD.findall(type(game).__name__)
    has_title = words and (has_rules or not is_built_in(game))
    paragraphs = inspect.cleandoc(
        FORMULA.sub(_restore_backslashes, type(game).__doc__ or "")
    ).split("\n\n")
    arguments = {} if is_built_in(game) else get_arguments(game)
    return {
        "game": game,
        "title": " ".join(words) if has_title else "Which One",
        "built_in_rules": rules if has_rules else None,
        "has_general_rules": has_rules and "varies" in (DOCUMENTS / rules).read_text("utf-8"),
        "about": [normalize_line(" ".join(each.split())) for each in paragraphs if each],
        "varies": bool(varying),
        "parameter": varying,
        "parameters": [
            normalize_line(f"{name} = {value}")
            for name, value in arguments.items()
            if isinstance(value, int | float) and name != varying
        ],
    }


def _restore_backslashes(formula: re.Match[str]) -> str:
    text = formula[0]
    for command in MATH_COMMANDS:
        if command[0] in CONTROLS:
            text = re.sub(
                rf"{CONTROLS[command[0]]}{command[1:]}(?![a-zA-Z])", rf"\\{command}", text
            )
    return text


def _format_prose(escapes: Mapping[str, str], text: str) -> str:
    pieces = enumerate(FORMULA.split(text))
    return "".join(
        each if at % 2 and _is_safe(each[1:-1]) else _escape(escapes, each) for at, each in pieces
    )


def _is_safe(formula: str) -> bool:
    tokens = list(MATH_TOKEN.finditer(formula))
    depths = list(accumulate((token[0] == "{") - (token[0] == "}") for token in tokens))
    return (
        "".join(token[0] for token in tokens) == formula
        and all(token[1] in MATH_COMMANDS for token in tokens if token[1])
        and min(depths) >= 0 == depths[-1]
    )


def _escape(escapes: Mapping[str, str], text: str) -> str:
    """Letters past Latin-1 are named by code point, because pdfLaTeX has no glyphs for them."""
    return "".join(
        escapes.get(each, each)
        if each.isascii() or (each.isalpha() and "À" <= each <= "ÿ")
        else f"[U+{ord(each):04X}]"
        for each in text
    )


def _format_typewriter(escapes: Mapping[str, str], text: str) -> str:
    return rf"\texttt{{{_escape(escapes, text)}}}" if text else "an empty line"


def _format_variable(escapes: Mapping[str, str], name: str) -> str:
    return f"${name}$" if re.fullmatch("[a-zA-Z]", name) else _format_typewriter(escapes, name)


def _format_number(number: int) -> str:
    return f"{number:,}".replace(",", r"\,") if number > 9999 else str(number)


def _format_span(low: int, high: int) -> str:
    return (
        f"${_format_number(low)}$"
        if low == high
        else f"from ${_format_number(low)}$ to ${_format_number(high)}$"
    )
