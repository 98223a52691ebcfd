"""Nothing from a checkpoint is reported until it has been held against the game as it is now."""

import json
import shutil
from pathlib import Path

import pytest
from random_games import RandomGraph, value_by_iteration

import fewest
from fewest.util.errors import FewestWarning

SAVED = Path(__file__).parents[1] / "saved"
EGGS = (Path(__file__).parents[2] / "examples/eggs.py").read_text().replace("replies =", "_ =")
UNBREAKABLE = EGGS.replace("(eggs - 1, floor - 1)", "(eggs, floor - 1)")
# More to choose from, so the old strategy is still right, and only the lower bound is false.
WITH_A_SHORTCUT = EGGS.replace("range(1, floors + 1)", "range(floors != 17, floors + 1)").replace(
    "        return {",
    "        if floor == 0:\n"
    "            return dict.fromkeys(range(18), (eggs, 0))\n"
    "        return {",
)


def in_a_notebook(source, **parameters):
    names = {"__name__": "a_notebook"}
    exec(source, names)
    return names["Eggs"](**parameters)


@pytest.mark.parametrize("seconds", [0, None])
@pytest.mark.parametrize("source", [UNBREAKABLE, WITH_A_SHORTCUT], ids=["unbreakable", "shortcut"])
def test_a_game_redefined_in_a_notebook(source, seconds, tmp_path):
    path = tmp_path / "c"
    assert fewest.solve(in_a_notebook(EGGS, floors=17), checkpoint=path).upper == 6
    saved = path.read_bytes()
    if seconds is None:
        with pytest.warns(FewestWarning, match="could not be confirmed"):
            found = fewest.solve(in_a_notebook(source, floors=17), checkpoint=path)
        assert found.lower == found.upper == (5 if source == UNBREAKABLE else 1)
    else:
        found = fewest.solve(in_a_notebook(source, floors=17), checkpoint=path, time_limit=0)
        assert (found.lower, found.upper) == (0, None)
        assert "before the checkpoint could be compared" in str(found)
        assert path.read_bytes() == saved


def test_the_same_game_resumes_without_a_search(tmp_path):
    fewest.solve(in_a_notebook(EGGS), checkpoint=tmp_path / "c")
    found = fewest.solve(in_a_notebook(f"{EGGS}\n# a remark"), checkpoint=tmp_path / "c")
    assert (found.lower, found.upper, found.nodes) == (14, 14, 0)


@pytest.mark.parametrize("seed", range(40))
def test_one_move_changed_in_the_games_data(seed, tmp_path, recwarn):
    for objective in ("worst", "average"):
        game, path = RandomGraph(seed), tmp_path / objective
        if value_by_iteration(game, objective, None) == float("inf"):
            continue
        fewest.solve(game, objective=objective, checkpoint=path)
        assert fewest.solve(game, objective=objective, checkpoint=path).nodes == 0
        count = max(game.size - seed % 3, 2)
        game.edges[(count, 0), seed // 3 % 3] = dict.fromkeys(range(count), (1, 0))
        try:
            found = fewest.solve(game, objective=objective, checkpoint=path)
        except fewest.InputError as error:
            assert "rules have changed" in str(error)
        else:
            assert found.lower == found.upper == value_by_iteration(game, objective, None)
            assert fewest.verify(found, game=game).upper == found.upper


@pytest.mark.parametrize("objective", ["worst", "average"])
def test_one_far_move_changed_in_a_data_file(objective, run):
    source = EGGS.replace(
        "import fewest", "import fewest\nPEEK = eval(open('peek').read())"
    ).replace(
        "        return {",
        "        if (*position, floor) == PEEK:\n"
        "            return dict.fromkeys(range(floors + 1), (eggs, 0))\n"
        "        return {",
    )
    Path("mine.py").write_text(source)
    line = f"solve mine.py floors=60 --objective {objective} --json"
    Path("peek").write_text("None")
    before = run(f"{line} --checkpoint c").json["upper"]
    Path("peek").write_text("2, 57, 40")
    truth, resumed = run(line).json["upper"], run(f"{line} --checkpoint c").json
    assert resumed["lower"] == resumed["upper"] == truth < before


def test_a_table_game_with_no_time_to_build_its_table(run):
    source = (Path(__file__).parents[2] / "examples/higher_lower.py").read_text()
    Path("mine.py").write_text(source)
    run("solve mine.py --checkpoint c")
    Path("mine.py").write_text(source.replace("secret > guess", "secret > guess > 1"))
    found = run("solve mine.py --checkpoint c --time-limit 0 -o s.json --json", 2).json
    assert (found["lower"], found["upper"], Path("s.json").exists()) == (0, None, False)


def test_new_labels_on_the_same_table(run, refused):
    source = (Path(__file__).parents[2] / "examples/higher_lower.py").read_text()
    Path("mine.py").write_text(source)
    run("solve mine.py --checkpoint c")
    Path("mine.py").write_text(source.replace('"higher"', '"up"'))
    assert "rules have changed" in refused("solve mine.py --checkpoint c")


@pytest.mark.parametrize("version", [2, 3])
def test_a_saved_position_game_resumes_in_full_and_never_lies(version, tmp_path, recwarn):
    name = f"eggs-v{version}.ckpt"
    assert json.loads((SAVED / name).read_bytes().partition(b"\n")[0])["version"] == version
    path = shutil.copy(SAVED / name, tmp_path)
    found = fewest.solve(in_a_notebook(EGGS, floors=17), checkpoint=path)
    assert (found.lower, found.upper, found.nodes, len(recwarn)) == (6, 6, 0, 0)

    path = shutil.copy(SAVED / name, tmp_path)
    game = in_a_notebook(WITH_A_SHORTCUT, floors=17)
    assert fewest.solve(game, checkpoint=path).lower == 1
