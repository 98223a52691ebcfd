"""The compiled search against the reference solver. Also run under the sanitizers."""

import itertools
import math
import random
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from random_games import RandomTable, random_problems, seeds

import fewest
from fewest.model.problem import State, make_problem
from fewest.model.solver import find_optimum, find_value_after
from fewest.model.tree import write_tree
from fewest.render.strategy import Strategy
from fewest.search import _core
from fewest.search.engine import number_replies
from fewest.search.kernel import KernelSolver
from fewest.search.reference import solve_by_reference

RULES = [name for name in vars(_core.Pruning) if not name.startswith("_")]
OBJECTIVES = ("worst", "average")


def best_strategy(solver):
    optimum = find_optimum(solver)
    tree = write_tree(solver.problem, solver.play_best(optimum))
    assert tree.value == optimum
    return Strategy(tree, solver.problem.game)


def variations(problem, monkeypatch):
    for simd in _core.instruction_sets():
        monkeypatch.setenv("FEWEST_SIMD", simd)
        yield KernelSolver(problem)
    monkeypatch.delenv("FEWEST_SIMD")
    for rule in RULES:
        yield KernelSolver(problem, without=[rule])
    yield KernelSolver(problem, cache_bytes=256)
    yield KernelSolver(problem, threads=3)


@pytest.mark.parametrize("seed", seeds(3, 40))
def test_equals_the_reference(seed, monkeypatch):
    for (game, rule), objective in itertools.product(random_problems(seed), OBJECTIVES):
        for cap in (None, 1, 2, 3, 4):
            expected = solve_by_reference(game, objective, rule, cap or math.inf)
            problem = make_problem(game, objective, rule, cap)
            for solver in variations(problem, monkeypatch):
                assert find_optimum(solver) == expected, (game, rule, objective, cap)
            if expected != math.inf:
                assert fewest.verify(best_strategy(solver)).upper == expected


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(
    ("game", "rule", "cap"),
    [
        (fewest.Tower(5), "any", None),
        (fewest.Tower(5), "consistent", None),
        (fewest.Mastermind(4, 3), "any", 4),
        (fewest.Mastermind(3, 5), "any", None),
        (fewest.Mastermind(3, 4, whites=False), "consistent", None),
        (fewest.BullsAndCows(3, 6), "any", 5),
    ],
)
def test_the_strategy_does_not_depend_on_how_it_was_found(game, rule, cap, objective, monkeypatch):
    solvers = variations(make_problem(game, objective, rule, cap), monkeypatch)
    first, *others = map(best_strategy, solvers)
    assert fewest.verify(first).valid
    assert all(strategy == first for strategy in others)


class ManyReplies(fewest.TableGame):
    """Two guesses are enough only through the one guess that separates everything."""

    def __init__(self, secrets, replies, separator):
        chance = random.Random(secrets)
        self.count = secrets
        self.cells = [
            [chance.randrange(replies) for _ in range(secrets)] for _ in range(secrets + 70)
        ]
        if separator:
            self.cells[-3] = list(range(secrets))

    def secrets(self):
        return range(self.count)

    def guesses(self):
        return range(len(self.cells))

    def reply(self, guess, secret):
        return -1 if guess == secret else self.cells[guess][secret]


@pytest.mark.parametrize(
    ("dtype", "values"), [("u1", 7), ("u1", 255), ("u1", 256), ("u2", 700), ("u4", 70_000)]
)
def test_replies_are_numbered_as_they_first_appear(dtype, values):
    given = np.random.default_rng(values).integers(0, values, (3000, 128)).astype(dtype)
    plain, common_first = given.copy(), given.copy()
    most = number_replies(plain, False)
    assert most == number_replies(common_first, True) == max(len(set(each)) for each in given.T)
    for replies, numbers, others in zip(given.T, plain.T, common_first.T, strict=True):
        expected = {}
        assert numbers.tolist() == [expected.setdefault(each, len(expected)) for each in replies]
        assert len(set(zip(numbers, others, strict=True))) == len(expected)
        assert set(others) == set(numbers)


@pytest.mark.parametrize("secrets", [40, 255, 256, 300])
def test_a_guess_may_have_hundreds_of_replies(secrets, monkeypatch):
    game = ManyReplies(secrets, 20, separator=True)
    for objective, expected in (("worst", 2), ("average", 2 * secrets)):
        for simd in _core.instruction_sets():
            monkeypatch.setenv("FEWEST_SIMD", simd)
            assert find_optimum(KernelSolver(make_problem(game, objective))) == expected


