"""Tells a player what to guess next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from fewest.core.game import Game, Guess, TableGame
from fewest.core.problem import (
    GivenMove,
    ObjectiveName,
    Problem,
    RuleName,
    check_terms,
    list_given_moves,
    make_problem,
)
from fewest.core.solver import OutOfReachError
from fewest.core.table_rules import TableRules
from fewest.play import unlisted
from fewest.play.contradiction import diagnose
from fewest.play.players import GivenStrategy, Terms, make_player
from fewest.search.anytime import Anytime
from fewest.solvers.greedy import GREEDY_RULES
from fewest.solvers.select import count_threads, make_solver
from fewest.util.deadline import make_deadline, stop_at
from fewest.util.errors import ContradictionError, InputError, NoStrategyError, quote
from fewest.util.numbers import INFINITY, Exact, make_exact, pluralize
from fewest.util.user_errors import reporting_user_errors

THINKING_TIME = 1.4  # seconds; with start-up, an answer comes within two
MAX_NAMED = 20
MAX_TRACKED = 100_000  # secrets, when a strategy needs no list of them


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
    _weight: Exact | None = field(default=None, repr=False)  # if the bounds are totals
    _costs: bool = field(default=False, repr=False)


@reporting_user_errors
def assist(
    game: Game,
    *,
    moves: Iterable[GivenMove] = (),
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    max_guesses: int | None = None,
    strategy: GivenStrategy | None = None,
    time_limit: float | None = THINKING_TIME,
    threads: int | None = None,
) -> Advice:
    """The best guess after `moves` that can be found in time, or the one that `strategy` makes.

    If no secret fits the moves, the ContradictionError says which may be mistyped.
    """
    deadline, given = make_deadline(time_limit), list_given_moves(moves)
    check_terms(objective, rule, max_guesses)
    count_threads(threads)
    if strategy is not None and is_too_large(game):
        return _unlisted(game, given, strategy, rule, max_guesses)
    try:
        problem = make_problem(
            game, objective, rule, max_guesses, None, given, tabulated=strategy is None
        )
    except ContradictionError:
        raise diagnose(game, given) from None
    rules, position = problem.rules, problem.position
    count = rules.count(position)
    named = rules.candidates(position) if count <= MAX_NAMED else ()
    advice = Advice(
        candidates=count,
        guess=None,
        optimal=rules.ended(position),
        names=list(map(game.label, named)) or None,
        answer=rules.answer(position),
        _costs=not rules.unit_costs,
    )
    if rules.ended(position):
        return replace(advice, lower=0, upper=0)
    if problem.left == 0:
        raise problem.unsolvable()
    if strategy is not None:
        guess, advice = _followed(problem, given, strategy, advice)
    else:
        guess, advice = _searched(problem, deadline, threads, advice)
    return replace(advice, guess=game.label(guess), reason=_reason(problem, guess))


def is_too_large(game: Game) -> bool:
    """Whether it must be played without a list of candidates."""
    if not isinstance(game, TableGame) or not game._plays_unlisted():
        return False
    return max(game.size() or (0,)) > MAX_TRACKED


def _searched(
    problem: Problem, deadline: float, threads: int | None, advice: Advice
) -> tuple[Guess, Advice]:
    search = None
    try:
        with stop_at(deadline):
            search = Anytime(make_solver(problem, threads), whole=False)
    except OutOfReachError as known:
        if known.guess is None:
            return _at_a_glance(problem), advice
        bounds = known.lower, known.upper
        return known.guess, replace(
            advice, lower=bounds[0], upper=bounds[1], optimal=bounds[0] == bounds[1]
        )
    if search:
        search.run(deadline)
    if not search or search.upper == INFINITY:
        return _at_a_glance(problem), advice
    return search.guess[0], replace(
        advice,
        lower=make_exact(search.lower),
        upper=make_exact(search.upper),
        optimal=search.lower == search.upper,
        _weight=problem.rules.weight(problem.position) if problem.average else None,
    )


def _at_a_glance(problem: Problem) -> Guess:
    """When there was no time to search: a candidate, a construction's guess, or an even split."""
    rules, position, game = problem.rules, problem.position, problem.game
    if isinstance(rules, TableRules) and rules.game.confirm:
        return rules.candidates(position)[0]
    if game._construction_names:
        played = [(move.guess, move.reply) for move in problem.moves]
        return game._construction(game._construction_names[-1]).suggest(played)
    glanced = islice(rules.guesses(position), 200)
    return min(glanced, key=lambda g: max(map(rules.count, rules.parts(position, g).values())))


