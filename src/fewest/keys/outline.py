"""What a key says, whatever it is written in: numbered steps, each with its leads."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from fewest.games.registry import get_saved_vocabulary
from fewest.games.table.game import TABLE, Table, Things
from fewest.games.table.identify import Walk
from fewest.games.table.overlapping import Position
from fewest.games.table.questions import Cut, Grouping
from fewest.games.table.states import NO, YES
from fewest.keys.hints import Hinter, find_alike_tests, join_states, list_unaskable
from fewest.model.game import Game, Guess, get_origin
from fewest.model.tree import Node, Tree
from fewest.render.text import is_last, name_node
from fewest.render.words import describe_problem, describe_strategy
from fewest.util.arguments import PathLike
from fewest.util.bits import list_bits, make_bits
from fewest.util.deadline import check_deadline
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.wording import join_names, pluralize, quote

MIN_NAMED_ONCE = 5  # things that stand at every ending after a step
MAX_HINTS = 3  # at an ending
MAX_WARNINGS = 5
# A row draws a warning if fewer of its tests are known, and it stands at more endings.
MIN_SHARE_KNOWN = 0.25
MAX_QUIET_ENDINGS = 3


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


def make_outline(tree: Tree, depth: int | None = None, game: Game | None = None) -> Outline:
    """In full. A table's game saves making it again."""
    if tree.spec.game.name != TABLE or tree.spec.game.is_variant:
        start, summary = _outline_tree(tree, depth), list(describe_strategy(tree))
        return Outline(describe_problem(tree.spec), start, _number_steps(start), summary)
    walk = Walk(tree, game)
    outliner, things = _TableOutliner(walk, depth), walk.game.things
    start = outliner.outline()
    summary = list(describe_strategy(tree))
    if tree.spec.moves:
        summary.append(f"It starts after {', '.join(map('='.join, tree.spec.moves))}.")
    summary += (game if isinstance(game, Table) else walk.game).describe_reading()
    steps = _number_steps(start)
    _refer_to_hints(steps)
    title, warnings = _make_title(things, things.details.title), outliner.list_warnings()
    files = get_origin(game).files if game else []
    page_title = _make_title(things, things.details.title or _name_file(files))
    return Outline(title, start, steps, summary, warnings, page_title)


def _name_file(files: Sequence[PathLike]) -> str:
    """A DELTA table is a folder of files."""
    paths = [Path(each).absolute() for each in files]
    return (paths[0].stem if len(paths) == 1 else paths[0].parent.name) if paths else ""


def _make_title(things: Things, title: str) -> str:
    count = pluralize(len(set(things.targets or things.names)), "thing")
    return f"{title}: a key to {count}" if title else f"A key to {count}"


def _number_steps(start: Lead) -> list[Step]:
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


def _refer_to_hints(steps: list[Step]) -> None:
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


