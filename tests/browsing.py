"""For tests of pages."""

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def expect_moves(page, count):
    expect(page.locator("#history li")).to_have_count(count)


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
