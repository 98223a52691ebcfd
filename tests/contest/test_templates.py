"""The programs in the templates folder work where they stand, on their example data."""

import os
import runpy
import subprocess
import sys

import pytest
from test_kattis import ACCEPTED, Eggs, run_compiler

import fewest
from fewest.contest.programs import TEMPLATES

MODULES = "fewest.contest.templates.interactive"


def test_the_interactor_plays_its_example(tmp_path):
    interactor, case = tmp_path / "interactor", tmp_path / "case"
    run_compiler(TEMPLATES / "interactor/kattis.cpp", "-o", interactor)
    case.write_text("adversary 1\n")
    command = [interactor, case, os.devnull, tmp_path]
    done = subprocess.run(command, input=b"? AB\n? BA\n", capture_output=True)
    assert (done.returncode, done.stdout.split()) == (ACCEPTED, [b"2", b"0", b"2"])


@pytest.mark.parametrize(
    "name",
    [
        "interactor/graph_referee.hpp",
        "interactor/intervals_referee.hpp",
        "interactor/cms.cpp",
        "submissions/solution.cpp",
    ],
)
def test_the_other_cpp_files_compile(name):
    run_compiler("-fsyntax-only", "-include", TEMPLATES / name, "-x", "c++", os.devnull)


def test_the_testing_tool_accepts_the_solution():
    tool = [sys.executable, "-m", f"{MODULES}.tools.testing_tool", "--adversary"]
    solution = [sys.executable, "-m", f"{MODULES}.submissions.solution"]
    output = subprocess.check_output([*tool, *solution], text=True)
    assert output.endswith("Accepted: 2 of 2 guesses\n")


def test_labels_that_look_like_template_lines_stay_text(tmp_path):
    labels = ["from .table_data import X", '#include "common.hpp"', r"N = \1 \g<0>", '""")']

    class Lookalikes(fewest.TableGame):
        def secrets(self):
            return labels

        def reply(self, guess, secret):
            return secret

        def header(self):
            return "\n".join(labels)

    fewest.package(Lookalikes(), tmp_path)
    tool = runpy.run_path(str(tmp_path / "attachments/testing_tool.py"))
    assert tool["GUESSES"] == [labels]
    assert tool["HEADER"] == [r"\n".join(labels)]


@pytest.mark.parametrize(
    ("game", "phrases"),
    [
        (fewest.Mastermind(2, 3), ["$2$ colours", "$1$ to $3$", "several times", "two numbers"]),
        (fewest.Mastermind(2, 3, False, False), ["No code uses one twice", "number of places"]),
        (
            fewest.Mastermind(2, "red,blue%", False, guess_repeats=True),
            ["red, blue\\%", "initial", "a guess may use"],
        ),
        (fewest.BullsAndCows(2, 4, leading_zero=False), ["No code starts with $0$"]),
        (fewest.BullsAndCows(2, 4, lowest=1), ["$1$ to $4$"]),
        (fewest.BullsAndCows(2, 4), ["$2$ digits", "$0$ to $3$", "one twice", "two numbers"]),
    ],
)
def test_the_rules_of_peg_games_follow_their_parameters(tmp_path, game, phrases):
    fewest.package(game, tmp_path)
    statement = (tmp_path / "problem_statement/problem.en.tex").read_text()
    assert [phrase for phrase in phrases if phrase not in statement] == []


@pytest.mark.parametrize(
    ("docstring", "wanted"),
    [
        (r"With $1 \le a_i \le 2^{n}$ 5% fail.", r"With $1 \le a_i \le 2^{n}$ 5\% fail."),
        ("It is $a \times \frac{b}{2}$.", r"It is $a \times \frac{b}{2}$."),  # not a raw string
        ("It costs $5 or $10.", r"It costs \$5 or \$10."),
        (r"See $\input{x}$.", r"See \$\textbackslash{}input\{x\}\$."),
        ("See $^^5cinput$.", r"See \$\textasciicircum{}"),
        ("See $a}{b$ or $a%b$.", r"See \$a\}\{b\$ or \$a\%b\$."),
    ],
)
def test_a_docstring_may_hold_mathematics_but_a_label_may_not(tmp_path, docstring, wanted):
    members = {"__doc__": docstring, "label": lambda self, item: f"$x_{item}$"}
    fewest.package(type("Sums", (Eggs,), members)(), tmp_path)
    statement = (tmp_path / "problem_statement/problem.en.tex").read_text()
    assert wanted in statement
    assert r"\texttt{\$x\_1\$}" in statement
