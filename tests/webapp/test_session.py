"""The routes of the review page, on lexicons that need no corpus."""

import csv
import http.client
import io
import sqlite3
import threading
from contextlib import closing, suppress

import openpyxl
import pytest

from support.browsers import start_review_process
from support.web_client import WebClient, export_entries, make_entry, serve_review, write_entries

ENTRIES = [
    make_entry("take off", "verb-particle", 30, forms=["took off"], known=True),
    make_entry("take-off", "compound", 5, lemmas="take off", known=False),
    make_entry("human rights", count=90, lemmas="human right", known=True),
    make_entry("basic human rights", count=20, lemmas="basic human right", known=False),
    make_entry("élan vital", count=2, known=False),
    make_entry("red tape", count=40, known=False),
]


@pytest.fixture
def path(tmp_path):
    return write_entries(tmp_path / "lexicon.tsv", ENTRIES, language="en")


@pytest.fixture
def client(path):
    with serve_review(path) as client:
        yield client


def test_search_filters_and_sort_orders(client):
    alphabetical = ["basic human rights", "élan vital", "human rights", "red tape"]
    for filters, expected in [
        ({"search": "TOOK"}, ["take off"]),
        ({"search": "elan"}, ["élan vital"]),
        ({"search": "rights basi"}, ["basic human rights"]),
        ({"search": "take-off"}, ["take-off", "take off"]),
        ({"search": "'; DROP TABLE entries; --"}, []),
        ({"search": ".*"}, []),
        ({"category": "verb-particle"}, ["take off"]),
        ({"pattern": "VERB ADP"}, ["take off"]),
        ({"min_count": 30, "max_count": 40, "sort": "count"}, ["red tape", "take off"]),
        ({"max_count": 5, "sort": "lowest_count"}, ["élan vital", "take-off"]),
        ({"min_score": 0.6}, []),
        ({"known": "known"}, ["take off", "human rights"]),
        ({"known": "new"}, ["take-off", "basic human rights", "élan vital", "red tape"]),
        ({"sort": "expression"}, [*alphabetical, "take off", "take-off"]),
    ]:
        assert client.list_expressions(**filters) == expected, filters


def test_search_filters_and_sort_orders_use_edits(client):
    assert client.list_expressions(sort="expression")[0] == "basic human rights"
    client.post(
        "edit", key="other:red tape", headword="a bureaucracy", category="idiom", note="Dana"
    )
    for filters in ({"search": "bureau"}, {"search": "dana"}, {"category": "idiom"}):
        assert client.list_expressions(**filters) == ["a bureaucracy"]
    assert client.list_expressions(sort="expression")[0] == "a bureaucracy"


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        ("entries", {"filters": {"min_count": "many"}}, "min_count"),
        ("entries", {"filters": {"sort": "length"}}, "sort"),
        ("entries", {"filters": []}, "filters"),
        ("summaries", {"keys": [1]}, "keys"),
        ("concordance", {"key": "other:red tape", "offset": -1}, "offset"),
        ("decide", {"key": "other:red tape"}, "decision"),
        ("decide", {"key": "other:red tape", "decision": "maybe"}, "decision"),
        ("export", {"format": "pdf"}, "format"),
    ],
)
def test_invalid_body_names_the_field_and_changes_nothing(client, route, body, field):
    assert field in client.get_error(route, **body)
    assert client.post("state")["revision"] == 0


def test_note_with_a_truncated_emoji_is_stored(client):
    client.post("edit", key="other:red tape", note="cut \ud83d")
    assert client.post("entry", key="other:red tape")["note"] == "cut ?"


def test_bulk_decision_checks_the_count_and_is_one_undo_step(client):
    client.post("decide", key="verb:take off", decision="accept")
    body = {"filters": {"max_count": 30}, "decision": "reject"}
    assert "from 3 entries to 4" in client.get_error("decide-all", expected_count=3, **body)
    assert client.post("decide-all", expected_count=4, **body)["counts"]["reject"] == 4
    undone = client.post("undo")
    assert (undone["label"], undone["key"]) == ("reject 4 entries", "")
    assert client.list_expressions(status="accept") == ["take off"]
    assert client.list_expressions(status="reject") == []
    assert client.post("undo")["key"] == "verb:take off"
    assert client.post("undo")["label"] == ""


def test_merge_joins_variants_and_counts_each_match_once(client, path):
    client.post("decide", key="other:take off", decision="accept")
    client.post("merge", key="other:take off", target_key="verb:take off")
    client.post("merge", key="other:basic human right", target_key="other:human right")
    assert "itself" in client.get_error("merge", key="verb:take off", target_key="other:take off")
    entries = export_entries(path)
    assert list(entries) == ["take off", "human rights", "élan vital", "red tape"]
    assert (entries["take off"]["count"], entries["human rights"]["count"]) == (35, 90)
    assert [item["form"] for item in entries["take off"]["variants"]] == ["took off", "take-off"]
    assert entries["take off"]["decision"] == "accept"
    client.post("merge", key="other:take off")
    assert export_entries(path)["take off"]["count"] == 30


