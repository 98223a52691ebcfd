import json
import shutil
import unicodedata
from fractions import Fraction
from pathlib import Path

import pytest

import fewest
from fewest.games.registry import rebuild_game
from fewest.model.strategy_file import load_tree
from fewest.search.reference import solve_by_reference
from fewest.util.errors import FewestWarning

INPUTS = Path(__file__).parents[2] / "inputs/words"
SAVED = Path(__file__).parents[2] / "saved"
HEBREW = "ילדים מחברת שולחן נסיעה מלכים נמלים".split()
KOREAN = "사람 바람 하늘 구름 가을 마음".split()
FRUIT = {"apple": 40, "berry": 7, "lemon": 120}


def write(text, name="words.txt"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def decompose(text):
    return unicodedata.normalize("NFD", text)


def open_game(path):
    return rebuild_game(load_tree(path).spec.game)


def weigh(game):
    return {word: game.weight(word) for word in game.secrets()}


def test_polish_from_windows(run):
    Path("words.txt").write_bytes("łódka\nwiązy\nśnieg\nmięso\nżółty\n".encode("cp1250"))
    assert "łódka" in run("assist wordle answers=words.txt --json").json["names"]


def test_korean_jamo_are_tiles(run):
    write(decompose("\n".join(KOREAN)))
    assert run("solve wordle answers=words.txt --objective average --json").json["upper"] == 12
    game = fewest.Wordle("words.txt", ["나물"])
    assert game.length == 5
    assert game.parse_guess("사람") == game.parse_guess("ㅅㅏㄹㅏㅁ") == decompose("사람")
    assert game.reply(decompose("사람"), decompose("하늘")) == "BGYBB"  # ㄹ, first and last


def test_korean_syllables_stay_tiles():
    assert fewest.Wordle(KOREAN).length == 2
    saved_on_a_mac = [decompose(word) for word in [*KOREAN, "나무"]]
    assert fewest.Wordle(saved_on_a_mac).secrets() == sorted([*KOREAN, "나무"])


def test_a_final_letter_is_the_same_letter():
    assert fewest.assist(fewest.Wordle(HEBREW[:4]), moves=["ילדים=BBBBY"]).names == ["מחברת"]
    assert fewest.Wordle(HEBREW).parse_guess("ילדימ") == "ילדים"
    greek = fewest.Wordle(["λόγος", "ΝΌΜΟΣ", "νόμοσ", "σοφία"], ["λόγοσ"])
    assert greek.secrets() == greek.guesses() == ["λόγος", "νόμος", "σοφία"]
    assert greek.reply("σοφία", "λόγος") == "YYBBB"
    assert fewest.assist(greek, moves=["λόγος=BGBGG"]).guess == "νόμος"


def test_turkish_capitals(run, refused):
    write("kitap\nkırık\nSINIF\nİNSAN\nbalık\n")
    command = "assist wordle answers=words.txt --move KIRIK=BGBGB --json"
    assert run(f"{command} language=tr").json["names"] == ["sınıf"]
    assert "language=tr" in run("solve wordle answers=words.txt").err
    run("solve wordle answers=words.txt language=tr-TR -o s.json")
    assert open_game("s.json").parse_guess("İNSAN") == "insan"
    write("kitap\nkırık\n")
    assert "language=tr" in refused(command.removesuffix(" --json"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("'abc'\nabcde\nab'de", ["'abc'", "ab'de", "abcde"]),
        ("'abcde'\n'fghij'", ["abcde", "fghij"]),
        ("'abcde'\nfghij", ["abcde", "fghij"]),
        ("1. apple\n2. berry\n5. lemon", list(FRUIT)),
        ("7 apple\n8 berry\n9 lemon", list(FRUIT)),
        ("word,rank\nlemon,1\napple,2\nberry,5", list(FRUIT)),
        ('export const WORDS = ["apple", "berry", "lemon"];', list(FRUIT)),
        ("10007 10009\n10037", ["10007", "10009", "10037"]),
        ("- apple\n- berry\n- lemon", list(FRUIT)),
        ("apple,berry\napple,lemon", list(FRUIT)),
        ("12345\nabcde\nfghij", ["12345", "abcde", "fghij"]),
        ("1+2=3\n6/2=3", ["1+2=3", "6/2=3"]),
        ("abcde 12345 1a2b3", ["12345", "1a2b3", "abcde"]),
    ],
)
def test_what_is_a_word(text, words, run):
    run(f"solve wordle answers={write(text)} -o s.json")
    assert weigh(open_game("s.json")) == dict.fromkeys(words, 1)


def test_one_length_from_a_dictionary(run, refused):
    write("a\nant\napple\nberry\nlemon\nbanana\ncat's")
    found = run("assist wordle answers=words.txt length=5 --json")
    assert found.json["names"] == ["apple", "berry", "cat's", "lemon"]
    assert "cat's" in found.err
    assert "length=5" in refused("solve wordle answers=words.txt")
    assert "no word of 9 letters" in refused("solve wordle answers=words.txt length=9")


@pytest.mark.parametrize(
    "text",
    [
        "apple 40\nberry 7\nlemon 120\n",
        'word,count\n"apple",40\n"berry",7\n"lemon",120\n,\n',
        "apple;40,0\nberry;7,0\nlemon;120,0",
        "apple: 4e1\nberry: 7\nlemon=120",
        "     40 apple\n      7 berry\n    120 lemon",
        "rank\tword\tcount\n1\tlemon\t120\n2\tapple\t40\n3\tberry\t7",
        "Apple 15\napple 25\nberry 7\nberry 7\nlemon 120",
        "sep=;\nMy words;\nword;count\napple;40\nberry;7\nlemon;120\nTotal;167",
        'word,count,Remarks\napple,40,checked\nberry,7,\nlemon,120,"sour, yellow"',
        "Fruit of the year\nWort;Anzahl;Art\napple;40;süß\nberry;7;süß\nlemon;120;sauer",
        "noun,apple,40\nnoun,berry,7\nnoun,lemon,120",
        "word,length,frequency,year\napple,5,40,1990\nberry,5,7,1991\nlemon,5,120,1980",
        "word,No. of uses\napple,40\nberry,7\nlemon,120",
        json.dumps(FRUIT),
        json.dumps([{"count": count, "word": word} for word, count in FRUIT.items()]),
        json.dumps(list(FRUIT.items())),
    ],
)
def test_weights_as_people_keep_them(text, run):
    assert weigh(fewest.Wordle(write(text))) == FRUIT
    assert weigh(fewest.Wordle(list(FRUIT), weights="words.txt")) == FRUIT
    assert run("solve wordle answers=words.txt --objective average --json").json["upper"] == 214


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("apple 40\nberry\nlemon 120", "line 2: 'berry' is not a word and a number"),
        ("apple,NA\nberry,1700\nlemon,12055", "line 1: 'apple,NA' is not a word and a number"),
        ("score,NA\napple,3\nberry,9", "line 1: 'score,NA' is not"),
        ("guess,n/a\napple,3\nberry,9", "line 1: 'guess,n/a' is not"),
        ("apple not known\nberry 17\nlemon 12", "line 1: 'apple not known' is not"),
        ("? apple\n17 berry\n12 lemon", "line 1: '? apple' is not"),
        ("apple,NA,new\nberry,17,old\nlemon,12,old", "line 1: 'apple NA' is not"),
        ("word,count\napple,about 40\nberry,about 7", "line 2: 'apple,about 40' mixes"),
        ("word,1990,2000\napple,4,9\nberry,17,3", "several columns of numbers"),
        ("apple 40312 berry 17001", "line 1: 'apple 40312 berry 17001' mixes"),
        ("apple,40312,12345\nberry,17001,54321", "mixes words and numbers"),
        ("apple 40\nberry -7", "line 2: '-7' must be a number, 0 or more"),
        ("apple 1,200\nberry 7", "thousands or decimals"),
        ("apple 1.400\nberry 70", "thousands or decimals"),
        ('[{"word": "apple", "kind": "fruit"}]', "a record must be a word"),
        ("apple 40\napple 41", "another weight in line 1"),
        ("apple 0\nberry 0", "weight 0"),
        ('{"apple": "red"}', "the weight of 'apple' is 'red'"),
        ('{"words": ["apple"]}', "must be an array"),
    ],
)
def test_weights_that_are_refused(text, cause, refused):
    assert cause in refused(f"solve wordle answers={write(text)}")


