"""The HTML report of a lexicon, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.browsers import find_accessibility_faults
from support.pages import PHONE_VIEWPORT, assert_no_sideways_scroll
from support.web_client import make_entry, write_entries

pytestmark = pytest.mark.browser


def test_search_highlights_and_scroll_position(page, tmp_path):
    entries = [
        make_entry("back up", "verb-particle", forms=["back … up"], example="😀 So back it up."),
        make_entry("תל אביב", "name", example="נסעתי לתל-אביב."),
        make_entry("driver's licence", example="My driver’s licence."),
        *(make_entry(f"word {index}", count=index, example="None.") for index in range(150)),
    ]
    page.goto(write_entries(tmp_path / "report.html", entries).as_uri())
    expect(page.locator("mark")).to_have_text(["back", "up", "לתל-אביב", "driver’s licence"])
    for query, expression in [("תל-אביב", "תל אביב"), ("DRIVER’S", "driver's licence")]:
        page.get_by_label("Search", exact=True).fill(query)
        expect(page.locator("h2")).to_have_text([expression])
    assert find_accessibility_faults(page) == []
    page.set_viewport_size(PHONE_VIEWPORT)
    page.emulate_media(color_scheme="dark")
    assert_no_sideways_scroll(page)
    assert find_accessibility_faults(page) == []

    page.get_by_label("Search", exact=True).fill("")
    for change_list in (
        lambda: page.get_by_label("Search", exact=True).fill("word"),
        lambda: page.get_by_label("Order", exact=True).select_option("count"),
    ):
        page.locator("h2").nth(100).scroll_into_view_if_needed()
        change_list()
        expect(page.locator("h2").first).to_be_in_viewport()
