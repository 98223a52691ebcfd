"""Draws strategies from a lottery, and measures one secret by secret."""

from collections.abc import Sequence
from itertools import accumulate
from random import Random

import numpy as np

from fewest.model.game import Position
from fewest.model.notation import read_guess
from fewest.model.problem import Problem
from fewest.model.tree import Node, Tree
from fewest.util.groups import Shuffler
from fewest.util.numbers import Exact

MAX_TRIES = 30_000  # for a draw that would have made the moves so far


class Draws:
    def __init__(self, tree: Tree, seed: int | None) -> None:
        assert tree.lottery
        # An oracle may be given the same seed, and must not share its luck.
        self._chance = Random(None if seed is None else f"lottery {seed}")
        self._trees = [each for _, each in tree.tickets]
        self._chances = list(accumulate(float(chance) for chance, _ in tree.tickets))
        moves = [
            {
                (kind, label): (kind, image)
                for kind, moved in enumerate((each.guesses, each.answers))
                for label, image in moved.items()
            }
            for each in tree.lottery.symmetries
        ]
        self._points = list(dict.fromkeys(point for moved in moves for point in moved))
        self._numbers = numbers = {point: number for number, point in enumerate(self._points)}
        generators = [
            np.array([numbers[moved.get(point, point)] for point in numbers], np.intp)
            for moved in moves
        ]
        self._shuffler = Shuffler(generators, self._chance)

    def draw(self) -> Tree:
        return self.draw_after(())

    def draw_after(self, moves: Sequence[tuple[str, str]]) -> Tree:
        """One that makes these guesses, if it finds one."""
        for _ in range(MAX_TRIES):
            [tree] = self._chance.choices(self._trees, cum_weights=self._chances)
            self._shuffler.shuffle()
            if self._makes(tree, moves):
                break
        if not self._points:
            return tree
        return Tree(tree.spec, tuple(map(self._relabel_node, tree.nodes)), weights_add_up=True)

    def _makes(self, tree: Tree, moves: Sequence[tuple[str, str]]) -> bool:
        node = tree.nodes[0]
        for guess, reply in moves:
            if reply not in node.replies or self._relabel(node.guess, is_answer=False) != guess:
                return False
            node = tree.nodes[node.replies[reply]]
        return True

    def _relabel_node(self, node: Node) -> Node:
        guess = self._relabel(node.guess, is_answer=False)
        answer = self._relabel(node.answer, is_answer=not node.won)
        return Node(node.count, guess, node.replies, node.cost, answer, node.won, node.weight)

    def _relabel(self, label: str | None, *, is_answer: bool) -> str | None:
        number = self._numbers.get((is_answer, label or ""))
        return (
            label
            if number is None or label is None
            else self._points[self._shuffler.element[number]][1]
        )


def measure_secrets(tree: Tree, problem: Problem) -> list[Exact]:
    """What a valid strategy for a table game spends on each candidate."""
    rules = problem.rules
    spent: dict[int, Exact] = {}
    stack: list[tuple[Node, Position, Exact]] = [(tree.nodes[0], problem.position, 0)]
    while stack:
        node, position, so_far = stack.pop()
        if node.guess is None:
            spent |= dict.fromkeys(position.indices, so_far)
            continue
        for reply, part in rules.parts(position, read_guess(rules, position, node.guess)).items():
            child = tree.nodes[node.replies[rules.game.reply_label(reply)]]
            stack.append((child, part, so_far + node.cost))
    return [spent[index] for index in problem.position.indices]