def test_weights_from_another_list(run, refused):
    write("apple\nberry\nlemon\nmelon", "answers.txt")
    write("the 9000\napple 40\nberry 7\nlemon 120\nzebra 1")
    solved = run("solve wordle answers=answers.txt weights=words.txt -o s.json")
    assert "lacks 1 answer (melon)" in solved.err
    assert "--objective average would use them" in solved.err
    assert weigh(open_game("s.json")) == FRUIT | {"melon": 7}
    assert "would use" not in run("solve wordle weights=words.txt length=5 --objective average").err
    assert "number beside" in refused("solve wordle answers=answers.txt weights=answers.txt")
    write("zebra 1")
    assert "none of the answers" in refused("solve wordle answers=answers.txt weights=words.txt")


@pytest.mark.parametrize("space", " \xa0\u202f")
def test_thousands_with_spaces(space, run):
    game = fewest.Wordle(write(f"word;count\napple;4{space}000\nberry;1{space}700\nlemon;25"))
    assert weigh(game) == {"apple": 4000, "berry": 1700, "lemon": 25}


def test_a_mapping_keeps_its_weights():
    assert fewest.solve(fewest.Wordle(FRUIT), objective="average").upper == 214


@pytest.mark.parametrize("divide", [lambda rank: 1 / rank, lambda rank: Fraction(1, rank)])
def test_long_weights_are_rounded(divide, tmp_path):
    words = [a + b + c for a in "abc" for b in "abc" for c in "ab"]
    game = fewest.Wordle({word: divide(rank) for rank, word in enumerate(words, 1000)})
    exact = solve_by_reference(game, "average", "any", float("inf"))
    with pytest.warns(FewestWarning, match="rounded to a multiple of 0.0000000000001,"):
        result = fewest.solve(game, objective="average", proof=tmp_path / "proof.jsonl")
        result.strategy.save(tmp_path / "s.json")
        assert fewest.verify(tmp_path / "s.json", tmp_path / "proof.jsonl").optimal
        assert fewest.assist(game, objective="average", moves=["aaa=BBB"]).optimal
        assert fewest.review(game, objective="average", secret="cca", moves=["bbb", "cca"])
    assert result.optimal
    assert abs(result.upper - exact) < 1e-11