class _TableOutliner:
    """Parts of the strategy that read alike become one step."""

    def __init__(self, walk: Walk, depth: int | None) -> None:
        self._walk, self._game, self._depth = walk, walk.game, depth
        self._moves: dict[tuple[int, Position], tuple[Guess, dict[str, Position]]] = {}
        self._common: dict[tuple[int, Position], int] = {}
        self._leads: dict[object, Lead] = {}
        self._steps: dict[object, Step] = {}
        self._hinter = Hinter(self._game)
        self._endings: set[int] = set()  # the rows of each
        self._unaskable: dict[tuple[str, ...], list[str]] = {}  # tests, by an ending's names

    def outline(self) -> Lead:
        run_recursion(self._find_common(0, self._walk.start))
        return run_recursion(self._make_lead(0, self._walk.start, 0, self._depth))

    def list_warnings(self) -> list[str]:
        warnings = [
            f"One ending holds {join_names(names, 4)}. They differ only in "
            f"{join_names(map(quote, tests), 3)}, which could not be asked: "
            "a test must apply to every thing that is left."
            for names, tests in list(self._unaskable.items())[:MAX_WARNINGS]
        ]
        if len(self._unaskable) > MAX_WARNINGS:
            more = pluralize(len(self._unaskable) - MAX_WARNINGS, "more ending")
            warnings.append(f"The same holds for {more}.")
        return [*self._warn_of_scant_rows(), *warnings]

    def _warn_of_scant_rows(self) -> Iterator[str]:
        cells = self._game.things.cells
        least = MIN_SHARE_KNOWN * len(self._game.columns)
        counts = Counter(row for rows in self._endings for row in list_bits(rows))
        frequent = (row for row, count in counts.most_common() if count > MAX_QUIET_ENDINGS)
        scant = [row for row in frequent if sum(map(bool, cells[row])) < least]
        if scant:
            names = dict.fromkeys(self._game.name_rows(1 << row)[0] for row in scant)
            listed = join_names(names, MAX_WARNINGS)
            yield f"Most tests are unknown for {listed}, which several endings cannot rule out."

    def _find_common(self, index: int, position: Position) -> Recursion[int]:
        """The rows that stand at every ending from here."""
        node = self._walk.tree.nodes[index]
        if node.guess is None:
            return position[0]
        if (index, position) not in self._common:
            check_deadline(f"laying out the key: {len(self._moves):,} steps")
            _, parts = self._moves[index, position] = self._walk.follow(node, position)
            common = position[0]
            for reply, part in parts.items():
                common &= yield self._find_common(node.replies[reply], part)
            self._common[index, position] = common
        return self._common[index, position]

    def _make_lead(
        self, index: int, position: Position, named: int, depth: int | None
    ) -> Recursion[Lead]:
        """`named` has the rows that an earlier step has named once and for all."""
        key = (index, position, named, depth)
        if key in self._leads:
            return self._leads[key]
        if self._walk.tree.nodes[index].guess is None:
            lead = self._make_ending(position, named)
        elif depth == 0:
            lead = Lead("", answer=pluralize(position[0].bit_count(), "thing"))
        else:
            lead = Lead("", (yield from self._make_step(index, position, named, depth)))
        self._leads[key] = lead
        return lead

    def _make_step(
        self, index: int, position: Position, named: int, depth: int | None
    ) -> Recursion[Step]:
        check_deadline(f"laying out the key: {len(self._steps):,} steps")
        node, (guess, parts) = self._walk.tree.nodes[index], self._moves[index, position]
        common = self._common[index, position] & ~named
        possible = self._game.name_rows(common) if common else ()
        if len(possible) < MIN_NAMED_ONCE:
            common, possible = 0, ()
        replies: dict[Lead, list[str]] = {}
        for reply, part in parts.items():
            onward = None if depth is None else depth - 1
            lead = yield self._make_lead(node.replies[reply], part, named | common, onward)
            replies.setdefault(lead, []).append(reply)
        leads = tuple(
            lead._replace(text=self._describe_replies(guess, each, position[0]))
            for lead, each in replies.items()
        )
        sets = [
            make_bits(row for reply in each for row in list_bits(parts[reply][0]))
            if len(each) > 1
            else parts[each[0]][0]
            for each in replies.values()
        ]
        test = self._game.get_column(guess).test
        others = self._list_other_tests(test, sets)
        labelled = tuple(
            lead._replace(replies=tuple(each))
            for lead, each in zip(leads, replies.values(), strict=True)
        )
        step = Step(test, labelled, others, possible)
        return self._steps.setdefault((test, leads, others, possible), step)

    def _describe_replies(self, guess: Guess, replies: list[str], rows: int) -> str:
        if isinstance(guess, Cut):
            sides = dict(
                zip((YES, NO), self._game.get_scale(guess).describe_sides(guess), strict=True)
            )
            return " or ".join(sides[reply] for reply in replies)
        if isinstance(guess, Grouping):
            fitting = self._game.get_column(guess).fitting
            possible = (state for state in fitting if fitting[state] & rows)
            replies = [
                each for each in possible if (YES if each in guess.states else NO) in replies
            ]
        return join_states(replies)

    def _list_other_tests(self, test: str, parts: list[int]) -> tuple[OtherTest, ...]:
        """The shortest to read come first."""
        alike = find_alike_tests(self._game, parts) if len(parts) > 1 else ()
        others = (OtherTest(other, tuple(leads)) for other, leads in alike if other != test)
        return tuple(
            sorted(others, key=lambda other: len(other.test) + sum(map(len, other.findings)))
        )

    def _make_ending(self, position: Position, named: int) -> Lead:
        rows, asked, *_ = position
        self._endings.add(rows)
        names = self._game.name_rows(rows)
        tests = list_unaskable(self._game, rows) if len(names) > 1 else []
        if tests:
            self._unaskable.setdefault(self._game.name_rows(rows & ~named or rows), tests)
        if not rows & ~named:
            return Lead("", answer="one of those named on the way")
        hints = self._hinter.list_hints((rows & ~named, asked))[:MAX_HINTS]
        names = self._game.name_rows(rows & ~named)
        return Lead("", answer=" or ".join(names), hints=tuple(hints), names=names)
