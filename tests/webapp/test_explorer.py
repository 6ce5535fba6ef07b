"""The word sketch, the concordancer and trends, through the server and in the page."""

import pytest
from playwright.sync_api import expect

import phraseme
from support.browsers import find_accessibility_faults
from support.web_client import make_entry, serve_review, write_entries

TEXT = (
    "We cut the red tape. They cut red tape and costs. We need blue tape. They tape the box. "
    "The red flag waves. We paint it red. Tape is cheap. A decision was made.\n"
)
HEBREW_TEXT = "הילד הלך אל בית הספר החדש. אני רוצה לבנות בית חדש. ראיתי את בית הספר.\n"
RATES = {"green energy": (0, 2, 9), "red tape": (8, 4, 1), "health care": (5, 5, 5)}
TRENDS = {"green energy": 3.0, "red tape": -2.0, "health care": 0.0}


def write_trends(path):
    entries = [
        make_entry(expression, trend=TRENDS[expression], first_seen="10" if rates[0] == 0 else "9")
        | {f"per_million_{period}": rates[period - 9] for period in (10, 11, 9)}
        for expression, rates in reversed(RATES.items())
    ]
    return write_entries(path, entries)


@pytest.fixture
def client(tmp_path):
    with serve_review(write_trends(tmp_path / "lexicon.tsv"), [TEXT], "en") as client:
        assert client.wait_for_corpus()["error"] == ""
        yield client


def list_collocates(sketch):
    return {
        (relation["name"], collocate["word"]): collocate
        for relation in sketch["relations"]
        for collocate in relation["collocates"]
    }


def list_matches(page):
    return [" … ".join(line["segments"][1::2]) for line in page["lines"]]


def test_sketch_equals_that_of_python_and_leads_to_its_lines(client):
    sketch = client.post("sketch", word="tape")
    collocates = list_collocates(sketch)
    expected = {
        (r["relation"], r["collocate"]): r["count"] for r in phraseme.sketch("tape", TEXT, "en")
    }
    assert {key: collocate["count"] for key, collocate in collocates.items()} == expected
    assert [other["tag"] for other in sketch["alternatives"]] == ["VERB"]
    query = {"word_id": sketch["id"], "relation": "modifiers"}
    page = client.post(
        "search", collocation=query | {"collocate_id": collocates["modifiers", "red"]["id"]}
    )
    assert list_matches(page) == ["red tape", "red tape"]
    assert "Reload" in client.get_error("search", collocation=query | {"collocate_id": 10**9})


def test_sketch_marks_follow_the_review(client):
    def list_marks():
        collocates = list_collocates(client.post("sketch", word="tape")).values()
        return {item["entry"]["expression"] for item in collocates if item["entry"]}

    assert list_marks() == {"red tape"}
    client.post("add", expression="blue tape")
    client.post("decide", key="other:red tape", decision="reject")
    assert list_marks() == {"blue tape"}


@pytest.mark.parametrize(
    ("text", "sort", "expected"),
    [
        ("red tapes", "position", ["red tape", "red tape"]),
        ("tape red", "position", []),
        (". We", "position", []),
        ("cut []{0,2} [lemma=tape]", "position", ["cut … tape", "cut … tape"]),
        ("ADJ NOUN", "match", ["blue tape", "red flag", "red tape", "red tape"]),
        ("ADJ NOUN", "left", ["red tape", "blue tape", "red tape", "red flag"]),
        ("lexicon.tsv", "position", []),
    ],
)
def test_search(client, text, sort, expected):
    page = client.post("search", text=text, sort=sort)
    assert (list_matches(page), page["total"]) == (expected, len(expected))


