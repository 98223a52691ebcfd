"""Takes the typesetting marks and the <comments> out of a description."""

import re
from collections.abc import Iterable

from striprtf.striprtf import rtf_to_text

from fewest.games.table.taxonomy.labels import Label, tidy_text
from fewest.games.table.taxonomy.source import Source

# A bracket delimits a comment only at the edge of a word, so "(<5 mm)" and ">3" are text.
BRACKET = re.compile(r"(?<![^ <>])<|>(?![^ <>,.;:)])(?![,.]\d)")
BRACE = re.compile(r"(\\.)|[{}]")
NO_OP = r"\plain "
LOWER_CASE_MARK = re.compile(r"(?<![^ <(])\|(?=[^\W\d])")  # as in |mRNA
SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[,.;:)](?: |$))")


def read_label(source: Source, start: int, end: int, numbered: str = "") -> Label:
    try:
        text = remove_marks(source.text[start:end])
    except (ValueError, TypeError, OverflowError):
        cause = f"{source.quote_from(start)} has an RTF mark that is not valid"
        raise source.error(start, cause) from None
    pieces = _split_at_comments(text)
    plain = _join(piece for piece, is_comment in pieces if not is_comment)
    if plain:
        detailed = _join(f"({piece})" if is_comment else piece for piece, is_comment in pieces)
    else:
        detailed = _join(piece for piece, _ in pieces)
    return Label(plain, numbered, detailed)


def remove_marks(text: str) -> str:
    text = tidy_text(text)
    if "\\" in text:
        # The library expects a whole document, and would stop at the end of the first group.
        text = BRACE.sub(lambda found: found[1] or NO_OP, text)
        text = rtf_to_text(text + NO_OP, errors="replace")  # type: ignore[no-untyped-call]
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return tidy_text(LOWER_CASE_MARK.sub("", text.replace("{}", "").replace("\xad", "")))


def _split_at_comments(text: str) -> list[tuple[str, bool]]:
    """Pieces, each with whether it is a comment. Inner comments are private, and are dropped."""
    pieces = []
    done = depth = 0
    comment: list[str] = []
    for at in _find_paired_brackets(text):
        if depth == 0:
            pieces.append((text[done:at], False))
        elif depth == 1:
            comment.append(text[done:at])
        depth += 1 if text[at] == "<" else -1
        if depth == 0:
            pieces.append((_join(comment), True))
            comment = []
        done = at + 1
    pieces.append((text[done:], False))
    return [(piece, is_comment) for piece, is_comment in pieces if piece]


def _find_paired_brackets(text: str) -> list[int]:
    """A bracket with no partner, as in "< 5 mm", is text."""
    opened, paired = [], []
    for bracket in BRACKET.finditer(text):
        if bracket[0] == "<":
            opened.append(bracket.start())
        elif opened:
            paired += [opened.pop(), bracket.start()]
    return sorted(paired)


def _join(pieces: Iterable[str]) -> str:
    return SPACE_BEFORE_PUNCTUATION.sub("", tidy_text(" ".join(pieces)))
