"""What "accepted" is worth: the faults that the default oracle finds, and what a verdict covers."""

import random
import subprocess
import sys
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

import fewest
from fewest.model.problem import make_problem
from fewest.play.analyst import Analyst
from fewest.play.oracles import Adversary, make_dealer

# Searches 1..n by Hotter Colder's replies, or by "at most g?". It is wrong at one secret.
SEARCHER = r"""
#include <cstdio>
#include <cstdlib>
#include <unistd.h>
int ask(long long guess) {
  int reply;
  printf("? %lld\n", guess), fflush(stdout);
  if (scanf("%d", &reply) != 1) exit(0);
  return reply;
}
int main(int, char** words) {
  long long low = 1, high;
  if (scanf("%lld", &high) != 1) return 1;
  srand(getpid());
  while (low < high) {
    long long sum = low + high, guess = *words[1] == 'r' ? low + rand() % (high - low) : sum / 2;
    if (*words[1] == 'h') {
      ask(low);
      int reply = ask(high);
      if (reply >= 0) low = sum / 2 + reply;
      if (reply <= 0) high = (sum + reply) / 2;
    } else if (ask(guess)) high = guess;
    else low = guess + 1;
  }
  printf("! %lld\n", low + (low == atoll(words[2])));
}
"""
FIRST_THAT_FITS = """
from itertools import permutations
input()
orders = ["".join(order) for order in permutations("ABCD")]
while True:
    guess = orders[0]
    print("?", guess, flush=True)
    placed = int(input())
    orders = [o for o in orders if sum(a == b for a, b in zip(o, guess)) == placed]
"""


class Positions(fewest.PositionGame):
    """Find a number by "at most g?". The parts come in no order of size."""

    def __init__(self, n):
        self.n = n

    def start(self):
        return 1, self.n

    def guesses(self, position):
        return range(*position)

    def parts(self, position, guess):
        low, high = position
        parts = [(1, (low, guess)), (0, (guess + 1, high))]
        return dict(parts if (high - low).bit_length() % 2 else parts[::-1])

    def answer(self, position):
        return position[0] if position[0] == position[1] else None

    def count(self, position):
        return position[1] - position[0] + 1

    def parse_guess(self, text):
        return int(text)

    def header(self):
        return str(self.n)


class Thousands(Positions):
    """Each number stands for a thousand secrets."""

    def count(self, position):
        return 1000 * super().count(position)


class Listed(fewest.TableGame):
    confirm = False

    def __init__(self, n):
        self.n = n

    def secrets(self):
        return range(1, self.n + 1)

    def reply(self, guess, secret):
        return int(secret <= guess)

    def header(self):
        return str(self.n)


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    program = tmp_path_factory.mktemp("searcher") / "a.out"
    subprocess.run(["c++", "-xc++", "-o", program, "-"], input=SEARCHER, text=True, check=True)
    return program


@pytest.fixture
def hasty(monkeypatch):
    """The adversary does not search, which would take its full time in a large game."""
    monkeypatch.setattr("fewest.contest.examiner.SECONDS_TO_REPLY", 0)


def python(source):
    return [sys.executable, "-S", "-E", "-c", source]


def test_the_first_order_that_fits_is_rejected(run):
    Path("player.py").write_text(FIRST_THAT_FITS)
    command = f"--json --time-limit 60 -- {sys.executable} -S player.py"
    assert run(f"judge tower {command}", 1).json["verdict"] == "too-many-guesses"
    lenient = run(f"judge tower --oracle adversary {command}").json
    assert lenient["complete"] is False
    assert "covers 1 of 24 secrets" in lenient["message"]
    assert "not a guarantee" in lenient["message"]


