"""Advises on a table. Besides replies, it takes a number for a measurement, and a test to skip."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec

from fewest.games.table.game import UNKNOWN_STATE, Things
from fewest.games.table.identify import answer_cut, as_overlapping, read_span
from fewest.games.table.measurements import Span
from fewest.games.table.overlapping import OverlappingTable, Position
from fewest.games.table.questions import Column, Cut
from fewest.games.table.saved import make_table_game
from fewest.games.table.states import NO, YES
from fewest.keys.hints import Hinter
from fewest.model.game import Guess
from fewest.model.notation import GivenMove, list_given_moves, list_splits, read_guess
from fewest.model.position_rules import PositionRules
from fewest.model.problem import play_moves
from fewest.play.coach import MAX_NAMED, Coach, Hint
from fewest.play.players import is_greedy_rule
from fewest.util.bits import list_bits
from fewest.util.errors import InputError
from fewest.util.numbers import encode_number
from fewest.util.wording import join_names

SKIPS = ("?", "skip")
MAX_HINTS = 3


@dataclass(frozen=True)
class _Stage:
    """How things stand after some of the user's moves. A skip begins a new game, on fewer tests."""

    coach: Coach
    table: OverlappingTable  # the coach's game
    moves: tuple[GivenMove, ...] = ()  # in that game
    earlier: int = 0  # moves before it
    readings: dict[str, Span] = field(default_factory=dict)  # by test
    notes: tuple[str, ...] = ()  # on the latest move

    @cached_property
    def rules(self) -> PositionRules:
        return PositionRules(self.table, "any")

    @cached_property
    def position(self) -> Position:
        played = play_moves(self.rules, self.moves)
        return played[-1].after if played else self.table.start()

    def advise(self, max_guesses: int | None) -> Hint:
        cap = None if max_guesses is None else max(max_guesses - self.earlier, 0)
        return self.coach.advise(self.moves, cap)


class TableCoach(Coach):
    @cached_property
    def _stages(self) -> dict[tuple[str, ...], _Stage]:
        """By the moves that led to them, so that an answer once worked out from a number stays."""
        coach = Coach(**{name: getattr(self, name) for name in Coach.__dataclass_fields__})
        return {(): _Stage(coach, as_overlapping(self.game))}

    def advise(self, moves: Iterable[GivenMove], max_guesses: int | None) -> Hint:
        given, stage, hint = list_given_moves(moves), self._stages[()], None
        for count, move in enumerate(given, 1):
            path = tuple(map(repr, given[:count]))
            if path not in self._stages:
                self._stages[path], hint = _use_readings(_take(stage, move), max_guesses)
            stage = self._stages[path]
        hint = hint or stage.advise(max_guesses)
        has_ended = hint.advice.guess is None
        table, (rows, *_) = stage.table, stage.position
        asked = {
            table.things.tests[table.questions[at].test]
            for at in table.get_history(stage.position).asked
        }
        remarks = Hinter(table).list_hints(rows, asked) if has_ended else []
        number = stage.table.test_index.get(hint.advice.guess or "")
        return hint._replace(
            notes=stage.notes,
            listing=_name_rows(stage),
            remarks=tuple(remarks[:MAX_HINTS]),
            choices=() if number is None else tuple(stage.table.columns[number].fitting),
        )


def _take(stage: _Stage, move: GivenMove) -> _Stage:
    for name, given in list_splits(move):
        reply = str(given).strip()
        if not (stage.table.things.details.units or given is None or reply.casefold() in SKIPS):
            continue
        column, guess = _find_test(stage, str(name))
        if column is None or reply in column.fitting:
            continue
        if given is None or reply.casefold() in SKIPS:
            return _skip(stage, column)
        if column.scale and reply.casefold() not in (YES, NO):
            return _measure(stage, column, guess, reply)
    return replace(stage, moves=(*stage.moves, move), notes=())


