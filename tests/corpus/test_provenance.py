"""A corpus records its tagger, corrections, read options and checksum."""

import json
import os
import shutil
import zipfile
import zlib
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme import PhrasemeError
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.reopening import (
    is_recorded_corpus,
    locate_sources,
    redact_absolute_paths,
    reopen_corpus,
)
from support.files import write_files
from support.samples import STORED

ALL_CANDIDATES = {"all": True, "min_count": 1}
# The stored tagger is for the invented language "xx", in which the lemma of "zaped" is "zap".
CUSTOM_TAGGING = {"tagger": "toy.npz", "corrections": "fixes.csv"}


@pytest.fixture(autouse=True)
def _create_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(STORED / "tagger.npz", "toy.npz")
    write_files(
        {
            "texts/a.txt": "It is red tape.",
            "toy.txt": "mi zaped lun\n\nmi zaped sol",
            "fixes.csv": "form,lemma,tag\nlun,luna,NOUN\n",
            "other.csv": "form,lemma,tag\ntape,ribbon,NOUN\n",
        }
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"language": "fr"},
        {"tagger": "missing.npz"},
        {"tagger": "toy.npz"},
        {"corrections": "other.csv"},
        {"encoding": "cp1252"},
        {"text_column": "body"},
        {"format": "conllu"},
        {"skip_bad": True},
    ],
    ids=str,
)
def test_conflicting_argument_raises(arguments):
    corpus = phraseme.index("texts", "index", "en", corrections="fixes.csv")
    [name] = arguments
    for source in (corpus, "index"):
        with pytest.raises(PhrasemeError, match=f"`{name}"):
            phraseme.discover(source, **arguments, **ALL_CANDIDATES)
        with pytest.raises(PhrasemeError, match=f"`{name}"):
            phraseme.search("tape", source, **arguments)
        with pytest.raises(PhrasemeError, match=f"`{name}"):
            list(phraseme.annotate(source, **arguments))


def test_arguments_that_agree_are_accepted():
    arguments = {"language": "xx", "lines": True, **CUSTOM_TAGGING}
    phraseme.index("toy.txt", "index", **arguments)
    shutil.copy("toy.npz", "copy.npz")
    assert len(phraseme.search("[lemma=luna]", "index", **arguments | {"tagger": "copy.npz"})) == 1


def test_language_that_conflicts_with_the_tagger_raises():
    with pytest.raises(PhrasemeError, match=r"`language` is 'fr'.*tagger toy\.npz"):
        phraseme.index("toy.txt", language="fr", tagger="toy.npz")


def test_corrections_apply_to_a_corpus_that_has_none():
    corpus = phraseme.index("texts", "index", "en")
    for source in (corpus, "index"):
        lexicon = phraseme.discover(source, corrections="other.csv", **ALL_CANDIDATES)
        assert [entry["lemmas"] for entry in lexicon] == ["red ribbon"]
        assert lexicon.about["reading"]["corrections"] == "other.csv"
    assert corpus.corrections is None


def test_index_keeps_its_tagger_and_corrections_after_the_files_are_gone():
    phraseme.index("toy.txt", "index", lines=True, **CUSTOM_TAGGING)
    for name in CUSTOM_TAGGING.values():
        Path(name).unlink()
    Path("index").rename("moved")

    lexicon = phraseme.discover("moved", patterns="VERB NOUN", **ALL_CANDIDATES)
    assert lexicon.about["reading"] == CUSTOM_TAGGING | {"lines": True}
    assert reopen_corpus(lexicon.about, None, None, None, CorpusReadOptions()).tagger
    explanation = phraseme.explain("zaped lun", "moved", min_count=1)
    assert explanation.entry["lemmas"] == "zap luna"
    [annotation] = phraseme.annotate("moved", lexicon=["zaped lun"])
    assert [match["spans"] for match in annotation.expressions] == [[[3, 12]]]

    write_files({"more.txt": "mi muned lun"})
    corpus = phraseme.index("more.txt", "moved", add=True)
    assert len(phraseme.search("[lemma=luna]", corpus)) == 2
    assert corpus.describe()["reading"] == CUSTOM_TAGGING