def test_add_never_duplicates_an_entry_and_can_be_undone(client, path):
    assert client.post("add", expression=" Human  Rights")["key"] == "other:human right"
    key = client.post("add", expression="blue moon")["key"]
    assert client.post("add", expression="Blue Moon")["key"] == key
    assert list(export_entries(path, accepted=True)) == ["human rights", "blue moon"]
    assert client.list_expressions(search="moon") == ["blue moon"]
    assert client.list_expressions(subset="unlisted") == ["blue moon"]
    client.post("undo")
    assert "blue moon" not in [*client.list_expressions(), *export_entries(path)]


def test_details_list_outer_and_inner_entries(client):
    (outer,) = client.post("entry", key="other:human right")["outer_entries"]
    (inner,) = client.post("entry", key="other:basic human right")["inner_entries"]
    assert (outer["expression"], inner["expression"]) == ("basic human rights", "human rights")


def test_two_servers_share_a_store_and_keep_each_others_fields(path):
    with serve_review(path) as first, serve_review(path) as second:
        first.post("decide", key="other:red tape", decision="accept")
        second.post("edit", key="other:red tape", note="both")
        second.post("add", expression="blue moon")
        assert first.list_expressions(status="accept") == ["red tape", "blue moon"]
        assert first.post("entry", key="other:red tape")["note"] == "both"


@pytest.mark.slow
def test_killed_server_loses_no_acknowledged_decision(tmp_path):
    entry_count, thread_count = 4000, 4
    entries = [make_entry(f"word {index}") for index in range(entry_count)]
    path = write_entries(tmp_path / "many.tsv", entries)
    acknowledged, has_enough = {}, threading.Event()

    def send_decisions(client, first_index):
        with suppress(OSError, http.client.HTTPException):
            for index in range(first_index, entry_count, thread_count):
                key, decision = f"other:word {index}", "reject" if index % 3 else "accept"
                client.post("decide", key=key, decision=decision)
                acknowledged[key] = decision
                if len(acknowledged) >= 100:
                    has_enough.set()

    with start_review_process(path) as (process, url):
        threads = [
            threading.Thread(target=send_decisions, args=[WebClient(url), index])
            for index in range(thread_count)
        ]
        for thread in threads:
            thread.start()
        assert has_enough.wait(60)
        process.kill()
        for thread in threads:
            thread.join()
    assert len(acknowledged) < entry_count
    stored = {entry["key"]: entry["decision"] for entry in export_entries(path).values()}
    assert acknowledged.items() <= stored.items()
    with closing(sqlite3.connect(f"{path}.review.sqlite")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_decisions_rerank_the_undecided_entries(tmp_path):
    categories = ["name", "compound"]
    entries = [make_entry(f"a{index} b{index}", categories[index % 2]) for index in range(60)]
    with serve_review(write_entries(tmp_path / "lexicon.tsv", entries)) as client:
        for index in range(20):
            decision = ["reject", "accept"][index % 2]
            client.post("decide", key=f"other:a{index} b{index}", decision=decision)
        client.post("rerank")
        undecided = client.post("entries", filters={"status": "undecided"})["entries"]
    assert [entry["category"] for entry in undecided[:10]] == ["compound"] * 10


@pytest.mark.parametrize("content", ["term\nred tape\nRed Tape\nred tape\n", "term\n"])
def test_word_list_can_be_reviewed(tmp_path, content):
    path = tmp_path / "terms.csv"
    path.write_text(content)
    with serve_review(path) as client:
        entries = client.post("entries", filters={"sort": "expression", "search": "red"})["entries"]
        assert len({entry["key"] for entry in entries}) == content.count("\n") - 1
        key = client.post("add", expression="blue moon")["key"]
        assert client.post("entry", key=key)["origin"] == "added"
    assert list(export_entries(path, accepted=True)) == ["blue moon"]


def test_formulas_and_sql_stay_text_in_downloads(tmp_path):
    texts = ["=SUM(A1) now", "+1 more", "@home x", "'); DROP TABLE entries; --"]
    path = write_entries(tmp_path / "l.tsv", [make_entry(text, example=text) for text in texts])
    with serve_review(path) as client:
        for entry in client.post("entries")["entries"]:
            client.post("edit", key=entry["key"], note=entry["expression"])
        workbook = openpyxl.load_workbook(io.BytesIO(client.download("xlsx")))
        rows = list(csv.reader(io.StringIO(client.download("csv").decode("utf-8-sig"))))
    cells = [cell for row in workbook.active for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert [cell.value for cell in cells].count(texts[0]) >= 3
    assert len(rows) == 1 + len(texts)
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@"))]
