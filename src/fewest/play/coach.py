"""Works out the advice for a position, turn after turn."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import NamedTuple

from fewest.model.extras import Vocabulary, get_vocabulary
from fewest.model.game import Game, Guess, Position, PositionGame, Reply
from fewest.model.greedy import GREEDY_RULES
from fewest.model.limits import MAX_ITEMS
from fewest.model.notation import GivenMove, admit_guesses, label_move, list_given_moves, read_guess
from fewest.model.numbering import Numbered, get_huge_game
from fewest.model.objective import AVERAGE, LOSSES, MIXED, OBJECTIVES, WORST, Objective
from fewest.model.player import Player
from fewest.model.problem import (
    ANY_GUESS,
    NO_CAP,
    Cap,
    Problem,
    check_options,
    decode_cap,
    make_problem,
    with_moves,
)
from fewest.model.rules import Rules
from fewest.model.solver import Analysis
from fewest.model.table_rules import TableRules
from fewest.model.tree import Tree
from fewest.model.variants.boards import BoardRules
from fewest.model.variants.game import Variant
from fewest.model.variants.lies import LieRules
from fewest.play.analyst import Analyst, attempt, glance
from fewest.play.lottery import FoundLottery, find_lottery
from fewest.play.moves import (
    diagnose,
    has_won,
    read_unlisted_guess,
    read_unlisted_moves,
    widen_to_fit,
)
from fewest.play.players import (
    GivenStrategy,
    LotteryPlayer,
    is_greedy_rule,
    make_player,
    prepare_game,
)
from fewest.search.result import GuessGroup
from fewest.util.arguments import reporting_user_errors, require_int
from fewest.util.deadline import make_deadline
from fewest.util.errors import ContradictionError, InputError, NoStrategyError
from fewest.util.numbers import Exact, make_exact
from fewest.util.resources import count_threads
from fewest.util.wording import pluralize, quote

THINKING_TIME = 1.4  # seconds; with start-up, an answer comes within two
MAX_NAMED = 20  # candidates
GLANCE_SECONDS = 0.1  # before a search, in case that finds nothing
MAX_GLANCE_SECONDS = 10.0  # instead of one
MAX_EXPLAINED = 1_000_000  # candidates
MAX_RIVALS = 100  # candidates that a guess is compared with


@dataclass(frozen=True, kw_only=True)
class Advice:
    """`lower` and `upper` are as in a Result; `upper` is what following the advice costs at most."""

    candidates: int | None  # None if they are too many to keep track of
    guess: str | None  # None once the game has ended
    optimal: bool
    lower: Exact | None = None
    upper: Exact | None = None
    names: list[str] | None = None  # of the candidates, if they are few
    answer: str | None = None
    reason: str | None = None  # for a guess that cannot win
    basis: str | None = None  # how far the search looked, if the guess is not proved best
    chance: Fraction | None = None  # of finishing within the cap, under the objective "losses"
    top: list[GuessGroup] | None = None  # the best guesses, if asked for
    remark: str | None = None  # that the secret is not listed, or that the cap is not assured
    false_moves: list[int] | None = None  # with lies: from 1, the moves whose reply must be one


class Hint(NamedTuple):
    """Advice, and what it takes to put its bounds in words."""

    advice: Advice
    weight: Exact | None = None  # of the candidates, if the bounds are totals
    has_costs: bool = False
    objective: Objective = WORST
    left: Cap = NO_CAP
    words: Vocabulary = Vocabulary()
    # For a table: how the latest move was taken, the things that are left, and what may tell an
    # answer's names apart.
    notes: tuple[str, ...] = ()
    listing: str | None = None
    remarks: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()  # the states of the test that is advised


@dataclass
class Coach:
    """Advises on one game, turn after turn, with one analyst."""

    game: Game
    objective: str = "worst"
    rule: str = "any"
    strategy: GivenStrategy | None = None
    time_limit: float | None = THINKING_TIME
    threads: int | None = None
    top: int | None = None
    analyst: Analyst | None = None  # made when it is first needed
    seed: int = field(default_factory=lambda: Random().getrandbits(64))  # for a lottery
    lottery: FoundLottery | None = None  # under the objective "mixed", unless one is given

    @reporting_user_errors
    def advise(self, moves: Iterable[GivenMove], max_guesses: int | None) -> Hint:
        """`moves` are all those from the start of the game."""
        deadline, given = make_deadline(self.time_limit), list_given_moves(moves)
        check_options(self.objective, self.rule, max_guesses)
        count_threads(self.threads)
        self._check_top()
        self._prepare_game(given)
        huge_game = get_huge_game(self.game)
        if huge_game and self.strategy is not None:
            cap = decode_cap(max_guesses) if OBJECTIVES[self.objective].has_strict_cap else NO_CAP
            return Hint(_follow_unlisted(huge_game, self.rule, given, self.strategy, cap))
        try:
            problem = self._make_problem(given, max_guesses)
        except ContradictionError:
            return self._advise_beyond_list(given, max_guesses)
        if problem.rules.has_ended(problem.position):
            if (
                problem.rules.overlaps
                and self.strategy is not None
                and not is_greedy_rule(self.strategy)
            ):
                with suppress(InputError):  # a key may go on, for the sake of some specimens
                    return _follow(problem, self.strategy, self.seed)
            return _make_hint(problem, Analysis(0, 0))
        if problem.state.left == 0 and problem.objective.has_strict_cap:
            raise problem.no_strategy_error()
        if problem.objective == MIXED and self.strategy is None:
            self.lottery = self.lottery or find_lottery(
                self.game, self.rule, max_guesses, self.threads, deadline
            )
            return _follow(problem, self.lottery.strategy, self.seed, self.lottery.lower)
        if self.strategy is not None:
            return _follow(problem, self.strategy, self.seed)
        assert self.analyst
        if problem.state.left == 0:
            return _play_on(self.analyst, problem, deadline)
        hint = _search(self.analyst, problem, deadline)
        return (
            hint
            if self.top is None
            else _add_ranking(hint, self.analyst, problem, self.top, deadline)
        )

    def advise_anyway(self, moves: Iterable[GivenMove], max_guesses: int | None) -> Hint:
        """As `advise`, but once the cap cannot be assured, it plays for the best chance."""
        try:
            return self.advise(moves, max_guesses)
        except NoStrategyError:
            if max_guesses is None or self.objective == LOSSES.name:
                raise
        if isinstance(self.game, Variant) and self.game.lies:  # lies have no chances
            hint = self.advise(moves, None)
            return _add_remark(hint, self._describe_overrun(hint, max_guesses))
        analyst = self.analyst.with_objective(LOSSES) if self.analyst else None
        hint = replace(self, objective=LOSSES.name, analyst=analyst).advise(moves, max_guesses)
        return _add_remark(hint, self._describe_overrun(hint, max_guesses))

    def _describe_overrun(self, hint: Hint, max_guesses: int) -> str:
        words = hint.words
        who = f"No {words.move} is" if self.strategy is None else f"This {words.strategy} is not"
        return f"{who} sure to end the game within {pluralize(max_guesses, words.move)}."

    def _prepare_game(self, given: Sequence[GivenMove]) -> None:
        if self.strategy is None:
            game = admit_guesses(self.game, given)
        else:
            game = prepare_game(self.game, self.strategy, given)
        if game is not self.game:
            self.game, self.analyst, self.lottery = game, None, None

    def _advise_beyond_list(self, given: Sequence[GivenMove], max_guesses: int | None) -> Hint:
        error = diagnose(self.game, given)
        can_go_on = self.strategy is None or is_greedy_rule(self.strategy)
        wider = widen_to_fit(self.game, given) if can_go_on else None
        if wider is None:
            raise error from None
        hint = replace(self, game=wider, analyst=None, lottery=None).advise(given, max_guesses)
        remark = "No answer on the list fits. The list may lack the secret, so these are other words that do."
        if error.suspects:
            remark += f" Or move {' or '.join(map(str, error.suspects))} is mistyped."
        return hint._replace(advice=replace(hint.advice, remark=remark))

    def _check_top(self) -> None:
        if self.top is not None:
            require_int("top", self.top, 1, MAX_ITEMS)
            if isinstance(self.game, PositionGame) and self.game.partial is True:
                raise InputError("--top ranks all the guesses, and this game lists only some")
            if self.objective == MIXED.name:
                raise InputError("--top cannot be used with the objective 'mixed'")
            if self.strategy is not None:
                raise InputError(
                    "--top ranks guesses by a search, so it cannot be used with --strategy"
                )

    def _make_problem(self, given: Sequence[GivenMove], max_guesses: int | None) -> Problem:
        if self.analyst:
            rules, objective = self.analyst.rules, self.analyst.objective
            return with_moves(
                Problem(rules, rules.start(), objective, decode_cap(max_guesses)), given
            )
        problem = make_problem(
            self.game,
            self.objective,
            self.rule,
            max_guesses,
            moves=given,
            takes_mixed=True,
        )
        self.analyst = Analyst(problem, self.threads)
        return problem


def _add_remark(hint: Hint, remark: str) -> Hint:
    remarks = " ".join(filter(None, [hint.advice.remark, remark]))
    return hint._replace(advice=replace(hint.advice, remark=remarks))


def _search(analyst: Analyst, problem: Problem, deadline: float) -> Hint:
    seconds = deadline - time.monotonic()
    if analyst.can_plan(problem, seconds):
        fallback = glance(problem, min(GLANCE_SECONDS, seconds / 4))
        analysis = analyst.analyse(problem, deadline)
        if analysis.guess is not ANY_GUESS:
            return _make_hint(problem, analysis)
    else:
        fallback = glance(problem, min(MAX_GLANCE_SECONDS, seconds / 4))
    hint = _make_unproved_hint(problem, fallback.guess)
    return hint._replace(advice=replace(hint.advice, basis=fallback.basis))


def _play_on(analyst: Analyst, problem: Problem, deadline: float) -> Hint:
    """The game is lost whatever comes, so the guess is chosen for a small total."""
    uncapped = replace(problem, objective=AVERAGE, max_guesses=NO_CAP)
    label = _search(analyst.with_objective(AVERAGE), uncapped, deadline).advice.guess
    lost = problem.forfeit(problem.position)
    return _make_hint(
        problem, Analysis(lost, lost, read_guess(problem.rules, problem.position, label))
    )


def _add_ranking(
    hint: Hint, analyst: Analyst, problem: Problem, count: int, deadline: float
) -> Hint:
    ranking = attempt(deadline, partial(analyst.rank, problem.state, count))
    if ranking is None:
        return hint
    return hint._replace(advice=replace(hint.advice, top=ranking))


def _make_hint(problem: Problem, analysis: Analysis) -> Hint:
    hint = _make_unproved_hint(problem, analysis.guess, make_exact(analysis.upper))
    lower, is_optimal = make_exact(analysis.lower), analysis.lower == analysis.upper
    basis = (
        None if is_optimal else f"It begins the best whole {hint.words.strategy} that was found."
    )
    return hint._replace(advice=replace(hint.advice, lower=lower, optimal=is_optimal, basis=basis))


def _make_unproved_hint(problem: Problem, guess: Guess, upper: Exact | None = None) -> Hint:
    rules, position, label = problem.rules, problem.position, problem.game.label
    count, has_ended = rules.count(position), guess is ANY_GUESS
    named = rules.candidates(position) if count <= MAX_NAMED else ()
    weight = rules.weight(position) if problem.objective.is_weighted else None
    has_chance = upper is not None and not problem.objective.has_strict_cap
    advice = Advice(
        candidates=count,
        guess=None if has_ended else label(guess),
        optimal=False,
        upper=upper,
        names=list(map(label, named)) or None,
        answer=rules.answer(position) if has_ended else None,
        reason=None if has_ended else _explain_guess(rules, position, guess),
        chance=1 - Fraction(upper or 0) / (weight or 1) if has_chance else None,
        false_moves=rules.list_false_moves(position, problem.played)
        if isinstance(rules, LieRules)
        else None,
    )
    left, words = problem.state.left, get_vocabulary(problem.game)
    listing = _list_boards(rules, position) if isinstance(rules, BoardRules) else None
    return Hint(
        advice, weight, not rules.unit_costs, problem.objective, left, words, listing=listing
    )


def _list_boards(rules: BoardRules, position: Position) -> str:
    def describe(board: int) -> str:
        secrets = rules.list_secrets(board)
        if not rules.is_open(board):
            return "done"
        if len(secrets) > MAX_NAMED // 4:
            return f"{len(secrets):,}"
        return ", ".join(map(rules.game.label, secrets))

    return "; ".join(f"board {at}: {describe(board)}" for at, board in enumerate(position, 1))


def _follow(
    problem: Problem, strategy: GivenStrategy, seed: int, lower: Exact | None = None
) -> Hint:
    """`lower` bounds the value of the game, for a lottery."""
    game, rules = problem.game, problem.rules
    labels = tuple(label_move(game, *move) for move in problem.played)
    opening = labels if is_greedy_rule(strategy) else ()
    player = make_player(strategy, game, rules.rule, moves=opening, seed=seed)
    if labels[: len(player.opening)] != player.opening:
        raise InputError(
            f"the strategy starts after the moves {quote(player.opening)}: give those first"
        )
    played = problem.played[len(player.opening) :]
    guess = read_guess(rules, problem.position, _ask_player(player, played))
    if isinstance(player, LotteryPlayer):
        hint = _make_unproved_hint(problem, guess)._replace(objective=MIXED, weight=None)
        if played:
            return hint
        upper = player.tree.value
        advice = replace(hint.advice, lower=lower, upper=upper, optimal=lower == upper)
        return hint._replace(advice=advice)
    outlook = None if problem.objective == MIXED else player.look_ahead(played)
    return _make_unproved_hint(problem, guess, _find_upper(problem, outlook) if outlook else None)


def _find_upper(problem: Problem, outlook: Tree) -> Exact | None:
    objective, left = problem.objective, problem.state.left
    if outlook.depth > left and objective.has_strict_cap:
        raise NoStrategyError(
            f"the strategy may need {pluralize(outlook.depth, 'guess')} more, "
            f"and the cap leaves {left}; --objective losses gives its chance"
        )
    # If the weights differ, guesses that were not the strategy's have told us more than it knows.
    if objective.is_weighted and outlook.weight != problem.rules.weight(problem.position):
        return None
    return outlook.measure(objective, left)


def _follow_unlisted(
    game: Numbered, rule: str, given: Sequence[GivenMove], strategy: GivenStrategy, cap: Cap
) -> Advice:
    played = read_unlisted_moves(game, rule, given)
    is_won = has_won(game, played)
    if len(played) + (0 if is_won else 1) > cap:
        raise NoStrategyError(f"the game has not ended within {pluralize(int(cap), 'guess')}")
    if is_won:
        last_guess, _ = played[-1]
        answer = game.label(last_guess)
        return Advice(candidates=1, guess=None, optimal=True, lower=0, upper=0, answer=answer)
    suggested = _ask_player(make_player(strategy, game), played)
    guess = read_unlisted_guess(game, rule, played, suggested)
    secrets, _ = game.size()
    return Advice(candidates=None if played else secrets, guess=game.label(guess), optimal=False)


def _ask_player(player: Player, played: Sequence[tuple[Guess, Reply]]) -> Guess:
    suggested = player.suggest(played)
    if suggested is None:
        raise InputError("the strategy has no guess for this position")
    return suggested


def _explain_guess(rules: Rules, position: Position, guess: Guess) -> str | None:
    """Why a guess is worth making although it cannot win."""
    if (
        not isinstance(rules, TableRules)
        or not rules.must_guess_secret
        or rules.count(position) > MAX_EXPLAINED
    ):
        return None
    parts = rules.parts(position, guess).values()
    if any(map(rules.is_won, parts)):
        return None
    largest, count = max(map(rules.count, parts)), rules.count(position)
    if largest == 1:
        why = f"it tells all {count} candidates apart"
    else:
        why = f"it splits the {count:,} candidates {len(parts)} ways, leaving {largest:,} at most"
    if count <= MAX_RIVALS:
        rival = min(
            _count_largest_part(rules, position, each) for each in rules.candidates(position)
        )
        if rival > largest:
            why += f", where any candidate could leave {rival}"
    return f"It cannot be the secret, but {why}."


def _count_largest_part(rules: Rules, position: Position, guess: Guess) -> int:
    return int(GREEDY_RULES["knuth"].rate(map(rules.count, rules.parts(position, guess).values())))
