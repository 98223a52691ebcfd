"""A question to answer: a game under a rule, an objective, a cap, and the moves so far."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import cast

from fewest.model.extras import HasIntervals, PlaysUnlisted, get_extra
from fewest.model.game import Game, Guess, Position, PositionGame, Reply, TableGame
from fewest.model.game_checks import check_methods, not_a_game_error
from fewest.model.limits import MAX_LISTED, check_matrix_fits
from fewest.model.notation import GivenMove, format_move, list_given_moves, read_guess, read_move
from fewest.model.objective import OBJECTIVES, WORST, Objective
from fewest.model.overlaps import HasOverlaps
from fewest.model.position_rules import IntervalRules, OverlapRules, PositionRules
from fewest.model.rules import RULE_NAMES, RuleName, Rules
from fewest.model.state import NO_CAP, Cap, State, decode_cap
from fewest.model.table_rules import TableRules
from fewest.model.vocabulary import get_vocabulary
from fewest.util.arguments import require_choice, require_int
from fewest.util.errors import ContradictionError, InputError, NoStrategyError
from fewest.util.numbers import Exact, Value
from fewest.util.wording import pluralize, quote


class _Choice(Enum):
    ANY_GUESS = "any guess"


# Where a guess may be given, this says that it is not. None will not do: it can be a game's guess.
ANY_GUESS = _Choice.ANY_GUESS


@dataclass(frozen=True)
class Move:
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
        if self.max_guesses == NO_CAP or not self.objective.has_strict_cap:
            return NoStrategyError(f"no {which} always ends the game{proviso}")
        cap = pluralize(int(self.max_guesses), words.move)
        return NoStrategyError(
            f"no {which} always ends the game within {cap}{proviso}; "
            "--objective losses gives the best chance"
        )


def make_problem(
    game: Game,
    objective: str = "worst",
    rule: str = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
    *,
    needs_matrix: bool = False,
) -> Problem:
    """Checks a question as a user put it.

    With `needs_matrix`, a game whose reply matrix cannot fit is refused before anything is listed.
    """
    check_options(objective, rule, max_guesses)
    given = list_given_moves(moves)
    check_methods(game, rule)
    if needs_matrix:
        _refuse_huge_matrix(game, rule, has_moves=bool(given))
    rules = make_rules(game, rule)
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
    if isinstance(rules, OverlapRules) and isinstance(first, str):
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
    if get_huge_game(game):
        from fewest.model.numbered_rules import NumberedRules  # it needs NumPy

        return NumberedRules(cast("TableGame", game), name)
    if isinstance(game, TableGame):
        return TableRules(game, name)
    if not isinstance(game, PositionGame):
        raise not_a_game_error(game)
    if get_extra(game, HasIntervals):
        return IntervalRules(game, name)
    if get_extra(game, HasOverlaps):
        return OverlapRules(game, name)
    return PositionRules(game, name)


def get_huge_game(game: Game) -> PlaysUnlisted | None:
    """The game, if it is better played without a list of its secrets, and can be."""
    unlisted_game = get_extra(game, PlaysUnlisted)
    return unlisted_game if unlisted_game and max(unlisted_game.size()) > MAX_LISTED else None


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
