"""Follows a table's strategy for a specimen: what was seen or measured becomes replies."""

from collections.abc import Mapping
from itertools import product

from fewest.games.table.columns import FIRST_COLUMN
from fewest.games.table.game import TABLE, UNKNOWN_STATE, Table
from fewest.games.table.measurements import COMMA, POINT, Span, cover_in, list_readings
from fewest.games.table.numeric import (
    DIMENSIONS,
    NUMBER_WORDS,
    find_pairs,
    find_unit_in_title,
    is_word_among_numbers,
    join_ends,
    name_dimension,
    pick_dimension,
    split_numbers,
)
from fewest.games.table.overlapping import OverlappingTable, Position
from fewest.games.table.questions import Column, Cut, Grouping, Scale
from fewest.games.table.rows import tidy_cell
from fewest.games.table.saved import rebuild_table
from fewest.games.table.sources import convert_title, convert_value
from fewest.games.table.states import (
    AFFIRMATIVES,
    BLANKS,
    CYCLES,
    INAPPLICABLE_MARKS,
    MONTH_NUMBERS,
    NEGATIVES,
    NO,
    TICKS,
    UNKNOWN_MARKS,
    YES,
    Marks,
    Speller,
    Splitter,
    read_cycle,
    split_cells,
    split_choices,
)
from fewest.model.game import Game, Guess
from fewest.model.notation import read_guess
from fewest.model.position_rules import PositionRules
from fewest.model.problem import play_moves
from fewest.model.tree import Node, Tree
from fewest.util.errors import ContradictionError, InputError
from fewest.util.wording import join_names, quote


def as_overlapping(game: Game) -> OverlappingTable:
    """The same game, on sets of rows. Its labels are the same too."""
    if isinstance(game, OverlappingTable):
        return game
    assert isinstance(game, Table)
    overlapping = OverlappingTable(game.things)
    overlapping.copy_reading(game)
    return overlapping


class Walk:
    def __init__(self, tree: Tree, game: Game | None = None) -> None:
        """Without the game, it is made again from the strategy."""
        if tree.spec.game.name != TABLE:
            raise InputError("only the strategy of a table can identify a record")
        if tree.spec.game.is_variant:
            raise InputError("a strategy for --lies or --boards cannot identify a record")
        self.tree = tree
        self.game = as_overlapping(game or rebuild_table(tree.spec.game.parameters))
        self._rules = PositionRules(self.game, "any")
        moves = play_moves(self._rules, tree.spec.moves)
        self.start: Position = moves[-1].after if moves else self.game.start()

    def follow(self, node: Node, position: Position) -> tuple[Guess, dict[str, Position]]:
        """The node's guess, and the position after each reply, in the order of the states."""
        guess = read_guess(self._rules, position, node.guess)
        parts = self.game.parts(position, guess)
        if parts.keys() != node.replies.keys():
            raise InputError(f"the strategy does not fit its own table at {quote(node.guess)}")
        return guess, parts

    def identify(self, record: Mapping[str, object]) -> str:
        """Where a value is unknown, every lead is followed."""
        rows, dead_end = 0, None
        waiting, seen = [(0, self.start)], {(0, self.start)}
        while waiting:
            index, position = waiting.pop()
            node = self.tree.nodes[index]
            if node.guess is None:
                rows |= position[0]
                continue
            guess, parts = self.follow(node, position)
            replies = _read_replies(self.game, guess, record)
            if self.game.things.targets and parts.keys().isdisjoint(replies):
                replies = list(parts)  # the rows are only samples of their targets
            onward = {(node.replies[reply], parts[reply]) for reply in replies if reply in parts}
            waiting += onward - seen
            seen |= onward
            if not onward:
                dead_end = f"{quote(replies[0])} for {quote(node.guess)}"
        if not rows:
            raise ContradictionError(
                f"nothing fits the record: no thing that is left has {dead_end}"
            )
        return " or ".join(self.game.name_rows(rows))


def _read_replies(game: OverlappingTable, guess: Guess, record: Mapping[str, object]) -> list[str]:
    """Those that the record's value fits. It may be written in any way that a cell may."""
    column = game.get_column(guess)
    text = _find_value(record, column.test)
    states = [text] if text in column.fitting else None
    if not states and _is_mark(game, column, text):
        is_state = UNKNOWN_STATE in column.fitting
        return [UNKNOWN_STATE] if is_state else game.list_other_replies(guess)
    if column.scale:
        return answer_cut(guess, read_span(column.scale, text))
    states = states or _match_states(game, column, text)
    if isinstance(guess, Grouping):
        return [YES if state in guess.states else NO for state in states]
    return states


