import gzip
import itertools
import json
import math
import random
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from forger import verify_with_both
from random_games import RandomGraph, random_problems, seeds, value_by_iteration

import fewest
from fewest.search.reference import solve_by_reference

SAVED = Path(__file__).parents[1] / "saved"
OBJECTIVES = ("worst", "average")
QUESTIONS = [*itertools.product((*OBJECTIVES, "size"), (None, 2, 3)), ("losses", 1), ("losses", 2)]


def prove(path, game, verify=verify_with_both, **problem):
    """Solves with a proof, checks both files, and returns the optimum."""
    result = fewest.solve(game, proof=path, **problem)
    checked = verify(result.strategy, path, game=game)
    assert checked.optimal, checked.reason
    return checked.lower


def prove_or_refute(path, game, **problem):
    """As `prove`, but infinite if there is a proof that no strategy keeps within the cap."""
    path.unlink(missing_ok=True)
    try:
        return prove(path, game, **problem)
    except fewest.NoStrategyError as error:
        assert "Saved the proof" in str(error)
    checked = verify_with_both(path, game=game)
    assert (checked.valid, checked.impossible, checked.lower) == (True, True, None), checked.reason
    return math.inf


@pytest.mark.parametrize("seed", seeds(1, 12, release=60))
def test_random_table_games(seed, tmp_path):
    path = tmp_path / "p.jsonl"
    for (game, rule), (objective, cap) in itertools.product(random_problems(seed), QUESTIONS):
        can_get_stuck = rule == "consistent" and not game.confirm
        expected = solve_by_reference(game, objective, rule, cap or math.inf)
        if expected == math.inf and (cap is None or objective == "losses"):
            continue
        problem = {"objective": objective, "rule": rule, "max_guesses": cap}
        if objective == "losses" and can_get_stuck:
            with pytest.raises(fewest.InputError, match="can get stuck"):
                fewest.solve(game, proof=path, **problem)
            continue
        assert prove_or_refute(path, game, **problem) == expected
        assert "Why no strategy" in fewest.show(path, game=game)
        first = game.label(next(iter(game.secrets() if rule == "consistent" else game.guesses())))
        if cap and expected and objective != "losses":
            assert prove_or_refute(path, game, first=first, **problem) >= expected


@pytest.mark.parametrize("seed", range(30))
def test_random_position_games(seed, tmp_path):
    game = RandomGraph(seed)
    for objective, cap in [*QUESTIONS, ("worst", 4), ("average", 4)]:
        expected = value_by_iteration(game, objective, cap)
        if expected == math.inf and (cap is None or objective == "losses"):
            continue
        try:
            found = prove_or_refute(tmp_path / "p.gz", game, objective=objective, max_guesses=cap)
        except fewest.InputError as error:
            assert objective == "losses"
            assert "can get stuck" in str(error)
        else:
            assert found == expected


@pytest.mark.parametrize(("objective", "cap"), QUESTIONS)
@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("priced", [False, True])
def test_a_table_whose_cells_overlap(objective, cap, first, priced, tmp_path):
    rows = [
        "name,a,b,c,d",
        "p,0,0,?,0",
        "q,0,1,1,0",
        "r,1,?,0,0",
        "s,1,0,1,1",
        "t,1,1,1,?",
        "u,0,0,0,1",
    ]
    (table := tmp_path / "t.csv").write_text("\n".join(rows))
    game = fewest.read_table(
        table, **({"costs": {"a": 3, "b": 0.5, "c": 1, "d": 2}} if priced else {})
    )
    problem = {"objective": objective, "max_guesses": cap, "first": "b" if first else None}
    found = prove_or_refute(tmp_path / "p.jsonl", game, **problem)
    assert (found == math.inf) == (cap == 2 and objective != "losses")


@pytest.mark.parametrize(
    ("words", "cap"),
    [("tower", 4), ("mastermind --objective average", 4), ("hotter-colder n=20", 4), ("tower", 0)],
)
def test_a_cap_that_no_strategy_meets(words, cap, run, refused):
    assert "Saved the proof in p.gz" in refused(
        f"solve {words} --max-guesses {cap} --proof p.gz", 1
    )
    assert "No strategy always ends the game within the cap." in run("verify p.gz").out
    header, *rest = map(json.loads, gzip.decompress(Path("p.gz").read_bytes()).splitlines())
    write("p.jsonl", [header | {"max_guesses": 6}, *rest])
    assert "of the infinity in its header" in refused("verify p.jsonl", 1)


