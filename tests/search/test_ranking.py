"""--top, and its groups of mirror images."""

import itertools

import pytest

import fewest


def list_orbits(pegs, colors, fixed):
    """By trying every way to reorder the pegs and rename the colours."""
    codes = list(itertools.product(range(colors), repeat=pegs))
    symmetries = [
        {code: tuple(names[code[peg]] for peg in order) for code in codes}
        for order in itertools.permutations(range(pegs))
        for names in itertools.permutations(range(colors))
    ]
    left = [each for each in symmetries if all(each[code] == code for code in fixed)]
    spell = {code: "".join(str(color + 1) for color in code) for code in codes}
    return {frozenset(spell[each[code]] for each in left) for code in codes}


@pytest.mark.parametrize("objective", ["worst", "average"])
@pytest.mark.parametrize("moves", [[], ["112=1,0"], ["123=0,1"], ["111=1,0", "223=0,1"]])
def test_groups_are_whole_orbits_with_true_values(moves, objective):
    game, question = fewest.Mastermind(3, 5), {"objective": objective, "moves": moves}
    fixed = [tuple(int(peg) - 1 for peg in move[:3]) for move in moves]
    result = fewest.solve(game, top=125, **question)
    assert {frozenset(group.guesses) for group in result.top} <= list_orbits(3, 5, fixed)
    for group in result.top:
        assert group.count == len(group.guesses)
        assert fewest.solve(game, first=group.guesses[-1], **question).upper == group.value
    assert fewest.solve(game, top=2, **question).top == result.top[:2]


def test_mirror_images_share_an_entry(run):
    found = run("solve mastermind --objective average --top 3 --json").json
    assert [(each["guess"], each["value"], each["count"]) for each in found["top"]] == [
        ("1123", 5625, 720),
        ("1234", 5673, 360),
        ("1122", 5702, 90),
    ]


def test_assist_ranks_guesses(run, refused):
    question = "tower --move ABCD=1 --top 3 --json"
    advised, solved = run(f"assist {question} --time-limit 60").json, run(f"solve {question}").json
    assert advised["top"] == solved["top"]
    late = run("assist mastermind pegs=6 colors=8 --top 2 --time-limit 0 --json")
    assert late.json["guess"]
    assert "top" not in late.json
    assert "no time to rank" in late.err
    assert "--strategy" in refused("assist tower --top 2 --strategy knuth")


def test_without_symmetries_each_guess_stands_alone():
    result = fewest.solve(fewest.HotterColder(7), top=3)
    assert [group.count for group in result.top] == [1, 1, 1]
