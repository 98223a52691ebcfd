"""What sets the checker apart from the search, and its compiled form beside its plain one."""

import random
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from forger import verify_with_both
from pruned_games import Anagrams, Families, Noise, Priced, Rings, Traits
from test_proofs import WORDS, read, write

import fewest
from fewest.check.table import Table
from fewest.model.problem import make_problem

ROOT = Path(__file__).parents[2]


class LessSymmetric(fewest.Mastermind):
    """With all its symmetries, its proof would be too short to need images."""

    def symmetries(self):
        return list(super().symmetries())[:4]


LARGER = [
    (Noise(0, 50, 300, 4, skew=2), "average", "any", None),
    (Noise(1, 90, 90, 20, skew=1.4), "average", "consistent", None),
    (Noise(2, 70, 70, 30, skew=1.3), "worst", "any", None),
    (Noise(3, 300, 310, 280, skew=1.01), "losses", "any", 2),
    (Noise(4, 44, 40, 3, confirm=False), "size", "any", None),
    (Anagrams(0, 140, 140, 60), "losses", "any", 3),
    (Families(0, 40, 200, 12, together=0.8), "worst", "any", None),
    (Priced(5, 18, 18, 3), "average", "any", None),
    (Traits(6, 44, 60, 2), "average", "hard", 6),
    (Rings(9, 3, 8, 2), "average", "any", None),
    (LessSymmetric(3, 4, whites=False), "worst", "any", None),
]


def alter(lines, chance):
    """One line is dropped, or claims a little more or less, or rests on something else."""
    place = chance.randrange(1, len(lines))
    line = lines[place]
    changes = [None]
    if "lower" in line:
        changes += [line | {"lower": str(Fraction(line["lower"]) + by)} for by in (1, 1, -1)]
        changes.append(line | {"left": chance.randint(1, 4)})
    for key, value in line.items():
        if isinstance(value, list) and value:
            dropped = chance.randrange(len(value))
            changes.append(line | {key: value[:dropped] + value[dropped + 1 :]})
    changed = chance.choice(changes)
    return [*lines[:place], *([changed] if changed else []), *lines[place + 1 :]]


@pytest.mark.parametrize("case", range(len(LARGER)))
@pytest.mark.parametrize("rounds", [4, pytest.param(60, marks=pytest.mark.slow)])
def test_the_checkers_agree_on_altered_proofs(case, rounds, tmp_path):
    game, objective, rule, cap = LARGER[case]
    path, chance = tmp_path / "p.jsonl", random.Random(case)
    result = fewest.solve(game, objective=objective, rule=rule, max_guesses=cap, proof=path)
    assert verify_with_both(path, game=game).lower == result.upper
    lines = read(path)
    for _ in range(rounds):
        write(path, alter(lines, chance))
        verify_with_both(path, game=game)
    write(path, [*lines, lines[-1] | {"lower": result.upper + 1}])
    assert "show only" in verify_with_both(path, game=game).reason


@pytest.mark.parametrize(
    ("case", "key"), [(0, "ahead"), (1, "ahead"), (6, "cites"), (9, "undo"), (10, "undo")]
)
def test_those_proofs_use_each_kind_of_ground(case, key, tmp_path):
    game, objective, *_ = LARGER[case]
    fewest.solve(game, objective=objective, proof=tmp_path / "p.jsonl", threads=1)
    assert any({"lower", key} <= line.keys() for line in read(tmp_path / "p.jsonl"))


@pytest.mark.parametrize("threads", [1, 4])
def test_the_earliest_false_line_is_named_on_any_number_of_threads(threads, tmp_path, monkeypatch):
    monkeypatch.setattr("fewest.check.compiled.CLAIMS_AT_ONCE", 100)
    path = tmp_path / "p.jsonl"
    fewest.solve(fewest.Mastermind(), objective="average", proof=path, threads=threads)
    assert fewest.verify(path, threads=threads).lower == 5625
    lines = read(path)
    first, *others = [at for at, line in enumerate(lines) if "lower" in line][430:440]
    for at in (first, *others):
        lines[at]["lower"] += 50
    lines[others[-1] + 1] = {"nonsense": 1}
    write(path, lines)
    assert f"line {first + 1}: " in fewest.verify(path, threads=threads).reason


