"""A position game for a package: every position that play can reach, with its exact value."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from fewest.contest.kattis.lines import require_distinct, spell_label, spell_reply
from fewest.contest.kattis.referee import Numbering, Player, Referee, tabulate_answers
from fewest.model.game import Guess, Position, Reply
from fewest.model.rules import Rules
from fewest.util.errors import TooLargeError

MAX_MOVES = 200_000
MAX_COUNTED = 10**12  # so that sums of counts fit 64 bits
UNENDING = 10**9  # the value of a position from which no strategy ends the game
GOES_ON = 0  # in place of an ending, so endings are numbered from 1


class Move(NamedTuple):
    """A legal guess at a position, its replies, and the position that each leads to: all numbers."""

    position: int
    guess: int
    replies: list[int]
    parts: list[int]


class GraphReferee(Referee):
    kind = "graph"

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.secret_count = self._count(rules.start())
        graph = _Graph(rules)
        self.constants = {
            "guesses": graph.guesses.items,
            "replies": graph.replies.items,
            "move_positions": [move.position for move in graph.moves],
            "move_guesses": [move.guess for move in graph.moves],
            "move_replies": [move.replies for move in graph.moves],
            "move_parts": [move.parts for move in graph.moves],
            "endings": graph.endings,
            "counts": [self._count(position) for position in graph.positions.items],
            "values": graph.find_values(),
            **tabulate_answers(rules.game, graph.ending_labels.items),
        }

    def _count(self, position: Position) -> int:
        return max(1, min(self.rules.count(position), MAX_COUNTED))

    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        """Candidates have no names here, so a secret is a rank among them, part after part."""
        counts = [self._count(part) for part in parts.values()]
        secret %= sum(counts)
        index = 0
        while secret >= counts[index]:
            secret -= counts[index]
            index += 1
        return list(parts)[index], secret

    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        """Where the parts hold fewer than the position, the ranks that wrap round are left out."""
        bounds = accumulate(map(self._count, parts.values()), initial=0)
        return [secrets[low:high] for low, high in pairwise(bounds)]

    def list_players(self) -> list[Player]:
        return [Player("greedy", "Makes the largest part smallest", self._choose_evenest)]

    def _choose_evenest(self, position: Position) -> Guess | None:
        """It sees one guess ahead, so it avoids a part that has no legal guess."""
        rules = self.rules

        def rate(guess: Guess) -> tuple[bool, int]:
            parts = rules.parts(position, guess).values()
            may_get_stuck = position in parts or any(map(rules.is_dead_end, parts))
            return may_get_stuck, max(map(rules.count, parts))

        return min(rules.guesses(position), key=rate, default=None)


class _Graph:
    """The positions, numbered breadth first from the start, and the moves between them."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.positions = Numbering[Position]()
        self.guesses = Numbering[str]()
        self.replies = Numbering[str]()
        self.ending_labels = Numbering[str]()
        self.endings: list[int] = []  # by position
        self.moves: list[Move] = []
        self.positions.add(rules.start())
        for number, position in enumerate(self.positions.items):  # which grows meanwhile
            answer = rules.answer(position)
            if answer is None:
                self.endings.append(GOES_ON)
                self._add_moves(number, position)
            else:
                self.endings.append(self.ending_labels.add(answer) + 1)

    def _add_moves(self, number: int, position: Position) -> None:
        game = self.rules.game
        labels = {}
        for guess in self.rules.guesses(position):
            if len(self.moves) == MAX_MOVES:
                raise TooLargeError(
                    f"too large for a package: its positions have more than {MAX_MOVES:,} "
                    "guesses between them"
                )
            labels[guess] = spell_label(game.label(guess))
            parts = self.rules.parts(position, guess)
            lines = require_distinct((spell_reply(game, reply) for reply in parts), "replies")
            move = Move(
                position=number,
                guess=self.guesses.add(labels[guess]),
                replies=[self.replies.add(line) for line in lines],
                parts=[self.positions.add(part) for part in parts.values()],
            )
            self.moves.append(move)
        require_distinct(labels.values(), "guesses")

    def find_values(self) -> list[int]:
        """The guesses that each position needs, worked backwards from the ends, nearest first."""
        moves_into = defaultdict(list)
        for number, move in enumerate(self.moves):
            for part in move.parts:
                moves_into[part].append(number)
        open_parts = [len(move.parts) for move in self.moves]
        values = [UNENDING if ending == GOES_ON else 0 for ending in self.endings]
        settled = [position for position, value in enumerate(values) if value == 0]
        for part in settled:  # which grows meanwhile
            for number in moves_into[part]:
                open_parts[number] -= 1
                position = self.moves[number].position
                if open_parts[number] == 0 and values[position] == UNENDING:
                    values[position] = values[part] + 1
                    settled.append(position)
        return values
