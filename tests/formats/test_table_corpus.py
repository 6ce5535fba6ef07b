"""Reading a table as a corpus."""

import json
from pathlib import Path

import openpyxl
import pytest

from phraseme import PhrasemeError
from phraseme.formats import datasets
from phraseme.formats.documents import columns
from support.document_writers import DOCUMENT_WRITERS
from support.files import read_documents, write_files


@pytest.fixture(autouse=True)
def _change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_rows(name):
    return list(columns.read_table_texts(Path(name), name, None, None, []))


@pytest.mark.parametrize(
    ("content", "row_number"),
    [
        ("id,text\n" + "1,We cut costs in the year.\n" * 7 + "7,However, the red tape.\n", 9),
        ("id;text\n\n1;We cut costs.\n2;However; the red tape.\n3;We cut costs.\n", 4),
        ("1,We cut costs in the year.\n" * 3 + "4,However, the red tape.\n", 4),
    ],
    ids=["header", "blank line", "no header"],
)
def test_row_with_too_many_cells_raises(content, row_number):
    write_files({"a.csv": content})
    with pytest.raises(PhrasemeError, match=rf"a\.csv has 3 cells in row {row_number},"):
        read_documents("a.csv")


def test_unquoted_line_break_raises():
    write_files({"a.csv": "id,text\n1,We cut costs.\n2,We cut\nthe red tape.\n3,We gave up.\n"})
    with pytest.raises(PhrasemeError, match="no cell for the text column in row 4"):
        read_documents("a.csv")


def test_trailing_empty_cells_are_accepted():
    write_files({"a.csv": "id,text\n1,We cut costs.\n2,It is red tape.,,\n3,We gave up.\n4\n"})
    texts, _ = read_documents("a.csv")
    assert list(texts.values()) == ["We cut costs.", "It is red tape.", "We gave up."]


def test_every_sheet_is_read():
    workbook = openpyxl.Workbook()  # Its first sheet stays empty.
    sheets = {
        "Cover": [["Author", "Year"], ["Ann", "2020"]],
        "First": [["id", "text"], [1, "It is red tape."]],
        "Second": [["Body", "id"], ["It is cold water.", 2]],
    }
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save("a.xlsx")
    texts, report = read_documents("a.xlsx")
    assert texts == {"a.xlsx:1": "It is red tape.", "a.xlsx:2": "It is cold water."}
    [warning] = report.warnings
    assert "a.xlsx (sheet 'Cover') has no clear text column" in warning


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl", "a.parquet"])
def test_chunk_size_changes_no_row(speech, monkeypatch, name):
    paragraphs = [line for line in speech.splitlines() if line]
    DOCUMENT_WRITERS[name](Path(name), paragraphs)
    expected = read_rows(name)
    for module in datasets, columns:
        monkeypatch.setattr(module, "CHUNK_CHARACTER_COUNT", 10_000)
    assert read_rows(name) == expected
    assert [text.strip() for text, _ in expected] == [text.strip() for text in paragraphs]


def test_later_chunk_may_lack_the_text_column_or_change_its_type(monkeypatch):
    monkeypatch.setattr(datasets, "CHUNK_CHARACTER_COUNT", 1)
    write_files({"a.jsonl": '{"text": "a b"}\n{"id": 1}\n\n\n\n{"text": "c"}\n'})
    assert [text for text, _ in read_rows("a.jsonl")] == ["a b", "", "c"]
    write_files({"a.jsonl": '{"text": "a b"}\n{"text": ["c"]}\n'})
    assert [text for text, _ in read_rows("a.jsonl")] == ["a b", "c"]


def test_dates_stay_as_written_in_every_chunk(monkeypatch):
    monkeypatch.setattr(datasets, "CHUNK_CHARACTER_COUNT", 1)
    rows = [json.dumps({"text": "a b c d e", "day": day}) for day in ("2020-01-02", "unknown")]
    write_files({"a.jsonl": "\n".join(rows)})
    assert [metadata for _, metadata in read_rows("a.jsonl")] == [
        "day=2020-01-02\n",
        "day=unknown\n",
    ]
