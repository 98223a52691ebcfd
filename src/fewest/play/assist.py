"""Tells a player what to guess next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from fewest.model.blame import blaming_the_author
from fewest.model.errors import ContradictionError, InputError, NoStrategyError, quote
from fewest.model.game import Game, Guess, TableGame
from fewest.model.numbers import NEVER, Exact, counted, exact
from fewest.model.problem import (
    GivenMove,
    Objective,
    Problem,
    Rule,
    check_terms,
    listed_moves,
    pose,
)
from fewest.model.progress import deadline_in, until
from fewest.model.solver import OutOfReachError
from fewest.model.table_arena import TableArena
from fewest.play import unlisted
from fewest.play.contradiction import diagnose
from fewest.play.players import GivenStrategy, Terms, player_for
from fewest.search.anytime import Anytime
from fewest.search.solvers import solver_for, thread_count
from fewest.strategies.greedy import RULES

THINKING_TIME = 1.4  # seconds; with start-up, an answer comes within two
MOST_NAMED = 20
MOST_TRACKED = 100_000  # secrets, when a strategy needs no list of them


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


@blaming_the_author
def assist(
    game: Game,
    *,
    moves: Iterable[GivenMove] = (),
    objective: Objective = "worst",
    rule: Rule = "any",
    max_guesses: int | None = None,
    strategy: GivenStrategy | None = None,
    time_limit: float | None = THINKING_TIME,
    threads: int | None = None,
) -> Advice:
    """The best guess after `moves` that can be found in time, or the one that `strategy` makes.

    If no secret fits the moves, the ContradictionError says which may be mistyped.
    """
    deadline, given = deadline_in(time_limit), listed_moves(moves)
    check_terms(objective, rule, max_guesses)
    thread_count(threads)
    if strategy is not None and is_too_large(game):
        return _unlisted(game, given, strategy, rule, max_guesses)
    try:
        problem = pose(game, objective, rule, max_guesses, None, given, tabulated=strategy is None)
    except ContradictionError:
        raise diagnose(game, given) from None
    arena, position = problem.arena, problem.position
    count = arena.count(position)
    named = arena.candidates(position) if count <= MOST_NAMED else ()
    advice = Advice(
        candidates=count,
        guess=None,
        optimal=arena.ended(position),
        names=list(map(game.label, named)) or None,
        answer=arena.answer(position),
        _costs=not arena.unit_costs,
    )
    if arena.ended(position):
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
    return max(game.size() or (0,)) > MOST_TRACKED


def _searched(
    problem: Problem, deadline: float, threads: int | None, advice: Advice
) -> tuple[Guess, Advice]:
    search = None
    try:
        with until(deadline):
            search = Anytime(solver_for(problem, threads), whole=False)
    except OutOfReachError as known:
        if known.guess is None:
            return _at_a_glance(problem), advice
        bounds = known.lower, known.upper
        return known.guess, replace(
            advice, lower=bounds[0], upper=bounds[1], optimal=bounds[0] == bounds[1]
        )
    if search:
        search.run(deadline)
    if not search or search.upper == NEVER:
        return _at_a_glance(problem), advice
    return search.guess[0], replace(
        advice,
        lower=exact(search.lower),
        upper=exact(search.upper),
        optimal=search.lower == search.upper,
        _weight=problem.arena.weight(problem.position) if problem.average else None,
    )


def _at_a_glance(problem: Problem) -> Guess:
    """When there was no time to search: a candidate, a construction's guess, or an even split."""
    arena, position, game = problem.arena, problem.position, problem.game
    if isinstance(arena, TableArena) and arena.game.confirm:
        return arena.candidates(position)[0]
    if game._construction_names:
        played = [(move.guess, move.reply) for move in problem.moves]
        return game._construction(game._construction_names[-1]).suggest(played)
    glanced = islice(arena.guesses(position), 200)
    return min(glanced, key=lambda g: max(map(arena.count, arena.parts(position, g).values())))


def _followed(
    problem: Problem, given: Sequence[GivenMove], strategy: GivenStrategy, advice: Advice
) -> tuple[Guess, Advice]:
    game, played = problem.game, [(move.guess, move.reply) for move in problem.moves]
    greedy = isinstance(strategy, str) and strategy in RULES and isinstance(game, TableGame)
    terms = Terms(game, problem.arena.rule, moves=tuple(given) if greedy else ())
    player = player_for(strategy, terms)
    start = len(terms.moves)
    labels = tuple((game.label(g), game.reply_label(r)) for g, r in played[:start])
    if not greedy and labels != terms.moves:
        raise InputError(
            f"the strategy starts after the moves {quote(terms.moves)}: give those first"
        )
    if (suggested := player.suggest(played[start:])) is None:
        raise InputError("the strategy has no guess for this position")
    guess = problem.arena.read_guess(problem.position, suggested)
    rest = player.rest_after(played[start:])
    if rest is None:
        return guess, advice
    if problem.left is not None and rest.guesses > problem.left:
        raise NoStrategyError(
            f"the strategy may need {counted(rest.guesses, 'guess')} more, "
            f"and the cap leaves {problem.left}"
        )
    if not problem.average:
        return guess, replace(advice, upper=rest.worst)
    if rest.weight != problem.arena.weight(problem.position):  # other guesses have told us more
        return guess, advice
    return guess, replace(advice, upper=rest.total, _weight=rest.weight)


def _unlisted(
    game: Game, given: Sequence[GivenMove], strategy: GivenStrategy, rule: str, cap: int | None
) -> Advice:
    assert isinstance(game, TableGame)
    played = unlisted.read_moves(game, rule, given)
    won = unlisted.has_won(game, played)
    if cap is not None and len(played) + (0 if won else 1) > cap:
        raise NoStrategyError(f"the game has not ended within {counted(cap, 'guess')}")
    if won:
        answer = game.label(played[-1][0])
        return Advice(candidates=1, guess=None, optimal=True, lower=0, upper=0, answer=answer)
    suggested = player_for(strategy, Terms(game)).suggest(played)
    if suggested is None:
        raise InputError("the strategy has no guess for this position")
    guess = unlisted.read_guess(game, rule, played, suggested)
    count = None if played else (game.size() or (None,))[0]
    return Advice(candidates=count, guess=game.label(guess), optimal=False)


def _reason(problem: Problem, guess: Guess) -> str | None:
    arena, position = problem.arena, problem.position
    if not isinstance(arena, TableArena) or not arena.game.confirm:
        return None
    parts = arena.parts(position, guess).values()
    if any(part.won for part in parts):
        return None
    largest, count = max(map(arena.count, parts)), arena.count(position)
    if largest == 1:
        why = f"it tells all {count} candidates apart"
    else:
        why = f"it splits the {count:,} candidates {len(parts)} ways, leaving {largest:,} at most"
    if count <= 100:
        candidates = arena.candidates(position)
        rival = min(max(map(arena.count, arena.parts(position, c).values())) for c in candidates)
        why += f", where any candidate could leave {rival}" if rival > largest else ""
    return f"It cannot be the secret, but {why}."
