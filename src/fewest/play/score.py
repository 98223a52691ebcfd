"""Plays a strategy against every secret or a sample: to score it, or to write it down as a tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

import msgspec

from fewest.model.extras import Vocabulary
from fewest.model.game import Game
from fewest.model.limits import check_strategy_fits
from fewest.model.notation import GivenMove, format_move, list_given_moves
from fewest.model.objective import ObjectiveName
from fewest.model.player import Batch, Player
from fewest.model.problem import NO_CAP, Problem, make_problem
from fewest.model.rules import RuleName, get_cost
from fewest.model.tree import Tally, TallyBuilder, Tree
from fewest.model.variants.game import vary
from fewest.play.oracles import Dealer, LineDealer, Oracle, make_dealer
from fewest.play.players import GivenStrategy, LotteryPlayer, TreeBuilder, make_player, prepare_game
from fewest.render.strategy import Strategy
from fewest.render.words import (
    describe_lottery,
    describe_tally,
    draw_bar_chart,
)
from fewest.util.arguments import reporting_user_errors, require_int
from fewest.util.deadline import check_deadline
from fewest.util.errors import FewestError, InputError, warn
from fewest.util.numbers import (
    Exact,
    format_percent,
    format_rounded,
    make_exact,
)
from fewest.util.wording import format_count, pluralize, quote

MAX_WASTED_GUESSES = 2_000_000  # in endless games
MAX_GAMES = 10**9
MAX_GAME_LENGTH = 200_000  # guesses
MAX_MOVES_QUOTED = 12


@dataclass(frozen=True, kw_only=True)
class Score:
    """`wrong` counts the games that did not end in a right answer; the figures cover the others."""

    games: int
    wrong: int
    worst: Exact
    total: Exact | None  # None, like `average`, if a position's parts do not add up to it
    average: Fraction | None
    histogram: dict[Exact, int]
    message: str | None  # what went wrong first
    # Of a strategy for the objective "losses": the weight of the games that went past the cap, and
    # the share of the weight that did not.
    lost: Exact | None = None
    chance: Fraction | None = None


class _Scoresheet:
    """Collects games as they end."""

    def __init__(self, planned: int, cap: int, *, is_cap_given: bool) -> None:
        """A game is lost at `cap` guesses: a limit that the user gave, or one for endless games."""
        self.cap = cap
        self.has_average = True
        self.soft_cap: int | None = None  # a game that takes more is right, but lost
        self._weight: Exact = 0
        self._lost_weight: Exact = 0
        self._planned, self._is_cap_given = planned, is_cap_given
        self._wins = TallyBuilder()
        self._games = self._wrong = self._wasted_guesses = 0
        self._first_fault: str | None = None

    def add_wins(self, guesses: int, spent: Exact, count: int, weight: Exact) -> None:
        self._weight += weight
        if self.soft_cap is not None and guesses > self.soft_cap:
            self._lost_weight += weight
        self._games += count
        self._wins.add(spent, count, weight)

    def add_losses(self, fault: str, count: int, guesses: int) -> None:
        self._games += count
        self._wrong += count
        if guesses >= self.cap and not self._is_cap_given:
            self._wasted_guesses += guesses
        self._first_fault = self._first_fault or fault

    def should_go_on(self) -> bool:
        check_deadline(f"playing: {self._describe_progress()}")
        return not self._has_given_up()

    def make_score(self) -> Score:
        message = self._first_fault
        if self._has_given_up():
            message = f"{message}; gave up after {self._describe_progress()}"
        tally = self._wins.build(self.has_average)
        score = Score(
            games=self._games, wrong=self._wrong, message=message, **msgspec.structs.asdict(tally)
        )
        if self.soft_cap is None:
            return score
        lost = make_exact(self._lost_weight)
        return replace(score, lost=lost, chance=1 - Fraction(lost) / (self._weight or 1))

    def _has_given_up(self) -> bool:
        return self._wasted_guesses > MAX_WASTED_GUESSES and self._games < self._planned

    def _describe_progress(self) -> str:
        if self._games > self._planned:  # a secret that fits several replies is played down each
            return f"{self._games:,} games"
        return f"{self._games:,} of {self._planned:,} games"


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
    lies: int = 0,
    boards: int = 1,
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
    game = prepare_game(vary(game, lies, boards), strategy, given, first)
    player = make_player(strategy, game, rule, first, given, seed)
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
        cap = _count_endless(dealer.count * (lies + 1))
    else:
        cap = max(max_guesses - len(player.opening), 0)
    if isinstance(player, LotteryPlayer):
        exact = describe_lottery(player.tree)
        warn(
            f"Each game draws its own strategy, so the figures vary by --seed. The lottery takes {exact}."
        )
    sheet = _Scoresheet(sample or dealer.count, cap, is_cap_given=max_guesses is not None)
    if soft_cap is not None:
        sheet.soft_cap = max(soft_cap - len(player.opening), 0)
    batches = player.play_batches(cap, sample, seed)
    if batches is None:
        _play_one_by_one(player, dealer, sheet, sample)
    else:
        _add_batches(batches, game, sheet)
    return sheet.make_score()


def _count_endless(secrets: int) -> int:
    """The guesses after which a game is taken never to end."""
    return min(4 * secrets + 100, MAX_GAME_LENGTH)


def play_game(player: Player, oracle: Oracle, cap: int) -> Outcome:
    turns = player.turns()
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
        if guesses % 1024 == 0:
            check_deadline(f"playing: guess {guesses:,} of one game")
    if fault is not None:
        fault = f"{_describe_game(oracle)}, {fault}"
    return Outcome(guesses, spent, fault)


def _play_one_by_one(
    player: Player, dealer: Dealer, sheet: _Scoresheet, sample: int | None
) -> None:
    drawn = (dealer.deal_random() for _ in range(sample or 0))
    for oracle in dealer.deal_all() if sample is None else drawn:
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


def _add_batches(batches: Iterable[Batch], game: Game, sheet: _Scoresheet) -> None:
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


def _describe_game(oracle: Oracle) -> str:
    secret, moves = oracle.name_secret(), oracle.moves[:MAX_MOVES_QUOTED]
    if secret:
        return f"on {quote(secret)}"
    if moves:
        return "after " + quote(" ".join(format_move(oracle.game, *move) for move in moves))
    return "at the start"


@reporting_user_errors
def record(
    game: Game,
    strategy: GivenStrategy,
    *,
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    lies: int = 0,
    boards: int = 1,
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
) -> Strategy:
    """Any strategy that `score` takes, played down every line of replies. It must win them all.

    `objective` is what `verify` will measure it by.
    """
    given = list_given_moves(moves)
    game = prepare_game(vary(game, lies, boards), strategy, given, first)
    player = make_player(strategy, game, rule, first, given)
    problem = make_problem(game, objective, rule, max_guesses, first, player.opening)
    check_strategy_fits(problem.rules.count(problem.position))
    return Strategy(_play_every_line(player, problem), game)


def _play_every_line(player: Player, problem: Problem) -> Tree:
    tree, dealer = TreeBuilder(problem), LineDealer(problem, Random(0))
    cap = problem.state.left if problem.objective.has_strict_cap else NO_CAP
    if cap == NO_CAP:
        cap = _count_endless(dealer.count)
    plays_on = False
    for number, oracle in enumerate(dealer.deal_all()):
        fault = play_game(player, oracle, int(cap)).fault
        tree.restart()
        for guess, reply in oracle.moves:
            if tree.node.answer is not None:
                plays_on = True
                break
            if not tree.make_guess(guess):
                raise InputError(
                    f"the strategy does not always make the same guess {tree.describe_place()}, "
                    "so it cannot be saved"
                )
            tree.follow(guess, reply)
        if fault:
            raise FewestError(f"the strategy failed: {fault}")
        check_deadline(f"writing out the strategy: {number:,} games")
    if plays_on:
        warn("The strategy guesses on when the answer is known. What is saved stops there.")
    return tree.build()


def describe_score(score: Score, has_costs: bool, words: Vocabulary) -> Iterator[str]:
    yield f"{pluralize(score.games, 'game')}, {score.wrong:,} wrong."
    if score.histogram:
        tally = Tally(score.worst, score.total, score.average, score.histogram)
        subject = "The others" if score.wrong else "They"
        yield f"{subject} took {describe_tally(tally, has_costs, words)}."
        if score.lost is not None and score.chance is not None:
            lost, won = format_rounded(score.lost), format_percent(score.chance)
            yield f"Games past the cap, by weight: {lost}. So {won} were won in time."
        yield ""
        yield from draw_bar_chart(tally, has_costs, "games", words)
