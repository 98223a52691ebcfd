"""The kernel's pruning rules, on games that are large enough to need them.

The reference solver is too slow at these sizes. Instead the checker confirms each optimum, from a
strategy and a proof, and the kernel's counters show that the games reach every rule.
"""

import bisect
import collections
import functools
import itertools
import math
from fractions import Fraction
from typing import NamedTuple

import pytest
from pruned_games import Anagrams, Families, Faults, Noise, Priced, Rings, Traits, Uneven, Weighted
from random_games import seeds

import fewest
from fewest.model.problem import make_problem
from fewest.model.solver import find_optimum
from fewest.search._core import Pruning, Query
from fewest.search.kernel import KernelSolver
from fewest.search.reference import solve_by_reference

SWITCHES = [name for name in vars(Pruning) if not name.startswith("_")]
OBJECTIVES = ("worst", "average")


# Only these helpers use the solver's private interface.
def make_solver(case, without=(), cache_bytes=4 << 20):
    """One thread and a cache of a fixed size, so every run takes the same course."""
    problem = make_problem(case.game, case.objective, case.rule, case.max_guesses)
    return KernelSolver(problem, threads=1, without=without, cache_bytes=cache_bytes)


def search(solver, limit):
    return solver.search(solver.problem.state, limit)


def search_with_beam(solver, width):
    return search(solver.with_beam(width), math.inf)


def rank_values(solver, count):
    return [value for orbit, value in solver.rank(solver.problem.state, count) for _ in orbit][
        :count
    ]


def read_counters(solver):
    return solver.engine.counters


class Trap(Noise):
    """Under the hard rule, the same candidates are reached with more or fewer guesses still legal.

    Every secret has the one trait, so a guess that has it too rules out all guesses that lack it.
    Guessing a secret tells only whether it is right. Some of the other guesses, which all lack the
    trait, have an earlier copy that has it.
    """

    def __init__(self, seed, secrets, guesses, *, copies):
        super().__init__(seed, secrets, guesses, 3, skew=2)
        self.with_trait = secrets + copies
        self.cells = [[0] * secrets] * secrets + self.cells[:copies] + self.cells

    def traits(self, guess):
        return {"trap"} if guess < self.with_trait else set()


class Case(NamedTuple):
    game: fewest.TableGame
    objective: str
    rule: str = "any"
    max_guesses: int | None = None


def straddle(game, guesses):
    """The game with the most secrets for which so many guesses suffice, and with one secret more.

    Very few strategies are left there, so a rule that wrongly drops a guess changes the worst case.
    The kernel finds the place, but is not trusted: the checker confirms the value on both sides.
    """

    def is_too_hard(count):
        return find_optimum(make_solver(Case(game.keep_secrets(count), "worst"))) > guesses

    too_many = bisect.bisect_left(range(game.count), True, lo=2, key=is_too_hard)
    return [Case(game.keep_secrets(count), "worst") for count in (too_many - 1, too_many)]


def make_cases(game, rule="any", max_guesses=None):
    return [Case(game, objective, rule, max_guesses) for objective in OBJECTIVES]


def cap_tightly(game):
    """The average under the least cap that can be met, where the guesses left matter most."""
    return [Case(game, "average", max_guesses=find_optimum(make_solver(Case(game, "worst"))))]


