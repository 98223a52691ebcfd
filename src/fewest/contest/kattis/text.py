"""Spells labels for the protocol, for C++ and for TeX, so that they stay text in each."""

import base64
import json
import textwrap
import zlib
from collections.abc import Iterable, Sequence

from fewest.util.errors import InputError
from fewest.util.wording import make_printable, quote

LONGEST_LINE = 10_000  # bytes
TEX = {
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


def tidy(text: str) -> str:
    """As the programs compare it: on one line, with single spaces and none at either end."""
    line = " ".join(make_printable(text).split())
    if len(line.encode()) > LONGEST_LINE:
        raise InputError(f"{quote(text)} is too long: the most is {LONGEST_LINE:,} bytes")
    return line


def spelled(label: str) -> str:
    """A guess or an answer as a program writes it."""
    if not (line := tidy(label)):
        raise InputError(f"a program cannot write the blank label {quote(label)}")
    return line


def distinct(lines: Iterable[str], kind: str) -> list[str]:
    seen: dict[str, None] = {}
    for line in lines:
        if line in seen:
            raise InputError(f"a program cannot tell two {kind} apart: both read {quote(line)}")
        seen[line] = None
    return list(seen)


def tex(text: str) -> str:
    """Letters past Latin-1 are named by code point, because pdfLaTeX has no glyphs for them."""
    return "".join(
        TEX.get(c, c) if c.isascii() or (c.isalpha() and "À" <= c <= "ÿ") else f"[U+{ord(c):04X}]"
        for c in text
    )


def typewriter(text: str) -> str:
    return rf"\texttt{{{tex(text)}}}" if text else "an empty line"


def cpp_string(text: str) -> str:
    """Octal escapes have a fixed length, and leave no trigraph and no encoding to chance."""
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in text.encode())
    return '"' + "".join(plain).replace("??", r"?\077") + '"'


def cpp_strings(texts: Iterable[str]) -> str:
    return "{\n" + "".join(f"    {cpp_string(text)},\n" for text in texts) + "}"


def cpp_rows(rows: Iterable[Sequence[int]]) -> str:
    """Numbers as one string, which compiles far faster than as many initialisers."""
    text = "".join("".join(f"{number} " for number in row) + ";" for row in rows)
    pieces = (f'\n    "{text[at : at + 92]}"' for at in range(0, len(text) or 1, 92))
    return f"read_rows({''.join(pieces)})"


def packed(data: object) -> str:
    """Compressed JSON, in lines of Base64."""
    raw = zlib.compress(json.dumps(data, separators=(",", ":")).encode())
    return textwrap.indent(base64.encodebytes(raw).decode(), "    ")
