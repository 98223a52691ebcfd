"""What every registered game must pass."""

import itertools

import pytest
from random_games import value_by_iteration

import fewest
from fewest.games.registry import GAMES, load_built_in, make_game, rebuild_game
from fewest.model.notation import read_guess, read_reply
from fewest.model.problem import make_game_spec, make_rules
from fewest.model.replies import tabulate
from fewest.search.reference import solve_by_reference

# The first of each is small enough for the reference solver. A new game must be added here.
SIZES = {
    "tower": ["pieces=3", "pieces=1", "pieces=2", "pieces=5 count=misplaced"],
    "hotter-colder": ["n=6", "n=1", "n=2", "n=30"],
    "mastermind": [
        "pegs=2 colors=3",
        "pegs=1 colors=1",
        "pegs=4 colors=3",
        "pegs=3 colors=4 whites=false",
        "pegs=3 colors=5 repeats=false",
        "pegs=2 colors=11",
        "pegs=1 colors=12",
        "pegs=17 colors=1",
        "pegs=3 colors=4 repeats=false guess_repeats=true",
        "pegs=2 colors=red,green,blue",
        "pegs=2 colors=red,black,blue",
        "pegs=1 colors=red,black,blue",
        "pegs=3 colors=0,1,2",
    ],
    "bulls-and-cows": [
        "digits=2 symbols=4",
        "digits=3 symbols=5",
        "digits=2 symbols=11",
        "digits=2 lowest=1",
        "digits=2 symbols=10 lowest=1",
        "digits=4 symbols=5 leading_zero=false",
        "digits=3 symbols=4 leading_zero=false guess_repeats=true",
    ],
    "wordle": [
        {"answers": "bill fill hill mill pill lull".split(), "guesses": ["bump", "hymn"]},
        {"answers": ["".join(word) for word in itertools.product("abñ", repeat=4)][::2]},
        {"answers": ["".join(word) for word in itertools.product("да", repeat=6)]},
        {"answers": ["".join(word) for word in itertools.product("ab", repeat=12)][::97]},
    ],
}


def sized(name, size):
    return load_built_in(name)(**size) if isinstance(size, dict) else make_game(name, size.split())


EVERY = [sized(name, size) for name in GAMES for size in SIZES[name]]
TABLES = [game for game in EVERY if isinstance(game, fewest.TableGame)]


@pytest.mark.parametrize("game", TABLES)
def test_the_table_is_the_plain_reply(game):
    secrets, guesses = list(game.secrets()), list(game.guesses())
    assert game.size() == (len(secrets), len(guesses))
    table = tabulate(game, guesses, secrets)
    pairs = {
        (game.reply(guess, secret), table[row, column])
        for row, secret in enumerate(secrets)
        for column, guess in enumerate(guesses)
    }
    assert len(pairs) == len({reply for reply, _ in pairs}) == len({code for _, code in pairs})


@pytest.mark.parametrize("game", TABLES)
def test_symmetries_keep_the_plain_reply(game):
    for symmetry in game.symmetries():
        on_guess, on_secret = symmetry if isinstance(symmetry, tuple) else (symmetry, symmetry)
        for guess in game.guesses():
            for secret in game.secrets():
                assert game.reply(on_guess(guess), on_secret(secret)) == game.reply(guess, secret)


@pytest.mark.parametrize("game", EVERY)
def test_labels_read_back(game):
    rules = make_rules(game, "any")
    start = rules.start()
    for guess in rules.guesses(start):
        assert read_guess(rules, start, game.label(guess)) == guess
        for reply in rules.parts(start, guess):
            assert read_reply(rules, start, guess, game.reply_label(reply)) == reply


@pytest.mark.parametrize("game", EVERY)
def test_a_solved_game_saves_and_verifies(game, tmp_path):
    result = fewest.solve(game)
    result.strategy.save(tmp_path / "s.json")
    assert fewest.load(tmp_path / "s.json") == result.strategy
    assert fewest.verify(tmp_path / "s.json").upper == result.lower
    assert make_game_spec(rebuild_game(make_game_spec(game))) == make_game_spec(game)


@pytest.mark.parametrize("objective", ["worst", "average"])
@pytest.mark.parametrize("name", GAMES)
def test_equals_the_reference(name, objective):
    game = sized(name, SIZES[name][0])
    if isinstance(game, fewest.TableGame):
        expected = solve_by_reference(game, objective)
    else:
        expected = value_by_iteration(game, objective, None)
    assert fewest.solve(game, objective=objective).upper == expected


def test_the_tower_takes_letters_and_numbers():
    tower = fewest.Tower()
    assert {tower.parse_guess(text) for text in ("ADCB", "adcb", "1432", "1-4-3-2")} == {
        (0, 3, 2, 1)
    }
    assert fewest.Tower(27).label(tuple(range(27))).startswith("1-2-3-")
    assert fewest.Tower(12).parse_guess("12-2-3-4-5-6-7-8-9-10-11-1")[0] == 11


def test_mastermind_replies():
    game = fewest.Mastermind()
    for guess, secret, reply in [("1122", "1211", "1,2"), ("1111", "2221", "1,0")]:
        assert game.reply_label(game.reply(*map(game.parse_guess, (guess, secret)))) == reply


def test_a_subclass_that_changes_the_reply_does_not_inherit_the_table():
    class Coarse(fewest.Tower):
        def reply(self, guess, secret):
            return max(super().reply(guess, secret), 1)

    assert fewest.solve(Coarse(3), objective="average").upper == solve_by_reference(
        Coarse(3), "average"
    )