WORDS = "bill fill hill mill pill will ball fall hall mall bell fell sell tell well till".split()


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(
    ("game", "problem", "worst", "average"),
    [
        (fewest.Tower(5), {}, 6, 535),
        (fewest.Tower(5), {"rule": "consistent", "moves": ["BACDE=1"], "first": "BCAED"}, 6, 170),
        (fewest.Mastermind(3, 5), {"first": "111", "max_guesses": 6}, 5, 511),
        (fewest.Mastermind(4, 4), {"moves": ["1122=1,0"]}, 3, 83),
        (fewest.Tower(3), {"moves": ["ABC=3"]}, 0, 0),
        (fewest.Wordle(WORDS, ["whmp", "abet"]), {"rule": "hard"}, 4, 43),
        (fewest.Wordle(WORDS, ["whmp", "abet"]), {"rule": "hard", "moves": ["whmp=BBBB"]}, 3, 19),
        (fewest.Wordle(WORDS), {"rule": "hard", "moves": ["till=BBGG"], "first": "ball"}, 4, 21),
        (fewest.HotterColder(14), {}, 5, 54),
        (fewest.HotterColder(12), {"moves": ["1=0"], "first": 12, "max_guesses": 6}, 4, 41),
        (fewest.HotterColder(1), {}, 0, 0),
    ],
)
def test_every_kind_of_problem(game, problem, worst, average, objective, tmp_path):
    path, optimum = tmp_path / "p.jsonl", worst if objective == "worst" else average
    assert prove(path, game, objective=objective, **problem) == optimum
    assert re.search(rf"(less than|'at least) {optimum}\b", fewest.show(path))


@pytest.mark.parametrize("n", [*range(2, 30), 47, 48, 96])
def test_hotter_colder_by_dominance(n, tmp_path):
    largest_by_calls = {2: 3, 3: 5, 4: 13, 5: 23, 6: 47, 7: 95, 8: 191}
    calls = min(calls for calls, largest in largest_by_calls.items() if n <= largest)
    assert prove(tmp_path / "p.jsonl", fewest.HotterColder(n)) == calls


def test_dominance_holds_in_hotter_colder():
    """What a secret replies, and the next state, depend on the state alone."""
    game = fewest.HotterColder(9)
    for last, guess, low in itertools.product(range(10), range(1, 10), range(1, 10)):
        for high in range(low, 10):
            parts = game.parts((low, high, last), guess)
            assert sum(map(game.count, parts.values())) == high - low + 1
            for reply, (start, end, state) in parts.items():
                gains = {
                    abs(last - j) - abs(guess - j) if last else 0 for j in range(start, end + 1)
                }
                assert (state, {(g > 0) - (g < 0) for g in gains}) == (guess, {reply})


def test_a_cache_that_forgets_nearly_everything(tmp_path, monkeypatch):
    monkeypatch.setattr("fewest.search.kernel.MAX_CACHE_BYTES", 512)
    assert prove(tmp_path / "p.gz", fewest.Mastermind(4, 4), objective="average") == 905


def test_the_commands(run):
    run("solve mastermind --objective average -o mm.json --proof mm.proof.jsonl.gz")
    out = run("verify mm.json mm.proof.jsonl.gz").out
    assert "mastermind pegs=4 colors=6" in out
    assert "at most 5625, at least 5625: optimal" in out
    alone = run("verify mm.proof.jsonl.gz --json").json
    assert alone == {
        "valid": True,
        "lower": 5625,
        "upper": None,
        "optimal": False,
        "assumptions": [],
        "impossible": False,
        "sampled": True,
        "problem": {
            "game": "mastermind pegs=4 colors=6 repeats=true whites=true",
            "digest": None,
            "objective": "average",
            "rule": "any",
            "max_guesses": None,
            "first": None,
            "moves": [],
        },
    }
    told = run("show mm.proof.jsonl.gz").out
    assert "too many to tell" in told
    assert "has not been checked" in told


def test_the_towers_proof_reads_in_a_page_or_two(run):
    run("solve tower --proof p.jsonl")
    out = run("show p.jsonl").out
    assert "the oracle can answer" in out
    assert len(out.splitlines()) < 100


@pytest.mark.parametrize(
    "name",
    ["tower-v1", "hotter-colder-v1", "mastermind-v3", "faults-v4", "ahead-v5", "isolation-v5"],
)
def test_saved_proofs_open_without_the_search_or_its_table(name):
    program = (
        "import sys, fewest; assert fewest.verify(*sys.argv[1:]).optimal; "
        "assert not [m for m in sys.modules if m.startswith('fewest.search') or m.endswith('.reach')]"
    )
    files = [SAVED / f"{name}.json", SAVED / f"{name}.proof.jsonl"]
    subprocess.run([sys.executable, "-c", program, *files], check=True)
    assert fewest.verify(*files, checker="plain").optimal


