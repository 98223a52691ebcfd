"""A position game for a package: every position that play can reach, with its exact value."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from fewest.contest.kattis.referee import Referee, answers
from fewest.contest.kattis.text import distinct, spelled, tidy
from fewest.contest.wire import format_reply_line
from fewest.core.game import Position, Reply
from fewest.core.rules import Rules
from fewest.util.errors import TooLargeError

MAX_MOVES = 200_000  # a position and a guess
MAX_COUNTED = 10**12  # so that sums of counts fit 64 bits
UNENDING = 10**9


class GraphReferee(Referee):
    kind = "graph"

    def __init__(self, rules: Rules) -> None:
        self.rules, game = rules, rules.game
        positions = [rules.start()]
        self.secrets = self._count(positions[0])
        places = {positions[0]: 0}
        guesses: dict[str, int] = {}
        replies: dict[str, int] = {}
        endings: dict[str, int] = {}
        moves: list[list[int]] = []  # a position, a guess, then each reply and where it leads
        ends = []  # by position: 0 until the game has ended, then its ending's number from 1
        for place, position in enumerate(positions):
            if (answer := rules.answer(position)) is not None:
                ends.append(endings.setdefault(answer, len(endings)) + 1)
                continue
            ends.append(0)
            labels = {}
            for guess in rules.guesses(position):
                if len(moves) == MAX_MOVES:
                    raise TooLargeError(
                        f"too large for a package: its positions have more than {MAX_MOVES:,} "
                        "guesses between them"
                    )
                labels[guess] = spelled(game.label(guess))
                move = [place, guesses.setdefault(labels[guess], len(guesses))]
                parts = rules.parts(position, guess)
                lines = distinct(
                    (tidy(format_reply_line(game, reply)) for reply in parts), "replies"
                )
                for line, part in zip(lines, parts.values(), strict=True):
                    if places.setdefault(part, len(places)) == len(positions):
                        positions.append(part)
                    move += replies.setdefault(line, len(replies)), places[part]
                moves.append(move)
            distinct(labels.values(), "guesses")
        self.data = {
            "guesses": list(guesses),
            "replies": list(replies),
            "moves": moves,
            "ends": ends,
            "counts": [self._count(position) for position in positions],
            "needs": _needs(moves, ends),
            **answers(game, list(endings)),
        }

    def _count(self, position: Position) -> int:
        return max(1, min(self.rules.count(position), MAX_COUNTED))

    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        """Candidates have no names here, so a secret is a rank among them, part after part."""
        counts = [self._count(part) for part in parts.values()]
        secret %= sum(counts)
        at = 0
        while secret >= counts[at]:
            secret -= counts[at]
            at += 1
        return list(parts)[at], secret

    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        """Where the parts hold fewer than the position, the ranks that wrap round are left out."""
        bounds = accumulate(map(self._count, parts.values()), initial=0)
        return [secrets[low:high] for low, high in pairwise(bounds)]


def _needs(moves: list[list[int]], ends: list[int]) -> list[int]:
    """The guesses that each position needs, worked backwards from the ends, nearest first."""
    leading_to = defaultdict(list)
    for number, move in enumerate(moves):
        for part in move[3::2]:
            leading_to[part].append(number)
    open_parts = [len(move[3::2]) for move in moves]
    needs = [0 if end else UNENDING for end in ends]
    settled = [place for place, end in enumerate(ends) if end]
    for part in settled:
        for number in leading_to[part]:
            open_parts[number] -= 1
            place = moves[number][0]
            if not open_parts[number] and needs[place] == UNENDING:
                needs[place] = needs[part] + 1
                settled.append(place)
    return needs
