"""Finds the plausible players that break the limit, and the secrets on which they do."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fewest.contest.kattis.lines import spell_label, spell_reply
from fewest.contest.kattis.referee import Numbering, Player, Referee
from fewest.contest.kattis.steps import Step, list_leaves
from fewest.matrix.tabulate import Indices
from fewest.model.game import Position
from fewest.model.rules import Rules
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError

MAX_STEPS = 100_000  # in one player's strategy
MAX_FAILURES = 10_000  # secrets kept from one ending


@dataclass(frozen=True)
class Rival:
    """A player that breaks the limit, and the secrets on which it does."""

    player: Player
    failures: Indices
    steps: list[Step] | None = None  # if they have been traced already


def find_rivals(referee: Referee, limit: int) -> list[Rival]:
    rivals = []
    for player in referee.list_players():
        with suppress(InputError):  # under a rule, a player may be left without a useful guess
            steps = trace_player(referee.rules, player, limit)
            if steps is not None:
                rivals.append(Rival(player, _list_failures(referee, steps), steps))
    rivals += [Rival(player, failures) for player, failures in referee.try_shuffled_players(limit)]
    return [rival for rival in rivals if len(rival.failures) > 0]


def trace_player(rules: Rules, player: Player, limit: int) -> list[Step] | None:
    """The player's steps, as far as the guess that is one too many; None if they are too many."""
    game = rules.game
    states = Numbering[tuple[Position, int]]()  # a position, and the guesses made before it
    states.add((rules.start(), 0))
    steps = []
    for position, made in states.items:  # which grows meanwhile
        if len(states.items) > MAX_STEPS:
            return None
        check_deadline("looking for secrets that catch other players")
        answer = rules.answer(position)
        if answer is not None:
            is_won = rules.is_won(position)
            steps.append(Step(position) if is_won else Step(position, "!", spell_label(answer)))
            continue
        guess = player.choose(position)
        if guess is None:
            steps.append(Step(position))
            continue
        parts = rules.parts(position, guess) if made < limit else {}
        next_steps = {
            spell_reply(game, reply): states.add((part, made + 1)) for reply, part in parts.items()
        }
        steps.append(Step(position, "?", spell_label(game.label(guess)), parts, next_steps))
    return steps


def _list_failures(referee: Referee, steps: list[Step]) -> Indices:
    failures: list[int] = []
    for leaf in list_leaves(referee, steps):
        if not referee.rules.has_ended(leaf.step.position):
            failures += leaf.secrets[:MAX_FAILURES]
        if len(failures) >= MAX_FAILURES:
            break
    return np.array(failures, np.intp)
