"""Which of a work tree's nodes to ask about next, and with what limits.

Limits are worked out afresh on the way down whenever a worker is free, so each question has the
best one known. They decide only how much work a search takes, and never its result.
"""

import heapq
import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from fewest.search.cluster.work_tree import WorkNode, WorkTree, find_first_best
from fewest.util.numbers import INFINITY, Value

# What an open node adds to the risk of those after it.
RISK_FROM_FIRST = 1.0  # a guess, while none at its position has been answered
RISK_FROM_LATER = 0.3  # a guess that is split; the others add less, the later they come
RISK_FROM_BEST = 0.1  # the guess that sets the limit, which it may yet lower
RISK_FROM_PART = 0.2  # a part of a worst case, which may fail
RISK_FROM_SUM = 4.0  # a part of a sum, to one of its own size that must make up what it lacks

# As fractions of a part's value. Near that value, 1% more takes about three times the work.
ESTIMATE_ERROR = 0.01  # by which an estimate is usually too high
MAX_RISE, MAX_FALL = 0.006, 0.003  # that are not worth a change of target


class OpenNode(NamedTuple):
    """A node to ask a worker about."""

    node: WorkNode
    limit: Value
    risk: float = 1.0  # roughly, the work on it for each unit of work that will turn out needed


def list_open(tree: WorkTree, limit: Value, first: WorkNode | None = None) -> Iterator[OpenNode]:
    """The least risky first, and otherwise in the order in which one thread would come to them.

    A `first` guess gets the limit itself, even if another guess is known to do better.
    """
    heap: list[tuple[float, int, OpenNode, Iterator[OpenNode]]] = []
    ties, seen = itertools.count(0, -1), set()

    def push_next(siblings: Iterator[OpenNode]) -> None:
        if each := next(siblings, None):
            heapq.heappush(heap, (each.risk, next(ties), each, siblings))

    push_next(OpenNode(node, limit) for node in (first, tree.root) if node)
    while heap:
        _, _, each, siblings = heapq.heappop(heap)
        push_next(siblings)
        node, limit, _ = each
        if node in seen or not tree.make_ready(node, limit):
            continue
        seen.add(node)
        if not node.is_guess:
            each = each._replace(limit=min(limit, node.foreseen))
        elif tree.objective.is_additive and node.foreseen <= limit:
            each = each._replace(limit=INFINITY)  # it will succeed, so each part needs its value
        if children := _list_children(tree, each):
            push_next(children)
        else:
            yield each


def _list_children(tree: WorkTree, parent: OpenNode) -> Iterator[OpenNode] | None:
    """None if a worker must have the node itself: to answer it, or to share its limit anew."""
    node, limit, _ = parent
    if node.children is None:
        return None
    if not node.is_guess:
        return _list_guesses(tree, parent, node.children)
    if not tree.objective.is_additive or limit == INFINITY:
        return _list_parts(tree, parent, node.children)
    if node.shared_limit == INFINITY or limit > node.shared_limit * (1 + MAX_RISE):
        return None
    return _list_shares(tree, parent, node.children)


def _list_guesses(tree: WorkTree, state: OpenNode, guesses: list[WorkNode]) -> Iterator[OpenNode]:
    """A guess that succeeds lowers the limit, and so makes the later ones far cheaper to refute."""
    node, limit, risk = state
    step, best = risk * _rate_chance(node, limit), find_first_best(guesses)
    if best and best.foreseen > limit:
        best = None
    if best and tree.get_value(best, limit) is None:
        yield OpenNode(best, limit, risk)
        risk += step * RISK_FROM_BEST
    is_blind = best is None
    for place, guess in enumerate(guesses, 1):
        if guess is best:
            if not tree.objective.is_additive:
                return
            limit = tree.solver.below(limit)
        elif guess.lower > limit:
            is_blind = False
        else:
            if not guess.is_busy:
                yield OpenNode(guess, limit, risk)
            added = RISK_FROM_FIRST if is_blind else RISK_FROM_LATER
            if guess.overruns:  # it is a close call, but those after it can gain ever less
                risk += added * min(step, state.risk * _rate_chance(guess, limit))
                step /= 2 if limit != INFINITY else 1
            else:
                risk += added * (step if is_blind else step / place**1.5)


