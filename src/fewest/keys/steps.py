"""The parts of a printed key."""

from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import NamedTuple

from fewest.keys.hints import Finding
from fewest.keys.phrases import split_name
from fewest.render.words import describe_hints

POSSIBLE = "Not excluded by any lead from here on"
NAMED_ABOVE = "see the names above"


@dataclass(eq=False)
class Lead:
    step: "Step | None" = None  # to go on to
    names: tuple[str, ...] = ()  # or else, of the things there
    unnamed: int = 0  # things that are too many to name
    count: int = 1  # of all the things that it leaves
    finding: str = ""  # of its step's test
    found: Finding | None = None  # the same, in a table's own terms
    phrases: list[str] = field(default_factory=list)  # the test's, and then confirming ones
    replies: tuple[str, ...] = ()  # the strategy's own labels for it
    hints: tuple[str, ...] = ()  # what may yet tell the names apart
    hinted_at: str = ""  # the label of an earlier lead, if that has the same hints

    @property
    def text(self) -> str:
        return "; ".join(self.phrases)

    def list_notes(self) -> list[str]:
        return (
            [f"To tell them apart, see {self.hinted_at}."]
            if self.hinted_at
            else describe_hints(self.hints)
        )

    def name_ending(self, has_italics: bool = False) -> list[tuple[str, bool]]:
        return join_things(self.names, self.unnamed, " or ", has_italics) or [(NAMED_ABOVE, False)]


class OtherTest(NamedTuple):
    """It divides a step's things just as the step's own test does."""

    test: str
    findings: tuple[str, ...]  # for each lead
    found: tuple[Finding, ...]


@dataclass(eq=False)
class Step:
    test: str
    leads: list[Lead]
    possible: tuple[str, ...] = ()  # at every ending from here on, which do not name them again
    unnamed: int = 0  # more of those
    others: list[OtherTest] = field(default_factory=list)
    number: int = 0
    sources: list[tuple[int, str]] = field(default_factory=list)  # steps and leads that come here

    def label_lead(self, place: int) -> str:
        """As 12a. After z comes aa."""
        laps, letter = divmod(place, len(ascii_lowercase))
        if laps > len(ascii_lowercase):
            return f"{self.number}.{place + 1}"
        prefix = ascii_lowercase[laps - 1] if laps else ""
        return f"{self.number}{prefix}{ascii_lowercase[letter]}"

    def refer_back(self) -> str:
        """For its first lead: where the reader came from, unless that is the step before."""
        is_next = [number for number, _ in self.sources] in ([], [self.number - 1])
        return "" if is_next else f"({', '.join(label for _, label in self.sources)}) "

    def name_possible(self, has_italics: bool = False) -> list[tuple[str, bool]]:
        names = join_things(self.possible, self.unnamed, ", ", has_italics)
        return [(f"{POSSIBLE}: ", False), *names, (".", False)] if names else []


def join_things(
    names: tuple[str, ...], unnamed: int, gap: str, has_italics: bool
) -> list[tuple[str, bool]]:
    """Pieces of text, and whether each is in italics."""
    items = [split_name(name) if has_italics else [(name, False)] for name in names]
    items += [[(f"{unnamed:,} others", False)]] * bool(unnamed)
    return [piece for item in items for piece in ((gap, False), *item)][1:]


def number_steps(start: Lead) -> list[Step]:
    """Depth first, and so that every lead points forward."""
    finished: list[Step] = []
    stack, seen = [(start.step, False)], set()
    while stack:
        step, is_done = stack.pop()
        if step and is_done:
            finished.append(step)
        elif step and step not in seen:
            seen.add(step)
            stack += [(step, True), *((lead.step, False) for lead in step.leads)]
    steps = finished[::-1]
    for number, step in enumerate(steps, 1):
        step.number = number
        for place, lead in enumerate(step.leads):
            if lead.step:
                lead.step.sources.append((number, step.label_lead(place)))
    return steps
