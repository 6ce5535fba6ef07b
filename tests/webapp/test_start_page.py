"""Each task from an empty start to its download, and what people do to any page, in Chromium."""

import csv
import random
import threading

import openpyxl
import pytest
from lxml import etree
from playwright.sync_api import expect

from phraseme.runtime.progress import report_progress
from phraseme.webapp import project_jobs
from support.bitexts import PAIRS
from support.browsers import click_twice, find_accessibility_faults
from support.document_writers import write_docx, write_pdf
from support.pages import (
    JOB_TIMEOUT_MS,
    PHONE_VIEWPORT,
    assert_counts,
    assert_no_sideways_scroll,
    download_export,
    drop_files,
    get_button,
    get_headword,
    press_keys,
    search_entry,
)
from support.web_client import WebClient, serve_review

pytestmark = pytest.mark.browser

TEXT = "We cut the red tape. They hate the red tape here. The blue moon is a blue moon.\n"


def write_documents(directory, name, paragraphs):
    """Write half of `paragraphs` as a DOCX file and half as a PDF file, and return the paths."""
    paths, midpoint = (
        [directory / f"a-{name}.docx", directory / f"b-{name}.pdf"],
        len(paragraphs) // 2,
    )
    write_docx(paths[0], paragraphs[:midpoint])
    write_pdf(paths[1], paragraphs[midpoint:])
    return paths


@pytest.fixture(scope="module")
def documents(tmp_path_factory, speech):
    paragraphs = list(filter(None, speech[:30_000].splitlines()))
    paragraphs += [f"In {year} we cut the red tape." for year in range(1990, 1996)]
    return write_documents(tmp_path_factory.mktemp("documents"), "speech", paragraphs)


@pytest.fixture(scope="module")
def parallel_documents(tmp_path_factory):
    """The English documents and the French ones."""
    pairs = random.Random(0).sample(PAIRS, 240)
    directory, sides = tmp_path_factory.mktemp("parallel"), zip(*pairs, strict=True)
    return [write_documents(directory, *item) for item in zip(("en", "fr"), sides, strict=True)]


@pytest.fixture
def client(page, tmp_path):
    """A server without projects, whose start page is open."""
    with serve_review(folder=tmp_path / "projects") as client:
        page.goto(client.url)
        yield client


def choose_files(page, label, paths):
    section = page.get_by_role("region", name=label)
    with page.expect_file_chooser() as chooser:
        section.get_by_role("button", name="Choose").click()
    chooser.value.set_files(paths)
    expect(section.get_by_text("Ready")).to_have_count(len(paths), timeout=JOB_TIMEOUT_MS)


def choose_glossary(page, path, text):
    path.write_text(text, "utf-8")
    choose_files(page, "Glossary", [path])


def run_discovery(page, label):
    get_button(page, label).click()
    expect(page.locator(".contributions").first).to_be_visible(timeout=JOB_TIMEOUT_MS)


def download_result(page, label, path):
    with page.expect_download(timeout=JOB_TIMEOUT_MS) as download:
        page.get_by_role("link", name=label).click(timeout=JOB_TIMEOUT_MS)
    download.value.save_as(path)
    return path


def assert_usable_everywhere(page):
    """Check the page at its size in light colours, then on a phone in dark ones."""
    viewport = page.viewport_size
    for size, color_scheme in [(viewport, "light"), (PHONE_VIEWPORT, "dark")]:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=color_scheme)
        assert_no_sideways_scroll(page)
        assert find_accessibility_faults(page) == []
    page.set_viewport_size(viewport)


def create_project(client, name, is_run=False):
    project = WebClient(client.url, name)
    project.post("create", language="en", all=True, min_count=1)
    project.post_file("upload", "a.txt", TEXT.encode())
    assert not is_run or project.run_job() == ""
    return project


@pytest.mark.slow
def test_find_terms(page, client, documents, tmp_path):
    page.get_by_role("link", name="Find terms").click()
    choose_files(page, "Documents", documents)
    expect(page.get_by_role("row", name="b-speech.pdf")).to_contain_text("English")
    drop_files(page, "[data-group=texts]", {"photo.png": "x"})
    expect(page.get_by_role("row", name="photo.png")).to_contain_text("is an image")
    assert_usable_everywhere(page)
    run_discovery(page, "Find terms")
    weights = page.locator(".contributions [role=img]").evaluate_all(
        "bars => bars.map(bar => Number(bar.ariaLabel.split(', ')[1]))"
    )
    assert len(weights) > 1 and weights == sorted(weights, reverse=True)
    assert str(tmp_path) not in page.locator("#review").inner_html()
    term = get_headword(page).text_content()
    press_keys(page, "ar")
    assert_counts(page, 1, 1)
    assert_usable_everywhere(page)
    path = download_export(page, "TBX", tmp_path / "terms.tbx")
    assert etree.parse(path).xpath("//term/text()")[0] == term


