"""JSON Lines and Parquet corpora of any shape."""

import datetime
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from phraseme import PhrasemeError
from phraseme.formats.documents.columns import read_table_texts

FIRST, SECOND = "Cut the red tape.", "Take it into account."
IDENTIFIER = uuid.UUID(int=7)


def read_json_lines(directory, lines, text_column=None):
    path = directory / "a.jsonl"
    path.write_text("\n".join(lines).replace("$1", FIRST).replace("$2", SECOND), "utf-8")
    return list(read_table_texts(path, path.name, text_column, None, []))


def read_parquet(directory, **columns):
    pq.write_table(pa.table(columns), path := directory / "a.parquet")
    return list(read_table_texts(path, path.name, None, None, []))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (['{"text": "$1", "label": [[4, 12, "MWE"]]}'], [(FIRST, "")]),
        (
            ['{"id": 1, "text": "$1"}', '{"id": "b2", "text": "$2"}'],
            [(FIRST, "id=1\n"), (SECOND, "id=b2\n")],
        ),
        (
            ['{"text": "$1", "score": NaN}', '{"text": NaN, "score": 2.0}', '{"text": 42}'],
            [(FIRST, "score=\n"), ("", "score=2\n"), ("42", "score=\n")],
        ),
        (
            ['{"id": 1}', '{"text": null}', '{"text": "$1", "id": 1' + "0" * 20 + "}"],
            [("", "id=1\n"), ("", "id=\n"), (FIRST, f"id={10**20}\n")],
        ),
        (['{"id": "a", "doc": {"text": "$1", "year": 1}}'], [(FIRST, "id=a\ndoc.year=1\n")]),
        (
            ['{"text": "$1", "meta": {"title": "$2 $2"}}'],
            [(FIRST, f"meta.title={SECOND} {SECOND}\n")],
        ),
        (['{"text": "$1", "tokens": ["Cut", "the", "red", "tape", "."]}'], [(FIRST, "")]),
        (['{"tokens": ["Cut", "red", "tape"]}'], [("Cut red tape", "")]),
        (
            ['{"text": ["$1", "$2"]}', '{"text": "$1"}'],
            [(f"{FIRST}\n\n{SECOND}", ""), (FIRST, "")],
        ),
        (
            ['{"turns": [{"role": "a", "content": "$1"}, {"role": "b", "content": "$2"}]}'],
            [(f"{FIRST}\n\n{SECOND}", "turns.role=a b\n")],
        ),
        (['"$1"', '"$2"'], [(FIRST, ""), (SECOND, "")]),
        (['{"text": "$1 \\ud83d"}'], [(f"{FIRST} ?", "")]),
        (['{"text": "$1", "text": "$2"}'], [(SECOND, "")]),
    ],
)
def test_json_lines_shapes(tmp_path, lines, expected):
    assert read_json_lines(tmp_path, lines) == expected


def test_a_nested_text_column_is_named_by_its_path(tmp_path):
    lines = ['{"translation": {"en": "$1", "fr": "Réduire la paperasse inutile."}}']
    with pytest.raises(PhrasemeError, match=r"one of: translation\.en, translation\.fr"):
        read_json_lines(tmp_path, lines)
    assert read_json_lines(tmp_path, lines, "translation.en")[0][0] == FIRST


@pytest.mark.parametrize(
    ("line", "problem"),
    [('{"text": "$2', "is not JSON"), ("[" * 200_000 + "]" * 200_000, "is nested too deeply")],
    ids=["truncated", "deep"],
)
def test_an_invalid_line_is_named(tmp_path, line, problem):
    with pytest.raises(PhrasemeError, match=rf"a\.jsonl:3 {problem}"):
        read_json_lines(tmp_path, ['{"text": "$1"}', "", line])


@pytest.mark.parametrize(
    "texts",
    [
        pa.array([FIRST, None], pa.large_string()),
        pa.array([FIRST, None]).dictionary_encode(),
        pa.array([FIRST.encode(), None]),
        pa.array([[FIRST], None]),
        pa.array([{"content": FIRST}, None]),
        pa.array([[{"content": FIRST}], []]),
        pa.array([[("en", FIRST)], []], pa.map_(pa.string(), pa.string())),
    ],
    ids=lambda texts: str(texts.type),
)
def test_parquet_text_types(tmp_path, texts):
    assert read_parquet(tmp_path, text=texts, id=[1, 2]) == [(FIRST, "id=1\n"), ("", "id=2\n")]


def test_parquet_metadata_types(tmp_path):
    rows = read_parquet(
        tmp_path,
        text=[FIRST],
        id=pa.array([IDENTIFIER.bytes], pa.uuid()),
        day=[datetime.date(2020, 1, 2)],
        seconds=pa.array([5], pa.duration("s")),
        image=[b"\xff\xd8"],
        vector=[[0.5, 0.25]],
    )
    assert rows == [(FIRST, f"id={IDENTIFIER}\nday=2020-01-02\nseconds=5\n")]