def _find_value(record: Mapping[str, object], test: str) -> str:
    """The record may have the table's own columns, where those are not its tests."""
    titles, values = (
        [convert_title(title) for title, _ in record.items()],
        [v for _, v in record.items()],
    )
    for title, value in zip(titles, values, strict=True):
        if title.casefold() == test.casefold() or (not title and test == FIRST_COLUMN):
            return tidy_cell(convert_value(value))
    texts = [tidy_cell(convert_value(value)) for value in values]
    for title, low, high, _ in find_pairs(titles):
        if title.casefold() == test.casefold():
            return join_ends((titles[low], titles[high]), texts[low], texts[high])
    for (title, text), place in product(zip(titles, texts, strict=True), range(len(DIMENSIONS))):
        if name_dimension(title, place).casefold() == test.casefold():
            return pick_dimension(text, place)
    raise InputError(f"the record has no value for {quote(test)}; give None if it is unknown")


def _is_mark(game: OverlappingTable, column: Column, text: str) -> bool:
    """Whether it tells nothing. A test that does not apply is met only after an unknown value."""
    given = game.things.details.parameters
    own = [mark for name in ("unknown", "inapplicable") for mark in given.get(name, "").split(",")]
    if column.scale and is_word_among_numbers(text):
        return text.casefold() not in NUMBER_WORDS
    return text in Marks([*BLANKS, *UNKNOWN_MARKS, *INAPPLICABLE_MARKS, *own])


def _match_states(game: OverlappingTable, column: Column, text: str) -> list[str]:
    order = game.things.details.states.get(column.test, [])
    if tuple(order) in (*CYCLES, MONTH_NUMBERS):
        return read_cycle(text, order) or list(column.fitting)
    splitter, states = Splitter([*column.fitting, *split_choices(text)]), []
    for choice in split_choices(text):
        whole = _match_state(column, choice)
        for part in [whole] if whole else splitter.split(choice):
            state = _match_state(column, part)
            if state is None and _is_mark(game, column, part):
                return list(column.fitting)
            if state is None:
                raise InputError(
                    f"{quote(part)} is not a state of {quote(column.test)}, "
                    f"which has {join_names(column.fitting)}"
                )
            states.append(state)
    return states


def _match_state(column: Column, text: str) -> str | None:
    if text in column.fitting:
        return text
    speller = Speller()
    for state in column.fitting:
        speller.spell(state)
    if speller.spell(text) in column.fitting:
        return speller.spell(text)
    for synonyms in (AFFIRMATIVES | TICKS, NEGATIVES):  # as True for yes
        matches = [state for state in column.fitting if state.casefold() in synonyms]
        if text.casefold() in synonyms and len(matches) == 1 and len(column.fitting) <= 2:
            return matches[0]
    return None


def read_span(scale: Scale, text: str) -> Span:
    """Of the two readings of 1,250 or of 3/4, one that the table itself has comes first."""
    plain = NUMBER_WORDS.get(text.casefold(), text)
    if not list_readings(plain):  # the scale's own unit may be any words
        plain = plain.removesuffix(f" {scale.unit}")
    wanted, spans = scale.unit or find_unit_in_title(scale.test), []
    for choices in (split_choices(plain), split_cells([plain, "9"])[plain]):
        readings = list(map(list_readings, split_numbers(choices)))
        for mark in (POINT, COMMA):
            measurements = [each.get(mark) for each in readings]
            if None not in measurements:
                spans.append(cover_in(list(filter(None, measurements)), wanted))
    if not spans:
        raise InputError(f"{quote(scale.test)} is a measurement, and {quote(text)} is not a number")
    if spans[0] is None:
        unit = f"in {wanted}" if wanted else "as the table has it, without a unit"
        raise InputError(f"{quote(text)} cannot be converted: give {quote(scale.test)} {unit}")
    known = [span for span in spans if span and scale.has_ends(span)]
    if not known and COMMA in text and len(set(spans)) > 1:
        raise InputError(f"{quote(text)} may be thousands or decimals: write it without a comma")
    return known[0] if known else spans[0]


def answer_cut(cut: Cut, span: Span) -> list[str]:
    """Both replies, if the span reaches across the cut."""
    sides = {YES: span.low <= cut.end, NO: span.high > cut.end}
    return [reply for reply in sides if sides[reply]]
