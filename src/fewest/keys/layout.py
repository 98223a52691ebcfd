"""Lays a table's strategy out as steps. Parts of it that read alike become one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from fewest.games.table.identify import Walk
from fewest.games.table.overlapping import Position
from fewest.games.table.questions import Column, Cut, Grouping
from fewest.games.table.states import NO, YES
from fewest.keys.findings import Findings
from fewest.keys.hints import Finding, Hinter, find_alike_tests, list_unaskable
from fewest.keys.phrases import list_states, make_phrase, shorten_longest
from fewest.keys.steps import Lead, OtherTest, Step, number_steps
from fewest.model.game import Guess
from fewest.util.bits import list_bits
from fewest.util.deadline import check_deadline
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.wording import join_names, pluralize, quote

MIN_NAMED_ONCE = 5  # things that stand at every ending after a step
MAX_NAMED, SOME_NAMED = 20, 8  # at an ending; of more, only the best supported
MAX_CONFIRMING, MAX_LEAD = 2, 160  # other tests in a lead, and its characters with them
MAX_OTHER_TESTS = 8
MIN_SAMPLES = 10  # on each lead, for another test: fewer may agree by chance
MAX_COMPARED = 6  # things at an ending, for its hints
MAX_HINTS, MAX_HINT = 3, 240  # at an ending; characters of one
MAX_WARNINGS = 5
# A row draws a warning if fewer of its tests are known, and it stands at more endings.
MIN_SHARE_KNOWN = 0.25
MAX_QUIET_ENDINGS = 3


@dataclass(eq=False)
class _Ending:
    names: tuple[str, ...]
    unnamed: int = 0
    rows: int = 0


class TableLayout:
    def __init__(self, walk: Walk, depth: int | None) -> None:
        self._walk, self._game, self._things = walk, walk.game, walk.game.things
        self._moves: dict[tuple[int, Position], tuple[Guess, dict[str, Position]]] = {}
        self._common: dict[tuple[int, Position], int] = {}
        self._reached: dict[object, Step | _Ending] = {}
        self._alike: dict[object, Step | _Ending] = {}  # by how they read
        self._rows: dict[Lead, int] = {}  # that follow it, from any path
        self._endings: dict[Lead, _Ending] = {}
        names = self._things.names
        self._has_samples = len(names) > 2 * len(set(self._things.targets or names))
        run_recursion(self._find_common(0, walk.start))
        self.start = self._make_lead(
            run_recursion(self._reach(0, walk.start, 0, Findings(), depth))
        )
        self._rows[self.start] = walk.start[0]
        self.steps = number_steps(self.start)
        for lead, rows in self._rows.items():
            lead.count = (
                len(self._game.name_rows(rows)) if self._things.targets else rows.bit_count()
            )

    def _find_common(self, index: int, position: Position) -> Recursion[int]:
        """The rows that stand at every ending from here."""
        node = self._walk.tree.nodes[index]
        if node.guess is None:
            return position[0]
        if (index, position) not in self._common:
            check_deadline(f"laying out the key: {len(self._moves):,} steps")
            _, parts = self._moves[index, position] = self._walk.follow(node, position)
            common = position[0]
            for child, part in {(node.replies[reply], part) for reply, part in parts.items()}:
                common &= yield self._find_common(child, part)
            self._common[index, position] = common
        return self._common[index, position]

    def _reach(
        self, index: int, position: Position, named: int, findings: Findings, depth: int | None
    ) -> Recursion[Step | _Ending]:
        """`named` has the rows that an earlier step has named once and for all."""
        key = (index, position, named, findings.groups, depth)
        if key not in self._reached:
            if self._walk.tree.nodes[index].guess is None:
                ending = _Ending(*self._name(position, ~named), position[0] & ~named)
                self._reached[key] = self._alike.setdefault((ending.names, ending.unnamed), ending)
            elif depth == 0:
                self._reached[key] = _Ending((pluralize(position[0].bit_count(), "thing"),))
            else:
                self._reached[key] = yield from self._make_step(
                    index, position, named, findings, depth
                )
        return self._reached[key]

    def _name(self, position: Position, among: int) -> tuple[tuple[str, ...], int]:
        """Some names, and how many more there are. Of many, those that no unknown cell has let through."""
        game, rows = self._game, position[0] & among
        names = game.name_rows(rows) if rows else ()
        if len(names) <= MAX_NAMED:
            return names, 0
        likeliest, columns = rows, game.columns
        for test in list_bits(position[1] & (1 << len(columns)) - 1):
            likeliest = likeliest & ~columns[test].unknown or likeliest
        shown = tuple(dict.fromkeys((*game.name_rows(likeliest), *names[:SOME_NAMED])))[:SOME_NAMED]
        return shown, len(names) - len(shown)

    def _make_step(
        self, index: int, position: Position, named: int, findings: Findings, depth: int | None
    ) -> Recursion[Step | _Ending]:
        check_deadline(f"laying out the key: {len(self._alike):,} steps")
        node, (guess, parts) = self._walk.tree.nodes[index], self._moves[index, position]
        column, common = self._game.get_column(guess), self._common[index, position] & ~named
        possible, unnamed = self._name(position, common)
        if len(possible) < MIN_NAMED_ONCE:
            common, possible = 0, ()
        states = self._list_states(guess, position, findings)
        replies: dict[Step | _Ending, list[str]] = {}
        for reply in [each for each in parts if states.get(each, True)] or parts:
            onward = findings.after(guess, reply), None if depth is None else depth - 1
            place = yield self._reach(node.replies[reply], parts[reply], named | common, *onward)
            replies.setdefault(place, []).append(reply)
        if len(replies) == 1 and not possible:  # no reply would change anything
            return next(iter(replies))
        cut = Cut(*guess[:3]) if isinstance(guess, Cut) else None
        found = {
            place: Finding(
                tuple(state for reply in each for state in states.get(reply, [reply])), cut
            )
            for place, each in replies.items()
        }
        reading = (column.test, tuple(found.items()), possible, unnamed)
        if reading not in self._alike:
            leads = self._make_leads(column, found, replies)
            self._alike[reading] = Step(column.test, leads, possible, unnamed)
        step = self._alike[reading]
        assert isinstance(step, Step)
        rows = {
            found[place]: reduce(or_, (parts[r][0] for r in each))
            for place, each in replies.items()
        }
        for lead in step.leads:
            assert lead.found
            self._rows[lead] = self._rows.get(lead, 0) | rows[lead.found]
        return step

    def _list_states(
        self, guess: Guess, position: Position, findings: Findings
    ) -> dict[str, list[str]]:
        """For a grouping: by reply, the states that some row has, and no earlier step has excluded."""
        if not isinstance(guess, Grouping):
            return {}
        column = self._game.get_column(guess)
        states = [
            each for each in findings.list_states(column) if column.fitting[each] & position[0]
        ]
        return {
            reply: [each for each in states if (each in guess.states) == (reply == YES)]
            for reply in (YES, NO)
        }

    def _make_lead(self, place: Step | _Ending) -> Lead:
        if isinstance(place, Step):
            return Lead(place)
        lead = Lead(names=place.names, unnamed=place.unnamed)
        self._endings[lead] = place
        return lead

    def _make_leads(
        self,
        column: Column,
        found: dict[Step | _Ending, Finding],
        replies: dict[Step | _Ending, list[str]],
    ) -> list[Lead]:
        leads = list(map(self._make_lead, found))
        for lead, (place, finding) in zip(leads, found.items(), strict=True):
            lead.found, lead.finding, lead.replies = (
                finding,
                self._describe(column, finding),
                tuple(replies[place]),
            )
        counts = [len(finding.states) for finding in found.values()]
        if shortened := shorten_longest([lead.finding for lead in leads], counts):
            leads.append(leads.pop(shortened[0]))
            leads[-1].finding = shortened[1]
        for lead in leads:
            lead.phrases = [make_phrase(self._things, column.test, lead.finding)]
        return leads

    def _describe(self, column: Column, finding: Finding) -> str:
        if column.scale and finding.cut:
            sides = dict(zip((YES, NO), column.scale.describe_sides(finding.cut), strict=True))
            return " or ".join(sides[reply] for reply in finding.states)
        return list_states(self._things, column.test, list(finding.states))

    @cached_property
    def _tests_before(self) -> dict[Step, set[str]]:
        """On any path to each step, and at it."""
        before = {step: {step.test} for step in self.steps}
        for step in self.steps:
            for onward in filter(None, (lead.step for lead in step.leads)):
                before[onward] |= before[step]
        return before

    def add_other_tests(self) -> None:
        """The most reliable and shortest confirm the leads, unless a step before or after asks them."""
        before, after = self._tests_before, {step: {step.test} for step in self.steps}
        for step in reversed(self.steps):
            after[step].update(*(after[lead.step] for lead in step.leads if lead.step))
        for step in self.steps:
            check_deadline(f"confirming the leads of step {step.number:,}")
            step.others = self._list_other_tests(step)
            parts = [self._rows[lead] for lead in step.leads]
            if sum(map(int.bit_count, parts)) > reduce(or_, parts).bit_count():
                continue  # a thing on two leads need not agree with the whole of either
            unasked = (each for each in step.others if each.test not in before[step] | after[step])
            for other in unasked:
                phrases = [make_phrase(self._things, other.test, each) for each in other.findings]
                pairs = list(zip(step.leads, phrases, strict=True))
                has_room = all(len(lead.text + phrase) <= MAX_LEAD for lead, phrase in pairs)
                if has_room and len(step.leads[0].phrases) <= MAX_CONFIRMING:
                    for lead, phrase in pairs:
                        lead.phrases.append(phrase)

    def _list_other_tests(self, step: Step) -> list[OtherTest]:
        parts, details = [self._rows[lead] for lead in step.leads], self._things.details
        if len(parts) < 2 or (self._has_samples and min(map(int.bit_count, parts)) < MIN_SAMPLES):
            return []
        others = [
            OtherTest(
                column.test, tuple(self._describe(column, each) for each in found), tuple(found)
            )
            for column, found in find_alike_tests(self._game, parts)
            if column.test != step.test
        ]

        def rate(other: OtherTest) -> tuple[object, ...]:
            cost = self._game.test_costs[self._game.test_index[other.test]]
            length = sum(
                len(make_phrase(self._things, other.test, each)) for each in other.findings
            )
            return cost * details.find_doubt(other.test), length

        return sorted(others, key=rate)[:MAX_OTHER_TESTS]

    def _list_shared_endings(self) -> Iterator[tuple[str, Lead, set[str]]]:
        """Each with its label, and the tests that lead to it."""
        if not self.steps and len(self.start.names) > 1:
            yield "", self.start, set()
        for step in self.steps:
            check_deadline(f"comparing the things at step {step.number:,}")
            for place, lead in enumerate(step.leads):
                if 1 < len(lead.names) <= MAX_COMPARED:
                    yield step.label_lead(place), lead, self._tests_before[step]

    def add_hints(self) -> None:
        """Each ending's hints are printed once."""
        hinter, first_labels = Hinter(self._game), dict[object, str]()
        for label, lead, asked in self._list_shared_endings():
            hints = hinter.list_hints(self._endings[lead].rows, asked)
            lead.hints = tuple(hint for hint in hints if len(hint) <= MAX_HINT)[:MAX_HINTS]
            first = first_labels.setdefault((lead.names, lead.hints), label)
            lead.hinted_at = first if lead.hints and first != label else ""

    def list_warnings(self) -> list[str]:
        rows_by_names = {
            lead.names: self._endings[lead].rows for _, lead, _ in self._list_shared_endings()
        }
        warnings = []
        for names, rows in rows_by_names.items():
            check_deadline("looking for gaps in the table")
            if self._game.is_settled(rows) and (tests := list_unaskable(self._game, rows)):
                warnings.append(
                    f"One ending holds {join_names(names, 4)}. They differ only in "
                    f"{join_names(map(quote, tests), 3)}, which could not be asked: "
                    "a test must apply to every thing that is left."
                )
        if len(warnings) > MAX_WARNINGS:
            more = pluralize(len(warnings) - MAX_WARNINGS, "more ending")
            warnings[MAX_WARNINGS:] = [f"The same holds for {more}."]
        return [*self._warn_of_scant_rows(), *warnings]

    def _warn_of_scant_rows(self) -> Iterator[str]:
        least = MIN_SHARE_KNOWN * len(self._game.columns)
        counts = Counter(
            row for rows in {self._rows[lead] for lead in self._endings} for row in list_bits(rows)
        )
        frequent = (row for row, count in counts.most_common() if count > MAX_QUIET_ENDINGS)
        scant = [row for row in frequent if sum(map(bool, self._things.cells[row])) < least]
        if scant:
            names = dict.fromkeys(self._game.name_rows(1 << row)[0] for row in scant)
            listed = join_names(names, MAX_WARNINGS)
            yield f"Most tests are unknown for {listed}, which several endings cannot rule out."
