"""Numbers as users write them: in parameters, options and tables."""

from decimal import Decimal
from pathlib import Path

import pytest

import fewest
from fewest.games.loader import read_parameters
from fewest.util.numbers import AMOUNT_WITH_COMMA, AMOUNT_WITH_POINT, STATE, TYPED, parse_number
from fewest.util.resources import parse_memory


@pytest.mark.parametrize(
    ("text", "typed", "state", "with_point", "with_comma"),
    [
        ("1e9", "1e9", "1e9", "1e9", "1e9"),
        ("-2.5", "-2.5", "-2.5", None, None),
        ("2,5", None, "2.5", None, "2.5"),
        ("1,500", "1500", "1.5", "1500", "1.5"),
        ("1.200,5", None, None, None, "1200.5"),
        ("1 200.5", None, None, "1200.5", None),
        ("500_000", "500000", None, None, None),
        ("007", "7", None, "7", "7"),
        ("+e5", None, None, None, None),
        ("nan", None, None, None, None),
        ("", None, None, None, None),
    ],
)
def test_each_style(text, typed, state, with_point, with_comma):
    styles = (TYPED, STATE, AMOUNT_WITH_POINT, AMOUNT_WITH_COMMA)
    expected = [Decimal(each) if each else None for each in (typed, state, with_point, with_comma)]
    assert [parse_number(text, style) for style in styles] == expected


def make_game(n: int = 1, share: "float | None" = None, strict=False, label="", other=None):
    """Stands for a game's class: only its parameters matter."""


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("n=9,007,199,254,740,993.0", 2**53 + 1),
        ("n=1e30", 10**30),
        ("share=2", 2.0),
        ("strict=Yes", True),
        ("strict=off", False),
        ("strict=1", True),
        ("label=12", "12"),
        ("other=1e3", 1000),
        ("other=2.5", 2.5),
        ("other=TRUE", True),
        ("other=yes", "yes"),
    ],
)
def test_a_parameter_gets_its_type(word, value):
    (found,) = read_parameters(make_game, [word]).values()
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize("word", ["n=2.5", "n=null", "share=inf", "strict=2"])
def test_a_parameter_of_the_wrong_type(word):
    with pytest.raises(fewest.InputError, match="must be"):
        read_parameters(make_game, [word])


def test_options_are_written_as_parameters_are(run, refused):
    assert run("solve tower --max-guesses 1e1 --json").json["upper"] == 5
    assert "--threads='two' must be a whole number" in refused("solve tower --threads two")


@pytest.mark.parametrize(
    ("text", "size"), [("2GB", 2 * 10**9), ("1.5 MiB", 3 * 2**19), ("4.35k", 4350), (700, 700)]
)
def test_amounts_of_memory(text, size):
    assert parse_memory(text) == size


def test_a_state_that_is_nearly_a_number(run):
    Path("t.csv").write_text("name,mark\na,+e5\nb,5\n")
    assert run("assist t.csv --move mark=+e5 --json").json["answer"] == "a"
