"""The routes of projects: their files, settings, jobs, renaming and deletion."""

import io
import json
import os
import shutil
import threading
import urllib.error
from pathlib import Path

import openpyxl
import pytest
from reportlab.pdfgen.canvas import Canvas

import phraseme
from phraseme.languages import load_language_packs
from phraseme.runtime.progress import report_progress
from support.bitexts import PAIRS, write_catalog
from support.web_client import WebClient, serve_review

TEXT = b"We cut the red tape. They hate the red tape here. The blue moon is a blue moon.\n"
EVERY_CANDIDATE = {"language": "en", "all": True, "min_count": 1}
STORED_DIRECTORY = Path(__file__).parents[1] / "stored"


@pytest.fixture
def client(tmp_path):
    with serve_review(folder=tmp_path, project="p") as client:
        yield client


def read_texts(project_directory):
    return {path.name: path.read_bytes() for path in (project_directory / "texts").iterdir()}


def build_scanned_pdf():
    canvas = Canvas(buffer := io.BytesIO())
    canvas.rect(10, 10, 100, 100, fill=1)
    canvas.save()
    return buffer.getvalue()


def get_changes(client):
    return client.get("project")["result"]["changes"]


def list_project_names(client):
    return [project["name"] for project in client.get("projects")["projects"]]


def test_uploads_stay_in_their_project(tmp_path):
    with serve_review(folder=tmp_path / "projects", project="../p") as client:
        client.post_file("upload", "../a.txt", b"one")
    (path,) = tmp_path.rglob("*a.txt")
    assert path.parents[2] == tmp_path / "projects"


def test_file_of_the_same_name_replaces_the_old_one_only_on_request(client, tmp_path):
    for content, expected_conflicts in [(b"old", []), (b"old", []), (b"new", ["a.txt"])]:
        assert client.post_file("upload", "a.txt", content)["conflicts"] == expected_conflicts
    assert read_texts(tmp_path / "p") == {"a.txt": b"old"}
    client.post_file("upload", "a.txt", b"new", on_conflict="replace")
    for expected_content in (b"new", b"old", b"new"):  # Each restoration swaps the two versions.
        assert read_texts(tmp_path / "p") == {"a.txt": expected_content}
        client.post_file("restore", "a.txt")
    client.post_file("upload", "a.txt", b"third", on_conflict="keep_both")
    assert read_texts(tmp_path / "p") == {"a.txt": b"old", "(2) a.txt": b"third"}


def test_removal_and_restoration_lose_no_content(client, tmp_path):
    for content in (b"first", b"second"):
        client.post_file("upload", "a.txt", content)
        client.post_file("remove", "a.txt")
        client.post_file("remove", "a.txt")  # As from a second tab.
    client.post_file("upload", "a.txt", b"third")
    for file in client.get("project")["files"]:
        client.post_file("restore", file["name"])
    contents = [path.read_bytes() for path in (tmp_path / "p").glob("*/*a.txt")]
    assert sorted(contents) == [b"first", b"second", b"third"]


def test_removal_of_a_long_numbered_name_removes_that_file(client, tmp_path):
    name = "n" * 96 + ".txt"
    for content in (b"first", b"second"):
        client.post_file("upload", name, content, on_conflict="keep_both")
    client.post_file("remove", f"(2) {name}")
    assert read_texts(tmp_path / "p") == {name: b"first"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"all": "on"}, "all"),
        ({"tagger": "model.npz"}, "unknown field tagger"),
        ({"min_count": 0}, "“Minimum count” must be at least 1"),
        ({"encoding": "klingon"}, "“Encoding” must name a text encoding"),
        ({"workflow": "check"}, "another task"),
    ],
)
def test_invalid_settings_are_not_saved(client, settings, message):
    saved_settings = client.get("project")["settings"]
    assert message in client.get_error("settings", **settings)
    assert client.get("project")["settings"] == saved_settings


