from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from fewest.cli import options
from fewest.cli.output import ask, list_ranking_keys, note, say, say_json
from fewest.util.errors import ContradictionError, FewestError, InputError

if TYPE_CHECKING:
    from fewest.core.notation import GivenMove
    from fewest.play.assist import Coach, Hint

KEYS = (
    "candidates",
    "guess",
    "optimal",
    "lower",
    "upper",
    "names",
    "answer",
    "reason",
    "basis",
    "chance",
)


@click.command()
@options.game
@options.together(options.objective, options.rule, options.max_guesses, options.moves)
@click.option("--strategy", metavar="NAME|FILE", help="Follow this instead of searching.")
@options.together(options.top, options.time_limit, options.threads, options.json)
def assist(
    game: Any, moves: tuple[str, ...], max_guesses: int | None, json: bool, **keywords: Any
) -> None:
    """Say what to guess; you type the replies."""
    from fewest.play.assist import Coach

    coach = Coach(game, **options.drop_unset(keywords))
    try:
        hint = (coach.advise if json else coach.advise_anyway)(moves, max_guesses)
    except ContradictionError as error:
        if json:
            say_json(error, "suspects", candidates=0, guess=None, optimal=False, reason=str(error))
        raise
    if json:
        say_json(hint.advice, *KEYS, **list_ranking_keys(hint.advice))
        _note_missing_ranking(coach, hint)
    else:
        _Conversation(coach, max_guesses, _Turn(moves, hint)).run()


def _note_missing_ranking(coach: Coach, hint: Hint) -> None:
    if coach.top and hint.advice.top is None and hint.advice.guess is not None and hint.left:
        note("There was no time to rank the guesses: give a longer --time-limit.")


class _Turn(NamedTuple):
    moves: tuple[GivenMove, ...]  # so far
    hint: Hint


class _Conversation:
    def __init__(self, coach: Coach, max_guesses: int | None, first: _Turn) -> None:
        self.coach, self.max_guesses = coach, max_guesses
        self.turns = [first]  # all are kept, so that undoing costs nothing
        self.error: FewestError | None = None  # in the latest line

    def run(self) -> None:
        note("Type the reply; or GUESS=REPLY if you played something else; or undo, or quit.")
        self._say_hint()
        while self.turns[-1].hint.advice.guess is not None:
            line = ask("reply> ")
            if line is None or line.lower() in ("quit", "exit"):
                if isinstance(self.error, ContradictionError):
                    raise click.exceptions.Exit(1)
                return
            try:
                self.turns.append(self._read_turn(line))
            except FewestError as error:  # a reply may be "q" or "u", so that reading came first
                if line.lower() == "q":
                    return
                if line.lower() not in ("u", "undo"):
                    self._refuse(error)
                    continue
                self._undo()
            self.error = None
            self._say_hint()

    def _say_hint(self) -> None:
        from fewest.explain.play import describe_hint

        say(describe_hint(self.turns[-1].hint))
        _note_missing_ranking(self.coach, self.turns[-1].hint)

    def _make_turn(self, moves: tuple[GivenMove, ...]) -> _Turn:
        return _Turn(moves, self.coach.advise_anyway(moves, self.max_guesses))

    def _read_turn(self, line: str) -> _Turn:
        """The line is a reply to the suggestion, or else a whole move."""
        moves, hint = self.turns[-1]
        try:
            return self._make_turn((*moves, (hint.advice.guess, line)))
        except InputError:
            if "=" in line:
                return self._make_turn((*moves, line))
            if len(line.split()) == 2:
                guess, reply = line.split()
                with suppress(InputError):
                    return self._make_turn((*moves, (guess, reply)))
            raise

    def _refuse(self, error: FewestError) -> None:
        from fewest.core.extras import get_remarks

        self.error = error
        note(f"{str(error).rstrip('.')}. That move is not counted: type it again, or undo.")
        if isinstance(error, InputError):
            for remark in get_remarks(self.coach.game).remark_on_bad_reply():
                note(remark)

    def _undo(self) -> None:
        first_moves = self.turns[0].moves
        if len(self.turns) > 1:
            self.turns.pop()
        elif first_moves:
            with suppress(FewestError):
                self.turns[0] = self._make_turn(first_moves[:-1])
        else:
            note("There is nothing to undo.")
