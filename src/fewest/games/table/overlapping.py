"""A table in which a row may fit several replies, or a test cannot always be asked as a whole."""

import math
from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import islice, pairwise
from operator import or_
from typing import Any, TypeAlias

import msgspec

from fewest.games.table.game import TABLE, Ending, Table, Things
from fewest.games.table.measurements import convert
from fewest.games.table.questions import AT_MOST, UNDER, Column, Cut, Grouping, Scale, Whole
from fewest.games.table.rows import fold_title
from fewest.games.table.states import NO, YES
from fewest.model.game import Guess, PositionGame, built_in
from fewest.model.overlaps import History, Overlaps, Question
from fewest.util.bits import list_bits, make_bits
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, make_exact
from fewest.util.wording import MAX_LISTED, quote, unknown_name_error

# Sets, a bit for each member: the rows that are left; the tests that were asked, and after them
# the setups; and then the rows that have fitted both sides of a cut or a grouping once or
# more, twice or more, and so on.
Position: TypeAlias = tuple[int, ...]
MAX_REMEMBERED = 4096  # rows with their overlaps, and sets that are known to end the game or not
MAX_COMPARED = 2000  # rows; in a longer table, fewer are looked at for remarks and bounds


@built_in(TABLE)
class OverlappingTable(Table, PositionGame, Overlaps):
    """Find which thing it is, or its target. The reply to a test is the state that it finds."""

    def __init__(self, things: Things) -> None:
        super().__init__(things)
        self.ends_by_pairs = things.details.ends_by_pairs
        self.columns = [Column(things, number) for number in range(len(things.tests))]
        self.questions = []
        self._forms: list[str | Grouping | Scale] = []  # of each question
        self._setups = self._number_setups()
        for column, cost in zip(self.columns, self.test_costs, strict=True):
            setup, setup_cost = self._setups.get(column.test, (None, 0))
            for question, form in column.list_questions(cost):
                self.questions.append(
                    msgspec.structs.replace(question, setup=setup, setup_cost=setup_cost)
                )
                self._forms.append(form)
        self._numbers = {form: number for number, form in enumerate(self._forms)}
        self._group_targets()
        self._always_asked = [each for each in self.questions if not each.blocked]
        self._beyond_pairs = list(filter(self._may_split_beyond_pairs, self.questions))
        self._paid_once = make_bits(
            due for question in self.questions if things.costs for due in question.list_dues()
        )
        self.find_overlapping = lru_cache(MAX_REMEMBERED)(self._find_overlapping)
        self._is_settled = lru_cache(MAX_REMEMBERED)(self._check_settled)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.things,)  # its caches cannot be pickled

    def _number_setups(self) -> dict[str, tuple[int, Exact]]:
        """By test: its setup's number and cost."""
        details, first = self.things.details, len(self.columns)
        setups = {
            name: (number, make_exact(cost))
            for number, (name, cost) in enumerate(details.setup_costs.items(), first)
        }
        return {test: setups[name] for test, name in details.setups.items()}

    def mark_paid(self, position: Position, guess: Guess) -> Guess:
        """A guess says what has been paid for, so that it alone gives its cost."""
        column, asked = self.get_column(guess), position[1]
        setup, _ = self._setups.get(column.test, (None, 0))
        is_set_up = setup is not None and bool(asked >> setup & 1)
        if column.is_whole:
            return Whole(column.test) if is_set_up else column.test
        return guess._replace(is_paid=bool(asked >> column.number & 1), is_set_up=is_set_up)

    def _group_targets(self) -> None:
        rows_by_target: dict[str, list[int]] = {}
        for row, target in enumerate(self.things.targets or ()):
            rows_by_target.setdefault(target, []).append(row)
        firsts = [rows_by_target[target][0] for target in self.things.targets or ()]
        self.targets = firsts or range(len(self.things.names))
        self._kin = {rows[0]: make_bits(rows) for rows in rows_by_target.values() if len(rows) > 1}

    def _may_split_beyond_pairs(self, question: Question) -> bool:
        """The states a/b, b/c and a/c overlap in pairs, yet their test splits the three rows."""
        column = self.columns[question.test]
        has_triangles = len(question.leads) > 2 and column.vague & ~column.anything
        return bool(question.blocked or (has_triangles and not self.ends_by_pairs))

    def get_kin(self, row: int) -> int:
        """The rows that have its target."""
        return self._kin.get(self.targets[row]) or 1 << row

    def start(self) -> Position:
        return (1 << len(self.things.names)) - 1, 0

    def guesses(self, position: Position) -> list[Guess]:
        rows, asked, *_ = position
        guesses: list[Guess] = []
        for question, form in zip(self.questions, self._forms, strict=True):
            if question.blocked & rows:
                continue
            if isinstance(form, Scale):
                guesses += [form.make_cut(*gap) for gap in pairwise(form.ranges.list_ends(rows))]
            elif (
                question.splits(rows)
                if isinstance(form, Grouping)
                else not asked >> question.test & 1
            ):
                guesses.append(form)
        return (
            [self.mark_paid(position, guess) for guess in guesses] if self._paid_once else guesses
        )

    def list_ways(self, position: Position, test: str) -> list[Guess]:
        """Raises InputError for an unknown test, and for one that has no legal cut or grouping."""
        number = self.find_test(test)
        if number is None:
            starts = tuple(fold_title(title).replace(" ", "") for title in self.things.tests)
            if not fold_title(test).replace(" ", "").startswith(starts):
                raise unknown_name_error("test", test, self.things.tests)
            return []
        column = self.columns[number]
        ways = [guess for guess in self.guesses(position) if self.get_column(guess) is column]
        if not ways and not column.is_whole:
            why = self._explain_blocked(column.blocked & position[0]) or "it splits nothing"
            raise InputError(f"illegal test {quote(column.test)}: {why}")
        return ways

    def get_column(self, guess: Guess) -> Column:
        return self.columns[self.test_index[guess if isinstance(guess, str) else guess.test]]

    def _explain_blocked(self, rows: int) -> str | None:
        if not rows:
            return None
        row = list_bits(rows)[0]
        return f"it does not apply to {quote(self.label(row))}, which is still possible"

    def explain_illegal(self, position: Position, guess: Guess) -> str | None:
        rows, asked, *_ = position
        number, gap = self.locate(guess)
        question = self.questions[number]
        if question.blocked & rows:
            return self._explain_blocked(question.blocked & rows)
        if question.is_whole:
            return "it has been asked already" if asked >> question.test & 1 else None
        # Once the game has ended, a key may still ask what helps only some specimens.
        is_idle = all if self.is_settled(rows) else any
        if is_idle(rows & lead in (rows, 0) for lead in question.get_leads(gap)):
            return "one of its two replies fits every row that is left"
        return None

    def make_guess(self, position: Position, number: int, gap: int) -> Guess:
        form = self._forms[number]
        guess = form.make_cut_for(position[0], gap) if isinstance(form, Scale) else form
        return self.mark_paid(position, guess)

    def locate(self, guess: Guess) -> tuple[int, int]:
        if isinstance(guess, Cut):
            scale = self.get_scale(guess)
            return self._numbers[scale], scale.find_gap(guess)
        if isinstance(guess, Grouping):
            return self._numbers[Grouping(guess.test, guess.states)], 0
        return self._numbers[self.get_column(guess).test], 0

    @cached_property
    def _numbers_by_label(self) -> dict[str, int]:
        listed = (form for form in self._forms if not isinstance(form, Scale))
        return {self.label(form): self._numbers[form] for form in listed}

    def get_scale(self, cut: Cut) -> Scale:
        scale = self.columns[self.test_index[cut.test]].scale
        assert scale
        return scale

    def find_guess(self, position: Position, label: str) -> Guess:
        if label in self._numbers_by_label:
            return self.make_guess(position, self._numbers_by_label[label], 0)
        for words in (AT_MOST, UNDER):
            test, _, threshold = label.rpartition(f" {words} ")
            column = self.columns[self.test_index[test]] if test in self.test_index else None
            if not column or not column.scale:
                continue
            measurement = column.scale.parse(threshold)
            span = convert(measurement, column.scale.unit) if measurement else None
            if span and span.low == span.high:
                return self.mark_paid(position, Cut(test, span.low.number, words == UNDER))
        return NotImplemented

    def label(self, item: Any) -> str:
        if isinstance(item, Cut):
            lower_side, _ = self.get_scale(item).describe_sides(item)
            return f"{item.test} {lower_side}"
        if isinstance(item, Grouping):
            return f"{item.test} is {' | '.join(item.states)}"
        return item.test if isinstance(item, Whole) else super().label(item)

    def _find_cost(self, guess: Guess) -> Exact:
        test = self.get_column(guess).test
        _, setup_cost = self._setups.get(test, (None, 0))
        cost = 0 if getattr(guess, "is_paid", False) else super()._find_cost(test)
        return cost if getattr(guess, "is_set_up", False) else cost + setup_cost

    def parts(self, position: Position, guess: Guess) -> dict[str, Position]:
        """Once its vague rows are gone, a test that was asked can only repeat itself: forget it."""
        rows, asked, *halvings = position
        number, gap = self.locate(guess)
        question = self.questions[number]
        leads = question.get_leads(gap)
        if question.setup is not None:
            asked |= 1 << question.setup
        if question.is_whole:
            asked |= 1 << question.test
        else:
            asked |= 1 << question.test & self._paid_once
            both = leads[0] & leads[1]
            halvings = [fewer & both | more for fewer, more in pairwise([rows, *halvings, 0])]
        whole = [self.columns[test] for test in list_bits(asked & ~self._paid_once)]
        parts = {}
        for reply, lead in zip(self.list_other_replies(guess), leads, strict=True):
            part = rows & lead
            if part:
                remembered = sum(1 << column.number for column in whole if column.vague & part)
                halved = filter(None, (each & part for each in halvings))
                parts[reply] = part, remembered | asked & self._paid_once, *halved
        return parts

    def list_other_replies(self, guess: Guess) -> list[str]:
        if isinstance(guess, Cut | Grouping):
            return [YES, NO]
        return list(self.get_column(guess).fitting)

    def answer(self, position: Position) -> Ending | None:
        rows = position[0]
        return Ending(self.name_rows(rows)) if self.is_settled(rows) else None

    def name_rows(self, rows: int) -> tuple[str, ...]:
        """Their targets, each once."""
        last = rows.bit_length() - 1
        return self._make_ending(list_bits(rows) if rows & ~self.get_kin(last) else [last]).names

    def is_settled(self, secrets: int) -> bool:
        has_one_target = not secrets & ~self.get_kin(secrets.bit_length() - 1)
        return has_one_target or self._is_settled(secrets)

    def _check_settled(self, rows: int) -> bool:
        """For rows of several targets. Most sets that go on have a pair that shows it."""
        for row in list_bits(rows):
            apart = rows & ~self.find_overlapping(row)
            if apart & ~self.get_kin(row) if self.ends_by_pairs else apart:
                return False
        questions = (
            each
            for each in self._beyond_pairs
            if not each.blocked & rows and (rows & ~self.columns[each.test].unknown).bit_count() > 1
        )
        return not any(self.keeps_going(question, rows) for question in questions)

    def keeps_going(self, question: Question, secrets: int) -> bool:
        if not secrets & ~self.get_kin(secrets.bit_length() - 1) or not question.splits(secrets):
            return False
        return not self.ends_by_pairs or any(
            secrets & ~question.find_overlapping(row) & ~self.get_kin(row)
            for row in list_bits(secrets)
        )

    def _find_overlapping(self, row: int) -> int:
        """The rows that share a reply with it to every question that applies to all rows."""
        overlapping = self.start()[0]
        for question in self._always_asked:
            if overlapping.bit_count() == 1:
                break
            if self.things.cells[row][question.test]:
                overlapping &= question.find_overlapping(row)
        return overlapping

    def get_candidates(self, position: Position) -> int:
        return position[0]

    def make_position(self, secrets: int, paid: Collection[int]) -> Position:
        return secrets, make_bits(paid) & self._paid_once

    def get_history(self, position: Position) -> History:
        _, asked, *halvings = position
        whole = [self._numbers[self.things.tests[at]] for at in list_bits(asked & ~self._paid_once)]
        return History(whole, list_bits(asked & self._paid_once), halvings)

    def list_candidates(self, position: Position) -> list[int]:
        return list_bits(position[0])

    def count(self, position: Position) -> int:
        return position[0].bit_count()

    def weight(self, position: Position) -> Exact:
        by_ways = self.group_by_divisor(position)
        common = math.lcm(*by_ways)
        total = sum(self._weigh(some) * (common // ways) for ways, some in by_ways.items())
        return make_exact(total if common == 1 else Fraction(total, common))

    def group_by_divisor(self, position: Position) -> dict[int, int]:
        """Each guess so far has divided a row's weight among the replies that it fits."""
        rows, asked, *halvings = position
        divisions = [(2, halved) for halved in halvings]
        for test in list_bits(asked & ~self._paid_once):
            divisions += self.columns[test].rows_by_ways.items()
        by_ways = {1: rows}
        for ways, divided in (each for each in divisions if each[1] & rows):
            for earlier in sorted(by_ways, reverse=True):
                moved = by_ways[earlier] & divided
                if moved:
                    by_ways[earlier] ^= moved
                    by_ways[earlier * ways] = by_ways.get(earlier * ways, 0) | moved
        return by_ways

    def _weigh(self, rows: int) -> Exact:
        if not self.things.weights:
            return rows.bit_count()
        return sum(map(self.row_weights.__getitem__, list_bits(rows)))

    def weigh_separate(self, position: Position) -> list[Exact]:
        """Rows whose weight is never divided, and of which no two share an ending."""
        if any(column.scale for column in self.columns):
            return []
        rows = position[0] & ~reduce(or_, (column.vague for column in self.columns))
        tests = [column.number for column in self.columns if not column.blocked]
        cells = self.things.cells
        by_cells = {str([cells[row][test] for test in tests]): row for row in list_bits(rows)}
        by_target = {self.targets[row]: row for row in by_cells.values()}
        return [self.row_weights[row] for row in by_target.values()]

    def count_most_replies(self) -> int:
        return max(2, *(len(question.leads) for question in self.questions))

    def remark_on_solution(self) -> list[str]:
        rows = range(len(self.things.names))
        vague = [row for row in rows if not all(len(cell) == 1 for cell in self.things.cells[row])]
        pairs = {
            tuple(sorted((row, other)))
            for row in (rows if len(rows) <= MAX_COMPARED else vague[:MAX_COMPARED])
            for other in islice(self._list_lookalikes(row), 2 * MAX_LISTED)
        }
        heading = "These rows overlap in every test, so the key may end at both of a pair:"
        groups = [list(pair) for pair in sorted(pairs)]
        return super().remark_on_solution() + self._format_groups(heading, groups)

    def _list_lookalikes(self, row: int) -> Iterator[int]:
        """Rows of other targets that no test tells from this one, although their cells differ."""
        cells, bit = self.things.cells, 1 << row
        others = self.find_overlapping(row) & ~self.get_kin(row)
        for question in self.questions if others else ():
            if question.blocked and not question.blocked & bit:
                others &= question.find_overlapping(row)
        for other in list_bits(others):
            if any(set(a) != set(b) for a, b in zip(cells[row], cells[other], strict=True)):
                yield other
