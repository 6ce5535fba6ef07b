"""Distinguishing paths from texts."""

from pathlib import Path

import pytest

import phraseme
from phraseme.formats.sources import resolve_sources
from support.files import write_files

TEXTS = ["See report.pdf", "See http://example.org/a.html", "and/or", "24/7", "tape", "a " * 5000]
PATHS = ["texts", "my notes.txt", "report.pdf", "texts/missing", "./my report.pdf", "/no/file"]


@pytest.fixture(autouse=True)
def _create_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files({"texts/a.txt": "It is red tape.", "my notes.txt": "It is cold water."})


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: text[:20])
def test_text_that_resembles_a_path_is_annotated_and_tagged(text):
    assert phraseme.annotate(text, "en")["text"] == text
    assert [annotation["text"] for annotation in phraseme.annotate([text], "en")] == [text]
    assert f"# text = {text[:20]}" in phraseme.tag(text, "en")


@pytest.mark.parametrize("path", PATHS)
def test_existing_or_evidently_mistyped_path_is_a_path(path):
    assert resolve_sources(path, prefer_text=True) == [Path(path)]


@pytest.mark.parametrize("corpus", ["my report.pdf", "textz", ["my notes.txt", "my report.pdf"]])
def test_missing_corpus_file_raises(corpus):
    with pytest.raises(phraseme.PhrasemeError, match="does not exist"):
        phraseme.index(corpus, language="en")


def test_strings_from_an_iterator_are_texts():
    assert list(resolve_sources(iter(["texts", "my notes.txt"]))) == ["texts", "my notes.txt"]
