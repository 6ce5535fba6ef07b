"""The review page, in Chromium."""

import csv
import random

import openpyxl
import pyarrow as pa
import pytest
from playwright.sync_api import expect

import phraseme
from support.browsers import click_twice, start_review_process
from support.pages import (
    JOB_TIMEOUT_MS,
    assert_counts,
    download_export,
    drop_files,
    get_button,
    get_headword,
    import_file,
    press_keys,
    search_entry,
    submit_dialog,
)
from support.web_client import serve_review, write_entries

pytestmark = pytest.mark.browser

# Subjects, verbs, destinations and adverbials.
HEBREW_SLOTS = [
    ["המורה", "הילד", "השופט", "עורך הדין", "ראש הממשלה", "השכנה", "הרופא", "חבר הכנסת"],
    ["הגיע", "הלך", "חזר", "נסע", "נכנס", "רץ"],
    [
        "לבית הספר",
        "אל בית ספר",
        "עד בית ספר",
        "לבית המשפט",
        "לבית החולים",
        "לשדה התעופה",
        "לחדר של IBM",
    ],
    ["בבוקר", "בערב", "אתמול", "בדרך כלל", "לפני שבוע", "עם אחותו", "אחר כך"],
]


def generate_hebrew_text(seed):
    generator = random.Random(seed)
    return "".join(" ".join(map(generator.choice, HEBREW_SLOTS)) + ".\n" for _ in range(300))


def write_expressions(path, expressions):
    table = pa.table({"expression": expressions, "example": expressions, "document": expressions})
    phraseme.Lexicon(table, {}).write(path)
    return path