@pytest.mark.slow
def test_find_expressions_that_a_glossary_lacks(page, client, documents, tmp_path):
    page.get_by_role("link", name="Find idioms and expressions").click()
    choose_files(page, "Documents", documents)
    expression_lists = []
    for has_glossary in (False, True):
        if has_glossary:
            page.go_back()
            choose_glossary(page, tmp_path / "known.txt", "red tape\n")
            expect(page.get_by_role("region", name="Result")).to_contain_text("known.txt was added")
        run_discovery(page, "Find expressions")
        sheet = openpyxl.load_workbook(download_export(page, "Excel", tmp_path / "a.xlsx")).active
        expression_lists.append([cell.value for cell in sheet["A"]])
    assert set(expression_lists[0]) - set(expression_lists[1]) == {"red tape"}


@pytest.mark.slow
def test_make_a_bilingual_glossary(page, client, parallel_documents, tmp_path):
    page.get_by_role("link", name="Make a bilingual glossary").click()
    choose_files(page, "Documents", parallel_documents[0])
    choose_files(page, "Translations", parallel_documents[1])
    page.get_by_text("More settings").click()
    page.get_by_label("List doubtful candidates too").check()
    run_discovery(page, "Make the glossary")
    search_entry(page, "red tape")
    expect(page.locator(".pairs mark").nth(1)).to_have_text("paperasse")
    press_keys(page, "1a")
    assert_counts(page, 1, 0)
    text = download_export(page, "OmegaT", tmp_path / "glossary.utf8").read_text("utf-8-sig")
    assert "red tape\tpaperasse" in text


@pytest.mark.slow
def test_annotate_a_text(page, client, documents, tmp_path):
    page.get_by_role("link", name="Annotate a text").click()
    choose_files(page, "Documents", documents)
    choose_glossary(page, tmp_path / "terms.csv", "term,definition\nred tape,Needless rules.\n")
    get_button(page, "Annotate").click()
    path = download_result(page, "Annotated page", tmp_path / "page.html")
    assert "b-speech.pdf" in path.read_text("utf-8") and "projects" not in path.read_text("utf-8")
    preview = page.frame_locator("iframe")
    preview.locator("mark").last.click()
    expect(preview.get_by_role("status")).to_contain_text("Needless rules.")
    with download_result(page, "Table", tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["document"], row["expression"]) for row in csv.DictReader(file)]
    assert rows[-6:] == [("b-speech.pdf", "red tape")] * 6


@pytest.mark.slow
def test_check_a_translation(page, client, parallel_documents, tmp_path):
    page.get_by_role("link", name="Check a translation").click()
    choose_files(page, "Documents", parallel_documents[0])
    choose_files(page, "Translations", parallel_documents[1])
    get_button(page, "Check").click()
    expect(page.locator("#job-error")).to_have_text("Add a file under “Glossary” first.")
    choose_glossary(page, tmp_path / "g.csv", "en,fr,forbidden\ncar,auto,voiture\nhouse,maison,\n")
    expect(page.locator("#job-error")).to_be_empty()
    get_button(page, "Check").click()
    sheet = openpyxl.load_workbook(download_result(page, "Findings", tmp_path / "a.xlsx")).active
    assert {row[1:3] for row in list(sheet.values)[1:]} == {("car", "forbidden")}
    assert {row[-1] for row in list(sheet.values)[1:]} == {"a-en.docx", "b-en.pdf"}
    expect(page.frame_locator("iframe").locator("mark").first).to_have_text("car")
    assert_usable_everywhere(page)


def test_projects_are_all_visible_and_managed_by_keyboard(page, client):
    for index in range(5):
        create_project(client, f"Project {index}")
    page.reload()
    expect(page.locator("#projects li")).to_have_count(5)
    assert page.locator("#projects").evaluate("list => list.scrollHeight <= list.clientHeight")
    get_button(page, "Rename Project 4").press("Enter")
    page.keyboard.type("Project 0\n")
    expect(page.get_by_role("dialog")).to_contain_text("already in use")
    page.keyboard.type("1\n")
    expect(get_button(page, "Rename Project 01")).to_be_focused()
    press_keys(page, ["Tab", "Enter"])
    expect(get_button(page, "Restore Project 01")).to_be_focused()
    assert_usable_everywhere(page)
    press_keys(page, ["Enter"])
    expect(page.locator("#projects li")).to_have_count(5)
    click_twice(page, get_button(page, "Delete Project 3"))
    expect(page.locator("#projects li")).to_have_count(4)
    get_button(page, "Erase Project 3").click()
    get_button(page, "Erase").click()
    expect(page.locator("#deleted-section")).to_be_hidden()


