"""Plays seeded games of Dordle and its larger kin, by `assist`'s advice and by greedy rules."""

import argparse
import gc
import os
import resource
import statistics
import time
from functools import partial
from pathlib import Path
from random import Random

import fewest
from fewest.model.variants.game import vary
from fewest.play.coach import THINKING_TIME, Coach

ALLOWANCE = 5  # guesses, beside one for each board


def play(game, coach, secrets):
    """Returns the seconds that each move took."""
    moves, seconds, unsolved = [], [], set(secrets)
    while unsolved:
        started = time.monotonic()
        label = coach.advise(moves, None).advice.guess
        seconds.append(time.monotonic() - started)
        guess = game.parse_guess(label)
        replies = [
            game.reply_label(game.reply(guess, each)) if each in unsolved else "-"
            for each in secrets
        ]
        moves.append((label, "/".join(replies)))
        unsolved.discard(guess)
    gc.collect()  # so that the peak is one game's
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", type=int, nargs="*", default=[2, 4, 8])
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=THINKING_TIME, help="for a move")
    parser.add_argument("--rules", nargs="*", default=["entropy"])
    asked = parser.parse_args()
    lists = Path(os.environ["FEWEST_DATA"]) / "wordle"
    game = fewest.Wordle(lists / "answers-2315.txt", lists / "guesses-12972.txt")
    print("| boards | player | average | behind the advice | over the allowance | slowest move |")
    print("| --- " * 6 + "|")
    for boards in asked.boards:
        chance, words = Random(asked.seed), list(game.secrets())
        dealt = [chance.choices(words, k=boards) for _ in range(asked.games)]
        for rule in (None, *asked.rules):
            coach = partial(Coach, vary(game, 0, boards), "average", "any", rule, asked.seconds, 1)
            games = [play(game, coach(), secrets) for secrets in dealt]
            lengths = list(map(len, games))
            if rule is None:
                advised = lengths
            behind = [theirs - ours for theirs, ours in zip(lengths, advised, strict=True)]
            lost = sum(length > boards + ALLOWANCE for length in lengths)
            cells = [
                boards,
                rule or "advice",
                summarise(lengths),
                summarise(behind) if rule else "",
            ]
            cells += [lost, f"{max(map(max, games)):.2f} s"]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


def summarise(values):
    """The mean, and its standard error."""
    return f"{statistics.mean(values):.3f} ± {statistics.stdev(values) / len(values) ** 0.5:.3f}"


if __name__ == "__main__":
    main()