@pytest.mark.parametrize(
    ("kind", "n"),
    [
        (fewest.HotterColder, 21),
        (fewest.HotterColder, 10**18),
        (Positions, 21),
        (Positions, 10**18),
        (Listed, 21),
        pytest.param(Listed, 2500, marks=pytest.mark.slow),
    ],
)
def test_a_fault_at_either_end_is_found(searcher, hasty, kind, n):
    way = "hotter" if kind is fewest.HotterColder else "split"
    options = {"max_guesses": 130, "sample": 3, "seed": 1, "time_limit": 60}
    for faulty in (1, 2, n - 1, n):
        judged = fewest.judge(kind(n), [searcher, way, str(faulty)], **options)
        assert judged.verdict == "wrong-answer"
        assert f"not '{faulty}'" in judged.message
        assert "This verdict covers" in judged.message
    judged = fewest.judge(kind(n), [searcher, way, "0"], **options)
    assert (judged.verdict, judged.complete) == ("accepted", n == 21)
    assert ("covers 21 of 21 secrets" in judged.message) == (n == 21)
    assert ("not a guarantee" in judged.message) == (n != 21)


@pytest.mark.parametrize("kind", [fewest.HotterColder, Positions, Listed])
def test_every_secret_is_played_if_there_is_time(searcher, hasty, kind, monkeypatch):
    monkeypatch.setattr("fewest.contest.examiner.FEW_SECRETS", 20)
    monkeypatch.setattr("fewest.contest.examiner.THOROUGH_SAMPLE", 2)
    program = [searcher, "hotter" if kind is fewest.HotterColder else "split", "17"]
    options = {"max_guesses": 130, "seed": 1, "time_limit": 60}
    assert "not '17'" in fewest.judge(kind(47), program, **options).message
    monkeypatch.setattr("fewest.contest.examiner.SECONDS_TO_MEASURE", 0)
    monkeypatch.setattr("fewest.contest.examiner.SECONDS_FOR_ALL", 0)
    judged = fewest.judge(kind(47), [*program[:2], "0"], **options)
    assert (judged.verdict, judged.complete) == ("accepted", False)


@pytest.mark.slow
def test_one_fault_among_thousands_is_found(searcher, hasty):
    judged = fewest.judge(Listed(2047), [searcher, "split", "1900"], max_guesses=11, seed=1)
    assert "not '1900'" in judged.message


@pytest.mark.parametrize("kind", [Positions, Listed])
@pytest.mark.parametrize("oracle", ["thorough", "every"])
def test_a_randomised_program_gets_a_verdict(searcher, kind, oracle):
    options = {"oracle": oracle, "max_guesses": 40, "time_limit": 60}
    judged = fewest.judge(kind(30), [searcher, "random", "0"], **options)
    assert judged.verdict == "accepted"
    assert "does not always play alike" in judged.message
    assert "not a guarantee" in judged.message
    assert judged.complete == ("covers 30 of 30" in judged.message)
    assert judged.complete or kind is Positions
    options["max_guesses"] = 5
    assert (
        fewest.judge(kind(30), [searcher, "random", "0"], **options).verdict == "too-many-guesses"
    )


def test_one_line_may_cover_many_secrets(searcher):
    player = [searcher, "split", "0"]
    assert "1,000 of 4,000" in fewest.judge(Thousands(4), player, oracle="adversary").message
    for oracle in ("every", "thorough"):
        judged = fewest.judge(Thousands(4), player, oracle=oracle, sample=30, seed=1)
        assert judged.complete
        assert "4,000 of 4,000" in judged.message


def test_a_secret_that_is_drawn_twice_counts_once(searcher):
    judged = fewest.judge(Listed(3), [searcher, "split", "0"], oracle="random", sample=30, seed=1)
    assert (judged.games, judged.complete) == (30, True)
    assert "covers 3 of 3 secrets" in judged.message


def test_a_table_whose_rows_overlap(tmp_path):
    (tmp_path / "t.csv").write_text("name,wings,legs\nant,yes|no,six\nbat,yes,two\neel,no,none")
    game = fewest.read_table(tmp_path / "t.csv")
    player = """
input(); print('? wings', flush=True); wings = input(); print('? legs', flush=True)
print('!', dict(six='ant' if wings in WINGS else 'bat', two='bat', none='eel')[input()])
"""
    for wings, verdict in (("yes no", "accepted"), ("yes", "wrong-answer"), ("no", "wrong-answer")):
        judged = fewest.judge(
            game, python(f"WINGS = {wings!r}{player}"), max_guesses=2, time_limit=60
        )
        assert (judged.verdict, judged.complete) == (verdict, verdict == "accepted")


