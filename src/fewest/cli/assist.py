from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, cast

import click

from fewest.cli import options
from fewest.cli.output import ask, has_waiting_input, list_ranking_keys, note, say, say_json
from fewest.model.extras import Grid, OpenLists, get_extras, get_vocabulary
from fewest.model.game import Game
from fewest.model.notation import GivenMove, admit_guesses
from fewest.model.problem import make_problem
from fewest.model.variants.game import Variant, describe_oracle, get_base, vary
from fewest.play.assist import choose_coach, describe_hint
from fewest.play.coach import Coach, Hint
from fewest.util.errors import ContradictionError, FewestError, InputError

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
    "remark",
)


@click.command()
@options.game
@options.together(options.objective, options.rule, options.variant, options.max_guesses)
@options.moves
@click.option("--strategy", metavar="NAME|FILE", help="Follow this instead of searching.")
@options.together(options.seed, options.top, options.time_limit, options.threads, options.json)
def assist(
    game: Game, moves: tuple[str, ...], max_guesses: int | None, json: bool, **keywords: Any
) -> None:

    keywords["strategy"] = options.load_strategy(keywords["strategy"])
    if keywords["strategy"] is None:
        options.note_unused_weights(game, keywords["objective"])
    game = vary(game, keywords.pop("lies"), keywords.pop("boards"))
    coach = choose_coach(game)(game, **options.drop_unset(keywords))
    try:
        hint = coach.advise_anyway(moves, max_guesses)
    except ContradictionError as error:
        if json:
            say_json(error, "suspects", candidates=0, guess=None, optimal=False, reason=str(error))
        if liar := _allow_lie(coach, moves, error):
            offer = f"If a reply may be false, go on with --lies {liar.lies}."
            raise ContradictionError(f"{error} {offer}", error.suspects) from None
        raise
    if json:
        with_lies = ["false_moves"] * (hint.advice.false_moves is not None)
        say_json(hint.advice, *KEYS, *with_lies, **list_ranking_keys(hint.advice))
        _note_missing_ranking(coach, hint)
    else:
        _Conversation(coach, max_guesses, _Turn(moves, hint)).run()


def _allow_lie(
    coach: Coach, moves: tuple[GivenMove, ...], error: FewestError | None
) -> Variant | None:
    """The game with one more lie, if that would mend the error."""
    game = coach.game
    lies, boards = (game.lies, game.boards) if isinstance(game, Variant) else (0, 1)
    if isinstance(error, ContradictionError):
        with suppress(InputError, ContradictionError):
            liar = cast("Variant", admit_guesses(vary(get_base(game), lies + 1, boards), moves))
            make_problem(liar, rule=coach.rule, moves=moves)
            return liar
    return None


def _note_missing_ranking(coach: Coach, hint: Hint) -> None:
    if coach.top and hint.advice.top is None and hint.advice.guess is not None and hint.left:
        note(f"There was no time to rank the {hint.words.moves}: give a longer --time-limit.")


class _Turn(NamedTuple):
    moves: tuple[GivenMove, ...]  # so far
    hint: Hint