@pytest.mark.parametrize("other", ["--rule consistent", "--first ABCD", "count=misplaced"])
def test_files_about_different_problems_never_add_up(other, run, refused):
    run("solve tower -o t.json")
    run(f"solve tower {other} --proof p.jsonl")
    assert "another problem" in refused("verify t.json p.jsonl", 1)


def mutants(lines, chance):
    """Each has the header's bound raised past the truth, and some help in getting away with it."""

    def raised(line, by=1):
        is_finite = line.get("lower", "infinite") != "infinite"
        return line | {"lower": str(Fraction(line["lower"]) + by)} if is_finite else line

    header, *rest = lines
    claims = [at for at, line in enumerate(rest) if "lower" in line]
    yield [raised(header), *rest]
    if not claims:
        return
    yield [raised(line) for line in lines]
    yield [raised(header), raised(rest[-1]), *rest[:-1], raised(rest[-1])]
    yield [raised(header), *rest, raised(rest[-1])]
    yield [raised(header), *rest, raised(rest[-1]) | {"left": 0}]
    for _ in range(12):
        changed = [raised(line) if chance.random() < 0.3 else line for line in rest[:-1]]
        changed.append(raised(rest[-1]))
        at = chance.choice(claims)
        line = changed[at]
        if "candidates" in line:
            changed[at] = line | chance.choice(
                [
                    {"symmetries": [0, 1]},
                    {"after": 1},
                    {"left": 1},
                    {"candidates": line["candidates"][1:]},
                ]
            )
        yield [raised(header), *changed]


def read(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def write(path, lines):
    Path(path).write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize("seed", seeds(2, 8))
def test_no_false_bound_is_accepted(seed, tmp_path):
    path, chance = tmp_path / "p.jsonl", random.Random(seed)
    others = [
        (fewest.HotterColder(5 + 2 * seed), "any"),
        (RandomGraph(seed), "any"),
        (fewest.Tower(), "any"),
    ]
    for (game, rule), objective in itertools.product([*random_problems(seed), *others], OBJECTIVES):
        try:
            fewest.solve(game, objective=objective, rule=rule, proof=path)
        except fewest.NoStrategyError:
            continue
        for mutant in mutants(read(path), chance):
            write(path, mutant)
            checked = verify_with_both(path, game=game)
            assert not checked.valid
            assert "line " in checked.reason


def swapped(count):
    return {"guesses": [1, 0, *range(2, count)], "secrets": [1, 0, *range(2, count)]}


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda lines: lines.pop(), "the proof ends here"),
        (lambda lines: lines.remove(next(x for x in lines if "candidates" in x)), "show only"),
        (lambda lines: lines.insert(6, lines.pop()), "line 7: it claims 6"),
        (lambda lines: lines.append(lines[-1]), "nothing new"),
        (lambda lines: lines[1].update(swapped(24)), "line 2: the symmetry is false"),
        (lambda lines: lines[1].update(guesses=[0] * 24), "permutation"),
        (lambda lines: lines[-1].update(symmetries=[999]), "has not been given"),
        (lambda lines: lines[-2].update(symmetries=[0, 1]), "does not keep"),
        (lambda lines: lines[-1].update(candidates=[5, 99]), "numbers of secrets"),
        (lambda lines: lines[-1].update(trust="me"), "unknown field"),
        (lambda lines: lines[-1].update(interval=[1, 2, 3]), "neither"),
        (lambda lines: lines[0].update(rule="any"), "show only"),
        (lambda lines: lines[0].update(lower=6.0), "line 1"),
        (lambda lines: lines[0].update(objective="average", lower=99), "line"),
        (lambda lines: lines[0]["game"]["parameters"].update(pieces=3), "line 2"),
    ],
)
def test_a_rejection_names_the_line_and_the_cause(edit, words, run, refused):
    run("solve tower --rule consistent --proof p.jsonl")
    lines = read("p.jsonl")
    edit(lines)
    write("p.jsonl", lines)
    assert words in refused("verify p.jsonl", 1)
    assert refused("show p.jsonl", 1) == refused("verify p.jsonl", 1)
    assert refused("verify p.jsonl --checker plain", 1) == refused("verify p.jsonl", 1)


PADDING = [{"apply": [], "undo": []}] * 400  # true lines, too many to tell