@pytest.mark.parametrize(
    "arguments", [{"tagger": "toy.npz"}, {"corrections": "fixes.csv"}], ids=str
)
def test_add_with_other_tagging_raises(arguments):
    phraseme.index("texts", "index", "en")
    with pytest.raises(PhrasemeError, match="was already tagged without it"):
        phraseme.index("toy.txt", "index", add=True, **arguments)


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_index_rejects_corrections_from_a_pipe():
    os.mkfifo("pipe")
    with pytest.raises(PhrasemeError, match="`corrections` is a pipe"):
        phraseme.index("texts", "index", "en", corrections="pipe")


def test_edited_copy_of_the_corrections_raises():
    phraseme.index("texts", "index", "en", corrections="fixes.csv")
    [path] = Path("index").glob("corrections-*.csv")
    shutil.copy("other.csv", path)
    with pytest.raises(PhrasemeError, match=f"{path.name} has changed"):
        phraseme.index("index")


@given(st.lists(st.text("abé \n.", max_size=300), max_size=8), st.integers(1, 400))
def test_checksum_equals_adler32_of_the_text_at_any_shard_size(texts, shard_size):
    texts = [" ".join(f"x{text}x".replace("\n", "x\nx").split(" ")) for text in ["", *texts]]
    content = "".join(texts).replace("\n", "").encode()
    corpus = phraseme.index(iter(texts), language="en", lines=True, shard_size=shard_size)
    assert corpus.checksum == f"{zlib.adler32(content):08x}-{len(content)}"


def test_replaced_corpus_is_detected():
    metadata = phraseme.discover("texts", "en", **ALL_CANDIDATES).about
    assert is_recorded_corpus(metadata, phraseme.index("texts", "index", "en"))
    write_files({"texts/a.txt": "It is big tape."})
    assert not is_recorded_corpus(metadata, phraseme.index("texts", language="en"))


def test_corpus_is_reopened_from_another_directory(tmp_path, monkeypatch):
    options = {"patterns": "VERB NOUN", "lines": True, **CUSTOM_TAGGING, **ALL_CANDIDATES}
    metadata = phraseme.discover("toy.txt", **options).about
    monkeypatch.chdir("texts")
    corpus = reopen_corpus(metadata, tmp_path / "texts", None, None, CorpusReadOptions())
    assert is_recorded_corpus(metadata, corpus)
    assert "luna" in corpus.vocabulary.lemmas.to_pylist()
    assert corpus.describe()["reading"]["lines"]


def test_outputs_have_no_path_that_was_not_typed(cli, tmp_path):
    options = ["-l", "en", "--corrections", "fixes.csv"]
    cli("index", "texts", *options, "-o", "index")
    for corpus in ("texts", "index"):
        for suffix in ("xlsx", "parquet", "csv"):
            output = f"{corpus}.{suffix}"
            assert (
                cli("discover", corpus, *options, "--all", "--min-count", 1, "-o", output)[0] == 0
            )
    contents = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    for corpus in ("texts", "index"):
        with zipfile.ZipFile(f"{corpus}.xlsx") as workbook:
            contents += map(workbook.read, workbook.namelist())
        contents += pq.read_schema(f"{corpus}.parquet").metadata.values()
    assert not any(tmp_path.name.encode() in content for content in contents)


def test_demo_corpus_is_recorded_without_the_installation_path(lexicon):
    assert str(phraseme.DEMO.parent) not in json.dumps([lexicon.about, lexicon[0]])
    assert locate_sources(lexicon.about["corpus"]) == [phraseme.DEMO]


def test_absolute_paths_are_redacted(tmp_path):
    write_files({"texts/more/b.txt": ""})
    corpus = phraseme.index(tmp_path / "texts", language="en")
    assert (
        redact_absolute_paths(corpus.describe()) == phraseme.index("texts", None, "en").describe()
    )
