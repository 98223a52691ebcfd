import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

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


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a game's page on a phone, and fails on any error, dialog or request."""
    page, troubles = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: troubles.append(dialog.dismiss()))
    page.on(
        "request", lambda r: r.url.startswith(("file:", "data:", "about:")) or troubles.append(r)
    )

    def open_page(html):
        (tmp_path / "page.html").write_text(html)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    page.close()
    assert troubles == []


def html_of(game):
    return fewest.show(fewest.solve(game).strategy, format="html")


@pytest.mark.parametrize(
    "game",
    [
        fewest.Tower(),
        fewest.Mastermind(3, 4),
        fewest.HotterColder(40),
        fewest.Wordle("añejo cañón dueño señor sueño".split()),
        Nasty(),
    ],
    ids=type,
)
def test_a_whole_game_by_clicks(game, opened):
    page, match = opened(html_of(game)), fewest.Match(game)
    while not match.over:
        reply = match.guess(page.locator("#now").get_attribute("data-guess"))
        buttons = page.locator("#replies button").all()
        next(b for b in buttons if b.get_attribute("data-reply") == reply).click()
        expect(page.locator("#history li")).to_have_count(len(match.moves))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.reload()
    expect(page.locator("#now")).to_have_attribute("data-answer", match.answer)
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#now")).to_have_attribute("data-guess", match.moves[-1][0])


def test_the_keyboard_and_the_tree(opened):
    page = opened(html_of(fewest.Tower()))
    for made in (1, 2):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#history li")).to_have_count(made)
    expect(page.locator("#tree summary")).to_have_count(4)
    page.locator("#tree summary").nth(1).click()
    expect(page.locator("#tree summary")).to_have_count(7)


def test_labels_stay_text_in_the_page_and_the_notebook(opened):
    result = fewest.solve(Nasty())
    page = opened(fewest.show(result.strategy, format="html", depth=9))
    assert all(label in page.locator("#tree").text_content() for label in NASTY)
    page = opened(f"<meta charset=utf-8>{result._repr_html_()}")
    frame = page.frame_locator("iframe")
    frame.locator("#replies button").first.click()
    expect(frame.locator("#history li")).to_have_count(1)
    assert result.first in page.locator("pre").text_content()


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


def test_the_whole_of_wordle_is_a_small_page(data, opened):
    game = fewest.Wordle(data / "wordle/answers-2315.txt", data / "wordle/guesses-12972.txt")
    html = fewest.show(
        fewest.solve(game, objective="average", first="salet").strategy, format="html"
    )
    assert len(html.encode()) < 10**6
    expect(opened(html).locator("#replies button")).to_have_count(148)
