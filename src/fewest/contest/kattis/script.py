"""A solved strategy as the lines that a program writes and reads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fewest.contest.kattis.referee import Referee
from fewest.contest.kattis.text import spelled, tidy
from fewest.contest.wire import format_reply_line
from fewest.core.game import Position, Reply
from fewest.core.notation import read_guess
from fewest.core.tree import Tree

MAX_DEALT = 500_000  # steps; lines that share steps can be far more than the steps themselves


@dataclass(frozen=True)
class Step:
    position: Position
    line: str  # empty once the game is won
    parts: Mapping[Reply, Position]
    after: dict[str, int]  # by reply line, in the order of the parts: a later step


def script(referee: Referee, tree: Tree) -> list[Step]:
    rules, game = referee.rules, referee.rules.game
    positions, steps = {0: rules.start()}, []
    for number, node in enumerate(tree.nodes):
        position = positions[number]
        if node.guess is None:
            line = "" if node.won else f"! {spelled(node.answer or '')}"
            steps.append(Step(position, line, {}, {}))
            continue
        parts, after = rules.parts(position, read_guess(rules, position, node.guess)), {}
        for reply, part in parts.items():
            child = after[tidy(format_reply_line(game, reply))] = node.replies[
                game.reply_label(reply)
            ]
            positions[child] = part
        steps.append(Step(position, f"? {spelled(node.guess)}", parts, after))
    return steps


def played(referee: Referee, steps: list[Step], secret: int) -> list[str]:
    """The game against a fixed secret: '>' marks what the program writes, '<' what it reads."""
    step = steps[0]
    lines: list[str] = []
    while step.parts:
        reply, secret = referee.follow(step.parts, secret)
        heard = tidy(format_reply_line(referee.rules.game, reply))
        lines += ">" + step.line, "<" + heard
        step = steps[step.after[heard]]
    return [*lines, ">" + step.line] if step.line else lines


def deal_out(referee: Referee, steps: list[Step]) -> Iterator[tuple[Step, int, Sequence[int]]]:
    """Each last step that fixed secrets reach, the guesses before it, and those secrets."""
    waiting: list[tuple[Step, int, Sequence[int]]] = [(steps[0], 0, range(referee.secrets))]
    for _ in range(MAX_DEALT):
        if not waiting:
            return
        step, made, secrets = waiting.pop()
        if not step.parts:
            yield step, made, secrets
            continue
        for number, dealt in zip(
            step.after.values(), referee.deal(step.parts, secrets), strict=True
        ):
            if dealt:
                waiting.append((steps[number], made + 1, dealt))


def longest_ending(steps: list[Step]) -> Position:
    """Where one of the strategy's longest games ends."""
    longest: dict[int, tuple[int, int]] = {}  # by step: the guesses to come, and the last step
    for number in reversed(range(len(steps))):
        guesses, last = max(
            (longest[at] for at in steps[number].after.values()), default=(-1, number)
        )
        longest[number] = guesses + 1, last
    return steps[longest[0][1]].position
