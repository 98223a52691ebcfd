"""Checks what a strategy says of how it can be remembered: a fixed list, or a rule with exceptions."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from fewest.model.greedy import GREEDY_RULES, GreedyRule, Ratings, list_exceptions, make_player_with
from fewest.model.problem import Problem
from fewest.model.replies import Indices, ReplySource, chunk_rows
from fewest.model.tree import Departure, Distilled, Node, Tree
from fewest.util.deadline import check_deadline
from fewest.util.errors import RejectedError
from fewest.util.wording import quote


def check_recipes(tree: Tree, problem: Problem) -> None:
    """The tree itself must have been checked."""
    if tree.fixed_guesses is not None:
        _check_fixed(tree, tree.fixed_guesses)
    if tree.distilled is not None:
        _check_distilled(tree, tree.distilled, problem)


def _check_fixed(tree: Tree, guesses: Sequence[str]) -> None:
    """A game may leave the list only for a guess that is sure to win, and must once it is used up."""
    level = [tree.nodes[0]]
    for number, guess in enumerate(guesses, 1):
        asking = [node for node in level if node.guess == guess]
        if not asking or any(node.guess != guess and _is_open(tree, node) for node in level):
            raise RejectedError(
                f"its guess {number} is not always {quote(guess)}, as its list says"
            )
        children = {child for node in asking for child in node.replies.values()}
        level = [tree.nodes[child] for child in children]
    if any(_is_open(tree, node) for node in level):
        raise RejectedError("its fixed list does not settle the answer")


def _is_open(tree: Tree, node: Node) -> bool:
    return not all(tree.nodes[child].won for child in node.replies.values())


def _check_distilled(tree: Tree, distilled: Distilled, problem: Problem) -> None:
    if distilled.strategy not in GREEDY_RULES:
        raise RejectedError(f"its rule {quote(distilled.strategy)} is not a greedy rule")
    player = make_player_with(_rate_plainly, problem, distilled.strategy)
    for true, listed in zip_longest(list_exceptions(tree, player), distilled.exceptions):
        if true != listed:
            raise RejectedError(
                f"the next exception that it lists is {_describe(listed)}, "
                f"but the next that it makes is {_describe(true)}"
            )


def _describe(exception: Departure | None) -> str:
    if exception is None:
        return "none"
    return quote(" ".join([*map("=".join, exception.moves), exception.guess]))


def _rate_plainly(
    source: ReplySource, rows: Indices, columns: Indices, rule: GreedyRule
) -> Ratings:
    """Without the kernel: sort each guess's replies, and score the runs."""
    scores = np.array([0, *map(rule.score, range(1, len(rows))), np.inf])
    combine = np.maximum if rule.takes_largest else np.add
    ratings = np.empty(len(columns))
    for chunk in chunk_rows(len(columns), len(rows)):
        replies = np.sort(
            source.take(rows, columns[chunk])[:, : len(columns[chunk])].T, kind="stable"
        )
        starts_run = np.ones(replies.shape, bool)
        starts_run[:, 1:] = replies[:, 1:] != replies[:, :-1]
        starts = np.flatnonzero(starts_run)
        sizes = np.diff(starts, append=replies.size)
        ratings[chunk] = combine.reduceat(scores[sizes], np.flatnonzero(starts % len(rows) == 0))
        check_deadline("comparing the strategy with its rule")
    return ratings
