"""Chooses a package's fixed secrets by replaying strategies, so that a wrong one is likely to fail."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from random import Random
from typing import TypeAlias

import numpy as np

from fewest.contest.referees import Numbering, Referee, Rival, spell_label, spell_reply
from fewest.model.game import Position, Reply
from fewest.model.notation import read_guess
from fewest.model.problem import ANY_GUESS
from fewest.model.replies import Indices
from fewest.model.rules import Parts
from fewest.model.tree import Node, make_ending
from fewest.util.deadline import check_deadline

MAX_VISITS = 500_000  # games that share nodes can be far more than the nodes themselves
MAX_NODES = 100_000  # in one rival's strategy
MAX_FAILURES = 10_000  # secrets kept from one ending
Turns: TypeAlias = list[tuple[str, str | None]]  # each line that a program writes, and any reply
# What catching a player is worth, by the times it has been caught. A second and third secret
# help to catch players like it.
WORTH = np.array([1e8, 1e4, 1, 0])


class Replay:
    """A strategy's nodes, played against a referee, whose replies need the positions."""

    def __init__(self, referee: Referee, nodes: Sequence[Node]) -> None:
        self.referee, self.nodes = referee, nodes
        rules = referee.rules
        self._positions = {0: rules.start()}
        self._parts: list[Parts] = []  # by node
        for number, node in enumerate(nodes):
            position = self._positions[number]
            parts: Parts = {}
            if node.replies:
                parts = rules.parts(position, read_guess(rules, position, node.guess))
            self._parts.append(parts)
            for reply, part in parts.items():
                self._positions[self._follow(number, reply)] = part

    def encode(self, first: int) -> list[str]:
        """For each node its line, then each reply and the node that it leads to, between tabs.

        The nodes are numbered from `first`.
        """
        game = self.referee.rules.game
        return [
            _spell_node(node)
            + "".join(
                f"\t{spell_reply(game, reply)}\t{first + self._follow(number, reply)}"
                for reply in self._parts[number]
            )
            for number, node in enumerate(self.nodes)
        ]

    def play(self, secret: int) -> tuple[Turns, str]:
        """Each line that it writes against a fixed secret, with any reply; and the last label."""
        number, label = 0, ""
        turns: Turns = []
        while self._parts[number]:
            node = self.nodes[number]
            reply, secret = self.referee.follow(self._parts[number], secret)
            turns.append((_spell_node(node), spell_reply(self.referee.rules.game, reply)))
            number, label = self._follow(number, reply), node.guess or ""
        ending = self.nodes[number]
        if not ending.won:
            turns.append((_spell_node(ending), None))
            label = ending.answer or ""
        return turns, spell_label(label)

    def list_leaves(self) -> Iterator[tuple[Node, int, Sequence[int]]]:
        """Each last node, the guesses before it, and the fixed secrets that lead there.

        It plays all the secrets at once, but gives up after MAX_VISITS nodes.
        """
        stack: list[tuple[int, int, Sequence[int]]] = [(0, 0, range(self.referee.secret_count))]
        for _ in range(MAX_VISITS):
            if not stack:
                return
            number, guesses, secrets = stack.pop()
            parts = self._parts[number]
            if not parts:
                yield self.nodes[number], guesses, secrets
                continue
            for reply, share in zip(parts, self.referee.deal(parts, secrets), strict=True):
                if share:
                    stack.append((self._follow(number, reply), guesses + 1, share))

    @cached_property
    def hardest(self) -> int | None:
        """The secret of one of its longest games, if the referee can name one."""
        deepest: dict[int, tuple[int, int]] = {}  # by node: the guesses to come, and the last node
        for number in reversed(range(len(self.nodes))):
            children = self.nodes[number].replies.values()
            guesses, last = max((deepest[child] for child in children), default=(-1, number))
            deepest[number] = guesses + 1, last
        _, last = deepest[0]
        return self.referee.find_secret(self._positions[last])

    def _follow(self, number: int, reply: Reply) -> int:
        return self.nodes[number].replies[self.referee.rules.game.reply_label(reply)]


