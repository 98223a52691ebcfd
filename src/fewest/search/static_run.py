"""One call of `solve` for a list of guesses that is fixed beforehand."""

import math
import time
from dataclasses import replace

from fewest.model.problem import Problem
from fewest.model.tree import Tree
from fewest.search.options import Options
from fewest.search.result import Result
from fewest.search.run import Run
from fewest.solvers.static.search import StaticSearch
from fewest.solvers.static.tree import write_static_tree
from fewest.util.deadline import make_deadline, stop_at
from fewest.util.numbers import Value, make_exact, make_finite

WRITING_GRACE = 0.5  # seconds past the deadline, or past Ctrl-C
SECONDS_PER_SECRET = 40e-6  # to write a strategy out
MAX_SHARE_FOR_WRITING = 0.5  # of the time


class StaticRun(Run):
    """The list is the answer. Its strategy is written out if there is time, or a file for it."""

    def __init__(self, problem: Problem, options: Options) -> None:
        super().__init__(problem, options)
        self.listing = StaticSearch(problem)
        self.tree: Tree | None = None
        self.deadline = math.inf

    @property
    def is_solved(self) -> bool:
        return self.listing.lower == self.listing.upper

    @property
    def has_begun(self) -> bool:
        return self.listing.guesses is not None

    @property
    def obstacle(self) -> str | None:
        return self.listing.obstacle

    def search(self, deadline: float) -> None:
        self.deadline = deadline
        writing = SECONDS_PER_SECRET * self.problem.rules.count(self.problem.position)
        allowed = MAX_SHARE_FOR_WRITING * (deadline - time.monotonic())
        if writing > allowed:
            writing = 0 if self.options.output is None else allowed
        with stop_at(deadline - max(writing - WRITING_GRACE, 0)):
            self.listing.run()

    def save(self) -> None:
        end = make_deadline(0) if self.failures else self.deadline
        if self.listing.guesses is not None:
            with (
                self.deferring_failures(),
                stop_at(end + WRITING_GRACE if self.options.output is None else math.inf),
            ):
                self.tree = write_static_tree(self.problem, self.listing.guesses)
        super().save()

    def make_result(self) -> Result:
        listing, tree = self.listing, self._get_tree()
        guesses, upper = None, listing.upper
        if tree and tree.fixed_guesses is not None:
            guesses, upper = list(tree.fixed_guesses), self._measure(tree)
        elif listing.guesses is not None:
            guesses = list(map(self.problem.game.label, listing.guesses))
        result = super().make_result()
        return replace(
            result,
            lower=make_exact(listing.lower),
            upper=make_finite(upper),
            guesses=guesses,
            first=guesses[0] if guesses else result.first,
            nodes=listing.nodes,
            remark=None if listing.lower == upper else self._explain_unsolved(),
        )

    def _get_tree(self) -> Tree | None:
        return self.kept_tree or self.tree

    def _measure(self, tree: Tree) -> Value:
        if tree.fixed_guesses is None:
            return math.inf
        costs = {node.guess: node.cost for node in tree.nodes}
        return make_exact(sum(costs.get(guess, 0) for guess in tree.fixed_guesses))
