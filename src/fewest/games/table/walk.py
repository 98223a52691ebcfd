"""Walks a table's strategy with the rows in hand, which the strategy itself does not name."""

from collections.abc import Mapping

from fewest.games.table.build import rebuild_table
from fewest.games.table.game import Table
from fewest.games.table.observations import read_replies
from fewest.games.table.overlapping import OverlappingTable, Position
from fewest.games.table.things import TABLE
from fewest.model.game import Game, Guess
from fewest.model.notation import read_guess
from fewest.model.position_rules import OverlapRules
from fewest.model.problem import play_moves
from fewest.model.tree import Node, Tree
from fewest.util.errors import ContradictionError, InputError
from fewest.util.wording import quote


def as_overlapping(game: Game) -> OverlappingTable:
    """The same game, on sets of rows. Its labels are the same too."""
    if isinstance(game, OverlappingTable):
        return game
    assert isinstance(game, Table)
    return OverlappingTable(game.things)


class Walk:
    def __init__(self, tree: Tree, game: Game | None = None) -> None:
        """Without the game, it is made again from the strategy."""
        if tree.spec.game.name != TABLE:
            raise InputError("only the strategy of a table can identify a record")
        self.tree = tree
        self.game = as_overlapping(game or rebuild_table(tree.spec.game.parameters))
        self._rules = OverlapRules(self.game, "any")
        moves = play_moves(self._rules, tree.spec.moves)
        self.start: Position = moves[-1].after if moves else self.game.start()

    def follow(self, node: Node, position: Position) -> tuple[Guess, dict[str, Position]]:
        """The node's guess, and the position after each reply, in the order of the states."""
        guess = read_guess(self._rules, position, node.guess)
        parts = self.game.parts(position, guess)
        if parts.keys() != node.replies.keys():
            raise InputError(f"the strategy does not fit its own table at {quote(node.guess)}")
        return guess, parts

    def identify(self, record: Mapping[str, object]) -> str:
        """Where a value is unknown, every lead is followed."""
        rows, dead_end = 0, None
        waiting, seen = [(0, self.start)], {(0, self.start)}
        while waiting:
            index, position = waiting.pop()
            node = self.tree.nodes[index]
            if node.guess is None:
                rows |= position[0]
                continue
            guess, parts = self.follow(node, position)
            replies = read_replies(self.game, guess, record)
            if self.game.things.targets and parts.keys().isdisjoint(replies):
                replies = list(parts)  # the rows are only samples of their targets
            onward = {(node.replies[reply], parts[reply]) for reply in replies if reply in parts}
            waiting += onward - seen
            seen |= onward
            if not onward:
                dead_end = f"{quote(replies[0])} for {quote(node.guess)}"
        if not rows:
            raise ContradictionError(
                f"nothing fits the record: no thing that is left has {dead_end}"
            )
        return " or ".join(self.game.name_rows(rows))
