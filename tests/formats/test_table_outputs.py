"""Writing a lexicon as a table, to a file or a pipe."""

import csv
import errno
import io
import json
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import phraseme
from phraseme.formats.atomic import write_atomically


def test_standard_input_is_written_to_a_pipe_as_tsv(speech):
    command = [sys.executable, "-m", "phraseme", "discover"]
    output = subprocess.run(command, input=speech.encode(), capture_output=True, check=True).stdout
    rows = csv.DictReader(io.StringIO(output.decode()), delimiter="\t")
    assert [row["expression"] for row in rows] == phraseme.discover(speech).expressions


def test_every_table_format_has_the_same_entries(lexicon, tmp_path):
    for suffix in (".tsv", ".csv", ".jsonl", ".parquet"):
        lexicon.write(tmp_path / f"a{suffix}")
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == list(lexicon)
    lines = (tmp_path / "a.jsonl").read_text("utf-8").splitlines()
    assert list(map(json.loads, lines)) == list(lexicon)
    for name, delimiter in (("a.tsv", "\t"), ("a.csv", ",")):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file, delimiter=delimiter))
        assert [(row["expression"], int(row["count"])) for row in rows] == [
            (entry["expression"], entry["count"]) for entry in lexicon
        ]


def test_formula_in_an_example_is_escaped(tmp_path):
    phraseme.discover("=SUM(A1) is red tape", "en", all=True, min_count=1).write(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert {row["example"] for row in csv.DictReader(file)} == {"'=SUM(A1) is red tape"}


def test_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "a.tsv").write_text("old")
    with (
        pytest.raises(phraseme.PhrasemeError, match="No space left"),
        write_atomically(tmp_path / "a.tsv") as temporary_path,
    ):
        temporary_path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.tsv", "old")]