@pytest.mark.parametrize(
    "game",
    [fewest.Tower(5), fewest.Mastermind(), fewest.Mastermind(repeats=False), fewest.BullsAndCows()],
)
def test_the_extremes_of_codes_are_those_of_the_list(game):
    secrets = list(game.secrets())
    oracles = make_dealer(game, "any", (), random.Random(1)).deal_extremes_and_sample(0)
    assert [oracle.list_covered()[0] for oracle in oracles] == [*secrets[:2], *secrets[-2:]]


def test_a_tower_that_cannot_be_listed_is_played_at_both_ends():
    game, pieces = fewest.Tower(50), tuple(range(50))
    dealer = make_dealer(game, "any", (), random.Random(1))
    secrets = {oracle.name_secret() for oracle in dealer.deal_extremes_and_sample(7)}
    assert len(secrets) == 11
    assert {game.label(pieces), game.label(pieces[::-1])} < secrets


def test_a_judgement_needs_only_its_first_fields():
    assert not fewest.Judgement(verdict="accepted", games=1, worst=1, message="").complete


@pytest.mark.slow
@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    ("game", "lines", "lost"),
    [
        (fewest.Mastermind(), "? 1122", "number 99997,"),
        (fewest.HotterColder(), "? 1\n? 2", "first losing"),
    ],
)
def test_a_program_that_repeats_itself_gets_its_verdict(game, lines, lost):
    player = python(f"while True: print({lines!r})")
    judged = fewest.judge(game, player, max_guesses=100_000, time_limit=250)
    assert (judged.verdict, judged.worst) == ("too-many-guesses", 100_000)
    assert lost in judged.message


def test_a_repeated_guess_leaves_the_adversary_no_more_to_carry():
    problem = make_problem(fewest.Tower())
    adversary = Adversary(problem, Analyst(problem, 1), None)
    for _ in range(50):
        adversary.reply((0, 1, 2, 3))
    assert len(adversary.position.history) == 1


class Drawn(fewest.TableGame):
    confirm = False

    def __init__(self, seed):
        chance = random.Random(seed)
        self.replies = [[chance.randrange(2) for _ in range(9)] for _ in range(3)]
        self.replies += [[int(secret == one) for secret in range(9)] for one in range(9)]
        self.costs = [chance.choice([1, 9]) for _ in self.replies]
        self.weights = [chance.choice([1, 1, 40]) for _ in range(9)]

    def secrets(self):
        return range(9)

    def guesses(self):
        return range(12)

    def reply(self, guess, secret):
        return self.replies[guess][secret]

    def cost(self, guess):
        return self.costs[guess]

    def weight(self, secret):
        return self.weights[secret]


@pytest.mark.parametrize("objective", ["worst", "average"])
def test_the_adversary_keeps_to_the_cap(objective):
    def divide(game, secrets, guess):
        return [tuple(s for s in secrets if game.reply(guess, s) == reply) for reply in (0, 1)]

    def weigh(game, secrets):
        return sum(map(game.weight, secrets)) if objective == "average" else 1

    @cache
    def value(game, secrets, left):
        if len(secrets) == 1:
            return 0
        combine = sum if objective == "average" else max
        splits = ((guess, divide(game, secrets, guess)) for guess in range(12) if left)
        return min(
            (
                game.cost(guess) * weigh(game, secrets)
                + combine(value(game, part, left - 1) for part in parts)
                for guess, parts in splits
                if all(parts)
            ),
            default=float("inf"),
        )

    def rate(game, part, left):
        lost = value(game, part, left) == float("inf")
        return lost, Fraction(value(game, part, 9 if lost else left), weigh(game, part))

    for game in map(Drawn, range(15)):
        parts = divide(game, range(9), 0)
        for cap in range(1, 6) if all(parts) else ():
            match = fewest.Match(game, objective=objective, max_guesses=cap, threads=1)
            rates = [rate(game, part, cap - 1) for part in parts]
            assert rates[int(match.guess(0))] == max(rates)
