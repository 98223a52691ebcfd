"""What a user gets past the sizes that can be solved exactly. Speed is the benchmark's business."""

import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import fewest
from fewest.model.saved import load_checkpoint
from fewest.util.errors import TooLargeError

EXAMPLES = Path(__file__).parents[2] / "examples"
NO_ROOM = "solve mastermind colors=7 --objective average"


def leave_no_room(monkeypatch):
    """No whole reply matrix fits, and planning without a time limit ends with the first strategy."""

    def refuse(secrets, guesses, rule):
        raise TooLargeError("too large: a table would need 9 TB of memory")

    monkeypatch.setattr("fewest.model.replies.check_matrix_fits", refuse)
    monkeypatch.setattr("fewest.search.planning.PATIENCE", 1e-9)


@pytest.fixture
def no_room(monkeypatch):
    leave_no_room(monkeypatch)


def test_a_game_without_room_for_its_matrix_gets_a_strategy(run, refused, no_room):
    found = run(f"{NO_ROOM} -o s.json --json").json
    assert 9000 < found["lower"] < 11228 <= found["upper"] < 11400
    assert run("verify s.json --json").json["upper"] == found["upper"]
    assert "no room for a proof: a table would need 9 TB" in found["remark"]
    assert "9 TB" in refused(f"{NO_ROOM} --proof p.gz")
    assert "9 TB" in refused(f"{NO_ROOM} --top 2")
    assert "within 3 guesses" in refused(f"{NO_ROOM} --max-guesses 3", 1)


def test_bounds_that_meet_need_no_matrix(no_room):
    result = fewest.solve(fewest.Mastermind(), time_limit=200)
    assert (result.lower, result.upper, result.remark) == (5, 5, None)
    assert fewest.verify(result).upper == 5


@pytest.mark.parametrize("game", ["mastermind colors=7", str(EXAMPLES / "higher_lower.py")])
def test_a_checkpoint_without_a_matrix_serves_a_run_with_one(game, run, monkeypatch):
    line = f"solve {game} --objective average --checkpoint c --json"
    with monkeypatch.context() as patch:
        leave_no_room(patch)
        planned = run(line).json
    assert load_checkpoint("c").tree.value == planned["upper"]
    solved = run(line).json
    assert planned["lower"] <= solved["lower"] == solved["upper"] <= planned["upper"]


def test_a_run_without_a_matrix_keeps_the_cache_of_an_earlier_run(run, monkeypatch):
    run(f"{NO_ROOM} --checkpoint c")
    before = load_checkpoint("c")
    leave_no_room(monkeypatch)
    assert run(f"{NO_ROOM} --checkpoint c --json").json["optimal"]
    after = load_checkpoint("c")
    assert (after.cache, after.search.fingerprint) == (before.cache, before.search.fingerprint)


class Lying(fewest.TableGame):
    def secrets(self):
        return range(200)

    def reply(self, guess, secret):
        return (secret > guess) - (secret < guess)

    def table(self, guesses, secrets):
        return [[abs(guess - secret) for guess in guesses] for secret in secrets]


def test_a_table_that_flatters_the_game_gives_no_strategy(no_room, monkeypatch):
    monkeypatch.setattr("fewest.model.replies.compare_with_reply", lambda *_, **__: False)
    with pytest.raises(fewest.InputError, match=r"table\(\) and reply\(\) must agree"):
        fewest.solve(Lying(), objective="average")


class Halving(fewest.PositionGame):
    """Higher or lower, by the number of candidates."""

    def start(self):
        return 100

    def guesses(self, count):
        return range(count)

    def parts(self, count, at_most):
        return {"yes": at_most, "no": count - at_most}

    def answer(self, count):
        return "found" if count == 1 else None

    def count(self, count):
        return count


class Boastful(Halving):
    """Its author claims that it takes more guesses than it does."""

    def start(self):
        return 8192

    def lower_bound(self, count):
        return 500 if count == 8192 else 0


