"""A question to answer: a game under a rule, an objective, a cap, and the moves so far.

A `Spec` is the same as plain data, which is what a saved file says that it is about.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Annotated, Any, NamedTuple, TypeAlias, cast

import msgspec

from fewest.model.extras import get_extras, get_vocabulary
from fewest.model.game import (
    Game,
    Guess,
    Position,
    PositionGame,
    Reply,
    TableGame,
    get_arguments,
    get_saved_name,
)
from fewest.model.game_checks import check_methods, not_a_game_error
from fewest.model.limits import check_matrix_fits
from fewest.model.notation import (
    GivenMove,
    format_move,
    label_move,
    list_given_moves,
    read_guess,
    read_move,
)
from fewest.model.objective import MIXED, OBJECTIVES, WORST, Objective, ObjectiveName
from fewest.model.position_rules import PositionRules
from fewest.model.rules import RULE_NAMES, RuleName, Rules
from fewest.model.table_rules import TableRules
from fewest.model.variants.boards import BoardRules
from fewest.model.variants.game import Variant, get_base, require_table_game
from fewest.model.variants.lies import LieRules
from fewest.model.variants.rules import VariantRules
from fewest.util.arguments import require_choice, require_int
from fewest.util.errors import ContradictionError, InputError, NoStrategyError
from fewest.util.numbers import Exact, Value
from fewest.util.wording import pluralize, quote

Cap: TypeAlias = int | float  # a number of guesses; the only float is NO_CAP
NO_CAP = math.inf


class State(NamedTuple):
    position: Position
    left: Cap = NO_CAP

    def after(self, part: Position) -> "State":
        """The state one guess later, in one of that guess's parts."""
        return State(part, self.left - 1)


def decode_cap(cap: int | None) -> Cap:
    """Arguments and files say None for no cap."""
    return NO_CAP if cap is None else cap


def encode_cap(cap: Cap) -> int | None:
    return None if cap == NO_CAP else int(cap)


class _Choice(Enum):
    ANY_GUESS = "any guess"


# Where a guess may be given, this says that it is not. None will not do: it can be a game's guess.
ANY_GUESS = _Choice.ANY_GUESS


class Move(msgspec.Struct, frozen=True):
    before: Position
    guess: Guess
    reply: Reply
    after: Position


@dataclass(frozen=True)
class Problem:
    rules: Rules
    position: Position  # after the moves
    objective: Objective = WORST
    max_guesses: Cap = NO_CAP  # for the whole game
    moves: tuple[Move, ...] = ()
    first: Guess = ANY_GUESS  # the next guess

    @property
    def game(self) -> Game:
        return self.rules.game

    @property
    def state(self) -> State:
        left = self.max_guesses - len(self.moves)
        return State(self.position, left if self.objective.has_strict_cap else max(left, 0))

    @property
    def has_first(self) -> bool:
        return self.first is not ANY_GUESS

    @property
    def played(self) -> list[tuple[Guess, Reply]]:
        return [(move.guess, move.reply) for move in self.moves]

    def weigh(self, position: Position) -> Exact:
        """The position's weight, if the objective has weights, and otherwise 1."""
        return self.rules.weight(position) if self.objective.is_weighted else 1

    def charge(self, position: Position, guess: Guess) -> Exact:
        """What the guess itself adds to the position's value."""
        return self.objective.charge(self.rules, position, guess)

    def forfeit(self, position: Position) -> Value:
        """The value of a position where no guess is left."""
        return self.objective.forfeit(self.rules, position)

    def no_strategy_error(self, proviso: str = "") -> NoStrategyError:
        words = get_vocabulary(self.game)
        which = words.strategy + (" that starts so" if self.moves or self.has_first else "")
        if self.rules.is_partial:
            which += " with only the listed guesses"
        if self.max_guesses == NO_CAP or not self.objective.has_strict_cap:
            return NoStrategyError(f"no {which} always ends the game{proviso}")
        cap = pluralize(int(self.max_guesses), words.move)
        hint = (
            "" if isinstance(self.rules, LieRules) else "; --objective losses gives the best chance"
        )
        return NoStrategyError(f"no {which} always ends the game within {cap}{proviso}{hint}")


def make_problem(
    game: Game,
    objective: str = "worst",
    rule: str = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
    *,
    needs_matrix: bool = False,
    takes_mixed: bool = False,
) -> Problem:
    """Checks a question as a user put it.

    With `needs_matrix`, a game whose reply matrix cannot fit is refused before anything is listed.
    """
    check_options(objective, rule, max_guesses)
    given = list_given_moves(moves)
    check_methods(get_base(game), rule)
    if objective == MIXED.name:
        require_table_game(game, "the objective 'mixed'")
        if not takes_mixed:
            raise InputError("the objective 'mixed' needs a lottery, and this makes one strategy")
    if needs_matrix:
        _refuse_huge_matrix(game, rule, has_moves=bool(given))
    rules = make_rules(game, rule)
    if isinstance(rules, VariantRules) and objective not in rules.objectives:
        raise InputError(
            f"{rules.game.option} cannot be used with the objective {quote(objective)}"
        )
    start = Problem(rules, rules.start(), OBJECTIVES[objective], decode_cap(max_guesses))
    problem = with_moves(start, given, first)
    if problem.objective.is_weighted:
        rules.expect_totals(problem.position)
    return problem


