"""The side that replies: an oracle for one game, and a dealer of oracles for many."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from itertools import permutations
from random import Random
from typing import NamedTuple, TypeAlias

from fewest.model.game import Game, Guess, Position, Reply, Secret, TableGame
from fewest.model.notation import GivenMove, make_label, parse_guess, read_guess
from fewest.model.numbering import Numbered, get_numbered
from fewest.model.objective import WORST
from fewest.model.problem import NO_CAP, Problem, State, make_problem
from fewest.model.rules import Parts, Rules
from fewest.model.table_rules import TableRules
from fewest.model.variants.boards import BoardParts, BoardRules
from fewest.model.variants.rules import VariantRules
from fewest.play.analyst import Analyst, attempt
from fewest.util.deadline import make_deadline
from fewest.util.numbers import INFINITY, Exact, Value
from fewest.util.wording import pluralize, quote

Pick: TypeAlias = Callable[[Position, Guess, Parts], Reply]
FindParts: TypeAlias = Callable[[Position, Guess], Parts]
MAX_CACHED_PARTS = 4096  # splits of a position by a guess
EXTREMES = 2  # secrets at each end: the last, and its neighbour
MAX_COMPARED = 100_000  # replies of several boards together
MAX_PREFERRED = 4  # replies, whose every order is tried
MAX_NEIGHBOURS = 2  # of an extreme line


class Oracle(ABC):
    """It holds one game."""

    won = False  # the secret has been guessed
    has_average = True  # every guess so far has divided the weight among its parts
    had_overlaps = False  # some guess's parts did not add up to their position's count
    has_estimated = False  # it meant to give the worst reply, and had no time to be sure

    def __init__(self, game: Game, must_guess_secret: bool) -> None:
        self.game, self.must_guess_secret = game, must_guess_secret
        self.moves: list[tuple[Guess, Reply]] = []

    @property
    @abstractmethod
    def answer(self) -> str | None:
        """What the player has found, or None while the game goes on."""

    @abstractmethod
    def read_guess(self, given: object) -> Guess:
        """The legal guess that `given` stands for, or an InputError."""

    def reply(self, guess: Guess) -> Reply:
        reply = self._choose_reply(guess)
        self.moves.append((guess, reply))
        return reply

    @abstractmethod
    def _choose_reply(self, guess: Guess) -> Reply: ...

    @abstractmethod
    def name_secret(self) -> str | None:
        """The label of a secret that fits every reply, if the game can name one."""

    @abstractmethod
    def list_covered(self) -> Sequence[Secret]:
        """Secrets that would have had this same game. Empty if the game cannot name them."""

    def find_fault(self, answer: object) -> str | None:
        """Why it is wrong to stop here with this answer, if it is."""
        return "it stopped without guessing the secret"

    def measure_share(self) -> tuple[int, Exact]:
        """The count and the weight of the secrets that this game stands for in a score."""
        return 1, 1


class UnlistedOracle(Oracle):
    """Holds one secret that must be guessed. It lists nothing, so the game may be of any size."""

    game: Numbered

    def __init__(self, game: Numbered, secret: Secret) -> None:
        super().__init__(game, must_guess_secret=True)
        self._secret = secret

    @property
    def answer(self) -> str | None:
        return self.name_secret() if self.won else None

    def read_guess(self, given: object) -> Guess:
        return given if self.game.is_guess(given) else parse_guess(self.game, given)

    def _choose_reply(self, guess: Guess) -> Reply:
        self.won = guess == self._secret
        return self.game.reply(guess, self._secret)

    def name_secret(self) -> str:
        return self.game.label(self._secret)

    def list_covered(self) -> list[Secret]:
        return [self._secret]


class PositionOracle(Oracle):
    """Holds a position, and lets `pick` choose among the replies that fit it."""

    def __init__(self, problem: Problem, pick: Pick, find_parts: FindParts | None = None) -> None:
        super().__init__(problem.game, problem.rules.must_guess_secret)
        self.rules, self.position = problem.rules, problem.position
        self.won = self.rules.is_won(self.position)
        self._pick, self._find_parts = pick, find_parts or self.rules.parts
        self._given_answer: str | None = None

    @property
    def answer(self) -> str | None:
        return self.rules.answer(self.position)

    def read_guess(self, given: object) -> Guess:
        return read_guess(self.rules, self.position, given)

    def _choose_reply(self, guess: Guess) -> Reply:
        rules, position = self.rules, self.position
        parts = self._find_parts(position, guess)
        reply = self._pick(position, guess, parts)
        if not rules.parts_are_disjoint:
            self.has_average &= rules.divides_weight(position, parts.values())
            self.had_overlaps |= sum(map(rules.count, parts.values())) != rules.count(position)
        self.position = parts[reply]
        self.won = rules.is_won(self.position)
        return reply

    def name_secret(self) -> str | None:
        """One that refutes the player's answer, if it has given a lucky one."""
        labels = map(self.game.label, self.rules.candidates(self.position)[:2])
        return next((label for label in labels if label != self._given_answer), self.answer)

    def list_covered(self) -> Sequence[Secret]:
        return self.rules.candidates(self.position)

    def find_fault(self, answer: object) -> str | None:
        if self.must_guess_secret:
            return super().find_fault(answer)
        if answer is None:
            return "it stopped without an answer"
        self._given_answer = given = make_label(answer, self.game.label)
        if self.answer is None:
            left = pluralize(self.rules.count(self.position), "candidate")
            return f"it answered {quote(given)} with {left} left"
        if self.rules.is_right_answer(given, self.answer):
            return None
        return f"it answered {quote(given)}, not {quote(self.answer)}"

    def measure_share(self) -> tuple[int, Exact]:
        return self.rules.count(self.position), self.rules.weight(self.position)


