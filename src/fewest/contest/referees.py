"""What a package knows of its game, and how its programs spell the moves."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Generic, NamedTuple, TypeVar

from fewest.contest.judge import format_reply_line
from fewest.model.game import Game, Guess, Position, Reply
from fewest.model.problem import Problem
from fewest.model.replies import Indices
from fewest.model.rules import Rules
from fewest.search.rating import make_greedy_player
from fewest.util.errors import InputError, TooLargeError
from fewest.util.wording import make_printable, quote

T = TypeVar("T", bound=Hashable)

MAX_ORS = 4  # in one name among several that share an ending
MAX_MOVES = 200_000
MAX_COUNTED = 10**12  # so that sums of counts fit 64 bits
UNENDING = 10**9  # the value of a position from which no strategy ends the game
GOES_ON = 0  # in place of an ending, so endings are numbered from 1
MAX_LINE_BYTES = 10_000


@dataclass(frozen=True)
class Rival:
    """A plausible way to play, which need not be optimal."""

    kind: str  # "greedy" or "consistent"
    about: str
    choose: Callable[[Position], Guess]  # ANY_GUESS if it is stuck


class Referee(ABC):
    """One kind of game. Secrets are numbered from 0.

    The templates hold each kind's referee in C++ and in Python, as KIND_referee. `constants` gives
    the values for KIND_data, where each is described.
    """

    kind: str
    rules: Rules
    constants: dict[str, Any]
    secret_count: int
    confirm = False
    bulk = 0.0  # its data, as a share of the most that a game may have
    is_exhaustible = True  # the fixed secrets lead down every line of replies

    @abstractmethod
    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        """The reply that the interactor gives for a fixed secret, and the secret's number then."""

    @abstractmethod
    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        """For each part, those of a position's fixed secrets that `follow` sends there."""

    def find_secret(self, position: Position) -> int | None:
        """A candidate, if secrets keep their numbers and a repeated guess changes nothing."""
        return None

    def list_rivals(self) -> Iterable[Rival]:
        """Players that the fixed secrets should catch if they break the limit."""
        return ()

    def try_shuffled_rivals(self, limit: int) -> Iterable[tuple[Rival, Indices]]:
        """More players, too many to play one game at a time, with the secrets that each fails."""
        return ()


class Numbering(Generic[T]):
    """Numbers items from 0, in the order in which they are first added."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self._numbers: dict[T, int] = {}

    def add(self, item: T) -> int:
        if item not in self._numbers:
            self._numbers[item] = len(self.items)
            self.items.append(item)
        return self._numbers[item]


def tabulate_answers(rules: Rules, endings: Iterable[str]) -> dict[str, Any]:
    """Every answer that can be right, and for each ending the numbers of those that are."""
    answers = Numbering[str]()
    right_answers = [
        [answers.add(spell_label(answer)) for answer in _list_right_answers(rules, ending)]
        for ending in endings
    ]
    return {"answers": answers.items, "right_answers": right_answers}


def _list_right_answers(rules: Rules, ending: str) -> list[str]:
    """The ending's own label comes first. For "ant or bee", the game may also take "ant"."""
    pieces = ending.split(" or ")
    right = [ending]
    for first in range(len(pieces)):
        for ors in range(MAX_ORS + 1):
            answer = " or ".join(pieces[first : first + ors + 1])
            if rules.is_right_answer(answer, ending):
                right.append(answer)
    return list(dict.fromkeys(right))


class _Move(NamedTuple):
    """A legal guess at a position, its replies, and the position that each leads to: all numbers."""

    position: int
    guess: int
    replies: list[int]
    parts: list[int]


class GraphReferee(Referee):
    """A position game: every position that play can reach, with its exact value."""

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
            **tabulate_answers(rules, graph.ending_labels.items),
        }
        self.bulk, counts = len(graph.moves) / MAX_MOVES, self.constants["counts"]
        self.is_exhaustible = all(
            sum(counts[part] for part in move.parts) <= counts[move.position]
            for move in graph.moves
        )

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

    def list_rivals(self) -> list[Rival]:
        player = make_greedy_player(Problem(self.rules, self.rules.start()), "knuth")
        return [Rival("greedy", "Makes the largest part smallest", player.find_guess)]


class _Graph:
    """The positions, numbered breadth first from the start, and the moves between them."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.positions = Numbering[Position]()
        self.guesses = Numbering[str]()
        self.replies = Numbering[str]()
        self.ending_labels = Numbering[str]()
        self.endings: list[int] = []  # by position
        self.moves: list[_Move] = []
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
            move = _Move(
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


class IntervalReferee(Referee):
    """Hotter Colder. Its templates hold the rules, so they need no data."""

    kind = "intervals"

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.secret_count = rules.count(rules.start())

    @staticmethod
    def find_part(parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, Position]:
        return next((reply, part) for reply, part in parts.items() if secret in _list_secrets(part))

    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        return self.find_part(parts, secret)[0], secret

    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        return [_list_secrets(part) for part in parts.values()]

    def find_secret(self, position: Position) -> int:
        return _list_secrets(position).start


def _list_secrets(position: Position) -> range:
    """The game counts from 1, and a referee from 0."""
    low, high, _ = position
    return range(low - 1, high)


def normalize_line(text: str) -> str:
    """As the programs compare it: on one line, with single spaces and none at either end."""
    line = " ".join(make_printable(text).split())
    if len(line.encode()) > MAX_LINE_BYTES:
        raise InputError(f"{quote(text)} is too long: the most is {MAX_LINE_BYTES:,} bytes")
    return line


def spell_label(label: str) -> str:
    """A guess or an answer as a program writes it."""
    line = normalize_line(label)
    if not line:
        raise InputError(f"a program cannot write the blank label {quote(label)}")
    return line


def spell_reply(game: Game, reply: Reply) -> str:
    return normalize_line(format_reply_line(game, reply))


def require_distinct(lines: Iterable[str], plural_noun: str) -> list[str]:
    seen: dict[str, None] = {}
    for line in lines:
        if line in seen:
            raise InputError(
                f"a program cannot tell two {plural_noun} apart: both read {quote(line)}"
            )
        seen[line] = None
    return list(seen)