def test_language_list_has_every_installed_pack(client):
    codes = {code for code, pack in load_language_packs().items() if pack.has_tagger}
    assert client.get("projects")["controls"]["language"]["choices"].keys() == {"", *codes}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0", "photo.png is an image"),
        ("scan.tiff", b"II*\0\x08\0\0\0", "scan.tiff is an image"),
        ("scan.pdf", build_scanned_pdf(), "scan.pdf has no text layer"),
        ("old.doc", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(512), "Save it as .docx"),
        ("empty.txt", b"", "empty.txt is empty"),
        ("rows.csv", b"a,b\nOne fine day it was.,Then it was not so.\n", "Set “Text column”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_file_has_its_real_reason(client, tmp_path, name, content, reason):
    client.post_file("upload", name, content)
    problem = client.wait_for_files()[name]["summary"]["problem"]
    assert reason in problem and str(tmp_path) not in problem
    assert client.run_job() == f"No file under “Documents” can be read. {problem}"


def test_every_skipped_file_stays_marked_after_a_restart(tmp_path):
    scan_names = [f"scan{index}.pdf" for index in range(8)]
    with serve_review(folder=tmp_path, project="p") as client:
        client.post_file("upload", "good.txt", TEXT * 3)
        for name in scan_names:
            client.post_file("upload", name, build_scanned_pdf())
        assert client.run_job(**EVERY_CANDIDATE) == ""
        client.wait_for_corpus()
    with serve_review(folder=tmp_path, project="p") as client:
        summaries = {file["name"]: file["summary"] for file in client.get("project")["files"]}
        client.wait_for_corpus()
        notice = client.post("notices")[0]
    assert [name for name, summary in summaries.items() if summary["problem"]] == scan_names
    assert (summaries["good.txt"]["count"], summaries["good.txt"]["language"]) == (54, "English")
    assert [line.split()[1] for line in notice["details"]] == scan_names


@pytest.mark.parametrize(
    ("text", "settings", "expected_advice"),
    [
        ("Too few words are here.", {"language": "en"}, "“List doubtful candidates too”"),
        ("12 34", {}, "Set “Language”."),
        ("Tämä on suomenkielinen teksti, jota ohjelma ei osaa lukea.", {}, "set “Language”."),
        (TEXT.decode(), {"by": "year", **EVERY_CANDIDATE}, "“Compare by” cannot be 'year'"),
    ],
)
def test_error_names_a_control_and_no_argument(client, tmp_path, text, settings, expected_advice):
    client.post_file("upload", "a.txt", text.encode())
    error = client.run_job(**settings)
    assert expected_advice in error
    assert not [part for part in ("`", "--", "tagger", str(tmp_path)) if part in error]
    client.post_file("upload", "b.txt", TEXT)
    assert client.get("project")["job"]["error"] == ""


def test_list_says_when_it_is_older_than_its_input(client, tmp_path):
    for name in ("a.txt", "b.txt"):
        client.post_file("upload", name, TEXT)
    assert client.run_job(**EVERY_CANDIDATE) == ""
    os.utime(tmp_path / "p" / "texts" / "a.txt")  # As when the project is copied.
    assert get_changes(client) == []
    client.wait_for_corpus()
    client.post_file("upload", "a.txt", TEXT.replace(b"hate", b"love"), on_conflict="replace")
    client.post_file("remove", "b.txt")
    client.post_file("upload", "known.txt", b"red tape\n", group="glossary")
    client.post("settings", min_count=2)
    expected = ["a.txt was replaced.", "known.txt was added.", "b.txt was removed."]
    assert get_changes(client) == [*expected, "The settings have changed."]
    assert client.get("projects")["projects"][0]["is_stale"]
    assert client.post("notices")[0]["details"] == get_changes(client)

    assert "red tape" in client.list_expressions()
    assert (client.run_job(), get_changes(client)) == ("", [])
    assert "blue moon" in client.list_expressions() and "red tape" not in client.list_expressions()
    lexicon = phraseme.load(tmp_path / "p" / "lexicon.parquet")
    assert str(tmp_path) not in json.dumps([lexicon.about, lexicon.table["document"].to_pylist()])
    client.wait_for_corpus()


def test_terms_are_those_of_the_python_function(tmp_path, speech):
    with serve_review(folder=tmp_path, project="p", workflow="terms") as client:
        client.post_file("upload", "a.txt", speech[:20_000].encode())
        assert client.run_job(multiword_only=True) == ""
        client.wait_for_corpus()
    expected = phraseme.discover(tmp_path / "p" / "texts", terms=True, length="2-6")
    assert phraseme.load(tmp_path / "p" / "lexicon.parquet").expressions == expected.expressions


def test_project_of_the_first_release_opens_and_runs_again(tmp_path):
    shutil.copytree(STORED_DIRECTORY / "project-1", tmp_path / "old")
    with serve_review(folder=tmp_path, project="old") as client:
        settings = client.get("project")["settings"]
        assert (settings["workflow"], settings["language"]) == ("terms", "en")
        assert client.wait_for_corpus()["error"] == ""
        assert client.list_expressions(status="accept") == ["red tape"]
        assert client.post("entry", key="other:red tape")["note"] == "keep this"
        client.post_file("upload", "more.txt", TEXT)
        assert "more.txt is newer than the list." in get_changes(client)
        assert client.run_job() == ""
        assert client.post("entry", key="other:red tape")["status"] == "accept"
        client.wait_for_corpus()


def test_rename_and_delete_keep_the_decisions(client, tmp_path):
    client.post_file("upload", "a.txt", TEXT)
    client.run_job(**EVERY_CANDIDATE)
    client.post("decide", key="other:red tape", decision="accept")  # While the corpus loads.
    client.send("rename", b"", name="מילון/1")
    assert "renamed or deleted" in client.get_error("decide", key="x", decision="accept")
    assert "renamed or deleted" in client.get_error("upload")
    renamed = WebClient(client.url, "מילון_1")
    assert renamed.post("delete")["deleted_projects"] == ["מילון_1"]
    assert [path.name for path in tmp_path.iterdir()] == [".deleted"]
    renamed.post("create")
    renamed.post("undelete")
    assert sorted(list_project_names(client)) == ["מילון_1", "מילון_1 (2)"]
    restored = WebClient(client.url, "מילון_1 (2)")
    assert restored.list_expressions(status="accept") == ["red tape"]
    assert restored.wait_for_corpus()["error"] == ""
    restored.post("delete")
    restored.post("erase")
    assert not list(tmp_path.rglob("a.txt"))


def test_name_in_use_is_refused_and_only_deleted_projects_are_erased(client, tmp_path):
    (tmp_path / "Notes").mkdir()
    for name in ("P", "notes"):
        assert "already in use" in WebClient(client.url, name).get_error("create")
    with pytest.raises(urllib.error.HTTPError, match="400") as raised:
        client.send("rename", b"", name="NOTES")
    raised.value.close()
    for name in ("p", "../p", "..", "Notes"):
        WebClient(client.url, name).post("erase")
    client.send("rename", b"", name="P")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["Notes", "P"]


def test_running_job_locks_its_input_and_can_be_stopped(client, monkeypatch):
    has_started = threading.Event()

    def discover_forever(_):
        has_started.set()
        while not threading.Event().wait(0.01):
            report_progress("Counting")

    monkeypatch.setattr("phraseme.webapp.project_jobs.discover_entries", discover_forever)
    client.post_file("upload", "a.txt", TEXT)
    client.post("run")
    assert has_started.wait(60)
    for route in ("upload", "remove", "settings", "delete"):
        assert "press “Stop”" in client.get_error(route)
    client.post("stop")
    assert client.wait_for_job() == ""
    assert client.post("delete")["projects"] == []


def test_glossary_from_a_memory_checks_another_translation(tmp_path):
    catalog = write_catalog(tmp_path / "memory.po", PAIRS).read_bytes()
    delivery = b"en,fr\nWe hate the red tape.,Nous refusons le ruban rouge.\n"
    with serve_review(folder=tmp_path / "projects", project="g", workflow="bilingual") as client:
        client.post_file("upload", "memory.po", catalog)
        assert client.run_job(all=True) == ""
        client.send("rename", b"", name="h")  # Its corpus is then read again, from the new path.
        client.project = "h"
        assert client.wait_for_corpus()["error"] == ""
        assert len(client.post("entry", key="other:red tape")["pairs"]) > 1
        assert client.post("translation", key="other:red tape", index=0)["form"] == "paperasse"
        client.post("decide", key="other:red tape", decision="accept")

        checker = WebClient(client.url, "c")
        checker.post("create", workflow="check")
        checker.post_file("upload", "delivery.txt", b"We hate the red tape.")
        assert checker.run_job() == "Add a file under “Glossary” first."
        checker.post_file("upload", "terms.csv", b"en,fr\nred tape,\n", group="glossary")
        assert checker.run_job().endswith("Add its translation under “Translations”.")
        checker.post_file("remove", "delivery.txt")
        checker.post_file("upload", "delivery.csv", delivery)
        query = {"source": "h", "group": "glossary"}
        assert checker.post_file("copy-glossary", "", **query)["conflicts"] == ["terms.csv"]
        checker.post_file("copy-glossary", "", on_conflict="replace", **query)
        assert checker.run_job() == ""
        workbook = openpyxl.load_workbook(io.BytesIO(checker.send("result", file="findings.xlsx")))
    assert [row[1:3] for row in workbook.active.values][1:] == [("red tape", "missing")]


def test_unreadable_glossary_stops_the_job(client):
    client.post_file("upload", "a.txt", TEXT)
    client.post_file("upload", "terms.pdf", build_scanned_pdf(), group="glossary")
    assert client.run_job(**EVERY_CANDIDATE).startswith("terms.pdf is a document. Save its list")
