import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from random_games import RandomTable

import fewest
from fewest.search.reference import solve_by_reference

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "game", ["higher_lower.py n=9", "coins.py", "sorting.py items=3", "liar.py n=5 lies=1"]
)
def test_every_command_takes_a_python_game(game, run):
    shutil.copy(EXAMPLES / game.split()[0], ".")
    solved = run(f"solve {game} -o s.json --json").json
    value, first = solved["upper"], solved["first"]
    assert run(f"score {game} --strategy s.json --json").json["worst"] == value
    assert run(f"assist {game} --json").json["upper"] == value
    moves = " ".join(f"--move '{move}'" for move in run(f"sample {game} --count 1").out.split())
    assert {move["grade"] for move in run(f"review {game} {moves} --json").json["moves"]} == {
        "best"
    }
    assert f"1. {first}" in run("show s.json --format key").out


def test_a_game_is_finalised_when_the_command_ends(run_alone):
    source = (EXAMPLES / "higher_lower.py").read_text()
    diary = """
class Diary:
    def __init__(self):
        self.me, self.file = self, open("diary.txt", "w", buffering=1)

    def __del__(self):
        self.file.write("closed\\n")

diary = Diary()
"""
    Path("game.py").write_text(source + diary)
    assert run_alone("solve game.py --json")["upper"] == 7
    assert Path("diary.txt").read_text() == "closed\n"


def test_opening_a_file_runs_no_code(run, refused):
    source = (EXAMPLES / "higher_lower.py").read_text()
    Path("mine.py").write_text(f"{source}\nopen('ran', 'w').close()")
    run("solve mine.py -o s.json")
    Path("ran").unlink()
    assert "--game" in refused("verify s.json")
    assert "at most 7 guesses" in run("show s.json").out
    assert not Path("ran").exists()


START = "import fewest\nclass Mine(fewest.TableGame):\n    def secrets(self): return range(4)\n"
EGGS = (EXAMPLES / "eggs.py").read_text()
HIGHER = START + "    def reply(self, guess, secret): return (secret > guess) - (secret < guess)\n"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (START + "    def reply(self, guess, secret): return 1 // (guess - 2 * secret + 1)",
         "reply(guess=1, secret=1) raised ZeroDivisionError: "),
        (START + "    def reply(self, guess, secret): return oops", "mine.py, line 4"),
        (START + "    def reply(self, guess, secret): return [guess]", "hashable"),
        (START + "    def reply(self, guess): return 1", "write def reply(self, guess, secret)"),
        (START + "    def reply(self, guess, secret): return secret > guess", "confirm = False"),
        (START, "must define reply()"),
        (START + "  oops(", "line 4"),
        ("import missing_module", "ModuleNotFoundError"),
        (HIGHER + "    size = 4", "size must be a method"),
        (START + "    def reply(self, guess, secret): pass", "`return` missing"),
        (HIGHER + "    def secrets(self): pass", "secrets() gave 'None'"),
        (EGGS + "    def answer(self, position): return False", "must give None"),
        (EGGS + "    def lower_bound(self, position): return position[1] ** 2", "lower_bound() is too high"),
        ("x = 1", "defines no subclass"),
        (HIGHER + "class Other(Mine): pass", "mine.py:Mine"),
        (HIGHER + "    def symmetries(self): return [lambda x: 3 - x]", "'1' on '0' gets '-1', but"),
        (HIGHER + "    def symmetries(self): return [lambda x: x + 1]", "which is not a guess"),
        (HIGHER + "    def cost(self, guess): return -1", "0 or more"),
        (HIGHER + "    def label(self, item): return 'x'", "two guesses have the label"),
        (HIGHER + "    def guesses(self): return [1]", "every secret to be a guess"),
        (HIGHER + "    def secrets(self): return [1, 1, 2]", "repeats '1'"),
    ],
)  # fmt: skip
def test_mistakes_are_told_in_the_authors_terms(source, words, refused):
    Path("mine.py").write_text(source)
    assert words in refused("solve mine.py")


def test_a_wrong_fast_table_proves_nothing(tmp_path, monkeypatch):
    class Coarse(fewest.TableGame):
        def secrets(self):
            return range(7)

        def reply(self, guess, secret):
            return (secret > guess) - (secret < guess)

        def table(self, guesses, secrets):
            return np.array([[int(guess != secret) for guess in guesses] for secret in secrets])

    with pytest.raises(fewest.InputError, match="disagrees with reply"):
        fewest.solve(Coarse())
    monkeypatch.setattr("fewest.model.replies.compare_with_reply", lambda *_, **__: True)
    assert fewest.solve(Coarse(), proof=tmp_path / "p.jsonl").lower == 7
    assert not fewest.verify(tmp_path / "p.jsonl", game=Coarse(), checker="plain").valid
    with pytest.raises(fewest.InputError, match="disagrees with reply"):
        fewest.verify(tmp_path / "p.jsonl", game=Coarse())


