"""Reading a directory on several processes changes neither its passages nor its report."""

import gzip
from unittest.mock import Mock

from phraseme.formats import file_prefetch, sources
from phraseme.formats.files import FileReadOptions
from phraseme.formats.input_report import InputReport
from phraseme.formats.sources import read_batches
from tests.support.processes import wait_for_children

CONTENTS = {
    "a.txt": "Le café est déjà fermé à côté.".encode("cp1252"),
    "b.html": b"<p>Red tape</p>",
    "c.txt.gz": gzip.compress(b"It is streamed."),
    "d.conllu": b"1\tgo\tgo\tVERB\t_\t_\t_\t_\t_\t_\n\n2\tbad\n",
    "e.txt": b"",
    "f.pdf": b"corrupt",
    "g.csv": b"text,year\nGive it up.,2020\n",
    "h.txt": b"Done.",
}


def read_directory(directory, job_count):
    report, options = InputReport(), FileReadOptions(skip_bad=True, job_count=job_count)
    passages = [
        (item.document, item.name, item.text, item.metadata, item.block and item.block.columns)
        for batch in read_batches(["A text.", directory], options, report)
        for item in batch
    ]
    return passages, report


def test_passages_and_report_are_the_same_for_any_job_count(tmp_path, monkeypatch):
    for name, content in CONTENTS.items():
        (tmp_path / name).write_bytes(content)
    passages, report = read_directory(tmp_path, 1)
    assert (len(passages), len(report.skipped), len(report.notices)) == (7, 2, 1)

    read_input_file = Mock(wraps=file_prefetch.read_input_file)
    monkeypatch.setattr(file_prefetch, "read_input_file", read_input_file)
    other_reads = Mock(wraps=sources.read_input_file)
    monkeypatch.setattr(sources, "read_input_file", other_reads)
    monkeypatch.setattr(file_prefetch, "has_user_packs", lambda: False)
    monkeypatch.setattr(file_prefetch, "MIN_FILES_PER_PROCESS", 1)
    monkeypatch.setattr(file_prefetch, "GROUP_SIZE", 1100)
    wait_for_children(monkeypatch)
    assert read_directory(tmp_path, 3) == (passages, report)
    assert read_input_file.call_count == 0  # Two other processes read a group each.
    assert other_reads.call_count == 1  # The compressed file is streamed here.