@pytest.mark.parametrize(("secrets", "replies"), [(60, 5), (120, 17), (200, 40), (420, 600)])
def test_the_scans_agree_with_the_search_that_has_none(secrets, replies, monkeypatch):
    problem = make_problem(ManyReplies(secrets, replies, separator=False), "average")
    expected = find_optimum(KernelSolver(problem, without=["scan", "candidates"]))
    for simd in _core.instruction_sets():
        monkeypatch.setenv("FEWEST_SIMD", simd)
        assert find_optimum(KernelSolver(problem)) == expected


@pytest.mark.parametrize("seed", range(30))
def test_moves_and_a_first_guess(seed):
    game = RandomTable(seed, most=10)
    chance = random.Random(seed)
    guess, secret = chance.choice(game.guesses()), chance.choice(game.secrets())

    def value_with_reply(reply, objective):
        rest = RandomTable(seed, most=10)
        rest.secrets = lambda: [s for s in game.secrets() if game.reply(guess, s) == reply]
        return 0 if reply == "win" else solve_by_reference(rest, objective)

    reply = game.reply(guess, secret)
    replies = {game.reply(guess, s) for s in game.secrets()}
    for objective, charge, combine in (("worst", 1, max), ("average", game.count, sum)):
        after = fewest.solve(game, objective=objective, moves=[(guess, reply)])
        assert after.upper == value_with_reply(reply, objective)
        forced = fewest.solve(game, objective=objective, first=guess)
        assert forced.first == str(guess)
        assert forced.upper == charge + combine(value_with_reply(r, objective) for r in replies)


def test_threads_agree_on_a_search_that_outgrows_its_first_cache():
    problem = make_problem(fewest.Mastermind(4, 6), "average")
    alone, together = (KernelSolver(problem, threads, cache_bytes=2 << 20) for threads in (1, 4))
    assert best_strategy(alone) == best_strategy(together)
    assert find_optimum(together) == 5625


@pytest.mark.parametrize("seed", range(12))
def test_top_equals_trying_each_first_guess(seed):
    for (game, rule), objective in itertools.product(random_problems(seed), OBJECTIVES):
        solver = KernelSolver(problem := make_problem(game, objective, rule, 4), threads=2)
        rules, start = problem.rules, problem.position
        if rules.has_ended(start) or find_optimum(solver) == math.inf:
            continue
        useful = [
            g
            for g in rules.guesses(start)
            if start.indices
            not in [part.indices for part in rules.parts(start, g).values() if not part.won]
        ]
        values = {guess: find_value_after(solver, State(start, 4), guess) for guess in useful}
        top = [(each, value) for orbit, value in solver.rank(problem.state, 4) for each in orbit]
        assert [value for _, value in top[:4]] == sorted(
            v for v in values.values() if v < math.inf
        )[:4]
        assert all(values[guess] == value for guess, value in top)


@pytest.mark.parametrize("seed", range(30))
def test_nogoods_change_no_worst_case(seed):
    """Sized so that three guesses are only just enough, or only just too few."""
    problem = make_problem(ManyReplies(15 + seed, 2 + seed // 8, separator=False))
    plain, pruned = KernelSolver(problem, without=["nogoods"]), KernelSolver(problem, threads=2)
    assert best_strategy(plain) == best_strategy(pruned)


def test_nogoods_travel_with_a_dump():
    problem = make_problem(ManyReplies(60, 4, separator=False))
    first, told, untold = (KernelSolver(problem, without=["cache"]) for _ in range(3))
    first.start_journal()
    optimum = find_optimum(first)
    assert first.dump_changes(999) == first.dump(999) != b""
    told.load(first.dump(999))
    told.load(b"\xff" * 32 + b"\x03" + b"\0" * 7 + b"\x07" * 24 + b"\x09" * 8)  # nonsense
    assert told.dump(999) == first.dump(999)
    assert find_optimum(told) == find_optimum(untold) == optimum
    assert told.nodes < untold.nodes


@pytest.mark.parametrize("seed", range(6))
def test_searching_after_a_guess_equals_valuing_its_parts(seed):
    for (game, rule), objective, cap in itertools.product(
        random_problems(seed), OBJECTIVES, (None, 3)
    ):
        solver = KernelSolver(problem := make_problem(game, objective, rule, cap))
        start = problem.position
        for guess in () if problem.rules.has_ended(start) else problem.rules.guesses(start):
            value = find_value_after(solver, problem.state, guess)
            search = partial(solver.search_after, problem.state, guess)
            if value == math.inf:
                assert search(10**6) > 10**6
            else:
                just_below = value - Fraction(1, 1000)
                assert search(value) <= value
                assert not value or search(just_below) > just_below
