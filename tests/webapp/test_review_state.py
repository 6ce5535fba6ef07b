"""The review page's searches, questions, counts and banners stay true, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.browsers import find_accessibility_faults
from support.pages import (
    assert_counts,
    download_export,
    drop_files,
    fill_dialog,
    get_button,
    get_headword,
    import_file,
    press_keys,
    search_entry,
    submit_dialog,
)
from support.web_client import make_entry, serve_review, write_entries

pytestmark = pytest.mark.browser

LONG_EXPRESSION = "the committee on the environment, public health and consumer policy"
EXPRESSIONS = ["health care", "health insurance", "go down", LONG_EXPRESSION]


@pytest.fixture(autouse=True)
def _open_review(page, tmp_path):
    entries = [make_entry(text, example=f"We {text}.") for text in EXPRESSIONS]
    with serve_review(write_entries(tmp_path / "l.tsv", entries, language="en")) as client:
        page.goto(f"{client.url}?sort=score")
        expect(get_headword(page)).to_have_text("health care")
        yield


def assert_listed(page, expressions):
    expect(page.locator("#list .term")).to_have_text(expressions)
    expect(page.locator("#total")).to_contain_text(f"{len(expressions)} entr")


def test_search_reaches_a_decided_entry_and_survives_a_reload(page):
    press_keys(page, "a")
    page.get_by_label("Search").fill("care")
    get_button(page, "Search all entries").click()
    assert_listed(page, ["health care"])
    page.reload()
    expect(page.get_by_label("Search")).to_have_value("care")
    assert_listed(page, ["health care"])


def test_merged_entry_leads_to_its_target(page, tmp_path):
    submit_dialog(page, "n", "ask Dana")
    press_keys(page, "j")
    submit_dialog(page, "n", "see the policy")
    submit_dialog(page, "m", "care")
    search_entry(page, "policy see", "health care")
    expect(page.locator(".note")).to_contain_text(["ask Dana", "see the policy"])
    submit_dialog(page, "+", "health insurance")
    expect(page.locator("#status")).to_contain_text("Accepted “health care”, which includes")
    assert_counts(page, 1, 0)

    press_keys(page, "f")
    page.get_by_label("Only").select_option("merged")
    assert_listed(page, ["health insurance"])
    press_keys(page, ["Escape", "x"])
    page.get_by_role("radio", name="The entries that these are merged into 1").check()
    assert find_accessibility_faults(page) == []
    press_keys(page, ["Escape"])
    assert download_export(page, "TBX", tmp_path / "a.tbx").read_text().count("<termEntry") == 1


def test_rejected_entry_and_duplicate_headword_ask_first(page):
    press_keys(page, "r")
    fill_dialog(page, "+", "Health Care")
    expect(page.get_by_role("dialog")).to_contain_text("which you rejected")
    assert_counts(page, 0, 1)
    get_button(page, "Accept it").click()
    assert_counts(page, 1, 0)
    expect(page.get_by_role("dialog")).to_be_hidden()
    press_keys(page, "j")
    fill_dialog(page, "e", "health care")
    get_button(page, "Merge them").click()
    expect(page.locator("#details")).to_contain_text("Merged herehealth insurance")


def test_import_clears_an_old_error_and_its_undo_restores_the_list(page, tmp_path):
    (tmp_path / "bad.xlsx").write_text("This is no workbook.")
    import_file(page, tmp_path / "bad.xlsx")
    expect(page.locator("#error")).to_contain_text("bad.xlsx")
    sheet = "expression,decision\nhealth care,accept\ngo down,reject\nblue moon,accept\n"
    drop_files(page, "#list", {"good.csv": sheet})
    assert_listed(page, ["health insurance", LONG_EXPRESSION])
    expect(page.locator("#error")).to_be_hidden()
    press_keys(page, "u")
    assert_listed(page, EXPRESSIONS)


def test_long_undo_message_is_not_cut_off(page):
    press_keys(page, "jjjau")
    expect(page.locator("#status")).to_have_text(f"Undone: accept “{LONG_EXPRESSION}”")
    assert page.locator("#status").evaluate("status => status.scrollWidth <= status.clientWidth")