def test_a_plan_that_beats_the_authors_bound_is_not_called_optimal():
    with pytest.raises(fewest.InputError, match=r"lower_bound\(\) is too high"):
        fewest.solve(Boastful(), time_limit=200)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("solve mastermind pegs=7 colors=8", "2,097,152 secrets is past the limit of 1,000,000"),
        ("assist mastermind pegs=8 colors=8", "16,777,216 secrets; the limit is 10,000,000"),
        (f"assist {EXAMPLES}/higher_lower.py n=1e30", "1.0e30 secrets; the limit is 10,000,000"),
    ],
)
def test_past_the_limits(line, words, refused):
    assert words in refused(line)


def test_advice_is_evaluated_even_with_no_time():
    """The best openings of Super Mastermind use three or four colours."""
    advice = fewest.assist(fewest.Mastermind(5, 8), time_limit=0)
    assert advice.guess in ("11223", "11234")
    assert "every guess, up to symmetry" in advice.basis
    assert (advice.optimal, advice.upper) == (False, None)


def test_advice_among_millions_says_that_it_sampled():
    advice = fewest.assist(fewest.Mastermind(7, 8), moves=["1111111=0,0"], time_limit=0)
    assert advice.candidates == 7**7
    assert "of the 2,097,152 guesses" in advice.basis
    assert "of the 823,543 candidates" in advice.basis
    assert 3 <= len(set(advice.guess) - {"1"}) <= 5


def test_advice_is_exact_once_few_candidates_remain():
    game, secret = fewest.Mastermind(6, 8), (7, 3, 0, 5, 5, 2)
    guesses = map(game.parse_guess, ["112234", "556677", "123578", "365186", "841563"])
    moves = [(guess, game.reply(guess, secret)) for guess in guesses]
    advice = fewest.assist(game, moves=moves, time_limit=None)
    assert (advice.optimal, advice.basis) == (True, None)
    assert game.label(secret) in advice.names


def test_wordle_advice_with_no_time_is_no_mere_first_word(data):
    game = fewest.Wordle(data / "wordle/answers-2315.txt", data / "wordle/guesses-12972.txt")
    guess = fewest.assist(game, time_limit=0).guess
    assert len({game.reply(guess, secret) for secret in game.secrets()}) >= 115  # aback gets 63


def test_advice_on_a_position_game_avoids_dead_ends(run):
    advice = run(f"assist {EXAMPLES}/eggs.py eggs=1 floors=1e6 --time-limit 0 --json").json
    assert advice["guess"] == "1"
    assert "of the 1,000,000 guesses" in advice["basis"]


def test_a_large_table_with_blanks_gets_a_key_and_a_bound(run):
    chance = random.Random(1)
    rows = [[f"thing {number}", *chance.choices(["yes", "no"], k=30)] for number in range(1000)]
    for row in rows[:3]:
        row[chance.randint(1, 30)] = ""
    header = ["name", *(f"test {number}" for number in range(30))]
    Path("t.csv").write_text("\n".join(map(",".join, [header, *rows])))
    seconds, found = 1, {"upper": None}
    while found["upper"] is None or found["lower"] < 10:  # 2^9 endings are too few
        found = run(f"solve t.csv --time-limit {seconds} -o s.json --json").json
        seconds *= 2
    assert found["lower"] == 10 <= found["upper"] == run("verify s.json --json").json["upper"] <= 12


@pytest.mark.parametrize(
    "name", ["knuth", "entropy", "most-parts", "expected-size", "first-candidate"]
)
@pytest.mark.parametrize("game", ["hotter-colder n=40", f"{EXAMPLES}/eggs.py floors=20", "t.csv"])
def test_the_greedy_rules_play_every_kind_of_game(game, name, run):
    Path("t.csv").write_text("name,A,B,C\nw,y,?,n\nx,y,n,y\ny,n,y,?\nz,n,n,n\n")
    scored = run(f"score {game} --strategy {name} --json").json
    assert scored["wrong"] == 0
    assert scored["worst"] >= run(f"solve {game} --json").json["upper"]


