"""A strategy that is put together one game at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from fewest.model.game import Guess, Position, Reply
from fewest.model.notation import format_move
from fewest.model.problem import ANY_GUESS
from fewest.model.rules import Rules

MAX_PATH_LENGTH = 200  # characters of the moves that a message quotes


@dataclass(slots=True, eq=False)
class Branch:
    """A position, as some moves reach it. It has no children until it has a guess."""

    position: Position
    parent: "Branch | None" = None
    reply: Reply = None  # that led here
    guess: Guess = ANY_GUESS
    children: dict[Reply, "Branch"] = field(default_factory=dict)
    line: int = 0  # of a file, where the guess was first given

    def grow(self, rules: Rules, guess: Guess) -> None:
        parts = rules.parts(self.position, guess)
        self.guess = guess
        self.children = {reply: Branch(part, self, reply) for reply, part in parts.items()}

    def list_moves(self) -> list[tuple[Guess, Reply]]:
        moves, branch = [], self
        while branch.parent:
            moves.append((branch.parent.guess, branch.reply))
            branch = branch.parent
        return moves[::-1]

    def describe_place(self, rules: Rules) -> str:
        moves = " ".join(format_move(rules.game, *move) for move in self.list_moves())
        return f"after {moves[-MAX_PATH_LENGTH:]!r}" if moves else "at the start"

    def walk(self) -> Iterator["Branch"]:
        """Parents first. A branch may grow while it is the latest."""
        stack = [self]
        while stack:
            branch = stack.pop()
            yield branch
            stack += reversed(branch.children.values())
