"""Plays a strategy against every secret, or against a sample of them."""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from fewest.model.game import Game, Guess, Reply
from fewest.model.notation import GivenMove, format_move, list_given_moves
from fewest.model.player import Batch, Player
from fewest.model.rules import RuleName, get_cost
from fewest.play.dealer import Dealer
from fewest.play.oracles import Oracle
from fewest.play.players import GivenStrategy, make_player, prepare_game
from fewest.play.scoresheet import Score, Scoresheet
from fewest.play.select_dealer import make_dealer
from fewest.util.arguments import require_int
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import Exact
from fewest.util.user_errors import reporting_user_errors
from fewest.util.wording import format_count, pluralize, quote

MAX_GAMES = 10**9
MAX_GAME_LENGTH = 200_000  # guesses
MAX_MOVES_QUOTED = 12


class Outcome(NamedTuple):
    """How one game went."""

    guesses: int
    spent: Exact
    fault: str | None  # None if the game was won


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

    The strategy is a name, a file, a Strategy, or a generator function of your own that takes
    the game, yields guesses, is sent the replies, and returns its answer if the game needs one.
    A strategy for the objective "losses" may play on past the cap, and `lost` weighs those games.
    """
    if sample is not None:
        require_int("sample", sample, 1, MAX_GAMES)
    given = list_given_moves(moves)
    game = prepare_game(game, strategy, given, first)
    player = make_player(strategy, game, rule, first, given)
    dealer = make_dealer(game, rule, player.opening, Random(seed))
    if sample is None and dealer.count > MAX_GAMES:
        count = format_count(dealer.count)
        raise InputError(f"{count} secrets are too many to play: give --sample K")
    if max_guesses is not None:
        require_int("max_guesses", max_guesses, 0)
    soft_cap = None
    if player.soft_cap is not None:
        soft_cap, max_guesses = player.soft_cap if max_guesses is None else max_guesses, None
    if max_guesses is None:
        cap = count_endless(dealer.count)
    else:
        cap = max(max_guesses - len(player.opening), 0)
    sheet = Scoresheet(sample or dealer.count, cap, is_cap_given=max_guesses is not None)
    if soft_cap is not None:
        sheet.soft_cap = max(soft_cap - len(player.opening), 0)
    batches = player.play_batches(cap, sample, seed)
    if batches is None:
        _play_one_by_one(player, dealer, sheet, sample)
    else:
        _add_batches(batches, game, sheet)
    return sheet.make_score()


def count_endless(secrets: int) -> int:
    """The guesses after which a game is taken never to end."""
    return min(4 * secrets + 100, MAX_GAME_LENGTH)


def play_game(player: Player, oracle: Oracle, cap: int) -> Outcome:
    turns = player.turns()
    first_moves: list[tuple[Guess, Reply]] = []
    spent: Exact = 0
    guesses = 0
    reply = fault = None
    while not oracle.won:
        try:
            given = turns.send(reply)
        except StopIteration as ended:
            fault = oracle.find_fault(ended.value)
            break
        try:
            guess = oracle.read_guess(given)
        except InputError as error:
            fault = str(error)
            break
        if guesses == cap:
            fault = _describe_overrun(cap)
            break
        reply = oracle.reply(guess)
        guesses += 1
        spent += get_cost(oracle.game, guess)
        if guesses <= MAX_MOVES_QUOTED:
            first_moves.append((guess, reply))
        if guesses % 1024 == 0:
            check_deadline(f"playing: guess {guesses:,} of one game")
    if fault is not None:
        fault = f"{_describe_game(oracle, first_moves)}, {fault}"
    return Outcome(guesses, spent, fault)


def _play_one_by_one(player: Player, dealer: Dealer, sheet: Scoresheet, sample: int | None) -> None:
    for oracle in dealer.deal_all() if sample is None else dealer.deal_random(sample):
        if dealer.player_varies:
            raise InputError(
                "the strategy does not always play alike: try it on a sample of secrets"
            )
        outcome = play_game(player, oracle, sheet.cap)
        count, weight = oracle.measure_share() if sample is None else (1, 1)
        sheet.has_average &= oracle.has_average
        if outcome.fault is None:
            sheet.add_wins(outcome.guesses, outcome.spent, count, weight)
        else:
            sheet.add_losses(outcome.fault, count, outcome.guesses)
        if not sheet.should_go_on():
            return


def _add_batches(batches: Iterable[Batch], game: Game, sheet: Scoresheet) -> None:
    for batch in batches:
        for guesses, count in batch.wins.items():
            sheet.add_wins(guesses, guesses, count, count)
        if batch.losses:
            ran_over = batch.first_lost_guesses == sheet.cap
            fault = _describe_overrun(sheet.cap) if ran_over else "it went wrong"
            secret = game.label(batch.first_lost_secret)
            sheet.add_losses(f"on {secret}, {fault}", batch.losses, batch.lost_guesses)
        if not sheet.should_go_on():
            return


def _describe_overrun(cap: int) -> str:
    return f"it had not finished after {pluralize(cap, 'guess')}"


def _describe_game(oracle: Oracle, moves: list[tuple[Guess, Reply]]) -> str:
    secret = oracle.name_secret()
    if secret:
        return f"on {quote(secret)}"
    if moves:
        return "after " + quote(" ".join(format_move(oracle.game, *move) for move in moves))
    return "at the start"
