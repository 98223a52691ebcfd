"""Makes a package's programs from the C++ and Python in the templates folder.

Each program there stands beside a file named *_data, whose constants describe a tiny example.
Only the values of those constants change from one package to another.
"""

import base64
import json
import re
import textwrap
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from fewest.contest.cases import Replay, trace_rival
from fewest.contest.referees import Referee, Rival
from fewest.model.replies import Indices

Constants: TypeAlias = Mapping[str, Any]  # by name, in lower case

TEMPLATES = Path(__file__).parent / "templates" / "kattis"
EXAMPLE_KIND = "table"  # the kind of referee that the programs use where they stand
CPP_STRING_WIDTH = 92

CPP_CONSTANT = re.compile(r"^const (?P<type>\S+) (?P<name>[A-Z_]+) = .*;(?P<note>  //.*)?$", re.M)
CPP_INCLUDE = re.compile(r'^#include "(?P<file>.+)"\n', re.M)
PYTHON_CONSTANT = re.compile(r"^(?P<name>[A-Z_]+)(: (?P<type>\S+))? = .*?(?P<note>  #.*)?$", re.M)
PYTHON_IMPORT = re.compile(r"^from \.(?P<module>\w+) import (\([^)]*\)|.*)\n", re.M)
FUTURE_IMPORT = "from __future__ import annotations\n\n"
UNPACK = '''\
import base64
import json
import zlib


def unpack(text):
    """Long lists are stored as compressed JSON, in Base64."""
    return json.loads(zlib.decompress(base64.b64decode(text)))


'''


def make_interactor(kind: str, constants: Constants) -> dict[str, str]:
    """The text of each of its files, by name."""
    folder = TEMPLATES / "interactor"
    return {
        "interactor.cpp": _read(folder / "interactor.cpp"),
        "common.hpp": _read(folder / "common.hpp"),
        "referee.hpp": _read(folder / f"{kind}_referee.hpp"),
        f"{kind}_data.hpp": _fill_cpp(_read(folder / f"{kind}_data.hpp"), constants),
    }


def _make_cpp_program(name: str, constants: Constants) -> str:
    """One file, with the data in place of its #include."""
    path = TEMPLATES / name

    def paste(include: re.Match[str]) -> str:
        return _fill_cpp(_read(path.with_name(include["file"])), constants)

    return CPP_INCLUDE.sub(paste, _read(path))


def make_python_program(name: str, constants: Constants, kind: str = EXAMPLE_KIND) -> str:
    """One file, with the text of each module beside it in place of that module's import."""
    path = TEMPLATES / name

    def paste(statement: re.Match[str]) -> str:
        module = statement["module"].replace(EXAMPLE_KIND, kind)
        source = _read(path.with_name(f"{module}.py"))
        if module.endswith("_data"):
            return _fill_python(source, constants) + "\n"
        # The program has made this import at its top, and has pasted the data already.
        return PYTHON_IMPORT.sub("", source.replace(FUTURE_IMPORT, "")) + "\n"

    return PYTHON_IMPORT.sub(paste, _read(path))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _fill_python(example: str, constants: Constants) -> str:
    def assign(constant: re.Match[str]) -> str:
        value = constants[constant["name"].lower()]
        if constant["type"] == "list[bytes]":
            literal = _format_python_lines(value)
        elif isinstance(value, list):
            literal = _format_python_packed(value)
        else:
            literal = ascii(value)
        return f"{constant['name']} = {literal}{constant['note'] or ''}"

    source = PYTHON_CONSTANT.sub(assign, example)
    return UNPACK + source if re.search(r"^\w+ = unpack\(", source, re.M) else source


def _format_python_lines(lines: Iterable[str]) -> str:
    return "[\n" + "".join(f"    {line.encode()!r},\n" for line in lines) + "]"


def _format_python_packed(items: list[Any]) -> str:
    compressed = zlib.compress(json.dumps(items, separators=(",", ":")).encode())
    lines = textwrap.indent(base64.encodebytes(compressed).decode(), "    ")
    return f'unpack("""\n{lines}""")'