def _followed(
    problem: Problem, given: Sequence[GivenMove], strategy: GivenStrategy, advice: Advice
) -> tuple[Guess, Advice]:
    game, played = problem.game, [(move.guess, move.reply) for move in problem.moves]
    greedy = isinstance(strategy, str) and strategy in GREEDY_RULES and isinstance(game, TableGame)
    terms = Terms(game, problem.rules.rule, moves=tuple(given) if greedy else ())
    player = make_player(strategy, terms)
    start = len(terms.moves)
    labels = tuple((game.label(g), game.reply_label(r)) for g, r in played[:start])
    if not greedy and labels != terms.moves:
        raise InputError(
            f"the strategy starts after the moves {quote(terms.moves)}: give those first"
        )
    if (suggested := player.suggest(played[start:])) is None:
        raise InputError("the strategy has no guess for this position")
    guess = problem.rules.read_guess(problem.position, suggested)
    rest = player.rest_after(played[start:])
    if rest is None:
        return guess, advice
    if problem.left is not None and rest.guesses > problem.left:
        raise NoStrategyError(
            f"the strategy may need {pluralize(rest.guesses, 'guess')} more, "
            f"and the cap leaves {problem.left}"
        )
    if not problem.average:
        return guess, replace(advice, upper=rest.worst)
    if rest.weight != problem.rules.weight(problem.position):  # other guesses have told us more
        return guess, advice
    return guess, replace(advice, upper=rest.total, _weight=rest.weight)


def _unlisted(
    game: Game, given: Sequence[GivenMove], strategy: GivenStrategy, rule: str, cap: int | None
) -> Advice:
    assert isinstance(game, TableGame)
    played = unlisted.read_moves(game, rule, given)
    won = unlisted.has_won(game, played)
    if cap is not None and len(played) + (0 if won else 1) > cap:
        raise NoStrategyError(f"the game has not ended within {pluralize(cap, 'guess')}")
    if won:
        answer = game.label(played[-1][0])
        return Advice(candidates=1, guess=None, optimal=True, lower=0, upper=0, answer=answer)
    suggested = make_player(strategy, Terms(game)).suggest(played)
    if suggested is None:
        raise InputError("the strategy has no guess for this position")
    guess = unlisted.read_guess(game, rule, played, suggested)
    count = None if played else (game.size() or (None,))[0]
    return Advice(candidates=count, guess=game.label(guess), optimal=False)


def _reason(problem: Problem, guess: Guess) -> str | None:
    rules, position = problem.rules, problem.position
    if not isinstance(rules, TableRules) or not rules.game.confirm:
        return None
    parts = rules.parts(position, guess).values()
    if any(part.won for part in parts):
        return None
    largest, count = max(map(rules.count, parts)), rules.count(position)
    if largest == 1:
        why = f"it tells all {count} candidates apart"
    else:
        why = f"it splits the {count:,} candidates {len(parts)} ways, leaving {largest:,} at most"
    if count <= 100:
        candidates = rules.candidates(position)
        rival = min(max(map(rules.count, rules.parts(position, c).values())) for c in candidates)
        why += f", where any candidate could leave {rival}" if rival > largest else ""
    return f"It cannot be the secret, but {why}."