def test_files_are_replaced_on_request_and_removed_once(page, client, tmp_path):
    texts_directory = tmp_path / "projects" / "Terms 1" / "texts"
    page.get_by_role("link", name="Find terms").click()
    drop_files(page, "#project", {f"{name}.txt": name for name in "abc"})
    for answer, expected_text in [("Cancel", "c"), ("Replace", "new")]:
        drop_files(page, "#project", {"c.txt": "new"})
        get_button(page, answer).click()
        expect(page.get_by_role("row", name="c.txt")).to_have_count(1 + (answer == "Replace"))
        assert (texts_directory / "c.txt").read_text() == expected_text
    click_twice(page, get_button(page, "Remove a.txt"))
    expect(get_button(page, "Restore a.txt")).to_be_focused()
    assert sorted(path.name for path in texts_directory.iterdir()) == ["b.txt", "c.txt"]
    page.reload()
    click_twice(page, get_button(page, "Restore a.txt"))
    expect(get_button(page, "Remove a.txt")).to_be_visible()


def test_failed_job_opens_the_controls_that_it_names(page, client):
    page.get_by_role("link", name="Find idioms and expressions").click()
    page.get_by_label("Language").select_option("en")
    drop_files(page, "#project", {"short.txt": "This is all of the text that there is."})
    get_button(page, "Find expressions").click()
    expect(page.locator("#job-error")).to_contain_text("too small", timeout=JOB_TIMEOUT_MS)
    page.reload()
    expect(page.get_by_label("Language")).to_have_value("en")
    expect(page.get_by_label("Minimum count")).to_be_visible()


def test_job_survives_a_double_click_a_reload_and_back(page, client, monkeypatch):
    may_finish, started_jobs = threading.Event(), []
    discover_entries = project_jobs.discover_entries

    def discover_when_allowed(job):
        started_jobs.append(job)
        while not may_finish.wait(0.05):
            report_progress("Counting", 0.5)
        return discover_entries(job)

    monkeypatch.setattr(project_jobs, "discover_entries", discover_when_allowed)
    create_project(client, "p")
    page.goto(f"{client.url}?files=p")
    click_twice(page, get_button(page, "Find expressions"))
    expect(page.locator("#stage")).to_have_text("Counting")
    get_button(page, "Stop").click()
    expect(get_button(page, "Stop")).to_be_hidden()
    page.keyboard.press("Enter")  # The focus has returned to the button that starts the job.
    expect(page.locator("#stage")).to_have_text("Counting")
    page.reload()
    expect(get_button(page, "Remove a.txt")).to_be_disabled()
    may_finish.set()
    expect(get_headword(page)).to_be_visible(timeout=JOB_TIMEOUT_MS)
    page.go_back()
    expect(page.get_by_role("link", name="Review and export")).to_be_visible()
    assert len(started_jobs) == 2


def test_file_dropped_on_the_list_is_added_and_another_tab_follows_the_rerun(page, client):
    project = create_project(client, "p", is_run=True)
    page.goto(f"{client.url}?project=p")
    expect(page.locator("#list")).to_be_focused()
    search_entry(page, "red tape")
    drop_files(page, "#list", {"b.txt": "More red tape came."})
    expect(page.get_by_role("region", name="Notices")).to_contain_text("b.txt was added")
    assert project.run_job() == ""
    expect(page.locator("#entry-heading")).to_contain_text("3 occurrences")
    expect(page.get_by_role("region", name="Notices").locator("p")).to_have_text(
        ["With only 22 words the ranking is rough. More text helps."]
    )
    project.post("delete")
    expect(page.locator("#error")).to_contain_text("renamed or deleted")


def test_stopped_server_is_reported(page, tmp_path):
    with serve_review(folder=tmp_path, project="p") as client:
        page.goto(f"{client.url}?files=p")
        expect(get_button(page, "Find expressions")).to_be_visible()
    expect(page.locator("#error")).to_contain_text("phraseme is not running")
    drop_files(page, "#project", {"a.txt": TEXT})
    expect(page.locator("#error")).to_contain_text("phraseme is not running")
    expect(page.locator("#progress")).to_be_hidden()


def test_sample_and_another_projects_decisions_are_added_as_files(page, client):
    project = create_project(client, "Harbour", is_run=True)
    project.post("decide", key="other:red tape", decision="accept")
    page.get_by_role("link", name="Annotate a text").click()
    page.get_by_label("Use a project’s decisions").select_option("Harbour")
    expect(page.get_by_role("row", name="Harbour.xlsx")).to_contain_text("1EnglishReady")
    get_button(page, "Try a sample").click()
    expect(page.locator("#texts-files")).to_contain_text("state-of-the-union")
    project.wait_for_corpus()