def _fill_cpp(example: str, constants: Constants) -> str:
    formatters: dict[str, Callable[[Any], str]] = {
        "bool": lambda value: "true" if value else "false",
        "int": str,
        "Number": str,
        "std::string": _format_cpp_string,
        "Strings": _format_cpp_strings,
        "Row": lambda row: f"read_row({_format_cpp_numbers([row])})",
        "Rows": lambda rows: f"read_rows({_format_cpp_numbers(rows)})",
    }

    def assign(constant: re.Match[str]) -> str:
        literal = formatters[constant["type"]](constants[constant["name"].lower()])
        return f"const {constant['type']} {constant['name']} = {literal};{constant['note'] or ''}"

    return CPP_CONSTANT.sub(assign, example)


def _format_cpp_string(text: str) -> str:
    """Octal escapes have a fixed length, and leave no trigraph and no encoding to chance."""
    escaped = "".join(map(_escape_cpp_byte, text.encode()))
    return '"' + escaped.replace("??", r"?\077") + '"'


def _escape_cpp_byte(byte: int) -> str:
    is_plain = " " <= chr(byte) <= "~" and chr(byte) not in '"\\'
    return chr(byte) if is_plain else f"\\{byte:03o}"


def _format_cpp_strings(texts: Iterable[str]) -> str:
    return "{\n" + "".join(f"    {_format_cpp_string(text)},\n" for text in texts) + "}"


def _format_cpp_numbers(rows: Iterable[Sequence[int]]) -> str:
    """The string that `read_rows` in common.hpp reads, over as many lines as it needs."""
    text = "".join("".join(f"{number} " for number in row) + ";" for row in rows)
    if not text:
        return '""'
    starts = range(0, len(text), CPP_STRING_WIDTH)
    return "".join(f'\n    "{text[start : start + CPP_STRING_WIDTH]}"' for start in starts)


def make_accepted(optimal: Replay) -> dict[str, str]:
    """Like the next three, it gives example submissions by their paths."""
    about = "Plays a strategy whose worst case is the least possible."
    return {
        "accepted/optimal.cpp": _make_cpp_program(
            "submissions/solution.cpp", {"steps": optimal.encode()}
        ),
        "accepted/optimal.py": _make_replayer(about, optimal),
    }


def make_one_liners(referee: Referee, sample_answer: str) -> dict[str, str]:
    illegal = "nothing"
    while illegal in referee.constants.get("guesses", ()):
        illegal += "-at-all"
    return {
        "wrong_answer/illegal_guess.py": _make_one_liner(
            "Makes a guess that the game does not have.", f"? {illegal}"
        ),
        "wrong_answer/lucky_answer.py": _make_one_liner(
            "Names the sample's secret without making a guess.", f"! {sample_answer}"
        ),
    }


def make_wasteful(optimal: Replay, repeats: int) -> dict[str, str]:
    about = (
        "Repeats its first guess and then plays best, so its longest game takes one guess too many."
    )
    return {"wrong_answer/too_many_guesses.py": _make_replayer(about, optimal, repeats)}


def make_rivals(
    referee: Referee, failures: Mapping[Rival, Indices], limit: int, secrets: set[int]
) -> dict[str, str]:
    """The first player of each kind that fails on one of the secrets, and is small enough to ship."""
    sources: dict[str, str] = {}
    for rival, failed in failures.items():
        path = f"wrong_answer/{rival.kind}.py"
        if path in sources or secrets.isdisjoint(failed.tolist()):
            continue
        replay = trace_rival(referee, rival, limit)
        if replay:
            about = f"{rival.about}, and so runs out of guesses on some secrets."
            sources[path] = _make_replayer(about, replay)
    return sources


def _make_one_liner(about: str, line: str) -> str:
    return make_python_program("submissions/one_line.py", {"about": about, "line": line})


def _make_replayer(about: str, replay: Replay, repeats: int = 0) -> str:
    constants = {"about": about, "repeats": repeats, "steps": replay.encode()}
    return make_python_program("submissions/solution.py", constants)