def test_phrase_search_agrees_with_the_pattern_matcher(speech, tmp_path):
    corpus = phraseme.index([speech], language="en", shard_size=30_000)
    with serve_review(write_entries(tmp_path / "l.tsv", [make_entry("a b")]), corpus) as client:
        client.wait_for_corpus()
        for phrase in ("of the", "the", "to do that", "and and"):
            pages = [
                client.post("search", text=text, offset=20)
                for text in (phrase, f"{phrase} []{{0}}")
            ]
            assert pages[0] == pages[1] | {"is_pattern": False}
        assert pages[0]["total"] == 0 < client.post("search", text="of the")["total"]


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("search", {"text": " "}, "Type what to look for"),
        ("search", {"text": "a " * 600}, "at most 1,000"),
        ("search", {"text": "[lemma=take"}, "^"),
        ("sketch", {"word": "zeppelin\ud83d"}, "does not have the word"),
    ],
)
def test_invalid_queries(client, route, body, message):
    assert message in client.get_error(route, **body)


def test_list_sorts_by_trend_and_has_each_line(client):
    client.post("add", expression="blue tape")
    assert client.list_expressions(sort="rising") == [
        *("green energy", "health care", "blue tape", "red tape")
    ]
    falling = client.post("entries", filters={"sort": "falling"})["entries"]
    assert [(entry["trend"], entry["sparkline"]) for entry in falling] == [
        *((-2, "100 50 12"), (0, "100 100 100"), (None, ""), (3, "0 22 100"))
    ]
    assert client.post("entry", key="other:green energy")["trend_details"] == {
        "periods": ["9", "10", "11"],
        "rates": [0, 2, 9],
        "first_seen": "10",
    }


@pytest.mark.browser
def test_keyboard_goes_from_a_sketch_to_a_new_entry(page, client):
    page.goto(client.url)
    expect(page.locator("#list .sparkline")).to_have_count(3)
    page.get_by_label("Order", exact=True).select_option("rising")
    expect(page.locator("#list .term").first).to_have_text("green energy")
    expect(page.locator("#details")).to_contain_text("Rising, by a factor of 8")
    assert find_accessibility_faults(page) == []

    page.locator("#list").press("w")
    page.keyboard.type("tape\n")
    expect(page.locator(".collocate:focus")).to_contain_text("need")
    expect(page.locator(".listed")).to_have_text("★ red tape")
    assert find_accessibility_faults(page) == []
    page.keyboard.press("r")  # It must not reject the entry behind the panel.
    page.locator(".collocate", has_text="red").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".search-results li:focus")).to_contain_text("We need blue tape")
    assert find_accessibility_faults(page) == []
    page.keyboard.press("Escape")
    expect(page.locator(".collocate:focus")).to_contain_text("blue")
    page.keyboard.press("+")
    expect(page.get_by_label("Expression", exact=True)).to_have_value("blue tape")
    page.keyboard.press("Enter")
    expect(page.locator(".collocate:focus")).to_contain_text("★ blue tape ✓")

    page.keyboard.press("q")
    page.keyboard.type("red NOUN\n")
    expect(page.locator(".result-bar h2")).to_contain_text("3 lines")
    page.keyboard.press("End")
    page.keyboard.press("+")
    page.keyboard.press("Enter")
    expect(page.locator("#explorer")).to_contain_text("Added and accepted “red flag”")
    page.keyboard.press("Escape")
    expect(page.locator("#list")).to_be_focused()
    assert sorted(client.list_expressions(status="accept")) == ["blue tape", "red flag"]
    assert client.list_expressions(status="reject") == []


@pytest.mark.browser
def test_hebrew_on_a_dark_phone(page, tmp_path):
    path = write_entries(tmp_path / "l.tsv", [make_entry("בית ספר")], language="he")
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    with serve_review(path, [HEBREW_TEXT]) as client:
        page.goto(client.url)
        page.get_by_role("button", name="Word sketch").click()
        page.keyboard.type("בית\n")
        row = page.locator(".collocate", has_text="★ בית ספר")
        expect(row).to_have_css("direction", "rtl")
        assert find_accessibility_faults(page) == []
        row.click()
        expect(page.locator(".search-results mark")).to_have_text(["בית הספר", "בית הספר"])
        assert find_accessibility_faults(page) == []
        assert page.evaluate("explorer.scrollWidth <= explorer.clientWidth")
        # A pattern sees the article as a word of its own.
        assert client.post("search", text="DET NOUN")["total"] == 3
