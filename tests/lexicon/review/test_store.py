"""The decisions file: migration, invalid files, and the command's errors."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from phraseme.lexicon.review.actions import add_entry, set_decision
from phraseme.lexicon.review.importing import import_file
from phraseme.lexicon.review.store import FORMAT_VERSION, DecisionStore, get_decisions_path
from support.reviews import RED_TAPE, get_values, open_review_file, set_cells

VERSION_1_SAMPLE = Path(__file__).parents[2] / "stored" / "review-1"


@pytest.fixture
def version_1_path(tmp_path):
    return shutil.copytree(VERSION_1_SAMPLE, tmp_path / "review") / "terms.csv"


def test_version_1_is_migrated_with_its_history(version_1_path):
    with closing(open_review_file(version_1_path)) as review:
        assert review.conflicts == []
        assert get_values(review, "decision") == {"Red Tape": "accept", "old boat": "reject"}
        assert get_values(review, "note") == {"Red Tape": "first\nsecond"}
        assert "wet nets" in get_values(review, "key")
        assert review.store.undo()[0] == "reject “old boat”"
        review.refresh()
        assert get_values(review, "decision")["old boat"] == "accept"
    with closing(sqlite3.connect(get_decisions_path(version_1_path))) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)


def test_reading_leaves_version_1_unchanged(version_1_path):
    path = get_decisions_path(version_1_path)
    with closing(DecisionStore(path, writable=False)) as store:
        assert store.read_reviews_since(0)[0]["other:old boat"].decision == "reject"
    assert path.read_bytes() == (VERSION_1_SAMPLE / path.name).read_bytes()


def test_version_1_export_imports(version_1_path):
    sheet = version_1_path.with_name("export.xlsx")
    set_cells(sheet, "wet nets", decision="yes")
    with closing(open_review_file(version_1_path)) as review:
        result = import_file(review, sheet)
        assert get_values(review, "note") == {"Red Tape": "first\nsecond"}
        assert get_values(review, "decision")["wet nets"] == "accept"
    assert result.changed_count == 1
    assert [c[1:5] for c in result.conflicts] == [("old boat", "decision", "reject", "accept")]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "Upgrade phraseme"),
        ("PRAGMA application_id = 7", "another program's"),
        (None, "is corrupt"),
    ],
)
@pytest.mark.parametrize("options", [["-o", "output.csv"], ["--import", "lexicon.tsv"]])
def test_invalid_store_raises_and_is_unchanged(lexicon_path, cli, statement, message, options):
    path = get_decisions_path(lexicon_path)
    DecisionStore(path).close()
    if statement:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(statement)
    else:
        path.write_bytes(b"not a database" * 100)
    content = path.read_bytes()
    status, _, messages = cli("review", lexicon_path, *options)
    assert status == 1 and message in messages and path.read_bytes() == content


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o output.csv", "need a lexicon"),
        ("lexicon.tsv -o lexicon.tsv", "input"),
        ("lexicon.tsv --corpus nowhere", "does not exist"),
        ("lexicon.tsv --decisions typo.sqlite -o output.csv", "does not exist"),
        ("lexicon.tsv --decisions no/directory.sqlite", "Cannot store decisions"),
        ("missing.parquet", "missing.parquet"),
    ],
)
def test_invalid_arguments_are_named(lexicon_path, cli, arguments, message):
    status, _, messages = cli("review", "--no-browser", *arguments.split())
    assert status == 1 and message in messages


@pytest.mark.parametrize("output", ["x.tbx", "x.tei", "x.xml", "x.arff", "x.txt --to solr"])
def test_convert_applies_the_decisions(review, lexicon_path, cli, tmp_path, output):
    set_decision(review, [RED_TAPE], "reject")
    add_entry(review, {"expression": "blue moon"})
    assert cli("convert", lexicon_path, "-o", *output.split())[0] == 0
    text = (tmp_path / output.split()[0]).read_text("utf-8")
    assert "tape" not in text and "carr" in text
    assert "moon" in text or "solr" in output
