"""Reads the columns that are tests: each as states or as a measurement."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain

from fewest.games.table import states
from fewest.games.table.game import NOT_APPLICABLE
from fewest.games.table.grid import Grid
from fewest.games.table.measurements import (
    COMMA,
    POINT,
    Measurement,
    Span,
    cover_in,
    encode_span,
    list_readings,
    parse_measurement,
)
from fewest.games.table.numeric import (
    DIMENSIONS,
    NOTHING_TO_MEASURE,
    NUMBER_WORDS,
    THOUSANDS,
    Numbers,
    find_pairs,
    find_unit_in_title,
    is_word_among_numbers,
    join_ends,
    name_dimension,
    pick_dimension,
    split_dimensions,
)
from fewest.games.table.rows import INAPPLICABLE, CodedCell, InapplicableCell
from fewest.games.table.states import BLANKS, UNKNOWN, Marks
from fewest.util.errors import InputError
from fewest.util.wording import quote

AS_UNKNOWN, AS_INAPPLICABLE, AS_NO = "unknown", "not applying", "no"
AS_STATE, AS_SEVERAL = "a state", "several states"

FIRST_COLUMN = "(first column)"  # its title, if it has none
MONTH_TITLE = re.compile(
    r"(flowering|fruiting|blooming|flight|breeding)([ _.](time|period|season|months?))?|months?",
    re.IGNORECASE,
)


@dataclass
class Test:
    title: str
    columns: tuple[int, ...]  # of the grid, from which it was read
    texts: Sequence[str]  # by row
    cells: list[list[str]] = field(default_factory=list)  # the states that fit; none if unknown
    unit: str | None = None  # None unless it is a measurement
    order: Sequence[str] = ()  # of its states, if they have one
    is_measured: bool = False  # whatever its cells look like


@dataclass
class ColumnReader:
    grid: Grid
    columns: list[int]
    measured: Collection[int]  # the columns that the user calls measurements
    measures_automatically: bool
    unknown: Marks
    inapplicable: Marks
    blank_is_state: bool
    is_declared: bool  # the file says what each column is
    # For each meaning above: the cells that were taken so, and how often.
    taken: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    unmeasured: list[str] = field(default_factory=list)  # the titles of numbers read as states
    doubts: list[str] = field(default_factory=list)

    def read_tests(self) -> list[Test]:
        tests = list(map(self._start_test, self.columns))
        if self._may_measure and not self.is_declared:
            tests = [each for test in self._join_pairs(tests) for each in self._split_sizes(test)]
        for test in tests:
            self._read(test)
        return tests

    @property
    def _may_measure(self) -> bool:
        return self.measures_automatically or bool(self.measured)

    def _start_test(self, column: int) -> Test:
        """Each mark becomes ? or INAPPLICABLE."""
        title, cells = self.grid.header[column], self.grid.list_cells(column)
        texts: dict[tuple[type, str], str] = {}
        for (kind, cell), count in Counter(zip(map(type, cells), cells, strict=True)).items():
            is_coded = self.is_declared and kind is CodedCell
            if kind is InapplicableCell or (cell in self.inapplicable and not is_coded):
                texts[kind, cell] = INAPPLICABLE
                self.taken[AS_INAPPLICABLE][cell] += count
            elif cell and cell in self.unknown and not is_coded:
                texts[kind, cell] = UNKNOWN
                self.taken[AS_UNKNOWN][cell] += count
        character = self.grid.characters.get(title)
        return Test(
            title or FIRST_COLUMN,
            (column,),
            list(map(texts.get, zip(map(type, cells), cells, strict=True), cells))
            if texts
            else cells,
            order=(character and character.states) or (),
            is_measured=column in self.measured or bool(character and character.states is None),
        )

    def _join_pairs(self, tests: list[Test]) -> list[Test]:
        """A column of minimums and one of maximums are one test."""
        joined: dict[int, Test | None] = {}
        for title, low_at, high_at, is_sure in find_pairs([test.title for test in tests]):
            low, high = tests[low_at], tests[high_at]
            texts = list(map(partial(join_ends, (low.title, high.title)), low.texts, high.texts))
            is_cycle = self._find_cycle(title, texts) is not None
            ends = [Numbers(title, each.texts) for each in (low, high)]
            are_numbers = all(each.readings for each in ends)
            is_range = are_numbers and (is_sure or not Numbers(title, texts).strays)
            if (is_cycle or is_range) and not {low_at, high_at} & joined.keys():
                if is_cycle:  # it has no open ends
                    texts = [
                        UNKNOWN if text.startswith(("up to", "at ")) else text for text in texts
                    ]
                joined[low_at] = Test(
                    title, low.columns + high.columns, texts, is_measured=not is_cycle
                )
                joined[high_at] = None
                self.grid.notes.append(
                    f"Reading {quote(low.title)} and {quote(high.title)} as one range."
                )
        return list(filter(None, (joined.get(at, test) for at, test in enumerate(tests))))

    def _split_sizes(self, test: Test) -> Iterator[Test]:
        """A column of such cells as 10-40 x 3-5 mm is two tests."""
        split = {text: split_dimensions(text) for text in set(test.texts)}
        sizes = [parts for parts in split.values() if len(parts) > 1]
        sizes = [parts for parts in sizes if all(map(parse_measurement, parts))]
        count = max(map(len, sizes), default=1)
        written = [text for text in split if not is_word_among_numbers(text)]
        if not 1 < count <= len(DIMENSIONS) or 3 * len(sizes) < len(written):
            yield test
            return
        if not test.is_measured and not Numbers("", list(chain(*sizes))).is_measurement:
            yield test  # as 4x4 and 4x2
            return
        for place in range(count):
            texts = [pick_dimension(text, place) for text in test.texts]
            yield Test(name_dimension(test.title, place), test.columns, texts, is_measured=True)

    def _find_cycle(self, title: str, texts: Iterable[str]) -> tuple[str, ...] | None:
        written = [text for text in dict.fromkeys(texts) if not is_word_among_numbers(text)]
        if not self._may_measure or self.is_declared:
            return None
        return states.find_cycle(written, may_be_numbers=bool(MONTH_TITLE.fullmatch(title)))

    def _read(self, test: Test) -> None:
        cycle = None if test.is_measured else self._find_cycle(test.title, test.texts)
        numbers = None if cycle else self._find_numbers(test)
        if numbers:
            by_text = self._read_measurement(test, numbers)
        else:
            by_text = self._read_states(test, cycle)
        test.cells = [
            [NOT_APPLICABLE] if isinstance(text, InapplicableCell) else by_text[text]
            for text in test.texts
        ]

    def _find_numbers(self, test: Test) -> Numbers | None:
        """None unless the column is a measurement."""
        if test.is_measured:
            return Numbers(test.title, test.texts)
        if test.title in self.grid.characters or not self._may_measure:
            return None
        numbers = Numbers(test.title, test.texts)
        if not numbers.is_measurement:
            return None
        if self.measures_automatically or (numbers.has_overlap and not numbers.strays):
            return numbers
        self.unmeasured.append(test.title)
        return None

    def _read_measurement(self, test: Test, numbers: Numbers) -> dict[str, list[str]]:
        """The cells as a table keeps them. Several ranges become the one that covers them."""
        for text in numbers.strays:
            cause = (
                "is not a number or a range, as the rest of this measurement is. Mend it, or name "
                "it in unknown= or inapplicable=. If the cells are states, list the true "
                "measurements in measure=, or give measure=none"
            )
            raise self._make_error(test, text, cause)
        character = self.grid.characters.get(test.title)
        test.unit = numbers.unit or (character.unit if character else "")
        cells: dict[str, list[str]] = {}
        for text, count in Counter(test.texts).items():
            if text in numbers.readings:
                cells[text] = [encode_span(self._read_span(test, numbers, text))]
            elif text.casefold() in NUMBER_WORDS:
                meaning = NUMBER_WORDS[text.casefold()]
                cells[text] = [encode_span(list_readings(meaning)[POINT].span)]
                self.taken[meaning][text] += count
            elif text.casefold() in NOTHING_TO_MEASURE:
                cells[text] = [NOT_APPLICABLE]
                self.taken[AS_INAPPLICABLE][text] += count
            else:
                cells[text] = []
                if text != UNKNOWN and not isinstance(text, InapplicableCell):
                    self.taken[AS_UNKNOWN][text] += count
        return cells

    def _read_span(self, test: Test, numbers: Numbers, text: str) -> Span:
        measurements = [self._choose(test, numbers, text, each) for each in numbers.readings[text]]
        is_bare = not any(each.unit for each in measurements)
        if is_bare and len(numbers.units) > 1 and not find_unit_in_title(test.title):
            raise self._make_error(test, text, "has no unit, and the other cells have several")
        span = cover_in(measurements, numbers.unit)
        if span is None:
            cause = f"cannot be converted to {numbers.unit}, the unit of the others"
            raise self._make_error(test, text, cause)
        return span

    def _choose(
        self, test: Test, numbers: Numbers, text: str, readings: dict[str, Measurement]
    ) -> Measurement:
        """1,250 goes by the decimal mark of its column, or else by that of the whole table."""
        if len(set(readings.values())) == 1 or self.is_declared:
            return next(iter(readings.values()))
        marks = numbers.marks or self._decimal_marks
        if len(marks) == 1:
            return readings[min(marks)]
        has_thousands = not marks and any(map(THOUSANDS.search, numbers.readings))
        if has_thousands == (COMMA in text):
            return readings[POINT]
        cause = "may be thousands or decimals: write thousands without a mark, or add a decimal 0"
        raise self._make_error(test, text, cause)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        cells = {row.cells[column] for row in self.grid.rows for column in self.columns}
        return Numbers("", [cell for cell in cells if POINT in cell or COMMA in cell]).marks

    def _read_states(self, test: Test, cycle: Sequence[str] | None) -> dict[str, list[str]]:
        counts = Counter(text for text in test.texts if not isinstance(text, InapplicableCell))
        if self.is_declared:
            return {text: states.split_choices(text) if text else [] for text in counts}
        self._check_unambiguous(test, counts)
        if states.is_tick_column(counts, self._has_negatives):
            listed = {text: [text if text == UNKNOWN else states.YES] for text in counts}
            listed[""] = [states.NO]
            self.taken[AS_NO][""] += counts[""]
        else:
            listed = states.split_cells(counts)
            if "" in counts:
                self.taken[AS_UNKNOWN][""] += counts[""]
        if cycle:
            test.order = cycle
            for text in counts:  # any other phrase, such as "after rain", may mean any time
                other = listed[text] if is_word_among_numbers(text) else [UNKNOWN]
                listed[text] = states.read_cycle(text, cycle) or other
        for text, choices in listed.items():
            if choices != states.split_choices(text) and (len(choices) > 1 or UNKNOWN in choices):
                self.taken[AS_SEVERAL][text] += counts[text]
        written = [each for each in dict.fromkeys(chain(*listed.values())) if each not in BLANKS]
        spell = states.choose_speller(written)
        self._doubt_states(test, written, merges_case=spell is not str)
        cells = {}
        for text, choices in listed.items():
            if any(each in BLANKS or each in self.unknown for each in choices):
                cells[text] = [UNKNOWN] if self.blank_is_state else []
            else:  # a choice may be a mark, as in red/n/a
                spelled = (NOT_APPLICABLE if s in self.inapplicable else spell(s) for s in choices)
                cells[text] = list(dict.fromkeys(spelled))
        return cells

    def _check_unambiguous(self, test: Test, texts: Collection[str]) -> None:
        """Refuses a cell such as 1,000 if, read one way, it is the same state as another cell."""
        for text in filter(states.THOUSANDS_OR_DECIMALS.fullmatch, texts):
            numbers = {each.span.low.number for each in list_readings(text).values()}
            if numbers & set(map(states.parse_state_number, texts)):
                cause = "may be thousands or decimals: write it without a comma"
                raise self._make_error(test, text, cause)

    def _doubt_states(self, test: Test, written: list[str], *, merges_case: bool) -> None:
        if merges_case and (merged := states.find_merged_codes(written)):
            self.doubts.append(
                f"the column {quote(test.title)} has {' and '.join(map(quote, merged))}, "
                "which are read as one state. If they differ, rename them."
            )
        if {*states.TICKS, *states.AFFIRMATIVES}.isdisjoint(map(str.casefold, written)):
            dashes = [text for text in test.texts if text in states.DASHES and text in written]
            for dash in dashes:  # beside + or yes, it is plainly a negative result
                self.taken[AS_STATE][dash] += 1

    @cached_property
    def _has_negatives(self) -> bool:
        cells = {row.cells[column] for row in self.grid.rows for column in self.columns}
        return any(cell.casefold() in states.NEGATIVES for cell in cells)

    def _make_error(self, test: Test, text: str, cause: str) -> InputError:
        return self.grid.cell_error(
            test.columns[0], test.texts.index(text), f"{quote(text)} {cause}"
        )
