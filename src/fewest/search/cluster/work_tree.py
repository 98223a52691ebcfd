"""The top of a search, as far down as it has been split among workers.

A position splits into its guesses, and a guess into its parts. The tree holds the bounds of each
node, which are facts, so searches with different limits share it.
"""

import operator
from dataclasses import dataclass

from fewest.model.game import Guess
from fewest.model.problem import ANY_GUESS, State
from fewest.model.solver import Bounds, GuessList, Solver
from fewest.search.cluster.worker import GuessSplit, Split, StateSplit, list_parts
from fewest.util.numbers import INFINITY, Value

MAX_DEPTH = 100  # nodes


@dataclass(slots=True, eq=False, repr=False)
class WorkNode:
    """A state, or one guess there."""

    parent: "WorkNode | None"
    state: State
    guess: Guess  # or ANY_GUESS
    count: int
    lower: Value = 0
    upper: Value = INFINITY
    foreseen: Value = INFINITY  # an upper bound whose strategy cannot yet be written out
    is_busy: bool = False
    overruns: int = 0  # of its time
    worker: str = ""  # who had it the last of those times
    due_split: Split | None = None
    failed_splits: int = 0
    highest_limit: Value = 0
    children: "list[WorkNode] | None" = None
    # Of a state that is split: its guesses are listed for a limit, and the others cost this much.
    others: Value = INFINITY
    charge: Value = 0  # of a guess that is split: what it adds itself
    shared_limit: Value = INFINITY  # for which its parts got their shares
    targets: "dict[Value, dict[WorkNode, Value]] | None" = None  # for its parts' bounds, by limit
    share: Value = 0  # of a part of a sum: the lower bound that one thread would first ask of it

    @property
    def is_guess(self) -> bool:
        return self.guess is not ANY_GUESS

    def tighten(self, lower: Value, upper: Value) -> None:
        self.upper = min(self.upper, upper)
        self.lower = min(max(self.lower, lower), self.upper)  # a beam search's may cross
        self.foreseen = min(self.foreseen, self.upper)
        if self.foreseen < self.lower:  # and it may not find its way again
            self.foreseen = self.upper