def test_the_compiled_checker_includes_nothing_of_the_search():
    sources = list((ROOT / "cpp/check").iterdir())
    included = {
        name for path in sources for name in re.findall(r'#include "(.*)"', path.read_text())
    }
    assert included <= {path.name for path in sources}


def test_the_manual_counts_the_trusted_lines():
    manual = (ROOT / "docs/internals/proofs.md").read_text()
    for folder, pattern in (("cpp/check/", "*pp"), ("src/fewest/check/", "*.py")):
        stated = int(re.search(rf"\| `{folder}` \| ([\d,]+) ", manual)[1].replace(",", ""))
        lines = sum(len(path.read_text().splitlines()) for path in (ROOT / folder).glob(pattern))
        assert abs(lines - stated) <= 100


def plant_bug(monkeypatch):
    """Every fast table of Mastermind forgets the white pegs."""

    def tabulate(game, guesses, secrets):
        return (np.array(secrets)[:, None] == np.array(guesses)).sum(axis=2).astype(np.uint8)

    def tabulate_numbers(game, guesses, secrets):
        codes = np.array(list(game.secrets()))
        return tabulate(game, codes[guesses], codes[secrets])

    monkeypatch.setattr(fewest.Mastermind, "table", tabulate, raising=False)
    monkeypatch.setattr(fewest.Mastermind, "tabulate_numbers", tabulate_numbers, raising=False)


def prove_without_whites(pegs, colors, path):
    """A proof that is true of the table with the bug."""
    fewest.solve(fewest.Mastermind(pegs, colors, whites=False), proof=path)
    header, *rest = read(path)
    header["game"]["parameters"]["whites"] = True
    write(path, [header, *rest])


def test_a_bug_in_a_small_games_fast_table_fools_no_checker(tmp_path, monkeypatch):
    prove_without_whites(2, 3, path := tmp_path / "p.jsonl")
    assert read(path)[0]["lower"] == 4
    plant_bug(monkeypatch)
    assert not verify_with_both(path).valid


def test_a_bug_in_a_large_games_fast_table_is_found_by_the_sample(tmp_path, monkeypatch):
    fewest.solve(fewest.Mastermind(), proof=(path := tmp_path / "p.jsonl"))
    assert fewest.verify(path).sampled
    plant_bug(monkeypatch)
    with pytest.raises(fewest.InputError, match=r"table\(\) disagrees with reply\(\)"):
        fewest.verify(path)
    checked = fewest.verify(path, checker="plain")
    assert (checked.lower, checked.sampled) == (5, False)


@pytest.mark.parametrize("axis", [0, 1])
def test_the_sample_covers_every_row_and_column(axis, monkeypatch):
    class Faulty(fewest.TableGame):
        confirm = False

        def secrets(self):
            return range(2 if axis else 300)

        def guesses(self):
            return range(300 if axis else 2)

        def reply(self, guess, secret):
            return 0

        def table(self, guesses, secrets):
            return np.uint8(
                [[(secret, guess)[axis] == 171 for guess in guesses] for secret in secrets]
            )

    monkeypatch.setattr("fewest.check.table.MAX_CELLS_BY_REPLY", 0)
    monkeypatch.setattr("fewest.check.table.MIN_SAMPLE", 0)
    with pytest.raises(fewest.InputError, match="disagrees"):
        Table(make_problem(Faulty()), may_use_table=True)


@pytest.mark.release
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("name", ["tower", "4x8", "5x6", "bulls and cows", "wordle", "wordle 2023"])
def test_the_headline_games_fast_tables_are_right_in_every_cell(name, data):
    lists = data / "wordle"
    game = {
        "tower": lambda: fewest.Tower(7),
        "4x8": lambda: fewest.Mastermind(4, 8),
        "5x6": lambda: fewest.Mastermind(5, 6),
        "bulls and cows": fewest.BullsAndCows,
        "wordle": lambda: fewest.Wordle(lists / "answers-2315.txt", lists / "guesses-12972.txt"),
        "wordle 2023": lambda: fewest.Wordle(
            lists / "answers-3158.txt", lists / "guesses-14855.txt"
        ),
    }[name]()
    fast, plain = (
        Table(make_problem(game), may_use_table).cells for may_use_table in (True, False)
    )
    pairs = np.count_nonzero(np.bincount((fast.astype(np.uint16) << 8 | plain).ravel()))
    assert pairs == len(np.unique(fast)) == len(np.unique(plain))


