"""Plays a strategy against every secret, or against a sample of them."""

import random
from collections.abc import Iterable, Iterator
from functools import lru_cache

from fewest.core.game import Game, Guess, PositionGame, Reply, TableGame
from fewest.core.player import Player
from fewest.core.problem import GivenMove, RuleName, list_given_moves, require_int
from fewest.core.rules import has_unit_costs, require_amount
from fewest.core.score import Score, Scoresheet
from fewest.play.oracles import (
    HoldingOracle,
    NumberOracle,
    Oracle,
    PositionOracle,
    SecretOracle,
    by_weight,
    every_line,
)
from fewest.play.players import GivenStrategy, Terms, make_player
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, quote
from fewest.util.numbers import Exact, format_count
from fewest.util.user_errors import reporting_user_errors

MAX_GAMES = 10**9
LONGEST_GAME = 200_000  # guesses
MOVES_QUOTED = 12


@reporting_user_errors
def score(
    game: Game,
    strategy: GivenStrategy,
    *,
    sample: int | None = None,
    seed: int | None = None,
    rule: RuleName = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
) -> Score:
    """Plays a strategy on every secret, or on `sample` random ones.

    The strategy is a name, a saved file, a Strategy, or a generator function of your own that takes
    the game, yields guesses, is sent the replies, and returns its answer if the game needs one.
    """
    terms = Terms(game, rule, first, list_given_moves(moves))
    if sample is not None:
        require_int("sample", sample, 1, MAX_GAMES)
    player = make_player(strategy, terms)
    secrets = count_secrets(terms)
    if sample is None and secrets > MAX_GAMES:
        raise InputError(f"{format_count(secrets)} secrets are too many to play: give --sample K")
    if max_guesses is None:
        sheet = Scoresheet(min(4 * secrets + 100, LONGEST_GAME), given=False)
    else:
        sheet = Scoresheet(
            max(require_int("max_guesses", max_guesses, 0) - len(terms.moves), 0), given=True
        )
    if not player.play_in_bulk(sheet, sample, seed):
        for oracle in oracles(terms, sample, random.Random(seed)):
            play_out(player, oracle, sheet, weighted=sample is None)
            if not sheet.go_on(sample or secrets):
                break
    return sheet.score(costs=not has_unit_costs(game))


def is_unlisted(terms: Terms) -> bool:
    """Whether the game can be refereed from one secret, without listing the others."""
    game = terms.game
    plain = terms.rule == "any" and not terms.moves
    return isinstance(game, TableGame) and plain and game._plays_unlisted()


def count_secrets(terms: Terms) -> int:
    if is_unlisted(terms) and isinstance(terms.game, TableGame) and (size := terms.game.size()):
        return size[0]
    return terms.problem.rules.count(terms.problem.position)


def oracles(terms: Terms, sample: int | None, chance: random.Random) -> Iterator[Oracle]:
    """One for every secret, or `sample` that hold random ones."""
    game = terms.game
    if isinstance(game, TableGame) and is_unlisted(terms):
        drawn = (game._random_secret(chance) for _ in range(sample or 0))
        return (SecretOracle(game, secret) for secret in (drawn if sample else game.secrets()))
    problem = terms.problem
    if sample is None and isinstance(game, PositionGame):
        if game._has_intervals:
            return (NumberOracle(problem, n) for n in problem.rules.candidates(problem.position))
        return every_line(problem)
    parts = lru_cache(maxsize=4096)(problem.rules.parts)
    if sample is None:
        return (HoldingOracle(problem, index, parts) for index in problem.position.indices)
    return (PositionOracle(problem, by_weight(problem.rules, chance), parts) for _ in range(sample))


def play_out(player: Player, oracle: Oracle, sheet: Scoresheet, weighted: bool) -> None:
    game, turns = oracle.game, player.turns()
    moves: list[tuple[Guess, Reply] | None] = []
    spent: Exact = 0
    reply = fault = None
    while not oracle.won:
        try:
            given = turns.send(reply)
        except StopIteration as ended:
            fault = oracle.fault_in(ended.value)
            break
        try:
            guess = oracle.read(given)
        except InputError as error:
            fault = str(error)
            break
        if len(moves) == sheet.cap:
            fault = sheet.overrun
            break
        reply = oracle.reply(guess)
        moves.append((guess, reply) if len(moves) < MOVES_QUOTED else None)
        spent += require_amount(game.cost(guess), lambda: "a cost")
        if len(moves) % 1024 == 0:
            check_deadline(f"playing: game {sheet.games + 1:,}, guess {len(moves):,}")
    sheet.has_average &= oracle.has_average
    count, weight = oracle.share() if weighted else (1, 1)
    if fault is None:
        sheet.won(spent, count, weight)
        return
    played = " ".join(f"{game.label(m[0])}={game.reply_label(m[1])}" for m in moves if m)
    where = (
        f"on {quote(secret)}"
        if (secret := oracle.secret())
        else f"after {quote(played)}"
        if played
        else "at the start"
    )
    sheet.lost(f"{where}, {fault}", count, len(moves))
