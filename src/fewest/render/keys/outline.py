"""What a key says, whatever it is written in."""

from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import NamedTuple

from fewest.games.registry import get_saved_vocabulary
from fewest.model.tree import Node, Tree
from fewest.render.text import is_last, name_node
from fewest.util.wording import pluralize


class Lead(NamedTuple):
    text: str
    step: "Step | None" = None  # to go on to
    answer: str = ""  # otherwise
    hints: tuple[str, ...] = ()  # what may yet tell the answer's names apart
    hinted_at: str = ""  # in place of hints: the label of an earlier lead that has the same
    names: tuple[str, ...] = ()  # in the answer
    replies: tuple[str, ...] = ()  # the strategy's own labels for it


class OtherTest(NamedTuple):
    """It divides a step's things just as the step's own test does."""

    test: str
    findings: tuple[str, ...]  # for each lead


@dataclass(eq=False)
class Step:
    test: str
    leads: tuple[Lead, ...]
    others: tuple[OtherTest, ...] = ()
    possible: tuple[str, ...] = ()  # at every ending from here on, which do not name them again
    number: int = 0
    sources: list[tuple[int, str]] = field(default_factory=list)  # steps and leads that come here

    def label_lead(self, place: int) -> str:
        """As 12a. After z comes aa."""
        laps, letter = divmod(place, len(ascii_lowercase))
        if laps > len(ascii_lowercase):
            return f"{self.number}.{place + 1}"
        prefix = ascii_lowercase[laps - 1] if laps else ""
        return f"{self.number}{prefix}{ascii_lowercase[letter]}"


@dataclass
class Outline:
    title: str
    start: Lead
    steps: list[Step]
    summary: list[str] = field(default_factory=list)  # sentences, before the steps
    warnings: list[str] = field(default_factory=list)
    table_title: str = ""  # for a page, which is named after the file if the table has no title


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


def refer_to_hints(steps: list[Step]) -> None:
    """Each ending's hints are printed once."""
    first_labels: dict[tuple[str, tuple[str, ...]], str] = {}
    for step in steps:
        leads = list(step.leads)
        for place, lead in enumerate(leads):
            label = step.label_lead(place)
            first = first_labels.setdefault((lead.answer, lead.hints), label)
            if lead.hints and first != label:
                leads[place] = lead._replace(hints=(), hinted_at=first)
        step.leads = tuple(leads)


def outline_tree(tree: Tree, depth: int | None) -> Lead:
    """The start of any game's key. Replies that lead to one place share a lead."""
    levels = {0: 1}
    for index, node in enumerate(tree.nodes):
        if index in levels and (depth is None or levels[index] < depth):
            for child in node.replies.values():
                if not is_last(tree, tree.nodes[child]):
                    levels.setdefault(child, levels[index] + 1)
    steps: dict[int, Step] = {}
    for index in sorted(levels, reverse=True):
        node, replies = tree.nodes[index], dict[Lead, list[str]]()
        for reply, child in node.replies.items():
            answer = "" if child in steps else _name_ending(tree, tree.nodes[child])
            names = (answer,) if is_last(tree, tree.nodes[child]) else ()
            replies.setdefault(Lead("", steps.get(child), answer, names=names), []).append(reply)
        leads = (
            lead._replace(text=" or ".join(each), replies=tuple(each))
            for lead, each in replies.items()
        )
        steps[index] = Step(name_node(tree, node), tuple(leads))
    return Lead("", steps[0])


def _name_ending(tree: Tree, node: Node) -> str:
    if is_last(tree, node):
        return node.guess or node.answer or ""
    return pluralize(node.count, get_saved_vocabulary(tree.spec.game).candidate)
