"""Once a key's worst case is as low as it will get, lowers its average."""

from contextlib import suppress

from fewest.games.registry import rebuild_problem
from fewest.games.table.identify import as_overlapping
from fewest.model.game import Game
from fewest.model.tree import Tree
from fewest.search.extract import extract_tree
from fewest.solvers.overlaps.polish import Polisher
from fewest.solvers.overlaps.solver import suits_overlap_solver
from fewest.util.deadline import stop_at
from fewest.util.errors import NoStrategyError, TooLargeError

# A wider beam is begun only below this, so that an easy table gets the same key on every machine.
MAX_NODES = 300_000
MAX_WIDTH = 1 << 10


class Polish:
    """`tree` holds at every moment."""

    def __init__(self, tree: Tree, game: Game) -> None:
        self.tree, self._game = tree, game
        self.nodes = 0

    def run(self, deadline: float) -> None:
        with suppress(NoStrategyError, TooLargeError), stop_at(deadline, "lowering the average; "):
            problem = rebuild_problem(self.tree.spec, as_overlapping(self._game))
            if not suits_overlap_solver(problem) or not self.tree.steps:
                return
            polisher, worst, least = Polisher(problem, self.tree), self.tree.tally.worst, None
            while polisher.nodes < MAX_NODES and polisher.width <= MAX_WIDTH:
                found, is_proved = polisher.run_beam()
                self.nodes = polisher.nodes
                if least is None or found < least:
                    least = found
                    tree = extract_tree(polisher, worst)
                    if tree.depth <= tree.left:
                        self.tree = min(tree, self.tree, key=polisher.rate)
                if is_proved:
                    return
                polisher.width *= 2
