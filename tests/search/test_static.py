"""Static strategies, against a brute force over every subset of the guesses."""

import itertools
import json
import math
import random
from fractions import Fraction
from pathlib import Path

import pytest
from random_games import RandomCircle, RandomTable

import fewest
from fewest.check.recipes import check_recipes
from fewest.check.replay import check_tree
from fewest.games.registry import make_game
from fewest.games.table.game import Things
from fewest.games.table.overlapping import OverlappingTable
from fewest.games.table.saved import make_table_game
from fewest.model.problem import make_problem
from fewest.model.replies import ReplySource
from fewest.search import conflicts, static
from fewest.search.static import StaticSearch, write_static_tree
from fewest.util.deadline import DeadlinePassed, sending_progress_to
from fewest.util.errors import InputError, NoStrategyError, TooLargeError

EXAMPLES = Path(__file__).parents[2] / "examples"


def count_turns(rules, position, guesses, is_forced=False):
    """The length of the longest game that asks these guesses, by the game's own rules."""
    if rules.has_ended(position):
        return 0
    if rules.must_guess_secret and rules.count(position) == 1 and not is_forced:
        return 1
    if not guesses:
        return math.inf
    parts = rules.parts(position, guesses[0]).values()
    most = 0
    for part in parts:
        if most < math.inf:
            most = max(most, count_turns(rules, part, guesses[1:]))
    return 1 + most


def is_allowed(problem, guesses):
    turns = count_turns(problem.rules, problem.position, guesses, problem.has_first)
    return turns < math.inf and turns <= problem.state.left


def brute_force(problem):
    rules, first = problem.rules, [problem.first] if problem.has_first else []
    others = [guess for guess in rules.guesses(problem.position) if guess not in first]

    def find_least(chosen, rest, best):
        cost = sum(map(rules.cost, chosen))
        if cost >= best or len(chosen) > problem.state.left:
            return best
        if is_allowed(problem, chosen):
            return cost
        for at, guess in enumerate(rest):
            best = find_least([*chosen, guess], rest[at + 1 :], best)
        return best

    return find_least(first, others, math.inf)


def check_list(problem, found):
    assert len(set(found.guesses)) == len(found.guesses)
    assert sum(map(problem.rules.cost, found.guesses)) == found.upper
    assert not problem.has_first or found.guesses[0] == problem.first
    assert is_allowed(problem, found.guesses)
    tree = write_static_tree(problem, found.guesses)
    check_tree(tree, problem)
    check_recipes(tree, problem)
    if found.lower == found.upper:
        assert tree.fixed_guesses == tuple(map(problem.game.label, found.guesses))


def solve(problem):
    """The optimum. The bounds must enclose it whenever the search could be stopped."""
    found, seen = StaticSearch(problem), set()
    with sending_progress_to(lambda _: seen.add((found.lower, found.upper))):
        found.run()
    assert found.lower == found.upper
    assert all(lower <= found.upper <= upper for lower, upper in seen)
    check_list(problem, found)
    return found


def compare(problem):
    expected = brute_force(problem)
    if expected == math.inf:
        with pytest.raises(NoStrategyError):
            solve(problem)
        return
    found = solve(problem)
    assert found.upper == expected
    for spare in found.guesses[problem.has_first :]:
        assert not is_allowed(problem, [guess for guess in found.guesses if guess != spare])


def vary(game, seed):
    """The plain problem, and some with a cap, a move or a first guess."""
    chance, plain = random.Random(seed), make_problem(game)
    rules = plain.rules
    yield plain
    for _ in range(3):
        position, moves, first = plain.position, [], None
        if chance.random() < 0.4 and not rules.has_ended(position):
            guess = chance.choice(list(rules.guesses(position)))
            reply, position = chance.choice(list(rules.parts(position, guess).items()))
            moves = [(game.label(guess), game.reply_label(reply))]
        if chance.random() < 0.4 and not rules.has_ended(position):
            first = game.label(chance.choice(list(rules.guesses(position))))
        cap = chance.choice([None, 1, 2, 3, 3, 4, 5])
        yield make_problem(game, max_guesses=cap, first=first, moves=moves)


def make_table(seed, rows, tests, states, vague):
    chance = random.Random(seed)

    def make_cell():
        return chance.sample(
            states, chance.randint(2, len(states)) if chance.random() < vague else 1
        )

    things = Things(
        names=[f"r{row}" for row in range(rows)],
        tests=[f"t{test}" for test in range(tests)],
        cells=[[make_cell() for _ in range(tests)] for _ in range(rows)],
    )
    if seed % 2:
        things.targets = [chance.choice("xyz") for _ in range(rows)]
    if seed % 3:
        things.costs = [chance.choice([0, 1, 2, 3, 5, 8, "1/3", "2.5"]) for _ in range(tests)]
    return make_table_game(things)