class WrongCell(fewest.TableGame):
    """Guess 599 reveals the secret for a cost of 3. By `table` it does not, and the optimum is 4."""

    confirm = False

    def secrets(self):
        return range(1024)

    def guesses(self):
        return range(600)

    def cost(self, guess):
        return 1 if guess == 0 else 3

    def reply(self, guess, secret):
        return secret if guess == 599 else (secret // 32, secret % 32, 0)[min(guess, 2)]

    def table(self, guesses, secrets):
        g, s = np.array(guesses), np.array(secrets)[:, None]
        return np.select([g == 0, g == 1, g == 599], [s // 32, s % 32, s + (s == 700)])


def test_one_wrong_cell_is_named_or_else_assumed_away(tmp_path, monkeypatch):
    cell = "disagrees with reply.* guess '599' on the secret '700'"
    with pytest.raises(fewest.InputError, match=cell):
        fewest.solve(WrongCell())
    monkeypatch.setattr("fewest.model.replies.MAX_CHECKING", 0)
    found = fewest.solve(WrongCell(), proof=tmp_path / "p.jsonl")
    assert (found.lower, found.assumptions) == (4, ("table() agrees with reply()",))
    assert "optimal if table() agrees with reply()" in str(found)
    with pytest.raises(fewest.InputError, match=cell):
        fewest.verify(tmp_path / "p.jsonl", game=WrongCell())


def test_a_table_that_is_checked_or_inherited_is_no_assumption():
    class Mended(WrongCell):
        def table(self, guesses, secrets):
            return super().table(guesses, secrets) - np.outer(
                np.equal(secrets, 700), np.equal(guesses, 599)
            )

    class Pegs(fewest.Mastermind):
        pass

    found = fewest.solve(Mended())
    assert (found.upper, found.assumptions, fewest.solve(Pegs()).assumptions) == (3, (), ())


def test_rounded_weights_are_an_assumption(tmp_path, recwarn):
    class Zipf(fewest.Mastermind):
        def weight(self, secret):
            return Fraction(1, int(self.label(secret)))

    found = fewest.solve(Zipf(3, 4), objective="average", proof=tmp_path / "p.jsonl")
    [assumption] = found.assumptions
    assert assumption.startswith("the weights are rounded to multiples of 0.0")
    assert f"optimal if {assumption}" in str(found)
    assert fewest.verify(tmp_path / "p.jsonl", game=Zipf(3, 4)).assumptions == found.assumptions


def test_natural_arguments():
    result = fewest.solve(fewest.HotterColder(9), moves=None)
    assert fewest.verify(result).upper == 4
    assert fewest.show(result) == fewest.show(result.strategy)
    assert result.strategy.guess(0, 1) == result.strategy.guess("same", "hotter")


def test_a_default_of_zero_takes_a_fraction(run):
    source = (EXAMPLES / "higher_lower.py").read_text().replace("n: int = 100", "n=3, tax=0")
    source = source.replace("self.n = n", "self.n, self.cost = n, lambda guess: 1 + tax")
    Path("taxed.py").write_text(source)
    assert run("solve taxed.py tax=0.01 --json").json["exact"]["upper"] == "101/50"
    assert run("solve taxed.py n=7 tax=2 --json").json["upper"] == 9


class Parities(fewest.TableGame):
    """No guess tells 0 from 6, or 1 from 7."""

    confirm = False

    def secrets(self):
        return range(8)

    def guesses(self):
        return 2, 3

    def reply(self, guess, secret):
        return secret % guess


class TabulatedParities(Parities):
    def table(self, guesses, secrets):
        return np.remainder.outer(secrets, guesses)


@pytest.mark.parametrize("game", [Parities(), TabulatedParities()])
def test_secrets_that_no_guess_separates_share_an_ending(game, tmp_path):
    result = fewest.solve(game, proof=tmp_path / "p")
    assert str(result).endswith("so each group shares an answer:\n  0, 6\n  1, 7")
    checked = fewest.verify(result.strategy, tmp_path / "p", game=game)
    assert (checked.optimal, checked.upper) == (True, 2)
    assert fewest.assist(game, moves=["2=1", "3=1"]).answer == "1 or 7"
    assert fewest.score(game, "entropy").worst == 2


@pytest.mark.parametrize(("say", "wrong"), [("low", 0), ("high", 0), ("wrong", 6)])
def test_a_player_may_name_any_secret_of_a_shared_ending(say, wrong):
    def player(game):
        two, three = (yield 2), (yield 3)
        fitting = [secret for secret in range(8) if (secret % 2, secret % 3) == (two, three)]
        return {"low": fitting[0], "high": fitting[-1], "wrong": 0}[say]

    assert fewest.score(Parities(), player).wrong == wrong


@pytest.mark.parametrize("seed", range(25))
def test_shared_endings_agree_with_the_reference(seed):
    game = RandomTable(seed, confirm=False, priced=True, most=7)
    game.target = game.kinds.__getitem__
    for objective in ("worst", "average", "size"):
        found = fewest.solve(game, objective=objective)
        assert found.upper == solve_by_reference(game, objective)