def test_weights_that_fit_stay_exact(recwarn):
    game = fewest.Wordle({"apple": Fraction(1, 3), "berry": Fraction(1, 7)})
    assert fewest.solve(game, objective="average").upper == Fraction(1, 3) + Fraction(2, 7)
    assert not recwarn


def test_past_answers_stay_guesses(run, refused):
    write("apple berry lemon")
    write("2021-06-19 #0 APPLE\n2021-06-20 #1 cigar\n", "past.txt")
    found = run("assist wordle answers=words.txt exclude=past.txt --json")
    assert found.json["names"] == ["berry", "lemon"]
    assert "1 of the 3" in found.err
    assert fewest.Wordle("words.txt", exclude=["apple"]).guesses() == list(FRUIT)
    assert "no answer" in refused("solve wordle answers=words.txt exclude=words.txt")
    assert "past.txt" in run("solve wordle answers=words.txt exclude=past.txt -o past.txt", 2).err


@pytest.mark.slow
def test_common_words(run, refused):
    game = fewest.Wordle()
    assert 2000 < len(game.secrets()) < 6000
    assert game.weight("about") == game.weight("house") > 10 * game.weight("abhor") > 0
    assert all(word.isalpha() for word in game.secrets())
    assert "λόγος" in fewest.Wordle(language="el").secrets()
    assert "world" not in fewest.Wordle(language="ru").secrets()
    assert fewest.Wordle(guesses=["about", "aahed"]).secrets() == ["about"]
    advice = run("assist wordle length=4 language=es --move casa=GBGG --json")
    assert "cosa" in advice.json["names"]
    assert "not the official list" in advice.err
    assert "language 'xx'" in refused("solve wordle language=xx")
    assert "a code" in refused("solve wordle language=Spanish")


