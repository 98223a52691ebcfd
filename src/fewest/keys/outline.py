"""What a key says, whatever it is written in: numbered steps, each with its leads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fewest.games.registry import get_saved_vocabulary
from fewest.games.table.game import TABLE
from fewest.games.table.identify import Walk
from fewest.games.table.overlapping import OverlappingTable
from fewest.keys.layout import TableLayout
from fewest.keys.phrases import capitalize_phrase
from fewest.keys.steps import Lead, Step, number_steps
from fewest.model.game import Game, get_origin
from fewest.model.tree import Node, Tree
from fewest.render.text import is_last, name_node
from fewest.render.words import describe_problem, describe_strategy
from fewest.util.arguments import PathLike
from fewest.util.deadline import stop_at
from fewest.util.wording import pluralize


@dataclass
class Outline:
    title: str
    start: Lead
    steps: list[Step]
    summary: list[str] = field(default_factory=list)  # for its author: no printed key has these two
    warnings: list[str] = field(default_factory=list)
    table: OverlappingTable | None = None

    @property
    def heading(self) -> str:
        """For a saved key, which is named after its file if the table has no title."""
        if self.table is None:
            return self.title
        name = _name_file(get_origin(self.table).files)
        return self.table.things.details.title or (f"Key to {name}" if name else self.title)

    @property
    def has_italics(self) -> bool:
        return bool(self.table and self.table.things.details.italics)

    def write_lead(self, lead: Lead) -> str:
        """For print. Plain text keeps the table's own spelling."""
        return capitalize_phrase(lead.text) if self.table else lead.text

    def list_endings(self) -> list[Lead]:
        leads = [lead for step in self.steps for lead in step.leads] or [self.start]
        return [lead for lead in leads if lead.step is None]


def make_outline(
    tree: Tree,
    depth: int | None = None,
    game: Game | None = None,
    verdict: Sequence[str] = (),
    deadline: float = math.inf,
) -> Outline:
    """A table's game saves making it again. Past the deadline, no more hints or other tests are added."""
    summary = list(describe_strategy(tree))
    if tree.spec.game.name != TABLE or tree.spec.game.is_variant:
        start = _outline_tree(tree, depth)
        return Outline(
            describe_problem(tree.spec), start, number_steps(start), [*summary, *verdict]
        )
    walk = Walk(tree, game)
    layout, table = TableLayout(walk, depth), walk.game
    outline = Outline(_make_title(table), layout.start, layout.steps, summary, table=table)
    with stop_at(deadline):
        layout.add_other_tests()
        layout.add_hints()
        outline.warnings = layout.list_warnings()
    summary[1:] = [
        _describe_endings(outline),
        *summary[1 : 1 + tree.is_unfinished + (tree.chance is not None)],
        *verdict,
    ]
    if tree.spec.moves:
        summary.append(f"It starts after {', '.join(map('='.join, tree.spec.moves))}.")
    summary += table.describe_reading()
    return outline


def _describe_endings(outline: Outline) -> str:
    endings = outline.list_endings()
    shared = sum(lead.count > 1 for lead in endings)
    several = f"{shared:,} {'names' if shared == 1 else 'name'}" if shared else "none names"
    return (
        f"It has {pluralize(len(outline.steps), 'step')} and {pluralize(len(endings), 'ending')}, "
        f"of which {several} several things."
    )


def _make_title(table: OverlappingTable) -> str:
    things = table.things
    count = pluralize(len(set(things.targets or things.names)), "thing")
    return (
        f"{things.details.title}: a key to {count}" if things.details.title else f"A key to {count}"
    )


def _name_file(files: Sequence[PathLike]) -> str:
    """A DELTA table is a folder of files."""
    for path in map(Path, files):
        is_delta = path.name.lower() == "specs"
        return (path.absolute().parent.name if is_delta else path.name.partition(".")[0]).replace(
            "_", " "
        )
    return ""


def _outline_tree(tree: Tree, depth: int | None) -> Lead:
    """The start of any game's key. Replies that lead to one place share a lead."""
    levels = {0: 1}
    for index, node in enumerate(tree.nodes):
        if index in levels and (depth is None or levels[index] < depth):
            for child in node.replies.values():
                if not is_last(tree, tree.nodes[child]):
                    levels.setdefault(child, levels[index] + 1)
    steps: dict[int, Step] = {}
    for index in sorted(levels, reverse=True):
        node, replies = tree.nodes[index], dict[Step | str, list[str]]()
        for reply, child in node.replies.items():
            replies.setdefault(
                steps.get(child) or _name_ending(tree, tree.nodes[child]), []
            ).append(reply)
        test = name_node(tree, node)
        leads = [Lead(to) if isinstance(to, Step) else Lead(names=(to,)) for to in replies]
        for lead, each in zip(leads, replies.values(), strict=True):
            lead.replies, lead.finding = tuple(each), " or ".join(each)
            lead.phrases = [lead.finding]
        steps[index] = Step(test, leads)
    return Lead(steps[0])


def _name_ending(tree: Tree, node: Node) -> str:
    if is_last(tree, node):
        return node.guess or node.answer or ""
    return pluralize(node.count, get_saved_vocabulary(tree.spec.game).candidate)
