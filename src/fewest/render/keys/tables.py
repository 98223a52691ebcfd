"""The key to a table, with all that its cells can add to the strategy."""

from collections import Counter
from collections.abc import Iterator

from fewest.games.table.hints import Hinter, find_alike_tests, join_states, list_unaskable
from fewest.games.table.overlapping import NO, YES, Position
from fewest.games.table.questions import Grouping
from fewest.games.table.scales import Cut
from fewest.games.table.walk import Walk
from fewest.model.game import Guess
from fewest.render.keys.outline import Lead, OtherTest, Step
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


class TableOutliner:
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