# For each kind of game: how many seeds, and what makes a seed's cases.
KINDS = {
    "noise": (3, lambda seed: make_cases(Noise(seed, 60, 70, 4, skew=2.5))),
    "capped": (2, lambda seed: make_cases(Noise(seed, 50, 60, 4, skew=2.5), max_guesses=5)),
    "tightly-capped": (8, lambda seed: cap_tightly(Noise(seed, 40, 40, 3, skew=4))),
    "consistent": (2, lambda seed: make_cases(Noise(seed, 70, 70, 3, skew=2), "consistent")),
    "hard": (2, lambda seed: make_cases(Traits(seed, 44, 60, 2), "hard")),
    "hard-trap": (5, lambda seed: make_cases(Trap(seed, 40, 18, copies=12), "hard")),
    "known": (2, lambda seed: make_cases(Noise(seed, 44, 14, 3, skew=1.5, confirm=False))),
    "priced-known": (2, lambda seed: make_cases(Priced(seed, 80, 10, 4, confirm=False))),
    "priced": (2, lambda seed: make_cases(Priced(seed, 18, 18, 3))),
    "weighted": (4, lambda seed: [Case(Weighted(seed, 70, 90, 5, skew=1.8), "average")]),
    "weighted-tightly": (4, lambda seed: cap_tightly(Weighted(seed, 40, 70, 4, skew=3))),
    "weighted-widely": (4, lambda seed: [Case(Weighted(seed, 90, 140, 70, skew=1.2), "average")]),
    "weighted-consistent": (
        2,
        lambda seed: [Case(Weighted(seed, 70, 70, 3, skew=2), "average", "consistent")],
    ),
    "faults": (6, lambda seed: [Case(Faults(seed, 24, 18, 2 + seed // 2), "average")]),
    "rings": (4, lambda seed: make_cases(Rings(seed, 3, 16, 3))),
    "mastermind": (2, lambda seed: make_cases(fewest.Mastermind(3, 5 + seed))),
    "images": (1, lambda _: make_cases(fewest.Mastermind(3, 4, whites=False))),
    "anagrams": (1, lambda seed: make_cases(Anagrams(seed, 140, 140, 60))),
    "siblings": (1, lambda seed: [Case(Anagrams(seed, 300, 300, 90, apart=14), "average")]),
    "uneven": (4, lambda seed: make_cases(Uneven(seed, 50, 150, 6 + seed))),
    "uneven-consistent": (3, lambda seed: make_cases(Uneven(seed, 90, 90, 5), "consistent")),
    "uneven-tightly": (3, lambda seed: cap_tightly(Uneven(seed, 40, 120, 5))),
    "hundreds": (1, lambda _: make_cases(fewest.Mastermind(4, 5))),
    "large": (2, lambda seed: make_cases(Noise(seed, 110, 140, 8, skew=1.8))),
    "three-guesses": (6, lambda seed: straddle(Noise(seed, 40, 100, 5, skew=1.8), 3)),
    "four-guesses": (6, lambda seed: straddle(Noise(seed, 80, 80, 4, skew=1.8), 4)),
    "three-for-families": (8, lambda seed: straddle(Families(seed, 40, 200, 12, together=0.5), 3)),
    "four-for-families": (4, lambda seed: straddle(Families(seed, 80, 80, 6, together=0.7), 4)),
}
GAMES = [(kind, seed) for kind, (count, _) in KINDS.items() for seed in range(count)]


@functools.cache
def list_cases(kind, seed):
    _, cases_for_seed = KINDS[kind]
    return cases_for_seed(seed)


def prove_optimum(case, folder):
    """The optimum, as the checker confirms it from a strategy and a proof."""
    proof = folder / "proof.jsonl"
    result = fewest.solve(
        case.game,
        objective=case.objective,
        rule=case.rule,
        max_guesses=case.max_guesses,
        proof=proof,
        threads=1,
    )
    checked = fewest.verify(result.strategy, proof, game=case.game)
    assert checked.valid, checked.reason
    assert checked.lower == checked.upper == result.upper
    return checked.upper


def check_answers(solver, optimum):
    """Asks questions that would each trip over a false bound that an earlier one had cached."""
    assert search_with_beam(solver, 2) >= optimum
    # A search that just fails returns a lower bound, and the optimum is the only true one.
    assert search(solver, optimum - Fraction(1, solver.scale)) == optimum
    assert search(solver, optimum) == optimum
    assert find_optimum(solver) == optimum
    assert rank_values(solver, 2)[0] == optimum


def count_events(cases, without=()):
    totals = collections.Counter()
    for case in cases:
        solver = make_solver(case, without)
        check_answers(solver, find_optimum(make_solver(case)))
        totals.update(read_counters(solver))
    return totals


@pytest.mark.parametrize(("kind", "seed"), GAMES)
def test_the_checker_confirms_the_optimum_with_each_rule_on_or_off(kind, seed, tmp_path):
    for case in list_cases(kind, seed):
        optimum = prove_optimum(case, tmp_path)
        check_answers(make_solver(case), optimum)
        for switch in SWITCHES:
            assert find_optimum(make_solver(case, without=[switch])) == optimum, switch


@pytest.mark.parametrize("seed", seeds(12, 200))
def test_weights_and_costs_agree_with_the_reference(seed):
    cases = [
        Case(Weighted(seed, 13, 18, 3, skew=2), "average", max_guesses=[None, 4, 5][seed % 3]),
        Case(Weighted(seed, 14, 16, 3, skew=2), "losses", max_guesses=2 + seed % 3),
        Case(Priced(seed, 10, 10, 3), "average"),
        Case(Faults(seed, 12, 11, 2 + seed // 4 % 3), "average"),
    ]
    for case in cases:
        expected = solve_by_reference(
            case.game, case.objective, "any", case.max_guesses or math.inf
        )
        for without in [[], *([switch] for switch in SWITCHES)]:
            assert find_optimum(make_solver(case, without)) == expected, without


def list_small_classic_cases(seed):
    """Tiers need many guesses, and the reference few, so one game repeats its 22.

    The first copies differ from the originals, as they cannot win. Later ones add nothing.
    """
    return [
        Case(
            Uneven(seed + 1, 22, 22, 8).repeat_guesses(12),
            "average",
            max_guesses=[None, 5][seed % 2],
        ),
        Case(Uneven(seed, 14, 20, 4), "losses", max_guesses=3),
        Case(Noise(seed, 21, 21, 2, skew=1.3), "average"),
        *make_cases(Uneven(seed, 20, 20, 4), "consistent"),
    ]


@pytest.mark.parametrize("seed", seeds(2, 30, release=200))
def test_classic_games_agree_with_the_reference(seed):
    for case in list_small_classic_cases(seed):
        each_once = case.game.keep_guesses(44)
        expected = solve_by_reference(
            each_once, case.objective, case.rule, case.max_guesses or math.inf
        )
        for without in [[], *([switch] for switch in SWITCHES)]:
            assert find_optimum(make_solver(case, without)) == expected, without


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 3, 5])
def test_tiers_by_the_sizes_of_large_parts_agree_with_the_reference(seed):
    game = Noise(seed, 22, 22, 4, skew=5)
    solver = make_solver(Case(game.repeat_guesses(12), "average"))
    check_answers(solver, solve_by_reference(game.repeat_guesses(2), "average", "any", math.inf))
    assert read_counters(solver)["tiers_sizes_drop"] > 0


def test_those_games_reach_the_rules_of_classic_games():
    totals = count_events(case for seed in range(2) for case in list_small_classic_cases(seed))
    events = "sieve_drop", "tiers_drop", "rooms_bound", "shares_foretold"
    assert [event for event in events if not totals[event]] == []


def test_these_games_reach_every_rule_and_path():
    totals = count_events(case for game in GAMES for case in list_cases(*game))
    assert [event for event, count in totals.items() if count == 0] == []


def test_a_search_may_outgrow_its_cache():
    case = Case(fewest.Mastermind(4, 7), "average")
    solver = make_solver(case, ["sieve"], cache_bytes=5_400_000)  # grows at about 17,000 records
    check_answers(solver, 11228)  # Ville, arXiv 1305.1010
    assert solver.engine.cache_growths > 0


def test_each_switch_silences_its_rule_and_those_that_it_serves():
    kinds = "mastermind", "three-for-families", "images", "anagrams", "faults"
    cases = [case for kind in kinds for case in list_cases(kind, 0)]

    def list_active_rules(without):
        totals = count_events(cases, without)
        return {event.split("_")[0] for event, count in totals.items() if count > 0} - {"path"}

    rules = list_active_rules([])
    served = {
        "cache": {"images"},
        "scan": {"similar", "tiers", "shares", "rooms"},
        "stages": {"similar", "shares"},
        "sieve": {"tiers"},
    }
    for switch in SWITCHES:
        expected = {switch.split("_")[0], *served.get(switch, ())}
        assert rules - list_active_rules([switch]) == expected


def test_guesses_that_share_a_subgroup_get_all_the_symmetries_that_fix_them():
    """One solver meets every second guess, so it hands most of them another's subgroup."""
    game = fewest.Mastermind(3, 5)
    problem = make_problem(game, "average")
    solver, codes = KernelSolver(problem), list(problem.rules.all_guesses)
    colours = sorted({colour for code in codes for colour in code})
    group = [
        {code: tuple(recolour[colours.index(code[peg])] for peg in pegs) for code in codes}
        for pegs in itertools.permutations(range(3))
        for recolour in itertools.permutations(colours)
    ]
    for second in codes:
        history = (codes[0], second)
        fixing = [each for each in group if all(each[guess] == guess for guess in history)]
        query = Query([*range(len(codes))], list(map(codes.index, history)), 99, 0, 0)
        found = solver.engine.find_orbits(query)
        expected = [min(each[code] for each in fixing) for code in codes]
        assert len(set(zip(found, expected, strict=True))) == len(set(found)) == len(set(expected))