class WorkTree:
    def __init__(self, solver: Solver) -> None:
        problem = solver.problem
        self.solver, self.problem, self.objective = solver, problem, problem.objective
        self.unit = 1 - solver.below(1)  # between two values; 0 if they can be as close as any
        self.planned: dict[Guess, WorkNode] = {}
        if problem.has_first:
            count = problem.rules.count(problem.position)
            self.root = WorkNode(None, problem.state, problem.first, count)
        else:
            self.root = self._make_node(None, problem.state)

    def put_first(self, guess: Guess, upper: Value) -> WorkNode:
        """The node of a first guess that is known to meet `upper`. It leads the others from now on."""
        root = self.root
        if guess not in self.planned:
            self.planned[guess] = WorkNode(root, root.state, guess, root.count, foreseen=upper)
            root.due_split, self.planned[guess].due_split = StateSplit(), GuessSplit()
        return self.planned[guess]

    def get_value(self, node: WorkNode, limit: Value) -> Value | None:
        """As `Solver.search` gives it, if that is known."""
        if node.lower > limit or node.lower == INFINITY:
            return node.lower
        is_known = node.upper <= (node.lower if self.objective.is_additive else limit)
        return node.upper if is_known and node.upper != INFINITY else None

    def record_answer(self, node: WorkNode, limit: Value, value: Value) -> None:
        """Follow it with `update` of the node's parent."""
        if value > limit or value == INFINITY:
            node.tighten(value, INFINITY)
        else:
            node.tighten(value if self.objective.is_additive else 0, value)
        self._pass_on_lower(node)

    def _pass_on_lower(self, node: WorkNode) -> None:
        """Workers report only costly records. Lacking a cheap one, the solver would refute a guess anew."""
        if not node.is_guess:
            self.solver.learn(node.state, Bounds(node.lower, INFINITY))

    def update(self, node: WorkNode | None) -> None:
        """Carries the children's bounds up, and tells the solver, which saves them and needs them later."""
        while node and node.children is not None:
            before = node.lower, node.upper, node.foreseen
            if node.is_guess:
                self._bound_guess(node, node.children)
            else:
                self._bound_state(node, node.children)
            if before == (node.lower, node.upper, node.foreseen):
                return
            if not node.is_guess:
                self.solver.learn(node.state, Bounds(node.lower, node.upper))
            if self.get_value(node, node.highest_limit) is not None:
                node.children = None
            node = node.parent

    def _bound_guess(self, node: WorkNode, parts: list[WorkNode]) -> None:
        lower = node.charge + self.objective.combine(part.lower for part in parts)
        upper = node.charge + self.objective.combine(part.upper for part in parts)
        if self.objective.is_additive and lower < upper:
            node.foreseen = min(node.foreseen, node.charge + sum(part.foreseen for part in parts))
            upper = INFINITY  # writing a strategy out takes the exact value of each part
        node.tighten(lower, upper)

    def _bound_state(self, node: WorkNode, guesses: list[WorkNode]) -> None:
        """Writing a strategy out takes the first best guess, so a guess counts once it is that."""
        lowers = [guess.lower for guess in guesses]
        upper: Value = INFINITY
        if best := find_first_best(guesses):
            node.foreseen = min(node.foreseen, best.foreseen)
            if min(lowers[: guesses.index(best)], default=INFINITY) > best.upper:
                upper = best.upper
        node.tighten(min([node.others, *lowers]), upper)

    def make_ready(self, node: WorkNode, limit: Value) -> bool:
        """Splits the node if that is due. Returns whether it is still open, and not being searched."""
        if node.is_busy or self.get_value(node, limit) is not None:
            return False
        node.highest_limit = max(node.highest_limit, limit)
        split = node.due_split
        if isinstance(split, GuessSplit):
            self._split_guess(node, split)
        elif split:
            node.foreseen = min(node.foreseen, split.upper)
            self._split_state(node, limit, split.guesses)
        node.due_split = None  # only now, as a deadline may cut the split short
        lacks_guesses = node.others != INFINITY and node.others <= min(limit, node.foreseen)
        if node.children is not None and lacks_guesses:  # they were listed for a lower limit
            self._split_state(node, limit, None)
        return self.get_value(node, limit) is None

    def _split_guess(self, node: WorkNode, split: GuessSplit) -> None:
        problem, state = self.problem, node.state
        node.charge = problem.forfeit(state.position)
        if state.left != 0:
            node.charge = problem.charge(state.position, node.guess)
        if node.children is None:
            parts = list_parts(problem, state, node.guess)
            node.children = [self._make_node(node, part) for part in parts]
        node.shared_limit, node.targets = split.limit, {}
        for part, (known, rise), estimate in zip(
            node.children, split.shares, split.estimates, strict=False
        ):
            part.foreseen, part.share = min(part.foreseen, estimate), known.lower + rise
            part.tighten(min(known), known.upper)
            self._pass_on_lower(part)
        self.update(node)

    def _split_state(self, node: WorkNode, limit: Value, guesses: GuessList | None) -> None:
        if _is_too_deep(node):
            guesses = None
        elif guesses is None:
            guesses = self.solver.list_guesses(node.state, min(limit, node.foreseen))
        if guesses is None:
            node.children = None
            node.failed_splits += 1
            return
        planned = self.planned if node is self.root else {}
        earlier = {child.guess: child for child in node.children or ()} | planned
        listed = {
            guess: earlier.get(guess) or WorkNode(node, node.state, guess, node.count, lower)
            for guess, lower in guesses.lower_bounds
        }
        # A planned guess is not listed if a mirror image stands for it.
        node.children, node.others = list((listed | planned).values()), guesses.others
        self.update(node)

    def _make_node(self, parent: WorkNode | None, state: State) -> WorkNode:
        count, known = self.problem.rules.count(state.position), self.solver.learn(state)
        return WorkNode(parent, state, ANY_GUESS, count, min(known), known.upper, known.upper)


def _is_too_deep(node: WorkNode) -> bool:
    """A line of play that comes round again could be split for ever."""
    above, depth = node.parent, 0
    while above:
        if not above.is_guess and above.state.position == node.state.position:
            return True
        above, depth = above.parent, depth + 1
    return depth > MAX_DEPTH


def find_first_best(guesses: list[WorkNode]) -> WorkNode | None:
    best = min(guesses, key=operator.attrgetter("foreseen"), default=None)
    return best if best and best.foreseen != INFINITY else None
