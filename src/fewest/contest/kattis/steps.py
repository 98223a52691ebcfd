"""A strategy as the lines that a program writes and reads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fewest.contest.kattis.lines import spell_label, spell_reply
from fewest.contest.kattis.referee import Referee
from fewest.model.game import Position, Reply
from fewest.model.notation import read_guess
from fewest.model.rules import Rules
from fewest.model.tree import Tree

MAX_VISITS = 500_000  # games that share steps can be far more than the steps themselves


@dataclass(frozen=True)
class Step:
    """A node of a strategy. Steps are kept in a list, where each comes before its next steps."""

    position: Position
    mark: str = ""  # "?" for a guess, "!" for an answer, and empty once the game is won
    label: str = ""
    parts: Mapping[Reply, Position] = field(default_factory=dict)
    next_steps: Mapping[str, int] = field(
        default_factory=dict
    )  # by reply line, in the parts' order

    @property
    def line(self) -> str:
        return f"{self.mark} {self.label}" if self.mark else ""


class Leaf(NamedTuple):
    """A last step, the number of guesses before it, and the fixed secrets that lead there."""

    step: Step
    guesses: int
    secrets: Sequence[int]


def list_steps(rules: Rules, tree: Tree) -> list[Step]:
    game = rules.game
    positions = {0: rules.start()}
    steps = []
    for number, node in enumerate(tree.nodes):
        position = positions[number]
        if node.guess is not None:
            parts = rules.parts(position, read_guess(rules, position, node.guess))
            next_steps = {}
            for reply, part in parts.items():
                child = node.replies[game.reply_label(reply)]
                next_steps[spell_reply(game, reply)] = child
                positions[child] = part
            steps.append(Step(position, "?", spell_label(node.guess), parts, next_steps))
        elif node.won:
            steps.append(Step(position))
        else:
            steps.append(Step(position, "!", spell_label(node.answer or "")))
    return steps


def play_secret(referee: Referee, steps: list[Step], secret: int) -> list[tuple[Step, str | None]]:
    """Each step that writes a line against a fixed secret, and its reply. An answer gets none."""
    step = steps[0]
    turns: list[tuple[Step, str | None]] = []
    while step.parts:
        reply, secret = referee.follow(step.parts, secret)
        reply_line = spell_reply(referee.rules.game, reply)
        turns.append((step, reply_line))
        step = steps[step.next_steps[reply_line]]
    if step.line:
        turns.append((step, None))
    return turns


def list_leaves(referee: Referee, steps: list[Step]) -> Iterator[Leaf]:
    """Plays all the fixed secrets at once, but gives up after MAX_VISITS steps."""
    stack: list[tuple[Step, int, Sequence[int]]] = [(steps[0], 0, range(referee.secret_count))]
    for _ in range(MAX_VISITS):
        if not stack:
            return
        step, guesses, secrets = stack.pop()
        if not step.parts:
            yield Leaf(step, guesses, secrets)
            continue
        shares = referee.deal(step.parts, secrets)
        for number, share in zip(step.next_steps.values(), shares, strict=True):
            if share:
                stack.append((steps[number], guesses + 1, share))


def find_deepest_position(steps: list[Step]) -> Position:
    """Where one of the strategy's longest games ends."""
    deepest: dict[int, tuple[int, int]] = {}  # by step: the guesses to come, and the last step
    for number in reversed(range(len(steps))):
        children = steps[number].next_steps.values()
        if children:
            guesses, last = max(deepest[child] for child in children)
            deepest[number] = guesses + 1, last
        else:
            deepest[number] = 0, number
    _, last = deepest[0]
    return steps[last].position