def run_discovery(page):
    get_button(page, "Find expressions").click()
    expect(page.locator(".contributions").first).to_be_visible(timeout=JOB_TIMEOUT_MS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "expression", "missed_expression", "direction"),
    [("English", "health care", "blue moon", "ltr"), ("Hebrew", "בית ספר", "כאב ראש", "rtl")],
    ids=["en", "he"],
)
def test_upload_discover_decide_restart_and_export(
    page, tmp_path, speech, language, expression, missed_expression, direction
):
    midpoint, directory = len(speech) // 2, tmp_path / "projects"
    texts = [speech[:midpoint], speech[midpoint:]]
    if language == "Hebrew":
        texts = [generate_hebrew_text(1), generate_hebrew_text(2)]
    with start_review_process("--folder", directory) as (_, url):
        page.goto(url)
        page.get_by_role("link", name="Find idioms and expressions").click()
        page.get_by_label("Name").fill("מילון one")
        drop_files(page, "#project", {"first.txt": texts[0]})
        expect(page.locator("#texts-files")).to_contain_text("first.txt")
        page.get_by_label("Language").select_option(label=language)
        page.get_by_text("More settings").click()
        page.get_by_label("List doubtful candidates too").check()
        run_discovery(page)

        terms = page.locator("#list .term").all_text_contents()
        press_keys(page, "j" * (terms.index(expression) + 1 if expression in terms[:5] else 0))
        first_accepted = get_headword(page).text_content()
        press_keys(page, "ara")
        assert_counts(page, 2, 1)
        press_keys(page, "u")
        assert_counts(page, 1, 1)
        search_entry(page, expression)
        for selector in (".headword", ".example", ".lines", "#list"):
            expect(page.locator(selector).first).to_have_css("direction", direction)
        expect(page.locator(".lines mark").first).to_contain_text(expression.split()[1])
        submit_dialog(page, "n", "ראו גם WHO")
        submit_dialog(page, "e", f"{expression} (2)")
        press_keys(page, "a")
        assert_counts(page, 2, 1)
        submit_dialog(page, "+", missed_expression)
        expect(get_headword(page)).to_have_text(missed_expression)
        assert_counts(page, 3, 1)

    press_keys(page, "r")
    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    expect(page.locator("#entry-heading")).to_contain_text("Accepted")

    with serve_review(folder=directory) as client:
        page.goto(client.url)
        page.get_by_role("link", name="מילון one").click()
        assert_counts(page, 3, 1)
        # The corpus grows; the settings and the decisions stay.
        page.get_by_role("link", name="Files and settings").click()
        expect(page.locator("#texts-files")).to_contain_text("first.txt")
        expect(page.get_by_label("List doubtful candidates too")).to_be_checked()
        expect(page.locator("[name=language] option:checked")).to_have_text(language)
        upload = {"name": "second.txt", "mimeType": "text/plain", "buffer": texts[1].encode()}
        page.locator("[data-group=texts] input").set_input_files(upload)
        expect(page.locator("#texts-files")).to_contain_text("second.txt")
        run_discovery(page)
        assert_counts(page, 3, 1)
        expect(page.locator("#details")).to_contain_text("of 2 documents")

        with download_export(page, "CSV", tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
            notes = {row["expression"]: row["note"] for row in csv.DictReader(file)}
        assert notes == {
            first_accepted: "",
            f"{expression} (2)": "ראו גם WHO",
            missed_expression: "",
        }
        for label in ("TBX", "TEI", "Report"):
            assert missed_expression in download_export(page, label, tmp_path / label).read_text(
                "utf-8"
            )

        workbook = openpyxl.load_workbook(download_export(page, "Excel", tmp_path / "out.xlsx"))
        next(cell for cell in workbook.active[2] if cell.value == "accept").value = "reject"
        workbook.save(tmp_path / "out.xlsx")
        import_file(page, tmp_path / "out.xlsx")
        assert_counts(page, 2, 2)


def test_fast_typing_decides_each_entry_once_and_another_tab_follows(page, tmp_path):
    path = write_expressions(tmp_path / "l.tsv", [f"word {index}" for index in range(200)])
    with serve_review(path) as client:
        other_tab = page.context.new_page()
        for tab in (other_tab, page):
            tab.goto(client.url)
            expect(get_headword(tab)).to_have_text("word 0")
        press_keys(page, "rua" + "ar" + "aar" * 29)
        # The 92 writes are sequential and synchronous; the default timeout is meant for one.
        assert_counts(page, 60, 30, timeout=JOB_TIMEOUT_MS)
        assert_counts(other_tab, 60, 30)
        expect(other_tab.get_by_role("option", name="Accepted word 0")).to_be_visible()
        press_keys(other_tab, "b")
        other_tab.get_by_role("dialog", name="Decide 110 entries").get_by_text("Reject").click()
        assert_counts(page, 60, 140)


def test_late_refresh_does_not_revert_a_saved_decision(page, tmp_path):
    path = write_expressions(tmp_path / "l.tsv", ["word 0", "word 1", "word 2"])
    with serve_review(path) as client:
        client.wait_for_corpus()
        delayed = []
        with page.expect_response("**/summaries?*"):  # The refresh after the corpus has loaded.
            page.goto(client.url)
        page.route("**/summaries?*", lambda route: delayed.append((route, route.fetch())))
        client.post("decide", key="other:word 2", decision="reject")
        while not delayed:
            page.wait_for_timeout(50)
        press_keys(page, "a")
        expect(page.locator("#status")).to_contain_text("Accepted")
        route, response = delayed[0]
        route.fulfill(response=response)
        expect(page.get_by_role("option", name="Rejected word 2")).to_be_visible()
        expect(page.get_by_role("option", name="Accepted word 0")).to_be_visible()
        page.unroute_all(behavior="ignoreErrors")


def test_double_click_on_a_review_button_is_one_action(page, tmp_path):
    path = write_expressions(tmp_path / "l.tsv", [f"word {index}" for index in range(9)])
    with serve_review(path) as client:
        page.goto(client.url)
        expect(get_headword(page)).to_have_text("word 0")
        for name, next_index in [("Accept", 1), ("Reject", 2), ("Skip", 3), ("Undo", 2)]:
            click_twice(page, get_button(page, name))
            expect(get_headword(page)).to_have_text(f"word {next_index}")
        assert_counts(page, 1, 1)
        # The second click lands on the dialog's backdrop, and must not take the focus.
        click_twice(page, get_button(page, "Note"))
        expect(page.locator("dialog textarea")).to_be_focused()


def test_merge_and_filter_by_keyboard_in_any_layout(page, tmp_path):
    path = write_expressions(tmp_path / "l.tsv", ["colour bar", "red tape", "color bar"])
    with serve_review(path) as client:
        page.goto(client.url)
        expect(get_headword(page)).to_have_text("colour bar")
        submit_dialog(page, "m", "color")
        expect(page.locator("#details")).to_contain_text("Merged herecolour bar")
        page.dispatch_event("#list", "keydown", {"key": "ש", "code": "KeyA", "repeat": True})
        page.dispatch_event("#list", "keydown", {"key": "ר", "code": "KeyR"})
        assert_counts(page, 0, 1)
        page.get_by_role("radio", name="Rejected").check()
        expect(page.locator("#list .term")).to_have_text(["color bar"])
        press_keys(page, "c")
        page.locator("dialog select:focus").select_option("idiom")
        page.keyboard.press("Enter")
        expect(page.get_by_role("option", name="color bar", selected=True)).to_contain_text("idiom")


def test_merging_an_accepted_entry_into_a_rejected_one_asks_first(page, tmp_path):
    with serve_review(write_expressions(tmp_path / "l.tsv", ["colour bar", "color bar"])) as client:
        page.goto(client.url)
        expect(get_headword(page)).to_have_text("colour bar")
        press_keys(page, "ark")
        assert_counts(page, 1, 1)

        def request_merge():
            page.keyboard.press("m")
            page.locator("dialog[open] :focus").fill("color")
            page.keyboard.press("Enter")
            expect(page.get_by_role("dialog")).to_contain_text("“color bar” is rejected")

        request_merge()
        page.keyboard.press("Enter")  # Cancel has the focus.
        expect(page.get_by_role("dialog")).to_be_hidden()
        assert client.list_expressions(status="accept") == ["colour bar"]
        request_merge()
        get_button(page, "Merge anyway").click()
        assert_counts(page, 0, 1)


@pytest.mark.parametrize(
    ("button_name", "expected_note"), [("Keep this review's", "mine"), ("Use the file's", "yours")]
)
def test_import_conflict_is_shown_and_resolved(page, tmp_path, button_name, expected_note):
    with serve_review(write_expressions(tmp_path / "l.tsv", ["red tape"])) as client:
        page.goto(client.url)
        expect(get_headword(page)).to_have_text("red tape")
        submit_dialog(page, "n", "at export")
        sheet_path = download_export(page, "CSV", tmp_path / "sheet.csv")
        sheet_path.write_bytes(sheet_path.read_bytes().replace(b"at export", b"yours"))
        submit_dialog(page, "n", "mine")
        import_file(page, sheet_path)
        dialog = page.get_by_role("dialog", name="1 conflict")
        expect(dialog.get_by_role("row").last.get_by_role("cell")).to_have_text(
            ["red tape", "note", "mine", "yours"]
        )
        page.reload()  # An unresolved conflict is shown again.
        dialog.get_by_role("button", name=button_name).click()
        expect(dialog).to_be_hidden()
        expect(page.locator(".note")).to_have_text(expected_note)
        assert client.post("lexicon")["conflicts"] == []


def test_corpus_text_is_not_parsed_as_html(page, tmp_path):
    markup = "<img src=x onerror=alert(1)> <u>x</u> '); DROP TABLE entries; -- =1+1"
    corpus_path = tmp_path / "<u>.txt"
    corpus_path.write_text(f"The red tape {markup} is here.\n" * 3)
    path, request_urls = write_expressions(tmp_path / "<u>.tsv", [markup, "red tape"]), []
    page.on("request", lambda request: request_urls.append(request.url))
    with serve_review(path, corpus_path, "en") as client:
        page.goto(client.url)
        expect(get_headword(page)).to_have_text(markup)
        submit_dialog(page, "n", markup)
        expect(page.locator(".note")).to_have_text(markup)
        press_keys(page, "a")
        expect(page.locator("#status")).to_contain_text(markup)
        expect(page.locator(".lines li").first).to_contain_text(markup, timeout=JOB_TIMEOUT_MS)
        assert page.locator("u, main img").count() == 0
        assert all(url.startswith(client.url) for url in request_urls)


def test_translations_and_the_dictionary_filter(page, tmp_path):
    entries = [
        {"expression": expression, "known": known, "translations": [{"form": form, "count": 7}]}
        for expression, known, form in [
            ("take place", True, "avoir lieu"),
            ("red tape", False, "סחבת"),
        ]
    ]
    with serve_review(write_entries(tmp_path / "l.tsv", entries)) as client:
        page.goto(client.url)
        expect(page.locator("#details")).to_contain_text("avoir lieu7")
        press_keys(page, "f")
        page.get_by_label("Dictionary").select_option("new")
        expect(page.locator("#list .term")).to_have_text(["red tape"])
        expect(page.locator("#details")).to_contain_text("סחבת")


def test_keys_approve_and_correct_translations_and_edit_the_definition(page, tmp_path):
    entry = {
        "expression": "layer mask",
        "translations": [{"form": "masque", "count": 7}, {"form": "masque de calque", "count": 3}],
        "aligned_source": "Delete the layer mask.",
        "aligned_target": "Supprimez les masques de calque.",
    }
    with serve_review(path := write_entries(tmp_path / "l.tsv", [entry])) as client:
        page.goto(client.url)
        expect(page.locator(".pairs mark")).to_have_text(["layer mask", "masques de calque"])
        expect(page.locator("#list .translation:not(.approved)")).to_have_text("masque")
        press_keys(page, "2")
        expect(page.locator("#list .translation.approved")).to_have_text("masque de calque")
        expect(page.locator(".translations .preferred bdi")).to_have_text("masque de calque")
        get_button(page, "Forbid masque").click()
        expect(page.locator(".translations .forbidden bdi")).to_have_text("masque")
        press_keys(page, "t")
        expect(page.get_by_label("Approved translations")).to_be_focused()
        page.keyboard.type("; cache\n")
        expect(page.locator(".translations .admitted bdi")).to_have_text("cache")
        press_keys(page, "d")
        page.get_by_label("Definition").fill("It hides pixels.")
        page.get_by_label("New column").fill("Client")
        page.get_by_label("Its value").fill("Acme")
        get_button(page, "Save").click()
        expect(page.locator(".fields dd")).to_have_text(["It hides pixels.", "Acme"])
    [saved] = phraseme.load(path)
    assert [saved[name] for name in ("target", "forbidden", "definition", "Client")] == [
        *("masque de calque; cache", "masque", "It hides pixels.", "Acme")
    ]


def test_skipped_files_and_a_changed_corpus_are_shown(page, tmp_path):
    directory, path = tmp_path / "texts", tmp_path / "lexicon.tsv"
    directory.mkdir()
    (directory / "text.txt").write_text("We cut red tape.\n")
    for index in range(7):
        (directory / f"empty{index}.txt").touch()
    phraseme.discover(directory, "en", all=True, min_count=1).write(path)
    (directory / "text.txt").write_text("We like red tape.\n")
    with serve_review(path) as client:
        page.goto(client.url)
        notices = page.get_by_role("region", name="Notices")
        client.wait_for_corpus()
        expect(notices).to_contain_text("The corpus has changed")
        expect(notices.get_by_role("listitem")).to_contain_text([f"empty{i}.txt" for i in range(7)])
