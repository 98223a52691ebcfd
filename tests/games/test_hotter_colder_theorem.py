"""Each step of docs/internals/hotter-colder-theorem.md, and what the commands take from it."""

import itertools
import random
from pathlib import Path

import numpy as np
import pytest
from brute_force import HotterColderRules

import fewest
from fewest.games.hotter_colder.bounds import bound_by_counting, bound_by_theorem, compute_optimum
from fewest.games.hotter_colder.constructions import (
    CONSTRUCTIONS,
    SWINGS,
    find_next_guess,
    play_all,
)
from fewest.games.hotter_colder.reach import Reach

BEST = CONSTRUCTIONS["best"]
LARGE = "hotter-colder n=500_000_000"


def swing(j):
    return 0 if j == 0 else 2 ** (j + 1) - 2 - swing(j - 1)


def has_room(n, number, room):
    return number - room >= 1 and number + room <= n


def is_ready(n, position, j):
    low, high, last = position
    return (
        high - low + 1 <= 2 ** (j + 1) - 1
        and (last - low) % 2 == 0
        and has_room(n, last, swing(j))
        and has_room(n, 2 * (low + 2**j - 1) - last, swing(j - 1))
    )


def list_positions(n):
    numbers = range(1, n + 1)
    return [(*ends, last) for ends in itertools.combinations(numbers, 2) for last in numbers]


def list_sizes(k):
    """Both ends of the range of n that takes k calls, with every remainder, and some between."""
    least, most = 3 * 2 ** (k - 3), min(3 * 2 ** (k - 2) - 1, 10**18)
    between = [random.Random(k + seed).randint(least, most) for seed in range(8)]
    return [*range(least, least + 4), *between, *range(most - 3, most + 1)]


def list_moves_of_best(game, secret):
    moves, last = [], None
    while guess := fewest.assist(game, moves=moves, strategy="best").guess:
        gain = 0 if last is None else abs(last - secret) - abs(int(guess) - secret)
        moves.append((guess, str((gain > 0) - (gain < 0))))
        last = int(guess)
    return moves


@pytest.mark.parametrize("j", range(7))
def test_the_counting_lemma_is_tight(j):
    n = 200
    sizes = Reach(n).find_level(j)[1:, 1 : n + 1] - np.arange(n)
    assert sizes.max() == 2 ** (j + 1) - 1


