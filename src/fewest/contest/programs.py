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

Constants: TypeAlias = Mapping[str, Any]  # by name, in lower case
BySize: TypeAlias = Mapping[int, Constants]

TEMPLATES = Path(__file__).parent / "templates" / "interactive"
EXAMPLE_KIND = "table"  # the kind of referee that the programs use where they stand
CPP_STRING_WIDTH = 92
MAX_UNPACKED = 60  # characters in a Python list

CPP_CONSTANT = re.compile(r"^const (?P<type>\S+) (?P<name>[A-Z_]+) = .*;(?P<note>  //.*)?$", re.M)
CPP_VARIABLE = re.compile(r"^(?P<type>\S+) (?P<name>[A-Z_]+);", re.M)
CPP_LOADING = re.compile(r"^  if \(size == 0\) \{$.*?^  \}\n", re.M | re.S)
CPP_INCLUDE = re.compile(r'^#include "(?P<module>\w+)\.hpp"\n', re.M)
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


def make_cpp_program(
    name: str, constants: Constants, kind: str = EXAMPLE_KIND, data: BySize | None = None
) -> str:
    def fill(module: str, example: str) -> str:
        return (
            _fill_loader(example, data or {})
            if module == f"{kind}_data"
            else _fill_cpp(example, constants)
        )

    return _paste(TEMPLATES / name, ".hpp", CPP_INCLUDE, "#pragma once\n\n", kind, fill)


def make_python_program(
    name: str, constants: Constants, kind: str = EXAMPLE_KIND, data: BySize | None = None
) -> str:
    sizes = list((data or {}).values())
    by_size = {key: [each[key] for each in sizes] for key in (sizes[0] if sizes else ())}

    def fill(module: str, example: str) -> str:
        return _fill_python(example, by_size if module == f"{kind}_data" else constants)

    return _paste(TEMPLATES / name, ".py", PYTHON_IMPORT, FUTURE_IMPORT, kind, fill)


def _paste(
    path: Path,
    suffix: str,
    inclusion: re.Pattern[str],
    preamble: str,
    kind: str,
    fill: Callable[[str, str], str],
) -> str:
    """One file, with each module beside it where that is first named, and without its preamble."""
    pasted = set()

    def paste(statement: re.Match[str]) -> str:
        module = statement["module"].replace(EXAMPLE_KIND, kind)
        if module in pasted:
            return ""
        pasted.add(module)
        source = path.with_name(module + suffix).read_text("utf-8").replace(preamble, "")
        if not module.endswith("_data"):
            return inclusion.sub(paste, source) + "\n"
        # Users' labels go in last, so that none is taken for a line of a template.
        before = "".join(map(paste, inclusion.finditer(source)))
        return before + fill(module, inclusion.sub("", source)) + "\n"

    return inclusion.sub(paste, path.read_text("utf-8"))


def _fill_python(example: str, constants: Constants) -> str:
    def assign(constant: re.Match[str]) -> str:
        value = constants[constant["name"].lower()]
        if constant["type"] == "list[bytes]":
            literal = _format_python_lines(value)
        elif isinstance(value, list) and len(json.dumps(value)) > MAX_UNPACKED:
            literal = _format_python_packed(value)
        else:
            literal = ascii(json.loads(json.dumps(value)))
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
    def assign(constant: re.Match[str]) -> str:
        literal = _format_cpp(constant["type"], constants[constant["name"].lower()])
        return f"const {constant['type']} {constant['name']} = {literal};{constant['note'] or ''}"

    return CPP_CONSTANT.sub(assign, example)


def _fill_loader(example: str, data: BySize) -> str:
    lines = []
    for size, constants in data.items():
        lines.append(f"  if (size == {size}) {{\n")
        for kind, name in CPP_VARIABLE.findall(example):
            lines.append(f"    {name} = {_format_cpp(kind, constants[name.lower()])};\n")
        lines.append("  }\n")
    return CPP_LOADING.sub(lambda _: "".join(lines), example)


def _format_cpp(kind: str, value: Any) -> str:
    formatters: dict[str, Callable[[Any], str]] = {
        "bool": lambda value: "true" if value else "false",
        "int": str,
        "Number": str,
        "std::string": _format_cpp_string,
        "Strings": _format_cpp_strings,
        "Row": lambda row: f"read_row({_format_cpp_numbers([row])})",
        "Rows": lambda rows: f"read_rows({_format_cpp_numbers(rows)})",
    }
    return formatters[kind](value)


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
