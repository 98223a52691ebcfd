"""First strategies and advice, where secrets have weights and guesses have costs."""

import math
import random
from collections import defaultdict

import pytest
from pruned_games import Faults, Noise, Priced, Traits, Weighted

import fewest
from fewest.model.problem import make_problem
from fewest.render.strategy import Strategy
from fewest.search.kernel import KernelSolver
from fewest.search.sketch import sketch_strategy
from fewest.search.steps import Search
from fewest.util.deadline import check_deadline, sending_progress_to


def play_greedily(game, secrets, breadth=1):
    """The total of the textbook rule; or of its rollout, which plays out so many tests."""
    if len(secrets) == 1:
        return 0
    weight, splits = sum(map(game.weight, secrets)), []
    for test in game.guesses():
        parts = defaultdict(list)
        for secret in secrets:
            parts[game.reply(test, secret)].append(secret)
        chances = [sum(map(game.weight, part)) / weight for part in parts.values()]
        if len(parts) > 1:
            bits = -math.fsum(chance * math.log2(chance) for chance in chances)
            splits.append((-bits / game.cost(test), test, list(parts.values())))

    def total(split, breadth):
        _, test, parts = split
        return game.cost(test) * weight + sum(play_greedily(game, p, breadth) for p in parts)

    best = sorted(splits)[:breadth]
    return total(min(best, key=lambda split: total(split, 1)) if breadth > 1 else best[0], breadth)


def make_faults(seed):
    """With no ties between tests, and no secrets alike."""
    game = Faults(1 + 60 * seed, 30, 40, 2 + seed % 2)
    game.weights = [game.chance.randint(100, 9000) for _ in game.secrets()]
    game.costs = game.chance.sample(range(100, 2000), 40)
    return game


@pytest.mark.parametrize("seed", range(4))
def test_the_named_rule_and_the_first_beams_are_the_textbooks(seed):
    game = make_faults(seed)
    greedy, rollout = (play_greedily(game, list(game.secrets()), breadth) for breadth in (1, 8))
    assert fewest.score(game, "information-per-cost").total == greedy
    solver = KernelSolver(make_problem(game, "average"))
    first, second = (solver.with_beam(w).search(solver.problem.state, math.inf) for w in (1, 2))
    assert first == greedy
    assert fewest.solve(game, objective="average").upper <= second <= rollout < greedy


def test_the_named_rule_takes_a_position_game():
    class Drilling(fewest.PositionGame):
        def start(self):
            return 1, 8

        def guesses(self, position):
            return range(*position)

        def parts(self, position, depth):
            return {"wet": (position[0], depth), "dry": (depth + 1, position[1])}

        def answer(self, position):
            return position[0] if position[0] == position[1] else None

        def count(self, position):
            return position[1] - position[0] + 1

        def cost(self, depth):
            return depth**2

    assert fewest.assist(Drilling(), strategy="entropy").guess == "4"
    assert fewest.assist(Drilling(), strategy="information-per-cost").guess == "1"


def test_advice_with_no_time_follows_the_weights():
    chance = random.Random(0)
    words = sorted({"".join(chance.choices("abcdefghijkl", k=5)) for _ in range(9000)})
    game = fewest.Wordle({word: 10**6 if word == words[4321] else 1 for word in words})
    assert fewest.assist(game, objective="average", time_limit=0).guess == words[4321]


class OftenRed(fewest.Mastermind):
    def weight(self, secret):
        return 10 if secret[0] == 0 else 1


class Colourblind(fewest.Mastermind):
    def reply(self, guess, secret):
        return super().reply(guess, secret)[0]


WORDS = sorted({"".join(random.Random(n).choices("aabcdeeé", k=4)) for n in range(300)})


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (fewest.Mastermind(4, 5), {}),
        (fewest.Mastermind(3, 5, whites=False), {"first": "112"}),
        (fewest.BullsAndCows(symbols=6), {"moves": ["0123=1,1"], "rule": "consistent"}),
        (fewest.Tower(5, count="misplaced"), {"objective": "losses", "max_guesses": 3}),
        (OftenRed(3, 5), {"objective": "average"}),
        (Colourblind(3, 4), {"objective": "size"}),
        (fewest.Wordle(WORDS), {"rule": "hard"}),
        (fewest.Wordle(WORDS, ["abcd"]), {"first": "abcd"}),
        (Weighted(3, 60, 70, 4), {"objective": "average"}),
        (Priced(0, 60, 60, 4), {"objective": "average"}),
        (Traits(0, 44, 60, 2), {"rule": "hard"}),
    ],
)
def test_a_sketch_is_a_valid_strategy(game, options):
    tree = sketch_strategy(make_problem(game, **options))
    checked = fewest.verify(Strategy(tree, game), game=game)
    assert (checked.valid, checked.upper) == (True, tree.value), checked.reason


def test_a_sketch_keeps_the_cap_and_finds_the_heavy_first():
    assert sketch_strategy(make_problem(fewest.Mastermind(), max_guesses=4)) is None
    game = Weighted(2, 200, 200, 3)
    by_weight, blind = (sketch_strategy(make_problem(game, aim)) for aim in ("average", "worst"))
    assert by_weight.tally.total < 0.8 * blind.tally.total


def test_a_sketch_names_a_false_win():
    game = Noise(0, 30, 30, 2)
    game.reply = lambda guess, secret: guess > secret
    with pytest.raises(fewest.InputError, match="same reply when it is right"):
        sketch_strategy(make_problem(game))


def test_a_large_game_has_its_sketch_before_any_other_work():
    search = Search(make_problem(fewest.Mastermind(5, 8), "average"))
    search.takes_any_strategy = True
    search.run()
    assert search.upper < 1.06 * 179_000  # the planner's first round reaches about that
    assert [step.name for step in search.steps if step.spent and step.name] == []


def test_a_tables_progress_is_an_average_as_its_result_is():
    rows = [
        ["name", "rate", "a", "b"],
        ["p", 600, "x", "x"],
        ["q", 300, "x", "y"],
        ["r", 100, "y", "y"],
    ]
    search, lines = Search(make_problem(fewest.read_table(rows, weight="rate"), "average")), []
    search.lower, search.upper = 1000, 1400
    with sending_progress_to(lines.append), search.working_for(10):
        check_deadline("searching")
    assert lines == ["at least 1, at most 1.4; searching"]