@pytest.mark.parametrize("j", range(3, 9))
def test_the_wall_lemma_is_nearly_tight(j):
    u = 2**j
    at_the_wall = Reach(4 * u).find_level(j)[:, 1]
    assert (at_the_wall[3 * u // 2 + 1 :] < u).all()
    assert at_the_wall[3 * u // 2 - 1] >= u


def test_the_wall_lemma_needs_three_calls():
    assert Reach(16).settles((1, 4, 7), 2)


@pytest.mark.parametrize("j", range(3, 8))
def test_the_steps_of_the_wall_lemma(j):
    u = 2**j
    for g in range(1, 4 * u):
        b = 3 * u // 4 + g // 2
        assert 2 * b < 3 * u // 2 + 1 + g
        least_h = next(h for h in itertools.count(1) if g + h >= 2 * (b - u // 2 + 1))
        assert least_h >= u // 2 + 1
        assert 2 * (u // 4) < least_h + 1


def test_the_lemmas_against_a_brute_force():
    n = 24
    rules = HotterColderRules(fewest.HotterColder(n))

    def settles(position, calls):
        return rules.value(position, calls) <= calls

    for last in range(1, n + 1):
        assert not any(settles((low, low + 7, last), 2) for low in range(1, n - 6))
    assert [last for last in range(11, n + 1) if settles((1, 8, last), 3)] == [11]
    assert not settles(rules.start, 5)
    assert settles(rules.start, 6)
    ready = [(each, j) for each in list_positions(n) for j in (1, 2, 3) if is_ready(n, each, j)]
    assert {j for _, j in ready} == {1, 2, 3}
    assert all(settles(position, j) for position, j in ready)


@pytest.mark.parametrize("n", [13, 23, 24, 47, 48, 60])
def test_the_lower_bound_holds_in_every_position(n):
    reach, sharper = Reach(n), 0
    for position in [(1, n, 0), *list_positions(n)]:
        bound = bound_by_theorem(n, position)
        assert not reach.settles(position, bound - 1)
        sharper += bound - bound_by_counting(position)
    assert sharper > 0


@pytest.mark.parametrize("k", range(6, 11))
def test_the_formula_equals_the_search(k):
    for n in (3 * 2 ** (k - 3), 2 ** (k - 1), 3 * 2 ** (k - 2) - 1):
        assert Reach(n).count_calls((1, n, 0)) == compute_optimum(n) == k


def test_the_swings():
    for j, found in enumerate(SWINGS.tolist()):
        assert found == swing(j) == 2 * (2 ** (j + 1) // 3)
        assert j < 2 or found == swing(j - 2) + 2**j


@pytest.mark.parametrize("n", [24, 45])
def test_the_halving_lemma(n):
    game, reach = fewest.HotterColder(n), Reach(n)
    for position in list_positions(n):
        j = next((j for j in range(1, 6) if is_ready(n, position, j)), None)
        if j is None:
            continue
        low, _, last = position
        mirror = 2 * (low + 2**j - 1) - last
        assert reach.settles(position, j)
        assert find_next_guess(BEST, n, position, 3) == mirror
        for part in game.parts(position, mirror).values():
            assert game.count(part) == 1 or (j > 1 and is_ready(n, part, j - 1))


@pytest.mark.parametrize("k", range(6, 62))
def test_the_opening_leaves_three_ready_positions(k):
    u, e = 2 ** (k - 2), swing(k - 3)
    for n in list_sizes(k):
        game, positions = fewest.HotterColder(n), [(1, n, 0)]
        for made in range(3):
            guesses = [find_next_guess(BEST, n, each, made) for each in positions]
            assert all(1 <= guess <= n for guess in guesses)
            parts = [game.parts(*each).values() for each in zip(positions, guesses, strict=True)]
            positions = [part for part in itertools.chain(*parts) if game.count(part) > 1]
        m = (n + n % 4 - u - 2) // 2
        assert positions == [(1, m - 1, 1 + e), (m + 1, n - u, n - e), (n - u + 2, n, n - e)]
        assert all(is_ready(n, position, k - 3) for position in positions)


def test_best_meets_the_bound_at_the_ends_of_each_block():
    games = []
    for k in range(6, 62):
        for n in list_sizes(k):
            marks = [3, (n - 2 ** (k - 2)) // 2, n - 2 ** (k - 2), n - 2]
            games += [(k, n, mark + step) for mark in marks for step in range(-2, 3)]
    allowed, n, secrets = np.array(games).T
    _, won = play_all(BEST, n, secrets, allowed)
    assert won.all()


def test_best_finishes_from_any_position():
    n = 30
    for position in random.Random(0).sample(list_positions(n), 100):
        secrets = np.arange(position[0], position[1] + 1)
        for made in (1, 2, 3):
            _, won = play_all(BEST, np.full_like(secrets, n), secrets, 12, position, made)
            assert won.all()


def test_every_large_n_is_optimal():
    for k in range(13, 62):
        for n in list_sizes(k):
            if n > 4000:
                found = fewest.solve(fewest.HotterColder(n))
                assert (found.lower, found.upper, found.assumptions) == (k, k, ())


def test_solve_names_the_theorem(run):
    out = run(f"solve {LARGE}").out
    assert "That is optimal" in out
    assert "Hotter Colder theorem" in out
    found = run(f"solve {LARGE} --max-guesses 30 --json").json
    assert found["optimal"]
    assert "Hotter Colder theorem" in found["remark"]
    assert run("solve hotter-colder n=500 --json").json["remark"] is None


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--max-guesses 29", 1, "within 29"),
        ("--max-guesses 29 --first 7", 1, "within 29"),
        ("--max-guesses 29 --move 7=0", 1, "within 29"),
        ("--proof p.jsonl", 2, "needs a search"),
        ("--top 3", 2, "needs a search"),
        ("--objective average", 2, "'average'"),
    ],
)
def test_what_a_large_n_refuses(options, status, words, refused):
    assert words in refused(f"solve {LARGE} {options}", status)
    assert not Path("p.jsonl").exists()


def test_a_large_strategy_is_not_written(run):
    found = run(f"solve {LARGE} -o s.json", 2)
    assert "That is optimal" in found.out
    assert "too large to write out" in found.err
    assert not Path("s.json").exists()


@pytest.mark.parametrize("played_out", [0, 1000])
@pytest.mark.parametrize("n", [24, 47, 50, 100])
def test_bounds_after_any_moves_enclose_the_value(n, played_out, monkeypatch):
    game, reach, chance = fewest.HotterColder(n), Reach(n), random.Random(n)
    monkeypatch.setattr("fewest.games.hotter_colder.solver.MAX_SEARCHED_N", 23)
    monkeypatch.setattr("fewest.games.hotter_colder.solver.MAX_PLAYED_OUT", played_out)
    for _ in range(15):
        position, moves = game.start(), []
        while game.count(position) > 1:
            bounds = fewest.solve(game, moves=moves)
            assert bounds.lower <= reach.count_calls(position) <= bounds.upper
            guess = chance.choice([int(bounds.first), chance.randint(1, n)])
            parts = game.parts(position, guess)
            bounds = fewest.solve(game, moves=moves, first=guess)
            assert bounds.lower <= 1 + max(map(reach.count_calls, parts.values())) <= bounds.upper
            reply = chance.choice(list(parts))
            position = parts[reply]
            moves.append((str(guess), str(reply)))


def test_advice_and_reviews_know_the_optimum():
    game = fewest.HotterColder(500_000_000)
    advice = fewest.assist(game)
    assert (advice.optimal, advice.upper) == (True, 30)
    reviewed = fewest.review(game, moves=list_moves_of_best(game, 500_000_000))
    assert [(move.grade, move.best) for move in reviewed[:2]] == [("best", 30), ("best", 29)]
    assert "mistake" not in {move.grade for move in reviewed}
