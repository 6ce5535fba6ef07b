"""Merged and added entries in searches, counts, concordances and exports."""

import csv
import io

import pytest

import phraseme
from support.web_client import export_entries, make_entry, serve_review, write_entries

CARE, INSURANCE, TAPE = "other:health care", "other:health insurance", "other:red tape"
ENTRIES = [
    make_entry("health care", count=30),
    make_entry("health insurance", count=25),
    make_entry("red tape", count=40),
    make_entry("go down", "verb-particle", 9),
]


@pytest.fixture
def path(tmp_path):
    return write_entries(tmp_path / "lexicon.tsv", ENTRIES, language="en")


@pytest.fixture
def client(path):
    """A review in which `health insurance` is merged into `health care`, each with a note."""
    with serve_review(path) as client:
        assert client.list_expressions(sort="count")[0] == "red tape"  # Fills the sort cache.
        client.post("edit", key=CARE, note="ask Dana")
        client.post("edit", key=INSURANCE, note="see the policy")
        client.post("merge", key=INSURANCE, target_key=CARE)
        yield client


def test_search_for_a_merged_entry_or_its_note_finds_the_target(client):
    for search in ("health insurance", "policy", "dana"):
        assert client.list_expressions(search=search) == ["health care"]
    assert client.list_expressions(search="policy", subset="merged") == ["health insurance"]


def test_adding_a_merged_entry_accepts_its_target(client, path):
    result = client.post("add", expression="health insurance")
    assert (result["key"], result["counts"]["accept"]) == (CARE, 1)
    assert export_entries(path, accepted=True)["health care"]["note"] == "ask Dana\nsee the policy"


def test_filter_and_sort_use_the_merged_count(client):
    assert client.list_expressions(min_count=50) == ["health care"]
    assert client.list_expressions(max_count=30) == ["go down"]
    assert client.list_expressions(sort="count")[0] == "health care"
    client.post("undo")
    assert client.list_expressions(sort="count")[0] == "red tape"


def test_export_has_as_many_entries_as_promised(client):
    client.post("decide", key=TAPE, decision="reject")
    for filters, table_size, termbase_size in [({"subset": "merged"}, 1, 1), ({}, 3, 2)]:
        assert client.post("export-size", **filters) == {
            "table": table_size,
            "termbase": termbase_size,
        }
        text = client.download("csv", **filters).decode("utf-8-sig")
        assert len(list(csv.DictReader(io.StringIO(text)))) == table_size
        assert client.download("tbx", **filters).count(b"<termEntry") == termbase_size


def test_duplicate_headword_needs_confirmation(client):
    revision = client.post("state")["revision"]
    result = client.post("edit", key=TAPE, headword=" Health  care")
    assert (result["duplicate"]["key"], result["revision"]) == (CARE, revision)
    for headword in ("Red Tape", "health insurance"):  # Its own, and one that no export has.
        assert client.post("edit", key=TAPE, headword=headword)["duplicate"] is None
    client.post("edit", key=TAPE, headword="health care", is_confirmed=True)
    assert client.list_expressions().count("health care") == 2


def test_adding_a_form_of_a_rejected_entry_needs_confirmation(path):
    with serve_review(path, ["The price goes down."], "en") as client:
        client.wait_for_corpus()
        client.post("decide", key="verb:go down", decision="reject")
        result = client.post("add", expression="goes down")
        assert (result["key"], result["existing"]["expression"]) == (None, "go down")
        assert client.list_expressions(status="reject") == ["go down"]
        assert (
            client.post("add", expression="goes down", is_confirmed=True)["key"] == "verb:go down"
        )
        assert client.list_expressions(status="accept") == ["go down"]


def test_added_entry_gets_its_count_in_the_current_corpus(path):
    with serve_review(path) as client:  # Without a corpus, as while one is loading.
        key = client.post("add", expression="blue moon")["key"]
        assert client.post("entry", key=key)["count"] is None
    for expected_count in (1, 3):
        with serve_review(path, ["We saw a blue moon. " * expected_count], "en") as client:
            client.wait_for_corpus()
            details = client.post("entry", key=key)
            assert details["count"] == details["concordance"]["total"] == expected_count
            assert client.list_expressions(max_count=expected_count) == ["blue moon"]
        assert export_entries(path)["blue moon"]["count"] == expected_count
    with serve_review(path) as client:
        assert client.post("undo")["label"] == "add “blue moon”"


@pytest.mark.parametrize("order", [1, -1], ids=["into the inner entry", "into the outer entry"])
def test_merged_nested_entries_have_one_line_for_each_occurrence(tmp_path, order):
    text = "יחד עם זאת הוא בא.\nיחד עם זאת היא הלכה.\nעם זאת הם ישבו.\n"
    entries = [make_entry("יחד עם זאת", count=2), make_entry("עם זאת", count=3)]
    key, target_key = [f"other:{entry['expression']}" for entry in entries][::order]
    corpus = phraseme.index([text], language="he")
    with serve_review(write_entries(tmp_path / "l.tsv", entries), corpus) as client:
        client.wait_for_corpus()
        client.post("merge", key=key, target_key=target_key)
        details = client.post("entry", key=target_key)
    assert details["count"] == details["concordance"]["total"] == 3
