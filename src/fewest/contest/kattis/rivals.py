"""Plausible players that are not optimal, and the secrets on which they break the limit."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import TypeAlias

import numpy as np

from fewest.contest.kattis.referee import Referee
from fewest.contest.kattis.script import Step, deal_out
from fewest.contest.kattis.table import TableReferee
from fewest.contest.kattis.text import spelled, tidy
from fewest.contest.wire import format_reply_line
from fewest.core.game import Guess, Position
from fewest.core.problem import Problem
from fewest.core.rules import Rules
from fewest.core.table_rules import Candidates, TableRules
from fewest.matrix.tabulate import Indices, Matrix
from fewest.solvers.greedy import GREEDY_RULES, GreedyPlayer
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError

Choose: TypeAlias = Callable[[Position], Guess | None]
MAX_SHUFFLED = 1000  # consistent players, each with its own order
MAX_SHUFFLED_WORK = 20_000_000  # secrets times the limit, over all those players
MAX_STEPS = 100_000  # in one player's tree
MAX_FAILURES = 10_000  # secrets kept from one ending
CONSISTENT = "Guesses the first candidate in an order of its own"


@dataclass(frozen=True)
class Rival:
    """A player that breaks the limit. `play` gives its tree, if that is small enough to ship."""

    kind: str  # "greedy" or "consistent"
    about: str
    failures: Indices
    play: Callable[[], list[Step] | None]


def find_rivals(referee: Referee, limit: int) -> list[Rival]:
    rivals = []
    for kind, about, choose in _list_players(referee):
        with suppress(InputError):  # under a rule, a player may be left without a useful guess
            if steps := _grow_tree(referee.rules, choose, limit):
                failures = _list_failures(referee, steps)
                rivals.append(Rival(kind, about, failures, steps.copy))
    if isinstance(referee, TableReferee) and referee.confirm:
        rivals += _shuffle_players(referee, limit)
    return [rival for rival in rivals if len(rival.failures)]


def _list_players(referee: Referee) -> Iterator[tuple[str, str, Choose]]:
    rules = referee.rules
    if isinstance(rules, TableRules):
        problem = Problem(rules, rules.start())
        for name in GREEDY_RULES:
            kind = "consistent" if name == "first-candidate" and referee.confirm else "greedy"
            yield kind, f"Plays the rule '{name}'", GreedyPlayer(problem, name).choose
    elif referee.kind == "intervals":
        yield "consistent", "Guesses the middle candidate", partial(_choose_middle, rules)
    else:
        yield "greedy", "Makes the largest part smallest", partial(_choose_evenest, rules)


def _choose_middle(rules: Rules, position: Position) -> Guess:
    candidates = rules.candidates(position)
    middle = len(candidates) // 2
    repeats = position in rules.parts(position, candidates[middle]).values()
    return candidates[middle - 1 if repeats else middle]


def _choose_evenest(rules: Rules, position: Position) -> Guess | None:
    """It sees one guess ahead, so it avoids a part that has no legal guess."""

    def is_dead_end(part: Position) -> bool:
        return not rules.has_ended(part) and not any(True for _ in rules.guesses(part))

    def rate(guess: Guess) -> tuple[bool, int]:
        parts = rules.parts(position, guess).values()
        return position in parts or any(map(is_dead_end, parts)), max(map(rules.count, parts))

    return min(rules.guesses(position), key=rate, default=None)


def _grow_tree(rules: Rules, choose: Choose, limit: int) -> list[Step] | None:
    """The player's steps, as far as the guess that is one too many."""
    game = rules.game
    reached = [(rules.start(), 0)]
    numbers = {reached[0]: 0}
    steps = []
    for position, made in reached:
        if len(reached) > MAX_STEPS:
            return None
        check_deadline("looking for secrets that catch other players")
        if (answer := rules.answer(position)) is not None:
            line = "" if rules.is_won(position) else f"! {spelled(answer)}"
            steps.append(Step(position, line, {}, {}))
            continue
        guess = choose(position)
        line = "" if guess is None else f"? {spelled(game.label(guess))}"
        parts = {} if guess is None or made == limit else rules.parts(position, guess)
        after = {}
        for reply, part in parts.items():
            if (part, made + 1) not in numbers:
                numbers[part, made + 1] = len(reached)
                reached.append((part, made + 1))
            after[tidy(format_reply_line(game, reply))] = numbers[part, made + 1]
        steps.append(Step(position, line, parts, after))
    return steps


def _list_failures(referee: Referee, steps: list[Step]) -> Indices:
    failures: list[int] = []
    for step, _, secrets in deal_out(referee, steps):
        if not referee.rules.has_ended(step.position):
            failures += secrets[:MAX_FAILURES]
        if len(failures) >= MAX_FAILURES:
            break
    return np.array(failures, np.intp)


def _shuffle_players(referee: TableReferee, limit: int) -> Iterator[Rival]:
    rules, chance = referee.rules, Random(0)
    if limit >= referee.secrets:  # each guess rules out a candidate
        return
    own = np.array(referee.data["own"])
    for _ in range(min(MAX_SHUFFLED, MAX_SHUFFLED_WORK // (referee.secrets * limit) + 1)):
        check_deadline("looking for secrets that catch other players")
        order = chance.sample(range(referee.secrets), referee.secrets)
        places = np.argsort(order)
        failures = _play_consistently(referee.table, own, np.array(order), limit)
        choose = partial(_choose_first, rules, places)
        yield Rival("consistent", CONSISTENT, failures, partial(_grow_tree, rules, choose, limit))


def _choose_first(rules: TableRules, places: Indices, position: Candidates) -> Guess:
    return rules.secrets[min(position.indices, key=places.__getitem__)]


def _play_consistently(table: Matrix, own: Indices, order: Indices, limit: int) -> Indices:
    """The secrets that `_choose_first` has not guessed within the limit, all played at once."""
    secrets, positions = order, np.zeros(len(order), np.intp)
    for _ in range(limit):
        if not len(secrets):
            break
        _, firsts, positions = np.unique(positions, return_index=True, return_inverse=True)
        guessed = secrets[firsts][positions]
        replies = table[own[guessed], secrets].astype(np.intp)
        positions = replies * len(order) + positions
        secrets, positions = secrets[guessed != secrets], positions[guessed != secrets]
    return secrets