def _find_test(stage: _Stage, name: str) -> tuple[Column | None, Guess]:
    """The test that a move is about, and the legal guess if it names one."""
    with suppress(InputError):
        guess = read_guess(stage.rules, stage.position, name)
        return stage.table.get_column(guess), guess
    guess = stage.table.find_guess(stage.position, name)
    if guess is not NotImplemented:
        return stage.table.get_column(guess), None
    number = stage.table.find_test(name)
    return None if number is None else stage.table.columns[number], None


def _skip(stage: _Stage, column: Column) -> _Stage:
    game, strategy = (
        make_table_game(_narrow_table(stage.table, stage.position, column)),
        stage.coach.strategy,
    )
    note = f"Going on without {column.test}."
    if strategy is not None and not is_greedy_rule(strategy):
        strategy, note = None, f"{note} From here the tests come from a new search."
    coach = replace(stage.coach, game=game, strategy=strategy, analyst=None, lottery=None)
    earlier = stage.earlier + len(stage.moves)
    return _Stage(coach, as_overlapping(game), (), earlier, stage.readings, (note,))


def _narrow_table(game: OverlappingTable, position: Position, skipped: Column) -> Things:
    """A table for playing on without a test: the rows that are left, as they now weigh."""
    things, (rows, asked, *halvings) = game.things, position
    history, members = game.get_history(position), list_bits(rows)
    gone = {skipped.number, *(game.questions[number].test for number in history.asked)}

    def copy_cell(row: int, column: Column) -> list[str]:
        if column.number in gone:
            return [UNKNOWN_STATE]
        return things.cells[row][column.number] or list(column.fitting)

    units = {test: unit for test, unit in things.details.units.items() if test != skipped.test}
    states = {column.test: list(column.fitting) for column in game.columns}
    setup_costs = {
        name: 0 if number in history.paid else cost
        for number, (name, cost) in enumerate(things.details.setup_costs.items(), len(things.tests))
    }
    details = msgspec.structs.replace(
        things.details, units=units, states=states, setup_costs=setup_costs
    )
    weights = [game.weight((1 << row, asked, *halvings)) for row in members]
    return Things(
        names=[things.names[row] for row in members],
        tests=things.tests,
        cells=[[copy_cell(row, column) for column in game.columns] for row in members],
        targets=things.targets and [things.targets[row] for row in members],
        weights=list(map(encode_number, weights)) if set(weights) != {1} else None,
        costs=things.costs
        and [0 if at in history.paid else c for at, c in enumerate(things.costs)],
        details=details,
    )


def _measure(stage: _Stage, column: Column, guess: Guess, text: str) -> _Stage:
    assert column.scale
    span = read_span(column.scale, text)
    stage = replace(stage, readings=stage.readings | {column.test: span}, notes=())
    if not isinstance(guess, Cut):
        return stage
    replies = answer_cut(guess, span)
    if len(replies) > 1:
        raise InputError(f"{text!r} lies on both sides of the cut: give one number, or skip")
    return replace(stage, moves=(*stage.moves, (stage.table.label(guess), replies[0])))


def _use_readings(stage: _Stage, max_guesses: int | None) -> tuple[_Stage, Hint | None]:
    """Answers each advised cut that a number has settled. Returns the advice after that, if it asked."""
    while stage.readings:
        hint = stage.advise(max_guesses)
        label = hint.advice.guess
        guess = stage.table.find_guess(stage.position, label) if label else None
        if not isinstance(guess, Cut) or guess.test not in stage.readings:
            return stage, hint
        replies = answer_cut(guess, stage.readings[guess.test])
        if len(replies) > 1:
            return stage, hint
        note = f"By your measurement, {label}: {replies[0]}."
        stage = replace(
            stage, moves=(*stage.moves, (label, replies[0])), notes=(*stage.notes, note)
        )
    return stage, None


def _name_rows(stage: _Stage) -> str:
    """Rows that share a target are counted together."""
    things = stage.table.things
    counts = Counter((things.targets or things.names)[row] for row in list_bits(stage.position[0]))
    names = (name if count == 1 else f"{name} ({count:,})" for name, count in counts.items())
    return join_names(names, 2 * MAX_NAMED)