@pytest.fixture(params=["greedy", "wasteful"])
def start(request, monkeypatch):
    """The greedy list is often the best, which would hide a search that misses lists."""
    if request.param == "wasteful":
        complete = StaticSearch._complete  # noqa: SLF001

        def complete_wastefully(self, chosen):
            every = list(range(len(self._conflicts.guesses)))
            return complete(self, chosen or (every if self._conflicts.find([]) else []))

        monkeypatch.setattr(StaticSearch, "_complete", complete_wastefully)


@pytest.mark.parametrize("confirm", [True, False])
def test_random_games(confirm, start):
    for seed in range(12):
        for game in (
            RandomTable(seed, confirm),
            RandomTable(seed, confirm, priced=True, most=5),
            RandomCircle(seed, confirm),
        ):
            for problem in vary(game, seed):
                compare(problem)


@pytest.mark.parametrize("vague", [0, 0.15, 0.5])
def test_random_tables(vague, start):
    for seed in range(12):
        for problem in vary(make_table(seed, 9, 7, "abc", vague), seed):
            compare(problem)


def test_with_the_local_search_first(start, monkeypatch):
    monkeypatch.setattr(static, "MIN_CELLS_FOR_HEAD_START", 0)
    for seed in range(6):
        for problem in vary(make_table(seed, 9, 7, "abc", 0.1), seed):
            compare(problem)


@pytest.mark.slow
@pytest.mark.parametrize("vague", [0, 0.05])
def test_larger_random_tables(vague, start):
    for seed in range(40):
        for problem in vary(make_table(seed, 24, 13, "abc", vague), seed):
            compare(problem)


def count_by_replies(game):
    columns = [[game.reply(guess, secret) for secret in game.secrets()] for guess in game.guesses()]
    for size in itertools.count(1):
        for subset in itertools.combinations(columns, size):
            if len(set(zip(*subset, strict=True))) == len(columns[0]):
                return size


@pytest.mark.parametrize(
    "game",
    [
        fewest.Tower(4),
        fewest.Mastermind(2, 6),
        fewest.Mastermind(3, 4),
        fewest.Mastermind(3, 3, whites=False),
        fewest.Mastermind(4, 3),
        fewest.BullsAndCows(3, 5),
    ],
)
def test_symmetric_games(game, start):
    assert solve(make_problem(game)).upper == count_by_replies(game)


def test_overlaps_that_no_pair_shows():
    cells = [[["a", "b"]], [["b", "c"]], [["a", "c"]]]
    game = OverlappingTable(Things(["x", "y", "z"], ["colour"], cells))
    assert solve(make_problem(game)).guesses == ["colour"]


@pytest.mark.parametrize(
    ("coins", "weighings"),
    [
        (3, 2),
        (4, 3),
        (9, 3),
        *(pytest.param(*each, marks=pytest.mark.slow) for each in [(12, 3), (13, 4)]),
    ],
)
def test_weighings(coins, weighings):
    game = make_game(str(EXAMPLES / "weighings.py"), [f"coins={coins}"])
    assert solve(make_problem(game)).upper == weighings


def test_zoo(data):
    game = fewest.read_table(data / "tables/zoo.csv", target="type")
    assert solve(make_problem(game)).upper == 5


@pytest.mark.slow
def test_greenwell_s_six_guesses_are_fewest():
    assert solve(make_problem(fewest.Mastermind())).upper == 6


def test_a_cap_counts_the_winning_guess():
    assert solve(make_problem(fewest.Tower(4), max_guesses=5)).upper == 4
    with pytest.raises(NoStrategyError, match="within 4 guesses, counting the winning guess"):
        solve(make_problem(fewest.Tower(4), max_guesses=4))
    assert solve(make_problem(fewest.Tower(1), max_guesses=1)).guesses == []
    assert solve(make_problem(fewest.Tower(1), max_guesses=1, first="A")).upper == 1
    assert solve(make_problem(fewest.Tower(2), max_guesses=1, moves=["AB=2"])).guesses == []


class Remainders(fewest.TableGame):
    confirm = False

    def __init__(self, count, prices):
        self.count, self.prices = count, prices

    def secrets(self):
        return range(self.count)

    def guesses(self):
        return self.prices

    def reply(self, guess, secret):
        return secret % guess

    def cost(self, guess):
        return self.prices[guess]


def test_a_cap_can_make_the_list_dearer():
    game = Remainders(600, {8: 0.1, 9: 0.1, 5: 0, 7: 0.2, 300: 1.5, 601: 4})
    values = [solve(make_problem(game, max_guesses=cap)).upper for cap in (None, 3, 2, 1)]
    assert values == [Fraction(2, 5), Fraction(8, 5), Fraction(8, 5), 4]
    free = Remainders(30, dict.fromkeys([2, 3, 5, 6], 0))
    assert sorted(solve(make_problem(free, max_guesses=2)).guesses) == [5, 6]


@pytest.mark.parametrize(("count", "prices", "length"), [(7, {2: 1, 3: 1}, 2), (2, {}, 0)])
def test_a_list_need_not_part_secrets_that_no_guess_separates(count, prices, length):
    assert solve(make_problem(Remainders(count, prices))).upper == length


