"""The app's main tasks, from end to end in a real browser."""

import json
import re
import zipfile
from pathlib import Path

import docx
import pytest
from browsing import expect_moves, fits_the_screen, press
from playwright.sync_api import expect

import fewest

EXAMPLES = Path(__file__).parents[2] / "examples"
expect.set_options(timeout=60_000)  # against a hang; nothing here measures speed


@pytest.fixture
def visit(browser, address):
    """Fails on any error or dialog, and on any request that leaves the server."""
    context, troubles = browser.new_context(viewport={"width": 360, "height": 800}), []
    context.set_default_timeout(60_000)

    def open_screen(place, server=address):
        page = context.new_page()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: troubles.append(dialog.dismiss()))
        page.on(
            "request",
            lambda asked: asked.url.startswith((server, "data:")) or troubles.append(asked),
        )
        page.goto(f"{server}#/{place}")
        return page

    yield open_screen
    assert all(map(fits_the_screen, context.pages))
    context.close()
    assert troubles == []


def type_reply(page, reply, made):
    """Without a click, and with one Enter."""
    expect(page.locator("#typed")).to_be_visible()
    page.keyboard.type(reply)
    page.keyboard.press("Enter")
    expect_moves(page, made)


def choose(page, label, value):
    page.get_by_label(label, exact=True).fill(value)
    page.get_by_label(label, exact=True).press("Tab")


@pytest.mark.slow
def test_wordle_advice_from_the_first_screen(visit):
    page, game = visit(""), fewest.Wordle()
    page.get_by_role("link", name="Get advice").press("Enter")
    page.get_by_label("Your guess").fill("CRANE")
    page.get_by_label("Your guess").press("Enter")
    expect(page.locator(".tile").first).to_contain_text("c")
    type_reply(page, game.reply("crane", "vivid").lower(), 1)
    for made in range(2, 8):
        guess = page.get_by_label("Your guess").input_value()
        type_reply(page, game.reply(guess, "vivid"), made)
        if guess == "vivid":
            break
    page.reload()
    expect(page.locator("#now")).to_contain_text("The answer is")
    page.get_by_role("link", name="Review this game").click()
    expect(page.locator("#moves li")).to_have_count(made)


@pytest.mark.slow
def test_a_secret_that_the_list_lacks_is_the_lists_fault(visit):
    game = fewest.Wordle()
    assert "ramen" not in game.secrets()
    moves = "&".join(
        f"move={guess}%3D{game.reply(guess, 'ramen')}" for guess in ("raven", "named", "lemon")
    )
    page = visit(f"advice?{moves}")
    expect(page.locator("#remarks")).to_contain_text("list may lack the secret")
    expect(page.get_by_label("Your guess")).to_have_value("ramen")


def test_errors_stand_beside_their_fields_and_undo_keeps_the_reply(visit):
    page = visit("advice?game=mastermind")
    expect(page.locator(".badge")).to_have_text("proved best")
    choose(page, "Your guess", "1299")
    expect(page.locator("#error-guess")).to_contain_text("1299")
    page.get_by_label("Your guess").fill("1122")
    page.get_by_label("Your guess").press("Enter")
    type_reply(page, "3,1", 0)
    expect(page.locator("#misfit")).not_to_be_empty()
    page.locator("#typed").fill("")
    type_reply(page, "2 1", 1)
    expect(page.locator("#command code")).to_have_text("fewest assist mastermind --move 1122=2,1")
    press(page, "Undo")
    expect(page.get_by_label("Your guess")).to_have_value("1122")
    expect(page.locator(".counter output")).to_have_text(["2", "1"])
    page.get_by_text("Sizes, house rules").click()
    choose(page, "Pegs", "many")
    expect(page.locator('[id="error-p.pegs"]')).to_contain_text("many")
    page.go_back()
    expect(page.locator(".badge")).to_be_visible()


def test_boards_and_lies(visit):
    page = visit("advice?game=tower&p.pieces=3&boards=2")
    for piece in ("3", "0"):
        page.locator(f"#entry [data-reply='{piece}']").press("Enter")
    expect_moves(page, 1)
    expect(page.locator(".board")).to_have_text("Board 2")
    page = visit("advice?game=tower&lies=1&move=ABCD%3D0&move=ABCD%3D1&move=ABCD%3D1")
    expect(page.locator("#remarks")).to_contain_text("move 1 must have been false")


@pytest.mark.parametrize("game", ["tower", "hotter-colder&p.n=20&oracle=random"])
def test_play_with_hints_to_the_review(game, visit):
    page = visit(f"play?game={game}")
    for made in range(1, 9):
        press(page, "Hint")
        expect(page.locator("#hint .main")).to_be_visible()
        page.keyboard.press("Enter")
        expect_moves(page, made)
        if not page.locator("#field-guess").count():
            break
    expect(page.locator("#now")).to_contain_text("You found")
    expect(page.locator(".figures")).to_contain_text("no mistakes")
    assert made == 5 or game != "tower"


