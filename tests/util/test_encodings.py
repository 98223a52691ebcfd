from pathlib import Path

import pytest

import fewest
from fewest.util.errors import FewestWarning
from fewest.util.files import read_text

WORDS = {
    "cp1250": "łódka mięso wiązy śnieg żółty",
    "cp1251": "время город книга место слово",
    "cp1252": "añejo cañón dueño señor sueño",
    "cp1253": "αγάπη ζέβρα κλάμα μπάλα πόρτα",
    "cp1254": "sınıf kırık şeker yağış çiçek",
    "cp1255": "ילדים כלבים ספרים פרחים שולחן",
    "cp1256": "مدرسة حديقة مدينة سيارة طائرة",
    "cp932": "山桜桃 日本語 動物園 図書館 新幹線",
    "koi8-r": "время город книга место слово",
}


@pytest.mark.parametrize("encoding", WORDS)
def test_a_code_page_is_found_and_named(encoding, tmp_path):
    words = WORDS[encoding].split()
    (tmp_path / "words").write_bytes("\r\n".join(words).encode(encoding))
    with pytest.warns(FewestWarning, match=f"read as {encoding}. If '{words[0]}'"):
        assert fewest.Wordle(tmp_path / "words").secrets() == sorted(words)


@pytest.mark.parametrize(
    ("encoding", "language", "words"),
    [
        ("cp949", "ko_KR", ["강아지", "고양이", "다람쥐", "코끼리", "호랑이"]),
        ("big5", "zh_TW", ["動物園", "圖書館", "電視機", "電話線", "飛機場"]),
    ],
)
def test_a_code_page_that_a_language_calls_for(encoding, language, words, tmp_path, monkeypatch):
    (tmp_path / "words").write_bytes("\r\n".join(words).encode(encoding))
    with pytest.warns(FewestWarning, match=f"read as {encoding}"):
        assert fewest.Wordle(tmp_path / "words", language=language).secrets() == words
        monkeypatch.setenv("LC_ALL", f"{language}.UTF-8")
        assert fewest.Wordle(tmp_path / "words").secrets() == words


@pytest.mark.parametrize("cells", ["5 µm,5°C", "12 µm,red", "5µm,±2", "½ in,25°C", "3 µg,20 °C"])
def test_western_units(cells, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "en_GB.UTF-8")
    text = f"fungus,spore,grows at\nAlpha,{cells}\nBeta,{cells.replace('5', '7')}\n"
    (tmp_path / "t.csv").write_text(text, "cp1252")
    with pytest.warns(FewestWarning, match="not Unicode"):
        assert read_text(tmp_path / "t.csv", 1000) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("title", ["name", "BMI"])
def test_unicode_needs_no_remark(encoding, title, run):
    Path("t.csv").write_bytes(f"{title},legs\nłoś,4\nkot,3\n".encode(encoding))
    found = run(f"assist t.csv name={title} --json")
    assert (found.json["names"], found.err) == (
        ["łoś", "kot"],
        "The table has 2 things and 1 test.\n",
    )


def test_one_accent_in_an_english_table(run):
    source = Path(__file__).parents[2] / "examples/trees.csv"
    Path("t.csv").write_text(source.read_text().replace("\n", "\nPiñon ", 1), "cp1252")
    found = run("assist t.csv --json")
    assert found.json["names"][0].startswith("Piñon ")
    assert "read as cp1252" in found.err


def test_the_encoding_may_be_given(run, refused):
    Path("t.csv").write_text("name,цвет\nкот,серый\nпёс,белый\n", "koi8-r")
    Path("c.csv").write_text("цвет,3\n", "koi8-r")
    Path("w.txt").write_text("кот\nпёс\n", "koi8-r")
    for game in ("t.csv costs=c.csv", "wordle answers=w.txt"):
        found = run(f"assist {game} encoding=koi8-r --json")
        assert found.json["names"] == ["кот", "пёс"]
        assert "Unicode" not in found.err
    assert "unknown encoding 'klingon'" in refused("solve t.csv encoding=klingon")
    assert "unknown encoding 'hex'" in refused("solve t.csv encoding=hex")
    assert "not a text file in utf-8" in refused("solve t.csv encoding=utf-8")


def test_a_picture_is_not_text(refused):
    Path("t.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    assert "not a text file" in refused("solve t.csv")
