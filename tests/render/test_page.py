"""The HTML page, in a real browser and from file://."""

import io
import shutil
from pathlib import Path

import pytest
from browsing import expect_moves, fits_the_screen, press
from playwright.sync_api import expect
from pypdf import PdfReader
from test_pictures import NASTY, Nasty

import fewest

EXAMPLES = Path(__file__).parents[2] / "examples"
WORDS = "bill fill hill mill pill will ball fall hall mall bell fell sell tell well till".split()
PHONE, DESK = 390, 1280


def html_of(game, **problem):
    return fewest.show(fewest.solve(game, **problem).strategy, format="html")


def enter(page, reply):
    """With whichever controls the page has, from the keyboard."""
    if page.locator(".tile").count():
        for tile, colour in zip(page.locator(".tile").all(), reply, strict=True):
            for _ in range("BYG".index(colour)):
                tile.press("Space")
        press(page, "Next")
    elif page.locator(".counter").count():
        for counter, count in zip(page.locator(".counter").all(), reply.split(","), strict=True):
            for _ in range(int(count)):
                counter.get_by_role("button", name="More").press("Space")
        press(page, "Next")
    else:
        buttons = page.locator("#entry button").all()
        next(each for each in buttons if each.get_attribute("data-reply") == reply).press("Enter")


def print_page(page):
    sheets = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    return len(sheets), " ".join(" ".join(sheet.extract_text().split()) for sheet in sheets)


@pytest.mark.parametrize(
    ("game", "width", "mode"),
    [
        (fewest.Tower(), PHONE, "light"),
        (fewest.Mastermind(3, 4), PHONE, "dark"),
        pytest.param(fewest.Mastermind(3, 3, whites=False), DESK, "light", marks=pytest.mark.slow),
        pytest.param(fewest.BullsAndCows(3, 5), DESK, "dark", marks=pytest.mark.slow),
        pytest.param(fewest.HotterColder(40), PHONE, "dark", marks=pytest.mark.slow),
        (fewest.Wordle("añejo cañón dueño señor sueño".split()), PHONE, "light"),
        (Nasty(), PHONE, "light"),
    ],
    ids=lambda each: None if isinstance(each, int | str) else type(each).__name__,
)
def test_a_whole_game(game, width, mode, opened):
    page, match = opened(html_of(game), width=width, mode=mode), fewest.Match(game)
    while not match.over:
        enter(page, match.guess(page.locator("#now").get_attribute("data-guess")))
        expect_moves(page, len(match.moves))
        assert fits_the_screen(page)
    page.reload()
    expect(page.locator("#now")).to_have_attribute("data-answer", match.answer)
    expect(page.locator("#tree .here")).to_have_count(1)
    assert " to " not in page.locator("#now").inner_text() + page.locator("#remarks").inner_text()
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#now")).to_have_attribute("data-guess", match.moves[-1][0])


def test_colours_may_be_typed(opened):
    strategy = fewest.solve(fewest.Wordle(WORDS), first="bill").strategy
    page = opened(fewest.show(strategy, format="html"))
    typed = page.get_by_label("Or type the colours")
    for wrong in ("bg", "bqgg"):
        typed.fill(wrong)
        typed.press("Enter")
        expect(page.locator("#misfit")).to_contain_text(f"“{wrong}” is not 4 colours")
    typed.fill("⬛ b G 2")
    expect(page.locator(".tile small")).to_have_text(["grey", "grey", "green", "green"])
    typed.press("Enter")
    expect(page.locator("#now")).to_have_attribute("data-guess", strategy.guess("BBGG"))
    expect(page.get_by_label("Or type the colours")).to_be_focused()
    expect(page.locator("#remarks")).to_contain_text("Still possible: fall, fell, hall")


def test_a_reply_that_fits_no_secret_and_the_way_back(opened):
    page = opened(html_of(fewest.Mastermind(3, 4)), "#/0,0")
    enter(page, "0,3")
    expect(page.get_by_role("alert")).to_contain_text("an earlier reply may be wrong")
    expect_moves(page, 1)
    page.locator("#history button").click()
    expect_moves(page, 0)
    page.mouse.wheel(0, 5000)
    expect(page.get_by_role("button", name="Back")).to_be_in_viewport()


