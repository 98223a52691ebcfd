"""A key's page in the field: on a small phone, with tests that cannot be done, and in any order."""

from pathlib import Path
from random import Random

import pytest
from browsing import expect_moves, fits_the_screen, press
from PIL import Image
from playwright.sync_api import expect
from test_keys import SEDGES, save

import fewest

pytestmark = pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")
SMALL_PHONE = 360


@pytest.fixture
def open_key(opened, run):
    def make(table, words=""):
        save(table)
        run(f"key t.csv {words} -o k.html")
        return opened(Path("k.html").read_text(), width=SMALL_PHONE)

    return make


def find_test(page, title):
    page.get_by_label("Find a test").fill(title)
    test = page.locator("#tests details").filter(
        has=page.get_by_text(title.capitalize(), exact=True)
    )
    if test.get_attribute("open") is None:
        test.locator("summary").click()
    return test


def answer(page, title, state):
    test = find_test(page, title)
    if test.locator("input").count():
        test.locator("input").fill(state)
        test.locator("input").press("Enter")
    else:
        test.get_by_role("button", name=state, exact=True).click()
    assert fits_the_screen(page)


def list_left(page):
    return page.locator("#left b").all_inner_texts()


def test_answers_in_any_order(open_key):
    page = open_key(SEDGES)
    press(page, "Any order")
    answer(page, "awn colour", "red")
    assert list_left(page) == ["nana", "media", "elata"]  # where it may not apply, or is unknown
    answer(page, "height", "forty")
    expect(page.locator("#tests .alert")).to_contain_text("“forty” is not a number")
    answer(page, "height", "40,5")
    expect(page.locator("#standing")).to_have_text("1 of 4 things left: media.")
    expect(page.locator("#gone")).to_contain_text("Awn colour: green; you gave red.")
    answer(page, "stem", "round")
    expect(page.locator("#standing")).to_contain_text("Nothing fits")
    page.get_by_label("Allow for").select_option("1")
    assert list_left(page) == ["nana", "media", "elata"]
    page.reload()
    assert list_left(page) == ["nana", "media", "elata"]
    press(page, "Clear all")
    assert len(list_left(page)) == 4


def test_the_best_test_comes_first_unless_it_cannot_be_seen(open_key):
    page = open_key("name,poor,fair,best\nA,x,u,a\nB,x,u,b\nC,x,v,c\nD,y,v,d\n")
    press(page, "Any order")
    assert page.locator("#tests b").all_inner_texts() == ["Best", "Fair", "Poor"]
    answer(page, "best", "I can’t see this")
    assert page.locator("#tests b").all_inner_texts() == ["Fair", "Poor"]
    assert len(list_left(page)) == 4


def test_a_step_that_cannot_be_seen_offers_another_test(open_key):
    page = open_key("name,a,b,c,d\nP,x,u,m,k\nQ,x,v,n,k\nR,y,u,n,l\nS,y,u,m,k\n", "--first a")
    page.locator("#entry [data-reply=x]").press("Enter")
    expect_moves(page, 1)
    press(page, "I can’t see this")
    expect(page.locator("#entry [data-reply]").first).to_contain_text("2a. C: m")
    press(page, "I can’t see this")
    expect(page.locator("#access")).to_be_visible()
    assert list_left(page) == ["P", "Q"]
    assert page.locator("#given summary").all_inner_texts() == ["A x", "B not seen", "C not seen"]


def test_links_keep_the_position_and_warnings_fold_away(open_key):
    page = open_key(
        "name,size,wing,leg\nA,s,red,x\nB,s,blue,x\nC,s,n/a,x\nD,l,red,x\nE,l,red,y\nF,s,red,y\n"
    )
    expect(page.get_by_text("Warning: One ending holds")).to_be_hidden()
    page.locator("#entry [data-reply]").first.press("Enter")
    expect_moves(page, 1)
    address = page.url
    page.locator("#key a").last.click()
    expect(page.locator("#key .sought")).to_be_in_viewport()
    assert page.url == address
    expect_moves(page, 1)


def test_an_ending_shows_its_own_hints_and_pictures(open_key):
    Image.new("RGB", (40, 30)).save("p.png")
    table = "name,photo,a,c\nP,p.png,x/y,red/brown\nQ,,x/y,grey/brown\nR,,z,brown\n"
    page = open_key(table, "image=photo --objective worst")
    page.locator("#entry [data-reply]").first.press("Enter")
    expect(page.locator("#remarks")).to_contain_text("red means P")
    expect(page.locator("#now img")).to_have_js_property("naturalWidth", 40)


def test_users_text_stays_text(open_key):
    text = "<img src=x onerror=alert(1)>"
    page = open_key(f"name,{text}\n{text},{text}\nB,z\n", f"--title '{text}' italics=true")
    press(page, "Any order")
    page.locator("#tests .state").first.click()
    assert (list_left(page), page.locator("img").count()) == ([text], 0)
    assert fits_the_screen(page)


@pytest.mark.slow
def test_the_best_tests_find_one_of_a_thousand_things(opened, tmp_path):
    chance = Random(1)
    rows = [
        {"name": f"T{n}"} | {f"t{t}": chance.choice("abc??") for t in range(100)}
        for n in range(1000)
    ]
    fewest.key(rows, time_limit=3).save(path := tmp_path / "k.html")
    page = opened(path.read_text(), width=SMALL_PHONE)
    press(page, "Any order")
    for _ in range(40):
        test = page.locator("#tests details[open]")
        if not test.count():
            break
        state = rows[7][test.get_attribute("data-test")]
        test.get_by_role(
            "button", name="I can’t see this" if state == "?" else state, exact=True
        ).click()
    assert list_left(page) == ["T7"]