def test_the_english_words_are_those_that_games_take(data):
    words = set(fewest.Wordle().secrets())
    answers, guesses = (
        set((data / f"wordle/{name}.txt").read_text().split())
        for name in ("answers-2315", "guesses-12972")
    )
    assert len(answers & words) > 0.95 * len(answers)
    assert len(words - guesses - answers) < 0.004 * len(words)
    assert fewest.assist(fewest.Wordle(), objective="average").guess in guesses


def test_a_file_keeps_the_spelling_that_it_was_made_with(run):
    assert open_game(SAVED / "hebrew-v1.json").reply("ילדים", "מחברת") == "BBBBB"
    assert open_game(SAVED / "hebrew-v3.json").reply("ילדים", "מחברת") == "BBBBY"
    assert fewest.verify(SAVED / "hebrew-v3.json").valid
    old = f"{SAVED}/hebrew-v1.json {SAVED}/hebrew-v1.proof.jsonl"
    assert run(f"verify {old} --json").json["optimal"]
    game = f"wordle answers={write(' '.join(HEBREW))}"
    shutil.copy(SAVED / "hebrew-v2.ckpt", "old.ckpt")
    run(f"verify {old} --game '{game} tiles=ם,ן'")
    commands = (
        f"score GAME --strategy {SAVED}/hebrew-v1.json",
        f"assist GAME --strategy {SAVED}/hebrew-v1.json --json",
        "solve GAME --objective average --checkpoint old.ckpt",
    )
    for command in commands:
        assert "tiles=" in run(command.replace("GAME", game), 2).err
        run(command.replace("GAME", f"{game} tiles=ך,ם,ן,ף,ץ"))
    run(f"score {game} --strategy {SAVED}/hebrew-v3.json")
    run(f"solve {game} --objective average -o new.json")
    assert open_game("new.json").reply("ילדים", "מחברת") == "BBBBY"


@pytest.mark.parametrize("spelling", [{}, {"spelling": 1}, {"spelling": 2}])
def test_a_spelling_that_makes_no_difference(spelling, run):
    game = f"wordle answers={write('añejo cañón')}"
    run(f"solve {game} -o s.json")
    saved = json.loads(Path("s.json").read_bytes())
    saved["game"]["parameters"] |= spelling
    run(f"score {game} --strategy {write(json.dumps(saved), 's.json')}")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("hunspell.dic length=5", "apple berry lemon melon paris"),
        ("french.txt length=5 accents=false", "eleve elire frere noeud soeur"),
        ("nepali.txt tiles=code-points length=5", "किताब नेपाल बिहान हिमाल"),
        ("croatian.txt tiles=lj,nj,dž length=5", "džepić knjiga konjić ljubav"),
    ],
)
def test_lists_from_elsewhere(arguments, words, run):
    run(f"solve wordle answers={INPUTS}/{arguments} --objective average -o s.json --proof p.jsonl")
    game = open_game("s.json")
    assert (game.secrets(), game.length) == (words.split(), 5)
    assert fewest.verify("s.json", "p.jsonl").optimal