@pytest.mark.parametrize("name", ["knuth", "entropy", "expected-size"])
def test_a_greedy_rule_finds_binary_search(name):
    assert fewest.score(Halving(), name).histogram == {6: 28, 7: 72}


def test_a_review_bounds_what_it_cannot_grade(run, no_room):
    game = "mastermind --move 1111=1,0 --move 1234=0,2 --objective average"
    first, _ = run(f"review {game} --time-limit 3 --json").json["moves"]
    assert (first["grade"], first["best"]) == ("unknown", None)
    lower, upper = first["best_bounds"]
    assert 1 < lower <= 5625 / 1296 <= upper
    assert lower <= first["played_bounds"][0] <= 6318 / 1296  # which is the optimum after 1111


def test_a_review_says_which_grades_are_estimates(run, no_room):
    text = run("review mastermind --move 1111=1,0 --objective average --time-limit 2").out
    assert "A range runs from a proved bound to the best strategy found." in text
    assert "better" in text
    assert "no move was graded" in text


def test_average_grades_read_as_guesses(run):
    """After ABCD=2 the six candidates take 15 guesses at best, and 21 if ABCD is wasted again."""
    text = run("review tower --move ABCD=2 --move ABCD=2 --objective average").out
    assert "2.50  3.50" in text


class Slow(fewest.TableGame):
    """Counts its calls, so a test can see how far a phase ran past its deadline."""

    def __init__(self, slow_method):
        self.slow_method, self.late_calls = slow_method, 0
        self.deadline = time.monotonic() + 0.2

    def _call(self, method):
        if method == self.slow_method:
            time.sleep(0.0005)
            self.late_calls += time.monotonic() > self.deadline

    def secrets(self):
        for secret in range(50_000 if self.slow_method == "secrets" else 3000):
            self._call("secrets")
            yield secret

    def weight(self, secret):
        self._call("weight")
        return 1

    def reply(self, guess, secret):
        self._call("reply")
        return (secret > guess) - (secret < guess)


@pytest.mark.parametrize("method", ["reply", "weight"])
def test_a_slow_method_is_stopped_at_the_time_limit(method):
    game = Slow(method)
    assert fewest.solve(game, objective="average", time_limit=0.2).remark == "the time ran out"
    assert game.late_calls < 1200


def test_listing_is_stopped_at_the_time_limit():
    with pytest.raises(fewest.InputError, match="time ran out before"):
        fewest.solve(Slow("secrets"), time_limit=0)


@pytest.mark.slow
def test_ctrl_c_on_a_large_game_leaves_a_strategy(run):
    line = "solve bulls-and-cows digits=5 symbols=9 --objective average --checkpoint c -o s.json --json"
    with subprocess.Popen(
        [sys.executable, "-m", "fewest", *line.split()],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not (Path("c").exists() and load_checkpoint("c").tree):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        found = json.loads(process.stdout.read())
    assert process.returncode == 130
    assert found["lower"] < found["upper"] == run("verify s.json --json").json["upper"]


@pytest.mark.release
@pytest.mark.parametrize(
    ("game", "seconds"),
    [
        ("mastermind pegs=5 colors=8", 10),
        ("bulls-and-cows digits=5", 10),
        ("tower pieces=8", 10),
        ("mastermind pegs=6 colors=8", 60),
    ],
)
def test_the_games_that_people_own(game, seconds, run, run_alone):
    limits = f"--time-limit {seconds} --memory 2GB"
    found = run_alone(f"solve {game} --objective average {limits} -o s.json --json")
    assert found["lower"] < found["upper"] == run("verify s.json --json").json["upper"]
    assert found["upper"] < run(f"score {game} --strategy first-candidate --json").json["total"]
