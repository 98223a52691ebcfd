"""Strategies that come as text or as code, and what `score -o` makes of them."""

import itertools
from pathlib import Path

import pytest

import fewest

WORDS = "wordle answers=words.txt"
GAMES = "fill,bill\nfill\nfill,bill,hill\nfill,ball\n"
TREE = """\
fill BGGG1 bill BGGG2 hill GGGG3
                GGGG2
     BBGG1 ball GGGG2
     GGGG1
"""


@pytest.fixture
def write(run):
    Path("words.txt").write_text("bill fill hill ball")

    def write_file(text, name="s.txt", encoding="utf-8"):
        Path(name).write_bytes(text.encode(encoding))
        return name

    return write_file


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GAMES, "utf-8"),
        (GAMES.upper().replace("\n", ",,\r\n"), "utf-8-sig"),
        (GAMES.replace(",", "\t"), "utf-16"),
        (GAMES.replace(",", " ") + "\n# a note\nfill\n", "utf-8"),
        (GAMES.replace(",", ";").replace("fill", '"fill"'), "utf-8"),
        (TREE, "utf-8"),
        ("fill BGGG1 bill BGGG2 hill GGGG3\nGGGG2\nfill BBGG1 ball GGGG2\nGGGG1", "utf-8"),
        ("fill=BGGG bill=0222 hill=GGGG\nfill=BBGG ball=GGGG", "utf-8"),
    ],
)
def test_each_form_is_the_same_strategy(run, write, text, encoding):
    found = run(f"score {WORDS} --strategy {write(text, encoding=encoding)} --json").json
    assert (found["wrong"], found["histogram"]) == (0, {"1": 1, "2": 2, "3": 1})


@pytest.mark.parametrize(
    "game",
    [
        "tower",
        "mastermind pegs=2 colors=11",
        "hotter-colder n=20",
        "hotter-colder n=1",
        "things.csv",
        "wordle answers=sums.txt",
        "tower --move ABCD=1",
    ],
)
def test_our_own_paths_are_read_back(run, write, game):
    write("name,wing colour,a=b\nx,dark,1\ny,dark red,1\nz,dark,2 or 3\nw,pale,1\n", "things.csv")
    write("1+2=3 2+1=3 3-1=2 2*2=4 4/2=2", "sums.txt")
    solved = run(f"solve {game} -o best.json --json").json
    run("show best.json --format paths -o s.txt")
    scored = run(f"score {game} --strategy s.txt -o again.json --json").json
    assert (scored["wrong"], scored["total"]) == (0, solved["total"])
    assert run("show again.json --format paths").out == Path("s.txt").read_text()
    assert run("verify again.json --json").json["upper"] == solved["upper"]


def test_guesses_that_hold_an_equals_sign_are_not_taken_for_moves(run, write):
    write("1+2=3 2+1=3", "sums.txt")
    write("1+2=3\n1+2=3,2+1=3\n")
    assert run("score wordle answers=sums.txt --strategy s.txt --json").json["total"] == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            GAMES + "fill,hill",
            "line 5: it guesses 'hill' after 'fill=BGGG', but line 1 guesses 'bill'",
        ),
        (GAMES + "ball", "line 5: it guesses 'ball' at the start, but line 1 guesses 'fill'"),
        (TREE + "BBGG1 hill GGGG2", "line 5: it guesses 'hill' after 'fill=BBGG', but line 3"),
        ("fill,bill\nfill,will", "line 2: bad guess 'will'"),
        ("fill,bill,fill", "comes after the game has been won"),
        (
            "fill BGGG1 bill GGGG2\nGGGG3",
            "line 2: 'GGGG3' answers a guess that the line before lacks",
        ),
        ("fill=BGGG ...", "without --depth"),
        ("fill=BBGG -> ball", "the game has not ended"),
        ("fill=YYYY", "no secret fits any"),
        ("\n \n", "is empty"),
    ],
)
def test_a_file_that_is_not_one_strategy_is_refused(refused, write, text, cause):
    assert cause in refused(f"score {WORDS} --strategy {write(text)}")


def test_a_missing_game_is_wrong_and_nothing_is_saved(run, write):
    result = run(f"score {WORDS} --strategy {write('fill,ball')} -o s.json --json", status=1)
    assert result.json["wrong"] == 2
    assert not Path("s.json").exists()


def test_lines_for_other_secrets_are_left_out_with_one_warning(run, write):
    write(TREE)
    result = run(
        f"score {WORDS} exclude={write('ball', 'x.txt')} --strategy s.txt -o s.json --json"
    )
    assert result.json["total"] == 6
    assert result.err.count("No secret of this game fits 1 line of 's.txt'") == 1


def test_a_listed_strategy_is_held_to_the_rule(run, write):
    write("fill,ball,bill\nfill,ball,bill,hill\nfill\nfill,ball\n")
    assert run(f"score {WORDS} --strategy s.txt --json").json["wrong"] == 0
    assert run(f"score {WORDS} --strategy s.txt --rule hard --json", 1).json["wrong"] == 2


def test_selbys_tree(run, data):
    folder = data / "wordle"
    game = f"wordle answers={folder}/answers-2315.txt guesses={folder}/guesses-12972.txt"
    line = f"score {game} --strategy {folder}/salet.tree --objective average -o s.json --json"
    assert run(line).json["total"] == 7920
    assert run("verify s.json --json").json["upper"] == 7920


def test_a_greedy_rule_is_saved_with_its_question(run):
    question = "tower --move ABCD=1 --first BACD --objective losses --max-guesses 4"
    scored = run(f"score {question} --strategy knuth -o s.json --json").json
    checked = run("verify s.json --json").json
    assert checked["upper"] == scored["lost"] > 0
    assert checked["problem"]["first"] == "BACD"


GENERATOR = """
def upwards(game):
    yield 1
    for guess in range(2, game.n + 1):
        if (yield guess) == -1:
            return guess - 1
    return game.n
"""


def test_a_python_file_is_scored_and_saved(run, refused, write):
    write(GENERATOR, "mine.py")
    assert run("score hotter-colder n=9 --strategy mine.py -o s.json --json").json["worst"] == 9
    assert run("verify s.json --json").json["upper"] == 9
    assert "needs it" in refused("score hotter-colder --strategy mine.py:upwards -o mine.py")
    assert "--sample" in refused("score tower --strategy knuth --sample 3 -o s.json")
    write(GENERATOR + GENERATOR.replace("upwards", "again"), "mine.py")
    assert "choose one as mine.py:upwards" in refused("score hotter-colder --strategy mine.py")


def test_only_a_strategy_that_always_wins_and_plays_alike_is_recorded():
    calls = itertools.count()

    def fickle(game):
        orders = list(game.secrets())
        for order in orders[:: (-1) ** next(calls)]:  # noqa: UP028 (a list cannot be sent replies)
            yield order

    def lazy(game):
        yield "ABC"

    with pytest.raises(fewest.InputError, match="not always make the same guess at the start"):
        fewest.record(fewest.Tower(3), fickle)
    with pytest.raises(fewest.FewestError, match="stopped without guessing"):
        fewest.record(fewest.Tower(3), lazy)
