"""Plausible players that are not optimal, and the secrets on which they break the limit."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import TypeAlias

import numpy as np

from fewest.contest.kattis_referee import Referee
from fewest.contest.kattis_script import Step, deal_out
from fewest.contest.kattis_table import TableReferee
from fewest.contest.kattis_text import spelled, tidy
from fewest.contest.wire import reply_line
from fewest.model.arena import Arena
from fewest.model.errors import InputError
from fewest.model.game import Guess, Position
from fewest.model.problem import Problem
from fewest.model.progress import report
from fewest.model.table import Indices, Table
from fewest.model.table_arena import Candidates, TableArena
from fewest.strategies.greedy import RULES, GreedyPlayer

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
            if steps := _grow_tree(referee.arena, choose, limit):
                failures = _list_failures(referee, steps)
                rivals.append(Rival(kind, about, failures, steps.copy))
    if isinstance(referee, TableReferee) and referee.confirm:
        rivals += _shuffle_players(referee, limit)
    return [rival for rival in rivals if len(rival.failures)]


def _list_players(referee: Referee) -> Iterator[tuple[str, str, Choose]]:
    arena = referee.arena
    if isinstance(arena, TableArena):
        problem = Problem(arena, "worst", None, (), arena.start(), ())
        for name in RULES:
            kind = "consistent" if name == "first-candidate" and referee.confirm else "greedy"
            yield kind, f"Plays the rule '{name}'", GreedyPlayer(problem, name).choose
    elif referee.kind == "intervals":
        yield "consistent", "Guesses the middle candidate", partial(_choose_middle, arena)
    else:
        yield "greedy", "Makes the largest part smallest", partial(_choose_evenest, arena)


def _choose_middle(arena: Arena, position: Position) -> Guess:
    candidates = arena.candidates(position)
    middle = len(candidates) // 2
    repeats = position in arena.parts(position, candidates[middle]).values()
    return candidates[middle - 1 if repeats else middle]


def _choose_evenest(arena: Arena, position: Position) -> Guess | None:
    """It sees one guess ahead, so it avoids a part that has no legal guess."""

    def is_dead_end(part: Position) -> bool:
        return not arena.ended(part) and not any(True for _ in arena.guesses(part))

    def rate(guess: Guess) -> tuple[bool, int]:
        parts = arena.parts(position, guess).values()
        return position in parts or any(map(is_dead_end, parts)), max(map(arena.count, parts))

    return min(arena.guesses(position), key=rate, default=None)


def _grow_tree(arena: Arena, choose: Choose, limit: int) -> list[Step] | None:
    """The player's steps, as far as the guess that is one too many."""
    game = arena.game
    reached = [(arena.start(), 0)]
    numbers = {reached[0]: 0}
    steps = []
    for position, made in reached:
        if len(reached) > MAX_STEPS:
            return None
        report("looking for secrets that catch other players")
        if (answer := arena.answer(position)) is not None:
            line = "" if arena.wins(position) else f"! {spelled(answer)}"
            steps.append(Step(position, line, {}, {}))
            continue
        guess = choose(position)
        line = "" if guess is None else f"? {spelled(game.label(guess))}"
        parts = {} if guess is None or made == limit else arena.parts(position, guess)
        after = {}
        for reply, part in parts.items():
            if (part, made + 1) not in numbers:
                numbers[part, made + 1] = len(reached)
                reached.append((part, made + 1))
            after[tidy(reply_line(game, reply))] = numbers[part, made + 1]
        steps.append(Step(position, line, parts, after))
    return steps


def _list_failures(referee: Referee, steps: list[Step]) -> Indices:
    failures: list[int] = []
    for step, _, secrets in deal_out(referee, steps):
        if not referee.arena.ended(step.position):
            failures += secrets[:MAX_FAILURES]
        if len(failures) >= MAX_FAILURES:
            break
    return np.array(failures, np.intp)


def _shuffle_players(referee: TableReferee, limit: int) -> Iterator[Rival]:
    arena, chance = referee.arena, Random(0)
    if limit >= referee.secrets:  # each guess rules out a candidate
        return
    own = np.array(referee.data["own"])
    for _ in range(min(MAX_SHUFFLED, MAX_SHUFFLED_WORK // (referee.secrets * limit) + 1)):
        report("looking for secrets that catch other players")
        order = chance.sample(range(referee.secrets), referee.secrets)
        places = np.argsort(order)
        failures = _play_consistently(referee.table, own, np.array(order), limit)
        choose = partial(_choose_first, arena, places)
        yield Rival("consistent", CONSISTENT, failures, partial(_grow_tree, arena, choose, limit))


def _choose_first(arena: TableArena, places: Indices, position: Candidates) -> Guess:
    return arena.secrets[min(position.indices, key=places.__getitem__)]


def _play_consistently(table: Table, own: Indices, order: Indices, limit: int) -> Indices:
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