def test_a_false_symmetry_is_refused():
    game = Remainders(30, dict.fromkeys([2, 3, 5], 1))
    game.symmetries = lambda: [(lambda guess: guess, lambda secret: 29 - secret)]
    with pytest.raises(InputError, match="symmetry 1 is false"):
        solve(make_problem(game))


def test_what_depends_on_replies_is_refused():
    with pytest.raises(InputError, match="position game"):
        StaticSearch(make_problem(fewest.HotterColder(10)))
    with pytest.raises(InputError, match="'consistent'"):
        StaticSearch(make_problem(fewest.Tower(), rule="consistent"))


def test_every_run_gives_the_same_list():
    first, second = (solve(make_problem(fewest.Mastermind(4, 5))) for _ in range(2))
    assert (first.guesses, first.nodes) == (second.guesses, second.nodes)


@pytest.mark.parametrize("stop", [DeadlinePassed, KeyboardInterrupt])
def test_it_can_be_stopped_inside_the_kernel(stop):
    problem = make_problem(fewest.Mastermind())
    found = StaticSearch(problem)

    def listen(_):
        if found.nodes > 50_000:
            raise stop

    with pytest.raises(stop), sending_progress_to(listen):
        found.run()
    assert found.lower == 5
    check_list(problem, found)


def test_samples_improve_the_list_where_no_matrix_fits(monkeypatch):
    def refuse(*_):
        raise TooLargeError

    monkeypatch.setattr(ReplySource, "check_fits", refuse)
    monkeypatch.setattr(conflicts, "MAX_FOUND", 1)  # for a poor greedy list
    monkeypatch.setattr(conflicts, "FAST_CELLS", 1 << 14)
    monkeypatch.setattr(static, "TURNS_PER_SAMPLE", 20)
    monkeypatch.setattr(static, "PATIENCE", 0.2)
    problem = make_problem(fewest.Mastermind(4, 5))
    found, uppers = StaticSearch(problem), set()
    with sending_progress_to(lambda _: uppers.add(found.upper)):
        found.run()
    assert found.nodes == 0
    assert 3 <= found.lower < found.upper < max(uppers - {math.inf})
    check_list(problem, found)


def test_the_tower_asks_its_first_four_orders(run):
    said = run("solve tower --static -o s.json --json").json
    assert said["guesses"] == ["ABCD", "ABDC", "ACBD", "ACDB"]
    assert (said["lower"], said["upper"], said["optimal"], said["worst"]) == (4, 4, True, 5)
    assert "it asks ABCD, ABDC, ACBD, ACDB" in run("verify s.json").out
    assert fewest.solve(fewest.Tower()).guesses is None


@pytest.mark.parametrize(
    ("listed", "reason"),
    [
        (["ABCD", "ABDC", "ACBD"], "does not settle"),
        (["ABCD", "ACBD", "ABDC", "ACDB"], "guess 2 is not always 'ACBD'"),
        (["ABCD", "ABDC", "ACBD", "ACDB", "ABCD"], "guess 5 is not always 'ABCD'"),
    ],
)
def test_a_false_list_does_not_verify(listed, reason, run, refused):
    run("solve tower --static -o s.json")
    saved = json.loads(Path("s.json").read_text())
    Path("s.json").write_text(json.dumps(saved | {"static": listed}))
    assert reason in refused("verify s.json", status=1)


def test_the_cheapest_tests_need_not_be_the_fewest():
    result = fewest.solve(Remainders(30, {2: 1, 3: 1, 5: 1.5, 30: 4}), static=True)
    assert (result.guesses, result.upper) == (["2", "3", "5"], Fraction(7, 2))
    assert "3 guesses, fixed beforehand at a cost of 3.5" in str(result)


def test_only_a_list_is_kept_in_place_of_a_list(run):
    run("solve tower -o s.json")
    assert run("solve tower --static --time-limit 0 -o s.json --json", 2).json["upper"] is None
    run("solve tower --static -o s.json")
    said = run("solve tower --static --time-limit 0 -o s.json --json").json
    assert (said["upper"], len(said["guesses"]), said["optimal"]) == (4, 4, False)


def test_ctrl_c_gives_the_list_so_far():
    def listen(activity):
        if activity.startswith("at least 5") and "fixed list" in activity:
            raise KeyboardInterrupt

    with pytest.raises(fewest.Interrupted) as stop, sending_progress_to(listen):
        fewest.solve(fewest.Mastermind(), static=True)
    result = stop.value.result
    assert result.lower == 5 < result.upper == len(result.guesses) == result.worst - 1
    assert result.remark == "it was interrupted"


@pytest.mark.parametrize(
    "more", ["--top 2", "--proof p.jsonl", "--checkpoint c", "--cluster local", "--objective size"]
)
def test_what_a_list_has_no_use_for_is_refused(more, refused):
    assert "cannot be used with" in refused(f"solve tower --static {more}")