@pytest.mark.parametrize("padding", [[], PADDING], ids=["short", "long"])
@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"game": {"name": "tower", "class": "Chess", "parameters": {"pieces": 3}}}, 1),
        ({"game": {"name": "tower", "parameters": {}}}, 1),
        ({"game": {"name": "tower", "parameters": {"pieces": -1}}}, 2),
        ({"game": {"name": "chess", "parameters": {}}}, 2),
        ({"game": {"name": "python", "class": "Chess", "parameters": {}}}, 2),
        ({"moves": [["ABC", "0"], ["ABC", "1"]]}, 1),
        ({"moves": [["XYZ", "0"]]}, 1),
        ({"moves": [["ABC", "0"]], "max_guesses": 0}, 1),
        ({"first": "XYZ"}, 1),
        ({"rule": "hard"}, 1),
        ({"assumptions": ["luck"]}, 1),
        ({"version": 99}, 2),
    ],
)
def test_show_refuses_a_false_header_as_verify_does(change, status, padding, run, refused):
    run("solve tower pieces=3 --proof p.jsonl")
    header, *rest = read("p.jsonl")
    write("p.jsonl", [header | change, *rest, *padding])
    assert refused("show p.jsonl", status) == refused("verify p.jsonl", status)


def test_show_checks_every_proof_that_it_tells_and_says_when_it_has_not(run, refused):
    run("solve tower pieces=3 --proof p.jsonl")
    header, *rest = read("p.jsonl")
    lines = [*rest, *PADDING]
    write("p.jsonl", [header, *lines[:300]])
    assert "Why no strategy" in run("show p.jsonl").out
    write("p.jsonl", [header | {"lower": 99}, *lines[:300]])
    assert "the proof ends here" in refused("show p.jsonl", 1)
    write("p.jsonl", [header | {"lower": 99}, *lines[:301]])
    assert "the proof ends here" in refused("verify p.jsonl", 1)
    told = run("show p.jsonl").out
    assert "'at least 99', has not been checked" in told
    assert "Why" not in told


@pytest.mark.parametrize("name", ["p.jsonl", "p.jsonl.gz"])
def test_a_file_cut_short(name, run, refused):
    run(f"solve tower --proof {name}")
    whole = Path(name).read_bytes()
    for end in (0, 1, 30, len(whole) // 2, len(whole) - 3):
        Path(name).write_bytes(whole[:end])
        assert "line " in refused(f"verify {name}", 1)


def test_hostile_files_are_refused(run, refused):
    run("solve tower --proof p.jsonl")
    start = b"".join(Path("p.jsonl").read_bytes().splitlines(keepends=True)[:2])
    bomb = gzip.compress(b" " * 10**7)
    for content, words in [
        (gzip.compress(start) + bomb * 1000, "longer than the limit"),
        (
            gzip.compress(start) + gzip.compress(b" " * 10**7 + b'{"apply":[],"undo":[]}\n') * 1000,
            "inflates",
        ),
        (gzip.compress(start + b"\n" * 10**6), "line 3"),
        (start + b'{"candidates":' + b"[" * 10**6, "line 3"),
        (b'{"game":' + b"[" * 10**6, "line 1"),
    ]:
        Path("p.jsonl").write_bytes(content)
        assert words in refused("verify p.jsonl", 1)


def test_an_unsound_symmetry_rule_is_caught(tmp_path, monkeypatch):
    class AllAlike(fewest.Mastermind):
        def symmetries(self):
            codes = list(self.secrets())
            return [dict(zip(codes, codes[1:] + codes[:1], strict=True)).get]

    for game in (AllAlike(3, 3), AllAlike(3, 4), AllAlike(4, 3)):
        try:
            with monkeypatch.context() as patch:
                patch.setattr("fewest.search.matrix._find_asymmetry", lambda *_, **__: None)
                fewest.solve(game, objective="average", proof=tmp_path / "p.jsonl", threads=1)
            reason = fewest.verify(tmp_path / "p.jsonl", game=game).reason
        except fewest.InputError as error:  # a quick plan has beaten the search
            reason = str(error)
        assert "symmetry is false" in reason or "replaying it gives" in reason


def test_an_unsound_search_that_skips_guesses_is_caught(tmp_path, monkeypatch):
    game = fewest.HotterColder(9)
    truth = fewest.solve(game, objective="average").upper
    with monkeypatch.context() as patch:
        patch.setattr(fewest.HotterColder, "guesses", lambda game, position: [1, *position[:2]])
        result = fewest.solve(game, objective="average", proof=tmp_path / "p.jsonl")
    assert result.lower > truth
    assert "show only" in fewest.verify(tmp_path / "p.jsonl").reason


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_the_large_proofs(data, tmp_path):
    path = tmp_path / "p.gz"
    wordle = fewest.Wordle(data / "wordle/answers-2315.txt", data / "wordle/guesses-12972.txt")
    assert prove(path, fewest.HotterColder(500), fewest.verify) == 10
    assert prove(path, fewest.Mastermind(4, 7), objective="average") == 11228
    assert prove(path, fewest.BullsAndCows(), fewest.verify, objective="average") == 26274
    assert prove(path, wordle, fewest.verify) == 5
    assert prove(path, wordle, fewest.verify, objective="average", max_guesses=6) == 7920
