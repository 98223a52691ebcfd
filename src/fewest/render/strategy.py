"""The public face of a strategy: it can be walked, shown and saved.

Every command makes one, so what shows and saves it is imported only when that is asked for.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from fewest.model.game import Game
from fewest.model.notation import make_label, parse_reply
from fewest.model.tree import Node, Tree
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import quote, unknown_name_error

if TYPE_CHECKING:
    from fewest.games.table.identify import Walk


@dataclass(frozen=True)
class Step:
    """One position of a strategy. It has a guess, or else the game has ended and it has an answer."""

    _tree: Tree = field(repr=False, compare=False)
    _node: Node = field(repr=False)

    @property
    def candidates(self) -> int:
        """How many secrets fit the replies so far."""
        return self._node.count

    @property
    def guess(self) -> str | None:
        """The guess to make here."""
        return self._node.guess

    @property
    def replies(self) -> dict[str, "Step"]:
        """The step after each reply that the guess can get."""
        nodes = self._tree.nodes
        return {reply: Step(self._tree, nodes[at]) for reply, at in self._node.replies.items()}

    @property
    def answer(self) -> str | None:
        """What has been found."""
        return self._node.answer

    def __hash__(self) -> int:
        return hash((self.candidates, self.guess, self.answer))

    def __repr__(self) -> str:
        what = f"answer={self.answer!r}" if self.guess is None else f"guess={self.guess!r}"
        return f"Step(candidates={self.candidates}, {what})"


@dataclass(frozen=True)
class Strategy:
    """A guess for every position that play can reach."""

    _tree: Tree
    _game: Game | None = field(default=None, compare=False, repr=False)  # None if it was loaded

    @property
    def root(self) -> Step:
        """The first position, from which the whole tree can be walked."""
        return Step(self._tree, self._tree.nodes[0])

    @property
    def first(self) -> str | None:
        """The first guess, or None if the game needs none."""
        return self.root.guess

    def guess(self, *replies: object) -> str | None:
        """The guess to make after these replies, or None if the game has ended."""
        step = self.root
        for reply in replies:
            following = step.replies
            label = str(reply) if str(reply) in following else self._label_reply(reply)
            if label not in following:
                raise unknown_name_error("reply", reply, following)
            step = following[label]
        return step.guess

    def draw(self, seed: int | None = None) -> "Strategy":
        """One strategy of a lottery, by lot. Without this, a lottery is walked by its likeliest."""
        if self._tree.lottery is None:
            return self
        from fewest.model.lottery import Draws

        return Strategy(Draws(self._tree, seed).draw(), self._game)

    def identify(self, record: Mapping[str, object]) -> str:
        """Follows a table's key for one record, from tests to values, and gives the answer.

        Where a value is None, NaN or "?", it follows every lead, and names all that remain.
        """
        if hasattr(record, "_asdict"):  # as a data frame's itertuples() gives
            record = record._asdict()
        if not hasattr(record, "items") or getattr(record, "ndim", 1) != 1:
            raise InputError(f"a record must map each test to one value, unlike {quote(record)}")
        return self._walk.identify(record)

    @cached_property
    def _walk(self) -> "Walk":
        from fewest.games.table.identify import Walk

        return Walk(self._tree, self._game)

    def save(self, path: PathLike) -> None:
        """Writes the strategy as JSON, or as a page if the name ends in .html; whole or not at all."""
        from fewest.render.html import save_strategy

        save_strategy(self._tree, path, self._game)

    def __str__(self) -> str:
        from fewest.render.text import render_tree

        return "\n".join(render_tree(self._tree))

    def _repr_html_(self) -> str:
        from fewest.render.html import render_frame

        return render_frame(self._tree, self._game)

    def _label_reply(self, given: object) -> str:
        """With the game at hand, any spelling that it accepts will do."""
        if self._game is None:
            return str(given)
        reply = parse_reply(self._game, given)
        if reply is NotImplemented:
            return make_label(given, self._game.reply_label)
        return self._game.reply_label(reply)


def load(path: PathLike) -> Strategy:
    """Opens a saved strategy. It runs no code, and does not check the strategy: `verify` does."""
    from fewest.model.saved import open_tree

    return Strategy(open_tree(path))


def get_tree(strategy: Strategy) -> Tree:
    """What the rest of fewest works on. Users do not see it, so it is free to change."""
    return strategy._tree  # noqa: SLF001


def get_game(strategy: Strategy) -> Game | None:
    return strategy._game  # noqa: SLF001


def require_strategy_or_path(given: object) -> Strategy | PathLike:
    """Where a strategy is wanted, the Result that holds it will do."""
    found = getattr(given, "strategy", None) or given
    if not isinstance(found, Strategy | str | os.PathLike):
        raise InputError(f"{quote(repr(given))} is neither a strategy nor the name of a file")
    return found
