"""The judging page, in Chromium."""

import pyarrow as pa
import pytest
from playwright.sync_api import expect

import phraseme
from support.browsers import click_twice
from support.studies import create_study, make_candidates

pytestmark = pytest.mark.browser


def press_and_expect(page, key, expected_text):
    page.keyboard.press(key)
    expect(page.locator("#item")).to_contain_text(expected_text)


def test_a_judge_decides_by_keyboard_and_resumes_after_a_restart(page, tmp_path):
    study = create_study(tmp_path / "study", size=4)
    with phraseme.serve_study(study.path, "Dana") as server:
        page.goto(server.url)
        expect(page.get_by_role("heading", name=study.items[0].expression)).to_be_visible()
        press_and_expect(page, "y", "Item 2")
        press_and_expect(page, "ArrowRight", "Item 3")
        press_and_expect(page, "y", "Item 4")
        press_and_expect(page, "u", "Item 3")
        assert study.read_judgements_by("Dana") == {1: True}
        press_and_expect(page, "N", "Item 4")
    page.keyboard.press("y")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("#item")).to_contain_text("Item 4")

    with phraseme.serve_study(study.path, "dana") as server:
        page.goto(server.url)
        expect(page.locator("#item")).to_contain_text("Item 2")
        press_and_expect(page, "ArrowLeft", "Item 1 · You answered yes")
        press_and_expect(page, "n", "Item 2")
        press_and_expect(page, "y", "Item 4")
        page.get_by_role("button", name="Yes", exact=True).click()
        expect(page.get_by_role("heading", name="All judged")).to_be_visible()
    assert study.read_judgements() == {"Dana": {1: False, 2: True, 3: False, 4: True}}


def test_hebrew_reads_right_to_left_and_its_keyboard_works(page, tmp_path):
    expressions = ["DNA חופשי", "בית ספר", "על פי", "בן אדם"]
    study = create_study(tmp_path / "study", make_candidates(2, 2, expressions, language="he"))
    with phraseme.serve_study(study.path, "דנה") as server:
        page.goto(server.url)
        for number, item in enumerate(study.items, 1):
            expect(page.locator("#item")).to_contain_text(f"Item {number}")
            for selector in (".headword", ".example"):
                expect(page.locator(selector)).to_contain_text(item.expression)
                expect(page.locator(selector)).to_have_css("direction", "rtl")
                expect(page.locator(selector)).to_have_attribute("lang", "he")
            page.dispatch_event("body", "keydown", {"key": "ט", "code": "KeyY"})
        expect(page.get_by_role("progressbar", name="4 of 4 judged")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_markup_is_not_parsed_and_the_inflected_form_is_highlighted(page, tmp_path, scheme):
    example = "It <img src=x> took place <b>here</b>."
    row = {"expression": "take place", "example": example, "variants": [{"form": "took place"}]}
    table = pa.Table.from_pylist([row | {"accepted": is_accepted} for is_accepted in (True, False)])
    study = create_study(tmp_path / "study", phraseme.Lexicon(table, {}))
    with phraseme.serve_study(study.path, "<i>A</i>") as server:
        page.emulate_media(color_scheme=scheme)
        page.goto(server.url)
        expect(page.locator(".example")).to_have_text(example)
        expect(page.locator("mark")).to_have_text("took place")
        assert page.locator("img, b, i").count() == 0
        background_color = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(background_color[4:].split(",")[0]) < 128) == (scheme == "dark")


def test_double_click_or_held_enter_is_one_judgement(page, tmp_path):
    study = create_study(tmp_path / "study")
    with phraseme.serve_study(study.path, "A") as server:
        page.goto(server.url)
        expect(page.locator("#item")).to_contain_text("Item 1")
        for name, item_number in [("Yes", 2), ("No", 3), ("Yes", 4), ("Undo", 3), ("Next", 4)]:
            click_twice(page, page.get_by_role("button", name=name, exact=True))
            expect(page.locator("#item")).to_contain_text(f"Item {item_number}")
        page.locator("#yes").focus()
        for _ in range(3):  # Without a keyup in between, each further keydown is a repeat.
            page.keyboard.down("Enter")
            page.wait_for_timeout(200)
        expect(page.locator("#item")).to_contain_text("Item 5")
    assert study.read_judgements_by("A") == {1: True, 2: False, 4: True}