class _Conversation:
    def __init__(self, coach: Coach, max_guesses: int | None, first: _Turn) -> None:
        self.coach, self.max_guesses = coach, max_guesses
        self.turns = [first]  # all are kept, so that undoing costs nothing
        self.error: FewestError | None = None  # in the latest line
        self._tried = first.moves  # the latest, whether or not they fitted
        self._before_lies: dict[int, Coach] = {}  # by the turn that allowed one more

    def run(self) -> None:

        note(get_vocabulary(self.coach.game).instructions)
        for remark in get_extras(self.coach.game).remark_on_advice():
            note(remark)
        if self._get_open_lists():
            note("If your game does not take a word, type skip.")
        self._say_hint()
        while self.turns[-1].hint.advice.guess is not None:
            line = ask("reply> ")
            if line is None or line.lower() in ("quit", "exit"):
                if isinstance(self.error, ContradictionError):
                    raise click.exceptions.Exit(1)
                return
            grid = get_extras(self.coach.game).open_grid(line, has_waiting_input(), note)
            if grid:
                self._ask_for_words(grid, line)
            elif not self._take_line(line):
                return

    def _take_line(self, line: str) -> bool:
        """Returns whether to go on."""
        try:
            if line.lower() == "skip" and (lists := self._get_open_lists()):
                self._skip(lists)
            elif line.lower() == "lie" and (
                liar := _allow_lie(self.coach, self._tried, self.error)
            ):
                self._go_on_against(liar)
            else:
                self.turns.append(self._read_turn(line))
        except FewestError as error:  # a reply may be "q" or "u", so that reading came first
            if line.lower() == "q":
                return False
            if line.lower() not in ("u", "undo"):
                self._refuse(error)
                return True
            self._undo()
        self.error = None
        self._say_hint()
        return True

    def _ask_for_words(self, grid: Grid, line: str | None) -> None:
        """A grid is a whole game, so it takes the place of the moves so far."""
        while line is not None and line.lower() not in ("quit", "exit", "q"):
            if line.lower() in ("u", "undo"):
                self._say_hint()
                return
            try:
                if moves := grid.take(line):
                    self.turns.append(self._make_turn(moves))
                    self.error = None
                    self._say_hint()
                    return
            except FewestError as error:
                note(f"{str(error).rstrip('.')}. Type all the words again, or undo.")
            line = ask("" if has_waiting_input() else grid.make_prompt())
        note("The grid is not counted, for want of its words.")
        raise click.exceptions.Exit(0)

    def _get_open_lists(self) -> OpenLists | None:

        return get_extras(self.coach.game).get_open_lists() if self.coach.strategy is None else None

    def _go_on_against(self, liar: Variant) -> None:
        """The move that was refused now counts."""
        coach = Coach(liar, time_limit=self.coach.time_limit, threads=self.coach.threads)
        hint = coach.advise_anyway(self._tried, self.max_guesses)
        self._before_lies[len(self.turns)] = self.coach
        self.turns.append(_Turn(self._tried, hint))
        self.coach = coach
        note(f"Going on with {describe_oracle(liar.lies, 1)}, for the worst case.")

    def _skip(self, lists: OpenLists) -> None:
        moves, hint = self.turns[-1]
        coach = replace(
            self.coach, game=lists.strike(str(hint.advice.guess)), analyst=None, lottery=None
        )
        self.turns[-1] = _Turn(moves, coach.advise_anyway(moves, self.max_guesses))
        self.coach = coach

    def _say_hint(self) -> None:

        say(describe_hint(self.turns[-1].hint))
        _note_missing_ranking(self.coach, self.turns[-1].hint)

    def _make_turn(self, moves: tuple[GivenMove, ...]) -> _Turn:
        self._tried = moves
        return _Turn(moves, self.coach.advise_anyway(moves, self.max_guesses))

    def _read_turn(self, line: str) -> _Turn:
        """The line is a reply to the suggestion, or else a whole move."""
        moves, hint = self.turns[-1]
        row = get_extras(self.coach.game).read_row(line)
        if row:
            return self._make_turn((*moves, row))
        try:
            return self._make_turn((*moves, (hint.advice.guess, line)))
        except InputError:
            if "=" in line:
                return self._make_turn((*moves, line))
            if len(line.split()) > 1:
                guess, reply = line.split(maxsplit=1)
                with suppress(InputError):
                    return self._make_turn((*moves, (guess.removesuffix(":"), reply)))
            raise

    def _refuse(self, error: FewestError) -> None:

        self.error = error
        note(f"{str(error).rstrip('.')}. That move is not counted: type it again, or undo.")
        if _allow_lie(self.coach, self._tried, error):
            note("If a reply may have been false, type lie to go on and allow for that.")
        if isinstance(error, InputError):
            for remark in get_extras(self.coach.game).remark_on_bad_reply():
                note(remark)

    def _undo(self) -> None:
        first_moves = self.turns[0].moves
        if len(self.turns) > 1:
            self.turns.pop()
            if coach := self._before_lies.pop(len(self.turns), None):
                self.coach = coach
                note("That lie is no longer allowed for.")
        elif first_moves:
            with suppress(FewestError):
                self.turns[0] = self._make_turn(first_moves[:-1])
        else:
            note("There is nothing to undo.")
