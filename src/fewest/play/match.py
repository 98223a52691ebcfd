"""Games with fewest as the oracle: against a person, or against a best player."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Literal

from fewest.games.registry import format_title
from fewest.model.extras import Vocabulary, get_vocabulary
from fewest.model.game import Game, Guess, Reply
from fewest.model.notation import GivenMove, admit_guesses, label_move, list_given_moves
from fewest.model.numbering import get_huge_game
from fewest.model.objective import AVERAGE, MIXED, OBJECTIVES, ObjectiveName
from fewest.model.problem import (
    ANY_GUESS,
    Problem,
    State,
    check_options,
    decode_cap,
    make_game_spec,
    make_problem,
    play_moves,
)
from fewest.model.rules import RuleName
from fewest.model.solver import find_optimum
from fewest.model.variants.game import Variant, describe_oracle, vary
from fewest.play.analyst import Analyst
from fewest.play.assist import describe_hint
from fewest.play.coach import THINKING_TIME, Advice, Coach, Hint
from fewest.play.lottery import FoundLottery, find_lottery, open_lottery, weigh_by_odds
from fewest.play.oracles import (
    Adversary,
    LineDealer,
    Oracle,
    PositionOracle,
    UnlistedOracle,
    make_weighted_pick,
)
from fewest.play.players import LotteryPlayer
from fewest.play.review import ReviewedMove, describe_review, review_moves
from fewest.play.score import MAX_GAME_LENGTH, play_game
from fewest.render.strategy import Strategy, get_tree
from fewest.util.arguments import PathLike, reporting_user_errors, require_choice, require_int
from fewest.util.deadline import check_deadline, make_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY
from fewest.util.resources import count_threads
from fewest.util.wording import make_printable, pluralize

ORACLES = ("adversary", "random")
REVIEW_TIMES = 5  # the time for one move
MAX_SAMPLES = 1_000_000
MAX_LISTED = 1_000_000  # guesses at one position
MAX_TRIED = 24  # of those


class Match:
    """A game in progress. The adversary keeps the position's value as high as it can.

    `time_limit` is for each reply and hint; past it, the adversary keeps the most candidates.
    Under the objective "mixed" the secret is drawn by the oracle's best odds, and hints from the
    best lottery, which `strategy` may give.
    """

    @reporting_user_errors
    def __init__(
        self,
        game: Game,
        *,
        oracle: Literal["adversary", "random"] = "adversary",
        seed: int | None = None,
        objective: ObjectiveName = "worst",
        rule: RuleName = "any",
        lies: int = 0,
        boards: int = 1,
        strategy: Strategy | PathLike | None = None,
        max_guesses: int | None = None,
        moves: Iterable[GivenMove] = (),
        time_limit: float | None = THINKING_TIME,
        threads: int | None = None,
    ) -> None:
        require_choice("oracle", oracle, ORACLES)
        make_deadline(time_limit)
        check_options(objective, rule, max_guesses)
        count_threads(threads)
        self.moves: list[tuple[str, str]] = []
        self._max_guesses = max_guesses
        game, self._objective = vary(game, lies, boards), objective
        self._coach = Coach(game, objective, rule, None, time_limit, threads)
        if strategy is not None or objective == MIXED.name:
            game, oracle = self._draw_lots(strategy, seed), "random"
        self._analyst: Analyst | None = None  # a game that is too large to list has none
        self._is_adversary, self._chance = oracle == "adversary", Random(seed)
        self._oracle: Oracle
        given, huge_game = list_given_moves(moves), get_huge_game(game)
        if huge_game and rule == "any" and not given:
            self._oracle = UnlistedOracle(huge_game, huge_game.draw_secret(self._chance))
        else:
            self._start(admit_guesses(game, given), given)

    def _draw_lots(self, saved: Strategy | PathLike | None, seed: int | None) -> Game:
        coach, seconds = self._coach, self._coach.time_limit
        if saved is None:
            deadline = make_deadline(None if seconds is None else seconds * REVIEW_TIMES)
            found = find_lottery(coach.game, coach.rule, self._max_guesses, coach.threads, deadline)
        else:
            found = open_lottery(coach.game, saved, coach.objective)
        coach.objective, self._objective, coach.strategy = AVERAGE.name, "mixed", found.strategy
        coach.seed = coach.seed if seed is None else seed
        return weigh_by_odds(coach.game, found)

    def _start(self, game: Game, given: Iterable[GivenMove]) -> None:
        coach = self._coach
        problem = make_problem(game, coach.objective, coach.rule, self._max_guesses, moves=given)
        self.moves[:] = [label_move(game, *move) for move in problem.played]
        self._analyst = Analyst(problem, coach.threads)
        coach.game, coach.analyst = game, self._analyst
        if self._is_adversary:
            self._oracle = Adversary(problem, self._analyst, coach.time_limit)
        else:
            self._oracle = PositionOracle(problem, make_weighted_pick(problem, self._chance))

    @property
    def answer(self) -> str | None:
        """What the player has found, or None while the game goes on."""
        return self._oracle.answer

    @property
    def over(self) -> bool:
        """Whether the game has ended, or the guesses have run out."""
        return self.answer is not None or len(self.moves) == self._max_guesses

    @reporting_user_errors
    def guess(self, guess: object) -> str:
        """The reply. An illegal guess raises InputError, and changes nothing."""
        if self.over:
            raise InputError("the game is over")
        game = admit_guesses(self._oracle.game, (), guess)
        if game is not self._oracle.game:
            self._start(game, self.moves)
        oracle = self._oracle
        legal = oracle.read_guess(guess)
        guess_label, reply_label = label_move(oracle.game, legal, oracle.reply(legal))
        self.moves.append((guess_label, reply_label))
        return reply_label

    def hint(self) -> Advice:
        """What `assist` would say. Once the cap cannot be assured, the guess with the best chance."""
        hint = self._find_hint()
        if hint.objective.name in (self._objective, self._coach.objective):
            return hint.advice
        return replace(hint.advice, optimal=False, reason=hint.advice.remark)

    @reporting_user_errors
    def review(self) -> list[ReviewedMove]:
        """The moves so far, graded; nothing, if the game is too large for that."""
        analyst, seconds = self._analyst, self._coach.time_limit
        if analyst is None:
            return []
        deadline = make_deadline(None if seconds is None else seconds * REVIEW_TIMES)
        moves = play_moves(analyst.rules, self.moves)
        return review_moves(analyst, moves, decode_cap(self._max_guesses), deadline)

    def _find_hint(self) -> Hint:
        return self._coach.advise_anyway(self.moves, self._max_guesses)


class NarratedMatch(Match):
    """A match that can say in words how it stands."""

    @property
    def _words(self) -> Vocabulary:
        return get_vocabulary(self._oracle.game)

    def make_prompt(self) -> str:
        return f"{self._words.move} {len(self.moves) + 1}> "

    def list_opening_notes(self) -> list[str]:
        game = self._oracle.game
        title = format_title(make_game_spec(game))
        summary = (game.__doc__ or "").strip().partition("\n")[0]
        notes = [f"{title}. {summary}".strip() + f" Type a {self._words.move}, or hint, or quit."]
        if isinstance(game, Variant):
            notes.append(f"This game has {describe_oracle(game.lies, game.boards)}.")
        if self._analyst is None:
            notes.append(
                "This game is too large for an adversary, so the oracle holds a random secret."
            )
        return notes

    def describe_hint(self) -> Iterator[str]:
        return describe_hint(self._find_hint())

    def describe_ending(self) -> Iterator[str]:
        if self.answer is not None:
            yield make_printable(
                f"You found {self.answer} in {pluralize(len(self.moves), self._words.move)}."
            )
            return
        secret = self._oracle.name_secret()
        if secret:
            reveal = make_printable(f"It could have been {secret}.")
            yield f"No {self._words.moves} are left. {reveal}" if self.over else reveal

    def list_closing_notes(self) -> list[str]:
        if self._oracle.has_estimated:
            return ["Where the search was too long, the oracle simply kept the most candidates."]
        return []

    def describe_review(self) -> Iterator[str]:
        reviewed = self.review()
        if reviewed:
            yield ""
            yield from describe_review(reviewed, OBJECTIVES[self._objective], self._words)


@reporting_user_errors
def sample(
    game: Game,
    *,
    count: int = 10,
    seed: int | None = None,
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    lies: int = 0,
    boards: int = 1,
    strategy: Strategy | PathLike | None = None,
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
    threads: int | None = None,
) -> list[list[tuple[str, str]]]:
    """Plays `count` games from the position after `moves`; each is a list of (guess, reply).

    The player picks at random among best guesses. For the worst case the oracle picks at random
    among the replies that keep the game longest; otherwise it holds a random secret. Under the
    objective "mixed" both draw lots, by the best lottery and odds or by those of `strategy`.
    """
    require_int("count", count, 0, MAX_SAMPLES)
    game = vary(game, lies, boards)
    if strategy is not None:
        if first is not None or list_given_moves(moves):
            raise InputError("a saved lottery has its own start, and takes no --first or --move")
        return _sample_lottery(game, open_lottery(game, strategy, objective), count, seed)
    if objective == MIXED.name:
        found = find_lottery(game, rule, max_guesses, threads, math.inf, first, moves)
        return _sample_lottery(game, found, count, seed)
    problem = make_problem(game, objective, rule, max_guesses, first, moves, needs_matrix=True)
    analyst = Analyst(problem, threads)
    if problem.rules.has_ended(problem.position):
        raise InputError("the game has ended, so there is nothing to play")
    if find_optimum(analyst.open_solver(problem.position), problem) == INFINITY:
        raise problem.no_strategy_error()
    chance = Random(seed)
    games = []
    for number in range(count):
        check_deadline(f"playing game {number + 1:,} of {count:,}")
        games.append([label_move(game, *move) for move in _play_sample(analyst, problem, chance)])
    return games


def _sample_lottery(
    game: Game, found: FoundLottery, count: int, seed: int | None
) -> list[list[tuple[str, str]]]:
    tree, games = get_tree(found.strategy), []
    player = LotteryPlayer(tree, game, seed)
    problem = make_problem(weigh_by_odds(game, found), rule=tree.spec.rule, moves=player.opening)
    dealer = LineDealer(problem, Random(seed))
    for number in range(count):
        check_deadline(f"playing game {number + 1:,} of {count:,}")
        oracle = dealer.deal_random()
        if fault := play_game(player, oracle, MAX_GAME_LENGTH).fault:
            raise InputError(f"the lottery failed: {fault}")
        games.append([label_move(game, *move) for move in oracle.moves])
    return games


def _play_sample(
    analyst: Analyst, problem: Problem, chance: Random
) -> Iterator[tuple[Guess, Reply]]:
    rules, state, guess = problem.rules, problem.state, problem.first
    pick = make_weighted_pick(problem, chance)
    while not rules.has_ended(state.position):
        if state.left == 0:  # past a cap that is not strict, for a small total
            analyst, state = analyst.with_objective(AVERAGE), State(state.position)
        if guess is ANY_GUESS:
            guess = _draw_best_guess(analyst, state, chance)
        parts = rules.parts(state.position, guess)
        if problem.objective.is_additive:
            reply = pick(state.position, guess, parts)
        else:
            reply = chance.choice(analyst.find_worst_replies(state, guess))
        yield guess, reply
        state, guess = state.after(parts[reply]), ANY_GUESS


def _draw_best_guess(analyst: Analyst, state: State, chance: Random) -> Guess:
    """Best guesses can be rare, so after a few random ones it settles for the solver's own."""
    value = analyst.find_value(state)
    guesses = list(islice(analyst.rules.guesses(state.position), MAX_LISTED))
    for guess in chance.sample(guesses, min(len(guesses), MAX_TRIED)):
        if (
            _is_purposeful(analyst, state, guess)
            and analyst.bound_after(state, guess, value) <= value
        ):
            return guess
    return analyst.choose(state, value)


def _is_purposeful(analyst: Analyst, state: State, guess: Guess) -> bool:
    """A guess that is not charged may tie with the best, and yet change nothing."""
    rules, position = analyst.rules, state.position
    if analyst.objective.uses_costs:
        return rules.cost(guess) > 0
    return position not in rules.parts(position, guess).values()
