"""Hotter Colder, from IOI 2010 (by Gordon Cormack)."""

from fewest.games.hotter_colder.bounds import COLDER, HOTTER, SAME, Interval
from fewest.model.extras import Extras, Intervals, Look
from fewest.model.game import PositionGame, built_in
from fewest.model.player import Player
from fewest.model.problem import Problem
from fewest.model.solver import Analysis, OwnMethods, Solver
from fewest.util.arguments import require_int
from fewest.util.errors import InputError
from fewest.util.numbers import parse_int

WORDS = {HOTTER: "hotter", SAME: "same", COLDER: "colder"}
MAX_N = 10**18  # so that sums of a few guesses fit 64 bits


@built_in("hotter-colder")
class HotterColder(PositionGame, Intervals, Extras, OwnMethods):
    """Find a number from 1 to n. The reply says whether a guess is nearer than the last one."""

    strategy_names = ("linear", "binary", "ternary", "wall", "best")

    def __init__(self, n: int = 500) -> None:
        self.n = require_int("n", n, 1, MAX_N)

    def start(self) -> Interval:
        return 1, self.n, 0

    def guesses(self, position: Interval) -> range:
        return range(1, self.n + 1)

    def parts(self, position: Interval, guess: int) -> dict[int, Interval]:
        low, high, last = position
        if last in (0, guess):
            return {SAME: (low, high, guess)}
        # The nearest numbers on each side of the midpoint between the two guesses.
        below, above = (guess + last - 1) // 2, (guess + last) // 2 + 1
        reply_below = HOTTER if guess < last else COLDER
        parts = {}
        if low <= below:
            parts[reply_below] = low, min(high, below), guess
        if below + 2 == above and low <= below + 1 <= high:
            parts[SAME] = below + 1, below + 1, guess
        if above <= high:
            parts[-reply_below] = max(low, above), high, guess
        return parts

    def answer(self, position: Interval) -> int | None:
        low, high, _ = position
        return low if low == high else None

    def count(self, position: Interval) -> int:
        low, high, _ = position
        return high - low + 1

    def list_candidates(self, position: Interval) -> range:
        low, high, _ = position
        return range(low, high + 1)

    def reply_label(self, reply: int) -> str:
        return WORDS.get(reply, str(reply))

    def label_for_programs(self, label: str, reply: int) -> str:
        return str(reply)

    def parse_guess(self, text: str) -> int:
        guess = parse_int(text)
        if guess is None or not 1 <= guess <= self.n:
            raise ValueError(f"it must be a whole number from 1 to {self.n:,}")
        return guess

    def parse_reply(self, text: str) -> int:
        for reply, word in WORDS.items():
            if text.lower() in (word, word[0], str(reply), f"{reply:+}"):
                return reply
        raise ValueError("it must be hotter, colder or same (or 1, -1 or 0)")

    def check_reply(self, position: Interval, reply: int) -> None:
        _, _, last = position
        if last == 0 and reply != SAME:
            raise InputError(
                f"bad reply {WORDS[reply]!r}: the first guess has none to be compared with, "
                "so its reply is 'same'"
            )

    def describe_look(self) -> Look:
        return Look(
            f"Hotter Colder, from 1 to {self.n:,}",
            f"The secret is a whole number from 1 to {self.n:,}. From the second guess on, the reply "
            "says whether the guess is nearer to it than the last one (hotter), further (colder), "
            "or just as far.",
            "line",
            self.n,
            ((WORDS[HOTTER], "hotter"), (WORDS[SAME], "just as far"), (WORDS[COLDER], "colder")),
        )

    def header(self) -> str:
        return str(self.n)

    def make_player(self, name: str) -> Player:
        from fewest.games.hotter_colder.constructions import CONSTRUCTIONS, IntervalPlayer

        return IntervalPlayer(self.n, CONSTRUCTIONS[name])

    def make_solver(self, problem: Problem) -> Solver | None:
        from fewest.games.hotter_colder.solver import make_interval_solver

        return make_interval_solver(problem, self.n)

    def analyse_without_search(self, problem: Problem) -> Analysis | None:
        from fewest.games.hotter_colder.solver import bound_beyond_search

        return bound_beyond_search(problem, self.n)
