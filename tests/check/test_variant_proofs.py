"""Nothing false is accepted about lies, boards or lotteries."""

import json
import random
from pathlib import Path

import pytest
from random_games import RandomCircle, RandomTable, seeds
from test_proofs import mutants, read, verify_with_both, write

import fewest

SAVED = Path(__file__).parents[1] / "saved"
PROBLEMS = [
    {"lies": 1},
    {"lies": 2},
    {"boards": 2},
    {"boards": 3},
    {"boards": 2, "objective": "average"},
    {"boards": 2, "objective": "losses", "max_guesses": 3},
    {"objective": "mixed"},
]


@pytest.mark.parametrize("seed", seeds(2, 16, 100))
def test_no_bound_above_a_strategy_is_accepted(seed, tmp_path):
    path, chance = tmp_path / "p.jsonl", random.Random(seed)
    games = [RandomTable(seed, seed % 2 == 0, priced=seed % 3 == 0, most=6), fewest.Tower(3)]
    for game in games + [RandomCircle(seed, seed % 2 == 1)] * (seed > 1):
        for problem in PROBLEMS if fewest.solve(game).steps else ():
            oracle = {key: problem[key] for key in problem.keys() & {"lies", "boards"}}
            [moves] = fewest.sample(game, count=1, seed=seed, **oracle)
            result = fewest.solve(game, moves=moves[: chance.randrange(3)], proof=path, **problem)
            assert fewest.verify(result, path, game=game).optimal
            for mutant in mutants(read(path), chance):
                write(path, mutant)
                assert not verify_with_both(path, game=game).valid


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda lines: lines[0]["game"].update(lies=0), "line"),
        (lambda lines: lines[1].update(secrets=[1, 0, 2, 3, 4, 5]), "symmetry"),
        (lambda lines: lines.append(lines[1]), "only before the claims"),
        (lambda lines: lines[0].update(odds=[1] * 6), "odds"),
    ],
)
def test_an_altered_proof_about_lies(edit, words, run, refused):
    run("solve tower pieces=3 --lies 1 --proof p.jsonl")
    lines = read("p.jsonl")
    edit(lines)
    write("p.jsonl", lines)
    assert words in refused("verify p.jsonl", 1)


@pytest.mark.parametrize("odds", [None, [1] * 9, [0] * 9, [1, 2], [1000, *[0] * 8]])
def test_a_proof_holds_only_for_its_own_odds(odds, run, refused):
    lines = read(SAVED / "lottery-v4.proof.jsonl")
    lines[0]["odds"] = odds
    write("p.jsonl", lines)
    refused("verify p.jsonl", 1)


@pytest.mark.parametrize(
    ("edit", "status", "words"),
    [
        (lambda lottery: lottery.update(value="12/5"), 1, "takes 29/12"),
        (lambda lottery: lottery.update(symmetries=[]), 1, "on the hardest secret"),
        (
            lambda lottery: lottery["symmetries"].append({"guesses": {"11": "12", "12": "11"}}),
            1,
            "symmetry",
        ),
        (
            lambda lottery: lottery["symmetries"].append({"guesses": {"11": "12"}}),
            2,
            "no permutation",
        ),
        (lambda lottery: lottery["others"][0][0].update(guess="33"), 1, "strategy 2"),
        (lambda lottery: lottery.update(chances=[1, 1]), 2, "do not add up"),
        (lambda lottery: lottery.update(chances=[2, -1]), 2, "damaged"),
    ],
)
def test_an_altered_lottery(edit, status, words, refused):
    saved = json.loads((SAVED / "lottery-v4.json").read_text())
    edit(saved["lottery"])
    Path("s.json").write_text(json.dumps(saved))
    assert words in refused("verify s.json", status)


@pytest.mark.parametrize(("name", "value"), [("lottery", "29/12"), ("lies", "5"), ("boards", "6")])
def test_version_4_still_opens(name, value):
    checked = fewest.verify(SAVED / f"{name}-v4.json", SAVED / f"{name}-v4.proof.jsonl")
    assert (str(checked.lower), str(checked.upper)) == (value, value)
