"""How a column of states is written: plainly, or with the habits of taxonomists and engineers."""

import re
from collections.abc import Collection, Sequence

from fewest.games.table.spreadsheet.cells import BLANKS, parse_state_number, split_choices
from fewest.games.table.spreadsheet.rows import CodedCell
from fewest.util.wording import quote

NOTATIONS = ("plain", "field")
MISSING = {"NA", "NaN", "nan", "<NA>", "#N/A", "NULL"}  # as R, pandas and databases write it
TICKS = {"x", "✓", "✔", "☑", "✗", "✘", "×", "+", "*", "•", "●"}
AFFIRMATIVES = {"1", "y", "yes", "true", "present"}
NEGATIVES = {"0", "n", "no", "false", "absent"}
BRACKETED = re.compile(r"\((.+)\)|\{(.+)\}|\[(.+)\]")
JOINT = re.compile(r"\s*[&,+/]\s*|\s+(?:or|and)\s+")
EITHER = re.compile(r"[\w-]+( or (?!(more|less|fewer|so)$)[\w-]+)+")  # as red or orange
# What may stand around a state, in a cell that is not sure of it or that has others too.
HEDGE = re.compile(
    r"[?;,&]|\b(?:or|to|usually|mostly|often|sometimes|rarely|maybe|probably)\b", re.IGNORECASE
)
MAX_HEDGED_WORDS = 5
GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)  # as AA, Aa or AaBb
YES, NO = "yes", "no"


def find_polymorphisms(cells: Collection[str]) -> dict[str, list[str]]:
    """The cells, such as (0 1), {01}, 0&1 and 0/1, that list several of the column's states."""
    choices = {choice for cell in cells for choice in split_choices(cell)} - set(BLANKS)
    pieces = {choice: _split_list(choice, choices) for choice in choices}
    plain = {choice.casefold() for choice in choices if len(pieces[choice]) == 1}
    has_codes = bool(plain) and all(len(state) == 1 for state in plain)
    found = {}
    for choice in sorted(choices):
        parts = pieces[choice]
        # A code need not stand alone anywhere. But 1/2 beside 1 may be a half.
        are_codes = has_codes and all(len(part) == 1 for part in parts)
        is_fraction = "/" in choice and "0" not in parts and parts[0].isdigit()
        are_states = plain.issuperset(map(str.casefold, parts))
        is_either = EITHER.fullmatch(choice) and not plain.isdisjoint(map(str.casefold, parts))
        if len(parts) > 1 and (are_states or is_either or (are_codes and not is_fraction)):
            found[choice] = parts
    return found


def _split_list(text: str, states: Collection[str]) -> list[str]:
    bracketed = BRACKETED.fullmatch(text)
    if not bracketed:
        is_number = parse_state_number(text) is not None
        parts = [text] if is_number else JOINT.split(text)
        return parts if all(parts) else [text]
    inner = (bracketed[1] or bracketed[2] or bracketed[3]).strip()
    if JOINT.search(inner):
        parts = JOINT.split(inner)
    else:
        parts = inner.split() if " " in inner or inner in states else list(inner)
    return parts if all(parts) and len(parts) > 1 else [text]


def find_mark(cells: Collection[str], table_has_negatives: bool) -> str | None:
    """The one mark of a column that has nothing else but empty cells.

    Where a table writes "no" out, an empty cell beside "yes" is unknown.
    """
    written = {cell.casefold(): cell for cell in cells if cell not in BLANKS}
    if len(written) != 1 or "" not in cells:
        return None
    [(folded, mark)] = written.items()
    return mark if folded in TICKS or (folded in AFFIRMATIVES and not table_has_negatives) else None


def rewrite_field_cells(cells: Sequence[str], table_has_negatives: bool) -> list[str]:
    """The column as the plain notation would have it."""
    distinct = set(cells)
    if find_mark(distinct, table_has_negatives):
        return [cell if cell == "?" else YES if cell else NO for cell in cells]
    rewritten = dict.fromkeys(distinct & MISSING, "")
    lists = find_polymorphisms(distinct - MISSING)
    for cell in distinct if lists else ():
        choices = split_choices(cell)
        if not isinstance(cell, CodedCell) and lists.keys() & choices:
            rewritten[cell] = CodedCell(*(s for each in choices for s in lists.get(each, [each])))
    return [rewritten.get(cell, cell) for cell in cells]


def find_field_habit(cells: Collection[str], table_has_negatives: bool) -> str | None:
    """For a warning under the plain notation: what the other would read differently."""
    mark = find_mark(cells, table_has_negatives)
    if mark:
        return (
            f"has only {quote(mark)} and empty cells, which count as unknown. "
            "To read them as yes and no, give notation=field"
        )
    for cell in sorted(MISSING.intersection(cells)):
        return f"has {quote(cell)} as a state of its own. If it means unknown, give notation=field"
    for cell, parts in find_polymorphisms(cells).items():
        either = ("|" if parts[0].isdigit() else "/").join(parts)
        return (
            f"has {quote(cell)} as a state of its own. "
            f"For either, write {either}, or give notation=field"
        )
    return None


def find_vague_state(states: Collection[str]) -> str | None:
    """For a warning: a state such as "yes?" or "white to pink", beside one that it mentions."""
    by_fold = {state.casefold(): state for state in states if state not in BLANKS}
    for state in by_fold.values():
        pieces = [piece.strip().casefold() for piece in HEDGE.split(state)]
        mentioned = [by_fold[piece] for piece in pieces if piece in by_fold]
        is_phrase = len(state.split()) > MAX_HEDGED_WORDS  # which describes a state of its own
        if len(pieces) > 1 and mentioned and not is_phrase and parse_state_number(state) is None:
            return (
                f"has {quote(state)} as a state of its own, which a thing that is "
                f"{quote(mentioned[0])} does not fit. For several states write a | b, and for any, ?"
            )
    return None


def is_case_sensitive(states: Collection[str]) -> bool:
    """AA, Aa and aa are three genotypes."""
    return all(map(GENOTYPE.fullmatch, states)) and any(
        not state.isupper() and not state.islower() for state in states
    )


def find_merged_codes(states: Collection[str]) -> list[str]:
    """Short codes that differ only in case, and may be meant to differ."""
    by_fold: dict[str, list[str]] = {}
    for state in states:
        folded = state.casefold()
        if len(folded) <= 2 and folded not in {
            *TICKS,
            *AFFIRMATIVES,
            *NEGATIVES,
            "t",
            "f",
            "m",
            "ok",
        }:
            by_fold.setdefault(folded, []).append(state)
    return next((spellings for spellings in by_fold.values() if len(spellings) > 1), [])