def _spell_node(node: Node) -> str:
    """Empty once the game is won. A rival that is stuck gives up, since it must not wait."""
    if node.guess is not None:
        return f"? {spell_label(node.guess)}"
    return "" if node.won else f"! {spell_label(node.answer or 'stuck')}"


def find_failures(referee: Referee, limit: int) -> dict[Rival, Indices]:
    """The rivals that break the limit, and the secrets on which they do."""
    failures = {}
    for rival in referee.list_rivals():
        replay = trace_rival(referee, rival, limit)
        if replay:
            failures[rival] = _list_unfinished(replay)
    failures.update(referee.try_shuffled_rivals(limit))
    return {rival: secrets for rival, secrets in failures.items() if len(secrets) > 0}


def trace_rival(referee: Referee, rival: Rival, limit: int) -> Replay | None:
    """Its strategy, as far as the guess that is one too many; None if that is too large."""
    rules, game = referee.rules, referee.rules.game
    states = Numbering[tuple[Position, int]]()  # a position, and the guesses made before it
    states.add((rules.start(), 0))
    nodes = []
    for position, made in states.items:  # which grows meanwhile
        if len(states.items) > MAX_NODES:
            return None
        check_deadline("looking for secrets that catch other players")
        guess = ANY_GUESS if rules.has_ended(position) else rival.choose(position)
        if guess is ANY_GUESS:
            nodes.append(make_ending(rules, position))
            continue
        parts = rules.parts(position, guess) if made < limit else {}
        replies = {
            game.reply_label(reply): states.add((part, made + 1)) for reply, part in parts.items()
        }
        nodes.append(Node(rules.count(position), game.label(guess), replies))
    return Replay(referee, nodes)


def _list_unfinished(replay: Replay) -> Indices:
    failures: list[int] = []
    for node, _, secrets in replay.list_leaves():
        if node.answer is None:
            failures += secrets[:MAX_FAILURES]
        if len(failures) >= MAX_FAILURES:
            break
    return np.array(failures, np.intp)


def share_out(total: int, needs: Sequence[int]) -> list[int]:
    """As evenly as may be, and to none more than it needs."""
    shares = [0] * len(needs)
    for done, at in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        shares[at] = min(needs[at], total // (len(needs) - done))
        total -= shares[at]
    return shares


def choose_secrets(
    count: int,
    required: Iterable[int],
    failures: Sequence[Indices],
    optimal: Replay,
) -> list[int]:
    """`failures` holds, for each rival player, the secrets on which it breaks the limit."""
    secrets = range(optimal.referee.secret_count)
    chance = Random(0)
    chosen: set[int] = set()

    def add(more: Iterable[int], until: int = count) -> None:
        fresh = (secret for secret in more if secret not in chosen)
        for secret in islice(fresh, max(until - len(chosen), 0)):
            chosen.add(secret)

    add([*required, secrets[0], secrets[-1], secrets[1], secrets[-2]])
    add(_catch_players(failures, sorted(chosen)))
    deepest = _list_deepest_secrets(optimal)
    halfway = (len(chosen) + count + 1) // 2
    add(chance.sample(deepest, len(deepest)), until=halfway)
    add(chance.sample(secrets, count))
    return sorted(chosen)


def _catch_players(failures: Sequence[Indices], chosen: list[int]) -> Iterator[int]:
    """Greedy set cover: each next secret catches the most players that are not yet caught."""
    if not failures:
        return
    secrets = np.unique(np.concatenate(failures))
    fails = np.zeros((len(failures), len(secrets)))
    for player, failed in enumerate(failures):
        fails[player, np.searchsorted(secrets, failed)] = 1
    taken = np.isin(secrets, chosen)
    while True:
        caught = fails[:, taken].sum(axis=1).astype(np.intp)
        worth = WORTH[caught.clip(max=len(WORTH) - 1)]  # by player
        gains = np.where(taken, 0, worth @ fails)
        best = int(gains.argmax())
        if not gains[best]:
            return
        taken[best] = True
        yield int(secrets[best])


def _list_deepest_secrets(optimal: Replay) -> list[int]:
    """A secret from each of the strategy's longest games."""
    leaves = list(optimal.list_leaves())
    longest = max((guesses for _, guesses, _ in leaves), default=0)
    return [secrets[0] for _, guesses, secrets in leaves if guesses == longest]