class SecretOracle(PositionOracle):
    """Holds one secret, and the position too, which the rule may depend on."""

    def __init__(
        self, problem: Problem, secret: Secret, find_parts: FindParts | None = None
    ) -> None:
        super().__init__(problem, self._pick_true_reply, find_parts)
        self._secret = secret

    def name_secret(self) -> str:
        return self.game.label(self._secret)

    def measure_share(self) -> tuple[int, Exact]:
        if isinstance(self.rules, TableRules):
            return 1, self.rules.weights[self.rules.secret_index[self._secret]]
        if isinstance(self.rules, BoardRules):
            return 1, self.rules.weigh_secret(self._secret)
        return 1, 1

    def _pick_true_reply(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        return list_true_replies(self.rules, self._secret, guess, parts)[0]


class Adversary(PositionOracle):
    """Holds no secret, and gives the reply that is worst for the player.

    Where the search does not finish within `seconds`, it keeps the most candidates instead.
    """

    def __init__(self, problem: Problem, analyst: Analyst, seconds: float | None) -> None:
        super().__init__(problem, self._pick_worst, cache_parts(problem.rules))
        self._analyst, self._seconds = analyst, seconds
        self._left = problem.state.left

    def _pick_worst(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        if isinstance(parts, BoardParts) and parts.count > MAX_COMPARED:
            self.has_estimated, self._left = True, self._left - 1
            return parts.find_largest()
        replies = list(parts)
        if len(replies) > 1:
            search = partial(self._find_hardest, State(position, self._left), guess, parts)
            hardest = attempt(make_deadline(self._seconds), search)
            self.has_estimated |= hardest is None
            replies = hardest or replies
        self._left -= 1
        return max(replies, key=lambda reply: self._rate_part(parts[reply]))

    def _rate_part(self, part: Position) -> tuple[bool, int]:
        return not self.rules.has_ended(part), self.rules.count(part)

    def _find_hardest(self, state: State, guess: Guess, parts: Parts) -> list[Reply]:
        analyst = self._analyst
        solver = analyst.open_solver(state.position)
        if analyst.objective == WORST and (state.left == NO_CAP or solver.unit_costs):
            # Where the value is the number of guesses, the highest breaks any cap that one breaks.
            return analyst.find_worst_replies(State(state.position), guess)
        values = {reply: self._value_part(state.after(part)) for reply, part in parts.items()}
        lost = [reply for reply, value in values.items() if value == INFINITY]
        if lost and state.left != NO_CAP:  # a lost game still has values without the cap
            values = {reply: self._value_part(State(parts[reply])) for reply in lost}
        highest = max(values.values())
        return [reply for reply, value in values.items() if value == highest]

    def _value_part(self, state: State) -> Value:
        """Where weights count, the part's mean: its average, or its chance of a loss."""
        value = self._analyst.find_value(state)
        if self._analyst.objective.is_weighted and value != INFINITY:
            return Fraction(value) / (self.rules.weight(state.position) or 1)
        return value


def list_true_replies(rules: Rules, secret: Secret, guess: Guess, parts: Parts) -> list[Reply]:
    """A thing with several states in a cell has several."""
    if isinstance(rules, VariantRules):
        return rules.list_true_replies(secret, guess, parts)
    if isinstance(rules.game, TableGame):
        return [rules.game.reply(guess, secret)]
    return [reply for reply, part in parts.items() if secret in rules.candidates(part)]


def make_weighted_pick(problem: Problem, chance: Random) -> Pick:
    """For one game: as if the oracle held a secret that was drawn by its weight."""
    rules = problem.rules
    if isinstance(rules, VariantRules):
        return rules.hold_secret(problem.position, chance)

    def draw_reply(position: Position, guess: Guess, parts: Parts) -> Reply:
        weights = [float(rules.weight(part)) for part in parts.values()]
        return chance.choices(list(parts), weights if any(weights) else None)[0]

    return draw_reply


def cache_parts(rules: Rules) -> FindParts:
    """For when the same guesses come again and again."""
    return lru_cache(MAX_CACHED_PARTS)(rules.parts)


class Dealer(ABC):
    """Chooses the secrets that a player is tried on, and hands out an oracle for each game.

    Each oracle must be played out before the next is asked for.
    """

    count: int  # of the secrets
    # These two are for a game with no secrets to hold, where each line of replies is played.
    has_dealt_every_line = False
    player_varies = False  # it met the same replies with different guesses

    @abstractmethod
    def deal_all(self) -> Iterator[Oracle]: ...

    @abstractmethod
    def deal_random(self) -> Oracle:
        """Secrets are drawn by their weights, and may repeat."""

    @abstractmethod
    def deal_extremes_and_sample(self, sample: int) -> Iterator[Oracle]:
        """Weights play no part: a player must be right on a rare secret too."""


def make_dealer(game: Game, rule: str, moves: Sequence[GivenMove], chance: Random) -> Dealer:
    unlisted = get_numbered(game)
    if unlisted and rule == "any" and not moves:
        count, _ = unlisted.size()
        return SecretDealer(
            count,
            lambda place: UnlistedOracle(unlisted, unlisted.make_secret(place)),
            lambda: UnlistedOracle(unlisted, unlisted.draw_secret(chance)),
            chance,
        )
    problem = make_problem(game, rule=rule, moves=moves)
    rules, lines = problem.rules, LineDealer(problem, chance)
    if not rules.parts_are_disjoint:
        return lines
    secrets = rules.candidates(problem.position)
    return SecretDealer(
        lines.count,
        lambda place: SecretOracle(problem, secrets[place], lines.find_parts),
        lines.deal_random,
        chance,
    )


@dataclass
class SecretDealer(Dealer):
    count: int
    hold: Callable[[int], Oracle]  # the candidate at this place in their order
    draw: Callable[[], Oracle]
    chance: Random

    def deal_all(self) -> Iterator[Oracle]:
        return map(self.hold, range(self.count))

    def deal_random(self) -> Oracle:
        return self.draw()

    def deal_extremes_and_sample(self, sample: int) -> Iterator[Oracle]:
        if self.count <= sample + 2 * EXTREMES:
            return self.deal_all()
        places = dict.fromkeys([*range(EXTREMES), *range(self.count - EXTREMES, self.count)])
        while len(places) < sample + 2 * EXTREMES:
            places[self.chance.randrange(self.count)] = None
        return map(self.hold, places)


class _Turn(NamedTuple):
    guess: Guess
    offered: list[Reply]
    reply: Reply


class LineDealer(Dealer):
    """It holds no secret: a game is a line of replies. A position game needs that."""

    def __init__(self, problem: Problem, chance: Random) -> None:
        self.problem, self.rules, self.chance = problem, problem.rules, chance
        self.count = self.rules.count(problem.position)
        self.find_parts = cache_parts(self.rules)
        self._turns: list[_Turn] = []  # of the latest game
        self._first_replies: dict[Reply, None] = {}  # the first few that were on offer

    def deal_all(self) -> Iterator[Oracle]:
        """Every line, depth first. That covers every secret if the player always plays alike."""
        script: list[Reply] = []
        while True:
            expected = self._list_guesses(len(script))
            yield self._open(_prefer(()), script)
            if self._list_guesses(len(script)) != expected:
                # Its lines form no one tree, so go through the secrets by their ranks.
                self.player_varies = True
                yield from (self._open(self._follow_rank(rank)) for rank in range(self.count))
                return
            script = self._make_next_script()
            if not script:
                self.has_dealt_every_line = True
                return

    def deal_random(self) -> Oracle:
        pick = make_weighted_pick(self.problem, self.chance)
        return PositionOracle(self.problem, pick, self.find_parts)

    def deal_extremes_and_sample(self, sample: int) -> Iterator[Oracle]:
        last = self.count - 1
        for rank in dict.fromkeys([0, min(1, last), max(last - 1, 0), last]):
            yield self._open(self._follow_rank(rank))
        # Parts may come in any order, so also keep to one reply, such as "lower", while it fits.
        for order in list(permutations(self._first_replies)):
            yield self._open(_prefer(order))
            for script in self._list_neighbours():
                yield self._open(_prefer(order), script)
        for _ in range(sample):
            yield self._open(self._draw_by_count)

    def _open(self, pick: Pick, script: Sequence[Reply] = ()) -> Oracle:
        """The oracle gives the script's replies where they fit, and then leaves it to `pick`."""
        turns: list[_Turn] = []
        self._turns = turns

        def pick_and_record(position: Position, guess: Guess, parts: Parts) -> Reply:
            is_scripted = len(turns) < len(script) and script[len(turns)] in parts
            reply = script[len(turns)] if is_scripted else pick(position, guess, parts)
            turns.append(_Turn(guess, list(parts), reply))
            for offered in parts:
                if len(self._first_replies) < MAX_PREFERRED:
                    self._first_replies[offered] = None
            return reply

        return PositionOracle(self.problem, pick_and_record, self.find_parts)

    def _list_guesses(self, count: int) -> list[Guess]:
        return [turn.guess for turn in self._turns[:count]]

    def _list_replies(self, count: int) -> list[Reply]:
        return [turn.reply for turn in self._turns[:count]]

    def _make_next_script(self) -> list[Reply]:
        """The start of the line after the latest; empty if that was the last."""
        for made, (_, offered, reply) in reversed(list(enumerate(self._turns))):
            if reply != offered[-1]:
                return [*self._list_replies(made), offered[offered.index(reply) + 1]]
        return []

    def _list_neighbours(self) -> list[list[Reply]]:
        """Scripts that leave the latest game at its last fork."""
        for made, (_, offered, reply) in reversed(list(enumerate(self._turns))):
            others = [other for other in offered if other != reply]
            if others:
                return [[*self._list_replies(made), other] for other in others[:MAX_NEIGHBOURS]]
        return []

    def _follow_rank(self, rank: int) -> Pick:
        """Numbers the candidates part after part, and holds the one with this number."""

        def pick(position: Position, guess: Guess, parts: Parts) -> Reply:
            nonlocal rank
            count, total = self.rules.count(position), sum(map(self.rules.count, parts.values()))
            if total != count:  # the parts overlap, so stretch the ranks over them
                rank = rank * (total - 1) // max(count - 1, 1)
            reply, rank = self._locate(parts, rank)
            return reply

        return pick

    def _draw_by_count(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        rank = self.chance.randrange(sum(map(self.rules.count, parts.values())))
        reply, _ = self._locate(parts, rank)
        return reply

    def _locate(self, parts: Parts, rank: int) -> tuple[Reply, int]:
        """The reply whose part holds the candidate of this rank, and its rank there."""
        *earlier, last = parts
        for reply in earlier:
            count = self.rules.count(parts[reply])
            if rank < count:
                return reply, rank
            rank -= count
        return last, rank


def _prefer(order: Sequence[Reply]) -> Pick:
    return lambda position, guess, parts: next(each for each in (*order, *parts) if each in parts)
