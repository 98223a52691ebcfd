from __future__ import annotations

from collections.abc import Callable

from .replay import FIRST_STEPS, read_headers, read_line, replay, write_line
from .solution_data import REPEATS


def play_games(choose: Callable[[int, int, int, int, int], int]) -> None:
    """`choose` is given n, the lowest and highest candidates, the last guess and the guesses made."""
    for header in read_headers():
        if header in FIRST_STEPS:
            replay(header)
            continue
        n = int(header)
        low, high, last, made = 1, n, 0, -REPEATS
        while low < high:
            guess = choose(n, low, high, last, max(made, 0))
            write_line(b"? %d" % guess)
            reply = int(read_line())
            if last not in (0, guess):
                side = reply if guess > last else -reply  # of the midpoint, that the secret is on
                if side >= 0:
                    low = max(low, (guess + last + side + 1) // 2)
                if side <= 0:
                    high = min(high, (guess + last + side) // 2)
            last, made = guess, made + 1
        write_line(b"! %d" % low)
