"""Published optima, and those that independent searches found."""

import csv
import shlex
import tomllib
from pathlib import Path

import pytest

WORD_LISTS = "answers=wordle/answers-2315.txt guesses=wordle/guesses-12972.txt"
SLOW = {
    "mastermind pegs=4 colors=8 --objective average --max-guesses 6",
    f"wordle {WORD_LISTS} --objective average --max-guesses 6",
    f"wordle {WORD_LISTS} --objective worst",
}


def list_cases_without_files():
    by_source = tomllib.loads((Path(__file__).parents[1] / "known_optima.toml").read_text())
    for source, optima in by_source.items():
        for arguments, optimum in optima.items():
            marks = [pytest.mark.slow] if arguments in SLOW else []
            yield pytest.param(arguments, optimum, source, id=arguments, marks=marks)


def list_cases_with_files(data):
    """Word lists and tables. The data's other rows are in known_optima.toml."""
    with (data / "known-values.csv").open() as file:
        for row in csv.DictReader(file):
            if row["game"] == "wordle" or (data / row["game"]).is_file():
                # The values tell rows apart, and the zoo's two frogs would be one thing.
                parameters = row["parameters"].replace("ignore=type", "ignore=type,name")
                words = [row["game"], parameters, "--objective", row["objective"]]
                yield " ".join([*words, row["options"]]).strip(), float(row["value"]), row["source"]


@pytest.fixture
def check_optimum(run, tmp_path):
    """The search must prove the optimum, and its saved strategy must reach it when replayed."""
    saved = shlex.quote(str(tmp_path / "strategy.json"))

    def check(arguments, optimum, source):
        case = f"{arguments} is {optimum} ({source})"
        solved = run(f"solve {arguments} --json -o {saved}").json
        assert (solved["lower"], solved["upper"], solved["optimal"]) == (optimum, optimum, True), (
            case
        )
        assert run(f"verify {saved} --json").json["upper"] == optimum, case

    return check


@pytest.mark.parametrize(("arguments", "optimum", "source"), list(list_cases_without_files()))
def test_games_that_need_no_files(arguments, optimum, source, check_optimum):
    check_optimum(arguments, optimum, source)


@pytest.mark.timeout(3600)
@pytest.mark.parametrize("slow", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_word_lists_and_tables(slow, data, check_optimum, monkeypatch):
    monkeypatch.chdir(data)
    cases = [case for case in list_cases_with_files(data) if (case[0] in SLOW) == slow]
    assert cases, "known-values.csv has no such rows"
    for case in cases:
        check_optimum(*case)