def test_a_group_is_one_tile(run, refused):
    words = ["ljubav", "knjiga", "lonac", "NJEMAC"]
    game = fewest.Wordle(words, tiles="LJ, nj")
    assert game.reply("ljubav", "lonac") == "BBBGB"
    assert game.reply("njemac", "knjiga") == "YBBYB"
    assert game.parse_guess("ǈubav") == "ljubav"
    table = game.table(["ljubav"], ["lonac"])
    assert table[0, 0] == 2 * 3**3
    assert fewest.Wordle(["dzsem", "dzeta"], tiles=["dz", "dzs"], length=3).secrets() == ["dzsem"]
    assert "must be code-points" in refused(f"solve wordle answers={write('a')} tiles=codepoints")


def test_a_package_tells_its_tiles(run):
    run(f"package wordle answers={INPUTS}/croatian.txt tiles=lj,nj,dž -o words")
    statement = Path("words/problem_statement/problem.en.tex").read_text()
    assert "words of $5$ letters" in statement
    assert r"\texttt{lj}, \texttt{nj}" in statement


def test_letters_that_unicode_does_not_decompose():
    words = ["cœur", "łódka", "ﬁlles", "soße", "æquo"]
    assert fewest.Wordle(words, accents=False, length=5).secrets() == sorted(
        ["coeur", "lodka", "sosse", "aequo"]
    )
    assert fewest.Wordle(["ﬁlle"]).secrets() == ["fille"]
    assert fewest.Wordle(["være"], accents=False, language="da").length == 4


@pytest.mark.parametrize(
    "text",
    [
        "apple/SM\nberry/12,7\tpo:noun\nlemon\ncat/M",
        "4\napple\nberry\ncat\nlemon",
        "apple\ta round fruit\nberry\tsmall fruit\nlemon\tsharp fruit",
        "apple - round fruit\nberry: small fruit\nlemon (sharp)",
        "apple,fruit\nberry,fruit\nlemon,fruit",
        "kind,word\nsweet,apple\nsmall,berry\nsharp,lemon",
        "date;answer;no\n2021-06-19;apple;7\n2021-06-20;berry;9\n2021-06-21;lemon;30",
        "My fruit words\n\napple\nberry # small fruit\nlemon",
        "words\napple\nberry\nlemon",
        "Words\nlemon\napple\nberry",
        "| word | taste |\n| apple | sweet |\n| berry | sharp |\n| lemon | tangy |",
        "['apple' 'berry' 'lemon']",
    ],
)
def test_what_stands_beside_the_words_is_no_word(text, run):
    assert weigh(fewest.Wordle(write(text), length=5)) == dict.fromkeys(FRUIT, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("apple*\nberry\ncat", "line 1: 'apple*' has a sign"),
        ("apple\ncats%\ncat", "line 2: 'cats%' has a sign"),
        ("words\nlemon\napple\nberry", "line 1: 'words' may be a heading"),
    ],
)
def test_words_that_are_in_doubt(text, cause, refused):
    assert cause in refused(f"solve wordle answers={write(text)} length=5")


def test_a_month_is_no_past_answer(run):
    write("Wordle #1 - March 3, 2022: CIGAR\n4 April 2022 REBUT")
    game = fewest.Wordle(["march", "april", "cigar", "rebut"], exclude="words.txt")
    assert game.secrets() == ["april", "march"]


def test_a_heading_that_may_be_a_word(run):
    assert "If it is a heading" in run(f"solve wordle answers={write('words apple berry')}").err


def test_a_game_without_accents(run):
    game = fewest.Wordle({"túnel": 3, "tunel": 1, "cañón": 2, "λόγος": 1}, accents=False)
    assert weigh(game) == {"cañon": 2, "tunel": 4, "λογος": 1}
    assert game.parse_guess("ΛΟΓΟΣ") == game.parse_guess("λόγος") == "λογος"
    command = "assist wordle language=es --move tunel=GGGGB --json"
    assert "accents=false" in run(command).err
    assert "tunez" in run(f"{command} accents=false").json["names"]