@pytest.mark.slow
def test_a_game_played_elsewhere_is_reviewed(visit):
    page = visit("review?game=tower&p.pieces=3")
    for made, (guess, reply) in enumerate([("123", 1), ("ABC", 1)], 1):
        page.get_by_label("Your guess").fill(guess)
        page.locator(f"#entry [data-reply='{reply}']").click()
        expect_moves(page, made)
    press(page, "Review these moves")
    expect(page.locator("#moves .mistake")).to_have_count(1)


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_solve_check_and_download(visit, tmp_path):
    page = visit("solve")
    page.get_by_label("Aim").select_option("average")
    expect(page).to_have_url(re.compile("average"))
    press(page, "Solve")
    expect(page.locator(".verdict")).to_contain_text("5625 guesses in total")
    expect(page.frame_locator("iframe").locator("#now")).to_contain_text("Start with this guess")
    press(page, "Check the proof")
    expect(page.locator(".verdict").last).to_contain_text("at most 5625, at least 5625: optimal")
    page.reload()
    assert fewest.verify(
        *(download(page, name, tmp_path) for name in ("The strategy", "The proof"))
    ).optimal


@pytest.mark.slow
def test_a_long_search_is_stopped_with_the_best_so_far(visit, tmp_path):
    page = visit("solve?game=mastermind&p.pegs=5&p.colors=6&objective=average")
    press(page, "Solve")
    expect(page.locator("figcaption .upper")).to_contain_text(re.compile(r"\d"))
    press(page, "Stop, and keep the best so far")
    expect(page.locator(".verdict")).to_contain_text("Not proved optimal")
    assert fewest.verify(download(page, "The strategy", tmp_path)).valid


def test_a_key_from_a_spreadsheet_whose_reading_is_corrected(visit, tmp_path):
    text = "<img src=x onerror=alert(1)>"
    table = tmp_path / "my birds.csv"
    table.write_text(f"bird,ring,legs,{text}\nrobin,a,1,x\nwren,b,2,x\nowl,c,30,y\nrook,d,40,y\n")
    page = visit("key")
    page.get_by_label("Drop a table here").set_input_files(table)
    expect(page.get_by_label(text)).to_have_value("states")
    page.get_by_label("ring", exact=True).select_option("ignore")
    expect(page.locator("#command code")).to_contain_text("ignore=ring")
    page.get_by_label("legs", exact=True).select_option("measurement")
    expect(page.locator("#command code")).to_contain_text("measure=auto,legs")
    page.get_by_label("Title of the key").fill("Garden birds")
    press(page, "Make the key")
    expect(page.frame_locator("iframe").locator("#entry")).to_contain_text("Legs at most")
    assert docx.Document(download(page, "Word", tmp_path)).paragraphs[0].text == "Garden birds"
    assert (
        "ring"
        not in json.loads(download(page, "Strategy", tmp_path).read_text())["game"]["parameters"][
            "tests"
        ]
    )


def test_a_column_that_cannot_be_read_can_be_left_out(visit, tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "name,a,size\nP,x,1-2\nQ,y,2-5\nR,z,4-9\nS,w,#DIV/0!\n"
    )
    page = visit("key")
    page.get_by_label("Drop a table here").set_input_files(table)
    expect(page.locator("#error-column-2")).to_contain_text("#DIV/0!")
    page.get_by_label("size").select_option("ignore")
    expect(page.get_by_role("button", name="Make the key")).to_be_enabled()


@pytest.mark.slow
def test_a_zipped_delta_folder(visit, data, tmp_path):
    with zipfile.ZipFile(tmp_path / "grasses.zip", "w") as archive:
        for file in (data / "keys/delta-sample").iterdir():
            archive.write(file, f"some/folder/{file.name}")
    page = visit("key")
    page.get_by_label("Drop a table here").set_input_files(tmp_path / "grasses.zip")
    press(page, "Make the key")
    expect(page.locator(".verdict")).to_contain_text("none names several things")


@pytest.mark.slow
def test_a_game_that_the_command_line_names(visit, serving):
    with serving(EXAMPLES / "higher_lower.py", "n=7") as (_, own):
        page = visit("advice", own)
        expect(page.get_by_label("Your guess")).to_have_value("4")
        press(page, "lower")
        expect(page.get_by_label("Your guess")).to_have_value("2")


@pytest.mark.slow
def test_a_click_after_typing_a_setting_is_not_lost(visit):
    page = visit("solve?game=mastermind")
    page.get_by_text("Sizes, house rules").click()
    expect(page.locator("#command")).to_be_visible()
    page.get_by_label("Pegs", exact=True).fill("2")
    page.get_by_role("button", name="Solve").click(delay=100)
    expect(page.locator(".verdict")).to_contain_text("over 36 secrets")


@pytest.mark.slow
def test_a_random_secret_survives_a_reload_and_is_told_at_the_end(visit):
    page = visit("play?game=mastermind&oracle=random")
    for made, guess in enumerate(("1122", "3344", "5566"), 1):
        page.get_by_label(f"Guess {made}").fill(guess)
        page.keyboard.press("Enter")
        expect_moves(page, made)
    played = page.url
    page.go_back()
    page.reload()
    page.get_by_label("Guess 3").fill("5566")
    page.keyboard.press("Enter")
    expect(page).to_have_url(played)
    press(page, "Give up")
    expect(page.locator("#now")).to_contain_text("It could have been")


def test_an_undone_move_stays_with_its_game(visit):
    page = visit("advice?game=mastermind&move=1111%3D0,0")
    press(page, "Undo")
    expect(page.get_by_label("Your guess")).to_have_value("1111")
    page.get_by_label("Game", exact=True).select_option("tower")
    expect(page.get_by_label("Your guess")).to_have_value("ABCD")