def test_two_quick_taps_answer_one_question(opened):
    page = opened(html_of(fewest.HotterColder(100)), "#/same")
    page.evaluate(
        """async () => {
            const taps = [0, 120].map(() => new MouseEvent("click", { detail: 1, cancelable: true }));
            for (const tap of taps) {
                document.querySelector("[data-reply=hotter]").dispatchEvent(tap);
                await new Promise((done) => setTimeout(done, 120));
            }
        }"""
    )
    expect_moves(page, 2)
    page.wait_for_timeout(400)
    page.get_by_role("button", name="hotter", exact=True).click()
    expect_moves(page, 3)


def test_buttons_keep_their_places(opened):
    page, places = opened(html_of(fewest.HotterColder(100)), "#/same"), []
    for made, reply in enumerate(("colder", "hotter", "colder"), 2):
        buttons = page.locator("#entry button").all()
        places.append([(each.inner_text(), each.bounding_box()) for each in buttons])
        enter(page, reply)
        expect_moves(page, made)
    assert places[0] == places[1] == places[2]


@pytest.mark.parametrize(
    ("mode", "media"), [("light", "screen"), ("dark", "screen"), ("dark", "print")]
)
def test_pegs_keep_their_colours_and_have_words(mode, media, opened):
    page = opened(html_of(fewest.Mastermind(3, 4)), "#/1,1", mode=mode)
    expect(page.locator("#history")).to_contain_text("1 black, 1 white")
    page.emulate_media(media=media)
    for name, colour in (("black", "rgb(0, 0, 0)"), ("white", "rgb(255, 255, 255)")):
        pin = page.locator(f"#history .pin.{name}")
        expect(pin).to_have_css("background-color", colour)
        expect(pin).to_have_css("print-color-adjust", "exact")


def test_the_page_says_what_the_game_is(opened, run):
    page = opened(html_of(fewest.Tower(count="misplaced")))
    expect(page).to_have_title("The tower of 4 pieces")
    expect(page.locator("header")).to_contain_text("how many pieces are out of their right place")
    expect(page.locator("#entry button").first).to_have_text("0 out of place")
    run(f"solve {EXAMPLES / 'coins.py'} -o s.json")
    assert "Only counts matter" not in run("show s.json --format html").out
    page = opened(run(f"show s.json --format html --game {EXAMPLES / 'coins.py'}").out)
    expect(page.locator("header")).to_contain_text("take 4. Only counts matter")
    run(f"solve {EXAMPLES / 'eggs.py'} floors=5 -o eggs.html")
    page = opened(Path("eggs.html").read_text())
    expect(page.locator("#remarks")).to_contain_text("6 secrets are still possible")


@pytest.mark.parametrize(
    ("address", "moves", "damaged"),
    [
        ("#/1%2C1/0%2C2", 2, None),  # as the first release wrote it
        ("#/1,1/", 1, None),
        ("#", 0, None),
        ("#/1,1/9,9/0,2", 1, "9,9"),
        ("#/1%2", 0, "1%2"),
        ("#1,1", 0, "1,1"),
    ],
)
@pytest.mark.slow
def test_links(address, moves, damaged, opened):
    page = opened(html_of(fewest.Mastermind(4, 4)), address)
    expect_moves(page, moves)
    if damaged:
        expect(page.locator("#damage")).to_contain_text(f"damaged: “{damaged}”")
    else:
        expect(page.locator("#damage")).to_be_hidden()