def _list_parts(tree: WorkTree, guess: OpenNode, parts: list[WorkNode]) -> Iterator[OpenNode]:
    """Where each has all of the limit. The largest go first."""
    limit, risk = guess.limit - guess.node.charge, guess.risk
    for part in reversed(parts):
        if tree.get_value(part, limit) is None:
            yield OpenNode(part, limit, risk)
            risk += 0 if tree.objective.is_additive else guess.risk * RISK_FROM_PART


def _list_shares(tree: WorkTree, guess: OpenNode, parts: list[WorkNode]) -> Iterator[OpenNode]:
    """Where they share the limit. The one that takes what is left waits to hear from the others."""
    targets, last = _find_targets(tree.unit, guess, parts)
    in_doubt = 0.0
    for part in parts:
        limit = targets[part] - tree.unit
        if part is not last and tree.get_value(part, limit) is None:
            yield OpenNode(part, limit, guess.risk)
            in_doubt += part.count * _rate_doubt(part, limit) * _rate_chance(part, limit)
    if last:
        added = RISK_FROM_SUM * in_doubt / max(last.count, 1)
        yield OpenNode(last, targets[last] - tree.unit, guess.risk * (1 + added))


def _find_targets(
    unit: Value, guess: OpenNode, parts: list[WorkNode]
) -> tuple[dict[WorkNode, Value], WorkNode | None]:
    """Lower bounds for the parts that together refute the guess, and the part that takes the rest.

    To raise a target is to ask all of a part's guesses again. So what a part will not be able to
    give is shared out beforehand, and a small change falls on the last part alone.
    """

    def round_down(value: Value) -> Value:
        return int(value // unit) * unit if unit else Fraction(value)

    node, limit, _ = guess
    assert node.targets is not None
    earlier = node.targets.get(
        min((each for each in node.targets if each >= limit), default=-1), {}
    )
    needed = round_down(limit) + unit - node.charge
    most = {part: _expect_value(part, earlier.get(part, 0) - unit) for part in parts}
    level, able = _find_level(needed, most)
    last = able[-1] if able else None
    targets = node.targets[limit] = {}
    for part in parts:
        fair = min(part.share + level * (part.count + 1), part.foreseen + unit)
        kept = max(earlier.get(part, 0), part.lower)
        is_kept = last and earlier and kept * (1 - MAX_FALL) <= fair <= kept * (1 + MAX_RISE)
        targets[part] = kept if is_kept else round_down(fair)
        if part is not last:
            needed -= max(part.lower, round_down(min(targets[part], most[part])))
    if last:
        targets[last] = needed
    return targets, last


def _find_level(needed: Value, most: dict[WorkNode, Value]) -> tuple[Value, list[WorkNode]]:
    """What to add to each part's share for each of its candidates, and the parts that can give it."""
    able = {part: None for part in most if part.lower < part.upper}
    while able:
        given = sum(part.share if part in able else most[part] for part in most)
        level = (needed - given) / sum(part.count + 1 for part in able)
        unable = [part for part in able if part.share + level * (part.count + 1) > most[part]]
        if not unable:
            return level, list(able)
        for part in unable:
            del able[part]
    return INFINITY, []


def _expect_value(part: WorkNode, limit: Value) -> Value:
    if part.lower == part.upper:
        return part.lower
    return max(part.lower, part.foreseen * (1 - ESTIMATE_ERROR * _rate_doubt(part, limit)))


def _rate_doubt(part: WorkNode, limit: Value) -> float:
    """How far its value may still be from what is foreseen: 1 until its first guess is answered."""
    is_open = (
        limit >= guess.lower < min(part.foreseen, guess.upper) for guess in part.children or ()
    )
    answered = next(itertools.compress(itertools.count(), is_open), 0)
    return RISK_FROM_LATER / answered**0.5 if answered else 1


def _rate_chance(state: WorkNode, limit: Value) -> float:
    """Roughly, that the state keeps within the limit."""
    if state.foreseen == INFINITY or limit >= state.foreseen * (1 - ESTIMATE_ERROR):
        return 1
    return float(ESTIMATE_ERROR * state.foreseen / (state.foreseen - limit)) ** 4
