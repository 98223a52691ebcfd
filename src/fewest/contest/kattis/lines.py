"""Spells labels as the lines that a package's programs write and read."""

from collections.abc import Iterable

from fewest.contest.wire import format_reply_line
from fewest.model.game import Game, Reply
from fewest.util.errors import InputError
from fewest.util.wording import make_printable, quote

MAX_LINE_BYTES = 10_000


def normalize_line(text: str) -> str:
    """As the programs compare it: on one line, with single spaces and none at either end."""
    line = " ".join(make_printable(text).split())
    if len(line.encode()) > MAX_LINE_BYTES:
        raise InputError(f"{quote(text)} is too long: the most is {MAX_LINE_BYTES:,} bytes")
    return line


def spell_label(label: str) -> str:
    """A guess or an answer as a program writes it."""
    line = normalize_line(label)
    if not line:
        raise InputError(f"a program cannot write the blank label {quote(label)}")
    return line


def spell_reply(game: Game, reply: Reply) -> str:
    return normalize_line(format_reply_line(game, reply))


def require_distinct(lines: Iterable[str], plural_noun: str) -> list[str]:
    seen: dict[str, None] = {}
    for line in lines:
        if line in seen:
            raise InputError(
                f"a program cannot tell two {plural_noun} apart: both read {quote(line)}"
            )
        seen[line] = None
    return list(seen)