def test_a_link_is_copied_and_the_browsers_back_undoes_one_step(opened):
    page = opened(html_of(fewest.Wordle(WORDS), first="bill"), "#/bbgg")
    press(page, "Copy link")
    expect(page.locator("#copy")).to_have_text("Link copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith("page.html#/BBGG")
    page = opened(html_of(fewest.Tower()))
    for made, reply in enumerate("000", 1):
        enter(page, reply)
        expect_moves(page, made)
    press(page, "Back")
    expect_moves(page, 2)
    page.go_back()
    expect_moves(page, 1)


def test_the_search_shows_the_path_to_a_secret(opened):
    game = fewest.Wordle([*WORDS, "café"])
    page = opened(html_of(game), width=DESK)
    page.get_by_label("Find a secret").fill("ell")
    page.locator("#found").get_by_role("button", name="tell").click()
    expect(page.locator("#found li").last).to_contain_text("green, green, green, green")
    press(page, "Go to this position")
    expect(page.locator("#now")).to_have_attribute("data-answer", "tell")
    page.get_by_label("Find a secret").fill("CAFE")
    expect(page.locator("#found")).to_contain_text("café takes")
    page.get_by_label("Find a secret").fill("zzz")
    expect(page.locator("#found")).to_contain_text("No secret")


class Digits(fewest.PositionGame):
    """13,824 secrets, found a digit at a time."""

    def start(self):
        return ()

    def guesses(self, position):
        return [f"digit {len(position)}"]

    def parts(self, position, guess):
        return {digit: (*position, digit) for digit in range(24)}

    def answer(self, position):
        return "-".join(map(str, position)) if len(position) == 3 else None

    def count(self, position):
        return 24 ** (3 - len(position))


@pytest.mark.slow
def test_a_large_tree_unfolds_a_little_at_a_time(opened):
    page, folds = opened(html_of(Digits()), width=DESK), 1 + 24 + 24**2
    expect(page.locator("#tree .leaf")).to_have_count(24**3, timeout=60_000)
    at_once = page.evaluate(
        """() => {
            let clock = 0;
            performance.now = () => clock++;  // a slow machine, whichever this is
            document.getElementById("unfold").click();
            delete performance.now;
            return document.querySelectorAll("[open]").length;
        }"""
    )
    assert at_once < folds
    expect(page.locator("#tree [open]")).to_have_count(folds, timeout=60_000)
    assert page.evaluate("find('23-7-19')")
    page.locator("#fold").click()
    expect(page.locator("#tree [open]")).to_have_count(1)


def test_a_tree_with_too_many_paths_to_build(opened, run):
    run(f"solve {EXAMPLES / 'ulam.py'} n=1e5 -o u.html")
    page = opened(Path("u.html").read_text())
    expect(page.locator("#legend")).to_contain_text("too large to unfold whole")
    expect(page.locator("header")).to_contain_text("if Ulam.lower_bound is right")
    page.locator("#tree summary").nth(1).click()
    expect(page.locator("#tree summary")).not_to_have_count(3)


def test_a_game_prints_as_a_crib(opened):
    game = fewest.Mastermind(3, 4)
    sheets, text = print_page(opened(html_of(game), mode="dark"))
    assert sheets == 1
    assert all(game.label(secret) in text for secret in game.secrets())
    assert "1,0 means 1 black, 0 white" in text
    assert "Start again" not in text


def test_a_key_step_by_step_and_on_paper(opened, run):
    run(f"key {EXAMPLES / 'sedges.csv'} -o key.html")
    page = opened(Path("key.html").read_text())
    names = [line.split(",")[0] for line in (EXAMPLES / "sedges.csv").read_text().splitlines()[1:]]
    expect(page.locator("h1")).to_have_text("Key to sedges")
    assert all(name in page.locator("#remarks").inner_text() for name in names)
    assert "secret" not in page.locator("body").inner_text()
    made = 0
    while page.locator("#entry [data-reply]").count():
        possible = page.locator("#entry button small").last.inner_text()
        page.locator("#entry [data-reply]").last.press("Enter")
        expect_moves(page, made := made + 1)
        assert fits_the_screen(page)
    expect(page.locator("#now .main")).to_have_text(possible)
    page.locator("#key a").first.click()
    expect(page.locator("#damage")).to_be_hidden()
    expect_moves(page, made)
    _, text = print_page(page)
    assert all(name in text for name in names)


@pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")
@pytest.mark.slow
def test_a_real_key_prints_whole(data, opened):
    key = fewest.key(data / "keys/delta-ponerini")
    page = opened(fewest.show(key.strategy, format="html"))
    page.emulate_media(media="print")
    assert fits_the_screen(page)
    _, text = print_page(page)
    letters = "".join(text.split())
    for piece in page.locator("#key .lead > :is(.text, .end)").all_inner_texts():
        assert "".join(piece.split()) in letters.replace("ﬁ", "fi").replace("ﬂ", "fl")


def test_a_first_releases_link_into_a_table(opened):
    strategy = fewest.solve(fewest.read_table(EXAMPLES / "trees.csv")).strategy
    page = opened(fewest.show(strategy, format="html"), "#/needle")
    expect(page.locator("#now .main")).to_have_text("yew")


@pytest.mark.parametrize(
    ("command", "address", "words"),
    [
        ("distill tower", "#/1", ["But if ABCD gets 1, offer ABDC.", "an exception to the rule"]),
        (
            "solve mastermind pegs=2 colors=4 --static",
            "",
            ["whatever the replies", "No fixed list"],
        ),
        (
            "solve tower --objective losses --max-guesses 3",
            "#/0",
            ["wins within 3 guesses", "2 guesses left to win in time", "too late"],
        ),
        (f"solve {EXAMPLES / 'trees.csv'} --static", "", ["Whatever the replies, it asks"]),
        ("solve tower --move ABCD=1 --rule consistent", "", ["Guess 2", "No such strategy has"]),
        (
            "review mastermind pegs=3 colors=3 --move 111=1,0 --move 222=1,0",
            "",
            ["a game reviewed", "1 black, 0 white", "Mistake"],
        ),
    ],
)
def test_pages_for_other_answers(command, address, words, opened, run):
    run(f"{command} -o p.html")
    page = opened(Path("p.html").read_text(), address)
    for each in words:
        expect(page.locator("body")).to_contain_text(each, use_inner_text=True)
    assert fits_the_screen(page)


def test_a_saved_rule_is_told_in_the_games_words(run, refused):
    run("distill tower -o d.json")
    assert "offer ABDC" in run("show d.json --format html").out
    assert "saved as .html" in refused("review tower --move ABCD=1 -o r.pdf")


def test_every_control_has_a_name(opened):
    for game in (fewest.Wordle(WORDS), fewest.Mastermind(3, 3), fewest.HotterColder(9)):
        controls = opened(html_of(game)).locator("body").aria_snapshot().splitlines()
        named = [
            line
            for line in controls
            if line.lstrip(" -'").startswith(("button", "textbox", "searchbox", "img"))
        ]
        assert named
        assert all('"' in line for line in named)


def test_labels_stay_text_in_every_page_and_the_notebook(opened, run):
    result = fewest.solve(Nasty())
    page = opened(fewest.show(result.strategy, format="html", depth=9))
    assert all(label in page.locator("#tree").text_content() for label in NASTY)
    page.get_by_label("Find a secret").fill(NASTY[3])
    expect(page.locator("#found")).to_contain_text(NASTY[3])
    page = opened(fewest.show(result.strategy, format="key-html"), f"#/{NASTY[3]}")
    expect(page.locator("#damage")).to_contain_text(NASTY[3])
    Path("t.csv").write_text(f"name,{NASTY[3]}\n{NASTY[0]},<b>\nB,<i>\n")
    run(f"review t.csv --move '{NASTY[3]}=<b>' -o r.html")
    expect(opened(Path("r.html").read_text()).locator(".move")).to_contain_text(NASTY[3])
    page = opened(f"<meta charset=utf-8>{fewest.solve(fewest.Mastermind(2, 3))._repr_html_()}")
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Next").click()
    expect(frame.locator("#history li")).to_have_count(1)
    frame.get_by_role("button", name="Back").click()
    expect(frame.locator("#history li")).to_have_count(0)


@pytest.mark.slow
def test_the_whole_of_wordle_is_a_small_page(data, opened):
    game = fewest.Wordle(data / "wordle/answers-2315.txt", data / "wordle/guesses-12972.txt")
    html = html_of(game, objective="average", first="salet")
    assert len(html.encode()) < 10**6
    page = opened(html)
    assert page.locator("#entry button").count() == 7
    expect(page.locator("#tree")).to_contain_text("zonal")
    sheets, text = print_page(page)
    assert sheets <= 12  # in type large enough to follow
    assert "zonal" in text


@pytest.mark.release
def test_in_firefox(tmp_path):
    pytest.importorskip("marionette_driver.marionette")  # it does not load on every Python
    from marionette_driver import By, Wait
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("needs Firefox on the PATH")
    strategy = fewest.solve(fewest.Wordle(WORDS), first="bill").strategy
    strategy.save(tmp_path / "page.html")
    firefox = Marionette(bin=program, headless=True, gecko_log=str(tmp_path / "log"), port=0)

    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def wait_for_guess(guess):
        Wait(firefox, 20).until(lambda _: find("#now").get_attribute("data-guess") == guess)

    try:
        firefox.start_session()
        firefox.navigate((tmp_path / "page.html").as_uri())
        for place in (3, 3, 4, 4):
            find(f".tile:nth-child({place})").click()
        find("[type=submit]").click()
        wait_for_guess(strategy.guess("BBGG"))
        find("#search").send_keys("tell")
        assert "tell takes" in find("#found").text
        firefox.go_back()
        wait_for_guess("bill")
    finally:
        firefox.cleanup()


def test_hebrew_tiles_run_from_the_right_and_take_pasted_squares(opened):
    page = opened(html_of(fewest.Wordle(["ילדים", "מחברת"]), first="ילדים"))
    first, *_, last = page.locator(".tile").all()
    assert first.bounding_box()["x"] > last.bounding_box()["x"]
    page.locator("#typed").fill(":black_large_square: ⬛⬛⬛🟪")
    press(page, "Next")
    expect_moves(page, 1)


@pytest.mark.parametrize(
    ("words", "tiles", "letters"),
    [
        ("ljubav knjiga", "lj,nj", ["lj", "u", "b", "a", "v"]),
        ("किताब नेपाल", "code-points", list("किताब")),
        ("किताब नेपाल", None, ["कि", "ता", "ब"]),
    ],
)
def test_the_tiles_are_the_games(words, tiles, letters, opened):
    page = opened(html_of(fewest.Wordle(words.split(), tiles=tiles), first=words.split()[0]))
    assert page.locator(".tile b").all_text_contents() == letters


def test_the_first_guess_of_hotter_colder_has_no_reply(opened, run):
    strategy = fewest.solve(fewest.HotterColder(9)).strategy
    page = opened(fewest.show(strategy, format="html"))
    second = f"then {strategy.guess('same')}"
    assert page.locator("#tree summary").nth(1).inner_text().startswith(second)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#crib .opening").text_content() == f"2 {second}"
    run("review hotter-colder n=9 --move 1=same --move 9=same -o r.html")
    moves = opened(Path("r.html").read_text()).locator(".move").all_text_contents()
    assert moves == ["1", "9just as far"]


@pytest.mark.parametrize(
    ("game", "oracle"),
    [
        (fewest.Tower(3), {"lies": 1}),
        (fewest.Tower(3), {"boards": 3}),
        (fewest.Mastermind(2, 3), {"boards": 2}),
        (fewest.Wordle(WORDS[:7]), {"boards": 2}),
        (
            fewest.read_table([{"name": a + b, "a": a, "b": b} for a in "+-" for b in "+-"]),
            {"boards": 2},
        ),
    ],
)
@pytest.mark.slow
def test_a_whole_game_against_another_oracle(game, oracle, opened):
    page, match = (
        opened(html_of(game, **oracle)),
        fewest.Match(game, seed=2, oracle="random", **oracle),
    )
    while not match.over:
        pieces = match.guess(page.locator("#now").get_attribute("data-guess")).split("/")
        while page.locator("#history li").count() < len(match.moves):
            heading = page.locator(".board b")
            board = int(heading.inner_text().split()[1]) if heading.count() else 1
            enter(page, pieces[board - 1])
            page.wait_for_function(
                "([made, board]) => document.querySelectorAll('#history li').length == made"
                " || Number(document.querySelector('.board b')?.textContent.slice(6)) > board",
                arg=[len(match.moves), board],
            )
        assert fits_the_screen(page)
    expect(page.locator("#now")).to_have_attribute("data-answer", match.answer)


@pytest.mark.slow
def test_a_lottery_draws_a_strategy_that_its_link_keeps(opened):
    game, firsts = fewest.Mastermind(2, 3), set()
    html = html_of(game, objective="mixed")
    for seed in range(6):
        page, match = opened(html, f"#{seed}"), fewest.Match(game, seed=seed)
        while not match.over:
            enter(page, match.guess(page.locator("#now").get_attribute("data-guess")))
            expect_moves(page, len(match.moves))
        page.reload()
        expect(page.locator("#now")).to_have_attribute("data-answer", match.answer)
        firsts.add(match.moves[0][0])
    assert len(firsts) > 2
    expect(page.locator("#chart")).to_contain_text("16.667%")
    with page.expect_event("load"):
        press(page, "Draw another")
    expect_moves(page, 0)


def test_typing_needs_no_click_and_back_keeps_the_reply(opened):
    game = fewest.Wordle(WORDS)
    page = opened(html_of(game))
    reply = game.reply(page.locator("#now").get_attribute("data-guess"), "till")
    page.keyboard.type(reply.lower())
    page.keyboard.press("Enter")
    expect_moves(page, 1)
    press(page, "Back")
    expect_moves(page, 0)
    assert "".join(each.get_attribute("class")[-1] for each in page.locator(".tile").all()) == reply


@pytest.mark.parametrize(
    ("game", "label", "spellings"),
    [
        (fewest.Tower(), "ADCB", ["1432", "adcb", "A D C B"]),
        (fewest.Mastermind(2, "red,green,blue"), None, ["RB", "red,blue", "13", "1 3"]),
        (fewest.BullsAndCows(2, 4), "03", ["0-3", "0, 3"]),
    ],
)
def test_the_search_takes_what_the_command_line_does(game, label, spellings, opened):
    page = opened(html_of(game))
    for spelling in spellings:
        page.locator("#search").fill(spelling)
        expect(page.locator("#found p b")).to_have_text(
            label or game.label(game.parse_guess(spelling))
        )
