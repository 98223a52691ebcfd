"""A test and what it finds, as a lead of a printed key says it: "leaf blade 3 mm wide or more"."""

import re
from itertools import groupby

from fewest.games.table.game import Things
from fewest.games.table.numeric import UNIT_IN_TITLE, find_unit_in_title
from fewest.games.table.states import AFFIRMATIVES, CYCLES, NEGATIVES, parse_state_number

MAX_LISTED = 100  # characters of states; a step's longest list is then "not as above"
MAX_NEGATED = 40
MIN_RUN = 4  # states in their order, to be written "a to d"
OTHERWISE = "not as above"
VERDICTS = {*AFFIRMATIVES, *NEGATIVES, "pass", "fail", "unknown"} - {"present", "absent", "0", "1"}
LAST_NUMBER = re.compile(r"\d(?=\D*$)")
RANKS = {
    "subsp",
    "ssp",
    "var",
    "subvar",
    "f",
    "forma",
    "sp",
    "spp",
    "cf",
    "aff",
    "agg",
    "x",
    "×",
    "ex",
    "et",
    "and",
    "or",
}


def split_unit(title: str) -> tuple[str, str]:
    """Of a measurement, as in "Length (cm)" or "mass_g"."""
    if unit := find_unit_in_title(title):
        return UNIT_IN_TITLE.sub("", title).strip(" _") or title, unit
    return (title[:-2], title[-1]) if title.endswith(("_g", "_m")) else (title, "")


def name_test(things: Things, test: str) -> str:
    """Without comments, underscores or a unit."""
    subject = things.details.subjects.get(test) or test
    if test in things.details.units:
        subject, _ = split_unit(subject)
    return subject if " " in subject else subject.replace("_", " ").strip() or subject


def make_phrase(things: Things, test: str, finding: str) -> str:
    subject, unit = name_test(things, test), things.details.units.get(test)
    if unit == "" and (in_title := split_unit(test)[1]):
        finding = LAST_NUMBER.sub(lambda found: f"{found[0]} {in_title}", finding)
    first_word = finding.partition(" or ")[0].partition(",")[0]
    is_mark = first_word.casefold() in VERDICTS or (
        len(first_word) == 1 and not first_word.isdigit()
    )
    # A DELTA character that is all comment has states that speak for themselves.
    is_bare = things.details.subjects.get(test) == "" and unit is None and finding != OTHERWISE
    if (is_bare and not is_mark) or f"{finding} ".casefold().startswith(f"{subject} ".casefold()):
        return finding
    reads_on = subject[-1:].isalpha() and (finding[:1].islower() or finding[:1].isdigit())
    has_gap = (reads_on and not is_mark) or subject.endswith((":", "?"))
    return f"{subject}{'' if has_gap else ':'} {finding}"


def list_states(things: Things, test: str, states: list[str]) -> str:
    """A run of numbers or months is given by its ends."""
    order = things.details.states.get(test, [])
    if len(states) >= MIN_RUN and all(
        parse_state_number(each) is not None for each in order or states
    ):
        order = order or things.list_states(things.tests.index(test))
    elif tuple(order) not in CYCLES:
        return join_states(states)
    runs = [list(run) for is_in, run in groupby(order, set(states).__contains__) if is_in]
    return join_states(
        [
            each
            for run in runs
            for each in ([f"{run[0]} to {run[-1]}"] if len(run) >= MIN_RUN else run)
        ]
    )


def join_states(states: list[str]) -> str:
    """A state may be a phrase with its own commas and "or"."""
    if len(states) > 1 and any(" or " in state or "," in state for state in states):
        return ", or ".join(states)
    return " or ".join(filter(None, [", ".join(states[:-1]), *states[-1:]]))


def shorten_longest(findings: list[str], counts: list[int]) -> tuple[int, str] | None:
    """The place of a list of states that is better said by what it is not, and how."""
    place = max(range(len(findings)), key=lambda at: (counts[at] > 1, len(findings[at])))
    if len(findings) < 2 or counts[place] < 2 or len(findings[place]) <= MAX_LISTED:
        return None
    other = findings[place - 1]
    is_simple = len(findings) == 2 and counts[place - 1] == 1 and len(other) <= MAX_NEGATED
    return place, f"other than {other}" if is_simple else OTHERWISE


def capitalize_phrase(phrase: str) -> str:
    """Not a word such as pH or x1."""
    word = phrase.partition(" ")[0].rstrip(":,;")
    return (
        phrase[0].upper() + phrase[1:]
        if word.replace("-", "").isalpha() and word.islower()
        else phrase
    )


def split_name(name: str) -> list[tuple[str, bool]]:
    """Its pieces, and whether each is in italics. Ranks, numbers and authors are not."""
    words, flags = name.split(" "), list[bool]()
    for place, word in enumerate(words):
        is_latin = word.strip("()").replace("-", "").isalpha() and word not in RANKS
        is_subgenus = place == 1 and word.startswith("(") and word.endswith(")")
        flags.append(is_latin and (place == 0 or word.islower() or is_subgenus))
    runs = groupby(zip(words, flags, strict=True), lambda pair: pair[1])
    pieces = [(" ".join(word for word, _ in run), is_italic) for is_italic, run in runs]
    return [each for piece in pieces for each in ((" ", False), piece)][1:]
