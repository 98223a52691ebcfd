"""A key that grows a step at a time, the likeliest ending first, and so is a key at every moment."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from fewest.games.table.overlapping import OverlappingTable, Position
from fewest.keys.findings import Findings
from fewest.model.game import Guess
from fewest.model.problem import Problem, Spec
from fewest.model.tree import Node, Tree, make_stop
from fewest.util.deadline import check_deadline
from fewest.util.numbers import Exact

LEADS_PER_STEP = 8  # on average, at most


@dataclass(eq=False)
class Twig:
    """A step, or for now an ending."""

    position: Position
    findings: Findings
    depth: int = 0
    spent: Exact = 0
    paths: int = 1  # replies that leave the same rows lead to one twig
    share: float = 1  # roughly, of all specimens
    guess: Guess = None
    leads: dict[str, "Twig"] = field(default_factory=dict)


class Draft:
    """It is a tree. Laying the key out joins the parts that read alike."""

    def __init__(self, problem: Problem, game: OverlappingTable) -> None:
        self.problem, self.game = problem, game
        self.twigs = [Twig(problem.position, Findings())]  # each comes after its parent
        self.steps = 0
        self.is_finished = False  # whether the game is over at every ending

    def finish(self, choose: Callable[[Twig], Guess], max_steps: float) -> None:
        """`choose` gives NotImplemented just where the game is over."""
        if self.problem.has_first and not self.steps:
            self._ask(self.twigs[0], self.problem.first)
        self.is_finished = self.grow(choose, max_steps)

    def grow(self, choose: Callable[[Twig], Guess], max_steps: float) -> bool:
        """Returns whether it went on until there was nothing to ask."""
        order, is_whole = count(), True
        endings = (twig for twig in self.twigs if not twig.leads)
        waiting = sorted((-_rate(twig), next(order), twig) for twig in endings)
        while waiting:
            *_, twig = heapq.heappop(waiting)
            guess = choose(twig)
            if guess is NotImplemented:
                continue
            if self.steps >= max_steps or len(self.twigs) > LEADS_PER_STEP * max_steps:
                return False
            if twig.depth >= self.problem.state.left:
                is_whole = False
                continue
            for child in self._ask(twig, guess):
                heapq.heappush(waiting, (-_rate(child), next(order), child))
            check_deadline(f"writing the key: {self.steps:,} steps")
        return is_whole

    def _ask(self, twig: Twig, guess: Guess) -> list[Twig]:
        parts, children = self.game.parts(twig.position, guess), dict[Position, Twig]()
        spent, whole = (
            twig.spent + self.problem.rules.cost(guess),
            sum(map(self.game.count, parts.values())),
        )
        for reply, part in parts.items():
            if part not in children:
                findings = twig.findings.after(guess, reply)
                children[part] = Twig(part, findings, twig.depth + 1, spent, paths=0, share=0)
            child = twig.leads[reply] = children[part]
            child.paths += twig.paths
            child.share += twig.share * part[0].bit_count() / whole
        twig.guess = guess
        self.twigs += children.values()
        self.steps += 1
        return list(children.values())

    def prune(self, twigs: int) -> None:
        """Back to when it had so many."""
        gone = set(self.twigs[twigs:])
        for twig in self.twigs:
            if not gone.isdisjoint(twig.leads.values()):
                twig.guess, twig.leads = None, {}
        self._drop_unreached()

    def retreat(self) -> None:
        """Takes back each step past the game's end that has reopened the game and left it open.

        It reopens when a reply rules out the last row that some test did not apply to.
        """
        is_open: dict[Twig, bool] = {}
        for twig in reversed(self.twigs):
            is_open[twig] = not twig.leads or any(is_open[each] for each in twig.leads.values())
            if is_open[twig] and self.game.is_settled(twig.position[0]):
                twig.guess, twig.leads, is_open[twig] = None, {}, False
        self._drop_unreached()

    def _drop_unreached(self) -> None:
        reached = {self.twigs[0]}
        for twig in filter(reached.__contains__, self.twigs):
            reached.update(twig.leads.values())
        self.twigs = list(filter(reached.__contains__, self.twigs))
        self.steps = sum(bool(twig.leads) for twig in self.twigs)

    def weigh_tests(self, price: Callable[[Guess], Exact]) -> Exact:
        weigh = self.game.weight
        return sum(
            price(twig.guess) * weigh(twig.position) * twig.paths
            for twig in self.twigs
            if twig.leads
        )

    def write(self, spec: Spec) -> Tree:
        rules, numbers = self.problem.rules, {twig: at for at, twig in enumerate(self.twigs)}

        def make_node(twig: Twig) -> Node:
            if not twig.leads:
                return make_stop(rules, twig.position)
            replies = {reply: numbers[child] for reply, child in twig.leads.items()}
            label, cost = self.game.label(twig.guess), rules.cost(twig.guess)
            return Node(twig.position[0].bit_count(), label, replies, cost)

        nodes = tuple(map(make_node, self.twigs))
        return Tree(spec, nodes, weights_add_up=True, is_unfinished=not self.is_finished)


def _rate(twig: Twig) -> float:
    """How often it is reached, and how much is left to find out there."""
    return twig.share * math.log(twig.position[0].bit_count())