def test_numbers_too_large_for_the_compiled_checker_are_refused(run, refused):
    Path("t.csv").write_text("name,a,b,weight\nx,0,0,1\ny,0,1,1\nz,1,1,1\n")
    run("solve t.csv --objective average --proof p.jsonl")
    header, *rest = read("p.jsonl")
    write("p.jsonl", [header, {"candidates": [0, 1], "left": 0, "lower": 2**61}, *rest])
    assert "line 2: its bound is too large" in refused("verify p.jsonl", 1)
    assert run("verify p.jsonl --checker plain --json").json["lower"] == 5

    class Heavy(Noise):
        def weight(self, secret):
            return 2**58

    header["game"] = {"name": "python", "class": "Heavy", "parameters": {}}
    game = Heavy(0, 4, 4, 2)
    header["game"]["parameters"] = fewest.games.registry.make_game_spec(game).parameters
    write("p.jsonl", [header, {"candidates": [0, 1, 2, 3], "lower": 5}])
    with pytest.raises(fewest.InputError, match="--checker plain"):
        fewest.verify("p.jsonl", game=game)
    assert fewest.verify("p.jsonl", game=game, checker="plain").lower == 5


def test_products_are_not_nested_without_end(run, refused):
    run("solve tower pieces=3 --proof p.jsonl")
    header, symmetry, *_ = read("p.jsonl")
    write("p.jsonl", [header, symmetry, *({"apply": [n, n], "undo": []} for n in range(200))])
    for checker in ("compiled", "plain"):
        assert "line 103: its products" in refused(f"verify p.jsonl --checker {checker}", 1)


def test_the_reader_chooses_the_game(run, refused):
    Path("my words.txt").write_text("\n".join(WORDS))
    Path("other.txt").write_text("\n".join([*WORDS[:-1], "wall"]))
    digests = set()
    for name in ("my words.txt", "other.txt"):
        solved = run(f"solve wordle 'answers={name}' -o s.json --proof p.gz --json").json
        assert run("verify s.json p.gz --json").json["problem"]["digest"] == solved["digest"]
        assert solved["digest"] in run("verify p.gz").out
        assert solved["digest"] in run(f"solve wordle 'answers={name}'").out
        digests.add(solved["digest"])
    assert len(digests) == 2
    assert run("verify s.json p.gz --game 'wordle answers=other.txt' --json").json["optimal"]
    for file in ("s.json", "p.gz"):
        words = f"""verify {file} --game "wordle 'answers=my words.txt'" """
        assert "another game: its data differ" in refused(words, 1)
        assert "another game" in refused(f"verify {file} --game tower", 1)
    assert "cannot be read" in refused("""verify p.gz --game "wordle 'answers" """, 2)
    assert "chess" in refused("verify p.gz --game chess", 2)


def test_a_table_or_a_python_file_as_the_game(run, refused):
    Path("my table.csv").write_text("name,a,b\nx,0,0\ny,0,1\nz,1,1\n")
    run("solve 'my table.csv' --proof p.gz")
    run("verify p.gz --game 'my table.csv'")
    Path("my table.csv").write_text("name,a,b\nx,0,0\ny,1,0\nz,1,1\n")
    assert "another game" in refused("verify p.gz --game 'my table.csv'", 1)
    eggs = ROOT / "examples/eggs.py"
    run(f"solve {eggs} floors=10 --proof p.gz")
    run(f"verify p.gz --game {eggs}")
    run(f"verify p.gz --game '{eggs} floors=10'")
    assert "another game" in refused(f"verify p.gz --game '{eggs} floors=11'", 1)


def test_the_verdict_names_the_rule(run):
    run("solve tower --rule consistent -o s.json --proof p.gz")
    assert run("verify s.json p.gz --json").json["problem"]["rule"] == "consistent"


def test_an_assumption_is_in_the_sentence_that_says_optimal(run):
    ulam = ROOT / "examples/ulam.py"
    solved = run(f"solve {ulam} n=16 -o s.json --proof p.gz").out
    assert "That is optimal if Ulam.lower_bound is right: no" in solved
    verdict = run(f"verify s.json p.gz --game {ulam}").out
    assert "at least 7: optimal if Ulam.lower_bound is right." in verdict
