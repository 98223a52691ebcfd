import shutil
from xml.etree import ElementTree

import pytest

import fewest

NASTY = [
    "</script>",
    '"; a -> b',
    "[bold]",
    "<img src=x onerror=alert(1)>",
    "a\\N&amp;",
    "\x1b[2J{{7*7}}",
]


class Nasty(fewest.TableGame):
    def secrets(self):
        return NASTY

    def reply(self, guess, secret):
        return NASTY[(NASTY.index(secret) > NASTY.index(guess)) + 2 * (guess == secret)]


def test_labels_stay_text_on_a_terminal():
    for name in ("tree", "paths", "key"):
        shown = fewest.show(fewest.solve(Nasty()).strategy, format=name)
        assert all(label in shown for label in NASTY[:-1])
        assert "\x1b" not in shown


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_labels_stay_text_in_the_drawing():
    drawing = ElementTree.fromstring(fewest.show(fewest.solve(Nasty()).strategy, format="svg"))
    assert set(NASTY[:-1]) <= {text.text for text in drawing.findall(".//{*}text")}


def test_without_graphviz(run, refused, monkeypatch):
    run("solve tower -o t.json")
    monkeypatch.setenv("PATH", "")
    assert "apt install graphviz" in refused("show t.json --format svg -o t.svg")
    assert run("show t.json --format dot --depth 2").out.count("->") == 3
