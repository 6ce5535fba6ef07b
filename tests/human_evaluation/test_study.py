"""The study's database, the judging page's routes, and the `judge` commands."""

import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path

import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.human_evaluation.database import StudyDatabase
from support.studies import create_study, make_candidates
from support.web_client import WebClient


def test_existing_study_is_not_replaced(tmp_path):
    study = create_study(tmp_path / "study")
    study.record_judgements("A", {1: True})
    with pytest.raises(PhrasemeError, match="exists"):
        create_study(study.path)
    assert study.read_judgements_by("A") == {1: True}


def test_newer_corrupt_or_unrelated_file_raises(tmp_path):
    path = create_study(tmp_path / "newer").path
    (tmp_path / "truncated").write_bytes(path.read_bytes()[:5000])
    (tmp_path / "text").write_text("expression\n" * 50)
    (tmp_path / "empty").touch()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 2")
    for name, message in [
        ("newer", "version 2"),
        ("truncated", "is corrupt"),
        ("text", "not a study"),
        ("empty", "not a study"),
        ("absent", "does not exist"),
    ]:
        with pytest.raises(PhrasemeError, match=message):
            StudyDatabase(tmp_path / name)


def test_failed_integrity_check_raises(tmp_path):
    path = tmp_path / "study.sqlite"
    path.write_bytes((Path(__file__).parents[1] / "stored" / "study.sqlite").read_bytes())
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("UPDATE sqlite_master SET sql = replace(sql, 'IN (0, 1)', 'IN (2)')")
    with pytest.raises(PhrasemeError, match="is corrupt"):
        phraseme.report_study(path)


def test_judge_names_are_normalized_and_judgements_can_be_retracted(tmp_path):
    study = create_study(tmp_path / "study")
    study.record_judgements("Zoé", {1: True, 2: True, 3: True})
    study.record_judgements(" ZOE\u0301 ", {1: False, 2: None})
    assert study.read_judgements() == {"Zoé": {1: False, 3: True}}


def test_page_data_is_independent_of_the_answer_key_and_other_judges(tmp_path):
    study = create_study(tmp_path / "study")
    with phraseme.serve_study(study.path, "A") as server:
        client = WebClient(server.url)
        expected = client.get("items")
        study.record_judgements("B", {1: True})
        with closing(sqlite3.connect(study.path)) as connection, connection:
            connection.execute("UPDATE items SET accepted = NOT accepted, rank = 0")
        assert client.get("items") == expected
    assert set(expected) == {"judge", "language", "direction", "guidelines", "items"}
    assert set(expected["items"][0]) == {"expression", "example", "judgement"}


def test_invalid_judgement_is_not_stored(tmp_path):
    study = create_study(tmp_path / "study")
    with phraseme.serve_study(study.path, "A") as server:
        client = WebClient(server.url)
        assert "judgement" in client.get_error("judgement", item=1)
        for item in (0, 21, True, [1]):
            assert "item" in client.get_error("judgement", item=item, judgement=True)
        for judgement in ("no", 1):
            assert "judgement" in client.get_error("judgement", item=1, judgement=judgement)
    assert study.read_judgements() == {}


@pytest.mark.slow
def test_killed_server_loses_no_acknowledged_judgement(tmp_path):
    item_count = 2000
    study = create_study(tmp_path / "study", make_candidates(1000, 1000), size=item_count)
    arguments = ["judge", "page", study.path, "--judge", "A", "--no-browser"]
    acknowledged, has_enough = {}, threading.Event()

    def send_judgements(client, first_item):
        with suppress(OSError, HTTPException):
            for item in range(first_item, item_count + 1, 2):
                client.post("judgement", item=item, judgement=item % 3 == 0)
                acknowledged[item] = item % 3 == 0
                if len(acknowledged) >= 40:
                    has_enough.set()

    command = [sys.executable, "-m", "phraseme", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            client = WebClient(process.stdout.readline().strip())
            threads = [
                threading.Thread(target=send_judgements, args=[client, item]) for item in (1, 2)
            ]
            for thread in threads:
                thread.start()
            assert has_enough.wait(30)
        finally:
            process.kill()
    for thread in threads:
        thread.join()
    assert len(acknowledged) < item_count
    assert acknowledged.items() <= study.read_judgements_by("A").items()


def test_commands_from_corpus_to_report(cli, speech, tmp_path):
    phraseme.discover([speech], "en", all=True, measures="pmi").write("all.csv")
    (tmp_path / "guidelines.txt").write_text("Est-ce un terme ?")
    options = ("--size", 10, "--guidelines", "guidelines.txt", "--rank-matched")
    options += ("--term-column", "expression")
    assert "Drew 10 items" in cli("judge", "draw", "all.csv", "-o", "study", *options)[2]
    assert "no judgements yet" in cli("judge", "report", "study")[2]
    cli("judge", "sheet", "study", "-o", "sheet.tsv")
    assert "Est-ce un terme ?" in (tmp_path / "sheet.tsv.guidelines.txt").read_text()
    sheet_path = tmp_path / "sheet.tsv"
    sheet_path.write_text(sheet_path.read_text("utf-8").replace("\t\t", "\tyes\t"), "utf-8")
    assert "Stored 10" in cli("judge", "read", "study", sheet_path, "--judge", "Dana")[2]
    assert "Choose from Dana" in cli("judge", "report", "study", "--judge", "Eli")[2]
    status, stdout, _ = cli("judge", "report", "study", "-o", "metrics.csv", "--items", "key.tsv")
    assert status == 0 and "Dana judged 10" in stdout
    assert "accuracy,unweighted,10,0.5," in (tmp_path / "metrics.csv").read_text("utf-8")
    assert phraseme.load("key.tsv").table["accepted"].to_pylist().count(True) == 5