def with_moves(problem: Problem, given: Iterable[GivenMove], first: object = None) -> Problem:
    """The same question, with these moves from the start of the game instead of its own."""
    rules = problem.rules
    moves = play_moves(rules, given)
    position = moves[-1].after if moves else rules.start()
    guess = ANY_GUESS
    if first is not None:
        if rules.has_ended(position):
            raise InputError(f"the game has ended before the guess {quote(first)}")
        guess = _read_first(rules, position, first)
    problem = replace(problem, position=position, moves=moves, first=guess)
    if problem.has_first and problem.state.left == 0 and not problem.objective.has_strict_cap:
        raise InputError(f"no guess is left for {quote(first)}, so every secret is lost")
    if problem.state.left < 0:
        raise problem.no_strategy_error()
    return problem


def _read_first(rules: Rules, position: Position, first: object) -> Guess:
    """The name of a test stands for one way to ask it, until `choose_opening` finds the best."""
    if rules.overlaps and isinstance(first, str):
        for way in rules.overlaps.list_ways(position, first):
            return way
    return read_guess(rules, position, first)


def check_options(objective: str, rule: str, max_guesses: int | None) -> None:
    require_choice("objective", objective, OBJECTIVES)
    require_choice("rule", rule, RULE_NAMES)
    if max_guesses is not None:
        require_int("max_guesses", max_guesses, 0)
    elif not OBJECTIVES[objective].has_strict_cap:
        raise InputError(
            f"the objective {quote(objective)} needs --max-guesses K: a secret that takes more is lost"
        )


def make_rules(game: Game, rule: str) -> Rules:
    require_choice("rule", rule, RULE_NAMES)
    name = cast("RuleName", rule)
    if isinstance(game, Variant):
        if rule != "any":
            raise InputError(f"{game.option} cannot be used with the rule {quote(rule)}")
        return LieRules(game) if game.lies else BoardRules(game)
    if isinstance(game, TableGame):
        return TableRules(game, name)
    if isinstance(game, PositionGame):
        return PositionRules(game, name)
    raise not_a_game_error(game)


def _refuse_huge_matrix(game: Game, rule: str, has_moves: bool) -> None:
    """After moves only the candidates' rows are needed, and those are not known yet."""
    size = game.size() if isinstance(game, TableGame) else None
    if size and not has_moves:
        check_matrix_fits(*size, rule)


def play_moves(rules: Rules, given: Iterable[GivenMove]) -> tuple[Move, ...]:
    moves: list[Move] = []
    position = rules.start()
    for number, move in enumerate(given, 1):
        if rules.is_won(position):
            raise InputError(f"move {number}, {quote(move)}, comes after the game has been won")
        if rules.has_ended(position) and not any(True for _ in rules.guesses(position)):
            raise InputError(f"move {number}, {quote(move)}, comes after the game has ended")
        guess, reply = read_move(rules, position, move)
        parts = rules.parts(position, guess)
        if reply not in parts:
            earlier = " and the moves before it" if moves else ""
            raise ContradictionError(
                f"the replies contradict each other: no secret fits move {number} "
                f"({format_move(rules.game, guess, reply)}){earlier}"
            )
        moves.append(Move(position, guess, reply, parts[reply]))
        position = parts[reply]
    return tuple(moves)


Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]


class GameSpec(
    msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    name: str
    class_name: str | None = msgspec.field(default=None, name="class")  # of a user's game
    parameters: dict[str, Any]
    lies: Count = 0
    boards: Count = 1

    @property
    def is_variant(self) -> bool:
        return self.lies > 0 or self.boards != 1

    def get_base(self) -> "GameSpec":
        return msgspec.structs.replace(self, lies=0, boards=1)


class Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Guesses and replies are given by their labels."""

    game: GameSpec
    objective: ObjectiveName
    rule: RuleName
    max_guesses: Count | None
    first: str | None
    moves: tuple[tuple[str, str], ...]


PYTHON = "python"  # the name, in files, of any game that is not built in


def make_spec(problem: Problem) -> Spec:
    game = problem.game
    return Spec(
        game=make_game_spec(game),
        objective=cast(ObjectiveName, problem.objective.name),
        rule=problem.rules.rule,
        max_guesses=encode_cap(problem.max_guesses),
        first=game.label(problem.first) if problem.has_first else None,
        moves=tuple(label_move(game, guess, reply) for guess, reply in problem.played),
    )


def make_game_spec(game: Game) -> GameSpec:
    """The game as plain data, from which a built-in one can be made again."""
    if not isinstance(game, Game):
        raise not_a_game_error(game)
    if isinstance(game, Variant):
        base = make_game_spec(game.base)
        return msgspec.structs.replace(base, lies=game.lies, boards=game.boards)
    parameters = get_extras(game).get_saved_parameters() or _make_plain(get_arguments(game))
    name = get_saved_name(type(game))
    if name is None:
        return GameSpec(name=PYTHON, class_name=type(game).__name__, parameters=parameters)
    return GameSpec(name=name, parameters=parameters)


def _make_plain(value: Any) -> Any:
    """What JSON cannot hold is known by its type alone."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if hasattr(value, "tolist"):
        return _make_plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_make_plain(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _make_plain(item) for key, item in value.items()}
    return f"<{type(value).__name__}>"
