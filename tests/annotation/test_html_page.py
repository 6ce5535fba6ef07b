"""The annotated page."""

import lxml.html
import pytest
from playwright.sync_api import expect

import phraseme
from phraseme.annotation.html_page import MIN_CONFIDENT_SCORE
from support.browsers import find_accessibility_faults
from support.pages import PHONE_VIEWPORT, assert_no_sideways_scroll

TEXT = "She gave it up. We cut red tape blue moon <b>$x</b>. More red tape: https://example.org/"
LEXICON = ["give up", "red tape", "blue moon"]


def open_annotated_page(page, path, text, language, lexicon):
    phraseme.annotate([text], language, lexicon=lexicon, output=path)
    page.goto(path.as_uri())


def test_page_has_the_text_a_legend_and_a_list(speech):
    text = speech[:8000] + " <b>$x</b>"
    document = lxml.html.fromstring(phraseme.annotate([text], "en", to="html"))
    matches = phraseme.annotate(text, "en").expressions
    assert document.find_class("text")[0].text_content() == text
    marks = document.xpath("//mark[@tabindex]")
    expected_weakness = [match["score"] < MIN_CONFIDENT_SCORE for match in matches]
    assert ["weak" in mark.classes for mark in marks] == expected_weakness
    assert {True, False} == set(expected_weakness)
    assert set(document.xpath("//nav//bdi/text()")) == {match["expression"] for match in matches}
    assert {match["category"] for match in matches} < set(
        document.xpath("//header//li/span/text()")
    )


@pytest.mark.browser
def test_mark_is_explained_by_tap_and_by_keyboard(page, tmp_path):
    open_annotated_page(page, tmp_path / "a.html", TEXT + "a" * 120, "en", LEXICON)
    explanation = page.get_by_role("status")
    for _ in range(3):  # The list's heading, the list, and the first mark.
        page.keyboard.press("Tab")
    expect(explanation).to_contain_text("give up")
    expect(page.locator("mark.selected")).to_have_text(["gave", "up"])
    page.keyboard.press("Escape")
    expect(explanation).to_be_empty()
    for position in ("1 of 2", "2 of 2"):
        page.get_by_role("navigation").get_by_text("red tape").click()
        expect(explanation).to_contain_text(position)
    assert find_accessibility_faults(page) == []

    page.set_viewport_size(PHONE_VIEWPORT)
    page.emulate_media(color_scheme="dark")
    page.locator("mark", has_text="blue moon").click()
    expect(explanation).to_contain_text("blue moon")
    assert_no_sideways_scroll(page)
    assert find_accessibility_faults(page) == []


@pytest.mark.browser
def test_hebrew_line_that_starts_in_latin_letters_runs_right_to_left(page, tmp_path):
    text = "BBC: הילדים הלכו אל בית ספר חדש בעיר.\nThis line is all in English.\nזה הכול."
    open_annotated_page(page, tmp_path / "a.html", text, "he", ["בית ספר", "in English"])
    expect(page.locator(".text")).to_have_attribute("lang", "he")
    box, mark_box = (
        page.locator(selector).bounding_box() for selector in (".text", ".text > mark")
    )
    assert mark_box["x"] > box["x"] + box["width"] / 2
    expect(page.get_by_text("This line")).to_have_css("direction", "ltr")
